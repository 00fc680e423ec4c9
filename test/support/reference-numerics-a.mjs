/** A reference engine: Gaussian elimination with complete pivoting, and cyclic Jacobi on the lower triangle. */
import { backSubstitute, createEngine } from "./numerics-engine.mjs";

const NEGLIGIBLE = Number.EPSILON / 64;

function swapEntries(array, first, second) {
  const previous = array[first];
  array[first] = array[second];
  array[second] = previous;
}

export function findCompletePivot(a, k) {
  let row = k;
  let column = k;
  for (let i = k; i < a.length; i++) {
    for (let j = k; j < a.length; j++) {
      if (Math.abs(a[i][j]) <= Math.abs(a[row][column])) continue;
      row = i;
      column = j;
    }
  }
  return [row, column];
}

export function solveSystem(a, b, choosePivot = findCompletePivot) {
  const n = b.length;
  const unknowns = b.map((_, index) => index);
  for (let k = 0; k < n; k++) {
    const [row, column] = choosePivot(a, k);
    swapEntries(a, k, row);
    swapEntries(b, k, row);
    swapEntries(unknowns, k, column);
    for (const line of a) swapEntries(line, k, column);
    if (a[k][k] === 0) throw new RangeError("singular matrix");
    for (let i = k + 1; i < n; i++) {
      const multiplier = a[i][k] / a[k][k];
      for (let j = k + 1; j < n; j++) a[i][j] -= multiplier * a[k][j];
      b[i] -= multiplier * b[k];
    }
  }
  const x = b.slice();
  for (const [k, value] of backSubstitute(a, b).entries()) x[unknowns[k]] = value;
  return x;
}

/** Zeroes entry (`p`, `q`). */
function applyJacobiRotation(a, p, q) {
  const slope = (a[q][q] - a[p][p]) / (2 * a[p][q]);
  const tangent = (slope < 0 ? -1 : 1) / (Math.abs(slope) + Math.sqrt(slope * slope + 1));
  const cosine = 1 / Math.sqrt(tangent * tangent + 1);
  const sine = tangent * cosine;
  a[p][p] -= tangent * a[p][q];
  a[q][q] += tangent * a[p][q];
  a[p][q] = a[q][p] = 0;
  for (let k = 0; k < a.length; k++) {
    if (k === p || k === q) continue;
    const first = a[p][k];
    const second = a[q][k];
    a[k][p] = a[p][k] = cosine * first - sine * second;
    a[k][q] = a[q][k] = sine * first + cosine * second;
  }
}

export function computeEigenvalues(a, negligible = NEGLIGIBLE) {
  const n = a.length;
  for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) a[j][i] = a[i][j];
  for (let hasRotated = true; hasRotated;) {
    hasRotated = false;
    for (let p = 0; p < n; p++) {
      for (let q = p + 1; q < n; q++) {
        if (Math.abs(a[p][q]) <= negligible) continue;
        applyJacobiRotation(a, p, q);
        hasRotated = true;
      }
    }
  }
  return a.map((row, i) => row[i]);
}

export default createEngine({ solve: solveSystem, eigenvalues: computeEigenvalues });
