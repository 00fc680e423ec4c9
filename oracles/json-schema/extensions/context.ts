import type { Json, JsonObject } from "../../../src/core/json.ts";
import type { Keywords, SchemaNode } from "../node.ts";
import type { SchemaLocation } from "../registry.ts";

/**
 * Tools disagree on the extensions of JSON Schema, so a schema has three interpretations:
 * - `strict` accepts only values that every common tool accepts.
 * - `default` is the schema author's most probable intent.
 * - `lenient` rejects only values that every common tool rejects.
 */
export type Interpretation = "strict" | "default" | "lenient";

/** Whether values are sent to an HTTP API or received from it. Decides the effect of `readOnly` and `writeOnly`. */
export type Direction = "request" | "response";

/** A JSON Schema, or a regular expression that is unanchored, like `pattern`. */
export type FormatDefinition = string | RegExp | object;

export type MutableNode = Keywords & SchemaNode;

/** The compiler operations that an extension uses to translate itself to standard keywords. */
export interface ExtensionContext {
  readonly direction?: Direction;
  readonly formats?: Readonly<Record<string, FormatDefinition>>;
  /**
   * Call this only for a construct that the schema contains. If it is never called, all interpretations share one
   * graph.
   */
  isInterpretation(interpretation: Interpretation): boolean;
  /** Creates a node with the location of `template`, and with no keywords but `keywords`. */
  createNode(template: SchemaNode, keywords: Keywords, source?: JsonObject): MutableNode;
  /** Compiles `schema` as the subschema `name` of `location`. The returned node is not populated yet. */
  compileInlineSchema(location: SchemaLocation, name: string, schema: Json): SchemaNode;
  addWarning(location: SchemaLocation, warning: string): void;
}

export function addConjunct(node: Keywords, conjunct: SchemaNode): void {
  node.allOf = [...(node.allOf ?? []), conjunct];
}
