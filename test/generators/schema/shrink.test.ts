import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { shrink } from "../../../src/shrink.ts";

const ajv = new Ajv2020({ allErrors: true, strict: false, validateFormats: false, multipleOfPrecision: 9 });
const createStringSchema = (keywords) => ({ type: "string", ...keywords });
const createObjectSchema = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});

/**
 * Shrinks `start`, and returns the result with the keywords that Ajv reports as violated by any candidate. By default
 * every value fails.
 */
async function shrinkSchemaValue(schema, start, isFailingValue = (_) => true) {
  const validate = ajv.compile(schema);
  const violatedRules = new Set();
  const getSignature = (value) => {
    violatedRules.add(validate(value) ? "none" : validate.errors.map((error) => error.keyword).join());
    return isFailingValue(value) ? "fails" : undefined;
  };
  const { smallest } = await shrink(start, getSignature, { schema });
  return { smallest, violatedRules: [...violatedRules] };
}

const shape = {
  oneOf: [
    createObjectSchema({
      kind: { const: "box" },
      sides: { type: "array", minItems: 3, items: { type: "integer", minimum: 5 } },
    }),
    createObjectSchema({ kind: { const: "dot" }, size: { type: "integer", minimum: 2 } }),
  ],
};

test.each([
  ["a minimum", { type: "integer", minimum: 1234 }, 98765, 1234],
  ["a negative range", { type: "integer", exclusiveMaximum: -17 }, -5000, -18],
  ["a narrow range", { type: "number", exclusiveMinimum: 0.25, maximum: 0.29 }, 0.28731, 0.26],
  ["a decimal step", { type: "number", minimum: 0.2, maximum: 0.9, multipleOf: 0.07 }, 0.84, 0.7],
  ["a large step", { type: "integer", minimum: 5000, multipleOf: 977 }, 977 * 4321, 5862],
  [
    "a length with a pattern",
    createStringSchema({ minLength: 6, pattern: "^[G-Z]{2}-[5-9]+$" }),
    "XY-987659876",
    "GG-555",
  ],
  ["alternatives", createStringSchema({ pattern: "^(?:release-\\d+|dev)$" }), "release-77", "dev"],
  ["a look-ahead", createStringSchema({ minLength: 4, pattern: "^(?=.*\\d)[k-z\\d]+$" }), "zzyy9xx", "kkk0"],
  ["a format", createStringSchema({ format: "date-time" }), "2024-02-29T13:14:15.678+05:30", "0001-01-01T00:00:00Z"],
  ["enum members in order", { enum: ["warning", "error", "ok"] }, "ok", "warning"],
  [
    "unique items",
    { type: "array", minItems: 3, uniqueItems: true, items: { type: "integer", minimum: 7 } },
    [90, 80, 70, 60],
    [7, 8, 9],
  ],
  [
    "required keys",
    createObjectSchema({ id: createStringSchema({ minLength: 2 }), note: createStringSchema({}) }, ["id"]),
    { note: "x", id: "k9-z" },
    { id: "aa" },
  ],
  ["another branch", shape, { kind: "box", sides: [9, 8, 7, 6] }, { kind: "dot", size: 2 }],
  [
    "a nullable record",
    { anyOf: [createObjectSchema({ a: createStringSchema({}) }), { type: "null" }] },
    { a: "b" },
    null,
  ],
  [
    "a recursive schema",
    createObjectSchema({ n: { type: "integer", minimum: 3 }, next: { $ref: "#" } }, ["n"]),
    { n: 9, next: { n: 8 } },
    { n: 3 },
  ],
])("a valid value remains valid and reaches the minimum under %s", async (_, schema, start, smallest) => {
  expect(await shrinkSchemaValue(schema, start)).toEqual({ smallest, violatedRules: ["none"] });
});

test("stops at the first enum member and the first multiple that fail", async () => {
  const schema = createObjectSchema({
    level: { enum: ["debug", "warning", "error", "off"] },
    bytes: { type: "integer", multipleOf: 977 },
  });
  const isFailingValue = ({ level, bytes }) => level !== "debug" && bytes > 100_000;

  const { smallest } = await shrinkSchemaValue(schema, { level: "off", bytes: 977 * 4321 }, isFailingValue);

  expect(smallest).toEqual({ level: "warning", bytes: 977 * 103 });
});

const user = createObjectSchema({
  name: createStringSchema({ minLength: 1, maxLength: 3 }),
  age: { type: "integer", minimum: 18, maximum: 120 },
});

