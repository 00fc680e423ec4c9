import { expect, test } from "vitest";
import { CaseOracle } from "../../../oracles/json-schema/case-oracle.ts";
import { META_SCHEMA_URIS } from "../../../oracles/json-schema/dialect.ts";
import { EXEMPTIONS } from "../../../oracles/json-schema/exemptions.ts";
import { getMetaSchema } from "../../../src/files/schema-file.ts";

const oracle = new CaseOracle(getMetaSchema);
const setDraft = (draft, schema) => ({ $schema: META_SCHEMA_URIS[draft], ...schema });
const evaluateResult = (input, callResult) =>
  oracle.evaluateExecution(input, callResult, oracle.computeExpected(input));
const evaluateWrongOutput = (input) =>
  evaluateResult(input, { status: "returned", output: !oracle.computeExpected(input) });
const evaluateError = (schema, message = "no") =>
  evaluateResult({ schema, instance: null }, { status: "threw", error: { message, cause: "Error" } });
const DATE = { format: "date" };

test("the correct output passes, with formats as annotations and 2020-12 as the default draft", () => {
  const input = { schema: { prefixItems: [DATE], items: false }, instance: ["soon"] };
  expect(oracle.serializeExpected(oracle.computeExpected(input))).toEqual({ valid: true });
  expect(evaluateResult(input, { status: "returned", output: true })).toEqual({ kind: "pass" });
});

test.each([
  [{ schema: true, instance: 1 }, false, "wrong-value", "Rejected a valid instance."],
  [{ schema: { minimum: 2 }, instance: 1 }, true, "wrong-value", 'Accepted an instance that violates "minimum" at #.'],
  [
    { schema: { items: { maximum: 0 } }, instance: [1] },
    true,
    "wrong-value",
    'Accepted an instance whose /0 violates "maximum" at #/items.',
  ],
  [{ schema: DATE, instance: "a" }, 1, "malformed", "The output is neither true nor false."],
])("%j with output %j fails", (input, output, failure, explanation) => {
  const verdict = evaluateResult(input, { status: "returned", output });
  expect([verdict.failure, verdict.cause, verdict.getExplanation()]).toEqual([failure, "", explanation]);
});

test.each([
  ["format", DATE, "a"],
  ["format", { format: "int32" }, 1],
  ["format", { anyOf: [{ items: DATE }] }, ["a"]],
  ["format", { prefixItems: [{}, DATE] }, [1, "a"]],
  ["format", { contains: DATE }, ["a"]],
  ["format", { unevaluatedItems: DATE }, ["a"]],
  ["format", { properties: { a: DATE } }, { a: "a" }],
  ["format", { patternProperties: { a: DATE } }, { a: "a" }],
  ["format", { additionalProperties: DATE }, { a: "a" }],
  ["format", { unevaluatedProperties: DATE }, { a: "a" }],
  ["format", { propertyNames: DATE }, { a: 1 }],
  ["format", setDraft(7, { contentEncoding: "base64" }), "a"],
  ["format", setDraft(7, { contentMediaType: "application/json" }), "a"],
  ["extension", setDraft(4, { title: "", const: 1 }), 2],
  ["extension", { nullable: true }, null],
  ["extension", setDraft(2019, { dependencies: {} }), {}],
  ["precision", {}, { a: [1, 2n ** 64n] }],
  ["precision", { maximum: 2n ** 64n }, 1],
  ["precision", { multipleOf: 0.1 }, 0.1 + 0.2],
  ["precision", { multipleOf: 1 / 3 }, 1],
  ["precision", { multipleOf: 0.001 }, -1e12],
  ["precision", { multipleOf: 1e20 }, 1e21],
  ["precision", setDraft(4, { type: "integer" }), -0],
  ["precision", setDraft(4, { type: "integer" }), 1e21],
  ["regex", { pattern: "\\_" }, "_"],
  ["regex", { pattern: "\\w" }, "é"],
  ["regex", { pattern: "a." }, "a\r"],
  ["regex", { pattern: "^[^a]$" }, "😀"],
  ["regex", { pattern: "[😀-😎]" }, "a"],
  ["regex", { patternProperties: { b: {}, "\\d": {} } }, { a: 1, "٣": 1 }],
  ["identifier", { enum: [{ $id: "a" }] }, 1],
  ["identifier", { items: { note: [{ $anchor: "a" }] } }, 1],
  ["identifier", setDraft(4, { default: { id: "a" } }), 1],
  ["contains", setDraft(2019, { allOf: [{ contains: true }], unevaluatedItems: false }), [1]],
  ["schema", { $ref: "#/$defs/a/items", $defs: { a: { $id: "https://a.invalid/a", items: true } } }, 1],
  ["unicode", {}, { "\uD800": 1 }],
  ["schema", { title: 1 }, 1],
  ["schema", { $schema: "http://json-schema.org/draft/2020-12/schema" }, 1],
  ["schema", { $ref: "#/default", default: {} }, 1],
  ["precision", { multipleOf: 1 }, 10 ** 15],
  ["schema", setDraft(4, { required: [] }), 1],
  ["schema", { $ref: META_SCHEMA_URIS[7] }, 1],
])("a difference in %s is excused: %o on %o", (exemption, schema, instance) => {
  expect(evaluateWrongOutput({ schema, instance })).toEqual({ kind: "excused", reason: EXEMPTIONS[exemption] });
});

