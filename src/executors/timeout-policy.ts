import type { TimeoutPolicy } from "../core/subject.ts";
import type { ExecutionFailure } from "../core/verdict.ts";

export function readSystemClockMs(): number {
  return performance.now();
}

/** Returns a policy that does not adapt and never stops a batch. */
export function createFixedTimeoutPolicy(timeoutMs: number | ((index: number) => number)): TimeoutPolicy {
  return {
    readClockMs: readSystemClockMs,
    getTimeoutMs: typeof timeoutMs === "number" ? () => timeoutMs : timeoutMs,
    onCompleted() {},
    onTimeout() {},
    shouldStop: () => false,
  };
}

export function createTimeoutFailure(timeoutMs: number): ExecutionFailure {
  return { status: "timeout", error: { cause: "", message: `returned no output within ${Math.round(timeoutMs)} ms` } };
}
