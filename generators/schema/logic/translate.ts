/** Translates compiled schema nodes to rules, one keyword at a time. */

import type { Keywords, Pattern, SchemaNode, TypeName } from "../../../oracles/json-schema/node.ts";
import { isArray, isObject, type Json } from "../../../src/core/json.ts";
import { getRegex } from "../../regex/regex.ts";
import { TYPICAL_KEYWORD, type TypicalValues } from "../values/typical.ts";
import { hasExclusiveBranches } from "./exclusive.ts";
import { compileIgnoredKeywords } from "./ignored-keywords.ts";
import {
  ALWAYS,
  ANY_TYPE,
  ARRAY,
  BOOLEAN,
  constrainItems,
  constrainMatchCount,
  constrainMembers,
  constrainPattern,
  constrainSize,
  createAtom,
  createCompoundRule,
  createConditionalRule,
  createLazyRule,
  INTEGER,
  NEVER,
  NULL,
  NUMBER,
  negateRule,
  OBJECT,
  type Rule,
  requireAll,
  requireAllRules,
  requireAnyRule,
  requireEnum,
  requireKey,
  requireType,
  type Side,
  STRING,
} from "./rule.ts";

/** The rule for one keyword, or for one entry of a keyword that has several. */
export interface KeywordRule {
  readonly keyword: keyof Keywords | "examples" | "ignored";
  readonly rule: Rule;
  /** Name or index of the entry. */
  readonly entry?: string | number;
  readonly child?: SchemaNode;
}

export const TYPE_MASKS: Readonly<Record<TypeName, number>> = {
  null: NULL,
  boolean: BOOLEAN,
  integer: INTEGER,
  number: NUMBER,
  string: STRING,
  array: ARRAY,
  object: OBJECT,
};
const BOUND_KEYWORDS = [
  ["minimum", "min", false],
  ["exclusiveMinimum", "min", true],
  ["maximum", "max", false],
  ["exclusiveMaximum", "max", true],
] as const satisfies readonly [keyof Keywords, Side, boolean][];
const SIZE_KEYWORDS = [
  ["minLength", "maxLength", STRING],
  ["minItems", "maxItems", ARRAY],
  ["minProperties", "maxProperties", OBJECT],
] as const;

const ruleCache = new WeakMap<SchemaNode, Rule>();
const keywordRuleCache = new WeakMap<SchemaNode, readonly KeywordRule[]>();

export function getRule(node: SchemaNode | undefined): Rule {
  if (node === undefined || node.source === true) return ALWAYS;
  if (node.never) return NEVER;
  if (!ruleCache.has(node)) {
    ruleCache.set(
      node,
      createLazyRule(() => requireAllRules(getKeywordRules(node).map(({ rule }) => rule))),
    );
  }
  return ruleCache.get(node) as Rule;
}

export function getKeywordRules(node: SchemaNode): readonly KeywordRule[] {
  if (!keywordRuleCache.has(node)) {
    keywordRuleCache.set(node, [
      ...generateScalarRules(node),
      ...generateObjectRules(node),
      ...generateArrayRules(node),
      ...generateInPlaceRules(node),
    ]);
  }
  return keywordRuleCache.get(node) as readonly KeywordRule[];
}

export function getDeclaredTypes({ type }: SchemaNode): number {
  return type?.reduce((types, name) => types | TYPE_MASKS[name], 0) ?? ANY_TYPE;
}

function createPatternRule({ source, regex }: Pattern): Rule {
  return constrainPattern(getRegex(source, regex.unicode));
}

function* generateScalarRules(node: SchemaNode): Generator<KeywordRule> {
  if (node.never) yield { keyword: "never", rule: NEVER };
  if (node.type) yield { keyword: "type", rule: requireType(getDeclaredTypes(node)) };
  if (node.const !== undefined) yield { keyword: "const", rule: requireEnum([node.const]) };
  if (node.enum) yield { keyword: "enum", rule: requireEnum(node.enum) };
  for (const [keyword, side, isExclusive] of BOUND_KEYWORDS) {
    const limit = node[keyword];
    if (limit !== undefined) yield { keyword, rule: createAtom(NUMBER, { kind: "bound", side, limit, isExclusive }) };
  }
  if (node.multipleOf !== undefined) {
    yield {
      keyword: "multipleOf",
      rule: createAtom(NUMBER, { kind: "multiple", divisor: node.multipleOf, isMultiple: true }),
    };
  }
  for (const [minKeyword, maxKeyword, type] of SIZE_KEYWORDS) {
    if (node[minKeyword] !== undefined) yield { keyword: minKeyword, rule: constrainSize(type, node[minKeyword]) };
    if (node[maxKeyword] !== undefined) yield { keyword: maxKeyword, rule: constrainSize(type, 0, node[maxKeyword]) };
  }
  if (node.pattern) yield { keyword: "pattern", rule: createPatternRule(node.pattern) };
  if (node.format !== undefined) {
    const types = /^u?int\d+$/.test(node.format) ? NUMBER : STRING;
    const rule = createAtom(types, { kind: "format", name: node.format, test: node.matchesFormat, matches: true });
    yield { keyword: "format", rule };
  }
  for (const { name, test } of node.predicates ?? [])
    yield {
      keyword: "predicates",
      entry: name,
      rule: createAtom(ANY_TYPE, { kind: "predicate", test, matches: true }),
    };
  const values = getStringExamples(node.source);
  const typical = isObject(node.source) ? (node.source[TYPICAL_KEYWORD] as TypicalValues | undefined) : undefined;
  if (values.length > 0 || typical)
    yield {
      keyword: "examples",
      rule: createAtom(typical ? STRING | NUMBER : STRING, { kind: "examples", values, typical }),
    };
}

