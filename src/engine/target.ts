import { isSmallBigint } from "../core/bigints.ts";
import { hasMatchingLeaf, type Json } from "../core/json.ts";
import type { SubjectEntry } from "../core/subject.ts";
import type { AnySuite } from "../core/suite.ts";

/**
 * A suite with its selected subjects. No other code can run: a fixture or a task can only refer to these subjects by
 * name.
 */
export interface Target {
  readonly suite: AnySuite;
  readonly subjects: readonly SubjectEntry<Json>[];
  /** The user-specified timeout after which a case is a hang. */
  readonly timeoutMs?: number;
  /**
   * True if an output is correct exactly when it equals the expected output, so that a fixture replays without the
   * oracle.
   */
  readonly isExact?: boolean;
  /**
   * The subjects that the suite or the config defines, selected or not. Any other subject in a fixture was moved or
   * renamed.
   */
  readonly declaredSubjects?: readonly string[];
  /** For a custom suite: the suites that Quarrel or the config defines. */
  readonly declaredSuites?: readonly string[];
  /** True if the fixtures are discarded after the run, so that they need no baseline. */
  readonly hasTemporaryFixtures?: boolean;
  /** Returns the arguments that `quarrel replay` needs to load `subject`. */
  getReplayArguments(subject: string): readonly string[];
}

/** Returns true if the bugs of `suite` are distinguished by conditions, and false if their causes identify them. */
export function usesConditions(suite: AnySuite): boolean {
  return !suite.diagnoseFailure && !suite.hasDistinctCauses;
}

/** Returns true if a mutated or shrunk `value` may be passed to a subject. */
export function isCaseInDomain(suite: AnySuite, value: Json): boolean {
  // A case may contain a bigint only for an integer that a double would round. Subjects may assume that others are
  // numbers.
  if (hasMatchingLeaf(value, isSmallBigint)) return false;
  return suite.validateCase?.(value) === undefined && suite.canGenerate?.(value) !== false;
}
