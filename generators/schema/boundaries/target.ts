import type { Json } from "../../../src/core/json.ts";
import type { Rule } from "../logic/rule.ts";

/** Describes one boundary case to generate for one keyword of a subschema. */
export interface BoundaryTarget {
  /** Name of the variation; undefined for the primary case. Variations are scheduled after all primary cases. */
  readonly variation?: string;
  /** Identifies the entry, for a keyword that contains several rules. */
  readonly entry?: string;
  readonly isSatisfied: boolean;
  /** Returns the constraint on the value, in addition to satisfying or violating the keyword. */
  createRule(): Rule;
  /** True if the result of `createRule` already specifies how the keyword is satisfied or violated. */
  readonly replacesKeywordRule?: boolean;
  /**
   * Set if the case is required even when another rule implies this one, so that it cannot be violated in isolation.
   * `"replace"` generates a new value at the location; a function transforms the valid value.
   */
  readonly fallbackIfImplied?: "replace" | ((validValue: Json) => Json);
}

export function createSatisfyingTarget(createRule: () => Rule, variation?: string): BoundaryTarget {
  return { isSatisfied: true, createRule, variation };
}

export function createViolatingTarget(createRule: () => Rule, variation?: string): BoundaryTarget {
  return { isSatisfied: false, createRule, variation };
}

export function addImpliedFallback(target: BoundaryTarget): BoundaryTarget {
  return { ...target, fallbackIfImplied: "replace" };
}
