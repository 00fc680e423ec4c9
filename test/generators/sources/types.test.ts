import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { formatCall } from "../../../generators/calls/format.ts";
import { createSchemaGenerator } from "../../../generators/schema/generator.ts";
import { EMPTY_DICTIONARY } from "../../../generators/sources/common-schemas.ts";
import { intersectOperations } from "../../../generators/sources/common-signature.ts";
import { compileOperation, listCallableExports, type Operation } from "../../../generators/sources/operations.ts";
import { TypeScriptProject } from "../../../generators/sources/typescript-project.ts";
import { Random } from "../../../src/core/random.ts";
import { decodeValue } from "../../../src/core/value-codec.ts";
import { schemaOf } from "../../../src/files/schema-file.ts";
import { createProject } from "../../support/cli.ts";

const SIGNATURES_FILE = join(import.meta.dirname, "signatures.ts");

/** Returns the operation of each export of `file`, or the error that its compilation threw. */
function compileFile(file: string, dictionary = EMPTY_DICTIONARY) {
  using project = new TypeScriptProject();
  const entries = listCallableExports(project.openFiles([file]).get(file), file).map((callable) => {
    try {
      return [callable.path.join("."), compileOperation(callable, dictionary)];
    } catch (error) {
      return [callable.path.join("."), error];
    }
  });
  return Object.fromEntries(entries);
}

function compileSource(name: string, source: string, otherFiles = {}) {
  return compileFile(join(createProject({ [name]: source, ...otherFiles }), name));
}

function generateCases({ parameters }: Operation, count = 300) {
  const nextCase = createSchemaGenerator(schemaOf(parameters)).createBatch({ random: new Random(1), firstIndex: 0 });
  return Array.from({ length: count }, () => nextCase().case);
}

const generateArguments = (operation: Operation, count?: number) => generateCases(operation, count).map(decodeValue);
const getMatchingFraction = (values, predicate) => values.filter(predicate).length / values.length;

let operations: Record<string, Operation>;
beforeAll(() => {
  operations = compileFile(SIGNATURES_FILE);
});

test("the compiler accepts every generated call", () => {
  const names = Object.keys(operations).filter((name) => name.startsWith("take") && name !== "takeUnsupportedType");
  expect(names).toHaveLength(22);
  const calls = names
    .flatMap((name) => generateCases(operations[name], 40).map((args) => formatCall(name, args)))
    // With no contextual type, TypeScript infers the value type of a map from its first entry.
    .map((call) => (call.startsWith("takeUnknown(") ? call.replaceAll("new Map(", "new Map<string, unknown>(") : call));
  const file = join(createProject(), "calls.ts");
  const invalidCall = 'takeLiterals("c", "user-1", 1n)';
  const imports = `import { Money, ${names} } from ${JSON.stringify(SIGNATURES_FILE)};`;
  writeFileSync(file, [imports, ...calls, invalidCall].join(";\n"));
  using project = new TypeScriptProject();
  const program = project.openFiles([file]).get(file);
  const { text } = program.getSourceFile(file);
  const rejectedLines = program
    .getSemanticDiagnostics(file)
    .map(({ pos }) => text.slice(text.lastIndexOf("\n", pos) + 1).split("\n")[0]);
  expect(rejectedLines).toEqual([invalidCall]);
});

test("optional and rest parameters vary in number", () => {
  const getLengths = (name: string) =>
    new Set(generateCases(operations[name]).map(({ length }) => Math.min(length, 4)));
  expect(getLengths("takeOptional")).toEqual(new Set([1, 2, 3]));
  expect(getLengths("takeRest")).toEqual(new Set([1, 2, 3, 4]));
  expect(getLengths("takeOverloads")).toEqual(new Set([1, 2]));
});

test("JSDoc constraints apply from parameters, aliases and mapped properties", () => {
  const cases = generateArguments(operations.takeConstraints);
  const getRange = (values: number[]) => [Math.min(...values), Math.max(...values)];
  expect(getRange(cases.map(([level]) => level))).toEqual([-3, 3]);
  expect(cases.filter(([, code]) => !/^[A-Z]{3}$/.test(code))).toEqual([]);
  expect(getRange(cases.map(([, , ages]) => ages.length))).toEqual([0, 2]);
  expect(getRange(cases.flatMap(([, , ages]) => ages))).toEqual([18, 120]);
  expect(new Set(cases.flatMap(([, , , item]) => item.quantity ?? []))).toEqual(new Set([1, 2, 3, 4, 5, 6, 7, 8, 9]));
});

test("unbounded numbers and strings are mostly typical, and sometimes extreme", () => {
  const cases = generateArguments(operations.takeUnbounded, 2000);
  expect(getMatchingFraction(cases, ([amount]) => Math.abs(amount) <= 100_000)).toBeGreaterThan(0.95);
  expect(cases.some(([amount]) => Math.abs(amount) >= 2 ** 31)).toBe(true);
  expect(getMatchingFraction(cases, ([, count]) => Number.isInteger(count) && Math.abs(count) <= 1000)).toBeGreaterThan(
    0.9,
  );
  expect(getMatchingFraction(cases, ([, , text]) => /^[\s!-~é]{0,80}$/.test(text))).toBeGreaterThan(0.85);
  expect(cases.some(([, , text]) => /\P{ASCII}/u.test(text))).toBe(true);
});

