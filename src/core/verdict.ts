import type { Json, Path } from "./json.ts";

/** The result of executing one case on one subject. */
export type Execution = CallResult | ExecutionFailure;

/** The subject returned an output or reported an error. Only the oracle decides whether that is correct. */
export type CallResult = Returned | Threw;

/** The subject returned `output`, which may be any JavaScript value and must be validated. */
export interface Returned {
  readonly status: "returned";
  readonly output: unknown;
  /** The response status, if the subject is an HTTP service. */
  readonly httpStatus?: number;
}

/** The subject threw, sent an error or exited with a non-zero status. */
export interface Threw {
  readonly status: "threw";
  readonly error: ErrorInfo;
  /** The response status, if the subject is an HTTP service. */
  readonly httpStatus?: number;
  /**
   * Set if a service rejected the request because of its load. It is the requested retry delay, or 0 if there was none.
   */
  readonly retryAfterMs?: number;
}

/** The subject produced no result. `protocol-error` is output that is not JSON or violates the transport's protocol. */
export interface ExecutionFailure {
  readonly status: "timeout" | "crash" | "protocol-error";
  readonly error: ErrorInfo;
}

/** Describes an error. Its members may be lazy getters, so read only those that are needed, and do not spread it. */
export interface ErrorInfo {
  readonly message: string;
  /** The evidence that identifies the error. It is the same for every case that triggers the same bug. */
  readonly cause: string;
  /** `cause` without the callers of the top frame, if the subject is JavaScript. */
  readonly topFrameCause?: string;
  /** The name of the error's class, if it is known. */
  readonly className?: string;
  /** The subject's stack frames, one per line, if the subject is JavaScript. */
  readonly stack?: string;
  /** The error text that a program or a service wrote itself. Its template becomes part of `cause`. */
  readonly reportedText?: string;
  /** True if the runtime raised the error, as for a property of `undefined`, and the subject did not throw it. */
  readonly isProgrammingError?: boolean;
}

/**
 * Returns the cause of `error` without the callers of the top frame. A suite that does not compare failures by
 * experiment uses it, so that one throwing statement is not reported once per caller.
 */
export function getTopFrameCause(error: ErrorInfo): string {
  return error.topFrameCause ?? error.cause;
}

/** The name of each status in stored data: the key of `observed`, and the kind of a finding. */
export const STORED_STATUS_NAMES = {
  returned: "answer",
  threw: "refusal",
  timeout: "hang",
  crash: "crash",
  "protocol-error": "malformed",
} as const satisfies Record<Execution["status"], string>;

export function isExecutionFailure(execution: Execution): execution is ExecutionFailure {
  return execution.status !== "returned" && execution.status !== "threw";
}

export type VerdictKind = Verdict["kind"];

/** `details` is additional data for `check --json`, such as each check of a vector. */
export type Verdict =
  /** `reason` is set if the oracle did not check the entire output. */
  | { readonly kind: "pass"; readonly reason?: string; readonly details?: Json }
  /** `reason` comes from a small, fixed set, because the summary groups by it. */
  | {
      readonly kind: "excused" | "undecided";
      readonly reason: string;
      readonly details?: Json;
      /**
       * Set if the verdict depends on an async property. The harness replaces the verdict with this function's result.
       */
      readonly settleVerdict?: () => Promise<Verdict>;
    }
  | Failure;

/** A location at which an output differs from the expected output. A missing value is undefined. */
export interface Difference {
  readonly path: Path;
  readonly expected: unknown;
  readonly observed: unknown;
}

export interface Failure {
  readonly kind: "fail";
  /** The kind of the finding, in kebab-case: `wrong-value`, `malformed`, `refusal`, `crash`, `hang`, ... */
  readonly failure: string;
  /**
   * Distinguishes this bug from the subject's other bugs of the same kind. Never contains values or generator names.
   * May be empty.
   */
  readonly cause: string;
  /**
   * Returns a one-sentence description. It is lazy, because nearly every failure is a duplicate and is only counted.
   */
  readonly getExplanation: () => string;
  /** Set if `cause` names one rule of a contract, so that the finding needs no condition. */
  readonly hasDistinctCause?: boolean;
  /** For a comparison of two outputs, returns their differences in order. Triage classifies them as evidence. */
  readonly getDifferences?: () => readonly Difference[];
  /** Returns the verdict of the same comparison without the differences for which `shouldIgnore` is true. */
  readonly ignoreDifferences?: (shouldIgnore: (difference: Difference) => boolean) => Verdict;
  /** A copy of the output as the subject returned it, if a user's function may have modified the original since. */
  readonly outputCopy?: unknown;
  readonly details?: Json;
}

export const PASS: Verdict = { kind: "pass" };

/** The `reason` values of pass verdicts that check no output. A run with only such verdicts is inconclusive. */
export const REJECTED_REASON = "the case is rejected with an error";
export const NO_OUTPUT_REASON = "both outputs are undefined";
/** The reason of an undecided verdict on a case that the property rejects with `fc.pre`. It is not a tested case. */
export const DISCARDED_REASON = "discarded by a precondition";

export function createFailure(failure: string, cause: string, getExplanation: () => string): Failure {
  return { kind: "fail", failure, cause, getExplanation };
}
