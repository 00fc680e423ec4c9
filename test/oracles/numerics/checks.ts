/**
 * Checks the oracle's enclosures against exact arithmetic and against the widths specified in docs/numerics-oracle.md.
 */
import { expect } from "vitest";
import { computeVerifiedSpectrum } from "../../../oracles/numerics/eigenvalues/verified.ts";
import { numericsOracle } from "../../../oracles/numerics/index.ts";
import { LinearSystem } from "../../../oracles/numerics/solve/system.ts";
import { enclosesEigenvalue, enclosesEntry, solveExactly } from "../../support/exact-numerics.ts";
import { EPS, MIN_SUBNORMAL } from "./requests.ts";

function expectEnclosedValues(fractions, { values, radii }) {
  const isEnclosedValue = (value, i) => !Number.isFinite(value) || enclosesEntry(fractions, i, value, radii[i]);
  expect(values.filter((value, i) => !isEnclosedValue(value, i))).toEqual([]);
}

export function checkSolve(matrix, rhs) {
  const fractions = solveExactly(matrix, rhs);
  const system = new LinearSystem(matrix, rhs);
  const serialized = numericsOracle.serializeExpected(system);
  expect(system.isSingular).toBe(!fractions);
  if (!fractions) return expect(serialized).toEqual({ singular: true });
  if (system.verified) expectEnclosedValues(fractions, system.verified);
  expectEnclosedValues(fractions, system.exact);
  const overflows = rhs.some((_, i) => !enclosesEntry(fractions, i, 0, Number.MAX_VALUE));
  if (overflows) return expect(serialized).toEqual({ undecided: "the solution is too large for a double" });
  expectEnclosedValues(fractions, serialized);
  expect(
    serialized.radii.filter((radius, i) => !(radius <= EPS * Math.abs(serialized.values[i]) + 4 * MIN_SUBNORMAL)),
  ).toEqual([]);
}

export function checkSpectrum(matrix, eigenvalueIndexes = matrix.map((_, k) => k)) {
  const { values, radii } = computeVerifiedSpectrum(matrix);
  expect(values).toEqual(values.toSorted((left, right) => left - right));
  expect(eigenvalueIndexes.filter((k) => !enclosesEigenvalue(matrix, k, values[k], radii[k]))).toEqual([]);
  // Radii must be well below the error bound; otherwise verdicts would be undecided.
  const norm = Math.max(...values.map(Math.abs));
  expect(Math.max(...radii)).toBeLessThanOrEqual(4 * matrix.length * EPS * norm + 4 * MIN_SUBNORMAL);
}
