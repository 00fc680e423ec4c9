import { describe, expect, test } from "vitest";
import { Random } from "../src/core/random.ts";
import { shrink } from "../src/shrink.ts";

const toSignatureFunction = (isFailingValue) => (value) => (isFailingValue(value) ? "fails" : undefined);
const shrinkToMinimum = async (start, isFailingValue) =>
  (await shrink(start, toSignatureFunction(isFailingValue))).smallest;
const sumItems = (items) => items.reduce((total, item) => total + item);
const areIntegers = (items) => items.every(Number.isInteger);
const createArray = (length, createItem) => Array.from({ length }, (_, index) => createItem(index));

test("preserves the signature when a smaller input has a different one", async () => {
  const getSignature = (amounts: number[]) => {
    if (amounts.length === 0) return "empty-list";
    return amounts.some((amount) => amount >= 256) ? "overflow" : undefined;
  };

  const { smallest, alsoFound } = await shrink([7, 4096, -3], getSignature);

  expect(smallest).toEqual([256]);
  expect(alsoFound).toEqual([{ signature: "empty-list", input: [] }]);
});

test("a signature function that mutates its argument affects neither the search nor the start value", async () => {
  const start = [
    [1, 2],
    [3, 70],
  ];

  expect(await shrinkToMinimum(start, (rows) => rows.some((row) => row.splice(0).some((item) => item > 9)))).toEqual([
    [10],
  ]);
  expect(start).toEqual([
    [1, 2],
    [3, 70],
  ]);
});

test("rejects invalid arguments with a specific message", async () => {
  const cyclic = [];
  cyclic.push(cyclic);
  const getConstantSignature = () => "fails";

  await expect(shrink({ at: [new Date(0)] }, getConstantSignature)).rejects.toThrow("an instance of Date at /at/0");
  await expect(shrink(cyclic, getConstantSignature)).rejects.toThrow("nested more than 2000 deep, or contains itself");
  await expect(shrink(1, () => true as never)).rejects.toThrow("must return a string or undefined, but returned true");
  await expect(shrink(1, getConstantSignature, { evaluationsMax: 0 })).rejects.toThrow(
    "evaluationsMax must be at least 1",
  );
  await expect(shrink(1, () => Promise.reject(new Error("broken")))).rejects.toThrow("broken");
});

test.each([
  ["an exact boundary", 2 ** 40 + 12345, (x) => x > 2 ** 31, 2 ** 31 + 1],
  ["a remainder", 37 * 123456 + 5, (x) => x > 1000 && x % 37 === 5, 1004],
  ["a set of bits", 0x7654_3fff, (x) => x > 0 && (x & 0x141) === 0x141, 0x141],
  ["a tiny double", 3.7182e-250, (x) => x > 0 && x <= 1e-200, 1e-200],
  ["a subnormal", -5e-324, (x) => x !== 0 && Math.abs(x) < 2 ** -1022, 1e-308],
  ["the greatest double", -Number.MAX_VALUE, (x) => x * x === Infinity, 1e155],
  ["a fraction", 8071.3319, (x) => x > 2.5 && !Number.isInteger(x), 2.6],
  ["negative zero", [4, -0, 0], (items) => items.some((x) => Object.is(x, -0)), [-0]],
  ["negative zero that is not needed", [-0], (items) => items.length > 0, [0]],
  ["a bigint", 7n ** 60n, (x) => x >= 2n ** 100n, 2n ** 100n],
  ["a bigint that becomes a number", 7n ** 60n, (x) => x >= 1000, 1000],
  ["a bigint that must stay one", 7n ** 60n, (x) => x - 1000n >= 0n, 1000n],
  ["an integer string", String(-(2n ** 127n)), (string) => BigInt(string) < -(2n ** 64n), String(-(2n ** 64n) - 1n)],
  ["classes of characters", "x-Qz 7!", (string) => /[A-Z].*\d/.test(string), "A0"],
  ["one of several punctuation characters", "1 > 0", (string) => /[<>&]/.test(string), "&"],
  ["an astral character", "go 😀 go", (string) => [...string].length < string.length, "\u{10000}"],
  ["a lone surrogate", "😀\ude01😀", (string) => !string.isWellFormed(), "\ud800"],
  ["balanced brackets", "(()(()))", (string) => /^\((\(\))*\(\(\)\)\)$/.test(string), "((()))"],
  [
    "an own __proto__",
    JSON.parse('{"x":1,"__proto__":[5]}'),
    (object) => Object.hasOwn(object, "__proto__"),
    JSON.parse('{"__proto__":0}'),
  ],
  [
    "a key and a reference to it",
    { table: { zebra: 5, yak: 1 }, name: "zebra" },
    (object) => object.name.length > 0 && object.table[object.name] > 1,
    { table: { a: 2 }, name: "a" },
  ],
  [
    "a sum of bounded items",
    [91, 3, 88, 77, 60, 45],
    (items) => areIntegers(items) && Math.max(...items) <= 100 && sumItems(items) >= 350,
    [50, 100, 100, 100],
  ],
  [
    "an increasing sequence",
    [-70, -3, 12, 800],
    (items) => areIntegers(items) && items.length > 3 && items.every((x, i) => i === 0 || items[i - 1] < x),
    [0, 1, 2, 3],
  ],
  [
    "numbers that cancel",
    [-7.123e200, 7.123e200],
    (items) => areIntegers(items) && items[0] + items[1] === 0 && items[0] + 1 === items[0],
    [1e16, -1e16],
  ],
  [
    "an array with its length",
    [4, [1, 2, 950, 3]],
    ([n, items]) => n === items.length && items.some((x) => x >= 900),
    [1, [900]],
  ],
  [
    "parallel arrays",
    [
      [1, 2, 3],
      [4, 50, 6],
    ],
    ([left, right]) => left.length === right.length && right.some((x) => x > 9),
    [[0], [10]],
  ],
  ["nesting that is not needed", [4, [5, 6]], (items) => items.flat().length > 2, [0, 0, 0]],
  [
    "a wrapped value",
    { a: { b: [1, { c: "needle" }] } },
    (value) => JSON.stringify(value).includes("needle"),
    "needle",
  ],
])("finds the minimum of %s", async (_, start, isFailingValue, minimum) => {
  expect(await shrinkToMinimum(start, isFailingValue)).toEqual(minimum);
});

