/** Traverses and edits a predicates case as a tree of predicates and expressions. */
import type { Predicate, PredicateCase, ValueExpr } from "../../../contracts/estamora/expressions.ts";
import { isArray, type Json, type JsonObject, type Path, replaceValueAt } from "../../../core/json.ts";

export type Node = Predicate | ValueExpr;

/** A node and its path in the case. */
export interface NodePath<Kind extends Node = Node> {
  readonly node: Kind;
  readonly path: Path;
}

const BINARY_OPERANDS = ["left", "right"];

/** The operand keys of each predicate kind, in evaluation order. */
const PREDICATE_OPERANDS: Readonly<Record<Predicate["kind"], readonly string[]>> = {
  equal: BINARY_OPERANDS,
  not_equal: BINARY_OPERANDS,
  less_than: BINARY_OPERANDS,
  less_or_equal: BINARY_OPERANDS,
  greater_than: BINARY_OPERANDS,
  greater_or_equal: BINARY_OPERANDS,
  one_of: ["value", "allowed"],
  in_range: ["value", "min", "max"],
  delta: ["target", "by"],
  unchanged: ["target"],
  all_of: ["predicates"],
  any_of: ["predicates"],
  not: ["predicate"],
};

const OPERANDS = new Map<string, readonly string[]>([
  ...Object.entries(PREDICATE_OPERANDS),
  ["read", ["args"]],
  ["field", ["of"]],
  ["allowance_expiry", ["from", "spender"]],
  ["arithmetic", ["operands"]],
]);

export function isPredicate(node: Node): node is Predicate {
  return Object.hasOwn(PREDICATE_OPERANDS, node.kind);
}

export function isExpression(nodePath: NodePath): nodePath is NodePath<ValueExpr> {
  return !isPredicate(nodePath.node);
}

export function getRootPath(input: PredicateCase): NodePath<Predicate> {
  return { node: input.predicate, path: ["predicate"] };
}

export function getOperandPaths({ node, path }: NodePath): NodePath[] {
  return (OPERANDS.get(node.kind) ?? []).flatMap((key): NodePath[] => {
    const child = (node as JsonObject)[key];
    if (isArray(child)) return child.map((item, index) => ({ node: item as Node, path: [...path, key, index] }));
    return child === undefined ? [] : [{ node: child as Node, path: [...path, key] }];
  });
}

/** Calls `onNode` for `node` and its descendants. It allocates no paths, so it is fast enough to run on every case. */
export function visitNodes(node: Node, onNode: (node: Node) => void): void {
  onNode(node);
  for (const key of OPERANDS.get(node.kind) ?? []) {
    const child = (node as JsonObject)[key];
    if (isArray(child)) for (const item of child) visitNodes(item as Node, onNode);
    else if (child !== undefined) visitNodes(child as Node, onNode);
  }
}

export function listNodes(input: PredicateCase): Node[] {
  const nodes: Node[] = [];
  for (const root of [input.predicate, ...Object.values(input.inputs)]) visitNodes(root, (node) => nodes.push(node));
  return nodes;
}

export function getInputDefinition(input: PredicateCase, node: Node): NodePath<ValueExpr> | undefined {
  if (node.kind !== "input" || !Object.hasOwn(input.inputs, node.name)) return undefined;
  return { node: input.inputs[node.name], path: ["inputs", node.name] };
}

/** Returns every node of the predicate and the inputs in breadth-first order. */
export function listNodePaths(input: PredicateCase): NodePath[] {
  const definitions = Object.entries(input.inputs).map(([name, node]) => ({ node, path: ["inputs", name] }));
  const nodePaths: NodePath[] = [getRootPath(input), ...definitions];
  for (const nodePath of nodePaths) for (const operand of getOperandPaths(nodePath)) nodePaths.push(operand);
  return nodePaths;
}

export function removeUnusedInputs(input: PredicateCase): PredicateCase {
  const usedNames = new Set<string>();
  const recordInputUse = (node: Node): void => {
    if (node.kind === "input" && Object.hasOwn(input.inputs, node.name)) usedNames.add(node.name);
  };
  visitNodes(input.predicate, recordInputUse);
  for (const name of usedNames) visitNodes(input.inputs[name], recordInputUse);
  return { ...input, inputs: Object.fromEntries(Object.entries(input.inputs).filter(([name]) => usedNames.has(name))) };
}

/** Returns a copy of `input` with `node` at `path`, without the inputs that become unused. */
export function replaceNode(input: PredicateCase, path: Path, node: Node): PredicateCase {
  return removeUnusedInputs(replaceValueAt(input, path, node as Json) as PredicateCase);
}

export function replacePredicate(input: PredicateCase, predicate: Predicate): PredicateCase {
  return replaceNode(input, ["predicate"], predicate);
}

export function isViewRead(node: Node): boolean {
  return node.kind === "read" && node.method !== "balance" && node.method !== "allowance";
}
