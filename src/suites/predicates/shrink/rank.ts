/** Ranks predicates cases by node count, then by readability. */
import type { CaseWorld, PredicateCase } from "../../../contracts/estamora/expressions.ts";
import { stringifyJson } from "../../../core/json-text.ts";
import { rankActorNames } from "../../estamora/actors.ts";
import { isViewRead, listNodes, type Node } from "./nodes.ts";
import { countPortabilityIssues, getCaseActors } from "./portability.ts";

/**
 * The weight of a portability issue. It outweighs any reduction in node count, because a conforming runner may reject
 * such a case.
 */
const PORTABILITY_WEIGHT = 1e6;
/** Tie-breaking weights. Their total stays below the weight of one node. */
const COMPLEXITY_WEIGHT = 2 ** -10;
const NAME_WEIGHT = 2 ** -20;
const SHORT_LITERAL_MAX = 8;

/** A view that differs between the worlds represents two constants, so it counts as two nodes. */
export function countExpressionNodes(input: PredicateCase): number {
  const nodes = listNodes(input);
  const serializeView = ({ views }: CaseWorld, name: string): string =>
    stringifyJson(views && Object.hasOwn(views, name) ? views[name] : 0);
  const changingViews = nodes.filter(
    (node) =>
      node.kind === "read" &&
      isViewRead(node) &&
      serializeView(input.before, node.method) !== serializeView(input.after, node.method),
  );
  return nodes.length + changingViews.length;
}

/**
 * Returns 0 for a short literal, 1 for a long one, 2 for a state read, and 3 for a view or member, which a vector
 * cannot express.
 */
function getNodeComplexity(node: Node): number {
  if (node.kind === "literal")
    return stringifyJson(node.value).length > SHORT_LITERAL_MAX || Object.is(node.value, -0) ? 1 : 0;
  if (isViewRead(node) || node.kind === "resource_member") return 3;
  return node.kind === "read" || node.kind === "sum" ? 2 : 0;
}

export function rankCase(input: PredicateCase): number {
  const selfAllowances = input.after.allowances.filter(({ from, spender }) => from === spender);
  const complexity = listNodes(input).reduce((total, node) => total + getNodeComplexity(node), 0);
  return (
    countPortabilityIssues(input) * PORTABILITY_WEIGHT +
    countExpressionNodes(input) +
    complexity * COMPLEXITY_WEIGHT +
    (rankActorNames(getCaseActors(input)) + 2 * selfAllowances.length) * NAME_WEIGHT
  );
}
