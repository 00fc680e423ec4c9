/** Shrink passes that reduce the matrix size. */
import { generateProblem } from "../../../../generators/numerics/index.ts";
import { createMatrix, createVector, getMatrixMaxAbs } from "../../../../generators/numerics/matrices.ts";
import {
  createIndexRange,
  mapMatrix,
  mapRhs,
  type Problem,
  selectSubproblem,
} from "../../../../generators/numerics/problem.ts";
import { Random } from "../../../core/random.ts";

/** Maximum size at which every (row, column) pair is tried for deletion. */
const EVERY_PAIR_SIZE_MAX = 8;
/**
 * Number of new cases to try at size 1, 2, 3 and so on; the last value applies to all larger sizes. Small cases are
 * cheap.
 */
const REGENERATION_ATTEMPTS = [30, 300, 300, 100, 40, 20, 10, 10, 2];
const REGENERATION_SIZE_MAX = 4;

function getIndexesExcluding(n: number, start: number, length = 1): number[] {
  return createIndexRange(n).filter((index) => index < start || index >= start + length);
}

/**
 * Yields `problem`, then a variant with a nonzero `rhs`: deletion may leave it all zero, which almost every engine
 * solves correctly.
 */
function* generateRhsVariants(problem: Problem): Iterable<Problem> {
  yield problem;
  if (problem.rhs) yield mapRhs(problem, (_, row) => (row + 1) * Math.min(1, getMatrixMaxAbs(problem.matrix)));
}

export function* selectCornerBlocks(problem: Problem): Iterable<Problem> {
  const n = problem.matrix.length;
  for (let size = 1; size < n; size = size < 4 ? size + 1 : size * 2) {
    for (const retained of [createIndexRange(size), createIndexRange(n).slice(-size)])
      yield* generateRhsVariants(selectSubproblem(problem, retained, retained));
  }
}

export function* dropRowsWithColumns(problem: Problem): Iterable<Problem> {
  const n = problem.matrix.length;
  for (let length = n >> 1; length >= 1; length >>= 1) {
    for (let start = 0; start < n; start += length) {
      const retained = getIndexesExcluding(n, start, length);
      yield selectSubproblem(problem, retained, retained);
    }
  }
}

export function* dropRowAndOtherColumn(problem: Problem): Iterable<Problem> {
  const n = problem.matrix.length;
  if (!problem.rhs || n === 1 || n > EVERY_PAIR_SIZE_MAX) return;
  for (const row of createIndexRange(n)) {
    for (const column of createIndexRange(n))
      yield* generateRhsVariants(
        selectSubproblem(problem, getIndexesExcluding(n, row), getIndexesExcluding(n, column)),
      );
  }
}

/** One elimination step preserves the later pivots, whereas deleting a row does not. */
export function* eliminateUnknown(problem: Problem): Iterable<Problem> {
  const { matrix, rhs } = problem;
  const n = matrix.length;
  if (!rhs || n === 1 || n > EVERY_PAIR_SIZE_MAX) return;
  for (const pivot of createIndexRange(n).filter((row) => matrix[row][0] !== 0)) {
    const getMultiplier = (row: number): number => matrix[row][0] / matrix[pivot][0];
    const reduced = mapMatrix(problem, (entry, i, j) => entry - getMultiplier(i) * matrix[pivot][j]);
    const system = mapRhs(reduced, (entry, i) => entry - getMultiplier(i) * rhs[pivot]);
    yield selectSubproblem(system, getIndexesExcluding(n, pivot), getIndexesExcluding(n, 0));
  }
}

const SIMPLE_MATRICES: readonly ((i: number, j: number, n: number) => number)[] = [
  (i, j) => Number(i === j),
  (i, j) => (i === j ? 3 : 0),
  (i, j, n) => (i === j ? n - i : 0),
  (i, j, n) => Number(i + j === n - 1),
  (i, j) => (i === j ? 3 : Number(Math.abs(i - j) === 1)),
  (i, j) => (i === j ? 2 : 1),
];

export function* generateSimpleProblems({ matrix }: Problem): Iterable<Problem> {
  for (const getEntry of SIMPLE_MATRICES) {
    for (let n = 1; n <= matrix.length; n++) {
      yield { matrix: createMatrix(n, (i, j) => getEntry(i, j, n)), rhs: createVector(n, () => 1) };
    }
  }
}

/**
 * Generates new problems of each smaller size, because deletion stops at a local minimum. Up to
 * `REGENERATION_SIZE_MAX`, also generates problems of the same size, to find shorter numbers.
 */
export function* regenerateProblems({ matrix, rhs }: Problem): Iterable<Problem> {
  const sizeMax = matrix.length <= REGENERATION_SIZE_MAX ? matrix.length : matrix.length - 1;
  for (let n = 1; n <= sizeMax; n++) {
    const random = new Random(n);
    const attemptCount = REGENERATION_ATTEMPTS[Math.min(n, REGENERATION_ATTEMPTS.length) - 1];
    for (let count = 0; count < attemptCount; count++) {
      yield generateProblem(n, rhs ? "MATRIX_SOLVE" : "SYMMETRIC_EIGENVALUES", random);
    }
  }
}
