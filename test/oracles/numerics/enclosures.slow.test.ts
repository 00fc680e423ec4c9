import * as fc from "fast-check";
import { describe, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { generateNumericsCases } from "../../support/numerics-cases.ts";
import { checkSolve, checkSpectrum } from "./checks.ts";
import { createHilbertMatrix, createSquareMatrix, MIN_SUBNORMAL, mirrorLowerTriangle } from "./requests.ts";

const createArrayArbitrary = (item, n) => fc.array(item, { minLength: n, maxLength: n });
const createMatrixArbitrary = (entry, n) => createArrayArbitrary(createArrayArbitrary(entry, n), n);

const smallInteger = fc.integer({ min: -4, max: 4 });
const fullPrecisionDouble = fc.noBias(fc.nat()).map((seed) => (2 * new Random(seed).nextFloat() - 1) / 3);
const anyDouble = fc.double({ min: -1e12, max: 1e12, noNaN: true });
const subnormal = fc.integer({ min: -1000, max: 1000 }).map((count) => count * MIN_SUBNORMAL);
const scale = fc.integer({ min: -530, max: 19 }).map((exponent) => 2 ** exponent);

/** Generates symmetric matrices of rank at most `n - 1`. */
const createSingularArbitrary = (n) =>
  createMatrixArbitrary(smallInteger, n).map((f) =>
    createSquareMatrix(n, (i, j) => f.slice(1).reduce((sum, row) => sum + row[i] * row[j], 0)),
  );
const addNoise = (matrices, n) =>
  fc
    .tuple(matrices, createMatrixArbitrary(fullPrecisionDouble, n), fc.integer({ min: -60, max: -20 }))
    .map(([a, noise, exponent]) => createSquareMatrix(n, (i, j) => a[i][j] + noise[i][j] * 2 ** exponent));

const FAMILIES = {
  "small integers": (n) => createMatrixArbitrary(smallInteger, n),
  "full doubles": (n) => createMatrixArbitrary(fullPrecisionDouble, n),
  "entries of any size": (n) => createMatrixArbitrary(fc.oneof(anyDouble, smallInteger), n),
  subnormals: (n) => createMatrixArbitrary(subnormal, n),
  "graded rows and columns": (n) =>
    fc
      .tuple(
        createMatrixArbitrary(fullPrecisionDouble, n),
        createArrayArbitrary(scale, n),
        createArrayArbitrary(scale, n),
      )
      .map(([a, rows, columns]) => createSquareMatrix(n, (i, j) => a[i][j] * rows[i] * columns[j])),
  "singular matrices": createSingularArbitrary,
  "nearly singular matrices": (n) => addNoise(createSingularArbitrary(n), n),
  "clustered eigenvalues": (n) => addNoise(fc.constant(createSquareMatrix(n, (i, j) => (i === j ? 2 : 1))), n),
};

describe.each(Object.entries(FAMILIES))("with %s", (_, createArbitrary) => {
  const sizes = fc.integer({ min: 1, max: 5 });

  test("encloses the solution to full precision and detects singularity exactly", async () => {
    const createRhsArbitrary = (n) =>
      fc.oneof(
        ...[smallInteger, fullPrecisionDouble, anyDouble, subnormal].map((entry) => createArrayArbitrary(entry, n)),
      );
    const systems = sizes.chain((n) => fc.tuple(createArbitrary(n), createRhsArbitrary(n)));
    await fc.assert(
      fc.property(systems, ([matrix, rhs]) => void checkSolve(matrix, rhs)),
      { seed: 1, numRuns: 200 },
    );
  });

  test("encloses each eigenvalue tightly", async () => {
    await fc.assert(
      fc.property(sizes.chain(createArbitrary).map(mirrorLowerTriangle), (matrix) => checkSpectrum(matrix)),
      {
        seed: 2,
        numRuns: 100,
      },
    );
  });
});

test("encloses the results of generated cases", () => {
  for (const { inputs } of generateNumericsCases(3, 1500)) {
    if (inputs.matrix.length > 8) continue;
    if (inputs.rhs) checkSolve(inputs.matrix, inputs.rhs);
    else checkSpectrum(inputs.matrix);
  }
});

test("encloses the results of large matrices", () => {
  const random = new Random(4);
  const dense = createSquareMatrix(64, () => random.nextIntBetween(-9, 9));
  for (const matrix of [dense, createHilbertMatrix(24), [...dense.slice(1), dense[7]]])
    checkSolve(matrix, matrix[0].toReversed());
  checkSpectrum(mirrorLowerTriangle(dense.slice(0, 32)), [0, 15, 31]);
  checkSpectrum(createHilbertMatrix(24), [0, 12, 23]);
});
