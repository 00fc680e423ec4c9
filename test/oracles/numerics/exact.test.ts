import { expect, test } from "vitest";
import { computeExactSolution, isSingular, toIntegerSystem } from "../../../oracles/numerics/solve/exact.ts";
import {
  computeCramerResidues,
  getModularInverse,
  getPrime,
  reduceModulo,
} from "../../../oracles/numerics/solve/modular.ts";
import { LinearSystem } from "../../../oracles/numerics/solve/system.ts";
import { checkSolve } from "./checks.ts";
import {
  createArray,
  createDiagonalMatrix,
  createSquareMatrix,
  EPS,
  fromRows,
  MIN_SUBNORMAL,
  scaleMatrix,
  WELL_CONDITIONED,
} from "./requests.ts";

/** The largest primes below 2^23. */
const PRIMES = [15, 21, 27, 37, 61, 69, 135, 147, 157, 159].map((gap) => 2 ** 23 - gap);
const solveSystem = (matrix, rhs) => computeExactSolution(toIntegerSystem(matrix, rhs));
/** Sylvester's construction, whose determinant equals Hadamard's bound. */
const createHadamardMatrix = (n) =>
  createSquareMatrix(n, (i, j) => (-1) ** ((i & j).toString(2).split("1").length - 1));

test("returns consecutive primes in descending order from 2^23", () => {
  expect(createArray(10, getPrime)).toEqual(PRIMES);
});

test("computes residues and inverses that match BigInt arithmetic", () => {
  const prime = BigInt(PRIMES[0]);
  for (const integer of [1, -1, 2, 4194297, -4194297, 2 ** 52 + 1, -(3 ** 33)]) {
    const residue = reduceModulo(integer, PRIMES[0]);
    expect((BigInt(integer) - BigInt(residue)) % prime).toBe(0n);
    expect(Math.abs(residue)).toBeLessThanOrEqual(PRIMES[0] / 2);
    expect((BigInt(getModularInverse(residue, PRIMES[0])) * BigInt(integer) - 1n) % prime).toBe(0n);
  }
});

test("preserves the signs of Cramer's determinants across row swaps", () => {
  const result = new Float64Array(4);
  // The determinant is 5, and the solution is (1, -2, 3).
  expect(computeCramerResidues(Float64Array.of(0, 2, 1, -1, 3, 0, 1, 6, 1, 1, 0, -1), 3, 101, result)).toBe(true);
  expect([...result]).toEqual([5, -10, 15, 5]);
  expect(computeCramerResidues(Float64Array.of(0, 2, 4, 3, 0, 3), 2, 101, result)).toBe(true);
  expect([...result.slice(0, 3)]).toEqual([-6, -12, -6]);
  expect(computeCramerResidues(Float64Array.of(1, 2, 0, 3, 107, 0), 2, 101, result)).toBe(false);
});

test("scales a system to integers by minimal powers of two", () => {
  // The extracted factors are 1/8 for the right-hand side, 1/2 and 1 for the rows, and 4 for the second column.
  expect(toIntegerSystem(fromRows([1.5, -10], [0, 8]), [0.25, 0.375])).toMatchObject({
    mantissas: [3, -5, 1, 0, 1, 3],
    shifts: [0, 0, 2, 0, 1, 0],
    columnShifts: [0, 2, -3],
  });
  expect(toIntegerSystem([[1 + EPS]], [1 + 2 ** -20]).mantissas).toEqual([2 ** 52 + 1, 2 ** 20 + 1]);
});

test("uses enough primes for twice Hadamard's row or column bound, with at most one extra", () => {
  const odd = 2 ** 40 - 1;
  const wideRow = createSquareMatrix(4, (i) => (i === 0 ? odd : 1));
  const wideColumn = createSquareMatrix(4, (_, j) => (j === 0 ? odd : 1));
  for (const [matrix, bits] of fromRows(
    [wideRow, 44],
    [wideColumn, 44],
    [createHadamardMatrix(16), 32],
    [scaleMatrix(odd, createHadamardMatrix(4)), 164],
  )) {
    const { primeCount } = toIntegerSystem(
      matrix,
      createArray(matrix.length, () => 1),
    );
    expect([0, 1]).toContain(primeCount - Math.ceil((bits + 1) / 23));
  }
});

test.each([3, 11, 21, 22, 23, 34])("computes an exact determinant at Hadamard's bound with %i-bit entries", (bits) => {
  for (const n of [1, 2, 4])
    checkSolve(
      scaleMatrix(2 ** bits - 1, createHadamardMatrix(n)),
      createArray(n, (i) => 2 ** bits - 3 - 2 * i),
    );
});

test("does not treat a determinant divisible by all primes except the last as zero", () => {
  const matrix = fromRows([PRIMES[0], 0, 0], [1, PRIMES[1], 0], [1, 1, PRIMES[2]]);
  expect(isSingular(toIntegerSystem(matrix, [1, 1, 1]))).toBe(false);
  checkSolve(matrix, [1, 1, 1]);
  checkSolve(createDiagonalMatrix(PRIMES[1], 3), [1, 1]);
});

test("returns a zero radius only for a representable solution", () => {
  expect(solveSystem(createDiagonalMatrix(4, 3, 2, 5), [-1, 0, 6 * MIN_SUBNORMAL, 5 * 2 ** 30])).toEqual({
    values: [-0.25, 0, 3 * MIN_SUBNORMAL, 2 ** 30],
    radii: [0, 0, 0, 0],
  });
  expect(solveSystem([[MIN_SUBNORMAL]], [-1])).toEqual({ values: [-Infinity], radii: [0] });
  checkSolve([[2]], [3 * MIN_SUBNORMAL]);
  // 1 + 2^-200 / 3 is inexact only in the remainder, and 1 - 2^-60 only in the quotient.
  checkSolve(fromRows([3, -1], [0, 1]), [3, 2 ** -200]);
  checkSolve(fromRows([1, 1], [0, 1]), [1, 2 ** -60]);
  checkSolve(fromRows([1, 1], [0, 2 ** -300]), [1, 3]);
});

test("treats an exact solve as cheap if n^2 * primeCount is at most 100,000", () => {
  const createWideRangeSystem = (n) =>
    new LinearSystem(
      createSquareMatrix(n, (i, j) => (i === j ? 1 : MIN_SUBNORMAL)),
      createArray(n, () => 1),
    );
  // Each row spans 1075 bits, which takes 47 primes: 81,000 in all for 12 rows, and 103,000 for 13.
  expect(
    [createWideRangeSystem(12), createWideRangeSystem(13), new LinearSystem(WELL_CONDITIONED, [1, 1])].map(
      (system) => system.isExactCheap,
    ),
  ).toEqual([true, false, true]);
});
