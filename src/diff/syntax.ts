/** Traverses the nodes of an ESTree syntax tree that exist at run time, which excludes types. */
import type { Node, Program } from "oxc-parser";
import { getErrorMessage } from "../core/errors.ts";
import { readSource } from "../loader/compile.ts";
import { assertValidSyntax, parseSource } from "../loader/oxc.ts";

export const SCRIPT_FILE = /(?<!\.d)\.[cm]?[jt]sx?$/;
/** Matches a relative path of a test, a benchmark or a story. */
export const TEST_FILE =
  /(?:^|\/)(?:__tests__|__mocks__|tests?|spec|e2e|benchmarks?)\/|(?:^|[./-])(?:test|test-d|spec|bench|stories)\.\w+$/;

/** The properties that do not affect the behavior of a node. */
const NON_SEMANTIC_KEYS = new Set([
  "start",
  "end",
  "raw",
  "shorthand",
  "typeAnnotation",
  "typeArguments",
  "typeParameters",
  "returnType",
  "superTypeArguments",
  "implements",
]);

export interface ParsedFile {
  readonly source: string;
  readonly program: Program;
  /** The error message and its location, if the parser could not recover from a syntax error. */
  readonly syntaxError?: string;
}

export function parseFile(file: string): ParsedFile {
  const source = readSource(file);
  const { program, errors } = parseSource(file, source, {
    preserveParens: false,
    ...(/\.[cm]?js$/.test(file) && { lang: "jsx" }),
  });
  try {
    if (program.body.length === 0) assertValidSyntax(errors, file, source);
    return { source, program };
  } catch (error) {
    return { source, program, syntaxError: getErrorMessage(error) };
  }
}

/** Calls `visit` for `node` and its descendants, except types. `visit` returns false to skip a node's descendants. */
export function walkNodes(
  node: Node,
  visit: (node: Node, parent: Node | undefined) => boolean | undefined,
  parent?: Node,
): void {
  if (visit(node, parent) === false) return;
  for (const key in node) {
    const value: unknown = Reflect.get(node, key);
    if (typeof value !== "object" || value === null || NON_SEMANTIC_KEYS.has(key)) continue;
    for (const child of Array.isArray(value) ? value : [value]) if (child?.type) walkNodes(child, visit, node);
  }
}

/** Returns the same string for nodes that differ only in layout, comments and types. */
export function getFingerprint(nodes: readonly Node[]): string {
  return JSON.stringify(nodes, (key, value) => {
    if (NON_SEMANTIC_KEYS.has(key)) return undefined;
    return typeof value === "bigint" ? `${value}n` : value;
  });
}

/** Returns true if `node` is the name in `object.name` or `{ name: value }`, and so refers to no binding. */
export function isPropertyName(node: Node, parent: Node | undefined): boolean {
  if (!parent || !("computed" in parent) || parent.computed) return false;
  return parent.type === "MemberExpression" ? parent.property === node : "key" in parent && parent.key === node;
}

/** Returns the name of an identifier, or the value of a string literal. */
export function getName(node: Node): string | undefined {
  if (node.type === "Identifier") return node.name;
  return node.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}
