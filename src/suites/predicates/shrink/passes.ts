/** Shrink passes that use predicate semantics, and their order. */

import { toConstantExpression, toTaggedValue } from "../../../../generators/estamora/model-values.ts";
import { evaluateModelCase } from "../../../../oracles/estamora/predicates.ts";
import { type ModelValue, toInteger } from "../../../../oracles/estamora/values.ts";
import {
  createArithmetic,
  createComparison,
  createDelta,
  createEquality,
  createLiteral,
  createRead,
  createResourceMember,
  createSum,
  createUnchangedPredicate,
  createInput as inputNamed,
} from "../../../contracts/estamora/builders.ts";
import {
  COMPARISONS,
  DIRECTIONS,
  type PredicateCase,
  type ValueExpr,
} from "../../../contracts/estamora/expressions.ts";
import { replaceValueAt } from "../../../core/json.ts";
import type { Pass } from "../../../core/suite.ts";
import { renameActors } from "../../estamora/actors.ts";
import {
  createEquivalentSum,
  createEquivalentView,
  findUnusedName,
  getWorldValues,
  MINIMAL_PREDICATES,
} from "./constants.ts";
import {
  getInputDefinition,
  getOperandPaths,
  getRootPath,
  isExpression,
  isPredicate,
  listNodePaths,
  removeUnusedInputs,
  replaceNode,
  replacePredicate,
} from "./nodes.ts";
import { mergeComparisons, moveSignToLiteral, shrinkDeltas, shrinkOperands, simplifyOverflows } from "./numbers.ts";
import { getCaseActors } from "./portability.ts";
import { resetAmounts, simplifyWorlds } from "./worlds.ts";

/** The number of candidates of two combined passes is quadratic in the number of nodes. */
const MAX_COMBINED_PASS_NODES = 6;

type Cases = Iterable<PredicateCase>;

/** A pass that tries every pair of nodes runs only on cases with at most this many nodes. */
const PAIRWISE_NODE_COUNT_MAX = 10;

function* hoistPredicates(input: PredicateCase): Cases {
  yield removeUnusedInputs(input);
  for (const { node } of listNodePaths(input).reverse()) if (isPredicate(node)) yield replacePredicate(input, node);
}

function* foldPredicates(input: PredicateCase): Cases {
  for (const { node, path } of listNodePaths(input).slice(1)) {
    if (isPredicate(node))
      yield replaceNode(input, path, MINIMAL_PREDICATES[evaluateModelCase({ ...input, predicate: node }).type] ?? node);
  }
}

/** Tests each expression in isolation, in the smallest predicates that can expose an incorrect value or type. */
function* isolateExpressions(input: PredicateCase): Cases {
  const unchangedCases = [input.after, input.before].map((world) => ({ ...input, before: world, after: world }));
  const zeroedCase = { ...input, before: resetAmounts(input.after) };
  for (const { node } of listNodePaths(input).filter(isExpression).reverse()) {
    yield replacePredicate(input, createUnchangedPredicate(node));
    for (const direction of DIRECTIONS) yield replacePredicate(input, createDelta(node, direction));
    for (const worlds of [...unchangedCases, zeroedCase]) {
      yield replacePredicate(worlds, createUnchangedPredicate(node));
      yield updateExpectedValue(replacePredicate(worlds, createEquality(node, createLiteral("0"))));
    }
  }
}

/** For an `equal` predicate, replaces one operand (a literal, if there is one) with the value of the other. */
function updateExpectedValue(input: PredicateCase): PredicateCase {
  const { predicate } = input;
  if (predicate.kind !== "equal") return input;
  const [side, expression] = predicate.right.kind === "literal" ? ["right", predicate.left] : ["left", predicate.right];
  const [, value] = getWorldValues(input, expression);
  const replacement = value && toConstantExpression(value);
  return replacement ? replaceNode(input, ["predicate", side], replacement) : input;
}

/**
 * Also yields each candidate of `pass` with its expected value updated. Otherwise, changing an expression would hide
 * its incorrect value.
 */
function addExpectedValueUpdate(pass: Pass<PredicateCase>): Pass<PredicateCase> {
  return function* (input) {
    for (const candidate of pass(input)) yield* [candidate, updateExpectedValue(candidate)];
  };
}

/** Converts `one_of`, `in_range` and `unchanged` to a comparison of two of their values. */
function* extractComparisons(input: PredicateCase): Cases {
  const [first, ...others] = getOperandPaths(getRootPath(input))
    .filter(isExpression)
    .map(({ node }) => node);
  if (first === undefined) return;
  const pairs =
    input.predicate.kind === "unchanged"
      ? [getWorldValues(input, first).map((value) => value && toConstantExpression(value))]
      : others.flatMap((second) => [
          [first, second],
          [second, first],
        ]);
  for (const [left, right] of pairs) {
    if (left && right)
      for (const kind of COMPARISONS) yield replacePredicate(input, createComparison(kind, left, right));
  }
}

function* generateConstants(input: PredicateCase, modelValue: ModelValue): Iterable<[PredicateCase, ValueExpr]> {
  const constantExpression = toConstantExpression(modelValue);
  if (constantExpression) yield [input, constantExpression];
  // A string of digits is Text, which differs from an Integer when compared with non-numeric Text.
  if (modelValue.type === "integer") yield [input, createLiteral(Number(modelValue.integer))];
  yield [{ ...input, member: toTaggedValue(modelValue) }, createResourceMember()];
}

