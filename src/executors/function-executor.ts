/** Executes an in-process subject, one request at a time, and isolates its hangs, exits and side effects. */

import { cloneJson } from "../core/json.ts";
import type { Executor, TimeoutPolicy } from "../core/subject.ts";
import { isThenable } from "../core/thenable.ts";
import { fromThrown, isStackOverflow } from "../core/thrown-error.ts";
import type { Execution, ExecutionFailure } from "../core/verdict.ts";
import { CallMonitor } from "./call-monitor.ts";
import { OutputCopier } from "./output-copier.ts";
import { acceptPrototypes, arePrototypesModified, restorePrototypes } from "./prototype-monitor.ts";
import { createFixedTimeoutPolicy, createTimeoutFailure } from "./timeout-policy.ts";
import { runWithTimeout } from "./vm-timeout.ts";

/**
 * Calls share one VM timeout guard for this long, or for `timeoutFraction` of their timeout if that is less. This
 * amortizes the cost of the guard and bounds the time that it adds to a timeout.
 */
const GUARD_SLICE = { ms: 25, timeoutFraction: 1 / 4 };
/** A call may share a VM timeout guard whose timeout is at most this multiple of the call's timeout. */
const TIMEOUT_RATIO_MAX = 4;
/**
 * A call that timed out with less than half of its timeout in CPU time is retried once, with the timeout multiplied by
 * this factor.
 */
const STARVED_RETRY_FACTOR = 3;
/**
 * A call shorter than `min` cannot be a stack overflow. An overflow that takes longer than `timeout` counts as a
 * timeout.
 */
const OVERFLOW_MS = { min: 1, timeout: 250 };
/**
 * A batch waits up to `ms` for the timers that its calls started. After a total wait of `budgetMs` without an error, it
 * waits only `reducedMs`, and a later error is reported through `onLateFailure`.
 */
const CALLBACK_WAIT = { ms: 1000, budgetMs: 2000, reducedMs: 20 };

export interface CallPolicy {
  /**
   * Returns true if calls should run under the VM timeout guard. Without it, an infinite loop requires killing the
   * process.
   */
  shouldGuardCalls(): boolean;
  /**
   * True if the batch is checked for all side effects, which costs an event loop iteration. Other batches are checked
   * only for the side effects that the subject has had before.
   */
  readonly checksSideEffects: boolean;
  /** The time to wait for timers, if it should exceed the default. */
  readonly callbackWaitMs?: number;
  /** Called before each slice of calls with the maximum time for which it may block. */
  onBeforeBlocking?(timeoutMs: number): void;
  /** Receives an uncaught error that the call `index` causes after its batch has ended. */
  onLateFailure?(index: number, failure: ExecutionFailure): void;
}

const DEFAULT_CALL_POLICY: CallPolicy = { shouldGuardCalls: () => true, checksSideEffects: true };

/** The observed behavior of a subject's calls. */
class SubjectBehavior {
  /** True once the subject has returned a promise. Asynchronous calls cannot share a guard. */
  isAsync = false;
  /** The number of calls that a timeout interrupted. Each may have left the subject's state inconsistent. */
  interruptedCallCount = 0;
  modifiesPrototypes = false;
  /** The time to wait for callbacks after every batch. It is set by the first uncaught error. */
  uncaughtErrorWaitMs: number | undefined;
  totalCallbackWaitMs = 0;
  readonly outputCopier = new OutputCopier();
}

function awaitWithTimeout(promise: PromiseLike<unknown>, request: unknown, timeoutMs: number): Promise<Execution> {
  return new Promise((resolve) => {
    // Waits one more event loop iteration, so that an output already queued behind the timer is accepted.
    const timer = setTimeout(() => setImmediate(resolve, createTimeoutFailure(timeoutMs)), timeoutMs);
    const resolveExecution = (execution: Execution): void => {
      clearTimeout(timer);
      resolve(execution);
    };
    Promise.resolve(promise).then(
      (output) => resolveExecution({ status: "returned", output }),
      (thrown) => resolveExecution(fromThrown(thrown, request)),
    );
  });
}

