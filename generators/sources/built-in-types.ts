/** Compiles arrays, tuples and the types of the standard library. */
import {
  ElementFlags,
  SymbolFlags,
  type TupleTypeReference,
  type Type,
  TypeFlags,
  type TypeReference,
} from "typescript/sync";
import type { Json, JsonObject } from "../../src/core/json.ts";
import { BINARY_TYPE_NAMES, type TypedArrayName } from "../../src/core/value-codec.ts";
import {
  createDateSchema,
  createMapSchema,
  createSetSchema,
  createTaggedSchema,
  createTypedArraySchema,
} from "../value-schemas.ts";
import { createCallbackSchema } from "./callback-types.ts";
import { createReference, createTupleSchema, ERROR_SCHEMA, REGEXP_SCHEMA, URL_SCHEMA } from "./common-schemas.ts";
import {
  type Annotation,
  ARRAY_KEYWORDS,
  isLibraryPath,
  listChildNodes,
  NUMBER_KEYWORDS,
  pickKeywords,
  STRING_KEYWORDS,
} from "./jsdoc.ts";
import type { TypeCompiler } from "./type-compiler.ts";

/** Returns undefined if `type` is not an array, a tuple or a supported type of the standard library. */
export function compileBuiltInType(compiler: TypeCompiler, type: Type, annotation: Annotation): Json | undefined {
  const { checker } = compiler;
  const sizeKeywords = pickKeywords(annotation, ARRAY_KEYWORDS);
  const compileArgument = (index: number): Json =>
    compiler.compileType(checker.getTypeArguments(type as TypeReference)[index], {
      name: annotation.name,
      keywords: pickKeywords(annotation, [...NUMBER_KEYWORDS, ...STRING_KEYWORDS, "asType"]),
      typeNode: listChildNodes(annotation)[index],
    });
  const compileArray = (): JsonObject => ({ type: "array", items: compileArgument(0), ...sizeKeywords });
  if (type.isTupleType()) return compileTuple(type, compileArgument);
  const symbol = type.getSymbol();
  if (!symbol?.declarations.some(({ path }) => isLibraryPath(path))) return undefined;
  const { name } = symbol;
  if (BINARY_TYPE_NAMES.includes(name as TypedArrayName))
    return createTypedArraySchema(name as TypedArrayName, sizeKeywords);
  switch (name) {
    case "Array":
    case "ReadonlyArray":
    case "ArrayLike":
      return checker.getTypeArguments(type as TypeReference)[0].flags & TypeFlags.Never
        ? createTupleSchema([], 0)
        : compileArray();
    case "Iterable":
      return { anyOf: [compileArray(), createTaggedSchema("$Iterator", compileArray())] };
    case "Iterator":
    case "IterableIterator":
    case "IteratorObject":
    case "Generator":
      return createTaggedSchema("$Iterator", compileArray());
    case "AsyncIterable":
    case "AsyncIterator":
    case "AsyncIterableIterator":
    case "AsyncGenerator":
      return createTaggedSchema("$AsyncIterator", compileArray());
    case "Set":
    case "ReadonlySet":
      return createSetSchema(compileArgument(0), sizeKeywords);
    case "Map":
    case "ReadonlyMap":
      return createMapSchema(compileArgument(0), compileArgument(1), sizeKeywords);
    case "Promise":
    case "PromiseLike":
      return createTaggedSchema("$Promise", compileArgument(0));
    case "ArrayBufferView":
      return createTypedArraySchema("Uint8Array", sizeKeywords);
    case "Date":
      return createDateSchema(pickKeywords(annotation, ["minimum", "maximum"]));
    case "RegExp":
      return REGEXP_SCHEMA;
    case "URL":
      return URL_SCHEMA;
    case "Error":
      return ERROR_SCHEMA;
    case "Object":
      return createReference("nonNullable");
    case "String":
      return createReference("string");
    case "Number":
      return createReference("number");
    case "Function":
      return createCallbackSchema(1, createReference("unknown"));
  }
  if (type.getProperties().some(({ flags }) => flags & SymbolFlags.Method))
    throw compiler.createError(type, "has no generator");
  return undefined;
}

/** A rest element followed by other elements is generated with no items. */
function compileTuple(type: TupleTypeReference, compileElement: (index: number) => Json): JsonObject {
  const { elementFlags } = type.getTarget();
  const fixedIndexes = [...elementFlags.keys()].filter((index) => elementFlags[index] & ElementFlags.Fixed);
  const requiredCount = elementFlags.filter((flags) => flags & ElementFlags.Required).length;
  const lastIndex = elementFlags.length - 1;
  const rest = elementFlags[lastIndex] & ElementFlags.Rest ? compileElement(lastIndex) : false;
  const isVariadic = elementFlags.length === 1 && elementFlags[0] & ElementFlags.Variadic;
  return isVariadic
    ? (compileElement(0) as JsonObject)
    : createTupleSchema(fixedIndexes.map(compileElement), requiredCount, rest);
}
