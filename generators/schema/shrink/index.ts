/** Shrinking constrained by a JSON Schema. */
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { type Breach, breaches, isValid } from "../../../oracles/json-schema/validate.ts";
import {
  countNodes,
  getValueAt,
  isArray,
  type Json,
  mapStrings,
  type Path,
  replaceValueAt,
} from "../../../src/core/json.ts";
import type { Pass } from "../../../src/core/suite.ts";
import { compareTrees, RANK_PER_NODE } from "../../../src/shrink/order.ts";
import { deferPassUntilAfterDeletion } from "../../../src/shrink/search.ts";
import { buildTree, type Tree } from "../../../src/shrink/tree.ts";
import { Planner } from "../plan.ts";
import { getSchemaCursor, type SchemaCursor } from "./cursor.ts";
import { getMinimalValues, getSmallerValues } from "./replacements.ts";
import { isUnusualString } from "./strings.ts";

export interface SchemaShrinkOptions {
  admits(candidate: Json): boolean;
  readonly passes: readonly Pass<Json>[];
  rank(value: Json): number;
}

/** Items of a longer array are not visited individually, but replaced in at most `CHUNKS_MAX` chunks. */
const ITEMS_VISITED_MAX = 64;
const CHUNKS_MAX = 16;
/** Keywords whose failure indicates that a value belongs to another branch. */
const BRANCH_MISMATCH_KEYWORDS: readonly Breach["keyword"][] = ["type", "const", "enum", "false"];

const planners = new WeakMap<SchemaNode, Planner>();

function getBranchDistance(errors: readonly Breach[]): number {
  return errors.reduce(
    (sum, { keyword, path }) => sum + (BRANCH_MISMATCH_KEYWORDS.includes(keyword) ? 1 + 4 / (path.length + 1) : 1),
    0,
  );
}

/**
 * Returns an id for each violated rule. If no branch of `anyOf` or `oneOf` matches, uses the rules of the nearest
 * branch.
 */
function getViolatedRules(errors: readonly Breach[], value: Json): string[] {
  return errors.flatMap(({ keyword, node, path, missing }) => {
    const rule = `${node.id} ${keyword} ${missing}`;
    if (keyword !== "anyOf" && keyword !== "oneOf") return rule;
    const child = getValueAt(value, path) as Json;
    const [nearest = []] = (node[keyword] ?? [])
      .map((branch) => breaches(branch, child))
      .sort((left, right) => getBranchDistance(left) - getBranchDistance(right));
    return nearest.length === 0 ? rule : getViolatedRules(nearest, child);
  });
}

/**
 * If `start` is valid, the filter accepts valid values. Otherwise it accepts invalid values that violate no rule more
 * often than `start` does.
 */
function createCandidateFilter(node: SchemaNode, start: Json): (candidate: Json) => boolean {
  const violatedRules = getViolatedRules(breaches(node, start), start);
  if (violatedRules.length === 0) return (candidate) => isValid(node, candidate);
  const counts = new Map<string, number>();
  for (const rule of violatedRules) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  return (candidate) => {
    const rules = getViolatedRules(breaches(node, candidate), candidate);
    const remainingCounts = new Map(counts);
    for (const rule of rules) remainingCounts.set(rule, (remainingCounts.get(rule) ?? 0) - 1);
    return rules.length > 0 && [...remainingCounts.values()].every((count) => count >= 0);
  };
}

function getEntries(value: Json): [string | number, Json][] {
  if (typeof value !== "object" || value === null) return [];
  return Array.isArray(value) ? [...value.entries()] : Object.entries(value);
}

/** Yields simpler replacements for one node. */
function* generateReplacements(planner: Planner, cursor: SchemaCursor, tree: Tree): Generator<Json> {
  const { value } = tree;
  yield* cursor.enumMembers.slice(0, cursor.getEnumIndex(value));
  for (const replacement of [...getMinimalValues(planner, cursor), ...getSmallerValues(cursor, value)]) {
    if (compareTrees(buildTree(replacement), tree) < 0) yield replacement;
  }
  if (!isArray(value) || value.length <= ITEMS_VISITED_MAX) return;
  const minimalItem = getMinimalValues(planner, cursor.getChild(value.length - 1)).at(0);
  if (minimalItem === undefined) return;
  for (let size = value.length; size > value.length / CHUNKS_MAX; size >>= 1) {
    for (let from = 0; from < value.length; from += size) yield [...value].fill(minimalItem, from, from + size);
  }
}

/** Replaces all occurrences of `member` at once, because two fields may have to hold the same enum member. */
function* substituteEarlierMembers(root: Json, cursor: SchemaCursor, member: string): Generator<Json> {
  for (const earlier of cursor.enumMembers.slice(0, cursor.getEnumIndex(member) ?? 0)) {
    if (typeof earlier === "string") yield mapStrings(root, (string) => (string === member ? earlier : string));
  }
}

/** Returns a pass that tries the minimal valid values at each node. Use it with `createCandidateFilter`. */
export function createMinimalValuesPass(node: SchemaNode): Pass<Json> {
  const planner = planners.getOrInsertComputed(node, () => new Planner());
  return deferPassUntilAfterDeletion(function* (root) {
    const pending = [{ cursor: getSchemaCursor([node]), tree: buildTree(root), path: [] as Path }];
    for (const { cursor, tree, path } of pending) {
      for (const replacement of generateReplacements(planner, cursor, tree))
        yield replaceValueAt(root, path, replacement);
      if (typeof tree.value === "string") yield* substituteEarlierMembers(root, cursor, tree.value);
      for (const [index, child] of (tree.keys ? tree.children : tree.children.slice(0, ITEMS_VISITED_MAX)).entries()) {
        const segment = tree.keys?.[index] ?? index;
        const childCursor = cursor.getChild(segment);
        if (childCursor.nodes.length > 0) pending.push({ cursor: childCursor, tree: child, path: [...path, segment] });
      }
    }
  });
}

/** Sums the enum indexes of the members in `value`. Any other nonzero number adds 1, as does an unusual string. */
function sumEnumIndexes(cursor: SchemaCursor, value: Json): number {
  const hasPenalty =
    typeof value === "string"
      ? cursor.reachableNodes.some((node) => isUnusualString(value, node))
      : typeof value === "number" && value !== 0;
  const localRank = cursor.getEnumIndex(value) ?? Number(hasPenalty);
  return getEntries(value).reduce(
    (sum, [segment, child]) => sum + sumEnumIndexes(cursor.getChild(segment), child),
    localRank,
  );
}

/**
 * Returns a rank that follows the general order, except that earlier enum members are simpler and unusual strings are
 * less simple.
 */
export function createEnumRank(node: SchemaNode): (value: Json) => number {
  return (value) => countNodes(value) * RANK_PER_NODE + sumEnumIndexes(getSchemaCursor([node]), value);
}

export function createSchemaShrinkOptions(node: SchemaNode, start: Json): SchemaShrinkOptions {
  return {
    admits: createCandidateFilter(node, start),
    passes: [createMinimalValuesPass(node)],
    rank: createEnumRank(node),
  };
}
