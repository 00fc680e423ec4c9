import { expect, test } from "vitest";
import { fromThrown } from "../../src/core/thrown-error.ts";
import { Triager } from "../../src/engine/triage/triager.ts";
import { AdaptiveTimeout } from "../../src/executors/adaptive-timeout.ts";
import { SubjectExecutor } from "../../src/executors/subject-executor.ts";

const OVERFLOW = "Maximum call stack size exceeded";
const executionOptions = {
  attempt: { shouldTraceCalls: false, crashRecords: [] },
  timeout: "learnt",
  crashesMax: 3,
  stopMs: Infinity,
};
const toCalls = (requests) => requests.map((request) => ({ input: request, request, region: "" }));

/**
 * Creates an executor whose subject advances a mock clock by `ms`, and then throws a stack overflow unless `ms` is 0.
 */
function createOverflowingExecutor() {
  let nowMs = 0;
  const runSubject = (ms) => {
    nowMs += ms;
    if (ms > 0) throw new RangeError(OVERFLOW);
  };
  return new SubjectExecutor("subject", { run: runSubject }, undefined, undefined, new AdaptiveTimeout(() => nowMs));
}

test.each([
  [100, 500],
  [3000, 40],
])("after a stack overflow of %i ms, the timeout is %i ms instead of the full timeout", async (ms, timeoutMs) => {
  const executor = createOverflowingExecutor();
  await executor.executeBatch(toCalls([0, ms]), executionOptions);
  expect(executor.adaptiveTimeout.getTimeoutMs("", 5000)).toBe(timeoutMs);
});

test("the first completed call after a timeout does not raise the timeout, and the second does", () => {
  const adaptiveTimeout = new AdaptiveTimeout();
  adaptiveTimeout.recordCompletion("", 1);
  adaptiveTimeout.recordTimeout();
  const timeoutsMs = [100, 100].map((elapsedMs) => {
    adaptiveTimeout.recordCompletion("", elapsedMs);
    return adaptiveTimeout.getTimeoutMs("", 5000);
  });
  expect(timeoutsMs).toEqual([40, 3000]);
});

test("a subject is skipped for the rest of a batch once its timeouts total ten seconds", async () => {
  const executor = createOverflowingExecutor();
  executor.adaptiveTimeout.timeoutFactor = 1000;
  expect(await executor.executeBatch(toCalls([0, ...Array(100).fill(4900)]), executionOptions)).toHaveLength(4);
});

test.each([
  [{ kind: "refusal", observed: { refusal: OVERFLOW } }, { input: "small" }, false],
  [{ kind: "crash", observed: { crash: "it ran out of memory" } }, undefined, false],
  [undefined, undefined, true],
])(
  "triages a soft timeout whose result with the full timeout is %j",
  async (failure, confirmedFailure, wasFalseTimeout) => {
    const timeoutFailure = { verdict: "fail", kind: "hang", signature: "hang" };
    const results = {
      shrink: { status: "shrunk", input: "small", key: "", result: timeoutFailure, alsoFound: [] },
      evaluate: [failure ? { verdict: "fail", ...failure } : { verdict: "pass" }],
    };
    const triager = new Triager(() => ({ runTask: async ({ type }) => results[type], close: async () => {} }));
    const counterexample = { input: "large", result: timeoutFailure };

    const triageResult = await triager.triageFailure({
      counterexample,
      timeoutStats: {},
      isExistingFailure: () => false,
      getDeadline: Date.now,
    });

    expect([triageResult.confirmedFailure?.input, triageResult.isDiscarded ?? false]).toEqual([
      confirmedFailure?.input,
      wasFalseTimeout,
    ]);
  },
);

test("errors from generated code have the same cause regardless of function names", () => {
  const causes = ["return (function a() { null.x; })()", "\nundefined.x"].map((code) => {
    try {
      return new Function(code)();
    } catch (error) {
      return fromThrown(error).error.cause;
    }
  });
  expect(causes).toEqual(Array(2).fill("TypeError: Cannot read properties of in generated code"));
});