function getStringExamples(source: Json): Json[] {
  if (!isObject(source)) return [];
  const values = [source.default, source.example, ...(isArray(source.examples) ? source.examples : [])];
  return values.filter((value) => typeof value === "string");
}

/** Returns a rule that matches the keys covered by `properties` and `patternProperties` of `node`. */
function createDeclaredKeysRule(node: SchemaNode): Rule {
  const patterns = (node.patternProperties ?? []).map(([pattern]) => createPatternRule(pattern));
  return requireAnyRule([requireEnum([...(node.properties?.keys() ?? [])]), ...patterns]);
}

function* generateObjectRules(node: SchemaNode): Generator<KeywordRule> {
  for (const name of node.required ?? []) yield { keyword: "required", entry: name, rule: requireKey(name) };
  if (node.properties) {
    const rules = new Map(Array.from(node.properties, ([name, child]) => [name, getRule(child)]));
    const undeclaredKeys = negateRule(requireEnum([...rules.keys()]));
    yield { keyword: "properties", rule: createAtom(OBJECT, { kind: "properties", rules, undeclaredKeys }) };
  }
  for (const [pattern, child] of node.patternProperties ?? []) {
    const rule = constrainMembers(createPatternRule(pattern), getRule(child));
    yield { keyword: "patternProperties", entry: pattern.source, child, rule };
  }
  if (node.additionalProperties) {
    const child = node.additionalProperties;
    yield {
      keyword: "additionalProperties",
      child,
      rule: constrainMembers(negateRule(createDeclaredKeysRule(node)), getRule(child)),
    };
  }
  if (node.propertyNames) {
    yield {
      keyword: "propertyNames",
      child: node.propertyNames,
      rule: constrainMembers(negateRule(getRule(node.propertyNames)), NEVER),
    };
  }
  for (const [name, dependencies] of node.dependentRequired ?? []) {
    for (const dependency of dependencies) {
      const rule = createConditionalRule(requireObjectWithKey(name), requireKey(dependency), ALWAYS);
      yield {
        keyword: "dependentRequired",
        entry: `${JSON.stringify(name)} needs ${JSON.stringify(dependency)}`,
        rule,
      };
    }
  }
  for (const [name, child] of node.dependentSchemas ?? []) {
    yield {
      keyword: "dependentSchemas",
      entry: name,
      child,
      rule: createConditionalRule(requireObjectWithKey(name), getRule(child), ALWAYS),
    };
  }
  if (node.unevaluatedProperties) {
    const rule = createUnevaluatedPropertiesRule(node, (keys) =>
      constrainMembers(keys, getRule(node.unevaluatedProperties)),
    );
    yield { keyword: "unevaluatedProperties", child: node.unevaluatedProperties, rule };
  }
}

function requireObjectWithKey(name: string): Rule {
  return requireAll(requireType(OBJECT), requireKey(name));
}

function* generateArrayRules(node: SchemaNode): Generator<KeywordRule> {
  const prefix = node.prefixItems ?? [];
  for (const [index, child] of prefix.entries()) {
    yield { keyword: "prefixItems", entry: index, child, rule: constrainItems(index, index + 1, getRule(child)) };
  }
  if (node.items)
    yield { keyword: "items", child: node.items, rule: constrainItems(prefix.length, Infinity, getRule(node.items)) };
  if (node.contains) {
    const rule = constrainMatchCount(getRule(node.contains), node.minContains ?? 1, node.maxContains);
    yield { keyword: "contains", child: node.contains, rule };
  }
  if (node.uniqueItems) yield { keyword: "uniqueItems", rule: createAtom(ARRAY, { kind: "unique", isUnique: true }) };
  if (node.unevaluatedItems) {
    const child = node.unevaluatedItems;
    const rule = createUnevaluatedItemsRule(node, (from, matched) =>
      constrainItems(from, Infinity, requireAnyRule([getRule(child), matched])),
    );
    yield { keyword: "unevaluatedItems", child, rule };
  }
}

