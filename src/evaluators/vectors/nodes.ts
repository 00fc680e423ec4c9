import type { ValueExpr } from "../../contracts/estamora/expressions.ts";
import type { Path } from "../../core/json.ts";

export interface LocatedExpression<Kind> {
  readonly node: Extract<ValueExpr, { kind: Kind }>;
  readonly path: Path;
}

/** Returns every expression of `kind` in `root`, with its path. `root` must be structurally valid. */
export function findExpressions<Kind extends "actor" | "read" | "sum">(
  root: object,
  kind: Kind,
): LocatedExpression<Kind>[] {
  const matches: LocatedExpression<Kind>[] = [];
  const path: (string | number)[] = [];
  function visitChild(child: unknown, segment: string | number): void {
    if (typeof child !== "object" || child === null) return;
    path.push(segment);
    visitNode(child);
    path.pop();
  }
  function visitNode(value: object): void {
    // Stryker disable next-line ConditionalExpression,BlockStatement: wording: an index as a string gives the same pointer
    if (Array.isArray(value)) {
      value.forEach(visitChild);
      return;
    }
    const node = value as Record<string, unknown>;
    if (node.kind === kind) matches.push({ node: node as LocatedExpression<Kind>["node"], path: [...path] });
    for (const key in node) visitChild(node[key], key);
  }
  visitNode(root);
  return matches;
}
