import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fromSchema } from "../../../generators/schema/index.ts";
import { createAjvValidator } from "./validators.ts";

const ORDER_SCHEMA = {
  type: "object",
  required: ["id", "amounts"],
  properties: {
    id: { type: "string", pattern: "^[a-c]{2,5}$" },
    amounts: { type: "array", minItems: 1, items: { type: "integer", minimum: 3, maximum: 900 } },
    note: { type: "string" },
  },
};

/** Asserts that `property` fails, and returns the shrunk counterexample. */
async function findCounterexample(property, parameters) {
  let counterexample = null;
  const recordCounterexample = () => ({
    onAllRunsComplete: (runDetails) => {
      counterexample = runDetails.counterexample;
    },
  });
  await expect(fc.assert(property, { ...parameters, plugins: [recordCounterexample] })).rejects.toThrow();
  return counterexample;
}

test("a failing value shrinks to the smallest one that is still valid", async () => {
  const property = fc.property(fromSchema(ORDER_SCHEMA), (order) => order.amounts.every((amount) => amount < 256));

  expect(await findCounterexample(property, { seed: 1 })).toEqual([{ id: "aa", amounts: [256] }]);
});

test("an invalid value still violates the same rule after shrinking", async () => {
  const isOversizedValue = (order) => Array.isArray(order?.amounts) && order.amounts.some((amount) => amount === 901);
  const property = fc.property(fromSchema(ORDER_SCHEMA, { mode: "invalid" }), (order) => !isOversizedValue(order));

  expect(await findCounterexample(property, { seed: 1, numRuns: 1000 })).toEqual([{ id: "aa", amounts: [901] }]);
});

test("an external value is shrinkable only if its validity matches the mode", () => {
  const externalValue = { id: "abc", amounts: [5, 700], note: "x" };

  expect(fromSchema(ORDER_SCHEMA).canShrinkWithoutContext(externalValue)).toBe(true);
  expect(fromSchema(ORDER_SCHEMA).canShrinkWithoutContext({})).toBe(false);
  expect(fromSchema(ORDER_SCHEMA, { mode: "invalid" }).canShrinkWithoutContext(externalValue)).toBe(false);
});

test("shrinking terminates for a pattern with catastrophic backtracking", async () => {
  const digits = fromSchema({ type: "string", pattern: "^([0-9]+,?)+$", minLength: 60 });

  expect(
    await findCounterexample(
      fc.property(digits, () => false),
      { seed: 1 },
    ),
  ).toEqual(["0".repeat(60)]);
});

test.each([
  ["date-time", "0001-01-01T00:00:00Z"],
  ["email", "a@a.a"],
  ["uri", "a:a"],
])("a %s shrinks only through strings that Ajv accepts", async (format, minimalValue) => {
  const schema = { type: "string", format };
  const testedValues = [];
  const property = fc.property(fromSchema(schema), (value) => testedValues.push(value) < 0);
  const validateValue = createAjvValidator(schema);

  expect(await findCounterexample(property, { seed: 1 })).toEqual([minimalValue]);
  expect(testedValues.filter((value) => !validateValue(value))).toEqual([]);
});

test("fromSchema throws immediately for an unsatisfiable schema", () => {
  expect(() => fromSchema({ type: "integer", minimum: 2, maximum: 1 })).toThrow(
    /type, minimum, maximum|minimum, maximum/,
  );
});
