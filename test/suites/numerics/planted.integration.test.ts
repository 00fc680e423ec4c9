import { expect, test } from "vitest";
import { respond } from "../../../src/contracts/numerics.ts";
import { toDecimal } from "../../../src/shrink/decimal.ts";
import createNumericsSuite from "../../../src/suites/numerics/suite.ts";
import { createRequest } from "../../support/numerics-cases.ts";
import { findBugs, fuzzFunction, memoizeSuite, triageCase } from "../../support/planted-bugs.ts";
import { createPlantedEngine, PLANTED } from "../../support/planted-numerics.mjs";

const suite = memoizeSuite(createNumericsSuite({}));

/** Restricts a subject to small matrices, which are much cheaper to evaluate. */
const limitSize = (sizeMax) => ({ supportsCase: ({ inputs }) => inputs.matrix.length <= sizeMax });
const getCauses = (findings) => findings.map(({ signature }) => signature.replace(/^\w+ \| /, "")).sort();

test("reports no failures for the reference engine", async () => {
  expect((await fuzzFunction(suite, createPlantedEngine(), 10_000, limitSize(5))).findings).toEqual([]);
});

test.each(Object.entries(PLANTED))(
  "finds %s and shrinks it to its minimum size and short numbers",
  async (name, bug) => {
    const findings = await findBugs(suite, createPlantedEngine(name), [256, 2000, 10_000], {
      ...limitSize(Math.max(5, bug.n)),
      rareAfter: bug.n <= 5 ? 1000 : 0,
    });

    expect(getCauses(findings)).toHaveLength(1);
    const { inputs } = findings[0].case;
    expect(inputs.matrix).toHaveLength(bug.n);
    expect(
      [inputs.matrix, inputs.rhs ?? []].flat(2).filter((entry) => entry && toDecimal(entry).digitCount > 2),
    ).toEqual([]);
  },
);

test.each([
  [
    ["pivotsOnlyOnZero", "absolutePivotThreshold", "wrongAtSize7"],
    ["row exchanges", "size 7", "small pivots"],
  ],
  [
    ["lowerTriangularTransposed", "flushesSmallResults", "singlePrecisionMultipliers"],
    ["no special feature", "small scale", "zeros above the diagonal"],
  ],
  [
    ["zeroEndsColumn", "lowerTriangularTransposed", "tridiagonalUnpivoted"],
    ["zeros above the diagonal", "zeros below the diagonal", "zeros far from the diagonal"],
  ],
  [
    ["absoluteConvergence", "sortsByMagnitude", "equalDiagonalNotRotated"],
    ["equal entries", "malformed | unordered", "small scale"],
  ],
])("reports three findings for the combined bugs %j", async (names, causes) => {
  expect(getCauses(await findBugs(suite, createPlantedEngine(...names), [1500], limitSize(7)))).toEqual(causes);
});

test.each([
  ["a row exchange", "0 1 0; 1 0 1; 1 1 1"],
  ["equal entries", "1 1 0 0; 0 -1 0 1; 1 1 1 0; 0 1 0 1"],
  ["underflow", "1e-319 0 1; 1 50000 0; 1 0 0"],
  ["a singular matrix", "0 1 0 0; 1 0 1 0; 1 0 0 1; 1 0 1 0"],
])("reports the same cause for a zero multiplier that results from %s", async (_, rows) => {
  const matrix = rows.split("; ").map((row) => row.split(" ").map(Number));
  const request = createRequest({ matrix, rhs: matrix.map((_, row) => Number(row === matrix.length - 1)) });

  expect(getCauses(await triageCase(suite, createPlantedEngine("zeroEndsColumn"), request))).toEqual([
    "zeros below the diagonal",
  ]);
});

test("reports one cause for an engine that is wrong on every input", async () => {
  const runReference = createPlantedEngine();
  const runEngine = (request) => ({
    ...runReference(request),
    values: runReference(request).values.map((value) => value / 2),
  });
  const supportsCase = (request) => suite.getOperation(request) === "solve" && request.inputs.matrix.length <= 5;

  expect(getCauses(await findBugs(suite, runEngine, [256], { supportsCase }))).toEqual(["many sizes"]);
});

test("attributes an echoed expected vector to the same cause on a singular system", async () => {
  const runReference = createPlantedEngine();
  const runEngine = (request) =>
    request.inputs.expected ? respond(request, request.inputs.expected) : runReference(request);
  const inputs = {
    matrix: [
      [0, 0],
      [1, 1],
    ],
    rhs: [0, 1],
    expected: [0, 0.9],
  };
  const request = {
    ...createRequest(inputs),
    operation: "VALIDATE_REFERENCE_VECTOR",
    inputs,
    tolerance: { absolute: 0, relative: 0 },
  };

  expect(getCauses(await triageCase(suite, runEngine, request))).toEqual(["the expected vector"]);
});

test("reports one cause for eigenvalues sorted as strings, although rescaling makes some cases pass", async () => {
  const runReference = createPlantedEngine();
  const runEngine = (request) => respond(request, runReference(request).values.toSorted());
  const matrix = [
    [9, 0],
    [0, 10],
  ];

  expect(getCauses(await triageCase(suite, runEngine, createRequest({ matrix })))).toEqual(["malformed | unordered"]);
});
