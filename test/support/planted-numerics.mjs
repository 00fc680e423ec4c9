/** Bugs to inject into the reference engine. `n` is the minimum size that triggers each bug. */
import {
  computeEigenvalues,
  createEngineWithBugs,
  findPivotRow,
  getMaxAbs,
  REFERENCE_RULES,
  solveSystem,
  sortAscending,
} from "./planted-numerics-engine.mjs";

const matchesAllEntries = (matrix, predicate) =>
  matrix.every((row, i) => row.every((entry, j) => predicate(entry, i, j)));
const isBandedMatrix = (matrix, width) =>
  matchesAllEntries(matrix, (entry, i, j) => entry === 0 || Math.abs(i - j) <= width);
const isSymmetricMatrix = (matrix) => matchesAllEntries(matrix, (entry, i, j) => entry === matrix[j][i]);
const maskEntries = (matrix, isRetained) =>
  matrix.map((row, i) => row.map((entry, j) => (isRetained(i, j) ? entry : 0)));
const transposeMatrix = (matrix) => matrix.map((row, i) => row.map((_, j) => matrix[j][i]));
const isPermutation = (matrix) =>
  [...matrix, ...transposeMatrix(matrix)].every((row) => row.includes(1) && row.filter(Boolean).length === 1);
const UNPIVOTED = { ...REFERENCE_RULES, selectPivotRow: (_, k) => k };

function solveSystemOrDefault(matrix, rhs, fallback) {
  try {
    return solveSystem(matrix, rhs);
  } catch {
    return fallback;
  }
}

const defineSolveBug = (n, overrides) => ({ operation: "solve", n, ...overrides });
const defineEigenvalueBug = (n, overrides) => ({ operation: "eigenvalues", n, ...overrides });

