/** Boundary generators by rule name. Each generates the predicate that determines the outcome of its case. */
import { ABSENT, hasTwoShortestForms, type ModelValue } from "../../../oracles/estamora/values.ts";
import {
  createAllowanceExpiry,
  createArithmetic,
  createConjunction,
  createDelta,
  createDisjunction,
  createInput,
  createInRange,
  createLedgerSequence,
  createLiteral,
  createNegation,
  createOneOfPredicate,
  createRead,
  createSum,
  createUnchangedPredicate,
} from "../../../src/contracts/estamora/builders.ts";
import {
  I128_MAX,
  I128_MIN,
  MAX_EXPRESSION_DEPTH,
  OPERATORS,
  type Predicate,
  type ValueExpr,
} from "../../../src/contracts/estamora/expressions.ts";
import { getMagnitude } from "../../../src/core/numbers.ts";
import type { Random } from "../../../src/core/random.ts";
import { applyRandomSign, generateSmallInteger, generateUnsignedInteger } from "../amounts.ts";
import {
  generateAtom,
  generateChangePredicate,
  generateComparison,
  generateOrderingPredicate,
  generateValuePredicate,
  LONG_ARRAY_LENGTH,
} from "./atoms.ts";
import type { PredicateCaseBuilder } from "./case-builder.ts";
import {
  embedErrorExpression,
  generateChangeError,
  generateDivisionByZero,
  generateErrorExpression,
  generateNonInteger,
  generateShortCircuitError,
} from "./errors.ts";
import {
  generateActorExpression,
  generateExpressionForInteger,
  generateExpressionForValue,
  generateIntegerExpression,
  generateViewExpression,
} from "./expressions.ts";
import { generateArithmeticAtLimit, generateExpressionAtDepth, generateSumAtLimit } from "./limits.ts";
import {
  createAddress,
  createBool,
  createInteger,
  createText,
  generateNeighbor,
  generateNonCanonicalInteger,
  generateOutOfRangeInteger,
  generateTextPair,
  generateValue,
} from "./values.ts";

export type PredicateGenerator = (builder: PredicateCaseBuilder) => Predicate;

/**
 * Excludes integers from 2^63 up to 10^21: JSON serializes those without an exponent, and runners parse them
 * differently.
 */
const BOUNDARY_NUMBERS = [
  -0,
  0.5,
  0.1 + 0.2,
  1e-6,
  1e-7,
  1.5e-10,
  5e-324,
  // The nearest 16-digit decimal parses to the preceding double.
  2 ** -44,
  2 ** 53,
  2 ** 53 + 2,
  2 ** 60,
  1e21,
  1e23,
  3e25,
  2 ** 100,
  1.7e38,
  2 ** 127,
  1e39,
  Number.MAX_VALUE,
];

function generateBoundaryNumber(random: Random): number {
  const number = random.nextBoolean(0.7)
    ? random.pickItem(BOUNDARY_NUMBERS)
    : random.nextIntBetween(1, 999) * 10 ** random.pickItem([-9, -2, -1, 15, 22, 36]);
  if (hasTwoShortestForms(number)) return 0.25;
  return random.nextBoolean(0.7) ? number : -number;
}

function generateNeighborComparison(builder: PredicateCaseBuilder, modelValue: ModelValue): Predicate {
  return generateOrderingPredicate(builder, modelValue, generateNeighbor(builder, modelValue));
}

function generateIntegerExpressions(builder: PredicateCaseBuilder, values: readonly bigint[]): ValueExpr[] {
  return values.map((value) => generateExpressionForInteger(builder, value));
}

function generateNegativeDivision(builder: PredicateCaseBuilder): Predicate {
  const { random } = builder;
  const [dividend, divisor] = [getMagnitude(builder.generateAmount() / 2n) + 1n, generateSmallInteger(random, 2, 9)];
  const operands = random.pickItem([
    [-dividend, divisor],
    [dividend, -divisor],
    [-dividend, -divisor],
    [-dividend, divisor, -2n],
  ]);
  return generateValuePredicate(builder, createArithmetic("/", ...generateIntegerExpressions(builder, operands)));
}

