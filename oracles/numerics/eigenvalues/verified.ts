/** Encloses the eigenvalues of the symmetric part of a matrix, using the residuals of approximate eigenpairs. */
import type { Matrix } from "../../../src/contracts/numerics.ts";
import { getProductError, getSumError, scaleByPowerOfTwo, scaleRadius, UNIT_ROUNDOFF } from "../doubles.ts";
import type { Enclosure } from "../enclosure.ts";
import { createScratchMatrix, createScratchVector, loadNormalizedMatrix } from "../scratch.ts";
import { computeEigenpairs } from "./decompose.ts";

export interface Spectrum extends Enclosure {
  /** Upper bound on the Frobenius norm of A - A'. Zero only for a symmetric matrix. */
  readonly asymmetry: number;
}

/**
 * Grid spacing at which entries are split. Products of high parts are multiples of 2^-46 below 2^5, so their sums are
 * exact.
 */
const GRID = 2 ** -23;
/** Adding and then subtracting this value rounds to a multiple of `GRID`. */
const GRID_ROUNDER = 1.5 * 2 ** 52 * GRID;
/** Maximum deviation of a dot product of eigenvectors from 0 or 1. Rounding causes about 2^-50. */
const OVERLAP_MAX = 2 ** -30;
/** Kahan's factor sqrt(2), plus a margin for vectors that are only approximately orthonormal. */
const CLUSTER_FACTOR = 1.42;

const workMatrix = createScratchMatrix();
const high = createScratchMatrix();
const low = createScratchMatrix();
const vectors = createScratchMatrix();
const estimates = createScratchVector();
const vectorHigh = createScratchVector();
const vectorLow = createScratchVector();
/** Per eigenpair: a bound on the residual norm, and the Rayleigh quotient minus the estimate. */
const residuals = createScratchVector();
const corrections = createScratchVector();

function isDiagonal(matrix: Matrix): boolean {
  for (let i = 1; i < matrix.length; i++) {
    for (let j = 0; j < i; j++) if (matrix[i][j] !== 0 || matrix[j][i] !== 0) return false;
  }
  return true;
}

function computeAsymmetry(matrix: Matrix): number {
  let norm = 0;
  for (let i = 1; i < matrix.length; i++) {
    for (let j = 0; j < i; j++) {
      const difference = matrix[i][j] - matrix[j][i];
      // `difference` is scaled up because the square of a subnormal number would underflow.
      if (difference !== 0) norm = Math.hypot(norm, difference * 2 ** 200);
    }
  }
  return norm === 0 ? 0 : scaleRadius(Math.SQRT2 * norm, -200);
}

/** Replaces `workMatrix` with its symmetric part, and splits the unrounded entries into `high` and `low`. */
function splitSymmetricPart(n: number): void {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      const offset = i * n + j;
      const transposedOffset = j * n + i;
      const sum = workMatrix[offset] + workMatrix[transposedOffset];
      const highPart = sum / 2 + GRID_ROUNDER - GRID_ROUNDER;
      const lowPart = sum / 2 - highPart + getSumError(workMatrix[offset], workMatrix[transposedOffset], sum) / 2;
      workMatrix[offset] = sum / 2;
      high[offset] = highPart;
      high[transposedOffset] = highPart;
      low[offset] = lowPart;
      low[transposedOffset] = lowPart;
    }
  }
}

/** Bounds the norm of the error in a computed residual, excluding its final roundings. */
function getResidualErrorBound(n: number): number {
  return 4 * n * (n + 4) * Math.sqrt(n) * GRID * UNIT_ROUNDOFF;
}

/** Sets `residuals[k]` and `corrections[k]`. Returns false if eigenvector `k` does not have unit length. */
function measureEigenpair(k: number, n: number): boolean {
  const start = k * n;
  const estimate = estimates[k];
  let length = 0;
  for (let j = 0; j < n; j++) {
    const entry = vectors[start + j];
    vectorHigh[j] = entry + GRID_ROUNDER - GRID_ROUNDER;
    vectorLow[j] = entry - vectorHigh[j];
    length += entry * entry;
  }
  let sumOfSquares = 0;
  let projection = 0;
  for (let i = 0; i < n; i++) {
    let exact = 0;
    let remainder = 0;
    for (let j = 0, offset = i * n; j < n; j++, offset++) {
      exact += high[offset] * vectorHigh[j];
      remainder += high[offset] * vectorLow[j] + low[offset] * vectors[start + j];
    }
    const entry = vectors[start + i];
    const product = estimate * entry;
    const residual = exact - product + remainder - getProductError(estimate, entry, product);
    sumOfSquares += residual * residual;
    projection += residual * entry;
  }
  residuals[k] = Math.sqrt(sumOfSquares) * (1 + 4 * OVERLAP_MAX) + getResidualErrorBound(n);
  corrections[k] = projection / length;
  return Math.abs(length - 1) <= OVERLAP_MAX;
}

