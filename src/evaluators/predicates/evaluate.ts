/** Evaluates the thirteen predicates. This is the evaluator's entry point. */
import type { Comparison, Direction, Predicate } from "../../contracts/estamora/expressions.ts";
import type { Decision, Environment, PredicateResult } from "./environment.ts";
import { Evaluation } from "./expressions.ts";
import { compareValues, isI128, type Order, type Value } from "./values.ts";

/** Estamora defines no nesting limit. This one is twice the limit for files, and well within the call stack size. */
export const MAX_PREDICATE_NESTING = 1000;

// Stryker disable next-line ArrayDeclaration: wording: only messages show these values
const EMPTY: readonly never[] = [];

export function evaluatePredicate(predicate: Predicate, environment: Environment): PredicateResult {
  const evaluation = new Evaluation(environment);
  const decision = decidePredicate(predicate, evaluation, 0);
  return evaluation.error === undefined ? decision : { outcome: "error", fault: evaluation.error };
}

function createDecision(
  predicate: Predicate,
  isSatisfied: boolean,
  observed: readonly Value[],
  expected: readonly Value[],
  parts: readonly Decision[] = EMPTY,
): Decision {
  return { outcome: isSatisfied ? "held" : "violated", predicate, observed, expected, parts };
}

function isSatisfiedDecision(decision: Decision): boolean {
  return decision.outcome === "held";
}

function decidePredicate(predicate: Predicate, evaluation: Evaluation, nesting: number): Decision {
  const { before, after } = evaluation;
  switch (predicate.kind) {
    case "one_of": {
      const value = after.evaluateExpression(predicate.value);
      const allowed = after.evaluateExpressions(predicate.allowed);
      const isAllowed = allowed.some((candidate) => compareValues(value, candidate) === "equal");
      // Stryker disable next-line ArrayDeclaration: wording: only messages show these values
      return createDecision(predicate, isAllowed, [value], allowed);
    }
    case "in_range": {
      const [value, min, max] = after.evaluateExpressions([predicate.value, predicate.min, predicate.max]);
      // As in the upstream runner, an incomparable `min` violates the predicate, but an incomparable `max` is ignored.
      const isWithin =
        satisfiesComparison(compareValues(value, min), "greater_or_equal") && compareValues(value, max) !== "greater";
      // Stryker disable next-line ArrayDeclaration: wording: only messages show these values
      return createDecision(predicate, isWithin, [value], [min, max]);
    }
    case "unchanged": {
      const previous = before.evaluateExpression(predicate.target);
      const current = after.evaluateExpression(predicate.target);
      // Stryker disable next-line ArrayDeclaration: wording: only messages show these values
      return createDecision(predicate, compareValues(previous, current) === "equal", [current], [previous]);
    }
    case "delta":
      return decideDelta(predicate, evaluation);
    case "all_of":
    case "any_of": {
      const parts = decideSubpredicates(predicate.predicates, evaluation, nesting);
      return createDecision(
        predicate,
        predicate.kind === "all_of" ? parts.every(isSatisfiedDecision) : parts.some(isSatisfiedDecision),
        EMPTY,
        EMPTY,
        parts,
      );
    }
    case "not": {
      const parts = decideSubpredicates([predicate.predicate], evaluation, nesting);
      return createDecision(predicate, parts.at(0)?.outcome === "violated", EMPTY, EMPTY, parts);
    }
    default: {
      const left = after.evaluateExpression(predicate.left);
      const right = after.evaluateExpression(predicate.right);
      const isSatisfied = satisfiesComparison(compareValues(left, right), predicate.kind);
      // Stryker disable next-line ArrayDeclaration: wording: only messages show these values
      return createDecision(predicate, isSatisfied, [left], [right]);
    }
  }
}

function decideSubpredicates(
  subpredicates: readonly Predicate[],
  evaluation: Evaluation,
  nesting: number,
): readonly Decision[] {
  // Stryker disable next-line ConditionalExpression,BlockStatement: unreachable: no case is nested this deep
  if (nesting === MAX_PREDICATE_NESTING) {
    // Stryker disable next-line StringLiteral,CallExpression: unreachable: no case is nested this deep
    evaluation.recordError("too-nested");
  }
  // Stopping after any error also prevents a predicate that contains itself twice from taking 2^1000 steps.
  // Stryker disable next-line ConditionalExpression: unreachable: it matters only at that depth
  if (evaluation.error !== undefined) return EMPTY;
  // Stryker disable next-line ArithmeticOperator: unreachable: it matters only at that depth
  return subpredicates.map((subpredicate) => decidePredicate(subpredicate, evaluation, nesting + 1));
}

function satisfiesComparison(order: Order, comparison: Comparison): boolean {
  switch (comparison) {
    case "equal":
      return order === "equal";
    case "not_equal":
      return order !== "equal";
    case "less_than":
      return order === "less";
    case "less_or_equal":
      return order === "less" || order === "equal";
    case "greater_than":
      return order === "greater";
    case "greater_or_equal":
      return order === "greater" || order === "equal";
  }
}

function decideDelta(predicate: Extract<Predicate, { kind: "delta" }>, evaluation: Evaluation): Decision {
  const { target, direction, by } = predicate;
  const observed = [evaluation.before.evaluateExpression(target), evaluation.after.evaluateExpression(target)];
  const [previous, current] = observed.map((value) => evaluation.requireInteger(value));
  if (by === undefined)
    return createDecision(predicate, matchesDirection(current - previous, direction), observed, EMPTY);
  const amount = evaluation.requireInteger(evaluation.after.evaluateExpression(by));
  // Stryker disable next-line ArrayDeclaration: wording: only messages show these values
  return createDecision(predicate, matchesDelta(current - previous, direction, amount), observed, [amount]);
}

function matchesDirection(change: bigint, direction: Direction): boolean {
  switch (direction) {
    case "increase":
      return change > 0n;
    case "decrease":
      return change < 0n;
    case "unchanged":
      return change === 0n;
  }
}

/**
 * With an `amount`, `direction` is only a sign: a negative amount reverses it, and a zero change matches all three
 * directions.
 */
function matchesDelta(change: bigint, direction: Direction, amount: bigint): boolean {
  switch (direction) {
    case "increase":
      return change === amount;
    case "decrease":
      return change === -amount && isI128(change);
    case "unchanged":
      return change === 0n && amount === 0n;
  }
}
