import { describe, expect, test } from "vitest";
import { createSchemaGenerator } from "../../../generators/schema/generator.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";
import { UsageError } from "../../../src/core/errors.ts";
import { Random } from "../../../src/core/random.ts";
import { schemaOf } from "../../../src/files/schema-file.ts";
import { HARD_SCHEMAS } from "./hard-schemas.ts";
import { generateRandomSchema, generateRandomValue } from "./random-schemas.ts";
import { generateCases, generateNodeCases, generateValues } from "./support.ts";
import { createAjvValidator } from "./validators.ts";

const toDistinctJson = (values) => new Set(values.map((value) => JSON.stringify(value)));

describe("valid values", () => {
  test.each(Object.entries(HARD_SCHEMAS))("are generated for: %s", (_name, schema) => {
    const node = schemaOf(schema);

    expect(generateValues(schema, "valid", 10).filter((value) => !isValid(node, value))).toEqual([]);
  });

  test("cover every optional property and every branch", () => {
    const createBranch = (kind) => ({
      type: "object",
      required: ["kind"],
      properties: { kind: { const: kind }, [`${kind}Note`]: { type: "null" } },
      additionalProperties: false,
    });
    const distinctValues = toDistinctJson(generateValues({ oneOf: ["a", "b", "c"].map(createBranch) }, "valid"));

    expect([...distinctValues].sort()).toEqual(
      ["a", "b", "c"].flatMap((kind) => [`{"kind":"${kind}","${kind}Note":null}`, `{"kind":"${kind}"}`]),
    );
  });

  test("satisfy each of 80 conditions", () => {
    const kinds = new Set(generateValues(HARD_SCHEMAS["many conditions"], "valid", 2000).map(({ kind }) => kind));

    expect(kinds.size).toBe(80);
  });

  test.each(["cents", "inherited names", "common multiple"])(
    "avoid values that Ajv validates incorrectly: %s",
    (name) => {
      const validateValue = createAjvValidator(HARD_SCHEMAS[name]);
      const values = [
        ...generateValues(HARD_SCHEMAS[name], "valid"),
        ...generateValues(HARD_SCHEMAS[name], "boundary"),
      ];

      expect(values.filter((value) => !validateValue(value))).toEqual([]);
    },
  );

  test("have lengths across the full declared range", () => {
    const strings = generateValues({ type: "string", maxLength: 1999 }, "valid", 200);

    expect(new Set(strings.map((value) => Math.floor([...value].length / 500))).size).toBe(4);
  });

  test("share no references, so a subject can mutate its input", () => {
    const [first, second] = generateValues({ const: { list: [1] } }, "valid", 2);
    first.list.push(2);

    expect(second).toEqual({ list: [1] });
  });

  test("keep a required __proto__ as an own key", () => {
    const schema = JSON.parse(
      '{"type":"object","required":["__proto__"],"additionalProperties":{"const":1},"maxProperties":1}',
    );

    expect([...toDistinctJson(generateValues(schema, "valid", 5))]).toEqual(['{"__proto__":1}']);
  });
});

test("search mode generates common edge cases", () => {
  const arrays = generateValues({ type: "array", items: { type: ["number", "string"] } }, undefined, 3000);
  const items = arrays.flat();

  expect(arrays.some(({ length }) => length === 0)).toBe(true);
  expect(arrays.some(({ length }) => length > 100)).toBe(true);
  expect(arrays.some((array) => array.length > 2 && new Set(array).size === 1)).toBe(true);
  const isAscendingArray = (array) =>
    new Set(array).size > 9 && array.every((item, index) => !(item < array[index - 1]));
  expect(generateValues({ type: "array", items: { type: "number" } }, undefined, 4000).some(isAscendingArray)).toBe(
    true,
  );
  for (const edgeValue of [-0, 2 ** 31, 2 ** 53, 0.1 + 0.2, Number.MAX_VALUE, "", "__proto__", "\ud800", "😀"]) {
    expect(
      items.some((item) => Object.is(item, edgeValue)),
      String(edgeValue),
    ).toBe(true);
  }
});

test("on random schemas, every label is correct and no satisfiable schema is rejected", () => {
  for (let seed = 0; seed < 120; seed++) {
    const random = new Random(seed);
    const schema = generateRandomSchema(random);
    const node = schemaOf(schema);
    const sampleResults = Array.from({ length: 100 }, () => isValid(node, generateRandomValue(random)));
    const modes = [
      ...(sampleResults.includes(true) ? ["valid", undefined] : []),
      ...(sampleResults.includes(false) ? ["invalid"] : []),
    ];
    const mislabelledCases = modes
      .flatMap((mode) => generateNodeCases(node, mode, 16))
      .filter((testCase) => isValid(node, testCase.case) !== testCase.valid);

    expect(mislabelledCases, JSON.stringify(schema)).toEqual([]);
  }
});

test("a batch does not depend on the batches before it", () => {
  const schemaNames = [
    "closed by branches",
    "overlapping patternProperties",
    "recursion by minProperties",
    "password",
    "counted matches",
  ];
  const schema = {
    type: "object",
    properties: Object.fromEntries(schemaNames.map((name) => [name, HARD_SCHEMAS[name]])),
  };
  const generateBatch = (generator, mode, index) =>
    Array.from({ length: 15 }, generator.createBatch({ random: new Random(index), firstIndex: 15 * index, mode }));
  const reusedGenerator = createSchemaGenerator(schemaOf(schema));
  const modes = ["valid", undefined, "boundary", "invalid"];
  for (const mode of modes) for (const index of [5, 0]) generateBatch(reusedGenerator, mode, index);

  for (const mode of modes)
    expect(generateBatch(createSchemaGenerator(schemaOf(schema)), mode, 2)).toEqual(
      generateBatch(reusedGenerator, mode, 2),
    );
});

describe("an error reports the schema location and the cause", () => {
  const createWrapperObject = (inner) => ({
    type: "object",
    required: ["a"],
    properties: { a: inner, b: { type: "null" } },
  });

  test.each([
    [false, "schema#: cannot generate a value, because the schema is false."],
    [
      createWrapperObject({ type: "integer", minimum: 1.2, maximum: 1.8, title: "x" }),
      "#/properties/a: found no value that satisfies all of type, minimum, maximum.",
    ],
    [
      createWrapperObject({ type: "string", pattern: "^(ab)+$", minLength: 3, maxLength: 3 }),
      "type, minLength, maxLength, pattern.",
    ],
    [createWrapperObject({ $ref: "#" }), "the schema requires infinite recursion"],
    [
      { type: "array", items: { type: "boolean" }, minItems: 3, uniqueItems: true },
      "type, minItems, items, uniqueItems.",
    ],
    [{ oneOf: [{ type: "string" }, { type: "string" }] }, "found no value that satisfies oneOf."],
    [{ type: "array", minItems: 1e9 }, "schema#: minItems 1000000000 exceeds the limit of 100000."],
  ])("for %j", (schema, message) => {
    expect(() => generateCases(schema, "valid")).toThrow(UsageError);
    expect(() => generateCases(schema, "valid")).toThrow(message);
  });

  test("for a mode that has no cases", () => {
    expect(() => generateCases({}, "invalid")).toThrow("schema#: no invalid cases");
    expect(() => generateCases({}, "boundary")).toThrow("schema#: no boundary cases");
  });
});
