/** Factory functions for every kind of value expression and predicate. */
import type { Comparison, Direction, Literal, Operator, Predicate, ValueExpr } from "./expressions.ts";

export const createLiteral = (value: Literal): ValueExpr => ({ kind: "literal", value });
export const createActor = (ref: string): ValueExpr => ({ kind: "actor", ref });
export const createInput = (name: string): ValueExpr => ({ kind: "input", name });
export const createRead = (method: string, ...args: ValueExpr[]): ValueExpr => ({ kind: "read", method, args });
export const createSum = (over: string): ValueExpr => ({ kind: "sum", over });
export const createField = (of: ValueExpr, name: string): ValueExpr => ({ kind: "field", of, field: name });
export const createLedgerSequence = (): ValueExpr => ({ kind: "ledger_sequence" });
export const createResourceMember = (): ValueExpr => ({ kind: "resource_member" });
export const createAllowanceExpiry = (from: ValueExpr, spender: ValueExpr): ValueExpr => ({
  kind: "allowance_expiry",
  from,
  spender,
});
export const createArithmetic = (op: Operator, ...operands: ValueExpr[]): ValueExpr => ({
  kind: "arithmetic",
  op,
  operands,
});

export const createComparison = (kind: Comparison, left: ValueExpr, right: ValueExpr): Predicate => ({
  kind,
  left,
  right,
});
export const createEquality = (left: ValueExpr, right: ValueExpr): Predicate => createComparison("equal", left, right);
export const createOneOfPredicate = (value: ValueExpr, ...allowed: ValueExpr[]): Predicate => ({
  kind: "one_of",
  value,
  allowed,
});
export const createUnchangedPredicate = (target: ValueExpr): Predicate => ({ kind: "unchanged", target });
export const createConjunction = (...predicates: Predicate[]): Predicate => ({ kind: "all_of", predicates });
export const createDisjunction = (...predicates: Predicate[]): Predicate => ({ kind: "any_of", predicates });
export const createNegation = (predicate: Predicate): Predicate => ({ kind: "not", predicate });

export function createInRange(value: ValueExpr, min: ValueExpr, max: ValueExpr): Predicate {
  return { kind: "in_range", value, min, max };
}

export function createDelta(target: ValueExpr, direction: Direction, by?: ValueExpr): Predicate {
  return by === undefined ? { kind: "delta", target, direction } : { kind: "delta", target, direction, by };
}
