/** JSON Schemas of the tagged values of `src/core/value-codec.ts`. */
import type { Json, JsonObject } from "../src/core/json.ts";
import { toExactInteger } from "../src/core/json-text.ts";
import { TIME_VALUE_MAX, type TypedArrayName } from "../src/core/value-codec.ts";

/** The default range for a date without bounds: the timestamps of the years 1900 to 2100. */
const TIME_RANGE = { minimum: Date.UTC(1900, 0), maximum: Date.UTC(2101, 0) - 1 };

export function createTaggedSchema(tag: string, payload: Json): JsonObject {
  return { type: "object", required: [tag], properties: { [tag]: payload }, additionalProperties: false };
}

export const UNDEFINED_SCHEMA = createTaggedSchema("$Undefined", { type: "null" });
export const NON_FINITE_SCHEMA = createTaggedSchema("$Number", { enum: ["NaN", "Infinity", "-Infinity"] });

/**
 * `minimum` and `maximum` are timestamps. A missing bound is chosen so that the range is at least as wide as
 * `TIME_RANGE`.
 */
export function createDateSchema({ minimum, maximum }: { minimum?: number; maximum?: number } = {}): JsonObject {
  const span = TIME_RANGE.maximum - TIME_RANGE.minimum;
  return createTaggedSchema("$Date", {
    type: "integer",
    minimum: minimum ?? Math.max(-TIME_VALUE_MAX, Math.min(TIME_RANGE.minimum, (maximum ?? Infinity) - span)),
    maximum: maximum ?? Math.min(TIME_VALUE_MAX, Math.max(TIME_RANGE.maximum, (minimum ?? -Infinity) + span)),
  });
}

/** `keywords`, such as `minimum`, constrain the integer. */
export function createBigintSchema(keywords: JsonObject = {}): JsonObject {
  return createTaggedSchema("$BigInt", { ...keywords, type: "integer" });
}

/** `keywords`, such as `maxItems`, constrain the array of entries. */
export function createMapSchema(key: Json, value: Json, keywords: JsonObject = {}): JsonObject {
  const entry = { type: "array", prefixItems: [key, value], minItems: 2, items: false };
  return createTaggedSchema("$Map", { ...keywords, type: "array", items: entry });
}

/** `keywords` constrain the array of members. */
export function createSetSchema(member: Json, keywords: JsonObject = {}): JsonObject {
  return createTaggedSchema("$Set", { ...keywords, type: "array", items: member, uniqueItems: true });
}

function getElementSchema(name: TypedArrayName): JsonObject {
  if (name.startsWith("Float")) return { type: "number" };
  const bitCount = BigInt(/\d+/.exec(name)?.[0] ?? 8);
  const minimum = /^(?:Big)?Int/.test(name) ? -(2n ** (bitCount - 1n)) : 0n;
  const [min, max] = [minimum, minimum + 2n ** bitCount - 1n].map(toExactInteger);
  return { type: "integer", minimum: min, maximum: max };
}

/** `keywords` constrain the array of elements. */
export function createTypedArraySchema(name: TypedArrayName, keywords: JsonObject = {}): JsonObject {
  return createTaggedSchema(`$${name}`, { ...keywords, type: "array", items: getElementSchema(name) });
}
