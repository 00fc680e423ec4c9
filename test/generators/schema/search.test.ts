/** Cases that search mode must generate although no schema rule requires them. */
import { describe, expect, test } from "vitest";
import { isValid } from "../../../oracles/json-schema/validate.ts";
import { schemaOf } from "../../../src/files/schema-file.ts";
import { generateValues } from "./support.ts";
import { createAjvValidator } from "./validators.ts";

const createObjectSchema = (properties) => ({
  type: "object",
  required: Object.keys(properties),
  additionalProperties: false,
  properties,
});
const createArraySchema = (items) => ({ type: "array", items });
const LARGE_INTEGER = { type: "integer", minimum: 1000, maximum: 1e9 };
const DATE_TIME = { type: "string", format: "date-time" };
const CODE = { type: "string", pattern: "^[A-Z]{6}$" };
const DATE = { type: "string", format: "date" };

const INTEGER_MAP = { type: "object", additionalProperties: LARGE_INTEGER };

const getDepth = (node) => (node.kind === "a" ? 1 + Math.max(0, ...node.children.map(getDepth)) : 0);
const createBranch = (kind) =>
  createObjectSchema({ kind: { const: kind }, children: createArraySchema({ $ref: "#" }) });

const EXPECTED_CASES = {
  "a total of two other fields": [
    createObjectSchema({ a: LARGE_INTEGER, b: LARGE_INTEGER, total: LARGE_INTEGER }),
    ({ a, b, total }) => a !== b && a + b === total,
  ],
  "a number just under a round one": [{ type: "number", minimum: 1, maximum: 90 }, (value) => value % 1 > 0.9999],
  "an interval that ends where the next starts": [
    createArraySchema(
      createObjectSchema({ start: DATE_TIME, minutes: { type: "integer", minimum: 100, maximum: 900 } }),
    ),
    ([first, next]) => next && Date.parse(next.start) - Date.parse(first.start) === first.minutes * 60_000,
  ],
  "one instant in two zones": [
    createObjectSchema({ from: DATE_TIME, to: DATE_TIME }),
    ({ from, to }) => from.slice(-6) !== to.slice(-6) && Date.parse(from) === Date.parse(to),
  ],
  "the day after another": [
    createObjectSchema({ from: DATE, to: DATE }),
    ({ from, to }) => Date.parse(to) - Date.parse(from) === 864e5,
  ],
  "a string that extends another, within a pattern": [
    createArraySchema({ type: "string", pattern: "^[a-f]{12}(/[0-9]{3})?$" }),
    ([first, second]) => first?.length === 12 && second?.startsWith(`${first}/`),
  ],
  "a run of one punctuation mark": [{ type: "string" }, (value) => /([!-/:-@[-`{-~])\1{4}/.test(value)],
  "a reference to a key of a map": [
    createObjectSchema({ byName: { type: "object", additionalProperties: { const: 0 } }, chosen: { type: "string" } }),
    ({ byName, chosen }) => chosen.length > 8 && Object.hasOwn(byName, chosen),
  ],
  "a long array of references to a short array": [
    createObjectSchema({
      ids: createArraySchema(CODE),
      links: createArraySchema(createObjectSchema({ from: CODE, to: CODE })),
    }),
    ({ ids, links }) =>
      links.filter(({ from, to }) => from !== to && ids.includes(from) && ids.includes(to)).length > 15,
  ],
  "a long array that repeats one enum value": [
    { ...createArraySchema({ enum: [..."abcdefgh"] }), minItems: 10 },
    (letters) => new Set(letters).size === 1,
  ],
  "two days of a month that a pattern names": [
    createObjectSchema({
      month: { type: "string", pattern: "^20[0-9]{2}-(0[1-9]|1[0-2])$" },
      note: CODE,
      from: DATE,
      to: DATE,
    }),
    ({ month, from, to }) => from !== to && from.startsWith(month) && to.startsWith(month),
  ],
  "an anniversary": [
    createObjectSchema({ born: DATE, today: DATE }),
    ({ born, today }) => born.slice(4) === today.slice(4) && Math.abs(born.slice(0, 4) - today.slice(0, 4) - 50) < 40,
  ],
  "versions that differ in their first number alone": [
    createArraySchema({ type: "string", pattern: "^[1-9][0-9]{0,5}\\.[0-9]{4}\\.[0-9]{4}$" }),
    ([first, second]) => second && first !== second && first.slice(-9) === second.slice(-9) && !/0000|9999/.test(first),
  ],
  "equal maps in two fields": [
    createObjectSchema({ requested: INTEGER_MAP, granted: INTEGER_MAP }),
    ({ requested, granted }) =>
      Object.keys(requested).length > 3 && JSON.stringify(requested) === JSON.stringify(granted),
  ],
  "the target of a prefixed reference": [
    createObjectSchema({ link: { type: "string", pattern: "^#[A-Z]{6}$" }, id: CODE }),
    ({ link, id }) => link === `#${id}` && new Set(id).size > 3,
  ],
  "a record whose strings are all empty": [
    createObjectSchema(Object.fromEntries([..."abcdefgh"].map((name) => [name, { type: "string" }]))),
    (fields) => Object.values(fields).every((value) => value === ""),
  ],
  "twelve levels of one branch": [{ oneOf: [..."abc"].map(createBranch) }, (node) => getDepth(node) >= 12],
};

describe.each(Object.entries(EXPECTED_CASES))("%s", (_, [schema, isExpectedCase]) => {
  test("is generated in search mode, and all cases are valid", () => {
    const values = generateValues(schema, undefined, 3000);
    const node = schemaOf(schema);

    expect(values.filter((value) => !isValid(node, value))).toEqual([]);
    expect(values.filter(isExpectedCase).length).toBeGreaterThan(0);
  });

  test("Ajv accepts every case of valid mode", () => {
    const validate = createAjvValidator(schema);

    expect(generateValues(schema, "valid", 500).filter((value) => !validate(value))).toEqual([]);
  });
});
