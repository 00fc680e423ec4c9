/** Executes calls on one loaded subject, with timeouts and crash isolation. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { computeDigest } from "../core/digest.ts";
import type { Json } from "../core/json.ts";
import type { ExternalSubject, Subject, TimeoutPolicy, Workaround } from "../core/subject.ts";
import type { Execution, ExecutionFailure } from "../core/verdict.ts";
import { type Attempt, FIRST_ATTEMPT } from "../process/attempt.ts";
import type { Heartbeat } from "../process/heartbeat.ts";
import { OUT_OF_MEMORY } from "../process/memory.ts";
import { AdaptiveTimeout } from "./adaptive-timeout.ts";
import { FunctionExecutor } from "./function-executor.ts";
import { OutputCopier } from "./output-copier.ts";

/** The timeout of the numerics contract, which is ample for any function of one JSON value. */
export const TIMEOUT_MS_DEFAULT = 5000;
/** Fewer calls than this run without a timeout guard, provided that the coordinator supervises the process. */
const GUARDED_CALLS_MIN = 16;
/**
 * After `count` consecutive calls faster than `ms`, a supervised process omits the timeout guard for a subject that has
 * never timed out. A guard starts a thread, which takes milliseconds under load; an unguarded hang costs one restart.
 */
const TRUSTED_CALLS = { count: 20_000, ms: 100 };
/** The minimum timeout of the first call, which may compile or load code regardless of the case. */
const FIRST_CALL_MS = 1000;
/**
 * The maximum total duration of the timed-out calls in one task. A system pause can raise an adaptive timeout to the
 * full timeout, which each of hundreds of hanging calls would then consume.
 */
const TIMED_OUT_MS_MAX = 10_000;
/** Late failures are nearly always repetitions of one bug, so only this many are retained. */
const LATE_FAILURES_MAX = 16;

export interface Call {
  readonly input: Json;
  readonly request: unknown;
  readonly region: string;
}

/** The options for the calls of one task. */
export interface ExecutionOptions {
  readonly attempt: Attempt;
  /**
   * `learnt` derives an adaptive timeout from the durations of the subject's other cases. A number is an upper bound in
   * ms, and may be infinite.
   */
  readonly timeout: "learnt" | number;
  /**
   * After this many calls that crashed a process, the subject is skipped for the rest of the task. If finite, a subject
   * that is unresponsive or has exceeded `TIMED_OUT_MS_MAX` is skipped too.
   */
  readonly crashesMax: number;
  /** A `performance.now` timestamp after which no call starts. */
  readonly stopMs: number;
}

/** Executes every call, with the full timeout. */
export const DEFAULT_EXECUTION_OPTIONS: ExecutionOptions = {
  attempt: FIRST_ATTEMPT,
  timeout: Infinity,
  crashesMax: Infinity,
  stopMs: Infinity,
};

/** `execution` is passed only while an external subject is still running, and may be superseded. */
type CallEndListener = (index: number, execution?: Execution) => void;

/** An uncaught error that a call caused after its batch had ended. */
export interface LateFailure {
  readonly call: Call;
  readonly execution: ExecutionFailure;
}

export class SubjectExecutor implements AsyncDisposable {
  readonly workarounds: readonly (Pick<Workaround, "getCause"> & { readonly executor: SubjectExecutor })[];
  /** The number of timeouts and process crashes in this task. Each costs as much as thousands of calls. */
  executionFailureCount = 0;
  replayedCrashCount = 0;
  /** The total duration of this task's completed calls. */
  completedCallsMs = 0;
  private timedOutMs = 0;
  private fastCallCount = 0;
  private isWarm = false;
  private isCheckPending = false;
  private readonly lateFailures: LateFailure[] = [];
  private readonly functionExecutor: FunctionExecutor | undefined;
  readonly name: string;
  readonly subject: Subject<Json>;
  private readonly timeoutMs: number | undefined;
  private readonly heartbeat: Heartbeat | undefined;
  readonly adaptiveTimeout: AdaptiveTimeout;

