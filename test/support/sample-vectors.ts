/**
 * Vectors that the reference token passes. They cover every method, every failure that a fixture can trigger, and every
 * predicate form.
 */
import { createDelta, createUnchangedPredicate } from "../../src/contracts/estamora/builders.ts";
import { I128_MAX } from "../../src/contracts/estamora/expressions.ts";
import {
  createActor,
  createArithmetic,
  createEquality,
  createEventExpectation,
  createInfixComparison,
  createInput,
  createLiteral,
  createRead,
  createSum,
  createVector,
  readAllowance,
  readBalance,
} from "./estamora.ts";

const MAX = String(I128_MAX);
const createLedgerFixture = (sequence) => ({ ledger: { sequence, timestamp: "2030-01-01T00:00:00.5+02:00" } });
const createAllowanceFixture = (amount, overrides = {}) => ({
  allowances: [{ from: "ann", spender: "cat", amount, ...overrides }],
});
const createAllowanceAssertions = (amount, spender = "cat") => [
  createEquality(readAllowance("ann", spender), createLiteral(amount)),
];
const toWildcard = (vector) => ({ ...vector, profile: "*" });
const unchangedState = {
  expectedBalances: { ann: "100", ben: "5" },
  state: createAllowanceAssertions("30"),
  forbidden: ["transfer", "approve", "burn"],
};

const ARGUMENT_FACTORIES = {
  transfer: (amount) => ["ann", "ben", amount],
  "transfer-from": (amount) => ["cat", "ann", "ben", amount],
  approve: (amount) => ["ann", "cat", amount, 70],
  burn: (amount) => ["ann", amount],
  "burn-from": (amount) => ["cat", "ann", amount],
};

const rejectionVectors = Object.entries(ARGUMENT_FACTORIES).flatMap(([method, createArguments]) => {
  const createRejectionVector = (amount, overrides) =>
    createVector(method, createArguments(amount), { ...unchangedState, ...overrides });
  const unsigned = { actors: [], expected: "rejected" };
  const substituted = { actors: ["ben"], expected: "rejected", substituted_for: [createArguments("")[0]] };
  const entries = {
    unsigned: createRejectionVector("1", { failure: "missing-authorization", authorization: unsigned }),
    "unsigned, zero amount": createRejectionVector("0", { failure: "missing-authorization", authorization: unsigned }),
    "unsigned, by category": toWildcard(
      createRejectionVector("1", { failure_category: "unauthorized", authorization: unsigned }),
    ),
    "signed by another actor": createRejectionVector("1", { failure: "wrong-actor", authorization: substituted }),
    "signed by another actor, by category": toWildcard(
      createRejectionVector("1", { failure_category: "wrong_actor", authorization: substituted }),
    ),
    negative: createRejectionVector("-1", { failure: "invalid-amount" }),
    "negative, by category": toWildcard(createRejectionVector("-1", { failure_category: "invalid_amount" })),
    ...(method !== "approve" && {
      unfunded: createRejectionVector("101", {
        failure: "insufficient-balance",
        fixtures: createAllowanceFixture("101"),
        state: createAllowanceAssertions("101"),
      }),
    }),
    ...(method.endsWith("-from") && {
      "exceeding the allowance": createRejectionVector("31", { failure: "insufficient-allowance" }),
      "with no allowance": createRejectionVector("1", {
        failure: "insufficient-allowance",
        fixtures: { allowances: [] },
        state: [],
      }),
      expired: createRejectionVector("1", {
        failure: "insufficient-allowance",
        fixtures: createLedgerFixture(61),
        state: createAllowanceAssertions("0"),
      }),
      "expired, by category": toWildcard(
        createRejectionVector("1", { failure_category: "expired", fixtures: createLedgerFixture(61), state: [] }),
      ),
      "signed by the holder": createRejectionVector("1", {
        failure: "wrong-actor",
        authorization: { ...substituted, actors: ["ann"] },
      }),
    }),
  };
  return Object.entries(entries).map(([name, vector]) => [`${method} ${name}`, vector]);
});

