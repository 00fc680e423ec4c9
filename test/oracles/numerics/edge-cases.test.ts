import { expect, test } from "vitest";
import { getErrorBound } from "../../../oracles/numerics/index.ts";
import { computeExactSolution, toIntegerSystem } from "../../../oracles/numerics/solve/exact.ts";
import { factorizeLu } from "../../../oracles/numerics/solve/factors.ts";
import { detectPivotGrowth } from "../../../oracles/numerics/solve/stability.ts";
import { LinearSystem } from "../../../oracles/numerics/solve/system.ts";
import { checkSolve, checkSpectrum } from "./checks.ts";
import {
  createArray,
  createDiagonalMatrix,
  createSolveRequest,
  EPS,
  evaluateValues,
  fromRows,
  MIN_SUBNORMAL,
} from "./requests.ts";

test("solves a system of maximum size exactly", () => {
  const system = toIntegerSystem(
    createDiagonalMatrix(...createArray(64, () => 1)),
    createArray(64, (i) => i % 3),
  );
  expect(computeExactSolution(system)).toEqual({
    values: createArray(64, (i) => i % 3),
    radii: createArray(64, () => 0),
  });
});

test("searches for a pivot through the last row and detects a zero pivot in the last step", () => {
  checkSolve(fromRows([0, 0, 3], [0, 5, 1], [7, 1, 1]), [1, 2, 3]);
  expect(factorizeLu(Float64Array.of(2, 4, 1, 2), new Int32Array(2), 2)).toBe(false);
});

test("factors a separate power of two out of each row", () => {
  expect(toIntegerSystem(fromRows([1, 3], [8, 24]), [1, 8]).shifts).toEqual([0, 0, 0, 0, 0, 0]);
});

test("uses the exact symmetric part when it is not representable in doubles", () => {
  checkSpectrum(fromRows([0, 1], [1 + EPS, 0]));
});

test("measures pivot growth relative to the largest entry at any index", () => {
  expect(detectPivotGrowth(fromRows([0.5, 0, 1], [-0.5, 1, 1], [-0.5, -1, 1]), [1, 1, 1], [0, 0, 1])).toBe(4);
});

test("does not classify a nonsingular system as singular when verification in doubles fails", () => {
  // The solution is (-1, 1), and κ is 4 / eps.
  expect(getErrorBound(new LinearSystem(fromRows([1, 1], [1, 1 + EPS]), [0, EPS]))).toBeCloseTo(2 * 72 * 4, 8);
  expect(evaluateValues(createSolveRequest([[MIN_SUBNORMAL]], [1]), [1]).getExplanation()).toMatch(
    /^The error of the solution is/,
  );
});
