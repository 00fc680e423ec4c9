/** Runs one subject's instrumented code in a worker: records its coverage, and tests whether a case kills a mutant. */
import { getErrorMessage, UsageError } from "../../core/errors.ts";
import { isPlainContainer, type Json } from "../../core/json.ts";
import type { FunctionSubject } from "../../core/subject.ts";
import { createFailure, type Execution, type Failure } from "../../core/verdict.ts";
import { type CaseResult, type Harness, isFailedResult, type TestCase } from "../../engine/harness.ts";
import { DEFAULT_EXECUTION_OPTIONS } from "../../executors/subject-executor.ts";
import { createVariantImporter } from "../../loader/variants.ts";
import { FIRST_ATTEMPT } from "../../process/attempt.ts";
import { ENGINE_CODE_TIMEOUT_MS } from "../../process/heartbeat.ts";
import type { BaselineFailure, InstrumentedProgram, Kill } from "../tasks.ts";
import { isExpensiveExecution, type MutantExecution, MutantExecutor } from "./mutant-executor.ts";
import { MAX_STEPS, mutantRuntime } from "./mutant-runtime.ts";
import type { SubjectSource } from "./source.ts";

/** A mutant times out when its step count exceeds `factor` times that of the unmutated code, plus `floor`. */
const STEP_LIMIT = { factor: 100, floor: 250_000 };
/**
 * A mutant that timed out is retried once with the adaptive timeout multiplied by this factor, because that timeout is
 * short.
 */
const RETRY_TIMEOUT_FACTOR = 16;
/** The timeout for loading a mutant, relative to the load time of the unmutated code. */
const LOAD_TIMEOUT = { factor: 2, floorMs: 2000 };
/**
 * The size of the first chunk of cases and its growth factor. Most mutants are killed by their first cases, and each
 * chunk needs only one timeout guard.
 */
const CHUNK_SIZE = { first: 2, growth: 4 };
/** Outputs that are nested deeper than this, or are cyclic, are compared only by the oracle. */
const COMPARED_DEPTH_MAX = 32;

/** A case that the unmutated code passes. */
export interface PassingCase extends MutantExecution {
  readonly testCase: TestCase;
}

/** A case and the mutants that are active for it. */
export interface MutantGroup {
  readonly passingCase: PassingCase;
  readonly mutants: readonly number[];
}

/** The results of the instrumented code with no active mutant. */
export interface Baseline {
  readonly passingCases: readonly PassingCase[];
  readonly failures: readonly BaselineFailure[];
  readonly casesByCoverageId: readonly (readonly PassingCase[])[];
}

type Subject = FunctionSubject<Json>;

/**
 * Returns true only if no oracle can distinguish `left` from `right`. Class instances are never equal, because they may
 * have private fields. Nor is an object equal to itself, because it may have been modified between the calls.
 */
function isSameData(left: unknown, right: unknown, depth = 0): boolean {
  if (Object(left) !== left || Object(right) !== right) return Object.is(left, right);
  const [first, second] = [left, right] as Record<PropertyKey, unknown>[];
  if (first === second || depth > COMPARED_DEPTH_MAX || !isPlainContainer(first)) return false;
  const [keys, otherKeys] = [Reflect.ownKeys(first), Reflect.ownKeys(second)];
  return (
    Object.getPrototypeOf(first) === Object.getPrototypeOf(second) &&
    keys.length === otherKeys.length &&
    keys.every((key, index) => key === otherKeys[index] && isSameData(first[key], second[key], depth + 1))
  );
}

function isSameOutput(left: Execution, right: Execution): boolean {
  return left.status === "returned" && right.status === "returned" && isSameData(left.output, right.output);
}

export function isPassingResult(caseResult: CaseResult | undefined): caseResult is CaseResult {
  return caseResult?.verdict.kind === "pass" || caseResult?.verdict.kind === "excused";
}

function createKill(mutant: number, { input, origin }: TestCase, failure: Failure, execution: Execution): Kill {
  const explanation = failure.getExplanation();
  return { mutant, input, origin, kind: failure.failure, explanation, isExpensive: isExpensiveExecution(execution) };
}

function getStepLimit({ stepCount }: { readonly stepCount: number }): number {
  return Math.min(MAX_STEPS, STEP_LIMIT.floor + STEP_LIMIT.factor * stepCount);
}

