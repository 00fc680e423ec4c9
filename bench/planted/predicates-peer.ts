/**
 * fast-check arbitrary for predicate cases: mostly well typed, over a few shared names, with the contract's boundary
 * values.
 */
import * as fc from "fast-check";
import {
  createActor,
  createInput,
  createLiteral,
  createRead,
  createSum,
} from "../../src/contracts/estamora/builders.ts";
import {
  COMPARISONS,
  I128_MAX,
  I128_MIN,
  OPERATORS,
  type Predicate,
  type PredicateCase,
  type TaggedValue,
  type ValueExpr,
} from "../../src/contracts/estamora/expressions.ts";

const PLAIN_OBJECT = { noNullPrototype: true };
const ACTORS = ["alice", "bob", "carol"];
const PAIRS = ACTORS.flatMap((from) => ACTORS.map((spender) => ({ from, spender })));

function mixArbitraries<Value>(
  common: fc.Arbitrary<Value>,
  rare: fc.Arbitrary<Value>,
  weight = 9,
): fc.Arbitrary<Value> {
  return fc.oneof({ weight, arbitrary: common }, { weight: 1, arbitrary: rare });
}

function createNodeArbitrary<Node>(
  kind: string,
  fields: Record<string, fc.Arbitrary<unknown>> = {},
): fc.Arbitrary<Node> {
  return fc.record({ kind: fc.constant(kind), ...fields }, PLAIN_OBJECT) as fc.Arbitrary<Node>;
}

const amount = mixArbitraries(fc.bigInt({ min: -5n, max: 10n }), fc.bigInt({ min: I128_MIN, max: I128_MAX }), 3).map(
  String,
);
const text = fc.oneof(
  fc.constantFrom("", "true", "false", "True", "-0", "+1", "01", "1.0", "1e3", " 1", "alice", String(I128_MAX + 1n)),
  fc.string({ maxLength: 3 }),
  fc.string({ maxLength: 3, unit: "binary" }),
);
const number = fc.oneof(
  fc.constantFrom(0.25, -0, 3e25, 1e-7, 2 ** 53),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);
const address = fc.constantFrom(...ACTORS).map(createActor);

const { tagged } = fc.letrec<{ tagged: TaggedValue }>((tie) => ({
  tagged: fc.oneof(
    { maxDepth: 2 },
    amount.map((integer) => ({ integer })),
    fc.constantFrom(null, { bool: true }, { bool: false }, { address: "alice" }),
    text.map((value) => ({ text: value })),
    fc
      .dictionary(fc.constantFrom("a", "b"), tie("tagged"), { maxKeys: 2, ...PLAIN_OBJECT })
      .map((record) => ({ record })),
    fc.array(tie("tagged"), { maxLength: 2 }).map((sequence) => ({ sequence })),
  ),
}));

const { integer, value, predicate } = fc.letrec<{ integer: ValueExpr; value: ValueExpr; predicate: Predicate }>(
  (tie) => {
    const operand = mixArbitraries(tie("integer"), tie("value"));
    const side = fc.oneof(tie("integer"), tie("value"));
    const operands = fc.array(tie("predicate"), { minLength: 1, maxLength: 3 });
    return {
      integer: fc.oneof(
        { maxDepth: 3, depthIdentifier: "expression" },
        fc.oneof(fc.integer({ min: -5, max: 10 }), amount).map(createLiteral),
        mixArbitraries(address, tie("value")).map((owner) => createRead("balance", owner)),
        fc.tuple(address, address).map((pair) => createRead("allowance", ...pair)),
        mixArbitraries(fc.constantFrom("balances", "allowances"), fc.constant("unknown")).map(createSum),
        fc.constantFrom<ValueExpr>({ kind: "ledger_sequence" }, createInput("amount")),
        {
          weight: 2,
          arbitrary: createNodeArbitrary<ValueExpr>("arithmetic", {
            op: fc.constantFrom(...OPERATORS),
            operands: fc.array(operand, { minLength: 2, maxLength: 4 }),
          }),
        },
      ),
      value: fc.oneof(
        { maxDepth: 3, depthIdentifier: "expression" },
        { weight: 5, arbitrary: fc.oneof(text, text, number, fc.constantFrom(true, false, null)).map(createLiteral) },
        address,
        mixArbitraries(fc.constantFrom("amount", "other"), fc.constant("unknown")).map(createInput),
        fc.constantFrom<ValueExpr>({ kind: "resource_member" }, createRead("config"), createRead("decimals")),
        createNodeArbitrary<ValueExpr>("field", {
          of: mixArbitraries(fc.constant(createRead("config")), tie("value")),
          field: fc.constantFrom("a", "b"),
        }),
        createNodeArbitrary<ValueExpr>("allowance_expiry", {
          from: mixArbitraries(address, tie("value")),
          spender: address,
        }),
      ),
      predicate: fc.oneof(
        { maxDepth: 2 },
        {
          weight: 6,
          arbitrary: fc.oneof(
            ...COMPARISONS.map((kind) => createNodeArbitrary<Predicate>(kind, { left: side, right: side })),
          ),
        },
        createNodeArbitrary<Predicate>("one_of", {
          value: side,
          allowed: fc.array(side, { minLength: 1, maxLength: 3 }),
        }),
        createNodeArbitrary<Predicate>("in_range", { value: side, min: side, max: side }),
        createNodeArbitrary<Predicate>("unchanged", { target: side }),
        createNodeArbitrary<Predicate>("delta", {
          target: operand,
          direction: fc.constantFrom("increase", "decrease", "unchanged"),
        }),
        createNodeArbitrary<Predicate>("delta", {
          target: operand,
          direction: fc.constantFrom("increase", "decrease"),
          by: operand,
        }),
        createNodeArbitrary<Predicate>("all_of", { predicates: operands }),
        createNodeArbitrary<Predicate>("any_of", { predicates: operands }),
        createNodeArbitrary<Predicate>("not", { predicate: tie("predicate") }),
      ),
    };
  },
);

const state = fc.record({
  balances: fc.dictionary(fc.constantFrom(...ACTORS), amount, { maxKeys: 3, ...PLAIN_OBJECT }),
  amounts: fc.array(amount, { minLength: 4, maxLength: 4 }),
  views: fc.record({ config: tagged, decimals: tagged }, PLAIN_OBJECT),
});

export const predicatesPeer: fc.Arbitrary<PredicateCase> = fc
  .record({
    predicate,
    inputs: fc.record({ amount: integer, other: value }, PLAIN_OBJECT),
    ledger: fc.integer({ min: 2, max: 1000 }),
    pairs: fc.shuffledSubarray(PAIRS, { maxLength: 4 }),
    expiryOffsets: fc.array(fc.option(fc.integer({ min: -2, max: 2 })), { minLength: 4, maxLength: 4 }),
    before: state,
    after: fc.option(state),
    member: fc.option(tagged, { nil: undefined }),
  })
  .map(({ predicate, inputs, ledger, pairs, expiryOffsets, before, after, member }) => {
    const [first, second] = [before, after ?? before].map(({ balances, amounts, views }) => ({
      balances,
      ledger_sequence: ledger,
      allowances: pairs.map((pair, i) => ({
        ...pair,
        amount: amounts[i],
        ...(expiryOffsets[i] !== null && { live_until_ledger: ledger + expiryOffsets[i] }),
      })),
      views,
    }));
    return { predicate, inputs, before: first, after: second, ...(member !== undefined && { member }) };
  });
