import { join } from "node:path";
import { expect, test } from "vitest";
import { loadCoverageCopy } from "../../src/instrument/coverage.ts";
import { ModuleScope } from "../../src/loader/scope.ts";
import { createProject } from "../support/cli.ts";

async function measureSource(source, inputs, name = "a.ts") {
  const file = join(createProject({ [name]: source }), name);
  const copy = await loadCoverageCopy(file, (exports) => exports.default, new ModuleScope());
  const outputs = await Promise.allSettled(inputs.map((input) => Promise.try(copy.run, input)));
  const [coverage] = copy.takeCoverage();
  const untaken = coverage.branches.flatMap(({ isTaken, line, description }) =>
    isTaken ? [] : `${line}: ${description}`,
  );
  return { ...coverage, untaken, outputs: outputs.map(({ value }) => value) };
}

test("reports the branches and the unreached lines of the TypeScript source", async () => {
  const source = `enum Size { Small = 4, Large = Small * 2 }

export default (size: number, unit = "m"): string => {
  if (size > Size.Large) {
    // comment
    size++;

    return "large";
  }
  if (size < Size.Small || size === 7) return "small";
  else return "medium";
};`;
  expect(await measureSource(source, [1])).toMatchObject({
    executableLines: [3, 4, 6, 8, 10, 11],
    unreachedLines: [
      [6, 8],
      [11, 11],
    ],
    untaken: [
      "4: `size > Size.Large` is true",
      "10: `size === 7` is evaluated",
      "10: `size < Size.Small || size === 7` is false",
    ],
    source: { 6: "    size++;", 11: '  else return "medium";' },
    outputs: ["small"],
  });
});

test("code after a call that throws, and a function that is never called, are unreached", async () => {
  const source = `function reject() { throw new Error("no"); }
function unused() { return 1; }
const table = {
  get() { return 2; },
};
export default function () {
  reject();
  return table;
}`;
  expect((await measureSource(source, [0])).unreachedLines).toEqual([
    [2, 2],
    [4, 4],
    [8, 8],
  ]);
});

test.each([
  [
    "a dangling else",
    "module.exports = (x) => { let y = 0\nif (x) if (x > 1) y = 1; else y = 2\nreturn y }",
    [0, 2, 1],
  ],
  [
    "a label",
    "module.exports = (x) => { a: for (;;) for (;;) { if (x++ > 0) break a; continue a } return x }",
    [2, 2, 3],
  ],
  [
    "a directive",
    'module.exports = function () { "use strict"; return (function () { return !this })() }',
    [true, true, true],
  ],
  [
    "fall-through",
    "module.exports = (x) => { switch (x) { case 0:\ncase 1: x += 5\ndefault: x++ } return x }",
    [6, 7, 3],
  ],
  ["sloppy syntax", "module.exports = (x) => { with ({ x: 010 }) return x }\nreturn", [8, 8, 8]],
  ["a line without a semicolon", "module.exports = (x) => { let y = x\ny || (y = 9)\nreturn y }", [9, 1, 2]],
])("the copy behaves like the original with %s", async (_, source, expected) => {
  expect((await measureSource(source, [0, 1, 2], "a.cjs")).outputs).toEqual(expected);
});
