/** The constraint language that schemas are translated to. Unlike JSON Schema, it is closed under negation. */

import type { Numeric } from "../../../oracles/json-schema/node.ts";
import { toCanonicalString } from "../../../oracles/json-schema/values.ts";
import type { Json } from "../../../src/core/json.ts";
import type { Regex } from "../../regex/regex.ts";
import type { TypicalValues } from "../values/typical.ts";

export const NULL = 1;
export const BOOLEAN = 2;
export const INTEGER = 4;
export const FRACTION = 8;
export const STRING = 16;
export const ARRAY = 32;
export const OBJECT = 64;
export const NUMBER = INTEGER | FRACTION;
export const ANY_TYPE = 127;

export type Side = "min" | "max";

/** As with a keyword, a value whose type is not in `types` always satisfies an atom. */
type AtomBody =
  | { kind: "enum"; values: readonly Json[]; hasValue(value: Json): boolean; isIncluded: boolean }
  | { kind: "bound"; side: Side; limit: Numeric; isExclusive: boolean }
  /** The value is as close to `limit` as the other rules allow. */
  | { kind: "nearest"; side: Side; limit: Numeric; isExclusive: boolean }
  | { kind: "multiple"; divisor: Numeric; isMultiple: boolean }
  | { kind: "size"; min: number; max: number }
  | { kind: "pattern"; regex: Regex; matches: boolean }
  /** If `test` is undefined, the format is not asserted, and is generated on a best-effort basis. */
  | { kind: "format"; name: string; test?: (value: string) => boolean; matches: boolean }
  /** `undeclaredKeys` matches the keys that the schema does not declare. */
  | { kind: "properties"; rules: ReadonlyMap<string, Rule>; undeclaredKeys?: Rule }
  | { kind: "required"; name: string }
  /** Every member whose key satisfies `keys` has a value that satisfies `values`. */
  | { kind: "members"; keys: Rule; values: Rule }
  /** Applies to the items with an index in [`from`, `to`). */
  | { kind: "items"; from: number; to: number; rule: Rule }
  | { kind: "contains"; from: number; rule: Rule; min: number; max: number }
  | { kind: "unique"; isUnique: boolean }
  /** Satisfied by rejection sampling. */
  | { kind: "predicate"; test(value: Json): boolean; matches: boolean }
  /** Always satisfied. Provides the schema's example and default values. */
  | { kind: "examples"; values: readonly Json[]; typical?: TypicalValues };

type ChoiceBody =
  /** If `isNegation` is true, the operands are the alternative violations of one rule. */
  | { kind: "any"; of: readonly Rule[]; isNegation: boolean }
  | { kind: "one"; of: readonly Rule[] }
  | { kind: "if"; condition: Rule; then: Rule; else: Rule }
  /** A soft constraint: always satisfied, but generated values satisfy `rule` if possible. */
  | { kind: "preference"; rule: Rule }
  /** An object with at least one member whose key satisfies `keys` and whose value satisfies `values`. */
  | { kind: "member"; keys: Rule; values: Rule };

interface RuleIdentity {
  /** Depends on compilation history, so it must not be used for ordering. */
  readonly id: number;
  negation?: Rule;
}

export type Atom = RuleIdentity & Readonly<AtomBody> & { readonly types: number };
export type Choice = RuleIdentity & Readonly<ChoiceBody>;
type Connective =
  | { readonly kind: "type"; readonly allowed: number }
  | { readonly kind: "all"; readonly of: readonly Rule[] }
  /**
   * `lastEvaluation` memoizes the latest result. Without it, shared references cause exponentially many evaluations.
   */
  | {
      readonly kind: "lazy";
      resolveRule(): Rule;
      readonly lastEvaluation: { value: Json | undefined; result: boolean };
    };
export type Rule = Atom | Choice | (RuleIdentity & Connective);
export type RuleOfKind<Kind extends Rule["kind"]> = Extract<Rule, { kind: Kind }>;

let ruleCount = 0;

export function createAtom(types: number, body: AtomBody): Rule {
  return { id: ruleCount++, types, ...body };
}

