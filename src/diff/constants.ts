/** Collects the literals and the names in a syntax tree. */
import type { Node } from "oxc-parser";
import { getName, isPropertyName, walkNodes } from "./syntax.ts";

export interface Constants {
  readonly strings: Set<string>;
  readonly patterns: Set<string>;
  readonly numbers: Set<number>;
  readonly keys: Set<string>;
  readonly names: Set<string>;
}

/**
 * Collects the constants under `roots`, except error messages, module specifiers and the operands of `typeof`
 * comparisons.
 */
export function collectConstants(roots: readonly Node[]): Constants {
  const constants: Constants = {
    strings: new Set(),
    patterns: new Set(),
    numbers: new Set(),
    keys: new Set(),
    names: new Set(),
  };
  const calledMembers = new Set<Node>();
  const patternProperties = new Set<Node>();
  function visitNode(node: Node, parent: Node | undefined): boolean {
    if (node.type === "CallExpression") calledMembers.add(node.callee);
    if (node.type === "NewExpression" && getName(node.callee) === "Date" && node.arguments.length === 0)
      constants.names.add("now");
    if (parent?.type === "ObjectPattern") patternProperties.add(node);
    if (node.type === "TemplateElement" && node.value.cooked) constants.strings.add(node.value.cooked);
    if (node.type === "Identifier") {
      constants.names.add(node.name);
      if (parent && isPropertyName(node, parent) && !calledMembers.has(parent))
        (parent.type === "MemberExpression" || patternProperties.has(parent) ? constants.keys : constants.strings).add(
          node.name,
        );
    }
    if (node.type === "Literal") {
      const isNegated = parent?.type === "UnaryExpression" && parent.operator === "-";
      if ("regex" in node) constants.patterns.add(node.regex.pattern);
      else if (typeof node.value === "string") constants.strings.add(node.value);
      else if (Number.isFinite(node.value)) constants.numbers.add(isNegated ? -Number(node.value) : Number(node.value));
    }
    const isTypeTest =
      node.type === "BinaryExpression" && node.left.type === "UnaryExpression" && node.left.operator === "typeof";
    return !isTypeTest && node.type !== "ThrowStatement" && node.type !== "ImportDeclaration";
  }
  for (const root of roots) walkNodes(root, visitNode);
  return constants;
}
