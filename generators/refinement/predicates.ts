/** Records the comparisons in the user's predicates while a `CaseSource` validates a case. */

import { getValueAt, type Json } from "../../src/core/json.ts";
import type { ValidationError } from "../../src/core/suite.ts";
import { decodeValue } from "../../src/core/value-codec.ts";
import { type AnyFunction, FunctionTracer, type OperandPair } from "../../src/instrument/function-tracer.ts";

/** The property keys under which Zod, Valibot, TypeBox, Effect and ArkType store a user's predicate. */
const PREDICATE_KEYS: readonly PropertyKey[] = ["fn", "requirement", "check", "run", "predicate"];
/** Property keys that are not traversed, because they reference library internals instead of subschemas. */
const SKIPPED_KEYS: readonly PropertyKey[] = ["$", "attachments", "constr", "parent", "prototype", "traits"];
const VISITED_OBJECTS_MAX = 50_000;
/**
 * Score weights. A satisfied predicate outweighs the validation issues that it exposes, and an issue outweighs the
 * comparison count.
 */
const ISSUE_SCORE = 1e3;
const SATISFIED_PREDICATE_SCORE = 1e5;

/** The member `key` of `holder`, through which a library calls a predicate. */
interface PredicateSlot {
  readonly holder: object;
  readonly key: PropertyKey;
  readonly predicate: AnyFunction;
}

/** The results of running the predicates on one case. */
export interface Observation {
  readonly error: ValidationError | undefined;
  /** A higher score means that the case is closer to passing validation. */
  readonly score: number;
  /**
   * The comparisons of the first predicate that returned false, or else of the predicates whose result does not
   * indicate validity.
   */
  readonly comparisons: readonly OperandPair[];
}

function isPredicateSlot(holder: object, key: PropertyKey): boolean {
  const {
    def: definition,
    kind,
    type,
  } = holder as { def?: { check?: string; fn?: unknown }; kind?: string; type?: string };
  // In Zod, `superRefine` stores its predicate in `check`; every other refinement stores it in `fn`.
  if (definition) return key === "check" && definition.check === "custom" && !definition.fn;
  // Skip Valibot's built-in actions, which the JSON Schema already expresses.
  return PREDICATE_KEYS.includes(key) && (kind !== "validation" || /check|_item/.test(String(type)));
}

function findPredicateSlots(roots: readonly object[]): PredicateSlot[] {
  const slots: PredicateSlot[] = [];
  const visited = new Set(roots);
  for (const holder of visited) {
    if (visited.size > VISITED_OBJECTS_MAX) break;
    for (const key of Reflect.ownKeys(holder)) {
      // Getters may have side effects, so only `shape` is invoked: it is the only reference to an object's subschemas.
      const value = key === "shape" ? Reflect.get(holder, key) : Reflect.getOwnPropertyDescriptor(holder, key)?.value;
      if (typeof value === "function" && isPredicateSlot(holder, key)) slots.push({ holder, key, predicate: value });
      if (Object(value) === value && !SKIPPED_KEYS.includes(key)) visited.add(value);
    }
  }
  return slots;
}

/**
 * Returns a function that calls `validateCase` with the predicates in `refinements` replaced by instrumented copies.
 * Returns undefined if there are no predicates.
 */
export function createObserver(
  refinements: readonly object[],
  validateCase: (input: Json) => ValidationError | undefined,
): ((input: Json) => Observation) | undefined {
  const slots = findPredicateSlots(refinements);
  if (slots.length === 0) return undefined;
  const tracer = new FunctionTracer();
  let score = 0;
  let callCount = 0;
  let failedComparisons: OperandPair[] | undefined;
  let otherComparisons: OperandPair[] = [];

  const observers = slots.map(
    ({ predicate }) =>
      function callCopy(this: unknown, ...args: unknown[]): unknown {
        let result: unknown = false;
        callCount++;
        try {
          result = tracer.traceFunction(predicate).apply(this, args);
          return result;
        } finally {
          const comparisons = tracer.comparisons.splice(0);
          score += result === true ? SATISFIED_PREDICATE_SCORE : comparisons.length;
          if (result === false) failedComparisons ??= comparisons;
          else if (result !== true) otherComparisons = otherComparisons.concat(comparisons);
        }
      },
  );

  /**
   * Calls the instrumented copies directly with the rejected `value`, because ArkType compiles the originals into its
   * validators.
   */
  function callPredicates(value: unknown): void {
    for (const callCopy of observers) {
      try {
        callCopy(value);
      } catch {
        // The predicate belongs to another node, or needs the library's context.
      }
      otherComparisons = otherComparisons.concat(failedComparisons ?? []);
      failedComparisons = undefined;
    }
    score = otherComparisons.length;
  }

  return (input) => {
    [score, callCount, failedComparisons, otherComparisons] = [0, 0, undefined, []];
    for (const [index, { holder, key }] of slots.entries()) Reflect.set(holder, key, observers[index]);
    try {
      const error = validateCase(input);
      if (error && callCount === 0) callPredicates(decodeValue(getValueAt(input, error.path) ?? input));
      return {
        error,
        score: score - ISSUE_SCORE * (error?.issueCount ?? 1),
        comparisons: failedComparisons ?? otherComparisons,
      };
    } finally {
      for (const { holder, key, predicate } of slots) Reflect.set(holder, key, predicate);
    }
  };
}