function generateDoublePrecisionBoundary(builder: PredicateCaseBuilder): Predicate {
  const { random } = builder;
  const value = applyRandomSign(random, 2n ** 53n + generateSmallInteger(random, -1, 2));
  const next = value + applyRandomSign(random, 1n);
  if (random.nextBoolean(0.3)) return generateOrderingPredicate(builder, createInteger(value), createInteger(next));
  if (random.nextBoolean(0.3)) {
    const factors = [1, 2].map(() => generateUnsignedInteger(random, random.pickItem([27, 32, 53])));
    return generateValuePredicate(builder, createArithmetic("*", ...generateIntegerExpressions(builder, factors)));
  }
  if (random.nextBoolean(0.3))
    return generateChangePredicate(builder, generateViewExpression(builder, createInteger(value), createInteger(next)));
  return generateValuePredicate(
    builder,
    createArithmetic(
      random.pickItem(OPERATORS),
      ...generateIntegerExpressions(builder, [value, generateSmallInteger(random, 1, 3)]),
    ),
  );
}

/** Generates a predicate on an allowance whose `live_until_ledger` is the current ledger plus `offset`. */
function generateExpiryPredicate(builder: PredicateCaseBuilder, offset: number): Predicate {
  const { random } = builder;
  const { from, spender } = builder.addAllowance(
    builder.after.ledger_sequence + offset,
    builder.generateAmount() || 1n,
  );
  const parties = [generateActorExpression(builder, from), generateActorExpression(builder, spender)] as const;
  if (random.nextBoolean(0.15))
    return generateComparison(builder, createAllowanceExpiry(...parties), createLedgerSequence());
  if (random.nextBoolean(0.15)) return generateValuePredicate(builder, createAllowanceExpiry(...parties));
  const expression = random.nextBoolean(0.6) ? createRead("allowance", ...parties) : createSum("allowances");
  return random.nextBoolean(0.75)
    ? generateValuePredicate(builder, expression)
    : generateChangePredicate(builder, expression);
}

function generateNonPositiveDelta(builder: PredicateCaseBuilder, amount: bigint, change: bigint): Predicate {
  const target = generateViewExpression(builder, createInteger(amount), createInteger(amount + change));
  return createDelta(
    target,
    builder.random.pickItem(["increase", "decrease"]),
    generateExpressionForInteger(builder, -getMagnitude(change)),
  );
}

function generateDeltaAtLimit(builder: PredicateCaseBuilder): Predicate {
  const { random } = builder;
  const endpoints = random.shuffleItems([
    random.pickItem([I128_MIN, I128_MAX]),
    random.pickItem([-1n, 0n, 1n, I128_MIN, I128_MAX]),
  ]);
  return generateChangePredicate(
    builder,
    generateViewExpression(builder, createInteger(endpoints[0]), createInteger(endpoints[1])),
  );
}

function generateIncomparableBound(builder: PredicateCaseBuilder): Predicate {
  const { random } = builder;
  const value = builder.generateAmount();
  const bounds = [
    createInteger(value + generateSmallInteger(random, -1, 1)),
    random.pickItem([ABSENT, generateOutOfRangeInteger(random), generateNonInteger(builder)]),
  ];
  const [min, max] = random.shuffleItems(bounds).map((bound) => generateExpressionForValue(builder, bound));
  return createInRange(generateExpressionForInteger(builder, value), min, max);
}

function generateEmptySetSum(builder: PredicateCaseBuilder): Predicate {
  builder.after.balances = {};
  builder.before.allowances = [];
  builder.after.allowances = [];
  return generateValuePredicate(builder, createSum(builder.random.pickItem(["balances", "allowances"])));
}

