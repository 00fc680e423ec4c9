import { expect, test } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import {
  createEchoResults,
  createTimeoutPolicy,
  loadSubject,
  ROUND_TRIP_VALUES,
} from "../support/external-subjects.ts";

const loadMockProgram = (behavior: string) => loadSubject(`lines:node lines.mjs ${behavior}`);
const createRequests = (count: number) => Array.from({ length: count }, (_, index) => -index - 1);
const REQUESTS_WITH_TRIGGER = [1, 2, 100, 3, 4];
const createExpectedOutcomes = (outcome: unknown) => [
  ...createEchoResults([1, 2]),
  outcome,
  ...createEchoResults([3, 4]),
];

test.each(["correct", "split", "windows", "reversed"])(
  "round-trips outputs exactly and in order for a program with behavior %s",
  async (behavior) => {
    const requests = [...ROUND_TRIP_VALUES, ...createRequests(behavior === "split" ? 5 : 1000)];
    expect(await (await loadMockProgram(behavior)).executeBatch(requests, createTimeoutPolicy())).toEqual(
      createEchoResults(requests),
    );
  },
);

test("large cases do not deadlock stdin and stdout", async () => {
  const requests = createRequests(40).map((count) => `${count}`.padEnd(100_000, "x"));
  expect(await (await loadMockProgram("correct")).executeBatch(requests, createTimeoutPolicy())).toEqual(
    createEchoResults(requests),
  );
});

test.each([
  ["returns-error", "threw", "ValueError: case is too large", /^ValueError: case 3 is too large$/],
  [
    "throws",
    "crash",
    "status 1, RangeError: cannot process",
    /^exited with status 1; its stderr ends:.*cannot process 100/s,
  ],
  ["killed", "crash", "SIGKILL", /^was terminated by SIGKILL; its stderr ends: fatal error$/],
  ["exits", "crash", "status 0", /^exited with status 0$/],
  ["daemonizes-and-dies", "crash", "status 7", /^exited with status 7$/],
  ["logs-to-stdout", "protocol-error", "noise", /: debug: here$/],
  ["logs-after-response", "protocol-error", "noise", /: done$/],
  ["duplicate-response", "protocol-error", "out of turn", /has no pending request/],
  ["wrong-id", "protocol-error", "out of turn", /has no pending request/],
  ["nan", "protocol-error", "not JSON", /-Infinity, which is not JSON/],
  ["binary", "protocol-error", "not UTF-8", /not UTF-8/],
  ["infinite-line", "protocol-error", "too long", /16 MiB/],
])(
  "attributes the failure of behavior %s only to the case that caused it",
  async (behavior, status, cause, message) => {
    const outcomes = await (await loadMockProgram(behavior)).executeBatch(REQUESTS_WITH_TRIGGER, createTimeoutPolicy());
    expect(outcomes).toEqual(
      createExpectedOutcomes({
        status,
        error: expect.objectContaining({ cause, message: expect.stringMatching(message) }),
      }),
    );
  },
);

test.each(["hangs", "skips"])(
  "attributes the hang of behavior %s only to the case that caused it",
  async (behavior) => {
    const timeoutPolicy = createTimeoutPolicy(700);
    const outcomes = await (await loadMockProgram(behavior)).executeBatch(REQUESTS_WITH_TRIGGER, timeoutPolicy);
    expect(outcomes).toMatchObject(createExpectedOutcomes({ status: "timeout", error: { cause: "" } }));
    expect(timeoutPolicy.softTimeouts).toEqual([2]);
  },
);

test.each([
  ["throws", "crash"],
  ["logs-to-stdout", "protocol-error"],
  ["hangs", "timeout"],
])("does not treat behavior %s on the first case as a startup failure", async (behavior, status) => {
  const subject = await loadMockProgram(behavior);
  expect(await subject.executeBatch([100], createTimeoutPolicy(100))).toMatchObject([{ status }]);
  expect(await subject.executeBatch([1], createTimeoutPolicy())).toEqual(createEchoResults([1]));
});

