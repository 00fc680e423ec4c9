/**
 * Tracks the subschemas that may apply at a path. The set is an over-approximation; the validator makes the final
 * decision.
 */
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { toCanonicalString } from "../../../oracles/json-schema/values.ts";
import type { Json } from "../../../src/core/json.ts";

type PathSegment = string | number;

function computeClosure(
  nodes: readonly SchemaNode[],
  getSuccessors: (node: SchemaNode) => (SchemaNode | undefined)[],
): SchemaNode[] {
  const visited = new Set(nodes);
  for (const node of visited) for (const successor of getSuccessors(node)) if (successor) visited.add(successor);
  return [...visited];
}

export function getBranches(node: SchemaNode): SchemaNode[] {
  const branches = [node.anyOf, node.oneOf, node.then, node.else, [...(node.dependentSchemas?.values() ?? [])]];
  return branches.flat().filter((branch) => branch !== undefined);
}

/** Returns the subschemas that `node` directly applies to the child at `segment`. */
function getChildSchemas(node: SchemaNode, segment: PathSegment): SchemaNode[] {
  if (typeof segment === "number")
    return [node.prefixItems?.[segment] ?? node.items ?? node.unevaluatedItems ?? []].flat();
  const matched = (node.patternProperties ?? []).flatMap(([{ regex }, child]) => (regex.test(segment) ? child : []));
  const named = [node.properties?.get(segment) ?? [], matched].flat();
  return named.length > 0 ? named : [node.additionalProperties ?? []].flat();
}

export class SchemaCursor {
  /** The subschemas applied at this path. Each may be one of several alternatives. */
  readonly nodes: readonly SchemaNode[];
  /** `nodes` and every subschema reachable from them through in-place applicators. */
  readonly reachableNodes: readonly SchemaNode[];
  /** The members of all enums in `reachableNodes`, in order. */
  readonly enumMembers: readonly Json[];
  private readonly enumIndexes = new Map<string, number>();
  private readonly childCache = new Map<PathSegment, SchemaCursor>();
  private readonly prefixLength: number;

  constructor(nodes: readonly SchemaNode[]) {
    this.nodes = nodes;
    this.reachableNodes = computeClosure(nodes, (node) => [
      ...(node.refs ?? []),
      ...(node.allOf ?? []),
      ...getBranches(node),
    ]);
    const members = new Map(
      this.reachableNodes.flatMap((node) => node.enum ?? []).map((member) => [toCanonicalString(member), member]),
    );
    this.enumMembers = [...members.values()];
    for (const text of members.keys()) this.enumIndexes.set(text, this.enumIndexes.size);
    this.prefixLength = Math.max(0, ...this.reachableNodes.map((node) => node.prefixItems?.length ?? 0));
  }

  getEnumIndex(value: Json): number | undefined {
    return this.enumMembers.length === 0 ? undefined : this.enumIndexes.get(toCanonicalString(value));
  }

  getChild(segment: PathSegment): SchemaCursor {
    if (this.nodes.length === 0) return this;
    const key = typeof segment === "number" ? Math.min(segment, this.prefixLength) : segment;
    const cached = this.childCache.get(key);
    if (cached) return cached;
    const cursor = getSchemaCursor(this.reachableNodes.flatMap((node) => getChildSchemas(node, key)));
    // Undeclared keys are unbounded in number, so they are not cached.
    if (typeof key === "number" || this.reachableNodes.some((node) => node.properties?.has(key)))
      this.childCache.set(key, cursor);
    return cursor;
  }
}

const EMPTY_CURSOR = new SchemaCursor([]);
const cursorCache = new WeakMap<SchemaNode, Map<string, SchemaCursor>>();

/** Returns one cached cursor per set of subschemas, so that a recursive schema has finitely many. */
export function getSchemaCursor(subschemas: readonly SchemaNode[]): SchemaCursor {
  const nodes = [...new Set(subschemas)];
  if (nodes.length === 0) return EMPTY_CURSOR;
  return cursorCache
    .getOrInsertComputed(nodes[0], () => new Map())
    .getOrInsertComputed(nodes.map((node) => node.id).join(), () => new SchemaCursor(nodes));
}
