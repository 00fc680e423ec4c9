import { join } from "node:path";
import { expect, test } from "vitest";
import { Refusal } from "../../../src/contracts/estamora/token-object.ts";
import { parseDocuments } from "../../../src/files/documents.ts";
import { fuzz } from "../../../src/fuzz.ts";
import { SEP41_INTERFACE, SoundToken } from "../../../src/suites/vectors/subjects/reference-token.ts";
import { adoptToken } from "../../../src/suites/vectors/subjects/token.ts";
import createVectorsSuite from "../../../src/suites/vectors/suite.ts";
import { createProject } from "../../support/cli.ts";
import { createVector } from "../../support/estamora.ts";
import { findBugs, memoizeSuite } from "../../support/planted-bugs.ts";
import { evaluateSubject, generateCases } from "../../support/suites.ts";

const suite = memoizeSuite(createVectorsSuite({}));
const sequences = [...generateCases(suite, 500)].map((generated) => generated.case).filter((input) => input.calls);
const runReferenceToken = adoptToken(SoundToken);

class SpendResetsExpiry extends SoundToken {
  spend(from, spender, amount) {
    super.spend(from, spender, amount);
    this.setGrant(from, spender, { ...this.grant(from, spender), liveUntilLedger: 2 ** 32 - 1 });
  }
}

test("generated sequences are within the host's limits, and the reference token has no finding on them", () => {
  expect(sequences).toHaveLength(25);
  for (const sequence of sequences) {
    expect(suite.shrinking.codec.decode(sequence)).toBe(sequence);
    expect(evaluateSubject(suite, runReferenceToken, sequence).kind).toMatch(/pass|excused/);
  }
});

test("a spend that resets an expiry shrinks to two calls, and the last one is exported as a vector", async () => {
  const findings = await findBugs(suite, adoptToken(SpendResetsExpiry), [500]);
  const [{ case: input, explanation }] = findings.filter((finding) => finding.case.calls);
  const file = suite.exportFinding({ id: "0a1b", input, explanation });
  const [{ value: vector }] = parseDocuments(file.text, file.name);

  expect(suite.formatCase(input).split("\n")).toEqual([
    "At ledger 1, alice has allowed bob 1 until ledger 1.",
    "1. At ledger 1, transfer_from(spender: bob, from: alice, to: carol, amount: 0) is signed by bob.",
    "2. At ledger 2, allowance(from: alice, spender: bob) is signed by nobody.",
    "It must return 0, change nothing and emit no event.",
  ]);
  expect(vector.rationale).toContain("transfer_from(spender: bob");
  expect(suite.validateCase(vector)).toBeUndefined();
  expect(evaluateSubject(suite, runReferenceToken, vector).kind).toBe("pass");
});

test("a failed event check does not mask a wrong state later in a sequence", () => {
  const run = adoptToken(
    class extends SpendResetsExpiry {
      emit() {}
    },
  );

  expect(sequences.map((sequence) => evaluateSubject(suite, run, sequence).failure)).toContain("wrong-read");
});

test.each([
  [
    "a function receives no sequence",
    {},
    (record) => (scenario) => record(scenario) ?? runReferenceToken(scenario),
    [],
  ],
  [
    "a function receives them on request",
    { sequences: true },
    (record) => (scenario) => record(scenario) ?? runReferenceToken(scenario),
    [false, true],
  ],
])("%s", async (_, settings, createSubject, expectedAdvances) => {
  const advances = new Set();
  const recordScenario = ({ ledger, steps }) =>
    void (steps && advances.add(steps.at(-1).ledger.sequence > ledger.sequence));
  const directory = createProject({ "quarrel.json": JSON.stringify({ settings: { vectors: settings } }) });
  const options = { runs: 300, seed: 1, fixtures: directory, config: join(directory, "quarrel.json") };

  expect((await fuzz("vectors", { ...options, subjects: { token: createSubject(recordScenario) } })).findings).toEqual(
    [],
  );
  expect(advances).toEqual(new Set(expectedAdvances));
});

test("a token without setLedger receives only sequences on one ledger", () => {
  const run = adoptToken(Object.assign(new SoundToken(), { setLedger: undefined }));
  const { supportsCase } = suite.getSubjectTraits({ run });
  const isUndecidedVerdict = (sequence) => evaluateSubject(suite, run, sequence).kind === "undecided";

  expect(new Set(sequences.map(supportsCase))).toEqual(new Set([true, false]));
  expect(sequences.filter(isUndecidedVerdict)).toEqual(sequences.filter((sequence) => !supportsCase(sequence)));
});

test("a token may reject a spend of 0 without an allowance, but not one with an allowance", () => {
  const run = adoptToken(
    class extends SoundToken {
      spend(from, spender, amount) {
        if (amount === 0n) throw new Refusal("insufficient_allowance");
        super.spend(from, spender, amount);
      }
    },
  );
  const verdicts = ["0", "1"].map((amount) => {
    const allowances = [{ from: "alice", spender: "bob", amount, live_until_ledger: 2 }];
    const args = { spender: "bob", from: "alice", amount: "0" };
    const scenario = { method: "burn-from", args, signers: ["bob"], ledger: 1, balances: {}, allowances };
    return evaluateSubject(suite, run, suite.shrinking.codec.decode(scenario)).kind;
  });

  expect(verdicts).toEqual(["excused", "fail"]);
});

test.each([
  ["0.3", "pass"],
  ["0.4.1", "fail"],
  [undefined, "fail"],
])("a plain recipient address in SEP-41 version %s is a %s", (sep41Version, kind) => {
  const transfer = { args: ["address", "address", "i128"], returns: "void" };
  const token = Object.assign(new SoundToken(), { sep41Version, interface: { ...SEP41_INTERFACE, transfer } });

  expect(evaluateSubject(suite, adoptToken(token), createVector("decimals", [])).kind).toBe(kind);
});

const createCall = (method, args, ledger = 5) => ({ method, arguments: [args, { ledger, signers: [] }] });

test.each([
  [[], ["calls"], "at least 1"],
  [[createCall("mint", {})], ["calls", 0, "method"], "must be one of"],
  [[createCall("burn", { from: "alice" })], ["calls", 0, "arguments", 0], "lacks the field amount"],
  [[createCall("name", {}, 4)], ["calls"], "must not decrease the ledger"],
])("rejects the calls %j", (calls, path, reason) => {
  const sequence = { constructorArguments: [{ ledger: 5, balances: {}, allowances: [] }], calls };

  expect(suite.validateCase(sequence)).toEqual({ path, reason: expect.stringContaining(reason) });
});
