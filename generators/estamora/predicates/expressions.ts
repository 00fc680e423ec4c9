/** Generates expressions over a builder's worlds, either with a specified value or with an arbitrary one. */
import { isI128, type ModelValue, toInteger } from "../../../oracles/estamora/values.ts";
import {
  createActor,
  createAllowanceExpiry,
  createArithmetic,
  createField,
  createInput,
  createLedgerSequence,
  createLiteral,
  createRead,
  createResourceMember,
  createSum,
} from "../../../src/contracts/estamora/builders.ts";
import { OPERATORS, type TaggedValue, type ValueExpr } from "../../../src/contracts/estamora/expressions.ts";
import { getMagnitude } from "../../../src/core/numbers.ts";
import { applyRandomSign, generateSmallInteger } from "../amounts.ts";
import { toConstantExpression, toTaggedValue } from "../model-values.ts";
import type { PredicateCaseBuilder } from "./case-builder.ts";
import { createAddress, createInteger, generateNeighbor, generateValue } from "./values.ts";

const FIELD_NAMES = ["amount", "to_muxed_id", "constructor", "length"];
const SAFE_MAX = BigInt(Number.MAX_SAFE_INTEGER);

/** Generates an expression that evaluates to `modelValue` in both worlds. */
export function generateExpressionForValue(builder: PredicateCaseBuilder, modelValue: ModelValue): ValueExpr {
  const { random } = builder;
  if (random.nextBoolean(builder.options.indirectionProbability))
    return generateIndirectExpression(builder, modelValue);
  if (modelValue.type === "integer" && getMagnitude(modelValue.integer) <= SAFE_MAX && random.nextBoolean(0.5)) {
    return createLiteral(Number(modelValue.integer));
  }
  return toConstantExpression(modelValue) ?? generateViewExpression(builder, modelValue, modelValue);
}

export function generateExpressionForInteger(builder: PredicateCaseBuilder, value: bigint): ValueExpr {
  return generateExpressionForValue(builder, createInteger(value));
}

/**
 * Generates an expression that evaluates to `modelValue` in the after world. In the before world it may differ or be an
 * error.
 */
export function generateExpressionForAfterValue(builder: PredicateCaseBuilder, modelValue: ModelValue): ValueExpr {
  if (!builder.random.nextBoolean(0.08)) return generateExpressionForValue(builder, modelValue);
  return generateViewExpression(
    builder,
    builder.random.nextBoolean(0.3) ? undefined : generateNeighbor(builder, modelValue),
    modelValue,
  );
}

function generateIndirectExpression(builder: PredicateCaseBuilder, modelValue: ModelValue): ValueExpr {
  const { random } = builder;
  if (modelValue.type === "integer" && random.nextBoolean(0.4)) {
    const operand = builder.generateAmount();
    const op = random.pickItem(["+", "-"] as const);
    const remainder = op === "+" ? modelValue.integer - operand : modelValue.integer + operand;
    if (isI128(remainder))
      return createArithmetic(op, createLiteral(String(remainder)), createLiteral(String(operand)));
  }
  if (random.nextBoolean(0.45)) return builder.defineInput(generateExpressionForValue(builder, modelValue));
  if (builder.member !== undefined || random.nextBoolean(0.7))
    return generateViewExpression(builder, modelValue, modelValue);
  builder.member = toTaggedValue(modelValue);
  return createResourceMember();
}

/**
 * Generates a read of a view, or of a field of a view, that evaluates to `before` and `after` in the respective worlds.
 */
export function generateViewExpression(
  builder: PredicateCaseBuilder,
  before: ModelValue | undefined,
  after: ModelValue | undefined,
): ValueExpr {
  const { random } = builder;
  const name = random.nextBoolean(0.3) ? random.pickItem(FIELD_NAMES) : undefined;
  const toViewValue = (modelValue: ModelValue | undefined): TaggedValue | undefined => {
    if (name === undefined) return modelValue && toTaggedValue(modelValue);
    return { record: modelValue ? { other: { integer: "1" }, [name]: toTaggedValue(modelValue) } : {} };
  };
  const view = builder.defineView(toViewValue(before), toViewValue(after));
  return addRandomIndirection(
    builder,
    name === undefined ? view : createField(addRandomIndirection(builder, view), name),
  );
}

