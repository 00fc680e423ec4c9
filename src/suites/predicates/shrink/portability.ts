/**
 * A case is portable if all conforming runners agree on it: it is valid against the schema and avoids unspecified
 * behavior.
 */

import { hasTwoShortestForms } from "../../../../oracles/estamora/values.ts";
import type { Literal, PredicateCase } from "../../../contracts/estamora/expressions.ts";
import { createDictionaryShape } from "../../../contracts/estamora/shape.ts";
import {
  validateIdentifier,
  validatePredicate,
  validateSnakeCaseName,
  validateValueExpr,
} from "../../../contracts/estamora/vector-shape.ts";
import { listNodes, type Node } from "./nodes.ts";

const validateInputs = createDictionaryShape(validateSnakeCaseName, validateValueExpr);

/** JSON serializes an integer below 10^21 without an exponent, and runners disagree on those that exceed 64 bits. */
function isPortableLiteral(value: Literal): boolean {
  if (typeof value !== "number") return typeof value !== "bigint";
  return Number.isInteger(value) ? Math.abs(value) < 2 ** 63 || Math.abs(value) >= 1e21 : !hasTwoShortestForms(value);
}

/** The upstream runner treats the sum of an empty set in the before world as an error. */
function maySumEmptySet({ before }: PredicateCase, nodes: readonly Node[]): boolean {
  const isEmptySet = (set: string): boolean =>
    (set === "balances" || set === "allowances") && Object.keys(before[set]).length === 0;
  return (
    nodes.some(({ kind }) => kind === "delta" || kind === "unchanged") &&
    nodes.some((node) => node.kind === "sum" && isEmptySet(node.over))
  );
}

/** Returns the actors named in the worlds or `actor` expressions of `input`. */
export function getCaseActors(input: PredicateCase): string[] {
  const worldActors = [input.before, input.after].flatMap(({ balances, allowances }) => [
    ...Object.keys(balances),
    ...allowances.flatMap(({ from, spender }) => [from, spender]),
  ]);
  return [
    ...new Set([...listNodes(input).flatMap((node) => (node.kind === "actor" ? [node.ref] : [])), ...worldActors]),
  ];
}

export function countPortabilityIssues(input: PredicateCase): number {
  const nodes = listNodes(input);
  const issues = [
    validatePredicate(input.predicate),
    validateInputs(input.inputs),
    getCaseActors(input).some((name) => validateIdentifier(name)),
    input.after.ledger_sequence === 0,
    nodes.some((node) => node.kind === "literal" && !isPortableLiteral(node.value)),
    maySumEmptySet(input, nodes),
  ];
  return issues.filter(Boolean).length;
}
