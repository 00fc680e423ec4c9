/**
 * A reference engine (Gaussian elimination and Jacobi rotations) whose decisions can be overridden by injected bugs.
 */
import { createResponse } from "./numerics-engine.mjs";

const EPS = Number.EPSILON;
/** Partial pivoting is unstable on a few matrices. Above this growth factor, the engine also pivots on columns. */
const GROWTH_MAX = 8;

export function getMaxAbs(values) {
  return values.reduce((max, value) => Math.max(max, Array.isArray(value) ? getMaxAbs(value) : Math.abs(value)), 0);
}

export function sortAscending(values) {
  return values.toSorted((left, right) => left - right);
}

function getMaxExponent(values) {
  return Math.round(Math.log2(getMaxAbs(values) || 1));
}

/** Scales in two steps because 2^`exponent` may not be representable. */
function scaleByPowerOfTwo(value, exponent) {
  const half = Math.trunc(exponent / 2);
  return value * 2 ** half * 2 ** (exponent - half);
}

export function findPivotRow(a, k, getMagnitude = Math.abs, end = a.length) {
  let pivotIndex = k;
  for (let i = k + 1; i < end; i++) if (getMagnitude(a[i][k]) > getMagnitude(a[pivotIndex][k])) pivotIndex = i;
  return pivotIndex;
}

/** `unit` is the original magnitude of 1 in the scaled matrix, which lets an injected bug use an absolute threshold. */
export const REFERENCE_RULES = {
  selectPivotRow: (a, k) => findPivotRow(a, k),
  isSingular: (pivot, _unit) => pivot === 0,
  shouldSkipRow: (factor) => factor === 0,
  shouldStopAtRow: (_factor) => false,
  shouldSwapRhs: (_k, _row) => true,
  adjustMultiplier: (factor) => factor,
  isNegligible: (entry, _unit) => Math.abs(entry) <= EPS / 64,
  sweepsMax: 60,
  getSign: (theta) => (theta < 0 ? -1 : 1),
  sortValues: sortAscending,
};

function swapInPivotColumn(a, unknowns, k) {
  const magnitudes = unknowns.map((_, j) => (j < k ? -1 : getMaxAbs(a.slice(k).map((row) => row[j]))));
  const column = magnitudes.indexOf(Math.max(...magnitudes));
  for (const row of [...a, unknowns]) [row[k], row[column]] = [row[column], row[k]];
}

function solveByElimination(a, b, rules, unit, pivotsColumns) {
  const n = a.length;
  const unknowns = a.map((_, index) => index);
  for (let k = 0; k < n; k++) {
    if (pivotsColumns) swapInPivotColumn(a, unknowns, k);
    const row = rules.selectPivotRow(a, k);
    [a[k], a[row]] = [a[row], a[k]];
    if (rules.shouldSwapRhs(k, row)) [b[k], b[row]] = [b[row], b[k]];
    if (rules.isSingular(a[k][k], unit)) throw new Error("singular");
    for (let i = k + 1; i < n; i++) {
      const factor = rules.adjustMultiplier(a[i][k] / a[k][k]);
      if (rules.shouldStopAtRow(factor)) break;
      if (rules.shouldSkipRow(factor)) continue;
      for (let j = k + 1; j < n; j++) a[i][j] -= factor * a[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (let i = n - 1; i >= 0; i--) {
    for (let j = i + 1; j < n; j++) b[i] -= a[i][j] * b[j];
    b[i] /= a[i][i];
  }
  return unknowns.map((_, unknown) => b[unknowns.indexOf(unknown)]);
}

function hasGrowth(a) {
  if (a.length <= 3) return false;
  try {
    solveByElimination(a, a.map(Number), REFERENCE_RULES, 1, false);
  } catch {
    // A zero pivot may be caused by element growth, so the growth of the rows eliminated so far is still checked.
  }
  return getMaxAbs(a) > GROWTH_MAX;
}

export function solveSystem(matrix, rhs, rules = REFERENCE_RULES) {
  const [matrixExponent, rhsExponent] = [getMaxExponent(matrix), getMaxExponent(rhs)];
  const createScaledMatrix = () => matrix.map((row) => row.map((entry) => scaleByPowerOfTwo(entry, -matrixExponent)));
  const b = rhs.map((entry) => scaleByPowerOfTwo(entry, -rhsExponent));
  const x = solveByElimination(createScaledMatrix(), b, rules, 2 ** matrixExponent, hasGrowth(createScaledMatrix()));
  return x.map((entry) => scaleByPowerOfTwo(entry, rhsExponent - matrixExponent));
}

function applyJacobiRotation(a, p, q, rules) {
  const offDiagonal = a[p][q];
  const theta = (a[q][q] - a[p][p]) / (2 * offDiagonal);
  const t = rules.getSign(theta) / (Math.abs(theta) + Math.sqrt(theta * theta + 1));
  const c = 1 / Math.sqrt(t * t + 1);
  const [rowP, rowQ] = [a[p], a[q]];
  const [first, second] = [rowP[p] - t * offDiagonal, rowQ[q] + t * offDiagonal];
  for (let k = 0; k < a.length; k++) {
    const previous = rowP[k];
    a[k][p] = rowP[k] = c * (previous - t * rowQ[k]);
    a[k][q] = rowQ[k] = c * (rowQ[k] + t * previous);
  }
  [rowP[p], rowQ[q], rowP[q], rowQ[p]] = [first, second, 0, 0];
}

export function computeEigenvalues(matrix, rules = REFERENCE_RULES) {
  const n = matrix.length;
  const exponent = getMaxExponent(matrix);
  const unit = 2 ** exponent;
  const a = matrix.map((row, i) =>
    Float64Array.from(row, (_, j) => scaleByPowerOfTwo(i < j ? row[j] : matrix[j][i], -exponent)),
  );
  for (let sweep = 0, isDone = false; sweep < rules.sweepsMax && !isDone; sweep++) {
    isDone = true;
    for (let p = 0; p < n; p++) {
      for (let q = p + 1; q < n; q++) {
        if (a[p][q] === 0 || rules.isNegligible(a[p][q], unit)) continue;
        applyJacobiRotation(a, p, q, rules);
        isDone = false;
      }
    }
  }
  return rules.sortValues(a.map((row, i) => scaleByPowerOfTwo(row[i], exponent)));
}

/** Each bug may override algorithm rules, replace the algorithm with a fast path, or postprocess the output. */
export function createEngineWithBugs(...bugs) {
  const rules = Object.assign({}, REFERENCE_RULES, ...bugs.map((bug) => bug.rules));
  return (request) => {
    const { matrix, rhs } = request.inputs;
    const applicableBugs = bugs.filter((bug) => bug.operation === (rhs ? "solve" : "eigenvalues"));
    let values = applicableBugs.reduce(
      (result, bug) => result ?? bug.runFastPath?.(request.inputs, request),
      undefined,
    );
    values ??= rhs ? solveSystem(matrix, rhs, rules) : computeEigenvalues(matrix, rules);
    for (const bug of applicableBugs) values = bug.transformOutput?.(values, request) ?? values;
    return createResponse(request.operation, values);
  };
}
