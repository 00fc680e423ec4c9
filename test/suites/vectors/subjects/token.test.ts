import { expect, test } from "vitest";
import { I128_MAX } from "../../../../src/contracts/estamora/expressions.ts";
import { SEP41_PROFILE } from "../../../../src/contracts/estamora/sep41.ts";
import { createPlan } from "../../../../src/evaluators/vectors/plan.ts";
import { SoundToken } from "../../../../src/suites/vectors/subjects/reference-token.ts";
import { adoptToken, playScenario } from "../../../../src/suites/vectors/subjects/token.ts";
import { createVector, evaluateVector } from "../../../support/estamora.ts";
import * as faulty from "../../../support/faulty-tokens.mjs";
import { SAMPLE_VECTORS } from "../../../support/sample-vectors.ts";

const getScenario = (vector) => createPlan(vector, SEP41_PROFILE).scenario;
const scenario = getScenario(SAMPLE_VECTORS.decimals);
const getCallResult = (call) => playScenario(Object.assign(new SoundToken(), { call }), scenario).call;

test("an async token produces the same transcripts", async () => {
  const referenceToken = new SoundToken();
  const asyncToken = { interface: referenceToken.interface };
  for (const name of ["seed", "call", "read", "events"])
    asyncToken[name] = async (...args) => referenceToken[name](...args);
  for (const item of Object.values(SAMPLE_VECTORS).map(getScenario)) {
    expect(await playScenario(asyncToken, item)).toEqual(playScenario(new SoundToken(), item));
  }
});

test("converts JavaScript values to tagged values", () => {
  const record = Object.fromEntries([["__proto__", 1n]]);
  expect(getCallResult(() => [undefined, null, 2, "x", false, record, new Map([["a", []]])]).value).toEqual({
    sequence: [
      null,
      null,
      { integer: "2" },
      { text: "x" },
      { bool: false },
      { record: Object.fromEntries([["__proto__", { integer: "1" }]]) },
      { record: { a: { sequence: [] } } },
    ],
  });
});

test.each([
  [undefined, {}],
  ["no", { message: "no" }],
  [
    Object.assign(new Error("short"), { reason: "expired", errorCode: 9 }),
    { message: "short", reason: "expired", error_code: "9" },
  ],
])("throwing %s produces a refused result", (thrown, expectedFields) => {
  const call = () => {
    throw thrown;
  };
  expect(getCallResult(call)).toStrictEqual({ kind: "refused", ...expectedFields });
});

test("a module may export a token, its class, or a function of the scenario", () => {
  const transcript = playScenario(new SoundToken(), scenario);
  for (const exported of [new SoundToken(), SoundToken, () => transcript]) {
    expect(adoptToken(exported)(scenario)).toEqual(transcript);
  }
});

test.each([
  [undefined, "seed"],
  [{ seed() {}, call() {}, read() {} }, "events"],
  [{ seed() {}, call() {}, read() {}, events() {} }, "interface"],
])("rejects %o as a token", (exported, missingMember) =>
  expect(() => adoptToken(exported)).toThrow(`has no ${missingMember}.`),
);

test("the reference token rejects a credit that overflows i128, and rolls back the debit", () => {
  const vector = createVector("transfer", ["ann", "ben", "1"], {
    fixtures: { balances: { ann: "1", ben: String(I128_MAX) } },
  });
  const { call, before, after } = playScenario(new SoundToken(), getScenario(vector));
  expect([call.reason, after]).toEqual(["arithmetic_overflow", before]);
});

test("the reference token rejects a method that is not in its interface", () => {
  const { call } = playScenario(new SoundToken(), { ...scenario, call: { method: "seed", args: [], signers: [] } });
  expect(call.reason).toBe("unsupported_operation");
});

const EXPECTED_FINDINGS = {
  SkipsAuthorization: "wrong-authorization|transfer",
  OmitsEvent: "wrong-event|transfer: count",
  DoubleEmits: "wrong-event|transfer: count",
  WrongEventAmount: "wrong-event|transfer: data",
  WrongCreditAmount: "wrong-state|transfer: balance",
  AllowsOverdraft: "wrong-acceptance|transfer: insufficient_balance",
  MissingDecimals: "wrong-interface|decimals",
  SelfTransferMints: "wrong-state|transfer: balance",
  ExpiresOneLedgerEarly: "refusal|transfer-from",
  RefusesLateRevocation: "refusal|approve",
  RevivesLapsedAllowance: "wrong-state|approve: allowance",
  ComparesAsDoubles: "wrong-acceptance|burn: insufficient_balance",
  KeepsExhaustedAllowance: "wrong-state|burn-from: allowance",
  ZeroNeedsNoSignature: "wrong-authorization|transfer-from",
  HolderNeedsNoAllowance: "wrong-acceptance|transfer-from: insufficient_allowance",
};

test.each(Object.entries(faulty))("%s has the same failure kind and cause on every failing vector", (name, token) => {
  const vectors = [...Object.values(SAMPLE_VECTORS), createVector("transfer", ["ann", "ann", "1"])];
  const failures = vectors.map((vector) => evaluateVector(vector, { token })).filter(({ kind }) => kind === "fail");
  expect([...new Set(failures.map(({ failure, cause }) => `${failure}|${cause}`))]).toEqual([EXPECTED_FINDINGS[name]]);
});