test.each([
  ["maxLength", user, { name: "Bartholomew", age: 44 }, { name: "aaaa", age: 18 }],
  ["maximum", user, { name: "Bo", age: 4400 }, { name: "a", age: 121 }],
  ["required", user, { age: 44, other: 1 }, { age: 18 }],
  ["uniqueItems", { type: "array", uniqueItems: true, items: { type: "integer", minimum: 5 } }, [9, 70, 8, 70], [5, 5]],
  ["maxLength,type,anyOf", { anyOf: [createStringSchema({ maxLength: 3 }), { type: "null" }] }, "too long", "aaaa"],
])("an invalid value continues to violate %s and no other rule", async (rule, schema, start, smallest) => {
  expect(await shrinkSchemaValue(schema, start)).toEqual({ smallest, violatedRules: [rule] });
});

test("an array with a large minItems reaches minimal items in few evaluations", async () => {
  const schema = {
    type: "array",
    minItems: 900,
    items: createObjectSchema({ id: createStringSchema({ pattern: "^u\\d+$" }), level: { enum: ["low", "up"] } }),
  };
  const start = Array.from({ length: 1000 }, (_, index) => ({ id: `u${index}`, level: "up" }));

  const { smallest, evaluations } = await shrink(start, () => "fails", { schema, evaluationsMax: 20 });

  expect(smallest).toEqual(Array(900).fill({ id: "u0", level: "low" }));
  expect(evaluations).toBeLessThan(20);
});

test("an invalid node nested in a recursive anyOf is hoisted to the root", async () => {
  const schema = {
    anyOf: [
      { type: "integer", maximum: 9 },
      { type: "array", items: { $ref: "#" } },
    ],
  };

  expect((await shrink([1, [2, [[55], 3]]], () => "fails", { schema })).smallest).toBe(10);
});

test("dates with a required interval are shifted together", async () => {
  const dateTime = { type: "string", format: "date-time" };
  const isAnHourApart = ([from, to]) => (Date.parse(to) - Date.parse(from) === 3_600_000 ? "hour" : undefined);

  const { smallest } = await shrink(["2052-10-31T23:30:00-03:30", "2052-11-01T04:00:00Z"], isAnHourApart, {
    schema: { type: "array", items: dateTime },
  });

  expect(smallest).toEqual(["0001-01-01T00:00:00Z", "0001-01-01T01:00:00Z"]);
});

test("two case variants of one address shrink together", async () => {
  const hasRepeatedValue = (addresses) =>
    new Set(addresses.map((address) => address.toLowerCase())).size < addresses.length ? "twice" : undefined;

  const { smallest } = await shrink(["b.f@n-2V.org", "b.F@N-2V.ORG"], hasRepeatedValue, {
    schema: { type: "array", items: { type: "string", format: "email" } },
  });

  expect(smallest).toEqual(["a@a.a", "a@a.a"]);
});

test("an enum member shared by two fields becomes the first member in both", async () => {
  const action = { enum: ["read", "write", "delete"] };
  const schema = { properties: { allowed: action, asked: action }, required: ["allowed", "asked"], type: "object" };
  const isAllowedValue = ({ allowed, asked }) => (allowed === asked ? "bug" : undefined);
  const { smallest } = await shrink({ allowed: "delete", asked: "delete" }, isAllowedValue, { schema });
  expect(smallest).toEqual({ allowed: "read", asked: "read" });
});

test.each([
  ["must be uppercase", "^[A-Z]+$", "XP", "A"],
  ["equals a constant by coincidence", "^[a-z]+$", "deny", "a"],
])("a key that two maps must share shrinks although it %s", async (_, pattern, key, minimalKey) => {
  const map = { type: "object", propertyNames: { pattern }, additionalProperties: { const: 0 } };
  const properties = { effect: { const: "deny" }, expected: map, actual: map };
  const schema = { type: "object", properties, required: Object.keys(properties) };
  const hasSharedKey = ({ expected, actual }) =>
    Object.keys(expected).some((name) => name in actual) ? "bug" : undefined;
  const { smallest } = await shrink({ effect: "deny", expected: { [key]: 0 }, actual: { [key]: 0 } }, hasSharedKey, {
    schema,
  });
  expect(smallest).toEqual({ effect: "deny", expected: { [minimalKey]: 0 }, actual: { [minimalKey]: 0 } });
});

test.each([
  ["two patterns", { type: "string", allOf: [{ pattern: "^\\d+[k-z]$" }, { pattern: "^.{2}7" }] }, "997999z", "007k"],
  ["a negated pattern", { type: "string", pattern: "^(ab|cd|ef)-(x|yz)$", not: { pattern: "^a" } }, "ef-yz", "cd-x"],
  ["a length that the pattern skips", { type: "string", minLength: 4, pattern: "^(kkk|xyz)+$" }, "xyzxyzxyz", "kkkkkk"],
])("a string reaches the minimum under %s", async (_, schema, start, smallest) => {
  expect(await shrinkSchemaValue(schema, start)).toEqual({ smallest, violatedRules: ["none"] });
});
