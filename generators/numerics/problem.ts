/** The numeric inputs of a request without its envelope, as transformed by shrinking and diagnosis. */
import type { Matrix, NumericsRequest } from "../../src/contracts/numerics.ts";
import { createMatrix, createVector, isSymmetric } from "./matrices.ts";

export interface Problem {
  readonly matrix: Matrix;
  /** Undefined for eigenvalue problems. */
  readonly rhs?: readonly number[];
  readonly expected?: readonly number[];
}

/**
 * Returns `request` with `problem` as its inputs. If `problem.expected` is undefined, the original is truncated or
 * zero-padded.
 */
export function replaceProblem(request: NumericsRequest, problem: Problem): NumericsRequest {
  const { matrix, rhs = createVector(matrix.length, () => 1), expected = request.inputs.expected } = problem;
  switch (request.operation) {
    case "SYMMETRIC_EIGENVALUES":
      return { ...request, inputs: { matrix } };
    case "MATRIX_SOLVE":
      return { ...request, inputs: { matrix, rhs } };
    case "VALIDATE_REFERENCE_VECTOR":
      return { ...request, inputs: { matrix, rhs, expected: createVector(matrix.length, (i) => expected?.[i] ?? 0) } };
  }
}

export function toSolveRequest(request: NumericsRequest): NumericsRequest {
  if (request.operation !== "VALIDATE_REFERENCE_VECTOR") return request;
  const { matrix, rhs } = request.inputs;
  return { ...request, operation: "MATRIX_SOLVE", inputs: { matrix, rhs } };
}

/** Returns true if the matrix is symmetric or must be, so that entries (i, j) and (j, i) should change together. */
export function shouldPreserveSymmetry({ matrix, rhs }: Problem): boolean {
  return !rhs || isSymmetric(matrix);
}

export type EntryMapper = (entry: number, row: number, column: number) => number;

export function mapMatrix(problem: Problem, mapEntry: EntryMapper): Problem {
  return { ...problem, matrix: createMatrix(problem.matrix.length, (i, j) => mapEntry(problem.matrix[i][j], i, j)) };
}

export function mapRhs(problem: Problem, mapEntry: (entry: number, row: number) => number): Problem {
  return { ...problem, rhs: problem.rhs?.map(mapEntry) };
}

export function mapAllEntries(problem: Problem, mapEntry: (entry: number) => number): Problem {
  return { ...mapRhs(mapMatrix(problem, mapEntry), mapEntry), expected: problem.expected?.map(mapEntry) };
}

/** Returns the subproblem with the equations `rows` and the unknowns `columns`, in that order. */
export function selectSubproblem(
  { matrix, rhs, expected }: Problem,
  rows: readonly number[],
  columns: readonly number[],
): Problem {
  return {
    matrix: createMatrix(rows.length, (i, j) => matrix[rows[i]][columns[j]]),
    rhs: rhs && rows.map((row) => rhs[row]),
    expected: expected && columns.map((column) => expected[column]),
  };
}

export function createIndexRange(n: number): number[] {
  return createVector(n, (index) => index);
}
