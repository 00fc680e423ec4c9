/** An Estamora test vector: an initial token state, one call, and the expected results. */
import type { Allowance, Balances, Inputs, Predicate, ValueExpr } from "./expressions.ts";

export const VECTOR_KINDS = [
  "positive",
  "negative",
  "boundary",
  "authorization",
  "event",
  "state",
  "invariant",
] as const;
export type VectorKind = (typeof VECTOR_KINDS)[number];

/** The check dimensions, in evaluation order. */
export const DIMENSIONS = ["interface", "behavior", "authorization", "event", "state", "invariant", "failure"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export const FAILURE_CATEGORIES = [
  "insufficient_balance",
  "insufficient_allowance",
  "unauthorized",
  "missing_authorization",
  "wrong_actor",
  "invalid_amount",
  "invalid_address",
  "invalid_argument",
  "invalid_state",
  "uninitialized",
  "expired",
  "unsupported_operation",
  "arithmetic_overflow",
  "custom",
] as const;
export type FailureCategory = (typeof FAILURE_CATEGORIES)[number];

export const AUTHORIZATION_CATEGORIES: readonly FailureCategory[] = [
  "unauthorized",
  "missing_authorization",
  "wrong_actor",
];

/** Matches any profile in a vector, and any method in an invariant's scope. */
export const WILDCARD = "*";

/** Maximum string lengths in the schema. `id` applies to the vector id, and `identifier` to all other ids. */
export const MAX_LENGTHS = { id: 96, identifier: 64, title: 160, description: 4000, rationale: 2000 };

export const U32_MAX = 2 ** 32 - 1;

export type CallOutcome = "success" | "failure";

export type Actor = {
  readonly name: string;
  readonly kind: "account" | "contract";
  readonly ref?: string;
  readonly description?: string;
};

export type Ledger = { readonly sequence: number; readonly timestamp: string };

export type VectorFixtures = {
  readonly actors: readonly Actor[];
  readonly balances: Balances;
  readonly allowances: readonly Allowance[];
  readonly total_supply?: string;
  readonly ledger: Ledger;
  readonly authorization: { readonly [actor: string]: boolean };
};

export type AuthorizationPlan = {
  readonly actors: readonly string[];
  readonly expected: "accepted" | "rejected" | "not_required";
  readonly substituted_for?: readonly string[];
};

export type StateResource =
  | { readonly kind: "balance"; readonly account: string }
  | { readonly kind: "allowance"; readonly from: string; readonly spender: string }
  | { readonly kind: "total_supply" | "ledger_sequence" }
  | { readonly kind: "custom"; readonly name: string; readonly read: ValueExpr };

export type StateAssertion = {
  readonly id: string;
  readonly description?: string;
  readonly resource: StateResource;
  readonly predicate: Predicate;
};

export type EventExpectation = {
  readonly event: string;
  readonly topics: readonly ValueExpr[];
  readonly data: readonly ValueExpr[];
};

export type Expected = {
  readonly outcome: CallOutcome;
  readonly failure?: string;
  readonly failure_category?: FailureCategory;
  readonly returns?: ValueExpr;
  readonly state_assertions: readonly StateAssertion[];
  readonly events: { readonly required: readonly EventExpectation[]; readonly forbidden: readonly string[] };
  readonly invariants: readonly string[];
};

export type Assertion = {
  readonly id: string;
  readonly category: Dimension;
  readonly description: string;
  readonly predicate: Predicate;
};

export type Vector = {
  readonly $schema?: string;
  readonly id: string;
  /** A profile id, or `*` for a vector that applies to any profile that declares its method. */
  readonly profile: string;
  readonly profile_version: string;
  readonly title: string;
  readonly description: string;
  readonly kind: VectorKind;
  /** A method's id (`transfer-from`), not its exported name (`transfer_from`). */
  readonly method: string;
  readonly tags: readonly string[];
  readonly fixtures: VectorFixtures;
  readonly inputs: Inputs;
  readonly authorization: AuthorizationPlan;
  readonly expected: Expected;
  readonly assertions: readonly Assertion[];
  readonly rationale: string;
  readonly references: readonly string[];
};
