/**
 * The search of one suite: plans batches and merges their results.
 * Batches are merged in index order, regardless of completion order. With a fixed case count, each batch is also
 * planned, from counts alone, when a fixed earlier batch is merged. The same seed therefore produces the same batches
 * for any worker count, and workers never wait at a barrier.
 */
import type { Json } from "../core/json.ts";
import { Random } from "../core/random.ts";
import { countGuidedCasesBefore, getBatchRange, ROUND_SIZE } from "./batch-ranges.ts";
import { Corpus } from "./corpus/corpus.ts";
import { limitLabelValues } from "./labels.ts";
import { GUIDED_BATCH_INTERVAL, getShardBatchIndex, type Shard, SINGLE_SHARD } from "./shard.ts";
import { addCounts, createSearchStats, type SearchStats, sumCounts } from "./stats.ts";
import type { Target } from "./target.ts";
import { computeDiscoveryWeight, computeSamplingRates, computeThrottling } from "./throttling.ts";
import { TimeBudget } from "./time-budget.ts";
import type { BatchResult, BatchTask, Counterexample, Guidance, SubjectPlan, TimeoutStats } from "./workers/tasks.ts";

/**
 * The number of batches planned ahead of the last merged one. It bounds both the parallelism and the feedback latency.
 */
const WINDOW = {
  generic: { first: 7, growsEvery: 32 },
  specialized: { first: 16, growsEvery: 8 },
  last: 1024,
  timed: 4096,
};
/**
 * The length of the initial unguided phase, in batches or in milliseconds. The generator finds shallow bugs in less
 * time than instrumentation takes, and a specialized generator finds most bugs.
 */
const UNGUIDED = { generic: { batches: 48, ms: 60 }, specialized: { batches: 256, ms: 900 } };
const CASES_PER_PARENT = 20;
const PARENTS_MIN = 2;
/** The minimum number of donor cases per batch, including the parents. */
const DONORS_MIN = 10;
const SEEDS_PER_BATCH = 64;

/** The state from which a campaign resumes. */
export interface CampaignProgress {
  readonly mergedCount: number;
  readonly stats: SearchStats;
  /** The number of batches before the first guided one. It determines which batches belong to a shard. */
  readonly unguidedBatchCount: number;
}

export interface CampaignOptions {
  readonly seed: number;
  /** The case count across all shards. Absent in a timed run. */
  readonly runs?: number;
  readonly shard?: Shard;
  /** The cases of a saved corpus, which run first. */
  readonly seeds?: readonly Json[];
  readonly resumed?: CampaignProgress;
}

export class Campaign {
  readonly stats: SearchStats;
  readonly corpus = new Corpus();
  /** The number of merged batches, which form a contiguous prefix of this shard's batches. */
  mergedCount: number;
  readonly unguidedBatchCount: number;
  lastDiscoverySeconds = 0;
  private plannedCount: number;
  private readonly readyTasks: BatchTask[] = [];
  private readonly completedResults = new Map<number, BatchResult>();
  private readonly subjects: Map<string, { timeoutFactor: number; lastDiscoverySeconds: number }>;
  private readonly firstPosition: number;
  private isSeeded = false;
  private hasPlannedGuidance = false;
  private generatedCaseCount: number;
  /** Messages about the code that could not be instrumented. */
  readonly notes = new Set<string>();
  private readonly timeBudget = new TimeBudget();
  readonly target: Target;
  private readonly options: CampaignOptions;

  constructor(target: Target, options: CampaignOptions) {
    this.target = target;
    this.options = options;
    const names = target.subjects.map(({ name }) => name);
    this.subjects = new Map(names.map((name) => [name, { timeoutFactor: 1, lastDiscoverySeconds: 0 }]));
    this.stats = options.resumed?.stats ?? createSearchStats(names);
    this.unguidedBatchCount = options.resumed?.unguidedBatchCount ?? UNGUIDED[this.generatorKind].batches;
    this.firstPosition = options.resumed?.mergedCount ?? 0;
    this.mergedCount = this.firstPosition;
    this.plannedCount = this.firstPosition;
    this.generatedCaseCount = this.stats.cases - this.stats.guided;
  }

  /**
   * Splits the saved corpus into batches. Their results must go to `mergeSeedResult`, in order, before any guided batch
   * is planned.
   */
  createSeedBatches(): BatchTask[] {
    const { seeds } = this.options;
    if (seeds === undefined) return [];
    this.isSeeded = true;
    const count = Math.ceil(seeds.length / SEEDS_PER_BATCH);
    return Array.from({ length: count }, (_, position) => {
      const parents = seeds
        .slice(position * SEEDS_PER_BATCH, (position + 1) * SEEDS_PER_BATCH)
        .map((input) => ({ input }));
      const task = this.createTask(position - count, { firstCase: 0, size: parents.length });
      return { ...task, guidance: { parents, isVerbatim: true } };
    });
  }

