/** Passes that delete array items and object keys. */

import type { Json } from "../../core/json.ts";
import {
  buildContainer,
  type CandidateSearch,
  type Cursor,
  removeItems,
  type ShrinkState,
  traverseNodes,
} from "../cursor.ts";
import { listNodes, mapLeaves, mapNodes } from "../rewrite.ts";
import { buildTree, isContainer, isEmptyContainer, type Tree } from "../tree.ts";
import { applyChangeInChunks, type Range, SMALL_COUNT, tryCandidate } from "./ranges.ts";

/**
 * The numbers of adjacent items that are deleted together. Items such as matching brackets cannot be deleted
 * individually.
 */
export const WINDOW_SIZES = [2, 3];
const LARGE_CONTAINER_SIZE = 24;

function getLayout(tree: Tree): string {
  return tree.keys ? JSON.stringify(tree.keys) : String(tree.children.length);
}

function createDeletionRange(cursor: Cursor): Range {
  return {
    getCount: () => cursor.tree.children.length,
    tryChange: (from, to) => tryCandidate(cursor.replaceNode(removeItems(cursor.tree, from, to))),
  };
}

/** Deletes chunks from containers of many containers, before another pass spends an evaluation on each child. */
export function* deleteFromLargeContainers(state: ShrinkState): CandidateSearch {
  if (state.best.nodeCount <= LARGE_CONTAINER_SIZE) return;
  for (const cursor of traverseNodes(state)) {
    const { children } = cursor.tree;
    if (children.length > LARGE_CONTAINER_SIZE && children.filter(isContainer).length > LARGE_CONTAINER_SIZE)
      yield* applyChangeInChunks(createDeletionRange(cursor));
  }
}

/**
 * Deletes chunks of children. A small container that accepts no deletion is probably a tuple or a record, so its layout
 * is recorded and only `deleteSingleItems` retries it.
 */
export function* deleteChunks(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    const { length } = cursor.tree.children;
    if (length === 0 || hasFixedLayout(state, cursor)) continue;
    const isAnyAccepted = yield* applyChangeInChunks(createDeletionRange(cursor));
    if (!isAnyAccepted && length > 1 && length <= SMALL_COUNT) state.fixedLayouts.add(getLayoutKey(cursor));
  }
}

function getLayoutKey(cursor: Cursor): string {
  return `${cursor.depth} ${getLayout(cursor.tree)}`;
}

export function hasFixedLayout(state: ShrinkState, cursor: Cursor): boolean {
  return cursor.tree.children.length <= SMALL_COUNT && state.fixedLayouts.has(getLayoutKey(cursor));
}

export function* deleteSingleItems(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    for (let index = cursor.tree.children.length - 1; index >= 0; index--) {
      yield cursor.replaceNode(removeItems(cursor.tree, index, index + 1));
    }
  }
}

/** Deletes adjacent items together, at every offset. */
export function* deleteWindows(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    // If even an empty item could not be deleted, the failure depends on the item count.
    if (cursor.tree.children.some(isEmptyContainer)) continue;
    for (const size of WINDOW_SIZES) {
      for (let from = 0; from + size <= cursor.tree.children.length;) {
        if (!(yield cursor.replaceNode(removeItems(cursor.tree, from, from + size)))) from++;
      }
    }
  }
}

/**
 * Returns true for a pair of a count and an array, such as `[2, [a, b]]`, whose own length equals the count by
 * coincidence.
 */
function isCountArrayPair({ children }: Tree): boolean {
  return children.some((child) => child.value === children.length) && children.some(isContainer);
}

/**
 * Deletes the same indexes from all `members`. If `shouldUpdateCounts` is true, also updates each number equal to their
 * length.
 */
function createGroupDeletionRange(state: ShrinkState, members: readonly Tree[], shouldUpdateCounts: boolean): Range {
  const root = state.best;
  const memberSet = new Set(members);
  const { length } = members[0].children;
  let retainedIndexes = members[0].children.map((_, index) => index);
  function buildCandidate(indexes: readonly number[]): Json {
    const selectItems = <Item>(source: readonly Item[]): Item[] => indexes.map((index) => source[index]);
    return mapNodes(root, (node, items) => {
      if (shouldUpdateCounts && node.value === length) return indexes.length;
      return memberSet.has(node) ? buildContainer(selectItems(items), node.keys && selectItems(node.keys)) : undefined;
    });
  }
  return {
    getCount: () => retainedIndexes.length,
    *tryChange(from, to) {
      const indexes = retainedIndexes.toSpliced(from, to - from);
      const isAccepted = yield buildCandidate(indexes);
      if (isAccepted) retainedIndexes = indexes;
      return isAccepted;
    },
  };
}

/**
 * Deletes the same indexes from all containers of one layout: a table column, a row and column of a square matrix, an
 * index of parallel arrays, a key of every record, or items together with their count.
 */
export function* deleteAcrossContainers(state: ShrinkState): CandidateSearch {
  const hasChildren = (node: Tree): boolean => node.children.length > 0;
  let root: Tree | undefined;
  let nodes: Tree[] = [];
  let groups = new Map<string, Tree[]>();
  for (const layout of new Set(listNodes(state.best).filter(hasChildren).map(getLayout))) {
    if (root !== state.best) {
      root = state.best;
      nodes = listNodes(root);
      groups = Map.groupBy(nodes.filter(hasChildren), getLayout);
    }
    const members = groups.get(layout);
    if (!members) continue;
    const { keys, children } = members[0];
    const shouldUpdateCounts = !keys && children.length > 1 && nodes.some((node) => node.value === children.length);
    const countedMembers = members.filter((member) => !isCountArrayPair(member));
    if (
      shouldUpdateCounts &&
      countedMembers.length > 0 &&
      (yield* applyChangeInChunks(createGroupDeletionRange(state, countedMembers, true)))
    )
      continue;
    const hasEnoughMembers = members.length > (children.length > 1 ? 1 : SMALL_COUNT);
    if (hasEnoughMembers) yield* applyChangeInChunks(createGroupDeletionRange(state, members, false));
  }
}

/** Deletes an item and decrements the numbers that may be indexes of later items. */
export function* deleteAndAdjustIndexes(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    if (!isContainer(cursor.tree) || cursor.tree.keys) continue;
    for (let index = cursor.tree.children.length - 1; index >= 0; index--) {
      const { length } = cursor.tree.children;
      const adjustIndex = (leaf: Json): Json =>
        typeof leaf === "number" && Number.isInteger(leaf) && leaf > index && leaf < length ? leaf - 1 : leaf;
      yield mapLeaves(
        buildTree(cursor.replaceNode(removeItems(cursor.tree, index, index + 1)), state.best),
        adjustIndex,
      );
    }
  }
}
