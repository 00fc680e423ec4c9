import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ArgumentBuilder } from "../../../src/executors/wasm/arguments.ts";
import { createHostFunctions } from "../../../src/executors/wasm/contract.ts";
import { formatSpecType } from "../../../src/executors/wasm/contract-spec.ts";
import { HostError } from "../../../src/executors/wasm/host/errors.ts";
import { Frame } from "../../../src/executors/wasm/host/frame.ts";
import { getHostFunctionName } from "../../../src/executors/wasm/host/function-names.ts";
import { Storage } from "../../../src/executors/wasm/host/storage.ts";
import { createValue, INTEGER_TYPES, VOID, wrapInteger } from "../../../src/executors/wasm/host/values.ts";

const [TEMPORARY, PERSISTENT, INSTANCE] = [0n, 1n, 2n];
const createU32 = (integer) => createValue("u32", BigInt(integer));
const createI256 = (integer) => createValue("i256", BigInt(integer));
const createSymbol = (name) => createValue("symbol", name);
const createBytes = (content) => createValue("bytes", content);
const createVec = (...integers) => createValue("vec", integers.map(createU32));
const createMap = (fields) =>
  createValue(
    "map",
    Object.entries(fields).map(([name, item]) => [createSymbol(name), createU32(item)]),
  );

/** `callHost` takes values, or bigints for raw words, and returns the decoded result or `FAILS`. */
function createHost() {
  const memory = new ArrayBuffer(256);
  const frame = new Frame(() => memory);
  const context = { ledger: { sequence: 100, timestamp: 0 } };
  const state = { storage: new Storage(), maxEntryTtl: 1000, context, authorizers: [], events: [] };
  const functions = createHostFunctions(frame, state);
  const callHostWithRawResult = (name, ...args) =>
    BigInt.asIntN(
      64,
      functions[name](
        ...args.map((item) => (typeof item === "bigint" ? item : BigInt.asIntN(64, frame.encodeValue(item)))),
      ),
    );
  function callHost(name, ...args) {
    try {
      return frame.decodeValue(callHostWithRawResult(name, ...args));
    } catch (thrown) {
      if (thrown instanceof HostError) return FAILS;
      throw thrown;
    }
  }
  return { frame, context, callHostWithRawResult, callHost };
}
const FAILS = "fails";

test.each([
  [VOID, 0x2n],
  [createValue("bool", true), 0x1n],
  [createU32(7), 0x7_0000_0004n],
  [createValue("i32", -1n), 0xffff_ffff_0000_0005n],
  [createValue("error", 9n), 0x9_0000_0003n],
  [createValue("u64", 2n ** 56n - 1n), 0xffff_ffff_ffff_ff06n],
  [createValue("i128", -2n), 0xffff_ffff_ffff_fe0bn],
  [createValue("i128", 2n ** 55n), 69n],
  [createSymbol("a_"), ((38n * 64n + 1n) << 8n) | 14n],
  [createSymbol("abcdefghij"), 74n],
])("%o has the Val %i", (value, val) => {
  const { frame } = createHost();

  expect(BigInt.asUintN(64, frame.encodeValue(value))).toBe(val);
  expect(frame.decodeValue(BigInt.asIntN(64, val))).toEqual(value);
});

