import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { samplePattern } from "../../../src/engine/mutators/pattern-sampler.ts";
import { solveStringComparison } from "../../../src/engine/mutators/string-comparisons.ts";
import { editString } from "../../../src/engine/mutators/string-edits.ts";

function createContext(random, donor) {
  return {
    random,
    pickNumber: () => 7,
    pickString: () => "while",
    pickReservedWord: () => "__proto__",
    pickDonorString: () => donor,
  };
}

function collectResults(count, createResult) {
  const random = new Random(1);
  return new Set(Array.from({ length: count }, () => createResult(random)));
}

test("edits reach each kind of structural change", () => {
  const mutants = collectResults(40_000, (random) => editString("f(a,12)", createContext(random, "[x;y]")));
  const expected = [
    "f()",
    "f(a,a,12)",
    "12(a,f)",
    "while(a,12)",
    "f(a,13)",
    "[f(a,12)]",
    "f(a,\n12)",
    "f(a%2C12)",
    "F(a,12)",
    "f(__proto__,12)",
  ];

  expect(expected.filter((mutant) => !mutants.has(mutant))).toEqual([]);
});

test("an edit keeps a string well-formed and bounded", async () => {
  const text = fc.string({ unit: "binary", maxLength: 40 });
  const property = fc.property(text, text, fc.nat(), (original, donor, seed) => {
    const context = createContext(new Random(seed), donor);
    const mutant = Array.from({ length: 30 }).reduce((current) => editString(current, context), original);
    expect(mutant.isWellFormed() && mutant.length <= 4096).toBe(true);
    expect(mutant).not.toMatch(/undefined|NaN/i);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["a character code", "a+b", { actual: 43, expected: [124] }, "a|b"],
  ["the end of the text", "a", { actual: undefined, expected: [124] }, "a|"],
  ["a word", "get x", { actual: "get", expected: ["static"] }, "static get x"],
  ["a swapped operand", "k=low", { actual: "high", expected: ["low"] }, "k=high"],
  ["a zero-based field", "2021-07-01", { actual: 6, expected: [1] }, "2021-02-01"],
  ["a length", "aa", { actual: 2, expected: [5] }, "aaaaa"],
  ["a pattern", "n=x", { actual: "x", expected: [{ pattern: "^0o7$", flags: "" }] }, "n=0o7"],
])("solves a comparison of %s", (_, text, comparison, expected) => {
  expect(collectResults(200, (random) => solveStringComparison(text, comparison, random))).toContain(expected);
});

test.each([/^-?\d+(\.\d{1,3})?$/, /^(['"])[^'"]*\1$/, /^(?:\p{Lu}|\s)\S+$/u, /^[a-f]{3}.$/i])(
  "samples match %s",
  (pattern) => {
    const samples = collectResults(200, (random) =>
      samplePattern({ pattern: pattern.source, flags: pattern.flags }, random),
    );

    expect(samples.size).toBeGreaterThan(20);
    expect([...samples].filter((sample) => !pattern.test(sample))).toEqual([]);
  },
);
