import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzDefinition, generateArguments } from "../support/custom-suite.ts";

const STRING = { type: "string" };
const INTEGER = { type: "integer" };
const PREFIX = "fleet-";
const CURRENCIES = new Set(["EUR", "USD"]);
const isSku = (text) => /^SKU-\d{4}$/.test(text);

test.each([
  ["a prefix in a closure", { schema: STRING, admissible: (code) => code.startsWith(PREFIX) }],
  [
    "a conjunction in a method",
    {
      schema: STRING,
      admissible(code) {
        return code.startsWith("a-") && code.endsWith("-z") && code.length === 12;
      },
    },
  ],
  [
    "a helper's pattern and a set",
    { parameters: [STRING, STRING], admissible: ([sku, currency]) => isSku(sku) && CURRENCIES.has(currency) },
  ],
  [
    "a sum",
    {
      schema: { type: "array", items: { type: "integer", minimum: 0, maximum: 1000 }, minItems: 3, maxItems: 6 },
      admissible: (shares) => shares.reduce((sum, share) => sum + share, 0) === 1000,
    },
  ],
  ["a linear relation", { parameters: [INTEGER, INTEGER], admissible: ([x, y]) => x > 5000 && y === 3 * x + 1 }],
  ["a member of an array", { schema: { type: "array", items: STRING }, admissible: (tags) => tags.includes("draft") }],
  ["an arbitrary's value", { arbitrary: fc.record({ to: fc.string() }), admissible: ({ to }) => to.includes("@@x") }],
])("generates varied cases for %s", (_, definition) => {
  const values = generateArguments(definition, 60);
  expect(values.filter((value) => !definition.admissible(value))).toEqual([]);
  expect(new Set(values.map((value) => JSON.stringify(value))).size).toBeGreaterThan(20);
});

test("a rule on the items of an array does not leave only empty arrays", () => {
  const schema = { type: "array", items: STRING, maxItems: 4 };
  const lists = generateArguments({ schema, admissible: (codes) => codes.every((code) => code.startsWith(PREFIX)) });
  expect(lists.filter((codes) => codes.length > 1).length).toBeGreaterThan(30);
});

test("a batch depends only on its request", () => {
  const definition = { schema: STRING, admissible: (code) => code.endsWith(".png") };
  expect(generateArguments(definition, 30)).toEqual(generateArguments(definition, 30));
});

test("a rule that nothing satisfies is a usage error", async () => {
  const definition = { schema: STRING, admissible: (code) => code.length < 0, subjects: { echo: (code) => code } };
  await expect(fuzzDefinition(definition)).rejects.toThrow("consecutive cases were not admissible");
});