export function createCompoundRule(body: ChoiceBody | Connective): Rule {
  return { id: ruleCount++, ...body };
}

const TYPE_RULES = Array.from({ length: ANY_TYPE + 1 }, (_, allowed) => createCompoundRule({ kind: "type", allowed }));
export const ALWAYS = TYPE_RULES[ANY_TYPE];
export const NEVER = TYPE_RULES[0];

export function requireType(allowed: number): Rule {
  return TYPE_RULES[allowed];
}

export function getTypeMask(value: Json): number {
  if (typeof value === "string") return STRING;
  if (typeof value === "object") return value === null ? NULL : Array.isArray(value) ? ARRAY : OBJECT;
  if (typeof value === "boolean") return BOOLEAN;
  return typeof value === "bigint" || Number.isInteger(value) ? INTEGER : FRACTION;
}

export function requireAll(...rules: readonly Rule[]): Rule {
  return requireAllRules(rules);
}

export function requireAllRules(rules: readonly Rule[]): Rule {
  if (rules.includes(NEVER)) return NEVER;
  const of = rules.filter((rule) => rule !== ALWAYS);
  return of.length > 1 ? createCompoundRule({ kind: "all", of }) : (of[0] ?? ALWAYS);
}

export function requireAnyRule(rules: readonly Rule[], isNegation = false): Rule {
  if (isNegation && rules.includes(ALWAYS)) return ALWAYS;
  const of = rules.filter((rule) => rule !== NEVER);
  return of.length > 1 ? createCompoundRule({ kind: "any", of, isNegation }) : (of[0] ?? NEVER);
}

export function createConditionalRule(condition: Rule, then: Rule, elseRule: Rule): Rule {
  return createCompoundRule({ kind: "if", condition, then, else: elseRule });
}

export function createLazyRule(buildRule: () => Rule): Rule {
  let cachedRule: Rule | undefined;
  return createCompoundRule({
    kind: "lazy",
    resolveRule: () => (cachedRule ??= buildRule()),
    lastEvaluation: { value: undefined, result: false },
  });
}

export function requireEnum(values: readonly Json[]): Rule {
  const strings = new Set(values.filter((value) => typeof value === "string"));
  const canonicalValues = new Set(values.filter((value) => typeof value !== "string").map(toCanonicalString));
  const types = values.reduce((types: number, value) => types | getTypeMask(value), 0);
  const hasValue = (value: Json): boolean =>
    typeof value === "string"
      ? strings.has(value)
      : (getTypeMask(value) & types) !== 0 && canonicalValues.has(toCanonicalString(value));
  return values.length === 0 ? NEVER : createAtom(ANY_TYPE, { kind: "enum", values, hasValue, isIncluded: true });
}

export function constrainSize(type: number, min: number, max = Infinity): Rule {
  return min > max || max < 0 ? requireType(ANY_TYPE & ~type) : createAtom(type, { kind: "size", min, max });
}

export function constrainPattern(regex: Regex): Rule {
  return createAtom(STRING, { kind: "pattern", regex, matches: true });
}

export function constrainProperty(name: string, rule: Rule): Rule {
  return createAtom(OBJECT, { kind: "properties", rules: new Map([[name, rule]]) });
}

export function requireKey(name: string): Rule {
  return createAtom(OBJECT, { kind: "required", name });
}

export function constrainMembers(keys: Rule, values: Rule): Rule {
  return createAtom(OBJECT, { kind: "members", keys, values });
}

export function constrainItems(from: number, to: number, rule: Rule): Rule {
  return createAtom(ARRAY, { kind: "items", from, to, rule });
}

export function constrainMatchCount(rule: Rule, min: number, max = Infinity, from = 0): Rule {
  return min > max ? requireType(ANY_TYPE & ~ARRAY) : createAtom(ARRAY, { kind: "contains", from, rule, min, max });
}

/** Returns a rule for an object whose property `name` exists and satisfies `rule`. */
export function requireProperty(name: string, rule: Rule): Rule {
  return requireAll(requireType(OBJECT), requireKey(name), constrainProperty(name, rule));
}

