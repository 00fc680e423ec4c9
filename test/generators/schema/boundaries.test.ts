import { describe, expect, test } from "vitest";
import { createSchemaGenerator } from "../../../generators/schema/generator.ts";
import { breaches } from "../../../oracles/json-schema/validate.ts";
import { Random } from "../../../src/core/random.ts";
import { schemaOf } from "../../../src/files/schema-file.ts";
import { generateCases, generateValues } from "./support.ts";

function findCaseByRule(schema, mode, rule) {
  const cases = generateCases(schema, mode, 200);
  expect(cases.map((testCase) => testCase.rule)).toContain(rule);
  return cases.find((testCase) => testCase.rule === rule).case;
}

const ORDER_SCHEMA = {
  type: "object",
  required: ["name", "lines"],
  additionalProperties: false,
  properties: {
    name: { type: "string", minLength: 2, maxLength: 5 },
    code: { type: "string", pattern: "^[A-F]{2,4}$" },
    day: { type: "string", format: "date" },
    size: { enum: ["small", "large", 0] },
    lines: {
      type: "array",
      minItems: 1,
      maxItems: 30,
      uniqueItems: true,
      items: { type: "integer", minimum: 0, maximum: 99 },
    },
  },
};

describe("numbers", () => {
  test.each([
    [{ type: "integer", minimum: 1.5, exclusiveMaximum: 9 }, [2, 8], [1, 9]],
    [{ type: "number", minimum: 0, maximum: 1 }, [0, 1], [-Number.MIN_VALUE, 1 + Number.EPSILON]],
    [{ type: "number", exclusiveMinimum: 1, exclusiveMaximum: 2 }, [1 + Number.EPSILON, 2 - Number.EPSILON], [1, 2]],
    [{ type: "number", multipleOf: 0.25, minimum: 0.1, maximum: 1 }, [0.25, 1], [0, 1.25]],
    // A value outside a bigint limit differs by the smallest amount that a validator using doubles can detect.
    [{ type: "integer", minimum: 0, maximum: 2n ** 63n - 1n }, [0, 2n ** 63n - 1n], [-1, 2 ** 63 + 2048]],
  ])(
    "are generated at the limits of %o and the minimum step outside them",
    (schema, expectedValid, expectedInvalid) => {
      const getBoundCases = (mode) => generateCases(schema, mode, 12).filter(({ rule }) => /imum [\d.]+$/.test(rule));

      expect(
        getBoundCases("boundary")
          .slice(0, 2)
          .map((testCase) => testCase.case),
      ).toEqual(expectedValid);
      expect(
        getBoundCases("invalid")
          .slice(0, 2)
          .map((testCase) => testCase.case),
      ).toEqual(expectedInvalid);
    },
  );

  test("are never strictly inside the range in boundary mode", () => {
    expect(new Set(generateValues({ type: "integer", minimum: 1, maximum: 100 }, "boundary"))).toEqual(
      new Set([1, 100]),
    );
  });
});

test("each invalid case violates only the rule in its label", () => {
  const node = schemaOf(ORDER_SCHEMA);
  for (const { case: value, rule } of generateCases(ORDER_SCHEMA, "invalid", 300)) {
    const keywords = breaches(node, value).map(({ keyword }) => keyword);

    expect(keywords, rule).toEqual([/^\S+ (\w+)/.exec(rule)[1]]);
  }
});

