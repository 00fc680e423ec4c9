import { mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importUserFile, loadModuleSubject } from "../../src/loader/module.ts";
import { ModuleScope } from "../../src/loader/scope.ts";
import { toOriginalStack } from "../../src/loader/stack-trace.ts";
import { createProject } from "../support/cli.ts";

const DEPENDENCY_FILES = {
  "node_modules/plain/index.js": "module.exports = () => 7; module.exports.seven = 7;",
  "node_modules/compiled/index.js": 'Object.defineProperty(exports, "__esModule", { value: true }); exports.seven = 7;',
  "node_modules/interop/index.js": "exports.__esModule = true; exports.default = () => 7;",
  "node_modules/dynamic/index.js": 'module.exports = Object.fromEntries([["seven", 7]]);',
  "node_modules/reexport/index.js": 'module.exports = require("compiled");',
  "node_modules/script/index.js": "module.exports = module.parent && require.main !== module ? 7 : 0;",
  "node_modules/async/index.mjs": "export default await 7;",
  "node_modules/typed/package.json": '{ "exports": "./index.ts" }',
  "node_modules/typed/index.ts": "export enum Count { Seven = 7 }",
  "old.cjs": "module.exports = () => 7;",
  "inner.mjs": 'import ok from "node:assert"; import plain from "plain"; ok(true); export default plain;',
  "data.json": '\uFEFF{ "seven": 7 }',
  "lib/index.ts": "export interface Shape {} export const seven: number = 7;",
  "stale.ts": "export default (): number => 7;",
  "stale.js": "export default () => 0;",
  "cycle.cjs": 'exports.early = 3; exports.seven = require("./cycle-back.cjs") + 4;',
  "cycle-back.cjs": 'module.exports = require("./cycle.cjs").early;',
  "set.mjs": "globalThis.loaderOrderTest = 7;",
  "get.cjs": "module.exports = globalThis.loaderOrderTest; delete globalThis.loaderOrderTest;",
};

function loadSubject(directory, name) {
  return loadModuleSubject(join(directory, name), (exports) => exports.default);
}

test.each([
  ["a.mjs", 'import plain, { seven } from "plain"; export default () => plain() && seven;'],
  ["a.mjs", 'import compiled from "compiled"; export default () => compiled.seven;'],
  ["a.mjs", 'import interop from "interop"; export default interop.default;'],
  ["a.mjs", 'import { seven } from "reexport"; export default () => seven;'],
  ["a.mjs", 'import seven from "script"; export default () => seven;'],
  ["a.mjs", 'import seven from "async/index.mjs"; export default () => seven;'],
  ["a.mjs", 'export default async () => (await import("node:assert")).default(true) ?? 7;'],
  ["a.mjs", 'export { default } from "./inner.mjs";'],
  ["a.mjs", 'import data from "./data.json" with { type: "json" }; export default () => data.seven;'],
  ["a.mjs", 'import "./set.mjs"; import seven from "./get.cjs"; export default () => seven;'],
  [
    "a.mjs",
    'import { createRequire } from "module"; export default createRequire(import.meta.url)("./stale.ts").default;',
  ],
  ["a.mjs", 'import { fuzz } from "quarrel"; export default () => fuzz.name.length + 3;'],
  ["a.js", 'import { seven } from "./lib"; export default () => seven;'],
  ["a.ts", 'import old from "./old.cjs"; export default old;'],
  ["a.ts", 'export { default } from "./stale.js";'],
  ["a.ts", 'import interop from "interop"; export default interop;'],
  ["a.ts", 'import { seven } from "dynamic"; export default () => seven;'],
  ["a.ts", 'import * as dynamic from "dynamic"; export default () => dynamic.seven;'],
  ["a.ts", 'import { Count } from "typed"; export default () => Count.Seven;'],
  ["a.ts", 'import { seven } from "./data.json"; export default () => seven;'],
  ["a.ts", 'import { Shape, seven } from "./lib"; export { Shape } from "./lib"; export default (_: Shape) => seven;'],
  ["a.ts", 'import manifest from "quarrel/package.json"; export default () => manifest.name.length;'],
  ["a.ts", 'import { seven } from "./lib"; import old = require("./old.cjs"); export = () => old() && seven;'],
  ["a.ts", 'import { join } from "node:path"; export default require(join(__dirname, "old.cjs"));'],
  ["a.ts", "const add = (f, _) => () => f() + 1; class A { @add get() { return 6; } } export default new A().get;"],
  [
    "a.ts",
    "namespace N { export const n = 7; } class A { constructor(readonly n = N.n) {} } export default () => new A().n;",
  ],
  ["a.cts", "export = (): number => 7;"],
  ["a.cjs", "#!/usr/bin/env node\nmodule.exports = () => { var package = 07; with ({}) return package; }; return;"],
  ["a.cjs", "module.exports = () => { Object.freeze([0])[0] = 1; return 7; };"],
  ["a.cjs", 'module.exports = require("./inner.mjs").default;'],
  ["a.cjs", 'module.exports = () => require("./cycle.cjs").seven;'],
  ["a.cjs", 'module.exports = async () => (await import("./lib/index.ts")).seven;'],
])("loads %s: %s", async (name, source) => {
  const subject = await loadSubject(createProject({ ...DEPENDENCY_FILES, [name]: source }), name);

  expect(await subject.run()).toBe(7);
  expect(await (await subject.sources.loadVariant(new Map()))()).toBe(7);
});