test("tolerates large output on stderr", async () => {
  expect(
    await (await loadMockProgram("large-stderr")).executeBatch(REQUESTS_WITH_TRIGGER, createTimeoutPolicy()),
  ).toEqual(createEchoResults(REQUESTS_WITH_TRIGGER));
});

test("reports a crash that no case reproduces in isolation", async () => {
  const outcomes = await (await loadMockProgram("exits-after-ten")).executeBatch(
    createRequests(12),
    createTimeoutPolicy(),
  );
  const message = expect.stringContaining("with none of them alone");
  expect(outcomes.filter((outcome) => outcome?.status !== "returned")).toEqual([
    { status: "crash", error: expect.objectContaining({ cause: "status 3", message }) },
  ]);
});

test("queueing time does not count toward a case's timeout", async () => {
  const timeoutPolicy = createTimeoutPolicy(700);
  expect(await (await loadMockProgram("slow")).executeBatch(createRequests(40), timeoutPolicy)).toEqual(
    createEchoResults(createRequests(40)),
  );
  expect(timeoutPolicy.softTimeouts).toEqual([]);
});

test("startup time does not count toward the first case's timeout", async () => {
  const timeoutPolicy = createTimeoutPolicy(200);
  expect(await (await loadMockProgram("slow-start")).executeBatch([1], timeoutPolicy)).toEqual(createEchoResults([1]));
  expect(timeoutPolicy.durationsMs.size).toBe(0);
});

test.each([
  ["throws", "crash"],
  ["hangs", "timeout"],
])("attributes the failure of behavior %s when the timeout policy stops the call", async (behavior, status) => {
  const timeoutPolicy = createTimeoutPolicy(700, () => timeoutPolicy.durationsMs.size > 0);
  const subject = await loadMockProgram(behavior);
  await subject.executeBatch([1], createTimeoutPolicy());
  expect(await subject.executeBatch(REQUESTS_WITH_TRIGGER, timeoutPolicy)).toMatchObject({ 2: { status } });
});

test("discards a slow program's queue when the timeout policy stops the call, and handles later calls", async () => {
  const subject = await loadMockProgram("slow");
  const timeoutPolicy = createTimeoutPolicy(30_000, () => timeoutPolicy.durationsMs.size > 0);
  const outcomes = await subject.executeBatch(createRequests(200), timeoutPolicy);
  expect([outcomes[0], outcomes[199]]).toEqual([...createEchoResults([-1]), undefined]);
  expect(await subject.executeBatch([1], createTimeoutPolicy())).toEqual(createEchoResults([1]));
});

test.each([
  [
    "node lines.mjs throws-at-startup",
    /before it received a case, it exited with status 1; its stderr ends:.*cannot process startup/s,
  ],
  ["node lines.mjs silent", /before it received a case, it exited with status 0$/],
  ["node lines.mjs banner", /Welcome to Engine 1\.0\. Logs belong on stderr$/],
  ["node lines.mjs unflushed", /must flush its output after each line/],
  ["node lines.mjs buffered", /must flush its output after each line\. It responds only when its input ends/],
  ["./absent", /cannot start \.\/absent: there is no such program/],
  ["./lines.mjs", /cannot start \.\/lines\.mjs: it is not an executable file/],
])("lines:%s throws a UsageError", async (command, message) => {
  const error = await (await loadSubject(`lines:${command}`))
    .executeBatch(createRequests(6), createTimeoutPolicy(1000))
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});

test("closing the subject resolves a pending call", async () => {
  const subject = await loadMockProgram("hangs");
  await subject.executeBatch([1], createTimeoutPolicy());
  const call = subject.executeBatch([100, 2], createTimeoutPolicy());
  await new Promise(setImmediate);
  await subject[Symbol.asyncDispose]();
  expect(await call).toEqual([undefined, undefined]);
});
