/** Converts an ArkType type. */
import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import type { Json } from "../../../src/core/json.ts";
import { JSON_SCHEMA_TARGET, narrowBound, TypePlaceholders, type ValueType } from "./library.ts";

/** ArkType's description of a rule that JSON Schema cannot express. `base` is the schema without that rule. */
interface FallbackContext {
  readonly code: string;
  readonly base: object;
  readonly domain?: string;
  readonly proto?: { readonly name: string };
  readonly unit?: unknown;
  readonly after?: Date;
  readonly before?: Date;
}

export function convertArkType(schema: StandardJSONSchemaV1): Json {
  const placeholders = new TypePlaceholders();
  function convertRule({ code, base, domain, proto, unit, after, before }: FallbackContext): object {
    if (!["date", "domain", "proto", "unit"].includes(code)) return base;
    const type: ValueType = { name: code === "unit" ? "literal" : (domain ?? proto?.name ?? code), literals: [unit] };
    if (after) narrowBound(type, "minimum", after);
    if (before) narrowBound(type, "maximum", before);
    return placeholders.createPlaceholder(type);
  }
  const options = { target: JSON_SCHEMA_TARGET, libraryOptions: { fallback: convertRule } };
  return placeholders.resolvePlaceholders(schema["~standard"].jsonSchema.input(options));
}
