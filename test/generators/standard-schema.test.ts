import { type } from "arktype";
import * as Schema from "effect/Schema";
import * as fc from "fast-check";
import Type from "typebox";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { fromSchema, toInputSchema } from "../../src/index.ts";
import { fuzzDefinition, generateArguments } from "../support/custom-suite.ts";

const hasPrefix = (text) => text.startsWith("usr_");
const getLength = (text) => text.length;

describe.each([
  ["Zod", z.object({ id: z.string().refine(hasPrefix), size: z.string().transform(getLength), count: z.bigint() })],
  [
    "Zod Mini",
    mini.object({
      id: mini.string().check(mini.refine(hasPrefix)),
      size: mini.pipe(mini.string(), mini.transform(getLength)),
      count: mini.bigint(),
    }),
  ],
  [
    "Valibot",
    v.object({
      id: v.pipe(v.string(), v.check(hasPrefix)),
      size: v.pipe(v.string(), v.transform(getLength)),
      count: v.bigint(),
    }),
  ],
  ["ArkType", type({ id: type("string").narrow(hasPrefix), size: type("string").pipe(getLength), count: "bigint" })],
  [
    "TypeBox",
    Type.Object({
      id: Type.Refine(Type.String(), hasPrefix),
      size: Type.Decode(Type.String(), getLength),
      count: Type.BigInt(),
    }),
  ],
  [
    "Effect",
    Schema.Struct({
      id: Schema.String.check(Schema.makeFilter(hasPrefix)),
      size: Schema.FiniteFromString,
      count: Schema.BigInt,
    }),
  ],
])("%s", (_, schema) => {
  test("the subject receives outputs that satisfy a restrictive refinement", () => {
    const values = generateArguments({ schema }, 40);
    const isOutput = ({ id, size, count }) => hasPrefix(id) && typeof size === "number" && typeof count === "bigint";
    expect(values.filter((value) => !isOutput(value))).toEqual([]);
    expect(new Set(values.map(({ id }) => id)).size).toBeGreaterThan(10);
  });
});

test.each([
  [
    "Zod",
    z.object({
      at: z.date().min(new Date(5)).max(new Date(7)),
      sizes: z.map(z.string(), z.set(z.bigint().gt(1n).max(3n)).min(1)).min(1),
      bytes: z.instanceof(Uint8Array),
    }),
  ],
  [
    "Valibot",
    v.object({
      at: v.pipe(v.date(), v.minValue(new Date(5)), v.maxValue(new Date(7))),
      sizes: v.pipe(
        v.map(v.string(), v.pipe(v.set(v.pipe(v.bigint(), v.gtValue(1n), v.maxValue(3n))), v.minSize(1))),
        v.minSize(1),
      ),
      bytes: v.instance(Uint8Array),
    }),
  ],
])("%s: dates, maps, sets, bigints and bytes cover their bounds", (_, schema) => {
  const values = generateArguments({ schema }, 40);
  expect(new Set(values.map(({ at }) => at.getTime()))).toEqual(new Set([5, 6, 7]));
  expect(new Set(values.flatMap(({ sizes }) => [...sizes.values()].flatMap((set) => [...set])))).toEqual(
    new Set([2n, 3n]),
  );
  expect(values.every(({ bytes }) => bytes instanceof Uint8Array)).toBe(true);
});

test("solves the issues of superRefine, and a refinement that reports another property", () => {
  const schema = z
    .object({ password: z.string().min(8), confirmation: z.string(), version: z.int() })
    .refine(({ password, confirmation }) => password === confirmation, { path: ["confirmation"] })
    .superRefine(({ version }, context) => {
      if (version !== 4242) context.addIssue("unknown version");
    });
  expect(generateArguments({ schema }, 20).filter((value) => !schema.safeParse(value).success)).toEqual([]);
});

test("a finding's case is the input of a transform, and shrinks within the refinement", async () => {
  const schema = z.string().refine(hasPrefix).transform(getLength);
  const { findings } = await fuzzDefinition({
    schema,
    subjects: { clamped: (size) => Math.min(size, 6) },
    reference: (size) => size,
  });
  expect(findings.map((finding) => [finding.case.length, hasPrefix(finding.case)])).toEqual([[7, true]]);
});

test("fromSchema shrinks the outputs of a library's schema within its refinement", async () => {
  const arbitrary = fromSchema(z.string().refine(hasPrefix).transform(getLength));
  await expect(
    fc.assert(
      fc.property(arbitrary, (size) => size < 0),
      { seed: 1 },
    ),
  ).rejects.toThrow("Counterexample: [4]");
});

test("toInputSchema passes the input unchanged", () => {
  const schema = toInputSchema(z.object({ count: z.enum(["1", "2"]).transform(Number) }));
  expect(new Set(generateArguments({ schema }, 20).map(({ count }) => count))).toEqual(new Set(["1", "2"]));
});

test("a library's schema only validates the values of an arbitrary", () => {
  const values = generateArguments({ arbitrary: fc.nat(9), schema: z.int().min(7).transform(String) }, 40);
  expect(new Set(values)).toEqual(new Set(["7", "8", "9"]));
});

test.each([
  [{ name: "string", age: "number" }, '"name" is not a keyword'],
  [{ name: z.string() }, "it has /name, which is a Standard Schema"],
  [{ type: "object", properties: { name: String } }, "it has /properties/name, which is a function"],
  [new (class Validator {})(), "it is an instance of Validator"],
  [fc.nat(), 'Pass it as "arbitrary"'],
  [{ "~standard": { version: 1, vendor: "other", validate: (value) => ({ value }) } }, "other has no conversion"],
  [z.object({ file: z.instanceof(Blob) }), "values of the type Blob cannot be generated"],
  [z.string().refine(async () => true), "async"],
])("rejects a schema that yields no reliable cases: %#", async (schema, message) => {
  await expect(fuzzDefinition({ schema, subjects: { echo: (value) => value } })).rejects.toThrow(message);
});
