/** The oracle of the `predicates` suite. */
import type { PredicateCase } from "../../src/contracts/estamora/expressions.ts";
import { validatePredicate, validateValueExpr } from "../../src/contracts/estamora/vector-shape.ts";
import type { Json } from "../../src/core/json.ts";
import type { Oracle } from "../../src/core/suite.ts";
import { type CallResult, createFailure, getTopFrameCause, PASS, type Verdict } from "../../src/core/verdict.ts";
import { isAbort } from "./expressions.ts";
import { evaluateModelCase, type ModelOutcome } from "./predicates.ts";

const OUTCOMES: readonly unknown[] = ["held", "violated", "error"];

function describeOutcome(outcome: ModelOutcome): string {
  return isAbort(outcome) ? `evaluates to an error (${outcome.reason})` : `is ${outcome.type}`;
}

function evaluateResult({ predicate }: PredicateCase, callResult: CallResult, expected: ModelOutcome): Verdict {
  if (expected.type === "undecided") return { kind: "undecided", reason: expected.reason };
  if (callResult.status === "threw") {
    return createFailure(
      "refusal",
      getTopFrameCause(callResult.error),
      () => `The predicate ${describeOutcome(expected)}, but the subject threw: ${callResult.error.message}`,
    );
  }
  const { output } = callResult;
  if (output === expected.type) return PASS;
  if (!OUTCOMES.includes(output)) {
    return createFailure("malformed", "", () => 'The output must be "held", "violated" or "error".');
  }
  return createFailure(
    "wrong-outcome",
    predicate.kind,
    () => `The predicate ${describeOutcome(expected)}, but the subject returned "${output}".`,
  );
}

function formatExpected(expected: ModelOutcome): Json {
  return expected.type === "undecided" ? { undecided: expected.reason } : { outcome: expected.type };
}

export const predicateOracle: Oracle<PredicateCase, ModelOutcome> = {
  computeExpected: evaluateModelCase,
  evaluateExecution: evaluateResult,
  serializeExpected: formatExpected,
};

const BEYOND_SCHEMA: Verdict = { kind: "excused", reason: "the published schema forbids the predicate" };

/** Like `predicateOracle`, but allows any result for a case that the published schema forbids. */
export const schemaPredicateOracle: Oracle<PredicateCase, ModelOutcome> = {
  ...predicateOracle,
  evaluateExecution(input, callResult, expected) {
    const verdict = evaluateResult(input, callResult, expected);
    const isForbiddenCase = (): boolean =>
      Boolean(validatePredicate(input.predicate)) ||
      Object.values(input.inputs).some((expr) => validateValueExpr(expr));
    return verdict.kind === "fail" && isForbiddenCase() ? BEYOND_SCHEMA : verdict;
  },
};
