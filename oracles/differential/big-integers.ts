import { type Json, listNodes } from "../../src/core/json.ts";
import type { Execution, Verdict } from "../../src/core/verdict.ts";

export const UNSUPPORTED_BIGINT: Verdict = {
  kind: "undecided",
  reason: "a TypeError on an integer that is passed as a bigint",
};

/**
 * Returns true if `execution` threw a `TypeError` and `input` has an untagged bigint. An integer that a double would
 * round is passed as a bigint, which code written for `JSON.parse` does not expect. A tagged bigint does not count,
 * because the suite declares it.
 */
export function isUnsupportedBigint(input: Json, execution: Execution | undefined): boolean {
  if (execution?.status !== "threw" || execution.error.className !== "TypeError") return false;
  return listNodes(input).some(
    ({ path, value }) => typeof value === "bigint" && !path.some((segment) => String(segment).startsWith("$Big")),
  );
}
