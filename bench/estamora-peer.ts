/** A baseline fast-check arbitrary for predicates cases: `fc.letrec` over the grammar. */
import * as fc from "fast-check";
import {
  COMPARISONS,
  DIRECTIONS,
  I128_MAX,
  I128_MIN,
  OPERATORS,
  type PredicateCase,
} from "../src/contracts/estamora/expressions.ts";

const name = fc.constantFrom("alice", "bob", "carol");
const label = fc.constantFrom("amount", "decimals");
const amount = fc.oneof(fc.bigInt(-5n, 5n), fc.bigInt(I128_MIN, I128_MAX)).map(String);
const createNodeArbitrary = (
  kind: string,
  members: Record<string, fc.Arbitrary<unknown>> = {},
): fc.Arbitrary<unknown> => fc.record({ kind: fc.constant(kind), ...members }, { noNullPrototype: true });

const scalar = fc.oneof(
  fc.record({ integer: amount }),
  fc.record({ text: fc.string({ unit: "binary", maxLength: 3 }) }),
  fc.record({ address: name }),
  fc.record({ bool: fc.boolean() }),
  fc.constant(null),
);
const value = fc.oneof({ arbitrary: scalar, weight: 4 }, fc.record({ record: fc.record({ amount: scalar }) }));

/** `depthSize` controls the size of the trees. */
function createGrammar(depthSize: number): Record<"expr" | "predicate", fc.Arbitrary<unknown>> {
  return fc.letrec<Record<"expr" | "predicate", unknown>>((tie) => {
    const expr = tie("expr");
    const operands = fc.array(tie("predicate"), { minLength: 1, maxLength: 3 });
    return {
      expr: fc.oneof(
        { depthSize, depthIdentifier: "expr" },
        createNodeArbitrary("literal", {
          value: fc.oneof(
            amount,
            fc.integer(),
            fc.string({ unit: "binary", maxLength: 3 }),
            fc.constantFrom(true, false, null),
          ),
        }),
        createNodeArbitrary("actor", { ref: name }),
        createNodeArbitrary("input", { name: fc.constant("amount") }),
        createNodeArbitrary("read", {
          method: fc.constantFrom("balance", "allowance", "decimals"),
          args: fc.array(expr, { maxLength: 2 }),
        }),
        createNodeArbitrary("sum", { over: fc.constantFrom("balances", "allowances") }),
        createNodeArbitrary("field", { of: expr, field: label }),
        createNodeArbitrary("ledger_sequence"),
        createNodeArbitrary("allowance_expiry", { from: expr, spender: expr }),
        createNodeArbitrary("resource_member"),
        createNodeArbitrary("arithmetic", {
          op: fc.constantFrom(...OPERATORS),
          operands: fc.array(expr, { minLength: 2, maxLength: 3 }),
        }),
      ),
      predicate: fc.oneof(
        { depthSize, depthIdentifier: "predicate" },
        fc.record({ kind: fc.constantFrom(...COMPARISONS), left: expr, right: expr }),
        createNodeArbitrary("one_of", { value: expr, allowed: fc.array(expr, { minLength: 1, maxLength: 3 }) }),
        createNodeArbitrary("in_range", { value: expr, min: expr, max: expr }),
        createNodeArbitrary("delta", { target: expr, direction: fc.constantFrom(...DIRECTIONS) }),
        createNodeArbitrary("delta", { target: expr, direction: fc.constantFrom("increase", "decrease"), by: expr }),
        createNodeArbitrary("unchanged", { target: expr }),
        createNodeArbitrary("all_of", { predicates: operands }),
        createNodeArbitrary("any_of", { predicates: operands }),
        createNodeArbitrary("not", { predicate: tie("predicate") }),
      ),
    };
  });
}

export function createLetrecArbitrary(depthSize: number): fc.Arbitrary<PredicateCase> {
  const { expr, predicate } = createGrammar(depthSize);
  const ledger = fc.integer({ min: 1, max: 5 });
  const grant = fc.record({ from: name, spender: name, amounts: fc.tuple(amount, amount), live_until_ledger: ledger });
  const holding = fc.tuple(name, amount, amount);
  return fc
    .record({
      predicate,
      inputs: fc.record({ amount: expr }),
      ledger_sequence: ledger,
      holdings: fc.array(holding, { minLength: 1, maxLength: 2 }),
      grants: fc.uniqueArray(grant, { maxLength: 1, selector: ({ from, spender }) => `${from} ${spender}` }),
      views: fc.tuple(value, value),
    })
    .map(({ ledger_sequence, holdings, grants, views, ...rest }) => {
      const [before, after] = [0, 1].map((side) => ({
        balances: Object.fromEntries(holdings.map(([holder, ...amounts]) => [holder, amounts[side]])),
        ledger_sequence,
        allowances: grants.map(({ amounts, ...entry }) => ({ ...entry, amount: amounts[side] })),
        views: { decimals: views[side] },
      }));
      return { ...rest, before, after } as PredicateCase;
    });
}
