import { describe, expect, test } from "vitest";
import { generateNumericsCases } from "../../support/numerics-cases.ts";
import { createEngine } from "../../support/numerics-engine.mjs";
import runReferenceA, { computeEigenvalues, solveSystem } from "../../support/reference-numerics-a.mjs";
import runReferenceB from "../../support/reference-numerics-b.mjs";
import {
  createArray,
  createSolveRequest,
  createWilkinsonMatrix,
  evaluateOutput,
  evaluateResult,
  evaluateValues,
  getVerdictName,
  REJECTION,
} from "./requests.ts";

function runEngine(engine, request) {
  try {
    return { status: "returned", output: engine(request) };
  } catch {
    return REJECTION;
  }
}

function findPartialPivot(a, k) {
  return [a.reduce((best, row, i) => (i > k && Math.abs(row[k]) > Math.abs(a[best][k]) ? i : best), k), k];
}
const runPartialPivoting = createEngine({
  solve: (a, b) => solveSystem(a, b, findPartialPivot),
  eigenvalues: computeEigenvalues,
});
const roundValue = (values) => values.map((value) => Number(value.toPrecision(12)));

test("reports pivot-growth on Wilkinson's matrix only for partial pivoting", () => {
  const request = createSolveRequest(
    createWilkinsonMatrix(40),
    createArray(40, (i) => 1 / (i + 3)),
  );
  expect(getVerdictName(evaluateOutput(request, runPartialPivoting(request)))).toBe("pivot-growth");
  expect(getVerdictName(evaluateOutput(request, runReferenceA(request)))).toBe("excused");
  expect(getVerdictName(evaluateValues(request, runReferenceA(request).values.map(Math.fround)))).toBe("wrong-value");
});

describe("on generated cases", () => {
  const cases = [...generateNumericsCases(5, 5000)];
  const getVerdictNames = (engine) =>
    cases.map((request) => getVerdictName(evaluateResult(request, runEngine(engine, request))));

  test.each([
    ["complete pivoting and Jacobi", runReferenceA, []],
    ["Householder and bisection", runReferenceB, []],
    ["partial pivoting", runPartialPivoting, ["pivot-growth"]],
  ])("reports no false positives for %s", (_, engine, allowedFailures) => {
    expect(new Set(getVerdictNames(engine).filter((name) => !allowedFailures.includes(name)))).toEqual(
      new Set(["pass", "excused"]),
    );
  });

  test.each([
    ["a solution of twelve digits", { solve: (a, b) => roundValue(solveSystem(a, b)) }],
    [
      "pivoting only at a zero",
      { solve: (a, b) => solveSystem(a, b, (m, k) => (m[k][k] ? [k, k] : findPartialPivot(m, k))) },
    ],
    ["eigenvalues of twelve digits", { eigenvalues: (a) => roundValue(computeEigenvalues(a)) }],
    ["stopping Jacobi at 1e-12", { eigenvalues: (a) => computeEigenvalues(a, 1e-12) }],
  ])("detects %s", (_, bug) => {
    const engine = createEngine({ solve: solveSystem, eigenvalues: computeEigenvalues, ...bug });
    expect(
      cases.some((request) => getVerdictName(evaluateResult(request, runEngine(engine, request))) === "wrong-value"),
    ).toBe(true);
  });
});
