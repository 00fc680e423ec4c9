/**
 * The validation rules of JSON Schema, about one line per keyword.
 * One traversal implements both `isValid` and `breaches`. Without a log, it returns false at the first violation. With
 * a log, it records each violation and continues, so it always returns true.
 */
import { UsageError } from "../../src/core/errors.ts";
import { isArray, isObject, type Json, type JsonObject, type Path } from "../../src/core/json.ts";
import type { Keywords, Numeric, SchemaNode } from "./node.ts";
import { countCodePoints, hasDuplicates, hasType, isJsonEqual, isLessThan, isMultipleOf, isNumeric } from "./values.ts";

export interface Breach {
  /**
   * The keyword name in draft 2020-12. A `false` subschema is reported under the keyword that applied it to a child
   * value, or else as `false`.
   */
  readonly keyword: Exclude<keyof Keywords, "never" | "matchesFormat" | "refs" | "preferred"> | "false";
  /** The subschema that contains the keyword. */
  readonly node: SchemaNode;
  /** `file#/pointer` of that subschema. */
  readonly location: string;
  /** The path of the invalid value in the instance. */
  readonly path: Path;
  /** The property that is missing, for `required` and `dependentRequired`. */
  readonly missing?: string;
}

type Keyword = Breach["keyword"];
type PathSegment = string | number;
type ErrorLog = { readonly errors: Breach[]; readonly path: PathSegment[] } | undefined;
/** The evaluated keys or indexes. Tracked only if an `unevaluated` keyword needs them. */
type EvaluatedKeys = Set<PathSegment> | undefined;

/** The result of validating a value against a referenced subschema. */
interface CachedResult {
  readonly isValid: boolean;
  readonly evaluated: EvaluatedKeys;
  /** The instance paths at which the errors of this result have been logged. */
  loggedPaths?: Set<string>;
}

/**
 * References can reach one subschema and value by exponentially many paths. Results are cached after this many
 * references.
 */
const UNCACHED_REFS_MAX = 1000;
/** State of the current traversal. */
let followedRefCount = 0;
let resultCache = new Map<SchemaNode, Map<Json, CachedResult>>();

export function isValid(node: SchemaNode, instance: Json): boolean {
  return checkRoot(node, instance, undefined);
}

/**
 * Returns every validation error in `instance`. `anyOf`, `oneOf`, `not`, `contains` and `propertyNames` each produce
 * one error.
 */
export function breaches(node: SchemaNode, instance: Json): Breach[] {
  const log: ErrorLog = { errors: [], path: [] };
  checkRoot(node, instance, log);
  return log.errors;
}

export function formatLocation(node: Pick<SchemaNode, "file" | "pointer">): string {
  return `${node.file}#${node.pointer}`;
}

function checkRoot(node: SchemaNode, instance: Json, log: ErrorLog): boolean {
  followedRefCount = 0;
  try {
    return checkNode(node, instance, undefined, log);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new UsageError(`${formatLocation(node)}: the value is nested too deeply to be checked against this schema`);
  } finally {
    if (resultCache.size > 0) resultCache = new Map();
  }
}

/** Records a violation in `log`. Returns true if validation should continue. */
function reportViolation(node: SchemaNode, keyword: Keyword, log: ErrorLog, missing?: string): boolean {
  log?.errors.push({ keyword, node, location: formatLocation(node), path: [...log.path], missing });
  return log !== undefined;
}

function checkNode(node: SchemaNode, value: Json, evaluated: EvaluatedKeys, log: ErrorLog): boolean {
  if (node.never) return reportViolation(node, "false", log);
  if (!checkGenericKeywords(node, value, log)) return false;
  if (isArray(value)) {
    if (node.unevaluatedItems) return checkUnevaluatedKeywords(node, value, evaluated, log);
    return checkArray(node, value, evaluated, log) && checkInPlaceApplicators(node, value, evaluated, log);
  }
  if (isObject(value)) {
    if (node.unevaluatedProperties) return checkUnevaluatedKeywords(node, value, evaluated, log);
    return checkObject(node, value, evaluated, log) && checkInPlaceApplicators(node, value, evaluated, log);
  }
  if (typeof value === "string" && !checkString(node, value, log)) return false;
  if (isNumeric(value) && !checkNumber(node, value, log)) return false;
  return checkInPlaceApplicators(node, value, undefined, log);
}

/** Checks a node that has an `unevaluated` keyword for this type of value. */
function checkUnevaluatedKeywords(
  node: SchemaNode,
  value: readonly Json[] | JsonObject,
  outerEvaluated: EvaluatedKeys,
  log: ErrorLog,
): boolean {
  // Keys evaluated by sibling subschemas do not count here, so this node starts with an empty set.
  const evaluated = new Set<PathSegment>();
  if (!(isArray(value) ? checkArray(node, value, evaluated, log) : checkObject(node, value, evaluated, log)))
    return false;
  if (!checkInPlaceApplicators(node, value, evaluated, log)) return false;
  const keyword = isArray(value) ? "unevaluatedItems" : "unevaluatedProperties";
  for (const [segment, childValue] of isArray(value) ? value.entries() : Object.entries(value)) {
    if (!evaluated.has(segment) && !checkChild(node, keyword, node[keyword] as SchemaNode, childValue, segment, log))
      return false;
    outerEvaluated?.add(segment);
  }
  return true;
}