test.each([
  [DATE, 1],
  [{ properties: { a: DATE, b: {} }, patternProperties: { c: DATE }, additionalProperties: DATE }, { b: "a" }],
  [{ prefixItems: [{}], items: DATE }, ["a"]],
  [{ contentEncoding: "base64", "x-note": 1 }, "a"],
  [setDraft(7, { dependencies: {} }), "a"],
  [{ multipleOf: 0.01 }, 0.07],
  [{ multipleOf: 1 }, 999_999_999_999_999],
  [{ type: "integer" }, 1e21],
  [setDraft(4, { type: "integer" }), 0],
  [setDraft(4, { type: "number" }), -0],
  [setDraft(4, {}), -0],
  [{ pattern: "^\\w+$" }, "a\n"],
  [{ pattern: "(?=é)é\\." }, "é."],
  [{ pattern: "\\_", patternProperties: { "\\_": {} } }, [null]],
  [{ items: { $ref: "#" } }, [[], [[]]]],
  [{ enum: [{ $ref: "#", id: "a", $id: 1 }], properties: { $id: { $anchor: "a" } } }, 1],
  [{ contains: true, unevaluatedItems: false }, [1]],
  [setDraft(2019, { items: [{ contains: true }], unevaluatedItems: false }), [[1]]],
  [{ $ref: "#/$defs/a", $defs: { a: { $id: "https://a.invalid/a" } } }, 1],
])("a wrong output for %j on %j is not excused", (schema, instance) => {
  expect(evaluateWrongOutput({ schema, instance }).kind).toBe("fail");
});

test.each([
  [{ items: { pattern: "(?=a)" } }, EXEMPTIONS.regex],
  [{ pattern: "a", patternProperties: { "(a)\\1": {} } }, EXEMPTIONS.regex],
  [{ pattern: "[^]" }, EXEMPTIONS.regex],
  [{ additionalProperties: { pattern: "\\_" } }, EXEMPTIONS.regex],
  [setDraft(7, { contentEncoding: "base64" }), EXEMPTIONS.format],
  [{ properties: { a: { id: "a" } } }, EXEMPTIONS.extension],
])("throwing on %j is excused for any instance", (schema, reason) => {
  expect(evaluateError(schema)).toEqual({ kind: "excused", reason });
});

test("throwing on a valid schema fails, unless the error marks it as unsupported", () => {
  const verdict = evaluateError({ pattern: "(?:a)[b]" });
  expect([verdict.failure, verdict.cause, verdict.getExplanation()]).toEqual([
    "refusal",
    "Error",
    "Threw on a valid schema: no",
  ]);
  expect(evaluateError({}, "Error: Unsupported schema: too odd")).toEqual({
    kind: "excused",
    reason: "the subject declines such schemas by design",
  });
});

test.each([
  [null, [], "a case is an object with a schema and an instance"],
  [{ schema: {} }, [], "a case is an object with a schema and an instance"],
  [{ instance: 1 }, [], "a case is an object with a schema and an instance"],
  [{ schema: { $schema: "a" }, instance: 1 }, ["schema", "$schema"], "must name draft 4, 6, 7, 2019-09 or 2020-12"],
  [{ schema: { items: [] }, instance: 1 }, ["schema"], "schema at /items: a schema is an object or a boolean"],
])("rejects %j as a case", (value, path, reason) => expect(oracle.validateCase(value)).toEqual({ path, reason }));

test.each([false, {}, setDraft(6, {})])("accepts the schema %j in a case", (schema) => {
  expect(oracle.validateCase({ schema, instance: null })).toBeUndefined();
});

test("a stack overflow is a separate failure kind, independent of the stack frame", () => {
  expect(evaluateError({}, "Maximum call stack size exceeded")).toMatchObject({ failure: "stack-overflow", cause: "" });
});
