/** Tests the error bounds in docs/numerics-oracle.md, using small matrices with precomputed norms and inverses. */
import { expect, test } from "vitest";
import { evaluateEigenvalueRejection, evaluateEigenvalues } from "../../../oracles/numerics/eigenvalues/evaluate.ts";
import {
  getConditionNumber,
  getEnclosure,
  getErrorBound,
  getRelativeError,
  numericsOracle,
} from "../../../oracles/numerics/index.ts";
import { computeConditioning, detectPivotGrowth, getResidualRatio } from "../../../oracles/numerics/solve/stability.ts";
import { respond } from "../../../src/contracts/numerics.ts";
import {
  createArray,
  createDiagonalMatrix,
  createEigenvalueRequest,
  createSolveRequest,
  createSquareMatrix,
  createWilkinsonMatrix,
  EPS,
  evaluateResult,
  evaluateValues,
  fromRows,
  getVerdictName,
  MIN_SUBNORMAL,
  REJECTION,
  SINGULAR,
  scaleMatrix,
  WELL_CONDITIONED,
} from "./requests.ts";

/** Infinity norm 11, 1-norm 10. The inverse, [-24 18 5; 20 -15 -4; -5 4 1], has norms 47 and 49. */
const UNIMODULAR = fromRows([1, 2, 3], [0, 1, 4], [5, 6, 0]);
const NEARLY_SINGULAR = fromRows([1, 1], [1, 1 + EPS]);
const UNDECIDED = { kind: "undecided", reason: "too close to the limit to tell" };
const ZERO_TOLERANCE = { absolute: 0, relative: 0 };

const transposeMatrix = (matrix) => createSquareMatrix(matrix.length, (i, j) => matrix[j][i]);
const computeExpected = (request) => numericsOracle.computeExpected(request);
const expectNearValue = (actual, exact) => expect(actual / exact).toBeCloseTo(1, 8);

test("bounds the residual by 4 n eps (|A| |x| + |b|) at any scale", () => {
  // A (1, -2, 1) = (0, 2, -7).
  for (const [matrixScale, outputScale] of fromRows([1, 1], [2 ** -600, 2 ** 30], [2 ** 30, 2 ** -700])) {
    const [rhs] = scaleMatrix(matrixScale * outputScale, [[0, 5, -7]]);
    const [output] = scaleMatrix(outputScale, [[1, -2, 1]]);
    expectNearValue(getResidualRatio(scaleMatrix(matrixScale, UNIMODULAR), rhs, output), 3 / (12 * EPS * (11 * 2 + 7)));
  }
  expect(getResidualRatio(createDiagonalMatrix(0, 0), [0, 0], [0, 0])).toBe(0);
  expectNearValue(getResidualRatio(createDiagonalMatrix(1e-300, 0), [1e12, 0], [1e-300, 0]), 1 / (8 * EPS));
});

test("adds 2 n (n - 1) s (|x| + 1) + n s |A| to the residual bound for underflow", () => {
  expectNearValue(
    getResidualRatio(scaleMatrix(MIN_SUBNORMAL, UNIMODULAR), [0, 5 * MIN_SUBNORMAL, -7 * MIN_SUBNORMAL], [1, -2, 1]),
    3 / (12 * 3),
  );
  expectNearValue(
    getResidualRatio(
      UNIMODULAR,
      [0, 5 * MIN_SUBNORMAL, -7 * MIN_SUBNORMAL],
      [MIN_SUBNORMAL, -2 * MIN_SUBNORMAL, MIN_SUBNORMAL],
    ),
    3 / (12 + 3 * 11),
  );
  // For n = 1 the bound has one s for b and none for the matrix.
  expectNearValue(getResidualRatio([[3 * MIN_SUBNORMAL]], [MIN_SUBNORMAL], [4]), 11);
});

test("uses the larger of the 1-norm and infinity-norm condition numbers for any pivot order", () => {
  for (const shift of [0, 1, 2]) {
    const rotated = createSquareMatrix(3, (i, j) => UNIMODULAR[(i + shift) % 3][(j + 2 * shift) % 3]);
    for (const matrix of [rotated, transposeMatrix(rotated)])
      expectNearValue(computeConditioning(matrix).condition, 11 * 47);
  }
  expectNearValue(computeConditioning(fromRows([1e-20, 1], [1, 1])).condition, 4);
  expect(computeConditioning(fromRows([0, 0, 2], [1, 0, 0], [0, 4, 0])).condition).toBe(4);
});

