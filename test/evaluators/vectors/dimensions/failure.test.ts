import { describe, expect, test } from "vitest";
import { SEP41_PROFILE } from "../../../../src/contracts/estamora/sep41.ts";
import { FAILURE_CATEGORIES } from "../../../../src/contracts/estamora/vector.ts";
import { createVector, evaluateVector } from "../../../support/estamora.ts";
import {
  createOverdraft,
  createRejectedResult,
  createReturnedResult,
  createTokenEvent,
  createTransfer,
  getFailedCheckIds,
  getFailedChecks,
  getFailureKey,
  overrideProfile,
  overrideTranscript,
  toTaggedInteger,
} from "../support.ts";

describe("failure", () => {
  const overrideFailure = (effects, codes = { policy: "semantic_only", allowed: [] }) =>
    overrideProfile("failures", "insufficient-balance", {
      expected: { signal: "either", state_effect: "reverted", events_emitted: "none", ...effects },
      error_codes: codes,
    });
  const overrideRejection = (overrides) => overrideTranscript(["call"], createRejectedResult(overrides));

  test.each([
    ["trap", [true, true]],
    ["panic", [false, true]],
    ["either", [true, true]],
    ["host_error", [false, false]],
  ])("the signal %s, without and with an error code: %j", (signal, expectedResults) => {
    expect(
      [{}, { error_code: "10" }].map(
        (overrides) =>
          getFailedChecks(createOverdraft(), overrideFailure({ signal }), overrideRejection(overrides)).length === 0,
      ),
    ).toEqual(expectedResults);
  });

  test("an error code in place of a trap is excused under SEP-41, and fails under another profile", () => {
    const options = overrideRejection({ error_code: 10 });
    const profile = { ...SEP41_PROFILE, id: "other" };

    expect(evaluateVector(createOverdraft(), options).kind).toBe("excused");
    expect(getFailedChecks({ ...createOverdraft(), profile: "other" }, options, { profile })).toEqual([
      "failure signal",
    ]);
  });

  test("error codes are compared only under exact_required", () => {
    const overridePolicy = (policy) => overrideFailure({}, { policy, allowed: ["E1"] });
    expect(
      getFailedChecks(createOverdraft(), overridePolicy("exact_required"), overrideRejection({ error_code: "E1" })),
    ).toEqual([]);
    expect(
      getFailedChecks(createOverdraft(), overridePolicy("exact_required"), overrideRejection({ error_code: "E2" })),
    ).toEqual(["failure error-code"]);
    expect(
      getFailedChecks(createOverdraft(), overridePolicy("tolerated"), overrideRejection({ error_code: "E2" })),
    ).toEqual([]);
  });

  test("a rejected call must not change state or emit events, unless the effects are unspecified", () => {
    const [stateChanged, eventEmitted] = [
      overrideTranscript(["after", 3], createReturnedResult(toTaggedInteger(0))),
      overrideTranscript(["events"], [createTokenEvent("log")]),
    ];
    const unspecifiedEffects = overrideFailure({ state_effect: "unspecified", events_emitted: "unspecified" });
    expect(getFailedCheckIds("failure", createOverdraft(), stateChanged)).toEqual(["state/allowance/ann/cat"]);
    expect(getFailureKey(createOverdraft(), stateChanged)).toBe("no-rollback|transfer: allowance");
    expect(getFailureKey(createOverdraft(), eventEmitted)).toBe("wrong-event|transfer: forbidden");
    expect([
      getFailedCheckIds("failure", createOverdraft(), stateChanged, unspecifiedEffects),
      getFailedCheckIds("failure", createOverdraft(), eventEmitted, unspecifiedEffects),
    ]).toEqual([[], []]);
  });

  const createLedgerOverrides = (sequence) => ({
    fixtures: { ledger: { sequence, timestamp: "2030-01-01T00:00:00Z" } },
  });
  const createSignerOverrides = (...actors) => ({ authorization: { actors, expected: "rejected" } });
  const createBurnFromCall = (amount, overrides?) => ["burn-from", ["cat", "ann", amount], overrides];
  test.each([
    [undefined, createBurnFromCall("1"), FAILURE_CATEGORIES],
    ["custom", createBurnFromCall("101"), ["custom"]],
    ["insufficient_allowance", createBurnFromCall("100", createLedgerOverrides(60)), ["insufficient_allowance"]],
    ["insufficient_allowance", createBurnFromCall("101"), ["insufficient_balance", "insufficient_allowance"]],
    ["insufficient_balance", createBurnFromCall("31"), ["insufficient_balance"]],
    [
      "insufficient_allowance",
      createBurnFromCall("1", createLedgerOverrides(61)),
      ["insufficient_allowance", "expired"],
    ],
    ["expired", createBurnFromCall("1", createLedgerOverrides(61)), ["insufficient_allowance", "expired"]],
    ["expired", createBurnFromCall("0", createLedgerOverrides(61)), ["expired"]],
    ["expired", ["approve", ["ann", "cat", "101", 49]], ["invalid_argument", "expired"]],
    ["expired", ["approve", ["ann", "cat", "1", 50]], ["expired"]],
    ["expired", ["approve", ["ann", "cat", "0", 49]], ["expired"]],
    ["missing_authorization", createBurnFromCall("0", createSignerOverrides("ann")), ["unauthorized", "wrong_actor"]],
    [
      "wrong_actor",
      createBurnFromCall("-1", createSignerOverrides()),
      ["unauthorized", "missing_authorization", "invalid_amount"],
    ],
    [
      "invalid_amount",
      createBurnFromCall("-1", createSignerOverrides("ann")),
      ["unauthorized", "wrong_actor", "invalid_amount"],
    ],
    ["invalid_amount", createBurnFromCall("-1", createSignerOverrides("cat")), ["invalid_amount"]],
    ["unauthorized", createBurnFromCall("-1", createSignerOverrides("cat")), ["unauthorized", "wrong_actor"]],
    ["uninitialized", ["name", []], ["uninitialized"]],
  ])("the reason %s for %j matches the categories %j", (reason, [method, args, overrides], categories) => {
    const isCategoryAccepted = (failure_category) =>
      !getFailedChecks(
        createVector(method, args, { ...overrides, failure_category }),
        overrideRejection({ reason }),
      ).includes("failure reason");
    expect(FAILURE_CATEGORIES.filter(isCategoryAccepted)).toEqual(categories);
  });

  test("an accepted call is not checked for the effects of a rejection", () => {
    expect(getFailedCheckIds("failure", createTransfer({ failure: "insufficient-balance" }))).toEqual(["outcome"]);
  });

  test("an unsigned overdraft may be rejected for either reason", () => {
    const vector = createOverdraft({ failure: "missing-authorization", ...createSignerOverrides() });
    expect(getFailedChecks(vector, overrideRejection({ reason: "insufficient_balance" }))).toEqual([]);
  });

  test("a vector with both a failure id and a category is checked against both", () => {
    expect(getFailureKey(createOverdraft({ failure_category: "invalid_amount" }))).toBe(
      "wrong-refusal|transfer: reason",
    );
  });
});
