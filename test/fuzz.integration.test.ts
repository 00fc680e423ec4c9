import { join } from "node:path";
import * as fc from "fast-check";
import { expect, expectTypeOf, test } from "vitest";
import { defineSuite, type FuzzOptions, fuzz } from "../src/index.ts";
import { createProject } from "./support/cli.ts";
import { INTEGER_ARRAY_SCHEMA } from "./support/sums.ts";

const sumItems = (list: number[]) => list.reduce((total, item) => total + item, 0);
const runSuite = (suite, options: FuzzOptions = {}) =>
  fuzz({ name: "own", ...suite }, { seed: 1, runs: 600, fixtures: createProject(), ...options });
const findFailingCases = async (...args: Parameters<typeof runSuite>) =>
  (await runSuite(...args)).findings.map((finding) => finding.case);

test("a reference detects and shrinks a wrong output, and passes a correct one", async () => {
  const subjects = { right: sumItems, wrong: (list) => sumItems(list.slice(0, 3)) };
  const { findings, cases } = await runSuite({ schema: INTEGER_ARRAY_SCHEMA, subjects, reference: sumItems });
  expect(cases).toBe(600);
  expect(findings).toMatchObject([{ subject: "wrong", kind: "wrong-value", case: [0, 0, 0, 1], expected: 1 }]);
});

test("evaluates the first cases even if the deadline passes before the generator is ready", async () => {
  const { cases } = await runSuite(
    { schema: INTEGER_ARRAY_SCHEMA, subjects: { sum: sumItems }, reference: sumItems },
    { runs: undefined, time: "5ms" },
  );
  expect(cases).toBeGreaterThan(0);
});

test("an output whose getter throws is malformed", async () => {
  const returnThrowingGetter = () => ({
    get total() {
      throw new Error("not yet");
    },
  });
  const { findings } = await runSuite(
    { schema: INTEGER_ARRAY_SCHEMA, subjects: { broken: returnThrowingGetter }, reference: () => ({ total: 0 }) },
    { runs: 8 },
  );
  expect(findings).toMatchObject([{ kind: "malformed", observed: { answer: "[unreadable: not yet]" } }]);
});

test("types are inferred from the arbitrary, and shrinking stays within its domain", async () => {
  const suite = defineSuite({
    name: "own",
    arbitrary: fc.record({ size: fc.integer({ min: 10, max: 99 }).map((half) => 2 * half), unit: fc.constant("cm") }),
    subjects: { half: (input) => (input.size > 50 ? 0 : input.size / 2) },
    property(input, output) {
      expectTypeOf(input.size).toBeNumber();
      return output * 2 === input.size;
    },
  });
  expect(await findFailingCases(suite)).toEqual([{ size: 52, unit: "cm" }]);
});

test("the admissible predicate applies during search and shrinking", async () => {
  const hasOddLength = (list) => list.length % 2 === 1;
  const subjects = { odd: (list) => (hasOddLength(list) && list.length < 2 ? 0 : 1) };
  expect(
    await findFailingCases({ schema: INTEGER_ARRAY_SCHEMA, admissible: hasOddLength, subjects, reference: () => 0 }),
  ).toEqual([[0, 0, 0]]);
});

test("tolerance is absolute, relative or by path", async () => {
  const reference = (list) => ({ total: 1000 + list.length, items: [{ price: 1 }] });
  const subjects = { near: (list) => ({ total: 1000.5 + list.length, items: [{ price: 1.01 }] }) };
  const findSignatures = async (tolerance) =>
    (await runSuite({ schema: INTEGER_ARRAY_SCHEMA, subjects, reference, tolerance }, { runs: 20 })).findings.map(
      ({ signature }) => signature,
    );
  expect(await findSignatures({ absolute: 0.6 })).toEqual([]);
  expect(await findSignatures({ relative: 0.001 })).toEqual(["wrong-value | /items/0/price greater"]);
  expect(await findSignatures({ relative: 0.001, paths: { "/items/*/price": { absolute: 0.02 } } })).toEqual([]);
  expect(await findSignatures({ absolute: 0.02 })).toEqual(["wrong-value | /total greater"]);
});

test("a custom signature distinguishes two wrong outputs", async () => {
  const subjects = { two: (list) => sumItems(list) + (list.length === 1 ? 1 : list.length === 4 ? -1 : 0) };
  const getSignature = (_list, output, expected) => (output > expected ? "high" : "low");
  expect(
    await findFailingCases({ schema: INTEGER_ARRAY_SCHEMA, subjects, reference: sumItems, signature: getSignature }),
  ).toHaveLength(2);
});

test("without an oracle, a disagreement is attributed to neither subject", async () => {
  const { findings } = await runSuite({
    schema: INTEGER_ARRAY_SCHEMA,
    subjects: { one: sumItems, other: (list) => Math.abs(sumItems(list)) },
  });
  expect(findings).toMatchObject([{ subject: "one vs other", kind: "disagreement", case: [-1] }]);
});

