import { describe, expect, test } from "vitest";
import { createUnchangedPredicate } from "../../../../src/contracts/estamora/builders.ts";
import { SEP41_INTERFACE } from "../../../../src/suites/vectors/subjects/reference-token.ts";
import { createRead, createVector, evaluateVector, getCheckNames } from "../../../support/estamora.ts";
import {
  createPrimitiveType,
  createRejectedResult,
  createReturnedResult,
  createTransfer,
  getFailedChecks,
  getFailureKey,
  overrideProfile,
  overrideTranscript,
} from "../support.ts";

describe("interface", () => {
  const overrideBurnSignature = (args, returns) => overrideTranscript(["interface", "burn"], { args, returns });
  const { burn: _, ...withoutBurn } = SEP41_INTERFACE;
  const burnMissing = overrideTranscript(["interface"], withoutBurn);
  const overrideRequirement = (level) => overrideProfile("methods", "burn", { requirement: level });

  test.each([
    ["a missing method", [burnMissing], true],
    ["a missing optional method", [burnMissing, overrideRequirement("optional")], false],
    ["a missing forbidden method", [burnMissing, overrideRequirement("forbidden")], false],
    ["a forbidden method", [overrideRequirement("forbidden")], true],
    ["a missing argument", [overrideBurnSignature(["address"], "void")], true],
    [
      "an incorrect argument type",
      [overrideBurnSignature(["address", "u64"], "void"), overrideRequirement("optional")],
      true,
    ],
    ["an incorrect return type", [overrideBurnSignature(["address", "i128"], "bool")], true],
    ["dynamic types", [overrideBurnSignature(["val", "val"], "val")], false],
  ])("%s: failure is %s", (_, options, shouldFail) => {
    expect(getFailedChecks(createTransfer(), ...options)).toEqual(shouldFail ? ["interface burn"] : []);
  });

  test("a container type is formatted with its type arguments", () => {
    const type = {
      kind: "map",
      key: createPrimitiveType("symbol"),
      value: { kind: "tuple", items: [createPrimitiveType("u32"), createPrimitiveType("bool")] },
    };
    const options = overrideProfile("methods", "burn", { returns: { type } });
    expect(
      getFailedChecks(
        createTransfer(),
        options,
        overrideBurnSignature(["address", "i128"], "map<symbol,tuple<u32,bool>>"),
      ),
    ).toEqual([]);
  });

  test("a call to an unimplemented method does not count as a rejection", () => {
    const vector = createVector("burn", ["ann", "101"], { failure: "insufficient-balance" });
    expect(getFailedChecks(vector, burnMissing)).toEqual(
      expect.arrayContaining(["authorization plan", "failure outcome"]),
    );
    expect(getFailureKey(vector, burnMissing)).toBe("wrong-interface|burn");
  });

  test.each([
    ["before", createRejectedResult()],
    ["after", createRejectedResult()],
    ["after", createReturnedResult({ text: "many" })],
  ])("an invalid balance result %s the call fails the token: %j", (phase, result) => {
    const verdict = evaluateVector(createTransfer(), overrideTranscript([phase, 2], result));
    expect(getCheckNames(verdict)).toEqual(["interface answers/balance/cat"]);
    expect(verdict).toMatchObject({ failure: "wrong-read", cause: "balance", details: { status: "error" } });
  });

  test.each([
    ["may fail", overrideProfile("methods", "decimals", {})],
    ["is optional", overrideProfile("methods", "decimals", { failures: [], requirement: "optional" })],
    [
      "does not return an integer",
      overrideProfile("methods", "decimals", { failures: [], returns: { type: createPrimitiveType("val") } }),
    ],
  ])("rejecting a read that %s makes the vector undecided", (_, options) => {
    const transformTranscript = (transcript) => ({
      ...transcript,
      after: transcript.after.with(4, createRejectedResult()),
      interface: { ...SEP41_INTERFACE, decimals: { args: [], returns: "val" } },
    });
    expect(
      evaluateVector(createTransfer({ state: [createUnchangedPredicate(createRead("decimals"))] }), {
        ...options,
        transformTranscript,
      }).kind,
    ).toBe("undecided");
  });
});
