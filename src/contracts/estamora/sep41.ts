/** The requirements of Estamora's profile sep-41@1.0, with the published ids. This is the default profile. */
import {
  createAllowanceExpiry,
  createComparison,
  createDelta,
  createInput,
  createLedgerSequence,
  createLiteral,
  createRead,
  createResourceMember,
  createSum,
  createUnchangedPredicate,
} from "./builders.ts";
import type { Predicate } from "./expressions.ts";
import {
  type AuthorizationRule,
  type Behavior,
  type EventDefinition,
  type FailureDefinition,
  getExportedName,
  type Invariant,
  type Method,
  type Profile,
} from "./profile.ts";
import type { FailureCategory } from "./vector.ts";

const MUTATING_METHODS = ["transfer", "transfer-from", "approve", "burn", "burn-from"];
const METADATA_METHODS = ["decimals", "name", "symbol"];

function defineFailure(
  id: string,
  category: FailureCategory,
  methodIds: string[],
  signal: "trap" | "either" = "either",
): FailureDefinition {
  return {
    id,
    category,
    methods: methodIds,
    expected: { signal, state_effect: "reverted", events_emitted: "none" },
    error_codes: { policy: "semantic_only", allowed: [] },
  };
}

const failures = [
  defineFailure(
    "insufficient-balance",
    "insufficient_balance",
    ["transfer", "transfer-from", "burn", "burn-from"],
    "trap",
  ),
  defineFailure("insufficient-allowance", "insufficient_allowance", ["transfer-from", "burn-from"]),
  defineFailure("missing-authorization", "missing_authorization", MUTATING_METHODS),
  defineFailure("wrong-actor", "wrong_actor", MUTATING_METHODS),
  defineFailure("invalid-amount", "invalid_amount", MUTATING_METHODS),
  defineFailure("invalid-live-until-ledger", "invalid_argument", ["approve"]),
  defineFailure("uninitialized-metadata", "uninitialized", METADATA_METHODS),
];

function defineMethod(id: string, args: Readonly<Record<string, string>>, returns = "void"): Method {
  return {
    id,
    name: getExportedName(id),
    requirement: "required",
    args: Object.entries(args).map(([name, type]) => ({ name, type: { kind: "prim", name: type } })),
    returns: { type: { kind: "prim", name: returns } },
    mutability: MUTATING_METHODS.includes(id) ? "mutating" : "readonly",
    failures: failures.filter((item) => item.methods.includes(id)).map((item) => item.id),
  };
}

const methods = [
  defineMethod("allowance", { from: "address", spender: "address" }, "i128"),
  defineMethod("approve", { from: "address", spender: "address", amount: "i128", live_until_ledger: "u32" }),
  defineMethod("balance", { id: "address" }, "i128"),
  defineMethod("transfer", { from: "address", to: "muxed_address", amount: "i128" }),
  defineMethod("transfer-from", { spender: "address", from: "address", to: "address", amount: "i128" }),
  defineMethod("burn", { from: "address", amount: "i128" }),
  defineMethod("burn-from", { spender: "address", from: "address", amount: "i128" }),
  defineMethod("decimals", {}, "u32"),
  defineMethod("name", {}, "string"),
  defineMethod("symbol", {}, "string"),
];

function defineAuthorizationRule(methodId: string, argument: "from" | "spender"): AuthorizationRule {
  return {
    id: `${methodId}-requires-${argument === "from" ? "holder" : "spender"}-authorization`,
    methods: [methodId],
    actor: { kind: "argument", argument },
    coverage: { mode: "exact", arguments: [argument] },
    unauthorized: { kind: "fail", failure: "missing-authorization" },
    wrong_actor: { kind: "fail", failure: "wrong-actor" },
  };
}

const authorizationRules: AuthorizationRule[] = [
  defineAuthorizationRule("transfer", "from"),
  defineAuthorizationRule("transfer-from", "spender"),
  defineAuthorizationRule("approve", "from"),
  defineAuthorizationRule("burn", "from"),
  defineAuthorizationRule("burn-from", "spender"),
  {
    id: "reads-require-no-authorization",
    methods: ["allowance", "balance", ...METADATA_METHODS],
    actor: { kind: "none" },
    coverage: { mode: "at_most", arguments: [] },
    unauthorized: { kind: "succeed" },
    wrong_actor: { kind: "succeed" },
  },
];

const AMOUNT = { name: "amount" };
const MUXED_ID = { name: "to_muxed_id", optional: true };

