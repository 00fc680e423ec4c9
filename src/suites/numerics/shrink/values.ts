/** Shrink passes that simplify matrix entries and preserve symmetry. */
import { getMatrixMaxAbs, getVectorMaxAbs } from "../../../../generators/numerics/matrices.ts";
import {
  createIndexRange,
  type EntryMapper,
  mapAllEntries,
  mapMatrix,
  mapRhs,
  type Problem,
  shouldPreserveSymmetry,
} from "../../../../generators/numerics/problem.ts";
import { roundToDigits, shiftDecimalPoint, toDecimal } from "../../../shrink/decimal.ts";

/** Above this size, per-row and per-entry candidates are too expensive for their success rate. */
const ROW_BY_ROW_SIZE_MAX = 8;
const DOUBLE_DIGIT_COUNT = 15;
const DIGIT_COUNTS = [1, 2, 3, 5, 8, 12];

/** Adding 0 converts negative zero to zero. */
const ROUNDINGS: readonly ((value: number) => number)[] = [
  (value) => Math.sign(value) + 0,
  (value) => Math.round(value) + 0,
  (value) => shiftDecimalPoint(Math.sign(value), toDecimal(value).exponent),
  ...DIGIT_COUNTS.map((digits) => (value: number) => roundToDigits(value, digits)),
  Math.abs,
];

export function* roundEntries(problem: Problem): Iterable<Problem> {
  for (const roundEntry of ROUNDINGS) {
    yield mapAllEntries(problem, roundEntry);
    yield mapMatrix(problem, roundEntry);
    yield mapRhs(problem, roundEntry);
  }
}

export function* simplifyVectors(problem: Problem): Iterable<Problem> {
  const { rhs, expected } = problem;
  if (expected) yield { ...problem, expected: expected.map(() => 0) };
  if (!rhs) return;
  for (const magnitude of [1, getVectorMaxAbs(rhs)]) {
    for (const nonzeroIndex of [rhs.length - 1, 0])
      yield mapRhs(problem, (_, row) => (row === nonzeroIndex ? magnitude : 0));
    yield mapRhs(problem, () => magnitude);
  }
}

/** Replaces all values at once: if `expected` must stay near the solution, no single value can shrink independently. */
export function* simplifyExpectedVector(problem: Problem): Iterable<Problem> {
  if (!problem.expected) return;
  const identityProblem = mapRhs(
    mapMatrix(problem, (_, row, column) => Number(row === column)),
    () => 1,
  );
  for (let digitCount = 1; digitCount <= DOUBLE_DIGIT_COUNT; digitCount++) {
    const nearOne = Number(`0.${"9".repeat(digitCount)}`);
    yield { ...identityProblem, expected: problem.expected.map((_, index) => (index === 0 ? nearOne : 1)) };
  }
}

/** Scales the maximum magnitude towards 1: by the full exponent, then by half of it, and so on. */
export function* rescaleProblem(problem: Problem): Iterable<Problem> {
  const scalings = [
    [getMatrixMaxAbs(problem.matrix), mapAllEntries],
    [getMatrixMaxAbs(problem.matrix), mapMatrix],
    [getVectorMaxAbs(problem.rhs ?? []), mapRhs],
  ] as const;
  for (const [maxMagnitude, mapEntries] of scalings) {
    if (maxMagnitude === 0) continue;
    yield mapEntries(problem, (entry) => entry / maxMagnitude);
    yield mapEntries(problem, (entry) => entry / 2 ** Math.floor(Math.log2(maxMagnitude)));
    for (let exponent = -toDecimal(maxMagnitude).exponent; exponent !== 0; exponent = Math.trunc(exponent / 2)) {
      yield mapEntries(problem, (entry) => shiftDecimalPoint(entry, exponent));
    }
  }
}

export function* rescaleRowsAndColumns(problem: Problem): Iterable<Problem> {
  const { matrix, rhs } = problem;
  if (!rhs || matrix.length > ROW_BY_ROW_SIZE_MAX) return;
  for (const index of createIndexRange(matrix.length)) {
    const rowMax = getVectorMaxAbs(matrix[index]) || 1;
    const columnMax = getVectorMaxAbs(matrix.map((row) => row[index])) || 1;
    const divided = mapMatrix(problem, (entry, i) => (i === index ? entry / rowMax : entry));
    yield mapRhs(divided, (entry, i) => (i === index ? entry / rowMax : entry));
    yield mapMatrix(problem, (entry, _, j) => (j === index ? entry / columnMax : entry));
  }
}

export function* symmetrizeMatrix(problem: Problem): Iterable<Problem> {
  yield mapMatrix(problem, (_, i, j) => problem.matrix[Math.min(i, j)][Math.max(i, j)]);
}

type MatrixEditor = (isSelected: (i: number, j: number) => boolean, mapEntry: EntryMapper) => Problem;

/**
 * Returns an editor that maps the entries matching `isSelected` and, in a symmetric matrix, their transposed entries.
 */
function createMatrixEditor(problem: Problem): MatrixEditor {
  const preservesSymmetry = shouldPreserveSymmetry(problem);
  return (isSelected, mapEntry) =>
    mapMatrix(problem, (entry, i, j) =>
      isSelected(i, j) || (preservesSymmetry && isSelected(j, i)) ? mapEntry(entry, i, j) : entry,
    );
}

/** Replaces blocks of decreasing size with the corresponding identity block, or zeroes their off-diagonal entries. */
export function* clearBlocks(problem: Problem): Iterable<Problem> {
  const { matrix } = problem;
  const n = matrix.length;
  const editEntries = createMatrixEditor(problem);
  for (let blockSize = n; blockSize >= Math.max(2, n / ROW_BY_ROW_SIZE_MAX); blockSize >>= 1) {
    for (let top = 0; top < n; top += blockSize) {
      for (let left = 0; left < n; left += blockSize) {
        const isZeroBlock = matrix
          .slice(top, top + blockSize)
          .every((row) => getVectorMaxAbs(row.slice(left, left + blockSize)) === 0);
        if (isZeroBlock) continue;
        const isInsideBlock = (i: number, j: number): boolean =>
          i >= top && i < top + blockSize && j >= left && j < left + blockSize;
        yield editEntries(isInsideBlock, (_, i, j) => Number(i === j));
        if (top === left) yield editEntries(isInsideBlock, (entry, i, j) => (i === j ? entry : 0));
      }
    }
  }
}

/**
 * The generic passes change one entry or all equal entries, so they cannot edit one symmetric pair among many equal
 * entries.
 */
export function* editSymmetricPairs(problem: Problem): Iterable<Problem> {
  const { matrix } = problem;
  if (!shouldPreserveSymmetry(problem)) return;
  const editEntries = createMatrixEditor(problem);
  const mappers = matrix.length > ROW_BY_ROW_SIZE_MAX ? [() => 0] : [() => 0, () => 1, ...ROUNDINGS];
  for (const row of createIndexRange(matrix.length)) {
    for (let column = row + 1; column < matrix.length; column++) {
      if (Object.is(matrix[row][column], 0)) continue;
      for (const mapEntry of mappers) yield editEntries((i, j) => i === row && j === column, mapEntry);
    }
  }
}
