import { expect, test } from "vitest";
import { UsageError } from "../../../src/core/errors.ts";
import { createFailure, PASS } from "../../../src/core/verdict.ts";
import { fuzz } from "../../../src/index.ts";
import { createProject } from "../../support/cli.ts";

const oracle = {
  computeExpected: (input) => input,
  evaluateExecution: (_input, callResult, expected) =>
    callResult.output === expected ? PASS : createFailure("wrong-value", "", () => "Wrong."),
  serializeExpected: (expected) => expected,
};
const SUITE = {
  name: "own",
  generator: { createBatch: () => () => ({ case: 50, valid: true }) },
  oracle,
  subjects: [{ name: "negative", isDefault: true, load: async () => ({ run: () => -1 }) }],
};
const runSuite = (suite) => fuzz(suite, { seed: 1, runs: 4, fixtures: createProject() });

function throwTypeError() {
  throw new TypeError("hook error");
}

function* yieldThenThrow() {
  yield 1000;
  throwTypeError();
}

test.each([
  ["oracle.computeExpected", { oracle: { ...oracle, computeExpected: throwTypeError } }],
  ["oracle.evaluateExecution", { oracle: { ...oracle, evaluateExecution: throwTypeError } }],
  [
    "a verdict's getExplanation",
    { oracle: { ...oracle, evaluateExecution: () => createFailure("wrong-value", "", throwTypeError) } },
  ],
  ["oracle.serializeExpected", { oracle: { ...oracle, serializeExpected: throwTypeError } }],
  ["generator.createBatch", { generator: { createBatch: () => throwTypeError } }],
  ["diagnoseFailure", { diagnoseFailure: yieldThenThrow }],
  ["shrinking.passes[0]", { shrinking: { passes: [yieldThenThrow] } }],
  ["formatCase", { formatCase: throwTypeError }],
])("an exception in %s of a full-form suite is a usage error", async (keyPath, overrides) => {
  await expect(runSuite({ ...SUITE, ...overrides })).rejects.toEqual(
    new UsageError(`Suite own: ${keyPath} threw: hook error`),
  );
});

test("a suite that is a class instance keeps its methods", async () => {
  class CustomSuite {
    readonly #min = 7;
    validateCase(value) {
      return Number.isInteger(value) && value >= this.#min ? undefined : { path: [], reason: "too small" };
    }
  }
  expect((await runSuite(Object.assign(new CustomSuite(), SUITE))).findings).toMatchObject([{ case: 7 }]);
});
