/**
 * A value annotated with the size and hash of each node, so that the cost of a candidate is proportional to what it
 * changes.
 */
import { UsageError } from "../core/errors.ts";
import { isArray, type Json, type JsonObject } from "../core/json.ts";
import { getNumberWeight, isNumericValue } from "./decimal.ts";

/**
 * The maximum depth of a value. It exceeds that of any real document, fits in the call stack, and detects cyclic
 * values.
 */
export const DEPTH_MAX = 2000;

export interface Tree {
  readonly value: Json;
  readonly children: readonly Tree[];
  /** Defined only for objects, in the order of `children`. */
  readonly keys: readonly string[] | undefined;
  readonly nodeCount: number;
  /** The total length of all strings and keys. */
  readonly characterCount: number;
  /** The total weight of all numbers. Added to `characterCount` when two values have the same `nodeCount`. */
  readonly digitWeight: number;
  readonly hashLow: number;
  readonly hashHigh: number;
}

const NO_CHILDREN: readonly Tree[] = [];
const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

/** A hash with two 32-bit lanes, because a single lane would collide in a long run. */
class Hash {
  low: number;
  high: number;

  constructor(kind: number) {
    this.low = kind;
    this.high = ~kind;
  }

  addWords(low: number, high: number): void {
    const mixedLow = Math.imul(this.low ^ low, 0x85ebca6b);
    const mixedHigh = Math.imul(this.high ^ high, 0xc2b2ae35);
    this.low = ((mixedLow ^ (mixedLow >>> 15)) + mixedHigh + 0x9e3779b9) | 0;
    this.high = ((mixedHigh ^ (mixedHigh >>> 13)) + this.low) | 0;
  }

  addString(string: string): void {
    for (let index = 0; index < string.length; index++) this.addWords(string.charCodeAt(index), index);
    this.addWords(-1, string.length);
  }
}

function createLeaf(value: Json): Tree {
  const isString = typeof value === "string";
  const hash = new Hash(isString ? 1 : 2);
  if (typeof value === "number") {
    double[0] = value;
    hash.addWords(doubleWords[0], doubleWords[1]);
  } else {
    hash.addString(String(value));
  }
  return {
    value,
    children: NO_CHILDREN,
    keys: undefined,
    nodeCount: 1,
    characterCount: isString ? value.length : 0,
    digitWeight: isNumericValue(value) ? getNumberWeight(value) : 0,
    hashLow: hash.low,
    hashHigh: hash.high,
  };
}

function createBranch(value: Json, children: readonly Tree[], keys: readonly string[] | undefined): Tree {
  const hash = new Hash(keys ? 3 : 4);
  let nodeCount = 1;
  let characterCount = 0;
  let digitWeight = 0;
  for (const child of children) {
    nodeCount += child.nodeCount;
    characterCount += child.characterCount;
    digitWeight += child.digitWeight;
    hash.addWords(child.hashLow, child.hashHigh);
  }
  for (const key of keys ?? []) {
    characterCount += key.length;
    hash.addString(key);
  }
  return { value, children, keys, nodeCount, characterCount, digitWeight, hashLow: hash.low, hashHigh: hash.high };
}

/** Builds the tree of `value`, and reuses the nodes that `value` shares with `previous`. */
export function buildTree(value: Json, previous?: Tree, depth = 0): Tree {
  if (previous && Object.is(value, previous.value)) return previous;
  if (typeof value !== "object" || value === null) return createLeaf(value);
  if (depth > DEPTH_MAX) throw new UsageError(`Cannot shrink a value that is nested more than ${DEPTH_MAX} deep.`);
  const keys = isArray(value) ? undefined : Object.keys(value);
  const items = isArray(value) ? value : Object.values(value as JsonObject);
  const previousChildren = previous?.children ?? NO_CHILDREN;
  const shift = previousChildren.length - items.length;
  const children = new Array<Tree>(items.length);
  for (let index = 0; index < items.length; index++) {
    // Items after a deletion align with the end of the previous array, and items before it with the start.
    const fromEnd = index + shift >= 0 ? previousChildren[index + shift] : undefined;
    const isShared = fromEnd !== undefined && Object.is(fromEnd.value, items[index]);
    children[index] = isShared ? fromEnd : buildTree(items[index], previousChildren[index], depth + 1);
  }
  return createBranch(value, children, keys);
}

/** Returns a 53-bit hash of `tree`. A collision only causes one candidate to be skipped. */
export function getFingerprint(tree: Tree): number {
  return (tree.hashHigh >>> 11) * 2 ** 32 + (tree.hashLow >>> 0);
}

export function isEmptyContainer(tree: Tree): boolean {
  return isContainer(tree) && tree.children.length === 0;
}

export function isContainer(tree: Tree): boolean {
  return typeof tree.value === "object" && tree.value !== null;
}
