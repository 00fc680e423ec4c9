/** Divides a timed run between guided and unguided batches, and sizes them by their measured cost. */
import type { Corpus } from "./corpus/corpus.ts";
import type { BatchResult, BatchTask } from "./workers/tasks.ts";

/**
 * The guided fraction of a timed run. It grows from `min` with the fraction of covered code that only mutation reached.
 */
const GUIDED_TIME_SHARE = { min: 1 / 3, changedCode: 0.6, max: 0.92, perDerivedCoverage: 4 };
/** A batch is sized to take about this long, so that a slow subject neither delays feedback nor exceeds its share. */
const TIMED_BATCH = { ms: 60, casesMin: 8, casesMax: 2 ** 17 };
const WALL_TIME_DISCOUNT = 10;
/** The maximum of `candidateCount`, which is otherwise the cost of one case in milliseconds. */
const CANDIDATES_MAX = 16;

export class TimeBudget {
  /** For each kind of batch: its total duration, including estimates for those in flight, and its recent cost. */
  private readonly costs = { guided: { ms: 0, msPerCase: 0 }, unguided: { ms: 0, msPerCase: 0 } };
  private readonly estimatedMsByBatch = new Map<number, number>();

  get unguidedMs(): number {
    return this.costs.unguided.ms;
  }

  /** The value for `Guidance.candidateCount`. It is 1 until a cost is recorded. */
  get candidateCount(): number {
    return Math.min(CANDIDATES_MAX, Math.max(1, Math.floor(this.costs.unguided.msPerCase)));
  }

  isGuidanceDue({ reachesChangedCode, derivedCoverageFraction }: Corpus): boolean {
    const { guided, unguided } = this.costs;
    const { min, changedCode, max, perDerivedCoverage } = GUIDED_TIME_SHARE;
    const share = Math.min(
      max,
      (reachesChangedCode ? changedCode : min) + perDerivedCoverage * derivedCoverageFraction,
    );
    return guided.ms <= share * (guided.ms + unguided.ms);
  }

  /** Returns the number of cases that take about `TIMED_BATCH.ms`, or Infinity if no cost has been recorded. */
  getBatchSize(isGuided: boolean): number {
    return Math.max(TIMED_BATCH.casesMin, Math.ceil(TIMED_BATCH.ms / this.getMsPerCase(isGuided)));
  }

  /** Returns the size of a batch that takes about `ms`, or 0 until a cost is recorded. */
  countCasesWithinDuration(ms: number, isGuided: boolean): number {
    const msPerCase = this.getMsPerCase(isGuided);
    return msPerCase > 0 ? Math.min(TIMED_BATCH.casesMax, Math.floor(ms / msPerCase)) : 0;
  }

  /** Counts the estimated duration of the batch `index` until `recordCost` replaces it. */
  reserveBatch(index: number, size: number, isGuided: boolean): void {
    const estimatedMs = size * this.getMsPerCase(isGuided);
    this.estimatedMsByBatch.set(index, estimatedMs);
    this.costs[isGuided ? "guided" : "unguided"].ms += estimatedMs;
  }

  recordCost({ index, guidance }: BatchTask, { stats, cpuMs = stats.ms }: BatchResult): void {
    const cost = this.costs[guidance ? "guided" : "unguided"];
    cost.ms -= this.estimatedMsByBatch.get(index) ?? 0;
    this.estimatedMsByBatch.delete(index);
    // The cost of the first guided batch is ignored, because it includes the instrumentation.
    if (guidance?.isFirst) return;
    // Wall time counts too, because a subject that waits or runs in another process uses little CPU time in this one.
    const ms = Math.max(cpuMs, stats.ms / WALL_TIME_DISCOUNT);
    cost.ms += ms;
    cost.msPerCase += (ms / Math.max(1, stats.cases) - cost.msPerCase) / (cost.msPerCase > 0 ? 3 : 1);
  }

  /** Counts a batch of the saved corpus as guided time. */
  recordSeedCost(ms: number): void {
    this.costs.guided.ms += ms;
  }

  private getMsPerCase(isGuided: boolean): number {
    return this.costs[isGuided ? "guided" : "unguided"].msPerCase || this.costs.unguided.msPerCase;
  }
}
