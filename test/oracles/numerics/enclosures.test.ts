import { expect, test } from "vitest";
import { computeVerifiedSpectrum } from "../../../oracles/numerics/eigenvalues/verified.ts";
import { numericsOracle } from "../../../oracles/numerics/index.ts";
import { computeVerifiedSolution } from "../../../oracles/numerics/solve/verified.ts";
import { Random } from "../../../src/core/random.ts";
import { enclosesEigenvalue, enclosesEntry, solveExactly } from "../../support/exact-numerics.ts";
import { checkSolve, checkSpectrum } from "./checks.ts";
import {
  createArray,
  createDiagonalMatrix,
  createHilbertMatrix,
  createSquareMatrix,
  createWilkinsonMatrix,
  EPS,
  fromRows,
  MIN_SUBNORMAL,
  mirrorLowerTriangle,
  SINGULAR,
  scaleMatrix,
  WELL_CONDITIONED,
} from "./requests.ts";

const generateDenseMatrix = (n, seed = n) => {
  const random = new Random(seed);
  return createSquareMatrix(n, () => (2 * random.nextFloat() - 1) / 3);
};
const applyGradedScaling = (matrix, step) =>
  createSquareMatrix(matrix.length, (i, j) => matrix[i][j] * 2 ** (step * i) * 2 ** (step * j));
const getMaxAbs = (values) => Math.max(...values.map(Math.abs));

test.each([
  ["one equation", [[3]], [1]],
  ["a zero in the first pivot", fromRows([0, 2, 1], [3, 0, 1], [1, 1, 0]), [1, -2, 4]],
  ["full doubles", generateDenseMatrix(5), generateDenseMatrix(5)[2]],
  ["an even size", generateDenseMatrix(6), generateDenseMatrix(6, 1)[0]],
  ["graded rows and columns", applyGradedScaling(generateDenseMatrix(4), -90), [1, 2 ** -90, 2 ** -180, 2 ** -270]],
  ["a tiny right-hand side", generateDenseMatrix(3), [1e-300, 3e-300, -1e-301]],
  ["subnormals", scaleMatrix(MIN_SUBNORMAL, fromRows([7, -3], [2, 9])), [5 * MIN_SUBNORMAL, MIN_SUBNORMAL]],
  ["a subnormal solution", scaleMatrix(1e6, WELL_CONDITIONED), [1e-310, 0]],
  ["a condition number of 1e10", createHilbertMatrix(8), createArray(8, (i) => 1 / (i + 3) + i)],
  ["a condition number of 1e13", createHilbertMatrix(10), createArray(10, (i) => (-1) ** i)],
  ["a condition number of 1e14", fromRows([1 / 3, 1 / 7], [1, 3 / 7 + 2e-14]), [1, 1]],
  ["growing pivots", createWilkinsonMatrix(12), createArray(12, (i) => 1 / (i + 3))],
])("encloses a solution within two rounding errors in doubles, with %s", (_, matrix, rhs) => {
  const { values, radii } = computeVerifiedSolution(matrix, rhs);
  expect(getMaxAbs(radii)).toBeLessThanOrEqual(EPS * getMaxAbs(values) + 3 * MIN_SUBNORMAL);
  checkSolve(matrix, rhs);
});

test.each([
  ["a singular matrix", SINGULAR, [3, 6]],
  ["a row of zeros", fromRows([1, 2], [0, 0]), [1, 0]],
  ["a column of zeros", fromRows([0, 2], [0, 1]), [0, 0]],
  ["a singular matrix that rounding makes nonsingular", fromRows([3, 5, 8], [7, 11, 18], [13, 17, 30]), [1, 2, 3]],
  ["a matrix one rounding from singular", fromRows([1, 1], [1, 1 + EPS]), [1 / 3, 1]],
  ["a condition number of 1e18", createHilbertMatrix(13), createArray(13, (i) => i - 4)],
  ["a solution that overflows", createDiagonalMatrix(MIN_SUBNORMAL, 1), [-1e12, 1]],
])("falls back to integer arithmetic for %s", (_, matrix, rhs) => {
  expect(computeVerifiedSolution(matrix, rhs)).toBeUndefined();
  checkSolve(matrix, rhs);
});

test("returns exact zeros for a zero right-hand side", () => {
  expect(computeVerifiedSolution(WELL_CONDITIONED, [0, 0])).toEqual({ values: [0, 0], radii: [0, 0] });
});

test("returns the radius 4 σ (|d| + γ |x|) / (1 - σ) if the solution needs no correction", () => {
  // L = [1 0; 1 1] and U = [1 1; 0 h], so |inv(U)| |inv(L)| |L| |U| 1 = (3 + 4 / h, 1 + 4 / h).
  for (const h of [0.5, 2 ** -46]) {
    const gamma = 2 * EPS;
    const sigma = [gamma * (3 + 4 / h), gamma * (1 + 4 / h)];
    const { values, radii } = computeVerifiedSolution(fromRows([1, 1], [1, 1 + h]), [2, 2 + h]);
    expect(values).toEqual([1, 1]);
    for (const i of [0, 1]) expect(radii[i] / ((4 * sigma[i] * gamma) / (1 - sigma[0]))).toBeCloseTo(1, 6);
  }
});

test("serializes a relatively tiny entry to full precision", () => {
  checkSolve(fromRows([3, 1e-30], [0, 7]), [1e-25, 1]);
});

