import { expect, test } from "vitest";
import { applyEdits } from "../../../src/contracts/estamora/runner-case.ts";
import { Random } from "../../../src/core/random.ts";
import { executeRunnerCase } from "../../../src/suites/runner/execute.ts";
import createRunnerSuite from "../../../src/suites/runner/suite.ts";

const suite = createRunnerSuite();
const generateCase = suite.generator.createBatch({ random: new Random(3), firstIndex: 0 });
const cases = Array.from({ length: 300 }, () => generateCase().case);
const runs = await Promise.all(cases.map(async (input) => ({ input, output: await executeRunnerCase(input) })));
const getVerdict = (input, output) =>
  suite.oracle.evaluateExecution(input, { status: "returned", output }, suite.oracle.computeExpected(input));

test("generated cases are valid, and the runner agrees with the model on them", () => {
  for (const { input, output } of runs) {
    expect(suite.validateCase(input)).toBeUndefined();
    expect(getVerdict(input, output)).toEqual({ kind: "pass" });
  }
  const verdictKinds = new Set(runs.map(({ output }) => output.results[0]?.verdict?.split(" ")[0]));
  expect(verdictKinds).toEqual(new Set(["pass", "fail", "excused", "undecided", undefined]));
});

const hasVerdict = (prefix) => (output) => output.results[0]?.verdict?.startsWith(prefix);

test.each([
  ["set of checks", hasVerdict("pass"), ["/results/0/report/checks/0/status", "failed"]],
  ["set of checks", hasVerdict("pass"), ["/results/0/report/checks/0"]],
  ["status", hasVerdict("pass"), ["/results/0/report/status", "failed"]],
  ["verdict", hasVerdict("fail wrong-event"), ["/results/0/verdict", "pass"]],
  ["verdict", hasVerdict("fail wrong-event"), ["/results/0/verdict", "fail wrong-read balance"]],
  ["scenario", hasVerdict("pass"), ["/results/0/scenario/reads/0"]],
  ["violated vector rule", (output) => output.results[0]?.validationError, ["/results/0/validationError/path", ["x"]]],
  ["violated profile rule", (output) => output.profileError, ["/profileError"]],
  ["conformance", (output) => output.corpus?.conformance, ["/corpus/conformance", "FINE"]],
])("the oracle rejects a wrong %s", (field, isSelected, edit) => {
  const { input, output } = runs.find((run) => isSelected(run.output));

  expect(getVerdict(input, applyEdits(output, [edit]))).toMatchObject({ failure: "wrong-value", cause: field });
});

test("rejects an edit that violates the profile schema", () => {
  expect(suite.validateCase({ ...cases[0], profile: [["/methods/0/requirement", "maybe"]] }).reason).toMatch(/one of/);
});
