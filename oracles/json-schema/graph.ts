/** Traversals of a compiled schema. */
import { isArray, isObject, type Json } from "../../src/core/json.ts";
import type { SchemaNode } from "./node.ts";

/** A subschema and a value that it applies to. */
export type Application = readonly [node: SchemaNode, value: Json];

/** Returns the subschemas that apply to the same value as `node`. */
export function getInPlaceChildren(node: SchemaNode): SchemaNode[] {
  const { refs = [], allOf = [], anyOf = [], oneOf = [] } = node;
  const dependents = node.dependentSchemas?.values() ?? [];
  return [...refs, ...allOf, ...anyOf, ...oneOf, ...dependents, node.not, node.if, node.then, node.else].filter(isNode);
}

function computeClosure(root: SchemaNode, getChildren: (node: SchemaNode) => readonly SchemaNode[]): SchemaNode[] {
  const visited = new Set([root]);
  for (const node of visited) for (const child of getChildren(node)) visited.add(child);
  return [...visited];
}

/**
 * Returns the `else` of a `nullable` schema that was compiled to `if: { type: "null" }, else: ...`, or undefined for
 * any other node.
 */
export function getNonNullSchema(node: SchemaNode): SchemaNode | undefined {
  return node.if?.pointer === node.pointer ? node.else : undefined;
}

/** Returns `root` and the subschemas that it includes through `$ref` and `allOf`, for a value that is not null. */
export function listConjuncts(root: SchemaNode): SchemaNode[] {
  return computeClosure(root, (node) =>
    [...(node.refs ?? []), ...(node.allOf ?? []), getNonNullSchema(node)].filter(isNode),
  );
}

/** Returns `root` and every subschema that may apply to the same value. */
export function listInPlaceNodes(root: SchemaNode): SchemaNode[] {
  return computeClosure(root, getInPlaceChildren);
}

/** Returns every node reachable from `root`, starting with `root`. */
export function listReachableNodes(root: SchemaNode): SchemaNode[] {
  const visited = new Set([root]);
  for (const node of visited) {
    const children = [
      ...getInPlaceChildren(node),
      ...(node.prefixItems ?? []),
      ...[node.items, node.contains, node.unevaluatedItems],
      ...(node.properties?.values() ?? []),
      ...(node.patternProperties ?? []).map(([, child]) => child),
      ...[node.additionalProperties, node.propertyNames, node.unevaluatedProperties],
    ];
    for (const child of children) if (child) visited.add(child);
  }
  return [...visited];
}

/** Returns the subschemas that may apply to the item at `index`. */
export function getItemSchemas(node: SchemaNode, index: number): SchemaNode[] {
  return [node.prefixItems?.[index] ?? node.items ?? node.unevaluatedItems, node.contains].filter(isNode);
}

/** Returns the subschemas that may apply to the value of property `key`. */
export function getPropertySchemas(node: SchemaNode, key: string): SchemaNode[] {
  const matching = (node.patternProperties ?? []).filter(([pattern]) => pattern.regex.test(key));
  const covering = [node.properties?.get(key), ...matching.map(([, child]) => child)].filter(isNode);
  return covering.length > 0 ? covering : [node.additionalProperties ?? node.unevaluatedProperties].filter(isNode);
}

/** Yields the direct applications that validating `value` may require, regardless of which branches match. */
export function* iterateChildApplications(node: SchemaNode, value: Json): Generator<Application> {
  for (const child of getInPlaceChildren(node)) yield [child, value];
  if (isArray(value)) {
    for (const [index, item] of value.entries()) for (const child of getItemSchemas(node, index)) yield [child, item];
  } else if (isObject(value)) {
    for (const key of Object.keys(value)) {
      for (const child of getPropertySchemas(node, key)) yield [child, value[key]];
      if (node.propertyNames) yield [node.propertyNames, key];
    }
  }
}

/** Yields each application that validating `instance` may require, once, in breadth-first order. */
export function* iterateApplications(root: SchemaNode, instance: Json): Generator<Application> {
  const queue: Application[] = [[root, instance]];
  const visited = new Map<SchemaNode, Set<Json>>();
  for (const [node, value] of queue) {
    const values = visited.getOrInsertComputed(node, () => new Set());
    if (values.has(value)) continue;
    values.add(value);
    yield [node, value];
    for (const next of iterateChildApplications(node, value)) queue.push(next);
  }
}

function isNode(node: SchemaNode | undefined): node is SchemaNode {
  return node !== undefined;
}
