/**
 * Transforms that remove one feature from a problem with minimal other changes. Most are exact or smaller than one ulp,
 * so an engine that is insensitive to the feature repeats the same operations and the same error. Each returns
 * undefined if the problem does not have the feature.
 */
import {
  computeDotProduct,
  createMatrix,
  createVector,
  getMatrixMaxAbs,
  getVectorMaxAbs,
  isSymmetric,
} from "../../../../generators/numerics/matrices.ts";
import {
  createIndexRange,
  mapAllEntries,
  mapMatrix,
  mapRhs,
  type Problem,
  selectSubproblem,
} from "../../../../generators/numerics/problem.ts";
import { traceElimination } from "./elimination.ts";

export type Transform = (problem: Problem) => Problem | undefined;

/** This factor is far below one ulp of the largest entry, and far above the magnitude at which squares underflow. */
const NEGLIGIBLE = 2 ** -80;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Returns a full-precision value from 0.5 to 1 that is distinct for each pair of arguments. */
function getGenericValue(first: number, second = 0): number {
  return 0.5 + (((first + 1) * GOLDEN_RATIO + (second + 1) ** 2 * Math.SQRT2 + first * second * Math.PI) % 1) / 2;
}

/** Like `getGenericValue`, but symmetric in `i` and `j`. */
export function getSymmetricGenericValue(i: number, j: number): number {
  return getGenericValue(Math.min(i, j), Math.max(i, j));
}

function hasEntry({ matrix }: Problem, predicate: (entry: number, i: number, j: number) => boolean): boolean {
  return matrix.some((row, i) => row.some((entry, j) => predicate(entry, i, j)));
}

export const dropNegativeZeros: Transform = (problem) => {
  const isNegativeZero = (entry: number): boolean => Object.is(entry, -0);
  const hasNegativeZero = hasEntry(problem, isNegativeZero) || problem.rhs?.some(isNegativeZero);
  return hasNegativeZero ? mapAllEntries(problem, (entry) => entry + 0) : undefined;
};

/** One transform per triangle, because an engine may read only one of them. */
export const SYMMETRIZE_TRANSFORMS = [1, -1].map(
  (side): Transform =>
    (problem) =>
      problem.rhs || isSymmetric(problem.matrix)
        ? undefined
        : mapMatrix(problem, (entry, i, j) => (side * (j - i) > 0 ? entry : problem.matrix[j][i])),
);

/** These preserve equality between entries, but no entry remains an integer or exactly 1. */
export const NON_INTEGER_TRANSFORMS = [1 - 2 ** -20 / 3, 1 - 2 ** -25 / 7, 1 + 2 ** -22 / 5].map(
  (factor): Transform =>
    (problem) =>
      hasEntry(problem, (entry) => entry !== 0 && Number.isInteger(entry))
        ? mapMatrix(problem, (entry) => entry * factor)
        : undefined,
);

export function createZeroFiller(isSelected: (i: number, j: number) => boolean): Transform {
  return (problem) => {
    const isFilledEntry = (entry: number, i: number, j: number): boolean =>
      entry === 0 && (isSelected(i, j) || (!problem.rhs && isSelected(j, i)));
    if (!hasEntry(problem, isFilledEntry)) return undefined;
    const magnitude = (getMatrixMaxAbs(problem.matrix) || 1) * NEGLIGIBLE;
    return mapMatrix(problem, (entry, i, j) =>
      isFilledEntry(entry, i, j) ? magnitude * getGenericValue(Math.abs(i - j)) : entry,
    );
  };
}

export const fillRhsZeros: Transform = (problem) => {
  if (!problem.rhs?.includes(0)) return undefined;
  const magnitude = getVectorMaxAbs(problem.rhs) * NEGLIGIBLE || getMatrixMaxAbs(problem.matrix);
  return mapRhs(problem, (entry, row) => entry || magnitude * getGenericValue(row));
};

export const breakSymmetry: Transform = (problem) =>
  problem.rhs && problem.matrix.length > 1 && isSymmetric(problem.matrix)
    ? mapMatrix(problem, (entry, i, j) => (i > j ? entry * (1 - 2 ** -51) : entry))
    : undefined;

/** These perturb the low-order digits of each entry, so that no two entries are equal. */
export const TIE_BREAKING_TRANSFORMS = [2 ** -40, -(2 ** -40), 2 ** -20, -(2 ** -20)].map(
  (step): Transform =>
    (problem) =>
      mapMatrix(
        problem,
        (entry, i, j) => entry * (1 + step * (problem.rhs ? getGenericValue : getSymmetricGenericValue)(i, j)),
      ),
);

/** Adds a multiple of the identity that makes every eigenvalue positive, by Gershgorin's bound. */
function shiftSpectrum(problem: Problem): Problem | undefined {
  const sumMagnitudes = (row: readonly number[]): number => row.reduce((sum, entry) => sum + Math.abs(entry), 0);
  const lowerBound = Math.min(...problem.matrix.map((row, i) => row[i] + Math.abs(row[i]) - sumMagnitudes(row)));
  return lowerBound < 0
    ? mapMatrix(problem, (entry, i, j) => (i === j ? entry - 1.25 * lowerBound : entry))
    : undefined;
}