  /** `heartbeat` is undefined if the subject runs in the user's process, which cannot be restarted. */
  constructor(
    name: string,
    subject: Subject<Json>,
    timeoutMs: number | undefined,
    heartbeat: Heartbeat | undefined,
    adaptiveTimeout = new AdaptiveTimeout(),
  ) {
    this.name = name;
    this.subject = subject;
    this.timeoutMs = timeoutMs;
    this.heartbeat = heartbeat;
    this.adaptiveTimeout = adaptiveTimeout;
    this.functionExecutor = "run" in subject ? new FunctionExecutor((request) => subject.run(request)) : undefined;
    this.workarounds = (("run" in subject && subject.workarounds) || []).map(({ getCause, run }, index) => ({
      getCause,
      executor: this.createVariant(`workaround ${index}`, run),
    }));
  }

  /** True once a call has timed out or has crashed a process. */
  get hasFailed(): boolean {
    return this.adaptiveTimeout.hasTimedOut || this.replayedCrashCount > 0;
  }

  /** The number of interrupted calls, including those of the workarounds, which use the subject's library. */
  get interruptedCallCount(): number {
    return this.workarounds.reduce(
      (count, { executor }) => count + executor.interruptedCallCount,
      this.functionExecutor?.behavior.interruptedCallCount ?? 0,
    );
  }

  /** Returns an executor of `run`, a modified copy of the subject. It may hang on the same cases, so it shares the timeouts. */
  createVariant(variantName: string, run: (request: never) => unknown): SubjectExecutor {
    const { supportsCase, getTimeoutMs } = this.subject;
    const variant = {
      run,
      supportsCase: supportsCase?.bind(this.subject),
      getTimeoutMs: getTimeoutMs?.bind(this.subject),
    };
    return new SubjectExecutor(
      `${this.name} ${variantName}`,
      variant,
      this.timeoutMs,
      this.heartbeat,
      this.adaptiveTimeout,
    );
  }

  /** With `checksSideEffects`, the first batch of the task is checked for all side effects. */
  startTask(checksSideEffects = false): void {
    this.isCheckPending = checksSideEffects;
    this.executionFailureCount = 0;
    this.replayedCrashCount = 0;
    this.completedCallsMs = 0;
    this.timedOutMs = 0;
  }

  isBudgetExhausted({ crashesMax }: ExecutionOptions): boolean {
    const isUnresponsive =
      (this.executionFailureCount > 0 && this.adaptiveTimeout.isUnresponsive) || this.timedOutMs >= TIMED_OUT_MS_MAX;
    return (crashesMax < Infinity && isUnresponsive) || this.replayedCrashCount >= crashesMax;
  }

  /**
   * Returns one execution per call, or undefined for a call that was not started. Calls `onCallEnd` as each call ends.
   */
  async executeBatch(
    calls: readonly Call[],
    executionOptions: ExecutionOptions,
    onCallEnd?: CallEndListener,
  ): Promise<(Execution | undefined)[]> {
    if (calls.length === 0) return [];
    const checksSideEffects = this.isCheckPending || executionOptions.timeout === Infinity;
    this.isCheckPending = false;
    if (!executionOptions.attempt.shouldTraceCalls || !this.functionExecutor)
      return this.executeCalls(calls, executionOptions, checksSideEffects, onCallEnd);
    const executions: (Execution | undefined)[] = [];
    // Each traced call is a separate batch, so the subject may reuse an output many batches later.
    const outputCopier = new OutputCopier();
    for (const [index, call] of calls.entries()) {
      executions.push(
        this.isBudgetExhausted(executionOptions)
          ? undefined
          : await this.executeTracedCall(call, executionOptions, checksSideEffects),
      );
      if (executions[index]) outputCopier.retainOutput(executions[index]);
      onCallEnd?.(index);
    }
    outputCopier.restoreOutputs();
    return executions;
  }

