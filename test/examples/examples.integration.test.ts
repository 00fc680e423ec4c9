/** Runs each example's README against the packed tarball: its command must find the bug, and its diff must fix it. */
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { split } from "shlex";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";

const projectDirectory = mkdtempSync(join(tmpdir(), "examples-"));
const packageDirectory = join(projectDirectory, "node_modules/quarrel");

/** Installs the tarball without a registry, and symlinks only its declared dependencies. */
beforeAll(async () => {
  const packArgs = ["pack", "--ignore-scripts", "--silent", "--pack-destination", projectDirectory];
  const tarball = (await execa("npm", packArgs, { cwd: ROOT })).stdout.split("\n").at(-1);
  mkdirSync(packageDirectory, { recursive: true });
  await execa("tar", ["-xzf", join(projectDirectory, tarball), "--strip-components=1"], { cwd: packageDirectory });
  for (const name of Object.keys(
    JSON.parse(readFileSync(join(packageDirectory, "package.json"), "utf8")).dependencies,
  )) {
    const link = join(projectDirectory, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), link);
  }
});

afterAll(() => rmSync(projectDirectory, { recursive: true, force: true }));

async function setUpExample(name: string) {
  const readme = readFileSync(join(packageDirectory, "examples", name, "README.md"), "utf8");
  const extractCodeBlocks = (language: string) =>
    [...readme.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, "gs"))].map(([, block]) => block);
  const [copyCommand, ...commands] = extractCodeBlocks("sh");
  const { stdout } = await execa("sh", ["-ec", `${copyCommand}\npwd`], { cwd: projectDirectory, lines: true });
  const cwd = stdout.at(-1);
  const getDiffSide = (excludedPrefix: string) =>
    extractCodeBlocks("diff")[0]
      .split("\n")
      .flatMap((line) => (line.startsWith(excludedPrefix) ? [] : [line.slice(1)]))
      .join("\n");
  async function runFuzz(command: string) {
    const args = split(`${command.replace(/^npx quarrel /, "")} --json --seed 1 --workers 1`);
    const cli = join(packageDirectory, "dist/src/cli/main.js");
    const { exitCode, stdout, stderr } = await execa("node", [cli, ...args], { cwd, reject: false });
    expect(exitCode, stderr).toBeLessThan(2);
    return { exitCode, findings: JSON.parse(stdout).findings };
  }
  return {
    cwd,
    commands,
    runFuzz,
    /** Runs the first command against the example's server, on a free port. */
    async fuzzService() {
      const server = execa("node", ["server.mjs"], { cwd, env: { PORT: "0" }, reject: false });
      const [url] = await once(server.stdout, "data");
      return runFuzz(commands[0].replace(/http:\S+/, String(url).trim())).finally(() => server.kill());
    },
    applyFix(file: string) {
      const source = readFileSync(join(cwd, file), "utf8");
      expect(source).toContain(getDiffSide("+"));
      writeFileSync(join(cwd, file), source.split(getDiffSide("+")).join(getDiffSide("-")));
    },
  };
}

/** A short run is sufficient after the fix, because it replays the fixture first. */
const SHORT_RUN_OPTION = " --runs 300";
const NO_FINDINGS = { exitCode: 0, findings: [] };

test("own-schema", async () => {
  const { commands, runFuzz, applyFix } = await setUpExample("own-schema");
  expect(commands).toHaveLength(2);
  for (const command of commands) {
    expect(await runFuzz(command)).toMatchObject({ exitCode: 1, findings: [{ kind: "wrong-value" }] });
  }
  applyFix("fast.ts");
  expect(await runFuzz(commands[1] + SHORT_RUN_OPTION)).toEqual(NO_FINDINGS);
});

test("refactor", async () => {
  const { cwd, commands, runFuzz, applyFix } = await setUpExample("refactor");
  const [copyCommand, diffCommand] = commands[0].split("\n");
  await execa("sh", ["-ec", copyCommand], { cwd });
  expect(await runFuzz(diffCommand)).toMatchObject({
    exitCode: 1,
    findings: [{ case: [[{ weightGrams: 2000 }], "domestic"] }],
  });
  applyFix("src/shipping.ts");
  expect(await runFuzz(diffCommand)).toEqual(NO_FINDINGS);
});

test("python-engine", async () => {
  const { commands, runFuzz, applyFix } = await setUpExample("python-engine");
  const { exitCode, findings } = await runFuzz(commands[0]);
  expect(exitCode).toBe(1);
  expect(findings[0]).toMatchObject({ kind: "refusal", case: { inputs: { matrix: [[expect.any(Number)]] } } });
  applyFix("engine.py");
  expect(await runFuzz(commands[0] + SHORT_RUN_OPTION)).toEqual(NO_FINDINGS);
});

test("http-service", async () => {
  const { fuzzService, applyFix } = await setUpExample("http-service");
  const { exitCode, findings } = await fuzzService();
  expect([exitCode, findings.length]).toEqual([1, 1]);
  expect(findings[0].case.request_id).not.toBeTypeOf("string");
  applyFix("server.mjs");
  expect(await fuzzService()).toEqual(NO_FINDINGS);
});

test("openapi-service", async () => {
  const { fuzzService, applyFix } = await setUpExample("openapi-service");
  const { exitCode, findings } = await fuzzService();
  expect(exitCode).toBe(1);
  for (const finding of findings) expect(finding.kind).toBe("server-error");
  applyFix("server.mjs");
  expect(await fuzzService()).toEqual(NO_FINDINGS);
});

test("token", async () => {
  const { commands, runFuzz, applyFix } = await setUpExample("token");
  const { exitCode, findings } = await runFuzz(commands[0]);
  expect(exitCode).toBe(1);
  for (const finding of findings) expect(finding.case.method).toBe("transfer-from");
  applyFix("token.mjs");
  expect(await runFuzz(commands[0] + SHORT_RUN_OPTION)).toEqual(NO_FINDINGS);
});
