import { expect, test } from "vitest";
import { generateProblem } from "../../../generators/numerics/index.ts";
import { createMatrix, createVector } from "../../../generators/numerics/matrices.ts";
import { validateNumericsRequest } from "../../../oracles/numerics/index.ts";
import { Random } from "../../../src/core/random.ts";
import { minimizeValue } from "../../../src/shrink/minimize.ts";
import { matrixShrinking } from "../../../src/suites/numerics/shrink/index.ts";
import { eliminateUnknown } from "../../../src/suites/numerics/shrink/sizes.ts";
import { editSymmetricPairs } from "../../../src/suites/numerics/shrink/values.ts";
import { createRequest } from "../../support/numerics-cases.ts";

const random = new Random(1);

async function shrinkRequest(request, isFailing) {
  const isValidRequest = (candidate) => validateNumericsRequest(candidate) === undefined;
  const getSignature = ({ inputs }) => (isFailing(inputs) ? "bug" : undefined);
  return (await minimizeValue(request, getSignature, { ...matrixShrinking, admits: isValidRequest })).smallest;
}

test("shrinks a case that always fails to the minimal request", async () => {
  const start = {
    ...createRequest(generateProblem(20, "VALIDATE_REFERENCE_VECTOR", random)),
    request_id: "from-a-bug-report",
    tolerance: { absolute: 1e-10, relative: 1e-8 },
  };

  expect(await shrinkRequest(start, () => true)).toEqual(createRequest({ matrix: [[1]], rhs: [1] }));
});

test("retains one entry of a large symmetric matrix and its transposed entry", async () => {
  const matrix = createMatrix(64, (i, j) => (i * j === 41 * 59 ? 123456.789 : Math.sin(i * j)));

  const { inputs } = await shrinkRequest(createRequest({ matrix }), (problem) =>
    problem.matrix.some((row, i) => row.some((entry, j) => i !== j && entry === 123456.789)),
  );

  expect(inputs.matrix.flat()).toEqual([0, 123456.789, 123456.789, 0]);
});

test("preserves the size and simplifies the entries for a size-specific bug", async () => {
  const start = createRequest({
    matrix: createMatrix(12, () => random.nextFloat()),
    rhs: createVector(12, () => random.nextFloat()),
  });

  const { inputs } = await shrinkRequest(start, ({ matrix }) => matrix.length === 12);

  expect(inputs.matrix).toEqual(createMatrix(12, (i, j) => Number(i === j)));
});

test("preserves the remaining solution when eliminating an unknown", () => {
  const [reduced] = eliminateUnknown({ matrix: createMatrix(2, (i, j) => [2, 1, 4, 5][2 * i + j]), rhs: [9, 39] });

  expect(reduced).toEqual({ matrix: [[3]], rhs: [21] });
});

test("keeps a symmetric matrix valid when editing a pair of entries", () => {
  const edited = [...editSymmetricPairs({ matrix: createMatrix(4, (i, j) => (i + j) / 7) })];

  expect(edited).not.toEqual([]);
  expect(edited.filter((problem) => validateNumericsRequest(createRequest(problem) as never))).toEqual([]);
});
