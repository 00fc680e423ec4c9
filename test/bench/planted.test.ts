import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { eventsBugs } from "../../bench/planted/events-bugs.ts";
import { eventsPeer } from "../../bench/planted/events-peer.ts";
import { numericsBugs } from "../../bench/planted/numerics-bugs.ts";
import { numericsPeer } from "../../bench/planted/numerics-peer.ts";
import { predicatesBugs } from "../../bench/planted/predicates-bugs.ts";
import { predicatesPeer } from "../../bench/planted/predicates-peer.ts";
import { createAcceptanceOracle } from "../../oracles/acceptance/oracle.ts";
import { predicateOracle } from "../../oracles/estamora/oracle.ts";
import { createEventViolationFinder } from "../../oracles/events/violations.ts";
import { numericsOracle } from "../../oracles/numerics/index.ts";
import { EVENT_LIMITS } from "../../src/contracts/event.ts";

describe.each([
  ["numerics", numericsBugs, numericsPeer, numericsOracle],
  ["events", eventsBugs, eventsPeer, createAcceptanceOracle("event", createEventViolationFinder(EVENT_LIMITS))],
  ["predicates", predicatesBugs, predicatesPeer, predicateOracle],
])("%s", (_, planted, peer, oracle) => {
  function getVerdictKind(input, bug?) {
    let callResult: object;
    try {
      callResult = { status: "returned", output: planted.createSubject(bug)(input) };
    } catch (error) {
      callResult = { status: "threw", error: { message: String(error), cause: "" } };
    }
    return oracle.evaluateExecution(input, callResult, oracle.computeExpected(input)).kind;
  }

  test.each(Object.entries(planted.witnesses))(
    "the witness of %s fails only when the bug is enabled",
    (bug, witness) => {
      expect([getVerdictKind(witness, bug), getVerdictKind(witness)]).toEqual(["fail", "pass"]);
    },
  );

  test("the reference subject fails none of the fast-check cases", async () => {
    const cases = await fc.sample(peer, { seed: 1, numRuns: 1500 });
    expect(cases.filter((input) => getVerdictKind(input) === "fail")).toEqual([]);
  });
});
