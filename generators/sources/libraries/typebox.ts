/** Adapts a TypeBox type: a JSON Schema with extra types, whose refinements and codecs are non-enumerable members. */
import { isObject, type Json, type JsonObject, parsePointer } from "../../../src/core/json.ts";
import {
  createValueSchema,
  type LibrarySchema,
  loadProjectPackage,
  narrowBound,
  replaceObjects,
  type ValueType,
} from "./library.ts";

const VALUE_TYPES: readonly Json[] = ["bigint", "undefined", "void", "symbol", "function", "constructor"];

interface ValueModule {
  Check(schema: object, value: unknown): boolean;
  Errors(schema: object, value: unknown): readonly { readonly message: string; readonly instancePath: string }[];
  DecodeUnsafe(context: object, schema: object, value: unknown): unknown;
}

function hasMember(schema: unknown, isMatch: (object: JsonObject) => boolean): boolean {
  if (typeof schema !== "object" || schema === null) return false;
  return isMatch(schema as JsonObject) || Object.values(schema).some((child) => hasMember(child, isMatch));
}

function isValueType(schema: JsonObject): boolean {
  return "~kind" in schema && VALUE_TYPES.includes(schema.type);
}

/** Returns true if `schema` is, or contains, a TypeBox type with a rule that JSON Schema lacks. */
export function isExtendedTypeBoxType(schema: object): boolean {
  return isObject(schema) && hasMember(schema, (node) => "~refine" in node || "~codec" in node || isValueType(node));
}

function convertValueType(schema: JsonObject): Json | undefined {
  if (!isValueType(schema)) return undefined;
  const type: ValueType = { name: "const" in schema ? "literal" : String(schema.type), literals: [schema.const] };
  for (const [bound, exclusiveKeyword] of [
    ["minimum", "exclusiveMinimum"],
    ["maximum", "exclusiveMaximum"],
  ] as const) {
    if (bound in schema) narrowBound(type, bound, schema[bound]);
    if (exclusiveKeyword in schema) narrowBound(type, bound, schema[exclusiveKeyword], true);
  }
  return createValueSchema(type);
}

export function adaptTypeBoxType(schema: object, directory: string): LibrarySchema {
  const Value = loadProjectPackage<ValueModule>("typebox/value", directory);
  const hasCodec = hasMember(schema, (node) => "~codec" in node);
  return {
    toJsonSchema: () => replaceObjects(schema, convertValueType),
    validate(value) {
      if (Value.Check(schema, value)) return { value: hasCodec ? Value.DecodeUnsafe({}, schema, value) : value };
      const errors = Value.Errors(schema, value);
      return { issues: errors.map(({ message, instancePath }) => ({ message, path: parsePointer(instancePath) })) };
    },
  };
}
