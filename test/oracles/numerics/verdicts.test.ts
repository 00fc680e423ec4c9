import { describe, expect, test } from "vitest";
import { getConditionNumber, getRelativeError, numericsOracle } from "../../../oracles/numerics/index.ts";
import { REQUEST_SCHEMA, respond } from "../../../src/contracts/numerics.ts";
import {
  createDiagonalMatrix,
  createEigenvalueRequest,
  createRequest,
  createSolveRequest,
  EPS,
  evaluateOutput,
  evaluateResult,
  evaluateValues,
  getVerdictName,
  REJECTION,
  SINGULAR,
  WELL_CONDITIONED,
} from "./requests.ts";

test.each([
  ["the exact solution", createSolveRequest(WELL_CONDITIONED, [3, 3]), [1, 1], "pass"],
  ["the nearest double", createSolveRequest([[3]], [1]), [1 / 3], "pass"],
  ["an exact zero of either sign", createSolveRequest(WELL_CONDITIONED, [2, 1]), [1, -0], "pass"],
  ["an error at the absolute tolerance", createSolveRequest(WELL_CONDITIONED, [3, 3], 0.25), [1.25, 1], "pass"],
  [
    "an error above the absolute tolerance",
    createSolveRequest(WELL_CONDITIONED, [3, 3], 0.25),
    [1.25 + EPS, 1],
    "wrong-value",
  ],
  ["an error relative to the larger number", createSolveRequest(WELL_CONDITIONED, [3, 3], 0, 0.5), [2, 1], "pass"],
  [
    "the exact solution of a nearly singular system",
    createSolveRequest(
      [
        [1, 1],
        [1, 1 + EPS],
      ],
      [0, EPS],
    ),
    [-1, 1],
    "pass",
  ],
  ["a residual just inside the limit", createSolveRequest([[1]], [1]), [1 + 8 * EPS], "excused"],
  ["a residual just outside the limit", createSolveRequest([[1]], [1]), [1 + 9 * EPS], "wrong-value"],
  [
    "an error within the forward error bound",
    createSolveRequest(createDiagonalMatrix(1, 1e-8), [1, 1e-8]),
    [1 + 1e-7, 1],
    "excused",
  ],
  [
    "an error above the forward error bound",
    createSolveRequest(createDiagonalMatrix(1, 1e-8), [1, 1e-8]),
    [1 + 2e-6, 1],
    "wrong-value",
  ],
  [
    "the output of LAPACK's SVD, which stops early",
    createSolveRequest(
      [
        [20000000, 1],
        [-1, 20000002],
      ],
      [-40000004, -80000006],
    ),
    [-1.9999999999999807, -3.999999999999999],
    "excused",
  ],
  ["thirteen digits", createSolveRequest(createDiagonalMatrix(3, 3), [1, 1]), [0.3333333333333, 1 / 3], "wrong-value"],
  ["zeros for a tiny solution", createSolveRequest(WELL_CONDITIONED, [3e-300, 3e-300]), [0, 0], "wrong-value"],
  ["zero for a subnormal equation", createSolveRequest([[5e-324]], [5e-324]), [0], "wrong-value"],
  ["a solution that underflows", createSolveRequest([[1e12]], [5e-324]), [0], "excused"],
  ["a clamped solution", createSolveRequest([[0.5]], [1e12]), [1e12], "wrong-value"],
  ["any value for a solution that overflows", createSolveRequest([[5e-324]], [1e12], 1, 0.5), [1e12], "wrong-value"],
  ["one solution of a singular system", createSolveRequest(SINGULAR, [3, 6]), [1, 1], "excused"],
  ["a non-solution of a singular system", createSolveRequest(SINGULAR, [3, 7], 1, 1), [1, 1], "wrong-value"],
  ["the exact eigenvalues", createEigenvalueRequest(WELL_CONDITIONED), [1, 3], "pass"],
  ["an eigenvalue within tolerance", createEigenvalueRequest(WELL_CONDITIONED, 0.01), [1.005, 3], "pass"],
  ["an eigenvalue just inside rounding error", createEigenvalueRequest(WELL_CONDITIONED), [1 + 95 * EPS, 3], "excused"],
  [
    "an eigenvalue just outside rounding error",
    createEigenvalueRequest(WELL_CONDITIONED),
    [1 + 98 * EPS, 3],
    "wrong-value",
  ],
  [
    "a wrong spectrum of small scale",
    createEigenvalueRequest([
      [0, 1e-200],
      [1e-200, 0],
    ]),
    [0, 0],
    "wrong-value",
  ],
  [
    "the eigenvalues of one triangle",
    createEigenvalueRequest([
      [0, 1e-12],
      [0, 0],
    ]),
    [-1e-12, 1e-12],
    "excused",
  ],
  [
    "an error within one radius of the bound",
    createEigenvalueRequest([
      [0, 2e-323],
      [2e-323, 0],
    ]),
    [-2e-323, 3.5e-323],
    "undecided",
  ],
])("%s", (_, request, values, name) => {
  expect(getVerdictName(evaluateValues(request, values))).toBe(name);
});