export function addRandomIndirection(builder: PredicateCaseBuilder, expr: ValueExpr): ValueExpr {
  return builder.random.nextBoolean(builder.options.indirectionProbability) ? builder.defineInput(expr) : expr;
}

/** Generates an expression for the address `name`. It occasionally evaluates to another actor in the before world. */
export function generateActorExpression(builder: PredicateCaseBuilder, name = builder.pickActor()): ValueExpr {
  if (!builder.random.nextBoolean(builder.options.indirectionProbability)) return createActor(name);
  return builder.random.nextBoolean(0.3)
    ? generateViewExpression(builder, createAddress(builder.pickActor()), createAddress(name))
    : generateIndirectExpression(builder, createAddress(name));
}

/** Usually returns the pair of an existing allowance; otherwise that pair is reversed or has one random member. */
function generateAllowancePair(builder: PredicateCaseBuilder): [from: ValueExpr, spender: ValueExpr] {
  const { random, after } = builder;
  if (after.allowances.length === 0) return [generateActorExpression(builder), generateActorExpression(builder)];
  const { from, spender } = random.pickItem(after.allowances);
  const names = random.nextBoolean(0.65)
    ? [from, spender]
    : random.pickItem([[spender, from], [from], [undefined, spender]]);
  return [generateActorExpression(builder, names[0]), generateActorExpression(builder, names[1])];
}

/** Generators of integer expressions that read world state. */
const STATE_READ_GENERATORS: readonly ((builder: PredicateCaseBuilder) => ValueExpr)[] = [
  (builder) => createRead("balance", generateActorExpression(builder)),
  (builder) => createRead("allowance", ...generateAllowancePair(builder)),
  (builder) =>
    createSum(builder.before.allowances.length > 0 && builder.random.nextBoolean(0.5) ? "allowances" : "balances"),
  (builder) => {
    const amount = builder.generateAmount();
    return generateViewExpression(builder, createInteger(amount), createInteger(builder.generateAmountAfter(amount)));
  },
];

function generateArithmetic(builder: PredicateCaseBuilder, maxDepth: number): ValueExpr {
  const { random } = builder;
  const operands = [generateIntegerExpression(builder, maxDepth - 1)];
  for (
    let count = random.nextBoolean(0.95) ? random.pickItem([1, 1, 1, 2, 2, 3]) : random.nextIntBetween(4, 9);
    count > 0;
    count--
  ) {
    const isSmall = random.nextBoolean(0.5);
    operands.push(
      isSmall
        ? generateExpressionForInteger(builder, applyRandomSign(random, generateSmallInteger(random, 1, 7)))
        : generateIntegerExpression(builder, maxDepth - 1),
    );
  }
  return createArithmetic(random.pickItem(OPERATORS), ...operands);
}

/** Generates an integer expression, which may overflow. */
export function generateIntegerExpression(builder: PredicateCaseBuilder, maxDepth = 2): ValueExpr {
  const { random } = builder;
  if (maxDepth > 0 && random.nextBoolean(0.25))
    return addRandomIndirection(builder, generateArithmetic(builder, maxDepth));
  if (random.nextBoolean(0.65)) return addRandomIndirection(builder, random.pickItem(STATE_READ_GENERATORS)(builder));
  if (random.nextBoolean(0.15)) return createLedgerSequence();
  return (
    (random.nextBoolean(0.4) && reuseIntegerInput(builder)) ||
    generateExpressionForInteger(builder, builder.generateAmount())
  );
}

/** Returns another reference to an existing integer input, to exercise caching and cycle detection. */
function reuseIntegerInput(builder: PredicateCaseBuilder): ValueExpr | undefined {
  const names = Object.keys(builder.inputs);
  if (names.length === 0) return undefined;
  const expr = createInput(builder.random.pickItem(names));
  const modelValue = builder.getModelValue(expr);
  return modelValue && toInteger(modelValue) !== undefined ? expr : undefined;
}

export function generateExpression(builder: PredicateCaseBuilder): ValueExpr {
  const { random } = builder;
  if (random.nextBoolean(0.6)) return generateIntegerExpression(builder);
  return random.nextBoolean(0.3)
    ? createAllowanceExpiry(...generateAllowancePair(builder))
    : generateExpressionForAfterValue(builder, generateValue(builder));
}
