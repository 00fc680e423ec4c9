import { describe, expect, test } from "vitest";
import { getRuleName } from "../../../oracles/acceptance/violations.ts";
import { measureEvent } from "../../../oracles/events/metrics.ts";
import { validateNumericsRequest } from "../../../oracles/numerics/request.ts";
import { stringifyJson } from "../../../src/core/json-text.ts";
import { validateEvent } from "../../../src/evaluators/events.ts";
import createEventsSuite from "../../../src/suites/events/suite.ts";
import createRequestsSuite from "../../../src/suites/requests/suite.ts";
import { generateCases } from "../../support/suites.ts";

const eventSuite = createEventsSuite();
const getBoundaryKey = ({ rule, valid }) => `${valid} ${rule}`;

function findMissedBoundaries(suite, cases) {
  const reached = new Set(cases.map(getBoundaryKey));
  return suite.generator.listBoundaries().filter((boundary) => !reached.has(getBoundaryKey(boundary)));
}

describe.each([
  { suite: eventSuite, isValid: (event) => validateEvent(event) },
  { suite: createRequestsSuite(), isValid: (request) => validateNumericsRequest(request) === undefined },
])("$suite.name", ({ suite, isValid }) => {
  test.each(["valid", "boundary", "invalid"])("%s cases match their labels", (mode) => {
    const expected = mode !== "invalid";

    const cases = [...generateCases(suite, mode === "valid" ? 300 : 900, 2, mode)];

    expect(cases.filter((generated) => generated.valid !== expected || isValid(generated.case) !== expected)).toEqual(
      [],
    );
  });

  test("an invalid case violates rules at one path and has no extreme value", () => {
    for (const { case: input, rule } of generateCases(suite, 900, 3, "invalid")) {
      expect(new Set(suite.oracle.computeExpected(input).map(({ path }) => path.join("/"))).size, rule).toBe(1);
      expect(rule).not.toContain("far");
    }
  });

  test("a short search reaches every boundary", () => {
    expect(findMissedBoundaries(suite, [...generateCases(suite, 1300, 4)])).toEqual([]);
  });

  test("a batch is deterministic for the same request", () => {
    const serializeBatch = () => stringifyJson([...generateCases(suite, 100, 5)]);

    expect(serializeBatch()).toBe(serializeBatch());
  });
});

test("1,000 cases reach both sides of every limit of the event", () => {
  const cases = [...generateCases(eventSuite, 1000, 6)];
  const isPrimaryLimit = ({ rule }) =>
    /(min|max)(imum|Length|Items|Properties) -?\d+$/.test(rule) && !rule.includes(": item");
  const results = cases.map(({ case: input, rule = "" }) => ({
    rule,
    ...measureEvent(input),
    violatedRules: eventSuite.oracle.computeExpected(input).map(getRuleName).join(),
  }));

  expect(eventSuite.generator.listBoundaries().filter(isPrimaryLimit).length).toBeGreaterThan(100);
  expect(findMissedBoundaries(eventSuite, cases).filter(isPrimaryLimit)).toEqual([]);
  const allLimitsResult = results.find(({ rule }) => rule === "depth, nodes and bytes at once");
  expect(allLimitsResult).toMatchObject({ depth: 12, nodes: 512, bytes: 16_384, violatedRules: "" });
  for (const [metric, limit, variants] of [
    ["depth", 12, ["through arrays to", "through objects to"]],
    ["nodes", 512, ["through arrays to", "through objects to"]],
    ["bytes", 16_384, ["by keys", "by values"]],
  ]) {
    for (const variant of variants) {
      const matching = results.filter(({ rule }) => rule.startsWith(metric) && rule.includes(variant));
      const sides = new Set(matching.map((event) => `${event[metric]} ${event.violatedRules}`));
      expect([...sides].sort()).toEqual([`${limit} `, `${limit + 1} ${metric}`]);
    }
  }
});

test("custom limits change the cases, and unreachable boundaries are reported as missed", () => {
  const limits = { depth: 4, nodes: 40, bytes: 1024 };
  const suite = createEventsSuite({ settings: { events: limits } });

  const cases = [...generateCases(suite, 400)];

  expect(cases.filter((generated) => validateEvent(generated.case, limits) !== generated.valid)).toEqual([]);
  expect(cases.some((generated) => measureEvent(generated.case).nodes === 41)).toBe(true);
  expect(findMissedBoundaries(suite, cases)).toContainEqual({
    rule: "#/data/intent/parameters maxItems 64",
    valid: true,
  });
});

test.each([
  [12, "must be an object"],
  [{ size: 1 }, 'no key "size"'],
  [{ keysAreNodes: 1 }, "settings.events.keysAreNodes must be true or false, not 1"],
  [{ keysAreNodes: true, nodes: 79 }, "from 80 to 20000"],
  [{ depth: 3 }, "settings.events.depth must be an integer from 4 to 100, not 3"],
  [{ bytes: "2048" }, 'not "2048"'],
])("rejects the setting %j", (setting, message) => {
  expect(() => createEventsSuite({ settings: { events: setting } })).toThrow(message);
});
