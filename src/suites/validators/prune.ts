/** Prunes a large schema in one step. Removing one keyword at a time would recompile it hundreds of times. */
import { getStandardDialect, listSubschemas } from "../../../oracles/json-schema/dialect.ts";
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { omitKeys } from "../../core/collections.ts";
import { isObject, type Json, type JsonObject, replaceValueAt, toPointer } from "../../core/json.ts";

const DOCUMENTATION_KEYWORDS = ["title", "description", "markdownDescription", "$comment", "examples"];
/**
 * A subschema under these keywords is removed with its key. Elsewhere it is replaced by `{}`, which preserves indexes.
 */
const NAMED_SCHEMA_KEYWORDS = ["properties", "$defs", "definitions"];

/** Returns `schema` without documentation keywords, and with only the `retained` subschemas and their ancestors. */
export function pruneSchema(schema: Json, root: SchemaNode, retained: Iterable<SchemaNode>): Json {
  const retainedPointers = new Set<string>();
  for (const { file, pointer } of retained) {
    if (file !== root.file) continue;
    for (let ancestor = pointer; ancestor !== ""; ancestor = ancestor.slice(0, ancestor.lastIndexOf("/")))
      retainedPointers.add(ancestor);
  }
  const pruneSubschema = (subschema: Json, pointer: string): Json => {
    if (!isObject(subschema)) return subschema;
    let result = omitKeys(subschema, ...DOCUMENTATION_KEYWORDS);
    for (const [segments, child] of listSubschemas(subschema, getStandardDialect(root.draft))) {
      const childPointer = pointer + toPointer(segments);
      const [keyword, name] = segments.map(String);
      if (retainedPointers.has(childPointer) || !NAMED_SCHEMA_KEYWORDS.includes(keyword)) {
        result = replaceValueAt(
          result,
          segments,
          retainedPointers.has(childPointer) ? pruneSubschema(child, childPointer) : {},
        ) as JsonObject;
      } else {
        result = { ...result, [keyword]: omitKeys(result[keyword] as JsonObject, name) };
      }
    }
    return result;
  };
  return pruneSubschema(schema, "");
}
