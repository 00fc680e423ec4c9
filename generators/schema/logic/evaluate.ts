/** Evaluates a rule on a value, for constraints that cannot be satisfied by construction. */
import type { Numeric } from "../../../oracles/json-schema/node.ts";
import { countCodePoints, hasDuplicates, isLessThan, isMultipleOf } from "../../../oracles/json-schema/values.ts";
import { isArray, type Json, type JsonObject } from "../../../src/core/json.ts";
import { type Atom, getTypeMask, OBJECT, type Rule } from "./rule.ts";

const FEW_PROPERTIES_MAX = 8;

export function satisfiesRule(rule: Rule, value: Json): boolean {
  switch (rule.kind) {
    case "type":
      return (getTypeMask(value) & rule.allowed) !== 0;
    case "lazy":
      if (rule.lastEvaluation.value !== value) {
        const result = satisfiesRule(rule.resolveRule(), value);
        rule.lastEvaluation.value = value;
        rule.lastEvaluation.result = result;
      }
      return rule.lastEvaluation.result;
    case "all":
      return satisfiesAllRules(rule.of, value);
    case "any":
      return rule.of.some((operand) => satisfiesRule(operand, value));
    case "one":
      return rule.of.filter((operand) => satisfiesRule(operand, value)).length === 1;
    case "if":
      return satisfiesRule(satisfiesRule(rule.condition, value) ? rule.then : rule.else, value);
    case "preference":
      return true;
    case "member":
      return (
        getTypeMask(value) === OBJECT &&
        Object.entries(value as JsonObject).some(
          ([key, child]) => satisfiesRule(rule.keys, key) && satisfiesRule(rule.values, child),
        )
      );
    default:
      return (getTypeMask(value) & rule.types) === 0 || satisfiesAtom(rule, value);
  }
}

export function satisfiesAllRules(rules: readonly Rule[], value: Json): boolean {
  for (const rule of rules) if (!satisfiesRule(rule, value)) return false;
  return true;
}

function getSize(value: Json): number {
  if (typeof value === "string") return countCodePoints(value);
  return isArray(value) ? value.length : Object.keys(value as JsonObject).length;
}

function satisfiesAtom(rule: Atom, value: Json): boolean {
  const object = value as JsonObject;
  const array = value as readonly Json[];
  switch (rule.kind) {
    case "enum":
      return rule.hasValue(value) === rule.isIncluded;
    case "bound": {
      const [low, high] = rule.side === "min" ? [rule.limit, value as Numeric] : [value as Numeric, rule.limit];
      return rule.isExclusive ? isLessThan(low, high) : !isLessThan(high, low);
    }
    case "nearest":
      return Math.abs(Number(value) - Number(rule.limit)) <= (rule.isExclusive ? 1 : 0);
    case "multiple":
      return isMultipleOf(value as Numeric, rule.divisor) === rule.isMultiple;
    case "size": {
      const size = getSize(value);
      return size >= rule.min && size <= rule.max;
    }
    case "pattern":
      return rule.regex.test(value as string) === rule.matches;
    case "format":
      return rule.test === undefined || rule.test(value as string) === rule.matches;
    case "properties":
      // An `allOf` may apply thousands of small atoms to one large object.
      if (rule.rules.size <= FEW_PROPERTIES_MAX) {
        for (const [key, child] of rule.rules)
          if (Object.hasOwn(object, key) && !satisfiesRule(child, object[key])) return false;
        return true;
      }
      for (const key in object) {
        const child = rule.rules.get(key);
        if (child !== undefined && !satisfiesRule(child, object[key])) return false;
      }
      return true;
    case "required":
      return Object.hasOwn(object, rule.name);
    case "members":
      for (const key in object)
        if (satisfiesRule(rule.keys, key) && !satisfiesRule(rule.values, object[key])) return false;
      return true;
    case "items":
      for (let index = rule.from; index < Math.min(rule.to, array.length); index++) {
        if (!satisfiesRule(rule.rule, array[index])) return false;
      }
      return true;
    case "contains": {
      const count = array.slice(rule.from).filter((item) => satisfiesRule(rule.rule, item)).length;
      return count >= rule.min && count <= rule.max;
    }
    case "unique":
      return hasDuplicates(array) !== rule.isUnique;
    case "predicate":
      return rule.test(value) === rule.matches;
    case "examples":
      return true;
  }
}
