import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { split } from "shlex";
import { expect, test } from "vitest";
import { createProject, ROOT, runQuarrel, runQuarrelJson, waitForOutput } from "./support/cli.ts";

test("from init to vitest: a finding fails, is an expected failure once accepted, and fails again once fixed", async () => {
  const directory = createProject({
    "package.json": '{ "type": "module" }',
    // The package's exports refer to the build output, and tests run from the source.
    "vitest.config.js": `export default ${JSON.stringify({ resolve: { alias: { "quarrel/vitest": join(ROOT, "src/vitest.ts") } } })};`,
    "quarrel.test.ts": `import { testFixtures, testFuzz } from "quarrel/vitest";
      testFixtures("test/regressions");
      testFuzz("median", { runs: 200 });`,
  });
  const getTestStatuses = async () => {
    const vitest = join(ROOT, "node_modules/vitest/vitest.mjs");
    const reportFile = join(createProject(), "report.json");
    const args = [vitest, "run", "--reporter=json", `--outputFile=${reportFile}`];
    await execa("node", args, { cwd: directory, reject: false });
    const [{ assertionResults, message }] = JSON.parse(readFileSync(reportFile, "utf8")).testResults;
    return message || assertionResults.map(({ status }) => status);
  };
  await runQuarrel(directory, "init");
  const { findings } = await runQuarrelJson(directory, "fuzz --runs 200 --seed 1 --workers 1");
  expect(findings).toMatchObject([{ case: [2, 10] }]);
  expect(await getTestStatuses()).toEqual(["failed", "failed"]);

  await runQuarrel(directory, `accept ${findings[0].id} --reason known`);
  // The second test compares the subject with the baseline of the accepted fixture.
  expect(await getTestStatuses()).toEqual(["passed", "passed", "passed"]);

  const exampleFile = join(directory, "quarrel.example.ts");
  writeFileSync(
    exampleFile,
    readFileSync(exampleFile, "utf8").replace(".sort()", ".sort((left, right) => left - right)"),
  );
  expect(await getTestStatuses()).toEqual(["failed", "passed", "passed"]);
});

test("an inline suite prints a vitest command that reproduces its finding, and watch mode saves no fixture", async () => {
  const directory = createProject({
    "package.json": '{ "type": "module" }',
    "inline.test.js": `import { testFuzz } from ${JSON.stringify(join(ROOT, "src/vitest.ts"))};
      testFuzz({ name: "sign", schema: { type: "integer" }, subjects: { abs: Math.abs }, reference: (value) => value, labels: { type: (value) => typeof value } }, { runs: 50 });`,
  });
  const startVitest = (args) =>
    execa("node", [join(ROOT, "node_modules/vitest/vitest.mjs"), ...args], {
      cwd: directory,
      reject: false,
      all: true,
      env: { NO_COLOR: "1" },
    });
  const watcher = startVitest(["--watch"]);
  await waitForOutput(watcher.all, "Watching for file changes");
  watcher.kill();
  const { all: output } = await watcher;
  expect(existsSync(join(directory, "test"))).toBe(false);

  const replay = await startVitest(split(/npx vitest (run .*)/.exec(output)[1]));
  expect([replay.exitCode, replay.all]).toEqual([1, expect.stringContaining("NEW abs: wrong-value")]);
  expect(replay.all).toContain("Cases by type: number (100%)");
  expect(readdirSync(join(directory, "test/regressions/sign"))).toHaveLength(1);
});