/** Generates a predicate that evaluates one input in both worlds and then reuses it. */
function generateSharedInput(builder: PredicateCaseBuilder): Predicate {
  const shared = builder.defineInput(generateIntegerExpression(builder, 1));
  if (builder.random.nextBoolean(0.3))
    return createDelta(shared, builder.random.pickItem(["increase", "decrease"]), shared);
  return (builder.random.nextBoolean(0.5) ? generateChangePredicate : generateValuePredicate)(
    builder,
    createArithmetic("+", shared, { ...shared }),
  );
}

function generateErrorInUnusedInput(builder: PredicateCaseBuilder): Predicate {
  builder.defineInput(generateErrorExpression(builder));
  return generateAtom(builder);
}

function generateDeepPredicate(builder: PredicateCaseBuilder): Predicate {
  let predicate = generateAtom(builder);
  for (let level = 0; level < LONG_ARRAY_LENGTH; level++)
    predicate = builder.random.pickItem([createNegation, createConjunction, createDisjunction])(predicate);
  return predicate;
}

/** Generates an operand array whose last element alone determines the result. */
function generateDecisiveLastElement(builder: PredicateCaseBuilder): Predicate {
  const { random } = builder;
  const padding = Array.from({ length: random.pickItem([2, 3, 5, 8, 16]) }, (_, index) => createLiteral(index + 1));
  return random.pickItem<() => Predicate>([
    () => createConjunction(...padding.map(createUnchangedPredicate), generateAtom(builder)),
    () => createDisjunction(...padding.map((element) => createDelta(element, "increase")), generateAtom(builder)),
    () =>
      createOneOfPredicate(
        createLiteral(0),
        ...padding,
        generateExpressionForInteger(builder, generateSmallInteger(random, -1, 0)),
      ),
    () =>
      generateValuePredicate(
        builder,
        createArithmetic(
          random.pickItem(["+", "-", "*"]),
          ...padding,
          generateExpressionForInteger(builder, generateSmallInteger(random, 2, 9)),
        ),
      ),
  ])();
}

/**
 * Exceeds the depth limit. Sometimes also uses one of the chain's inputs within the limit, so that a cache may hide the
 * error.
 */
function generateDepthLimitError(builder: PredicateCaseBuilder): Predicate {
  const chain = generateExpressionAtDepth(builder, MAX_EXPRESSION_DEPTH + 1);
  const [innermost] = Object.keys(builder.inputs);
  return innermost && builder.random.nextBoolean(0.3)
    ? generateComparison(builder, createInput(innermost), chain)
    : embedErrorExpression(builder, chain);
}

