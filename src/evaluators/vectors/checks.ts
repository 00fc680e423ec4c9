/** The check type and its details, which messages.ts formats. */
import type { Cardinality } from "../../contracts/estamora/profile.ts";
import type { InvocationResult, Signature } from "../../contracts/estamora/token.ts";
import type { Dimension } from "../../contracts/estamora/vector.ts";
import type { Decision, EvaluationError } from "../predicates/environment.ts";
import type { Value } from "../predicates/values.ts";

/**
 * `excused`: every correct token fails this check under the profile. `warning`: an invariant with that severity failed.
 */
export type CheckStatus = "passed" | "failed" | "excused" | "warning" | "error";

/** The defect class that a failed check indicates, in descending likelihood of being the root cause. */
export const SYMPTOMS = [
  // Stryker disable next-line StringLiteral: equivalent: a symptom that is not listed also ranks first
  "interface",
  "read",
  "authorization",
  "outcome",
  "return",
  "state",
  "event",
  "refusal",
  "assertion",
] as const;
export type Symptom = (typeof SYMPTOMS)[number];

export type CheckDetails =
  | { readonly kind: "decision"; readonly decision: Decision }
  | { readonly kind: "fault"; readonly fault: EvaluationError }
  | { readonly kind: "value"; readonly expected: Value; readonly observed: Value | undefined }
  | { readonly kind: "signature"; readonly expected: Signature | undefined; readonly observed: Signature | undefined }
  | { readonly kind: "type"; readonly type: string; readonly result: InvocationResult }
  | { readonly kind: "call"; readonly expected: InvocationResult["kind"]; readonly result: InvocationResult }
  | { readonly kind: "refusal"; readonly expected: readonly string[]; readonly result: InvocationResult }
  | { readonly kind: "plan"; readonly expected: string; readonly result: InvocationResult }
  | {
      readonly kind: "principal";
      readonly expected: "none" | "invoker" | { readonly signer: Value };
      readonly authorizers: readonly string[];
    }
  | {
      readonly kind: "coverage";
      readonly mode: string;
      readonly expected: readonly string[];
      readonly observed: readonly string[];
    }
  | { readonly kind: "count"; readonly expected: Cardinality; readonly observed: number }
  | { readonly kind: "field" }
  | { readonly kind: "order"; readonly first: number; readonly second: number };

export interface CheckName {
  readonly dimension: Dimension;
  /** The assertion id, or the id of the profile rule followed by the name of its clause. */
  readonly id: string;
  readonly symptom: Symptom;
  /**
   * Distinguishes bugs with the same symptom. Derived from the profile or the format, never from a vector's names or
   * values.
   */
  readonly topic?: string;
}

export interface Check {
  readonly name: CheckName;
  readonly status: CheckStatus;
  readonly details: CheckDetails;
}

export function createCheck(name: CheckName, isPassed: boolean, details: CheckDetails): Check {
  return { name, status: isPassed ? "passed" : "failed", details };
}

export function createErrorCheck(name: CheckName, fault: EvaluationError): Check {
  return { name, status: "error", details: { kind: "fault", fault } };
}

/** Marks a failed `check` as excused if `isExcusable` returns true. `isExcusable` is called only for a failed check. */
export function excuseFailure(check: Check, isExcusable: () => boolean): Check {
  return check.status === "failed" && isExcusable() ? { ...check, status: "excused" } : check;
}
