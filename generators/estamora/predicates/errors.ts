/** Generates predicates with exactly one error, so that an evaluator that misses it returns a different outcome. */
import { ABSENT, type ModelValue, toInteger } from "../../../oracles/estamora/values.ts";
import {
  createActor,
  createAllowanceExpiry,
  createArithmetic,
  createConjunction,
  createDelta,
  createDisjunction,
  createEquality,
  createField,
  createInput,
  createInRange,
  createLiteral,
  createOneOfPredicate,
  createRead,
  createResourceMember,
  createSum,
  createUnchangedPredicate,
} from "../../../src/contracts/estamora/builders.ts";
import { DIRECTIONS, OPERATORS, type Predicate, type ValueExpr } from "../../../src/contracts/estamora/expressions.ts";
import { generateComparison } from "./atoms.ts";
import type { PredicateCaseBuilder } from "./case-builder.ts";
import {
  addRandomIndirection,
  generateActorExpression,
  generateExpressionForInteger,
  generateExpressionForValue,
  generateIntegerExpression,
  generateViewExpression,
} from "./expressions.ts";
import {
  createInteger,
  createText,
  generateNonCanonicalInteger,
  generateOutOfRangeInteger,
  generateValue,
} from "./values.ts";

export function generateNonInteger(builder: PredicateCaseBuilder): ModelValue {
  const { random } = builder;
  if (random.nextBoolean(0.5))
    return random.nextBoolean(0.75)
      ? generateNonCanonicalInteger(random, builder.generateAmount() % 3n)
      : generateOutOfRangeInteger(random);
  const modelValue = generateValue(builder);
  return toInteger(modelValue) === undefined ? modelValue : ABSENT;
}

/** Usually generates an actor name as Text, which a lenient evaluator accepts as an address. */
function generateNonAddress(builder: PredicateCaseBuilder): ValueExpr {
  return generateExpressionForValue(
    builder,
    builder.random.nextBoolean(0.6) ? createText(builder.pickActor()) : generateValue(builder),
  );
}

function generatePairWithInvalidActor(builder: PredicateCaseBuilder, invalid: ValueExpr): [ValueExpr, ValueExpr] {
  return builder.random.nextBoolean(0.5)
    ? [invalid, generateActorExpression(builder)]
    : [generateActorExpression(builder), invalid];
}

function generateWrongArityRead(builder: PredicateCaseBuilder): ValueExpr {
  const { random } = builder;
  const [method, count] = random.pickItem([
    ["balance", 0],
    ["balance", 2],
    ["allowance", 0],
    ["allowance", 1],
    ["allowance", 3],
  ] as const);
  return createRead(method, ...Array.from({ length: count }, () => generateActorExpression(builder)));
}

function generateViewWithArgument(builder: PredicateCaseBuilder): ValueExpr {
  const view = builder.defineView({ integer: "1" }, { integer: "1" });
  return { ...view, args: [generateExpressionForValue(builder, generateValue(builder))] } as ValueExpr;
}

function generateMissingField(builder: PredicateCaseBuilder): ValueExpr {
  const { random } = builder;
  const container: ModelValue = random.nextBoolean(0.5)
    ? { type: "record", fields: { other: null } }
    : generateValue(builder);
  return createField(
    generateExpressionForValue(builder, container),
    random.pickItem(["amount", "constructor", "length", "text", "value", "record"]),
  );
}

function generateInputCycle(builder: PredicateCaseBuilder): ValueExpr {
  return builder.defineInput((self) =>
    builder.random.pickItem<() => ValueExpr>([
      () => self,
      () => builder.defineInput(self),
      () => createArithmetic("+", self, createLiteral(1)),
    ])(),
  );
}

function generateSurroundingOperands(builder: PredicateCaseBuilder, operand: ValueExpr): ValueExpr[] {
  const { random } = builder;
  const others = Array.from({ length: random.nextIntBetween(1, 2) }, () =>
    generateExpressionForInteger(builder, random.pickItem([0n, 1n, 2n])),
  );
  return random.shuffleItems([operand, ...others]);
}

export function generateDivisionByZero(builder: PredicateCaseBuilder): ValueExpr {
  const { random } = builder;
  const divisors = random
    .pickItem([[0n], [0n], [0n, 1n], [2n, 0n]])
    .map((divisor) => generateExpressionForInteger(builder, divisor));
  return createArithmetic(
    "/",
    random.nextBoolean(0.3) ? createLiteral(0) : generateIntegerExpression(builder, 0),
    ...divisors,
  );
}

