/** Tests faulty programs and servers through the real CLI and its workers. */
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { quote } from "shlex";
import { expect, onTestFinished, test } from "vitest";
import { CLI, createProject, runQuarrel } from "../support/cli.ts";
import { createSandbox, PROGRAMS_DIRECTORY } from "../support/external-subjects.ts";

const POLL_OPTIONS = { timeout: 30_000 };
/** A correct program echoes these integers. The mock programs fail only on 100. */
const ECHO_OPTIONS = ["--schema", "schema.json", "--oracle", "./echo.mjs"];
const ECHO_FILES = { "schema.json": '{ "enum": [99, 100] }', "echo.mjs": "export default (input) => input;" };

function startFuzz(suite: string[], transport: string, behavior: string) {
  const sandbox = createSandbox();
  const subject = `${transport}:node ${quote(join(PROGRAMS_DIRECTORY, `${transport}.mjs`))} ${behavior} ${sandbox.tag}`;
  const args = [CLI, "fuzz", ...suite, "--subject", subject, "--seed", "1", "--runs", "6", "--workers", "1", "--json"];
  const options = { cwd: createProject(ECHO_FILES), env: { TMPDIR: sandbox.directory }, reject: false, detached: true };
  return { ...sandbox, run: execa("node", args, options) };
}

test("a program that forks and crashes produces one finding and no orphans", async () => {
  const { run, listLeakedResources } = startFuzz(ECHO_OPTIONS, "lines", "daemonizes-and-dies");
  const { exitCode, stdout, stderr } = await run;
  expect(exitCode, stderr).toBe(1);
  expect(JSON.parse(stdout).findings).toMatchObject([{ kind: "crash", case: 100 }]);
  await expect.poll(listLeakedResources, POLL_OPTIONS).toEqual([]);
});

test.each([
  ["numerics", "lines", "banner", "Welcome to Engine 1.0"],
  ["predicates", "exec", "throws-at-startup", "cannot process startup"],
])("in %s, a %s: program with startup behavior %s produces one error", async (suite, transport, behavior, message) => {
  const { run, listLeakedResources } = startFuzz([suite], transport, behavior);
  expect(await run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  await expect.poll(listLeakedResources, POLL_OPTIONS).toEqual([]);
});

test.each([
  ["SIGINT", "exec"],
  ["SIGKILL", "lines"],
])("%s leaves no orphans of a hung %s: program", async (signal, transport) => {
  const { run, listProcesses, listLeakedResources } = startFuzz(ECHO_OPTIONS, transport, "forks-and-hangs");
  await expect.poll(() => listProcesses().some((line) => line.startsWith("sh")), POLL_OPTIONS).toBe(true);
  // A terminal sends the signal to the whole foreground process group.
  process.kill(-run.pid, signal);
  await run;
  await expect.poll(listLeakedResources, POLL_OPTIONS).toEqual([]);
});

test("sends secrets to the server, and redacts them from all output and files when the server echoes them", async () => {
  const receivedRequests = new Set<string>();
  const server = createServer(({ url, headers }, response) => {
    const echo = `${url} ${headers["x-api-key"]} ${atob(headers.authorization.slice("Basic ".length))}`;
    receivedRequests.add(echo);
    response.writeHead(500).end(echo);
  });
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://user:hush-password@127.0.0.1:${server.address().port}/echo?token=hush-query`;
  const cwd = createProject(ECHO_FILES);
  const options = ["--subject", url, "--header", "X-Api-Key: hush-header", "--runs", "2", "--workers", "1"];
  const { exitCode, stdout, stderr } = await runQuarrel(cwd, ["fuzz", ...ECHO_OPTIONS, ...options]);

  expect([...receivedRequests]).toEqual(["/echo?token=hush-query hush-header user:hush-password"]);
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining("[secret]")]);
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.length).toBeGreaterThan(3);
  const contents = files.map(({ parentPath, name }) => name + readFileSync(join(parentPath, name), "utf8"));
  expect([stdout, stderr, ...contents].filter((text) => text.includes("hush"))).toEqual([]);
});
