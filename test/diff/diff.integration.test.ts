import { globSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { RunPlanner } from "../../src/diff/planner.ts";
import { fuzz } from "../../src/index.ts";
import { CLI, createProject, runQuarrel, runQuarrelJson } from "../support/cli.ts";

const SEARCH_OPTIONS = "--runs 64 --seed 1 --workers 1";
const createFee = (cents: number) => `export const getFee = (isExpress: boolean) => (isExpress ? ${cents} : 0);\n`;

function runGit(cwd: string, ...args: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"];
  return execaSync("git", [...identity, ...args], { cwd, env: { GIT_CONFIG_GLOBAL: devNull } }).stdout;
}

function writeFiles(directory: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
}

/** Commits `files`, and then writes `edits` without committing them. */
function createRepository(files: Record<string, string>, edits: Record<string, string> = {}) {
  const directory = createProject({ ".gitignore": "node_modules\ngenerated\n", ...files });
  for (const args of [["init"], ["add", "--all"], ["commit", "--message", "Base"]]) runGit(directory, ...args);
  writeFiles(directory, edits);
  return directory;
}

const runDiff = (directory: string, args = "") => runQuarrelJson(directory, `diff ${SEARCH_OPTIONS} ${args}`.trim());
const planExports = (directory: string, reference: string, ...specs: string[]) =>
  new RunPlanner({ specs, reference, directory, temporaryDirectory: createProject() }).planRound();
const listNames = (record) => record.exports.map(({ name }) => name);

function readTree(directory: string) {
  const entries = globSync(["**/*", ".git/**/*"], { cwd: directory, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return Object.fromEntries(
    entries.map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), "hex")]),
  );
}

test("diff tests the exports that a change affects, lists unreached lines, and writes nothing", async () => {
  const createRates = (cents: number, factor: number, comment: string) => `export const RATE = ${cents};
    export function getHalf(flag: boolean) { ${comment}
      return flag ? 0.5 : 0;
    }
    export function getFactor(flag: boolean) {
      if (typeof flag === "string") {
        return ${factor};
      }
      return 1;
    }`;
  const directory = createRepository(
    {
      "rates.ts": createRates(5, 2, ""),
      "index.ts": 'export * from "./rates.js"; export * from "./price.js";',
      "price.ts": `import { RATE, getHalf } from "./index.js";
        export const getPrice = (flag: boolean) => (flag ? RATE : 0);
        export const getDiscount = (flag: boolean) => getHalf(flag);`,
      "price.test.ts": 'import { RATE } from "./rates.js"; export const getRate = () => RATE;',
    },
    { "rates.ts": createRates(6, 3, "// A comment.") },
  );
  utimesSync(join(directory, "price.ts"), 1, 1);
  const treeBefore = readTree(directory);
  const record = await runDiff(directory);
  expect(listNames(record).sort()).toEqual(["price.ts#getPrice", "rates.ts#getFactor"]);
  expect(record).toMatchObject({
    exitCode: 1,
    findings: [{ case: [true], expected: 5 }],
    unreachedLines: { "rates.ts": [[7, 7]] },
  });
  expect(readTree(directory)).toEqual(treeBefore);
});

test("a second round tests the distant files, except those that depend only on a change with a finding", async () => {
  const createRates = (cents: number, factor: number) => ({
    "fee.ts": createFee(cents),
    "factor.ts": `export const FACTOR = ${factor};`,
  });
  const callers = Array.from({ length: 17 }, (_, index) => [
    `caller${index}.ts`,
    'import { getFee } from "./fee.ts"; export const getTotal = (isExpress: boolean) => getFee(isExpress) && 1;',
  ]);
  const directory = createRepository(
    {
      ...createRates(5, 2),
      ...Object.fromEntries(callers),
      "near.ts": 'import { FACTOR } from "./factor.ts"; const A = FACTOR, B = A; export const SCALE = B;',
      "far.ts": 'import { SCALE } from "./near.ts"; export const getScale = (flag: boolean) => flag && SCALE;',
    },
    createRates(6, 3),
  );
  const { findings, exports, notes } = await runQuarrelJson(directory, "diff --runs 8 --seed 1 --workers 1");
  expect(findings.map(({ suite }) => suite)).toEqual(["fee.ts#getFee", "far.ts#getScale"]);
  const untestedCount = callers.length + 2 - exports.length;
  expect(notes.join()).toContain(`Not tested: ${untestedCount} more files`);
});

test("local time has daylight saving time by default", async () => {
  const createSource = (body: string) => `export function addDay(date: Date) { return ${body}; }`;
  const directory = createRepository(
    {
      "day.ts": createSource("new Date(date).setDate(date.getDate() + 1)"),
      "day.test.ts": 'addDay(new Date("2024-03-10T00:00:00Z"));',
    },
    { "day.ts": createSource("date.getTime() + 86_400_000") },
  );
  const { exitCode, notes } = await runDiff(directory);
  expect([exitCode, notes]).toEqual([1, ["The time zone was America/New_York. Set TZ for another."]]);
});

