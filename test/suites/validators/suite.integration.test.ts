import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { META_SCHEMA_URIS } from "../../../oracles/json-schema/dialect.ts";
import { isJsonEqual } from "../../../oracles/json-schema/values.ts";
import { cloneJson, countNodes } from "../../../src/core/json.ts";
import { Random } from "../../../src/core/random.ts";
import type { CallResult } from "../../../src/core/verdict.ts";
import { minimizeValue } from "../../../src/shrink/minimize.ts";
import createValidatorsSuite from "../../../src/suites/validators/suite.ts";
import { createBuggyValidator, INJECTED_BUGS } from "../../support/buggy-schema-validators.ts";

const suite = createValidatorsSuite({});

function generateCases({ generator }, batchCount, mode?, size = 200) {
  return Array.from({ length: batchCount }, (_, index) =>
    Array.from(
      { length: size },
      generator.createBatch({ random: new Random(7, index), firstIndex: index * size, mode }),
    ),
  ).flat();
}

function getVerdict(subject, input) {
  let callResult: CallResult;
  try {
    callResult = { status: "returned", output: subject(cloneJson(input)) };
  } catch (error) {
    callResult = { status: "threw", error: { message: error.message, cause: error.name } };
  }
  return suite.oracle.evaluateExecution(input, callResult, suite.oracle.computeExpected(input));
}

/** Returns undefined if `subject` does not fail on `input`. */
function diagnoseCause(subject, input) {
  const verdict = getVerdict(subject, input);
  if (verdict.kind !== "fail") return undefined;
  const experiment = suite.diagnoseFailure(input, verdict);
  let result = experiment.next();
  while (!result.done) result = experiment.next(getVerdict(subject, result.value));
  return result.value;
}

const searchCases = generateCases(suite, 100, undefined, 120).map((generated) => generated.case);

describe.each(Object.entries(INJECTED_BUGS))("where %s", (_, [cause, mutateNode]) => {
  test(`every failure has the cause ${cause}, and the first shrinks to a few values`, async () => {
    const subject = createBuggyValidator(mutateNode);
    const failing = searchCases.filter((input) => getVerdict(subject, input).kind === "fail").slice(0, 15);

    expect(new Set(failing.map((input) => diagnoseCause(subject, input)))).toEqual(new Set([cause]));

    expect(countNodes(await shrinkCase(subject, failing[0]))).toBeLessThanOrEqual(10);
  });
});

test.each([
  ["const", { items: { enum: [1, { a: 1, b: 2 }] } }, [{ b: 2, a: 1 }]],
  ["const", { not: { uniqueItems: true } }, [0, { a: 1, b: 2 }, { b: 2, a: 1 }]],
])("a comparison that depends on key order has the cause %s in %j", (cause, schema, instance) => {
  const areValuesEqual = (left, right) => JSON.stringify(left) === JSON.stringify(right);
  const matchesSchema = (schema, value) =>
    typeof schema === "boolean"
      ? schema
      : (!("const" in schema) || areValuesEqual(schema.const, value)) &&
        (schema.enum?.some((member) => areValuesEqual(member, value)) ?? true) &&
        (schema.not === undefined || !matchesSchema(schema.not, value)) &&
        (!Array.isArray(value) || value.every((item) => matchesSchema(schema.items ?? true, item))) &&
        (!schema.uniqueItems || new Set(value.map((item) => JSON.stringify(item))).size === value.length);
  expect(diagnoseCause((input) => matchesSchema(input.schema, input.instance), { schema, instance })).toBe(cause);
});

const createKeywordBug = (keyword, isWrong) => (input) => {
  const isCorrect = !Object.hasOwn(Object(input.schema), keyword) || !isWrong(input.schema[keyword], input.instance);
  return suite.oracle.computeExpected(input) === isCorrect;
};
const shrinkCase = async (subject, start) => {
  const isValidCase = (value) => suite.validateCase(value) === undefined;
  return (
    await minimizeValue(start, (input) => diagnoseCause(subject, input), { ...suite.shrinking, admits: isValidCase })
  ).smallest;
};

