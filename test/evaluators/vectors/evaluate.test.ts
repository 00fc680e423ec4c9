import { describe, expect, test } from "vitest";
import { SEP41_PROFILE } from "../../../src/contracts/estamora/sep41.ts";
import { createPlan } from "../../../src/evaluators/vectors/plan.ts";
import { getVerdict } from "../../../src/evaluators/vectors/verdict.ts";
import {
  createActor,
  createEquality,
  createEventExpectation,
  createLiteral,
  createRead,
  createVector,
  evaluateVector,
  getCheckNames,
  readBalance,
} from "../../support/estamora.ts";
import {
  createApproval,
  createOverdraft,
  createRejectedResult,
  createReturnedResult,
  createTransfer,
  overrideProfile,
  overrideTranscript,
  toTaggedInteger,
} from "./support.ts";

test("a scenario contains the initial state, the call, and each read once", () => {
  const vector = createTransfer({
    fixtures: { allowances: [{ from: "ann", spender: "cat", amount: "3" }] },
    state: [
      createEquality(createRead("decimals"), readBalance("ann")),
      createEquality(
        createRead("burn", createActor("ann"), createLiteral(1)),
        createRead("balance", createLiteral("ann")),
      ),
    ],
    assertions: [createEquality(createRead("balance"), createRead("balance", createRead("name")))],
  });
  const toAddress = (name) => ({ address: name });
  expect(createPlan(vector, SEP41_PROFILE).scenario).toEqual({
    ledger: { sequence: 50, timestamp: "2030-01-01T00:00:00Z" },
    seed: {
      balances: { ann: "100", ben: "5" },
      allowances: [{ from: "ann", spender: "cat", amount: "3", live_until_ledger: 4294967295 }],
    },
    call: {
      method: "transfer",
      args: [toAddress("ann"), toAddress("ben"), toTaggedInteger(40)],
      signers: ["ann", "ben", "cat"],
    },
    reads: [
      ...["ann", "ben", "cat"].map((name) => ({ method: "balance", args: [toAddress(name)] })),
      { method: "allowance", args: [toAddress("ann"), toAddress("cat")] },
      { method: "decimals", args: [] },
      { method: "name", args: [] },
    ],
  });
});

test("reports every check of a rejected call with a unique id", () => {
  const vector = createVector("burn", ["ann", "101"], {
    failure: "insufficient-balance",
    fixtures: { actors: ["ann", "cat"].map((name) => ({ name, kind: "account" })), balances: { cat: "1", ann: "2" } },
    expectedBalances: { ann: "2" },
    forbidden: ["mint"],
    assertions: [createEquality(createLiteral(1), createLiteral(1))],
  });
  const getSnapshotIds = (prefix) =>
    ["balance/ann", "balance/cat", "allowance/ann/cat"].map((suffix) => `${prefix}/${suffix}`);
  expect(getCheckNames(evaluateVector(vector), "passed")).toEqual([
    ...SEP41_PROFILE.methods.map(({ id }) => `interface ${id}`),
    ...getSnapshotIds("interface answers"),
    "behavior burn-beyond-balance-fails/outcome",
    "behavior burn-beyond-balance-fails/postcondition/0",
    "authorization plan",
    "event burn-beyond-balance-fails/burn/forbidden",
    "event mint/forbidden",
    ...getSnapshotIds("state opening"),
    "state state-0",
    "invariant balances-non-negative/0",
    "invariant balances-non-negative/1",
    ...getSnapshotIds("invariant failed-operation-does-not-mutate-state"),
    ...getSnapshotIds("invariant unauthorized-operation-does-not-mutate-state"),
    "failure outcome",
    "failure signal",
    "failure reason",
    "failure events",
    ...getSnapshotIds("failure state"),
    "behavior assertion-0",
  ]);
});

