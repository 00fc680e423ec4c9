/** Traversal of the best value, and construction of candidates from it. */
import { type Json, setOwnProperty } from "../core/json.ts";
import { buildTree, type Tree } from "./tree.ts";

/** Yields candidates. Each `yield` evaluates to whether the candidate was accepted. */
export type CandidateSearch<Result = void> = Generator<Json, Result, boolean>;

/** Returns the candidate in which `leaf` replaces the leaf being shrunk. */
export type LeafReplacer = (leaf: Json) => Json;

/** The search state that is visible to passes. */
export interface ShrinkState {
  readonly start: Tree;
  readonly best: Tree;
  /** Layouts of small containers that accepted no deletion in the last attempt. */
  readonly fixedLayouts: Set<string>;
  /** Strings that could not be shrunk in the last attempt; they are probably identifiers. */
  readonly irreducibleStrings: Set<string>;
  /** Maps each integer reached by shrinking to the GCD of the accepted steps. */
  readonly periods: Map<bigint, bigint>;
}

export type GeneralPass = (state: ShrinkState) => CandidateSearch;

const REMOVED_NODE = buildTree(null);

/** Returns `items` as an array, or as an object if `keys` is defined. */
export function buildContainer(items: readonly Json[], keys: readonly string[] | undefined): Json {
  if (!keys) return items;
  const object: Record<string, Json> = {};
  for (let index = 0; index < keys.length; index++) setOwnProperty(object, keys[index], items[index]);
  return object;
}

export function getItems(tree: Tree): readonly Json[] {
  return Array.isArray(tree.value) ? tree.value : tree.children.map((child) => child.value);
}

export function removeItems(tree: Tree, from: number, to: number): Json {
  return buildContainer(getItems(tree).toSpliced(from, to - from), tree.keys?.toSpliced(from, to - from));
}

/**
 * A path into the best value. It remains valid as that value shrinks, and refers to null if the path no longer exists.
 */
export class Cursor {
  private cachedRoot: Tree | undefined;
  private cachedTree = REMOVED_NODE;
  readonly depth: number;
  private readonly state: ShrinkState;
  readonly parent?: Cursor;
  readonly index: number;

  constructor(state: ShrinkState, parent?: Cursor, index = 0) {
    this.state = state;
    this.parent = parent;
    this.index = index;
    this.depth = parent ? parent.depth + 1 : 0;
  }

  get tree(): Tree {
    if (this.cachedRoot !== this.state.best) {
      this.cachedRoot = this.state.best;
      this.cachedTree = this.parent ? (this.parent.tree.children[this.index] ?? REMOVED_NODE) : this.cachedRoot;
    }
    return this.cachedTree;
  }

  get value(): Json {
    return this.tree.value;
  }

  getChild(index: number): Cursor {
    return new Cursor(this.state, this, index);
  }

  /** Returns the best value with `replacement` at this cursor. */
  replaceNode(replacement: Json): Json {
    if (!this.parent) return replacement;
    const { tree } = this.parent;
    return this.parent.replaceNode(buildContainer(getItems(tree).with(this.index, replacement), tree.keys));
  }
}

function getNextCursor(cursor: Cursor): Cursor | undefined {
  if (cursor.tree.children.length > 0) return cursor.getChild(0);
  for (let ancestor = cursor; ancestor.parent; ancestor = ancestor.parent) {
    if (ancestor.index + 1 < ancestor.parent.tree.children.length) return ancestor.parent.getChild(ancestor.index + 1);
  }
  return undefined;
}

/** Yields a cursor for every node in preorder. The value may shrink during the traversal. */
export function* traverseNodes(state: ShrinkState): Generator<Cursor> {
  for (let cursor: Cursor | undefined = new Cursor(state); cursor; cursor = getNextCursor(cursor)) yield cursor;
}
