/** Coverage features of a case: each operator with each outcome, and each error reason. */
import { isAbort } from "../../../oracles/estamora/expressions.ts";
import type { ModelOutcome } from "../../../oracles/estamora/predicates.ts";
import type { PredicateCase } from "../../contracts/estamora/expressions.ts";
import { visitNodes } from "./shrink/nodes.ts";

/** Names are cached because a newly concatenated string must be rehashed on every lookup. */
const FEATURE_NAME_CACHE = new Map<string, Map<string, string>>();

function getFeatureName(first: string, second: string): string {
  const names = FEATURE_NAME_CACHE.get(second) ?? new Map<string, string>();
  const cached = names.get(first);
  if (cached !== undefined) return cached;
  const name = `${first}:${second}`;
  FEATURE_NAME_CACHE.set(second, names.set(first, name));
  return name;
}

export function reportFeatures(
  { predicate }: PredicateCase,
  expected: ModelOutcome,
  onFeature: (feature: string) => void,
): void {
  visitNodes(predicate, (node) =>
    onFeature(getFeatureName(node.kind === "arithmetic" ? node.op : node.kind, expected.type)),
  );
  if (isAbort(expected)) onFeature(getFeatureName(expected.type, expected.reason));
}