describe("an untrusted transcript", () => {
  const cyclic = { sequence: [] };
  cyclic.sequence.push(cyclic);

  test.each([
    [{ transformTranscript: () => undefined }, "must be an object"],
    [{ transformTranscript: () => ({}) }, "lacks the field interface"],
    [overrideTranscript(["before"], []), '"/before": must have one answer for each of the 4 reads'],
    [overrideTranscript(["after"], Array(5).fill(createRejectedResult())), '"/after": must have one answer'],
    [overrideTranscript(["after", 0, "value"], toTaggedInteger(2n ** 127n)), "fits i128"],
    [overrideTranscript(["after", 0, "value"], toTaggedInteger("1.5")), "fits i128"],
    [overrideTranscript(["after", 0, "value"], 60), "just one of"],
    [overrideTranscript(["after", 0, "value"], { integer: "1", text: "1" }), "just one of"],
    [overrideTranscript(["after", 0, "value"], { integer: undefined }), "just one of"],
    [overrideTranscript(["call"], createRejectedResult({ reason: "no" })), "must be one of insufficient_balance"],
    [overrideTranscript(["events", 0, "data"], cyclic), "nested deeper"],
  ])("is malformed: %#", (options, expectedMessage) => {
    const verdict = evaluateVector(createTransfer(), options);
    expect([verdict.failure, verdict.cause, verdict.getExplanation()]).toEqual([
      "malformed",
      "",
      expect.stringContaining(expectedMessage),
    ]);
  });

  test("may report that the token cannot be seeded", () => {
    const verdict = evaluateVector(createTransfer(), { transformTranscript: () => ({ skipped: "no mint" }) });
    expect(verdict).toMatchObject({ kind: "undecided", details: { status: "skipped", why: "no mint" } });
  });

  test("is a crash if the token throws instead of returning it", () => {
    const verdict = getVerdict(createPlan(createTransfer(), SEP41_PROFILE), {
      status: "threw",
      error: { message: "boom", cause: "TypeError" },
    });
    expect([verdict.failure, verdict.cause, verdict.getExplanation()]).toEqual([
      "crash",
      "TypeError",
      expect.stringContaining("boom"),
    ]);
  });

  test("has its terminal control characters escaped", () => {
    expect(evaluateVector(createTransfer(), overrideTranscript(["asked"], ["\u001b[2J\n"])).getExplanation()).toContain(
      "\\u001b[2J\\n asked",
    );
  });
});

const orderingOptions = overrideProfile("events", "transfer", { ordering: [{ before: "mint", strict: true }] });
const RULE = "transfer-requires-holder-authorization";
test.each([
  [
    "interface burn",
    createTransfer(),
    overrideTranscript(["interface"], {}),
    "(address, i128) -> void",
    "no such method",
  ],
  [
    "interface answers/balance/ann",
    createTransfer(),
    overrideTranscript(["after", 0], createRejectedResult()),
    "a value of the type i128",
    "a refusal (trap)",
  ],
  [
    "behavior outcome",
    createTransfer(),
    overrideTranscript(["call"], createRejectedResult({ error_code: "7", message: "no" })),
    "success",
    'a refusal (panic, "7", "no")',
  ],
  ["authorization plan", createTransfer(), {}, "authorization accepted", "success"],
  [
    `authorization ${RULE}/principal`,
    createTransfer(),
    overrideTranscript(["asked"], []),
    "ann asked to sign",
    "nobody asked",
  ],
  [
    `authorization ${RULE}/coverage`,
    createTransfer(),
    overrideTranscript(["asked"], ["ben"]),
    "exact cover of from",
    "to",
  ],
  [
    "authorization reads-require-no-authorization/principal",
    createVector("name", []),
    overrideTranscript(["asked"], ["ben"]),
    "nobody asked to sign",
    "ben asked",
  ],
  [
    "event mint/0/emitted",
    createTransfer({ expectedEvents: [createEventExpectation("mint", [], [])] }),
    {},
    "at least 1 emitted",
    "0 emitted",
  ],
  [
    "event approve/0/data/live_until_ledger",
    createApproval([]),
    overrideTranscript(["events", 0, "data"], null),
    "every field that is not optional",
    "a single value",
  ],
  [
    "event transfer/before/mint",
    createTransfer({ expectedEvents: [createEventExpectation("transfer", [], [])] }),
    orderingOptions,
    "the first before the second",
    "event 0 and not emitted",
  ],
  [
    "state opening/balance/ann",
    createTransfer(),
    overrideTranscript(["before", 0], createReturnedResult(toTaggedInteger(1))),
    "100",
    "1",
  ],
  ["failure signal", createOverdraft(), {}, "trap", "a refusal (trap, insufficient_balance)"],
])("the check %s reports its expected and observed values", (name, vector, options, expected, observed) => {
  const { checks } = evaluateVector(vector, options).details;
  expect(checks.find(({ dimension, id }) => `${dimension} ${id}` === name)).toMatchObject({ expected, observed });
});

test("a failure message is one sentence that lists the other failed checks", () => {
  expect(evaluateVector(createTransfer({ expectedBalances: { ann: "61", ben: "44" } })).getExplanation()).toBe(
    'The check state state-0 expected "61" but observed 60 (also failed: state state-1).',
  );
});

test("a wildcard vector whose method is not in the profile is undecided", () => {
  const vector = { ...createTransfer({ invariants: ["of-another-profile"] }), profile: "*", method: "mint" };
  expect(evaluateVector(vector)).toEqual({ kind: "undecided", reason: expect.stringContaining("no method") });
  expect(createPlan(vector, SEP41_PROFILE).scenario).toMatchObject({ call: { method: "mint", args: [] }, reads: [] });
});
