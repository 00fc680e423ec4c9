/** Converts the evaluation of a vector to a verdict on the token, with one failure kind and cause per bug. */
import type { Transcript } from "../../contracts/estamora/token.ts";
import { AUTHORIZATION_CATEGORIES } from "../../contracts/estamora/vector.ts";
import type { Json } from "../../core/json.ts";
import { type CallResult, createFailure, type Failure, getTopFrameCause, type Verdict } from "../../core/verdict.ts";
import { type Check, type CheckDetails, SYMPTOMS } from "./checks.ts";
import { getExpectedCategories } from "./dimensions/failure.ts";
import { evaluateTranscript } from "./evaluate.ts";
import {
  formatFailure,
  formatMalformedTranscript,
  formatTokenError,
  getExcuseReason,
  toVectorReport,
  VERDICT_REASONS,
} from "./messages.ts";
import { findExpressions } from "./nodes.ts";
import type { Plan, UnboundPlan } from "./plan.ts";

export function getVerdict(plan: Plan | UnboundPlan, callResult: CallResult): Verdict {
  if (plan.method === undefined) return { kind: "undecided", reason: VERDICT_REASONS.unbound };
  if (callResult.status === "threw")
    return createFailure("crash", getTopFrameCause(callResult.error), () => formatTokenError(callResult.error.message));
  const evaluation = evaluateTranscript(plan, callResult.output);
  if (evaluation.status === "skipped") {
    const reason = evaluation.isUnsupported ? evaluation.why : VERDICT_REASONS.skipped;
    return { kind: "undecided", reason, details: toVectorReport(evaluation) };
  }
  if (evaluation.status === "malformed")
    return createFailure("malformed", "", () => formatMalformedTranscript(evaluation.validationError));
  return {
    ...getChecksVerdict(plan, callResult.output as Transcript, evaluation.checks),
    // Computed lazily: a fuzzing run never reads `details`, and formatting costs more than evaluation.
    get details(): Json {
      return toVectorReport(evaluation);
    },
  };
}

/** A failed check fails the verdict, even if another check could not be evaluated. */
function getChecksVerdict(plan: Plan, transcript: Transcript, checks: readonly Check[]): Verdict {
  const failedChecks = checks.filter(({ status }) => status === "failed");
  if (failedChecks.length > 0) return createChecksFailure(plan, transcript, failedChecks);
  if (checks.some(({ status }) => status === "error")) return { kind: "undecided", reason: VERDICT_REASONS.error };
  const excusedCheck = checks.find(({ status }) => status === "excused");
  if (!excusedCheck) return { kind: "pass" };
  return { kind: "excused", reason: getExcuseReason(excusedCheck) };
}

/**
 * Returns true if the check's predicate reads allowances. The check must be a failed state check, which always has a
 * decision.
 */
function readsAllowances({ details }: Check): boolean {
  const { predicate } = (details as Extract<CheckDetails, { kind: "decision" }>).decision;
  const names = [
    ...findExpressions(predicate, "read").map(({ node }) => node.method),
    ...findExpressions(predicate, "sum").map(({ node }) => node.over),
  ];
  return names.includes("allowance") || names.includes("allowances");
}

/**
 * Returns true if a method is declared with the wrong types. That fails every vector, but causes no other check to
 * fail.
 */
function isDeclarationMismatch({ details }: Check): boolean {
  return details.kind === "signature" && details.observed !== undefined;
}

/**
 * Selects the same check for a bug regardless of which others fail: by symptom rank, then balances before allowances.
 */
function findRootCause(failedChecks: readonly Check[]): Check {
  const getRank = (check: Check): number =>
    isDeclarationMismatch(check) ? SYMPTOMS.length : SYMPTOMS.indexOf(check.name.symptom);
  const [first] = failedChecks.toSorted((left, right) => getRank(left) - getRank(right));
  if (first.name.symptom !== "state") return first;
  return failedChecks.find((check) => getRank(check) === getRank(first) && !readsAllowances(check)) ?? first;
}

function createChecksFailure(plan: Plan, transcript: Transcript, failedChecks: readonly Check[]): Failure {
  const rootCheck = findRootCause(failedChecks);
  const [kind, ...cause] = classifyFailure(plan, transcript, rootCheck);
  return createFailure(kind, cause.filter(Boolean).join(": "), () => formatFailure(rootCheck, failedChecks));
}

function classifyFailure(
  plan: Plan,
  { call }: Transcript,
  rootCheck: Check,
): [kind: string, ...cause: (string | undefined)[]] {
  const { id } = plan.method;
  const { symptom, topic } = rootCheck.name;
  switch (symptom) {
    // These symptoms occur in the vectors of every method, so the cause excludes the vector's method.
    case "interface":
    case "read":
      return [`wrong-${symptom}`, topic];
    case "outcome": {
      if (call.kind === "refused") return ["refusal", id];
      const [category] = getExpectedCategories(plan);
      return AUTHORIZATION_CATEGORIES.includes(category)
        ? ["wrong-authorization", id]
        : ["wrong-acceptance", id, category];
    }
    case "return":
      return ["wrong-read", id];
    case "state":
      return [
        call.kind === "refused" ? "no-rollback" : "wrong-state",
        id,
        readsAllowances(rootCheck) ? "allowance" : "balance",
      ];
    default:
      return [`wrong-${symptom}`, id, topic];
  }
}
