/** Estamora's value types, with their coercions and ordering. */
import type { TaggedValue } from "../../src/contracts/estamora/expressions.ts";

export type ModelValue =
  | { readonly type: "integer"; readonly integer: bigint }
  | { readonly type: "text" | "address"; readonly text: string }
  | { readonly type: "bool"; readonly bool: boolean }
  | { readonly type: "absent" }
  | { readonly type: "record"; readonly fields: Readonly<Record<string, TaggedValue>> }
  | { readonly type: "sequence"; readonly items: readonly TaggedValue[] };

export type Order = "less" | "equal" | "greater" | "incomparable";

export const ABSENT: ModelValue = { type: "absent" };

const I128_MIN = -(2n ** 127n);
const I128_MAX = 2n ** 127n - 1n;

export function isI128(integer: bigint): boolean {
  return I128_MIN <= integer && integer <= I128_MAX;
}

export function toModelValue(value: TaggedValue): ModelValue {
  if (value === null) return ABSENT;
  if ("integer" in value) return { type: "integer", integer: BigInt(value.integer) };
  if ("text" in value) return { type: "text", text: value.text };
  if ("address" in value) return { type: "address", text: value.address };
  if ("bool" in value) return { type: "bool", bool: value.bool };
  if ("record" in value) return { type: "record", fields: value.record };
  return { type: "sequence", items: value.sequence };
}

export function toInteger(modelValue: ModelValue): bigint | undefined {
  if (modelValue.type === "integer") return modelValue.integer;
  // The pattern bounds the length, so that a very long digit string is rejected without being parsed.
  if (modelValue.type !== "text" || !/^(?:0|-?[1-9][0-9]{0,38})$/.test(modelValue.text)) return undefined;
  const integer = BigInt(modelValue.text);
  return isI128(integer) ? integer : undefined;
}

export function toBoolean(modelValue: ModelValue): boolean | undefined {
  if (modelValue.type === "bool") return modelValue.bool;
  if (modelValue.type === "text" && modelValue.text === "true") return true;
  if (modelValue.type === "text" && modelValue.text === "false") return false;
  return undefined;
}

function comparePrimitives<Key extends bigint | number | boolean>(left: Key, right: Key): Order {
  if (left === right) return "equal";
  return left < right ? "less" : "greater";
}

function isStringLike(modelValue: ModelValue): modelValue is Extract<ModelValue, { text: string }> {
  return modelValue.type === "text" || modelValue.type === "address";
}

/** Returns the order of `left` and `right`, and the first of the five comparison rules that applies. */
export function compareValues(left: ModelValue, right: ModelValue): { readonly rule: string; readonly order: Order } {
  const leftInteger = toInteger(left);
  const rightInteger = leftInteger === undefined ? undefined : toInteger(right);
  if (leftInteger !== undefined && rightInteger !== undefined) {
    return { rule: "integers", order: comparePrimitives(leftInteger, rightInteger) };
  }
  const leftBoolean = toBoolean(left);
  const rightBoolean = toBoolean(right);
  if (leftBoolean !== undefined && rightBoolean !== undefined) {
    return { rule: "booleans", order: comparePrimitives(leftBoolean, rightBoolean) };
  }
  if (isStringLike(left) && isStringLike(right)) {
    return {
      rule: "text",
      order: comparePrimitives(Buffer.compare(Buffer.from(left.text), Buffer.from(right.text)), 0),
    };
  }
  if (left.type === "absent" && right.type === "absent") return { rule: "absent", order: "equal" };
  return { rule: "incomparable", order: "incomparable" };
}

/** Formats `number` with the shortest digits that round-trip, without an exponent. */
export function formatDecimal(number: number): string {
  const sign = number < 0 || Object.is(number, -0) ? "-" : "";
  const [mantissa, exponent] = Math.abs(number).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const integerDigitCount = Number(exponent) + 1;
  if (integerDigitCount <= 0) return `${sign}0.${"0".repeat(-integerDigitCount)}${digits}`;
  if (integerDigitCount >= digits.length) return sign + digits.padEnd(integerDigitCount, "0");
  return `${sign}${digits.slice(0, integerDigitCount)}.${digits.slice(integerDigitCount)}`;
}

/**
 * Returns true if `number` is equidistant from two shortest representations. Rust prints one and JavaScript the other.
 */
export function hasTwoShortestForms(number: number): boolean {
  const [shortest] = number.toExponential().split("e");
  // Distinct decimals of at most 15 digits never map to the same double.
  if (shortest.length <= 15) return false;
  const [exact] = number.toExponential(100).split("e");
  return exact.startsWith("5", shortest.length) && /^0*$/.test(exact.slice(shortest.length + 1));
}
