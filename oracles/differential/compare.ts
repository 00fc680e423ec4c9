/** Finds the locations at which two outputs differ. */
import { types } from "node:util";
import { getContent, getExposedState, getTypeName, isInstance, OpaqueValue } from "../../src/core/content.ts";
import { isArray, isObject, type Json, type Path, parsePointer } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { createSnapshot } from "../../src/core/snapshot.ts";
import type { Difference } from "../../src/core/verdict.ts";
import { createNumberComparator, startsWithPattern, type ToleranceRules } from "./tolerance.ts";

/** Nodes deeper than this are not compared, so that the stack cannot overflow. */
const DEPTH_MAX = 1000;
/** Beyond either limit, an output may have cycles or shared nodes, so the traversal restarts and tracks visited pairs. */
const UNTRACKED_LIMITS = { depth: 50, containerCount: 50_000 };
/**
 * Getters may return instances with getters indefinitely. Past this depth, a getter is compared only if two reads
 * return the same value.
 */
const GETTER_DEPTH_MAX = 3;

export interface ComparisonRules {
  readonly tolerance?: ToleranceRules;
  /** JSON pointers of nodes that are compared by type only. `*` matches any one segment. */
  readonly ignorePaths?: readonly string[];
}

export interface Comparison {
  readonly differences: readonly Difference[];
  /** Describes the first node that could not be compared, and so may conceal a difference. */
  readonly incomparableNode?: string;
}

export type Comparator = (
  expected: unknown,
  observed: unknown,
  differencesMax: number,
  shouldIgnore?: (difference: Difference) => boolean,
) => Comparison;

interface Traversal {
  /** The path of the values being compared. It is mutated during the traversal. */
  readonly path: (string | number)[];
  readonly differences: Difference[];
  readonly differencesMax: number;
  readonly shouldIgnore: ((difference: Difference) => boolean) | undefined;
  readonly visitedPairs: Map<object, Set<object>> | undefined;
  containerCount: number;
  getterDepth: number;
  needsTracking: boolean;
  incomparableNode: string | undefined;
}

type Members = Readonly<Record<string, unknown>>;

const NO_DIFFERENCES: Comparison = { differences: [] };

/** Returns the same string for values that differ only in the order of keys, set members or map entries. */
function toCanonicalString(value: Json, isUnordered = false): string {
  if (typeof value !== "object" || value === null) return stringifyJson(value);
  const serializedMembers = isArray(value)
    ? value.map((item) => toCanonicalString(item))
    : Object.entries(value).map(
        ([key, child]) => `${key}:${toCanonicalString(child, key === "$Set" || key === "$Map")}`,
      );
  return `(${isArray(value) && !isUnordered ? serializedMembers : serializedMembers.sort()})`;
}

/**
 * Sorts `members`, comparing numbers by value, so that numbers that are equal within the tolerance get the same index.
 */
function sortMembers<Member>(members: Iterable<Member>): Member[] {
  return [...members]
    .map((member) => ({
      member,
      numericKey: typeof member === "number" && Number.isFinite(member) ? member : Infinity,
      stringKey: toCanonicalString(createSnapshot(member)),
    }))
    .sort(
      (left, right) =>
        left.numericKey - right.numericKey ||
        (left.stringKey < right.stringKey ? -1 : Number(left.stringKey > right.stringKey)),
    )
    .map(({ member }) => member);
}

function toComparable(value: unknown): unknown {
  const content = getContent(value);
  if (content === value) return value;
  if (types.isSet(value)) return { Set: sortMembers(value) };
  return types.isMap(value) ? { Map: sortMembers(value.keys()).map((key) => [key, value.get(key)]) } : content;
}

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

function hasNoVisibleState(value: unknown): boolean {
  return value instanceof OpaqueValue || (isObject(value) && Object.keys(value).length === 0);
}

function isTraversalStopped({ differences, differencesMax, needsTracking }: Traversal): boolean {
  return needsTracking || differences.length >= differencesMax;
}

function addDifference(traversal: Traversal, expected: unknown, observed: unknown): void {
  const difference = { path: [...traversal.path], expected, observed };
  if (!traversal.shouldIgnore?.(difference)) traversal.differences.push(difference);
}

/**
 * Returns true if the traversal should descend into `expected` and `observed`: they are within the limits and not yet
 * visited.
 */
function enterContainers(traversal: Traversal, expected: object, observed: object): boolean {
  const { path, visitedPairs } = traversal;
  if (!visitedPairs) {
    traversal.needsTracking ||=
      path.length > UNTRACKED_LIMITS.depth || ++traversal.containerCount > UNTRACKED_LIMITS.containerCount;
    return !traversal.needsTracking;
  }
  if (path.length > DEPTH_MAX) {
    traversal.incomparableNode ??= `more than ${DEPTH_MAX} levels of nesting`;
    return false;
  }
  const counterparts = visitedPairs.getOrInsertComputed(expected, () => new Set());
  return !counterparts.has(observed) && Boolean(counterparts.add(observed));
}

/**
 * Returns a comparator that ignores the order of keys, set members and map entries, the sign of zero, and undefined
 * properties. Arrays of different lengths are one difference; each missing or extra key is one.
 */