function defineEvent(id: string, topicCount: number, ...fields: EventDefinition["data"]["fields"]): EventDefinition {
  const isRequired = MUTATING_METHODS.includes(id);
  return {
    id,
    name: id,
    requirement: isRequired ? "required" : "optional",
    topics: Array.from({ length: topicCount }, (_, index) => ({ index })),
    data: { fields },
    cardinality: isRequired ? { min: 1, max: 1 } : { min: 0, max: 64 },
    ordering: [],
  };
}

const events = [
  defineEvent("transfer", 3, AMOUNT, MUXED_ID),
  defineEvent("approve", 3, AMOUNT, { name: "live_until_ledger" }),
  defineEvent("burn", 2, AMOUNT),
  defineEvent("mint", 2, AMOUNT, MUXED_ID),
  defineEvent("clawback", 2, AMOUNT),
];

const BALANCES_CONSERVED = "balances-conserved-by-transfer";
const BALANCES_NON_NEGATIVE = "balances-non-negative";
const ALLOWANCES_NON_NEGATIVE = "allowances-non-negative";
const ALLOWANCES_NON_INCREASING = "allowance-non-increasing-without-approve";
const BALANCES_NON_INCREASING = "burn-does-not-increase-balances";
const FAILURE_PRESERVES_STATE = "failed-operation-does-not-mutate-state";
const UNAUTHORIZED_PRESERVES_STATE = "unauthorized-operation-does-not-mutate-state";

const amount = createInput("amount");
const senderBalance = createRead("balance", createInput("from"));
const recipientBalance = createRead("balance", createInput("to"));
const spenderAllowance = createRead("allowance", createInput("from"), createInput("spender"));
const isFunded = createComparison("greater_or_equal", senderBalance, amount);
const isUnfunded = createComparison("less_than", senderBalance, amount);
const isOverAllowance = createComparison("less_than", spenderAllowance, amount);
const isExpired = createComparison(
  "less_than",
  createAllowanceExpiry(createInput("from"), createInput("spender")),
  createLedgerSequence(),
);
const debit = createDelta(senderBalance, "decrease", amount);
const credit = createDelta(recipientBalance, "increase", amount);
const totalUnchanged = createUnchangedPredicate(createSum("balances"));

type Rule = readonly [id: string, method: string, preconditions: Predicate[], postconditions: Predicate[]];

function defineBehavior([id, method, preconditions, postconditions]: Rule, overrides: Partial<Behavior>): Behavior {
  const defaults = { expect_failures: [], expect_events: [], forbid_events: [], invariants: [] };
  return { id, method, kind: "success", preconditions, postconditions, ...defaults, ...overrides };
}

/** `transfer-from` emits `transfer`, and `burn-from` emits `burn`. */
function getEventId([, methodId]: Rule): string {
  return methodId.replace("-from", "");
}

function defineSuccessBehavior(rule: Rule, ...invariants: string[]): Behavior {
  return defineBehavior(rule, { expect_events: [getEventId(rule)], invariants });
}

function defineFailureBehavior(rule: Rule, failure: string): Behavior {
  const invariants = [failure === "missing-authorization" ? UNAUTHORIZED_PRESERVES_STATE : FAILURE_PRESERVES_STATE];
  return defineBehavior(rule, {
    kind: "failure",
    expect_failures: [failure],
    forbid_events: [getEventId(rule)],
    invariants,
  });
}

function defineReadBehavior(rule: Rule, ...forbidden: string[]): Behavior {
  return defineBehavior(rule, { forbid_events: forbidden });
}

