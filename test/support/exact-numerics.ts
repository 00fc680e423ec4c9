/** Exact BigInt linear algebra, using simple, slow algorithms that are independent of the oracle. */
import type { Matrix, Vector } from "../../src/contracts/numerics.ts";

/** The number 1 in units of `Number.MIN_VALUE`. */
const ONE = 1n << 1074n;

/** Converts a finite `value` to an integer multiple of `Number.MIN_VALUE` by decoding its bits. */
export function toSubnormalUnits(value: number): bigint {
  const [bits] = new BigUint64Array(new Float64Array([Math.abs(value)]).buffer);
  const exponent = bits >> 52n;
  const fraction = bits & ((1n << 52n) - 1n);
  const magnitude = exponent === 0n ? fraction : (fraction | (1n << 52n)) << (exponent - 1n);
  return value < 0 ? -magnitude : magnitude;
}

function getMagnitude(integer: bigint): bigint {
  return integer < 0n ? -integer : integer;
}

/** Divides by the common power of two, which preserves solutions and signs. */
function removeCommonPowerOfTwo(rows: bigint[][]): bigint[][] {
  const combinedBits = rows.flat().reduce((bits, entry) => bits | entry, 0n);
  return combinedBits === 0n ? rows : rows.map((row) => row.map((entry) => entry / (combinedBits & -combinedBits)));
}

/** Runs one step of Bareiss elimination. Every division is exact. */
function eliminateColumn(rows: bigint[][], k: number, previousPivot: bigint): void {
  const pivotRow = rows[k];
  for (const row of rows.slice(k + 1)) {
    for (let j = k + 1; j < pivotRow.length; j++)
      row[j] = (row[j] * pivotRow[k] - row[k] * pivotRow[j]) / previousPivot;
  }
}

export interface Fractions {
  readonly numerators: readonly bigint[];
  readonly denominator: bigint;
}

/** Solves `matrix` x = `rhs` in exact arithmetic. Returns undefined if `matrix` is singular. */
export function solveExactly(matrix: Matrix, rhs: Vector): Fractions | undefined {
  const n = rhs.length;
  const rows = removeCommonPowerOfTwo(matrix.map((row, i) => [...row, rhs[i]].map(toSubnormalUnits)));
  let denominator = 1n;
  for (let k = 0; k < n; k++) {
    const pivotIndex = rows.findIndex((row, i) => i >= k && row[k] !== 0n);
    if (pivotIndex === -1) return undefined;
    [rows[k], rows[pivotIndex]] = [rows[pivotIndex], rows[k]];
    eliminateColumn(rows, k, denominator);
    denominator = rows[k][k];
  }
  const numerators = rhs.map(() => 0n);
  for (let i = n - 1; i >= 0; i--) {
    numerators[i] =
      numerators.reduce((remainder, x, j) => remainder - rows[i][j] * x, rows[i][n] * denominator) / rows[i][i];
  }
  return { numerators, denominator };
}

export function enclosesEntry(
  { numerators, denominator }: Fractions,
  i: number,
  value: number,
  radius: number,
): boolean {
  return (
    getMagnitude(numerators[i] * ONE - toSubnormalUnits(value) * denominator) <=
    toSubnormalUnits(radius) * getMagnitude(denominator)
  );
}

/** Adds `sign` times row and column `from` to row and column `to`, which preserves the inertia. */
function addRowAndColumn(rows: bigint[][], from: number, to: number, sign: bigint): void {
  rows[to] = rows[to].map((entry, j) => entry + sign * rows[from][j]);
  for (const row of rows) row[to] += sign * row[from];
}

/** By Sylvester's law of inertia, the count equals the number of negative pivots in a symmetric elimination. */
function countNegativeEigenvalues(symmetric: bigint[][]): number {
  const rows = removeCommonPowerOfTwo(symmetric);
  let count = 0;
  let previousPivot = 1n;
  for (let k = 0; k < rows.length; k++) {
    const nonzeroIndex = rows[k].findIndex((entry, j) => j >= k && entry !== 0n);
    if (nonzeroIndex === -1) continue;
    if (nonzeroIndex > k)
      addRowAndColumn(
        rows,
        nonzeroIndex,
        k,
        2n * rows[k][nonzeroIndex] + rows[nonzeroIndex][nonzeroIndex] === 0n ? -1n : 1n,
      );
    if (rows[k][k] < 0n !== previousPivot < 0n) count++;
    eliminateColumn(rows, k, previousPivot);
    previousPivot = rows[k][k];
  }
  return count;
}

/**
 * Returns true if eigenvalue `k` (in ascending order) of the symmetric part of `matrix` is within `radius` of `value`.
 */
export function enclosesEigenvalue(matrix: Matrix, k: number, value: number, radius: number): boolean {
  const doubled = matrix.map((row, i) =>
    row.map((entry, j) => toSubnormalUnits(entry) + toSubnormalUnits(matrix[j][i])),
  );
  const countOutsideEndpoint = (side: bigint): number => {
    const endpoint = toSubnormalUnits(value) + side * toSubnormalUnits(radius);
    return countNegativeEigenvalues(
      doubled.map((row, i) => row.map((entry, j) => side * ((i === j ? 2n * endpoint : 0n) - entry))),
    );
  };
  return countOutsideEndpoint(-1n) <= k && countOutsideEndpoint(1n) <= matrix.length - 1 - k;
}
