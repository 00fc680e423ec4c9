/**
 * Estamora's assertion types and the case type of the `predicates` suite. They are type aliases so that they are
 * assignable to `Json`.
 */

export const I128_MAX = 2n ** 127n - 1n;
export const I128_MIN = -(2n ** 127n);
/**
 * An expression directly under a predicate has depth 0. An expression at a depth above this limit evaluates to an
 * error.
 */
export const MAX_EXPRESSION_DEPTH = 20;

export const OPERATORS = ["+", "-", "*", "/"] as const;
export type Operator = (typeof OPERATORS)[number];

export const DIRECTIONS = ["increase", "decrease", "unchanged"] as const;
export type Direction = (typeof DIRECTIONS)[number];

export const COMPARISONS = [
  "equal",
  "not_equal",
  "less_than",
  "less_or_equal",
  "greater_than",
  "greater_or_equal",
] as const;
export type Comparison = (typeof COMPARISONS)[number];

/** `Json` represents a large integer literal as a `bigint`. It is converted to a double, like any other number. */
export type Literal = string | number | bigint | boolean | null;

export type ValueExpr =
  | { readonly kind: "literal"; readonly value: Literal }
  | { readonly kind: "actor"; readonly ref: string }
  | { readonly kind: "input"; readonly name: string }
  | { readonly kind: "read"; readonly method: string; readonly args: readonly ValueExpr[] }
  | { readonly kind: "sum"; readonly over: string }
  | { readonly kind: "field"; readonly of: ValueExpr; readonly field: string }
  | { readonly kind: "ledger_sequence" }
  | { readonly kind: "allowance_expiry"; readonly from: ValueExpr; readonly spender: ValueExpr }
  | { readonly kind: "resource_member" }
  | { readonly kind: "arithmetic"; readonly op: Operator; readonly operands: readonly ValueExpr[] };

export type Predicate =
  | { readonly kind: Comparison; readonly left: ValueExpr; readonly right: ValueExpr }
  | { readonly kind: "one_of"; readonly value: ValueExpr; readonly allowed: readonly ValueExpr[] }
  | { readonly kind: "in_range"; readonly value: ValueExpr; readonly min: ValueExpr; readonly max: ValueExpr }
  | { readonly kind: "delta"; readonly target: ValueExpr; readonly direction: Direction; readonly by?: ValueExpr }
  | { readonly kind: "unchanged"; readonly target: ValueExpr }
  | { readonly kind: "all_of" | "any_of"; readonly predicates: readonly Predicate[] }
  | { readonly kind: "not"; readonly predicate: Predicate };

export type Inputs = { readonly [name: string]: ValueExpr };

/** The JSON encoding of the seven value types. `null` encodes Absent. */
export type TaggedValue =
  | null
  | { readonly integer: string }
  | { readonly text: string }
  | { readonly address: string }
  | { readonly bool: boolean }
  | { readonly record: { readonly [field: string]: TaggedValue } }
  | { readonly sequence: readonly TaggedValue[] };

export type Balances = { readonly [actor: string]: string };

export type Allowance = {
  readonly from: string;
  readonly spender: string;
  readonly amount: string;
  /** The last ledger on which the allowance is valid. If undefined, the allowance never expires. */
  readonly live_until_ledger?: number;
};

export type CaseWorld = {
  readonly balances: Balances;
  readonly ledger_sequence: number;
  readonly allowances: readonly Allowance[];
  /** The return value of each read method other than `balance` and `allowance`. These methods take no arguments. */
  readonly views?: { readonly [method: string]: TaggedValue };
};

export type PredicateCase = {
  readonly predicate: Predicate;
  readonly inputs: Inputs;
  readonly before: CaseWorld;
  readonly after: CaseWorld;
  readonly member?: TaggedValue;
};

export type PredicateOutcome = "held" | "violated" | "error";
