import { expect, test } from "vitest";
import { distributeItems, interleaveArrays } from "../../generators/interleave.ts";

test.each([0, 1, 2, 7, 100])("distributeItems keeps each of %i items once", (length) => {
  const items = [...Array(length).keys()];
  expect(distributeItems(items).sort((left, right) => left - right)).toEqual(items);
});

test("the first eight items from distributeItems cover every fifth of the array", () => {
  const first = distributeItems([...Array(100).keys()]).slice(0, 8);
  expect(new Set(first.map((item) => Math.floor(item / 20))).size).toBe(5);
});

test("interleaveArrays continues with the longer arrays", () => {
  expect(interleaveArrays([[1, 4, 6], [], [2], [3, 5]])).toEqual([1, 2, 3, 4, 5, 6]);
});
