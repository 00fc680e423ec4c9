/**
 * Intercepts `process.exit` and uncaught errors in timers, callbacks and promises, and attributes each to the call that
 * caused it.
 */
import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { fromThrown } from "../core/thrown-error.ts";
import type { ExecutionFailure } from "../core/verdict.ts";

/** The assumed duration of a file system request, which, unlike a timer, has no scheduled completion time. */
const FILE_REQUEST_MS = 10;
/**
 * The stack trace limit. It exceeds a typical recursion depth, so that an error's trace includes the recursion's
 * callers.
 */
const STACK_FRAMES_MAX = 64;

/** `_idleTimeout` is the delay, and `_destroyed` is set once the timer has been cleared or has fired for the last time. */
interface TimerState {
  readonly _idleTimeout: number;
  readonly _destroyed: boolean;
}

interface CallContext {
  readonly monitor: CallMonitor;
  readonly index: number;
}

const callContext = new AsyncLocalStorage<CallContext | undefined>();
const resourceHook = createHook({
  trackPromises: false,
  init: (_asyncId, type, _triggerAsyncId, resource) => callContext.getStore()?.monitor.addResource(type, resource),
});
let activeMonitorCount = 0;
let restoreGlobals: (() => void) | undefined;

/** Returns true if a call caused `thrown`. Any other error is handled as if Quarrel were not loaded. */
function captureUncaughtError(thrown: unknown): boolean {
  const context = callContext.getStore();
  if (!context) return false;
  // An operation that the sandbox denied is not a bug in the subject. The suite reports it separately.
  if (process.permission && Object(thrown).code === "ERR_ACCESS_DENIED") return true;
  const { cause, message, className, stack, isProgrammingError } = fromThrown(
    thrown,
    context.monitor.requests[context.index],
  ).error;
  context.monitor.hasUncaughtError = true;
  context.monitor.addFailure(context.index, {
    status: "crash",
    error: {
      cause: `uncaught ${cause}`,
      message: `uncaught ${className ?? "exception"}: ${message}`,
      className,
      stack,
      isProgrammingError,
    },
  });
  return true;
}

function patchGlobals(): () => void {
  if (!restoreGlobals) process.addUncaughtExceptionCaptureCallback(captureUncaughtError);
  const { exit } = process;
  const { stackTraceLimit } = Error;
  process.exit = (status): never => {
    const context = callContext.getStore();
    if (!context) return exit.call(process, status);
    const message = `called process.exit(${status ?? ""})`;
    context.monitor.addFailure(context.index, { status: "crash", error: { cause: "process.exit", message } });
    throw new Error(`The subject ${message}.`);
  };
  Error.stackTraceLimit = STACK_FRAMES_MAX;
  resourceHook.enable();
  return () => {
    resourceHook.disable();
    Error.stackTraceLimit = stackTraceLimit;
    process.exit = exit;
  };
}

/** Monitors the calls of one batch until it is disposed. Monitors may overlap. */
export class CallMonitor implements Disposable {
  readonly requests: readonly unknown[];
  /** The first failure of each call, by index. */
  readonly failures = new Map<number, ExecutionFailure>();
  private pendingCallbacks: { readonly dueMs: number; readonly timer?: TimerState }[] = [];
  hasUncaughtError = false;
  private isDisposed = false;
  private readonly onLateFailure: (index: number, failure: ExecutionFailure) => void;

  /** `onLateFailure` receives the failures that occur after disposal. */
  constructor(requests: readonly unknown[], onLateFailure: (index: number, failure: ExecutionFailure) => void) {
    this.requests = requests;
    this.onLateFailure = onLateFailure;
    if (activeMonitorCount++ === 0) restoreGlobals = patchGlobals();
  }

  /** Attributes exits and new asynchronous resources to call `index`, until the next `enterCall` or `leaveCall`. */
  enterCall(index: number): void {
    callContext.enterWith({ monitor: this, index });
  }

  leaveCall(): void {
    callContext.enterWith(undefined);
  }

  addFailure(index: number, failure: ExecutionFailure): void {
    if (this.failures.has(index)) return;
    this.failures.set(index, failure);
    if (this.isDisposed) this.onLateFailure(index, failure);
  }

  addResource(type: string, resource: object): void {
    if (this.isDisposed) return;
    if (type === "Timeout") {
      const timer = resource as TimerState;
      this.pendingCallbacks.push({ dueMs: performance.now() + timer._idleTimeout, timer });
    } else if (type === "Immediate" || type.startsWith("FSREQ")) {
      this.pendingCallbacks.push({ dueMs: performance.now() + (type === "Immediate" ? 0 : FILE_REQUEST_MS) });
    }
  }

  /** Waits for the callbacks that are due within `timeoutMs`, including those that they schedule. Returns the time spent on timers. */
  async waitForCallbacks(timeoutMs: number): Promise<number> {
    const deadlineMs = performance.now() + timeoutMs;
    let waitedMs = 0;
    // Unhandled rejections are reported before the next iteration of the event loop.
    await nextTurn();
    while (performance.now() <= deadlineMs) {
      const callbacks = this.pendingCallbacks.filter(({ dueMs, timer }) => dueMs <= deadlineMs && !timer?._destroyed);
      this.pendingCallbacks = [];
      if (callbacks.length === 0) break;
      const remainingMs = callbacks.reduce((latestMs, { dueMs }) => Math.max(latestMs, dueMs), 0) - performance.now();
      if (remainingMs > 0 || callbacks.some(({ timer }) => timer)) await delay(Math.max(0, remainingMs) + 1);
      waitedMs += Math.max(0, remainingMs);
      await nextTurn();
    }
    return waitedMs;
  }

  [Symbol.dispose](): void {
    this.isDisposed = true;
    this.pendingCallbacks = [];
    if (--activeMonitorCount === 0) restoreGlobals?.();
  }
}
