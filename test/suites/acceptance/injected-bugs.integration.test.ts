import { describe, expect, test } from "vitest";
import { BASELINE_EVENT } from "../../../generators/events/baseline.ts";
import { padBytesInValues } from "../../../generators/events/padding.ts";
import { countNodes } from "../../../src/core/json.ts";
import { MINIMAL_EVENT } from "../../../src/suites/events/shrink.ts";
import createEventsSuite from "../../../src/suites/events/suite.ts";
import { MINIMAL_REQUEST } from "../../../src/suites/requests/shrink.ts";
import createRequestsSuite from "../../../src/suites/requests/suite.ts";
import * as buggyEvents from "../../support/buggy-event-validator.mjs";
import * as buggyRequests from "../../support/buggy-request-validator.mjs";
import { findBugs, fuzzFunction, memoizeSuite, triageCase } from "../../support/planted-bugs.ts";

const toSignature = (cause) => cause.replace(/(?<=^\S+): /, " | ");

describe.each([
  {
    suite: memoizeSuite(createEventsSuite()),
    runs: 6000,
    minimal: MINIMAL_EVENT,
    ...buggyEvents,
    combinedBugs: ["depth-one-more", "bytes-exclusive", "uuid-any-case", "every-century-leaps", "length-in-utf16"],
  },
  {
    suite: memoizeSuite(createRequestsSuite()),
    runs: 2000,
    minimal: MINIMAL_REQUEST,
    ...buggyRequests,
    combinedBugs: ["long-rows", "relative-symmetry", "boolean-entries", "size-63", "id-of-65"],
  },
])("$suite.name", ({ suite, runs, minimal, INJECTED_BUGS, createValidator, combinedBugs }) => {
  test("the reference and built-in validators pass every case", async () => {
    const builtin = await suite.subjects[0].load();

    expect((await fuzzFunction(suite, createValidator(), 1200)).verdicts.pass).toBe(1200);
    expect((await fuzzFunction(suite, builtin.run, runs)).verdicts.pass).toBe(runs);
  });

  test.each(Object.entries(INJECTED_BUGS))("%s is found, has one cause and shrinks", async (bug, [cause, nodes]) => {
    const findings = await findBugs(suite, createValidator(bug), [256, 1200, runs]);

    // An exception's signature has its message template and top stack frame after the class name, so strip them.
    expect(findings.map(({ signature }) => signature.replace(/(?<=Error): .*/, ""))).toEqual([toSignature(cause)]);
    expect(countNodes(findings[0].case) - countNodes(minimal)).toBeLessThanOrEqual(nodes);
    const invalidPaths = new Set(suite.oracle.computeExpected(findings[0].case).map(({ path }) => path.join("/")));
    expect(invalidPaths.size).toBeLessThanOrEqual(1);
  });

  test("combined bugs keep separate causes", async () => {
    const findings = await findBugs(suite, createValidator(...combinedBugs), [1200]);

    expect(findings.map(({ signature }) => signature).sort()).toEqual(
      combinedBugs.map((bug) => toSignature(INJECTED_BUGS[bug][0])).sort(),
    );
  });

  test.each([
    ["accepts everything", () => true, "wrongly-accepted: everything", 1],
    ["rejects everything", () => false, "wrongly-rejected: ordinary cases", countNodes(minimal)],
    ["returns a string", () => "yes", "malformed: not a boolean", 1],
  ])("a subject that %s has one cause and shrinks to the minimal case", async (_, run, cause, nodes) => {
    const findings = await findBugs(suite, run, [1200]);

    expect(findings).toMatchObject([{ signature: toSignature(cause) }]);
    expect(countNodes(findings[0].case)).toBe(nodes);
  });
});

test("a bug that needs an event at the byte limit and one more feature shrinks to only those", async () => {
  const validateCorrectly = buggyEvents.createValidator();
  const validateLeniently = buggyEvents.createValidator("bytes-one-more");
  const run = (event) => (event?.subject === "order17" ? validateLeniently(event) : validateCorrectly(event));
  const start = padBytesInValues(BASELINE_EVENT, 16_385, "a", (members) => members);

  const [{ case: smallest }] = await triageCase(createEventsSuite(), run, start);

  const { intent } = MINIMAL_EVENT.data;
  const data = { ...MINIMAL_EVENT.data, intent: { ...intent, parameters: { t: expect.any(Array) } } };
  expect(smallest).toEqual({ ...MINIMAL_EVENT, subject: "order17", data });
});