const behaviors = [
  defineSuccessBehavior(
    ["transfer-moves-exact-amount", "transfer", [isFunded], [debit, credit]],
    BALANCES_CONSERVED,
    BALANCES_NON_NEGATIVE,
  ),
  defineFailureBehavior(
    [
      "transfer-insufficient-balance-fails",
      "transfer",
      [isUnfunded],
      [senderBalance, recipientBalance].map(createUnchangedPredicate),
    ],
    "insufficient-balance",
  ),
  defineFailureBehavior(
    ["transfer-without-authorization-fails", "transfer", [], [createUnchangedPredicate(senderBalance), totalUnchanged]],
    "missing-authorization",
  ),
  defineSuccessBehavior(
    ["transfer-does-not-change-total-balances", "transfer", [isFunded], [totalUnchanged]],
    BALANCES_CONSERVED,
  ),
  defineSuccessBehavior(
    [
      "transfer-from-consumes-exact-amount",
      "transfer-from",
      [createComparison("greater_or_equal", spenderAllowance, amount), isFunded],
      [debit, credit, createDelta(spenderAllowance, "decrease", amount)],
    ],
    ALLOWANCES_NON_INCREASING,
    BALANCES_CONSERVED,
  ),
  defineFailureBehavior(
    [
      "transfer-from-beyond-allowance-fails",
      "transfer-from",
      [isOverAllowance],
      [senderBalance, spenderAllowance].map(createUnchangedPredicate),
    ],
    "insufficient-allowance",
  ),
  defineFailureBehavior(
    [
      "transfer-from-with-expired-allowance-fails",
      "transfer-from",
      [isExpired],
      [createUnchangedPredicate(senderBalance)],
    ],
    "insufficient-allowance",
  ),
  defineSuccessBehavior(
    ["approve-overwrites-allowance", "approve", [], [createComparison("equal", spenderAllowance, amount)]],
    ALLOWANCES_NON_NEGATIVE,
  ),
  defineFailureBehavior(
    ["approve-without-authorization-fails", "approve", [], [createUnchangedPredicate(spenderAllowance)]],
    "missing-authorization",
  ),
  defineReadBehavior(
    [
      "allowance-expired-reads-as-zero",
      "allowance",
      [isExpired],
      [createComparison("equal", spenderAllowance, createLiteral("0"))],
    ],
    "approve",
  ),
  defineSuccessBehavior(["burn-reduces-holder-balance", "burn", [isFunded], [debit]], BALANCES_NON_INCREASING),
  defineFailureBehavior(
    ["burn-beyond-balance-fails", "burn", [isUnfunded], [createUnchangedPredicate(senderBalance)]],
    "insufficient-balance",
  ),
  defineFailureBehavior(
    [
      "burn-from-beyond-allowance-fails",
      "burn-from",
      [isOverAllowance],
      [senderBalance, spenderAllowance].map(createUnchangedPredicate),
    ],
    "insufficient-allowance",
  ),
  defineReadBehavior(
    ["balance-read-does-not-mutate-state", "balance", [], [totalUnchanged]],
    "transfer",
    "approve",
    "burn",
  ),
  defineReadBehavior(
    ["metadata-reads-do-not-mutate-state", "decimals", [], [totalUnchanged]],
    "transfer",
    "approve",
    "burn",
  ),
];

function defineInvariantScope(
  id: string,
  methodIds: string[],
  ...outcomes: Invariant["scope"]["outcomes"]
): Omit<Invariant, "kind"> {
  return { id, severity: "error", scope: { methods: methodIds, outcomes } };
}

const NON_NEGATIVE = {
  kind: "bounds",
  predicate: createComparison("greater_or_equal", createResourceMember(), createLiteral("0")),
} as const;
const NON_INCREASING = { kind: "monotonic", direction: "non_increasing" } as const;

const invariants: Invariant[] = [
  {
    ...defineInvariantScope(BALANCES_CONSERVED, ["transfer", "transfer-from"], "success"),
    kind: "conservation",
    resource: "balances",
  },
  {
    ...defineInvariantScope(BALANCES_NON_NEGATIVE, ["*"], "success", "failure"),
    ...NON_NEGATIVE,
    resource: "balances",
  },
  { ...defineInvariantScope(ALLOWANCES_NON_NEGATIVE, ["*"], "success"), ...NON_NEGATIVE, resource: "allowances" },
  {
    ...defineInvariantScope(ALLOWANCES_NON_INCREASING, ["transfer-from", "burn-from"], "success"),
    ...NON_INCREASING,
    resource: "allowances",
  },
  {
    ...defineInvariantScope(BALANCES_NON_INCREASING, ["burn", "burn-from"], "success"),
    ...NON_INCREASING,
    resource: "balances",
  },
  { ...defineInvariantScope(FAILURE_PRESERVES_STATE, ["*"], "failure"), kind: "state_unchanged" },
  { ...defineInvariantScope(UNAUTHORIZED_PRESERVES_STATE, ["*"], "failure"), kind: "authorization_blocks_mutation" },
];

export const SEP41_PROFILE: Profile = {
  id: "sep-41",
  version: "1.0",
  methods,
  authorization_rules: authorizationRules,
  events,
  behaviors,
  invariants,
  failures,
};
