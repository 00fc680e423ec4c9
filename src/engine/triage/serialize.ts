/** Converts case results to the serializable data that a worker returns. */
import type { Json } from "../../core/json.ts";
import { formatSignature, type Signature } from "../../core/signature.ts";
import { createSnapshot } from "../../core/snapshot.ts";
import type { AnySuite } from "../../core/suite.ts";
import { type Execution, type Failure, STORED_STATUS_NAMES, type Verdict } from "../../core/verdict.ts";
import type { CaseResult } from "../harness.ts";
import type { SerializedFailure, SerializedNonFailure } from "../workers/tasks.ts";

/** Returns `execution` in the form of a fixture's `observed`. */
export function serializeExecution(execution: Execution): Json {
  return {
    [STORED_STATUS_NAMES[execution.status]]:
      execution.status === "returned" ? createSnapshot(execution.output) : execution.error.message,
  };
}

export function serializeFailure(
  suite: AnySuite,
  { testCase, execution, verdict }: CaseResult<Failure>,
  evidence: Signature,
): SerializedFailure {
  return {
    verdict: "fail",
    kind: verdict.failure,
    signature: formatSignature(evidence),
    evidence,
    explanation: verdict.getExplanation(),
    expected: suite.oracle.serializeExpected(testCase.expected),
    observed: serializeExecution(execution),
    stack: execution.status === "returned" ? undefined : execution.error.stack,
    details: verdict.details,
  };
}

export function serializeNonFailure({ verdict }: CaseResult): SerializedNonFailure {
  const { kind, details } = verdict as Exclude<Verdict, Failure>;
  return { verdict: kind, reason: "reason" in verdict ? verdict.reason : undefined, details };
}
