/** Locates the subschema that prevents value generation, and creates the error for it. */
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { formatLocation } from "../../oracles/json-schema/validate.ts";
import { UsageError } from "../../src/core/errors.ts";
import { MAX_HEIGHT } from "./context.ts";
import type { Rule } from "./logic/rule.ts";
import { getKeywordRules, getRule, type KeywordRule } from "./logic/translate.ts";
import type { Planner } from "./plan.ts";
import { MAX_COLLECTION_SIZE } from "./values/array.ts";
import { MAX_STRING_LENGTH } from "./values/string.ts";

/** With more keywords than this, the conflicting set is not minimized. */
const MAX_MINIMIZED_KEYWORDS = 200;
/** Limits the search for a subschema that exceeds the cost limit, because each level incurs that cost again. */
const MAX_DIAGNOSIS_DEPTH = 3;
const MAX_REPORTED_KEYWORDS = 8;
const SIZE_LIMITS = [
  ["minItems", MAX_COLLECTION_SIZE],
  ["minProperties", MAX_COLLECTION_SIZE],
  ["minLength", MAX_STRING_LENGTH],
] as const;

/** Returns the subschemas that must be satisfiable for `node` to be satisfiable. */
function getRequiredSubschemas(node: SchemaNode): SchemaNode[] {
  const prefix = node.prefixItems ?? [];
  const minItems = node.minItems ?? 0;
  return [
    ...(node.refs ?? []),
    ...(node.allOf ?? []),
    ...(node.required ?? []).map((name) => node.properties?.get(name)),
    ...prefix.slice(0, minItems),
    minItems > prefix.length ? node.items : undefined,
    node.minContains === 0 ? undefined : node.contains,
  ].filter((child) => child !== undefined);
}

function formatKeyword({ keyword, entry }: KeywordRule): string {
  if (keyword === "required") return `required ${JSON.stringify(entry)}`;
  if (keyword === "predicates") return String(entry);
  return keyword === "refs" ? "$ref" : keyword;
}

export function createComplexityError(planner: Planner, root: SchemaNode): UsageError {
  const isSchemaTooComplex = (node: SchemaNode): boolean =>
    !planner.runBoundedSearch(() => planner.getPlan([getRule(node)]).getSamples(1));
  let failingNode = root;
  for (let depth = 0; depth < MAX_DIAGNOSIS_DEPTH; depth++) {
    const child = getRequiredSubschemas(failingNode).find(isSchemaTooComplex);
    if (child === undefined) break;
    failingNode = child;
  }
  const cause = "its smallest value has millions of nodes, or its rules combine in too many ways";
  return new UsageError(`${formatLocation(failingNode)}: found no value, because ${cause}.`);
}

export function createUnsatisfiableError(planner: Planner, root: SchemaNode): UsageError {
  const isUnsatisfiableSchema = (rules: readonly Rule[]): boolean => planner.getPlan(rules).getSamples(1).length === 0;
  const visited = new Set([root]);
  let failingNode = root;
  for (const node of visited) {
    failingNode = node;
    const child = getRequiredSubschemas(node).find((subschema) => isUnsatisfiableSchema([getRule(subschema)]));
    if (child && visited.has(child)) {
      return new UsageError(
        `${formatLocation(child)}: cannot generate a value, because the schema requires infinite recursion.`,
      );
    }
    if (child) visited.add(child);
  }
  if (failingNode.never)
    return new UsageError(`${formatLocation(failingNode)}: cannot generate a value, because the schema is false.`);
  const plan = planner.getPlan([getRule(failingNode)]);
  const height = plan.getMinHeight(MAX_HEIGHT);
  if (height > MAX_HEIGHT && height < Infinity) {
    const cause = plan.isInconclusive
      ? "its choices combine in too many ways"
      : `every value exceeds the nesting limit of ${MAX_HEIGHT} levels`;
    return new UsageError(
      `${formatLocation(plan.isInconclusive ? failingNode : root)}: found no value, because ${cause}.`,
    );
  }
  let conflictingRules = getKeywordRules(failingNode);
  for (const keywordRule of conflictingRules.length <= MAX_MINIMIZED_KEYWORDS ? conflictingRules : []) {
    const remainingRules = conflictingRules.filter((other) => other !== keywordRule);
    if (isUnsatisfiableSchema(remainingRules.map(({ rule }) => rule))) conflictingRules = remainingRules;
  }
  for (const [keyword, maxSize] of SIZE_LIMITS) {
    if (
      conflictingRules.some((keywordRule) => keywordRule.keyword === keyword) &&
      (failingNode[keyword] as number) > maxSize
    ) {
      return new UsageError(
        `${formatLocation(failingNode)}: ${keyword} ${failingNode[keyword]} exceeds the limit of ${maxSize}.`,
      );
    }
  }
  const names = [...new Set(conflictingRules.map(formatKeyword))];
  const keywords =
    names.slice(0, MAX_REPORTED_KEYWORDS).join(", ") + (names.length > MAX_REPORTED_KEYWORDS ? " and more" : "");
  return new UsageError(
    `${formatLocation(failingNode)}: found no value that satisfies ${conflictingRules.length > 1 ? "all of " : ""}${keywords}.`,
  );
}
