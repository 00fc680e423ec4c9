/**
 * Checks that the token requires authorization from the correct actor for the correct arguments, and rejects an
 * unsigned call.
 */
import type { AuthorizationRule } from "../../../contracts/estamora/profile.ts";
import type { AuthorizationPlan } from "../../../contracts/estamora/vector.ts";
import { getAddress } from "../../predicates/values.ts";
import { type Check, type CheckName, createCheck, excuseFailure } from "../checks.ts";
import { getMatchingCategories } from "../failure-categories.ts";
import type { VectorRun } from "../vector-run.ts";

const dimension = "authorization";

function createCheckName(rule: AuthorizationRule, clause: string): CheckName {
  return { dimension, id: `${rule.id}/${clause}`, symptom: "authorization" };
}

export function checkAuthorization(vectorRun: VectorRun): Check[] {
  const { profile, vector } = vectorRun.plan;
  const outcomeField = getOutcomeField(vector.authorization);
  const checks = [checkPlan(vectorRun)];
  for (const rule of profile.authorization_rules.filter(({ methods }) => methods.includes(vector.method))) {
    if (vectorRun.isAccepted) checks.push(checkPrincipal(vectorRun, rule), checkCoverage(vectorRun, rule));
    if (outcomeField === undefined) continue;
    const name = { ...createCheckName(rule, outcomeField), symptom: "outcome" } as const;
    checks.push(vectorRun.checkCall(name, rule[outcomeField].kind === "succeed" ? "returned" : "refused"));
  }
  return checks;
}

/** Returns the rule field that specifies the call's outcome, or undefined for an authorized call. */
function getOutcomeField({
  actors,
  substituted_for = [],
}: AuthorizationPlan): "wrong_actor" | "unauthorized" | undefined {
  if (substituted_for.length > 0) return "wrong_actor";
  return actors.length === 0 ? "unauthorized" : undefined;
}

function checkPlan(vectorRun: VectorRun): Check {
  const { expected } = vectorRun.plan.vector.authorization;
  const name = { dimension, id: "plan", symptom: "refusal", topic: "reason" } as const;
  return createCheck(name, matchesPlan(vectorRun, expected === "rejected"), {
    kind: "plan",
    expected,
    result: vectorRun.transcript.call,
  });
}

function matchesPlan({ plan, transcript: { call }, isRejected: isRefused }: VectorRun, isRejection: boolean): boolean {
  if (call.kind === "returned") return !isRejection;
  if (!isRefused || (!isRejection && plan.vector.expected.outcome === "success")) return false;
  return call.reason === undefined || getMatchingCategories(call.reason, plan).includes("unauthorized") === isRejection;
}

function checkPrincipal({ plan, transcript: { asked } }: VectorRun, rule: AuthorizationRule): Check {
  const { actor } = rule;
  const name = createCheckName(rule, "principal");
  if (actor.kind !== "argument") {
    return createCheck(name, asked.length > 0 === (actor.kind === "invoker"), {
      kind: "principal",
      expected: actor.kind,
      authorizers: asked,
    });
  }
  const signer = plan.args.get(actor.argument) ?? null;
  return createCheck(name, asked.includes(getAddress(signer) as string), {
    kind: "principal",
    expected: { signer },
    authorizers: asked,
  });
}

function checkCoverage({ plan: { args }, transcript }: VectorRun, rule: AuthorizationRule): Check {
  const { mode, arguments: expected } = rule.coverage;
  const getArgumentAddress = (argument: string): string | undefined => getAddress(args.get(argument) ?? null);
  const observed = [...args.keys()].filter((argument) =>
    transcript.asked.includes(getArgumentAddress(argument) as string),
  );
  const coversExpected = mode === "at_most" || expected.every((argument) => observed.includes(argument));
  const extraArguments = mode === "at_least" ? [] : observed.filter((argument) => !expected.includes(argument));
  const check = createCheck(createCheckName(rule, "coverage"), coversExpected && extraArguments.length === 0, {
    kind: "coverage",
    mode,
    expected,
    observed,
  });
  // Coverage is inferred from argument values, so an extra argument with the signer's address appears covered for any
  // token.
  return excuseFailure(
    check,
    () =>
      coversExpected &&
      extraArguments.every((extra) => expected.map(getArgumentAddress).includes(getArgumentAddress(extra))),
  );
}
