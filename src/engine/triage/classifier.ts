/** Computes the signatures of one subject's failures, and decides which known bugs explain them. */
import type { Json } from "../../core/json.ts";
import type { Signature, SourceChange } from "../../core/signature.ts";
import type { Failure } from "../../core/verdict.ts";
import { isExecutionFailure } from "../../core/verdict.ts";
import type { ExecutionOptions, SubjectExecutor } from "../../executors/subject-executor.ts";
import { type CaseResult, type Harness, isFailedResult, TestCase } from "../harness.ts";
import { usesConditions } from "../target.ts";
import type { Counterexample, SerializedFailure } from "../workers/tasks.ts";
import { ChangeLocalizer } from "./change-localizer.ts";
import { diagnoseFailures, isCorrectResult } from "./diagnosis.ts";
import { classifyDifferences } from "./differences.ts";
import { type ClassifiedFailure, findExplainingBug, type KnownBug, listChanges } from "./known-bugs.ts";
import { getSampleCases } from "./sample.ts";
import { serializeFailure } from "./serialize.ts";
import { ValueProfile } from "./value-profile.ts";

/**
 * The sample sizes for profiling. `outputCount` is smaller, because profiling an output requires executing its case.
 */
const PROFILED = { caseCount: 256, caseNodesMax: 20_000, outputCount: 64 };

const SAMPLE_CRASHES_MAX = 1;

export interface DiagnosedFailure extends ClassifiedFailure {
  readonly caseResult: CaseResult<Failure>;
}

/** The state that the experiments on one subject share. */
export interface TriageContext {
  readonly classifier: FailureClassifier;
  readonly options: ExecutionOptions;
  /** The deadline, as a `Date.now` timestamp. */
  readonly endsAt: number;
}

const classifiers = new WeakMap<SubjectExecutor, FailureClassifier>();

export function getClassifier(harness: Harness, executor: SubjectExecutor): FailureClassifier {
  return classifiers.getOrInsertComputed(executor, () => new FailureClassifier(harness, executor));
}

export class FailureClassifier {
  readonly harness: Harness;
  readonly executor: SubjectExecutor;
  private cachedCaseProfile: ValueProfile | undefined;
  private readonly sampleResults: (CaseResult | undefined)[] = [];
  private outputProfile: ValueProfile | undefined;
  private changeLocalizer: Promise<ChangeLocalizer | undefined> | undefined;

  constructor(harness: Harness, executor: SubjectExecutor) {
    this.harness = harness;
    this.executor = executor;
  }

  get caseProfile(): ValueProfile {
    this.cachedCaseProfile ??= new ValueProfile(
      getSampleCases(this.harness.suite, PROFILED.caseCount, PROFILED.caseNodesMax),
    );
    return this.cachedCaseProfile;
  }

  /** Returns a copy of `options` that allows `crashCount` more crashes. Each crash restarts the worker. */
  limitCrashes(options: ExecutionOptions, crashCount: number): ExecutionOptions {
    return { ...options, crashesMax: Math.min(options.crashesMax, this.executor.replayedCrashCount + crashCount) };
  }

  /** Returns the subject's results on the first `count` cases of the fixed sample. */
  async getSampleResults(options: ExecutionOptions, count = PROFILED.outputCount): Promise<CaseResult[]> {
    const inputs = getSampleCases(this.harness.suite, count, PROFILED.caseNodesMax).slice(this.sampleResults.length);
    const sampleOptions: ExecutionOptions = {
      ...this.limitCrashes(options, SAMPLE_CRASHES_MAX),
      timeout: "learnt",
      stopMs: Infinity,
    };
    this.sampleResults.push(...(await this.harness.evaluateCases(this.executor, inputs, sampleOptions)));
    return this.sampleResults.slice(0, count).filter((caseResult) => caseResult !== undefined);
  }

  private getChangeLocalizer(): Promise<ChangeLocalizer | undefined> {
    this.changeLocalizer ??= ChangeLocalizer.fromExecutor(this.harness, this.executor);
    return this.changeLocalizer;
  }

  /** Returns the source changes whose reversal, with that of `knownChanges`, repairs `testCase`, if there are any. */
  async localizeChanges(
    testCase: TestCase,
    knownChanges: readonly SourceChange[],
    { options, endsAt }: TriageContext,
  ): Promise<SourceChange[] | undefined> {
    const localizer = await this.getChangeLocalizer();
    if (!localizer) return undefined;
    const passingCases = (await this.getSampleResults(options))
      .filter(isCorrectResult)
      .map((result) => result.testCase);
    return localizer.localizeFailure(testCase, knownChanges, passingCases, options, endsAt);
  }

  /** Returns the signature of `caseResult` without experiments and without its differences. */
  createSignature({ testCase, execution, verdict }: CaseResult<Failure>, cause = verdict.cause): Signature {
    // A suite prefixes a cause with "=" if the bug has several kinds of symptoms.
    const isWholeIdentity = cause.startsWith("=");
    return {
      operation: this.harness.suite.getOperation?.(testCase.input) ?? "",
      kind: isWholeIdentity && !isExecutionFailure(execution) ? "" : verdict.failure,
      cause: isWholeIdentity ? cause.slice(1) : cause,
    };
  }

  /** Executes `inputs`, and returns those that fail. */
  async classifyCases(inputs: readonly Json[], options: ExecutionOptions): Promise<DiagnosedFailure[]> {
    const failures = (await this.harness.evaluateCases(this.executor, inputs, options)).filter(isFailedResult);
    return failures.length === 0 ? [] : this.classifyFailures(failures, options);
  }