function getCpuMsSince(start: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

export class FunctionExecutor implements Executor {
  readonly behavior = new SubjectBehavior();
  private readonly callSubject: (request: never) => unknown;

  constructor(callSubject: (request: never) => unknown) {
    this.callSubject = callSubject;
    acceptPrototypes(true);
  }

  async executeBatch(
    requests: readonly unknown[],
    timeoutPolicy: TimeoutPolicy,
    callPolicy = DEFAULT_CALL_POLICY,
  ): Promise<Execution[]> {
    if (requests.length === 0) return [];
    // After an `await`, the stack of a subject's error has the caller's frames only as async ones, which `parseFrames` omits.
    await undefined;
    const { behavior } = this;
    const { checksSideEffects } = callPolicy;
    acceptPrototypes(checksSideEffects || behavior.modifiesPrototypes);
    const executions = await this.executeMonitoredCalls(requests, timeoutPolicy, callPolicy);
    if (!checksSideEffects || !arePrototypesModified(true)) return executions;
    // The fast check after each call missed the modification, so the calls are repeated with the full check.
    const failure = restorePrototypes();
    behavior.modifiesPrototypes = true;
    const silentPolicy = createFixedTimeoutPolicy((index) => timeoutPolicy.getTimeoutMs(index));
    const repeated = await this.executeMonitoredCalls(requests.slice(0, executions.length), silentPolicy, callPolicy);
    // If no repeated call modifies a prototype, as with a lazy polyfill, the failure is attributed to the first call.
    const isAttributed = repeated.some(
      (execution) => execution.status === "crash" && execution.error.cause === failure?.error.cause,
    );
    return failure && !isAttributed && repeated.length > 0 ? executions.with(0, failure) : repeated;
  }

  async [Symbol.asyncDispose](): Promise<void> {}

  private async executeMonitoredCalls(
    requests: readonly unknown[],
    timeoutPolicy: TimeoutPolicy,
    callPolicy: CallPolicy,
  ): Promise<Execution[]> {
    const { behavior } = this;
    using monitor = new CallMonitor(requests, (index, failure) => {
      behavior.uncaughtErrorWaitMs ??= CALLBACK_WAIT.ms;
      callPolicy.onLateFailure?.(index, failure);
    });
    const batch = new FunctionBatch(this.callSubject, monitor, behavior, timeoutPolicy);
    const executions = await batch.executeCalls(callPolicy);
    if (callPolicy.checksSideEffects || behavior.uncaughtErrorWaitMs !== undefined) {
      const isWithinBudget = behavior.totalCallbackWaitMs < CALLBACK_WAIT.budgetMs;
      const defaultWaitMs = isWithinBudget ? CALLBACK_WAIT.ms : CALLBACK_WAIT.reducedMs;
      const waitMs = Math.max(defaultWaitMs, callPolicy.callbackWaitMs ?? 0, behavior.uncaughtErrorWaitMs ?? 0);
      behavior.totalCallbackWaitMs += await monitor.waitForCallbacks(waitMs);
      if (monitor.hasUncaughtError) behavior.uncaughtErrorWaitMs = Math.max(waitMs, CALLBACK_WAIT.ms);
    }
    for (const [index, failure] of monitor.failures) if (index < executions.length) executions[index] = failure;
    return executions;
  }
}

/** The calls of one batch. */
class FunctionBatch {
  private readonly executions: Execution[] = [];
  private pendingOutput: PromiseLike<unknown> | undefined;
  private callStartMs = 0;
  private readonly callSubject: (request: never) => unknown;
  private readonly monitor: CallMonitor;
  private readonly behavior: SubjectBehavior;
  private readonly timeoutPolicy: TimeoutPolicy;

  constructor(
    callSubject: (request: never) => unknown,
    monitor: CallMonitor,
    behavior: SubjectBehavior,
    timeoutPolicy: TimeoutPolicy,
  ) {
    this.callSubject = callSubject;
    this.monitor = monitor;
    this.behavior = behavior;
    this.timeoutPolicy = timeoutPolicy;
  }

  async executeCalls(callPolicy: CallPolicy): Promise<Execution[]> {
    const { executions, timeoutPolicy, monitor } = this;
    const { requests } = monitor;
    let starvedIndex = -1;
    while (executions.length < requests.length && !timeoutPolicy.shouldStop()) {
      const isRetry = starvedIndex === executions.length;
      const timeoutMs = timeoutPolicy.getTimeoutMs(executions.length) * (isRetry ? STARVED_RETRY_FACTOR : 1);
      const sliceMs = Math.min(GUARD_SLICE.ms, timeoutMs * GUARD_SLICE.timeoutFraction);
      const runSlice = (): void => this.runSlice(timeoutMs, sliceMs);
      callPolicy.onBeforeBlocking?.(timeoutMs + sliceMs);
      const startCpu = callPolicy.shouldGuardCalls() ? process.cpuUsage() : undefined;
      if (!startCpu) runSlice();
      const wasInterrupted = startCpu && !runWithTimeout(timeoutMs + sliceMs, runSlice);
      monitor.leaveCall();
      const index = executions.length;
      if (this.pendingOutput) {
        this.behavior.isAsync = true;
        this.recordExecution(
          await awaitWithTimeout(this.pendingOutput, requests[index], timeoutPolicy.getTimeoutMs(index)),
        );
        this.pendingOutput = undefined;
      } else if (wasInterrupted && index < requests.length) {
        this.behavior.interruptedCallCount++;
        if (starvedIndex !== index && getCpuMsSince(startCpu) < timeoutMs / 2) starvedIndex = index;
        else this.recordExecution(createTimeoutFailure(timeoutPolicy.getTimeoutMs(index)));
      }
    }
    this.behavior.outputCopier.restoreOutputs();
    return executions;
  }

  /** Executes calls for `sliceMs`, or until one returns a promise or cannot use a guard with `timeoutMs`. */
  private runSlice(timeoutMs: number, sliceMs: number): void {
    const { executions, monitor, callSubject } = this;
    this.callStartMs = this.timeoutPolicy.readClockMs();
    const endMs = this.callStartMs + sliceMs;
    do {
      const request = monitor.requests[executions.length];
      let execution: Execution;
      monitor.enterCall(executions.length);
      try {
        const output = callSubject(cloneJson(request) as never);
        if (isThenable(output)) {
          this.pendingOutput = output;
          return;
        }
        execution = { status: "returned", output };
      } catch (thrown) {
        execution = fromThrown(thrown, request);
      }
      this.recordExecution(execution);
    } while (executions.length < monitor.requests.length && this.callStartMs < endMs && this.canShareGuard(timeoutMs));
  }

  private canShareGuard(guardTimeoutMs: number): boolean {
    const timeoutMs = this.timeoutPolicy.getTimeoutMs(this.executions.length);
    return timeoutMs <= guardTimeoutMs && timeoutMs * TIMEOUT_RATIO_MAX >= guardTimeoutMs;
  }

  private recordExecution(execution: Execution): void {
    const { executions, timeoutPolicy, behavior } = this;
    const index = executions.length;
    const pollution = arePrototypesModified(behavior.modifiesPrototypes) ? restorePrototypes() : undefined;
    behavior.outputCopier.retainOutput(execution);
    const nowMs = timeoutPolicy.readClockMs();
    const elapsedMs = nowMs - this.callStartMs;
    const isInfiniteRecursion =
      elapsedMs > OVERFLOW_MS.min && execution.status === "threw" && isStackOverflow(execution.error.message);
    // The duration of an infinite recursion is not representative, and must not raise the timeout of the next call.
    if (execution.status === "timeout" || (isInfiniteRecursion && elapsedMs > OVERFLOW_MS.timeout))
      timeoutPolicy.onTimeout(index);
    else timeoutPolicy.onCompleted(index, isInfiniteRecursion ? 0 : elapsedMs);
    executions[index] = pollution ?? execution;
    this.callStartMs = nowMs;
  }
}
