/** Runs the named benchmarks, or all except the long `soak-` ones, and prints a Markdown table for each. */
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import type { Benchmark, BenchmarkRow } from "./measure.ts";

const SUFFIX = ".bench.ts";

function formatNumber(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

function formatRow({ label, unit, quarrel, peer, target }: BenchmarkRow): string {
  const comparison = peer
    ? [
        `${formatNumber(peer.value)} (${peer.name})`,
        peer.value > 0 && peer.value < Infinity ? `${formatNumber(quarrel / peer.value)}x` : "",
      ]
    : ["", ""];
  return `| ${[label, unit, formatNumber(quarrel), ...comparison, target ?? ""].join(" | ")} |`;
}

const requestedNames = process.argv.slice(2);
const names = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const defaultNames = names.filter((name) => !name.startsWith("soak-"));
const unknownName = requestedNames.find((name) => !names.includes(name));
if (unknownName) throw new Error(`Unknown benchmark "${unknownName}". Available benchmarks: ${names.join(", ")}`);

console.log(`Node ${process.versions.node}, ${cpus().length} x ${cpus()[0].model}`);
for (const name of requestedNames.length > 0 ? requestedNames : defaultNames) {
  const runBenchmark: Benchmark = (await import(`./${name}${SUFFIX}`)).default;
  console.log(
    `\n### ${name}\n\n| What | Unit | Quarrel | Peer | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |`,
  );
  for await (const row of runBenchmark()) console.log(formatRow(row));
}
