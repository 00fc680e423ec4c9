/** Type, order, equality and length as JSON Schema defines them. A double represents its shortest decimal form. */
import { isArray, isObject, type Json } from "../../src/core/json.ts";
import type { Numeric, TypeName } from "./node.ts";

/** Up to this length, pairwise comparison is faster than hashing. */
const PAIRWISE_ITEMS_MAX = 16;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === "number" || typeof value === "bigint";
}

export function hasType(value: Json, type: TypeName): boolean {
  switch (type) {
    case "null":
      return value === null;
    case "integer":
      return typeof value === "bigint" || Number.isInteger(value);
    case "number":
      return isNumeric(value);
    case "array":
      return isArray(value);
    case "object":
      return isObject(value);
    default:
      return typeof value === type;
  }
}

/** `value` equals `digits * 10 ** exponent`. */
export function toDecimal(value: Numeric): { digits: bigint; exponent: number } {
  const [mantissa, exponent = "0"] = String(value).split("e");
  const [integerPart, fraction = ""] = mantissa.split(".");
  return { digits: BigInt(integerPart + fraction), exponent: Number(exponent) - fraction.length };
}

/** Returns `left` and `right` as integers, scaled by the same power of ten. */
function scaleToIntegers(left: Numeric, right: Numeric): [bigint, bigint] {
  const a = toDecimal(left);
  const b = toDecimal(right);
  const minExponent = Math.min(a.exponent, b.exponent);
  return [a.digits * 10n ** BigInt(a.exponent - minExponent), b.digits * 10n ** BigInt(b.exponent - minExponent)];
}

export function isLessThan(left: Numeric, right: Numeric): boolean {
  if (typeof left === typeof right) return left < right;
  // Compare decimals, because JavaScript uses the double's binary value, and so treats 1e23 as less than 10n ** 23n.
  const [a, b] = scaleToIntegers(left, right);
  return a < b;
}

export function isMultipleOf(value: Numeric, divisor: Numeric): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor)) return Number(value) % Number(divisor) === 0;
  const [a, b] = scaleToIntegers(value, divisor);
  return a % b === 0n;
}

/** A lone surrogate counts as one code point. */
export function countCodePoints(value: string): number {
  let length = 0;
  for (let index = 0; index < value.length; length++) index += (value.codePointAt(index) as number) > 0xffff ? 2 : 1;
  return length;
}

export function isJsonEqual(left: Json, right: Json): boolean {
  if (left === right) return true;
  if (isNumeric(left)) return isNumeric(right) && !isLessThan(left, right) && !isLessThan(right, left);
  if (isArray(left)) {
    return (
      isArray(right) && left.length === right.length && left.every((item, index) => isJsonEqual(item, right[index]))
    );
  }
  if (!isObject(left) || !isObject(right)) return false;
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length &&
    keys.every((key) => Object.hasOwn(right, key) && isJsonEqual(left[key], right[key]))
  );
}

/** Returns a string that is identical for two values if and only if they are equal. */
export function toCanonicalString(value: Json): string {
  if (isArray(value)) return `[${value.map(toCanonicalString)}]`;
  if (isObject(value)) {
    const keys = Object.keys(value).sort();
    return `{${keys.map((key) => JSON.stringify(key) + toCanonicalString(value[key]))}}`;
  }
  if (!isNumeric(value)) return JSON.stringify(value);
  return String(Number.isInteger(value) && !Number.isSafeInteger(value) ? scaleToIntegers(value, 1)[0] : value);
}

export function hasDuplicates(items: readonly Json[]): boolean {
  if (items.length > PAIRWISE_ITEMS_MAX) return new Set(items.map(toCanonicalString)).size < items.length;
  for (let later = 1; later < items.length; later++) {
    for (let earlier = 0; earlier < later; earlier++) if (isJsonEqual(items[earlier], items[later])) return true;
  }
  return false;
}
