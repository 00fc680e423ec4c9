/** Passes for numbers that are constrained by their sum or their difference. */
import type { Json } from "../../core/json.ts";
import { getMagnitude } from "../../core/numbers.ts";
import { type CandidateSearch, getItems, type ShrinkState, traverseNodes } from "../cursor.ts";
import { listNodes, mapLeaves } from "../rewrite.ts";
import type { Tree } from "../tree.ts";
import { formatIntegerAs, parseInteger, shrinkMagnitude } from "./integers.ts";
import { SMALL_COUNT, tryCandidate } from "./ranges.ts";

const MACHINE_WIDTHS = [8, 16, 32, 64, 128, 256];
/** With at most this many integers every pair is tried; with more, only adjacent pairs. */
const PAIRED_MAX = 2 * SMALL_COUNT;
const bitWidthCache = new WeakMap<Tree, number | undefined>();

/**
 * Returns the narrowest signed bit width that represents every integer of the start value. Sums may overflow at that
 * width.
 */
function getBitWidth({ start }: ShrinkState): number | undefined {
  if (!bitWidthCache.has(start)) {
    const integers = listNodes(start).flatMap((node) => parseInteger(node.value) ?? []);
    const canRepresentAll = (width: number): boolean =>
      integers.every((integer) => BigInt.asIntN(width, integer) === integer);
    bitWidthCache.set(start, MACHINE_WIDTHS.find(canRepresentAll));
  }
  return bitWidthCache.get(start);
}

function getIntegerLimits(width: number): [min: bigint, max: bigint] {
  const half = 1n << BigInt(width - 1);
  return [-half, half - 1n];
}

/** Replaces an array of integers with their sum, first wrapped to the bit width and then exact. */
export function* foldIntegers(state: ShrinkState): CandidateSearch {
  const width = getBitWidth(state);
  for (const cursor of traverseNodes(state)) {
    const items = getItems(cursor.tree);
    if (cursor.tree.keys || items.length < 2 || items.some((item) => parseInteger(item) === undefined)) continue;
    const sum = items.reduce((total: bigint, item) => total + (parseInteger(item) ?? 0n), 0n);
    for (const folded of [width ? BigInt.asIntN(width, sum) : sum, sum]) {
      if (yield cursor.replaceNode([formatIntegerAs(items[0], folded)])) break;
    }
  }
}

/** Replaces two adjacent numbers with their sum. */
export function* sumAdjacentNumbers(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    for (let index = 0; !cursor.tree.keys && index + 1 < cursor.tree.children.length; index++) {
      const items = getItems(cursor.tree);
      const [left, right] = [items[index], items[index + 1]];
      if (typeof left !== "number" || typeof right !== "number" || !Number.isFinite(left + right)) continue;
      yield cursor.replaceNode(items.toSpliced(index, 2, left + right));
    }
  }
}

/** Two integers, and a function that tries replacements for them. */
interface Pair {
  readonly first: bigint;
  readonly second: bigint;
  tryValues(first: bigint, second: bigint): CandidateSearch<boolean>;
}

/** Pairs each nonzero integer with the integers that follow it. */
function* generatePairs(state: ShrinkState): Generator<Pair> {
  const leaves: Json[] = listNodes(state.best).map((node) => node.value);
  const offsets = leaves.flatMap((leaf, offset) => (parseInteger(leaf) === undefined ? [] : offset));
  const partnerCount = offsets.length > PAIRED_MAX ? 1 : PAIRED_MAX;
  for (const [index, left] of offsets.entries()) {
    for (const right of offsets.slice(index + 1, index + 1 + partnerCount)) {
      const [first, second] = [parseInteger(leaves[left]), parseInteger(leaves[right])];
      if (!first || second === undefined) continue;
      function* tryValues(newFirst: bigint, newSecond: bigint): CandidateSearch<boolean> {
        const [firstLeaf, secondLeaf] = [
          formatIntegerAs(leaves[left], newFirst),
          formatIntegerAs(leaves[right], newSecond),
        ];
        const replaceLeaf = (leaf: Json, offset: number): Json =>
          offset === left ? firstLeaf : offset === right ? secondLeaf : leaf;
        const isAccepted = yield* tryCandidate(mapLeaves(state.best, replaceLeaf, left, right));
        if (isAccepted) [leaves[left], leaves[right]] = [firstLeaf, secondLeaf];
        return isAccepted;
      }
      yield { first, second, tryValues };
    }
  }
}

/** Shrinks `first` while preserving the pair's sum (`direction` -1) or difference (`direction` 1). */
function* shiftPair({ first, second, tryValues }: Pair, direction: 1n | -1n): CandidateSearch<boolean> {
  const magnitude = getMagnitude(first);
  const sign = first / magnitude;
  const tryFirstMagnitude = (smaller: bigint): CandidateSearch<boolean> =>
    tryValues(sign * smaller, second + direction * sign * (smaller - magnitude));
  // Decrementing the magnitude by 1 tests whether the failure depends on the sum or the difference at all.
  if (!(yield* tryFirstMagnitude(magnitude - 1n))) return false;
  if (!(yield* tryFirstMagnitude(0n))) yield* shrinkMagnitude(magnitude - 1n, tryFirstMagnitude);
  return true;
}

/** Adds `first` to `second`: entirely, or up to the limit of a signed integer of `width` bits. */
function transferToSecondInteger(
  { first, second, tryValues }: Pair,
  width: number | undefined,
): CandidateSearch<boolean> {
  const sum = first + second;
  if (!width || BigInt.asIntN(width, sum) === sum) return tryValues(0n, sum);
  const [min, max] = getIntegerLimits(width);
  const limit = sum > 0n ? max : min;
  return tryValues(sum - limit, limit);
}

function* redistributePair(pair: Pair, width: number | undefined): CandidateSearch<boolean> {
  return (yield* transferToSecondInteger(pair, width)) || (yield* shiftPair(pair, -1n)) || (yield* shiftPair(pair, 1n));
}

export function* redistributePairs(state: ShrinkState): CandidateSearch {
  const width = getBitWidth(state);
  // A failure at a machine integer limit does not depend on a remainder, so the period of each limit is 1.
  for (const limit of width ? getIntegerLimits(width) : []) state.periods.set(limit, 1n);
  for (const pair of generatePairs(state)) if (pair.second !== 0n) yield* redistributePair(pair, width);
}

/**
 * Covers the cases that `redistributePairs` skips: `second` is zero, or the sum exceeds the start value's bit width.
 */
export function* redistributeUnboundedPairs(state: ShrinkState): CandidateSearch {
  for (const pair of generatePairs(state)) yield* redistributePair(pair, undefined);
}
