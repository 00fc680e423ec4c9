/** Shared benchmark utilities. A benchmark is a file `bench/NAME.bench.ts` whose default export is a `Benchmark`. */

/** One table row: the same measurement for Quarrel and a peer. */
export interface BenchmarkRow {
  readonly label: string;
  readonly unit: string;
  readonly quarrel: number;
  readonly peer?: { readonly name: string; readonly value: number };
  /** A description of the target, such as "at least 10x". */
  readonly target?: string;
}

export type Benchmark = () => AsyncIterable<BenchmarkRow> | Iterable<BenchmarkRow>;

const ROUNDS = 5;

export function getCpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function computeMedian(values: readonly number[]): number {
  return values.toSorted((left, right) => left - right)[values.length >> 1];
}

/**
 * Returns the median units per CPU second of each workload. A workload returns the number of units that it processed.
 * Workloads are interleaved, so that changes in machine load affect all equally; the first round is a warm-up.
 */
export function measureRates(workloads: readonly (() => number)[], roundMs = 100): number[] {
  const rates: number[][] = workloads.map(() => []);
  for (let round = 0; round <= ROUNDS; round++) {
    workloads.forEach((runWorkload, index) => {
      const startCpuMs = getCpuMs();
      const endMs = performance.now() + roundMs;
      let units = 0;
      do units += runWorkload();
      while (performance.now() < endMs);
      if (round > 0) rates[index].push((units * 1000) / (getCpuMs() - startCpuMs));
    });
  }
  return rates.map(computeMedian);
}
