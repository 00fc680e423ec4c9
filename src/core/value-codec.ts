/**
 * Represents JavaScript values as JSON, so that the engine stores, mutates and shrinks every case in one form. A value
 * that JSON lacks is an object whose only key is a tag, such as `{ "$Date": 0 }`. Plain JSON encodes as itself.
 */
import { types } from "node:util";
import { type CallbackPayload, decodeCallback, formatCallback, isCallbackPayload } from "./callbacks.ts";
import { isArray, isObject, isPlainContainer, type Json, type JsonObject, setOwnProperty, toPointer } from "./json.ts";
import { formatJson, toExactInteger } from "./json-text.ts";

/** The maximum nesting depth. It equals the limit for files, so that every encoded case can be read from a file. */
const DEPTH_MAX = 500;
const NON_FINITE_NAMES: readonly Json[] = ["NaN", "Infinity", "-Infinity"];
/** The largest time value of a valid `Date`, in milliseconds. */
export const TIME_VALUE_MAX = 8.64e15;

export const TYPED_ARRAYS = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float16Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};
export type TypedArrayName = keyof typeof TYPED_ARRAYS | "Buffer" | "ArrayBuffer" | "DataView";
export const BINARY_TYPE_NAMES = [
  ...Object.keys(TYPED_ARRAYS),
  "Buffer",
  "ArrayBuffer",
  "DataView",
] as TypedArrayName[];

/** Converts the payload of one tag. The other members receive only payloads that `isPayload` accepts. */
interface TagCodec<Payload = never> {
  isPayload(payload: Json): boolean;
  decodePayload(payload: Payload): unknown;
  /** Returns a JavaScript expression. `formatChild` formats an encoded value. */
  formatPayload(payload: Payload, formatChild: (child: Json) => string): string;
}

function isInteger(payload: Json): boolean {
  return typeof payload === "bigint" || Number.isInteger(payload);
}

function isPair(payload: Json): payload is readonly [Json, Json] {
  return isArray(payload) && payload.length === 2;
}

function isRegExpPayload(payload: Json): boolean {
  if (!isPair(payload) || typeof payload[0] !== "string" || typeof payload[1] !== "string") return false;
  try {
    return Boolean(new RegExp(payload[0], payload[1]));
  } catch {
    return false;
  }
}

function createNumberArrayCodec(
  createArray: (items: number[]) => unknown,
  formatArray: (items: string) => string,
): TagCodec<readonly Json[]> {
  return {
    isPayload: (items) =>
      isArray(items) && items.every((item) => typeof item === "number" || getTag(item) === "$Number"),
    decodePayload: (items) => createArray(items.map(decodeValue) as number[]),
    formatPayload: (items, formatChild) => formatArray(formatChild(items)),
  };
}

function createTypedArrayCodec(name: string, TypedArray: new (items: never) => unknown): TagCodec<readonly Json[]> {
  if (!name.startsWith("Big")) {
    return createNumberArrayCodec(
      (items) => new TypedArray(items as never),
      (items) => `new ${name}(${items})`,
    );
  }
  return {
    isPayload: (items) => isArray(items) && items.every(isInteger),
    decodePayload: (items) => new TypedArray(items.map((item) => toBigint(item as number)) as never),
    formatPayload: (items) => `new ${name}([${items.map((item) => `${toBigint(item as number)}n`).join(", ")}])`,
  };
}

/** Describes an instance of a user's class. Each subject constructs the instance with its own version of the class. */
export class InstanceDescriptor {
  readonly className: string;
  readonly args: unknown[];

  constructor(className: string, args: unknown[]) {
    this.className = className;
    this.args = args;
  }
}

async function* iterateAsynchronously(items: readonly unknown[]): AsyncGenerator<unknown> {
  yield* items;
}

