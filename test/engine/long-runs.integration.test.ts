import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runQuarrel, runQuarrelJson, waitForOutput } from "../support/cli.ts";
import { createSumProject, SUM_SUITE_ARGS, THREE_BUGS } from "../support/sums.ts";

const FUZZ = `fuzz ${SUM_SUITE_ARGS} --workers 1`;
const listFixtureNames = (directory: string) => readdirSync(join(directory, "test/regressions/list"));

test("SIGINT preserves the findings and writes the reports", async () => {
  const directory = createSumProject(THREE_BUGS);
  const run = runQuarrel(directory, `${FUZZ} --time 10m`);
  await waitForOutput(run.stdout, "quarrel replay");
  run.kill("SIGINT");
  expect((await run).exitCode).toBe(1);
  expect(listFixtureNames(directory).length).toBeGreaterThan(0);
  expect(existsSync(join(directory, "reports/report.html"))).toBe(true);
});

test("after SIGKILL, --resume completes with the same case count and findings", async () => {
  const reference = `import { existsSync } from "node:fs";
    export default (list) => {
      if (existsSync("slow")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
      return list.reduce((total, item) => total + item, 0);
    };`;
  const directory = createSumProject(THREE_BUGS, { "reference.mjs": reference, slow: "" });
  const run = runQuarrel(directory, `${FUZZ} --seed 7 --runs 20000`);
  await waitForOutput(run.stdout, "quarrel replay");
  run.kill("SIGKILL");
  await run;
  const fixturesBeforeResume = listFixtureNames(directory).filter((name) => name.endsWith(".json"));
  rmSync(join(directory, "slow"));
  const resumed = await runQuarrelJson(directory, `${FUZZ} --resume`);
  expect(resumed).toMatchObject({ seed: 7, cases: 20000, notes: ["Resumed an unfinished run."] });
  expect(resumed.findings).toHaveLength(3);
  expect(listFixtureNames(directory)).toEqual(expect.arrayContaining(fixturesBeforeResume));
  expect(readdirSync(join(directory, "reports/unfinished")).filter((name) => name.endsWith(".json"))).toEqual([]);
});

test("two runs that share their directories produce one fixture per bug", async () => {
  const directory = createSumProject(THREE_BUGS);
  const records = await Promise.all(
    [1, 2].map((seed) => runQuarrelJson(directory, `${FUZZ} --runs 2000 --corpus c --seed ${seed}`)),
  );
  expect(records.map(({ findings }) => findings.length)).toEqual([3, 3]);
  expect(listFixtureNames(directory)).toHaveLength(3);
});

test("a fixture write error names the file", async () => {
  const directory = createSumProject(THREE_BUGS);
  symlinkSync("list.json", join(directory, "test"));
  const { exitCode, stderr } = await runQuarrel(directory, `${FUZZ} --runs 500`);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/regressions.*cannot write it/)]);
});