  takeLateFailures(): LateFailure[] {
    return this.lateFailures.splice(0);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!("run" in this.subject)) await this.subject[Symbol.asyncDispose]();
  }

  private async executeTracedCall(
    call: Call,
    executionOptions: ExecutionOptions,
    checksSideEffects: boolean,
  ): Promise<Execution | undefined> {
    const key = computeDigest([this.name, call.input]);
    const crashRecord = executionOptions.attempt.crashRecords.find((record) => record.callId === key);
    if (crashRecord) {
      this.replayedCrashCount++;
      this.executionFailureCount++;
      // Exhausting the heap takes seconds, and this new process has not yet observed a timeout of the subject.
      this.adaptiveTimeout.hasTimedOut ||= crashRecord.executionFailure.error.cause === OUT_OF_MEMORY;
      return crashRecord.executionFailure;
    }
    this.heartbeat?.enterCall(key, this.getTimeoutMs(call, executionOptions));
    const [execution] = await this.executeCalls([call], executionOptions, checksSideEffects);
    // An asynchronous error from the call should terminate the process while the heartbeat still identifies the call.
    await nextTurn();
    this.heartbeat?.leaveCall();
    return execution;
  }

  private executeCalls(
    calls: readonly Call[],
    executionOptions: ExecutionOptions,
    checksSideEffects: boolean,
    onCallEnd?: CallEndListener,
  ): Promise<(Execution | undefined)[]> {
    const { subject, functionExecutor, heartbeat, adaptiveTimeout } = this;
    const requests = calls.map((call) => call.request);
    const timeoutPolicy = this.createTimeoutPolicy(calls, executionOptions, onCallEnd);
    if (!functionExecutor) return (subject as ExternalSubject<Json>).executeBatch(requests, timeoutPolicy);
    const mustGuard = !heartbeat || executionOptions.attempt.shouldTraceCalls || executionOptions.timeout !== "learnt";
    // A search guards batches of any size, because killing the process would delay every other subject for seconds.
    const isSearch = executionOptions.crashesMax < Infinity;
    const shouldGuardSyncCalls = (): boolean =>
      this.fastCallCount < TRUSTED_CALLS.count && (isSearch || calls.length >= GUARDED_CALLS_MIN);
    return functionExecutor.executeBatch(requests, timeoutPolicy, {
      shouldGuardCalls: () =>
        mustGuard || adaptiveTimeout.hasTimedOut || (!functionExecutor.behavior.isAsync && shouldGuardSyncCalls()),
      checksSideEffects,
      // A confirmation run must wait until the timer that causes a late failure has fired.
      callbackWaitMs: executionOptions.timeout === Infinity ? timeoutPolicy.getTimeoutMs(0) : undefined,
      onBeforeBlocking: (blockingMs) => heartbeat?.sendHeartbeat(blockingMs),
      onLateFailure: (index, execution) => {
        if (this.lateFailures.length < LATE_FAILURES_MAX) this.lateFailures.push({ call: calls[index], execution });
      },
    });
  }

  private getTimeoutMs({ input, region }: Call, { timeout }: ExecutionOptions): number {
    const fullTimeoutMs = this.timeoutMs ?? this.subject.getTimeoutMs?.(input) ?? TIMEOUT_MS_DEFAULT;
    const callTimeoutMs =
      timeout === "learnt"
        ? this.adaptiveTimeout.getTimeoutMs(region, fullTimeoutMs)
        : Math.min(timeout, fullTimeoutMs);
    return this.isWarm ? callTimeoutMs : Math.max(callTimeoutMs, FIRST_CALL_MS);
  }

  private createTimeoutPolicy(
    calls: readonly Call[],
    executionOptions: ExecutionOptions,
    onCallEnd?: CallEndListener,
  ): TimeoutPolicy {
    // The elapsed time is accumulated from the reported durations, so that completed calls need not read the clock.
    const { readClockMs } = this.adaptiveTimeout;
    let accountedMs = readClockMs();
    return {
      readClockMs,
      getTimeoutMs: (index) => this.getTimeoutMs(calls[index], executionOptions),
      onCompleted: (index, elapsedMs, execution) => {
        this.isWarm = true;
        this.completedCallsMs += elapsedMs;
        this.fastCallCount = elapsedMs < TRUSTED_CALLS.ms ? this.fastCallCount + 1 : 0;
        accountedMs += elapsedMs;
        this.adaptiveTimeout.recordCompletion(calls[index].region, elapsedMs);
        onCallEnd?.(index, execution);
      },
      onTimeout: (index) => {
        onCallEnd?.(index);
        const nowMs = readClockMs();
        this.timedOutMs += Math.max(0, nowMs - accountedMs);
        accountedMs = nowMs;
        this.isWarm = true;
        this.adaptiveTimeout.recordTimeout();
        this.executionFailureCount++;
      },
      shouldStop: () => readClockMs() > executionOptions.stopMs || this.isBudgetExhausted(executionOptions),
    };
  }
}