  /** Computes the signature of each failure. If `isFinal` is true, the suite's most accurate diagnosis is used. */
  async classifyFailures(
    failures: readonly CaseResult<Failure>[],
    options: ExecutionOptions,
    isFinal = false,
  ): Promise<DiagnosedFailure[]> {
    const { harness, executor } = this;
    const causes = await diagnoseFailures(harness, executor, failures, options, isFinal);
    const hasDifferences = usesConditions(harness.suite) && failures.some(({ verdict }) => verdict.getDifferences);
    if (hasDifferences) this.outputProfile ??= await this.profileOutputs(options);
    return failures.map((caseResult, index) => {
      const { operation, kind, cause } = this.createSignature(caseResult, causes[index]);
      const rawDifferences = hasDifferences ? caseResult.verdict.getDifferences?.() : undefined;
      const differences = rawDifferences && classifyDifferences(rawDifferences, this.outputProfile as ValueProfile);
      return { input: caseResult.testCase.input, signature: { operation, kind, cause, differences }, caseResult };
    });
  }

  /**
   * Partitions `bugs` by how their failures are matched. A bug in `byChange` has source changes that the subject still
   * contains, and matches the failures of its kind that pass when those are reverted. A bug in `byCondition` matches by
   * signature and condition.
   */
  async partitionBugs(bugs: readonly KnownBug[]): Promise<{ byChange: KnownBug[]; byCondition: KnownBug[] }> {
    const localizer = bugs.some(({ signature }) => signature?.changes) ? await this.getChangeLocalizer() : undefined;
    const byChange = bugs.filter(({ signature }) => signature?.changes && localizer?.hasChanges(signature.changes));
    return { byChange, byCondition: bugs.filter((bug) => !byChange.includes(bug)) };
  }

  /** Returns, for each of `testCases`, whether it passes with `changes` reverted. */
  async testReversal(
    changes: readonly SourceChange[],
    testCases: readonly TestCase[],
    options: ExecutionOptions,
  ): Promise<boolean[]> {
    const localizer = changes.length > 0 && testCases.length > 0 ? await this.getChangeLocalizer() : undefined;
    return localizer ? localizer.testReversal(changes, testCases, options) : testCases.map(() => false);
  }

  /** Returns, for each of `failures`, the member of `bugs` that explains it, or undefined if none does. */
  async findExplainingBugs(
    failures: readonly (ClassifiedFailure | DiagnosedFailure)[],
    bugs: readonly KnownBug[],
    options: ExecutionOptions,
  ): Promise<(KnownBug | undefined)[]> {
    const { byChange, byCondition } = await this.partitionBugs(bugs);
    const explainingBugs = failures.map((failure) => findExplainingBug(byCondition, failure));
    if (byChange.length === 0) return explainingBugs;
    const selectRepairedIndexes = async (
      indexes: readonly number[],
      reverted: readonly SourceChange[],
    ): Promise<number[]> => {
      const repairs = await this.testReversal(
        reverted,
        indexes.map((index) => this.toTestCase(failures[index])),
        options,
      );
      return indexes.filter((_, position) => repairs[position]);
    };
    const kinds = new Set(byChange.map(({ signature }) => signature?.kind));
    const candidates = [...failures.keys()].filter(
      (index) => !explainingBugs[index] && kinds.has(failures[index].signature.kind),
    );
    const repaired = await selectRepairedIndexes(candidates, listChanges(byChange));
    // The bug is selected by signature, without further calls, because the choice affects only the report.
    for (const index of repaired) explainingBugs[index] = findExplainingBug(byChange, failures[index]);
    for (const bug of byChange.slice(1)) {
      const unassigned = repaired.filter((index) => !explainingBugs[index]);
      for (const index of await selectRepairedIndexes(unassigned, bug.signature?.changes ?? []))
        explainingBugs[index] = bug;
    }
    for (const index of repaired) explainingBugs[index] ??= byChange[0];
    return explainingBugs;
  }

  serializeFailure({ caseResult, signature }: Pick<DiagnosedFailure, "caseResult" | "signature">): SerializedFailure {
    return serializeFailure(this.harness.suite, caseResult, signature);
  }

  createCounterexample(
    failure: DiagnosedFailure,
    origin: Json | undefined = failure.caseResult.testCase.origin,
  ): Counterexample {
    const subject = this.executor.name;
    const needsReproduction = this.harness.interruptedCallCount > 0;
    return { subject, input: failure.input, origin, result: this.serializeFailure(failure), needsReproduction };
  }

  /** Profiles the expected outputs. The subject is not executed, so its hangs and crashes do not affect the evidence. */
  private async profileOutputs(options: ExecutionOptions): Promise<ValueProfile> {
    const { suite } = this.harness;
    const testCases = getSampleCases(suite, PROFILED.outputCount, PROFILED.caseNodesMax).map(
      (input) => new TestCase(suite, input),
    );
    if (suite.reference) await this.harness.attachReferences(testCases, { ...options, timeout: "learnt" });
    const evaluated = testCases.filter(({ reference }) => !suite.reference || reference);
    return new ValueProfile(evaluated.map(({ expected }) => suite.oracle.serializeExpected(expected)));
  }

  private toTestCase(failure: ClassifiedFailure | DiagnosedFailure): TestCase {
    return "caseResult" in failure ? failure.caseResult.testCase : new TestCase(this.harness.suite, failure.input);
  }
}
