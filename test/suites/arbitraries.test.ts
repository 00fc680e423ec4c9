import * as fc from "fast-check";
import { expect, test } from "vitest";
import { countNodes } from "../../src/core/json.ts";
import { validateVector } from "../../src/evaluators/vectors/vector-rules.ts";
import {
  evaluateCase,
  eventArbitrary,
  numericsRequestArbitrary,
  predicateCaseArbitrary,
  SEP41_PROFILE,
  validateEvent,
  validateRequest,
  vectorArbitrary,
} from "../../src/index.ts";
import { MINIMAL_EVENT } from "../../src/suites/events/shrink.ts";

/** Returns the shrunk counterexample of `isFailing`, and asserts `isMember` of every value that the property receives. */
async function findCounterexample(arbitrary, isMember, isFailing) {
  let counterexample: unknown;
  const nonMembers = [];
  const property = fc.property(fc.record({ value: arbitrary, retries: fc.nat() }), (composed) => {
    if (!isMember(composed.value)) nonMembers.push(composed.value);
    if (!isFailing(composed.value)) return true;
    counterexample = composed;
    return false;
  });
  await expect(fc.assert(property, { seed: 1, numRuns: 500 })).rejects.toThrow("Property failed");
  expect(nonMembers).toEqual([]);
  expect(counterexample.retries).toBe(0);
  return counterexample.value;
}

test("a numerics request shrinks to the smallest failing matrix, and stays valid", async () => {
  const { inputs } = await findCounterexample(
    numericsRequestArbitrary(),
    validateRequest,
    ({ inputs }) => inputs.matrix.length > 2,
  );
  expect(inputs.matrix).toHaveLength(3);
  expect(inputs.matrix.flat().every((entry) => entry === 0 || entry === 1)).toBe(true);
});

test.each(["valid", "invalid"])("an event of the mode %s keeps that mode while it shrinks", async (mode) => {
  const event = await findCounterexample(
    eventArbitrary({ mode }),
    (value) => validateEvent(value) === (mode === "valid"),
    (value) => typeof value === "object",
  );
  expect(countNodes(event)).toBeLessThanOrEqual(countNodes(MINIMAL_EVENT) + (mode === "valid" ? 0 : 1));
});

test("a predicate case shrinks to one operator", async () => {
  const { predicate } = await findCounterexample(
    predicateCaseArbitrary(),
    (value) => evaluateCase(value) !== undefined,
    ({ predicate }) => JSON.stringify(predicate).includes('"not"'),
  );
  expect(JSON.stringify(predicate).match(/"kind"/g).length).toBeLessThanOrEqual(4);
});

test("a vector shrinks by its scenario, and stays valid for SEP-41", async () => {
  const vector = await findCounterexample(
    vectorArbitrary(),
    (value) => validateVector(value, SEP41_PROFILE) === undefined,
    ({ method, inputs, expected }) =>
      method === "burn" && expected.outcome === "success" && BigInt(inputs.amount.value) > 6n,
  );
  // A balance of exactly 7 would suggest that the failure needs the whole balance.
  expect([vector.inputs.amount.value, Object.values(vector.fixtures.balances)]).toEqual(["7", ["8"]]);
});
