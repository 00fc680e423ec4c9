/** Builds candidates that change many nodes at once. Unchanged nodes are shared. */
import type { Json } from "../core/json.ts";
import { buildContainer } from "./cursor.ts";
import { isContainer, type Tree } from "./tree.ts";

/** Returns the nodes of `tree` in preorder. A node's index in the result is its offset. */
export function listNodes(tree: Tree, nodes: Tree[] = []): Tree[] {
  nodes.push(tree);
  for (const child of tree.children) listNodes(child, nodes);
  return nodes;
}

function rebuildContainer(tree: Tree, items: readonly Json[]): Json {
  const isSame = tree.children.every((child, index) => Object.is(child.value, items[index]));
  return isSame ? tree.value : buildContainer(items, tree.keys);
}

/** Applies `transformLeaf` to the leaves with offsets from `first` to `last`, inclusive. */
export function mapLeaves(
  tree: Tree,
  transformLeaf: (leaf: Json, offset: number) => Json,
  first = 0,
  last = tree.nodeCount,
): Json {
  function visitNode(node: Tree, offset: number): Json {
    if (offset > last || offset + node.nodeCount <= first) return node.value;
    if (!isContainer(node)) return transformLeaf(node.value, offset);
    let nextOffset = offset + 1;
    const items = node.children.map((child) => {
      nextOffset += child.nodeCount;
      return visitNode(child, nextOffset - child.nodeCount);
    });
    return rebuildContainer(node, items);
  }
  return visitNode(tree, 0);
}

/**
 * Transforms nodes in postorder. `transformNode` receives a node and its transformed items, and returns undefined to
 * keep them.
 */
export function mapNodes(tree: Tree, transformNode: (node: Tree, items: readonly Json[]) => Json | undefined): Json {
  const items = tree.children.map((child) => mapNodes(child, transformNode));
  const changed = transformNode(tree, items);
  return changed === undefined ? rebuildContainer(tree, items) : changed;
}
