/**
 * A reference engine: Householder QR, and bisection after reducing the upper triangle to tridiagonal form by rotations.
 */
import { backSubstitute, createEngine } from "./numerics-engine.mjs";

/** A threshold that is negligible relative to a maximum magnitude of about 1, but whose square does not underflow. */
const NEGLIGIBLE = 1e-100;
/** This many bisections reduce an interval of width 512, which contains every eigenvalue, to a width of 2^-55. */
const BISECTION_COUNT = 64;

/** Applies I - w w' / half to the rows from k down, in the columns after k. */
function applyReflection(rows, k, half) {
  const n = rows.length;
  for (let j = k + 1; j <= n; j++) {
    let projection = 0;
    for (let i = k; i < n; i++) projection += rows[i][k] * rows[i][j];
    projection /= half;
    for (let i = k; i < n; i++) rows[i][j] -= projection * rows[i][k];
  }
}

export function solveSystem(a, b) {
  const n = b.length;
  const rows = a.map((row, i) => [...row, b[i]]);
  for (let k = 0; k < n - 1; k++) {
    let sumOfSquares = 0;
    for (let i = k; i < n; i++) sumOfSquares += rows[i][k] * rows[i][k];
    if (Math.sqrt(sumOfSquares) < NEGLIGIBLE) throw new RangeError("singular matrix");
    const diagonal = rows[k][k] > 0 ? -Math.sqrt(sumOfSquares) : Math.sqrt(sumOfSquares);
    const half = sumOfSquares - diagonal * rows[k][k];
    rows[k][k] -= diagonal;
    applyReflection(rows, k, half);
    rows[k][k] = diagonal;
  }
  return backSubstitute(
    rows,
    rows.map((row) => row[n]),
  );
}

/** Rotates rows and columns k + 1 and q, so that the entry (k, q) becomes zero. */
function applyGivensRotation(a, k, q) {
  const p = k + 1;
  const length = Math.sqrt(a[k][p] * a[k][p] + a[k][q] * a[k][q]);
  const cosine = a[k][p] / length;
  const sine = a[k][q] / length;
  for (let j = k; j < a.length; j++) {
    const previous = a[p][j];
    a[p][j] = cosine * previous + sine * a[q][j];
    a[q][j] = cosine * a[q][j] - sine * previous;
  }
  for (let i = k; i < a.length; i++) {
    const previous = a[i][p];
    a[i][p] = cosine * previous + sine * a[i][q];
    a[i][q] = cosine * a[i][q] - sine * previous;
  }
}

/** Returns the Sturm count of eigenvalues below `point`. */
function countEigenvaluesBelow(diagonal, squaredCouplings, point) {
  let count = 0;
  let pivot = 1;
  for (let i = 0; i < diagonal.length; i++) {
    pivot = diagonal[i] - point - squaredCouplings[i] / pivot;
    if (Math.abs(pivot) < NEGLIGIBLE) pivot = NEGLIGIBLE;
    if (pivot < 0) count++;
  }
  return count;
}

export function computeEigenvalues(a) {
  const n = a.length;
  for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) a[i][j] = a[j][i];
  if (a.every((row) => row.every((entry) => entry === 0))) return a[0];
  for (let k = 0; k < n; k++)
    for (let q = k + 2; q < n; q++) if (Math.abs(a[k][q]) > NEGLIGIBLE) applyGivensRotation(a, k, q);
  const diagonal = a.map((row, i) => row[i]);
  const squaredCouplings = a.map((_, i) => (i === 0 ? 0 : a[i - 1][i] * a[i - 1][i]));
  return diagonal.map((_, index) => {
    let low = -256;
    for (let step = 0, width = 256; step < BISECTION_COUNT; step++, width /= 2) {
      if (countEigenvaluesBelow(diagonal, squaredCouplings, low + width) <= index) low += width;
    }
    return low;
  });
}

export default createEngine({ solve: solveSystem, eigenvalues: computeEigenvalues });
