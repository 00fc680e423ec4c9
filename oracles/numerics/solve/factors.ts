/** Gaussian elimination with partial pivoting, and bounds on the inverses of its factors. */
import { getMaxNorm, ROUND_UP_FACTOR, UNIT_ROUNDOFF } from "../doubles.ts";
import { createScratchMatrix, createScratchVector, swapEntries } from "../scratch.ts";

/** Added to each entry of a bound. It exceeds all underflow errors and avoids slow subnormal arithmetic. */
export const UNDERFLOW_MARGIN = 2 ** -400;

const inverses = createScratchMatrix();
const defects = createScratchVector();

/** Bounds the relative error of n + 2 roundings. */
export function getGamma(n: number): number {
  return (n + 2) * UNIT_ROUNDOFF * ROUND_UP_FACTOR;
}

/**
 * Overwrites `lu` with L (unit diagonal, not stored) and U. Step k swaps rows k and `pivots[k]`. Returns false if a
 * pivot is zero.
 */
export function factorizeLu(lu: Float64Array, pivots: Int32Array, n: number): boolean {
  let isNonsingular = true;
  for (let k = 0; k < n; k++) {
    let pivotRow = k;
    for (let i = k + 1; i < n; i++) if (Math.abs(lu[i * n + k]) > Math.abs(lu[pivotRow * n + k])) pivotRow = i;
    pivots[k] = pivotRow;
    swapEntries(lu, n, k * n, pivotRow * n);
    if (lu[k * n + k] === 0) isNonsingular = false;
    else eliminateColumn(lu, n, k);
  }
  return isNonsingular;
}

/** Overwrites x with P x. */
export function applyPermutation(x: Float64Array, pivots: Int32Array, n: number): void {
  for (let k = 0; k < n; k++) {
    const previous = x[k];
    x[k] = x[pivots[k]];
    x[pivots[k]] = previous;
  }
}

/** Eliminates column `k` below the diagonal and stores the multipliers in it. */
export function eliminateColumn(lu: Float64Array, n: number, k: number): void {
  const pivotOffset = k * n;
  const pivot = lu[pivotOffset + k];
  let row = pivotOffset + n;
  // Processing two rows per iteration halves the reads of the pivot row.
  for (; row + n < n * n; row += 2 * n) {
    const next = row + n;
    const first = lu[row + k] / pivot;
    const second = lu[next + k] / pivot;
    lu[row + k] = first;
    lu[next + k] = second;
    if (first === 0 && second === 0) continue;
    for (let j = k + 1; j < n; j++) {
      const entry = lu[pivotOffset + j];
      lu[row + j] -= first * entry;
      lu[next + j] -= second * entry;
    }
  }
  if (row === n * n) return;
  lu[row + k] /= pivot;
  for (let j = k + 1; j < n; j++) lu[row + j] -= lu[row + k] * lu[pivotOffset + j];
}

/** Overwrites x with the solution of L U y = x. */
export function solveFactoredSystem(lu: Float64Array, x: Float64Array, n: number): void {
  for (let i = 1; i < n; i++) {
    let sum = x[i];
    for (let j = 0; j < i; j++) sum -= lu[i * n + j] * x[j];
    x[i] = sum;
  }
  for (let i = n - 1; i >= 0; i--) {
    let sum = x[i];
    for (let j = i + 1; j < n; j++) sum -= lu[i * n + j] * x[j];
    x[i] = sum / lu[i * n + i];
  }
}

/** Overwrites x with |L| x. */
function multiplyByAbsLower(lu: Float64Array, x: Float64Array, n: number): void {
  for (let i = n - 1; i >= 0; i--) {
    let sum = x[i] + UNDERFLOW_MARGIN;
    for (let j = 0; j < i; j++) sum += Math.abs(lu[i * n + j]) * x[j];
    x[i] = sum;
  }
}

