/** Types and helpers shared by the diagnosis experiments on a validator. */
import type { FieldLocation } from "../../../generators/acceptance/fields.ts";
import type { Violation, ViolationFinder } from "../../../oracles/acceptance/violations.ts";
import type { Json } from "../../core/json.ts";
import type { Experiment } from "../../core/suite.ts";

export type ProbeExperiment<Result> = Experiment<Json, Result>;

export const INVALID_NUMBER = 1e300;
/** A value that violates several rules at every location of the event and request contracts. */
export const INVALID_VALUE = { "": INVALID_NUMBER };

/** A valid case that contains one feature of another case, and the cause to report if it is rejected. */
export type IsolatedFeature = readonly [cause: string, input: Json];

/** The field metadata of a contract, used for diagnosis. */
export interface ContractModel {
  readonly findViolations: ViolationFinder;
  readonly baseline: Json;
  /** The locations in `baseline`, parents before children. */
  readonly locations: readonly FieldLocation[];
  /** The locations whose values can be copied from one valid case to another. */
  readonly fields: readonly FieldLocation[];
  /** Yields the features of the valid case `input` that are outside `fields`. The last may be `input` itself. */
  isolateFeatures(input: Json): Iterable<IsolatedFeature>;
  /** Returns a cause for an accepted `violation` that `locations` cannot explain. */
  diagnoseAcceptance?(input: Json, violation: Violation): ProbeExperiment<string | undefined>;
}

/**
 * Returns true if the subject returns the wrong output for `probe`. Returns false without running it if its validity is
 * not `isValid`.
 */
export function* isProbeMisclassified(
  findViolations: ViolationFinder,
  probe: Json,
  isValid: boolean,
): ProbeExperiment<boolean> {
  if ((findViolations(probe).length === 0) !== isValid) return false;
  const verdict = yield probe;
  return verdict?.kind === "fail" && verdict.failure.startsWith("wrongly-");
}

/**
 * One bug in a rule outside the schema can cause both wrong acceptances and wrong rejections, so both get the same
 * cause.
 */
export function toSymmetricCause(rule: string): string {
  return `=${rule}`;
}
