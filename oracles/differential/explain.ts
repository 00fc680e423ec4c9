/** Formats the explanation of a difference between two executions. */
import { toPointer } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { createSnapshot } from "../../src/core/snapshot.ts";
import type { CallResult, Difference, ErrorInfo } from "../../src/core/verdict.ts";

const DISPLAY_LENGTH_MAX = 80;

function formatValue(value: unknown): string {
  return value === undefined ? "nothing" : stringifyJson(createSnapshot(value));
}

/**
 * Returns both values, truncated. Long values with a common prefix are shown from just before their first difference.
 */
function formatDifference({ expected, observed }: Difference): string[] {
  const strings = [expected, observed].map(formatValue);
  let commonPrefixLength = 0;
  while (commonPrefixLength < strings[0].length && strings[0][commonPrefixLength] === strings[1][commonPrefixLength])
    commonPrefixLength++;
  const start = commonPrefixLength < DISPLAY_LENGTH_MAX ? 0 : commonPrefixLength - DISPLAY_LENGTH_MAX / 4;
  const end = start + DISPLAY_LENGTH_MAX;
  return strings.map((text) => `${start > 0 ? "…" : ""}${text.slice(start, end)}${text.length > end ? "…" : ""}`);
}

/** `peer` is the name of the subject that serves as the reference, if there is no oracle. */
export function explainDifference(difference: Difference, peer: string | undefined): string {
  const [expected, observed] = formatDifference(difference);
  const location = difference.path.length > 0 ? ` at ${toPointer(difference.path)}` : "";
  return peer
    ? `The outputs differ${location}: ${peer} gives ${expected}, the other ${observed}. Without an oracle, either may be wrong.`
    : `The output${location} is ${observed}, and the reference's is ${expected}.`;
}

export function formatError({ className, message }: ErrorInfo): string {
  return className === undefined ? message : `${className}: ${message}`;
}

function describeResult(result: CallResult): string {
  if (result.status === "threw") return `rejects the case (${formatError(result.error)})`;
  return result.httpStatus === undefined ? "returns an output" : `responds with HTTP ${result.httpStatus}`;
}

/** Explains results that differ in their status or in the class of their errors. */
export function explainResults(actual: CallResult, reference: CallResult, peer: string | undefined): string {
  return `${peer ?? "The reference"} ${describeResult(reference)}, and the ${peer ? "other" : "subject"} ${describeResult(actual)}.`;
}