export class MutantRunner {
  /** The attempt of the current task. */
  attempt = FIRST_ATTEMPT;
  /** The number of module instances that have been loaded. */
  instanceCount = 0;
  readonly unloadedFiles: Set<string>;
  readonly harness: Harness;
  private readonly source: SubjectSource;
  private readonly program: InstrumentedProgram;
  private readonly importVariant: ReturnType<typeof createVariantImporter>;
  private readonly callExecutor: MutantExecutor;
  private readonly loadExecutor: MutantExecutor;
  /** The module instance in which mutants are activated and deactivated. */
  private sharedSubject: Subject | undefined;
  /**
   * One module instance per static mutant, with that mutant always active, because its code runs when the module loads.
   */
  private readonly isolatedSubjects = new Map<number, Subject>();
  private readonly staticCoverageIds = new Set<number>();
  /** The coverage points that are hit when an oracle reads an output, as in a getter or a `toJSON` method. */
  private readonly outputCoverageIds = new Set<number>();
  private readonly seenCoverageIds = new Set<number>();
  private hasCaches = false;
  /** The cost of the first load of the unmutated code. */
  private loadCost: { readonly stepCount: number; readonly ms: number } | undefined;

  constructor(harness: Harness, source: SubjectSource, program: InstrumentedProgram) {
    this.harness = harness;
    this.source = source;
    this.program = program;
    mutantRuntime.ensureCapacity(program.coverageIdByMutant.length);
    this.unloadedFiles = new Set(Object.keys(program.code));
    this.importVariant = createVariantImporter(source.file);
    this.callExecutor = new MutantExecutor("call", harness.target.timeoutMs, harness.heartbeat);
    this.loadExecutor = new MutantExecutor("load", ENGINE_CODE_TIMEOUT_MS, harness.heartbeat);
  }

  isStaticMutant(mutant: number): boolean {
    return this.staticCoverageIds.has(this.program.coverageIdByMutant[mutant]);
  }

  /** Returns true if the code of `mutant` runs outside the calls whose coverage is recorded. */
  private needsAllCases(mutant: number): boolean {
    return this.isStaticMutant(mutant) || this.outputCoverageIds.has(this.program.coverageIdByMutant[mutant]);
  }

  /** Returns true if `mutant` may be active at the same time as other mutants. */
  canGroupMutant(mutant: number): boolean {
    return !this.needsAllCases(mutant) && !this.hasCaches && !this.isolatedSubjects.has(mutant);
  }

  async callGroups(groups: readonly MutantGroup[]): Promise<MutantExecution[]> {
    return this.runCasesWithMutants(await this.getSharedSubject(), groups);
  }

  /** Returns the failure if the oracle rejects `execution`. */
  async evaluateExecution(passingCase: PassingCase, execution: Execution): Promise<Failure | undefined> {
    try {
      if (isSameOutput(execution, passingCase.execution)) return undefined;
      const [caseResult] = await this.evaluateCalls([passingCase.testCase], [{ execution }]);
      return isFailedResult(caseResult) ? caseResult.verdict : undefined;
    } catch (error) {
      // The oracle evaluated the unmutated output without throwing, so an exception counts as a failure.
      return createFailure("malformed", "", () => `The oracle threw on the output: ${getErrorMessage(error)}`);
    }
  }

  getCoveringCases(mutant: number, { passingCases, casesByCoverageId }: Baseline): readonly PassingCase[] {
    return this.needsAllCases(mutant) ? passingCases : casesByCoverageId[this.program.coverageIdByMutant[mutant]];
  }

