/**
 * Finds the smallest operator on which a subject and the model disagree. An operand is eliminated if the case still
 * fails when it is replaced by an equal constant. The search descends into the operand that cannot be eliminated.
 */
import { evaluateModelCase } from "../../../oracles/estamora/predicates.ts";
import {
  createActor,
  createComparison,
  createEquality,
  createLiteral,
  createNegation,
  createUnchangedPredicate,
  createInput as inputNamed,
} from "../../contracts/estamora/builders.ts";
import {
  MAX_EXPRESSION_DEPTH,
  type Predicate,
  type PredicateCase,
  type ValueExpr,
} from "../../contracts/estamora/expressions.ts";
import { getValueAt } from "../../core/json.ts";
import type { Experiment } from "../../core/suite.ts";
import type { Failure } from "../../core/verdict.ts";
import { diagnoseAtom, diagnoseConnective, diagnoseExpression } from "./causes.ts";
import { createMinimalCase, isFailingCase, type Probe } from "./probes.ts";
import { createEquivalentView, getWorldValues } from "./shrink/constants.ts";
import {
  getInputDefinition,
  getOperandPaths,
  getRootPath,
  isExpression,
  isPredicate,
  type Node,
  type NodePath,
  removeUnusedInputs,
  replaceNode,
  replacePredicate,
} from "./shrink/nodes.ts";

/** A hang or crash is too expensive to reproduce, and malformed output is not attributable to an operator. */
const DIAGNOSED_KINDS = ["wrong-outcome", "refusal"];
/** A failure that reproduces only under more than this many levels of expressions is attributed to depth handling. */
const DEPTH_BUG_THRESHOLD = 8;
const HOISTING_DEPTH_MIN = 3;

/** A simple predicate for each outcome. They share no operator, so one bug cannot affect two of them. */
const BASELINE_PREDICATES: Readonly<Record<string, Predicate>> = {
  held: createEquality(createActor("alice"), createActor("alice")),
  violated: createComparison("not_equal", createLiteral(null), createLiteral(null)),
  error: createUnchangedPredicate(inputNamed("missing")),
};

export function* diagnosePredicateCase(input: PredicateCase, { failure, cause }: Failure): Experiment<PredicateCase> {
  if (!DIAGNOSED_KINDS.includes(failure)) return cause;
  let failureCount = 0;
  for (const predicate of Object.values(BASELINE_PREDICATES))
    if (yield* isFailingCase(createMinimalCase(predicate))) failureCount++;
  if (failureCount >= 2) return "=everything";
  const pruned = removeUnusedInputs(input);
  const hadUnused = Object.keys(pruned.inputs).length < Object.keys(input.inputs).length;
  return `=${hadUnused && !(yield* isFailingCase(pruned)) ? "input" : yield* localizePredicateFailure(pruned)}`;
}

function* localizePredicateFailure(input: PredicateCase): Probe<string> {
  const operands = getOperandPaths(getRootPath(input));
  if (operands.some(isExpression)) return yield* localizeExpressionFailure(input);
  const replacements: Predicate[] = [];
  for (const { node } of operands) {
    const operandCase = replacePredicate(input, node as Predicate);
    if (yield* isFailingCase(operandCase)) return yield* localizePredicateFailure(operandCase);
    replacements.push(BASELINE_PREDICATES[evaluateModelCase(operandCase).type] ?? node);
  }
  const { kind } = input.predicate;
  const baselineCase = replacePredicate(
    input,
    kind === "all_of" || kind === "any_of" ? { kind, predicates: replacements } : createNegation(replacements[0]),
  );
  // If the operands pass in isolation and the connective passes on other operands, depth or state leaks between
  // operands.
  return (yield* isFailingCase(baselineCase)) ? yield* diagnoseConnective(baselineCase) : "nested-predicates";
}

/**
 * Replaces each operand that can be eliminated with a constant. Returns the resulting case and the first operand that
 * cannot be.
 */
function* eliminateOperands(
  failingCase: PredicateCase,
  nodePath: NodePath,
  depth: number,
): Probe<[PredicateCase, NodePath<ValueExpr>?]> {
  const definition = getInputDefinition(failingCase, nodePath.node);
  let input = failingCase;
  let requiredOperand: NodePath<ValueExpr> | undefined;
  for (const operand of definition ? [definition] : getOperandPaths(nodePath).filter(isExpression)) {
    const [caseWithView, view] = createEquivalentView(input, getWorldValues(input, operand.node, depth));
    const simplified = replaceNode(caseWithView, operand.path, view);
    if (yield* isFailingCase(simplified)) input = simplified;
    else requiredOperand ??= operand;
  }
  return [input, requiredOperand];
}

/** Returns a failing case with `expr` as a direct operand of the predicate, or undefined if there is none. */
function* hoistExpression(input: PredicateCase, expr: ValueExpr): Probe<PredicateCase | undefined> {
  const [caseWithView, view] = createEquivalentView(input, getWorldValues(input, expr));
  for (const predicate of [createEquality(expr, view), createUnchangedPredicate(expr)]) {
    const isolated = replacePredicate(caseWithView, predicate);
    if (yield* isFailingCase(isolated)) return isolated;
  }
  return undefined;
}

function* localizeExpressionFailure(failingCase: PredicateCase): Probe<string> {
  let input = failingCase;
  let nodePath: NodePath = getRootPath(input);
  let depth = 0;
  // The iteration count is bounded because inputs can be cyclic.
  for (let iteration = 0; iteration <= 2 * MAX_EXPRESSION_DEPTH; iteration++) {
    const [simplified, requiredOperand] = yield* eliminateOperands(input, nodePath, depth);
    if (requiredOperand === undefined) {
      if (depth > DEPTH_BUG_THRESHOLD) break;
      const node = getValueAt(simplified, nodePath.path) as Node;
      return yield* isPredicate(node) ? diagnoseAtom(simplified) : diagnoseExpression(simplified, node);
    }
    const isolated: PredicateCase | undefined =
      depth >= HOISTING_DEPTH_MIN ? yield* hoistExpression(simplified, requiredOperand.node) : undefined;
    input = isolated ?? simplified;
    nodePath = isolated ? getOperandPaths(getRootPath(isolated))[0] : requiredOperand;
    depth = isolated ? 1 : depth + 1;
  }
  return evaluateModelCase(failingCase).type === "error" ? "depth:unchecked" : "depth";
}
