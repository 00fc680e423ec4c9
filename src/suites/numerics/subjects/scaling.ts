/** Workarounds for libraries that are correct only near unit scale. Scaling by a power of two is exact. */
import { createPowerOfTwoScaler, getMatrixMaxAbs, getVectorMaxAbs } from "../../../../generators/numerics/matrices.ts";
import type { Compute, Workaround } from "./library.ts";

/** An entry with this ratio to the maximum cannot affect any result, but its square does not underflow. */
const NEGLIGIBLE_RATIO = 2 ** -200;

/**
 * Wraps `compute` to scale the maximum magnitude up to about 2^`exponent` and flush entries below `flushRatio` times
 * that maximum to zero.
 */
export function addScaling<Api>(compute: Compute<Api>, exponent: number, flushRatio = 0): Compute<Api> {
  const getShift = (maxMagnitude: number): number =>
    maxMagnitude === 0 ? 0 : Math.max(0, exponent - Math.round(Math.log2(maxMagnitude)));
  function scaleRow(row: number[], maxMagnitude: number): number[] {
    const scaleEntry = createPowerOfTwoScaler(getShift(maxMagnitude));
    return row.map(scaleEntry).map((entry) => (Math.abs(entry) < flushRatio * scaleEntry(maxMagnitude) ? 0 : entry));
  }
  return (api, matrix, rhs) => {
    const [matrixMax, rhsMax] = [getMatrixMaxAbs(matrix), getVectorMaxAbs(rhs ?? [])];
    const values = compute(
      api,
      matrix.map((row) => scaleRow(row, matrixMax)),
      rhs && scaleRow(rhs, rhsMax),
    );
    return values.map(createPowerOfTwoScaler(rhs ? getShift(matrixMax) - getShift(rhsMax) : -getShift(matrixMax)));
  };
}

export function createUnderflowWorkaround<Api>(): Workaround<Api> {
  return { cause: "underflow", wrapCompute: (compute) => addScaling(compute, 0, NEGLIGIBLE_RATIO) };
}
