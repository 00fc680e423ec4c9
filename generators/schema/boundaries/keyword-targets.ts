/** Boundary targets for each keyword: values at its limit and values the minimum step outside it. */
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { omitKeys } from "../../../src/core/collections.ts";
import { isArray, isObject, type Json, type JsonObject } from "../../../src/core/json.ts";
import { stringifyJson } from "../../../src/core/json-text.ts";
import {
  ALWAYS,
  ARRAY,
  constrainMatchCount,
  constrainProperty,
  constrainSize,
  createAtom,
  FRACTION,
  INTEGER,
  NEVER,
  NUMBER,
  negateRule,
  OBJECT,
  type Rule,
  type RuleOfKind,
  requireAll,
  requireAllRules,
  requireAnyRule,
  requireEnum,
  requireItem,
  requireKey,
  requireTwoMatches,
  requireType,
  STRING,
} from "../logic/rule.ts";
import { getDeclaredTypes, getKeywordRules, getRule, type KeywordRule, TYPE_MASKS } from "../logic/translate.ts";
import { excludeOtherBranches } from "../overlap.ts";
import { findMatchingKey, requireMatchingMember, type SchemaLocation } from "./schema-location.ts";
import {
  generateFormatTargets,
  generatePatternTargets,
  MULTI_UNIT_PATTERNS,
  requireMatchingString,
  STRING_EDITS,
} from "./string-targets.ts";
import { addImpliedFallback, type BoundaryTarget, createSatisfyingTarget, createViolatingTarget } from "./target.ts";

/**
 * Size limits above these values get no targets, because such cases are too expensive for the coverage that they add.
 */
const MAX_TARGET_SIZE = { string: 2 ** 17, collection: 10_000 };
/** `enum` values from this index on are variations, so they are scheduled after the other rules. */
const MAX_PRIMARY_ENUM_VALUES = 32;
const MAX_LABEL_LENGTH = 60;
const DISTANT_DUPLICATES_ARRAY_LENGTH = 20;
const FALSY_VALUES: readonly Json[] = [0, "", false, [], {}];
const INHERITED_NAMES = ["constructor", "__proto__", "hasOwnProperty"];
const LOOSELY_EQUAL_PAIRS: readonly (readonly [Json, Json])[] = [
  [0, false],
  [1, "1"],
  [null, "null"],
  [[], {}],
  ["a", "A"],
  ["é", "e\u0301"],
];

export function formatValueLabel(value: Json): string {
  const chars = [...stringifyJson(value)];
  return chars.length > MAX_LABEL_LENGTH ? `${chars.slice(0, MAX_LABEL_LENGTH).join("")}...` : chars.join("");
}

/** Returns values that loose equality or type coercion treats as equal to `value`. */
function getCoercedValues(value: Json): Json[] {
  const asString = typeof value === "string" ? [] : [stringifyJson(value)];
  const asNumber = typeof value === "object" || !Number.isFinite(Number(value)) ? [] : [Number(value)];
  const asObject = isArray(value) ? [{ ...value } as unknown as Json] : [];
  const asBoolean = value === 0 || value === 1 ? [value === 1] : [];
  return [...asString, ...asNumber, ...asObject, ...asBoolean, [value]];
}

function getAdjacentValues(value: Json): Json[] {
  if (typeof value === "string")
    return [...STRING_EDITS["a character more"](value), ...STRING_EDITS["a character less"](value)];
  if (typeof value === "number") return [value - 1, value + 1];
  if (typeof value === "boolean") return [!value];
  if (isArray(value)) return [value.slice(0, -1), [...value, null], value.toReversed()];
  return isObject(value) ? [{ ...value, extra: null }, Object.fromEntries(Object.entries(value).slice(1))] : [];
}

