import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fromArbitrary } from "../../generators/from-arbitrary.ts";
import { Random } from "../../src/core/random.ts";
import { decodeValue } from "../../src/core/value-codec.ts";
import { minimizeValue } from "../../src/shrink/minimize.ts";

function generateCases(arbitrary, count, seed = 1, firstIndex = 0) {
  const nextCase = fromArbitrary(arbitrary).generator.createBatch({ random: new Random(seed), firstIndex });
  return Array.from({ length: count }, () => decodeValue(nextCase().case));
}

test("a batch depends only on its request", () => {
  const arbitrary = fc.tuple(
    fc.jsonValue(),
    fc.double(),
    fc.nat(5).chain((length) => fc.string({ minLength: length })),
  );

  expect(generateCases(arbitrary, 100)).toEqual(generateCases(arbitrary, 100));
  expect(generateCases(arbitrary, 100, 2)).not.toEqual(generateCases(arbitrary, 100));
});

test("covers integer ranges, including the widest", () => {
  expect(new Set(generateCases(fc.integer({ min: -2, max: 2 }), 200))).toEqual(new Set([-2, -1, 0, 1, 2]));
  expect(new Set(generateCases(fc.bigInt({ min: -1n, max: 1n }), 200))).toEqual(new Set([-1n, 0n, 1n]));
  const wide = generateCases(fc.noBias(fc.maxSafeInteger()), 200);
  expect(wide.every(Number.isSafeInteger)).toBe(true);
  expect(new Set(wide.map((value) => value % 2 || 0))).toEqual(new Set([-1, 0, 1]));
});

test("cloned values are equal", () => {
  for (const [first, second, third] of generateCases(fc.clone(fc.array(fc.nat()), 3), 50)) {
    expect([second, third]).toEqual([first, first]);
  }
});

test("values are biased towards boundaries, less so at higher indexes", () => {
  const countSmallValues = (firstIndex) =>
    generateCases(fc.nat(), 900, 1, firstIndex).filter((value) => value < 100).length;

  expect(countSmallValues(0)).toBeGreaterThan(1.5 * countSmallValues(1e7));
  expect(countSmallValues(1e7)).toBeGreaterThan(20);
});

test("rejects a mode that requires a schema", () => {
  expect(() =>
    fromArbitrary(fc.nat()).generator.createBatch({ random: new Random(1), firstIndex: 0, mode: "invalid" }),
  ).toThrow('has no mode "invalid"');
});

const orders = fc
  .integer({ min: 1, max: 20 })
  .chain((length) => fc.array(fc.nat(1000), { minLength: length, maxLength: length }))
  .map((halves) => ({ count: halves.length, prices: halves.map((half) => 2 * half + 1) }));

test("every case is rebuilt from its origin", () => {
  const arbitrary = fc.tuple(orders, fc.jsonValue(), fc.bigInt(), fc.clone(fc.string(), 2), fc.maxSafeInteger());
  const { generator, shrinking } = fromArbitrary(arbitrary);
  const nextCase = generator.createBatch({ random: new Random(1), firstIndex: 0 });

  for (let count = 0; count < 200; count++) {
    const { case: input, origin } = nextCase();
    expect(shrinking.codec.decode(shrinking.codec.encode(input, origin))).toEqual(input);
  }
});

test("a case that the arbitrary recognizes shrinks as a value, within the arbitrary's domain", () => {
  const { canGenerate, shrinking } = fromArbitrary(fc.record({ age: fc.integer({ min: 18, max: 99 }) }));

  expect(shrinking.codec.encode({ age: 30 }, [2, 2, 30])).toBeUndefined();
  expect([{ age: 18 }, { age: 17 }, {}, { age: 18, a: 0 }, null].map(canGenerate)).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
});

test("a case generated through chain and map shrinks by its choice sequence to the arbitrary's minimum", async () => {
  const { generator, shrinking } = fromArbitrary(orders);
  const { decode: build } = shrinking.codec;
  const isExpensiveItem = ({ prices }) => prices.some((price) => price > 900);
  const nextCase = generator.createBatch({ random: new Random(1), firstIndex: 0 });
  const failing = Array.from({ length: 30 }, nextCase).filter((generatedCase) => isExpensiveItem(generatedCase.case));

  expect(failing.length).toBeGreaterThan(20);
  for (const { case: input, origin } of failing) {
    const { smallest } = await minimizeValue(
      shrinking.codec.encode(input, origin),
      (choices) => (isExpensiveItem(build(choices)) ? "expensive" : undefined),
      {
        ...shrinking,
        admits: (choices) => build(choices) !== undefined,
      },
    );
    expect(build(smallest)).toEqual({ count: 1, prices: [901] });
  }
});

test("choices that a filter never accepts decode to undefined", () => {
  const { shrinking } = fromArbitrary(fc.noBias(fc.nat()).filter((value) => value > 0));

  expect(shrinking.codec.decode([2])).toBeUndefined();
});