/** Boundaries at which the outcome is "held" or "violated". */
export const BOUNDARY_GENERATORS: Readonly<Record<string, PredicateGenerator>> = {
  "equal-operands": (builder) => {
    const modelValue = builder.random.nextBoolean(0.5)
      ? createInteger(builder.generateAmount())
      : generateValue(builder);
    return generateOrderingPredicate(builder, modelValue, modelValue);
  },
  "operands-one-apart": (builder) => {
    const amount = builder.generateAmount();
    return generateOrderingPredicate(
      builder,
      createInteger(amount),
      createInteger(amount > 0n ? amount - 1n : amount + 1n),
    );
  },
  "two-to-the-53": generateDoublePrecisionBoundary,
  "text-at-i128-limit": (builder) =>
    generateNeighborComparison(builder, createInteger(builder.random.pickItem([I128_MAX, I128_MIN]))),
  "text-beyond-i128": (builder) =>
    generateOrderingPredicate(
      builder,
      generateOutOfRangeInteger(builder.random),
      createInteger(builder.generateAmount()),
    ),
  "fold-at-i128-limit": (builder) => generateValuePredicate(builder, generateArithmeticAtLimit(builder, 0n)),
  "sum-at-i128-limit": (builder) => generateValuePredicate(builder, generateSumAtLimit(builder, 0n)),
  "negative-division": generateNegativeDivision,
  "zero-delta": (builder) => generateNonPositiveDelta(builder, builder.generateAmount(), 0n),
  "negative-delta": (builder) =>
    generateNonPositiveDelta(
      builder,
      builder.generateAmount() / 2n,
      applyRandomSign(builder.random, generateSmallInteger(builder.random, 1, 3)),
    ),
  "delta-at-i128-limit": generateDeltaAtLimit,
  "non-canonical-integer": (builder) => {
    const amount = builder.random.nextBoolean(0.3) ? 0n : builder.generateAmount();
    return generateOrderingPredicate(
      builder,
      generateNonCanonicalInteger(builder.random, amount),
      createInteger(amount),
    );
  },
  "number-literal": (builder) => generateValuePredicate(builder, createLiteral(generateBoundaryNumber(builder.random))),
  "negative-zero": (builder) =>
    generateComparison(builder, createLiteral(-0), createLiteral(builder.random.pickItem([0, "0", "-0", -1]))),
  "boolean-reading": (builder) => generateNeighborComparison(builder, createBool(builder.random.nextBoolean(0.5))),
  "incomparable-types": (builder) => generateOrderingPredicate(builder, generateValue(builder), generateValue(builder)),
  "incomparable-bound": generateIncomparableBound,
  "nearly-equal-values": (builder) => generateNeighborComparison(builder, generateValue(builder)),
  "text-order": (builder) => generateOrderingPredicate(builder, ...generateTextPair(builder.random)),
  "address-order": (builder) =>
    generateOrderingPredicate(
      builder,
      createAddress(builder.pickActor()),
      builder.random.pickItem([createAddress, createText])(builder.pickActor()),
    ),
  "digits-against-text": (builder) =>
    generateOrderingPredicate(
      builder,
      createText(String(builder.generateAmount())),
      generateTextPair(builder.random)[0],
    ),
  "expiry-on-the-ledger": (builder) => generateExpiryPredicate(builder, 0),
  "expiry-one-ledger-ago": (builder) => generateExpiryPredicate(builder, -1),
  "empty-set": generateEmptySetSum,
  "shared-input": generateSharedInput,
  "error-in-unused-input": generateErrorInUnusedInput,
  "at-depth-limit": (builder) =>
    (builder.random.nextBoolean(0.7) ? generateValuePredicate : generateChangePredicate)(
      builder,
      generateExpressionAtDepth(builder, MAX_EXPRESSION_DEPTH),
    ),
  "deep-predicate": generateDeepPredicate,
  "last-of-a-list": generateDecisiveLastElement,
};

/** Boundaries at which the outcome is "error". */
export const ERROR_BOUNDARY_GENERATORS: Readonly<Record<string, PredicateGenerator>> = {
  "fold-past-i128-limit": (builder) => embedErrorExpression(builder, generateArithmeticAtLimit(builder, 1n)),
  "sum-past-i128-limit": (builder) => embedErrorExpression(builder, generateSumAtLimit(builder, 1n)),
  "zero-divisor": (builder) => embedErrorExpression(builder, generateDivisionByZero(builder)),
  "past-depth-limit": generateDepthLimitError,
  "error-behind-decided-operand": generateShortCircuitError,
  "error-in-one-world": generateChangeError,
};

export const generateErrorPredicate: PredicateGenerator = (builder) =>
  embedErrorExpression(builder, generateErrorExpression(builder));

/** Generates a predicate that the schema rejects, but that runners load and the semantics define. */
export const generateSchemaViolation: PredicateGenerator = (builder) =>
  builder.random.pickItem<() => Predicate>([
    createConjunction,
    createDisjunction,
    () => createOneOfPredicate(generateIntegerExpression(builder, 0)),
    () =>
      createDelta(
        generateIntegerExpression(builder, 0),
        "unchanged",
        generateExpressionForInteger(builder, generateSmallInteger(builder.random, -1, 1)),
      ),
  ])();
