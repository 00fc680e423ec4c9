import { expect, test } from "vitest";
import {
  computeResidual,
  getExponent,
  getMaxAbs,
  getMaxNorm,
  getPowerOfTwo,
  getProductError,
  getSumError,
  scaleByPowerOfTwo,
  scaleRadius,
} from "../../../oracles/numerics/doubles.ts";
import { isWithinTolerance, measureError } from "../../../oracles/numerics/enclosure.ts";
import { getMaxAbsSum, loadNormalizedMatrix } from "../../../oracles/numerics/scratch.ts";
import { Random } from "../../../src/core/random.ts";
import { toSubnormalUnits } from "../../support/exact-numerics.ts";
import { EPS, fromRows, MIN_SUBNORMAL, scaleMatrix } from "./requests.ts";

test("computes exact powers of two and exponents over the full double range", () => {
  for (const exponent of [-1074, -1073, -1023, -1022, -1, 0, 1, 1023]) {
    expect(toSubnormalUnits(getPowerOfTwo(exponent))).toBe(1n << BigInt(exponent + 1074));
    expect(getExponent(-getPowerOfTwo(exponent))).toBe(exponent);
  }
  expect([2 - EPS, 7 * MIN_SUBNORMAL, Number.MAX_VALUE, 0].map(getExponent)).toEqual([0, -1072, 1023, -1075]);
});

test("scales across the full double range", () => {
  expect(scaleByPowerOfTwo(3 * MIN_SUBNORMAL, 2090)).toBe(3 * 2 ** 1016);
  expect(scaleByPowerOfTwo(3 * 2 ** 1016, -2090)).toBe(3 * MIN_SUBNORMAL);
  expect([scaleByPowerOfTwo(1, 1024), scaleByPowerOfTwo(-1, -1076), scaleByPowerOfTwo(0, 5000)]).toEqual([
    Infinity,
    -0,
    0,
  ]);
});

test("rounds a scaled radius up and adds an underflow margin only near the subnormal range", () => {
  expect(scaleRadius(3, 4)).toBeGreaterThan(48);
  expect(scaleRadius(3, 4)).toBeCloseTo(48, 6);
  expect([scaleRadius(1, -2000), scaleRadius(5, -1074)]).toEqual([2 * MIN_SUBNORMAL, 7 * MIN_SUBNORMAL]);
  expect(scaleRadius(1, -1022)).toBeGreaterThan(scaleRadius(1, 0) * 2 ** -1022);
});

test("computes exact rounding errors of sums and products", () => {
  const random = new Random(1);
  const generateValue = () => (random.nextFloat() - 0.5) * 3 ** random.nextIntBetween(-20, 20);
  const mismatches = Array.from({ length: 200 }, () => [generateValue(), generateValue()]).filter(
    ([a, b]) =>
      toSubnormalUnits(a + b) + toSubnormalUnits(getSumError(a, b, a + b)) !==
        toSubnormalUnits(a) + toSubnormalUnits(b) ||
      (toSubnormalUnits(a * b) + toSubnormalUnits(getProductError(a, b, a * b))) * toSubnormalUnits(1) !==
        toSubnormalUnits(a) * toSubnormalUnits(b),
  );
  expect(mismatches).toEqual([]);
});

test("computes a residual without cancellation error", () => {
  // 1 - (2^60 + (1 + eps) (1 - eps) - 2^60) = eps^2; rounding the second term alone would lose it.
  const row = Float64Array.of(9, 1 + EPS, 2 ** 60, -(2 ** 60), 9);
  expect(computeResidual(1, row, 1, Float64Array.of(1 - EPS, 1, 1, 9), 3)).toBe(EPS * EPS);
  expect(computeResidual(1, row, 2, Float64Array.of(1, 1), 2)).toBe(1);
});

test("computes norms from the magnitudes of the first n entries", () => {
  expect(getMaxAbs([1, -3, 2])).toBe(3);
  expect([getMaxNorm(Float64Array.of(1, -3, 9), 2), getMaxNorm(Float64Array.of(Number.NaN, 1), 2)]).toEqual([
    3,
    Number.NaN,
  ]);
  const matrix = Float64Array.of(1, -2, -4, 8, 99, 99);
  expect([getMaxAbsSum(matrix, 2), getMaxAbsSum(matrix, 2, 1, 2)]).toEqual([12, 10]);
});

test.each([-1074, -3, 0, 30])("normalizes a matrix of scale 2^%i exactly", (exponent) => {
  const target = new Float64Array(5);
  expect(loadNormalizedMatrix(scaleMatrix(scaleByPowerOfTwo(1, exponent), fromRows([1, -6], [3, 2])), target)).toBe(
    exponent + 2,
  );
  expect([...target]).toEqual([0.25, -1.5, 0.75, 0.5, 0]);
});

test.each([
  [10, 1, true],
  [10.5, 1.5, true],
  [10.5, 1, undefined],
  [9.5, 1, undefined],
  [10, 0, undefined],
  [12, 1, undefined],
  [8, 1, undefined],
  [12.5, 1, false],
  [7.5, 1, false],
])("isWithinTolerance of %f with tolerance %f and enclosure [9, 11] returns %s", (actual, absolute, verdict) => {
  const enclosure = { values: [0, 10], radii: [0, 1] };
  expect(isWithinTolerance([0, actual], enclosure, { absolute, relative: 0 })).toBe(verdict);
});

test("matches an overflowed value only with a relative tolerance of 1", () => {
  const matchesInfinity = (relative) =>
    isWithinTolerance([1], { values: [Infinity], radii: [0] }, { absolute: 1, relative });
  expect([1, 1 - EPS].map(matchesInfinity)).toEqual([true, false]);
});

test("measures the error from the midpoints and from the interval endpoints", () => {
  expect(measureError([5, -1, 2], { values: [1, 2, 2], radii: [3, 1, 0] })).toEqual({ estimate: 4, lowerBound: 2 });
});