const TAG_CODECS: ReadonlyMap<string, TagCodec> = new Map(
  Object.entries<TagCodec>({
    $Undefined: {
      isPayload: (payload) => payload === null,
      decodePayload: () => undefined,
      formatPayload: () => "undefined",
    },
    $Number: { isPayload: (name) => NON_FINITE_NAMES.includes(name), decodePayload: Number, formatPayload: String },

    $BigInt: {
      isPayload: isInteger,
      decodePayload: toBigint,
      formatPayload: (integer: number) => `${toBigint(integer)}n`,
    },
    $Date: {
      isPayload: (time) => time === null || (Number.isInteger(time) && Math.abs(time as number) <= TIME_VALUE_MAX),
      decodePayload: (time: number | null) => new Date(time ?? Number.NaN),
      formatPayload: (time: number | null) => `new Date(${time === null ? "NaN" : JSON.stringify(new Date(time))})`,
    },
    $Map: {
      isPayload: (entries) => isArray(entries) && entries.every(isPair),
      decodePayload: (entries: Json) => new Map(decodeValue(entries) as [unknown, unknown][]),
      formatPayload: (entries: Json, formatChild) => `new Map(${formatChild(entries)})`,
    },
    $Set: {
      isPayload: isArray,
      decodePayload: (members: Json) => new Set(decodeValue(members) as unknown[]),
      formatPayload: (members: Json, formatChild) => `new Set(${formatChild(members)})`,
    },
    $RegExp: {
      isPayload: isRegExpPayload,
      decodePayload: ([source, flags]: string[]) => new RegExp(source, flags),
      formatPayload: ([source, flags]: string[]) => String(new RegExp(source, flags)),
    },
    $URL: {
      isPayload: (href) => typeof href === "string" && URL.canParse(href),
      decodePayload: (href: string) => new URL(href),
      formatPayload: (href: string) => `new URL(${JSON.stringify(href)})`,
    },
    // The next seven tags occur only in cases that are generated from types. `encodeValue` never produces them.
    $Function: {
      isPayload: isCallbackPayload,
      decodePayload: (payload: CallbackPayload) => decodeCallback(payload, decodeValue),
      formatPayload: formatCallback,
    },
    $Promise: {
      isPayload: () => true,
      decodePayload: (value: Json) => Promise.resolve(decodeValue(value)),
      formatPayload: (value: Json, formatChild) => `Promise.resolve(${formatChild(value)})`,
    },
    $Iterator: {
      isPayload: isArray,
      decodePayload: (items: readonly Json[]) => items.map(decodeValue).values(),
      formatPayload: (items: Json, formatChild) => `${formatChild(items)}.values()`,
    },
    $AsyncIterator: {
      isPayload: isArray,
      decodePayload: (items: readonly Json[]) => iterateAsynchronously(items.map(decodeValue)),
      formatPayload: (items: Json, formatChild) => `(async function* () { yield* ${formatChild(items)}; })()`,
    },
    $NewError: {
      isPayload: (message) => typeof message === "string",
      decodePayload: (message: string) => Object.assign(new Error(message), { stack: `Error: ${message}` }),
      formatPayload: (message: string) => `new Error(${JSON.stringify(message)})`,
    },
    $Instance: {
      isPayload: (payload) =>
        isPair(payload) && typeof payload[0] === "string" && /^[\w$]+$/.test(payload[0]) && isArray(payload[1]),
      decodePayload: ([className, args]: [string, Json[]]) => new InstanceDescriptor(className, args.map(decodeValue)),
      formatPayload: ([className, args]: [string, Json[]], formatChild) =>
        `new ${className}(${args.map((argument) => formatChild(argument)).join(", ")})`,
    },
    $DataView: createNumberArrayCodec(
      (bytes) => new DataView(new Uint8Array(bytes).buffer),
      (bytes) => `new DataView(new Uint8Array(${bytes}).buffer)`,
    ),
    $Buffer: createNumberArrayCodec(
      (bytes) => Buffer.from(bytes),
      (bytes) => `Buffer.from(${bytes})`,
    ),
    $ArrayBuffer: createNumberArrayCodec(
      (bytes) => new Uint8Array(bytes).buffer,
      (bytes) => `new Uint8Array(${bytes}).buffer`,
    ),
    ...Object.fromEntries(
      Object.entries(TYPED_ARRAYS).map(([name, TypedArray]) => [`$${name}`, createTypedArrayCodec(name, TypedArray)]),
    ),
    /** Escapes a plain object whose only key is a tag. */
    $Object: {
      isPayload: isObject,
      decodePayload: decodeProperties,
      formatPayload: (properties: JsonObject, formatChild) =>
        `{ ${Object.entries(properties).map(([key, child]) => `${JSON.stringify(key)}: ${formatChild(child)}`)} }`,
    },
  }),
);

