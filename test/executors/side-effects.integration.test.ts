import { readFile } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { DEFAULT_EXECUTION_OPTIONS, SubjectExecutor } from "../../src/executors/subject-executor.ts";
import { fuzz } from "../../src/index.ts";
import { createProject } from "../support/cli.ts";

const toCalls = (requests) => requests.map((request) => ({ input: request, request, region: "" }));
const executeRequests = (run, requests) =>
  new SubjectExecutor("subject", { run }).executeBatch(toCalls(requests), DEFAULT_EXECUTION_OPTIONS);
const runSuite = (suite, runs) =>
  fuzz(
    { name: "own", schema: { type: "integer", minimum: 0, maximum: 999 }, ...suite },
    { seed: 1, runs, fixtures: createProject() },
  );

function throwError() {
  throw new RangeError("flush failed");
}

test.each([
  ["a timer", () => setTimeout(throwError, 5)],
  ["a timer that a timer started", () => setTimeout(() => setTimeout(throwError, 5), 5)],
  ["an immediate", () => setImmediate(throwError)],
  ["a microtask", () => queueMicrotask(throwError)],
  ["a tick", () => process.nextTick(throwError)],
  ["a file system callback", () => readFile(import.meta.filename, throwError)],
])("an uncaught error in %s is a crash of the call that started it", async (name, startCallback) => {
  const executor = new SubjectExecutor("subject", { run: (value) => void (value === 1 && startCallback()) });
  const executions = await executor.executeBatch(toCalls([0, 1, 2]), DEFAULT_EXECUTION_OPTIONS);
  expect([executions[0].status, executions[2].status]).toEqual(["returned", "returned"]);
  // A file system request has no deadline, so on a busy machine it can complete after the batch.
  const getFailure = () => (name.includes("file") && executor.takeLateFailures()[0]?.execution) || executions[1];
  await expect.poll(getFailure, { timeout: 10_000 }).toMatchObject({
    status: "crash",
    error: { message: "uncaught RangeError: flush failed", cause: expect.stringContaining("in throwError") },
  });
});

test("an error in a timer that outlasts its batch is reported with its call", async () => {
  const executor = new SubjectExecutor("subject", { run: (value) => void (value === 1 && setTimeout(throwError, 5)) });
  await executor.executeBatch(toCalls([0, 1, 2]), { ...DEFAULT_EXECUTION_OPTIONS, timeout: "learnt" });
  await delay(10);
  expect(executor.takeLateFailures()).toMatchObject([{ call: { input: 1 }, execution: { status: "crash" } }]);
});

test("a batch does not wait for a long or a cleared timer", async () => {
  const timers = [];
  const run = () => {
    clearTimeout(setTimeout(throwError, 900));
    timers.push(setTimeout(throwError, 3_600_000));
  };
  expect(await executeRequests(run, [0])).toEqual([{ status: "returned", output: undefined }]);
  timers.forEach(clearTimeout);
});

test("overlapping batches restore process.exit", async () => {
  const { exit } = process;
  await Promise.all([executeRequests(() => delay(1), [0]), executeRequests(() => delay(5), [0])]);
  expect(process.exit).toBe(exit);
});

test.each([
  ["Object.prototype", Object.prototype, "marker", (target, key) => Reflect.set(target, key, {})],
  ["Object.prototype", Object.prototype, "get", (target, key) => Reflect.set(target, key, 1)],
  ["Object.prototype", Object.prototype, "toLocaleString", (target, key) => Reflect.set(target, key, 1)],
  ["Array.prototype", Array.prototype, "copyWithin", Reflect.deleteProperty],
  [
    "String.prototype",
    String.prototype,
    "marker",
    (target, key) => Reflect.defineProperty(target, key, { configurable: true }),
  ],
  ["Object", Object, "marker", (target, key) => Reflect.set(target, key, 1)],
])("a modification of %s (%#) is a crash of its call, and is reverted", async (name, target, key, modify) => {
  const descriptor = Object.getOwnPropertyDescriptor(target, key);
  const executions = await executeRequests((value) => void (value === 1 && modify(target, key)), [0, 1, 2, 1]);
  const cause = `modified ${name}`;
  expect(executions.map(({ error }) => error?.cause)).toEqual([undefined, cause, undefined, cause]);
  expect(Object.getOwnPropertyDescriptor(target, key)).toEqual(descriptor);
});

class Counter {
  #count = 0;
  get count() {
    return this.#count;
  }
  setCount(count) {
    this.#count = count;
    return this;
  }
}

test.each([
  ["an object", () => ({ nested: {} }), (output, value) => Object.assign(output.nested, { value }) && output],
  ["a typed array", () => new Float64Array(2), (output, value) => output.fill(value)],
  ["a map", () => new Map(), (output, value) => output.set("key", [value])],
  ["an instance with private fields", () => new Counter(), (output, value) => output.setCount(value)],
])("reusing %s late in a run neither produces nor hides a finding", async (_, createOutput, setValue) => {
  const createSubject = (getValue) => {
    const pool = [createOutput(), createOutput(), createOutput()];
    let callCount = 0;
    return (value) => setValue(++callCount < 300 ? createOutput() : pool[callCount % 3], getValue(value));
  };
  const subjects = { right: createSubject((value) => value), wrong: createSubject((value) => Math.min(value, 990)) };
  const { findings } = await runSuite({ subjects, reference: createSubject((value) => value) }, 1000);
  expect(findings).toMatchObject([{ subject: "wrong", case: 991 }]);
});

test("an output that is not reused keeps its identity", async () => {
  const constant = Object.freeze({ counter: new Counter() });
  for (const { output } of await executeRequests(() => constant, [0, 1, 2])) expect(output).toBe(constant);
});

test("cases on which the reference also hangs are undecided, and the search continues past them", async () => {
  let hangCount = 0;
  const hangOnSelectedValue = (value) =>
    value % 50 === 7 && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  const subject = (value) => {
    if (value % 50 === 7) hangCount++;
    return hangOnSelectedValue(value) || Math.min(value, 990);
  };
  const reference = (value) => hangOnSelectedValue(value) || value;
  const { findings, verdicts, cases } = await fuzz(
    { name: "own", schema: { type: "integer", minimum: 0, maximum: 999 }, subjects: { subject }, reference },
    { seed: 1, runs: 1500, fixtures: createProject(), timeoutMs: 200 },
  );
  expect(findings).toMatchObject([{ kind: "wrong-value", case: 991 }]);
  expect(verdicts.pass + verdicts.fail + verdicts.undecided).toBe(cases);
  expect(hangCount).toBeLessThan(verdicts.undecided);
});
