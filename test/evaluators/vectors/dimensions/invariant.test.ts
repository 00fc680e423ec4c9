import { describe, expect, test } from "vitest";
import { SEP41_PROFILE } from "../../../../src/contracts/estamora/sep41.ts";
import {
  createEquality,
  createInfixComparison,
  createLiteral,
  createRead,
  createVector,
  evaluateVector,
  getCheckNames,
} from "../../../support/estamora.ts";
import {
  createOverdraft,
  createRejectedResult,
  createTransfer,
  getFailedChecks,
  overrideProfile,
  overrideTranscript,
} from "../support.ts";

describe("invariant", () => {
  const globalScope = { methods: ["*"], outcomes: ["success", "failure"] };
  const addInvariant = (invariant) => ({
    profile: {
      ...SEP41_PROFILE,
      invariants: [...SEP41_PROFILE.invariants, { id: "custom", severity: "error", scope: globalScope, ...invariant }],
    },
  });
  const alwaysViolated = { kind: "predicate", predicate: createEquality(createLiteral(1), createLiteral(2)) };
  const burn = createVector("burn", ["ann", "1"]);
  const member = { kind: "resource_member" };

  test.each([
    [{ kind: "conservation", resource: "balances" }, ["custom"]],
    [{ kind: "conservation", resource: "allowances" }, []],
    [{ kind: "monotonic", resource: "balances", direction: "non_decreasing" }, ["custom"]],
    [{ kind: "monotonic", resource: "balances", direction: "non_increasing" }, []],
    [{ kind: "monotonic", resource: "allowances", direction: "non_decreasing" }, []],
    [
      {
        kind: "bounds",
        resource: "balances",
        predicate: { kind: "one_of", value: member, allowed: [createLiteral(99), createLiteral(0)] },
      },
      ["custom/1"],
    ],
    [
      { kind: "predicate", predicate: createInfixComparison(createRead("decimals"), "less_than", createLiteral(7)) },
      ["custom"],
    ],
    [{ kind: "state_unchanged" }, ["custom/balance/ann"]],
    [{ kind: "authorization_blocks_mutation" }, []],
    [{ ...alwaysViolated, scope: { methods: ["transfer", "burn"], outcomes: ["success"] } }, ["custom"]],
    [{ ...alwaysViolated, scope: { methods: ["transfer"], outcomes: ["success"] } }, []],
    [{ ...alwaysViolated, scope: { methods: ["burn"], outcomes: ["failure"] } }, []],
  ])("on a burn, %j fails %j", (invariant, ids) => {
    expect(getFailedChecks(burn, addInvariant(invariant))).toEqual(ids.map((id) => `invariant ${id}`));
  });

  test.each([{ kind: "conservation" }, { kind: "monotonic", direction: "non_increasing" }])(
    "an increase violates %j",
    (invariant) => {
      const options = addInvariant({ ...invariant, resource: "allowances" });
      expect(getFailedChecks(createVector("approve", ["ann", "cat", "31", 70]), options)).toEqual(["invariant custom"]);
    },
  );

  test("a set is an error if a member cannot be read or the profile has no read method for it", () => {
    const getErrorChecks = (options) => getCheckNames(evaluateVector(burn, options), "error");
    const methods = SEP41_PROFILE.methods.filter(({ id }) => id !== "allowance");
    expect(getErrorChecks(overrideTranscript(["after", 3], createRejectedResult()))).toEqual([
      "invariant allowances-non-negative",
    ]);
    expect(getErrorChecks({ profile: { ...SEP41_PROFILE, methods } })).toEqual(["invariant allowances-non-negative"]);
  });

  test("an out-of-scope invariant that a vector or rule references is checked exactly once", () => {
    const { profile } = addInvariant({ ...alwaysViolated, scope: { methods: ["name"], outcomes: ["success"] } });
    const ruleOptions = overrideProfile(
      "behaviors",
      "transfer-moves-exact-amount",
      { invariants: ["custom"] },
      profile,
    );
    expect(getFailedChecks(createTransfer({ invariants: ["custom"] }), { profile })).toEqual(["invariant custom"]);
    expect(getFailedChecks(createTransfer(), ruleOptions)).toEqual(["invariant custom"]);
    expect(getFailedChecks(createTransfer({ invariants: ["custom"] }), ruleOptions)).toEqual(["invariant custom"]);
  });

  test("a violated warning invariant passes, but its evaluation error is still an error", () => {
    const verdict = evaluateVector(burn, addInvariant({ ...alwaysViolated, severity: "warning" }));
    expect([verdict.kind, getCheckNames(verdict, "warning")]).toEqual(["pass", ["invariant custom"]]);
    const unknownSet = addInvariant({ ...alwaysViolated, kind: "bounds", resource: "supply", severity: "warning" });
    expect(getCheckNames(evaluateVector(burn, unknownSet), "error")).toEqual(["invariant custom"]);
  });

  test("a snapshot excludes allowances that the profile cannot read", () => {
    const verdict = evaluateVector(
      createOverdraft(),
      overrideProfile("methods", "allowance", { mutability: "mutating" }),
    );
    expect(verdict.kind).toBe("pass");
  });
});
