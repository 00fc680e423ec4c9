/**
 * JSON text cannot distinguish `5n` from `5`. Quarrel's documents list the JSON pointers of such values under
 * `bigints`.
 */
import {
  getValueAt,
  hasMatchingLeaf,
  isArray,
  isObject,
  type Json,
  listNodes,
  setOwnProperty,
  toPointer,
} from "./json.ts";
import { toExactInteger } from "./json-text.ts";

export function isSmallBigint(leaf: Json): boolean {
  return typeof leaf === "bigint" && typeof toExactInteger(leaf) === "number";
}

export function annotateBigints(document: object): object {
  if (!hasMatchingLeaf(document as Json, isSmallBigint)) return document;
  const bigintNodes = listNodes(document as Json).filter(({ value }) => isSmallBigint(value));
  return { ...document, bigints: bigintNodes.map(({ path }) => toPointer(path)) };
}

/**
 * Restores the listed bigints in a newly parsed `document`, in place. Pointers that no longer refer to an integer are
 * ignored.
 */
export function restoreBigints(document: Json): Json {
  if (!isObject(document) || !isArray(document.bigints)) return document;
  const pointers = new Set(document.bigints);
  for (const { path, value } of listNodes(document)) {
    if (typeof value !== "number" || !/^-?\d+$/.test(String(value)) || !pointers.has(toPointer(path))) continue;
    setOwnProperty(
      getValueAt(document, path.slice(0, -1)) as Record<string, Json>,
      String(path.at(-1)),
      BigInt(String(value)),
    );
  }
  return document;
}