test("diff passes if nothing changed or an export was only added", async () => {
  const directory = createRepository({ "fee.ts": createFee(5) });
  expect(await runDiff(directory)).toMatchObject({ exitCode: 0, exports: [] });
  writeFiles(directory, { "tax.ts": "export const getTax = (cents: number) => cents / 5;" });
  expect(await runDiff(directory)).toMatchObject({
    exitCode: 0,
    exports: [{ isTested: false, reason: expect.stringContaining("new") }],
  });
});

test("diff does not pass if no typed export uses the changed code", async () => {
  const createParser = (radix: number) =>
    `import type { Parse } from "missing"; export const parse: Parse = (text) => parseInt(text, ${radix});`;
  const directory = createRepository(
    { "main.ts": "console.log(1);", "parse.ts": createParser(10) },
    { "main.ts": "console.log(2);" },
  );
  expect(await runDiff(directory)).toMatchObject({ exitCode: 2, unreachedLines: { "main.ts": [[1, 1]] } });
  writeFiles(directory, { "parse.ts": createParser(16) });
  expect(await runDiff(directory)).toMatchObject({
    exitCode: 2,
    exports: [{ name: "parse.ts#parse", isTested: false }],
  });
});

test("diff finds an export in a renamed file, and reports a removed export", async () => {
  const directory = createRepository(
    { "old/fee.ts": `${createFee(5)}export const getLegacyFee = () => 1;` },
    { "src/cost.ts": createFee(6) },
  );
  rmSync(join(directory, "old"), { recursive: true });
  const record = await runDiff(join(directory, "src"));
  expect(record.findings).toMatchObject([{ suite: "cost.ts#getFee", case: [true] }]);
  expect(record.notes.join()).toContain("Removed or renamed, and so not compared: ../old/fee.ts#getLegacyFee");
});

test("the revision imports its own workspace packages and data, and the current generated files", async () => {
  const directory = createRepository(
    {
      "packages/fees/package.json": '{ "name": "@shop/fees", "exports": "./index.ts" }',
      "packages/fees/index.ts": 'import fees from "./fees.json"; export const FEE: number = fees.express;',
      "packages/fees/fees.json": '{ "express": 5 }',
      "packages/app/package.json": "{}",
      "packages/app/generated/zero.ts": "export const ZERO = 0;",
      "packages/app/total.ts": `import { FEE } from "@shop/fees"; import { ZERO } from "./generated/zero";
        export const getTotal = (isExpress: boolean) => (isExpress ? FEE : ZERO);`,
    },
    { "packages/fees/fees.json": '{ "express": 6 }' },
  );
  mkdirSync(join(directory, "packages/app/node_modules/@shop"), { recursive: true });
  symlinkSync("../../../fees", join(directory, "packages/app/node_modules/@shop/fees"));
  expect((await runDiff(directory)).findings).toMatchObject([{ case: [true], expected: 5, observed: { answer: 6 } }]);
});

test("diff reports an incompatible signature and a changed dependency, and does not pass", async () => {
  const directory = createRepository(
    {
      "package.json": '{ "dependencies": { "rounding": "^1.0.0" } }',
      "node_modules/rounding/index.js": "exports.round = Math.round;",
      "round.ts": 'import { round } from "rounding"; export const roundCents = (cents: number) => round(cents);',
      "fee.ts": createFee(5),
    },
    {
      "package.json": '{ "dependencies": { "rounding": "^2.0.0" } }',
      "fee.ts": "export const getFee = (zone: string) => 0;",
    },
  );
  const { exitCode, exports } = await runDiff(directory);
  expect(exitCode).toBe(2);
  expect(Object.fromEntries(exports.map(({ name, reason }) => [name, reason]))).toEqual({
    "fee.ts#getFee": expect.stringMatching(/both of its signatures, \(isExpress: boolean\).* and \(zone: string\)/),
    "round.ts#roundCents": expect.stringContaining("rounding changed from ^1.0.0 to ^2.0.0"),
  });
});

test("diff does not pass if a changed export rejects nearly every case or no longer loads", async () => {
  const createVerifySource = (result: string) => `export function verify(token: string) {
    if (token.length !== 4096) throw new Error("invalid token");
    return ${result};
  }`;
  const directory = createRepository(
    { "verify.ts": createVerifySource("1"), "fee.ts": createFee(5) },
    { "verify.ts": createVerifySource("2"), "fee.ts": createFee("2 + 3") },
  );
  const rejected = await runQuarrel(directory, `diff ${SEARCH_OPTIONS}`);
  expect(rejected).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("verify.ts#verify was not tested: it threw on 64 of 64"),
  });
  writeFiles(directory, { "verify.ts": `import "./missing.ts";\n${createVerifySource("1")}` });
  const broken = await runQuarrel(directory, `diff ${SEARCH_OPTIONS}`);
  expect(broken).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("verify.ts does not load") });
});