test("the dictionary provides numbers, tokens and matches of patterns, and enables NaN", () => {
  const dictionary = {
    ...EMPTY_DICTIONARY,
    numbers: [7919],
    tokens: ["xyzzy"],
    patterns: ["^Q\\d{4}Z$"],
    usesNonFinite: true,
  };
  const cases = generateArguments(compileFile(SIGNATURES_FILE, dictionary).takeUnbounded);
  expect(cases.map(([amount]) => amount)).toEqual(expect.arrayContaining([7918, 7919, 7920, Number.NaN]));
  expect(cases.some(([, , text]) => text.includes("xyzzy"))).toBe(true);
  expect(cases.some(([, , text]) => /^Q\d{4}Z$/.test(text))).toBe(true);
});

test("an unsupported type is reported with its path, and omitted if it is optional", () => {
  expect(operations.takeUnsupportedType).toMatchObject({
    path: ["_options", "cache"],
    message: "has the type WeakMap<object, string>, which has no generator",
  });
  expect(operations.takeOptionalUnsupported.omittedNames).toEqual(["signal"]);
});

test("enums, path aliases, global declarations and baseUrl resolve as in the project", () => {
  const { run } = compileSource(
    "src/main.ts",
    'import { Color } from "@/color"; import type { Size } from "size"; export function run(a: Color, b: Size, c: Unit) {}',
    {
      "tsconfig.json": '{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }',
      "tsconfig.app.json": '{ "compilerOptions": { "baseUrl": "src", "paths": { "@/*": ["*"] } }, "include": ["src"] }',
      "src/color.ts": 'export enum Color { Red, Green = 5, Blue = "blue" }',
      "src/size.ts": 'export type Size = "S" | null;',
      "src/globals.d.ts": 'type Unit = "cm";',
    },
  );
  expect(new Set(generateArguments(run).flat())).toEqual(new Set([0, 5, "blue", "S", null, "cm"]));
});

test("JavaScript takes its types from JSDoc, in CommonJS too", () => {
  const { repeat, untyped } = compileSource(
    "main.cjs",
    `/** @typedef {{ mode: "a" | "b" }} Options */
     /**
      * @param {Options} options
      * @param {number} [count] @asType integer @minimum 1 @maximum 2
      */
     function repeat(options, count) {}
     module.exports = { repeat, untyped: (value) => value };`,
  );
  const cases = new Set(generateArguments(repeat).map(([{ mode }, count]) => `${mode}${count ?? ""}`));
  expect(cases).toEqual(new Set(["a", "a1", "a2", "b", "b1", "b2"]));
  expect(untyped).toMatchObject({ path: ["value"], message: "has no type annotation" });
});

test("a malformed tag is an error with its location", () => {
  const { run } = compileSource("main.ts", "\nexport function run(/** @minimum low */ value: number) {}");
  expect(run.message).toMatch(/main\.ts:2: @minimum requires a number, and has "low"/);
});

test("a class has its public methods and properties, and its static methods are exports", () => {
  const exports = compileSource(
    "main.ts",
    `export class Stack<T> {
       #items: T[] = []; private limit = 1; _cache = 0; label = "";
       static fromArray(items: number[]) {}
       push(item: T) {} protected grow() {} attach(node: HTMLElement) {}
       get size() { return 0; } *[Symbol.iterator]() {}
     }`,
  );
  expect(Object.keys(exports)).toEqual(["Stack", "Stack.fromArray"]);
  expect(Object.keys(exports.Stack.methods)).toEqual(["Symbol.iterator", "push"]);
  expect(exports.Stack.properties).toEqual(["label", "size"]);
  expect(exports.Stack.skippedMethods).toEqual({
    attach: "parameter node has the type HTMLElement, which has no generator",
  });
});

test("two versions of a signature are called with the arguments that both accept", () => {
  const versions = compileSource(
    "main.ts",
    `export function base(mode: "a" | "b", options: { size: 1 }) {}
     export function widened(mode: "b" | "c", options: { size: 1; extra?: 2 }, added?: boolean) {}
     export function extended(mode: "a", options: { size: 1; extra: 2 }) {}
     export function incompatible(mode: "a", options: { size: 1 }, added: boolean) {}`,
  );
  const listCommonCases = (name: string) =>
    new Set(generateCases(intersectOperations(versions[name], versions.base)).map((args) => JSON.stringify(args)));
  expect(listCommonCases("widened")).toEqual(new Set(['["b",{"size":1}]']));
  expect(listCommonCases("extended")).toEqual(new Set(['["a",{"size":1,"extra":2}]']));
  expect(intersectOperations(versions.incompatible, versions.base)).toBeUndefined();
});