function* generateTypeTargets(location: SchemaLocation): Generator<BoundaryTarget> {
  const { node } = location;
  const typeNames = node.type ?? [];
  const nonAssertingKeywords = ["examples", "ignored", ...(node.matchesFormat ? [] : ["format"])];
  const keywordRules = getKeywordRules(node).filter(({ keyword }) => !nonAssertingKeywords.includes(keyword));
  if (typeNames.length > 1 || keywordRules.length === 1) {
    for (const name of typeNames) yield { ...createSatisfyingTarget(() => requireType(TYPE_MASKS[name])), entry: name };
  }
  const sizedTypes = typeNames.reduce((types, name) => types | TYPE_MASKS[name], 0) & (STRING | ARRAY | OBJECT);
  for (const type of [STRING, ARRAY, OBJECT]) {
    if (type & sizedTypes)
      yield createSatisfyingTarget(() => requireAll(requireType(type), constrainSize(type, 0, 0)), "empty");
  }
  // With `enum` or `const`, a type violation is also a value violation, so it cannot be isolated.
  if (node.enum || node.const !== undefined) return;
  const wrongType = createViolatingTarget(() => ALWAYS);
  yield location.isBranch ? wrongType : addImpliedFallback(wrongType);
  if (typeNames.includes("integer")) yield createViolatingTarget(() => requireType(FRACTION), "a fraction");
  yield createViolatingTarget(() => requireEnum([null]), "null");
  yield createViolatingTarget(() => requireEnum(FALSY_VALUES), "falsy look-alike");
  yield createViolatingTarget(
    () =>
      requireEnum(
        location.planner
          .getPlan([getRule(node)])
          .getSamples(3)
          .flatMap(getCoercedValues),
      ),
    "look-alike",
  );
}

function* generateEnumTargets({ values }: RuleOfKind<"enum">): Generator<BoundaryTarget> {
  for (const [index, value] of values.entries()) {
    const target = createSatisfyingTarget(() => requireEnum([value]));
    yield index < MAX_PRIMARY_ENUM_VALUES
      ? { ...target, entry: formatValueLabel(value) }
      : { ...target, variation: formatValueLabel(value) };
  }
  const primaryValues = values.slice(0, MAX_PRIMARY_ENUM_VALUES);
  const strings = primaryValues.filter((value) => typeof value === "string");
  yield createViolatingTarget(() => requireEnum(primaryValues.flatMap(getAdjacentValues)), "a near value");
  yield createViolatingTarget(() => ALWAYS);
  for (const name of ["changed letter case", "trailing newline", "surrounding space"] as const) {
    yield createViolatingTarget(() => requireEnum(strings.flatMap(STRING_EDITS[name])), name);
  }
  yield createViolatingTarget(() => requireEnum(primaryValues.flatMap(getCoercedValues)), "look-alike");
  yield createViolatingTarget(() => requireEnum([null, ...FALSY_VALUES]), "falsy look-alike");
  if (strings.length > 0) yield createViolatingTarget(() => requireEnum(INHERITED_NAMES), "inherited name");
}

function* generateBoundTargets(
  location: SchemaLocation,
  { side, limit, isExclusive }: RuleOfKind<"bound">,
): Generator<BoundaryTarget> {
  const insideRule = createAtom(NUMBER, { kind: "nearest", side, limit, isExclusive });
  const outsideRule = createAtom(NUMBER, {
    kind: "nearest",
    side: side === "min" ? "max" : "min",
    limit,
    isExclusive: !isExclusive,
  });
  yield createSatisfyingTarget(() => requireAll(requireType(NUMBER), insideRule));
  yield createViolatingTarget(() => outsideRule);
  if (location.node.type?.includes("number") && !isExclusive)
    yield createViolatingTarget(() => requireAll(requireType(INTEGER), outsideRule), "by a whole number");
}

function* generateSizeTargets(
  { keyword }: KeywordRule,
  { types, min, max }: RuleOfKind<"size">,
): Generator<BoundaryTarget> {
  const [limit, outsideSize] = keyword.startsWith("min") ? [min, min - 1] : [max, max + 1];
  if (limit > MAX_TARGET_SIZE[types === STRING ? "string" : "collection"]) return;
  const requireExactSize = (size: number): Rule => requireAll(requireType(types), constrainSize(types, size, size));
  yield createSatisfyingTarget(() => requireExactSize(limit));
  if (outsideSize >= 0) yield addImpliedFallback(createViolatingTarget(() => requireExactSize(outsideSize)));
  if (types !== STRING) return;
  for (const [name, source] of Object.entries(MULTI_UNIT_PATTERNS)) {
    yield createSatisfyingTarget(() => requireAll(requireExactSize(limit), requireMatchingString(source)), name);
    yield createViolatingTarget(() => requireAll(requireExactSize(outsideSize), requireMatchingString(source)), name);
  }
  if (limit > 0) yield createSatisfyingTarget(() => requireEnum([`${"a".repeat(limit - 1)}\ud800`]), "lone surrogate");
  if (outsideSize > limit)
    yield createViolatingTarget(
      () => requireEnum([`${"a".repeat(limit)}\n`, `${"a".repeat(limit)} `]),
      "trailing white space",
    );
}

