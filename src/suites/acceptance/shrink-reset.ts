import { getValueAt, type Json, type Path, replaceValueAt } from "../../core/json.ts";
import type { Pass } from "../../core/suite.ts";

/**
 * Returns a pass that yields `minimal`, then `minimal` with one path copied from the value, then the value with one
 * path copied from `minimal`.
 */
export function createResetPass(minimal: Json, paths: readonly Path[]): Pass<Json> {
  return function* (value) {
    const existingPaths = paths.filter((path) => getValueAt(value, path) !== undefined);
    yield minimal;
    for (const path of existingPaths.toReversed()) yield replaceValueAt(minimal, path, getValueAt(value, path) as Json);
    for (const path of existingPaths) yield replaceValueAt(value, path, getValueAt(minimal, path) as Json);
  };
}
