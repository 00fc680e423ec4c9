import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeValue } from "../../src/core/value-codec.ts";
import { ExampleIndex } from "../../src/diff/examples.ts";
import { createProject } from "../support/cli.ts";
import { generateArguments } from "../support/custom-suite.ts";

function findExamples(testSource: string, source = "") {
  const file = join(createProject({ "a.test.ts": testSource }), "a.test.ts");
  return new ExampleIndex([file]).findExamples("merge", source);
}

test("the literal calls in a test become argument arrays", () => {
  const { argumentArrays, numbers } = findExamples(`
    test("first", () => { const left = { a: [-1, NaN] } as const; expect(merge(left, \`b\`)); });
    test("second", () => { const left = new Map([[2n, /a/g]]); library.merge<string>(left, undefined); });
    merge(new Date("2024-02-29"), { 7: null });
    merge(createInput(), 99);
    const cycle = cycle;
    merge(cycle);
    unmerge(3);`);
  expect(argumentArrays.map(decodeValue)).toEqual([
    [{ a: [-1, Number.NaN] }, "b"],
    [new Map([[2n, /a/g]]), undefined],
    [new Date("2024-02-29"), { 7: null }],
  ]);
  expect(numbers).toContain(99);
});

test("the calls in comments become argument arrays", () => {
  const source = `/**
    * Use \`merge("a)")\` for one.
    * @example
    * const result = merge([1], { b: "(" }); // => merged (twice)
    * assert.equal(merge(2), 2);
    * merge(3) // 3
    * merge(not valid
    */`;
  expect(findExamples("", source).argumentArrays).toEqual([["a)"], [[1], { b: "(" }], [2], [3]]);
});

test("cases include the valid examples, and arguments that differ in one leaf", () => {
  const list = { type: "array", items: { type: "integer", minimum: 0, maximum: 1e9 }, minItems: 6, maxItems: 6 };
  const example = [1, 22, 333, 4444, 55_555, 666_666];
  const examples = [[example, example], ["invalid"]];
  const cases = generateArguments({ parameters: { prefixItems: [list, list], minItems: 2, examples } }, 1000);
  expect(cases).toContainEqual([example, example]);
  expect(cases.every(([left, right]) => [...left, ...right].every((item) => item >= 0 && item <= 1e9))).toBe(true);
  const isNearCopy = ([left, right]) =>
    new Set(left).size > 3 && left.reduce((sum, item, index) => sum + Math.abs(item - right[index]), 0) === 1;
  expect(cases.filter(isNearCopy).length).toBeGreaterThan(15);
});
