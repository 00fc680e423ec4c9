import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, createProject, runQuarrel } from "../support/cli.ts";
import { createSumProject, SUM_SUITE_ARGS } from "../support/sums.ts";

test("reports a partial write to stdout as an error", async () => {
  const cwd = createProject({ "a.json": '{ "const": "some words" }' });
  const command = ['ulimit -f 2; exec "$@" > out', "sh", process.execPath, CLI, "generate", "a.json", "--count", "500"];
  const { exitCode, stderr } = await execa("sh", ["-c", ...command], { cwd, reject: false });
  expect([exitCode, stderr]).toEqual([2, "quarrel: cannot write the output: file too large"]);
});

test("writes the reports and preserves the exit code after stdout is closed", async () => {
  const cwd = createSumProject("return 0;");
  const runs = [`fuzz ${SUM_SUITE_ARGS} --runs 4 --seed 1 --workers 1`, "generate list.json --count 1000000000"].map(
    (args) => {
      const run = runQuarrel(cwd, args);
      run.stdout.destroy();
      return run;
    },
  );
  expect((await Promise.all(runs)).map(({ exitCode }) => exitCode)).toEqual([1, 0]);
  expect(existsSync(join(cwd, "reports/report.json"))).toBe(true);
});
