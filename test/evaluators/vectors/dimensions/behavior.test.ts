import { describe, expect, test } from "vitest";
import { createDelta, createUnchangedPredicate } from "../../../../src/contracts/estamora/builders.ts";
import {
  createEquality,
  createInput,
  createLiteral,
  createSum,
  createVector,
  evaluateVector,
  getCheckNames,
  readBalance,
} from "../../../support/estamora.ts";
import {
  createOverdraft,
  createRejectedResult,
  createReturnedResult,
  createTransfer,
  getFailedCheckIds,
  getFailedChecks,
  getFailureKey,
  overrideProfile,
  overrideTranscript,
  toTaggedInteger,
} from "../support.ts";

describe("behavior", () => {
  const RULE = "transfer-moves-exact-amount";
  const overrideRule = (change) => overrideProfile("behaviors", RULE, change);
  const alwaysViolated = createEquality(createLiteral(1), createLiteral(2));
  const alwaysError = createEquality(createInput("absent"), createLiteral(1));

  test("a postcondition is checked", () => {
    expect(getFailedChecks(createTransfer(), overrideRule({ postconditions: [alwaysViolated] }))).toEqual([
      `behavior ${RULE}/postcondition/0`,
    ]);
  });

  test("preconditions are evaluated in the state before the call", () => {
    const preconditions = [
      createEquality(readBalance("ann"), createLiteral(100)),
      createUnchangedPredicate(readBalance("ann")),
    ];
    expect(
      getFailedChecks(createTransfer(), overrideRule({ preconditions, postconditions: [alwaysViolated] })),
    ).toHaveLength(1);
  });

  test("a violated precondition skips the rule and its remaining preconditions", () => {
    expect(
      evaluateVector(
        createTransfer(),
        overrideRule({ preconditions: [alwaysViolated, alwaysError], postconditions: [alwaysViolated] }),
      ).kind,
    ).toBe("pass");
  });

  test("a precondition that cannot be evaluated is an error", () => {
    const verdict = evaluateVector(
      createTransfer(),
      overrideRule({ preconditions: [alwaysError], postconditions: [alwaysViolated] }),
    );
    expect([verdict.kind, getCheckNames(verdict, "error")]).toEqual(["undecided", [`behavior ${RULE}/precondition/0`]]);
  });

  test("a rule for another failure applies only to a vector without a failure id", () => {
    const options = overrideProfile("behaviors", "transfer-without-authorization-fails", {
      postconditions: [alwaysViolated],
    });
    expect(getFailedChecks(createOverdraft(), options)).toEqual([]);
    expect(
      getFailedChecks(createOverdraft({ failure: undefined, failure_category: "insufficient_balance" }), options),
    ).toHaveLength(1);
  });

  test("success is required even if no rule applies, and a rejected call has no return value check", () => {
    const vector = createVector("symbol", [], { returns: createLiteral("SOUND") });
    expect(getFailedCheckIds("behavior", vector, overrideTranscript(["call"], createRejectedResult()))).toEqual([
      "outcome",
    ]);
    expect(getFailureKey(vector, overrideTranscript(["call"], createRejectedResult()))).toBe("refusal|symbol");
    expect(getFailureKey(vector, overrideTranscript(["call"], createReturnedResult(null)))).toBe("wrong-read|symbol");
  });

  test("an expected value that cannot be evaluated is an error", () => {
    expect(getCheckNames(evaluateVector(createVector("name", [], { returns: createSum("names") })), "error")).toEqual([
      "behavior returns",
    ]);
  });
});

describe("rules that a correct token cannot satisfy", () => {
  const selfTransfer = createVector("transfer", ["ann", "ann", "40"]);

  test("a self-transfer is excused with a reason", () => {
    const verdict = evaluateVector(selfTransfer);
    expect(verdict).toMatchObject({ kind: "excused", reason: expect.stringContaining("profile itself rejects") });
    expect(getCheckNames(verdict, "excused")).toEqual([
      "behavior transfer-moves-exact-amount/postcondition/0",
      "behavior transfer-moves-exact-amount/postcondition/1",
      "authorization transfer-requires-holder-authorization/coverage",
    ]);
  });

  test.each([
    ["approve", ["ann", "ann", "1", 70]],
    ["transfer", ["ann", "ann", "0"]],
    ["transfer-from", ["cat", "ann", "cat", "1"]],
    ["transfer-from", ["cat", "ann", "ann", "1"]],
  ])("%s %j is excused", (method, args) => expect(evaluateVector(createVector(method, args)).kind).toBe("excused"));

  test("a token that mints on a self-transfer is not excused", () => {
    expect(
      getFailedCheckIds(
        "behavior",
        selfTransfer,
        overrideTranscript(["after", 0], createReturnedResult(toTaggedInteger(140))),
      ),
    ).toContain("transfer-moves-exact-amount/postcondition/0");
  });

  test("a token that transfers nothing between two actors is not excused", () => {
    const transformTranscript = (transcript) => ({ ...transcript, after: transcript.before });
    expect(getFailedCheckIds("behavior", createTransfer(), { transformTranscript })).toHaveLength(2);
  });

  const decrease = createDelta(readBalance("ann"), "decrease", createLiteral(40));
  test.each([
    ["with a different amount", createDelta(readBalance("ann"), "increase", createLiteral(39))],
    ["with an amount that depends on a read", createDelta(readBalance("ann"), "increase", readBalance("ben"))],
    ["without an amount", { kind: "delta", target: readBalance("ann"), direction: "increase" }],
    ["of a different target", createDelta(createSum("balances"), "increase", createLiteral(40))],
    ["that is not a delta", createEquality(createLiteral(1), createLiteral(2))],
  ])("a decrease is not cancelled by a postcondition %s", (_, otherPredicate) => {
    expect(
      getFailedChecks(
        selfTransfer,
        overrideProfile("behaviors", "transfer-moves-exact-amount", { postconditions: [decrease, otherPredicate] }),
      ),
    ).toHaveLength(2);
  });
});