function* generateMultipleTargets({ divisor }: RuleOfKind<"multiple">): Generator<BoundaryTarget> {
  yield createSatisfyingTarget(() => requireType(NUMBER));
  yield createViolatingTarget(() => ALWAYS);
  const step = Number(divisor);
  yield createViolatingTarget(
    () =>
      requireEnum(
        [step - 1, step + 1, step / 2, step * 1.001, -step / 2].filter((value) => Math.abs(value % step) > 1e-6),
      ),
    "next to a multiple",
  );
}

function* generateUniquenessTargets({ node }: SchemaLocation): Generator<BoundaryTarget> {
  const length = Math.min(DISTANT_DUPLICATES_ARRAY_LENGTH, node.maxItems ?? Infinity);
  yield createSatisfyingTarget(() => requireAll(requireType(ARRAY), constrainSize(ARRAY, 2)));
  yield createSatisfyingTarget(
    () =>
      requireAnyRule(
        LOOSELY_EQUAL_PAIRS.map(([left, right]) =>
          requireAll(requireItem(0, requireEnum([left])), requireItem(1, requireEnum([right]))),
        ),
      ),
    "look-alikes",
  );
  yield createViolatingTarget(() => ALWAYS);
  yield createViolatingTarget(() => constrainSize(ARRAY, length), "distant duplicates");
  yield createViolatingTarget(
    () => requireItem(0, requireAll(requireType(OBJECT), constrainSize(OBJECT, 2))),
    "equal objects",
  );
  yield createViolatingTarget(() => requireItem(0, requireEnum(INHERITED_NAMES)), "inherited name");
}

function* generateContainsTargets({ rule, min, max }: RuleOfKind<"contains">): Generator<BoundaryTarget> {
  const createExactCountFactory = (count: number) => (): Rule =>
    requireAll(requireType(ARRAY), constrainMatchCount(rule, count, count));
  for (const [entry, limit, outsideCount] of [
    [`at least ${min}`, min, min - 1],
    [`at most ${max}`, max, max + 1],
  ] as const) {
    if (limit > MAX_TARGET_SIZE.collection) continue;
    yield { ...createSatisfyingTarget(createExactCountFactory(limit)), entry };
    if (outsideCount >= 0)
      yield { ...createViolatingTarget(createExactCountFactory(outsideCount)), entry, replacesKeywordRule: true };
  }
}

function createPropertyRemover(name: string): (validValue: Json) => Json {
  return (validValue) => omitKeys(validValue as JsonObject, name);
}

function* generatePropertiesTargets(node: SchemaNode, { rules }: RuleOfKind<"properties">): Generator<BoundaryTarget> {
  const optionalNames = [...rules.keys()].filter((name) => !node.required?.includes(name) && rules.get(name) !== NEVER);
  if (optionalNames.length === 0) return;
  // If a property such as `toString` is absent, some validators validate the inherited function instead.
  const omittedNames = optionalNames.filter((name) => !(name in Object.prototype));
  yield {
    ...createSatisfyingTarget(() =>
      requireAllRules([requireType(OBJECT), ...omittedNames.map((name) => constrainProperty(name, NEVER))]),
    ),
    entry: "only the required",
  };
  yield {
    ...createSatisfyingTarget(() => requireAllRules([requireType(OBJECT), ...optionalNames.map(requireKey)])),
    entry: "all present",
  };
}

