import { describe, expect, test } from "vitest";
import { createAcceptanceOracle } from "../../oracles/acceptance/oracle.ts";
import { getRuleName, memoizeViolations } from "../../oracles/acceptance/violations.ts";
import { describeMetrics, getUtf8Length, measureEvent } from "../../oracles/events/metrics.ts";
import { createEventViolationFinder } from "../../oracles/events/violations.ts";
import { findRequestViolations } from "../../oracles/requests/violations.ts";
import { EVENT_LIMITS } from "../../src/contracts/event.ts";
import { ASYMMETRY_MAX } from "../../src/contracts/numerics.ts";
import { replaceValueAt } from "../../src/core/json.ts";
import { readFixtures } from "../../src/fixtures/fixture.ts";

describe("acceptance oracle", () => {
  const formatVerdict = (violations, callResult, describeDetails?) => {
    const oracle = createAcceptanceOracle("thing", () => violations, describeDetails);
    const verdict = oracle.evaluateExecution(1, callResult, oracle.computeExpected(1));
    return verdict.kind === "fail" ? `${verdict.failure}|${verdict.cause}|${verdict.getExplanation()}` : verdict.kind;
  };
  const createOutput = (value) => ({ status: "returned", output: value });
  const errorResult = { status: "threw", error: { cause: "Error", message: "no" } };
  const rootViolation = { rule: "depth", path: [] };
  const nestedViolation = { title: "id", rule: "pattern", path: ["a", 0], key: "k" };

  test.each([
    [[], createOutput(true), "pass"],
    [[rootViolation], createOutput(false), "pass"],
    [[], createOutput(false), "wrongly-rejected||It rejected a valid thing."],
    [
      [rootViolation],
      createOutput(true),
      'wrongly-accepted|depth|It accepted an invalid thing, which violates the rule "depth".',
    ],
    [
      [nestedViolation, rootViolation],
      createOutput(true),
      'wrongly-accepted|id pattern|It accepted an invalid thing, which violates the rule "id pattern" at "/a/0" by the key "k".',
    ],
    [[], createOutput(1), "malformed|not a boolean|Its output is of type number, not true or false."],
    [[], errorResult, "refusal|Error|It threw instead of returning true: no"],
    [[rootViolation], errorResult, "refusal|Error|It threw instead of returning false: no"],
  ])("evaluates violations %j with result %j", (violations, callResult, verdict) =>
    expect(formatVerdict(violations, callResult)).toBe(verdict),
  );

  test("appends details to the explanation and shows validity", () => {
    expect(formatVerdict([], createOutput(false), describeMetrics)).toContain("thing (depth 0, 1 node, 0 bytes).");
    expect([[], [rootViolation]].map(createAcceptanceOracle("thing", () => []).serializeExpected)).toEqual([
      { valid: true },
      { valid: false },
    ]);
  });

  test("memoizes violations by object identity", () => {
    let callCount = 0;
    const findViolations = memoizeViolations(() => [{ rule: String(++callCount), path: [] }]);
    const object = {};
    expect([object, object, null, 1].map((value) => findViolations(value)[0].rule)).toEqual(["1", "1", "2", "3"]);
  });
});

