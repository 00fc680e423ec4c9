import { OPTIONAL_SUCCESS_TAG } from "../../../generators/estamora/vectors/vector.ts";
import type { CallResult, Verdict } from "../../core/verdict.ts";
import type { Plan, UnboundPlan } from "../../evaluators/vectors/plan.ts";
import { getVerdict } from "../../evaluators/vectors/verdict.ts";

const OPTIONAL_SUCCESS: Verdict = {
  kind: "excused",
  reason: "SEP-41 allows a token to reject a spend of 0 without an allowance",
};

/**
 * Returns the runner's verdict, but allows the token to reject the call of a vector that is tagged as optional success.
 */
export function getTokenVerdict(plan: Plan | UnboundPlan, callResult: CallResult): Verdict {
  const verdict = getVerdict(plan, callResult);
  const isRejection = verdict.kind === "fail" && verdict.failure === "refusal";
  return isRejection && plan.vector.tags.includes(OPTIONAL_SUCCESS_TAG) ? OPTIONAL_SUCCESS : verdict;
}
