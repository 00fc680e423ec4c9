import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { resolveSetup } from "../../src/cli/setup.ts";
import { createProject, runQuarrel } from "../support/cli.ts";

test("redirects config output to stderr, and accepts a file URL as a subject", async () => {
  const cwd = createProject({
    "quarrel.config.mjs": 'console.log("loading"); export default {};',
    "my subject.mjs": "export default () => false;",
  });
  const subject = pathToFileURL(join(cwd, "my subject.mjs")).href;
  const { stdout, stderr } = await runQuarrel(cwd, ["check", "events", "-", "--subject", subject, "--json"], {
    input: "1",
  });
  expect(JSON.parse(stdout).results).toMatchObject([{ subject: "./my subject.mjs", verdict: "pass" }]);
  expect(stderr).toContain("loading");
});

test("resolves the dependencies of a symlinked package in a pnpm layout when stdout is a pipe", async () => {
  const cwd = createProject({
    "quarrel.config.mjs": 'import "outer"; export default {};',
    "store/node_modules/outer/index.js": 'require("inner");',
    "store/node_modules/inner/index.js": "",
    "node_modules/.keep": "",
  });
  symlinkSync(join(cwd, "store/node_modules/outer"), join(cwd, "node_modules/outer"));
  expect(await runQuarrel(cwd, "generate requests --count 0")).toMatchObject({ exitCode: 0 });
});

test("rejects --profile if no selected suite uses it", async () => {
  const profile = "profiles/sep-41/1.0";
  await expect(resolveSetup({ profile }, ["predicates"])).rejects.toThrow("does not apply to predicates");
  await expect(resolveSetup({ profile, schema: "order.json" })).rejects.toThrow("does not apply to order");
  expect((await resolveSetup({ profile }, ["predicates", "vectors"])).selection.profile).toContain(profile);
  const cwd = createProject({ "quarrel.config.mjs": "export default { subjects: { events: { own: () => true } } };" });
  expect(await runQuarrel(cwd, "fuzz --profile .")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("to events"),
  });
});

test.each([
  [undefined, "/reports/\n"],
  ["dist\r\nbuild", "dist\r\nbuild\r\n/reports/\r\n"],
  ["reports\n", "reports\n"],
])("init lists its output directory once in the .gitignore %j", async (text, expectedText) => {
  const directory = createProject(text === undefined ? {} : { ".gitignore": text });
  await runQuarrel(directory, "init");
  expect(readFileSync(join(directory, ".gitignore"), "utf8")).toBe(expectedText);
});