function checkChild(
  node: SchemaNode,
  keyword: Keyword,
  child: SchemaNode,
  childValue: Json,
  segment: PathSegment,
  log: ErrorLog,
): boolean {
  log?.path.push(segment);
  const shouldContinue = child.never
    ? reportViolation(node, keyword, log)
    : checkNode(child, childValue, undefined, log);
  log?.path.pop();
  return shouldContinue;
}

function checkGenericKeywords(node: SchemaNode, value: Json, log: ErrorLog): boolean {
  return (
    (!node.type || node.type.some((type) => hasType(value, type)) || reportViolation(node, "type", log)) &&
    (node.const === undefined || isJsonEqual(node.const, value) || reportViolation(node, "const", log)) &&
    (!node.enum || node.enum.some((member) => isJsonEqual(member, value)) || reportViolation(node, "enum", log)) &&
    (!node.predicates || node.predicates.every(({ test }) => test(value) || reportViolation(node, "predicates", log)))
  );
}

function checkNumber(node: SchemaNode, value: Numeric, log: ErrorLog): boolean {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = node;
  return (
    (minimum === undefined || !isLessThan(value, minimum) || reportViolation(node, "minimum", log)) &&
    (maximum === undefined || !isLessThan(maximum, value) || reportViolation(node, "maximum", log)) &&
    (exclusiveMinimum === undefined ||
      isLessThan(exclusiveMinimum, value) ||
      reportViolation(node, "exclusiveMinimum", log)) &&
    (exclusiveMaximum === undefined ||
      isLessThan(value, exclusiveMaximum) ||
      reportViolation(node, "exclusiveMaximum", log)) &&
    (multipleOf === undefined || isMultipleOf(value, multipleOf) || reportViolation(node, "multipleOf", log))
  );
}

function checkString(node: SchemaNode, value: string, log: ErrorLog): boolean {
  const { minLength, maxLength, pattern, matchesFormat } = node;
  return (
    (minLength === undefined || countCodePoints(value) >= minLength || reportViolation(node, "minLength", log)) &&
    (maxLength === undefined || countCodePoints(value) <= maxLength || reportViolation(node, "maxLength", log)) &&
    (!pattern || pattern.regex.test(value) || reportViolation(node, "pattern", log)) &&
    (!matchesFormat || matchesFormat(value) || reportViolation(node, "format", log))
  );
}

function checkArray(node: SchemaNode, items: readonly Json[], evaluated: EvaluatedKeys, log: ErrorLog): boolean {
  if (items.length < (node.minItems ?? 0) && !reportViolation(node, "minItems", log)) return false;
  if (items.length > (node.maxItems ?? Infinity) && !reportViolation(node, "maxItems", log)) return false;
  for (let index = 0; index < items.length; index++) {
    const prefix = node.prefixItems?.[index];
    const child = prefix ?? node.items;
    if (!child) break;
    if (!checkChild(node, prefix ? "prefixItems" : "items", child, items[index], index, log)) return false;
    evaluated?.add(index);
  }
  if (node.uniqueItems && hasDuplicates(items) && !reportViolation(node, "uniqueItems", log)) return false;
  return !node.contains || checkContains(node, node.contains, items, evaluated, log);
}

function checkContains(
  node: SchemaNode,
  containsSchema: SchemaNode,
  items: readonly Json[],
  evaluated: EvaluatedKeys,
  log: ErrorLog,
): boolean {
  let count = 0;
  for (let index = 0; index < items.length; index++) {
    if (!matchesSchema(containsSchema, items[index])) continue;
    count++;
    // Before draft 2020-12, an item that matches `contains` does not count as evaluated.
    if (node.draft === 2020) evaluated?.add(index);
  }
  const minKeyword = node.minContains === undefined ? "contains" : "minContains";
  return (
    (count >= (node.minContains ?? 1) || reportViolation(node, minKeyword, log)) &&
    (count <= (node.maxContains ?? Infinity) || reportViolation(node, "maxContains", log))
  );
}

function checkObject(node: SchemaNode, object: JsonObject, evaluated: EvaluatedKeys, log: ErrorLog): boolean {
  if (node.required && !checkRequiredKeys(node, "required", node.required, object, log)) return false;
  const keys = Object.keys(object);
  if (keys.length < (node.minProperties ?? 0) && !reportViolation(node, "minProperties", log)) return false;
  if (keys.length > (node.maxProperties ?? Infinity) && !reportViolation(node, "maxProperties", log)) return false;
  for (const key of keys) {
    if (!checkProperty(node, key, object[key], evaluated, log)) return false;
    const requiredKeys = node.dependentRequired?.get(key);
    if (requiredKeys && !checkRequiredKeys(node, "dependentRequired", requiredKeys, object, log)) return false;
    const dependent = node.dependentSchemas?.get(key);
    if (dependent && !checkNode(dependent, object, evaluated, log)) return false;
  }
  return true;
}

