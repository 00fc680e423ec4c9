/**
 * Determines the cause for an operator whose operands are all constants. A qualified cause, such as
 * `in_range:incomparable`, is returned only if the operator passes its baseline cases; otherwise one bug would have
 * several causes.
 */

import { isAbort } from "../../../oracles/estamora/expressions.ts";
import { evaluateModelCase } from "../../../oracles/estamora/predicates.ts";
import { compareValues, type ModelValue, toInteger } from "../../../oracles/estamora/values.ts";
import {
  createActor,
  createArithmetic,
  createComparison,
  createConjunction,
  createDelta,
  createDisjunction,
  createEquality,
  createInRange,
  createLiteral,
  createNegation,
  createOneOfPredicate,
  createRead,
  createUnchangedPredicate,
} from "../../contracts/estamora/builders.ts";
import type { Operator, Predicate, PredicateCase, ValueExpr } from "../../contracts/estamora/expressions.ts";
import { getMagnitude } from "../../core/numbers.ts";
import {
  areAllCasesFailing,
  createCaseWithViews,
  createInteger,
  createMinimalCase,
  diagnoseConversion,
  diagnoseOrdering,
  hasFailingCase,
  isFailingCase,
  type Probe,
  toConstantValues,
} from "./probes.ts";
import { createEquivalentView, getWorldValues, type WorldValues } from "./shrink/constants.ts";
import { getOperandPaths, isExpression, isViewRead, type Node, replaceNode, replacePredicate } from "./shrink/nodes.ts";

const [ONE, TWO, THREE] = [1, 2, 3].map(createLiteral);
const [HELD, VIOLATED] = [createEquality(ONE, ONE), createEquality(ONE, TWO)];
const FIRST_INEXACT_INTEGER = 2n ** 53n + 1n;
const INCREASING_VALUES: WorldValues = [createInteger(1n), createInteger(2n)];

const BASELINE_CASES: Readonly<Partial<Record<Predicate["kind"], readonly PredicateCase[]>>> = {
  all_of: [
    createConjunction(HELD, VIOLATED),
    createConjunction(VIOLATED, HELD),
    createConjunction(HELD, HELD, VIOLATED),
  ].map(createMinimalCase),
  any_of: [
    createDisjunction(HELD, VIOLATED),
    createDisjunction(VIOLATED, HELD),
    createDisjunction(VIOLATED, VIOLATED, HELD),
  ].map(createMinimalCase),
  not: [createNegation(HELD), createNegation(VIOLATED)].map(createMinimalCase),
  one_of: [
    createOneOfPredicate(ONE, ONE, TWO),
    createOneOfPredicate(TWO, ONE, TWO),
    createOneOfPredicate(THREE, ONE, TWO, THREE),
  ].map(createMinimalCase),
  in_range: [createInRange(TWO, ONE, THREE), createInRange(ONE, TWO, THREE), createInRange(THREE, ONE, TWO)].map(
    createMinimalCase,
  ),
  delta: (["increase", "decrease"] as const).map((direction) =>
    createCaseWithViews([INCREASING_VALUES], (target) => createDelta(target, direction)),
  ),
};

function getErrorReason(input: PredicateCase): string | undefined {
  const result = evaluateModelCase(input);
  return isAbort(result) ? result.reason : undefined;
}

function evaluateOperands(input: PredicateCase, node: Node): WorldValues[] {
  return getOperandPaths({ node, path: [] })
    .filter(isExpression)
    .map((operand) => getWorldValues(input, operand.node));
}

function getDefinedValues(values: readonly WorldValues[]): ModelValue[] {
  return values.flat().filter((modelValue) => modelValue !== undefined);
}

function* qualifyCause({ kind }: Predicate, qualifier: string | undefined): Probe<string> {
  return qualifier === undefined || (yield* hasFailingCase(BASELINE_CASES[kind] ?? [])) ? kind : `${kind}:${qualifier}`;
}

export function diagnoseConnective(input: PredicateCase): Probe<string> {
  return qualifyCause(input.predicate, getErrorReason(input) && "error");
}