test.each([
  ["a singular matrix", SINGULAR],
  ["zeros", createDiagonalMatrix(0, 0)],
  ["an inverse that overflows", createDiagonalMatrix(1, MIN_SUBNORMAL)],
])("returns infinite error bounds for %s", (_, matrix) => {
  expect(computeConditioning(matrix)).toEqual({
    condition: Infinity,
    isNearlySingular: true,
    relativeError: Infinity,
    absoluteError: Infinity,
  });
});

test("bounds the forward error by ((4 n + 64) eps κ + η) |x| + η + n s", () => {
  expectNearValue(computeConditioning(UNIMODULAR).relativeError, 76 * EPS * 517);
  expect(computeConditioning(createDiagonalMatrix(1, 1, 1)).absoluteError).toBe((12 + 3) * MIN_SUBNORMAL);
  // η = 2 n (n - 1) s |inv(A)| = 12 / 2^10.
  const subnormal = computeConditioning(scaleMatrix(2 ** 10 * MIN_SUBNORMAL, createDiagonalMatrix(1, 2, 4)));
  expectNearValue(subnormal.relativeError, 12 / 2 ** 10);
  expectNearValue(subnormal.absoluteError, 12 / 2 ** 10);
  expect(computeConditioning([[4 * MIN_SUBNORMAL]]).relativeError).toBe(4 * EPS);
});

test("treats a matrix as singular to working precision if 4 n eps κ + η >= 1", () => {
  const matrices = [
    createDiagonalMatrix(1, 8 * EPS),
    createDiagonalMatrix(1, 8.01 * EPS),
    createDiagonalMatrix(4 * MIN_SUBNORMAL, 4 * MIN_SUBNORMAL),
    createDiagonalMatrix(5 * MIN_SUBNORMAL, 5 * MIN_SUBNORMAL),
    [[MIN_SUBNORMAL]],
  ];
  expect(matrices.map((matrix) => computeConditioning(matrix).isNearlySingular)).toEqual([
    true,
    false,
    true,
    false,
    false,
  ]);
});

test("attributes a row residual to pivot growth up to 4 eps |L| |U| |x| plus 1/n of the error bound", () => {
  // With x the last unit vector, b is all ones, row i of |L| |U| |x| is 2^(i + 1) - 1, and 1/n of the bound is 4 eps (8
  // + 1).
  const output = createArray(8, (j) => Number(j === 7));
  const detectGrowthWithError = (matrix, row, error) =>
    detectPivotGrowth(
      matrix,
      createArray(8, (i) => matrix[i][7] + (i === row ? error * EPS : 0)),
      output,
    );
  expect([1056 - 4, 1056 + 4].map((error) => detectGrowthWithError(createWilkinsonMatrix(8), 7, error))).toEqual([
    128,
    undefined,
  ]);
  expect([-38, -42].map((error) => detectGrowthWithError(createWilkinsonMatrix(8), 0, error))).toEqual([
    128,
    undefined,
  ]);
  // A slightly larger first row is the first pivot row at any index.
  const [first, ...otherRows] = createWilkinsonMatrix(8);
  const permuted = [otherRows[6], ...otherRows.slice(0, 6), first.map((entry) => entry * (1 + 2 ** -20))];
  expect(detectGrowthWithError(permuted, 7, 100)).toBeUndefined();
  expect(detectPivotGrowth(scaleMatrix(1.5, createWilkinsonMatrix(3)), [1.5, 1.5, 1.5], [0, 0, 1])).toBe(4);
  expect(detectPivotGrowth(createWilkinsonMatrix(2), [1, 1], [0, 1])).toBeUndefined();
});

test("reports an error caused by pivot growth as pivot-growth", () => {
  const output = createArray(16, (j) => Number(j === 15));
  const verdict = evaluateValues(
    createSolveRequest(
      createWilkinsonMatrix(16),
      createArray(16, (i) => (i === 15 ? 1 + 2 ** -36 : 1)),
    ),
    output,
  );
  expect(verdict).toMatchObject({ failure: "pivot-growth", cause: "" });
  expect(verdict.getExplanation()).toMatch(
    /^The error of the solution is .* error bound, because partial pivoting lets entries grow 3\.28e\+4 times\.$/,
  );
});