  async runBaseline(allCases: readonly TestCase[]): Promise<Baseline> {
    const isFresh = !this.sharedSubject;
    const subject = await this.getSharedSubject();
    const testCases = allCases.filter(({ input }) => subject.supportsCase?.(input) ?? true);
    const [calls, callsByCoverageId] = await this.recordCoverage(testCases);
    const [caseResults, outputCoverage] = await mutantRuntime.recordCoverage(this.program.coverageIdCount, () =>
      this.evaluateCalls(testCases, calls),
    );
    for (const [coverageId, hits] of outputCoverage.entries())
      if (hits.length > 0) this.outputCoverageIds.add(coverageId);
    const failures = caseResults
      .filter(isFailedResult)
      .map(({ testCase, verdict }) => ({ input: testCase.input, explanation: verdict.getExplanation() }));
    if (failures.length > 0 && !isFresh) {
      // A mutant may have corrupted the module's state, so retry with a new instance.
      this.sharedSubject = undefined;
      return this.runBaseline(testCases);
    }
    await this.findStaticCoverageIds(testCases, callsByCoverageId);
    const passingCaseByCall = calls.map((call, index) =>
      isPassingResult(caseResults[index]) ? { ...call, testCase: testCases[index] } : undefined,
    );
    const casesByCoverageId = callsByCoverageId.map((indexes) =>
      indexes.map((index) => passingCaseByCall[index]).filter((passingCase) => passingCase !== undefined),
    );
    const passingCases = passingCaseByCall.filter((passingCase) => passingCase !== undefined);
    return { passingCases, failures, casesByCoverageId };
  }

  /** Returns the kill by the first of `cases` that kills `mutant`, if any. */
  async testMutant(mutant: number, cases: readonly PassingCase[]): Promise<Kill | undefined> {
    if (cases.length === 0) return undefined;
    if (this.isStaticMutant(mutant) || this.isolatedSubjects.has(mutant))
      return this.testMutantInIsolation(mutant, cases);
    const result = await this.findFirstKill(await this.getSharedSubject(), mutant, cases);
    // The baseline has populated the shared instance's caches, which may mask the mutant.
    if (!result) return this.hasCaches ? this.testMutantInIsolation(mutant, cases) : undefined;
    const [kill, passingCase] = result;
    const [{ execution }] = await this.runCasesWithoutMutants([passingCase.testCase]);
    if (!(await this.evaluateExecution(passingCase, execution))) return kill;
    // The module's state is corrupted, possibly by an earlier mutant.
    this.sharedSubject = undefined;
    return this.testMutantInIsolation(mutant, cases);
  }

  private async testMutantInIsolation(mutant: number, cases: readonly PassingCase[]): Promise<Kill | undefined> {
    const subject = this.isolatedSubjects.get(mutant) ?? (await this.loadSubject([mutant]));
    if ("status" in subject) {
      const explainFailure = (): string => `The module does not load: ${subject.error.message}`;
      const failure = createFailure(subject.status === "timeout" ? "hang" : "crash", "", explainFailure);
      return createKill(mutant, cases[0].testCase, failure, subject);
    }
    const [kill] = (await this.findFirstKill(subject, mutant, cases)) ?? [];
    if (kill) this.isolatedSubjects.delete(mutant);
    else this.isolatedSubjects.set(mutant, subject);
    return kill;
  }

  private async findFirstKill(
    subject: Subject,
    mutant: number,
    cases: readonly PassingCase[],
  ): Promise<[Kill, PassingCase] | undefined> {
    for (let startIndex = 0, size = CHUNK_SIZE.first; startIndex < cases.length; size *= CHUNK_SIZE.growth) {
      const groups = cases
        .slice(startIndex, startIndex + size)
        .map((passingCase) => ({ passingCase, mutants: [mutant] }));
      const calls = await this.runCasesWithMutants(subject, groups);
      for (let [index, { execution }] of calls.entries()) {
        const { passingCase } = groups[index];
        if (execution.status === "timeout" && isExpensiveExecution(execution))
          [{ execution }] = await this.runCasesWithMutants(subject, [groups[index]], RETRY_TIMEOUT_FACTOR);
        // The oracle may call mutated methods of the output.
        mutantRuntime.beginCall([mutant], 0, getStepLimit(passingCase));
        const failure = await this.evaluateExecution(passingCase, execution);
        mutantRuntime.endCall();
        if (failure) return [createKill(mutant, passingCase.testCase, failure, execution), passingCase];
      }
      startIndex += calls.length;
    }
    return undefined;
  }