/** Yields targets for a keyword that forbids a class of keys. An allowed class of keys has its own `SchemaLocation`. */
function* generateForbiddenKeyTargets(location: SchemaLocation, keywordRule: KeywordRule): Generator<BoundaryTarget> {
  const { node } = location;
  const declaredNames = [...(node.properties?.keys() ?? [])];
  const branches = [...(node.anyOf ?? []), ...(node.oneOf ?? []), node.if, node.then, node.else];
  const createForbiddenKeyTarget = (getKeys: () => readonly string[], variation?: string): BoundaryTarget => ({
    ...createViolatingTarget(
      () => requireAnyRule(getKeys().map((key) => requireMatchingMember(node, keywordRule, key, ALWAYS))),
      variation,
    ),
    replacesKeywordRule: true,
  });
  yield createForbiddenKeyTarget(() => [findMatchingKey(location, keywordRule)]);
  for (const name of INHERITED_NAMES) yield createForbiddenKeyTarget(() => [name], `inherited name ${name}`);
  yield createForbiddenKeyTarget(() => [""], "empty name");
  yield createForbiddenKeyTarget(
    () => declaredNames.slice(0, 4).flatMap(STRING_EDITS["changed letter case"]),
    "changed letter case",
  );
  if (keywordRule.keyword !== "unevaluatedProperties") return;
  yield createForbiddenKeyTarget(
    () => branches.flatMap((branch) => [...(branch?.properties?.keys() ?? [])]),
    "named in a branch not taken",
  );
}

function* generateBranchTargets({ node }: SchemaLocation, { keyword, rule }: KeywordRule): Generator<BoundaryTarget> {
  const branches = (node[keyword as "anyOf" | "oneOf"] ?? []).map(getRule);
  for (const [index, branch] of branches.entries()) {
    const createRule = (): Rule =>
      rule.kind === "one" ? requireAll(branch, excludeOtherBranches(branches, index, getDeclaredTypes(node))) : branch;
    yield { ...createSatisfyingTarget(createRule), entry: `branch ${index}`, replacesKeywordRule: true };
  }
  yield {
    ...createViolatingTarget(() => requireAllRules(branches.map(negateRule))),
    entry: "no branch",
    replacesKeywordRule: true,
  };
  const multipleBranchTarget = {
    createRule: () => requireTwoMatches(branches),
    entry: "two branches",
    replacesKeywordRule: true,
  };
  if (keyword === "anyOf" || rule.kind === "one") yield { ...multipleBranchTarget, isSatisfied: keyword === "anyOf" };
}

export function getBoundaryTargets(location: SchemaLocation, keywordRule: KeywordRule): Iterable<BoundaryTarget> {
  const { keyword, rule } = keywordRule;
  if (keyword === "type") return generateTypeTargets(location);
  if (keyword === "anyOf" || keyword === "oneOf") return generateBranchTargets(location, keywordRule);
  if (rule === NEVER && keyword !== "refs" && keyword !== "allOf") return [createViolatingTarget(() => ALWAYS)];
  if (keyword.endsWith("Properties") && keywordRule.child?.never)
    return generateForbiddenKeyTargets(location, keywordRule);
  if (keyword === "not") return [createSatisfyingTarget(() => ALWAYS), createViolatingTarget(() => ALWAYS)];
  switch (rule.kind) {
    case "enum":
      return generateEnumTargets(rule);
    case "bound":
      return generateBoundTargets(location, rule);
    case "size":
      return generateSizeTargets(keywordRule, rule);
    case "multiple":
      return generateMultipleTargets(rule);
    case "pattern":
      return generatePatternTargets(location, rule);
    case "format":
      return generateFormatTargets(location, rule);
    case "predicate":
      return [createSatisfyingTarget(() => ALWAYS), createViolatingTarget(() => ALWAYS)];
    case "unique":
      return generateUniquenessTargets(location);
    case "contains":
      return generateContainsTargets(rule);
    case "properties":
      return generatePropertiesTargets(location.node, rule);
    case "required":
      return [
        createSatisfyingTarget(() => requireType(OBJECT), "present"),
        { ...createViolatingTarget(() => ALWAYS), fallbackIfImplied: createPropertyRemover(rule.name) },
      ];
    case "if":
      return keyword.startsWith("unevaluated") ? [] : getConditionTargets(keywordRule, rule);
    default:
      return [];
  }
}

function getConditionTargets({ keyword }: KeywordRule, { condition }: RuleOfKind<"if">): BoundaryTarget[] {
  const branchTargets = [
    createSatisfyingTarget(() => condition, "condition met"),
    createSatisfyingTarget(() => negateRule(condition), "condition not met"),
  ];
  return keyword === "dependentRequired" ? [...branchTargets, createViolatingTarget(() => ALWAYS)] : branchTargets;
}