/** Converts `integer` by its printed decimal digits, which above 2^53 differ from the exact value of the double. */
function toBigint(integer: number | bigint): bigint {
  return BigInt(Math.abs(Number(integer)) < 1e21 ? String(integer) : integer);
}

/** Returns the only key of `object` if it starts with "$". It allocates nothing for other objects. */
export function getDollarKey(object: object): string | undefined {
  let onlyKey: string | undefined;
  for (const key in object) {
    if (onlyKey !== undefined || !key.startsWith("$")) return undefined;
    onlyKey = key;
  }
  return onlyKey;
}

/** Returns the tag of `encoded`. An object with a malformed payload has no tag, and is a plain object. */
export function getTag(encoded: Json): string | undefined {
  const key = isObject(encoded) ? getDollarKey(encoded) : undefined;
  return key !== undefined && TAG_CODECS.get(key)?.isPayload((encoded as JsonObject)[key]) ? key : undefined;
}

function decodeProperties(properties: JsonObject): object {
  // The spread copies `__proto__` as an own property, so a later assignment to it does not change the prototype.
  const decoded: Record<string, unknown> = { ...properties };
  for (const key of Object.keys(properties)) {
    if (typeof properties[key] === "object") decoded[key] = decodeValue(properties[key]);
  }
  return decoded;
}

/** Returns the value that `encoded` represents. It shares no object with `encoded`, and accepts any JSON value. */
export function decodeValue(encoded: Json): unknown {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  if (isArray(encoded)) return encoded.map(decodeValue);
  const tag = getTag(encoded);
  return tag === undefined ? decodeProperties(encoded) : TAG_CODECS.get(tag)?.decodePayload(encoded[tag] as never);
}

/** Returns `properties`, escaped if it would otherwise decode as a tagged value. */
export function escapeProperties(properties: JsonObject): JsonObject {
  return getTag(properties) === undefined ? properties : { $Object: properties };
}

/**
 * Returns the tagged form of `value`, or undefined if it has no tag. `encodeItems` encodes the content of a collection.
 */
export function encodeTagged(value: unknown, encodeItems: (items: unknown[]) => Json): JsonObject | undefined {
  if (value === undefined) return { $Undefined: null };
  if (typeof value === "bigint") return { $BigInt: toExactInteger(value) };
  if (typeof value === "number") return Number.isFinite(value) ? undefined : { $Number: String(value) };
  if (typeof value !== "object" || value === null || isPlainContainer(value)) return undefined;
  if (types.isDate(value)) return { $Date: Number.isNaN(value.getTime()) ? null : value.getTime() };
  if (types.isMap(value)) return { $Map: encodeItems([...value]) };
  if (types.isSet(value)) return { $Set: encodeItems([...value]) };
  if (types.isRegExp(value)) return { $RegExp: [value.source, value.flags] };
  if (value instanceof URL) return { $URL: value.href };
  if (types.isArrayBuffer(value)) return { $ArrayBuffer: encodeItems([...new Uint8Array(value)]) };
  if (!types.isTypedArray(value)) return undefined;
  const items = [...value].map((item) => (typeof item === "bigint" ? toExactInteger(item) : item));
  const name = Buffer.isBuffer(value) ? "Buffer" : value[Symbol.toStringTag];
  return { [`$${name}`]: name.startsWith("Big") ? items : encodeItems(items) };
}

