/** Schemas on which a naive traversal or the native regex engine takes exponential time. */
import { expect, test } from "vitest";
import { createSafeRegex } from "../../../oracles/json-schema/patterns.ts";
import { breaches, isValid } from "../../../oracles/json-schema/validate.ts";
import { schemaOf } from "../../../src/files/schema-file.ts";

const LEVELS = 45;

/** Each level applies the next one twice. */
function createFanOutSchema(keyword, leafSchema, extraKeywords = {}) {
  const createReferencePair = (level) => Array(2).fill({ $ref: `#/$defs/d${level}` });
  const levels = Array.from({ length: LEVELS }, (_, level) => [
    `d${level}`,
    { [keyword]: createReferencePair(level + 1) },
  ]);
  return { $defs: { ...Object.fromEntries(levels), [`d${LEVELS}`]: leafSchema }, $ref: "#/$defs/d0", ...extraKeywords };
}

test.each([
  ["allOf", true],
  ["anyOf", true],
  ["oneOf", false],
])("terminates on %s that doubles at every level", (keyword, acceptsSeven) => {
  const node = schemaOf(createFanOutSchema(keyword, { minimum: 5 }));

  expect([7, 1, 7].map((value) => isValid(node, value))).toEqual([acceptsSeven, false, acceptsSeven]);
});

test("cached validation reports each invalid path exactly once", () => {
  const { $ref, $defs } = createFanOutSchema("allOf", { minimum: 5 });

  const errors = breaches(schemaOf({ $defs, items: { $ref } }), [7, 1, 8, 1]);

  expect(errors.map(({ keyword, path }) => [keyword, path])).toEqual([
    ["minimum", [1]],
    ["minimum", [3]],
  ]);
});

test("cached validation tracks evaluated keys, even if the first visit did not", () => {
  const { $ref, $defs } = createFanOutSchema("allOf", { properties: { a: true } });
  const node = schemaOf({ $defs, allOf: [{ $ref }, { $ref, unevaluatedProperties: false }] });

  expect([isValid(node, { a: 1 }), isValid(node, { a: 1, b: 1 })]).toEqual([true, false]);
});

test("revalidates a value that is mutated between calls", () => {
  const node = schemaOf(createFanOutSchema("anyOf", { required: ["a"] }));
  const value = {};

  expect([isValid(node, value), isValid(node, Object.assign(value, { a: 1 }))]).toEqual([false, true]);
});

test("terminates on a deep value if every branch recurses before failing", () => {
  const createBranch = (kind) => ({ properties: { next: { $ref: "#" }, kind: { const: kind } } });
  const node = schemaOf({ oneOf: ["a", "b", "c"].map(createBranch) });
  const createChain = (kind) => Array.from({ length: LEVELS }).reduce((next) => ({ next, kind: "c" }), { kind });

  expect([isValid(node, createChain("c")), isValid(node, createChain("d"))]).toEqual([true, false]);
});

test.each(["a*", "a+", "a{0,500}", "(a+)", "[ab]*"])("matches 12 adjacent %s", (quantifier) => {
  const regex = createSafeRegex(new RegExp(`^${quantifier.repeat(12)}b$`, "u"));
  const input = "a".repeat(200);

  expect([regex.test(input), regex.test(`${input}b`), regex.test("a")]).toEqual([false, true, false]);
});
