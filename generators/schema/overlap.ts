/**
 * Finds the branches of a `oneOf` that may share a value. Only those need to be negated, which keeps the rule for one
 * branch small however many others there are.
 */

import { isLessThan } from "../../oracles/json-schema/values.ts";
import { Conjunction } from "./conjunction.ts";
import { satisfiesAllRules } from "./logic/evaluate.ts";
import { ANY_TYPE, getTypeMask, NEVER, NUMBER, negateRule, OBJECT, type Rule, requireAllRules } from "./logic/rule.ts";

/** This depth is sufficient to find a discriminator in a nested property. */
const MAX_DEPTH = 2;

const conjunctions = new WeakMap<Rule, Conjunction>();

function getConjunction(rule: Rule): Conjunction {
  return conjunctions.getOrInsertComputed(rule, () => new Conjunction([rule]));
}

/**
 * Returns true only if no value of `types` satisfies both `first` and `second`. The check is asymmetric, so try both
 * orders.
 */
function excludesValues(first: Conjunction, second: Conjunction, types: number, depth: number): boolean {
  const commonTypes = types & first.types & second.types;
  if (commonTypes === 0) return true;
  if (first.values)
    return !first.values.some((value) => getTypeMask(value) & commonTypes && satisfiesAllRules(second.atoms, value));
  if ((commonTypes & ~NUMBER) === 0)
    return first
      .getAtoms("bound")
      .some(
        (max) =>
          max.side === "max" &&
          second
            .getAtoms("bound")
            .some(
              (min) =>
                min.side === "min" &&
                (min.isExclusive || max.isExclusive
                  ? !isLessThan(min.limit, max.limit)
                  : isLessThan(max.limit, min.limit)),
            ),
      );
  if (commonTypes !== OBJECT || depth === MAX_DEPTH) return false;
  return first
    .getAtoms("required")
    .some(({ name }) =>
      second
        .getRulesForKey(name)
        .some(
          (rule) =>
            rule === NEVER ||
            first.getRulesForKey(name).some((other) => areRulesDisjoint(rule, other, ANY_TYPE, depth + 1)),
        ),
    );
}

function areRulesDisjoint(left: Rule, right: Rule, types: number, depth = 0): boolean {
  const [first, second] = [getConjunction(left), getConjunction(right)];
  return excludesValues(first, second, types, depth) || excludesValues(second, first, types, depth);
}

/** Returns a rule that excludes the other branches, for a value of `types` that satisfies `branches[index]`. */
export function excludeOtherBranches(branches: readonly Rule[], index: number, types: number): Rule {
  const overlapping = branches.filter(
    (other, otherIndex) => otherIndex !== index && !areRulesDisjoint(branches[index], other, types),
  );
  return requireAllRules(overlapping.map(negateRule));
}
