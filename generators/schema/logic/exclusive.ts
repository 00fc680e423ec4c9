/**
 * Detects a `oneOf` with mutually exclusive branches. It is equivalent to `anyOf`, which avoids negating the other
 * branches.
 */
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { toCanonicalString } from "../../../oracles/json-schema/values.ts";
import type { Json } from "../../../src/core/json.ts";

/** Returns `node` and the nodes that it includes transitively through `$ref` and `allOf`. */
function collectIncludedNodes(node: SchemaNode): SchemaNode[] {
  const includedNodes = new Set([node]);
  for (const { refs = [], allOf = [] } of includedNodes)
    for (const includedNode of [...refs, ...allOf]) includedNodes.add(includedNode);
  return [...includedNodes];
}

function getEnumValues(includedNodes: readonly SchemaNode[]): readonly Json[] | undefined {
  return includedNodes.map((node) => (node.const === undefined ? node.enum : [node.const])).find(Boolean);
}

function areSetsDisjoint(valueArrays: readonly (readonly Json[] | undefined)[]): boolean {
  if (valueArrays.includes(undefined)) return false;
  const canonicalValues = (valueArrays as Json[][]).flatMap((values) => values.map(toCanonicalString));
  return new Set(canonicalValues).size === canonicalValues.length;
}

/**
 * Returns true if the branches enumerate disjoint values, either for the instance or for a property that all of them
 * require.
 */
export function hasExclusiveBranches(node: SchemaNode): boolean {
  const branches = (node.oneOf ?? []).map(collectIncludedNodes);
  const getDiscriminatorValues = (name: string, includedNodes: readonly SchemaNode[]): readonly Json[] | undefined => {
    const applicableNodes = [node, ...includedNodes];
    const isPresent =
      applicableNodes.some(({ type }) => type?.join() === "object") &&
      applicableNodes.some(({ required }) => required?.includes(name));
    const discriminators = includedNodes.flatMap(({ properties }) => properties?.get(name) ?? []);
    return isPresent ? getEnumValues(discriminators.flatMap(collectIncludedNodes)) : undefined;
  };
  const names = [node, ...(branches[0] ?? [])].flatMap(({ required }) => required ?? []);
  return (
    areSetsDisjoint(branches.map(getEnumValues)) ||
    names.some((name) => areSetsDisjoint(branches.map((includedNodes) => getDiscriminatorValues(name, includedNodes))))
  );
}
