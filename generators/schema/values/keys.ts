/** Generates object keys other than the declared property names. */

import type { Conjunction } from "../conjunction.ts";
import { satisfiesRule } from "../logic/evaluate.ts";
import { NEVER, negateRule, type Rule, requireType, STRING } from "../logic/rule.ts";
import type { Plan, Planner } from "../plan.ts";

const SAMPLES_PER_PLAN = 4;

/** Returns the declared names followed by the required ones, which preserves the schema's property order. */
export function getPropertyNames(conjunction: Conjunction): Set<string> {
  const declared = conjunction.getAtoms("properties").flatMap(({ rules }) => [...rules.keys()]);
  return new Set([...declared, ...conjunction.required]);
}

/** Returns one plan for any allowed key, and one for each class of keys that has its own rules. */
export function getKeyPlans(planner: Planner, conjunction: Conjunction, extraRules: readonly Rule[] = []): Plan[] {
  const memberRules = conjunction.getAtoms("members");
  const allowedKeyRules = [
    requireType(STRING),
    ...conjunction.getAtoms("properties").flatMap(({ undeclaredKeys }) => undeclaredKeys ?? []),
    ...memberRules.filter(({ values }) => values === NEVER).map(({ keys }) => negateRule(keys)),
    ...extraRules,
  ];
  const anyKeyPlan = planner.getPlan(allowedKeyRules);
  if (!anyKeyPlan.isSatisfiable) return [];
  const memberKeyPlans = memberRules
    .filter(({ values }) => values !== NEVER)
    .map(({ keys }) => planner.getPlan([...allowedKeyRules, keys]));
  return [anyKeyPlan, ...memberKeyPlans.filter((plan) => plan.isSatisfiable)];
}

/** Returns keys that satisfy `keyRule` and that an object satisfying `conjunction` may have. */
export function sampleKeys(planner: Planner, conjunction: Conjunction, keyRule: Rule): string[] {
  const declaredKeys = [...getPropertyNames(conjunction)].filter((name) => satisfiesRule(keyRule, name));
  const sampledKeys = getKeyPlans(planner, conjunction, [keyRule]).flatMap(
    (plan) => plan.getSamples(SAMPLES_PER_PLAN) as string[],
  );
  return [...new Set([...declaredKeys, ...sampledKeys])];
}
