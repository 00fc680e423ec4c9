/** fast-check arbitrary for valid numerics requests, with mixed sizes, scales, shapes and tolerances. */
import * as fc from "fast-check";
import { MAGNITUDE_MAX, type NumericsRequest, OPERATIONS, REQUEST_SCHEMA } from "../../src/contracts/numerics.ts";

type Shape = (entry: number, i: number, j: number, n: number) => number;

const size = fc.oneof(
  { weight: 12, arbitrary: fc.integer({ min: 1, max: 4 }) },
  { weight: 6, arbitrary: fc.integer({ min: 5, max: 12 }) },
  { weight: 1, arbitrary: fc.integer({ min: 13, max: 64 }) },
);

const small = fc.integer({ min: -9, max: 9 });
// Most of fast-check's doubles are tiny, so magnitudes near 1 need a separate arbitrary.
const unitScale = fc.integer({ min: -1e9, max: 1e9 }).map((value) => value / 1e9);
const anyDouble = fc.double({ min: -MAGNITUDE_MAX, max: MAGNITUDE_MAX, noNaN: true });
const spread = fc.tuple(unitScale, fc.integer({ min: -12, max: 12 })).map(([value, power]) => value * 10 ** power);
const sparse = fc.oneof(fc.constant(0), small);
const entries = fc.constantFrom(
  small,
  unitScale,
  spread,
  sparse,
  anyDouble,
  fc.oneof(small, unitScale, spread, anyDouble),
);

const scale = fc.oneof(
  { weight: 4, arbitrary: fc.constant(0) },
  { weight: 2, arbitrary: fc.integer({ min: -20, max: 11 }) },
  { weight: 1, arbitrary: fc.integer({ min: -320, max: 11 }) },
);

const shapeArbitrary = fc.oneof(
  fc.constant<Shape>((entry) => entry),
  fc.constantFrom<Shape>(
    (entry, i, j) => (i === j ? entry : 0),
    (entry, i, j) => (i <= j ? entry : 0),
    (entry, i, j) => (i >= j ? entry : 0),
    (entry, i, j) => (Math.abs(i - j) <= 1 ? entry : 0),
    (entry, i, j, n) => (i === j ? Math.abs(entry) + n : entry),
    (_, i, j) => 1 / (i + j + 1),
  ),
);

const bound = fc.oneof(fc.constantFrom(0, 1e-12, 1e-10, 1e-8), fc.double({ min: 0, max: 1, noNaN: true }));

function clampMagnitude(value: number): number {
  return Math.max(-MAGNITUDE_MAX, Math.min(MAGNITUDE_MAX, value));
}

export const numericsPeer: fc.Arbitrary<NumericsRequest> = fc
  .tuple(size, entries)
  .chain(([n, entry]) => {
    const vector = fc.array(entry, { minLength: n, maxLength: n });
    return fc.record({
      operation: fc.constantFrom(...OPERATIONS),
      rows: fc.array(vector, { minLength: n, maxLength: n }),
      solution: vector,
      isConsistent: fc.boolean(),
      isSymmetric: fc.boolean(),
      skew: fc.constantFrom(0, 0, 0, 4e-13),
      miss: fc.constantFrom(0, 1e-12, 1e-9, 1e-6, 1),
      shape: shapeArbitrary,
      scale,
      absolute: bound,
      relative: bound,
    });
  })
  .map((sample) => {
    const { operation, rows, solution, absolute, relative } = sample;
    const header = { schema: REQUEST_SCHEMA, request_id: "r1", tolerance: { absolute, relative } } as const;
    const factor = 10 ** sample.scale;
    const shaped = rows.map((row, i) =>
      row.map((entry, j) => clampMagnitude(sample.shape(entry, i, j, rows.length) * factor)),
    );
    const mirrorMatrix = (skew: number): number[][] =>
      shaped.map((row, i) => row.map((entry, j) => (j < i ? shaped[j][i] + skew : entry)));
    if (operation === "SYMMETRIC_EIGENVALUES")
      return { ...header, operation, inputs: { matrix: mirrorMatrix(sample.skew) } };

    const matrix = sample.isSymmetric ? mirrorMatrix(0) : shaped;
    const rhs = sample.isConsistent
      ? matrix.map((row) => clampMagnitude(row.reduce((sum, entry, j) => sum + entry * solution[j], 0)))
      : solution;
    if (operation === "MATRIX_SOLVE") return { ...header, operation, inputs: { matrix, rhs } };
    const expected = solution.map((value) => clampMagnitude(value * (1 + sample.miss)));
    return { ...header, operation, inputs: { matrix, rhs, expected } };
  });