test.each([
  ["boundary", "#/name maxLength 5, astral characters", ({ name }) => name.length === 10],
  ["invalid", "#/name minLength 2, astral characters", ({ name }) => name.length === 2],
  ["boundary", "#/name maxLength 5, multi-byte characters", ({ name }) => Buffer.byteLength(name) >= 10],
  ["boundary", "#/name maxLength 5, lone surrogate", ({ name }) => !name.isWellFormed()],
  ["invalid", "#/code pattern, trailing newline", ({ code }) => /^[A-F]{2,4}\n$/.test(code)],
  ["invalid", "#/code pattern, changed letter case", ({ code }) => /^[A-F]{2,4}$/i.test(code)],
  ["invalid", "#/code pattern, [A-F]{2,4} 5 times", ({ code }) => /^[A-F]{5}$/.test(code)],
  ["invalid", "#/code pattern, a character next to [A-F]", ({ code }) => /[@G]/.test(code)],
  ["boundary", "#/day format date, 29 February of a leap century", ({ day }) => day.slice(0, 4) % 400 === 0],
  ["invalid", "#/day format date, 29 February of a common century", ({ day }) => day.endsWith("00-02-29")],
  ["invalid", "#/day format date, 31st of a short month", ({ day }) => /-(04|06|09|11)-31$/.test(day)],
  ["invalid", "#/size enum, falsy look-alike", ({ size }) => !size || Object.keys(size).length === 0],
  ["invalid", "#/lines/1 type integer, a fraction", ({ lines }) => lines[1] % 1 > 0 && lines[1] < 99],
  [
    "invalid",
    "#/lines uniqueItems, distant duplicates",
    ({ lines }) => lines.length >= 20 && lines[0] === lines.at(-1),
  ],
  ["invalid", "# additionalProperties, inherited name __proto__", (order) => Object.hasOwn(order, "__proto__")],
  ["invalid", '# required "name"', (order) => !("name" in order)],
])("the %s cases include %s", (mode, rule, isExpectedCase) => {
  expect(findCaseByRule(ORDER_SCHEMA, mode, rule)).toSatisfy(isExpectedCase);
});

test("a value outside one branch's limit is not labelled invalid if another branch accepts it", () => {
  const schema = {
    type: "integer",
    anyOf: [
      { minimum: 0, maximum: 5 },
      { minimum: 6, maximum: 9 },
    ],
  };
  const invalidCases = generateCases(schema, "invalid").filter(({ rule }) => rule.includes("imum"));

  expect(new Set(invalidCases.map((testCase) => testCase.case))).toEqual(new Set([-1, 10]));
});

test("not swaps the valid and invalid sides of a limit", () => {
  const schema = { type: "integer", not: { maximum: 5 } };

  expect(findCaseByRule(schema, "boundary", "#(not) maximum 5")).toBe(6);
  expect(findCaseByRule(schema, "invalid", "#(not) maximum 5")).toBe(5);
});

test("both sides of a condition's limit are valid", () => {
  const cases = generateCases({ type: "integer", if: { minimum: 18 }, then: { maximum: 60 } }, "boundary");

  expect(new Set(cases.filter(({ rule }) => rule.startsWith("#(if)")).map((testCase) => testCase.case))).toEqual(
    new Set([17, 18]),
  );
});

test("a recursive rule is visited at several depths", () => {
  const tree = { type: "object", properties: { size: { type: "integer", maximum: 3 }, next: { $ref: "#" } } };

  expect(findCaseByRule(tree, "invalid", "#/next/next/size maximum 3").next.next.size).toBe(4);
});

test("a limit implied by another rule still gets an invalid case", () => {
  expect(
    findCaseByRule({ type: "string", pattern: "^[a-z]{1,8}$", maxLength: 8 }, "invalid", "# maxLength 8"),
  ).toHaveLength(9);
});

test("single-case batches continue the schedule and cover every listed boundary", () => {
  const generator = createSchemaGenerator(schemaOf(ORDER_SCHEMA));
  const coveredCases = ["boundary", "invalid"].flatMap((mode) => {
    const count = generator.listBoundaries().filter(({ valid }) => valid === (mode === "boundary")).length;
    return Array.from({ length: count }, (_, firstIndex) =>
      generator.createBatch({ random: new Random(7), firstIndex, mode })(),
    );
  });

  expect(coveredCases.map(({ rule, valid }) => ({ rule, valid }))).toEqual(generator.listBoundaries());
});
