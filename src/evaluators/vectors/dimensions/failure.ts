/** Checks that a call expected to fail is rejected with the correct reason and signal, and has no side effects. */
import { type FailureDefinition, type FailureEffects, isSep41 } from "../../../contracts/estamora/profile.ts";
import { getFailureSignal, type RejectedInvocation } from "../../../contracts/estamora/token.ts";
import type { FailureCategory } from "../../../contracts/estamora/vector.ts";
import { type Check, createCheck, excuseFailure } from "../checks.ts";
import { getMatchingCategories } from "../failure-categories.ts";
import type { Plan } from "../plan.ts";
import type { VectorRun } from "../vector-run.ts";
import { checkCount, NO_EVENTS } from "./event.ts";

const dimension = "failure";

/** The expected effects of a failure that is specified only by category. */
const DEFAULT_EFFECTS: FailureEffects = {
  signal: "either",
  // Stryker disable next-line StringLiteral: equivalent: every effect but "unspecified" has the same checks
  state_effect: "reverted",
  events_emitted: "none",
};

function findFailureDefinition({ vector: { expected }, profile }: Plan): FailureDefinition | undefined {
  return profile.failures.find(({ id }) => id === expected.failure);
}

/**
 * Returns the categories that the vector specifies through `failure` or `failure_category`. Empty if it expects
 * success.
 */
export function getExpectedCategories(plan: Plan): FailureCategory[] {
  return [findFailureDefinition(plan)?.category, plan.vector.expected.failure_category].filter(
    (item) => item !== undefined,
  );
}

export function checkFailure(vectorRun: VectorRun): Check[] {
  const { plan, transcript } = vectorRun;
  if (plan.vector.expected.outcome === "success") return [];
  const checks = [vectorRun.checkCall({ dimension, id: "outcome", symptom: "outcome" }, "refused")];
  if (transcript.call.kind === "returned") return checks;
  const { state_effect, events_emitted } = findFailureDefinition(plan)?.expected ?? DEFAULT_EFFECTS;
  checks.push(...checkRejection(plan, transcript.call));
  if (events_emitted === "none") {
    const name = { dimension, id: "events", symptom: "event", topic: "forbidden" } as const;
    checks.push(checkCount(name, NO_EVENTS, transcript.events.length));
  }
  return state_effect === "unspecified" ? checks : checks.concat(vectorRun.checkSnapshot(dimension, "state"));
}

function checkRejection(plan: Plan, result: RejectedInvocation): Check[] {
  const { reason, error_code } = result;
  const definition = findFailureDefinition(plan);
  const createRejectionCheck = (id: string, expected: readonly string[], isSatisfied: boolean): Check =>
    createCheck({ dimension, id, symptom: "refusal", topic: id }, isSatisfied, { kind: "refusal", expected, result });

  const { signal } = definition?.expected ?? DEFAULT_EFFECTS;
  const signalCheck = createRejectionCheck(
    "signal",
    [signal],
    signal === "either" || signal === getFailureSignal(result),
  );
  // SEP-41 allows any error code, and Stellar's own asset contract returns one for an insufficient balance.
  const checks = [excuseFailure(signalCheck, () => signal === "trap" && isSep41(plan.profile))];
  if (reason !== undefined) {
    const categories = getExpectedCategories(plan);
    const matchingCategories = getMatchingCategories(reason, plan);
    checks.push(
      createRejectionCheck(
        "reason",
        categories,
        categories.every((category) => matchingCategories.includes(category)),
      ),
    );
  }
  if (definition?.error_codes.policy === "exact_required") {
    const { allowed } = definition.error_codes;
    checks.push(createRejectionCheck("error-code", allowed, allowed[0] === error_code?.toString()));
  }
  return checks;
}
