import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runQuarrel, runQuarrelJson } from "../support/cli.ts";
import { createSumProject, createSumSource, SUM_SUITE_ARGS } from "../support/sums.ts";

const FUZZ = `fuzz ${SUM_SUITE_ARGS} --seed 1 --workers 1 --runs`;
const CONFIG = { "quarrel.config.json": '{ "memoryMb": 96 }' };
const LEAK = { kind: "crash", signature: "crash | memory leak", flaky: false };

test("a leak is attributed to a case that causes it, and its fixture fails until the leak is fixed", async () => {
  const directory = createSumProject("if (list.length > 2) (sum.cache ??= []).push(Buffer.alloc(1e5, 1));", CONFIG);
  const { findings } = await runQuarrelJson(directory, `${FUZZ} 2500`);
  expect(findings).toMatchObject([{ ...LEAK, case: { length: 3 } }]);
  const replay = `replay ${findings[0].fixture} ${SUM_SUITE_ARGS}`;
  expect((await runQuarrel(directory, replay)).exitCode).toBe(1);

  const boundedCache = "(sum.cache ??= []).push(Buffer.alloc(1e5, 1)); if (sum.cache.length > 300) sum.cache.shift();";
  writeFileSync(join(directory, "subject.mjs"), createSumSource(boundedCache));
  expect(await runQuarrelJson(directory, `${FUZZ} 2500`)).toMatchObject({ exitCode: 0, findings: [] });
});

test.each([
  [
    "an unbounded cache of distinct cases",
    "(sum.cache ??= new Map()).set(String(list), new Array(8000).fill(0.5));",
    4000,
  ],
  ["a leak that exhausts the heap within one batch", "(sum.cache ??= []).push(new Array(1e6).fill(0.5));", 24],
])("%s is one finding", async (_, statements, runs) => {
  expect((await runQuarrelJson(createSumProject(statements, CONFIG), `${FUZZ} ${runs}`)).findings).toMatchObject([
    LEAK,
  ]);
});

test("a leak in the reference produces no finding", async () => {
  const reference = createSumSource("(sum.cache ??= []).push(Buffer.alloc(5e4, 1));");
  const record = await runQuarrelJson(createSumProject("", { ...CONFIG, "reference.mjs": reference }), `${FUZZ} 2000`);
  expect(record).toMatchObject({ exitCode: 0, findings: [], verdicts: { pass: 2000 } });
});
