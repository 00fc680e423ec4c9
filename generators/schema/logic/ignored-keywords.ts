/** Keywords that the schema's draft ignores but that some validators, such as Ajv, apply. */
import { compileSchema } from "../../../oracles/json-schema/compile.ts";
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { UsageError } from "../../../src/core/errors.ts";
import { isArray, isObject, type Json } from "../../../src/core/json.ts";

const NOT_IN_DRAFT_4 = ["const", "contains", "propertyNames", "if", "then", "else"];
const NOT_IN_DRAFT_6 = ["if", "then", "else"];
const NON_ASSERTING_KEYWORD = /^(?:\$.*|id|definitions|title|default|examples|.*[dD]escription|x-.*)$/;

function removeReferences(value: Json): Json {
  if (isArray(value)) return value.map(removeReferences);
  if (!isObject(value)) return value;
  const retainedEntries = Object.entries(value).filter(([key, child]) => key !== "$ref" || typeof child !== "string");
  return Object.fromEntries(retainedEntries.map(([key, child]) => [key, removeReferences(child)]));
}

/**
 * Compiles the ignored keywords of a subschema as a separate schema, without their references. Returns undefined if
 * there are none.
 */
export function compileIgnoredKeywords({ source, draft }: SchemaNode): SchemaNode | undefined {
  if (draft > 7 || !isObject(source)) return undefined;
  const hasRef = typeof source.$ref === "string";
  const unsupportedKeywords = draft === 4 ? NOT_IN_DRAFT_4 : draft === 6 ? NOT_IN_DRAFT_6 : [];
  const ignoredEntries = Object.entries(source)
    .filter(([keyword]) => (hasRef ? !NON_ASSERTING_KEYWORD.test(keyword) : unsupportedKeywords.includes(keyword)))
    .map(([keyword, value]) => [keyword, removeReferences(value)]);
  if (ignoredEntries.length === 0) return undefined;
  try {
    return compileSchema(Object.fromEntries(ignoredEntries));
  } catch (error) {
    // An ignored keyword is allowed to be malformed.
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
