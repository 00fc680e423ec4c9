/**
 * Fuzzes the runner: after one expectation of a generated vector is mutated, only the corresponding check must fail.
 */
import { expect, test } from "vitest";
import { createActor, createEquality, createLiteral } from "../../../src/contracts/estamora/builders.ts";
import { replaceValueAt } from "../../../src/core/json.ts";
import { evaluateTranscript } from "../../../src/evaluators/vectors/evaluate.ts";
import { SoundToken } from "../../../src/suites/vectors/subjects/reference-token.ts";
import createVectorsSuite from "../../../src/suites/vectors/suite.ts";
import { generateCases } from "../../support/suites.ts";

const suite = createVectorsSuite({ settings: { vectors: { sequences: false } } });
const runToken = suite.adaptExport(SoundToken);

function getFailedChecks(vector) {
  const plan = suite.oracle.computeExpected(vector);
  const { checks } = evaluateTranscript(plan, runToken(plan.scenario));
  return checks
    .filter(({ status }) => status === "failed" || status === "error")
    .map(({ name }) => `${name.dimension} ${name.id}`);
}

const incrementLiteral = ({ value }) => createLiteral(String(BigInt(value) + 1n));

/**
 * Each mutator returns tuples of an expectation's path, an incorrect value for it, and the check that must then fail.
 */
const MUTATORS = {
  "a state assertion": ({ expected }) =>
    expected.state_assertions.map(({ id, predicate }, index) => [
      ["expected", "state_assertions", index, "predicate", "right"],
      incrementLiteral(predicate.right),
      `state ${id}`,
    ]),
  "a return value": ({ expected: { returns } }) =>
    returns ? [[["expected", "returns"], incrementLiteral(returns), "behavior returns"]] : [],
  "an event's topic": ({ expected, fixtures }) =>
    expected.events.required.flatMap(({ event, topics }) =>
      topics.map((topic, index) => {
        const otherActor = fixtures.actors.find(({ name }) => name !== topic.ref);
        return [
          ["expected", "events", "required", 0, "topics", index],
          otherActor ? createActor(otherActor.name) : createLiteral("nobody"),
          `event ${event}/0/topics/${index}`,
        ];
      }),
    ),
  "an event's data": ({ expected }) =>
    expected.events.required.flatMap(({ event, data }) =>
      data.map((value, index) => [
        ["expected", "events", "required", 0, "data", index],
        incrementLiteral(value),
        `event ${event}/0/data/${["amount", "live_until_ledger"][index]}`,
      ]),
    ),
  "a forbidden event": ({ expected }) =>
    expected.events.required.map(({ event }) => [
      ["expected", "events"],
      { required: [], forbidden: [event] },
      `event ${event}/forbidden`,
    ]),
  "the reason for a failure": ({ expected: { failure } }) =>
    failure?.startsWith("insufficient") ? [[["expected", "failure"], "invalid-amount", "failure reason"]] : [],
  "an assertion": ({ kind }) => {
    const assertion = {
      id: "added",
      category: "behavior",
      description: "One is never two.",
      predicate: createEquality(createLiteral(1), createLiteral(2)),
    };
    return kind === "state" ? [[["assertions"], [assertion], "behavior added"]] : [];
  },
  "an invariant": ({ method, inputs, expected }) =>
    method === "burn" && expected.outcome === "success" && inputs.amount.value !== "0"
      ? [[["expected", "invariants"], ["balances-conserved-by-transfer"], "invariant balances-conserved-by-transfer"]]
      : [],
};

const cases = [...generateCases(suite, 320, 5)].map((labeledCase) => labeledCase.case);

test.each(Object.entries(MUTATORS))("mutating %s fails only the corresponding check", (_, getMutations) => {
  const mutants = cases.flatMap((vector) =>
    getMutations(vector).map(([path, replacement, check]) => [replaceValueAt(vector, path, replacement), check]),
  );

  expect(mutants.length).toBeGreaterThan(10);
  for (const [vector, check] of mutants) expect(getFailedChecks(vector), vector.description).toEqual([check]);
});