/** Returns the cause for a world that the subject evaluates incorrectly under every predicate, if there is one. */
function* diagnoseWorld(): Probe<string | undefined> {
  const createCase = (createPredicate: (view: ValueExpr) => Predicate): PredicateCase =>
    createCaseWithViews([INCREASING_VALUES], createPredicate);
  const [changingCase, constantCase] = [INCREASING_VALUES, toConstantValues(INCREASING_VALUES[1])].map((values) =>
    createCaseWithViews([values], (view) => createEquality(view, TWO)),
  );
  if (yield* isFailingCase(constantCase)) return undefined;
  if (yield* isFailingCase(changingCase)) return "after-world";
  return (yield* areAllCasesFailing([
    createCase(createUnchangedPredicate),
    createCase((view) => createDelta(view, "increase")),
  ]))
    ? "before-world"
    : undefined;
}

/** Returns the pairs of values that a predicate compares. */
function getComparedPairs({ kind }: Predicate, [first, ...others]: readonly WorldValues[]): WorldValues[] {
  if (kind === "delta") return [];
  return kind === "unchanged" ? [first] : others.map(([, second]) => [first[1], second]);
}

export function* diagnoseAtom(input: PredicateCase): Probe<string> {
  const { predicate } = input;
  const values = evaluateOperands(input, predicate);
  const worldCause = yield* diagnoseWorld();
  if (worldCause) return worldCause;
  const error = getErrorReason(input);
  if (
    error &&
    (yield* areAllCasesFailing([
      createMinimalCase(createEquality(createRead("missing"), ONE)),
      createMinimalCase(createUnchangedPredicate(createRead("missing"))),
    ]))
  )
    return "error";
  if (predicate.kind === "delta") return yield* diagnoseDelta(input, predicate, values);
  if (error && "left" in predicate) {
    const otherComparison = createComparison(
      predicate.kind === "equal" ? "less_than" : "equal",
      predicate.left,
      predicate.right,
    );
    if (yield* isFailingCase(replacePredicate(input, otherComparison))) return "compare:error";
  }
  if (error) return yield* qualifyCause(predicate, "error");
  let hasIncomparable = false;
  for (const [left, right] of getComparedPairs(predicate, values)) {
    if (!left || !right) continue;
    const orderingCause = yield* diagnoseOrdering(left, right);
    if (orderingCause) return orderingCause;
    hasIncomparable ||= compareValues(left, right).order === "incomparable";
  }
  if (predicate.kind !== "in_range" || !hasIncomparable) return predicate.kind;
  const lowerBound = createComparison("greater_or_equal", predicate.value, predicate.min);
  if (yield* isFailingCase(replacePredicate(input, lowerBound))) return lowerBound.kind;
  return yield* qualifyCause(predicate, "incomparable");
}

function* diagnoseDelta(
  input: PredicateCase,
  predicate: Extract<Predicate, { kind: "delta" }>,
  values: readonly WorldValues[],
): Probe<string> {
  if ((yield* diagnoseConversion(getDefinedValues(values))) === "integer-reading") return "integer-reading";
  if (predicate.by) {
    const [caseWithView, constantBy] = createEquivalentView(input, toConstantValues(values[1][1]));
    if (!(yield* isFailingCase(replaceNode(caseWithView, ["predicate", "by"], constantBy)))) return "delta:world-of-by";
  }
  return yield* qualifyCause(predicate, getErrorReason(input) ? "error" : predicate.by && "by");
}

export function* diagnoseExpression(input: PredicateCase, expr: ValueExpr): Probe<string> {
  const isErrorSource = getWorldValues(input, expr).includes(undefined);
  if (!isErrorSource && getErrorReason(input) === "depth") return "depth:unchecked";
  const error = isErrorSource ? getErrorReason(input) : undefined;
  if (expr.kind === "arithmetic") return yield* diagnoseArithmetic(expr.op, evaluateOperands(input, expr), error);
  if (expr.kind === "literal") {
    if (typeof expr.value !== "number") return "literal";
    return (yield* diagnoseConversion(getDefinedValues([getWorldValues(input, expr)]))) ?? "literal:number";
  }
  if (expr.kind === "input") return error === "unknown-input" ? "input:error" : "input";
  if (expr.kind === "sum" && expr.over === "allowances" && (yield* hasFailingCase(generateAllowanceReadCases(input))))
    return "read:allowance";
  // A sum in a different order or integer width misses some overflows and reports spurious ones.
  if (expr.kind === "sum" && error === "overflow") return "sum";
  if (error) return hasNonAddressArgument(input, expr) ? "address-argument" : `${expr.kind}:error`;
  return expr.kind === "read" && !isViewRead(expr) ? `read:${expr.method}` : expr.kind;
}

