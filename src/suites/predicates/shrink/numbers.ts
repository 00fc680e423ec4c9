import { ABSENT, toInteger } from "../../../../oracles/estamora/values.ts";
import { createArithmetic, createLiteral, createUnchangedPredicate } from "../../../contracts/estamora/builders.ts";
import { I128_MAX, I128_MIN, type PredicateCase } from "../../../contracts/estamora/expressions.ts";
import { replaceValueAt } from "../../../core/json.ts";
import { createEquivalentSum, getWorldValues } from "./constants.ts";
import { isExpression, listNodePaths, removeUnusedInputs, replaceNode, replacePredicate } from "./nodes.ts";
import { removeNegativeSigns } from "./worlds.ts";

/**
 * The largest exact integers of 32-bit, double and 64-bit types. They are more readable than arbitrary values found by
 * the search.
 */
const NUMERIC_LIMITS = [2n ** 31n - 1n, 2n ** 32n - 1n, 2n ** 53n, 2n ** 63n - 1n, 2n ** 64n - 1n];
const SMALL_INTEGERS = [0n, 1n, -1n, 2n, -2n];

export function* shrinkOperands(input: PredicateCase): Iterable<PredicateCase> {
  for (const { node, path } of listNodePaths(input).filter(isExpression)) {
    const [, value] = getWorldValues(input, node);
    const integerValue = value && toInteger(value);
    if (integerValue === undefined) continue;
    for (const candidate of [...SMALL_INTEGERS, integerValue / 10n])
      yield replaceNode(input, path, createLiteral(String(candidate)));
  }
}

/** Operands that overflow together must shrink together, to a limit followed by small operands. */
export function* simplifyOverflows(input: PredicateCase): Iterable<PredicateCase> {
  for (const { node, path } of listNodePaths(input)) {
    if (node.kind !== "arithmetic") continue;
    const operandArrays =
      node.operands.length === 2
        ? [[1], [-1], [2]]
        : [
            [1, -1],
            [-1, 1],
            [2, 0],
          ];
    for (const limit of [...NUMERIC_LIMITS, I128_MAX, I128_MIN]) {
      for (const operands of operandArrays)
        yield replaceNode(
          input,
          path,
          createArithmetic(node.op, createLiteral(String(limit)), ...operands.map(createLiteral)),
        );
    }
  }
}

/** The before, after and `by` values of a `delta` must shrink together. */
export function* shrinkDeltas(input: PredicateCase): Iterable<PredicateCase> {
  const { predicate } = input;
  if (predicate.kind !== "delta" && predicate.kind !== "unchanged") return;
  for (const [before, after] of [
    [0n, 0n],
    [0n, 1n],
    [1n, 0n],
    [0n, 2n],
    [2n, 0n],
    [1n, 1n],
    [-1n, I128_MAX],
    [1n, I128_MIN],
    ...NUMERIC_LIMITS.map((limit) => [limit, limit + 1n]),
  ]) {
    const [changed, sumExpression] = createEquivalentSum(input, before, after);
    for (const target of before === after ? [createLiteral(0), sumExpression] : [sumExpression]) {
      const replaced = replaceValueAt(changed, ["predicate", "target"], target) as PredicateCase;
      yield removeUnusedInputs(replaced);
      if (!("by" in predicate)) continue;
      for (const by of [...SMALL_INTEGERS.map((candidate) => createLiteral(Number(candidate))), sumExpression])
        yield replaceNode(replaced, ["predicate", "by"], by);
    }
  }
}

/** Replaces a comparison of two integers with one node that changes from the first to the second. */
export function* mergeComparisons(input: PredicateCase): Iterable<PredicateCase> {
  const { predicate } = input;
  if (!("left" in predicate)) return;
  const [left, right] = [predicate.left, predicate.right].map((side) =>
    toInteger(getWorldValues(input, side)[1] ?? ABSENT),
  );
  if (left === undefined || right === undefined) return;
  const [changed, sumExpression] = createEquivalentSum(input, left, right);
  yield replacePredicate(changed, createUnchangedPredicate(sumExpression));
}

/**
 * Moves a negative sign from the worlds to a literal. Tokens have no negative amounts, so a vector can then express the
 * case.
 */
export function* moveSignToLiteral(input: PredicateCase): Iterable<PredicateCase> {
  const nonNegativeCase = {
    ...input,
    before: removeNegativeSigns(input.before),
    after: removeNegativeSigns(input.after),
  };
  for (const { node, path } of listNodePaths(input)) {
    if (node.kind === "literal" && typeof node.value === "number" && node.value !== 0) {
      yield replaceNode(nonNegativeCase, path, createLiteral(-node.value));
    }
  }
}
