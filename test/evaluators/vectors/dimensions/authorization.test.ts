import { describe, expect, test } from "vitest";
import { createVector } from "../../../support/estamora.ts";
import {
  createOverdraft,
  createRejectedResult,
  createReturnedResult,
  createTransfer,
  getFailedCheckIds,
  getFailureKey,
  overrideProfile,
  overrideTranscript,
  UNSIGNED_TRANSFER,
} from "../support.ts";

describe("authorization", () => {
  const RULE = "transfer-requires-holder-authorization";
  const overrideAuthorizers = (...names) => overrideTranscript(["asked"], names);
  const overrideRule = (change) => overrideProfile("authorization_rules", RULE, change);
  const getFailedClauses = (vector, ...options) =>
    getFailedCheckIds("authorization", vector, ...options).map((id) => id.replace(`${RULE}/`, ""));

  test.each([
    [{ kind: "none" }, [], false],
    [{ kind: "none" }, ["cat"], true],
    [{ kind: "invoker" }, [], true],
    [{ kind: "invoker" }, ["cat"], false],
    [{ kind: "argument", argument: "to" }, ["ann"], true],
    [{ kind: "argument", argument: "to" }, ["ann", "ben"], false],
    [{ kind: "argument", argument: "amount" }, ["40"], true],
    [{ kind: "argument", argument: "spender" }, ["ann"], true],
  ])("principal %j with authorizers %j: failure is %s", (principal, authorizers, shouldFail) => {
    expect(
      getFailedClauses(
        createTransfer(),
        overrideRule({ actor: principal }),
        overrideAuthorizers(...authorizers),
      ).includes("principal"),
    ).toBe(shouldFail);
  });

  test.each([
    ["exact", [false, true, false]],
    ["at_least", [false, true, true]],
    ["at_most", [true, true, false]],
  ])("%s coverage with too few, exact and too many authorizers: %j", (mode, expectedResults) => {
    const isArgumentCovered = (authorizers) =>
      !getFailedClauses(
        createTransfer(),
        overrideRule({ coverage: { mode, arguments: ["from"] } }),
        overrideAuthorizers(...authorizers),
      ).includes("coverage");
    expect([[], ["ann"], ["ann", "ben"]].map(isArgumentCovered)).toEqual(expectedResults);
  });

  test("an uncovered argument is never excused", () => {
    expect(
      getFailedClauses(createTransfer(), overrideRule({ coverage: { mode: "exact", arguments: ["from", "to"] } })),
    ).toEqual(["coverage"]);
  });

  test("a signer that is passed as two arguments does not excuse authorization from a third", () => {
    const vector = createVector("transfer-from", ["cat", "ann", "cat", "1"]);
    expect(getFailureKey(vector, overrideAuthorizers("cat", "ann"))).toBe("wrong-authorization|transfer-from");
  });

  test("the authorization plan selects the rule's outcome field", () => {
    expect(getFailedClauses(createTransfer({ authorization: { actors: [], expected: "accepted" } }))).toEqual([
      "unauthorized",
    ]);
    const substituted = { actors: [], expected: "accepted", substituted_for: ["ann"] };
    expect(getFailedClauses(createTransfer({ authorization: substituted }))).toEqual(["wrong_actor"]);
    expect(getFailedClauses(UNSIGNED_TRANSFER, overrideRule({ unauthorized: { kind: "succeed" } }))).toEqual([
      "unauthorized",
    ]);
  });

  test.each([
    [createTransfer(), createRejectedResult(), true],
    [createOverdraft(), createRejectedResult(), false],
    [createOverdraft(), createRejectedResult({ reason: "wrong_actor" }), true],
    [UNSIGNED_TRANSFER, createRejectedResult(), false],
    [UNSIGNED_TRANSFER, createRejectedResult({ reason: "invalid_state" }), true],
    [UNSIGNED_TRANSFER, createReturnedResult(null), true],
    [createTransfer({ authorization: UNSIGNED_TRANSFER.authorization }), createRejectedResult(), false],
  ])("checks the authorization plan: %#", (vector, call, shouldFail) => {
    expect(getFailedClauses(vector, overrideTranscript(["call"], call)).includes("plan")).toBe(shouldFail);
  });

  test("an accepted unsigned call is classified as one bug, regardless of the reported authorizers", () => {
    expect(getFailureKey(UNSIGNED_TRANSFER, overrideTranscript(["call"], createReturnedResult(null)))).toBe(
      "wrong-authorization|transfer",
    );
  });
});
