/** Helpers for oxc's ESTree nodes. */
import type { Node } from "oxc-parser";
import type { Constant } from "../core/tracer.ts";
import { loadParser } from "../loader/oxc.ts";

/** A longer file is not instrumented, because its syntax tree takes about 100 times its size in the heap. */
export const SOURCE_LENGTH_MAX = 2_000_000;
/** A string longer than this is treated as a message or a word list, and is not collected as a constant. */
const CONSTANT_LENGTH_MAX = 64;
const WORD_LIST = /^[a-z][\w-]*(?:([ |,])[\w-]+)(?:\1[\w-]+){2,}$/;

/** Calls `visitChild` for each child of `node`, in source order. */
export function forEachChild(node: Node, visitChild: (child: Node) => void): void {
  for (const key of loadParser().visitorKeys[node.type]) {
    const value = (node as unknown as Record<string, Node | (Node | null)[] | null | undefined>)[key];
    if (!Array.isArray(value)) {
      if (value) visitChild(value);
    } else for (const child of value) if (child) visitChild(child);
  }
}

/** Returns the value of `node` if it is a string or number literal, possibly negated. */
export function getLiteralValue(node: Node): number | string | undefined {
  if (node.type === "UnaryExpression" && node.operator === "-") {
    const value = getLiteralValue(node.argument);
    return typeof value === "number" ? -value : undefined;
  }
  if (node.type !== "Literal") return undefined;
  return typeof node.value === "string" || Number.isFinite(node.value) ? (node.value as number | string) : undefined;
}

/** Returns `name` for `name`, `object.name` and the `(0, object.name)` of compiled imports. */
export function getReferencedName(node: Node): string | undefined {
  if (node.type === "Identifier" || node.type === "PrivateIdentifier") return node.name;
  if (node.type === "MemberExpression") return node.computed ? undefined : node.property.name;
  if (node.type === "ParenthesizedExpression") return getReferencedName(node.expression);
  return node.type === "SequenceExpression" ? getReferencedName(node.expressions.at(-1) as Node) : undefined;
}

/** Appends the constants that `node` itself denotes, excluding its children, to `constants`. */
export function collectConstants(node: Node, constants: Constant[]): void {
  let value: Constant | undefined | null;
  if (node.type === "TemplateElement") value = node.value.cooked;
  else if (node.type === "Property")
    value = !node.computed && node.key.type === "Identifier" ? node.key.name : undefined;
  else if (node.type === "Literal" && "regex" in node) value = node.regex;
  else if (node.type === "Literal" && "bigint" in node) value = node.bigint;
  else value = getLiteralValue(node);
  if (value === undefined || value === null || value === "") return;
  if (typeof value !== "string") constants.push(value);
  else if (WORD_LIST.test(value)) for (const word of value.split(/[ |,]/)) constants.push(word);
  else if (value.length <= CONSTANT_LENGTH_MAX) constants.push(value);
}
