/** Ten stateful bugs: CPU time to the first failing sequence and to the report, and the length of the shrunk sequence. */
import { type BenchmarkRow, computeMedian } from "./measure.ts";
import type { Problem } from "./stateful/problem.ts";
import { PROBLEMS } from "./stateful/problems.ts";
import {
  runFastCheckSearch,
  runHegelSearch,
  runQuarrelSearch,
  type Search,
  type SearchResult,
} from "./stateful/searches.ts";

const PEERS = { "fast-check": runFastCheckSearch, Hegel: runHegelSearch };
const SEED_COUNTS = { detection: 11, shrinking: 1 };

async function measureSearch(runSearch: Search, problem: Problem): Promise<Required<SearchResult>> {
  const runSeeds = (length: number, shouldShrink: boolean): Promise<SearchResult[]> =>
    Array.fromAsync({ length }, (_, index) => runSearch(problem, index + 1, shouldShrink));
  // The shrinking runs come first, to warm up the JIT for the shorter detection runs.
  const reports = await runSeeds(SEED_COUNTS.shrinking, true);
  const detections = await runSeeds(SEED_COUNTS.detection, false);
  return {
    detectionMs: computeMedian(detections.map(({ detectionMs }) => detectionMs)),
    reportMs: computeMedian(reports.map(({ reportMs = Infinity }) => reportMs)),
    callCount: computeMedian(reports.map(({ callCount = Infinity }) => callCount)),
  };
}

export default async function* runBenchmark(): AsyncGenerator<BenchmarkRow> {
  for (const problem of PROBLEMS) {
    const result = await measureSearch(runQuarrelSearch, problem);
    for (const [name, runSearch] of Object.entries(PEERS)) {
      const peerResult = await measureSearch(runSearch, problem);
      const createRow = (key: keyof SearchResult, label: string, unit: string, target?: string): BenchmarkRow => ({
        label: `${problem.name}: ${label}`,
        unit,
        quarrel: result[key],
        peer: { name, value: peerResult[key] },
        target,
      });
      yield createRow("detectionMs", "first failure", "CPU ms", "at most 0.5x");
      yield createRow("reportMs", "report", "CPU ms");
      yield createRow("callCount", "shrunk length", "calls", "at most 1x");
    }
  }
}