export const SAMPLE_VECTORS = {
  ...Object.fromEntries(rejectionVectors),
  "transfer of the full balance": createVector("transfer", ["ann", "ben", "100"], {
    expectedBalances: { ann: "0", ben: "105" },
    expectedEvents: [
      createEventExpectation("transfer", [createInput("from"), createInput("to")], [createInput("amount")]),
    ],
  }),
  "transfer of zero": createVector("transfer", ["ann", "cat", 0], {
    expectedBalances: { ann: "100", cat: "0" },
    expectedEvents: [createEventExpectation("transfer", ["ann", "cat"], [0])],
  }),
  "transfer of the maximum amount": createVector("transfer", ["ann", "ben", MAX], {
    fixtures: { balances: { ann: MAX }, total_supply: MAX },
    expectedBalances: { ben: MAX },
  }),
  "transfer with every predicate kind": createVector("transfer", ["ann", "ben", "40"], {
    state: [
      createDelta(readBalance("ann"), "decrease", createArithmetic("*", createLiteral(4), createLiteral("10"))),
      { kind: "delta", target: createRead("balance", createInput("to")), direction: "increase" },
      { kind: "in_range", value: readBalance("ben"), min: createLiteral(45), max: { kind: "ledger_sequence" } },
      { kind: "one_of", value: createRead("decimals"), allowed: [createLiteral(7), createLiteral(18)] },
      {
        kind: "all_of",
        predicates: [createUnchangedPredicate(createSum("allowances")), createUnchangedPredicate(createRead("symbol"))],
      },
      {
        kind: "any_of",
        predicates: [
          createInfixComparison(readBalance("ann"), "less_than", createLiteral(0)),
          createUnchangedPredicate(readAllowance("ben", "ann")),
        ],
      },
    ],
    assertions: [
      createEquality(
        { kind: "allowance_expiry", from: createActor("ann"), spender: createActor("cat") },
        createLiteral(60),
      ),
    ],
    invariants: ["burn-does-not-increase-balances", "unauthorized-operation-does-not-mutate-state"],
  }),
  "transfer_from on the last ledger": createVector("transfer-from", ["cat", "ann", "ben", "30"], {
    fixtures: createLedgerFixture(60),
    expectedBalances: { ann: "70", ben: "35" },
    state: createAllowanceAssertions("0"),
    expectedEvents: [createEventExpectation("transfer", ["ann", "ben"], ["30"])],
  }),
  "transfer_from of zero, with no allowance": createVector("transfer-from", ["cat", "ann", "ben", "0"], {
    fixtures: { allowances: [] },
    state: [createUnchangedPredicate(createSum("allowances"))],
  }),
  "approve overwriting a larger allowance": createVector("approve", ["ann", "cat", "7", 50], {
    state: createAllowanceAssertions("7"),
    expectedEvents: [createEventExpectation("approve", ["ann", "cat"], ["7", createInput("live_until_ledger")])],
  }),
  "approve overwriting an expired allowance": createVector("approve", ["ann", "cat", "7", 70], {
    fixtures: createLedgerFixture(61),
    state: createAllowanceAssertions("7"),
  }),
  "approve exceeding the balance": createVector("approve", ["ann", "ben", MAX, "4294967295"], {
    state: createAllowanceAssertions(MAX, "ben"),
  }),
  "approve zero with a past expiry": createVector("approve", ["ann", "cat", "0", 0], {
    state: createAllowanceAssertions("0"),
  }),
  "approve with a past expiry": createVector("approve", ["ann", "cat", "1", 49], {
    ...unchangedState,
    failure: "invalid-live-until-ledger",
  }),
  "approve with one input for two arguments": createVector("approve", ["ann", "cat", "55", createInput("amount")], {
    state: createAllowanceAssertions("55"),
  }),
  "burn of the full balance": createVector("burn", ["ann", "100"], {
    state: [createEquality(createSum("balances"), createLiteral("5"))],
    expectedEvents: [createEventExpectation("burn", ["ann"], ["100"])],
  }),
  "burn of one more than a large balance": createVector("burn", ["ann", "9007199254740993"], {
    fixtures: { balances: { ann: "9007199254740992" } },
    failure: "insufficient-balance",
  }),
  "burn_from of the full allowance": createVector("burn-from", ["cat", "ann", "30"], {
    expectedBalances: { ann: "70" },
    state: createAllowanceAssertions("0"),
    expectedEvents: [createEventExpectation("burn", ["ann"], ["30"])],
  }),
  "transfer_from by the holder": createVector("transfer-from", ["ann", "ann", "ben", "1"], {
    failure: "insufficient-allowance",
  }),
  "allowance on its last ledger": createVector("allowance", ["ann", "cat"], {
    fixtures: createLedgerFixture(60),
    returns: createLiteral("30"),
  }),
  "allowance with no expiry": createVector("allowance", ["ann", "cat"], {
    fixtures: { ...createAllowanceFixture("9"), ...createLedgerFixture(2 ** 32 - 1) },
    returns: createLiteral(9),
  }),
  "allowance seeded twice": createVector("allowance", ["ann", "cat"], {
    fixtures: { allowances: [...createAllowanceFixture("1").allowances, ...createAllowanceFixture("2").allowances] },
    returns: createLiteral(2),
  }),
  "allowance with reversed arguments": createVector("allowance", ["cat", "ann"], { returns: createLiteral("0") }),
  "balance of a contract named as a method of Object": createVector("balance", [createActor("constructor")], {
    fixtures: { actors: [{ name: "constructor", kind: "contract" }], balances: {}, allowances: [] },
    returns: createRead("balance", createInput("id")),
  }),
  "balance with an unnecessary signature": createVector("balance", ["ann"], {
    authorization: { actors: ["ben"], expected: "accepted", substituted_for: ["ann"] },
    returns: createLiteral("100"),
  }),
  decimals: createVector("decimals", [], { returns: createLiteral(7) }),
  name: createVector("name", [], {
    returns: createRead("name"),
    assertions: [createInfixComparison(createRead("name"), "not_equal", createLiteral(""))],
  }),
  symbol: createVector("symbol", [], {
    assertions: [createInfixComparison(createRead("symbol"), "greater_than", createLiteral(""))],
  }),
};