const ERROR_EXPRESSION_GENERATORS: readonly ((builder: PredicateCaseBuilder) => ValueExpr)[] = [
  (builder) => createInput(builder.random.pickItem(["missing", "constructor", "alice"])),
  (builder) => createRead(builder.random.pickItem(["missing", "constructor", "balances"])),
  (builder) => createSum(builder.random.pickItem(["supply", "constructor", "balance", "allowance"])),
  (builder) => generateViewExpression(builder, createInteger(1n), undefined),
  createResourceMember,
  (builder) => createRead("balance", generateNonAddress(builder)),
  (builder) => createRead("allowance", ...generatePairWithInvalidActor(builder, generateNonAddress(builder))),
  (builder) => createAllowanceExpiry(...generatePairWithInvalidActor(builder, generateNonAddress(builder))),
  (builder) =>
    createArithmetic(
      builder.random.pickItem(OPERATORS),
      ...generateSurroundingOperands(builder, generateExpressionForValue(builder, generateNonInteger(builder))),
    ),
  (builder) =>
    createArithmetic(
      builder.random.pickItem(OPERATORS),
      ...generateSurroundingOperands(builder, generateExpressionForValue(builder, generateNonInteger(builder))),
    ),
  generateWrongArityRead,
  generateViewWithArgument,
  generateMissingField,
  generateInputCycle,
  generateDivisionByZero,
];

/** Generates an expression that evaluates to an error, sometimes nested in one that must propagate it. */
export function generateErrorExpression(builder: PredicateCaseBuilder): ValueExpr {
  const { random } = builder;
  const errorExpression = addRandomIndirection(builder, random.pickItem(ERROR_EXPRESSION_GENERATORS)(builder));
  if (random.nextBoolean(0.8)) return errorExpression;
  return random.pickItem<() => ValueExpr>([
    () => createArithmetic(random.pickItem(OPERATORS), ...generateSurroundingOperands(builder, errorExpression)),
    () => createRead("balance", errorExpression),
    () => createAllowanceExpiry(...generatePairWithInvalidActor(builder, errorExpression)),
    () => createField(errorExpression, "amount"),
  ])();
}

/** Embeds `errorExpression` at a random operand position of a random predicate kind. */
export function embedErrorExpression(builder: PredicateCaseBuilder, errorExpression: ValueExpr): Predicate {
  const { random } = builder;
  const generateOperand = (): ValueExpr =>
    generateExpressionForValue(
      builder,
      random.nextBoolean(0.7) ? createInteger(builder.generateAmount()) : generateValue(builder),
    );
  if (random.nextBoolean(0.55)) return generateComparison(builder, errorExpression, generateOperand());
  return random.pickItem<() => Predicate>([
    () =>
      createInRange(
        ...(random.shuffleItems([errorExpression, generateOperand(), generateOperand()]) as [
          ValueExpr,
          ValueExpr,
          ValueExpr,
        ]),
      ),
    () =>
      createOneOfPredicate(
        ...(random.shuffleItems([errorExpression, generateOperand(), generateOperand()]) as [ValueExpr, ValueExpr]),
      ),
    () => createUnchangedPredicate(errorExpression),
    () => createDelta(errorExpression, random.pickItem(DIRECTIONS)),
    () =>
      createDelta(generateIntegerExpression(builder, 0), random.pickItem(["increase", "decrease"]), errorExpression),
  ])();
}

/** Generates an error in an operand that a short-circuiting evaluator would skip. */
export function generateShortCircuitError(builder: PredicateCaseBuilder): Predicate {
  const { random } = builder;
  const amount = builder.generateAmount();
  const generateAmountExpression = (): ValueExpr => generateExpressionForInteger(builder, amount);
  const errorExpression = generateErrorExpression(builder);
  return random.pickItem<() => Predicate>([
    () =>
      createDisjunction(
        createEquality(generateAmountExpression(), generateAmountExpression()),
        embedErrorExpression(builder, errorExpression),
      ),
    () =>
      createConjunction(
        createEquality(generateAmountExpression(), createActor(builder.pickActor())),
        embedErrorExpression(builder, errorExpression),
      ),
    () => createOneOfPredicate(generateAmountExpression(), generateAmountExpression(), errorExpression),
    () =>
      createInRange(
        generateAmountExpression(),
        generateExpressionForValue(builder, random.pickItem([createInteger(amount + 1n), ABSENT])),
        errorExpression,
      ),
    () =>
      embedErrorExpression(
        builder,
        createArithmetic(random.pickItem(["*", "/"]), generateExpressionForInteger(builder, 0n), errorExpression),
      ),
    () => createDelta(generateAmountExpression(), random.pickItem(["increase", "decrease"]), errorExpression),
  ])();
}

/** Generates a `delta` or `unchanged` with an error in only one world, or in `by`. */
export function generateChangeError(builder: PredicateCaseBuilder): Predicate {
  const { random } = builder;
  const invalid = random.nextBoolean(0.3) ? undefined : generateNonInteger(builder);
  const direction = random.pickItem(["increase", "decrease"] as const);
  if (random.nextBoolean(0.3))
    return createDelta(
      generateIntegerExpression(builder, 0),
      direction,
      generateViewExpression(builder, createInteger(0n), invalid),
    );
  const otherValue = random.nextBoolean(0.3) ? invalid : createInteger(builder.generateAmount());
  const target = random.nextBoolean(0.5)
    ? generateViewExpression(builder, invalid, otherValue)
    : generateViewExpression(builder, otherValue, invalid);
  if (invalid === undefined && random.nextBoolean(0.5)) return createUnchangedPredicate(target);
  return random.nextBoolean(0.3)
    ? createDelta(target, direction, createLiteral(0))
    : createDelta(target, random.pickItem(DIRECTIONS));
}
