import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, runQuarrel } from "../support/cli.ts";

async function runServe(subject: string, operation: string, inputs: string) {
  const commonFields = `"schema": "szl.numerics.request/v1", "request_id": "a", "tolerance": { "absolute": 0, "relative": 0 }`;
  const directory = createProject({
    "in.json": `{ ${commonFields}, "operation": "${operation}", "inputs": ${inputs} }`,
  });
  const { exitCode, stderr } = await runQuarrel(
    directory,
    `serve ${subject} --json-input in.json --json-output out.json`,
  );
  const output = join(directory, "out.json");
  return { exitCode, stderr, response: existsSync(output) ? JSON.parse(readFileSync(output, "utf8")) : undefined };
}

test("a family uses the first route that supports the operation", async () => {
  expect(await runServe("ml-matrix", "SYMMETRIC_EIGENVALUES", '{ "matrix": [[3, 0], [0, -1]] }')).toMatchObject({
    exitCode: 0,
    response: { schema: "szl.numerics.engine-response/v1", operation: "SYMMETRIC_EIGENVALUES", values: [-1, 3] },
  });
});

test.each([
  ["a singular matrix", 1, "MATRIX_SOLVE", '{ "matrix": [[0]], "rhs": [1] }', "refusal: "],
  ["an unsupported operation", 1, "SYMMETRIC_EIGENVALUES", '{ "matrix": [[1]] }', "does not support"],
  ["an inadmissible request", 2, "MATRIX_SOLVE", '{ "matrix": [[1]], "rhs": [1, 2] }', "in.json:1 at /inputs/rhs"],
])("%s exits with %i and writes no response", async (_description, exitCode, operation, inputs, message) => {
  expect(await runServe("ml-matrix/lu", operation, inputs)).toEqual({
    exitCode,
    stderr: expect.stringContaining(message),
    response: undefined,
  });
});
