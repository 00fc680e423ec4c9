/** Injects errors into the decomposition and checks that verification never returns an incorrect enclosure. */
import { afterEach, expect, test, vi } from "vitest";
import { computeEigenpairs } from "../../../oracles/numerics/eigenvalues/decompose.ts";
import { computeVerifiedSpectrum } from "../../../oracles/numerics/eigenvalues/verified.ts";
import { getConditionNumber, getErrorBound, numericsOracle } from "../../../oracles/numerics/index.ts";
import { enclosesEigenvalue } from "../../support/exact-numerics.ts";
import {
  createArray,
  createEigenvalueRequest,
  createHilbertMatrix,
  createSquareMatrix,
  EPS,
  evaluateValues,
  fromRows,
} from "./requests.ts";

vi.mock("../../../oracles/numerics/eigenvalues/decompose.ts", { spy: true });
afterEach(() => computeEigenpairs.mockReset());

/** This matrix has eigenvalues -1 and 1, and requires no scaling. */
const EXCHANGE_MATRIX = fromRows([0, 1], [1, 0]);
const IDENTITY = fromRows([1, 0, 0], [0, 1, 0], [0, 0, 1]);
const createRotation = (angle) => fromRows([Math.cos(angle), -Math.sin(angle)], [Math.sin(angle), Math.cos(angle)]);
/** Returns the bound ν of docs/numerics-oracle.md. */
const getResidualErrorBound = (n) => (4 * n * (n + 4) * Math.sqrt(n) * 2 ** -23 * EPS) / 2;

function mockEigenpairs(estimates, vectors) {
  computeEigenpairs.mockImplementation((_matrix, _n, values, target) => {
    values.set(estimates);
    target.set(vectors.flat());
  });
}

function computeCheckedEnclosure(matrix, estimates, vectors) {
  mockEigenpairs(estimates, vectors);
  const { values, radii } = computeVerifiedSpectrum(matrix);
  expect(values.filter((value, k) => !enclosesEigenvalue(matrix, k, value, radii[k]))).toEqual([]);
  return { values, radii };
}

test.each([
  ["Hilbert's matrix", createHilbertMatrix(5)],
  [
    "a matrix with a last row that needs no reflection",
    fromRows([1, 1, 1, 0], [1, 0, 1, 0], [1, 1, -1, 1], [0, 0, 1, 0]),
  ],
  ["a row that is nearly reflected already", fromRows([1, 0.5, 1e-9], [0.5, 0, 1], [1e-9, 1, -1])],
  ["a nearly reflected row with a negative entry", fromRows([1, 0.5, 1e-9], [0.5, 0, -1], [1e-9, -1, -1])],
  ["a zero diagonal", createSquareMatrix(6, (i, j) => Number(Math.abs(i - j) === 1))],
  ["a weak coupling", fromRows([1, 1e-9, 0], [1e-9, -1, 1e-12], [0, 1e-12, 0.5])],
])("computes ascending, orthonormal eigenpairs that satisfy A v = λ v for %s", (_, matrix) => {
  const n = matrix.length;
  const [values, flat] = [new Float64Array(n), new Float64Array(n * n).fill(7)];
  computeEigenpairs(Float64Array.from(matrix.flat()), n, values, flat);
  const vectors = createArray(n, (k) => flat.slice(k * n, k * n + n));
  const computeDotProduct = (a, b) => a.reduce((sum, entry, j) => sum + entry * b[j], 0);
  const errors = [
    createSquareMatrix(n, (k, i) => computeDotProduct(matrix[i], vectors[k]) - values[k] * vectors[k][i]),
    createSquareMatrix(
      n,
      (k, otherIndex) => computeDotProduct(vectors[k], vectors[otherIndex]) - Number(k === otherIndex),
    ),
  ];
  expect(Math.max(...errors.flat(2).map(Math.abs))).toBeLessThan(2 * n * EPS);
  expect(values).toEqual(values.toSorted());
});