test.each([
  ["a well-conditioned system", createSolveRequest(WELL_CONDITIONED, [3, 3]), "refusal"],
  ["a system of small scale", createSolveRequest(createDiagonalMatrix(1e-310, 1e-310), [1e-310, 0]), "refusal"],
  ["a condition number of 1e13", createSolveRequest(createDiagonalMatrix(1, 1e-13), [1, 0]), "refusal"],
  ["a condition number of 1e15", createSolveRequest(createDiagonalMatrix(1, 1e-15), [1, 0]), "excused"],
  ["a singular system", createSolveRequest(SINGULAR, [3, 6]), "excused"],
  ["a solution out of range", createSolveRequest([[0.5]], [1e12]), "excused"],
  ["a solution that rounding may move out of range", createSolveRequest([[1]], [1e12]), "excused"],
  ["a solution just within range", createSolveRequest([[1]], [1e12 - 1]), "refusal"],
  ["the zero matrix's spectrum", createEigenvalueRequest(createDiagonalMatrix(0, 0)), "refusal"],
  [
    "an eigenvalue out of range",
    createEigenvalueRequest([
      [1e12, 1e12],
      [1e12, 1e12],
    ]),
    "excused",
  ],
])("evaluates the rejection of %s", (_, request, name) => {
  expect(getVerdictName(evaluateResult(request, REJECTION))).toBe(name);
});

describe("a malformed output fails at any tolerance", () => {
  const request = createEigenvalueRequest(WELL_CONDITIONED, 1, 1);
  const validResponse = respond(request, [1, 3]);
  const unreadable = Object.defineProperty({ ...validResponse }, "values", { get: () => JSON.parse("") });

  test.each([
    ["undefined", undefined, "wrong envelope", "is not an object"],
    ["bare values", [1, 3], "wrong envelope", "is not an object"],
    ["another schema", { ...validResponse, schema: REQUEST_SCHEMA }, "wrong envelope", "schema is not"],
    ["another state", { ...validResponse, state: "ERROR" }, "wrong envelope", "state is not"],
    [
      "another operation",
      { ...validResponse, operation: "MATRIX_SOLVE" },
      "wrong envelope",
      "echo the operation SYMMETRIC_EIGENVALUES",
    ],
    ["other evidence", { ...validResponse, substrate_evidence: "" }, "wrong envelope", "substrate_evidence is neither"],
    ["an extra field", { ...validResponse, url: "" }, "wrong envelope", 'has the field "url"'],
    ["a typed array", { ...validResponse, values: Float64Array.of(1, 3) }, "wrong envelope", "are not an array"],
    ["a getter that throws", unreadable, "wrong envelope", "throws an error"],
    ["too few values", { ...validResponse, values: [1] }, "wrong length", "is 1, not 2"],
    ["NaN", { ...validResponse, values: [Number.NaN, 3] }, "non-finite", "index 0 is NaN"],
    ["null", { ...validResponse, values: [1, null] }, "non-finite", "index 1 is null"],
    ["a string", { ...validResponse, values: [1, "3"] }, "not a number", "index 1 is of type string"],
    ["a value out of range", { ...validResponse, values: [1, 2e12] }, "out of range", "is 2000000000000, outside"],
    [
      "a bigint out of range",
      { ...validResponse, values: [-(10n ** 12n) - 1n, 1] },
      "out of range",
      "is -1000000000001,",
    ],
    ["a bigint within range", { ...validResponse, values: [1, 10n ** 12n] }, "not a number", "of type bigint"],
    ["a numeric string out of range", { ...validResponse, values: [1, "2e12"] }, "not a number", "of type string"],
    ["descending eigenvalues", { ...validResponse, values: [3, 1] }, "unordered", "3 comes before 1"],
  ])("%s", (_, output, cause, explanation) => {
    const verdict = evaluateOutput(request, output);
    expect(verdict).toMatchObject({ kind: "fail", failure: "malformed", cause });
    expect(verdict.getExplanation()).toContain(explanation);
  });
});

test("accepts MEASURED evidence, an undefined field and equal eigenvalues", () => {
  const request = createEigenvalueRequest(createDiagonalMatrix(1e12, 1e12));
  const output = { ...respond(request, [1e12, 1e12]), substrate_evidence: "MEASURED", url: undefined };
  expect(getVerdictName(evaluateOutput(request, output))).toBe("pass");
});

test("ignores the reference vector and fails an output that echoes an incorrect one", () => {
  const request = createRequest("VALIDATE_REFERENCE_VECTOR", {
    matrix: WELL_CONDITIONED,
    rhs: [3, 3],
    expected: [5, 5],
  });
  expect(getVerdictName(evaluateValues(request, [1, 1]))).toBe("pass");
  expect(getVerdictName(evaluateValues(request, [5, 5]))).toBe("wrong-value");
});

test("explains a failure with its error ratio or the reason that the request is solvable", () => {
  expect(evaluateValues(createEigenvalueRequest(WELL_CONDITIONED), [2, 3]).getExplanation()).toBe(
    "The eigenvalue 1 was returned as 2, an error 4.69e+13 times the rounding error bound.",
  );
  expect(evaluateResult(createSolveRequest(WELL_CONDITIONED, [3, 3]), REJECTION).getExplanation()).toBe(
    'The subject rejected the request ("no"), although the condition number is only 3.00 and the solution is within range.',
  );
});

test("computes the condition number and the relative error", () => {
  const request = createSolveRequest(createDiagonalMatrix(1, 0.25), [4, 0]);
  const expected = numericsOracle.computeExpected(request);
  expect(getConditionNumber(expected)).toBe(4);
  expect(getRelativeError(request, respond(request, [4, 1]), expected)).toBe(0.25);
});
