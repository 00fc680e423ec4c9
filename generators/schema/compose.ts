/** Combines separately compiled schemas into one graph, regardless of their drafts and base URIs. */
import { compileSchema } from "../../oracles/json-schema/compile.ts";
import { listReachableNodes } from "../../oracles/json-schema/graph.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import type { Json } from "../../src/core/json.ts";

/** Starts above every id that the compiler assigns, so that new ids cannot collide in a cache. */
let nextNodeId = 2 ** 24;

/**
 * Compiles the schema that `createTemplate` returns. `embedNode` returns a placeholder subschema for a compiled node.
 * The embedded nodes get new ids, because ids are unique within a graph.
 */
export function composeSchema(
  name: string,
  createTemplate: (embedNode: (node: SchemaNode) => Json) => Json,
): SchemaNode {
  const embeddedNodes = new Map<Json, SchemaNode>();
  const template = createTemplate((node) => {
    const placeholder = {};
    embeddedNodes.set(placeholder, node);
    return placeholder;
  });
  const root = compileSchema(template, { name });
  for (const node of listReachableNodes(root)) {
    const embeddedNode = embeddedNodes.get(node.source);
    if (embeddedNode) Object.assign(node, { refs: [embeddedNode] });
  }
  for (const node of listReachableNodes(root)) Object.assign(node, { id: nextNodeId++ });
  return root;
}