test("excuses a solution within the residual or forward error bound and reports the ratio", () => {
  const createExcusedMatcher = (reason, ratio) => ({
    kind: "excused",
    reason,
    details: { ratio: expect.closeTo(ratio, 8) },
  });
  const request = createSolveRequest(createDiagonalMatrix(1, 0.25), [1, 0.25]);
  expect(evaluateValues(request, [1 + 4 * EPS, 1])).toEqual(createExcusedMatcher("within rounding error", 4 / 16));
  expect(evaluateValues(request, [1 + 288 * EPS, 1])).toEqual(
    createExcusedMatcher("within the error that the condition number explains", 1),
  );
  const verdict = evaluateValues(request, [1 + 576 * EPS, 1]);
  expect(verdict).toMatchObject({ kind: "fail", failure: "wrong-value", cause: "", details: { ratio: 2 } });
  expect(verdict.getExplanation()).toBe("The error of the solution is 2.00 times the rounding error bound.");
  expect(getVerdictName(evaluateValues(request, [1 + 289 * EPS, 1]))).toBe("wrong-value");
  expect(evaluateValues(createSolveRequest(NEARLY_SINGULAR, [0, EPS]), [5, 5])).toEqual({
    kind: "excused",
    reason: "singular to working precision",
  });
});

test("uses the residual ratio if the system is singular or its solution overflows", () => {
  const verdict = evaluateValues(createSolveRequest(SINGULAR, [3, 10]), [1, 1]);
  expect(verdict).toMatchObject({ failure: "wrong-value", cause: "singular matrix" });
  expectNearValue(verdict.details.ratio, 4 / (8 * EPS * (6 + 10)));
  expect(verdict.getExplanation()).toBe(
    "The matrix is singular, and the output's residual is 1.41e+14 times the rounding error bound.",
  );
  expectNearValue(evaluateValues(createSolveRequest([[MIN_SUBNORMAL]], [1]), [1]).details.ratio, 1 / (4 * EPS));
});

test("decides an output at the tolerance boundary exactly or returns undecided", () => {
  expect(getVerdictName(evaluateValues(createSolveRequest(WELL_CONDITIONED, [2, 1], 0.25), [1, 0.25]))).toBe("pass");
  expect(getVerdictName(evaluateValues(createSolveRequest(WELL_CONDITIONED, [2, 1]), [1, 1e-40]))).toBe("excused");
  // The solution is 1.5 s, which is not representable.
  expect(
    evaluateValues(createSolveRequest([[2]], [3 * MIN_SUBNORMAL], 98 * MIN_SUBNORMAL), [100 * MIN_SUBNORMAL]),
  ).toEqual(UNDECIDED);
  expect(evaluateValues(createSolveRequest([[2]], [3 * MIN_SUBNORMAL]), [5 * MIN_SUBNORMAL])).toEqual(UNDECIDED);
});

test("runs an expensive exact solve to avoid a failure, but not to distinguish pass from excused", () => {
  const matrix = createSquareMatrix(14, (i, j) => (i === j ? 1 : j === (i + 1) % 14 ? MIN_SUBNORMAL : 0));
  const rhs = matrix.map(([first]) => first);
  const createOutput = (second) => createArray(14, (j) => [1, second][j] ?? 0);
  expect(getVerdictName(evaluateValues(createSolveRequest(matrix, rhs), createOutput(0)))).toBe("excused");
  expect(getVerdictName(evaluateValues(createSolveRequest(matrix, rhs, 1e-13), createOutput(1e-13)))).toBe("pass");
});

test("excuses a rejection if the solution plus twice the forward error bound is out of range", () => {
  const outOfRange = { kind: "excused", reason: "the answer may lie beyond the range" };
  // Twice 72 eps times 1e12 is 0.032.
  expect(evaluateResult(createSolveRequest(createDiagonalMatrix(1, 1), [0, 1e12 - 0.03]), REJECTION)).toEqual(
    outOfRange,
  );
  expect(evaluateResult(createSolveRequest(createDiagonalMatrix(1, 1), [0, 1e12 - 0.034]), REJECTION)).toMatchObject({
    failure: "refusal",
    cause: "Error",
  });
  expect(evaluateResult(createSolveRequest(createDiagonalMatrix(1, 1e-20), [0, 1]), REJECTION)).toEqual(outOfRange);
  expect(evaluateResult(createSolveRequest([[MIN_SUBNORMAL]], [1]), REJECTION)).toEqual(outOfRange);
  expect(evaluateResult(createSolveRequest(SINGULAR, [3, 6]), REJECTION)).toEqual({
    kind: "excused",
    reason: "singular to working precision",
  });
});

