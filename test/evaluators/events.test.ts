import { expect, test } from "vitest";
import { BASELINE_EVENT, replaceParameters } from "../../generators/events/baseline.ts";
import { measureEvent } from "../../oracles/events/metrics.ts";
import { createEventViolationFinder } from "../../oracles/events/violations.ts";
import { EVENT_LIMITS } from "../../src/contracts/event.ts";
import { validateEvent } from "../../src/evaluators/events.ts";
import { formatEvent } from "../../src/suites/events/format.ts";
import { MINIMAL_EVENT } from "../../src/suites/events/shrink.ts";

const createNestedArray = (levels) => JSON.parse(`${"[".repeat(levels)}0${"]".repeat(levels)}`);
const createEventWithValue = (value) => replaceParameters(BASELINE_EVENT, { a: value });
const createEventAtTime = (time) => ({ ...BASELINE_EVENT, time });

test("measures depth from 0, excludes keys from the node count, and counts UTF-8 bytes", () => {
  expect(measureEvent({ é: ["😀", null, {}], b: 12_345 })).toMatchObject({ depth: 2, nodes: 6, bytes: 7 });
});

test.each([
  ["depth 12", createEventWithValue(createNestedArray(8)), []],
  ["depth 13", createEventWithValue(createNestedArray(9)), ["depth"]],
  ["nesting too deep for recursion", createEventWithValue(createNestedArray(100_000)), ["depth"]],
  ["29 February 2000", createEventAtTime("2000-02-29T00:00:00Z"), []],
  ["29 February of the year 0", createEventAtTime("0000-02-29T00:00:00Z"), []],
  ["29 February 1900", createEventAtTime("1900-02-29T00:00:00Z"), ["calendar"]],
  ["31 April", createEventAtTime("2024-04-31T00:00:00.5Z"), ["calendar"]],
  ["a leap second", createEventAtTime("2016-12-31T23:59:60Z"), ["pattern"]],
  ["2,048 astral characters", createEventWithValue("😀".repeat(2048)), []],
  ["a lone surrogate in a key", createEventWithValue({ "\ud83d": 0 }), ["Unicode"]],
  ["a reserved key", createEventWithValue(JSON.parse('{"__proto__":0}')), ["not"]],
  ["an integer that a double cannot represent", createEventWithValue(2n ** 53n + 1n), ["maximum"]],
])("%s", (_, event, rules) => {
  expect(createEventViolationFinder(EVENT_LIMITS)(event).map(({ rule }) => rule)).toEqual(rules);
  expect(validateEvent(event)).toBe(rules.length === 0);
});

test("rejects non-JSON values without throwing", () => {
  const cycle = [];
  cycle.push(cycle);

  for (const value of [cycle, Number.NaN, Infinity, undefined, () => 0, new Array(2 ** 32 - 1), new Array(2)]) {
    expect(validateEvent(createEventWithValue(value))).toBe(false);
  }
  expect(validateEvent(undefined)).toBe(false);
});

test("a provided limit overrides only that limit", () => {
  expect(validateEvent(createEventWithValue(createNestedArray(9)), { depth: 13 })).toBe(true);
  expect(validateEvent(createEventWithValue(createNestedArray(9)), { nodes: 1000 })).toBe(false);
});

test("formatEvent lists the differences from the minimal event", () => {
  const { id: _, ...event } = replaceParameters(MINIMAL_EVENT, { a: ["é".repeat(2048), ...Array(20).fill(0), 1] });

  expect(formatEvent(event).split("\n")).toEqual([
    "the minimal valid event, but with",
    "/id is missing",
    '/data/intent/parameters = {"a":["<é 2048 times>",<0, 20 times>1]}',
  ]);
});
