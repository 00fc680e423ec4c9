import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "../../src/core/json-text.ts";
import { minimizeValue } from "../../src/shrink/minimize.ts";
import { compareTrees } from "../../src/shrink/order.ts";
import { deferPassUntilAfterDeletion } from "../../src/shrink/search.ts";
import { buildTree } from "../../src/shrink/tree.ts";

const getConstantSignature = () => "fails";
const isSimplerTree = (left, right) => compareTrees(buildTree(left), buildTree(right)) < 0;

function freezeValue(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(freezeValue);
  return value;
}

test("orders values from simplest to most complex", () => {
  const ascending = [
    0,
    null,
    false,
    true,
    -0,
    1,
    -1,
    2,
    -2,
    1e15,
    10n ** 30n,
    "a",
    "A",
    0.1,
    1e-200,
    0.25,
    [0],
    [1],
    [0, 0],
  ];

  for (const [index, value] of ascending.entries()) {
    expect(ascending.map((other) => isSimplerTree(other, value))).toEqual(
      ascending.map((_, otherIndex) => otherIndex < index),
    );
  }
});

test("each candidate is new, admissible and simpler than the best value, and no input is mutated", async () => {
  const starts = await fc.sample(fc.array(fc.jsonValue({ stringUnit: "binary" }), { minLength: 3 }), {
    seed: 1,
    numRuns: 60,
  });
  for (const start of starts) {
    const seen = new Set();
    const violations = [];
    let best: unknown = freezeValue(start);
    const getSignature = (value) => {
      const text = stringifyJson(freezeValue(value));
      if (seen.has(text) || !Array.isArray(value) || (seen.size > 0 && !isSimplerTree(value, best)))
        violations.push(text);
      seen.add(text);
      return text.length % 3 === stringifyJson(start).length % 3 && text.length > 6 ? "fails" : undefined;
    };

    const { smallest, evaluations } = await minimizeValue(start, getSignature, {
      admits: Array.isArray,
      onSmaller: (value) => {
        best = value;
      },
    });

    expect({ violations, smallest, evaluations }).toEqual({
      violations: [],
      smallest: best,
      evaluations: seen.size,
    });
  }
});

test("throws if the start value does not fail", async () => {
  await expect(minimizeValue([1], () => undefined)).rejects.toThrow("the start value does not fail");
});

test("evaluationsMax and isOver end the search with the current best value", async () => {
  const getSignature = async (value) => (value >= 123456 ? "fails" : undefined);

  expect(await minimizeValue(1e9, getSignature, { evaluationsMax: 5 })).toMatchObject({
    smallest: 9e8,
    evaluations: 5,
  });
  expect(await minimizeValue(1e9, getSignature, { isOver: () => true })).toMatchObject({
    smallest: 1e9,
    evaluations: 1,
  });
});

test("rank overrides the general order", async () => {
  const options = { rank: (text) => Number(text !== "longer"), passes: [() => ["longer"]] };

  expect((await minimizeValue("long", getConstantSignature, options)).smallest).toBe("longer");
});

test("a custom pass runs first, and resumes at the same index after an acceptance", async () => {
  const evaluated = [];
  function* zeroEachItem(items) {
    for (const [index, item] of items.entries()) if (item !== 0) yield items.with(index, 0);
  }
  const getSignature = (items) => {
    evaluated.push(items.join(""));
    return items[0] === 1 && items[1] === 2 ? "fails" : undefined;
  };

  await minimizeValue([1, 2, 3, 4], getSignature, { passes: [zeroEachItem], evaluationsMax: 5 });

  expect(evaluated).toEqual(["1234", "0234", "1034", "1204", "1200"]);
});

test("a deferred pass receives the value after the deletion passes", async () => {
  const seen = [];
  const recordValue = deferPassUntilAfterDeletion((items) => {
    seen.push(items);
    return [];
  });

  await minimizeValue([5, 6, 7], (items) => (items.includes(7) ? "fails" : undefined), {
    admits: Array.isArray,
    passes: [recordValue],
  });

  expect(seen[0]).toEqual([7]);
});