function checkRequiredKeys(
  node: SchemaNode,
  rule: Keyword,
  keys: readonly string[],
  object: JsonObject,
  log: ErrorLog,
): boolean {
  return keys.every((key) => Object.hasOwn(object, key) || reportViolation(node, rule, log, key));
}

function checkProperty(node: SchemaNode, key: string, value: Json, evaluated: EvaluatedKeys, log: ErrorLog): boolean {
  if (node.propertyNames && !matchesSchema(node.propertyNames, key)) {
    if (!reportViolation(node, "propertyNames", log && { ...log, path: [...log.path, key] })) return false;
  }
  const propertySchema = node.properties?.get(key);
  if (propertySchema && !checkChild(node, "properties", propertySchema, value, key, log)) return false;
  let isCovered = propertySchema !== undefined;
  if (node.patternProperties) {
    for (const [pattern, child] of node.patternProperties) {
      if (!pattern.regex.test(key)) continue;
      if (!checkChild(node, "patternProperties", child, value, key, log)) return false;
      isCovered = true;
    }
  }
  const additional = isCovered ? undefined : node.additionalProperties;
  if (isCovered || additional) evaluated?.add(key);
  return !additional || checkChild(node, "additionalProperties", additional, value, key, log);
}

function checkInPlaceApplicators(node: SchemaNode, value: Json, evaluated: EvaluatedKeys, log: ErrorLog): boolean {
  if (node.refs && !checkRefs(node.refs, value, evaluated, log)) return false;
  if (node.allOf && !checkEachSchema(node.allOf, value, evaluated, log)) return false;
  // Every matching branch adds evaluated keys, so the first match is sufficient only if they are not tracked.
  if (node.anyOf && countMatches(node.anyOf, value, evaluated, evaluated ? Infinity : 1) === 0) {
    if (!reportViolation(node, "anyOf", log)) return false;
  }
  if (node.oneOf && countMatches(node.oneOf, value, evaluated, 2) !== 1 && !reportViolation(node, "oneOf", log))
    return false;
  if (node.not && matchesSchema(node.not, value) && !reportViolation(node, "not", log)) return false;
  const branch = node.if && (matchesSchema(node.if, value, evaluated) ? node.then : node.else);
  return !branch || checkNode(branch, value, evaluated, log);
}

function checkRefs(nodes: readonly SchemaNode[], value: Json, evaluated: EvaluatedKeys, log: ErrorLog): boolean {
  const checkTarget = followedRefCount++ < UNCACHED_REFS_MAX ? checkNode : checkCachedNode;
  for (const node of nodes) if (!checkTarget(node, value, evaluated, log)) return false;
  return true;
}

function checkCachedNode(node: SchemaNode, value: Json, evaluated: EvaluatedKeys, log: ErrorLog): boolean {
  const byValue = resultCache.getOrInsertComputed(node, () => new Map());
  let result = byValue.get(value);
  if (!result || (evaluated && !result.evaluated)) {
    const localEvaluated: EvaluatedKeys = evaluated && new Set();
    result = { isValid: checkNode(node, value, localEvaluated, undefined), evaluated: localEvaluated };
    byValue.set(value, result);
  }
  if (result.isValid) {
    for (const segment of result.evaluated ?? []) evaluated?.add(segment);
    return true;
  }
  if (!log) return false;
  const pathKey = JSON.stringify(log.path);
  result.loggedPaths ??= new Set();
  if (result.loggedPaths.has(pathKey)) return true;
  result.loggedPaths.add(pathKey);
  return checkNode(node, value, evaluated, log);
}

function checkEachSchema(nodes: readonly SchemaNode[], value: Json, evaluated: EvaluatedKeys, log: ErrorLog): boolean {
  for (const node of nodes) if (!checkNode(node, value, evaluated, log)) return false;
  return true;
}

function countMatches(
  branches: readonly SchemaNode[],
  value: Json,
  evaluated: EvaluatedKeys,
  maxCount: number,
): number {
  let count = 0;
  for (const branch of branches) if (matchesSchema(branch, value, evaluated) && ++count === maxCount) break;
  return count;
}

/** Validates `value` against a subschema that may fail. Its evaluated keys are added to `evaluated` only on success. */
function matchesSchema(node: SchemaNode, value: Json, evaluated?: EvaluatedKeys): boolean {
  if (!evaluated) return checkNode(node, value, undefined, undefined);
  const localEvaluated = new Set<PathSegment>();
  if (!checkNode(node, value, localEvaluated, undefined)) return false;
  for (const segment of localEvaluated) evaluated.add(segment);
  return true;
}
