/** The seven value types, with their coercions and ordering. */
import { I128_MAX, I128_MIN, type Literal, type TaggedValue } from "../../contracts/estamora/expressions.ts";

export type Address = { readonly address: string };

/**
 * Integer, Text, Bool, Absent, Address, Record or Sequence. The elements of a Record or Sequence stay tagged until
 * accessed.
 */
export type Value =
  | bigint
  | string
  | boolean
  | null
  | Address
  | { readonly record: { readonly [field: string]: TaggedValue } }
  | { readonly sequence: readonly TaggedValue[] };

export type Order = "less" | "equal" | "greater" | "incomparable";

/** An i128 has at most 39 digits, so a longer string is rejected without conversion. */
const INTEGER_PATTERN = /^(?:0|-?[1-9]\d{0,38})$/;

export function isI128(integer: bigint): boolean {
  return integer >= I128_MIN && integer <= I128_MAX;
}

export function fromTaggedValue(tagged: TaggedValue): Value {
  if (tagged === null) return null;
  if ("integer" in tagged) return BigInt(tagged.integer);
  if ("text" in tagged) return tagged.text;
  return "bool" in tagged ? tagged.bool : tagged;
}

export function toInteger(value: Value): bigint | undefined {
  if (typeof value === "bigint") return value;
  if (typeof value !== "string" || value.search(INTEGER_PATTERN) === -1) return undefined;
  const integer = BigInt(value);
  return isI128(integer) ? integer : undefined;
}

export function toBoolean(value: Value): boolean | undefined {
  if (value === true || value === "true") return true;
  return value === false || value === "false" ? false : undefined;
}

export function getAddress(value: Value): string | undefined {
  return (value as Partial<Address> | null)?.address;
}

/** Returns the string of a Text or the name of an Address, otherwise undefined. */
export function toStringValue(value: Value): string | undefined {
  return typeof value === "string" ? value : getAddress(value);
}

export function getField(value: Value, field: string): Value | undefined {
  const record = (value as { record?: Record<string, TaggedValue> } | null)?.record;
  return record !== undefined && Object.hasOwn(record, field) ? fromTaggedValue(record[field]) : undefined;
}

/** Returns the shortest digits that round-trip, in exponent notation. Ties round away from zero, as in Rust. */
function getShortestDigits(magnitude: number): string {
  const shortest = magnitude.toExponential();
  const closest = magnitude.toExponential(shortest.replace(".", "").indexOf("e") - 1);
  // Just above a power of two, the closest digits can parse to the preceding double.
  // Stryker disable next-line ConditionalExpression: unreachable: `shortest` is wrong only on a tie, which is undecided
  return Number(closest) === magnitude ? closest : shortest;
}

/** Formats a nonzero `double` as Rust does, without an exponent. */
function formatDecimal(double: number): string {
  const [mantissa, exponent] = getShortestDigits(Math.abs(double)).split("e");
  const digits = mantissa.replace(".", "");
  const pointIndex = Number(exponent) + 1;
  const integerDigits = digits.slice(0, Math.max(pointIndex, 0)).padEnd(Math.max(pointIndex, 1), "0");
  const fraction = digits.padStart(digits.length - pointIndex, "0").slice(Math.max(pointIndex, 0));
  const sign = Math.sign(double) === -1 ? "-" : "";
  return fraction === "" ? sign + integerDigits : `${sign}${integerDigits}.${fraction}`;
}

export function fromLiteral(literal: Literal): Value {
  if (literal === null || typeof literal === "string" || typeof literal === "boolean") return literal;
  const double = Number(literal);
  // Negative zero is formatted with its sign, so it is not a canonical integer.
  if (Number.isSafeInteger(double)) return Object.is(double, -0) ? "-0" : BigInt(double);
  const decimal = formatDecimal(double);
  return toInteger(decimal) ?? decimal;
}

function comparePrimitives<Ordered>(left: Ordered, right: Ordered): Order {
  if (left < right) return "less";
  return left > right ? "greater" : "equal";
}

/** Compares in UTF-8 byte order. JavaScript compares UTF-16 code units, which sorts U+10000 before U+FFFF. */
function compareStrings(left: string, right: string): Order {
  let index = 0;
  while (left.charCodeAt(index) === right.charCodeAt(index)) index++;
  return comparePrimitives(left.codePointAt(index) ?? -1, right.codePointAt(index) ?? -1);
}

function createComparator<Coerced>(
  coerceValue: (value: Value) => Coerced | undefined,
  compareCoerced: (left: Coerced, right: Coerced) => Order,
): (left: Value, right: Value) => Order | undefined {
  return (left, right) => {
    const leftCoerced = coerceValue(left);
    const rightCoerced = coerceValue(right);
    return leftCoerced === undefined || rightCoerced === undefined
      ? undefined
      : compareCoerced(leftCoerced, rightCoerced);
  };
}

const compareAsIntegers = createComparator(toInteger, comparePrimitives);
const compareAsBooleans = createComparator(toBoolean, comparePrimitives);
const compareAsStrings = createComparator(toStringValue, compareStrings);

/**
 * Compares by the first coercion that succeeds for both values. A Record or Sequence is incomparable even with itself.
 */
export function compareValues(left: Value, right: Value): Order {
  if (left === null && right === null) return "equal";
  const order = compareAsIntegers(left, right) ?? compareAsBooleans(left, right) ?? compareAsStrings(left, right);
  // Stryker disable next-line StringLiteral: equivalent: callers only test for the other three orders
  return order ?? "incomparable";
}
