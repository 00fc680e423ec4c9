/**
 * Gives every call of a subject and of its reference the same clock, timers and random numbers, and detects the calls
 * that the permission model denies. Code outside such a call is unaffected.
 */
import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import { setImmediate as nextTurn } from "node:timers/promises";
import { computeDigest } from "../../core/digest.ts";
import type { Json } from "../../core/json.ts";
import { Random } from "../../core/random.ts";

const START_TIME = Date.UTC(2024, 2, 15, 12);
/** After this many reads, each read advances the clock, so that a busy-wait loop terminates. */
const FROZEN_READ_COUNT = 10_000;
/** The maximum number of timer callbacks, which terminates an interval or a timer that reschedules itself. */
const TIMER_RUN_COUNT_MAX = 1000;
const REMAINING_TIMER_COUNT_MAX = 20;
const DENIED_CAPABILITIES = { fs: "file writes", child: "child processes", net: "the network" };

interface Timer {
  readonly callback: () => void;
  readonly intervalMs: number | undefined;
  dueMs: number;
}

/** The state of one call, or of one sequence of calls. */
export class Environment {
  /** The first capability that was denied. */
  deniedCapability: string | undefined;
  /** Called for each denied capability, including denials in async work that outlives the call. */
  onDenial: ((capability: string) => void) | undefined;
  isActive = true;
  /** True until the call returns, with a result or a promise. */
  isOnStack = true;
  private elapsedMs = 0;
  private readCount = 0;
  private random: Random | undefined;
  private timers: Map<unknown, Timer> | undefined;
  private timerCount = 0;
  private readonly input: Json;
  readonly hasVirtualTimers: boolean;

  /** `input` seeds the random numbers, so that different cases take different random branches. */
  constructor(input: Json, hasVirtualTimers = true) {
    this.input = input;
    this.hasVirtualTimers = hasVirtualTimers;
  }

  recordDenial(capability: string): void {
    this.deniedCapability ??= capability;
    this.onDenial?.(capability);
  }

  readElapsedMs(): number {
    if (++this.readCount > FROZEN_READ_COUNT) this.elapsedMs++;
    return this.elapsedMs;
  }

  generateRandomNumber(): number {
    this.random ??= new Random(Number.parseInt(computeDigest(this.input, 8), 16));
    return this.random.nextFloat();
  }

  /** Returns a handle with the methods of Node's `Timeout`. */
  addTimer([callback, delay, ...args]: unknown[], isInterval: boolean): object {
    const delayMs = Math.max(1, Math.trunc(Number(delay)) || 0);
    const id = ++this.timerCount;
    const timers = this.timers ?? new Map();
    this.timers = timers;
    const handle = {
      ref: (): object => handle,
      unref: (): object => handle,
      hasRef: () => true,
      refresh: (): object => {
        const timer = {
          callback: () => (callback as (...args: unknown[]) => void)(...args),
          dueMs: this.elapsedMs + delayMs,
        };
        timers.set(id, { ...timer, intervalMs: isInterval ? delayMs : undefined });
        return handle;
      },
      [Symbol.toPrimitive]: () => id,
    };
    return handle.refresh();
  }

  removeTimer(handle: unknown): void {
    this.timers?.delete(Number(handle));
  }

  advanceClock(durationMs: number): void {
    const endMs = this.elapsedMs + durationMs;
    for (let runCount = 0; runCount < TIMER_RUN_COUNT_MAX && this.runNextTimer(endMs);) runCount++;
    this.elapsedMs = endMs;
  }

  /** Runs the timers that are still pending after a call has finished. */
  runRemainingTimers(): void {
    for (let runCount = 0; runCount < REMAINING_TIMER_COUNT_MAX && this.runNextTimer(Infinity);) runCount++;
  }

  /** Runs the timers one by one, without delay, for as long as `promise` is pending. */
  async awaitPromiseWithTimers(promise: PromiseLike<unknown>): Promise<unknown> {
    let isSettled = false;
    const result = Promise.resolve(promise).finally(() => {
      isSettled = true;
    });
    const settled = result.catch(() => undefined);
    for (let runCount = 0; runCount < TIMER_RUN_COUNT_MAX; runCount++) {
      await Promise.race([settled, nextTurn()]);
      if (isSettled) break;
      // If no timer is pending, the call is waiting for I/O, after which it may set a timer.
      if (!this.runNextTimer(Infinity))
        await Promise.race([settled, new Promise((resolve) => nativeSetTimeout(resolve, 10))]);
    }
    return result;
  }

