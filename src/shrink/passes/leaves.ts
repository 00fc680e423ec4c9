/** Passes that shrink numbers, strings, booleans and keys: equal values together, then individually. */

import type { Json } from "../../core/json.ts";
import { computeGcd, getMagnitude } from "../../core/numbers.ts";
import { getCharacterByRank } from "../alphabet.ts";
import { buildContainer, type CandidateSearch, type LeafReplacer, type ShrinkState, traverseNodes } from "../cursor.ts";
import { listNodes, mapLeaves, mapNodes } from "../rewrite.ts";
import { isContainer, type Tree } from "../tree.ts";
import { refineDouble, shrinkDouble } from "./doubles.ts";
import { formatIntegerAs, parseInteger, shrinkInteger, skipGaps } from "./integers.ts";
import type { TryInteger } from "./ranges.ts";
import { refineString, StringShrinker, shrinkString } from "./strings.ts";

/** Matches a key that is treated as a field name. Either any name reproduces the failure, or only that name does. */
const FIELD_NAME = /^[a-z][a-z\d_]{0,15}$/i;
const LETTER_COUNT = 26;
const SIMPLEST_INTEGERS = [0, 1, -1, 2, -2];
/** The minimum count of large integers for `replaceLargeIntegers`: more than an interdependent pair plus one. */
const LARGE_INTEGER_COUNT_MIN = 4;

function createIntegerAttempt(state: ShrinkState, leaf: Json, replaceLeaf: LeafReplacer): TryInteger {
  const start = parseInteger(leaf) as bigint;
  let period = state.periods.get(start) ?? 0n;
  return function* (integer) {
    const exact = formatIntegerAs(leaf, integer);
    // Code that expects a bigint may throw on a number.
    const isAccepted =
      (yield replaceLeaf(exact)) ||
      (typeof leaf === "bigint" && typeof exact === "number" && (yield replaceLeaf(integer)));
    if (isAccepted) {
      period = computeGcd(period, getMagnitude(start) - getMagnitude(integer));
      state.periods.set(integer, period);
    }
    return isAccepted;
  };
}

function* shrinkLeaf(state: ShrinkState, leaf: Json, replaceLeaf: LeafReplacer): CandidateSearch {
  const integer = Object.is(leaf, -0) ? undefined : parseInteger(leaf);
  if (integer !== undefined) {
    if (typeof leaf === "string" && ((yield replaceLeaf("")) || (yield replaceLeaf("a")))) return;
    yield* shrinkInteger(integer, createIntegerAttempt(state, leaf, replaceLeaf));
  } else if (typeof leaf === "number") {
    yield* shrinkDouble(leaf, replaceLeaf);
  } else if (typeof leaf === "string") {
    yield* shrinkString(new StringShrinker(leaf, replaceLeaf));
  } else if (leaf === true) {
    yield replaceLeaf(false);
  }
}

/** Runs `shrinkLeaf` and, if no candidate is accepted, the more expensive strategies. */
function* refineLeaf(state: ShrinkState, leaf: Json, replaceLeaf: LeafReplacer): CandidateSearch {
  const before = state.best;
  yield* shrinkLeaf(state, leaf, replaceLeaf);
  if (state.best !== before) return;
  const integer = parseInteger(leaf);
  if (integer !== undefined) {
    yield* skipGaps(integer, createIntegerAttempt(state, leaf, replaceLeaf), state.periods.get(integer) ?? 0n);
  } else if (typeof leaf === "number") {
    yield* refineDouble(leaf, replaceLeaf);
  } else if (typeof leaf === "string") {
    yield* refineString(new StringShrinker(leaf, replaceLeaf));
  }
}

/**
 * Returns a function that replaces every occurrence of `leaf` as a value and as a key, or only as a key if `isKeyOnly`
 * is true.
 */
function createGlobalReplacer(root: Tree, leaf: Json, isKeyOnly = false): LeafReplacer {
  return (replacement) =>
    mapNodes(root, (node, items) => {
      if (!isKeyOnly && Object.is(node.value, leaf)) return replacement;
      if (typeof leaf !== "string" || !node.keys?.includes(leaf)) return undefined;
      return buildContainer(
        items,
        node.keys.map((key) => (key === leaf ? String(replacement) : key)),
      );
    });
}

function getKeysAndLeaves(root: Tree): { readonly keys: Json[]; readonly leaves: Json[] } {
  const nodes = listNodes(root);
  return {
    keys: nodes.flatMap((node) => node.keys ?? []),
    leaves: nodes.filter((node) => !isContainer(node)).map((node) => node.value),
  };
}

/** Returns the leaves that occur more than once, counting occurrences as a key. */
function getRepeatedLeaves(root: Tree): Json[] {
  const { keys, leaves } = getKeysAndLeaves(root);
  const keySet = new Set(keys);
  // A Map treats -0 and 0 as the same key.
  const groups = Map.groupBy(leaves, (leaf) => (Object.is(leaf, -0) ? undefined : leaf));
  return [...groups.values()].filter((group) => group.length > 1 || keySet.has(group[0])).map(([leaf]) => leaf);
}

