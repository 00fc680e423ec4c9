/** Generates predicates without connectives, such that an incorrect value or ordering changes the outcome. */
import { ABSENT, type ModelValue, toInteger } from "../../../oracles/estamora/values.ts";
import {
  createComparison,
  createDelta,
  createEquality,
  createInRange,
  createOneOfPredicate,
  createUnchangedPredicate,
} from "../../../src/contracts/estamora/builders.ts";
import {
  COMPARISONS,
  DIRECTIONS,
  I128_MIN,
  type Predicate,
  type ValueExpr,
} from "../../../src/contracts/estamora/expressions.ts";
import { applyRandomSign, generateSmallInteger } from "../amounts.ts";
import type { PredicateCaseBuilder } from "./case-builder.ts";
import {
  generateExpression,
  generateExpressionForAfterValue,
  generateExpressionForValue,
  generateIntegerExpression,
  generateViewExpression,
} from "./expressions.ts";
import { createInteger, generateNeighbor, generateValue } from "./values.ts";

/** Exceeds the depth limit, to detect a depth counter that is never decremented. */
export const LONG_ARRAY_LENGTH = 24;

export function generateArrayLength(builder: PredicateCaseBuilder): number {
  const { random } = builder;
  if (random.nextBoolean(0.95)) return random.nextIntBetween(0, 3);
  return random.nextBoolean(0.15) ? LONG_ARRAY_LENGTH : random.nextIntBetween(4, 9);
}

export function generateComparison(builder: PredicateCaseBuilder, first: ValueExpr, second: ValueExpr): Predicate {
  const kind = builder.random.pickItem(COMPARISONS);
  return builder.random.nextBoolean(0.5)
    ? createComparison(kind, first, second)
    : createComparison(kind, second, first);
}

/** Generates a predicate of any ordering kind whose outcome depends on the order of `first` and `second`. */
export function generateOrderingPredicate(
  builder: PredicateCaseBuilder,
  first: ModelValue,
  second: ModelValue,
): Predicate {
  const { random } = builder;
  const [left, right] = random.nextBoolean(0.5) ? [first, second] : [second, first];
  if (random.nextBoolean(0.08)) return createUnchangedPredicate(generateViewExpression(builder, left, right));
  const [value, otherValue] = [
    generateExpressionForAfterValue(builder, left),
    generateExpressionForAfterValue(builder, right),
  ];
  if (random.nextBoolean(0.7)) return createComparison(random.pickItem(COMPARISONS), value, otherValue);
  if (random.nextBoolean(0.35)) return createOneOfPredicate(value, otherValue);
  const sameValue = generateExpressionForValue(builder, left);
  return random.nextBoolean(0.5)
    ? createInRange(value, otherValue, sameValue)
    : createInRange(value, sameValue, otherValue);
}

/** Generates a predicate on the value of `expression` in the after world. */
export function generateValuePredicate(builder: PredicateCaseBuilder, expression: ValueExpr): Predicate {
  const { random } = builder;
  const modelValue = builder.getModelValue(expression) ?? ABSENT;
  const generateNeighborExpression = (): ValueExpr =>
    generateExpressionForAfterValue(builder, generateNeighbor(builder, modelValue));
  if (random.nextBoolean(0.3)) return createEquality(expression, generateExpressionForValue(builder, modelValue));
  if (random.nextBoolean(0.6)) return generateComparison(builder, expression, generateNeighborExpression());
  if (random.nextBoolean(0.55)) {
    const [value, min, max] = random.shuffleItems([
      expression,
      generateNeighborExpression(),
      generateNeighborExpression(),
    ]);
    return createInRange(value, min, max);
  }
  const [value, ...allowed] = random.shuffleItems([expression, generateNeighborExpression()]);
  for (let count = generateArrayLength(builder); count > 0; count--)
    allowed.push(generateExpressionForValue(builder, generateValue(builder)));
  return createOneOfPredicate(value, ...random.shuffleItems(allowed));
}

/**
 * Generates a predicate on the change in `target`. `by` is usually the exact change, and otherwise a likely
 * miscalculation of it.
 */
export function generateChangePredicate(builder: PredicateCaseBuilder, target: ValueExpr): Predicate {
  const { random } = builder;
  const [before, after] = [builder.before, builder.after].map((world) =>
    toInteger(builder.getModelValue(target, world) ?? ABSENT),
  );
  if (before === undefined || after === undefined || random.nextBoolean(0.15)) return createUnchangedPredicate(target);
  if (random.nextBoolean(0.3)) return createDelta(target, random.pickItem(DIRECTIONS));
  const direction = random.pickItem(["increase", "decrease"] as const);
  const exactChange = direction === "increase" ? after - before : before - after;
  const incorrectChanges = [
    -exactChange,
    exactChange + applyRandomSign(random, 1n),
    generateSmallInteger(random, -1, 1),
    after,
  ];
  // Wrapping maps a change that overflows i128 to the value that an unchecked evaluator computes.
  const by = BigInt.asIntN(128, random.nextBoolean(0.55) ? exactChange : random.pickItem(incorrectChanges));
  // The specification is ambiguous on an increase by -2^127, whose negation overflows: it may be held or violated.
  const isAmbiguous = by === I128_MIN && direction === "increase";
  return createDelta(
    target,
    isAmbiguous ? "decrease" : direction,
    generateExpressionForAfterValue(builder, createInteger(by)),
  );
}

export function generateAtom(builder: PredicateCaseBuilder): Predicate {
  const { random } = builder;
  if (random.nextBoolean(0.3))
    return generateChangePredicate(
      builder,
      random.nextBoolean(0.85) ? generateIntegerExpression(builder) : generateExpression(builder),
    );
  return random.nextBoolean(0.1)
    ? generateComparison(builder, generateIntegerExpression(builder), generateIntegerExpression(builder))
    : generateValuePredicate(builder, generateExpression(builder));
}
