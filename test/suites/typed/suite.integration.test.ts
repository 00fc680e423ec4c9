import { join } from "node:path";
import { expect, test } from "vitest";
import { fuzz } from "../../../src/index.ts";
import { createProject } from "../../support/cli.ts";

const RUNS = 64;

/** Compares the export `run` of two modules in this process, with cases from the types of `subject`. */
function compareModules(reference: string | undefined, subject: string, definition = {}, runs = RUNS) {
  const directory = createProject({ "reference.ts": reference ?? "", "subject.ts": subject });
  const suite = {
    name: "typed",
    subjects: { subject: `${join(directory, "subject.ts")}#run` },
    reference: reference && `${join(directory, "reference.ts")}#run`,
    ...definition,
  };
  return fuzz(suite, { runs, seed: 1, fixtures: join(directory, "fixtures") });
}

async function expectEquivalentModules(reference: string, subject: string) {
  const { findings, verdicts, suites } = await compareModules(reference, subject);
  expect(findings).toEqual([]);
  expect(verdicts.pass).toBe(RUNS);
  expect(Object.keys(suites[0].subjects.subject.reasons).join()).not.toContain("nondeterministic");
}

test("a new mutation of an argument is a finding", async () => {
  const { findings } = await compareModules(
    "export const run = (flags: boolean[]) => flags.toSorted();",
    "export const run = (flags: boolean[]) => flags.sort();",
  );
  expect(findings[0].case).toEqual([[true, false]]);
  expect(findings[0].observed.answer).toEqual({ returned: [false, true], mutatedArguments: [[false, true]] });
});

test("a mutation before a throw is a finding", async () => {
  const check = 'if (isLocked) throw new Error("locked");';
  const createSource = (body: string) => `export function run(log: 1[], isLocked: boolean) { ${body} }`;
  const { findings } = await compareModules(
    createSource(`${check} log.push(1);`),
    createSource(`log.push(1); ${check}`),
  );
  expect(findings.map((finding) => finding.case)).toEqual([[[], true]]);
});

test("the calls of a callback, and the items of generators, are compared", async () => {
  const { findings: callbackFindings } = await compareModules(
    "export function run(isOk: boolean, onOk: () => void, onError: () => void) { (isOk ? onOk : onError)(); }",
    "export function run(isOk: boolean, onOk: () => void, onError: () => void) { onOk(); }",
  );
  expect(callbackFindings.map(({ text }) => text.case)).toEqual(["run(false, () => {}, () => {})"]);
  const { findings } = await compareModules(
    "export async function* run(isLong: boolean) { yield 1; if (isLong) yield 2; }",
    "export async function* run(isLong: boolean) { yield 1; }",
  );
  expect(findings).toMatchObject([{ case: [true], expected: [1, 2] }]);
});

test("two correct sorts agree under every generated comparator", async () => {
  await expectEquivalentModules(
    "export const run = <T>(items: T[], compare: (a: T, b: T) => number) => items.map((item) => [item]).sort(([a], [b]) => compare(a, b)).map(([item]) => item);",
    `export function run<T>(items: T[], compare: (a: T, b: T) => number) {
       const sorted: T[] = [];
       for (const item of items) sorted.splice(sorted.findLastIndex((other) => compare(other, item) <= 0) + 1, 0, item);
       return sorted;
     }`,
  );
});

test("both sides get the same clock and random numbers, while loading and after an await too", async () => {
  const createSource = (timeExpression: string) => `const { random } = Math; const seed = [random(), Date.now()];
    export async function run(text: string) {
      await new Promise((resolve) => setTimeout(resolve, 3_600_000));
      return [text, seed, random(), ${timeExpression}, performance.now()];
    }`;
  await expectEquivalentModules(createSource("Date.now()"), createSource("new Date().getTime()"));
  expect(Math.abs(Date.now() - performance.timeOrigin - performance.now())).toBeLessThan(60_000);
});

test("a sequence advances the clock, so a change of an expiry time is a finding", async () => {
  const createSource = (operator: string) => `export class run {
    #setAt = -Infinity;
    refresh() { this.#setAt = Date.now(); }
    isFresh() { return Date.now() - this.#setAt ${operator} 100; }
  }`;
  const { findings } = await compareModules(createSource("<"), createSource("<="), {}, 1000);
  expect(findings[0].text.case).toContain(
    "instance.refresh();\nmock.timers.tick(100);\nassert.deepStrictEqual(instance.isFresh(), false);",
  );
});

test("a returned function is called", async () => {
  const { findings } = await compareModules(
    "export const run = (isNegated: boolean) => (flag: boolean) => flag !== isNegated;",
    "export const run = (isNegated: boolean) => (flag: boolean) => flag || isNegated;",
  );
  expect(findings[0].text.case).toBe("const instance = run(true);\nassert.deepStrictEqual(instance(true), false);");
});

test("instances are constructed by each side, and compared without their private state", async () => {
  const createSource = (field: string, extraMember: string, operator = "+") => `export class Money {
      constructor(private ${field}: number) {}
      getCents() { return this.${field}; } ${extraMember}
    }
    export const run = (left: Money, right: Money) => new Money(left.getCents() ${operator} right.getCents());`;
  await expectEquivalentModules(
    createSource("cents", ""),
    createSource("amount", "get isZero() { return this.amount === 0; }"),
  );
  const { findings } = await compareModules(createSource("cents", ""), createSource("cents", "", "-"));
  expect(findings[0].text.case).toBe("run(new Money(0), new Money(1))");
});

test("a property receives the arguments and the real output", async () => {
  const { findings } = await compareModules(
    undefined,
    "export const run = (a: boolean, b: boolean) => new Set([a, b]);",
    {
      property: (args, output) => output.size === args.length,
    },
  );
  expect(findings[0].case).toEqual([false, false]);
});

test("a suite with no cases and no typed subject says what it needs", async () => {
  await expect(compareModules(undefined, "export const run = (cache: WeakSet<object>) => 1;")).rejects.toThrow(
    /parameter cache has the type WeakSet<object>, which has no generator\. .*arbitrary.*`parameters`/,
  );
  await expect(fuzz({ name: "typed", subjects: { subject: () => 1 } })).rejects.toThrow("a module with types");
});

test("the function that an overload returns is called", async () => {
  const createSource = (operator: string) => `export function run(count: 1 | 2, flags: [true]): boolean;
    export function run(count: 1 | 2): (flags: [true]) => boolean;
    export function run(count, flags?) { return flags ? true : (rest) => rest.length ${operator} count; }`;
  const { findings } = await compareModules(createSource(">"), createSource(">="), {}, 30);
  expect(findings.map(({ text }) => text.case)).toEqual(["run(1)([true])"]);
});

test("a sequence compares the calls after one that returns a function, and asserts on a member of an instance", async () => {
  const createSource = (size: number) => `class Box { size = ${size}; }
    export class run { subscribe() { return () => {}; } listBoxes() { return [new Box()]; } }`;
  const { findings, verdicts } = await compareModules(createSource(1), createSource(2), {}, 20);
  expect(verdicts.undecided).toBe(0);
  expect(findings[0].text.case).toContain("assert.deepStrictEqual(instance.listBoxes()[0].size, 1);");
});
