/** The replacements that a schema suggests for one node of a value. */
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import type { Json } from "../../../src/core/json.ts";
import { isNumericValue } from "../../../src/shrink/decimal.ts";
import { getKind } from "../../../src/shrink/order.ts";
import { getRule } from "../logic/translate.ts";
import { listMinimalValues } from "../minimal-values.ts";
import type { Planner } from "../plan.ts";
import { getSmallerMultiples } from "../values/multiples.ts";
import { getBranches, type SchemaCursor } from "./cursor.ts";
import { getSmallerStrings } from "./strings.ts";

const minimalValueCache = new WeakMap<SchemaCursor, Json[]>();

/**
 * Returns true for the zero values that the generic passes already try. Trying them earlier would only cost
 * evaluations.
 */
function isZeroValue(value: Json): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

/** Returns the minimal value of each branch and of each type in it. */
export function getMinimalValues(planner: Planner, cursor: SchemaCursor): readonly Json[] {
  const cached = minimalValueCache.get(cursor);
  if (cached) return cached;
  const conjunctions = [
    cursor.nodes,
    ...cursor.reachableNodes.filter((node) => node.type || node.const !== undefined).map((node) => [node]),
  ];
  const values = conjunctions.flatMap((nodes) => {
    const minimalValues = planner.runBoundedSearch(() => listMinimalValues(planner.getPlan(nodes.map(getRule)))) ?? [];
    return [...Map.groupBy(minimalValues, getKind).values()].map(([simplest]) => simplest);
  });
  const shouldTryValue = (value: Json): boolean => !isZeroValue(value) || cursor.reachableNodes.some(hasAlternatives);
  const minimalValues = values.filter(shouldTryValue);
  minimalValueCache.set(cursor, minimalValues);
  return minimalValues;
}

function hasAlternatives(node: SchemaNode): boolean {
  return getBranches(node).length > 0 || (node.type?.length ?? 1) > 1;
}

/**
 * Returns values between `leaf` and the minimum, for keywords that would reject most candidates of the general passes.
 */
export function getSmallerValues(cursor: SchemaCursor, leaf: Json): readonly Json[] {
  if (isNumericValue(leaf))
    return cursor.reachableNodes.flatMap(({ multipleOf }) => (multipleOf ? getSmallerMultiples(leaf, multipleOf) : []));
  if (typeof leaf !== "string") return [];
  return cursor.reachableNodes.flatMap((node) =>
    node.pattern || node.matchesFormat ? getSmallerStrings(leaf, node) : [],
  );
}
