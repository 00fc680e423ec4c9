/**
 * Computes approximate eigenpairs by Householder reduction and implicit QL. The results are verified in verified.ts.
 */
import { UNIT_ROUNDOFF } from "../doubles.ts";
import { createScratchVector, swapEntries } from "../scratch.ts";

/** The largest entry is about 1, so a column with a smaller sum of squares is treated as zero. */
const NEGLIGIBLE_SQUARES = 2 ** -200;
const NEGLIGIBLE_COUPLING = UNIT_ROUNDOFF / 2;
/** The maximum number of QL sweeps. Convergence usually takes two or three. */
const SWEEPS_MAX = 60;

/** `couplings[i]` is the off-diagonal entry between rows i and i + 1 of the tridiagonal matrix. */
const couplings = createScratchVector();
/** The reflection of step i is I - w w' / `halfSquares[i]`, or the identity if that value is zero. */
const halfSquares = createScratchVector();
const image = createScratchVector();

/**
 * Applies the reflection vector w, stored in row `size`, to both sides of the lower triangle of the first `size` rows.
 */
function applyReflection(a: Float64Array, n: number, size: number): void {
  const w = size * n;
  for (let i = 0; i < size; i++) {
    const row = i * n;
    const weight = a[w + i];
    let sum = a[row + i] * weight;
    for (let j = 0; j < i; j++) {
      sum += a[row + j] * a[w + j];
      image[j] += a[row + j] * weight;
    }
    image[i] = sum;
  }
  const scale = 1 / halfSquares[size];
  let projection = 0;
  for (let i = 0; i < size; i++) projection += image[i] * a[w + i];
  for (let i = 0; i < size; i++) image[i] = (image[i] - projection * scale * 0.5 * a[w + i]) * scale;
  for (let i = 0; i < size; i++) {
    const weight = a[w + i];
    const imageWeight = image[i];
    for (let j = 0; j <= i; j++) a[i * n + j] -= weight * image[j] + imageWeight * a[w + j];
  }
}

function tridiagonalizeMatrix(a: Float64Array, n: number, diagonal: Float64Array): void {
  for (let i = n - 1; i > 0; i--) {
    const last = i * n + i - 1;
    let sumOfSquares = 0;
    for (let offset = i * n; offset < last; offset++) sumOfSquares += a[offset] * a[offset];
    couplings[i - 1] = a[last];
    halfSquares[i] = 0;
    if (sumOfSquares < NEGLIGIBLE_SQUARES) continue;
    sumOfSquares += a[last] * a[last];
    couplings[i - 1] = a[last] > 0 ? -Math.sqrt(sumOfSquares) : Math.sqrt(sumOfSquares);
    halfSquares[i] = sumOfSquares - a[last] * couplings[i - 1];
    a[last] -= couplings[i - 1];
    applyReflection(a, n, i);
  }
  for (let i = 0; i < n; i++) diagonal[i] = a[i * n + i];
  couplings[n - 1] = 0;
}

/** Writes the product of the reflections to `vectors`, one basis vector per row. */
function accumulateReflections(a: Float64Array, n: number, vectors: Float64Array): void {
  for (let offset = 0; offset < n * n; offset++) vectors[offset] = 0;
  for (let i = 0; i < n; i++) vectors[i * n + i] = 1;
  for (let size = 2; size < n; size++) {
    if (halfSquares[size] === 0) continue;
    const w = size * n;
    for (let row = 0; row < w; row += n) {
      let projection = 0;
      for (let j = 0; j < size; j++) projection += vectors[row + j] * a[w + j];
      projection /= halfSquares[size];
      for (let j = 0; j < size; j++) vectors[row + j] -= projection * a[w + j];
    }
  }
}

/** Runs one QL step with Wilkinson's shift on rows `first` to `last`. */
function runQlSweep(values: Float64Array, vectors: Float64Array, n: number, first: number, last: number): void {
  const slope = (values[first + 1] - values[first]) / (2 * couplings[first]);
  const root = Math.sqrt(slope * slope + 1);
  let leadingEntry = values[last] - values[first] + couplings[first] / (slope < 0 ? slope - root : slope + root);
  let sine = 1;
  let cosine = 1;
  let diagonalShift = 0;
  for (let i = last - 1; i >= first; i--) {
    const bulge = sine * couplings[i];
    const scaledCoupling = cosine * couplings[i];
    const length = Math.sqrt(bulge * bulge + leadingEntry * leadingEntry);
    couplings[i + 1] = length;
    sine = bulge / length;
    cosine = leadingEntry / length;
    const nextDiagonal = values[i + 1] - diagonalShift;
    const rotatedEntry = (values[i] - nextDiagonal) * sine + 2 * cosine * scaledCoupling;
    diagonalShift = sine * rotatedEntry;
    values[i + 1] = nextDiagonal + diagonalShift;
    leadingEntry = cosine * rotatedEntry - scaledCoupling;
    for (let offset = i * n, end = offset + n; offset < end; offset++) {
      const upper = vectors[offset];
      const lower = vectors[offset + n];
      vectors[offset] = cosine * upper - sine * lower;
      vectors[offset + n] = sine * upper + cosine * lower;
    }
  }
  values[first] -= diagonalShift;
  couplings[first] = leadingEntry;
  couplings[last] = 0;
}

function sortEigenpairs(values: Float64Array, vectors: Float64Array, n: number): void {
  for (let i = 0; i < n - 1; i++) {
    let minIndex = i;
    for (let j = i + 1; j < n; j++) if (values[j] < values[minIndex]) minIndex = j;
    swapEntries(values, 1, i, minIndex);
    swapEntries(vectors, n, i * n, minIndex * n);
  }
}

/**
 * Writes ascending eigenvalues to `values` and eigenvectors to the rows of `vectors`. Overwrites `a`, which must be
 * symmetric with magnitudes below 2.
 */
export function computeEigenpairs(a: Float64Array, n: number, values: Float64Array, vectors: Float64Array): void {
  tridiagonalizeMatrix(a, n, values);
  accumulateReflections(a, n, vectors);
  for (let first = 0; first < n - 1; first++) {
    for (let count = 0; count < SWEEPS_MAX; count++) {
      let last = first;
      while (Math.abs(couplings[last]) > NEGLIGIBLE_COUPLING) last++;
      if (last === first) break;
      runQlSweep(values, vectors, n, first, last);
    }
  }
  sortEigenpairs(values, vectors, n);
}
