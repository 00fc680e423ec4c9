/** Extracts the state of class instances for which `Object.keys` is incomplete. */
import { types } from "node:util";
import { isPlainContainer } from "./json.ts";

/** Represents an instance that exposes no state, such as a promise or an iterator. */
export class OpaqueValue {
  readonly className: string;

  constructor(className: string) {
    this.className = className;
  }
}

function getClassName(instance: object): string {
  return String((instance as Record<symbol, unknown>)[Symbol.toStringTag] ?? instance.constructor?.name);
}

/** The state that an instance of a user's class exposes in addition to its own properties. */
export interface ExposedState {
  readonly getterKeys: readonly string[];
  /** The results of `toJSON`, iteration, `valueOf` and `toString`, for those that the class defines. */
  readonly conversions: ReadonlyMap<string, () => unknown>;
  /** Returns the value of property `key`, or the name of the error if its getter throws. */
  readProperty(key: string): unknown;
}

/** The maximum number of items that are read from an iterable, which may be infinite. */
const ITERATED_ITEMS_MAX = 100_000;

const getterKeysByPrototype = new WeakMap<object, readonly string[]>();

export function isInstance(value: unknown): value is object {
  return typeof value === "object" && value !== null && !isPlainContainer(value);
}

/**
 * Returns the type name of `value`. Null, arrays and built-in classes have distinct names; numbers and bigints do not.
 */
export function getTypeName(value: unknown): string {
  return typeof value === "bigint" ? "[object Number]" : Object.prototype.toString.call(value);
}

function listGetterKeys(prototype: object | null): readonly string[] {
  if (prototype === null || Object.getPrototypeOf(prototype) === null) return [];
  return getterKeysByPrototype.getOrInsertComputed(prototype, () => [
    ...Object.entries(Object.getOwnPropertyDescriptors(prototype)).flatMap(([key, { get }]) =>
      get && key !== "constructor" ? [key] : [],
    ),
    ...listGetterKeys(Object.getPrototypeOf(prototype)),
  ]);
}

function readOrDescribeError(readValue: () => unknown): unknown {
  try {
    return readValue();
  } catch (thrown) {
    return `[throws ${Object(thrown).name}]`;
  }
}

function getConversions(instance: object): Map<string, () => unknown> {
  const conversions = new Map<string, () => unknown>();
  const addConversion = (name: string, convert: () => unknown): unknown =>
    conversions.set(name, () => readOrDescribeError(convert));
  const { toJSON, next, [Symbol.iterator]: iterate } = instance as Record<PropertyKey, unknown>;
  if (typeof toJSON === "function") addConversion("toJSON", () => toJSON.call(instance));
  // An iterator, which has `next`, is skipped, because reading it would consume it.
  if (typeof iterate === "function" && next === undefined)
    addConversion("iterator", () => Iterator.from(iterate.call(instance)).take(ITERATED_ITEMS_MAX).toArray());
  // `valueOf` and `toString` are used only if `instance` has no other state. Their results may include details that the
  // comparison ignores, such as digits within the tolerance.
  const hasState =
    conversions.size + Object.keys(instance).length + listGetterKeys(Object.getPrototypeOf(instance)).length > 0;
  for (const name of !hasState ? (["valueOf", "toString"] as const) : []) {
    if (typeof instance[name] === "function" && String(instance[name]) !== String(Object.prototype[name]))
      addConversion(name, () => instance[name]());
  }
  return conversions;
}

/** Returns undefined unless `instance` is of a built-in class with internal state. */
function getBuiltinContent(instance: object): unknown {
  if (types.isDate(instance)) return { Date: instance.toJSON() };
  if (types.isMap(instance)) return { Map: [...instance] };
  if (types.isSet(instance)) return { Set: [...instance] };
  if (types.isTypedArray(instance)) return { [getClassName(instance)]: [...instance] };
  if (types.isAnyArrayBuffer(instance)) return { ArrayBuffer: [...new Uint8Array(instance)] };
  if (types.isRegExp(instance)) return { RegExp: String(instance) };
  if (Error.isError(instance)) return { Error: String(instance), ...instance };
  if (types.isBoxedPrimitive(instance)) return { [getClassName(instance)]: instance.valueOf() };
  return undefined;
}

/** Returns undefined for an instance of a built-in class, whose state `getContent` returns in full. */
export function getExposedState(instance: object): ExposedState | undefined {
  if (getBuiltinContent(instance) !== undefined) return undefined;
  return {
    getterKeys: listGetterKeys(Object.getPrototypeOf(instance)),
    conversions: getConversions(instance),
    readProperty: (key) => readOrDescribeError(() => Reflect.get(instance, key)),
  };
}

function getInstanceContent(instance: object): unknown {
  const builtinContent = getBuiltinContent(instance);
  if (builtinContent !== undefined) return builtinContent;
  const { getterKeys, conversions, readProperty } = getExposedState(instance) as ExposedState;
  if (conversions.has("toJSON")) return conversions.get("toJSON")?.();
  if (Object.keys(instance).length > 0) return instance;
  // Only primitive results are included, because a getter that returns an object may create instances indefinitely.
  const primitives = getterKeys.map((key) => [key, readProperty(key)]).filter(([, value]) => Object(value) !== value);
  if (conversions.has("iterator")) return { [getClassName(instance)]: conversions.get("iterator")?.() };
  if (primitives.length > 0) return Object.fromEntries(primitives);
  const [convert] = conversions.values();
  return convert ? convert() : new OpaqueValue(getClassName(instance));
}

/** Returns the content of a class instance, or any other `value` unchanged. Nested values are not converted. */
export function getContent(value: unknown): unknown {
  return isInstance(value) ? getInstanceContent(value) : value;
}