  /** Returns false if no timer is due by `endMs`. */
  private runNextTimer(endMs: number): boolean {
    if (!this.timers?.size) return false;
    const [id, timer] = [...this.timers].sort(([, left], [, right]) => left.dueMs - right.dueMs)[0];
    if (timer.dueMs > endMs || !this.isActive) return false;
    this.elapsedMs = Math.max(this.elapsedMs, timer.dueMs);
    if (timer.intervalMs === undefined) this.removeTimer(id);
    else timer.dueMs += timer.intervalMs;
    timer.callback();
    return true;
  }
}

const nativeSetTimeout = setTimeout;
const storage = new AsyncLocalStorage<Environment>();
let latestEnvironment: Environment | undefined;
let isCheckScheduled = false;
let isInstalled = false;

export function getEnvironment(): Environment | undefined {
  const environment = storage.getStore();
  return environment?.isActive ? environment : undefined;
}

/** Redirects calls of `owner[name]` to `replacement` while an environment is active. */
function interceptMethod(
  owner: object,
  name: string,
  replacement: (environment: Environment, args: unknown[], callOriginal: () => unknown) => unknown,
): void {
  const proxy = new Proxy(Reflect.get(owner, name), {
    apply(method, receiver, args) {
      const environment = getEnvironment();
      return environment
        ? replacement(environment, args, () => Reflect.apply(method, receiver, args))
        : Reflect.apply(method, receiver, args);
    },
  });
  Object.defineProperty(owner, name, { value: proxy, writable: true, configurable: true });
}

/** Call this before loading a subject, because its modules may keep references to the replaced functions. */
export function installEnvironmentHooks(): void {
  if (isInstalled) return;
  isInstalled = true;
  interceptMethod(Math, "random", (environment) => environment.generateRandomNumber());
  interceptMethod(Date, "now", (environment) => START_TIME + environment.readElapsedMs());
  interceptMethod(performance, "now", (environment) => environment.readElapsedMs());
  for (const kind of ["Timeout", "Interval"]) {
    interceptMethod(globalThis, `set${kind}`, (environment, args, callOriginal) =>
      environment.hasVirtualTimers ? environment.addTimer(args, kind === "Interval") : callOriginal(),
    );
    interceptMethod(globalThis, `clear${kind}`, (environment, [handle], callOriginal) =>
      environment.hasVirtualTimers ? environment.removeTimer(handle) : callOriginal(),
    );
  }
  globalThis.Date = new Proxy(Date, {
    apply: () => String(new Date()),
    construct: (NativeDate, args, newTarget) =>
      Reflect.construct(
        NativeDate,
        args.length === 0 && getEnvironment() ? [Date.now()] : args,
        newTarget === Date ? NativeDate : newTarget,
      ),
  });
  Date.prototype.constructor = Date;
  if (!process.permission) return;
  for (const [scope, capability] of Object.entries(DENIED_CAPABILITIES)) {
    subscribe(`node:permission-model:${scope}`, () => getEnvironment()?.recordDenial(capability));
  }
  // The permission model does not restrict signals, and a generated process id of -1 means every process of the user.
  interceptMethod(process, "kill", (environment) => {
    environment.recordDenial("signals");
    throw new Error("process.kill is not permitted");
  });
}

/**
 * Deactivates the environment of a call that timed out. Termination skips `finally` blocks, so the engine would
 * otherwise keep running in that environment.
 */
function deactivateTerminatedCall(): void {
  isCheckScheduled = false;
  if (latestEnvironment?.isOnStack) latestEnvironment.isActive = false;
}

/** Runs `action` in `environment`, which stays active for the asynchronous work that it starts. */
export function runCallInEnvironment<Result>(environment: Environment, action: () => Result): Result {
  if (latestEnvironment?.isOnStack) latestEnvironment.isActive = false;
  latestEnvironment = environment;
  if (!isCheckScheduled) queueMicrotask(deactivateTerminatedCall);
  isCheckScheduled = true;
  try {
    return storage.run(environment, action);
  } finally {
    environment.isOnStack = false;
  }
}
