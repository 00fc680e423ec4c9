import { dirname } from "node:path";
import { expect, test, vi } from "vitest";
import {
  createEchoResults,
  createTimeoutPolicy,
  loadSubject,
  ROUND_TRIP_VALUES,
} from "../support/external-subjects.ts";

const loadMockProgram = (behavior: string) => loadSubject(`exec:node exec.mjs ${behavior} tag`);

test("round-trips outputs exactly", async () => {
  expect(await (await loadMockProgram("correct")).executeBatch([ROUND_TRIP_VALUES], createTimeoutPolicy())).toEqual(
    createEchoResults([ROUND_TRIP_VALUES]),
  );
});

test.each([
  ["throws", "threw", "status 1, RangeError: cannot process", /cannot process 100/],
  ["exits", "threw", "no response", /without writing its --json-output/],
  ["killed", "crash", "SIGKILL", /its stderr ends: fatal error$/],
  ["exceeds-memory", "crash", "out of memory", /512 MiB/],
  ["invalid-json", "protocol-error", "not JSON", /\[NaN\]/],
  ["oversized", "protocol-error", "too long", /256 KiB/],
  ["named-pipe", "protocol-error", "not a file", /regular file/],
])("a program with behavior %s produces a %s", async (behavior, status, cause, message) => {
  const outcomes = await (await loadMockProgram(behavior)).executeBatch([100], createTimeoutPolicy());
  expect(outcomes).toEqual([
    { status, error: expect.objectContaining({ cause, message: expect.stringMatching(message) }) },
  ]);
});

test("kills a hung program that ignores signals", async () => {
  const timeoutPolicy = createTimeoutPolicy(300);
  expect(await (await loadMockProgram("hangs")).executeBatch([100], timeoutPolicy)).toMatchObject([
    { status: "timeout" },
  ]);
  expect(timeoutPolicy.softTimeouts).toEqual([0]);
});

test.each(["logs-to-stdout", "forks", "daemonizes"])(
  "accepts the output of a program with behavior %s",
  async (behavior) => {
    expect(await (await loadMockProgram(behavior)).executeBatch([100], createTimeoutPolicy())).toEqual(
      createEchoResults([100]),
    );
  },
);

test("spawns a program without a shell, with a minimal environment and a private temporary directory", async () => {
  vi.stubEnv("API_TOKEN", "hunter2").stubEnv("OPENBLAS_VERBOSE", "0");
  const subject = await loadSubject(`exec:node "./exec.mjs" prints-environment '$HOME; a  *'`);
  vi.unstubAllEnvs();
  const [{ output: answer }] = await subject.executeBatch([100], createTimeoutPolicy());
  const [, quoted, inputFlag, input, outputFlag, output] = answer.args;
  expect([quoted, inputFlag, outputFlag]).toEqual(["$HOME; a  *", "--json-input", "--json-output"]);
  expect([dirname(input), dirname(output)]).toEqual([answer.env.TMPDIR, answer.env.TMPDIR]);
  expect(answer.env).toHaveProperty("OPENBLAS_VERBOSE");
  expect(answer.env).not.toHaveProperty("API_TOKEN");
});

test("throws for a program that never reads its input, but not for one that rejects every case", async () => {
  const requests = [100, 101, 102, 103, 104];
  await expect(
    (await loadMockProgram("throws-at-startup")).executeBatch(requests, createTimeoutPolicy()),
  ).rejects.toThrow(/without reading.*startup/s);
  const outcomes = await (await loadMockProgram("throws")).executeBatch(requests, createTimeoutPolicy());
  expect(outcomes.map((outcome) => outcome?.status)).toEqual(requests.map(() => "threw"));
});

test("throws for a program that does not exist", async () => {
  await expect((await loadSubject("exec:./absent")).executeBatch([1], createTimeoutPolicy())).rejects.toThrow(
    "cannot start ./absent",
  );
});

test("starts no case after the timeout policy stops the call", async () => {
  const timeoutPolicy = createTimeoutPolicy(30_000, () => timeoutPolicy.durationsMs.size > 0);
  expect(await (await loadMockProgram("correct")).executeBatch([1, 2], timeoutPolicy)).toEqual([
    ...createEchoResults([1]),
    undefined,
  ]);
});

test("placeholders receive the paths, also inside an argument, and no flags are added", async () => {
  const subject = await loadSubject(`exec:sh -c 'test $# = 1 && cp "$0" "\${1#out=}"' {input} out={output}`);

  expect(await subject.executeBatch([[1]], createTimeoutPolicy())).toEqual(createEchoResults([[1]]));
  await expect(loadSubject("exec:cat {input}")).rejects.toThrow("specify both {input} and {output}, or neither");
});
