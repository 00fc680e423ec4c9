/**
 * Reference model of the thirteen predicates. There is no short-circuit evaluation: only an error ends an evaluation
 * early.
 */
import type { Predicate, PredicateCase, ValueExpr } from "../../src/contracts/estamora/expressions.ts";
import {
  createError,
  createScope,
  type EvaluationAbort,
  evaluateExpr,
  evaluateExprs,
  isAbort,
  type Scope,
} from "./expressions.ts";
import { compareValues, isI128, type ModelValue, type Order, toInteger } from "./values.ts";

export type ModelOutcome = { readonly type: "held" | "violated" } | EvaluationAbort;

/** Maps each of the six comparisons to the orders that satisfy it. */
const SATISFYING_ORDERS = {
  equal: ["equal"],
  not_equal: ["less", "greater", "incomparable"],
  less_than: ["less"],
  less_or_equal: ["less", "equal"],
  greater_than: ["greater"],
  greater_or_equal: ["greater", "equal"],
} as const satisfies Record<string, readonly Order[]>;

export function evaluateModelCase(input: PredicateCase): ModelOutcome {
  return evaluateModelPredicate(input.predicate, createScope(input));
}

export function evaluateModelPredicate(predicate: Predicate, scope: Scope): ModelOutcome {
  switch (predicate.kind) {
    case "one_of":
      return testOperands(evaluateExprs([predicate.value, ...predicate.allowed], scope), ([value, ...allowed]) =>
        allowed.some((entry) => hasOrder(value, entry, ["equal"])),
      );
    case "in_range":
      return testOperands(
        evaluateExprs([predicate.value, predicate.min, predicate.max], scope),
        ([value, min, max]) => hasOrder(value, min, ["equal", "greater"]) && !hasOrder(value, max, ["greater"]),
      );
    case "unchanged":
      return testOperands(evaluateStateChange(predicate.target, scope), ([before, after]) =>
        hasOrder(before, after, ["equal"]),
      );
    case "delta":
      return evaluateDelta(predicate, scope);
    case "all_of":
      return testOperands(evaluatePredicates(predicate.predicates, scope), (results) => !results.includes(false));
    case "any_of":
      return testOperands(evaluatePredicates(predicate.predicates, scope), (results) => results.includes(true));
    case "not":
      return testOperands(
        evaluatePredicates([predicate.predicate], scope),
        ([isSatisfiedDecision]) => !isSatisfiedDecision,
      );
    default:
      return testOperands(evaluateExprs([predicate.left, predicate.right], scope), ([left, right]) =>
        hasOrder(left, right, SATISFYING_ORDERS[predicate.kind]),
      );
  }
}

function toOutcome(condition: boolean): ModelOutcome {
  return { type: condition ? "held" : "violated" };
}

/** Applies `isSatisfied` to `operands`. An abort is propagated, because no predicate catches errors. */
function testOperands<Item>(
  operands: Item[] | EvaluationAbort,
  isSatisfied: (operands: Item[]) => boolean,
): ModelOutcome {
  return Array.isArray(operands) ? toOutcome(isSatisfied(operands)) : operands;
}

function hasOrder(left: ModelValue, right: ModelValue, orders: readonly Order[]): boolean {
  return orders.includes(compareValues(left, right).order);
}

function evaluatePredicates(predicates: readonly Predicate[], scope: Scope): boolean[] | EvaluationAbort {
  const results: boolean[] = [];
  for (const predicate of predicates) {
    const outcome = evaluateModelPredicate(predicate, scope);
    if (isAbort(outcome)) return outcome;
    results.push(outcome.type === "held");
  }
  return results;
}

function evaluateStateChange(target: ValueExpr, scope: Scope): ModelValue[] | EvaluationAbort {
  const before = evaluateExpr(target, { ...scope, world: scope.environment.before });
  if (isAbort(before)) return before;
  const after = evaluateExpr(target, scope);
  return isAbort(after) ? after : [before, after];
}

function evaluateDelta({ target, direction, by }: Extract<Predicate, { kind: "delta" }>, scope: Scope): ModelOutcome {
  const values = evaluateStateChange(target, scope);
  if (!Array.isArray(values)) return values;
  const [before, after] = values.map(toInteger);
  if (before === undefined || after === undefined) return createError("not-an-integer");
  if (by === undefined) {
    return toOutcome({ increase: after > before, decrease: after < before, unchanged: after === before }[direction]);
  }
  const modelValue = evaluateExpr(by, scope);
  if (isAbort(modelValue)) return modelValue;
  const amount = toInteger(modelValue);
  if (amount === undefined) return createError("not-an-integer");
  const change = after - before;
  if (direction === "unchanged") return toOutcome(change === 0n && amount === 0n);
  return toOutcome(isI128(change) && change === (direction === "increase" ? amount : -amount));
}
