import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { createProject } from "../../support/cli.ts";
import { fuzzDefinition, generateArguments } from "../../support/custom-suite.ts";

const DIGIT = { type: "integer", minimum: 0, maximum: 9 };

test("non-JSON values reach the subject and the hooks, shrink, and replay from the fixture", async () => {
  const definition = {
    arbitrary: fc.record({ at: fc.date({ noInvalidDate: true, min: new Date(0) }), ids: fc.set(fc.bigInt(0n, 99n)) }),
    admissible: ({ ids }) => ids.size > 0,
    subjects: { getYear: ({ at }) => at.getUTCFullYear() },
    property: ({ at }, year) => at instanceof Date && year < 2000,
  };
  const fixtures = createProject();
  const [finding] = (await fuzzDefinition(definition, { fixtures })).findings;

  expect(finding.case).toEqual({ at: new Date("2000-01-01"), ids: new Set([0n]) });
  expect(finding.text.case).toBe('{ "at": new Date("2000-01-01T00:00:00.000Z"), "ids": new Set([0n]) }');
  expect(JSON.parse(readFileSync(finding.fixture, "utf8")).case).toEqual({
    at: { $Date: 946684800000 },
    ids: { $Set: [{ $BigInt: 0 }] },
  });
  expect((await fuzzDefinition(definition, { fixtures, runs: 0 })).findings).toMatchObject([{ id: finding.id }]);
});

test("under a JSON Schema, an object that resembles a tag stays an object", () => {
  expect(generateArguments({ schema: { const: { $Date: 5 } } }, 1)).toEqual([{ $Date: 5 }]);
});

test("a JSON Schema combined with an arbitrary does not change the type of a value", async () => {
  const { findings } = await fuzzDefinition({
    arbitrary: fc.bigInt(0n, 1000n),
    schema: { type: "integer", minimum: 10 },
    subjects: { halve: (amount) => amount / 2n },
    property: () => false,
  });
  expect(findings.map((finding) => finding.case)).toEqual([10n]);
});

test("parameters mix schemas and arbitraries, and each argument shrinks within its own domain", async () => {
  const oddNumbers = fc.nat(500).map((half) => 2 * half + 1);
  const { findings } = await fuzzDefinition({
    parameters: [{ $ref: "#/$defs/digit", $defs: { digit: DIGIT } }, z.string().min(2), oddNumbers],
    subjects: { add: (digit, text, odd) => digit + text.length + Math.min(odd, 99) },
    reference: (digit, text, odd) => digit + text.length + odd,
  });
  expect(findings.map(({ text }) => text.case)).toEqual(['add(0, "aa", 101)']);
});

test("one schema of the whole array gives optional and rest parameters", () => {
  const parameters = {
    type: "array",
    prefixItems: [DIGIT],
    minItems: 1,
    maxItems: 3,
    items: { const: { $BigInt: 1 } },
  };
  const calls = generateArguments({ parameters });
  expect(new Set(calls.map((args) => args.map((value) => typeof value).join()))).toEqual(
    new Set(["number", "number,bigint", "number,bigint,bigint"]),
  );
});

test("a program receives the arguments as plain JSON", async () => {
  const directory = createProject({
    "echo.mjs": `import { createInterface } from "node:readline";
      for await (const line of createInterface({ input: process.stdin })) {
        const { id, case: input } = JSON.parse(line);
        console.log(JSON.stringify({ id, answer: input }));
      }`,
  });
  const { findings, verdicts } = await fuzzDefinition(
    {
      parameters: [z.date(), fc.bigInt(0n, 9n)],
      subjects: { echo: `lines:${process.execPath} ${directory}/echo.mjs` },
      reference: (date, count) => [date.toISOString(), Number(count)],
    },
    { runs: 20 },
  );
  expect([findings, verdicts.pass]).toEqual([[], 20]);
});

test("calls of an async property do not overlap, and a rejection is a failure", async () => {
  let activeCount = 0;
  async function checkDigit(digit) {
    if (activeCount++ > 0) throw new Error("overlap");
    await setImmediate();
    activeCount--;
    if (digit > 6) throw new Error("too large");
  }
  const { findings } = await fuzzDefinition({
    schema: DIGIT,
    subjects: { echo: (digit) => digit },
    property: checkDigit,
  });
  expect(findings).toMatchObject([{ case: 7, explanation: "The property does not hold: too large" }]);
});

test("an async property that never settles is a usage error", async () => {
  const definition = { schema: DIGIT, subjects: { echo: (digit) => digit }, property: () => new Promise(() => {}) };
  await expect(fuzzDefinition(definition, { timeoutMs: 200 })).rejects.toThrow("did not finish within 200 ms");
});

test("fc.pre may discard most cases, but not all", async () => {
  const createDefinition = (minimum) => ({
    schema: DIGIT,
    subjects: { echo: (digit) => digit },
    property: async (digit) => fc.pre(digit >= minimum),
  });
  const { findings, verdicts } = await fuzzDefinition(createDefinition(8));
  expect([findings, verdicts.undecided > verdicts.pass]).toEqual([[], true]);
  await expect(fuzzDefinition(createDefinition(10))).rejects.toThrow("discarded");
});
