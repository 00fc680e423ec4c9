import { expect, test } from "vitest";
import { BOUNDARIES } from "../../generators/numerics/boundaries.ts";
import { numericsGenerator } from "../../generators/numerics/index.ts";
import { getMatrixMaxAbs, isSymmetric } from "../../generators/numerics/matrices.ts";
import { getConditionNumber, numericsOracle, validateNumericsRequest } from "../../oracles/numerics/index.ts";
import { UsageError } from "../../src/core/errors.ts";
import { Random } from "../../src/core/random.ts";
import { generateLabelledCases, generateNumericsCases } from "../support/numerics-cases.ts";

const cases = [...generateNumericsCases(1, 10_000)];

const matchesAllEntries = (matrix, predicate) =>
  matrix.every((row, i) => row.every((entry, j) => predicate(entry, i, j)));
const createPatternMatcher = (isFilled) => (matrix) =>
  matchesAllEntries(matrix, (entry, i, j) => (entry !== 0) === isFilled(i, j));
const computeCondition = (request) => getConditionNumber(numericsOracle.computeExpected(request));

test("generates only valid requests", () => {
  expect(cases.map((request) => validateNumericsRequest(request as never)).filter(Boolean)).toEqual([]);
});

test("covers every size for both operations and generates mostly small cases", () => {
  const shapes = new Set(cases.map(({ inputs }) => `${inputs.matrix.length} ${inputs.rhs !== undefined}`));

  expect(shapes.size).toBe(2 * 64);
  expect(cases.filter(({ inputs }) => inputs.matrix.length <= 8).length).toBeGreaterThan(0.9 * cases.length);
});

test.each(
  Object.entries({
    dense: createPatternMatcher(() => true),
    diagonal: createPatternMatcher((i, j) => i === j),
    "upper triangular": createPatternMatcher((i, j) => i <= j),
    "lower triangular": createPatternMatcher((i, j) => i >= j),
    tridiagonal: createPatternMatcher((i, j) => Math.abs(i - j) <= 1),
    Hessenberg: createPatternMatcher((i, j) => i - j <= 1),
    arrow: createPatternMatcher((i, j) => i === j || i === 0 || j === 0),
    hollow: createPatternMatcher((i, j) => i !== j),
    permutation: (matrix) => matrix[0][0] === 0 && matrix.every((row) => row.filter(Boolean).join() === "1"),
    constant: (matrix) => matchesAllEntries(matrix, (entry) => entry !== 0 && entry === matrix[0][0]),
    Hilbert: (matrix) => matchesAllEntries(matrix, (entry, i, j) => entry === 1 / (i + j + 1)),
    "nearly symmetric": (matrix, { inputs }) => !inputs.rhs && !isSymmetric(matrix),
    singular: (_, request) => request.inputs.rhs && computeCondition(request) === Number.POSITIVE_INFINITY,
    "ill-conditioned": (_, request) => Math.abs(Math.log10(computeCondition(request)) - 12) < 1,
    subnormal: (matrix) => getMatrixMaxAbs(matrix) > 0 && getMatrixMaxAbs(matrix) < 2 ** -1022,
    "full-range": (matrix) => getMatrixMaxAbs(matrix) === 1e12,
    "negative-zero": (matrix) => !matchesAllEntries(matrix, (entry) => !Object.is(entry, -0)),
  }),
)("generates %s matrices of size 4 or more", (_, predicate) => {
  expect(cases.some((request) => request.inputs.matrix.length >= 4 && predicate(request.inputs.matrix, request))).toBe(
    true,
  );
});

test("generates valid boundary cases for each boundary in order", () => {
  const labelled = [...generateLabelledCases(1, 3 * BOUNDARIES.length, "boundary")];

  expect(labelled.filter((item) => validateNumericsRequest(item.case as never))).toEqual([]);
  expect(labelled.slice(0, BOUNDARIES.length).map(({ rule }) => rule)).toEqual(BOUNDARIES.map(({ rule }) => rule));
  expect(labelled.find(({ rule }) => rule === "rhs entry minimum")?.case.inputs.rhs).toContain(-1e12);
});

test("covers every boundary in a short search", () => {
  const rules = new Set([...generateLabelledCases(1, 200)].flatMap(({ rule }) => rule ?? []));

  expect(rules.size).toBe(BOUNDARIES.length);
});

test("is deterministic for a given seed", () => {
  expect([...generateNumericsCases(1, 15)]).toEqual(cases.slice(0, 15));
  expect([...generateNumericsCases(2, 15)]).not.toEqual(cases.slice(0, 15));
});

test("throws UsageError in invalid mode", () => {
  expect(() => numericsGenerator.createBatch({ random: new Random(1), firstIndex: 0, mode: "invalid" })).toThrow(
    UsageError,
  );
});