  /** Corpus cases do not count towards the run's case count. */
  mergeSeedResult({ discoveries, counterexamples, stats }: BatchResult): readonly Counterexample[] {
    for (const discovery of discoveries) this.corpus.addDiscovery(discovery);
    addCounts(this.stats.boundaries, stats.boundaries);
    this.timeBudget.recordSeedCost(stats.ms);
    return counterexamples;
  }

  /**
   * Returns the next batch task, or undefined if none remains or none can be planned until an earlier batch is merged.
   * In a timed run, the batch is sized to take at least `batchMsMin`.
   */
  getNextTask(seconds: number, endsAt?: number, batchMsMin = 0): BatchTask | undefined {
    const isTimed = this.options.runs === undefined;
    if (!isTimed) this.fillPlanningWindow();
    else if (this.plannedCount < this.mergedCount + WINDOW.timed) this.planBatch(this.isGuidanceDue(), batchMsMin);
    const task = this.readyTasks.shift();
    if (!task) return undefined;
    const names = [...this.subjects.keys()];
    const weights = [...this.subjects.values()].map(({ lastDiscoverySeconds }) =>
      computeDiscoveryWeight(lastDiscoverySeconds, seconds),
    );
    const subjectStats = names.map((name) => this.stats.subjects[name]);
    const samplingRates = isTimed ? computeSamplingRates(this.stats, subjectStats, weights) : undefined;
    const subjects = task.subjects.map((plan, index) => ({
      ...plan,
      timeoutStats: this.getTimeoutStats(names[index]),
      samplingRate: samplingRates?.[index] ?? 1,
    }));
    return { ...task, subjects, endsAt };
  }

  /** Stores `result`, and returns the counterexamples of every batch that can now be merged, in order. */
  mergeResult(task: BatchTask, result: BatchResult, seconds: number): Counterexample[] {
    this.completedResults.set(task.index, result);
    if (this.options.runs === undefined) this.timeBudget.recordCost(task, result);
    for (const note of result.notes ?? []) this.notes.add(note);
    const counterexamples: Counterexample[] = [];
    const getNextResult = (): BatchResult | undefined =>
      this.completedResults.get(this.getBatchIndex(this.mergedCount));
    for (let nextResult = getNextResult(); nextResult; nextResult = getNextResult()) {
      this.completedResults.delete(this.getBatchIndex(this.mergedCount++));
      limitLabelValues(addCounts(this.stats, nextResult.stats));
      counterexamples.push(...nextResult.counterexamples);
      for (const discovery of nextResult.discoveries)
        if (this.corpus.addDiscovery(discovery)) this.lastDiscoverySeconds = seconds;
      if (this.options.runs !== undefined) this.fillPlanningWindow();
    }
    return counterexamples;
  }

  /**
   * Returns the counterexamples of completed batches that an interrupted run cannot merge, because an earlier batch is
   * missing.
   */
  getUnmergedCounterexamples(): Counterexample[] {
    const results = [...this.completedResults].sort(([left], [right]) => left - right);
    return results.flatMap(([, { counterexamples }]) => counterexamples);
  }

  recordDiscovery(subject: string, seconds: number): void {
    this.lastDiscoverySeconds = seconds;
    this.getSubjectState(subject).lastDiscoverySeconds = seconds;
  }

  recordFalseTimeout(subject: string): void {
    this.getSubjectState(subject).timeoutFactor *= 4;
  }

  getTimeoutStats(subject: string): TimeoutStats {
    const { stalls, answerMs, verdicts } = this.stats.subjects[subject];
    const meanCallMs = answerMs / Math.max(1, sumCounts(verdicts) - stalls);
    return {
      hasTimedOut: stalls > 0,
      timeoutFactor: this.getSubjectState(subject).timeoutFactor,
      meanCallMs,
    };
  }

  private get generatorKind(): "generic" | "specialized" {
    return this.target.suite.hasGenericGenerator ? "generic" : "specialized";
  }

  private isGuidanceDue(): boolean {
    const { timeBudget, options, corpus } = this;
    const hasStarted =
      options.seeds === undefined ? timeBudget.unguidedMs >= UNGUIDED[this.generatorKind].ms : this.isSeeded;
    return hasStarted && timeBudget.isGuidanceDue(corpus);
  }

  private getSubjectState(subject: string): { timeoutFactor: number; lastDiscoverySeconds: number } {
    return this.subjects.get(subject) as { timeoutFactor: number; lastDiscoverySeconds: number };
  }

