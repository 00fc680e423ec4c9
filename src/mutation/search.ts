/** Tests the surviving mutants on each batch of the engine's campaign. */
import { Campaign } from "../engine/campaign.ts";
import { runSearch } from "../engine/scheduler.ts";
import type { Target } from "../engine/target.ts";
import type { KnownBug } from "../engine/triage/known-bugs.ts";
import { TriageQueue } from "../engine/triage/queue.ts";
import type { WorkerPool } from "../engine/workers/pool.ts";
import type { BatchResult, BatchTask, Worker } from "../engine/workers/tasks.ts";
import { replayFixtures } from "../fixtures/replay.ts";
import { createBaselineError, FIXTURES_INDEX, type MutationRun } from "./mutation-run.ts";
import type { BaselineFailure, TestMutantsResult } from "./tasks.ts";

/** The unmutated code must pass this many generated cases. They run even if no mutant survives or no time remains. */
const BASELINE_CASES = 256;
/**
 * The minimum plateau length. The search has plateaued after `max(PLATEAU_CASES_MIN, 2 * casesAtLastKill)` cases
 * without a kill.
 */
const PLATEAU_CASES_MIN = 8192;
/**
 * Batch `n` tests the mutants that survived batch `n - lag`, even if later batches have completed, so that results do
 * not depend on the worker count. The lag starts at 1, because the first batches kill nearly all mutants.
 */
const LAG = { growsEvery: 8, max: 8 };

export interface Budget {
  readonly seed: number;
  readonly runs?: number;
  readonly timeMs?: number;
  /** Whether to stop early when the kill count has plateaued. */
  readonly stopsOnPlateau: boolean;
}

export interface MutantSearchOptions {
  readonly budget: Budget;
  readonly pool: WorkerPool;
  /** Starts a worker in which no mutant has run. */
  createWorker(): Worker;
  onProgress(): void;
}

export class MutantSearch {
  private readonly campaign: Campaign;
  private readonly abortController = new AbortController();
  /** One promise per batch index, which resolves when that batch and all earlier ones have been recorded. */
  private readonly recordedBatches = new Map<number, Promise<BatchResult>>();
  private acceptedBugs: KnownBug[] = [];
  private deadline: number | undefined;
  private casesAtLastKill = 0;
  private readonly mutationRun: MutationRun;
  private readonly options: MutantSearchOptions;

  constructor(mutationRun: MutationRun, target: Target, options: MutantSearchOptions) {
    this.mutationRun = mutationRun;
    this.options = options;
    // Passing `seeds`, even an empty array, enables coverage feedback from the first batch.
    const { seed, runs = Number.MAX_SAFE_INTEGER } = options.budget;
    this.campaign = new Campaign(target, { seed, runs, seeds: [] });
  }

  async searchForKills(): Promise<void> {
    const { campaign, options } = this;
    const accepted = this.mutationRun.target.fixtures.filter(({ fixture }) => fixture.accepted);
    const replayed = await replayFixtures(campaign.target, accepted, options.pool, { needsKnownBugs: true });
    this.acceptedBugs = replayed.flatMap(({ bug }) => bug ?? []);
    await runSearch({
      campaigns: [campaign],
      workers: { capacity: options.pool.capacity, runTask: (task) => this.runBatch(task) },
      signal: this.abortController.signal,
      getElapsedSeconds: () => 0,
      onCounterexample: () => undefined,
    }).finally(() => this.abortController.abort());
  }

  private runBatch(task: BatchTask): Promise<BatchResult> {
    const { index } = task;
    const dependencyIndex = index - Math.min(LAG.max, 1 + Math.floor(index / LAG.growsEvery));
    const testBatch = async (): Promise<TestMutantsResult> => {
      await this.recordedBatches.get(dependencyIndex);
      this.abortController.signal.throwIfAborted();
      const survivors = this.mutationRun.listSurvivors(Math.max(FIXTURES_INDEX, dependencyIndex));
      return this.mutationRun.testMutants({ ...task, knownBugs: [this.acceptedBugs] }, survivors, this.deadline);
    };
    const recorded = Promise.all([testBatch(), this.recordedBatches.get(index - 1)]).then(([result]) =>
      this.recordBatch(task, result),
    );
    this.recordedBatches.set(index, recorded).delete(index - LAG.max);
    return recorded;
  }

  private async recordBatch({ index, size }: BatchTask, result: TestMutantsResult): Promise<BatchResult> {
    this.abortController.signal.throwIfAborted();
    const { mutationRun } = this;
    const batchResult = result.batchResult as BatchResult;
    mutationRun.baselineFailure ??= await this.findNewFailure(batchResult);
    if (mutationRun.baselineFailure && mutationRun.caseCount < BASELINE_CASES)
      throw createBaselineError(mutationRun.target, mutationRun.baselineFailure, "a generated case");
    mutationRun.caseCount += size;
    if (mutationRun.recordResult(result, index) > 0) this.casesAtLastKill = mutationRun.caseCount;
    this.options.onProgress();
    if (mutationRun.caseCount >= BASELINE_CASES && this.shouldStop()) this.abortController.abort();
    return batchResult;
  }

  private shouldStop(): boolean {
    const { timeMs = Infinity, stopsOnPlateau } = this.options.budget;
    const { mutationRun, casesAtLastKill } = this;
    this.deadline ??= Date.now() + timeMs;
    const hasPlateaued = mutationRun.caseCount - casesAtLastKill >= Math.max(PLATEAU_CASES_MIN, 2 * casesAtLastKill);
    return mutationRun.listSurvivors().length === 0 || (stopsOnPlateau && hasPlateaued) || Date.now() >= this.deadline;
  }

  /** Triages the counterexamples as `fuzz` does, and returns the first confirmed failure that no acceptance covers. */
  private async findNewFailure({ counterexamples }: BatchResult): Promise<BaselineFailure | undefined> {
    if (counterexamples.length === 0) return undefined;
    const { campaign } = this;
    const { promise, resolve, reject } = Promise.withResolvers<BaselineFailure | undefined>();
    const queue = new TriageQueue({
      createWorker: this.options.createWorker,
      getTimeoutStats: (_, subject) => campaign.getTimeoutStats(subject),
      onFalseTimeout: (_, subject) => campaign.recordFalseTimeout(subject),
      onConfirmedFailure: (_, { input, result }) => {
        resolve({ input, explanation: result.explanation });
        return "";
      },
      onError: reject,
    });
    const triage = queue.getSubjectTriage(campaign.target, this.mutationRun.target.subject);
    triage.knownBugs.push(...this.acceptedBugs);
    for (const counterexample of counterexamples) triage.enqueueFailure(counterexample, 0);
    queue.drainQueue(1).then(() => resolve(undefined));
    try {
      return await promise;
    } finally {
      // Triage may have added other signatures to the accepted bugs.
      this.acceptedBugs = [...triage.knownBugs];
      await queue.close();
    }
  }
}
