/** The oracle for a subject that accepts or rejects a value. */
import { type Json, toPointer } from "../../src/core/json.ts";
import type { Oracle } from "../../src/core/suite.ts";
import { type CallResult, createFailure, getTopFrameCause, PASS, type Verdict } from "../../src/core/verdict.ts";
import { isUnsupportedBigint, UNSUPPORTED_BIGINT } from "../differential/big-integers.ts";
import { getRuleName, type Violation, type ViolationFinder } from "./violations.ts";

export const WRONGLY_ACCEPTED = "wrongly-accepted";
export const WRONGLY_REJECTED = "wrongly-rejected";

/**
 * In an explanation, the result of `describeDetails` follows `caseName`. It should add facts that are not obvious from
 * the input.
 */
export function createAcceptanceOracle(
  caseName: string,
  findViolations: ViolationFinder,
  describeDetails?: (input: Json) => string,
): Oracle<Json, readonly Violation[]> {
  return {
    computeExpected: (input) => findViolations(input),
    evaluateExecution: (input, callResult, violations) =>
      isUnsupportedBigint(input, callResult)
        ? UNSUPPORTED_BIGINT
        : evaluateResult(() => caseName + (describeDetails?.(input) ?? ""), callResult, violations),
    serializeExpected: (violations) => ({ valid: violations.length === 0 }),
  };
}

function evaluateResult(describeCase: () => string, callResult: CallResult, violations: readonly Violation[]): Verdict {
  if (callResult.status === "threw") {
    return createFailure(
      "refusal",
      getTopFrameCause(callResult.error),
      () => `It threw instead of returning ${violations.length === 0}: ${callResult.error.message}`,
    );
  }
  const { output } = callResult;
  if (typeof output !== "boolean") {
    return createFailure(
      "malformed",
      "not a boolean",
      () => `Its output is of type ${typeof output}, not true or false.`,
    );
  }
  if (output === (violations.length === 0)) return PASS;
  if (!output) return createFailure(WRONGLY_REJECTED, "", () => `It rejected a valid ${describeCase()}.`);
  const [violation] = violations;
  return createFailure(
    WRONGLY_ACCEPTED,
    getRuleName(violation),
    () => `It accepted an invalid ${describeCase()}, which violates ${describeViolation(violation)}.`,
  );
}

function describeViolation(violation: Violation): string {
  const key = violation.key === undefined ? "" : ` by the key ${JSON.stringify(violation.key)}`;
  const location = violation.path.length === 0 ? "" : ` at ${JSON.stringify(toPointer(violation.path))}`;
  return `the rule "${getRuleName(violation)}"${location}${key}`;
}
