import { expect, test } from "vitest";
import { createEquality, createLiteral, createResourceMember } from "../../../src/contracts/estamora/builders.ts";
import { parsePointer, replaceValueAt, toPointer } from "../../../src/core/json.ts";
import createPredicatesSuite from "../../../src/suites/predicates/suite.ts";
import { RULES } from "../../support/predicate-rules.ts";
import { createPredicateCase } from "../../support/predicate-worlds.ts";

const { validateCase, repairCase } = createPredicatesSuite();
const validCase = createPredicateCase(createEquality(createLiteral(1), createResourceMember()));

test("accepts every case in the rule table", () => {
  expect(
    Object.values(RULES)
      .flat()
      .filter(({ input }) => validateCase(input)),
  ).toEqual([]);
});

test.each([
  ["", null, "", "must be an object"],
  ["/extra", 1, "/extra", "not a known field"],
  ["/predicate", { kind: "constructor" }, "/predicate/kind", "one of equal"],
  ["/predicate", { kind: "not" }, "/predicate", "the field predicate"],
  [
    "/predicate",
    { kind: "delta", target: createLiteral(1), direction: "up" },
    "/predicate/direction",
    "one of increase",
  ],
  ["/predicate/left", { kind: "arithmetic", op: "+", operands: [] }, "/predicate/left/operands", "at least 1"],
  [
    "/predicate/left",
    { kind: "read", method: "x", args: [createLiteral(1), 2] },
    "/predicate/left/args/1",
    "must be an object",
  ],
  ["/predicate/left/value", "\ud800", "/predicate/left/value", "well-formed"],
  ["/predicate/left/value", [], "/predicate/left/value", "a finite number"],
  ["/predicate/left/value", 10n ** 400n, "/predicate/left/value", "a finite number"],
  ["/inputs/\udc00", createLiteral(1), "/inputs/\udc00", "well-formed"],
  ["/member", { integer: "01" }, "/member/integer", "an integer in quotes"],
  ["/member", { text: "a", bool: true }, "/member", "just one of"],
  ["/member", { record: { a: 1 } }, "/member/record/a", "must be null"],
  ["/before/balances/alice", 5, "/before/balances/alice", "in quotes"],
  ["/after/balances/alice", String(2n ** 127n), "/after/balances/alice", "fits i128"],
  ["/before/ledger_sequence", -0, "/before/ledger_sequence", "whole number"],
  ["/before/ledger_sequence", 2 ** 32, "/before/ledger_sequence", "whole number"],
  ["/before/ledger_sequence", 7, "/after/ledger_sequence", "the same"],
  ["/before/allowances/1/live_until_ledger", 7, "/after/allowances/1/live_until_ledger", "the same"],
  ["/after/allowances/1", validCase.after.allowances[0], "/after/allowances/1", "repeats"],
  ["/after/allowances", [], "/before/allowances/0", "in the after world"],
  ["/before/allowances", [], "/after/allowances/0", "in the before world"],
])("rejects %s = %o and reports the error path", (pointer, value, expectedPointer, reason) => {
  const error = validateCase(replaceValueAt(validCase, parsePointer(pointer), value));

  expect([toPointer(error.path), error.reason]).toEqual([expectedPointer, expect.stringContaining(reason)]);
});

test("discards a mutated case with unspecified behavior", () => {
  const createLiteralCase = (value) =>
    createPredicateCase(createEquality(createLiteral(value), createResourceMember()));

  expect([1e20, 2 ** 50 + 0.25, 9007199254740993n].map((value) => repairCase(createLiteralCase(value)))).toEqual([
    null,
    null,
    null,
  ]);
  expect(repairCase(createLiteralCase(1e21))).toEqual(createLiteralCase(1e21));
});