test("an infinite loop and process.exit are intercepted in the current process", async () => {
  const runFaultySubject = (list) => {
    while (list.length === 2);
    return list.length === 3 ? process.exit(0) : sumItems(list);
  };
  const { findings } = await runSuite(
    { schema: INTEGER_ARRAY_SCHEMA, subjects: { faulty: runFaultySubject }, reference: sumItems },
    { runs: 64, timeoutMs: 200 },
  );
  expect(findings.map(({ kind }) => kind).sort()).toEqual(["crash", "hang"]);
});

test.each([
  [
    {
      schema: INTEGER_ARRAY_SCHEMA,
      subjects: { sum: sumItems },
      reference: () => JSON.parse(""),
      referenceRefuses: false,
    },
    "evaluated no cases",
  ],
  [
    {
      schema: INTEGER_ARRAY_SCHEMA,
      subjects: {
        parse: () => {
          throw new Error("rejected");
        },
      },
    },
    "returned no output to check",
  ],
  [{ schema: INTEGER_ARRAY_SCHEMA, subjects: { sum: sumItems }, referense: sumItems }, "suite.referense is unknown"],
  [{ subjects: { sum: sumItems }, reference: sumItems }, "needs a schema, an arbitrary, parameters or stateful"],
  [{ arbitrary: fc.constant([sumItems]), subjects: { sum: sumItems }, reference: sumItems }, "a function at /0"],
  [
    { schema: INTEGER_ARRAY_SCHEMA, subjects: { sum: sumItems }, reference: () => 1, signature: (list) => list.a.b },
    '"signature" threw: Cannot read',
  ],
  [
    { schema: INTEGER_ARRAY_SCHEMA, subjects: { sum: sumItems }, reference: () => 1, passes: [(list) => list.a.b] },
    "passes[0] threw: Cannot read",
  ],
  [
    { schema: INTEGER_ARRAY_SCHEMA, subjects: { sum: sumItems }, reference: sumItems, admissible: (list) => list.a.b },
    '"admissible" threw: Cannot read',
  ],
  [
    { schema: INTEGER_ARRAY_SCHEMA, subjects: { sum: sumItems }, reference: sumItems, admissible: async () => false },
    "must be a function that is not async",
  ],
])("reports an invalid suite: %#", async (suite, message) => {
  await expect(runSuite(suite)).rejects.toThrow(message);
});

test("a config's inline functions are traced, so two wrong numbers are two findings", async () => {
  const directory = createProject({
    "quarrel.config.ts": `
      const sum = (list: number[]) => list.reduce((total, item) => total + item, 0);
      function faulty(list: number[]): number {
        if (list.length === 1 && list[0] > 10) return 0;
        if (list.length === 4 && list[3] < -7) return 12345;
        return sum(list);
      }
      export default { suites: [{ name: "sums", schema: ${JSON.stringify(INTEGER_ARRAY_SCHEMA)}, subjects: { faulty }, reference: sum }] };`,
  });
  const { findings } = await fuzz("sums", {
    config: join(directory, "quarrel.config.ts"),
    seed: 1,
    runs: 600,
    workers: 1,
  });
  expect(findings.map((finding) => finding.case).sort()).toEqual([[0, 0, 0, -8], [11]]);
});

test.each([
  [{ subject: "./mine.mjs" }, "options.subject is unknown"],
  [{ subjects: "./mine.mjs" }, "options.subjects must be an array of specs, or subjects by name"],
  [{ subjects: [sumItems] }, "options.subjects[0] must be a non-empty string"],
  [{ timeoutMs: "5s" }, "options.timeoutMs must be a positive number"],
  [{ timeoutMs: 2 ** 31 }, "options.timeoutMs must be a positive number, at most"],
  [{ timeoutMs: 0 }, "options.timeoutMs must be a positive number"],
  [{ seed: "7" }, "options.seed must be an integer"],
  [{ runs: -1 }, "options.runs must be a non-negative integer"],
  [{ time: "soon" }, 'options.time must be a duration such as "90s"'],
  [{ time: "1s", runs: 5 }, "not both"],
])("rejects the invalid options %j", async (options, message) => {
  await expect(fuzz("events", options as FuzzOptions)).rejects.toThrow(message);
});

test("a subject or reference that reuses its buffer is evaluated on the contents at return time", async () => {
  const createBufferReusingSubject = (computeTotal) => {
    const totals = [];
    return (list) => ({ totals: Object.assign(totals, [computeTotal(list)]) });
  };
  const subjects = {
    right: createBufferReusingSubject(sumItems),
    wrong: createBufferReusingSubject((list) => sumItems(list.slice(0, 3))),
  };
  const { findings } = await runSuite(
    { schema: INTEGER_ARRAY_SCHEMA, subjects, reference: createBufferReusingSubject(sumItems) },
    { runs: 200 },
  );
  expect(findings).toMatchObject([{ subject: "wrong", flaky: false, case: [0, 0, 0, 1], expected: { totals: [1] } }]);
});

test("an undefined property from an arbitrary is part of the case", async () => {
  const arbitrary = fc.array(fc.record({ size: fc.option(fc.nat(), { nil: undefined }) }));
  const subjects = { byKey: (boxes) => boxes.map((box) => "size" in box) };
  const reference = (boxes) => boxes.map((box) => box.size !== undefined);
  expect(await findFailingCases({ arbitrary, subjects, reference }, { runs: 100 })).toStrictEqual([
    [{ size: undefined }],
  ]);
});
