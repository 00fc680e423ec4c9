/** Matches failures against the differences that a suite declares as intended. */
import { getErrorMessage } from "../../src/core/errors.ts";
import { cloneJson, type Json } from "../../src/core/json.ts";
import type { CallResult, Failure, Verdict } from "../../src/core/verdict.ts";
import { copyOutput } from "./copy.ts";

export type KnownDifferences = Readonly<Record<string, (input: Json, actual: unknown, expected: unknown) => unknown>>;

function toArgument(result: CallResult | undefined): unknown {
  if (result?.status !== "threw") return copyOutput(result?.output, "share");
  const { message, className = "Error" } = result.error;
  return Object.assign(new Error(message), { name: className, status: result.httpStatus });
}

/**
 * Returns an excused verdict if a predicate of `knownDifferences` returns true, and otherwise `failure`. A crash is
 * never excused.
 */
export function applyKnownDifferences(
  knownDifferences: KnownDifferences,
  failure: Failure,
  input: Json,
  actual: CallResult,
  reference: CallResult | undefined,
): Verdict {
  if (actual.status === "threw" && actual.error.isProgrammingError) return failure;
  let remark = "";
  for (const [name, predicate] of Object.entries(knownDifferences)) {
    try {
      const result = predicate(cloneJson(input), toArgument(actual), toArgument(reference));
      if (result && !(result instanceof Promise)) return { kind: "excused", reason: `known difference ${name}` };
    } catch (thrown) {
      // The predicate may receive a wrong output of any structure, so its exception is not a usage error.
      remark ||= ` knownDifferences.${name} threw: ${getErrorMessage(thrown).split("\n")[0]}`;
    }
  }
  return remark === "" ? failure : { ...failure, getExplanation: () => `${failure.getExplanation()}${remark}` };
}