test.each([
  ["two rows", fromRows([1 / 3, 1 / 7], [1 / 7, -1 / 5])],
  ["full doubles", mirrorLowerTriangle(generateDenseMatrix(6))],
  ["a tridiagonal matrix", createSquareMatrix(5, (i, j) => [2, -1][Math.abs(i - j)] ?? 0)],
  ["only corner entries off the diagonal", fromRows([1, 0, 3], [0, 5, 0], [3, 0, 2])],
  ["two blocks", fromRows([1, 2, 0, 0], [2, 3, 0, 0], [0, 0, 5, 1], [0, 0, 1, 7])],
  ["a large scale", scaleMatrix(1e11, createHilbertMatrix(3))],
  ["a tiny scale", scaleMatrix(1e-250, createHilbertMatrix(3))],
  ["asymmetry", fromRows([1, 1 / 3, 0], [1 / 3 + 2 ** -41 + EPS / 4, 2, 1e-13], [-1e-13, 0, 3])],
])("encloses an isolated eigenvalue within one rounding error, with %s", (_, matrix) => {
  checkSpectrum(matrix);
  const { values, radii } = computeVerifiedSpectrum(matrix);
  const margin = 1e-3 * EPS * getMaxAbs(values);
  expect(radii.filter((radius, k) => !(radius <= (EPS / 2) * Math.abs(values[k]) + margin))).toEqual([]);
});

test.each([
  ["a repeated eigenvalue", createSquareMatrix(5, (i, j) => (i === j ? 2 : 1))],
  [
    "two clusters",
    createSquareMatrix(4, (i, j) => ((i + j) % 2 ? 1 / 3 : 0) - Number(i === j) / 7 + (i + j === 2 ? 1e-17 : 0)),
  ],
  ["a cluster of the largest eigenvalues", createSquareMatrix(4, (i, j) => Number(i === j) - 1 / 3)],
  ["graded entries", applyGradedScaling(mirrorLowerTriangle(generateDenseMatrix(4)), -60)],
  ["subnormals", scaleMatrix(MIN_SUBNORMAL, fromRows([7, -3, 1], [-3, 9, 2], [1, 2, 0]))],
  ["a single entry above the diagonal", fromRows([0, 0, 1e-12], [0, 0, 0], [0, 0, 0])],
  ["a single entry below the diagonal", fromRows([0, 0], [1e-12, 0])],
])("encloses eigenvalues, with %s", (_, matrix) => checkSpectrum(matrix));

test("returns the sorted diagonal of a diagonal matrix", () => {
  expect(computeVerifiedSpectrum(createDiagonalMatrix(10, -0, 9, -1e-300))).toEqual({
    values: [-1e-300, 0, 9, 10],
    radii: [0, 0, 0, 0],
    asymmetry: 0,
  });
});

test("computes asymmetry as the Frobenius norm of A - A', rounded up", () => {
  expect(computeVerifiedSpectrum(WELL_CONDITIONED).asymmetry).toBe(0);
  // The differences 3, 4 and 5, each twice, have a norm of 10.
  const asymmetric = fromRows([1, 4, 0], [1, 2, 7], [4, 2, 3]);
  const ratio = computeVerifiedSpectrum(scaleMatrix(2 ** -50, asymmetric)).asymmetry / (10 * 2 ** -50);
  expect(ratio).toBeGreaterThanOrEqual(1);
  expect(ratio).toBeCloseTo(1, 6);
  expect([10, 11, 12]).toContain(
    computeVerifiedSpectrum(scaleMatrix(MIN_SUBNORMAL, asymmetric)).asymmetry / MIN_SUBNORMAL,
  );
});

test("solves a system whose row and right-hand side span the full exponent range", () => {
  checkSolve(
    [
      [MIN_SUBNORMAL, 1e12],
      [1, 1],
    ],
    [1e12, MIN_SUBNORMAL],
  );
});

test("does not treat a determinant divisible by the first prime as zero", () => {
  checkSolve(
    [
      [8388593, 0],
      [0, 1],
    ],
    [1, 0],
  );
});

test("serializes radii that cover either triangle of a nearly symmetric matrix", () => {
  const matrix = [
    [1e-12, 9e-13],
    [0, 1e-12],
  ];
  const { values, radii } = numericsOracle.serializeExpected(computeVerifiedSpectrum(matrix));
  for (const interpretation of [
    matrix,
    mirrorLowerTriangle(matrix),
    mirrorLowerTriangle(createSquareMatrix(2, (i, j) => matrix[j][i])),
  ]) {
    expect(values.map((value, k) => enclosesEigenvalue(interpretation, k, value, radii[k]))).toEqual([true, true]);
  }
});

test("rejects an incorrect enclosure in the exact checks", () => {
  const third = solveExactly([[3]], [1]);
  expect([0, 1e-17, 2e-17].map((radius) => enclosesEntry(third, 0, 1 / 3, radius))).toEqual([false, false, true]);
  const exchange = [
    [0, 1],
    [1, 0],
  ];
  expect([-1, -1 + EPS, 0, 1].map((value) => enclosesEigenvalue(exchange, 0, value, 0))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect([-1, 0, 1, 1 + EPS].map((value) => enclosesEigenvalue(exchange, 1, value, 0))).toEqual([
    false,
    false,
    true,
    false,
  ]);
});
