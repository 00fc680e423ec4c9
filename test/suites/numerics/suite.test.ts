import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generateProblem } from "../../../generators/numerics/index.ts";
import { areWithinTolerance, respond } from "../../../src/contracts/numerics.ts";
import { Random } from "../../../src/core/random.ts";
import createNumericsSuite from "../../../src/suites/numerics/suite.ts";
import { createProject, ROOT, runQuarrelJson } from "../../support/cli.ts";
import { createRequest, generateNumericsCases } from "../../support/numerics-cases.ts";

const suite = createNumericsSuite({});

import { createPlantedEngine } from "../../support/planted-numerics.mjs";

const oneThirdRequest = createRequest({ matrix: [[3]], rhs: [1] });
const runReference = createPlantedEngine();

function exportCase(input) {
  const files = suite.exportFinding({ id: "an-id", input, expected: suite.oracle.computeExpected(input) });
  return files.map(({ text }) => JSON.parse(text));
}

function collectFeatures(output) {
  const features: string[] = [];
  suite.extractFeatures(
    oneThirdRequest,
    { status: "returned", output },
    suite.oracle.computeExpected(oneThirdRequest),
    (feature) => features.push(feature),
  );
  return features;
}

test("detects conflicts using the request's tolerance and ignores malformed outputs", () => {
  const request = { ...oneThirdRequest, tolerance: { absolute: 0.1, relative: 0 } };

  expect(suite.hasConflict(request, respond(oneThirdRequest, [1]), respond(oneThirdRequest, [1.05]))).toBe(false);
  expect(suite.hasConflict(request, respond(oneThirdRequest, [1]), respond(oneThirdRequest, [1.2]))).toBe(true);
  expect(suite.hasConflict(request, respond(oneThirdRequest, [1]), { values: [1n] })).toBe(false);
});

test("plots the relative error against the condition number", () => {
  const request = createRequest({ matrix: [0, 1].map((i) => [i ? 0 : 1000, i]), rhs: [1000, 1] });

  expect(suite.plot.getPoint(request, respond(request, [1, 1.5]), suite.oracle.computeExpected(request))).toEqual([
    1000, 0.5,
  ]);
  expect(suite.plot.getPoint(request, null, suite.oracle.computeExpected(request))).toBeUndefined();
});

test("records a new feature for an error closer to the bound", () => {
  const collectFeaturesAtError = (ulps: number) => collectFeatures(respond(oneThirdRequest, [1 / 3 + ulps * 2 ** -54]));

  expect(collectFeaturesAtError(8)).toHaveLength(2);
  expect(collectFeaturesAtError(8)).not.toEqual(collectFeaturesAtError(2));
});

test("exports a solve with the certified solution, which conflicts with the wrong output", () => {
  const [request] = exportCase(createRequest({ matrix: [[1]], rhs: [1e-15] }));

  expect(request).toMatchObject({ operation: "VALIDATE_REFERENCE_VECTOR", inputs: { expected: [1e-15] } });
  expect(areWithinTolerance([0], request.inputs.expected, request.tolerance)).toBe(false);
});

test("exports valid requests whose expected values match the reference engine", () => {
  let matchCount = 0;
  for (const input of generateNumericsCases(3, 300)) {
    if (input.inputs.matrix.length > 8) continue;
    const [request, response] = exportCase(input);
    expect(suite.validateCase(request)).toBeUndefined();
    const certified =
      response?.values ??
      (request.inputs.expected !== undefined && input.operation === "MATRIX_SOLVE" && request.inputs.expected);
    if (!certified || request.tolerance.absolute >= 0.01) continue;
    expect(areWithinTolerance(runReference(request).values, certified, request.tolerance)).toBe(true);
    matchCount++;
  }
  expect(matchCount).toBeGreaterThan(100);
});

test("formats a request as a matrix and truncates a large one", () => {
  const request = createRequest({ matrix: [0, 1].map((i) => [i ? -0 : 1e-13, 1e12 * i]), rhs: [1, 0.5] });

  expect(suite.formatCase(request)).toBe("MATRIX_SOLVE, 2x2\nA = [ 1e-13     0 ]\n    [    -0  1e12 ]\nb = [1, 0.5]");
  expect(suite.formatCase(createRequest(generateProblem(64, "MATRIX_SOLVE", new Random(1)))).split("\n")).toHaveLength(
    11,
  );
});

test("repairs a mutated request into a valid one", () => {
  for (const operation of ["SYMMETRIC_EIGENVALUES", "VALIDATE_REFERENCE_VECTOR"]) {
    const mutated = { ...oneThirdRequest, operation, inputs: { matrix: [[1, "x", 3], [1e99]], rhs: null } };

    expect(suite.validateCase(suite.repairCase(mutated))).toBeUndefined();
  }
});

test("gives a slow method fewer cases and none of maximum size", async () => {
  const loadSubject = (name: string) => suite.subjects.find((entry) => entry.name === name).load();
  const [fast, slow] = await Promise.all([loadSubject("ml-matrix/lu"), loadSubject("mathjs/eigs-bignumber")]);
  const large = createRequest(generateProblem(64, "SYMMETRIC_EIGENVALUES", new Random(1)));

  expect([fast.getSamplingRate(oneThirdRequest), fast.getSamplingRate(large), slow.getSamplingRate(large)]).toEqual([
    1, 1, 0,
  ]);
  expect(slow.getSamplingRate(oneThirdRequest)).toBeGreaterThan(0);
  expect(slow.getSamplingRate(oneThirdRequest)).toBeLessThan(0.01);
});

test("shrinks a large reported case to a 1x1 fixture and exports it", async () => {
  const random = new Random(1);
  const generateVector = () => Array.from({ length: 48 }, () => (random.nextFloat() - 0.5) * 1e-17);
  const matrix = generateVector().map(() => generateVector().map((entry) => entry * 1e17));
  const directory = createProject({ "report.json": JSON.stringify(createRequest({ matrix, rhs: generateVector() })) });

  const { findings } = await runQuarrelJson(directory, "shrink numerics report.json --subject mathjs/lusolve");

  expect(findings[0].case.inputs).toEqual({ matrix: [[1]], rhs: [1e-15] });
  expect(readdirSync(join(directory, "test/regressions/numerics/exports"))).toContain(`${findings[0].id}.request.json`);
});

test("marks the library fixtures as accepted and stores no local paths", () => {
  const directory = join(ROOT, "test/regressions/numerics");
  const names = readdirSync(directory).filter((name) => /^(mathjs|ml-matrix)-/.test(name));

  expect(names.length).toBeGreaterThanOrEqual(8);
  for (const text of names.map((name) => readFileSync(join(directory, name), "utf8"))) {
    expect(JSON.parse(text).accepted.reason).toBeTruthy();
    expect(text).not.toMatch(/node_modules|\/(tmp|home|Users)\//);
  }
});
