import { expect, test } from "vitest";
import { satisfiesCondition, validateCondition } from "../../src/core/condition.ts";

test.each([
  [
    { path: "/items/*/qty", minimum: 3, maximum: 4 },
    { items: [{ qty: 1 }, { qty: 4 }] },
    { items: [{ qty: 5 }, { qty: "3" }] },
  ],
  [{ path: "/**/op", oneOf: ["add", []] }, { left: { right: { op: [] } } }, { left: { op: "sub" } }],
  [{ path: "", minItems: 2 }, [0, 0], "ab"],
  [{ path: "/name", contains: ["[A-Z]", "\\."] }, { name: "aXb." }, { name: ".X" }],
  [{ path: "/*", equals: "/*" }, [1, 2, 1], [1, 2, 3]],
  [
    { path: "/start", equals: "/ends/*" },
    { start: 2, ends: [1, 2] },
    { start: 3, ends: [1, 2] },
  ],
  [{ path: "/toString" }, { toString: null }, {}],
])("the clause %j distinguishes two cases", (clause, satisfying, other) => {
  expect([satisfying, other].map((input) => satisfiesCondition([clause], input))).toEqual([true, false]);
});

test.each([
  [{}, []],
  [[{ minimum: 1 }], [0]],
  [[{ path: "qty" }], [0, "path"]],
  [[{ path: "", minimun: 1 }], [0, "minimun"]],
  [[{ path: "", contains: ["("] }], [0, "contains"]],
])("the mistyped condition %j is rejected at its location", (condition, path) => {
  expect(validateCondition(condition)?.path).toEqual(path);
});
