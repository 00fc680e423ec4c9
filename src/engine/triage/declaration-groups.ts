/**
 * Groups the hunks between two releases of a package into logical changes. One fix often edits several lines of a
 * function, and the functions that call it.
 */
import type { Node } from "oxc-parser";
import { forEachChild, getReferencedName } from "../../instrument/syntax.ts";
import { parseSource } from "../../loader/oxc.ts";
import { countTokens, type FileHunk, type TokenizedFile, type TokenRange } from "./token-diff.ts";

interface Declaration {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

function isFunction(node: Node | null): boolean {
  return node?.type === "FunctionExpression" || node?.type === "ArrowFunctionExpression";
}

/** Returns the name under which `node` declares a function, if it does. That name is the first child of `node`. */
export function getFunctionName(node: Node): string | undefined {
  switch (node.type) {
    case "FunctionDeclaration":
      return node.id?.name;
    case "VariableDeclarator":
      return isFunction(node.init) ? getReferencedName(node.id) : undefined;
    case "AssignmentExpression":
      return isFunction(node.right) ? getReferencedName(node.left) : undefined;
    case "MethodDefinition":
    case "PropertyDefinition":
    case "Property":
      return isFunction(node.value) ? getReferencedName(node.key) : undefined;
    default:
      return undefined;
  }
}

/** Returns the named functions, regular expressions and top-level variables of a file, outer declarations first. */
function listDeclarations({ path, source }: TokenizedFile): Declaration[] {
  const declarations: Declaration[] = [];
  function visitNode(node: Node, isInFunction: boolean): void {
    const functionName = getFunctionName(node);
    const isConstant = node.type === "VariableDeclarator" && (!isInFunction || "regex" in (node.init ?? {}));
    const name = functionName ?? (isConstant ? getReferencedName(node.id) : undefined);
    if (name !== undefined) declarations.push({ name, start: node.start, end: node.end });
    forEachChild(node, (child) => visitNode(child, isInFunction || functionName !== undefined));
  }
  visitNode(parseSource(path, source, { sourceType: "unambiguous" }).program, false);
  return declarations;
}

/** Returns the tokens of the lines that `range` touches. */
function listLineTokens({ file: { tokens }, start, end }: TokenRange): string[] {
  if (start === end) return [];
  let [first, last] = [start, end];
  while (first > 0 && !tokens[first].startsLine) first--;
  while (last < tokens.length && !tokens[last].startsLine) last++;
  return tokens.slice(first, last).map(({ text }) => text);
}

/**
 * Groups `hunks` by their innermost declaration. Each group is then merged with the groups whose names occur in its
 * lines, unless the result would exceed `tokensMax` tokens.
 */
export function groupHunksByDeclaration(hunks: readonly FileHunk[], tokensMax: number): FileHunk[][] {
  const declarationsByFile = new Map<TokenizedFile, Declaration[]>();
  const findName = ({ subject, reference }: FileHunk): string | undefined => {
    const { file, tokens } = subject.tokens.length > reference.tokens.length ? subject : reference;
    // The first and last tokens of an added declaration may be outside its node, as `var` and `;` are.
    const offset = tokens[tokens.length >> 1].start;
    return declarationsByFile
      .getOrInsertComputed(file, listDeclarations)
      .findLast(({ start, end }) => start <= offset && offset < end)?.name;
  };
  const names = new Map(hunks.map((hunk) => [hunk, findName(hunk)]));
  const groups = Map.groupBy(hunks, (hunk, index) => `${hunk.subject.file.path} ${names.get(hunk) ?? index}`);
  const groupsByHunk = new Map(groups.values().flatMap((group) => group.map((hunk) => [hunk, group] as const)));
  const getGroup = (hunk: FileHunk): FileHunk[] => groupsByHunk.get(hunk) as FileHunk[];
  const declaringHunksByName = Map.groupBy(
    groups.values().map(([first]) => first),
    (hunk) => names.get(hunk),
  );
  for (const hunk of hunks) {
    const mentionedNames = new Set([hunk.subject, hunk.reference].flatMap(listLineTokens));
    for (const other of mentionedNames.values().flatMap((name) => declaringHunksByName.get(name) ?? [])) {
      if (getGroup(other) === getGroup(hunk)) continue;
      const joined = getGroup(hunk).concat(getGroup(other));
      if (countTokens(joined) <= tokensMax) for (const member of joined) groupsByHunk.set(member, joined);
    }
  }
  return [...Map.groupBy(hunks, getGroup).values()];
}
