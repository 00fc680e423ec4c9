import { expect, test } from "vitest";
import { createProject, runQuarrelJson } from "../support/cli.ts";

test("replays the fixture of an ad hoc suite with only --subject", async () => {
  const cwd = createProject({
    "count.json": '{ "type": "integer", "minimum": 0, "maximum": 100 }',
    "reference.mjs": "export default (count) => 2 * count;",
    "capped.mjs": "export default (count) => 2 * Math.min(count, 50);",
  });
  await runQuarrelJson(
    cwd,
    "fuzz --schema count.json --oracle ./reference.mjs --subject ./capped.mjs --runs 20 --seed 1 --workers 1",
  );
  const { exitCode, results } = await runQuarrelJson(cwd, "replay --subject ./capped.mjs");
  expect([exitCode, results]).toMatchObject([1, [{ verdict: "fail", expected: 102, observed: { answer: 100 } }]]);
  expect(await runQuarrelJson(cwd, "replay --subject ./reference.mjs")).toMatchObject({
    exitCode: 0,
    results: [{ verdict: "pass" }],
  });
});
