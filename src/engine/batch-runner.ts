/** Generates, executes and evaluates one batch. It returns only counts and results that are new to this worker. */

import type { GeneratedCase } from "../core/generator.ts";
import type { Json } from "../core/json.ts";
import { Random } from "../core/random.ts";
import type { ExecutionOptions, SubjectExecutor } from "../executors/subject-executor.ts";
import type { Attempt } from "../process/attempt.ts";
import { mergeRoundResults, splitBatchIntoRounds } from "./batch-rounds.ts";
import { countCaseResults, countConflicts } from "./batch-stats.ts";
import { collectObservations } from "./case-sample.ts";
import { getCoverageSource } from "./coverage.ts";
import { Feedback } from "./feedback/feedback.ts";
import { type CaseResult, type Harness, isFailedResult, TestCase } from "./harness.ts";
import { countLabels } from "./labels.ts";
import { createSearchStats, getBoundaryKey, incrementCount, type SearchStats, type SubjectStats } from "./stats.ts";
import { getClassifier } from "./triage/classifier.ts";
import { FailureSelector } from "./triage/failure-selector.ts";
import type { BatchResult, BatchTask, Counterexample, CoveredFailures, SubjectPlan } from "./workers/tasks.ts";

/**
 * A subject is skipped for the rest of a batch after this many worker crashes, because each crash repeats the batch.
 */
const CRASHES_MAX = 3;
/**
 * In a timed run, the maximum time per batch for one subject, so that the findings of a slow subject are reported
 * early.
 */
const TIME_SLICE_MS = 1000;
/** The minimum duration of the first batch, because initializing the generator can consume all of a short run. */
const FIRST_BATCH_MS = 250;

export class BatchRunner {
  readonly feedback: Feedback;
  private readonly selectors = new Map<SubjectExecutor, FailureSelector>();
  private readonly reportedBoundaries = new Set<string>();
  private lastIndex = -1;
  private readonly harness: Harness;

  constructor(harness: Harness) {
    this.harness = harness;
    this.feedback = new Feedback(harness);
  }

  /** `onResults` receives the results of each subject, which are indexed by case. */
  async runBatch(
    task: BatchTask,
    executors: readonly SubjectExecutor[],
    attempt: Attempt,
    onResults?: (caseResults: readonly (CaseResult | undefined)[]) => void,
  ): Promise<BatchResult> {
    // Deduplication within a worker is valid only while batch indexes increase, so it is reset if a batch arrives out
    // of order.
    if (task.index <= this.lastIndex) this.resetReportedResults();
    this.lastIndex = task.index;
    const results: BatchResult[] = [];
    for (const round of splitBatchIntoRounds(task))
      results.push(await this.runRound(round, executors, attempt, onResults));
    return results.reduce(mergeRoundResults);
  }

  private async runRound(
    task: BatchTask,
    executors: readonly SubjectExecutor[],
    attempt: Attempt,
    onResults?: (caseResults: readonly (CaseResult | undefined)[]) => void,
  ): Promise<BatchResult> {
    const startMs = performance.now();
    const startCpu = process.threadCpuUsage();
    let endMs = task.endsAt === undefined ? Infinity : startMs + task.endsAt - Date.now();
    const stats = createSearchStats(executors.map((executor) => executor.name));
    if (endMs <= startMs && task.index !== 0) return { stats, counterexamples: [], discoveries: [] };

    const createExecutionOptions = (stopMs: number): ExecutionOptions => ({
      attempt,
      timeout: "learnt",
      crashesMax: CRASHES_MAX,
      stopMs,
    });
    if (task.guidance) await this.feedback.loadProbes(executors);
    const cases = await this.generateCases(task, createExecutionOptions(endMs));
    for (const range of task.followingBatches ?? [])
      cases.push(...(await this.generateCases({ ...task, ...range }, createExecutionOptions(endMs))));
    const testCases = cases.map(({ case: input, origin }) => new TestCase(this.harness.suite, input, origin));
    if (task.index === 0) endMs = Math.max(endMs, performance.now() + FIRST_BATCH_MS);
    const counterexamples: Counterexample[] = [];
    const covered: CoveredFailures[] = [];
    const resultsBySubject: (CaseResult | undefined)[][] = [];
    // Rotates the subject order, so that the deadline does not always affect the same subjects. The batches of a
    // saved corpus have negative indexes.
    for (let offset = 0; offset < executors.length; offset++) {
      const subjectIndex = (offset + Math.abs(task.index)) % executors.length;
      const executor = executors[subjectIndex];
      const isSliced = endMs !== Infinity && !task.guidance?.isVerbatim;
      const stopMs = isSliced ? Math.min(endMs, performance.now() + TIME_SLICE_MS) : endMs;
      const executionOptions = createExecutionOptions(stopMs);
      const subjectStats = stats.subjects[executor.name];
      const subjectStartMs = performance.now();
      resultsBySubject[subjectIndex] = await this.runSubject(
        executor,
        testCases,
        task,
        subjectIndex,
        executionOptions,
        subjectStats,
      );
      onResults?.(resultsBySubject[subjectIndex]);
      const failures = resultsBySubject[subjectIndex]
        .filter(isFailedResult)
        .concat(this.harness.takeLateFailures(executor));
      if (failures.length > 0) {
        const selector = this.selectors.getOrInsertComputed(
          executor,
          () => new FailureSelector(getClassifier(this.harness, executor)),
        );
        const selection = await selector.selectFailures(
          failures,
          task.knownBugs?.[subjectIndex] ?? [],
          executionOptions,
        );
        counterexamples.push(...selection.counterexamples);
        covered.push(...selection.covered);
      }
      const { inconclusiveReason } = executor.subject;
      if (inconclusiveReason) subjectStats.inconclusiveReasons = { [inconclusiveReason]: 1 };
      subjectStats.ms = performance.now() - subjectStartMs;
    }
    this.countCases(stats, cases, resultsBySubject, task);
    countConflicts(this.harness.suite, stats, executors, resultsBySubject);
    const executionOptions = createExecutionOptions(endMs);
    // With a fixed case count, only guided batches add to the corpus, because one shard runs all of them.
    const shouldCollectFeatures = task.guidance !== undefined || task.endsAt !== undefined;
    const discoveries = shouldCollectFeatures
      ? await this.feedback.collectDiscoveries(cases, task.guidance, resultsBySubject, executionOptions)
      : [];
    stats.ms = performance.now() - startMs;
    const { user, system } = process.threadCpuUsage(startCpu);
    const notes = [...this.feedback.notes];
    const isObserved = task.observe === "always" || (task.observe !== undefined && executors.some(getCoverageSource));
    const observations = isObserved ? collectObservations(cases, resultsBySubject) : undefined;
    return { stats, counterexamples, discoveries, covered, observations, cpuMs: (user + system) / 1000, notes };
  }

