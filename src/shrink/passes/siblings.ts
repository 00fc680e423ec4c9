/** Passes that concatenate and reorder the children of one container. */
import { isArray, type Json } from "../../core/json.ts";
import { buildContainer, type CandidateSearch, getItems, type ShrinkState, traverseNodes } from "../cursor.ts";
import { compareTrees, getKind } from "../order.ts";
import type { Tree } from "../tree.ts";
import { hasFixedLayout } from "./delete.ts";
import { applyChangeInChunks, tryCandidate } from "./ranges.ts";

/** Returns true if there are at least two children and all have the same kind. */
function hasUniformChildren({ children }: Tree): boolean {
  return children.length > 1 && children.every((child) => getKind(child.value) === getKind(children[0].value));
}

function concatenateNodes(nodes: readonly Tree[]): Json | undefined {
  const kind = getKind(nodes[0].value);
  if (nodes.some((node) => getKind(node.value) !== kind)) return undefined;
  if (kind === "string") return nodes.map((node) => node.value).join("");
  if (kind !== "array" && kind !== "object") return undefined;
  return buildContainer(
    nodes.flatMap(getItems),
    kind === "object" ? nodes.flatMap((node) => node.keys ?? []) : undefined,
  );
}

/** Concatenates adjacent arrays, strings or objects. */
export function* joinSiblings(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    if (!isArray(cursor.value) || !hasUniformChildren(cursor.tree) || hasFixedLayout(state, cursor)) continue;
    yield* applyChangeInChunks({
      // The range indexes the boundaries between adjacent children.
      getCount: () => cursor.tree.children.length - 1,
      tryChange(from, to) {
        const merged = concatenateNodes(cursor.tree.children.slice(from, to + 1));
        return merged === undefined
          ? merged
          : tryCandidate(cursor.replaceNode(getItems(cursor.tree).toSpliced(from, to + 1 - from, merged)));
      },
    });
  }
}

/** Moves all items, or the last item, of an array into the next array, so that the emptied array can be deleted. */
export function* shiftItems(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    for (let index = 0; index + 1 < cursor.tree.children.length; index++) {
      const [source, destination] = cursor.tree.children.slice(index, index + 2).map((child) => child.value);
      if (!isArray(source) || !isArray(destination) || source.length === 0) continue;
      for (const retainedCount of [0, source.length - 1]) {
        const items = getItems(cursor.tree).toSpliced(index, 2, source.slice(0, retainedCount), [
          ...source.slice(retainedCount),
          ...destination,
        ]);
        if (yield cursor.replaceNode(buildContainer(items, cursor.tree.keys))) break;
      }
    }
  }
}

/** Splices the items of a nested array into its parent array. */
export function* flattenArrays(state: ShrinkState): CandidateSearch {
  for (const { parent, index, value } of traverseNodes(state)) {
    if (parent && isArray(parent.value) && isArray(value) && value.length > 1) {
      yield parent.replaceNode([...parent.value.slice(0, index), ...value, ...parent.value.slice(index + 1)]);
    }
  }
}

export function* sortSiblings(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    if (!hasUniformChildren(cursor.tree)) continue;
    const sorted = cursor.tree.children.toSorted(compareTrees);
    if (sorted.every((child, index) => child === cursor.tree.children[index])) continue;
    yield cursor.replaceNode(
      buildContainer(
        sorted.map((child) => child.value),
        cursor.tree.keys,
      ),
    );
  }
}

/** Swaps each child towards index 0 until a candidate is rejected. */
export function* swapSiblings(state: ShrinkState): CandidateSearch {
  for (const cursor of traverseNodes(state)) {
    for (let start = 1; start < cursor.tree.children.length; start++) {
      for (let index = start; index > 0; index--) {
        const [left, right] = cursor.tree.children.slice(index - 1, index + 1);
        const isSwappable = getKind(left.value) === getKind(right.value) || right.value === null;
        if (!isSwappable || compareTrees(left, right) <= 0) break;
        const items = getItems(cursor.tree).toSpliced(index - 1, 2, right.value, left.value);
        if (!(yield cursor.replaceNode(buildContainer(items, cursor.tree.keys)))) break;
      }
    }
  }
}