/** Returns a rule for an array whose item at `index` exists and satisfies `rule`. */
export function requireItem(index: number, rule: Rule): Rule {
  return requireAll(requireType(ARRAY), constrainSize(ARRAY, index + 1), constrainItems(index, index + 1, rule));
}

export function negateRule(rule: Rule): Rule {
  if (rule.kind === "type") return requireType(ANY_TYPE & ~rule.allowed);
  rule.negation ??= "types" in rule ? requireAll(requireType(rule.types), negateAtom(rule)) : negateCompoundRule(rule);
  return rule.negation;
}

function negateCompoundRule(rule: Exclude<Rule, Atom | RuleOfKind<"type">>): Rule {
  switch (rule.kind) {
    case "all":
      return requireAnyRule(rule.of.map(negateRule), true);
    case "any":
      return requireAllRules(rule.of.map(negateRule));
    case "one":
      return requireAnyRule([requireAllRules(rule.of.map(negateRule)), requireTwoMatches(rule.of)], true);
    case "if":
      return createConditionalRule(rule.condition, negateRule(rule.then), negateRule(rule.else));
    case "preference":
      return NEVER;
    case "member":
      return constrainMembers(rule.keys, negateRule(rule.values));
    case "lazy":
      // Double negation returns the original rule, so a recursive schema has a finite number of rules.
      return Object.assign(
        createLazyRule(() => negateRule(rule.resolveRule())),
        { negation: rule },
      );
  }
}

export function requireTwoMatches(rules: readonly Rule[]): Rule {
  return requireAnyRule(
    rules.map((first, index) => createLazyRule(() => requireAll(first, requireAnyRule(rules.slice(index + 1), true)))),
    true,
  );
}

/** Returns the negation of `rule`, assuming that the value's type is in `rule.types`. */
function negateAtom(rule: Atom): Rule {
  const { types } = rule;
  const { id: _id, negation: _negation, ...body } = rule;
  switch (body.kind) {
    case "enum":
      return createAtom(types, { ...body, isIncluded: !body.isIncluded });
    case "bound":
      return createAtom(types, { ...body, side: body.side === "min" ? "max" : "min", isExclusive: !body.isExclusive });
    case "multiple":
      return createAtom(types, { ...body, isMultiple: !body.isMultiple });
    case "size":
      return requireAnyRule(
        [
          body.min > 0 ? constrainSize(types, 0, body.min - 1) : NEVER,
          requireCountAboveMax(body.max, (size) => constrainSize(types, size)),
        ],
        true,
      );
    case "pattern":
    case "predicate":
      return createAtom(types, { ...body, matches: !body.matches });
    case "format":
      return body.test ? createAtom(types, { ...body, matches: !body.matches }) : NEVER;
    case "properties":
      return requireAnyRule(
        Array.from(body.rules, ([name, child]) =>
          child === ALWAYS ? NEVER : requireProperty(name, negateRule(child)),
        ),
        true,
      );
    case "required":
      return constrainProperty(body.name, NEVER);
    case "members":
      return createCompoundRule({ kind: "member", keys: body.keys, values: negateRule(body.values) });
    case "items":
      if (body.to === Infinity) return constrainMatchCount(negateRule(body.rule), 1, Infinity, body.from);
      return requireAnyRule(
        Array.from({ length: body.to - body.from }, (_, offset) =>
          requireItem(body.from + offset, negateRule(body.rule)),
        ),
        true,
      );
    case "contains": {
      const tooFew = body.min > 0 ? constrainMatchCount(body.rule, 0, body.min - 1, body.from) : NEVER;
      return requireAnyRule(
        [tooFew, requireCountAboveMax(body.max, (count) => constrainMatchCount(body.rule, count, Infinity, body.from))],
        true,
      );
    }
    case "unique":
      return createAtom(types, { ...body, isUnique: !body.isUnique });
    case "nearest":
    case "examples":
      return NEVER;
  }
}

function requireCountAboveMax(max: number, createMinRule: (count: number) => Rule): Rule {
  return max < Infinity ? createMinRule(max + 1) : NEVER;
}
