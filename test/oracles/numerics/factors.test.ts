import { expect, test } from "vitest";
import {
  applyPermutation,
  computeFastSensitivityBound,
  computeTightSensitivityBound,
  factorizeLu,
  multiplyByAbsFactors,
  solveFactoredSystem,
} from "../../../oracles/numerics/solve/factors.ts";
import { createArray, createSquareMatrix, EPS, fromRows } from "./requests.ts";

// Dyadic fractions and small integers, so that every operation below is exact.
const L = fromRows([1, 0, 0, 0], [0.5, 1, 0, 0], [-0.25, 0.5, 1, 0], [0.75, 0.5, -0.5, 1]);
const U = fromRows([4, -2, 3, 1], [0, 2, -1, 5], [0, 0, -8, 3], [0, 0, 0, 0.5]);
const PACKED = createSquareMatrix(4, (i, j) => (j < i ? L[i][j] : U[i][j]));
const L_INVERSE = fromRows([1, 0, 0, 0], [-0.5, 1, 0, 0], [0.5, -0.5, 1, 0], [-0.25, -0.75, 0.5, 1]);
const U_INVERSE = fromRows([0.25, 0.25, 1 / 16, -3.375], [0, 0.5, -1 / 16, -4.625], [0, 0, -0.125, 0.75], [0, 0, 0, 2]);
const IDENTITY = createSquareMatrix(4, (i, j) => Number(i === j));
/** γ = (n + 2) u, for n = 4. */
const GAMMA = 3 * EPS;

const multiplyVector = (matrix, x) => matrix.map((row) => row.reduce((sum, entry, j) => sum + entry * x[j], 0));
const multiplyMatrices = (a, b) =>
  createSquareMatrix(4, (i, j) => a[i].reduce((sum, entry, k) => sum + entry * b[k][j], 0));
const getAbsMatrix = (matrix) => matrix.map((row) => row.map(Math.abs));
/** Appends sentinel values to detect out-of-bounds reads and writes. */
const toGuardedBuffer = (values) => Float64Array.from([...values.flat(), ...createArray(20, () => 77)]);
const computeBackwardError = () =>
  multiplyVector(getAbsMatrix(L), multiplyVector(getAbsMatrix(U), [GAMMA, GAMMA, GAMMA, GAMMA]));

function expectTightUpperBound(bound, exact) {
  expect(exact.filter((entry, i) => !(bound[i] >= entry && bound[i] <= entry * (1 + 1e-6)))).toEqual([]);
  expect(bound.slice(4)).toEqual(toGuardedBuffer([]));
}

test("uses correct inverse fixtures", () => {
  expect([multiplyMatrices(L, L_INVERSE), multiplyMatrices(U, U_INVERSE)]).toEqual([IDENTITY, IDENTITY]);
});

test("factorizes and solves a row-permuted matrix with partial pivoting", () => {
  const shuffled = [2, 0, 3, 1].map((i) => multiplyMatrices(L, U)[i]);
  const [lu, pivots] = [toGuardedBuffer(shuffled), new Int32Array(8)];
  expect(factorizeLu(lu, pivots, 4)).toBe(true);
  expect(lu).toEqual(toGuardedBuffer(PACKED));
  const x = toGuardedBuffer(multiplyVector(shuffled, [1, -2, 3, 5]));
  applyPermutation(x, pivots, 4);
  solveFactoredSystem(lu, x, 4);
  expect(x).toEqual(toGuardedBuffer([1, -2, 3, 5]));
});

test("selects the first of equal pivots and eliminates a row whose neighbor has a zero multiplier", () => {
  for (const [first, second] of fromRows([0, 1], [1, 0], [0, 0])) {
    const lu = toGuardedBuffer(fromRows([2, 4, 6], [2 * first, 8, 7], [2 * second, 4 * second, 9]));
    factorizeLu(lu, new Int32Array(3), 3);
    expect(lu).toEqual(
      toGuardedBuffer(fromRows([2, 4, 6], [first, 8 - 4 * first, 7 - 6 * first], [second, 0, 9 - 6 * second])),
    );
  }
});

test("reports a zero pivot and factorizes the remaining columns", () => {
  const lu = toGuardedBuffer(fromRows([0, 1, 1], [0, 1, 1], [0, 2, 6]));
  expect(factorizeLu(lu, new Int32Array(3), 3)).toBe(false);
  expect(lu).toEqual(toGuardedBuffer(fromRows([0, 1, 1], [0, 2, 6], [0, 0.5, -2])));
});

test("computes |L| |U| x exactly for small values and keeps it positive on underflow", () => {
  const x = toGuardedBuffer([1, 2, 3, 4]);
  multiplyByAbsFactors(toGuardedBuffer(PACKED), x, 4);
  expect(x).toEqual(toGuardedBuffer(multiplyVector(getAbsMatrix(L), multiplyVector(getAbsMatrix(U), [1, 2, 3, 4]))));
  const underflowing = Float64Array.of(1e-200);
  multiplyByAbsFactors(Float64Array.of(1e-200), underflowing, 1);
  expect(underflowing[0]).toBeGreaterThan(0);
});

test("computes a tight bound just above |inv(U)| |inv(L)| γ |L| |U| 1", () => {
  const bound = toGuardedBuffer([0, 0, 0, 0]);
  const maxMagnitude = computeTightSensitivityBound(toGuardedBuffer(PACKED), bound, 4);
  expectTightUpperBound(
    bound,
    multiplyVector(getAbsMatrix(U_INVERSE), multiplyVector(getAbsMatrix(L_INVERSE), computeBackwardError())),
  );
  expect(maxMagnitude).toBe(Math.max(...bound.slice(0, 4)));
});

test("computes a fast bound that assumes no cancellation in the inverses", () => {
  // The inverse of a comparison matrix (positive diagonal, negative off-diagonal entries) has no cancellation.
  const getComparisonMatrix = (triangle) =>
    createSquareMatrix(4, (i, j) => (i === j ? 1 : -1) * Math.abs(triangle[i][j]));
  const bound = toGuardedBuffer([0, 0, 0, 0]);
  const maxMagnitude = computeFastSensitivityBound(toGuardedBuffer(PACKED), bound, 4);
  const reconstructed = multiplyVector(getComparisonMatrix(L), multiplyVector(getComparisonMatrix(U), bound));
  expectTightUpperBound(toGuardedBuffer(reconstructed), computeBackwardError());
  expect(maxMagnitude).toBe(Math.max(...bound.slice(0, 4)));
});

test("includes the inversion error in the tight bound and returns Infinity if that error is too large", () => {
  // For U = [1 c; 0 1], γ |inv(U)| |U| 1 = (γ (1 + 2 c), γ) is both the uncorrected bound and the bound on the
  // inverse's defect.
  const computeBound = (defect) =>
    computeTightSensitivityBound(Float64Array.of(1, defect / (4 * EPS), 0, 1), new Float64Array(2), 2);
  expect(computeBound(0.2)).toBeGreaterThanOrEqual(0.2 / (1 - 0.2));
  expect(computeBound(0.2)).toBeLessThan(1.1 * (0.2 / (1 - 0.2)));
  expect([computeBound(0.7), computeBound(3)]).toEqual([Infinity, Infinity]);
});