describe("event violations", () => {
  const findViolations = createEventViolationFinder(EVENT_LIMITS);
  const PARAMETERS_PATH = ["data", "intent", "parameters"];
  const sample = readFixtures("test/regressions/events").find(({ fixture }) => fixture.expected.valid).fixture.case;
  const event = replaceValueAt(sample, PARAMETERS_PATH, {});
  const createNestedArray = (levels) => (levels === 0 ? 0 : [createNestedArray(levels - 1)]);

  test.each([
    [["time"], "2024-02-29T00:00:00Z", []],
    [["time"], "2023-02-29T00:00:00Z", [{ rule: "calendar", path: ["time"] }]],
    [["time"], "noon", [{ title: "time", rule: "pattern", path: ["time"] }]],
    [["extra"], 1, [{ rule: "additionalProperties", path: [], key: "extra" }]],
    [["subject"], undefined, [{ rule: "required", key: "subject" }]],
    [PARAMETERS_PATH, { a: ["", "\ud800"] }, [{ rule: "Unicode", path: [...PARAMETERS_PATH, "a", 1] }]],
    [PARAMETERS_PATH, { a: createNestedArray(200) }, [{ rule: "depth", path: [] }]],
  ])("with %j as %j", (path, value, violations) => {
    expect(findViolations(JSON.parse(JSON.stringify(replaceValueAt(event, path, value))))).toMatchObject(violations);
  });

  test("reports every violation, including an invalid date", () => {
    expect(findViolations({ ...event, time: "2023-02-29T00:00:00Z", subject: 1 }).map(({ rule }) => rule)).toEqual([
      "type",
      "calendar",
    ]);
  });

  test.each(["depth", "nodes", "bytes"])("the limit on %s is inclusive", (rule) => {
    const findViolationsWithMargin = (margin) =>
      createEventViolationFinder({ ...EVENT_LIMITS, [rule]: measureEvent(event)[rule] + margin })(event);
    expect([findViolationsWithMargin(0), findViolationsWithMargin(-1)]).toEqual([[], [{ rule, path: [] }]]);
  });

  test("counts values as nodes, and bytes in keys and strings", () => {
    expect(describeMetrics({ é: [null, "ab"], b: 1 })).toBe(" (depth 2, 5 nodes, 5 bytes)");
    expect(measureEvent({ a: { "\udc00": "\ud800" } }).illFormed).toEqual({ path: ["a"], key: "\udc00" });
    expect(measureEvent(["é\u{1f600}"]).illFormed).toBeUndefined();
    for (const value of ["é\x7f", "\x80", "\u07ff", "\u0800", "\uffff!", "\u{10000}!", "\ud800"]) {
      expect(getUtf8Length(value)).toBe(Buffer.byteLength(value));
    }
  });
});

describe("request violations", () => {
  const createRequest = (operation, inputs) => ({
    schema: "szl.numerics.request/v1",
    request_id: "a",
    operation,
    inputs,
    tolerance: { absolute: 0, relative: 0 },
  });
  const MATRIX_PATH = ["inputs", "matrix"];
  const createMatrix = (upper, lower) => [
    [1, upper],
    [lower, 1],
  ];

  test.each([
    ["MATRIX_SOLVE", { matrix: createMatrix(1, 2), rhs: [0, 0] }, []],
    ["MATRIX_SOLVE", { matrix: [[1, 2], [3]], rhs: [0, 0] }, [{ rule: "square matrix", path: MATRIX_PATH }]],
    ["MATRIX_SOLVE", { matrix: [[1]], rhs: [] }, [{ rule: "vector length", path: ["inputs", "rhs"] }]],
    [
      "VALIDATE_REFERENCE_VECTOR",
      { matrix: [[1]], rhs: [1], expected: [1, 1] },
      [{ rule: "vector length", path: ["inputs", "expected"] }],
    ],
    ["SYMMETRIC_EIGENVALUES", { matrix: createMatrix(ASYMMETRY_MAX, 0) }, []],
    ["SYMMETRIC_EIGENVALUES", { matrix: createMatrix(0, ASYMMETRY_MAX) }, []],
    ["SYMMETRIC_EIGENVALUES", { matrix: createMatrix(5, 5) }, []],
    ["SYMMETRIC_EIGENVALUES", { matrix: createMatrix(1, 0) }, [{ rule: "symmetry", path: [...MATRIX_PATH, 0, 1] }]],
    ["SYMMETRIC_EIGENVALUES", { matrix: createMatrix(0, 1) }, [{ rule: "symmetry", path: [...MATRIX_PATH, 0, 1] }]],
  ])("for %s with %j", (operation, inputs, violations) => {
    expect(findRequestViolations(createRequest(operation, inputs))).toEqual(violations);
  });

  test("a non-array matrix or vector violates only the schema", () => {
    const getViolatedRules = (inputs) => findRequestViolations(createRequest("MATRIX_SOLVE", inputs)).map(getRuleName);
    expect(getViolatedRules({ matrix: [[1]], rhs: "xy" })).toEqual(["vector type"]);
    expect(getViolatedRules({ matrix: 1, rhs: [1] })).toEqual(["matrix type"]);
  });
});
