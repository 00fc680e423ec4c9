/** Adapts an Effect schema. A case is a value in Effect's own JSON encoding of the schema. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../../../src/core/json.ts";
import { type LibrarySchema, loadProjectPackage, replaceObjects } from "./library.ts";

/** Effect states the syntax of these encodings only in the description of their schemas. */
const ENCODING_KEYWORDS = new Map<unknown, JsonObject>([
  ["a string that will be decoded as a Date", { format: "date-time" }],
  ["a string that will be decoded as a URL", { format: "uri" }],
  ["a string that will be decoded as a finite number", { pattern: "^-?(?:0|[1-9]\\d{0,14})(?:\\.\\d{1,6})?$" }],
]);

interface SchemaModule {
  toCodecJson(schema: object): object;
  toStandardSchemaV1(schema: object): StandardSchemaV1;
  toJsonSchemaDocument(schema: object, options: object): { schema: JsonObject; definitions: JsonObject };
}

export function isEffectSchema(schema: object): boolean {
  return "~effect/Schema/Schema" in schema;
}

export function adaptEffectSchema(schema: object, directory: string): LibrarySchema {
  const Schema = loadProjectPackage<SchemaModule>("effect/Schema", directory);
  const codec = Schema.toCodecJson(schema);
  return {
    validate: Schema.toStandardSchemaV1(codec)["~standard"].validate,
    toJsonSchema() {
      const { schema: root, definitions } = Schema.toJsonSchemaDocument(codec, { generateDescriptions: true });
      return replaceObjects({ ...root, $defs: definitions }, (node) => {
        const keywords = ENCODING_KEYWORDS.get(node.description);
        return keywords && { ...keywords, ...node };
      });
    },
  };
}
