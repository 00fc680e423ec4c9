/** Types and helpers shared by the adapters of schema libraries. */
import { createRequire } from "node:module";
import { join } from "node:path";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { getErrorMessage } from "../../../src/core/errors.ts";
import { isObject, type Json, type JsonObject } from "../../../src/core/json.ts";
import { toExactInteger } from "../../../src/core/json-text.ts";
import { encodeValue, TYPED_ARRAYS, type TypedArrayName } from "../../../src/core/value-codec.ts";
import * as valueSchemas from "../../value-schemas.ts";

export const JSON_SCHEMA_TARGET = "draft-2020-12";
const PLACEHOLDER_KEY = "x-quarrel-type";

/** A schema of a validation library. */
export interface LibrarySchema {
  readonly validate: StandardSchemaV1["~standard"]["validate"];
  /** Returns a JSON Schema of the encoded inputs. It may omit rules, which `validate` then enforces. */
  toJsonSchema(): Json;
}

/** A type that JSON cannot represent. */
export interface ValueType {
  /** A primitive type such as "bigint", "literal", or the name of a built-in class. */
  readonly name: string;
  /** Inclusive bounds of a bigint, of the time value of a date, or of the size of a collection. */
  minimum?: bigint;
  maximum?: bigint;
  /** The JSON Schemas of a set's members, or of a map's keys and values. */
  readonly children?: readonly Json[];
  readonly literals?: readonly unknown[];
}

/** Loads the copy of a library that the project in `directory` has installed. */
export function loadProjectPackage<Exports>(specifier: string, directory: string): Exports {
  try {
    return createRequire(join(directory, "package.json"))(specifier);
  } catch (error) {
    throw new Error(`${specifier} does not load from ${directory}: ${getErrorMessage(error).split("\n")[0]}`);
  }
}

/** Narrows one bound of `type`. `limit` is a bigint, an integer or a date. */
export function narrowBound(type: ValueType, bound: "minimum" | "maximum", limit: unknown, isExclusive = false): void {
  const sign = bound === "minimum" ? 1n : -1n;
  const inclusiveLimit = BigInt(Object(limit).valueOf()) + (isExclusive ? sign : 0n);
  const previousLimit = type[bound];
  if (previousLimit === undefined || inclusiveLimit * sign > previousLimit * sign) type[bound] = inclusiveLimit;
}

export function createValueSchema({ name, minimum, maximum, children = [], literals = [] }: ValueType): JsonObject {
  const toKeywords = (minKeyword: string, maxKeyword: string): Record<string, number> => ({
    ...(minimum !== undefined && { [minKeyword]: toExactInteger(minimum) as number }),
    ...(maximum !== undefined && { [maxKeyword]: toExactInteger(maximum) as number }),
  });
  const [bounds, sizes] = [toKeywords("minimum", "maximum"), toKeywords("minItems", "maxItems")];
  if (name === "undefined" || name === "void") return valueSchemas.UNDEFINED_SCHEMA;
  if (name === "nan") return { const: encodeValue(Number.NaN) };
  if (name === "literal") return { enum: literals.map(encodeValue) };
  if (name === "bigint") return valueSchemas.createBigintSchema(bounds);
  if (name === "date" || name === "Date") return valueSchemas.createDateSchema(bounds);
  if (name === "set" || name === "Set") return valueSchemas.createSetSchema(children[0] ?? true, sizes);
  if (name === "map" || name === "Map")
    return valueSchemas.createMapSchema(children[0] ?? true, children[1] ?? true, sizes);
  if (name === "URL")
    return valueSchemas.createTaggedSchema("$URL", { type: "string", format: "uri", pattern: "^https?://" });
  if (name === "Buffer" || name === "ArrayBuffer" || Object.hasOwn(TYPED_ARRAYS, name))
    return valueSchemas.createTypedArraySchema(name as TypedArrayName, sizes);
  throw new Error(`values of the type ${name} cannot be generated`);
}

/** Returns a copy of the schema `value`, in which each object is the result of `replaceObject`, if it has one. */
export function replaceObjects(value: unknown, replaceObject: (object: JsonObject) => Json | undefined): Json {
  if (Array.isArray(value)) return value.map((item) => replaceObjects(item, replaceObject));
  if (!isObject(value)) return value as Json;
  const replaceChild = ([key, child]: [string, Json]) => [key, replaceObjects(child, replaceObject)];
  return replaceObject(value) ?? Object.fromEntries(Object.entries(value).map(replaceChild));
}

/**
 * Substitutes placeholders for value types while a library converts a schema to JSON Schema. This is necessary because
 * converters report a type's constraints after the type itself, and reject bigints in its schema.
 */
export class TypePlaceholders {
  private readonly types: ValueType[] = [];
  private embeddedCount = 0;

  createPlaceholder(type: ValueType): JsonObject {
    return { [PLACEHOLDER_KEY]: this.types.push(type) - 1 };
  }

  getType(schema: object): ValueType | undefined {
    return this.types[(schema as JsonObject)[PLACEHOLDER_KEY] as number];
  }

  /** Gives the separately converted `schema` a base URI, against which its own references resolve. */
  embedSchema(schema: unknown): Json {
    return { ...(this.resolvePlaceholders(schema) as JsonObject), $id: `quarrel:/member/${this.embeddedCount++}` };
  }

  resolvePlaceholders(schema: unknown): Json {
    return replaceObjects(schema, (object) => {
      const type = this.getType(object);
      if (!type) return undefined;
      const definitions: JsonObject =
        object.$defs === undefined ? {} : { $defs: this.resolvePlaceholders(object.$defs) };
      return { ...createValueSchema(type), ...definitions };
    });
  }
}
