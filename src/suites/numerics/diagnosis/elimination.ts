/** Traces Gaussian elimination with partial pivoting. */
import { getMatrixMaxAbs } from "../../../../generators/numerics/matrices.ts";
import { createIndexRange, type Problem } from "../../../../generators/numerics/problem.ts";

/** The elimination of one column. */
export interface EliminationStep {
  /** Original index of the pivot row. */
  readonly row: number;
  readonly pivot: number;
  /** Multipliers of the rows below the pivot, in their order after the swap. Empty if the pivot is zero. */
  readonly multipliers: readonly number[];
}

export function traceElimination({ matrix }: Problem): EliminationStep[] {
  const remainingRows = matrix.map((entries, row) => ({ row, entries: [...entries] }));
  return createIndexRange(matrix.length).map((k) => {
    const magnitudes = remainingRows.map(({ entries }) => Math.abs(entries[k]));
    const pivotIndex = magnitudes.indexOf(Math.max(...magnitudes));
    const { row, entries: pivotRow } = remainingRows[pivotIndex];
    // Swap rows as engines do, because the order of the remaining rows breaks ties.
    remainingRows[pivotIndex] = remainingRows[0];
    remainingRows.shift();
    const multipliers = pivotRow[k] === 0 ? [] : remainingRows.map(({ entries }) => entries[k] / pivotRow[k]);
    for (const [index, multiplier] of multipliers.entries()) {
      const { entries } = remainingRows[index];
      for (let j = k + 1; j < pivotRow.length; j++) entries[j] -= multiplier * pivotRow[j];
    }
    return { row, pivot: pivotRow[k], multipliers };
  });
}

/**
 * Returns the minimum pivot magnitude divided by the maximum entry magnitude, which approximates the reciprocal
 * condition number. Returns 1 for eigenvalue problems.
 */
export function getPivotRatio(problem: Problem): number {
  if (!problem.rhs) return 1;
  return (
    Math.min(...traceElimination(problem).map(({ pivot }) => Math.abs(pivot))) / getMatrixMaxAbs(problem.matrix) || 0
  );
}
