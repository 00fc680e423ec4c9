/**
 * Defines the callback functions that a case can contain. A `CallbackPayload` selects one of a fixed set of behaviors,
 * and is never evaluated as code.
 */
import { isArray, type Json } from "./json.ts";

type Callback = (...args: unknown[]) => unknown;

/**
 * The name of a function in `NAMED_CALLBACKS`, or a pure function that selects one of `results` by its first `arity`
 * arguments. With no results, it returns undefined.
 */
export type CallbackPayload = string | readonly [arity: number, results: readonly Json[]];

const COMPARE_CODE =
  '([a, b].every(Number.isFinite) ? a - b : JSON.stringify([a]).localeCompare(JSON.stringify([b]), "en"))';

function toKey(values: readonly unknown[]): string {
  try {
    return JSON.stringify(values);
  } catch {
    // Serialization throws if `values` contains a bigint or a cycle.
    return values.map((value) => (typeof value === "object" ? "object" : String(value))).join();
  }
}

/** Compares any two values. The order is a total preorder, so it is a valid sort comparator. */
function compareValues(left: unknown, right: unknown): number {
  return Number.isFinite(left) && Number.isFinite(right)
    ? (left as number) - (right as number)
    : toKey([left]).localeCompare(toKey([right]), "en");
}

const NAMED_CALLBACKS = new Map<string, readonly [code: string, callback: Callback]>([
  ["identity", ["(value) => value", (value) => value]],
  ["equals", ["(a, b) => a === b", (left, right) => left === right]],
  ["ascending", [`(a, b) => ${COMPARE_CODE}`, compareValues]],
  ["descending", [`(b, a) => ${COMPARE_CODE}`, (left, right) => compareValues(right, left)]],
  ["lessThan", [`(a, b) => ${COMPARE_CODE} < 0`, (left, right) => compareValues(left, right) < 0]],
]);

/** Maps each decoded callback that returns no value to its arity. Only the calls to such a callback are observable. */
export const voidCallbackArities = new WeakMap<object, number>();

export function isCallbackPayload(payload: Json): boolean {
  if (typeof payload === "string") return NAMED_CALLBACKS.has(payload);
  return isArray(payload) && payload.length === 2 && Number.isInteger(payload[0]) && isArray(payload[1]);
}

export function decodeCallback(payload: CallbackPayload, decodeResult: (result: Json) => unknown): Callback {
  if (typeof payload === "string") {
    const callback = NAMED_CALLBACKS.get(payload)?.[1] as Callback;
    // Return a new function each time, because a subject may add properties to it.
    return (first, second) => callback(first, second);
  }
  const [arity, results] = payload;
  const callback: Callback = (...args) => {
    if (results.length <= 1) return results.length === 0 ? undefined : decodeResult(results[0]);
    const checksum = Buffer.from(toKey(args.slice(0, arity))).reduce((sum, byte) => sum + byte, 0);
    return decodeResult(results[checksum % results.length]);
  };
  if (results.length === 0) voidCallbackArities.set(callback, arity);
  return callback;
}

export function formatCallback(payload: CallbackPayload, formatResult: (result: Json) => string): string {
  if (typeof payload === "string") return NAMED_CALLBACKS.get(payload)?.[0] as string;
  const [arity, results] = payload;
  if (results.length <= 1) return results.length === 0 ? "() => {}" : `() => (${formatResult(results[0])})`;
  const checksum = `Buffer.from(JSON.stringify(args.slice(0, ${arity}))).reduce((sum, byte) => sum + byte, 0)`;
  return `(...args) => ${formatResult(results)}[${checksum} % ${results.length}]`;
}