/** Runs `shrinkLeaf`, unless `leaf` is a string that previously failed to shrink. The refinement passes retry those. */
function* shrinkLeafOnce(state: ShrinkState, leaf: Json, replaceLeaf: LeafReplacer): CandidateSearch {
  if (typeof leaf === "string" && state.irreducibleStrings.has(leaf)) return;
  const before = state.best;
  yield* shrinkLeaf(state, leaf, replaceLeaf);
  if (typeof leaf === "string" && state.best === before) state.irreducibleStrings.add(leaf);
}

export function* shrinkEqualLeaves(state: ShrinkState): CandidateSearch {
  for (const leaf of getRepeatedLeaves(state.best))
    yield* shrinkLeafOnce(state, leaf, createGlobalReplacer(state.best, leaf));
}

export function* refineEqualLeaves(state: ShrinkState): CandidateSearch {
  for (const leaf of getRepeatedLeaves(state.best))
    yield* refineLeaf(state, leaf, createGlobalReplacer(state.best, leaf));
}

/** Shrinks a number together with its negation, so that their sum remains 0. */
export function* shrinkOppositeNumbers(state: ShrinkState): CandidateSearch {
  const leaves = new Set(getKeysAndLeaves(state.best).leaves);
  for (const leaf of leaves) {
    if (typeof leaf !== "number" || !(leaf > 0) || !leaves.has(-leaf)) continue;
    const root = state.best;
    const replaceLeaf: LeafReplacer = (replacement) =>
      mapLeaves(root, (current) => {
        if (current === leaf) return replacement;
        // Uses subtraction, because negating 0 produces -0.
        return current === -leaf ? 0 - Number(replacement) : current;
      });
    yield* shrinkLeaf(state, leaf, replaceLeaf);
  }
}

/**
 * Replaces large integers with small ones. Most are irrelevant, and testing that is cheaper than shrinking them in
 * pairs.
 */
export function* replaceLargeIntegers(state: ShrinkState): CandidateSearch {
  const isLargeInteger = ({ value }: Tree): boolean =>
    Number.isSafeInteger(value) && !SIMPLEST_INTEGERS.includes(value as number);
  if (listNodes(state.best).filter(isLargeInteger).length < LARGE_INTEGER_COUNT_MIN) return;
  for (const cursor of traverseNodes(state)) {
    if (!isLargeInteger(cursor.tree)) continue;
    for (const simplest of SIMPLEST_INTEGERS) if (yield cursor.replaceNode(simplest)) break;
  }
}

/**
 * Tries an irreducible value only at its first occurrence, so that thousands of equal leaves do not exhaust the pass's
 * budget.
 */
export function* shrinkDistinctLeaves(state: ShrinkState): CandidateSearch {
  const irreducibleLeaves = new Set<Json>();
  for (const cursor of traverseNodes(state)) {
    const leaf = cursor.value;
    if (isContainer(cursor.tree) || irreducibleLeaves.has(leaf)) continue;
    yield* shrinkLeafOnce(state, leaf, (replacement) => cursor.replaceNode(replacement));
    if (Object.is(cursor.value, leaf)) irreducibleLeaves.add(leaf);
  }
}

export function* refineEachLeaf(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    if (isContainer(cursor.tree)) continue;
    yield* refineLeaf(state, cursor.value, (replacement) => cursor.replaceNode(replacement));
  }
}

/** Returns element `index` of the sequence a, b, ... z, aa, ab, ... */
function getKeyName(index: number): string {
  return (
    (index < LETTER_COUNT ? "" : getKeyName(Math.floor(index / LETTER_COUNT) - 1)) +
    getCharacterByRank(index % LETTER_COUNT)
  );
}

/** Renames all occurrences of each key to the first unused name. */
export function* renameKeys(state: ShrinkState): CandidateSearch {
  const { keys, leaves } = getKeysAndLeaves(state.best);
  const usedKeys = new Set(keys);
  const values = new Set(leaves);
  let unusedIndex = 0;
  for (const key of new Set(keys as string[])) {
    while (usedKeys.has(getKeyName(unusedIndex))) unusedIndex++;
    const replaceLeaf = createGlobalReplacer(state.best, key);
    // A key may equal a value by coincidence, and a pattern may require uppercase letters.
    if (
      (yield replaceLeaf(getKeyName(unusedIndex))) ||
      (values.has(key) && (yield createGlobalReplacer(state.best, key, true)(getKeyName(unusedIndex))))
    ) {
      unusedIndex++;
    } else if (!FIELD_NAME.test(key) || key === key.toUpperCase()) {
      yield* shrinkLeaf(state, key, replaceLeaf);
    }
  }
}
