/** Defines a standard test matrix by its entry at row `i` and column `j`, for size `n`. */
type EntryFormula = (i: number, j: number, n: number) => number;

function computeBinomial(n: number, k: number): number {
  let product = 1;
  for (let index = 1; index <= k; index++) product = (product * (n - k + index)) / index;
  return product;
}

function getParitySign(bits: number): number {
  return bits === 0 ? 1 : -getParitySign(bits & (bits - 1));
}

function getTridiagonalEntry(i: number, j: number, diagonal: number, offDiagonal: number): number {
  if (i === j) return diagonal;
  return Math.abs(i - j) === 1 ? offDiagonal : 0;
}

const KAHAN_ANGLE = 1.2;

const SYMMETRIC_FORMULAS = {
  hilbert: (i, j) => 1 / (i + j + 1),
  pascal: (i, j) => computeBinomial(i + j, Math.min(i, j)),
  lehmer: (i, j) => (Math.min(i, j) + 1) / (Math.max(i, j) + 1),
  minij: (i, j) => Math.min(i, j) + 1,
  moler: (i, j) => (i === j ? i + 1 : Math.min(i, j) - 1),
  fiedler: (i, j) => Math.abs(i - j),
  hadamard: (i, j) => getParitySign(i & j),
  secondDifference: (i, j) => getTridiagonalEntry(i, j, 2, -1),
  wilkinson: (i, j, n) => getTridiagonalEntry(i, j, Math.abs(i - (n - 1) / 2), 1),
  clement: (i, j, n) => getTridiagonalEntry(i, j, 0, Math.sqrt(Math.max(i, j) * (n - Math.max(i, j)))),
} satisfies Record<string, EntryFormula>;

const GENERAL_FORMULAS = {
  vandermonde: (i, j, n) => ((i + 1) / n) ** j,
  cauchy: (i, j) => 1 / (i - j + 0.5),
  lotkin: (i, j) => (i === 0 ? 1 : 1 / (i + j + 1)),
  frank: (i, j, n) => (j < i - 1 ? 0 : n - Math.max(i, j)),
  kahan: (i, j) => (j < i ? 0 : Math.sin(KAHAN_ANGLE) ** i * (i === j ? 1 : -Math.cos(KAHAN_ANGLE))),
  grcar: (i, j) => (j === i - 1 ? -1 : Number(j >= i && j <= i + 3)),
  pivotGrowth: (i, j, n) => (j < i ? -1 : Number(i === j || j === n - 1)),
} satisfies Record<string, EntryFormula>;

export const SYMMETRIC_TEST_MATRICES: readonly EntryFormula[] = Object.values(SYMMETRIC_FORMULAS);
export const TEST_MATRICES: readonly EntryFormula[] = [...SYMMETRIC_TEST_MATRICES, ...Object.values(GENERAL_FORMULAS)];
