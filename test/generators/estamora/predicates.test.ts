import { describe, expect, test } from "vitest";
import { evaluateModelCase } from "../../../oracles/estamora/predicates.ts";
import { UsageError } from "../../../src/core/errors.ts";
import createPredicatesSuite from "../../../src/suites/predicates/suite.ts";
import { generateCases } from "../../support/suites.ts";

const suite = createPredicatesSuite();

describe.each([undefined, "valid", "boundary"])("in mode %s", (mode) => {
  const labeledCases = [...generateCases(suite, 4096, 7, mode)];
  const cases = labeledCases.map((item) => item.case);

  test("every case is valid", () => {
    expect(cases.filter((input) => suite.validateCase(input))).toEqual([]);
  });

  test("every 1,000 cases are at least 30% held, at least 30% violated and at most 25% errors", () => {
    for (let start = 0; start < 4000; start += 1000) {
      const outcomes = cases.slice(start, start + 1000).map((input) => evaluateModelCase(input).type);
      const countOutcome = (outcome) => outcomes.filter((item) => item === outcome).length;

      expect(Math.min(countOutcome("held"), countOutcome("violated"))).toBeGreaterThanOrEqual(300);
      expect(countOutcome("error")).toBeLessThanOrEqual(250);
      expect(countOutcome("undecided")).toBe(0);
    }
  });

  test("covers every named boundary", () => {
    const coveredRules = new Set(labeledCases.map(({ rule }) => rule));

    expect(suite.generator.listBoundaries().filter(({ rule }) => !coveredRules.has(rule))).toEqual([]);
    expect(coveredRules.has(undefined)).toBe(mode !== "boundary");
  });

  test("generates the same cases for the same request", () => {
    expect([...generateCases(suite, 300, 7, mode)]).toEqual(labeledCases.slice(0, 300));
  });
});

test("covers every operator with every outcome, and every error reason", () => {
  const features = new Set<string>();
  for (const { case: input } of generateCases(suite, 8192))
    suite.extractFeatures(input, undefined, evaluateModelCase(input), (feature) => features.add(feature));
  const countFeatures = (pattern) => [...features].filter((feature) => pattern.test(feature)).length;

  // 13 predicates, 9 expression kinds and the 4 operators of `arithmetic`.
  expect([
    countFeatures(/:held$/),
    countFeatures(/:violated$/),
    countFeatures(/:error$/),
    countFeatures(/^error:/),
  ]).toEqual([26, 26, 26, 11]);
});

test("throws UsageError for mode invalid", () => {
  expect(() => [...generateCases(suite, 1, 1, "invalid")]).toThrow(UsageError);
});
