/**
 * Serializes a compiled schema as one self-contained document that is equivalent except for formats. The output has no
 * identifiers, anchors or annotations, and only references of the form `#/$defs/d0`.
 */
import { META_SCHEMA_URIS } from "../../oracles/json-schema/dialect.ts";
import { listReachableNodes } from "../../oracles/json-schema/graph.ts";
import type { Draft, SchemaNode } from "../../oracles/json-schema/node.ts";
import { hasDuplicates, isLessThan } from "../../oracles/json-schema/values.ts";
import type { Json, JsonObject } from "../../src/core/json.ts";

type Fields = Record<string, Json | undefined>;

const COPIED_KEYWORDS = [
  ...(["const", "enum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"] as const),
  ...(["minContains", "maxContains", "minProperties", "maxProperties"] as const),
];
const SUBSCHEMA_KEYWORDS = [
  ...(["contains", "unevaluatedItems", "additionalProperties", "propertyNames", "unevaluatedProperties"] as const),
  ...(["not", "if", "then", "else"] as const),
];

/**
 * Returns the draft that all nodes share, if it can represent them; otherwise 2020-12, which can represent any node.
 */
export function selectDraft(root: SchemaNode): Draft {
  const isRepresentable = (node: SchemaNode): boolean =>
    node.draft === root.draft && !(node.enum && hasDuplicates(node.enum));
  return listReachableNodes(root).every(isRepresentable) ? root.draft : 2020;
}

/** `draft` must be `selectDraft(root)` or 2020-12. */
export function normalizeSchema(root: SchemaNode, draft: Draft, includesFormats = false): JsonObject {
  return new SchemaWriter(root, draft, includesFormats).writeDocument();
}

/** Returns the same-document `$ref` for the JSON pointer `pointer`. */
export function toReference(pointer: string): string {
  return `#${encodeURI(pointer.toWellFormed()).replaceAll("#", "%23")}`;
}

function omitUndefinedFields(fields: Fields): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as JsonObject;
}

function toNonEmptyObject(entries: readonly (readonly [string, Json])[]): JsonObject | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

class SchemaWriter {
  private readonly names = new Map<SchemaNode, string>();
  private readonly definitionsKeyword: string;
  private readonly root: SchemaNode;
  private readonly draft: Draft;
  private readonly includesFormats: boolean;

  constructor(root: SchemaNode, draft: Draft, includesFormats: boolean) {
    this.includesFormats = includesFormats;
    this.root = root;
    this.draft = draft;
    this.definitionsKeyword = draft >= 2019 ? "$defs" : "definitions";
  }

  writeDocument(): JsonObject {
    const body = this.writeKeywords(this.root);
    const definitions: [string, Json][] = [];
    for (const [node, name] of this.names) definitions.push([name, this.writeSchema(node)]);
    return omitUndefinedFields({
      $schema: META_SCHEMA_URIS[this.draft],
      ...(this.draft <= 7 && body.$ref ? { allOf: [body] } : body),
      [this.definitionsKeyword]: toNonEmptyObject(definitions),
    });
  }

  private writeSchema(node: SchemaNode): Json {
    return typeof node.source === "boolean" && this.draft > 4 ? node.source : this.writeKeywords(node);
  }

  private writeKeywords(node: SchemaNode): JsonObject {
    if (node.never) return { not: {} };
    const [reference, ...otherReferences] = (node.refs ?? []).map((target) => this.getDefinitionReference(target));
    const allOf = [...otherReferences.map(($ref) => ({ $ref })), ...(this.writeSchemaArray(node.allOf) ?? [])];
    return omitUndefinedFields({
      $ref: reference,
      type: node.type?.length === 1 ? node.type[0] : node.type,
      pattern: node.pattern?.source,
      format: this.includesFormats && node.matchesFormat ? node.format : undefined,
      ...Object.fromEntries(COPIED_KEYWORDS.map((keyword) => [keyword, node[keyword]])),
      ...this.writeBounds(node, "minimum", "exclusiveMinimum"),
      ...this.writeBounds(node, "maximum", "exclusiveMaximum"),
      ...this.writeItems(node),
      ...this.writeProperties(node),
      allOf: allOf.length > 0 ? allOf : undefined,
      anyOf: this.writeSchemaArray(node.anyOf),
      oneOf: this.writeSchemaArray(node.oneOf),
      ...Object.fromEntries(
        SUBSCHEMA_KEYWORDS.map((keyword) => [keyword, node[keyword] && this.writeSchema(node[keyword])]),
      ),
    });
  }

  private getDefinitionReference(target: SchemaNode): string {
    if (target === this.root) return "#";
    if (!this.names.has(target)) this.names.set(target, `d${this.names.size}`);
    return `#/${this.definitionsKeyword}/${this.names.get(target)}`;
  }

  private writeSchemaArray(nodes: readonly SchemaNode[] | undefined): Json[] | undefined {
    return nodes?.map((node) => this.writeSchema(node));
  }

  private writeBounds(
    node: SchemaNode,
    inclusive: "minimum" | "maximum",
    exclusive: "exclusiveMinimum" | "exclusiveMaximum",
  ): Fields {
    const [closed, open] = [node[inclusive], node[exclusive]];
    if (this.draft > 4 || open === undefined) return { [inclusive]: closed, [exclusive]: open };
    const isClosedTighter =
      closed !== undefined && (inclusive === "minimum" ? isLessThan(open, closed) : isLessThan(closed, open));
    return isClosedTighter ? { [inclusive]: closed } : { [inclusive]: open, [exclusive]: true };
  }

  private writeItems(node: SchemaNode): Fields {
    const prefixItems = node.prefixItems?.length ? this.writeSchemaArray(node.prefixItems) : undefined;
    const items = node.items && this.writeSchema(node.items);
    return this.draft < 2020 && prefixItems ? { items: prefixItems, additionalItems: items } : { prefixItems, items };
  }

  private writeProperties(node: SchemaNode): Fields {
    const writeEntries = (entries: Iterable<readonly [string, SchemaNode]> = []): [string, Json][] =>
      Array.from(entries, ([key, child]) => [key, this.writeSchema(child)]);
    const requiredEntries = [...(node.dependentRequired ?? [])].filter(([, keys]) => keys.length > 0);
    const schemas = writeEntries(node.dependentSchemas);
    return {
      required: node.required?.length ? node.required : undefined,
      properties: toNonEmptyObject(writeEntries(node.properties)),
      patternProperties: toNonEmptyObject(
        writeEntries(node.patternProperties?.map(([{ source }, child]) => [source, child])),
      ),
      ...(this.draft >= 2019
        ? { dependentRequired: toNonEmptyObject(requiredEntries), dependentSchemas: toNonEmptyObject(schemas) }
        : { dependencies: toNonEmptyObject([...requiredEntries, ...schemas]) }),
    };
  }
}
