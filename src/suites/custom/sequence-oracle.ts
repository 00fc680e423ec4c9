/** Extends the oracle of a custom suite to the outputs of call sequences. */

import { type CallRecord, type SequenceStatus, splitStatus } from "../../../generators/calls/execute.ts";
import { type CallSequence, SELF_RESULT } from "../../../generators/calls/references.ts";
import { UsageError } from "../../core/errors.ts";
import { isObject, type Json } from "../../core/json.ts";
import type { Oracle } from "../../core/suite.ts";
import {
  createFailure,
  type Execution,
  type Failure,
  NO_OUTPUT_REASON,
  REJECTED_REASON,
  type Verdict,
} from "../../core/verdict.ts";
import type { SuiteDefinition } from "../define.ts";

function splitExecution<Type extends Execution>(execution: Type): { execution: Type; status?: SequenceStatus } {
  if (execution.status !== "returned") return { execution };
  const { records, status } = splitStatus(execution.output);
  return { execution: status ? { ...execution, output: records } : execution, status };
}

function describeMissingMethod(method: string): string {
  return `has no method "${method}". For a property, name it "get ${method}"`;
}

function createViolationFailure({ calls }: CallSequence, callCount: number, { violation }: SequenceStatus): Failure {
  const method = calls[callCount - 1]?.method;
  const moment = method === undefined ? "construction" : `call ${callCount}, ${method}`;
  const detail = violation?.message === undefined ? "." : `: ${violation.message.split("\n")[0]}`;
  const cause = [method ?? "constructor", violation?.cause].filter(Boolean).join(", ");
  return createFailure("invariant", cause, () => `The invariant does not hold after ${moment}${detail}`);
}

/**
 * Returns the reason that a passing sequence checked no result, or undefined if it checked one. A run with only such
 * sequences is inconclusive.
 */
function getEmptyPassReason(records: readonly CallRecord[], hasReference: boolean): string | undefined {
  let reason = REJECTED_REASON;
  for (const record of records) {
    const [result] = Object.values(record);
    if (isObject(result) && ("$Threw" in result || "$Skipped" in result)) continue;
    if (!hasReference || (result !== undefined && result !== SELF_RESULT)) return undefined;
    reason = NO_OUTPUT_REASON;
  }
  return reason;
}

/**
 * Keeps only the differences of the first call that differs. After the instances diverge, later differences do not
 * identify the bug.
 */
function keepFirstCall(verdict: Verdict): Verdict {
  if (verdict.kind !== "fail" || !verdict.getDifferences) return verdict;
  const { getDifferences, ignoreDifferences } = verdict;
  return {
    ...verdict,
    getDifferences: () => getDifferences().filter(({ path }, _, [first]) => path[0] === first.path[0]),
    ignoreDifferences: ignoreDifferences && ((predicate) => keepFirstCall(ignoreDifferences(predicate))),
  };
}

export function createSequenceOracle<Expected>(
  oracle: Oracle<Json, Expected>,
  { name: suite, property, stateful }: SuiteDefinition,
  hasReference: boolean,
): Oracle<Json, Expected> {
  return {
    ...oracle,
    computeExpected(input, providedReference) {
      const { execution: reference, status } = providedReference ? splitExecution(providedReference) : {};
      if (status?.missingMethod !== undefined)
        throw new UsageError(`Suite ${suite}: the reference ${describeMissingMethod(status.missingMethod)}.`);
      return oracle.computeExpected(input, reference);
    },
    evaluateExecution(input, callResult, expected) {
      const { execution, status } = splitExecution(callResult);
      if (status?.missingMethod !== undefined) {
        const description = describeMissingMethod(status.missingMethod);
        if (!hasReference) throw new UsageError(`Suite ${suite}: a subject ${description}.`);
        return createFailure("missing-method", status.missingMethod, () => `The subject ${description}.`);
      }
      if (status?.violation && execution.status === "returned")
        return createViolationFailure(input as CallSequence, (execution.output as unknown[]).length, status);
      const verdict = keepFirstCall(oracle.evaluateExecution(input, execution, expected));
      if (verdict.kind !== "pass" || execution.status !== "returned" || property || stateful?.invariant) return verdict;
      const reason = getEmptyPassReason(execution.output as CallRecord[], hasReference);
      return reason === undefined ? verdict : { kind: "pass", reason };
    },
  };
}
