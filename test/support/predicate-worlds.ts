/** The `before` and `after` worlds that the predicate tests share. */
import type { Predicate, PredicateCase } from "../../src/contracts/estamora/expressions.ts";

export const MAX = "170141183460469231731687303715884105727";
export const MIN = "-170141183460469231731687303715884105728";

export const createAllowances = (amount) => [
  { from: "alice", spender: "bob", amount, live_until_ledger: 100 },
  { from: "alice", spender: "carol", amount: "20", live_until_ledger: 99 },
  { from: "carol", spender: "bob", amount: "300" },
];
const views = {
  yes: { bool: true },
  none: null,
  owner: { address: "alice" },
  list: { sequence: [{ integer: "1" }] },
  info: { record: { size: { integer: "3" }, gap: null } },
  max: { integer: MAX },
};
export const before = {
  balances: { alice: "10", bob: "5" },
  ledger_sequence: 100,
  allowances: createAllowances("4"),
  views: {
    ...views,
    before_only: { integer: "1" },
    digits: { text: "1" },
    becomes_invalid: { text: "1" },
    becomes_valid: { text: "x" },
    increases_to_max: { integer: "-1" },
    decreases_to_min: { integer: "0" },
  },
};
export const after = {
  balances: { alice: "7", bob: "8" },
  ledger_sequence: 100,
  allowances: createAllowances("1"),
  views: {
    ...views,
    after_only: { integer: "1" },
    digits: { text: "2" },
    becomes_invalid: { text: "x" },
    becomes_valid: { text: "1" },
    increases_to_max: { integer: MAX },
    decreases_to_min: { integer: MIN },
  },
};

export function createPredicateCase(predicate: Predicate, changes: Partial<PredicateCase> = {}): PredicateCase {
  return { predicate, inputs: {}, before, after, ...changes };
}
