import { describe, expect, test } from "vitest";
import { predicateOracle } from "../../../oracles/estamora/oracle.ts";
import { evaluateModelCase } from "../../../oracles/estamora/predicates.ts";
import { compareValues, toModelValue } from "../../../oracles/estamora/values.ts";
import {
  createActor,
  createAllowanceExpiry,
  createArithmetic,
  createDelta,
  createEquality,
  createField,
  createInput,
  createLiteral,
  createRead,
  createResourceMember,
  createSum,
} from "../../../src/contracts/estamora/builders.ts";
import { stringifyJson } from "../../../src/core/json-text.ts";
import { RULES } from "../../support/predicate-rules.ts";
import { createPredicateCase } from "../../support/predicate-worlds.ts";

const zero = createLiteral(0);
const evaluateZeroComparison = (expr, changes?) =>
  evaluateModelCase(createPredicateCase(createEquality(expr, zero), changes));

describe("the model", () => {
  test.each(Object.keys(RULES))("implements the rules for %s", (topic) => {
    for (const { input, outcome } of RULES[topic])
      expect(evaluateModelCase(input).type, stringifyJson(input.predicate)).toBe(outcome);
  });

  test.each([
    ["depth", createInput("loop")],
    ["unknown-input", createArithmetic("/", createLiteral("x"), zero, createInput("other"), createResourceMember())],
    ["no-member", createRead("balance", createResourceMember())],
    ["signature", createRead("balance")],
    ["signature", createRead("allowance")],
    ["signature", createRead("yes", zero)],
    ["unknown-method", createField(createRead("other"), "size")],
    ["unknown-set", createAllowanceExpiry(createSum("supply"), zero)],
    ["no-field", createField(zero, "size")],
    ["not-an-address", createAllowanceExpiry(zero, createActor("bob"))],
    ["not-an-integer", createArithmetic("/", createLiteral(1), zero, createLiteral("x"))],
    ["zero-divisor", createArithmetic("/", createLiteral(1), zero)],
    ["overflow", createArithmetic("+", createRead("max"), createLiteral(1))],
  ])("reports the first error: %s", (reason, expr) => {
    expect(evaluateZeroComparison(expr, { inputs: { loop: createInput("loop") } })).toEqual({ type: "error", reason });
  });

  test.each([
    ["not-an-integer", createDelta(createLiteral("x"), "increase", createResourceMember())],
    ["not-an-integer", createDelta(zero, "increase", createLiteral("x"))],
    ["no-member", createDelta(zero, "increase", createResourceMember())],
  ])("reports the first error of a delta: %s", (reason, predicate) => {
    expect(evaluateModelCase(createPredicateCase(predicate))).toEqual({ type: "error", reason });
  });

  test.each([
    ["integers", { text: "1" }, { integer: "2" }],
    ["booleans", { text: "true" }, { text: "false" }],
    ["text", { text: "1" }, { address: "bob" }],
    ["absent", null, null],
    ["incomparable", { sequence: [] }, null],
  ])("reports the rule that orders two values: %s", (rule, left, right) => {
    expect(compareValues(toModelValue(left), toModelValue(right)).rule).toBe(rule);
  });

  test("is undecided and terminates if inputs expand exponentially", () => {
    const createFanOut = (level) =>
      createArithmetic("*", ...Array(30).fill(level === 9 ? createLiteral(1) : createInput(`i${level + 1}`)));
    const inputs = Object.fromEntries(Array.from({ length: 10 }, (_, level) => [`i${level}`, createFanOut(level)]));

    expect(evaluateZeroComparison(createInput("i0"), { inputs })).toEqual({
      type: "undecided",
      reason: "too-much-work",
    });
  });

  test("counts the members of a sum toward the step limit", () => {
    const balances = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`a${index}`, "0"]));
    const after = { ...createPredicateCase(createEquality(zero, zero)).after, balances };
    const evaluateSums = (count) =>
      evaluateZeroComparison(createArithmetic("+", ...Array(count).fill(createSum("balances"))), { after }).type;

    expect([evaluateSums(10), evaluateSums(300)]).toEqual(["held", "undecided"]);
  });

  test("is undecided only for a number with two shortest representations", () => {
    expect(evaluateZeroComparison(createLiteral(2 ** 50 + 0.25))).toEqual({
      type: "undecided",
      reason: "rounding-tie",
    });
    for (const number of [2 ** 50 + 0.5, 0.1, 0.15, 0.7])
      expect(evaluateZeroComparison(createLiteral(number)).type).toBe("violated");
  });
});

describe("the oracle", () => {
  const getVerdict = (left, callResult) => {
    const input = createPredicateCase(createEquality(left, zero));
    const verdict = predicateOracle.evaluateExecution(input, callResult, predicateOracle.computeExpected(input));
    return verdict.kind === "fail" ? [verdict.failure, verdict.cause, verdict.getExplanation()] : verdict;
  };
  const createOutput = (value) => ({ status: "returned", output: value });

  test("passes the correct outcome", () => {
    expect(getVerdict(zero, createOutput("held"))).toEqual({ kind: "pass" });
    expect(getVerdict(createResourceMember(), createOutput("error"))).toEqual({ kind: "pass" });
  });

  test.each(["violated", "error"])("fails %s for a predicate that is held", (incorrectOutcome) => {
    expect(getVerdict(zero, createOutput(incorrectOutcome))).toEqual([
      "wrong-outcome",
      "equal",
      `The predicate is held, but the subject returned "${incorrectOutcome}".`,
    ]);
  });

  test("fails held for an error", () => {
    expect(getVerdict(createResourceMember(), createOutput("held"))[0]).toBe("wrong-outcome");
  });

  test("does not accept an exception as the error outcome", () => {
    expect(
      getVerdict(createResourceMember(), { status: "threw", error: { message: "oops", cause: "TypeError" } }),
    ).toEqual(["refusal", "TypeError", "The predicate evaluates to an error (no-member), but the subject threw: oops"]);
  });

  test.each([true, "HELD", undefined, { outcome: "held" }])("reports %j as malformed", (value) => {
    expect(getVerdict(zero, createOutput(value))).toEqual([
      "malformed",
      "",
      'The output must be "held", "violated" or "error".',
    ]);
  });

  test("never passes a case that the model cannot decide", () => {
    expect(getVerdict(createLiteral(2 ** 50 + 0.25), createOutput("undecided"))).toEqual({
      kind: "undecided",
      reason: "rounding-tie",
    });
  });

  test("formats only the outcome", () => {
    expect(predicateOracle.serializeExpected({ type: "error", reason: "depth" })).toEqual({ outcome: "error" });
    expect(predicateOracle.serializeExpected({ type: "undecided", reason: "rounding-tie" })).toEqual({
      undecided: "rounding-tie",
    });
  });
});
