import { expect, test } from "vitest";
import { countNodes } from "../../src/core/json.ts";
import { createSnapshot, TRUNCATION_MARKER } from "../../src/core/snapshot.ts";

test("truncates a large array to the node limit and appends a marker", () => {
  const row = Array(30_000).fill(0);
  expect((createSnapshot(row) as unknown[]).slice(19_999)).toEqual([0, TRUNCATION_MARKER]);
  expect(countNodes(createSnapshot(Array(30_000).fill(row)))).toBeLessThan(20_010);
});