function areVectorsOrthogonal(first: number, last: number, n: number): boolean {
  for (let k = first + 1; k <= last; k++) {
    for (let otherIndex = first; otherIndex < k; otherIndex++) {
      let overlap = 0;
      for (let j = 0; j < n; j++) overlap += vectors[k * n + j] * vectors[otherIndex * n + j];
      if (!(Math.abs(overlap) <= OVERLAP_MAX)) return false;
    }
  }
  return true;
}

/**
 * Returns Kahan's bound for pairs `first` to `last`. If their vectors are orthonormal, each estimate has a distinct
 * eigenvalue within this distance.
 */
function getClusterRadius(first: number, last: number): number {
  let sumOfSquares = 0;
  for (let k = first; k <= last; k++) sumOfSquares += residuals[k] * residuals[k];
  return CLUSTER_FACTOR * Math.sqrt(sumOfSquares);
}

/**
 * Returns the Kato-Temple bound on the distance of eigenvalue `k` from its Rayleigh quotient. Every other eigenvalue
 * must be within `spectrumRadius` of its estimate.
 */
function getIsolatedRadius(k: number, n: number, spectrumRadius: number): number {
  const below = k > 0 ? estimates[k] - estimates[k - 1] : Number.POSITIVE_INFINITY;
  const above = k < n - 1 ? estimates[k + 1] - estimates[k] : Number.POSITIVE_INFINITY;
  const gap = Math.min(below, above) - 2 * spectrumRadius;
  return (residuals[k] * residuals[k]) / gap + getResidualErrorBound(n) + 4 * (n + 2) * UNIT_ROUNDOFF * residuals[k];
}

/** Fills `values` and `radii` for the normalized matrix, one cluster at a time. Returns false if verification fails. */
function computeEnclosures(values: number[], radii: number[], n: number): boolean {
  for (let k = 0; k < n; k++) if (!measureEigenpair(k, n)) return false;
  const spectrumRadius = getClusterRadius(0, n - 1);
  for (let first = 0, last = 0; first < n; first = ++last) {
    // A gap of `4 * spectrumRadius` separates clusters and keeps the Rayleigh quotients ordered.
    while (last < n - 1 && estimates[last + 1] - estimates[last] <= 4 * spectrumRadius) last++;
    if (first === last) {
      values[first] = estimates[first] + corrections[first];
      const rounding = Math.abs(getSumError(estimates[first], corrections[first], values[first]));
      radii[first] = rounding + getIsolatedRadius(first, n, spectrumRadius);
      continue;
    }
    if (!areVectorsOrthogonal(first, last, n)) return false;
    for (let k = first; k <= last; k++) values[k] = estimates[k];
    radii.fill(getClusterRadius(first, last), first, last + 1);
  }
  return Number.isFinite(spectrumRadius);
}

/** Returns undefined if the decomposition cannot be verified. */
export function computeVerifiedSpectrum(matrix: Matrix): Spectrum | undefined {
  const n = matrix.length;
  if (isDiagonal(matrix)) {
    const diagonal = matrix.map((row, i) => row[i] + 0).sort((left, right) => left - right);
    return { values: diagonal, radii: diagonal.map(() => 0), asymmetry: 0 };
  }
  const exponent = loadNormalizedMatrix(matrix, workMatrix);
  splitSymmetricPart(n);
  computeEigenpairs(workMatrix, n, estimates, vectors);
  const values = matrix[0].slice();
  const radii = matrix[0].slice();
  if (!computeEnclosures(values, radii, n)) return undefined;
  for (let k = 0; k < n; k++) {
    values[k] = scaleByPowerOfTwo(values[k], exponent);
    radii[k] = scaleRadius(radii[k], exponent);
  }
  return { values, radii, asymmetry: computeAsymmetry(matrix) };
}
