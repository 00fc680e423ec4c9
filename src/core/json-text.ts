/** JSON parsing and serialization that preserve negative zero, lone surrogates, `__proto__` keys and big integers. */
import { hasMatchingLeaf, isArray, type Json, toUnicodeEscape } from "./json.ts";

/**
 * `JSON.parse` may round an integer of 16 digits, or a number with a three-digit exponent. String contents can match
 * these patterns too.
 */
const LONG_INTEGER = /(?:^|[\s,:[])-?\d{16}/;
const LOSSY_NUMBER = new RegExp(`${LONG_INTEGER.source}|\\d[eE]\\+?\\d{3}`);
const INTEGER = /^-?\d+$/;
const LINE_WIDTH = 100;
/**
 * The maximum length of a number literal. Conversion takes superlinear time: about a minute for a file-sized integer.
 */
export const NUMBER_LENGTH_MAX = 10_000;
const [QUOTE, BACKSLASH, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\:[]{}');

/** Returns `integer` as a number if that prints the same digits, and otherwise as a bigint. */
export function toExactInteger(integer: bigint): number | bigint {
  const rounded = Number(integer);
  return Number.isSafeInteger(rounded) || String(rounded) === String(integer) ? rounded : integer;
}

function parseNumber(digits: string): number | bigint {
  if (digits.length > NUMBER_LENGTH_MAX) {
    throw new SyntaxError(`A number is longer than the limit of ${NUMBER_LENGTH_MAX} characters`);
  }
  if (digits.length > 15 && INTEGER.test(digits)) return toExactInteger(BigInt(digits));
  const number = Number(digits);
  if (!Number.isFinite(number)) throw new SyntaxError(`The number ${digits} is too large for a double`);
  return number;
}

/** Returns the nesting depth and the key count of `text` without parsing it into a value. */
export function measureJson(text: string): { depth: number; keys: number } {
  let [level, depth, keys] = [0, 0, 0];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      for (index++; index < text.length && text.charCodeAt(index) !== QUOTE; index++)
        if (text.charCodeAt(index) === BACKSLASH) index++;
    } else if (code === COLON) keys++;
    else if (code === OPEN_ARRAY || code === OPEN_OBJECT) depth = Math.max(depth, ++level);
    else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) level--;
  }
  return { depth, keys };
}

function reviveNumber(_key: string, value: unknown, context?: { readonly source?: string }): unknown {
  return typeof value === "number" ? parseNumber(context?.source as string) : value;
}

/** Parses streamed JSON. It is as fast as `JSON.parse` whenever that is lossless. */
export function parseJson(text: string): Json {
  const value = JSON.parse(text);
  if (!LOSSY_NUMBER.test(text)) return value;
  const maxExactValue = LONG_INTEGER.test(text) ? Number.MAX_SAFE_INTEGER : Number.MAX_VALUE;
  const mayBeRounded = hasMatchingLeaf(value, (leaf) => typeof leaf === "number" && Math.abs(leaf) > maxExactValue);
  return mayBeRounded ? JSON.parse(text, reviveNumber) : value;
}

function needsReplacer(value: Json): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "bigint" || Object.is(value, -0);
  if (isArray(value)) return value.some(needsReplacer);
  for (const key in value) if (needsReplacer(value[key])) return true;
  return false;
}

/** Serializes negative zero as "-0.0", because several parsers read "-0" as the integer zero. */
function replaceNumber(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? JSON.rawJSON(String(value)) : Object.is(value, -0) ? JSON.rawJSON("-0.0") : value;
}

/** Serializes `value` on one line. Like `JSON.stringify`, it omits undefined properties. */
export function stringifyJson(value: unknown): string {
  return JSON.stringify(value, needsReplacer(value as Json) ? replaceNumber : undefined);
}

/**
 * Serializes `value` for JSON Lines. Escapes U+0085, U+2028 and U+2029, which readers such as Node 24's `readline`
 * treat as line terminators.
 */
export function toJsonLine(value: unknown): string {
  return stringifyJson(value).replace(/[\u0085\u2028\u2029]/g, toUnicodeEscape);
}

/** Pretty-prints `value`. A value that fits in `LINE_WIDTH`, or an array of numbers, stays on one line. */
export function formatJson(
  value: unknown,
  indent = "",
  formatChild: (child: Json, indent: string) => string = formatJson,
  formatKey: (key: string) => string = JSON.stringify,
): string {
  if (typeof value !== "object" || value === null) return stringifyJson(value);
  const childIndent = `${indent}  `;
  const members = isArray(value)
    ? value.map((item) => formatChild(item, childIndent))
    : Object.entries(value)
        .filter(([, child]) => child !== undefined)
        .map(([key, child]) => `${formatKey(key)}: ${formatChild(child, childIndent)}`);
  const [open, close] = isArray(value) ? "[]" : "{}";
  const width = members.reduce((sum, member) => sum + member.length + 2, indent.length);
  const isRow = isArray(value) && value.every((item) => typeof item === "number");
  if (isRow || (width <= LINE_WIDTH && !members.some((member) => member.includes("\n")))) {
    return isArray(value) || members.length === 0 ? open + members.join(", ") + close : `{ ${members.join(", ")} }`;
  }
  return `${open}\n${childIndent}${members.join(`,\n${childIndent}`)}\n${indent}${close}`;
}