function* generateInPlaceRules(node: SchemaNode): Generator<KeywordRule> {
  for (const keyword of ["refs", "allOf"] as const) {
    for (const child of node[keyword] ?? []) yield { keyword, child, rule: getRule(child) };
  }
  if (node.anyOf) yield { keyword: "anyOf", rule: requireAnyRule(node.anyOf.map(getRule)) };
  if (node.oneOf) {
    const of = node.oneOf.map(getRule);
    yield {
      keyword: "oneOf",
      rule: hasExclusiveBranches(node) ? requireAnyRule(of) : createCompoundRule({ kind: "one", of }),
    };
  }
  for (const preferred of [compileIgnoredKeywords(node), node.preferred])
    if (preferred)
      yield { keyword: "ignored", rule: createCompoundRule({ kind: "preference", rule: getRule(preferred) }) };
  if (node.not) yield { keyword: "not", child: node.not, rule: negateRule(getRule(node.not)) };
  if (node.if)
    yield { keyword: "if", rule: createConditionalRule(getRule(node.if), getRule(node.then), getRule(node.else)) };
}

/** An in-place subschema that evaluates members or items of the value if `condition` is satisfied. */
type ConditionalSubschema = readonly [condition: Rule, node: SchemaNode];

function getInPlaceSubschemas(node: SchemaNode): ConditionalSubschema[] {
  const subschemas: [Rule, SchemaNode | undefined][] = [
    ...[...(node.refs ?? []), ...(node.allOf ?? [])].map((child): [Rule, SchemaNode] => [ALWAYS, child]),
    ...[...(node.anyOf ?? []), ...(node.oneOf ?? [])].map((child): [Rule, SchemaNode] => [getRule(child), child]),
    ...Array.from(node.dependentSchemas ?? [], ([name, child]): [Rule, SchemaNode] => [
      requireObjectWithKey(name),
      child,
    ]),
    [getRule(node.if), node.if],
    [getRule(node.if), node.then],
    [negateRule(getRule(node.if)), node.else],
  ];
  return subschemas.filter((subschema): subschema is [Rule, SchemaNode] => subschema[1] !== undefined);
}

/** Builds a lazy decision tree. `createLeaf` receives the subschemas that apply at each leaf. */
function buildDecisionTree(
  applied: readonly SchemaNode[],
  unresolved: readonly ConditionalSubschema[],
  createLeaf: (applied: readonly SchemaNode[]) => Rule,
): Rule {
  return createLazyRule(() => {
    const appliedNodes = new Set(applied);
    const pending = [...unresolved];
    const undecided: ConditionalSubschema[] = [];
    for (const subschema of pending) {
      const [condition, node] = subschema;
      if (appliedNodes.has(node)) continue;
      if (condition !== ALWAYS) undecided.push(subschema);
      else if (appliedNodes.add(node)) pending.push(...getInPlaceSubschemas(node));
    }
    if (undecided.length === 0) return createLeaf([...appliedNodes]);
    const [[condition, node], ...rest] = undecided;
    return createConditionalRule(
      condition,
      buildDecisionTree([...appliedNodes], [[ALWAYS, node], ...rest], createLeaf),
      buildDecisionTree([...appliedNodes], rest, createLeaf),
    );
  });
}

function restrictRuleToType(type: number, rule: Rule): Rule {
  return createConditionalRule(requireType(ANY_TYPE & ~type), ALWAYS, rule);
}

/** `createRule` receives a rule that matches the unevaluated keys, and returns the constraint for them. */
export function createUnevaluatedPropertiesRule(node: SchemaNode, createRule: (keys: Rule) => Rule): Rule {
  const tree = buildDecisionTree([node], getInPlaceSubschemas(node), (applied) => {
    const isCovered = applied.some(
      (appliedNode) => appliedNode.additionalProperties ?? (appliedNode !== node && appliedNode.unevaluatedProperties),
    );
    return createRule(isCovered ? NEVER : negateRule(requireAnyRule(applied.map(createDeclaredKeysRule))));
  });
  return restrictRuleToType(OBJECT, tree);
}

/** `createRule` receives the first unevaluated index and a rule for the items that `contains` has evaluated. */
export function createUnevaluatedItemsRule(node: SchemaNode, createRule: (from: number, matched: Rule) => Rule): Rule {
  const tree = buildDecisionTree([node], getInPlaceSubschemas(node), (applied) => {
    const isCovered = applied.some(
      (appliedNode) => appliedNode.items ?? (appliedNode !== node && appliedNode.unevaluatedItems),
    );
    const from = Math.max(...applied.map(({ prefixItems }) => prefixItems?.length ?? 0));
    // Before draft 2020-12, `contains` does not mark items as evaluated.
    const matchers = applied.flatMap(({ contains, draft }) => (contains && draft >= 2020 ? [getRule(contains)] : []));
    return createRule(from, isCovered ? ALWAYS : requireAnyRule(matchers));
  });
  return restrictRuleToType(ARRAY, tree);
}
