import { expect, test } from "vitest";
import { memoizeSchemaCompiler } from "../../src/contracts/schema-cache.ts";

function createCountingCache() {
  let compileCount = 0;
  return memoizeSchemaCompiler(() => ++compileCount);
}

test("caches by serialized schema and distinguishes 0 from -0", () => {
  expect([{ const: 0 }, { const: -0 }, { const: 0 }, { const: 0 }].map(createCountingCache())).toEqual([1, 2, 1, 1]);
});

test.each([
  ["many schemas", 600, 1],
  ["long schemas", 20, 100_000],
])("%s evict the least recently used entry", (_, count, length) => {
  const compileCached = createCountingCache();
  const [stale, busy] = [compileCached({ title: "stale" }), compileCached({ title: "busy" })];
  for (let index = 0; index < count; index++) {
    compileCached({ title: "a".repeat(length), const: index });
    expect(compileCached({ title: "busy" })).toBe(busy);
  }
  expect(compileCached({ title: "stale" })).not.toBe(stale);
});
