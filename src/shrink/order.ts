/**
 * The total order that defines "simpler". Each comparator returns a negative number if its first argument is simpler.
 */
import { isArray, type Json } from "../core/json.ts";
import { getCharacterRank } from "./alphabet.ts";
import { isNumericValue, isPrintedAsInteger, type Numeric, toDecimal } from "./decimal.ts";
import type { Tree } from "./tree.ts";

/** The kinds of values, simplest first. Numbers rank first, so that no value replaces a zero. */
const KINDS = ["number", "null", "boolean", "string", "array", "object"] as const;
export type Kind = (typeof KINDS)[number];

/**
 * The weight of one node in a custom rank. It exceeds the sum of all other terms, so the node count is compared first.
 */
export const RANK_PER_NODE = 2 ** 26;

export function getKind(value: Json): Kind {
  if (isNumericValue(value)) return "number";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "boolean";
  if (typeof value !== "object" || value === null) return "null";
  return isArray(value) ? "array" : "object";
}

function comparePrimitives(left: Numeric, right: Numeric): number {
  return left < right ? -1 : Number(left > right);
}

function getExponentMagnitude(value: Numeric): number {
  return isPrintedAsInteger(value) || !Number.isFinite(value) ? 0 : Math.abs(toDecimal(value as number).exponent);
}

/** Compares two numbers of equal weight. */
function compareNumbers(left: Numeric, right: Numeric): number {
  return (
    getExponentMagnitude(left) - getExponentMagnitude(right) ||
    comparePrimitives(left < 0 ? -left : left, right < 0 ? -right : right) ||
    comparePrimitives(right, left) ||
    Number(typeof left === "bigint") - Number(typeof right === "bigint")
  );
}

export function compareStrings(left: string, right: string): number {
  if (left.length !== right.length || left === right) return left.length - right.length;
  let index = 0;
  while (left.charCodeAt(index) === right.charCodeAt(index)) index++;
  return getCharacterRank(left.charCodeAt(index)) - getCharacterRank(right.charCodeAt(index));
}

/** Compares two values of equal size and kind. */
function compareContents(left: Tree, right: Tree): number {
  if (isNumericValue(left.value)) return compareNumbers(left.value, right.value as Numeric);
  if (typeof left.value === "string") return compareStrings(left.value, right.value as string);
  if (typeof left.value === "boolean") return Number(left.value) - Number(right.value);
  if (left.children.length !== right.children.length) return left.children.length - right.children.length;
  for (let index = 0; index < left.children.length; index++) {
    const keyOrder = left.keys && right.keys ? compareStrings(left.keys[index], right.keys[index]) : 0;
    const order = keyOrder || compareTrees(left.children[index], right.children[index]);
    if (order !== 0) return order;
  }
  return 0;
}

/** Compares by node count, then by character and digit count, then by the first node that differs. */
export function compareTrees(left: Tree, right: Tree): number {
  if (left === right) return 0;
  return (
    left.nodeCount - right.nodeCount ||
    left.characterCount + left.digitWeight - (right.characterCount + right.digitWeight) ||
    KINDS.indexOf(getKind(left.value)) - KINDS.indexOf(getKind(right.value)) ||
    compareContents(left, right)
  );
}
