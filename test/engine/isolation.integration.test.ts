import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createProject, runQuarrel, runQuarrelJson } from "../support/cli.ts";
import { createSumProject, SUM_SUITE_ARGS } from "../support/sums.ts";

const FUZZ = `fuzz ${SUM_SUITE_ARGS} --seed 1 --workers 1 --timeout 200ms --runs`;
/** A second bug, which is found only if the search continues after the first. */
const SECOND_BUG = "if (list.length > 2) return 0.5;";

test.each([
  ["an infinite loop", "for (;;);", "hang", ""],
  ["a promise that never settles", "return new Promise(() => {});", "hang", ""],
  ["process.exit", "process.exit(0);", "crash", "process.exit"],
  ["process.exit inside a try block", "try { process.exit(1); } catch {}", "crash", "process.exit"],
  ["a signal", 'process.kill(process.pid, "SIGKILL");', "crash", "SIGKILL"],
  ["a stack overflow", "return sum(list) + 1;", "refusal", "stack overflow"],
  ["an unhandled rejection", 'Promise.reject(new TypeError("later"));', "crash", "TypeError"],
])("%s produces one shrunk finding, and the search continues", async (_, fault, kind, cause) => {
  const directory = createSumProject(`if (list.length === 1) { ${fault} }\n${SECOND_BUG}`);
  const { exitCode, findings } = await runQuarrelJson(directory, `${FUZZ} 48`);
  expect(exitCode).toBe(1);
  expect(findings).toHaveLength(2);
  expect(findings).toContainEqual(
    expect.objectContaining({ kind, case: [0], signature: expect.stringContaining(cause), flaky: false }),
  );
  expect(findings).toContainEqual(expect.objectContaining({ kind: "wrong-value", case: [0, 0, 0] }));
});

test("a hang on every case produces one finding and does not consume the run", async () => {
  const { findings, verdicts } = await runQuarrelJson(createSumProject("for (;;);"), `${FUZZ} 2000`);
  expect(findings).toMatchObject([{ kind: "hang", case: [] }]);
  expect(verdicts.fail).toBeLessThan(200);
});

test("an out-of-memory crash fails only the case that caused it", async () => {
  const directory = createSumProject(
    "if (list.length === 1) for (const kept = []; ; ) kept.push(new Array(1e6).fill(0.5));",
    {
      "quarrel.config.mjs": "export default { memoryMb: 64 };",
      "cases.jsonl": "[]\n[1]\n[1,2]\n",
    },
  );
  const { results } = await runQuarrelJson(directory, `check list cases.jsonl ${SUM_SUITE_ARGS} --timeout 60s`);
  expect(results.map(({ verdict }) => verdict)).toEqual(["pass", "fail", "pass"]);
  expect(JSON.stringify(results[1])).toContain("out of memory");
});

test("an async subject that logs and mutates its input causes no finding and does not corrupt the output", async () => {
  const noisySource = `console.log("noise"); console.error("noise"); process.send?.({ result: 1 });
    const total = list.splice(0).reduce((sum, item) => sum + item, 0); return Promise.resolve(total);`;
  const record = await runQuarrelJson(createSumProject(noisySource), `${FUZZ} 300 --subject ./reference.mjs`);
  expect(record).toMatchObject({ exitCode: 0, findings: [], verdicts: { pass: 600, fail: 0 } });
});

test("a slow case within the timeout is not a hang", async () => {
  const slowSource = `if (list.length === 1 && list[0] === 1000 && !sum.hasWaited) {
    sum.hasWaited = true; Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700); }`;
  const record = await runQuarrelJson(
    createSumProject(slowSource),
    `fuzz ${SUM_SUITE_ARGS} --seed 1 --runs 2000 --workers 1 --timeout 60s`,
  );
  expect(record).toMatchObject({ exitCode: 0, findings: [], verdicts: { fail: 0 } });
});

test("a failure that does not reproduce in a new process is marked flaky", async () => {
  const directory = createSumProject("if ((sum.calls = (sum.calls ?? 0) + 1) === 200) return 0.5;");
  expect((await runQuarrelJson(directory, `${FUZZ} 300`)).findings).toMatchObject([{ flaky: true }]);
});

test.each([
  ["throws", 'throw new Error("no database");', "no database"],
  ["exits", "process.exit(7);", "exit status 7"],
  ["has a syntax error", "export default (;", "subject.mjs"],
  ["exports no function", "export default 5;", "subject.mjs"],
])("a subject that %s during loading produces a one-line error and exit status 2", async (_, source, cause) => {
  const { exitCode, stderr } = await runQuarrel(createSumProject("", { "subject.mjs": source }), `${FUZZ} 1`);
  expect([exitCode, stderr.split("\n")]).toEqual([2, [expect.stringContaining(cause)]]);
});

test("a worker in an infinite loop exits when its coordinator is killed", async () => {
  const subject = `import { writeFileSync } from "node:fs";
await new Promise((resolve) => setTimeout(resolve, 600));
export default async () => {
  await null;
  writeFileSync("pid", String(process.pid));
  process.kill(process.ppid, "SIGKILL");
  for (;;);
};`;
  const directory = createSumProject("", { "subject.mjs": subject });

  expect(await runQuarrel(directory, `${FUZZ} 8`)).toMatchObject({ signal: "SIGKILL" });

  const getProcessState = () =>
    execa("ps", ["-o", "stat=", "-p", readFileSync(join(directory, "pid"), "utf8")], { reject: false });
  await expect.poll(async () => (await getProcessState()).stdout, { timeout: 30_000 }).toMatch(/^(?:Z.*)?$/);
});

test("an infinite loop that starts after the guards have stopped is a finding", async () => {
  const directory = createProject({
    "number.json": '{ "type": "integer", "minimum": 0, "maximum": 1000000000 }',
    "reference.mjs": "export default () => 0;",
    // The file outlives a restart of the worker, so that the same case hangs in every later process.
    "subject.mjs": `import { existsSync, readFileSync, writeFileSync } from "node:fs";
      let hangingNumber = existsSync("hanging") ? Number(readFileSync("hanging")) : undefined;
      let callCount = 0;
      export default (number) => {
        if (++callCount > 21_000 && hangingNumber === undefined && number > 1e6 && number % 100 === 37) {
          hangingNumber = number;
          writeFileSync("hanging", String(number));
        }
        while (number === hangingNumber);
        return 0;
      };`,
  });
  const args =
    "--schema number.json --subject ./subject.mjs --oracle ./reference.mjs --seed 1 --workers 1 --timeout 200ms";
  const { findings } = await runQuarrelJson(directory, `fuzz ${args} --runs 30000`);
  expect(new Set(findings.map(({ kind }) => kind))).toEqual(new Set(["hang"]));
});
