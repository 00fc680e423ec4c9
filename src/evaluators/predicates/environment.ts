/** The input and result types of an evaluation. */
import type { Allowance, Inputs, Predicate } from "../../contracts/estamora/expressions.ts";
import type { Value } from "./values.ts";

/** A snapshot of a token's state. Repeated calls with the same arguments must return the same value. */
export interface World {
  /**
   * Returns the result of the read-only `method`, or undefined if it does not exist, does not accept `args`, or rejects
   * the call.
   */
  read(method: string, args: readonly Value[]): Value | undefined;
  /**
   * Returns the members of a resource set in order, or undefined if `setName` is unknown or a member cannot be read.
   */
  members(setName: string): readonly Value[] | undefined;
}

export interface Environment {
  readonly before: World;
  readonly after: World;
  readonly inputs: Inputs;
  readonly ledgerSequence: number;
  /** The initial allowances, which are the only source of expiry values. */
  readonly allowances: readonly Allowance[];
  /** The value of `resource_member` inside a `bounds` invariant. */
  readonly member?: Value;
}

/** Errors in the document, independent of the token: Estamora's VECTOR_ERROR. */
export type VectorErrorCode = "too-deep" | "too-nested" | "unknown-input" | "no-member" | "no-operands";

/** Estamora's EXECUTION_ERROR. */
export type ExecutionErrorCode =
  "failed-read" | "failed-set" | "missing-field" | "not-an-address" | "not-an-integer" | "overflow" | "zero-divisor";

/** The cause of an `error` outcome. */
export interface EvaluationError {
  readonly code: VectorErrorCode | ExecutionErrorCode;
  /** The name or value that caused the error. */
  readonly offendingValue?: Value;
}

/**
 * A predicate that held or was violated, with the values that decided it:
 *
 * | Predicate | `observed` | `expected` |
 * | --- | --- | --- |
 * | a comparison | left | right |
 * | `one_of` | value | each allowed value |
 * | `in_range` | value | min, max |
 * | `unchanged` | after | before |
 * | `delta` | before, after | by, if given |
 * | `all_of`, `any_of`, `not` | see `parts` | |
 */
export interface Decision {
  readonly outcome: "held" | "violated";
  readonly predicate: Predicate;
  readonly observed: readonly Value[];
  readonly expected: readonly Value[];
  readonly parts: readonly Decision[];
}

export type PredicateResult = Decision | { readonly outcome: "error"; readonly fault: EvaluationError };
