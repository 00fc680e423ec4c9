import { expect, test } from "vitest";
import { createProject, runQuarrel, runQuarrelJson } from "../../support/cli.ts";

const VALIDATOR_URL = new URL("../../support/buggy-request-validator.mjs", import.meta.url);

test("reports a validator bug as one minimal finding and lists the missed boundaries", async () => {
  const source = `import { createValidator } from "${VALIDATOR_URL}"; export default createValidator("long-rows");`;
  const directory = createProject({ "validator.mjs": source });

  const run = await runQuarrelJson(
    directory,
    "fuzz requests --subject ./validator.mjs --runs 250 --seed 1 --workers 1",
  );

  expect(run.exitCode).toBe(1);
  expect(run.findings).toMatchObject([{ kind: "wrongly-accepted", case: { inputs: { matrix: [[0, 0]] } } }]);
  expect(run.suites[0].missed).toContain("invalid #/tolerance/relative far out of range");
});

test("the oracle evaluates any JSON value", async () => {
  const serializeRequest = (matrix) =>
    JSON.stringify({
      schema: "szl.numerics.request/v1",
      request_id: "a",
      operation: "SYMMETRIC_EIGENVALUES",
      inputs: { matrix },
      tolerance: { absolute: 0, relative: 1 },
    });
  const input = [
    "null",
    ...[1e-12, 1.1e-12].map((entry) =>
      serializeRequest([
        [0, entry],
        [0, 0],
      ]),
    ),
  ].join("\n");

  const { stdout } = await runQuarrel(createProject(), "oracle requests", { input });

  expect(stdout.split("\n").map((line) => JSON.parse(line))).toEqual([
    { valid: false },
    { valid: true },
    { valid: false },
  ]);
});
