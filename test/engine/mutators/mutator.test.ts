import * as fc from "fast-check";
import { expect, test } from "vitest";
import { countNodes, listNodes } from "../../../src/core/json.ts";
import { Random } from "../../../src/core/random.ts";
import { Mutator } from "../../../src/engine/mutators/mutator.ts";

const key = fc.constantFrom("", "*", "a", "a/", "0", "__proto__");
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 0, "a"),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));

test("mutation returns plain JSON and modifies neither the parent nor the donor", async () => {
  const focus = {
    constants: [7, "b"],
    comparisons: [
      { actual: 0, expected: [2] },
      { actual: 1e308, expected: [-1e308] },
      { actual: "a", expected: ["__proto__", { pattern: "^b+$", flags: "" }] },
    ],
    nearComparisons: [{ actual: undefined, expected: [65] }],
    names: new Set(["a"]),
    propertyPaths: [
      ["x", "a"],
      ["__proto__", "b"],
    ],
  };
  const mutator = new Mutator([3, "c"], focus, new Random(1));
  const property = fc.property(value, value, (parent, donor) => {
    const before = JSON.stringify([parent, donor]);
    for (let iteration = 0; iteration < 10; iteration++) {
      const mutant = mutator.mutateCase(parent, donor);
      expect(listNodes(mutant).map((node) => node.value)).not.toContain(undefined);
      if (typeof mutant === "object" && mutant !== null) {
        expect([Object.prototype, Array.prototype]).toContain(Object.getPrototypeOf(mutant));
      }
    }
    expect(JSON.stringify([parent, donor])).toBe(before);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect({}).not.toHaveProperty("b");
});

test("mutation does not grow nested arrays beyond the node limit", () => {
  const mutator = new Mutator([300], undefined, new Random(1));
  const parent = [Array(200).fill(0)];
  const maxNodeCount = Math.max(...Array.from({ length: 200 }, () => countNodes(mutator.mutateCase(parent, parent))));
  expect(maxNodeCount).toBeGreaterThan(300);
  expect(maxNodeCount).toBeLessThanOrEqual(20_000);
});