/** Shifting also reduces the error relative to the norm, whereas negation does not. */
export const POSITIVE_SPECTRUM_TRANSFORMS: readonly Transform[] = [
  (problem) => (problem.rhs ? undefined : shiftSpectrum(problem)),
  (problem) => {
    if (problem.rhs || !shiftSpectrum(problem)) return undefined;
    const negated = mapMatrix(problem, (entry) => -entry);
    return shiftSpectrum(negated) ?? negated;
  },
];

/** Negates the equations with negative pivots, which changes only signs during elimination. */
export const makePivotsPositive: Transform = (problem) => {
  if (!problem.rhs) return undefined;
  const pivots = traceElimination(problem).sort((left, right) => left.row - right.row);
  if (pivots.every(({ pivot }) => pivot >= 0)) return undefined;
  const applyPivotSign = (entry: number, row: number): number => (pivots[row].pivot < 0 ? 0 - entry : entry);
  return mapRhs(mapMatrix(problem, applyPivotSign), applyPivotSign);
};

export const exchangeRows: Transform = (problem) => {
  if (!problem.rhs) return undefined;
  const rows = traceElimination(problem).map(({ row }) => row);
  return rows.every((row, index) => row === index)
    ? undefined
    : selectSubproblem(problem, rows, createIndexRange(rows.length));
};

/** Replaces `rhs` with one that has a generic solution, so that errors do not cancel by coincidence. */
export function useGenericSolution(problem: Problem): Problem {
  const solution = createVector(problem.matrix.length, (index) => getGenericValue(index, 1));
  return mapRhs(problem, (_, row) => computeDotProduct(problem.matrix[row], solution));
}

/** Pads the problem to size `n` by inserting independent equations before row `position`. */
export function padProblem({ matrix, rhs }: Problem, n: number, position: number): Problem {
  const addedCount = n - matrix.length;
  const isAddedIndex = (index: number): boolean => index >= position && index < position + addedCount;
  const toOriginalIndex = (index: number): number => (index < position ? index : index - addedCount);
  const maxMagnitude = getMatrixMaxAbs(matrix);
  return {
    matrix: createMatrix(n, (i, j) =>
      isAddedIndex(i) || isAddedIndex(j)
        ? i === j
          ? maxMagnitude
          : 0
        : matrix[toOriginalIndex(i)][toOriginalIndex(j)],
    ),
    rhs: rhs && createVector(n, (i) => (isAddedIndex(i) ? rhs[0] : rhs[toOriginalIndex(i)])),
  };
}

/**
 * Pads `problem` at the end and moves its two off-diagonal corner entries to the new corners, preserving a periodic
 * band.
 */
export function padPeriodicProblem(problem: Problem, n: number): Problem {
  const last = problem.matrix.length - 1;
  const larger = padProblem(problem, n, last + 1);
  const swapLastIndex = (index: number): number => (index === last ? n - 1 : index === n - 1 ? last : index);
  return mapMatrix(larger, (entry, i, j) =>
    i === 0 || j === 0 ? larger.matrix[swapLastIndex(i)][swapLastIndex(j)] : entry,
  );
}

/**
 * Returns a control problem of size `n`: dense, positive, well conditioned, of unit scale and requiring no pivoting.
 */
export function createBaselineProblem({ rhs }: Problem, n: number): Problem {
  const getEntry = rhs ? getGenericValue : getSymmetricGenericValue;
  const matrix = createMatrix(n, (i, j) => (i === j ? 1 + (i + getEntry(i, j)) / n : getEntry(i, j) / n));
  return useGenericSolution({ matrix, rhs: rhs && createIndexRange(n) });
}

/** Yields nonsingular systems near the singular `problem`, best conditioned first. */
export function* generateNonsingularNeighbors(problem: Problem): Iterable<Problem> {
  const magnitude = getMatrixMaxAbs(problem.matrix) || getVectorMaxAbs(problem.rhs ?? []);
  for (const step of [2 ** -6, 2 ** -20, 2 ** -36]) {
    const perturbed = mapMatrix(problem, (entry, i, j) => entry * (1 - step * getSymmetricGenericValue(i, j)));
    const shifted = mapMatrix(problem, (entry, i, j) =>
      i === j ? entry - (Math.sign(entry) || 1) * step * magnitude * getGenericValue(i) : entry,
    );
    yield* [perturbed, shifted, useGenericSolution(perturbed), useGenericSolution(shifted)];
  }
}

/**
 * Yields `count` multiples of `problem`, which have the same features but round differently. Factors range from 0.5 to
 * 5.
 */
export function* generateMultiples(problem: Problem, count: number): Iterable<Problem> {
  for (let index = 0; index < count; index++) {
    const factor = 10 ** (2 * getGenericValue(index) - 1) / 2;
    yield mapRhs(
      mapMatrix(problem, (entry) => entry * factor),
      (entry) => entry * factor * getGenericValue(index, 2),
    );
  }
}

/** Yields consistent and inconsistent integer systems whose last row is the sum of the first two. */
export function* generateSimpleSingularSystems(): Iterable<Problem> {
  for (let n = 3; n <= 8; n++) {
    const getEntry = (i: number, j: number): number => Math.round(100 * getGenericValue(i + n, j)) - 75;
    const matrix = createMatrix(n, (i, j) => (i === n - 1 ? getEntry(0, j) + getEntry(1, j) : getEntry(i, j)));
    const solution = createVector(n, (j) => j + 1);
    yield { matrix, rhs: matrix.map((row) => computeDotProduct(row, solution)) };
    yield { matrix, rhs: createIndexRange(n) };
  }
}
