/**
 * CPU time to the first failing case of each historical bug in `real-bugs/entries`, start-up included. The environment
 * variables `SEEDS`, `PEERS`, `CONCURRENCY` and `ENTRIES` (a regular expression) restrict the run.
 */
import { cpSync, globSync, readFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { type BenchmarkRow, computeMedian } from "./measure.ts";
import { createProject } from "./project.ts";

const CPU_SECONDS_MAX = 10;
/** Below this time to find a bug, start-up time dominates the measurement. */
const HARD_BUG_SECONDS = 0.5;
const SEEDS = (process.env.SEEDS ?? "1,2,3").split(",");
const PEERS = (process.env.PEERS ?? "fast-check,hegel").split(",").filter(Boolean);
const TOOLS = ["quarrel", ...PEERS];
const CONCURRENCY = Number(process.env.CONCURRENCY ?? availableParallelism());
const ENTRY_PATTERN = new RegExp(process.env.ENTRIES ?? "");

interface BugResult {
  readonly isUnseen: boolean;
  /** By tool, then by seed. Infinity if the bug was not found. */
  readonly seconds: Record<string, number[]>;
}

async function measureSeconds(directory: string, tool: string, entry: string, seed: string): Promise<number> {
  const env = {
    QUARREL_DIST: join(import.meta.dirname, "../dist/src"),
    NODE_COMPILE_CACHE: join(tmpdir(), "quarrel-bench-cache"),
  };
  const options = { cwd: directory, env, reject: false, timeout: CPU_SECONDS_MAX * 20_000 };
  const { stdout, stderr, exitCode } = await execa(
    "node",
    ["tools/search.mjs", tool, entry, seed, String(CPU_SECONDS_MAX)],
    options,
  );
  if (exitCode !== 0) console.error(`${tool} failed on ${entry} with seed ${seed}: ${stderr.slice(0, 500)}`);
  if (stdout === "") return Infinity;
  const { cpuSeconds, input } = JSON.parse(stdout);
  const confirmation = await execa("node", ["shared/confirm-case.mjs", entry], {
    ...options,
    input: JSON.stringify(input),
  });
  return confirmation.exitCode === 0 && cpuSeconds <= CPU_SECONDS_MAX ? cpuSeconds : Infinity;
}

/** Returns a row for each peer, or one without a peer if only Quarrel runs. */
function compareTools(label: string, unit: string, getValue: (tool: string) => number): BenchmarkRow[] {
  const row = { label, unit, quarrel: getValue("quarrel") };
  return PEERS.length === 0 ? [row] : PEERS.map((name) => ({ ...row, peer: { name, value: getValue(name) } }));
}

/** A bug that was not found counts as the time limit, which understates the ratio. */
function getSeconds(secondsBySeed: readonly number[]): number {
  return Math.min(CPU_SECONDS_MAX, computeMedian(secondsBySeed));
}

function* summarizeResults(name: string, results: readonly BugResult[]): Iterable<BenchmarkRow> {
  for (const [index, seed] of SEEDS.entries())
    yield* compareTools(
      `${name}: found, of ${results.length}, with seed ${seed}`,
      "bugs",
      (tool) => results.filter(({ seconds }) => seconds[tool][index] < Infinity).length,
    );
  yield* compareTools(`${name}: median`, "CPU s", (tool) =>
    computeMedian(results.map(({ seconds }) => getSeconds(seconds[tool]))),
  );
  for (const peer of PEERS) {
    const hardResults = results.filter(({ seconds }) => getSeconds(seconds[peer]) > HARD_BUG_SECONDS);
    if (hardResults.length === 0) continue;
    yield {
      label: `${name}: how much sooner than ${peer}, median of the ${hardResults.length} that take it over ${HARD_BUG_SECONDS} s`,
      unit: "times",
      quarrel: computeMedian(hardResults.map(({ seconds }) => getSeconds(seconds[peer]) / getSeconds(seconds.quarrel))),
      target: "at least 2",
    };
  }
}

/**
 * Runs the searches of `entry` in parallel on every core. They measure CPU time, so concurrency does not distort the
 * results.
 */
async function measureEntry(directory: string, entry: string): Promise<BugResult> {
  const { isUnseen = false } = JSON.parse(readFileSync(join(directory, "entries", entry, "entry.json"), "utf8"));
  const seconds: BugResult["seconds"] = Object.fromEntries(TOOLS.map((tool) => [tool, []]));
  const searches = TOOLS.flatMap((tool) => SEEDS.map((seed, seedIndex) => ({ tool, seed, seedIndex }))).values();
  async function runSearches(): Promise<void> {
    for (const { tool, seed, seedIndex } of searches)
      seconds[tool][seedIndex] = await measureSeconds(directory, tool, entry, seed);
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, runSearches));
  return { isUnseen, seconds };
}

export default async function* benchmarkRealBugs(): AsyncIterable<BenchmarkRow> {
  const directory = createProject();
  cpSync(join(import.meta.dirname, "real-bugs"), directory, { recursive: true });
  await execa("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"], {
    cwd: directory,
  });
  const entries = globSync("*/entry.json", { cwd: join(directory, "entries") }).map(dirname);
  const results: BugResult[] = [];
  for (const entry of entries.filter((name) => ENTRY_PATTERN.test(name)).sort()) {
    const result = await measureEntry(directory, entry);
    results.push(result);
    yield* compareTools(entry, "CPU s", (tool) => computeMedian(result.seconds[tool]));
  }
  const sets = Map.groupBy(results, ({ isUnseen }) => (isUnseen ? "second set" : "development set"));
  for (const [name, setResults] of sets) yield* summarizeResults(name, setResults);
}
