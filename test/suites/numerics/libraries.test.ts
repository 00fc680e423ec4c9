/** Reproduces each defect in docs/findings.md by calling the library directly. */
import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import { EigenvalueDecomposition, Matrix, SingularValueDecomposition } from "ml-matrix";
import { expect, test } from "vitest";

const math = createRequire(import.meta.url)("mathjs/lib/browser/math.js");
const toBigNumber = math.bignumber;

const parseMatrix = (text: string) => text.split(";").map((row) => row.trim().split(" ").map(Number));
const toDoubles = (values) => values.valueOf().flat().map(Number);
const computeEigenvalues = (matrix) =>
  toDoubles(math.eigs(matrix, { eigenvectors: false }).values).sort((a, b) => a - b);
const sumValues = (values: number[]) => values.reduce((total, value) => total + value);

/**
 * Expects `callback` to time out. A terminating call takes milliseconds at most, and machine load cannot make this
 * assertion fail.
 */
function expectHang(callback: () => unknown) {
  expect(() => runInNewContext("callback()", { callback }, { timeout: 300 })).toThrow(/timed out/);
}

test("mathjs treats a right-hand side of 1e-15 as zero", () => {
  expect(toDoubles(math.lusolve([[1]], [1e-15]))).toEqual([0]);
  expect(toDoubles(math.lusolve(math.sparse([[1]]), [1e-15]))).toEqual([0]);
  expect(toDoubles(math.lusolve(math.sparse([[1]]), [1e-15], 2, 1))).toEqual([0]);
  expect(toDoubles(math.lusolve(toBigNumber([[1]]), toBigNumber([1e-16])))).toEqual([0]);
});

test("mathjs treats a pivot of 1e-15 as zero", () => {
  expect(() => math.lusolve([[1e-15]], [1e-4])).toThrow(/singular/);
  expect(() => math.lusolve(math.sparse([[1e-15]]), [1e-4])).toThrow(/singular/);
  expect(() => math.lusolve(toBigNumber([[1e-16]]), toBigNumber([1e-5]))).toThrow(/singular/);
});

test("mathjs's slu throws a TypeError on a small matrix", () => {
  expect(() => math.lusolve(math.sparse([[1e-15]]), [0], 2, 1)).toThrow(/null \(reading 'L'\)/);
});

test("mathjs's inv reports a tiny 2x2 matrix as singular but inverts the equivalent 3x3 matrix", () => {
  expect(() => math.inv(math.diag([1e-162, 1e-162]))).toThrow(/determinant is zero/);
  expect(math.inv(math.diag([1e-162, 1e-162, 1e-162]))[0][0]).toBe(1 / 1e-162);
});

test("mathjs's inv inverts a matrix with two equal rows", () => {
  const matrix = parseMatrix("0 11 15; 1 1 0; 0 11 15");

  expect(math.multiply(matrix, math.multiply(math.inv(matrix), [1, 0, 1]))).toEqual([1.375, 0, 1.375]);
});

test("mathjs's inv selects a tiny pivot with BigNumbers but is correct with doubles", () => {
  const matrix = parseMatrix("0 1 0; 1 0 1; 1e-97 0 1");

  expect(math.inv(matrix)[0][2]).toBe(-1);
  expect(Number(math.inv(toBigNumber(matrix))[0][2])).toBeCloseTo(0);
});

test("mathjs's eigs leaves small entries unrotated", () => {
  const matrix = parseMatrix("0 1e-13; 1e-13 0");

  expect(computeEigenvalues(matrix)).toEqual([0, 0]);
  expect(computeEigenvalues(toBigNumber(matrix))).toEqual([0, 0]);
});

test("mathjs's eigs stops early with BigNumbers but is correct with doubles", () => {
  const matrix = parseMatrix("0 2 7 1; 2 0 6 5; 7 6 0 3; 1 5 3 0");
  const getSquareSumDeficit = (values) =>
    sumValues(matrix.flat().map((entry) => entry ** 2)) - sumValues(values.map((v) => v ** 2));

  expect(getSquareSumDeficit(computeEigenvalues(matrix))).toBeCloseTo(0, 11);
  expect(getSquareSumDeficit(computeEigenvalues(toBigNumber(matrix)))).toBeGreaterThan(1e-7);
});

test("mathjs's inv and ml-matrix's SVD overflow on the reciprocal of a subnormal number", () => {
  expect(math.inv([[1e-309]])).toEqual([[Number.POSITIVE_INFINITY]]);
  expect(new SingularValueDecomposition(new Matrix([[1e-309]])).solve(new Matrix([[1e-309]])).get(0, 0)).toBe(
    Number.POSITIVE_INFINITY,
  );
});

test("ml-matrix's SVD hangs on a tiny 2x2 matrix", () => {
  expectHang(() => new SingularValueDecomposition(new Matrix(parseMatrix("1e-309 1e-297; 0 1e-296"))));
});

test.each([
  ["symmetric", parseMatrix("1 1 1; 1 1 0; 1 0 0")],
  ["general", parseMatrix("0 1; 2 0")],
])("ml-matrix's %s eigenvalues are incorrect when the matrix is scaled down", (_, entries) => {
  const getMinEigenvalue = (scale: number) =>
    Math.min(...new EigenvalueDecomposition(new Matrix(entries).mul(scale)).realEigenvalues) / scale;

  expect(getMinEigenvalue(2 ** -400)).toBe(getMinEigenvalue(1));
  expect(Math.abs(getMinEigenvalue(2 ** -560) - getMinEigenvalue(1))).toBeGreaterThan(1e-3);
});

test("ml-matrix's general eigenvalues hang where products underflow", () => {
  expectHang(() => new EigenvalueDecomposition(new Matrix(parseMatrix("1e-308 0 0; 0 0 1e-12; 0 0 1e-308"))));
});

test("ml-matrix's general eigenvalues hang on a nearly symmetric matrix of unit scale", () => {
  const matrix = parseMatrix("0 0 0.999999999999 0; 0 0 1 0; 1 1.0000000000001 0 0; 0 1e-13 0 0");

  expectHang(() => new EigenvalueDecomposition(new Matrix(matrix)));
});

test("mathjs's eigs hangs with BigNumbers but terminates with doubles", () => {
  const matrix = parseMatrix(
    "17408 63.75 -1020 2016; 63.75 0.25006103515625 0.265625 8.0078125; -1020 0.265625 1024.0009765625 32.5; 2016 8.0078125 32.5 257",
  );

  expect(computeEigenvalues(matrix)[3]).toBeCloseTo(17703.1158);
  expectHang(() => computeEigenvalues(toBigNumber(matrix)));
});

test("ml-matrix's SVD returns two incorrect singular values for a matrix with a subnormal entry", () => {
  expect(new SingularValueDecomposition(new Matrix(parseMatrix("1000 1e-321; 0 1000"))).diagonal).toEqual([5e-324, 0]);
});
