import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../src/core/json-text.ts";
import { createSnapshot } from "../../src/core/snapshot.ts";
import { decodeValue, encodeValue, formatValueAsCode, toPlainJson } from "../../src/core/value-codec.ts";

const anyValue = fc.oneof(
  fc.anything({
    key: fc.constantFrom("a", "__proto__", "$Date", "$Set", "$Object", "$Undefined", "$BigInt"),
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
    maxKeys: 2,
  }),
  fc.bigInt64Array(),
  fc
    .bigInt(2n ** 53n, 10n ** 22n)
    .map((integer) => BigInt(Number(integer).toLocaleString("en", { useGrouping: false }))),
  fc.uint8Array().map((bytes) => [Buffer.from(bytes), bytes.buffer]),
  fc.constantFrom(/a\/b/gu, new URL("https://example.com/?a=1"), Number.NaN, -0, new Float16Array([1.5, Number.NaN])),
);

test("a value survives encoding, JSON text and decoding, and its code evaluates to it", async () => {
  const property = fc.property(anyValue, (value) => {
    const encoded = parseJson(stringifyJson(encodeValue(value)));
    expect(decodeValue(encoded)).toStrictEqual(value);
    expect(new Function(`return (${formatValueAsCode(encoded)})`)()).toStrictEqual(value);
    expect(createSnapshot(value)).toEqual(encodeValue(value));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("plain JSON encodes as itself, including the operators of MongoDB", () => {
  const value = [{ $date: 5 }, { $set: [1] }, { $Date: "text" }, { $Date: 5, other: 1 }, null, -0];
  expect(encodeValue(value)).toStrictEqual(value);
  expect(decodeValue(value)).toStrictEqual(value);
});

test("the stored form of each tag is fixed", () => {
  const value = [undefined, -Infinity, 5n, new Date(7), new Map([[1, new Set(["a"])]]), Uint8Array.of(9), { $Date: 7 }];
  expect(stringifyJson(encodeValue(value))).toBe(
    '[{"$Undefined":null},{"$Number":"-Infinity"},{"$BigInt":5},{"$Date":7},{"$Map":[[1,{"$Set":["a"]}]]},{"$Uint8Array":[9]},{"$Object":{"$Date":7}}]',
  );
});

test("names the location of a value that has no encoding", () => {
  const cyclic = [];
  cyclic.push(cyclic);
  expect(() => encodeValue({ items: [new (class Money {})()] })).toThrow("an instance of Money at /items/0");
  expect(() => encodeValue(cyclic)).toThrow("cyclic");
});

test("a program receives the usual JSON form of each value", () => {
  const value = {
    at: new Date(0),
    id: 5n,
    tags: new Set(["a"]),
    bytes: Uint8Array.of(1),
    note: undefined,
    x: Number.NaN,
  };
  expect(toPlainJson(encodeValue(value))).toStrictEqual({
    at: "1970-01-01T00:00:00.000Z",
    id: 5,
    tags: ["a"],
    bytes: [1],
    x: { $Number: "NaN" },
  });
});
