/** Executes the cases of one suite on its subjects, and converts the executions to verdicts. */
import { UsageError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { stringifyJson } from "../core/json-text.ts";
import { registerEnvironmentSecrets } from "../core/secrets.ts";
import { isUnreadableValue } from "../core/snapshot.ts";
import type { SubjectEntry } from "../core/subject.ts";
import type { AnySuite } from "../core/suite.ts";
import {
  type CallResult,
  createFailure,
  type Execution,
  type ExecutionFailure,
  type Failure,
  isExecutionFailure,
  STORED_STATUS_NAMES,
  type Verdict,
} from "../core/verdict.ts";
import {
  type Call,
  DEFAULT_EXECUTION_OPTIONS,
  type ExecutionOptions,
  SubjectExecutor,
  TIMEOUT_MS_DEFAULT,
} from "../executors/subject-executor.ts";
import type { Heartbeat } from "../process/heartbeat.ts";
import { excludeLoadedBuffers } from "../process/memory.ts";
import { NondeterminismDetector } from "./nondeterminism.ts";
import type { Target } from "./target.ts";

const REFERENCE_FAILED: Verdict = { kind: "undecided", reason: "the reference hung or crashed" };
/**
 * The time after a deadline in which async properties may still settle, because the subject may run until the deadline.
 */
const PROPERTY_GRACE_MS = 1000;
const CASE_DISPLAY_LENGTH_MAX = 1000;
const NOT_COMPUTED = Symbol("not computed");

/** A case with the data that is computed once for all subjects. */
export class TestCase implements Call {
  readonly request: unknown;
  readonly region: string;
  reference: Execution | undefined;
  private cachedExpected: unknown = NOT_COMPUTED;
  private readonly suite: AnySuite;
  readonly input: Json;
  readonly origin?: Json;

  constructor(suite: AnySuite, input: Json, origin?: Json) {
    this.suite = suite;
    this.input = input;
    this.origin = origin;
    this.request = suite.toRequest ? suite.toRequest(input) : input;
    this.region = suite.getRegion?.(input) ?? "";
  }

  get expected(): unknown {
    if (this.cachedExpected === NOT_COMPUTED)
      this.cachedExpected = this.suite.oracle.computeExpected(this.input, this.reference);
    return this.cachedExpected;
  }
}

export interface CaseResult<VerdictType extends Verdict = Verdict> {
  readonly testCase: TestCase;
  readonly execution: Execution;
  readonly verdict: VerdictType;
}

export function isFailedResult(caseResult: CaseResult | undefined): caseResult is CaseResult<Failure> {
  return caseResult?.verdict.kind === "fail";
}

function toFailureVerdict({ status, error }: ExecutionFailure): Failure {
  const verb = { timeout: "hung", crash: "crashed", "protocol-error": "violated its protocol" }[status];
  return createFailure(STORED_STATUS_NAMES[status], error.cause, () => `The subject ${verb}: ${error.message}.`);
}

function attachVerdict(testCase: TestCase, execution: Execution, verdict: Verdict): CaseResult {
  if (verdict.kind === "fail" && verdict.outputCopy !== undefined && execution.status === "returned")
    return { testCase, execution: { ...execution, output: verdict.outputCopy }, verdict };
  return { testCase, execution, verdict };
}

export class Harness {
  readonly suite: AnySuite;
  private readonly executors = new Map<SubjectEntry<Json>, SubjectExecutor>();
  private readonly nondeterminismDetector: NondeterminismDetector | undefined;
  readonly target: Target;
  readonly heartbeat: Heartbeat | undefined;

  constructor(target: Target, heartbeat: Heartbeat | undefined) {
    this.target = target;
    this.heartbeat = heartbeat;
    this.suite = target.suite;
    const { findDifferences } = this.suite.oracle;
    this.nondeterminismDetector =
      this.suite.reference && findDifferences && new NondeterminismDetector(findDifferences);
  }

  /** Loads the named subjects and the suite's reference. */
  async loadExecutors(names: readonly string[]): Promise<SubjectExecutor[]> {
    if (this.suite.reference) await this.getExecutor(this.suite.reference);
    const executors: SubjectExecutor[] = [];
    for (const name of names) {
      const entry = this.target.subjects.find((subject) => subject.name === name);
      if (!entry) throw new UsageError(`Suite ${this.suite.name} was not given the subject ${name}.`);
      const isLoaded = this.executors.has(entry);
      const executor = await this.getExecutor(entry);
      if (!isLoaded) await this.probeSupport(executor);
      executors.push(executor);
    }
    return executors;
  }

  private async probeSupport(executor: SubjectExecutor): Promise<void> {
    const { supportProbe } = this.suite;
    if (!supportProbe) return;
    const results = await this.evaluateCases(executor, supportProbe.cases, DEFAULT_EXECUTION_OPTIONS);
    if (results.some(isFailedResult)) executor.subject.supportsCase = supportProbe.supportsCase;
  }

  hasLoadedSubjects(names: readonly string[]): boolean {
    return names.every((name) =>
      this.target.subjects.some((entry) => entry.name === name && this.executors.has(entry)),
    );
  }

  /** The total over all executors, because subjects may share a library whose state an interrupted call corrupts. */
  get interruptedCallCount(): number {
    return this.executors.values().reduce((count, executor) => count + executor.interruptedCallCount, 0);
  }

  /** Returns a new instance of the subject of `executor`, or undefined if only a new worker can provide one. */
  async loadExecutorCopy(executor: SubjectExecutor): Promise<SubjectExecutor | undefined> {
    const { name, subject } = executor;
    if ("run" in subject) {
      const run = await subject.sources?.loadVariant(new Map()).catch(() => undefined);
      return run && executor.createVariant("copy", run);
    }
    const entry = this.target.subjects.find((candidate) => candidate.name === name) as SubjectEntry<Json>;
    return new SubjectExecutor(name, await entry.load(), this.target.timeoutMs, this.heartbeat);
  }

  startTask(): void {
    for (const executor of this.executors.values()) executor.startTask(true);
  }

  async close(): Promise<void> {
    await Promise.all([...this.executors.values()].map((executor) => executor[Symbol.asyncDispose]()));
  }

  /** The outputs of an out-of-process subject are evaluated as they arrive, while it executes the remaining cases. */
  async evaluateTestCases(
    executor: SubjectExecutor,
    testCases: readonly TestCase[],
    executionOptions: ExecutionOptions,
  ): Promise<(CaseResult | undefined)[]> {
    const sentinels = this.nondeterminismDetector?.selectSentinels(testCases) ?? [];
    if (sentinels.length > 0) await this.attachReferences(sentinels, executionOptions);
    if (this.suite.reference && this.executors.get(this.suite.reference)?.hasFailed)
      return this.evaluateCasesAfterReference(executor, testCases, executionOptions);
    const earlyResults: CaseResult[] = [];
    const executions = await executor.executeBatch(testCases, executionOptions, (index, execution) => {
      if (!execution || this.suite.reference) return;
      try {
        earlyResults[index] = this.createCaseResult(testCases[index], execution);
      } catch {
        // Rethrowing here would terminate the process. The oracle is called again below, where its error fails only the
        // task.
      }
    });
    return this.evaluateExecutions(testCases, executions, executionOptions, earlyResults, executor);
  }

  /** Returns one result per execution, or undefined for a call that was not executed. */
  async evaluateExecutions(
    testCases: readonly TestCase[],
    executions: readonly (Execution | undefined)[],
    executionOptions: ExecutionOptions,
    earlyResults: readonly CaseResult[] = [],
    executor?: SubjectExecutor,
  ): Promise<(CaseResult | undefined)[]> {
    if (this.suite.reference) {
      // The reference is likely to hang where the subject does, so it does not get the lenient timeout again.
      const referenceExecutor = this.executors.get(this.suite.reference);
      if (referenceExecutor && executions.some((execution) => execution?.status === "timeout"))
        referenceExecutor.adaptiveTimeout.isStrict = true;
      await this.attachReferences(
        testCases.filter((_, index) => executions[index]),
        executionOptions,
      );
    }
    const results = testCases.map((testCase, index) => {
      const execution = executions[index];
      if (!execution || (this.suite.reference && !testCase.reference)) return undefined;
      if (index % 64 === 0) this.heartbeat?.sendHeartbeat();
      return earlyResults[index]?.execution === execution
        ? earlyResults[index]
        : this.createCaseResult(testCase, execution);
    });
    await this.nondeterminismDetector?.reviseResults(
      results,
      (repeated) => this.executeReference(repeated, executionOptions),
      executor && ((repeated) => executor.executeBatch(repeated, { ...executionOptions, stopMs: Infinity })),
    );
    for (const [index, result] of results.entries())
      if (result && "settleVerdict" in result.verdict)
        results[index] = await this.settleResult(result, executionOptions);
    return results;
  }

  /** Awaits an async property. Returns undefined if the task's deadline has passed. */
  private async settleResult(
    { testCase, execution, verdict: pendingVerdict }: CaseResult,
    { stopMs }: ExecutionOptions,
  ): Promise<CaseResult | undefined> {
    const timeoutMs = this.target.timeoutMs ?? TIMEOUT_MS_DEFAULT;
    if (performance.now() > stopMs + PROPERTY_GRACE_MS) return undefined;
    this.heartbeat?.sendHeartbeat(timeoutMs);
    const { promise: timeout, reject } = Promise.withResolvers<never>();
    using _timer = setTimeout(() => {
      const input = stringifyJson(testCase.input).slice(0, CASE_DISPLAY_LENGTH_MAX);
      reject(new UsageError(`Suite ${this.suite.name}: "property" did not finish within ${timeoutMs} ms on ${input}`));
    }, timeoutMs);
    let verdict = pendingVerdict;
    while ("settleVerdict" in verdict && verdict.settleVerdict)
      verdict = await Promise.race([verdict.settleVerdict(), timeout]);
    return attachVerdict(testCase, execution, verdict);
  }

  private async executeReference(
    testCases: readonly TestCase[],
    executionOptions: ExecutionOptions,
    stopMs = Infinity,
  ): Promise<(Execution | undefined)[]> {
    const executor = await this.getExecutor(this.suite.reference as SubjectEntry<Json>);
    executor.adaptiveTimeout.isReferenceFunction = "run" in executor.subject;
    return executor.executeBatch(testCases, { ...executionOptions, stopMs });
  }

  /** Executes the reference on each of `testCases` that lacks its execution. */
  async attachReferences(
    testCases: readonly TestCase[],
    executionOptions: ExecutionOptions,
    stopMs?: number,
  ): Promise<void> {
    const casesWithoutReference = testCases.filter(({ reference }) => !reference);
    const references = await this.executeReference(casesWithoutReference, executionOptions, stopMs);
    for (const [index, testCase] of casesWithoutReference.entries()) testCase.reference = references[index];
  }

  /** Returns the failures that `executor` recorded after their batch had completed, such as an error in a timer. */
  takeLateFailures(executor: SubjectExecutor): CaseResult<Failure>[] {
    return executor
      .takeLateFailures()
      .map(({ call, execution }) => this.createCaseResult(call as TestCase, execution))
      .filter(isFailedResult);
  }

  /** Returns one result per case, or undefined for a case that is unsupported or was not executed. */
  async evaluateCases(
    executor: SubjectExecutor,
    inputs: readonly Json[],
    executionOptions: ExecutionOptions,
  ): Promise<(CaseResult | undefined)[]> {
    const supportFlags = inputs.map((input) => executor.subject.supportsCase?.(input) ?? true);
    const testCases = inputs.filter((_, index) => supportFlags[index]).map((input) => new TestCase(this.suite, input));
    const caseResults = await this.evaluateTestCases(executor, testCases, executionOptions);
    let resultIndex = 0;
    return supportFlags.map((isSupported) => (isSupported ? caseResults[resultIndex++] : undefined));
  }

  /**
   * Executes the reference first, and skips the cases on which it hangs or crashes, because the subject probably would
   * too.
   */
  private async evaluateCasesAfterReference(
    executor: SubjectExecutor,
    testCases: readonly TestCase[],
    executionOptions: ExecutionOptions,
  ): Promise<(CaseResult | undefined)[]> {
    // The reference gets half of the remaining time.
    await this.attachReferences(testCases, executionOptions, (performance.now() + executionOptions.stopMs) / 2);
    const isDecidableCase = ({ reference }: TestCase): boolean =>
      reference !== undefined && !isExecutionFailure(reference);
    const outputs = (await executor.executeBatch(testCases.filter(isDecidableCase), executionOptions)).values();
    const executions = testCases.map((testCase) =>
      isDecidableCase(testCase) ? outputs.next().value : testCase.reference,
    );
    return this.evaluateExecutions(testCases, executions, executionOptions, [], executor);
  }

  private createCaseResult(testCase: TestCase, execution: Execution): CaseResult {
    if (isExecutionFailure(execution) && testCase.reference && isExecutionFailure(testCase.reference))
      return { testCase, execution, verdict: REFERENCE_FAILED };
    const verdict = isExecutionFailure(execution)
      ? toFailureVerdict(execution)
      : this.computeVerdict(testCase, execution);
    return attachVerdict(testCase, execution, verdict);
  }

  private computeVerdict({ input, expected, reference }: TestCase, callResult: CallResult): Verdict {
    try {
      return this.suite.oracle.evaluateExecution(input, callResult, expected);
    } catch (error) {
      if (callResult.status === "returned" && isUnreadableValue(callResult.output)) {
        return createFailure("malformed", "unreadable", () => "Reading the output throws.");
      }
      if (reference?.status !== "returned" || !isUnreadableValue(reference.output)) throw error;
      return { kind: "undecided", reason: "reading the reference's answer throws" };
    }
  }

  async getExecutor(entry: SubjectEntry<Json>): Promise<SubjectExecutor> {
    const executor =
      this.executors.get(entry) ??
      new SubjectExecutor(
        entry.name,
        await excludeLoadedBuffers(() => entry.load()),
        this.target.timeoutMs,
        this.heartbeat,
      );
    if (!this.executors.has(entry)) registerEnvironmentSecrets();
    this.executors.set(entry, executor);
    return executor;
  }
}
