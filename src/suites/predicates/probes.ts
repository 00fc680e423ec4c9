/** Experiments on values alone, which distinguish a bug in code shared by operators from a bug in one operator. */
import { compareValues, type ModelValue, toBoolean, toInteger } from "../../../oracles/estamora/values.ts";
import { createComparison, createLiteral } from "../../contracts/estamora/builders.ts";
import {
  COMPARISONS,
  type Comparison,
  type Predicate,
  type PredicateCase,
  type ValueExpr,
} from "../../contracts/estamora/expressions.ts";
import type { Experiment } from "../../core/suite.ts";
import { createEquivalentView, EMPTY_WORLD, type WorldValues } from "./shrink/constants.ts";

export type Probe<Result> = Experiment<PredicateCase, Result>;

export const createInteger = (value: bigint): ModelValue => ({ type: "integer", integer: value });
const BASELINE_TEXT: ModelValue = { type: "text", text: "x" };

/** The pairs of comparisons that fail together when an incorrect ordering affects only two. */
const RELATED_PAIRS = ["equal,not_equal", "less_than,less_or_equal", "greater_than,greater_or_equal"];

export function* isFailingCase(input: PredicateCase): Probe<boolean> {
  return (yield input)?.kind === "fail";
}

export function* hasFailingCase(inputs: Iterable<PredicateCase>): Probe<boolean> {
  for (const input of inputs) if (yield* isFailingCase(input)) return true;
  return false;
}

export function* areAllCasesFailing(inputs: Iterable<PredicateCase>): Probe<boolean> {
  for (const input of inputs) if (!(yield* isFailingCase(input))) return false;
  return true;
}

export function createMinimalCase(predicate: Predicate): PredicateCase {
  return { predicate, inputs: {}, before: EMPTY_WORLD, after: EMPTY_WORLD };
}

/** Returns a case that contains only views of `values` and a predicate on those views. */
export function createCaseWithViews(
  values: readonly WorldValues[],
  createPredicate: (...views: ValueExpr[]) => Predicate,
): PredicateCase {
  let input = createMinimalCase({ kind: "unchanged", target: createLiteral(null) });
  const views = values.map((item) => {
    const [changed, view] = createEquivalentView(input, item);
    input = changed;
    return view;
  });
  return { ...input, predicate: createPredicate(...views) };
}

export function toConstantValues(modelValue: ModelValue | undefined): WorldValues {
  return [modelValue, modelValue];
}

function createComparisonCase(kind: Comparison, left: ModelValue, right: ModelValue): PredicateCase {
  return createCaseWithViews([toConstantValues(left), toConstantValues(right)], (first, second) =>
    createComparison(kind, first, second),
  );
}

/** Together, these two comparisons distinguish all four orderings. */
function isMisorderedPair(left: ModelValue, right: ModelValue): Probe<boolean> {
  return hasFailingCase([
    createComparisonCase("less_or_equal", left, right),
    createComparisonCase("greater_or_equal", left, right),
  ]);
}

/**
 * Returns true if `modelValue` is ordered incorrectly against `reference`, while the value that it should convert to is
 * not.
 */
function* isMisconvertedValue(
  modelValue: ModelValue,
  converted: ModelValue | undefined,
  reference: ModelValue,
): Probe<boolean> {
  if (modelValue.type === reference.type) return false;
  const operand = converted ?? reference;
  return (
    (yield* isMisorderedPair(modelValue, operand)) && !(yield* isMisorderedPair(converted ?? BASELINE_TEXT, operand))
  );
}

/**
 * Returns the conversion, integer or boolean, that the subject gets wrong for one of `values`, unless both fail for
 * that value.
 */
export function* diagnoseConversion(values: readonly ModelValue[]): Probe<string | undefined> {
  let cause: string | undefined;
  for (const modelValue of values) {
    const [integerValue, booleanValue] = [toInteger(modelValue), toBoolean(modelValue)];
    const isIntegerMisconverted = yield* isMisconvertedValue(
      modelValue,
      integerValue === undefined ? undefined : createInteger(integerValue),
      createInteger(0n),
    );
    const isBooleanMisconverted = yield* isMisconvertedValue(
      modelValue,
      booleanValue === undefined ? undefined : { type: "bool", bool: booleanValue },
      {
        type: "bool",
        bool: false,
      },
    );
    if (isIntegerMisconverted && !isBooleanMisconverted) return "integer-reading";
    if (isBooleanMisconverted && !isIntegerMisconverted) cause = "boolean-reading";
  }
  return cause;
}

/** Returns the ordering rule that the subject gets wrong for `left` and `right`, if several comparisons fail. */
export function* diagnoseOrdering(left: ModelValue, right: ModelValue): Probe<string | undefined> {
  const failingKinds: Comparison[] = [];
  for (const kind of COMPARISONS)
    if (yield* isFailingCase(createComparisonCase(kind, left, right))) failingKinds.push(kind);
  if (failingKinds.length < 3 && !RELATED_PAIRS.includes(failingKinds.join())) return undefined;
  return (yield* diagnoseConversion([left, right])) ?? `compare:${compareValues(left, right).rule}`;
}
