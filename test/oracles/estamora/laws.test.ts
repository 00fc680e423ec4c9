/** Algebraic laws of the format, tested on generated operands against both the model and the evaluator. */
import { describe, expect, test } from "vitest";
import { evaluateModelCase } from "../../../oracles/estamora/predicates.ts";
import {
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
  createUnchangedPredicate,
} from "../../../src/contracts/estamora/builders.ts";
import { evaluateCase } from "../../../src/evaluators/predicates/case.ts";
import { isPredicate, listNodes } from "../../../src/suites/predicates/shrink/nodes.ts";
import predicates from "../../../src/suites/predicates/suite.ts";
import { createPredicateCase } from "../../support/predicate-worlds.ts";
import { generateCases } from "../../support/suites.ts";

const [createLessThan, createLessOrEqual, createGreaterThan, createGreaterOrEqual, createNotEqual] = [
  "less_than",
  "less_or_equal",
  "greater_than",
  "greater_or_equal",
  "not_equal",
].map((kind) => (left, right) => createComparison(kind, left, right));

/** Two predicates that must have the same outcome, for any predicates p and q and any expressions a, b and c. */
const LAWS = {
  "double negation": ({ p }) => [createNegation(createNegation(p)), p],
  "De Morgan": ({ p, q }) => [
    createNegation(createConjunction(p, q)),
    createDisjunction(createNegation(p), createNegation(q)),
  ],
  "all_of commutes, even with errors": ({ p, q }) => [createConjunction(p, q), createConjunction(q, p)],
  "any_of associates": ({ p, q }) => [
    createDisjunction(p, createDisjunction(q, createNegation(p))),
    createDisjunction(createDisjunction(p, q), createNegation(p)),
  ],
  "a compound of one predicate equals that predicate": ({ p }) => [createDisjunction(createConjunction(p)), p],
  "equal is symmetric": ({ a, b }) => [createEquality(a, b), createEquality(b, a)],
  "not_equal negates equal": ({ a, b }) => [createNotEqual(a, b), createNegation(createEquality(a, b))],
  "less_than mirrors greater_than": ({ a, b }) => [createLessThan(a, b), createGreaterThan(b, a)],
  "less_or_equal is less or equal": ({ a, b }) => [
    createLessOrEqual(a, b),
    createDisjunction(createLessThan(a, b), createEquality(a, b)),
  ],
  "the order is antisymmetric": ({ a, b }) => [
    createConjunction(createLessOrEqual(a, b), createGreaterOrEqual(a, b)),
    createEquality(a, b),
  ],
  "one_of is any_of equal": ({ a, b, c }) => [
    createOneOfPredicate(a, b, c),
    createDisjunction(createEquality(a, b), createEquality(a, c)),
  ],
  "in_range is asymmetric": ({ a, b, c }) => [
    createInRange(a, b, c),
    createConjunction(createGreaterOrEqual(a, b), createNegation(createGreaterThan(a, c))),
  ],
  "an integer increases, decreases or is unchanged": ({ a }) => [
    createDelta(a, "unchanged"),
    createNegation(createDisjunction(createDelta(a, "increase"), createDelta(a, "decrease"))),
  ],
  "a delta of zero matches both directions": ({ a }) => [
    createConjunction(createDelta(a, "increase", createLiteral(0)), createDelta(a, "decrease", createLiteral(0))),
    createDelta(a, "unchanged"),
  ],
  "a negative amount reverses the direction": ({ a }) => [
    createDelta(a, "increase", createLiteral(-1)),
    createDelta(a, "decrease", createLiteral(1)),
  ],
  "a sum of two commutes": ({ a, b, c }) => [
    createLessOrEqual(createArithmetic("+", a, b), c),
    createLessOrEqual(createArithmetic("+", b, a), c),
  ],
};

/** Laws that are valid in most languages but not in this format, each with a counterexample. */
const MAX = createLiteral(String(2n ** 127n - 1n));
const NON_LAWS = {
  "not less_than is greater_or_equal": [
    createNegation(createLessThan(createLiteral(1), createLiteral("x"))),
    createGreaterOrEqual(createLiteral(1), createLiteral("x")),
  ],
  "in_range is two comparisons": [
    createInRange(createLiteral(1), createLiteral(0), createLiteral(null)),
    createConjunction(
      createGreaterOrEqual(createLiteral(1), createLiteral(0)),
      createLessOrEqual(createLiteral(1), createLiteral(null)),
    ),
  ],
  "the order is transitive": [
    createConjunction(
      createLessThan(createLiteral("8"), createLiteral("11")),
      createLessThan(createLiteral("11"), createLiteral("1x")),
    ),
    createLessThan(createLiteral("8"), createLiteral("1x")),
  ],
  "a sum of three commutes": [
    createEquality(createArithmetic("+", MAX, createLiteral(-1), createLiteral(1)), MAX),
    createEquality(createArithmetic("+", MAX, createLiteral(1), createLiteral(-1)), MAX),
  ],
  "unchanged is a delta": [createUnchangedPredicate(createLiteral("x")), createDelta(createLiteral("x"), "unchanged")],
};

const samples = [...generateCases(predicates(), 1000, 3, "valid")].map(({ case: input }) => {
  const nodes = listNodes(input);
  const exprs = nodes.filter((node) => !isPredicate(node));
  const [a, b, c] = [exprs[0], exprs.at(-1), exprs[exprs.length >> 1]];
  return { input, operands: { p: input.predicate, q: createLessOrEqual(a, c), a, b, c } };
});

describe.each([
  ["the model", (input) => evaluateModelCase(input).type],
  ["the evaluator", evaluateCase],
])("%s", (_, getOutcome) => {
  test.each(Object.entries(LAWS))("satisfies: %s", (_name, applyLaw) => {
    const outcomePairs = samples.map(({ input, operands }) =>
      applyLaw(operands).map((predicate) => getOutcome({ ...input, predicate })),
    );

    expect(outcomePairs.filter(([left, right]) => left !== right)).toEqual([]);
    expect(new Set(outcomePairs.flat()).size).toBeGreaterThan(1);
  });

  test.each(Object.entries(NON_LAWS))("violates: %s", (_name, [left, right]) => {
    expect(getOutcome(createPredicateCase(left))).not.toBe(getOutcome(createPredicateCase(right)));
  });
});