test("replaces an isolated estimate with its Rayleigh quotient, with radius |r|^2 / gap", () => {
  // Vectors rotated by t have Rayleigh quotients ±cos 2t and, with estimates ±1, residuals 2 sin t.
  const angle = 0.01;
  const residual = 2 * Math.sin(angle);
  const gap = 2 - 2 * 1.42 * Math.SQRT2 * residual;
  const { values, radii } = computeCheckedEnclosure(EXCHANGE_MATRIX, [-1, 1], createRotation(Math.PI / 4 + angle));
  for (const k of [0, 1]) {
    expect(values[k]).toBeCloseTo((2 * k - 1) * Math.cos(2 * angle), 14);
    expect(radii[k] / (residual ** 2 / gap)).toBeCloseTo(1, 6);
  }
});

test("uses the gap to the nearest neighbor on either side", () => {
  const coupling = 2 ** -20;
  for (const [entries, gaps] of fromRows(
    [
      [0.25, 0.5, 1.5],
      [0.25, 0.25, 1],
    ],
    [
      [0.25, 1.25, 1.5],
      [1, 0.25, 0.25],
    ],
  )) {
    const { radii } = computeCheckedEnclosure(
      createSquareMatrix(3, (i, j) => (i === j ? entries[i] : coupling)),
      entries,
      IDENTITY,
    );
    for (const k of [0, 1, 2]) expect(radii[k] / ((2 * coupling ** 2) / gaps[k])).toBeCloseTo(1, 3);
  }
});

test("applies Kahan's bound to clustered estimates only", () => {
  const matrix = fromRows([1, 0.01, 0], [0.01, 1.03, 0], [0, 0, 1.5]);
  const { values, radii } = computeCheckedEnclosure(matrix, [1, 1.03, 1.501], IDENTITY);
  expect(values).toEqual([1, 1.03, 1.5]);
  for (const k of [0, 1]) expect(radii[k]).toBeCloseTo(1.42 * Math.SQRT2 * 0.01, 8);
  expect(radii[2]).toBeLessThan(1e-5);
});

test("bounds a computed residual of zero by ν", () => {
  const halves = fromRows([1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1], [1, 1, 1, 1]).map((row) =>
    row.map((x) => x / 2),
  );
  const { radii } = computeCheckedEnclosure(
    createSquareMatrix(4, () => 1),
    [0, 0, 0, 4],
    halves,
  );
  expect(radii[0] / (1.42 * Math.sqrt(3) * getResidualErrorBound(4))).toBeCloseTo(1, 6);
  expect(radii[3] / getResidualErrorBound(4)).toBeCloseTo(1, 6);
});

test.each([
  ["a vector that is too short", [-1, 1], fromRows([0.7, -0.7], [Math.SQRT1_2, Math.SQRT1_2])],
  ["a vector that is too long", [-1, 1], fromRows([Math.SQRT1_2, -Math.SQRT1_2], [0.71, 0.71])],
  ["a duplicate eigenpair", [1, 1], fromRows([Math.SQRT1_2, Math.SQRT1_2], [Math.SQRT1_2, Math.SQRT1_2])],
  ["an eigenpair and its negation", [-1, -1], fromRows([Math.SQRT1_2, -Math.SQRT1_2], [-Math.SQRT1_2, Math.SQRT1_2])],
  ["a NaN estimate", [-1, Number.NaN], createRotation(Math.PI / 4)],
])("returns no enclosure for %s", (_, estimates, vectors) => {
  mockEigenpairs(estimates, vectors);
  expect(computeVerifiedSpectrum(EXCHANGE_MATRIX)).toBeUndefined();
});

test("fails only malformed outputs if the spectrum is not certified", () => {
  mockEigenpairs([0, 0], fromRows([0, 0], [0, 0]));
  const reason = "the eigenvalues could not be certified";
  expect(evaluateValues(createEigenvalueRequest(EXCHANGE_MATRIX), [-1, 1])).toEqual({ kind: "undecided", reason });
  expect(evaluateValues(createEigenvalueRequest(EXCHANGE_MATRIX), [1, -1]).failure).toBe("malformed");
  const expected = numericsOracle.computeExpected(createEigenvalueRequest(EXCHANGE_MATRIX));
  expect([numericsOracle.serializeExpected(expected), getConditionNumber(expected), getErrorBound(expected)]).toEqual([
    { undecided: reason },
    Infinity,
    Infinity,
  ]);
});