export function createComparator({ tolerance, ignorePaths = [] }: ComparisonRules): Comparator {
  const areNumbersEqual = createNumberComparator(tolerance);
  const ignoredPatterns = ignorePaths.map(parsePointer);
  const isIgnoredPath = (path: Path): boolean => ignoredPatterns.some((pattern) => startsWithPattern(path, pattern));

  function compareValues(traversal: Traversal, expected: unknown, observed: unknown): void {
    if (ignoredPatterns.length > 0 && isIgnoredPath(traversal.path)) {
      if (getTypeName(expected) !== getTypeName(observed)) addDifference(traversal, expected, observed);
      return;
    }
    if (types.isDate(expected) && types.isDate(observed)) {
      if (!Object.is(expected.getTime(), observed.getTime())) addDifference(traversal, expected, observed);
      return;
    }
    const areObjects = typeof expected === "object" && typeof observed === "object" && expected && observed;
    if (areObjects && !enterContainers(traversal, expected, observed)) return;
    if (isInstance(expected) && isInstance(observed) && compareInstances(traversal, expected, observed)) return;
    if (!compareContents(traversal, toComparable(expected), toComparable(observed)))
      addDifference(traversal, expected, observed);
  }

  /**
   * Returns false if `expected` and `observed` differ at the top level. Differences of their members are added to
   * `traversal`.
   */
  function compareContents(traversal: Traversal, expected: unknown, observed: unknown): boolean {
    if (Object.is(expected, observed)) return true;
    if (isNumeric(expected) && isNumeric(observed)) return areNumbersEqual(traversal.path, expected, observed);
    // Subject and reference have separate module instances, so their symbols and functions are never identical.
    if (typeof expected === "symbol" && typeof observed === "symbol")
      return expected.description === observed.description;
    if (typeof expected === "function" && typeof observed === "function") {
      traversal.incomparableNode ??= "a function";
      return true;
    }
    const opaqueValue = expected instanceof OpaqueValue ? expected : observed instanceof OpaqueValue && observed;
    if (opaqueValue) {
      traversal.incomparableNode ??= `a ${opaqueValue.className}, which exposes no state`;
      return hasNoVisibleState(expected) && hasNoVisibleState(observed);
    }
    if (isArray(expected) && isArray(observed) && expected.length === observed.length) {
      for (let index = 0; index < expected.length && !isTraversalStopped(traversal); index++)
        compareChildren(traversal, index, expected[index], observed[index]);
      return true;
    }
    if (!isObject(expected) || !isObject(observed)) return false;
    compareMembers(traversal, expected, observed);
    return true;
  }

  function compareChildren(traversal: Traversal, segment: string | number, expected: unknown, observed: unknown): void {
    if (expected === observed || isTraversalStopped(traversal)) return;
    traversal.path.push(segment);
    compareValues(traversal, expected, observed);
    traversal.path.pop();
  }

  function compareMembers(traversal: Traversal, expected: Members, observed: Members): void {
    for (const key of Object.keys(expected))
      compareChildren(traversal, key, expected[key], Object.hasOwn(observed, key) ? observed[key] : undefined);
    for (const key of Object.keys(observed))
      if (!Object.hasOwn(expected, key)) compareChildren(traversal, key, undefined, observed[key]);
  }

  /** Compares the fields, getters and conversions of two instances. Returns false if there is nothing to compare. */
  function compareInstances(traversal: Traversal, expected: object, observed: object): boolean {
    const [left, right] = [getExposedState(expected), getExposedState(observed)];
    if (!left || !right) return false;
    // A field of one class may be a getter of the other.
    const hasProperty = (key: string): boolean => key in expected && key in observed;
    const fieldKeys = new Set([...Object.keys(expected), ...Object.keys(observed)]);
    const getterKeys = new Set([...left.getterKeys, ...right.getterKeys].filter(hasProperty)).difference(fieldKeys);
    const conversions = [...left.conversions.keys()].filter((name) => right.conversions.has(name));
    if (fieldKeys.size + getterKeys.size + conversions.length === 0) return false;
    const compareProperty = (key: string): void =>
      compareChildren(traversal, key, left.readProperty(key), right.readProperty(key));
    fieldKeys.forEach(compareProperty);
    const differenceCount = traversal.differences.length;
    traversal.getterDepth++;
    for (const key of getterKeys) {
      if (traversal.getterDepth <= GETTER_DEPTH_MAX || Object.is(left.readProperty(key), left.readProperty(key)))
        compareProperty(key);
    }
    for (const name of conversions) {
      // Skip the conversions if a property differs, because they would usually report the same difference again.
      if (traversal.differences.length > differenceCount) break;
      compareValues(traversal, left.conversions.get(name)?.(), right.conversions.get(name)?.());
    }
    traversal.getterDepth--;
    return true;
  }

  return (expected, observed, differencesMax, shouldIgnore) => {
    if (Object.is(expected, observed)) return NO_DIFFERENCES;
    function runTraversal(visitedPairs: Traversal["visitedPairs"]): Traversal {
      const traversal: Traversal = {
        path: [],
        differences: [],
        differencesMax,
        shouldIgnore,
        visitedPairs,
        containerCount: 0,
        getterDepth: 0,
        needsTracking: false,
        incomparableNode: undefined,
      };
      compareValues(traversal, expected, observed);
      return traversal;
    }
    const traversal = runTraversal(undefined);
    return traversal.needsTracking ? runTraversal(new Map()) : traversal;
  };
}
