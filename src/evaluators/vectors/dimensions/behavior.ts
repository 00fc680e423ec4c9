/** Checks that the call has the vector's expected outcome and satisfies every applicable behavior rule. */
import { createUnchangedPredicate } from "../../../contracts/estamora/builders.ts";
import type { Direction, Predicate, ValueExpr } from "../../../contracts/estamora/expressions.ts";
import type { Behavior } from "../../../contracts/estamora/profile.ts";
import { evaluatePredicate } from "../../predicates/evaluate.ts";
import { compareValues, fromTaggedValue, type Value } from "../../predicates/values.ts";
import { type Check, type CheckName, createErrorCheck, excuseFailure } from "../checks.ts";
import { evaluateStaticExpressions } from "../plan.ts";
import { getReadKey } from "../reads.ts";
import type { VectorRun } from "../vector-run.ts";

const dimension = "behavior";

/**
 * Returns the rules whose preconditions are satisfied before the call, and an error check for each precondition that
 * cannot be evaluated.
 */
export function getApplicableRules({ plan, environment }: VectorRun): { rules: Behavior[]; errors: Check[] } {
  const beforeEnvironment = { ...environment, after: environment.before };
  const errors: Check[] = [];
  const isPreconditionSatisfied = (rule: Behavior, precondition: Predicate, index: number): boolean => {
    const result = evaluatePredicate(precondition, beforeEnvironment);
    if (result.outcome === "error")
      errors.push(createErrorCheck(createConditionName(rule, "precondition", index), result.fault));
    return result.outcome === "held";
  };
  const rules = plan.rules.filter((rule) =>
    rule.preconditions.every((precondition, index) => isPreconditionSatisfied(rule, precondition, index)),
  );
  return { rules, errors };
}

function createConditionName(rule: Behavior, conditionType: string, index: number): CheckName {
  return { dimension, id: `${rule.id}/${conditionType}/${index}`, symptom: "state" };
}

export function checkBehavior(vectorRun: VectorRun, rules: readonly Behavior[]): Check[] {
  return [...checkResult(vectorRun), ...rules.flatMap((rule) => checkRule(vectorRun, rule))];
}

/** Returns no checks if the vector expects failure, because the failure dimension checks that outcome. */
function checkResult(vectorRun: VectorRun): Check[] {
  const { outcome, returns } = vectorRun.plan.vector.expected;
  const { call } = vectorRun.transcript;
  if (outcome === "failure") return [];
  const outcomeCheck = vectorRun.checkCall({ dimension, id: "outcome", symptom: "outcome" }, "returned");
  if (returns === undefined || call.kind === "refused") return [outcomeCheck];
  return [
    outcomeCheck,
    vectorRun.checkValue({ dimension, id: "returns", symptom: "return" }, returns, fromTaggedValue(call.value)),
  ];
}

function checkRule(vectorRun: VectorRun, rule: Behavior): Check[] {
  const name = { dimension, id: `${rule.id}/outcome`, symptom: "outcome" } as const;
  const outcome = vectorRun.checkCall(name, rule.kind === "success" ? "returned" : "refused");
  const postconditions = rule.postconditions.map((postcondition, index) => {
    const check = vectorRun.checkPredicate(createConditionName(rule, "postcondition", index), postcondition);
    return excuseFailure(check, () => isDeltaCancelled(vectorRun, rule, postcondition));
  });
  return [outcome, ...postconditions];
}

/** A read whose value must change by an exact amount. */
interface ExactDelta {
  readonly target: ValueExpr;
  readonly key: string;
  readonly direction: Direction;
  readonly amount: Value;
}

function toExactDelta(vectorRun: VectorRun, predicate: Predicate): ExactDelta | undefined {
  if (predicate.kind !== "delta" || predicate.target.kind !== "read" || predicate.by === undefined) return undefined;
  const { target, direction } = predicate;
  const values = evaluateStaticExpressions([predicate.by, ...target.args], vectorRun.plan.initialEnvironment);
  return values && { target, key: getReadKey(target.method, values.slice(1)), direction, amount: values[0] };
}

/**
 * In a self-transfer, a rule requires one balance to both decrease and increase by the amount, which is unsatisfiable.
 * Returns true only if the token produces the net effect: an unchanged balance.
 */
function isDeltaCancelled(vectorRun: VectorRun, rule: Behavior, postcondition: Predicate): boolean {
  const delta = toExactDelta(vectorRun, postcondition);
  if (delta === undefined) return false;
  const ruleDeltas = rule.postconditions.map((predicate) => toExactDelta(vectorRun, predicate));
  const hasOppositeDelta = ruleDeltas.some(
    (otherDelta) =>
      otherDelta?.key === delta.key &&
      otherDelta.direction !== delta.direction &&
      compareValues(otherDelta.amount, delta.amount) === "equal",
  );
  return (
    hasOppositeDelta &&
    evaluatePredicate(createUnchangedPredicate(delta.target), vectorRun.environment).outcome === "held"
  );
}