test("every integer survives its encoding", async () => {
  const integers = fc.tuple(
    fc.bigInt(-2n, 2n),
    fc.constantFrom(0n, 31n, 32n, 55n, 56n, 63n, 64n, 127n, 255n),
    fc.constantFrom(1n, -1n),
  );
  const property = fc.property(
    fc.constantFrom(...Object.keys(INTEGER_TYPES)),
    integers,
    (type, [offset, bits, sign]) => {
      const { frame } = createHost();
      const value = createValue(type, wrapInteger(type, sign * 2n ** bits + offset));
      expect(frame.decodeValue(BigInt.asIntN(64, frame.encodeValue(value)))).toEqual(value);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ["obj_from_i128_pieces", [-1n, -2n], createValue("i128", -2n)],
  ["obj_from_u128_pieces", [1n, -1n], createValue("u128", 2n ** 65n - 1n)],
  ["i256_div", [createI256(-7), createI256(2)], createI256(-3)],
  ["i256_div", [createI256(1), createI256(0)], FAILS],
  ["i256_div", [createI256(-(2n ** 255n)), createI256(-1)], FAILS],
  ["i256_rem_euclid", [createI256(-7), createI256(-2)], createI256(1)],
  ["i256_pow", [createI256(-1), createU32(2 ** 32 - 1)], createI256(-1)],
  ["i256_pow", [createI256(2), createU32(255)], FAILS],
  ["i256_checked_mul", [createI256(2n ** 200n), createI256(2n ** 55n)], VOID],
  ["i256_shl", [createI256(3), createU32(255)], createI256(-(2n ** 255n))],
  ["i256_shr", [createI256(1), createU32(256)], FAILS],
  ["i256_val_to_be_bytes", [createI256(-2)], createBytes(`${"\xff".repeat(31)}\xfe`)],
  ["i256_val_from_be_bytes", [createBytes(`${"\xff".repeat(31)}\xfe`)], createI256(-2)],
  ["vec_insert", [createVec(1, 2), createU32(2), createU32(3)], createVec(1, 2, 3)],
  ["vec_insert", [createVec(1, 2), createU32(3), createU32(3)], FAILS],
  ["vec_put", [createVec(1, 2), createU32(2), createU32(3)], FAILS],
  ["vec_del", [createVec(1, 2), createU32(0)], createVec(2)],
  ["vec_pop_back", [createVec()], FAILS],
  ["vec_slice", [createVec(1, 2, 3), createU32(1), createU32(3)], createVec(2, 3)],
  ["vec_slice", [createVec(1, 2, 3), createU32(2), createU32(1)], FAILS],
  ["vec_last_index_of", [createVec(1, 2, 1), createU32(1)], createU32(2)],
  ["vec_first_index_of", [createVec(1), createU32(2)], VOID],
  ["vec_len", [createMap({})], FAILS],
  ["vec_new_from_linear_memory", [createU32(252), createU32(1)], FAILS],
  ["map_put", [createMap({ a: 1, c: 3 }), createSymbol("b"), createU32(2)], createMap({ a: 1, b: 2, c: 3 })],
  ["map_put", [createMap({ a: 1 }), createSymbol("a"), createU32(2)], createMap({ a: 2 })],
  ["map_get", [createMap({ a: 1 }), createSymbol("b")], FAILS],
  ["map_del", [createMap({ a: 1, b: 2 }), createSymbol("a")], createMap({ b: 2 })],
  ["map_values", [createMap({ a: 1, b: 2 })], createVec(1, 2)],
  ["bytes_push", [createBytes("a"), createU32(256)], FAILS],
  ["bytes_insert", [createBytes("ac"), createU32(1), createU32(98)], createBytes("abc")],
  ["bytes_copy_from_linear_memory", [createBytes("a"), createU32(2), createU32(0), createU32(1)], createBytes("a\0\0")],
  ["symbol_new_from_linear_memory", [createU32(0), createU32(1)], FAILS],
  ["get_max_live_until_ledger", [], createU32(1099)],
])("%s of %o is %o", (name, args, expected) => {
  expect(createHost().callHost(name, ...args)).toEqual(expected);
});

test("raw results: words, order and binary search", () => {
  const { callHostWithRawResult } = createHost();

  expect(callHostWithRawResult("obj_to_i128_hi64", createValue("i128", -(2n ** 64n) - 1n))).toBe(-2n);
  expect(callHostWithRawResult("obj_to_u256_lo_hi", createValue("u256", 5n << 64n))).toBe(5n);
  expect(
    [createVec(1, 9), createVec(2), createMap({})].map((other) =>
      callHostWithRawResult("obj_cmp", createVec(2), other),
    ),
  ).toEqual([1n, 0n, -1n]);
  expect([4, 5].map((item) => callHostWithRawResult("vec_binary_search", createVec(2, 4, 6), createU32(item)))).toEqual(
    [2n ** 32n + 1n, 2n],
  );
});

test("a struct passes through linear memory, and only a sparse one may lack a field", () => {
  const { frame, callHost } = createHost();
  frame.writeBytes(0, "ab\0\0\0\0\0\0" + "\0\0\0\0\x01\0\0\0" + "\x01\0\0\0\x01\0\0\0");
  const layout = [createU32(8), createU32(64), createU32(2)];

  expect(callHost("map_unpack_to_linear_memory", createMap({ a: 1, b: 2 }), ...layout)).toEqual(VOID);
  expect(callHost("map_new_from_linear_memory", ...layout)).toEqual(createMap({ a: 1, b: 2 }));
  expect(callHost("map_unpack_to_linear_memory", createMap({ b: 2, c: 3 }), ...layout)).toBe(FAILS);
  expect(callHost("sparse_map_unpack_to_linear_memory", createMap({ b: 2, c: 3 }), ...layout)).toEqual(VOID);
  expect(callHost("sparse_map_new_from_linear_memory", ...layout)).toEqual(createMap({ b: 2 }));
  expect(callHost("symbol_index_in_linear_memory", createSymbol("b"), createU32(8), createU32(2))).toEqual(
    createU32(1),
  );
});

describe("storage", () => {
  const key = createSymbol("key");

  test.each([
    ["no extension", undefined, 115],
    ["a threshold at the current TTL", ["extend_contract_data_ttl", 15, 50], 150],
    ["a threshold below the current TTL", ["extend_contract_data_ttl", 14, 50], 115],
    ["the maximum TTL", ["extend_contract_data_ttl", 999, 999], 1099],
    ["a limited extension", ["extend_contract_data_ttl_v2", 50, 0, 10], 125],
    ["an extension below its minimum", ["extend_contract_data_ttl_v2", 20, 6, 10], 115],
  ])("with %s, a temporary entry expires on time", (_, [name, ...args] = [], lastLedger) => {
    const { context, callHost } = createHost();
    callHost("put_contract_data", key, createU32(1), TEMPORARY);
    if (name) callHost(name, key, TEMPORARY, ...args.map(createU32));
    context.ledger.sequence = 110;
    callHost("put_contract_data", key, createU32(2), TEMPORARY);

    const values = [lastLedger, lastLedger + 1].map((sequence) => {
      context.ledger.sequence = sequence;
      return callHost("get_contract_data", key, TEMPORARY);
    });

    expect(values).toEqual([createU32(2), FAILS]);
  });

  test.each([
    [TEMPORARY, 0, 1000, FAILS],
    [PERSISTENT, 0, 1000, VOID],
    [PERSISTENT, 2, 1, FAILS],
    [INSTANCE, 0, 1, FAILS],
  ])("extending an entry of type %i with threshold %i to %i gives %o", (storageType, threshold, extendTo, expected) => {
    const { callHost } = createHost();
    expect(callHost("extend_contract_data_ttl", key, storageType, createU32(0), createU32(1))).toBe(FAILS);
    callHost("put_contract_data", key, createU32(1), storageType);

    expect(callHost("extend_contract_data_ttl", key, storageType, createU32(threshold), createU32(extendTo))).toEqual(
      expected,
    );
  });

  test("keys differ by storage type, value type and nesting", () => {
    const { callHost } = createHost();
    const createNestedVec = (...items) => createValue("vec", items);
    callHost("put_contract_data", createNestedVec(createNestedVec(key), key), VOID, PERSISTENT);
    const otherKeys = [
      createNestedVec(createNestedVec(key, key)),
      createNestedVec(createNestedVec(createBytes("key")), key),
      createNestedVec(createNestedVec(key)),
    ];

    expect(otherKeys.map((other) => callHost("has_contract_data", other, PERSISTENT).content)).toEqual([
      false,
      false,
      false,
    ]);
    expect(
      [PERSISTENT, INSTANCE].map(
        (type) => callHost("has_contract_data", createNestedVec(createNestedVec(key), key), type).content,
      ),
    ).toEqual([true, false]);
  });
});

test("an import is named by its module and code", () => {
  const imports = [
    ["l", "_"],
    ["a", "0"],
    ["i", "A"],
    ["d", "z"],
    ["env", "abort"],
  ];

  expect(imports.map(([module, code]) => getHostFunctionName(module, code))).toEqual([
    "put_contract_data",
    "require_auth",
    "i256_pow",
    "d.z",
    undefined,
  ]);
});

describe("arguments from a spec", () => {
  const types = new Map([
    [
      "Info",
      {
        udt_struct_v0: {
          fields: [
            { name: "supply_cap", type_: "i128" },
            { name: "decimal", type_: "u32" },
          ],
        },
      },
    ],
    [
      "Mode",
      { udt_union_v0: { cases: [{ void_v0: { name: "Open" } }, { tuple_v0: { name: "Fee", type_: ["u32"] } }] } },
    ],
    [
      "Level",
      {
        udt_enum_v0: {
          cases: [
            { name: "Low", value: 3 },
            { name: "High", value: 4 },
          ],
        },
      },
    ],
  ]);
  const createTokenInfo = (decimal) =>
    createValue("map", [
      [createSymbol("decimal"), createU32(decimal)],
      [createSymbol("supply_cap"), createValue("i128", 2n ** 127n - 1n)],
    ]);

  test.each([
    [{ udt: { name: "Info" } }, "Info", undefined, createTokenInfo(7)],
    [{ udt: { name: "Info" } }, "Info", { decimal: 2 }, createTokenInfo(2)],
    [{ udt: { name: "Mode" } }, "Mode", undefined, createValue("vec", [createSymbol("Open")])],
    [{ udt: { name: "Mode" } }, "Mode", ["Fee", 5], createValue("vec", [createSymbol("Fee"), createU32(5)])],
    [{ udt: { name: "Level" } }, "Level", "High", createU32(4)],
    [{ option: { value_type: "u32" } }, "option<u32>", undefined, VOID],
    [{ vec: { element_type: "u32" } }, "vec<u32>", [1, "2"], createVec(1, 2)],
    [
      { map: { key_type: "symbol", value_type: "u32" } },
      "map<symbol,u32>",
      [
        ["b", 2],
        ["a", 1],
      ],
      createMap({ a: 1, b: 2 }),
    ],
    [{ bytes_n: { n: 2 } }, "bytes_n<2>", "6162", createBytes("ab")],
    [{ result: { ok_type: { tuple: { value_types: [] } } } }, "void", undefined, VOID],
  ])("%j is named %s, and builds %j", (type_, typeName, json, expected) => {
    const provided = json === undefined ? {} : { value: json };

    expect(formatSpecType(type_)).toBe(typeName);
    expect(new ArgumentBuilder({ types }).buildFields([{ name: "value", type_ }], provided)).toEqual([expected]);
  });
});