test("side effects are denied and listed, even if the function catches the error", async () => {
  const directory = createRepository({
    "effects.ts": `import { execFileSync } from "node:child_process"; import { writeFileSync } from "node:fs"; import { createServer } from "node:net";
      export function writeLog() { try { writeFileSync("log.txt", ""); return true; } catch { return false; } }
      export const getVersion = () => String(execFileSync(process.execPath, ["--version"]));
      export const isAlive = () => process.kill(process.pid, 0);
      export const startServer = async () => { createServer().listen(0, "127.0.0.1").unref(); return 1; };
      ${createFee(5)}`,
  });
  const { exitCode, exports } = await runQuarrelJson(directory, "diff effects.ts --runs 50 --seed 1 --workers 1");
  expect(exitCode).toBe(0);
  expect(Object.fromEntries(exports.map(({ name, reason }) => [name, reason?.split(".")[0]]))).toEqual({
    "effects.ts#writeLog": "it needs file writes",
    "effects.ts#getVersion": "it needs child processes",
    "effects.ts#isAlive": "it needs signals",
    "effects.ts#startServer": "it needs the network",
    "effects.ts#getFee": undefined,
  });
  expect(globSync("log.txt", { cwd: directory })).toEqual([]);
  expect((await runDiff(directory, "effects.ts#writeLog --allow-side-effects")).exitCode).toBe(0);
  expect(globSync("log.txt", { cwd: directory })).toEqual(["log.txt"]);
});

test("a saved finding replays, and stays accepted in later runs", async () => {
  const directory = createRepository({ "fee.ts": createFee(5) }, { "fee.ts": createFee(6) });
  const [finding] = (await runDiff(directory, "--save")).findings;
  const replayFixtures = () =>
    execaSync("bash", ["-c", finding.replay.replace("npx quarrel", `node ${CLI}`)], { cwd: directory, reject: false });
  expect(replayFixtures().exitCode).toBe(1);
  expect((await runQuarrel(directory, ["replay", "--subject", "./fee.ts#getFee"])).stderr).toContain(
    "--oracle git:REV",
  );
  await runQuarrel(directory, ["accept", finding.id, "--reason", "new price"]);
  expect(await runDiff(directory)).toMatchObject({
    exitCode: 0,
    findings: [{ accepted: true, fixture: finding.fixture }],
  });
});

test("--against compares with an installed package, outside a repository", async () => {
  const directory = createProject({
    "fee.ts": createFee(6),
    "node_modules/fee/index.js": "module.exports = (isExpress) => (isExpress ? 5 : 0);",
  });
  expect(() => planExports(directory, "./fee.ts", "fee.ts#getFee")).toThrow("nothing to compare");
  expect((await runDiff(directory, "fee.ts#getFee --against fee")).findings).toMatchObject([
    { case: [true], expected: 5 },
  ]);
});

test("a missing revision, export or repository is a usage error with its cause", async () => {
  const origin = createRepository({ "fee.ts": createFee(5) }, { "fee.ts": createFee(6) });
  runGit(origin, "commit", "--all", "--message", "Edit");
  const clone = createProject();
  runGit(clone, "clone", "--depth", "1", `file://${origin}`, ".");
  expect((await runDiff(origin, "--base HEAD~1")).exitCode).toBe(1);
  expect(() => planExports(clone, "git:HEAD~1")).toThrow("This clone is shallow");
  expect(() => planExports(clone, "git:HEAD", "fee.ts#getTax")).toThrow(
    'exports no function or class "getTax". It exports: getFee.',
  );
  expect(await runQuarrel(createProject(), "diff")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("not a git repository"),
  });
});

test.for([
  { source: "its types", cases: {} },
  { source: "schemas", cases: { parameters: [{ type: "boolean" }] } },
])('a suite with cases from $source compares with "git:HEAD", after a move', async ({ cases }) => {
  const directory = createRepository({ "fee.ts": createFee(5) }, { "fee.ts": createFee(6), "src/.keep": "" });
  renameSync(join(directory, "fee.ts"), join(directory, "src/fee.ts"));
  const suite = { name: "fees", subjects: { fee: `${directory}/src/fee.ts#getFee` }, reference: "git:HEAD", ...cases };
  const { findings } = await fuzz(suite, { runs: 50, seed: 1, fixtures: join(directory, "fixtures") });
  expect(findings).toMatchObject([{ case: [true], expected: 5 }]);
});