test.each([
  [{ paths: { "@lib/*": ["./lib/*"] } }, "a.ts", 'import { seven } from "@lib/index"; export default () => seven;'],
  [{ baseUrl: "." }, "a.ts", 'import { seven } from "lib"; export default () => seven;'],
  [{ jsx: "react", jsxFactory: "h" }, "a.tsx", "const h = (tag) => tag.length; export default () => <section />;"],
  [
    { experimentalDecorators: true },
    "a.ts",
    "let n = 0; const count = (_, key) => { n = key.length; }; class A { @count seventh = 1; } export default () => n;",
  ],
  [{ target: "es2020" }, "a.ts", "class A { n = 7; } class B extends A { n: number; } export default () => new B().n;"],
  [{ module: "nodenext" }, "a.mts", 'import interop from "interop"; export default interop.default;'],
])("follows the compiler options %j", async (compilerOptions, name, source) => {
  const directory = createProject({
    ...DEPENDENCY_FILES,
    "base.json": JSON.stringify({ compilerOptions }),
    "tsconfig.json": '{ /* comment */ "extends": "./base.json", }',
    [name]: source,
  });

  expect((await loadSubject(directory, name)).run()).toBe(7);
});

test("loads the TypeScript source of a workspace package", async () => {
  const directory = realpathSync(
    createProject({
      "a.ts": 'export { default } from "sibling";',
      "packages/sibling/package.json": '{ "exports": "./index.ts" }',
      "packages/sibling/index.ts": "export default (): number => 7;",
    }),
  );
  mkdirSync(join(directory, "node_modules"), { recursive: true });
  symlinkSync(join(directory, "packages/sibling"), join(directory, "node_modules/sibling"));

  const { sources } = await loadSubject(directory, "a.ts");

  expect([...sources.listFiles().keys()]).toEqual([
    join(directory, "a.ts"),
    join(directory, "packages/sibling/index.ts"),
  ]);
});

test.each([
  ["state.mjs", "export default { count: 0 };"],
  ["state.cjs", "module.exports = { count: 0 };"],
  ["state.json", '{ "count": 0 }'],
  ["node_modules/state/index.js", "module.exports = { count: 0 };"],
])("subjects do not share %s, whereas the importers of one subject do", async (name, source) => {
  const directory = createProject({
    [name]: source,
    "increment.cjs": `const state = require("./${name}"); (state.default ?? state).count++;`,
    "a.mjs": `import state from "./${name}"; import "./increment.cjs"; export default () => ++state.count;`,
  });
  const [first, second] = [await loadSubject(directory, "a.mjs"), await loadSubject(directory, "a.mjs")];

  expect([first.run(), first.run(), second.run()]).toEqual([2, 3, 2]);
});

test("a variant replaces sources without changing the subject or its files", async () => {
  const directory = realpathSync(createProject({ ...DEPENDENCY_FILES, "a.ts": 'export { default } from "./stale";' }));
  const file = join(directory, "stale.ts");
  const { run, sources } = await loadSubject(directory, "a.ts");

  const variant = await sources.loadVariant(new Map([[file, "export default (): number => 8;"]]));
  const unmodified = await sources.loadVariant(new Map());

  expect([variant(), unmodified(), run()]).toEqual([8, 7, 7]);
  expect(readFileSync(file, "utf8")).toBe(sources.listFiles().get(file));
});

test.each(["b.ts", "b.mjs", "b.cjs"])("a syntax error in %s is reported with its location", async (name) => {
  const directory = createProject({ "a.mjs": `import "./${name}";`, [name]: 'const é = "é";\nconst é2 = ;' });

  await expect(importUserFile(join(directory, "a.mjs"), new ModuleScope())).rejects.toThrow(`${name}:2:12: Unexpected`);
});

test("a stack trace refers to the TypeScript source", async () => {
  const source = "interface A {\n  n: number;\n}\n\nexport default (a: A) => new Error().stack;";
  const directory = realpathSync(createProject({ "a.ts": source }));

  expect(toOriginalStack((await loadSubject(directory, "a.ts")).run())).toContain(`${join(directory, "a.ts")}:5:26`);
});

test("a variant can replace a file of an installed package", async () => {
  const directory = realpathSync(createProject({ ...DEPENDENCY_FILES, "a.mjs": 'export { default } from "plain";' }));
  const file = join(directory, "node_modules/plain/index.js");
  const { sources } = await loadSubject(directory, "a.mjs");

  const variant = await sources.loadVariant(new Map([[file, sources.listFiles().get(file).replace("7", "8")]]));

  expect([variant(), (await sources.loadVariant(new Map()))()]).toEqual([8, 7]);
});
