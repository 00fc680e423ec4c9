import { expect, test } from "vitest";
import { countExpressionNodes } from "../../../src/suites/predicates/shrink/rank.ts";
import createPredicatesSuite from "../../../src/suites/predicates/suite.ts";
import { findBugs, fuzzFunction, memoizeSuite } from "../../support/planted-bugs.ts";
import { createEvaluator, INJECTED_BUGS } from "../../support/predicate-bugs.mjs";

const suite = memoizeSuite(createPredicatesSuite());
const evaluate = createEvaluator();

test("the unmodified evaluator passes every case", async () => {
  expect((await fuzzFunction(suite, evaluate, 12_000)).verdicts.pass).toBe(12_000);
});

test.each(Object.entries(INJECTED_BUGS))(
  "%s is detected, has one cause and shrinks to the minimum node count",
  async (bug, { cause, nodes }) => {
    const findings = await findBugs(suite, createEvaluator(bug), [500, 3000, 12_000], { rareAfter: 3000 });

    expect(findings).toMatchObject([{ signature: cause }]);
    expect(countExpressionNodes(findings[0].case)).toBe(nodes);
  },
);

test("bugs injected together keep distinct causes", async () => {
  const bugs = ["floor-division", "incomparable-max-violates", "lapses-a-ledger-early", "by-must-be-positive"];

  const findings = await findBugs(suite, createEvaluator(...bugs), [3000]);

  expect(findings.map(({ signature }) => signature).sort()).toEqual(bugs.map((bug) => INJECTED_BUGS[bug].cause).sort());
});

test.each([
  ["always returns held", () => "held", "everything"],
  ["always throws", () => JSON.parse(""), "everything"],
  ["throws for an error", (input) => ({ held: "held", violated: "violated" })[evaluate(input)].trim(), "error"],
  ["ignores the before world", (input) => evaluate({ ...input, before: input.after }), "before-world"],
  ["returns a boolean", (input) => evaluate(input) === "held", "malformed"],
])("a subject that %s has one cause, not one per operator", async (_, run, signature) => {
  expect(await findBugs(suite, run, [300])).toMatchObject([{ signature }]);
});
