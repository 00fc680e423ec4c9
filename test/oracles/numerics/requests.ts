/** Test helpers that build small matrices and requests and evaluate results with the oracle. */
import { numericsOracle } from "../../../oracles/numerics/index.ts";
import { REQUEST_SCHEMA, respond } from "../../../src/contracts/numerics.ts";

export const EPS = Number.EPSILON;
export const MIN_SUBNORMAL = Number.MIN_VALUE;
export const REJECTION = { status: "threw", error: { message: "no\nat line 1", cause: "Error" } };

export const createArray = (n, getEntry) => Array.from({ length: n }, (_, i) => getEntry(i));
export const createSquareMatrix = (n, getEntry) => createArray(n, (i) => createArray(n, (j) => getEntry(i, j)));
export const fromRows = (...rowList) => rowList;
export const createDiagonalMatrix = (...entries) =>
  createSquareMatrix(entries.length, (i, j) => (i === j ? entries[i] : 0));
export const mirrorLowerTriangle = (matrix) =>
  createSquareMatrix(matrix.length, (i, j) => matrix[Math.max(i, j)][Math.min(i, j)]);
export const scaleMatrix = (factor, matrix) => matrix.map((row) => row.map((entry) => entry * factor));
export const createHilbertMatrix = (n) => createSquareMatrix(n, (i, j) => 1 / (i + j + 1));
/** Partial pivoting doubles the last column of this matrix at each step. */
export const createWilkinsonMatrix = (n) =>
  createSquareMatrix(n, (i, j) => (j === i || j === n - 1 ? 1 : -Number(j < i)));

export const WELL_CONDITIONED = fromRows([2, 1], [1, 2]);
export const SINGULAR = fromRows([1, 2], [2, 4]);

export function createRequest(operation, inputs, absolute = 0, relative = 0) {
  return { schema: REQUEST_SCHEMA, request_id: "t", operation, inputs, tolerance: { absolute, relative } };
}
export const createSolveRequest = (matrix, rhs, ...tolerance) =>
  createRequest("MATRIX_SOLVE", { matrix, rhs }, ...tolerance);
export const createEigenvalueRequest = (matrix, ...tolerance) =>
  createRequest("SYMMETRIC_EIGENVALUES", { matrix }, ...tolerance);

export const evaluateResult = (request, result) =>
  numericsOracle.evaluateExecution(request, result, numericsOracle.computeExpected(request));
export const evaluateOutput = (request, output) => evaluateResult(request, { status: "returned", output });
export const evaluateValues = (request, values) => evaluateOutput(request, respond(request, values));
export const getVerdictName = (verdict) => verdict.failure ?? verdict.kind;
