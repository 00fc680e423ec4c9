// Usage: search.mjs TOOL ENTRY SEED CPU_SECONDS. Prints { cpuSeconds, input } at the first failing case, or nothing.
const [tool, entry, seed, cpuLimit] = process.argv.slice(2);

function getCpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

const { default: runSearch } = await import(`./${tool}.mjs`);
await runSearch({
  entryUrl: new URL(`../entries/${entry}/`, import.meta.url),
  seed: Number(seed),
  enforceDeadline() {
    if (getCpuSeconds() >= Number(cpuLimit)) process.exit();
  },
  reportFailure(input) {
    console.log(JSON.stringify({ cpuSeconds: getCpuSeconds(), input }));
    process.exit();
  },
});
