import { describe, expect, test } from "vitest";
import { compileSchema } from "../../../oracles/json-schema/compile.ts";
import { breaches, isValid } from "../../../oracles/json-schema/validate.ts";
import { toPointer } from "../../../src/core/json.ts";

const BIG = 10n ** 23n;
const createRange = (length) => Array.from({ length }, (_, index) => index);
const INTEGER = { type: "integer" };
const A = { properties: { a: INTEGER } };
const B = { properties: { b: INTEGER } };
const forbidUnevaluatedProperties = (schema) => ({ ...schema, unevaluatedProperties: false });
const forbidUnevaluatedItems = (schema) => ({ ...schema, unevaluatedItems: false });

/** Each row has a keyword, a schema, valid instances, and instances that violate only that keyword. */
const RULES = [
  ["type", { type: "null" }, [null], [false, 0, "", {}]],
  ["type", { type: "boolean" }, [true, false], [0, "true", null]],
  ["type", { type: "integer" }, [1, -0, 1e21, BIG], [1.5, "1", true]],
  ["type", { type: "number" }, [1.5, BIG], ["1", null]],
  ["type", { type: "array" }, [[]], [{}, ""]],
  ["type", { type: ["object", "string"] }, [{}, ""], [[], null]],
  ["const", { const: null }, [null], [false, 0, {}, []]],
  ["const", { const: 0 }, [0, -0], [false, "0", [0], null, 1, -1]],
  ["const", { const: BIG }, [BIG, 1e23], [BIG + 1n, BIG - 1n, 1e22, String(BIG)]],
  ["const", { const: ["a", [2]] }, [["a", [2]]], [["a"], ["a", [3]], ["a", [2], 3], { 0: "a", 1: [2], length: 2 }]],
  [
    "const",
    { const: { a: 1, b: [] } },
    [{ b: [], a: 1 }],
    [{ a: 1 }, { a: 1, c: [] }, { a: 1, b: {} }, { a: 1, b: [], c: 1 }],
  ],
  ["const", { const: {} }, [{}], [[], null, 1]],
  ["const", { const: { ["__proto__"]: {} } }, [{ ["__proto__"]: {} }], [{ a: {} }]],
  ["enum", { enum: [1, "a", {}] }, [1, "a", {}], [true, "A", []]],
  ["minimum", { minimum: 1 }, [1, BIG, "0", null], [0.999, -BIG]],
  ["minimum", { minimum: BIG }, [1e23, BIG], [BIG - 1n, 0.5]],
  ["maximum", { maximum: 1e23 }, [BIG, -1.5], [BIG + 1n]],
  ["maximum", { maximum: 0 }, [0, -1], [5e-324]],
  ["exclusiveMinimum", { exclusiveMinimum: 0 }, [5e-324], [0, -0, -1]],
  ["exclusiveMaximum", { exclusiveMaximum: 2 }, [1.9], [2, 3]],
  ["multipleOf", { multipleOf: 0.01 }, [0.07, -19.99, 0, 1e308, BIG], [0.075, 1e-8]],
  ["multipleOf", { multipleOf: 3 }, [9, -3, 3e300, 3n * BIG], [10, 1.5, 1e300, BIG]],
  ["multipleOf", { multipleOf: 1e22 }, [BIG, 1e23], [1]],
  ["minLength", { minLength: 2 }, ["ab", "\uD800\uD800", "\uFFFFa", 1], ["a", "😀"]],
  ["maxLength", { maxLength: 1 }, ["😀", ""], ["ab", "e\u0301"]],
  ["pattern", { pattern: "^.$" }, ["😀", 12], ["a\n", ""]],
  ["pattern", { pattern: "\\_" }, ["a_b"], ["a"]],
  ["format", { format: "date" }, ["2020-02-29", 1], ["2021-02-29"]],
  ["minItems", { minItems: 1 }, [[0], {}, ""], [[]]],
  ["maxItems", { maxItems: 1 }, [[0], "ab"], [[0, 0]]],
  [
    "uniqueItems",
    { uniqueItems: true },
    [[1, true, "1", [1]], [0]],
    [
      [0, -0],
      [1, 2, 1],
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
  ],
  [
    "uniqueItems",
    { uniqueItems: true },
    [
      [
        ...createRange(20),
        "1",
        [1],
        [2],
        { a: 1 },
        { a: 2 },
        { b: 1 },
        1.5,
        0.15,
        15.5,
        [],
        {},
        null,
        "null",
        BIG,
        BIG + 1n,
      ],
    ],
    [
      [...createRange(20), -0],
      [...createRange(20), BIG, 1e23],
      [...createRange(20), [{ a: 1, b: 2 }], [{ b: 2, a: 1 }]],
    ],
  ],
  ["type", { uniqueItems: false, items: INTEGER }, [[], [1, 1]], [[1, "a"]]],
  ["prefixItems", { prefixItems: [true, false] }, [[1]], [[1, 2]]],
  ["items", { prefixItems: [INTEGER], items: false }, [[1]], [[1, 2]]],
  ["contains", { contains: INTEGER }, [["a", 1], [1, 2], {}], [[], ["a"]]],
  ["minContains", { contains: INTEGER, minContains: 2 }, [[1, "a", 1]], [[1, "a"]]],
  ["maxContains", { contains: INTEGER, minContains: 0, maxContains: 1 }, [[], [1, "a"]], [[1, 1]]],
  ["minProperties", { minProperties: 1 }, [{ a: 1 }, []], [{}]],
  ["maxProperties", { maxProperties: 1 }, [{ a: 1 }, [1, 2]], [{ a: 1, b: 1 }]],
  ["required", { required: ["a", "toString", "a"] }, [{ a: null, toString: 0 }, [], null], [{ a: 1 }, { toString: 0 }]],
  ["properties", { properties: { constructor: false } }, [{}, { a: 1 }], [{ constructor: 1 }]],
  ["patternProperties", { patternProperties: { "^a": true, b$: false } }, [{ a: 1, c: 1 }], [{ ab: 1 }]],
  [
    "additionalProperties",
    { ...A, patternProperties: { "^x": true }, additionalProperties: false },
    [{ a: 1, xy: 1 }],
    [{ b: 1 }],
  ],
  ["propertyNames", { propertyNames: { maxLength: 1 } }, [{ a: "long" }], [{ ab: 1 }]],
  ["dependentRequired", { dependentRequired: { a: ["b"] } }, [{}, { b: 1 }, { a: 1, b: 1 }], [{ a: 1 }]],
  ["type", { dependentSchemas: { a: B } }, [{ b: "" }, { a: 1, b: 1 }], [{ a: 1, b: "" }]],
  ["false", { allOf: [true, false] }, [], [1, {}]],
  ["type", { $ref: "#/$defs/i", $defs: { i: INTEGER } }, [1], ["a"]],
  ["anyOf", { anyOf: [INTEGER, { minimum: 2 }] }, [1, 2, 2.5], [1.5]],
  ["oneOf", { oneOf: [INTEGER, { minimum: 2 }, { const: 3 }] }, [1, 2.5], [1.5, 2, 3]],
  ["not", { not: INTEGER }, [1.5], [1]],
  ["minimum", { if: INTEGER, then: { minimum: 5 }, else: { minimum: 2 } }, [5, 2.5], [4, 1.5]],
  ["type", { ...INTEGER, then: false, else: false, minContains: 1, format: "unheard-of" }, [1], [[]]],
  [
    "unevaluatedProperties",
    forbidUnevaluatedProperties({ ...A, patternProperties: { "^x": true } }),
    [{ a: 1, x: 1 }, [1]],
    [{ b: 1 }],
  ],
  [
    "unevaluatedProperties",
    forbidUnevaluatedProperties({ allOf: [A], $ref: "#/$defs/b", $defs: { b: B } }),
    [{ a: 1, b: 1 }],
    [{ c: 1 }],
  ],
  ["unevaluatedProperties", forbidUnevaluatedProperties({ anyOf: [A, B] }), [{ a: 1, b: 1 }], [{ a: 1, b: "" }]],
  [
    "unevaluatedProperties",
    forbidUnevaluatedProperties({ oneOf: [{ ...A, minProperties: 9 }, B] }),
    [{ b: 1 }],
    [{ a: 1 }],
  ],
  [
    "unevaluatedProperties",
    forbidUnevaluatedProperties({ if: { ...A, not: { required: ["b"] } }, else: B }),
    [{ a: 1 }, { b: 1 }],
    [{ a: 1, b: 1 }],
  ],
  [
    "unevaluatedProperties",
    forbidUnevaluatedProperties({ ...A, dependentSchemas: { a: B } }),
    [{ a: 1, b: 1 }],
    [{ b: 1 }],
  ],
  ["unevaluatedProperties", forbidUnevaluatedProperties({ not: { not: A } }), [{}], [{ a: 1 }]],
  [
    "unevaluatedProperties",
    { ...A, allOf: [forbidUnevaluatedProperties({})], unevaluatedProperties: true },
    [{}],
    [{ a: 1 }],
  ],
  ["type", forbidUnevaluatedProperties({ allOf: [{ unevaluatedProperties: INTEGER }] }), [{ a: 1 }], [{ a: "" }]],
  ["type", forbidUnevaluatedProperties({ additionalProperties: INTEGER }), [{ a: 1 }], [{ a: "" }]],
  ["unevaluatedItems", forbidUnevaluatedItems({ allOf: [{ prefixItems: [true] }] }), [[1], { a: 1 }], [[1, 2]]],
  ["contains", { contains: { not: INTEGER } }, [["a"]], [[1]]],
  ["unevaluatedItems", forbidUnevaluatedItems({ contains: INTEGER }), [[1, 2]], [["a", 1]]],
  [
    "unevaluatedItems",
    forbidUnevaluatedItems({ $schema: "https://json-schema.org/draft/2019-09/schema", contains: true }),
    [],
    [[1]],
  ],
];

describe.each(RULES)("%s in %o", (keyword, schema, valid, invalid) => {
  test("accepts valid instances and reports the keyword for invalid ones", () => {
    const node = compileSchema(schema);
    const validateInstance = (instance) => [
      isValid(node, instance),
      breaches(node, instance).map((error) => error.keyword),
    ];
    expect(valid.map(validateInstance)).toEqual(valid.map(() => [true, []]));
    expect(invalid.map(validateInstance)).toEqual(invalid.map(() => [false, [keyword]]));
  });
});

test("reports every violation with its schema location and instance path", () => {
  const schema = {
    required: ["x", "y"],
    propertyNames: { maxLength: 3 },
    properties: { "a/b": { items: { $ref: "#/$defs/small" }, maxItems: 1 } },
    additionalProperties: false,
    $defs: { small: { type: "integer", maximum: 1 } },
  };

  const errors = breaches(compileSchema(schema, { name: "s.json" }), { "a/b": [0, 1.5], long: 1 });

  expect(errors.map(({ keyword, location, path, missing }) => [keyword, location, toPointer(path), missing])).toEqual([
    ["required", "s.json#", "", "x"],
    ["required", "s.json#", "", "y"],
    ["maxItems", "s.json#/properties/a~1b", "/a~1b", undefined],
    ["type", "s.json#/$defs/small", "/a~1b/1", undefined],
    ["maximum", "s.json#/$defs/small", "/a~1b/1", undefined],
    ["propertyNames", "s.json#", "/long", undefined],
    ["additionalProperties", "s.json#", "/long", undefined],
  ]);
});

test("validates a value at the maximum file depth, and throws a descriptive error for a much deeper one", () => {
  const node = compileSchema({ anyOf: [INTEGER, { type: "array", items: { $ref: "#" } }] });
  const createNestedArray = (depth) => createRange(depth).reduce((inner) => [inner], 1);
  expect(breaches(node, createNestedArray(500))).toEqual([]);
  expect(() => isValid(node, createNestedArray(50_000))).toThrow("schema#: the value is nested too deeply");
});