/** Thrown for a value that has no encoding, such as a function or an instance of a user's class. */
export class UnsupportedValueError extends Error {}

/** Returns the JSON representation of `root`. A hole in an array becomes undefined, and a null prototype is lost. */
export function encodeValue(root: unknown): Json {
  const path: (string | number)[] = [];

  function encodeChild(child: unknown, segment: string | number): Json {
    if (typeof child === "string" || Number.isFinite(child)) return child as Json;
    if (path.push(segment) > DEPTH_MAX)
      throw new UnsupportedValueError(`a value that is cyclic, or nested more than ${DEPTH_MAX} levels deep`);
    const encoded = encodeNode(child);
    path.pop();
    return encoded;
  }

  function encodeItems(items: unknown[]): Json {
    const encoded: Json[] = [];
    for (let index = 0; index < items.length; index++) encoded.push(encodeChild(items[index], index));
    return encoded;
  }

  function encodeNode(value: unknown): Json {
    if (Array.isArray(value)) return encodeItems(value);
    const tagged = encodeTagged(value, encodeItems);
    if (tagged) return tagged;
    if (isObject(value) && isPlainContainer(value)) {
      const properties: Record<string, Json> = {};
      for (const key of Object.keys(value)) setOwnProperty(properties, key, encodeChild(value[key], key));
      return escapeProperties(properties);
    }
    if (!isObject(value) && typeof value !== "function" && typeof value !== "symbol") return value as Json;
    const description = isObject(value) ? `an instance of ${value.constructor?.name}` : `a ${typeof value}`;
    throw new UnsupportedValueError(path.length > 0 ? `${description} at ${toPointer(path)}` : description);
  }

  return encodeNode(root);
}

/**
 * Returns the JSON that a program or a service receives for `encoded`, following the conventions of JSON APIs: a bigint
 * is an integer, a date is an ISO string, a collection is an array, and an undefined property is absent. NaN, the
 * infinities, invalid dates and regular expressions keep their tags.
 */
export function toPlainJson(encoded: Json): Json {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  if (isArray(encoded)) return encoded.map(toPlainJson);
  const tag = getTag(encoded);
  if (tag === "$Number" || tag === "$RegExp") return encoded;
  if (tag === "$Date") return new Date((encoded.$Date as number | null) ?? Number.NaN).toJSON() ?? encoded;
  if (tag !== undefined && tag !== "$Object") return toPlainJson(encoded[tag]);
  const entries = Object.entries(tag ? (encoded[tag] as JsonObject) : encoded);
  return Object.fromEntries(
    entries.flatMap(([key, child]) => (getTag(child) === "$Undefined" ? [] : [[key, toPlainJson(child)]])),
  );
}

/** Returns a JavaScript expression for the value that `encoded` represents. Plain JSON is formatted as JSON. */
export function formatValueAsCode(encoded: Json, indent = ""): string {
  if (typeof encoded === "bigint") return `${encoded}n`;
  const tag = getTag(encoded);
  if (tag === undefined) return formatJson(encoded, indent, formatValueAsCode, formatKeyAsCode);
  const { formatPayload } = TAG_CODECS.get(tag) as TagCodec;
  return formatPayload((encoded as JsonObject)[tag] as never, (child) => formatValueAsCode(child, indent));
}

/**
 * Formats `key` for an object literal. `__proto__` becomes a computed key, because it would otherwise set the
 * prototype.
 */
function formatKeyAsCode(key: string): string {
  return key === "__proto__" ? '["__proto__"]' : JSON.stringify(key);
}