test("excuses an eigenvalue error up to 16 n eps |A| + n s + asymmetry, and is undecided within one radius of that bound", () => {
  const exact = { values: [-4, 1], radii: [0, 0], asymmetry: 0 };
  const getVerdict = (error, overrides, tolerance = ZERO_TOLERANCE) =>
    evaluateEigenvalues([-4, 1 + error * EPS], { ...exact, ...overrides }, tolerance);
  expect(getVerdict(32)).toEqual({ kind: "excused", reason: "within rounding error", details: { ratio: 0.25 } });
  expect([128, 129].map((error) => getVerdictName(getVerdict(error)))).toEqual(["excused", "wrong-value"]);
  expect([138, 139].map((error) => getVerdictName(getVerdict(error, { asymmetry: 10 * EPS })))).toEqual([
    "excused",
    "wrong-value",
  ]);
  expect(getVerdict(130, { radii: [0, 2 * EPS] })).toEqual(UNDECIDED);
  expect(getVerdict(500, { radii: [0, 2 * EPS] }, { absolute: 500 * EPS, relative: 0 })).toEqual(UNDECIDED);
  expect(getVerdict(256)).toMatchObject({ cause: "", details: { ratio: 2 } });
  expect(getVerdict(256).getExplanation()).toContain(`The eigenvalue 1 was returned as ${1 + 256 * EPS},`);
  expect(
    [2, 3].map((count) =>
      getVerdictName(evaluateValues(createEigenvalueRequest(createDiagonalMatrix(0, 0)), [0, count * MIN_SUBNORMAL])),
    ),
  ).toEqual(["excused", "wrong-value"]);
  expect(evaluateValues(createEigenvalueRequest([[0]]), [1]).details.ratio).toBe(Number.MAX_VALUE);
});

test("excuses an eigenvalue rejection if the value plus its radius and error bound is out of range", () => {
  const getVerdict = (radius) =>
    evaluateEigenvalueRejection(REJECTION, { values: [8 - 1e12], radii: [radius], asymmetry: 4 });
  expect(getVerdictName(getVerdict(4))).toBe("excused");
  expect(getVerdict(3.99).getExplanation()).toBe(
    'The subject rejected the request ("no"), although every eigenvalue is within range.',
  );
});

test("returns the error bound and condition number for each kind of expected result", () => {
  const requests = [
    createSolveRequest(createDiagonalMatrix(1, 0.25), [2, 0]),
    createEigenvalueRequest(createDiagonalMatrix(-4, 1)),
    createSolveRequest(SINGULAR, [3, 6]),
  ];
  expect(requests.map((request) => getErrorBound(computeExpected(request)))).toEqual([
    2 * 288 * EPS * 2,
    128 * EPS,
    Infinity,
  ]);
  const spectra = [createDiagonalMatrix(-8, 2, 4), createDiagonalMatrix(0, 1), createDiagonalMatrix(0, 0)];
  expect(spectra.map((matrix) => getConditionNumber(computeExpected(createEigenvalueRequest(matrix))))).toEqual([
    4,
    Infinity,
    Infinity,
  ]);
});

test("returns a relative error if an enclosure is available", () => {
  const measureRelativeError = (request, values) =>
    getRelativeError(request, respond(request, values), computeExpected(request));
  expect(getEnclosure(computeExpected(createSolveRequest(NEARLY_SINGULAR, [0, EPS])))).toEqual({
    values: [-1, 1],
    radii: [0, 0],
  });
  expect([
    measureRelativeError(createEigenvalueRequest(createDiagonalMatrix(-4, 1)), [-4, 2]),
    measureRelativeError(createSolveRequest(WELL_CONDITIONED, [0, 0]), [0, 0]),
  ]).toEqual([0.25, 0]);
  const unmeasured = [
    measureRelativeError(createSolveRequest(WELL_CONDITIONED, [0, 0]), [0, 1]),
    measureRelativeError(createSolveRequest(SINGULAR, [3, 6]), [1, 1]),
    measureRelativeError(createSolveRequest(WELL_CONDITIONED, [3, 3]), [1]),
  ];
  expect(unmeasured).toEqual([undefined, undefined, undefined]);
});

test("serializes without negative zero and adds half of the asymmetry to the radii", () => {
  expect(numericsOracle.serializeExpected(computeExpected(createSolveRequest([[-4]], [MIN_SUBNORMAL]))).values).toEqual(
    [0],
  );
  const serializeAsymmetricSpectrum = (asymmetry) =>
    numericsOracle.serializeExpected({ values: [-0], radii: [3], asymmetry });
  expect(serializeAsymmetricSpectrum(0)).toEqual({ values: [0], radii: [3] });
  expect(serializeAsymmetricSpectrum(4).radii[0]).toBeGreaterThan(5);
  expect(serializeAsymmetricSpectrum(4).radii[0]).toBeCloseTo(5, 6);
  expect(numericsOracle.serializeExpected({ values: [0], radii: [0], asymmetry: MIN_SUBNORMAL }).radii).toEqual([
    MIN_SUBNORMAL,
  ]);
});
