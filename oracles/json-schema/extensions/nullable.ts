/**
 * Implements `nullable` and `x-nullable` as real documents use them: null is allowed, regardless of the other keywords.
 */
import { isArray, isObject, type JsonObject } from "../../../src/core/json.ts";
import { getInPlaceChildren } from "../graph.ts";
import type { Keywords } from "../node.ts";
import type { SchemaLocation } from "../registry.ts";
import type { ExtensionContext, MutableNode } from "./context.ts";

function hasNullableFlag(schema: JsonObject): boolean {
  return schema.nullable === true || schema["x-nullable"] === true;
}

/** OpenAPI 3.0 ignores the siblings of `$ref`, so authors also write `allOf: [{ $ref }, { nullable: true }]`. */
function isDeclaredNullable(schema: JsonObject): boolean {
  const isMarker = (member: unknown): boolean =>
    isObject(member) &&
    hasNullableFlag(member) &&
    Object.keys(member).every((key) => /^(?:nullable|description|title|readOnly|x-.*)$/.test(key));
  return hasNullableFlag(schema) || (isArray(schema.allOf) && schema.allOf.some(isMarker));
}

/** Must be applied after the other extensions, because it moves the keywords of `node` to a subschema. */
export function applyNullable(node: MutableNode, location: SchemaLocation, context: ExtensionContext): void {
  const schema = location.value as JsonObject;
  if (!isDeclaredNullable(schema)) return;
  if (!location.dialect.hasNullable) {
    context.addWarning(
      location,
      '"nullable" is not a keyword of this dialect, so null is not generated. Add "null" to "type"',
    );
    if (!context.isInterpretation("lenient")) return;
  }
  if (node.const === undefined && getInPlaceChildren(node).length === 0 && !node.predicates) {
    if (node.type && !node.type.includes("null")) node.type = [...node.type, "null"];
    if (node.enum && !node.enum.includes(null)) node.enum = [...node.enum, null];
    return;
  }
  const { id, file: _file, pointer: _pointer, draft: _draft, source: _source, ...keywords } = node;
  const conditional: Keywords = {
    if: context.createNode(node, { type: ["null"] }),
    else: context.createNode(node, keywords, schema),
  };
  Object.assign(node, context.createNode(node, conditional, schema), { id });
}
