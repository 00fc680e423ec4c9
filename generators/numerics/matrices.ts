/** Matrix helpers for generating, transforming and shrinking cases. */
import { MAGNITUDE_MAX, type Matrix } from "../../src/contracts/numerics.ts";

export function createVector(n: number, getEntry: (index: number) => number): number[] {
  const vector: number[] = [];
  for (let index = 0; index < n; index++) vector.push(getEntry(index));
  return vector;
}

export function createMatrix(n: number, getEntry: (row: number, column: number) => number): number[][] {
  const matrix: number[][] = [];
  for (let row = 0; row < n; row++) {
    const entries: number[] = [];
    for (let column = 0; column < n; column++) entries.push(getEntry(row, column));
    matrix.push(entries);
  }
  return matrix;
}

export function getVectorMaxAbs(vector: readonly number[]): number {
  let maxMagnitude = 0;
  for (let index = 0; index < vector.length; index++) maxMagnitude = Math.max(maxMagnitude, Math.abs(vector[index]));
  return maxMagnitude;
}

export function getMatrixMaxAbs(matrix: Matrix): number {
  let maxMagnitude = 0;
  for (const row of matrix) maxMagnitude = Math.max(maxMagnitude, getVectorMaxAbs(row));
  return maxMagnitude;
}

export function computeDotProduct(left: readonly number[], right: readonly number[]): number {
  let sum = 0;
  for (let index = 0; index < left.length; index++) sum += left[index] * right[index];
  return sum;
}

export function isSymmetric(matrix: Matrix): boolean {
  return matrix.every((entries, row) => entries.every((entry, column) => entry === matrix[column][row]));
}

/** Copies the upper triangle of `matrix` to its lower triangle, in place. */
export function mirrorUpperTriangle(matrix: number[][]): number[][] {
  for (let row = 1; row < matrix.length; row++) {
    for (let column = 0; column < row; column++) matrix[row][column] = matrix[column][row];
  }
  return matrix;
}

/** Returns a power of two, at most 1, that scales `magnitude` into the contract's range without rounding. */
export function getRangeScaleFactor(magnitude: number): number {
  return magnitude <= MAGNITUDE_MAX ? 1 : 2 ** -Math.ceil(Math.log2(magnitude / MAGNITUDE_MAX) + 1e-9);
}

export function clampValueToRange(value: number): number {
  return Math.max(-MAGNITUDE_MAX, Math.min(MAGNITUDE_MAX, value));
}

/** Returns a function that multiplies by 2^`exponent`, in three steps because that power may not be representable. */
export function createPowerOfTwoScaler(exponent: number): (value: number) => number {
  const third = Math.trunc(exponent / 3);
  const [factor, lastFactor] = [2 ** third, 2 ** (exponent - 2 * third)];
  return (value) => value * factor * factor * lastFactor;
}
