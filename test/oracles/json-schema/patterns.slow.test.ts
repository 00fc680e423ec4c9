import { expect, test } from "vitest";
import { createSafeRegex } from "../../../oracles/json-schema/patterns.ts";
import { UsageError } from "../../../src/core/errors.ts";

test("throws if a pattern that requires the native engine times out", () => {
  expect(() => createSafeRegex(/^(a+)+\1$/).test(`${"a".repeat(60)}!`)).toThrow(
    new UsageError('The pattern "^(a+)+\\\\1$" backtracks for over 3 seconds on a string of 61 characters.'),
  );
});

test("falls back to the native engine if nested counted quantifiers exceed the step limit", () => {
  const regex = new RegExp(`a|${"(".repeat(40)}b?${"){2}".repeat(40)}`);
  expect(createSafeRegex(regex).test("a".repeat(1000))).toBe(true);
});
