import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { Redis } from "ioredis";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { connectToRedis } from "../../src/distributed/redis.ts";
import { runQuarrel, runQuarrelJson, waitForOutput } from "../support/cli.ts";
import { startRedis } from "../support/redis.ts";
import { createSumProject, createSumSource, SUM_SUITE_ARGS, THREE_BUGS } from "../support/sums.ts";

let redis: Awaited<ReturnType<typeof startRedis>>;
beforeEach(async () => {
  redis = await startRedis();
});
afterEach(() => redis.killServer());

function startWorker(directory: string, options = SUM_SUITE_ARGS) {
  const worker = runQuarrel(directory, `worker --redis ${redis.url} --workers 1 ${options}`.trim());
  onTestFinished(async () => {
    worker.kill();
    await worker;
  });
  return worker;
}

test("three workers produce the findings of a local run when one is killed mid-batch and Redis restarts", async () => {
  // The reference writes a marker file mid-batch, and is slow enough for the run to outlast the injected failures.
  // Its stateful code is evaluated from a string, because instrumented branches that depend on state vary by worker.
  const sideEffects = `
    if ((sum.calls = (sum.calls ?? 0) + 1) === 300) process.getBuiltinModule("fs").writeFileSync("busy", "");
    if (sum.calls % 10 === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);`;
  const reference = createSumSource(`new Function("sum", ${JSON.stringify(sideEffects)})(sum);`);
  const createProjectDirectory = () => createSumProject(THREE_BUGS, { "reference.mjs": reference });
  const runFuzzCommand = async (directory: string, extraArgs = "") => {
    const args = `fuzz ${SUM_SUITE_ARGS} --seed 9 --runs 30000 --workers 1 --corpus corpus${extraArgs}`;
    const { cases, verdicts, findings } = await runQuarrelJson(directory, args);
    // The sequence numbers have gaps where a periodic save wrote a case that a smaller one replaced later.
    const corpus = readdirSync(join(directory, "corpus/list")).map((name) => name.replace(/-\d{6}-/, "-"));
    return { cases, verdicts, corpus, findings: findings.map((finding) => [finding.id, finding.case]) };
  };
  const local = await runFuzzCommand(createProjectDirectory());
  const killedWorkerDirectory = createProjectDirectory();
  const killedWorker = startWorker(killedWorkerDirectory);
  let isFinished = false;
  const distributedRun = runFuzzCommand(createProjectDirectory(), ` --redis ${redis.url}`).finally(() => {
    isFinished = true;
  });
  await vi.waitUntil(() => existsSync(join(killedWorkerDirectory, "busy")), { timeout: 100_000, interval: 5 });
  killedWorker.kill("SIGKILL");
  const directories = [createProjectDirectory(), createProjectDirectory()];
  for (const directory of directories) startWorker(directory);
  await vi.waitUntil(() => directories.some((directory) => existsSync(join(directory, "busy"))), {
    timeout: 100_000,
    interval: 5,
  });
  await redis.killServer();
  expect(isFinished).toBe(false);
  redis = await startRedis(redis.port);

  expect(local.findings).toHaveLength(3);
  expect(await distributedRun).toEqual(local);
  const client = new Redis(redis.url);
  expect((await client.keys("*")).filter((key) => /announcement|batch/.test(key))).toEqual([]);
  client.disconnect();
}, 240_000);

test("a worker rejects a mismatched run without loading its subject, and the run reports the reason", async () => {
  const configured = startWorker(createSumProject("", { "quarrel.config.mjs": "export default { timeoutMs: 900 };" }));
  const edited = startWorker(createSumProject("// another version"));
  const workerWithoutSubject = startWorker(createSumProject(""), "--schema list.json --oracle ./reference.mjs");
  const [run] = await Promise.all([
    runQuarrel(createSumProject(""), `fuzz ${SUM_SUITE_ARGS} --runs 100 --workers 1 --redis ${redis.url}`),
    waitForOutput(configured.stderr, "run's config"),
    waitForOutput(edited.stderr, "source of a subject"),
    waitForOutput(workerWithoutSubject.stderr, "has no subject"),
  ]);
  expect([run.exitCode, run.stderr]).toEqual([2, expect.stringContaining("Every worker rejected")]);
});

test("a timed run meets its deadline, and a worker selects built-in subjects by name", async () => {
  await waitForOutput(startWorker(createSumProject(""), "").stderr, "Waiting");
  const record = await runQuarrelJson(
    createSumProject(""),
    `fuzz predicates --time 6s --workers 1 --redis ${redis.url}`,
  );
  expect(record.exitCode).toBe(0);
  expect(record.verdicts.pass).toBeGreaterThan(0);
});

test("an unreachable Redis produces a one-line error without the password", async () => {
  await redis.killServer();
  const { exitCode, stderr } = await runQuarrel(
    createSumProject(""),
    `fuzz ${SUM_SUITE_ARGS} --redis redis://:hunter2@127.0.0.1:${redis.port}`,
  );
  expect([exitCode, stderr.split("\n")]).toEqual([2, [expect.stringContaining("Cannot reach Redis")]]);
  expect(stderr).not.toContain("hunter2");
});

test("rejects a URL that ioredis would misinterpret", async () => {
  await expect(connectToRedis(`${redis.url}/99`)).rejects.toThrow("DB index is out of range");
  await expect(connectToRedis(`${redis.url}/jobs`)).rejects.toThrow("--redis takes a URL");
  await expect(connectToRedis(redis.url.replace("//", "//:100%@"))).rejects.toThrow("as %25");
});

test("an uppercase REDISS scheme enables TLS", async () => {
  const firstBytes = [];
  const server = createServer((socket) => socket.once("data", ([first]) => firstBytes.push(first) && socket.destroy()));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");

  await expect(connectToRedis(`REDISS://127.0.0.1:${server.address().port}`)).rejects.toThrow("Cannot reach Redis");
  const TLS_HANDSHAKE = 22;
  expect(firstBytes).toEqual([TLS_HANDSHAKE]);
});

test("a rediss URL sends its host name as SNI", async () => {
  const serverNames = [];
  const server = createTlsServer({
    SNICallback(serverName, callback) {
      serverNames.push(serverName);
      callback(new Error("no certificate"));
    },
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "localhost"), "listening");

  await expect(connectToRedis(`rediss://localhost:${server.address().port}`)).rejects.toThrow("Cannot reach Redis");
  expect(serverNames).toEqual(["localhost"]);
});

test("a run fails with the reply of a server that rejects writes", async () => {
  const client = new Redis(redis.url);
  await client.config("SET", "maxmemory", "1");
  client.disconnect();
  const { exitCode, stderr } = await runQuarrel(
    createSumProject(""),
    `fuzz ${SUM_SUITE_ARGS} --runs 100 --workers 1 --redis ${redis.url}`,
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/rejected a command: .*OOM/)]);
});
