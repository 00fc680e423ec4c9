/** Parses JSON that a user edited. `JSON.parse` ignores duplicate keys, and omits the position of many errors. */
import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import type * as Jsonc from "jsonc-parser";
import { isArray, type Json } from "../core/json.ts";
import { measureJson, parseJson } from "../core/json-text.ts";

function loadParser(): typeof Jsonc {
  return createRequire(import.meta.url)("jsonc-parser");
}

function countKeys(value: Json): number {
  if (typeof value !== "object" || value === null) return 0;
  const children = isArray(value) ? value : Object.values(value);
  return children.reduce<number>((sum, child) => sum + countKeys(child), isArray(value) ? 0 : children.length);
}

/** Throws the first syntax error of `text`, if it has one. */
function throwSyntaxError(text: string): void {
  const { visit, printParseErrorCode } = loadParser();
  const onError = (code: Jsonc.ParseErrorCode, offset: number): never => {
    const description = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
    throw new SyntaxError(`${description.toLowerCase()} at position ${offset}`);
  };
  visit(text, { onError }, { disallowComments: true });
}

function throwIfKeysConflict(text: string, { type, children = [] }: Jsonc.Node): void {
  const parseNode = ({ offset, length }: Jsonc.Node): Json => parseJson(text.slice(offset, offset + length));
  const valueNodes = new Map<string, Jsonc.Node>();
  for (const child of children) {
    throwIfKeysConflict(text, child);
    if (type !== "object") continue;
    const [{ value: key, offset }, valueNode] = child.children as Jsonc.Node[];
    const previousNode = valueNodes.get(key);
    if (previousNode && !isDeepStrictEqual(parseNode(previousNode), parseNode(valueNode)))
      throw new SyntaxError(`Duplicate key ${JSON.stringify(key)} at position ${offset}`);
    valueNodes.set(key, valueNode);
  }
}

/** Throws `SyntaxError`, with a position, for invalid JSON and for a duplicate key with a different value. */
export function parseStrictJson(text: string): Json {
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    throwSyntaxError(text);
    throw error;
  }
  if (countKeys(value) !== measureJson(text).keys)
    throwIfKeysConflict(text, loadParser().parseTree(text) as Jsonc.Node);
  return value;
}
