/** Passes that replace an entire array or object with a simpler value. */
import type { Json } from "../../core/json.ts";
import { getSimplerPunctuation } from "../alphabet.ts";
import {
  buildContainer,
  type CandidateSearch,
  type Cursor,
  getItems,
  type ShrinkState,
  traverseNodes,
} from "../cursor.ts";
import { isNumericValue } from "../decimal.ts";
import { compareTrees, getKind } from "../order.ts";
import { listNodes, mapLeaves } from "../rewrite.ts";
import { isContainer, isEmptyContainer, type Tree } from "../tree.ts";
import { applyChangeInChunks, SMALL_COUNT, tryCandidate } from "./ranges.ts";

/** Hoisting is tried on a subtree with more nodes than this, even if its shape does not match. */
const LARGE_NODE_COUNT = 64;
/** Longer strings are treated as data, not as node type tags. */
const TAG_LENGTH_MAX = 24;

/** Returns true if both containers appear to be nodes of the same recursive type. */
function hasSameShape(left: Tree, right: Tree): boolean {
  if (left.children.length === 0 || right.children.length === 0) return false;
  if (left.keys || right.keys) return left.keys?.[0] === right.keys?.[0];
  return getKind(left.children[0].value) === getKind(right.children[0].value);
}

/** Returns at most `limit` nearest descendants that satisfy `isMatch`. */
function findNearestDescendants(
  tree: Tree,
  isMatch: (node: Tree) => boolean,
  limit: number,
  matches: Tree[] = [],
): Tree[] {
  for (const child of tree.children) {
    if (matches.length >= limit) break;
    if (isMatch(child)) matches.push(child);
    else findNearestDescendants(child, isMatch, limit, matches);
  }
  return matches;
}

/** Follows the largest matching descendant, and doubles the number of skipped levels after each acceptance. */
function* hoistDescendantExponentially(cursor: Cursor, isMatch: (node: Tree) => boolean): CandidateSearch {
  for (let levels = 2; levels > 1;) {
    let node: Tree | undefined = cursor.tree;
    for (let level = 0; node && level < levels; level++) {
      node = findNearestDescendants(node, isMatch, SMALL_COUNT).sort(compareTrees).at(-1);
    }
    levels = node && (yield cursor.replaceNode(node.value)) ? levels * 2 : levels >> 1;
  }
}

function* hoistDescendant(cursor: Cursor, isMatch: (node: Tree) => boolean, limit: number): CandidateSearch {
  for (let isAccepted = true; isAccepted;) {
    isAccepted = false;
    for (const node of findNearestDescendants(cursor.tree, isMatch, limit)) {
      isAccepted = yield cursor.replaceNode(node.value);
      if (isAccepted) break;
    }
    if (isAccepted) yield* hoistDescendantExponentially(cursor, isMatch);
  }
}

/** Replaces a node of a recursive structure with one of its descendants, or with 0. */
export function* pruneTrees(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    const { tree } = cursor;
    if (cursor.parent && hasSameShape(cursor.parent.tree, tree) && (yield cursor.replaceNode(0))) continue;
    const isDominantSubtree = (node: Tree): boolean => node.nodeCount > Math.max(LARGE_NODE_COUNT, tree.nodeCount / 2);
    yield* hoistDescendant(cursor, (node) => hasSameShape(tree, node) || isDominantSubtree(node), SMALL_COUNT);
  }
}

/** Replaces a container with any child, or with 0. The root is replaced only with a value that it contains. */
export function* hoistChildren(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    if (cursor.tree.children.length === 0 || (cursor.parent && (yield cursor.replaceNode(0)))) continue;
    yield* hoistDescendant(cursor, () => true, Number.POSITIVE_INFINITY);
    // A wrapper may span two levels, such as an object and the array under one of its keys.
    if (cursor.tree.keys) yield* hoistDescendant(cursor, (node) => Boolean(node.keys), SMALL_COUNT);
  }
}

/** Replaces empty containers with 0. */
export function* zeroEmptyContainers(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    const items = cursor.tree.children.map((child) => (isEmptyContainer(child) ? 0 : child.value));
    if (cursor.tree.children.some(isEmptyContainer)) yield cursor.replaceNode(buildContainer(items, cursor.tree.keys));
  }
}

/** In a large container that cannot be shortened, replaces chunks of items with the simplest item. */
export function* copySimplestSibling(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    const { children, keys } = cursor.tree;
    if (children.length <= SMALL_COUNT) continue;
    const simplest = children.reduce((best, child) => (compareTrees(child, best) < 0 ? child : best));
    yield* applyChangeInChunks({
      getCount: () => children.length,
      tryChange: (from, to) =>
        children.slice(from, to).every((child) => compareTrees(child, simplest) === 0)
          ? undefined
          : tryCandidate(
              cursor.replaceNode(buildContainer([...getItems(cursor.tree)].fill(simplest.value, from, to), keys)),
            ),
    });
  }
}

function isTag(value: Json): value is string {
  return typeof value === "string" && value.length <= TAG_LENGTH_MAX;
}

/**
 * Returns up to two copies of the items of `tree`, with numbers replaced by 0. Each operand is replaced by 0 in the
 * first, and by the smallest operand with zeroed numbers in the second.
 */
function getZeroedOperands(tree: Tree): Json[][] {
  const smallest = tree.children.filter(isContainer).sort(compareTrees).at(0);
  const placeholders = smallest ? [0, mapLeaves(smallest, (leaf) => (isNumericValue(leaf) ? 0 : leaf))] : [0];
  return placeholders.map((placeholder) =>
    tree.children.map((child) => (isContainer(child) ? placeholder : isNumericValue(child.value) ? 0 : child.value)),
  );
}

/**
 * Zeroes the operands of a tagged node and changes its tag in the same candidate, because `0 / 1` can shrink to `0 + 0`
 * only if both change at once.
 */
export function* retagNodes(state: ShrinkState): CandidateSearch {
  const isTaggedNode = (tree: Tree): boolean =>
    tree.children.length <= SMALL_COUNT && tree.children.filter((child) => isTag(child.value)).length === 1;
  const startTags = listNodes(state.start).flatMap((node) => (isTaggedNode(node) ? getItems(node).filter(isTag) : []));
  const candidateTags = [...new Set(startTags)].slice(0, 2 * SMALL_COUNT);
  for (const cursor of traverseNodes(state)) {
    const { tree } = cursor;
    if (tree.children.length < 2 || !isTaggedNode(tree)) continue;
    const index = getItems(tree).findIndex(isTag);
    const tag = tree.children[index].value as string;
    for (const items of getZeroedOperands(tree)) {
      for (const newTag of [tag, ...candidateTags, ...getSimplerPunctuation(tag)]) {
        if (cursor.tree === tree) yield cursor.replaceNode(buildContainer(items.with(index, newTag), tree.keys));
      }
    }
  }
}