  private resetReportedResults(): void {
    this.selectors.clear();
    this.reportedBoundaries.clear();
    this.feedback.resetFeatures();
  }

  private async generateCases(task: BatchTask, executionOptions: ExecutionOptions): Promise<GeneratedCase<Json>[]> {
    const random = new Random(task.seed, task.index);
    if (task.guidance?.isVerbatim) return task.guidance.parents.map(({ input }) => ({ case: input, valid: true }));
    const generateCase = this.harness.suite.generator.createBatch({ random, firstIndex: task.firstCase });
    if (task.guidance)
      return this.feedback.generateCases({
        guidance: task.guidance,
        size: task.size,
        generateCase,
        random,
        executionOptions,
      });
    return Array.from({ length: task.size }, (_, index) => {
      if (index % 16 === 0) this.harness.heartbeat?.sendHeartbeat();
      return generateCase();
    });
  }

  /** Returns a result for each test case that the subject executed. */
  private async runSubject(
    executor: SubjectExecutor,
    testCases: readonly TestCase[],
    task: BatchTask,
    subjectIndex: number,
    executionOptions: ExecutionOptions,
    stats: SubjectStats,
  ): Promise<(CaseResult | undefined)[]> {
    const plan = task.subjects[subjectIndex];
    executor.adaptiveTimeout.hasTimedOut ||= plan.timeoutStats.hasTimedOut;
    executor.adaptiveTimeout.timeoutFactor = plan.timeoutStats.timeoutFactor;
    const indexes = selectCaseIndexes(
      executor,
      testCases,
      plan,
      new Random(task.seed, task.index, subjectIndex),
      stats,
      task,
    );
    const previousCallsMs = executor.completedCallsMs;
    const selectedCases = indexes.map((index) => testCases[index]);
    const caseResults = await this.harness.evaluateTestCases(executor, selectedCases, executionOptions);
    const executedCount = countCaseResults(this.harness.suite, stats, caseResults, plan.throttling !== undefined);
    if (executor.isBudgetExhausted(executionOptions)) stats.steered += selectedCases.length - executedCount;
    stats.answerMs = executor.completedCallsMs - previousCallsMs;
    stats.offered =
      testCases.length * plan.samplingRate * (selectedCases.length > 0 ? executedCount / selectedCases.length : 1);
    const resultsByCase = new Array<CaseResult | undefined>(testCases.length).fill(undefined);
    for (const [resultIndex, caseResult] of caseResults.entries()) resultsByCase[indexes[resultIndex]] = caseResult;
    return resultsByCase;
  }

  private countCases(
    stats: SearchStats,
    cases: readonly GeneratedCase<Json>[],
    resultsBySubject: readonly (CaseResult | undefined)[][],
    task: BatchTask,
  ): void {
    const isTimed = task.endsAt !== undefined;
    for (const [index, { rule, valid }] of cases.entries()) {
      const wasEvaluated = resultsBySubject.some((caseResults) => caseResults[index]);
      if (wasEvaluated || !isTimed) stats.cases++;
      if (!wasEvaluated || rule === undefined) continue;
      const key = getBoundaryKey(rule, valid);
      if (!this.reportedBoundaries.has(key)) incrementCount(stats.boundaries, key);
      this.reportedBoundaries.add(key);
    }
    if (task.guidance) stats.guided = stats.cases;
    const { suite } = this.harness;
    if (suite.labels)
      stats.labels = countLabels(
        suite,
        cases.filter((_, index) => resultsBySubject.some((caseResults) => caseResults[index])),
      );
  }
}

/** Returns the indexes of the test cases that the subject supports and that its sampling rate selects. */
function selectCaseIndexes(
  { subject }: SubjectExecutor,
  testCases: readonly TestCase[],
  plan: SubjectPlan,
  random: Random,
  stats: SubjectStats,
  { guidance }: BatchTask,
): number[] {
  const indexes: number[] = [];
  for (let index = 0; index < testCases.length; index++) {
    const { input, region } = testCases[index];
    const samplingRate = guidance?.isVerbatim ? 1 : plan.samplingRate * (subject.getSamplingRate?.(input) ?? 1);
    const randomValue = random.nextUint32() / 2 ** 32;
    if (randomValue >= samplingRate || subject.supportsCase?.(input) === false) continue;
    if (
      plan.throttling &&
      Object.hasOwn(plan.throttling, region) &&
      randomValue >= samplingRate * plan.throttling[region]
    )
      stats.steered++;
    else indexes.push(index);
  }
  return indexes;
}
