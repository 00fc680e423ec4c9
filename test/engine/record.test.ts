import { expect, test } from "vitest";
import { DISCARDED_REASON, NO_OUTPUT_REASON, REJECTED_REASON } from "../../src/core/verdict.ts";
import { getInconclusiveMessage } from "../../src/engine/record.ts";
import { createSubjectStats, createVerdictCounts } from "../../src/engine/stats.ts";

function getMessage(verdicts, reasons = {}) {
  const createStats = (counts) => ({ ...createSubjectStats(), verdicts: { ...createVerdictCounts(), ...counts } });
  const subjects = { correct: createStats({ pass: 1000 }), tested: { ...createStats(verdicts), reasons } };
  return getInconclusiveMessage({ suites: [{ name: "sums", subjects }] });
}

test.each([
  [{}, {}, "evaluated no cases"],
  [{ pass: 5, undecided: 6 }, { "undecided: rare": 1, "undecided: usual": 5 }, "6 of 11 cases (undecided: usual)"],
  [{ fail: 9 }, {}, "passed none of 9 cases"],
  [{ undecided: 9 }, { [`undecided: ${DISCARDED_REASON}`]: 9 }, "evaluated no cases"],
  [{ pass: 9 }, { [`pass: ${REJECTED_REASON}`]: 5, [`pass: ${NO_OUTPUT_REASON}`]: 4 }, "returned no output to check"],
])("one subject with the verdicts %j makes the run inconclusive", (verdicts, reasons, expectedText) => {
  expect(getMessage(verdicts, reasons)).toContain(expectedText);
});

test.each([
  [{ pass: 5, undecided: 5 }, { "undecided: usual": 5 }],
  [{ excused: 1, fail: 8 }, {}],
  [{ pass: 1, undecided: 8 }, { [`undecided: ${DISCARDED_REASON}`]: 8 }],
  [{ pass: 9 }, { [`pass: ${REJECTED_REASON}`]: 8 }],
])("the verdicts %j are conclusive", (verdicts, reasons) => {
  expect(getMessage(verdicts, reasons)).toBeUndefined();
});

test("a route with few verdicts is evaluated with its family, and one with many is evaluated separately", () => {
  const getRouteMessage = (name, fail) => {
    const createStats = (counts) => ({ ...createSubjectStats(), verdicts: { ...createVerdictCounts(), ...counts } });
    const subjects = { "library/lu": createStats({ pass: 50 }), [name]: createStats({ fail }) };
    return getInconclusiveMessage({ suites: [{ name: "numerics", subjects }] });
  };
  expect(getRouteMessage("library/qr", 0)).toBeUndefined();
  expect(getRouteMessage("library/qr", 20)).toContain("library/qr passed none");
  expect(getRouteMessage("other/qr", 0)).toContain("other/qr evaluated no cases");
});