describe("large values", () => {
  const random = new Random(1);
  const isSquareMatrix = (rows) => rows.every((row) => row.length === rows.length && row.every(Number.isFinite));
  const matrix = createArray(64, () => createArray(64, () => random.nextFloat() * 100));
  const getDepth = (value) => (Array.isArray(value) ? 1 + Math.max(0, ...value.map(getDepth)) : 0);
  const createNestedArray = (depth, createSiblings) =>
    createArray(depth - 1, createSiblings).reduce((inner, sibling) => [...sibling, inner], []);

  test.each([
    [
      "one entry of a matrix",
      matrix,
      (rows) => isSquareMatrix(rows) && rows.some((row, i) => row.some((x, j) => i > j && x >= 99)),
      [
        [0, 0],
        [99, 0],
      ],
      150,
    ],
    [
      "every entry of a matrix",
      matrix,
      (rows) => isSquareMatrix(rows) && rows.length === 64 && rows.every((row) => row.every(Boolean)),
      createArray(64, () => createArray(64, () => 1)),
      4000,
    ],
    [
      "one record",
      createArray(12000, (id) => ({ id, name: `n${id}`, tags: [id] })),
      (items) => items.some(({ id }) => id === 7777),
      [{ id: 7777 }],
      200,
    ],
    [
      "most of an array",
      createArray(3000, () => random.nextIntBelow(1e6)),
      (items) => items.length >= 2500,
      createArray(2500, () => 0),
      4000,
    ],
    ["most of a string", "xyz".repeat(333_333), (string) => string.length >= 900_000, "a".repeat(900_000), 200],
    [
      "most of the nesting",
      createNestedArray(500, (level) => [level]),
      (value) => getDepth(value) >= 450,
      createNestedArray(450, () => []),
      3000,
    ],
  ])("%s", async (_, start, isFailingValue, minimum, evaluationsMax) => {
    const { smallest, evaluations } = await shrink(start, toSignatureFunction(isFailingValue));

    expect(smallest).toEqual(minimum);
    expect(evaluations).toBeLessThan(evaluationsMax);
  });
});

test.each([
  ["an array", (rows) => rows],
  ["a map", (rows) => Object.fromEntries(rows.map((row) => [`k${row.id}`, row]))],
])("%s of thousands of records is reduced before any single record is shrunk", async (_, buildContainer) => {
  const rows = Array.from({ length: 3000 }, (_, id) => ({ id, sizes: [id % 97, id], tree: { left: { left: id } } }));
  const isFailingValue = (value) =>
    Object.values(Object(value?.rows)).some((row) => row?.id > 2000 && row.sizes?.[0] === 96);
  const { smallest, evaluations } = await shrink({ rows: buildContainer(rows) }, (value) =>
    isFailingValue(value) ? "bug" : undefined,
  );
  expect(Object.values(smallest.rows)).toEqual([{ id: 2001, sizes: [96] }]);
  expect(evaluations).toBeLessThan(400);
});

test("a value without bigints never produces a candidate with a bigint", async () => {
  const types = new Set();
  await shrink([Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER - 1, 5], (items) => {
    for (const item of Array.isArray(items) ? items : []) types.add(typeof item);
    return Array.isArray(items) && items.length > 1 && items[0] > 9e15 && items[1] > 9e15 ? "large" : undefined;
  });
  expect([...types]).toEqual(["number"]);
});