  /** Returns a new instance of the subject with `mutants` active while it loads, or the execution that failed. */
  private async loadSubject(mutants: readonly number[]): Promise<Subject | Exclude<Execution, { status: "returned" }>> {
    let subject: Subject | undefined;
    const importSubject = async (): Promise<void> => {
      const exports = await this.importVariant((text, file) => {
        this.unloadedFiles.delete(file);
        return this.program.code[file] ?? text;
      });
      subject = await this.source.extractSubject(exports);
      subject = { ...subject, ...this.harness.suite.getSubjectTraits?.(subject) };
    };
    this.instanceCount++;
    const cost = mutants.length > 0 ? this.loadCost : undefined;
    const startMs = performance.now();
    const [{ execution, stepCount }] = await this.loadExecutor.executeCalls(
      importSubject,
      [{ input: null, request: null, region: "", mutants, maxSteps: cost ? getStepLimit(cost) : MAX_STEPS }],
      { attempt: this.attempt, timeout: Math.max(LOAD_TIMEOUT.floorMs, LOAD_TIMEOUT.factor * (cost?.ms ?? Infinity)) },
    );
    this.loadCost ??= { stepCount, ms: performance.now() - startMs };
    return execution.status === "returned" ? (subject as Subject) : execution;
  }

  private runCasesWithMutants(
    subject: Subject,
    groups: readonly MutantGroup[],
    timeoutFactor?: number,
  ): Promise<MutantExecution[]> {
    const calls = groups.map(({ passingCase, mutants }) => {
      const { input, request, region } = passingCase.testCase;
      return { input, request, region, mutants, maxSteps: getStepLimit(passingCase) };
    });
    return this.callExecutor.executeCalls(subject.run, calls, {
      attempt: this.attempt,
      timeout: "learnt",
      timeoutFactor,
    });
  }

  private async runCasesWithoutMutants(testCases: readonly TestCase[]): Promise<MutantExecution[]> {
    const calls = testCases.map(({ input, request, region }) => ({
      input,
      request,
      region,
      mutants: [],
      maxSteps: MAX_STEPS,
    }));
    const { run } = await this.getSharedSubject();
    return this.callExecutor.executeCalls(run, calls, { attempt: this.attempt, timeout: Infinity });
  }

  private async getSharedSubject(): Promise<Subject> {
    if (this.sharedSubject) return this.sharedSubject;
    const [subject, callsByCoverageId] = await mutantRuntime.recordCoverage(this.program.coverageIdCount, () =>
      this.loadSubject([]),
    );
    if ("status" in subject)
      throw new UsageError(`${this.source.subject} does not load: ${subject.error.message.replace(/\s*\n\s*/g, " ")}`);
    for (const [coverageId, calls] of callsByCoverageId.entries())
      if (calls.length > 0) this.staticCoverageIds.add(coverageId);
    this.sharedSubject = subject;
    return subject;
  }

  /**
   * Finds the coverage points that a case hits on its first run but not on its second. Such code initializes a cache or
   * a lazy table.
   */
  private async findStaticCoverageIds(
    testCases: readonly TestCase[],
    callsByCoverageId: readonly number[][],
  ): Promise<void> {
    const coverageIds = [...callsByCoverageId.keys()].filter(
      (coverageId) => callsByCoverageId[coverageId].length > 0 && !this.seenCoverageIds.has(coverageId),
    );
    if (coverageIds.length === 0) return;
    const firstCallIndexes = [...new Set(coverageIds.map((coverageId) => callsByCoverageId[coverageId][0]))];
    const [, repeatedCoverage] = await this.recordCoverage(firstCallIndexes.map((index) => testCases[index]));
    for (const coverageId of coverageIds) {
      this.seenCoverageIds.add(coverageId);
      if (repeatedCoverage[coverageId].includes(firstCallIndexes.indexOf(callsByCoverageId[coverageId][0]))) continue;
      this.staticCoverageIds.add(coverageId);
      this.hasCaches = true;
    }
  }

  private recordCoverage(testCases: readonly TestCase[]): Promise<[MutantExecution[], number[][]]> {
    return mutantRuntime.recordCoverage(this.program.coverageIdCount, () => this.runCasesWithoutMutants(testCases));
  }

  private evaluateCalls(
    testCases: readonly TestCase[],
    calls: readonly Pick<MutantExecution, "execution">[],
  ): Promise<(CaseResult | undefined)[]> {
    const executions = calls.map(({ execution }) => execution);
    return this.harness.evaluateExecutions(testCases, executions, {
      ...DEFAULT_EXECUTION_OPTIONS,
      attempt: this.attempt,
    });
  }
}