function hasNonAddressArgument(input: PredicateCase, expr: ValueExpr): boolean {
  return (
    expr.kind !== "field" &&
    !isViewRead(expr) &&
    getDefinedValues(evaluateOperands(input, expr)).some(({ type }) => type !== "address")
  );
}

/** Yields one case for each member of `allowances` in each world, which reads only that member. */
function* generateAllowanceReadCases(input: PredicateCase): Iterable<PredicateCase> {
  for (const world of [input.after, input.before]) {
    for (const { from, spender } of world.allowances) {
      const singleWorldCase = { ...input, before: world, after: world };
      const expr = createRead("allowance", createActor(from), createActor(spender));
      const [caseWithView, view] = createEquivalentView(singleWorldCase, getWorldValues(singleWorldCase, expr));
      yield replacePredicate(caseWithView, createEquality(expr, view));
    }
  }
}

/** Returns a case for one binary operation of a fold, and the result of that operation. */
function createOperationCase(
  op: Operator,
  left: ModelValue,
  right: ModelValue,
): [PredicateCase, ModelValue | undefined] {
  const operationCase = createCaseWithViews([toConstantValues(left), toConstantValues(right)], (first, second) =>
    createUnchangedPredicate(createArithmetic(op, first, second)),
  );
  const { target } = operationCase.predicate as Extract<Predicate, { kind: "unchanged" }>;
  const [, result] = getWorldValues(operationCase, target);
  const [caseWithView, view] = createEquivalentView(operationCase, toConstantValues(result ?? createInteger(0n)));
  return [replacePredicate(caseWithView, createEquality(target, view)), result];
}

function* diagnoseArithmetic(op: Operator, values: readonly WorldValues[], error: string | undefined): Probe<string> {
  if ((yield* diagnoseConversion(getDefinedValues(values))) === "integer-reading") return "integer-reading";
  for (const world of [1, 0]) {
    const operands = values.map((item) => item[world]);
    if (
      !operands.every(
        (modelValue): modelValue is ModelValue => modelValue !== undefined && toInteger(modelValue) !== undefined,
      )
    ) {
      if (error) return "arithmetic:error";
      continue;
    }
    let total: ModelValue | undefined = operands[0];
    for (let index = 1; total && index < operands.length; index++) {
      const [operationCase, result]: [PredicateCase, ModelValue | undefined] = createOperationCase(
        op,
        total,
        operands[index],
      );
      if (yield* isFailingCase(operationCase))
        return yield* diagnoseOperation(op, operationCase, [total, operands[index], result]);
      total = result;
    }
  }
  // Each operation is correct in isolation, so the bug is in the fold or in the result type.
  const isTypeWrong = yield* isFailingCase(
    createMinimalCase(createComparison("less_than", createArithmetic(op, ONE, ONE), createLiteral("x"))),
  );
  return isTypeWrong || values.length <= 2 ? "arithmetic" : "arithmetic:fold";
}

function* diagnoseOperation(
  op: Operator,
  operationCase: PredicateCase,
  values: readonly (ModelValue | undefined)[],
): Probe<string> {
  const exceedsDoublePrecision = getDefinedValues([[values[0], values[1]]]).some(
    (modelValue) => getMagnitude(toInteger(modelValue) ?? 0n) > FIRST_INEXACT_INTEGER,
  );
  for (const modelValue of exceedsDoublePrecision ? [...values, createInteger(FIRST_INEXACT_INTEGER)] : values) {
    // If both adding 0 and multiplying by 1 fail, the number's representation is incorrect regardless of the operator.
    const identities = modelValue && [
      createOperationCase("+", modelValue, createInteger(0n))[0],
      createOperationCase("*", modelValue, createInteger(1n))[0],
    ];
    if (identities && (yield* areAllCasesFailing(identities))) return "arithmetic";
  }
  return `arithmetic:${getErrorReason(operationCase) ?? op}`;
}