  /**
   * The index of the first guided batch. It is Infinity in a timed run, in which each shard schedules guidance by
   * elapsed time.
   */
  private get firstGuidedIndex(): number {
    const { runs, seeds } = this.options;
    return runs === undefined ? Infinity : seeds === undefined ? this.unguidedBatchCount : 0;
  }

  private getBatchIndex(position: number): number {
    return getShardBatchIndex(position, this.options.shard ?? SINGLE_SHARD, this.firstGuidedIndex);
  }

  private fillPlanningWindow(): void {
    const { shard = SINGLE_SHARD } = this.options;
    const { first, growsEvery } = WINDOW[this.generatorKind];
    const nextMergeIndex = this.getBatchIndex(this.mergedCount);
    const windowGrowth = Math.floor((nextMergeIndex - this.getBatchIndex(this.firstPosition)) / growsEvery);
    // The first shard plans each guided batch from the corpus that an unsharded run has at that point.
    const end = nextMergeIndex + Math.min(WINDOW.last, first + windowGrowth) * (shard.index === 1 ? 1 : shard.count);
    for (
      let index = this.getBatchIndex(this.plannedCount);
      index < end;
      index = this.getBatchIndex(this.plannedCount)
    ) {
      if (!this.planBatch(index >= this.firstGuidedIndex && index % GUIDED_BATCH_INTERVAL === 0)) return;
    }
  }

  private planBatch(isGuided: boolean, batchMsMin = 0): boolean {
    const { seed, runs } = this.options;
    const index = this.getBatchIndex(this.plannedCount);
    const range = getBatchRange(index);
    if (range.firstCase >= (runs ?? Infinity)) return false;
    const { firstCase, size } =
      runs === undefined
        ? this.getTimedRange(index, isGuided, batchMsMin)
        : {
            firstCase: range.firstCase - countGuidedCasesBefore(index, this.firstGuidedIndex),
            size: Math.min(range.size, runs - range.firstCase),
          };
    const task = this.createTask(index, { firstCase, size });
    this.readyTasks.push({
      ...task,
      guidance: isGuided ? this.createGuidance(Math.min(size, ROUND_SIZE), new Random(seed, index, -1)) : undefined,
    });
    this.plannedCount++;
    return true;
  }

  private getTimedRange(index: number, isGuided: boolean, batchMsMin: number): { firstCase: number; size: number } {
    const sizeMax = Math.min(
      ROUND_SIZE,
      getBatchRange(isGuided ? Math.max(index, UNGUIDED.generic.batches) : index).size,
    );
    // An external subject's batches are not reduced, because it pipelines its requests.
    const preferredSize =
      this.corpus.isTraced || isGuided ? Math.min(sizeMax, this.timeBudget.getBatchSize(isGuided)) : sizeMax;
    // The first guided batch only measures the generator's coverage.
    const sizeMin =
      isGuided && !this.hasPlannedGuidance ? 0 : this.timeBudget.countCasesWithinDuration(batchMsMin, isGuided);
    const size = Math.max(preferredSize, sizeMin);
    this.timeBudget.reserveBatch(index, size, isGuided);
    // Only generated cases advance the boundary schedule, whose ranges are assigned to the shards round-robin.
    const { index: shardIndex, count: shardCount } = this.options.shard ?? SINGLE_SHARD;
    const firstCase = this.generatedCaseCount + (shardIndex - 1) * size;
    if (!isGuided) this.generatedCaseCount += size * shardCount;
    return { firstCase, size };
  }

  private createGuidance(size: number, random: Random): Guidance {
    const { candidateCount } = this.timeBudget;
    const isTimed = this.options.runs === undefined;
    if (!this.hasPlannedGuidance) {
      this.hasPlannedGuidance = true;
      return { parents: [], isFirst: true, candidateCount, isTimed };
    }
    const parents = this.corpus.selectParents(Math.max(PARENTS_MIN, Math.ceil(size / CASES_PER_PARENT)), random);
    const donors = this.corpus.pickCases(DONORS_MIN - parents.length, random);
    return { parents, donors, tracesReference: random.nextBoolean(0.5), candidateCount, isTimed };
  }

  private createTask(index: number, range: { firstCase: number; size: number }): BatchTask {
    const subjects = [...this.subjects.keys()].map(
      (name): SubjectPlan => ({
        timeoutStats: this.getTimeoutStats(name),
        samplingRate: 1,
        throttling: computeThrottling(this.stats.subjects[name]),
      }),
    );
    return { type: "batch", suite: this.target.suite.name, seed: this.options.seed, index, ...range, subjects };
  }
}
