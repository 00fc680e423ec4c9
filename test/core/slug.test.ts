import { expect, test } from "vitest";
import { toSlug } from "../../src/core/slug.ts";

test.each([
  ["./pay-after-rounded-down.mjs", "after-rounded-down-mjs"],
  ["./mathjs/lusolve-bignumber", "mathjs-lusolve-bignumber"],
  ["old mathjs/lusolve-bignumber!", "mathjs-lusolve-bignumber"],
  [`a ${"b".repeat(30)}`, "b".repeat(24)],
  ["../中", "x"],
])("a slug keeps the trailing whole words that fit: %s", (text, slug) => {
  expect(toSlug(text, 24)).toBe(slug);
});