/** Overwrites x with |U| x. */
function multiplyByAbsUpper(lu: Float64Array, x: Float64Array, n: number): void {
  for (let i = 0; i < n; i++) {
    let sum = UNDERFLOW_MARGIN;
    for (let j = i; j < n; j++) sum += Math.abs(lu[i * n + j]) * x[j];
    x[i] = sum;
  }
}

/** Overwrites x with |L| |U| x. */
export function multiplyByAbsFactors(lu: Float64Array, x: Float64Array, n: number): void {
  multiplyByAbsUpper(lu, x, n);
  multiplyByAbsLower(lu, x, n);
}

/** Writes gamma |L| |U| 1, which bounds the row sums of |L U - P A|. */
function boundBackwardError(lu: Float64Array, bound: Float64Array, n: number): void {
  const gamma = getGamma(n);
  for (let i = 0; i < n; i++) bound[i] = gamma;
  multiplyByAbsFactors(lu, bound, n);
}

/**
 * Writes a bound on the sensitivity |inv(U)| |inv(L)| gamma |L| |U| 1 to `bound` and returns its maximum entry. Assumes
 * no cancellation, which takes O(n^2) time but overestimates exponentially in `n`.
 */
export function computeFastSensitivityBound(lu: Float64Array, bound: Float64Array, n: number): number {
  boundBackwardError(lu, bound, n);
  for (let i = 1; i < n; i++) {
    let sum = bound[i];
    for (let j = 0; j < i; j++) sum += Math.abs(lu[i * n + j]) * bound[j];
    bound[i] = sum;
  }
  for (let i = n - 1; i >= 0; i--) {
    let sum = bound[i];
    for (let j = i + 1; j < n; j++) sum += Math.abs(lu[i * n + j]) * bound[j];
    bound[i] = sum / Math.abs(lu[i * n + i]);
  }
  return getMaxNorm(bound, n);
}

/**
 * Writes both inverses to `inverses`, in the layout of `lu`. Each row x solves x T = e, so |X T - I| <= gamma |X| |T|.
 */
function invertFactors(lu: Float64Array, n: number): void {
  for (let i = 0; i < n; i++) {
    const row = i * n;
    for (let j = 0; j < i; j++) {
      const column = i - 1 - j;
      let sum = -lu[row + column];
      for (let k = column + 1, offset = k * n + column; k < i; k++, offset += n) sum -= inverses[row + k] * lu[offset];
      inverses[row + column] = sum;
    }
    for (let j = i; j < n; j++) {
      let sum = j === i ? 1 : 0;
      for (let k = i, offset = row + j; k < j; k++, offset += n) sum -= inverses[row + k] * lu[offset];
      inverses[row + j] = sum / lu[j * n + j];
    }
  }
}

/** Overwrites `bound` with an upper bound on |inv(T)| `bound`, where T is the factor applied by `multiplyByFactor`. */
function multiplyByAbsInverse(
  multiplyByFactor: typeof multiplyByAbsLower,
  lu: Float64Array,
  bound: Float64Array,
  n: number,
): void {
  defects.fill(getGamma(n), 0, n);
  multiplyByFactor(lu, defects, n);
  multiplyByFactor(inverses, defects, n);
  const defect = getMaxNorm(defects, n);
  multiplyByFactor(inverses, bound, n);
  const correctionBound = defect <= 1 / 2 ? getMaxNorm(bound, n) / (1 - defect) : Number.POSITIVE_INFINITY;
  for (let i = 0; i < n; i++) bound[i] += defects[i] * correctionBound;
}

/** Bounds the sensitivity using computed inverses (after Oishi and Rump), which doubles the cost of the solve. */
export function computeTightSensitivityBound(lu: Float64Array, bound: Float64Array, n: number): number {
  invertFactors(lu, n);
  boundBackwardError(lu, bound, n);
  multiplyByAbsInverse(multiplyByAbsLower, lu, bound, n);
  multiplyByAbsInverse(multiplyByAbsUpper, lu, bound, n);
  return getMaxNorm(bound, n);
}
