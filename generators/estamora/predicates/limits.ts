/** Generates expressions that are exactly at a magnitude or depth limit, or exceed it by one. */
import { isI128 } from "../../../oracles/estamora/values.ts";
import {
  createActor,
  createAllowanceExpiry,
  createArithmetic,
  createField,
  createLedgerSequence,
  createLiteral,
  createRead,
  createSum,
} from "../../../src/contracts/estamora/builders.ts";
import {
  I128_MAX,
  I128_MIN,
  OPERATORS,
  type Operator,
  type TaggedValue,
  type ValueExpr,
} from "../../../src/contracts/estamora/expressions.ts";
import { applyRandomSign, generateSmallInteger, generateUnsignedInteger } from "../amounts.ts";
import type { PredicateCaseBuilder } from "./case-builder.ts";
import { generateExpressionForInteger } from "./expressions.ts";

/** 0 is at the limit, and 1 exceeds it. */
export type Excess = 0n | 1n;

/**
 * Returns operands for `op` such that the first operation yields `target` or a value just beyond it, and the last
 * brings the total back into the valid range.
 */
function generateOperandsForTarget(builder: PredicateCaseBuilder, op: Operator, target: bigint): bigint[] {
  const { random } = builder;
  const sign = target < 0n ? -1n : 1n;
  const offset =
    sign * (1n + (random.nextBoolean(0.6) ? generateSmallInteger(random, 0, 2) : generateUnsignedInteger(random, 126)));
  if (op === "+") return [...random.shuffleItems([target - offset, offset]), -offset];
  if (op === "-")
    return random.nextBoolean(0.7)
      ? [target - offset, -offset, offset]
      : [offset - sign, offset - sign - target, offset];
  if (op === "/") return isI128(target) ? [target, 1n, 2n] : [I128_MIN, -1n, random.pickItem([2n, -1n])];
  const factor = applyRandomSign(random, random.pickItem([1n, 2n, 3n, 2n ** 63n, 2n ** 64n]));
  return [...random.shuffleItems([target / factor, factor]), random.pickItem([0n, 0n, 1n, -1n])];
}

function pickI128Limit(builder: PredicateCaseBuilder, excess: Excess): bigint {
  return builder.random.nextBoolean(0.5) ? I128_MAX + excess : I128_MIN - excess;
}

export function generateArithmeticAtLimit(builder: PredicateCaseBuilder, excess: Excess): ValueExpr {
  const { random } = builder;
  const op = random.pickItem(OPERATORS);
  const operands = generateOperandsForTarget(builder, op, pickI128Limit(builder, excess)).slice(
    0,
    random.nextIntBetween(2, 3),
  );
  // An identity operand moves the boundary away from the first operation of the fold.
  if (random.nextBoolean(0.2)) operands.splice(1, 0, op === "+" || op === "-" ? 0n : 1n);
  return createArithmetic(op, ...operands.map((operand) => generateExpressionForInteger(builder, operand)));
}

/**
 * Replaces a set so that its running total reaches the limit. Names are shuffled because insertion order affects the
 * result.
 */
export function generateSumAtLimit(builder: PredicateCaseBuilder, excess: Excess): ValueExpr {
  const { random, before, after } = builder;
  const operands = generateOperandsForTarget(builder, "+", pickI128Limit(builder, excess)).slice(
    0,
    random.nextIntBetween(2, 3),
  );
  const names = random.shuffleItems([...builder.options.actors]);
  if (random.nextBoolean(0.6)) {
    after.balances = Object.fromEntries(operands.map((operand, index) => [names[index], String(operand)]));
    return createSum("balances");
  }
  after.allowances = operands.map((operand, index) => ({
    from: names[index],
    spender: names[0],
    amount: String(operand),
  }));
  before.allowances = after.allowances.map((entry) => ({ ...entry, amount: "0" }));
  return createSum("allowances");
}

function generateFieldChain(builder: PredicateCaseBuilder, depth: number, innermost: TaggedValue): ValueExpr {
  let value = innermost;
  for (let level = 0; level < depth; level++) value = { record: { inner: value } };
  let expr = builder.defineView(value, value);
  for (let level = 0; level < depth; level++) expr = createField(expr, "inner");
  return expr;
}

/**
 * Generates an integer expression that uses `createAddress` at one of the four operand positions that take an address.
 */
function generateAddressLookup(builder: PredicateCaseBuilder, createAddress: (name: string) => ValueExpr): ValueExpr {
  const { random } = builder;
  const { from, spender } = builder.addAllowance(builder.after.ledger_sequence);
  if (random.nextBoolean(0.3)) return createRead("balance", createAddress(from));
  const [first, second] = random.nextBoolean(0.5)
    ? [createAddress(from), createActor(spender)]
    : [createActor(from), createAddress(spender)];
  return random.nextBoolean(0.4) ? createRead("allowance", first, second) : createAllowanceExpiry(first, second);
}

/**
 * Generates an integer expression whose deepest node starts at exactly `depth`, from any mix of the node kinds that add
 * depth.
 */
export function generateExpressionAtDepth(builder: PredicateCaseBuilder, depth: number): ValueExpr {
  const { random } = builder;
  const fieldDepth = random.pickItem([0, 0, 1, 2, depth - 1]);
  const hasLookup = random.nextBoolean(0.5);
  const createAddress = (name: string): ValueExpr =>
    fieldDepth === 0 ? createActor(name) : generateFieldChain(builder, fieldDepth, { address: name });
  const createInteger = (): ValueExpr =>
    fieldDepth === 0
      ? random.pickItem([createLiteral(1), createLiteral("1"), createLedgerSequence()])
      : generateFieldChain(builder, fieldDepth, { integer: "1" });
  let expr = hasLookup ? generateAddressLookup(builder, createAddress) : createInteger();
  const inputProbability = random.pickItem([0, 0.5, 1, 1]);
  for (let level = fieldDepth + Number(hasLookup); level < depth; level++) {
    expr = random.nextBoolean(inputProbability)
      ? builder.defineInput(expr)
      : createArithmetic("+", ...random.shuffleItems([expr, createLiteral(0)]));
  }
  return expr;
}