test.each([
  [
    "division in doubles",
    ({ schema, instance }) =>
      typeof instance === "number" && schema.multipleOf
        ? Number.isInteger(instance / schema.multipleOf)
        : suite.oracle.computeExpected({ schema, instance }),
    { schema: { multipleOf: 0.1 }, instance: 72234043.1 },
    { schema: { multipleOf: 0.1 }, instance: 0.3 },
  ],
  [
    "a length in UTF-16 units",
    createBuggyValidator(INJECTED_BUGS["lengths count UTF-16 units"][1]),
    { schema: { maxLength: 3 }, instance: "ab\u{10000}" },
    { schema: { maxLength: 1 }, instance: "\u{10000}" },
  ],
  [
    "an enum that depends on key order",
    createKeywordBug(
      "enum",
      ([first], value) => isJsonEqual(first, value) && JSON.stringify(first) !== JSON.stringify(value),
    ),
    { schema: { enum: [{ a: { c: 0 }, enum: 0, b: 0 }] }, instance: { b: 0, enum: 0, a: { c: 0 } } },
    { schema: { enum: [{ a: 0, b: 0 }] }, instance: { b: 0, a: 0 } },
  ],
])("%s shrinks the schema and the instance together", async (_, subject, start, smallest) => {
  expect(countNodes(await shrinkCase(subject, start))).toBe(countNodes(smallest));
  if (typeof start.instance !== "object") expect(await shrinkCase(subject, start)).toEqual(smallest);
});

