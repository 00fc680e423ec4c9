/** Extracts the constants, names and property paths on which a condition depends. */
import type { Node } from "oxc-parser";
import type { Constant, SourceDictionary } from "../core/tracer.ts";
import { parseSource } from "../loader/oxc.ts";
import type { InstrumentedBlock, ModuleIndex, Range } from "./blocks.ts";
import { collectConstants, forEachChild } from "./syntax.ts";

/**
 * The maximum length of a definition that is searched. It is enough for a named constant, a short table or a one-line
 * helper.
 */
const DEFINITION_LENGTH_MAX = 400;
/** A name with more definitions than this is a local variable, and most of its definitions are unrelated. */
const DEFINITIONS_MAX = 3;

/** Returns the property path that `node` reads, starting with its variable if it has one. */
function getPropertyPath(node: Node): string[] {
  if (node.type === "Identifier") return [node.name];
  if (node.type !== "MemberExpression" || node.computed) return [];
  const path = getPropertyPath(node.object);
  return node.property.name === "length" ? path : [...path, node.property.name];
}

/** `modules` are searched for the definitions of imported names. */
export function extractConditionDictionary(
  block: InstrumentedBlock,
  modules: readonly ModuleIndex[],
): SourceDictionary {
  const constants: Constant[] = [];
  const names = new Set<string>();
  const variables = new Set<string>();
  const propertyPaths: string[][] = [];

  /**
   * Collects from `node`. A method name is excluded from a property path, and the prefixes of a path are not collected
   * separately.
   */
  function visitNode(node: Node, role?: "callee" | "prefix"): void {
    collectConstants(node, constants);
    const path = role ? [] : getPropertyPath(node);
    if (path.length > 0) propertyPaths.push(path);
    if (node.type === "Identifier") {
      names.add(node.name);
      variables.add(node.name);
    } else if (node.type === "MemberExpression" && !node.computed) {
      names.add(node.property.name);
      visitNode(node.object, role === "callee" ? undefined : "prefix");
    } else {
      const callee = node.type === "CallExpression" ? node.callee : undefined;
      forEachChild(node, (child) => visitNode(child, child === callee ? "callee" : undefined));
    }
  }
  function visitRange({ compiled }: ModuleIndex, { start, end }: Range): void {
    visitNode(parseSource("condition.mjs", `(${compiled.code.slice(start, end)})`).program);
  }

  for (const condition of block.conditions) visitRange(block.module, condition);
  for (const name of [...variables]) {
    const module = [block.module, ...modules].find(({ definitions }) => definitions.has(name));
    const definitions = module?.definitions.get(name) ?? [];
    for (const range of definitions.length > DEFINITIONS_MAX ? [] : definitions)
      if (range.end - range.start <= DEFINITION_LENGTH_MAX) visitRange(module as ModuleIndex, range);
  }
  return { constants: [...new Set(constants)], names, propertyPaths };
}
