import { describe, expect, test } from "vitest";
import { SEP41_PROFILE } from "../../../../src/contracts/estamora/sep41.ts";
import { SEP41_INTERFACE, SoundToken } from "../../../../src/suites/vectors/subjects/reference-token.ts";
import {
  createArithmetic,
  createEquality,
  createLiteral,
  createRead,
  createSum,
  evaluateVector,
  getCheckNames,
  readAllowance,
  readBalance,
} from "../../../support/estamora.ts";
import {
  createPrimitiveType,
  createReturnedResult,
  createTransfer,
  getFailedChecks,
  getFailureKey,
  overrideTranscript,
  toTaggedInteger,
} from "../support.ts";

describe("state", () => {
  test("an incorrect read before the call is attributed to the read method", () => {
    const options = overrideTranscript(["before", 3], createReturnedResult(toTaggedInteger(29)));
    expect(getFailedChecks(createTransfer(), options)).toEqual(["state opening/allowance/ann/cat"]);
    expect(getFailureKey(createTransfer(), options)).toBe("wrong-read|allowance");
  });

  test("an incorrect balance takes precedence over an incorrect allowance as the root cause", () => {
    const [allowancePredicate, sumPredicate, balancePredicate] = [
      readAllowance("ann", "cat"),
      createSum("allowances"),
      readBalance("ann"),
    ].map((item) => createEquality(item, createLiteral(1)));
    expect(getFailureKey(createTransfer({ state: [allowancePredicate, sumPredicate] }))).toBe(
      "wrong-state|transfer: allowance",
    );
    expect(getFailureKey(createTransfer({ state: [allowancePredicate, sumPredicate, balancePredicate] }))).toBe(
      "wrong-state|transfer: balance",
    );
    expect(getFailureKey(createTransfer({ state: [allowancePredicate], assertions: [balancePredicate] }))).toBe(
      "wrong-state|transfer: allowance",
    );
    expect(getFailureKey(createTransfer({ assertions: [allowancePredicate, balancePredicate] }))).toBe(
      "wrong-assertion|transfer: behavior",
    );
  });

  test("an assertion that cannot be evaluated never passes", () => {
    const verdict = evaluateVector(
      createTransfer({
        state: [createEquality(createArithmetic("/", createLiteral(1), createLiteral(0)), { kind: "resource_member" })],
      }),
    );
    expect(verdict).toMatchObject({ kind: "undecided", details: { status: "error" } });
    expect(verdict.details.checks.find(({ id }) => id === "state-0").observed).toBe(
      "EXECUTION_ERROR: division by zero",
    );
  });

  test("reads of custom profile methods accept and return their declared types", () => {
    const defineMethod = (id, args, returns) => ({
      id,
      name: id,
      requirement: "required",
      mutability: "readonly",
      failures: [],
      args: args.map((type, index) => ({ name: `a${index}`, type: createPrimitiveType(type) })),
      returns: { type: createPrimitiveType(returns) },
    });
    const methods = [
      ...SEP41_PROFILE.methods,
      defineMethod("admin", [], "address"),
      defineMethod("echo", ["u32", "bool", "symbol"], "string"),
    ];
    class TokenWithAdmin extends SoundToken {
      interface = {
        ...SEP41_INTERFACE,
        admin: { args: [], returns: "address" },
        echo: { args: ["u32", "bool", "symbol"], returns: "string" },
      };
      admin = () => "ben";
      echo = (...args) => args.map((item) => `${typeof item} ${item}`).join();
    }
    const options = { profile: { ...SEP41_PROFILE, methods }, token: TokenWithAdmin };
    const createEchoPredicate = (...args) =>
      createEquality(createRead("echo", ...args.map(createLiteral)), createLiteral("bigint 1,boolean true,string x"));
    const state = [
      createEquality(createRead("balance", createRead("admin")), createLiteral(45)),
      createEchoPredicate(1, true, "x"),
      createEchoPredicate("1", true, "x"),
      createEchoPredicate(-1, true, "x"),
    ];
    const verdict = evaluateVector(createTransfer({ state }), options);
    expect([getCheckNames(verdict), getCheckNames(verdict, "error")]).toEqual([[], ["state state-2", "state state-3"]]);
  });
});
