import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { registerSecrets } from "../../src/core/secrets.ts";
import { traceModule } from "../../src/instrument/tracer.ts";
import { ModuleScope } from "../../src/loader/scope.ts";
import { createProject } from "../support/cli.ts";

function traceSource(source, name = "a.mjs", otherFiles = {}) {
  return traceModule(join(createProject({ ...otherFiles, [name]: source }), name), (exports) => exports.default);
}

function getHits(tracer, input) {
  tracer.run(input);
  const hits = new Map();
  tracer.drainHits((blockIndexes, hitCounts) => {
    for (const index of blockIndexes) hits.set(index, hitCounts[index]);
  });
  return hits;
}

function recordCall(tracer, input, focusIndex?) {
  const stopRecording = tracer.recordComparisons(focusIndex);
  getHits(tracer, input);
  return stopRecording();
}

describe("instrumented code behaves like the original", () => {
  test.each([
    "if (x) if (x > 1) return 1; else return 2; return 3",
    "if (x) ; else return 2",
    "let y = x\ny < 1 ? y++ : y--\nreturn y",
    'return"1"==x',
    "return (0, x) < (1) === x in [0]",
    'return typeof missing !== "undefined" || x',
    "a: for (let i = 0; i < 3; i++) b: do { if (i === x) continue a; if (i) break a } while (false)\nreturn x",
    "let n = 0; switch (x) { case 0: case 1: n++\ncase 2: n++ } switch (x) {} switch (x) { case n: return 9; default: } return n",
    "switch (x) { case 0: return 0; default: x++; case 5: return x }",
    "const o = x ? { s: 'ab' } : null; return [o?.s.includes('a'), o?.s.split('')[0].startsWith('a'), o?.s.has?.(1)]",
    "const t = { 0: Map, 1: Set, 2() { return this } }; return [x < 2 && new t[x]().size, t[2]() === t, delete t[x]]",
    "const t = { a: 1, b: 2 }; [t[x]] = [3]; t[x]++; ({ [x]: t['c'] = 4 } = {}); for (t[x + 1] in t); return t",
    "class A { #p; static has(o) { return #p in o } } class B extends A { static has(o) { return super.has(o) } } return B.has(new A)",
    'return (function () { "use strict"\nreturn this })() === undefined && (function () { "use strict" })()',
    "const f = (a = x > 0 ? 1 : 2) => ({ a }), g = () => () => x ?? 1; return [f(), g()(), f.name]",
    "try { if (x) throw x } catch { return 1 } finally { x++ } return x",
    "function* g() { while (x < (yield x)) x++ } const i = g(); return [i.next(), i.next(2), i.next(0)]",
    "var package = 010; with ({ x }) return x > package",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the source of a template literal
    "return `é😀${x > 0 && `${x}`}` + /=/.test(x)",
  ])("%s", async (body) => {
    const tracer = await traceSource(`module.exports = function (x) {${body}}`, "a.cjs");

    expect(tracer.failures).toEqual([]);
    for (const input of [0, 1, 2]) {
      const stopRecording = tracer.recordComparisons(1);
      expect(tracer.run(input)).toEqual(new Function("x", body)(input));
      stopRecording();
    }
  });

  test("in a real parser", async () => {
    const file = createRequire(import.meta.url).resolve("yaml");
    const text = readFileSync(".github/workflows/nightly.yml", "utf8");
    const tracer = await traceModule(file, (exports) => exports.parse);

    expect(tracer.run(text)).toEqual((await new ModuleScope().importFile(file)).parse(text));
    expect(tracer.blocks.length).toBeGreaterThan(2000);
  });
});

test("counts the blocks of a call, in packages too, and only those that it enters", async () => {
  const tracer = await traceSource('export { default } from "loops";', "a.mjs", {
    "node_modules/loops/index.js": "module.exports=n=>{for(let i=0;i<n;i++)if(i>2)n+=0};function unused(){}",
  });

  expect([...getHits(tracer, 5).values()]).toEqual([1, 5, 3, 2]);
  expect([...getHits(tracer, 0).values()]).toEqual([1]);
});

test("a block keeps its id when other code moves, is reformatted or is minified", async () => {
  const getIds = async (source) => (await traceSource(source)).blocks.slice(1).map(({ id }) => id);
  const original = await getIds("export default (a) => { if (a.size > 1) { return 'x'; } return 2; };");

  expect(await getIds('\n\nexport default b=>{if((b.size)>1)return"x";return 2}')).toEqual(original);
  const edited = await getIds("export default (a) => { if (a.size > 1) { return 'x'; } return 3; };");
  expect(edited.map((id, index) => id === original[index])).toEqual([true, true, false]);
});

test.each([
  ["x.length + 1 === LIMIT * 60", { actual: 3, expected: [180] }],
  ["7 < x.length", { actual: 2, expected: [7] }],
  ['x.startsWith("zq")', { actual: "ab", expected: ["zq"] }],
  ["/^q+$/i.test(x)", { actual: "ab", expected: [{ pattern: "^q+$", flags: "i" }] }],
  ["x.match(/q/)", { actual: "ab", expected: [{ pattern: "q", flags: "" }] }],
  ['new Set(["p", "q"]).has(x)', { actual: "ab", expected: ["p", "q"] }],
  ["TABLE[x]", { actual: "ab", expected: ["gold", "silver"] }],
  ["x in TABLE", { actual: "ab", expected: ["gold", "silver"] }],
  ["x.charCodeAt(2) === 124", { actual: undefined, expected: [124] }],
  ["{ switch (x.charCodeAt(0)) { case 40: case 41: } }", { actual: 97, expected: [40, 41] }],
])("records the operands of %s", async (body, comparison) => {
  const tracer = await traceSource(`const LIMIT = 3, TABLE = { gold: 1, silver: 2 }; export default (x) => ${body};`);

  expect(recordCall(tracer, "ab").all).toEqual([comparison]);
});

test("does not record a secret", async () => {
  registerSecrets(["tracer-test-secret"]);
  const tracer = await traceSource(
    'const key = ["tracer", "test", "secret"].join("-"); export default (x) => x === key || key === x;',
  );

  expect(JSON.stringify(recordCall(tracer, "ab"))).not.toContain("secret");
});

test("extracts the fields and constants on which a condition depends", async () => {
  const tracer = await traceSource(`const LIMIT = 4380;
export default (line) => {
  if (line.kind === "bulk" && line.options?.count === LIMIT && line.tags.includes("x")) return 77;
};`);
  const operandIndex = [...getHits(tracer, { kind: "bulk" }).keys()][1];

  expect(tracer.blocks[tracer.blocks[operandIndex].branchIndex].armCount).toBe(4);
  expect(tracer.getConditionDictionary(operandIndex)).toMatchObject({
    constants: [4380],
    propertyPaths: [["line", "options", "count"], ["LIMIT"]],
  });
  expect(recordCall(tracer, { kind: "bulk" }, operandIndex).wasFocusEntered).toBe(true);
  expect(recordCall(tracer, {}, operandIndex).wasFocusEntered).toBe(false);
});

test("a file that is too large runs without instrumentation, and is reported", async () => {
  const tracer = await traceSource(`export default () => 7; //${"x".repeat(2e6)}`);

  expect(tracer.run()).toBe(7);
  expect(tracer.failures).toEqual([expect.stringContaining("a.mjs was not instrumented: it has over 2000000")]);
});
