import { expect, test } from "vitest";
import { getUnreachedLines } from "../../src/core/coverage.ts";

test("the unreached lines are those of the ranges that the source contains", () => {
  const unreachedLines = [
    [3, 4],
    [9, 2_000_000],
  ];
  const source = { 2: "if (a)", 3: "b();", 4: "c();", 8: "if (d)", 9: "e();" };

  expect(getUnreachedLines({ unreachedLines, source })).toEqual(new Set([3, 4, 9]));
});
