/** Converts an expression that consists of literals to its encoded value, without running it. */
import type { Node } from "oxc-parser";
import { isArray, type Json } from "../core/json.ts";
import { BINARY_TYPE_NAMES, encodeValue, escapeProperties } from "../core/value-codec.ts";
import { getName } from "./syntax.ts";

const GLOBAL_VALUES = new Map([
  ["undefined", undefined],
  ["NaN", Number.NaN],
  ["Infinity", Infinity],
]);
const COLLECTION_NAMES = new Set(["Map", "Set", ...BINARY_TYPE_NAMES]);
/** The maximum evaluation depth, which stops the recursion through variables that refer to each other. */
const DEPTH_MAX = 12;

/** Returns the initializer of the variable that `identifier` refers to. */
export type VariableResolver = (identifier: Node) => Node | undefined;

/** Returns the encoded value of each of `nodes`, or undefined if one of them is not a literal value. */
export function evaluateLiterals(
  nodes: readonly (Node | null)[],
  resolveVariable: VariableResolver,
  depth = 0,
): Json[] | undefined {
  const values: Json[] = [];
  for (const node of nodes) {
    const value = node && depth < DEPTH_MAX ? evaluateLiteral(node, resolveVariable, depth + 1) : undefined;
    if (value === undefined) return undefined;
    values.push(value);
  }
  return values;
}

function evaluateLiteral(node: Node, resolveVariable: VariableResolver, depth: number): Json | undefined {
  const evaluateNodes = (nodes: readonly (Node | null)[]): Json[] | undefined =>
    evaluateLiterals(nodes, resolveVariable, depth);
  switch (node.type) {
    case "Literal":
      return encodeValue(node.value);
    case "TemplateLiteral":
      return node.expressions.length === 0 ? node.quasis[0].value.cooked : undefined;
    case "TSAsExpression":
    case "TSSatisfiesExpression":
      return evaluateNodes([node.expression])?.[0];
    case "UnaryExpression": {
      const operand = node.operator === "-" ? evaluateNodes([node.argument])?.[0] : undefined;
      return typeof operand === "number" ? -operand : undefined;
    }
    case "Identifier":
      if (GLOBAL_VALUES.has(node.name)) return encodeValue(GLOBAL_VALUES.get(node.name));
      return evaluateNodes([resolveVariable(node) ?? null])?.[0];
    case "ArrayExpression":
      return evaluateNodes(node.elements);
    case "ObjectExpression": {
      const properties = node.properties.map((entry) => (entry.type === "Property" && !entry.computed ? entry : null));
      const values = evaluateNodes(properties.map((property) => property?.value ?? null));
      const keys = properties.map((property) => property && (getName(property.key) ?? Object(property.key).value));
      return values && escapeProperties(Object.fromEntries(values.map((value, index) => [keys[index], value])));
    }
    case "NewExpression": {
      const [className = "", args] = [getName(node.callee), evaluateNodes(node.arguments)];
      if (className === "Date" && args?.length) return encodeValue(Reflect.construct(Date, args));
      const items = args && (args[0] ?? []);
      return COLLECTION_NAMES.has(className) && isArray(items) ? { [`$${className}`]: items } : undefined;
    }
    default:
      return undefined;
  }
}