function* generateReplacements(input: PredicateCase, expr: ValueExpr): Iterable<[PredicateCase, ValueExpr]> {
  const values = getWorldValues(input, expr);
  if (values.includes(undefined)) yield [input, inputNamed("missing")];
  for (const modelValue of values.toReversed()) if (modelValue) yield* generateConstants(input, modelValue);
  const [before, after] = values.map((modelValue) => modelValue && toInteger(modelValue));
  if (before !== undefined && after !== undefined) yield createEquivalentSum(input, before, after);
  yield createEquivalentView(input, values);
}

function* foldExpressions(input: PredicateCase): Cases {
  for (const { node, path } of listNodePaths(input).filter(isExpression)) {
    for (const [changed, replacement] of generateReplacements(input, node))
      yield replaceNode(changed, path, replacement);
  }
}

/** Folding an operand that differs between the worlds can hide a bug that another predicate still exposes. */
function* isolateFoldedExpressions(input: PredicateCase): Cases {
  if (listNodePaths(input).length > MAX_COMBINED_PASS_NODES) return;
  for (const folded of foldExpressions(input)) yield* isolateExpressions(folded);
}

function* hoistOperands(input: PredicateCase): Cases {
  for (const nodePath of listNodePaths(input)) {
    const definition = getInputDefinition(input, nodePath.node);
    for (const { node } of definition ? [definition] : getOperandPaths(nodePath)) {
      if (isPredicate(node) === isPredicate(nodePath.node)) yield replaceNode(input, nodePath.path, node);
    }
  }
}

/**
 * Inlines all uses of an input at once. Inlining one use saves nothing while another still references the definition.
 */
function* inlineInputs(input: PredicateCase): Cases {
  for (const [name, definition] of Object.entries(input.inputs)) {
    const uses = listNodePaths(input).filter(({ node }) => node.kind === "input" && node.name === name);
    yield removeUnusedInputs(
      uses.reduce((inlined, { path }) => replaceValueAt(inlined, path, definition) as PredicateCase, input),
    );
  }
}

/** An input adds one level of depth with one node, whereas arithmetic needs two. */
function* replaceNestingWithInputs(input: PredicateCase): Cases {
  const name = findUnusedName((candidate) => Object.hasOwn(input.inputs, candidate));
  for (const nodePath of listNodePaths(input).filter(isExpression)) {
    for (const { node } of getOperandPaths(nodePath).filter(isExpression)) {
      yield replaceNode({ ...input, inputs: { ...input.inputs, [name]: node } }, nodePath.path, inputNamed(name));
    }
  }
}

/**
 * Replaces a lookup with a smaller one: a sum, which reads the same state, or `balance`, which also takes an address.
 */
function* simplifyLookups(input: PredicateCase): Cases {
  for (const nodePath of listNodePaths(input)) {
    if (nodePath.node.kind !== "read" && nodePath.node.kind !== "allowance_expiry") continue;
    for (const set of ["balances", "allowances"]) yield replaceNode(input, nodePath.path, createSum(set));
    for (const { node } of getOperandPaths(nodePath).filter(isExpression))
      yield replaceNode(input, nodePath.path, createRead("balance", node));
  }
}

function* shortenFolds(input: PredicateCase): Cases {
  for (const { node, path } of listNodePaths(input)) {
    if (node.kind !== "arithmetic" || node.operands.length <= 2) continue;
    const { op, operands } = node;
    const [, start] = getWorldValues(input, createArithmetic(op, operands[0], operands[1]));
    const folded = start && toConstantExpression(start);
    if (folded) yield replaceNode(input, path, createArithmetic(op, folded, ...operands.slice(2)));
    for (const index of operands.keys())
      yield replaceNode(input, path, createArithmetic(op, ...operands.toSpliced(index, 1)));
  }
}

/**
 * Handles bugs that require only some difference between the worlds, regardless of the values and the enclosing nodes.
 */
function* isolateChangingExpressions(input: PredicateCase): Cases {
  const nodePaths = listNodePaths(input);
  if (nodePaths.length > PAIRWISE_NODE_COUNT_MAX) return;
  for (const after of [1n, -1n]) {
    const [changed, sumExpression] = createEquivalentSum(input, 0n, after);
    for (const { path } of nodePaths.filter(isExpression))
      yield* isolateExpressions(replaceNode(changed, path, sumExpression));
  }
}

export const PREDICATE_PASSES: readonly Pass<PredicateCase>[] = [
  hoistPredicates,
  isolateExpressions,
  foldPredicates,
  foldExpressions,
  extractComparisons,
  inlineInputs,
  addExpectedValueUpdate(hoistOperands),
  addExpectedValueUpdate(shortenFolds),
  addExpectedValueUpdate(simplifyLookups),
  addExpectedValueUpdate(simplifyOverflows),
  replaceNestingWithInputs,
  addExpectedValueUpdate(simplifyWorlds),
  shrinkDeltas,
  moveSignToLiteral,
  addExpectedValueUpdate(shrinkOperands),
  mergeComparisons,
  isolateChangingExpressions,
  (input) => renameActors(input, getCaseActors(input)),
  isolateFoldedExpressions,
];