test("reduces a large schema in few calls", () => {
  const names = Array.from({ length: 300 }, (_, index) => `n${index}`);
  const schema = {
    properties: Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}`, title: name }])),
    $defs: Object.fromEntries(names.map((name) => [name, { maximum: 0 }])),
  };
  let callCount = 0;
  const validateIgnoringRefs = (input) => {
    callCount++;
    return JSON.stringify(input.schema).includes("$ref") || suite.oracle.computeExpected(input);
  };
  expect(diagnoseCause(validateIgnoringRefs, { schema, instance: { n170: 1 } })).toBe("$ref");
  expect(callCount).toBeLessThan(40);
});

test("a dynamic reference has the same cause for a wrong output and a stack overflow", () => {
  const input = { schema: { $dynamicAnchor: "a", type: "array", items: { $dynamicRef: "#a" } }, instance: [0] };
  const createDynamicRefBug = (getOutput) => (item) =>
    JSON.stringify(item.schema).includes("$dynamicRef") ? getOutput() : suite.oracle.computeExpected(item);
  const recurseForever = () => recurseForever() + 1;
  expect(
    [createDynamicRefBug(() => true), createDynamicRefBug(recurseForever)].map((subject) =>
      diagnoseCause(subject, input),
    ),
  ).toEqual(["=$dynamicRef", "=$dynamicRef"]);
});

test("a TypeError in generated code has its message as the cause, regardless of keywords", () => {
  const causes = ["a", "b"].map((name) => {
    const message = `Cannot set properties of undefined (setting '${name}')`;
    const input = { schema: name === "a" ? { anyOf: [true] } : { contains: true }, instance: 0 };
    const callResult = { status: "threw", error: { message, cause: "TypeError in generated code" } };
    return suite.diagnoseFailure(input, suite.oracle.evaluateExecution(input, callResult, true)).next().value;
  });
  expect(causes).toEqual(["Cannot set properties of undefined", "Cannot set properties of undefined"]);
});

test("a wrongly applied subschema is not reported as the cause", () => {
  const validateIgnoringPatterns = ({ schema: { patternProperties = {}, ...schema }, instance }) =>
    suite.oracle.computeExpected({ schema, instance }) &&
    suite.oracle.computeExpected({ schema: { patternProperties }, instance });
  const schema = { patternProperties: { a: true }, additionalProperties: { contains: false } };
  expect(diagnoseCause(validateIgnoringPatterns, { schema, instance: { a: [] } })).toBe("patternProperties");
});

test("generated cases are admissible, correctly labeled and evenly split", () => {
  const generated = generateCases(suite, 20, undefined, 100);
  expect(
    generated.filter((item) => suite.validateCase(item.case) || suite.oracle.computeExpected(item.case) !== item.valid),
  ).toEqual([]);
  expect(generated.filter(({ valid }) => valid).length / generated.length).toBeCloseTo(0.5, 0.6);
});

test("every generated schema is well-defined in its draft, so that no exemption masks a bug", () => {
  const schemas = [...new Set(searchCases.map(({ schema }) => schema))];
  expect(schemas.filter((schema) => suite.oracle.findAmbiguity(schema))).toEqual([]);
  expect(new Set(schemas.map(({ $schema }) => $schema))).toEqual(
    new Set([...Object.values(META_SCHEMA_URIS), undefined]),
  );
});

test.each([
  ["valid", true],
  ["boundary", true],
  ["invalid", false],
])("in mode %s, every instance's validity is %s", (mode, valid) => {
  const outputs = generateCases(suite, 1, mode, 60).flatMap((item) => [
    item.valid,
    suite.oracle.computeExpected(item.case),
  ]);
  expect(new Set(outputs)).toEqual(new Set([valid]));
});

describe("with a user-supplied schema", () => {
  function createSuite(files) {
    const directory = mkdtempSync(join(tmpdir(), "quarrel-"));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    for (const [name, value] of Object.entries(files)) writeFileSync(join(directory, name), JSON.stringify(value));
    return createValidatorsSuite({ schema: join(directory, "a.json") });
  }
  const getSchemas = (generated) => [...new Set(generated.map((item) => item.case.schema))];

  test("cases contain the source and the normalized schema, so that a format exemption masks no other bug", () => {
    const sourceSchema = { $schema: META_SCHEMA_URIS[7], type: "string", format: "email", maxLength: 9 };
    const generated = generateCases(createSuite({ "a.json": sourceSchema }), 32, undefined, 50);
    const subject = createBuggyValidator(INJECTED_BUGS["lengths count UTF-16 units"][1]);
    const offByOne = createBuggyValidator(({ maxLength }) => ({ maxLength: maxLength && maxLength + 1 }));

    expect(new Set(getSchemas(generated))).toEqual(new Set([sourceSchema, { ...sourceSchema, format: undefined }]));
    for (const item of [subject, offByOne])
      expect(generated.map(({ case: input }) => diagnoseCause(item, input))).toContain("maxLength");
  });

  test("bundles referenced files into each case", () => {
    const userSuite = createSuite({ "a.json": { items: { $ref: "b.json" } }, "b.json": { maximum: 3 } });
    expect(getSchemas(generateCases(userSuite, 1, "invalid", 5))).toEqual([
      { $schema: META_SCHEMA_URIS[2020], items: { $ref: "#/$defs/d0" }, $defs: { d0: { maximum: 3 } } },
    ]);
  });

  test.each([true, false])("the schema %s has only valid or only invalid instances", (schema) => {
    expect(
      new Set(generateCases(createSuite({ "a.json": schema }), 2, undefined, 5).map(({ valid }) => valid)),
    ).toEqual(new Set([schema]));
  });
});

test("a finding is exported in the format of the official test suite", () => {
  const input = { schema: { const: 0 }, instance: -0 };
  const file = suite.exportFinding({ id: "x-1", subject: "x", input, expected: true, explanation: "Rejected it." });
  expect(JSON.parse(file.text)).toEqual([
    { description: "x-1", schema: { const: 0 }, tests: [{ description: "x: Rejected it.", data: -0, valid: true }] },
  ]);
});
