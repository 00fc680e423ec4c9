/** Compiles the string, number and bigint types. */
import { type TemplateLiteralType, type Type, TypeFlags } from "typescript/sync";
import type { Json } from "../../src/core/json.ts";
import { toExactInteger } from "../../src/core/json-text.ts";
import { TYPICAL_KEYWORD } from "../schema/values/typical.ts";
import { createBigintSchema, NON_FINITE_SCHEMA } from "../value-schemas.ts";
import { createReference } from "./common-schemas.ts";
import { type Annotation, NUMBER_KEYWORDS, pickKeywords, STRING_KEYWORDS } from "./jsdoc.ts";

const PLACEHOLDER_PATTERNS: readonly [TypeFlags, string][] = [
  [TypeFlags.Number, String.raw`-?(?:0|[1-9]\d{0,5})(?:\.\d{1,2})?`],
  [TypeFlags.BigInt, String.raw`-?(?:0|[1-9]\d{0,20})`],
];
const STRING_MAPPING_PATTERNS: Readonly<Record<string, string>> = {
  Uppercase: "^[A-Z0-9 _-]*$",
  Lowercase: "^[a-z0-9 _-]*$",
  Capitalize: "^(?:[A-Z].*)?$",
  Uncapitalize: "^(?:[a-z].*)?$",
};

/** Returns undefined for any other type. */
export function compilePrimitive(type: Type, annotation: Annotation, usesNonFinite: boolean): Json | undefined {
  const { flags } = type;
  const hint = { [TYPICAL_KEYWORD]: { name: annotation.name } };
  if (flags & TypeFlags.String)
    return { ...createReference("string"), ...hint, ...pickKeywords(annotation, STRING_KEYWORDS) };
  if (flags & TypeFlags.Number) {
    const isInteger = annotation.keywords.asType === "integer";
    const keywords = { ...pickKeywords(annotation, NUMBER_KEYWORDS), ...(isInteger && { type: "integer" }) };
    const schema = { ...createReference("number"), ...hint, ...keywords };
    const allowsNonFinite = usesNonFinite && Object.keys(keywords).length === 0;
    // Repeating the finite branch makes a non-finite value one choice in eight.
    return allowsNonFinite ? { anyOf: [schema, { anyOf: [schema, { anyOf: [schema, NON_FINITE_SCHEMA] }] }] } : schema;
  }
  if (flags & TypeFlags.BigInt) return createBigintSchema(pickKeywords(annotation, NUMBER_KEYWORDS));
  if (type.isBigIntLiteralType()) return createBigintSchema({ const: toExactInteger(type.value) });
  if (type.isTemplateLiteralType()) return { type: "string", pattern: getTemplatePattern(type) };
  if (type.isStringMappingType())
    return { type: "string", pattern: STRING_MAPPING_PATTERNS[type.getSymbol()?.name ?? ""] };
  return undefined;
}

export function getTemplatePattern(type: TemplateLiteralType): string {
  const placeholders = type
    .getTypes()
    .map(({ flags }) => PLACEHOLDER_PATTERNS.find(([typeFlags]) => flags & typeFlags)?.[1] ?? ".*");
  return `^${type.texts.map((text, index) => RegExp.escape(text) + (placeholders[index] ?? "")).join("")}$`;
}
