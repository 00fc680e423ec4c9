/** Scratch buffers are allocated once and reused, because allocation costs more than evaluating a small case. */
import { type Matrix, SIZE_MAX } from "../../src/contracts/numerics.ts";
import { getExponent, getMaxAbs, scaleByPowerOfTwo } from "./doubles.ts";

export function createScratchVector(): Float64Array {
  return new Float64Array(SIZE_MAX);
}

/** Entry (i, j) of a matrix of size n is stored at `i * n + j`. */
export function createScratchMatrix(): Float64Array {
  return new Float64Array(SIZE_MAX * SIZE_MAX);
}

/**
 * Writes `matrix` / 2^e to `target` and returns e. The maximum magnitude is then from 1 to 2, unless all entries are
 * zero.
 */
export function loadNormalizedMatrix(matrix: Matrix, target: Float64Array): number {
  const n = matrix.length;
  let maxMagnitude = 0;
  for (let i = 0; i < n; i++) maxMagnitude = Math.max(maxMagnitude, getMaxAbs(matrix[i]));
  const exponent = getExponent(maxMagnitude);
  // Scaled in two steps because 2^1074 is not representable.
  const first = scaleByPowerOfTwo(1, -exponent >> 1);
  const second = scaleByPowerOfTwo(1, -exponent - (-exponent >> 1));
  for (let i = 0; i < n; i++) {
    const row = matrix[i];
    for (let j = 0; j < n; j++) target[i * n + j] = row[j] * first * second;
  }
  return exponent;
}

/** Returns the maximum absolute row sum, or the maximum absolute column sum if the strides are swapped. */
export function getMaxAbsSum(matrix: Float64Array, n: number, lineStride = n, entryStride = 1): number {
  let maxSum = 0;
  for (let i = 0; i < n; i++) {
    let sum = 0;
    for (let j = 0; j < n; j++) sum += Math.abs(matrix[i * lineStride + j * entryStride]);
    maxSum = Math.max(maxSum, sum);
  }
  return maxSum;
}

/** Swaps the `n` entries starting at `first` and `second`: rows if `stride` is 1, columns if it is `n`. */
export function swapEntries(matrix: Float64Array, n: number, first: number, second: number, stride = 1): void {
  if (first === second) return;
  for (let offset = 0; offset < n * stride; offset += stride) {
    const previous = matrix[first + offset];
    matrix[first + offset] = matrix[second + offset];
    matrix[second + offset] = previous;
  }
}