export const PLANTED = {
  // Pivoting
  pivotsOnlyOnZero: defineSolveBug(2, {
    rules: { selectPivotRow: (a, k) => (a[k][k] === 0 ? findPivotRow(a, k) : k) },
  }),
  pivotsWithoutAbs: defineSolveBug(2, { rules: { selectPivotRow: (a, k) => findPivotRow(a, k, Number) } }),
  pivotMissesLastRow: defineSolveBug(2, {
    rules: { selectPivotRow: (a, k) => findPivotRow(a, k, Math.abs, a.length - 1) },
  }),
  lateSwapForgetsRhs: defineSolveBug(4, { rules: { shouldSwapRhs: (k) => k < 2 } }),
  // Thresholds
  absolutePivotThreshold: defineSolveBug(1, { rules: { isSingular: (pivot, unit) => Math.abs(pivot) * unit < 1e-13 } }),
  relativePivotThreshold: defineSolveBug(2, { rules: { isSingular: (pivot) => Math.abs(pivot) < 1e-10 } }),
  skipsSmallMultipliers: defineSolveBug(2, { rules: { shouldSkipRow: (factor) => Math.abs(factor) < 1e-11 } }),
  flushesSmallResults: defineSolveBug(1, {
    transformOutput: (x) => x.map((value) => (Math.abs(value) < 1e-14 ? 0 : value)),
  }),
  clampsLargeResults: defineSolveBug(1, {
    transformOutput: (x) => x.map((value) => (value > 2 ** 31 && value < 1e12 ? 2 ** 31 : value)),
  }),
  absoluteConvergence: defineEigenvalueBug(2, {
    rules: { isNegligible: (entry, unit) => Math.abs(entry) * unit < 1e-18 || REFERENCE_RULES.isNegligible(entry) },
  }),
  looseConvergence: defineEigenvalueBug(2, { rules: { isNegligible: (entry) => Math.abs(entry) < 1e-11 } }),
  squaresUnderflow: defineEigenvalueBug(2, {
    rules: { isNegligible: (entry, unit) => (entry * unit) ** 2 === 0 || REFERENCE_RULES.isNegligible(entry) },
  }),
  answersSingular: defineSolveBug(1, {
    runFastPath: ({ matrix, rhs }) =>
      solveSystemOrDefault(
        matrix,
        rhs,
        rhs.map(() => 0),
      ),
  }),
  // Fast paths
  triangularBySubdiagonal: defineSolveBug(3, {
    runFastPath: ({ matrix, rhs }) =>
      matrix.every((row, i) => !row[i - 1])
        ? solveSystem(
            maskEntries(matrix, (i, j) => i <= j),
            rhs,
          )
        : undefined,
  }),
  lowerTriangularTransposed: defineSolveBug(2, {
    runFastPath: ({ matrix, rhs }) =>
      matchesAllEntries(matrix, (entry, i, j) => j <= i || !entry)
        ? solveSystem(transposeMatrix(matrix), rhs)
        : undefined,
  }),
  tridiagonalUnpivoted: defineSolveBug(2, {
    runFastPath: ({ matrix, rhs }) => (isBandedMatrix(matrix, 1) ? solveSystem(matrix, rhs, UNPIVOTED) : undefined),
  }),
  symmetricUnpivoted: defineSolveBug(2, {
    runFastPath: ({ matrix, rhs }) => (isSymmetricMatrix(matrix) ? solveSystem(matrix, rhs, UNPIVOTED) : undefined),
  }),
  permutationNotInverted: defineSolveBug(3, {
    runFastPath: ({ matrix, rhs }) => (isPermutation(matrix) ? matrix.map((row) => rhs[row.indexOf(1)]) : undefined),
  }),
  diagonalDropsSign: defineSolveBug(1, {
    runFastPath: ({ matrix, rhs }) =>
      isBandedMatrix(matrix, 0) ? rhs.map((entry, i) => entry / Math.abs(matrix[i][i])) : undefined,
  }),
  zeroEndsColumn: defineSolveBug(3, { rules: { shouldStopAtRow: (factor) => factor === 0 } }),
  zeroFirstEntryIsZeroRhs: defineSolveBug(2, {
    runFastPath: ({ rhs }) => (rhs[0] === 0 ? rhs.map(() => 0) : undefined),
  }),
  echoesCloseExpected: defineSolveBug(1, {
    transformOutput: (x, { inputs: { expected } }) =>
      expected?.every((value, i) => Math.abs(value - x[i]) <= 1e-6 * Math.abs(value)) ? expected : x,
  }),
  equalDiagonalNotRotated: defineEigenvalueBug(2, { rules: { getSign: Math.sign } }),
  tridiagonalIgnoresCorner: defineEigenvalueBug(3, {
    runFastPath: ({ matrix }) =>
      matchesAllEntries(
        matrix,
        (entry, i, j) => !entry || Math.abs(i - j) <= 1 || Math.abs(i - j) === matrix.length - 1,
      )
        ? computeEigenvalues(maskEntries(matrix, (i, j) => Math.abs(i - j) <= 1))
        : undefined,
  }),
  refusesSlightAsymmetry: defineEigenvalueBug(2, {
    runFastPath({ matrix }) {
      if (!isSymmetricMatrix(matrix)) throw new Error("not symmetric");
    },
  }),
  // Size-specific bugs
  wrongAtSize37: defineSolveBug(37, { transformOutput: (x) => (x.length === 37 ? x.with(36, x[36] * (1 + 1e-6)) : x) }),
  wrongAtSize7: defineSolveBug(7, { transformOutput: (x) => (x.length === 7 ? x.with(3, x[4]) : x) }),
  remainderOfBlockLost: defineSolveBug(17, {
    transformOutput: (x) => (x.length > 16 && x.length % 16 === 1 ? x.with(-1, 0) : x),
  }),
  wrongAtSize64: defineEigenvalueBug(64, {
    transformOutput: (values) => (values.length === 64 ? values.with(63, values[62]) : values),
  }),
  quadraticFormulaCancels: defineEigenvalueBug(2, {
    runFastPath({ matrix }) {
      if (matrix.length !== 2 || getMaxAbs(matrix) < 1e-100) return undefined;
      const [[a, b], [, d]] = matrix;
      const root = Math.sqrt(Math.max(0, (a + d) ** 2 - 4 * (a * d - b * b)));
      return [(a + d - root) / 2, (a + d + root) / 2];
    },
  }),
  // Precision loss
  singlePrecisionMultipliers: defineSolveBug(2, { rules: { adjustMultiplier: Math.fround } }),
  thirteenDigits: defineSolveBug(1, { transformOutput: (x) => x.map((value) => Number(value.toPrecision(13))) }),
  singlePrecisionEigenvalues: defineEigenvalueBug(1, { transformOutput: (values) => values.map(Math.fround) }),
  tenDecimals: defineEigenvalueBug(1, {
    transformOutput: (values) => values.map((value) => Number(value.toFixed(10))),
  }),
  // Ordering and signs
  sortsAsText: defineEigenvalueBug(2, { rules: { sortValues: (values) => values.toSorted() } }),
  sortsByMagnitude: defineEigenvalueBug(2, {
    rules: { sortValues: (values) => values.toSorted((x, y) => Math.abs(x) - Math.abs(y)) },
  }),
  dropsRepeatedEigenvalues: defineEigenvalueBug(2, { transformOutput: (values) => [...new Set(values)] }),
  singularValuesInstead: defineEigenvalueBug(1, { transformOutput: (values) => sortAscending(values.map(Math.abs)) }),
};

export function createPlantedEngine(...names) {
  return createEngineWithBugs(...names.map((name) => PLANTED[name]));
}
