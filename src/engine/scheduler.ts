/** Dispatches the batches of several suites to workers until the case count or the deadline is reached. */

import type { Campaign } from "./campaign.ts";
import { computeDiscoveryWeight } from "./throttling.ts";
import type { BatchResult, BatchTask, Counterexample } from "./workers/tasks.ts";

/** The maximum fraction of a timed run in which only the generator runs, before the saved corpus. */
const WARMUP_FRACTION_MAX = 0.05;
const WARMUP_MS_MAX = 3000;

/** Executes batches: the local worker pool or a remote pool. */
export interface BatchWorkers {
  /** The number of batches that should be in flight to keep all workers busy. */
  readonly capacity: number;
  /** In a timed run, the duration of a batch below which the coordinator cannot keep all workers busy. */
  readonly batchMsMin?: number;
  runTask(task: BatchTask): Promise<BatchResult>;
}

export interface SearchOptions {
  readonly campaigns: readonly Campaign[];
  readonly workers: BatchWorkers;
  /** The deadline, as a `Date.now` timestamp. */
  readonly endsAt?: number;
  /** Stops the search immediately. Batches in flight are discarded. */
  readonly signal: AbortSignal;
  /** Returns the elapsed search time. */
  getElapsedSeconds(): number;
  onCounterexample(campaign: Campaign, counterexample: Counterexample): void;
}

/**
 * Runs the saved corpora in at most half of a timed run, and returns true if all of them completed. A timed run starts
 * with the generator alone, so that a corpus does not delay the bugs that are found immediately.
 */
export async function runSeedCorpora(options: SearchOptions): Promise<boolean> {
  const { campaigns, workers, endsAt: searchEndsAt, onCounterexample } = options;
  if (searchEndsAt !== undefined) {
    const warmupMs = Math.min(WARMUP_MS_MAX, WARMUP_FRACTION_MAX * (searchEndsAt - Date.now()));
    await runSearch(options, Date.now() + warmupMs);
  }
  const endsAt = searchEndsAt && (Date.now() + searchEndsAt) / 2;
  for (const campaign of campaigns) {
    const results = await Promise.all(campaign.createSeedBatches().map((task) => workers.runTask({ ...task, endsAt })));
    for (const counterexample of results.flatMap((result) => campaign.mergeSeedResult(result)))
      onCounterexample(campaign, counterexample);
  }
  return Date.now() < (endsAt ?? Infinity);
}

/** Dispatches batches until `pausesAt`, and then waits for those in flight. */
export function runSearch(options: SearchOptions, pausesAt = options.endsAt ?? Infinity): Promise<void> {
  const { campaigns, workers, endsAt, signal, getElapsedSeconds, onCounterexample } = options;
  /** Per suite: the time consumed, discounted while it makes discoveries, and the number of batches in flight. */
  const schedules = campaigns.map((campaign) => ({ campaign, weightedMs: 0, inFlightCount: 0, batchMs: 1 }));

  return new Promise((resolve, reject) => {
    let inFlightCount = 0;

    function dispatchBatch(schedule: (typeof schedules)[number]): boolean {
      const { campaign } = schedule;
      const task = campaign.getNextTask(getElapsedSeconds(), endsAt, workers.batchMsMin);
      if (!task) return false;
      inFlightCount++;
      schedule.inFlightCount++;
      const handleResult = (result: BatchResult): void => {
        if (signal.aborted) return;
        inFlightCount--;
        schedule.inFlightCount--;
        schedule.batchMs = result.stats.ms;
        schedule.weightedMs +=
          result.stats.ms / computeDiscoveryWeight(campaign.lastDiscoverySeconds, getElapsedSeconds());
        for (const counterexample of campaign.mergeResult(task, result, getElapsedSeconds()))
          onCounterexample(campaign, counterexample);
        fillWorkers();
      };
      workers.runTask(task).then(handleResult).catch(reject);
      return true;
    }

    function fillWorkers(): void {
      const getProjectedMs = ({ weightedMs, inFlightCount, batchMs }: (typeof schedules)[number]): number =>
        weightedMs + inFlightCount * batchMs;
      while (inFlightCount < workers.capacity && !signal.aborted && Date.now() < pausesAt) {
        if (!schedules.sort((left, right) => getProjectedMs(left) - getProjectedMs(right)).some(dispatchBatch)) break;
      }
      if (inFlightCount === 0) resolve();
    }

    signal.addEventListener("abort", () => resolve());
    // Every suite runs at least one batch, regardless of the deadline.
    if (!signal.aborted) for (const schedule of schedules) dispatchBatch(schedule);
    fillWorkers();
  });
}
