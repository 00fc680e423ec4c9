import { expect, test } from "vitest";
import {
  createActor,
  createArithmetic,
  createConjunction,
  createDelta,
  createEquality,
  createField,
  createInput,
  createLiteral,
  createNegation,
  createOneOfPredicate,
  createRead,
  createResourceMember,
} from "../../../src/contracts/estamora/builders.ts";
import { formatCase } from "../../../src/suites/predicates/format.ts";

const createWorld = (amount) => ({
  balances: { alice: amount },
  ledger_sequence: 9,
  allowances: [{ from: "alice", spender: "bob", amount: "1", live_until_ledger: 8 }],
  views: { info: { record: { size: { integer: "2" } } } },
});

test("formats a case in infix notation, with both worlds if they differ", () => {
  const predicate = createConjunction(
    createDelta(createRead("balance", createActor("alice")), "increase", createInput("gain")),
    createNegation(createOneOfPredicate(createResourceMember(), createLiteral(-0), createLiteral("1"))),
  );
  const inputs = { gain: createArithmetic("/", createField(createRead("info"), "size"), createLiteral(2)) };

  expect(
    formatCase({ predicate, inputs, before: createWorld("1"), after: createWorld("2"), member: null }).split("\n"),
  ).toEqual([
    'all_of(delta(balance(@alice), increase by $gain), not(one_of(resource_member, [-0.0, "1"])))',
    "$gain = (info().size / 2)",
    "resource_member = null",
    "ledger_sequence = 9",
    "before: @alice holds 1, @alice allows @bob 1 until 8, info() = {size: 2}",
    "after: @alice holds 2, @alice allows @bob 1 until 8, info() = {size: 2}",
  ]);
});

test("escapes control and confusable characters", () => {
  const emptyWorld = { balances: {}, ledger_sequence: 1, allowances: [] };
  const predicate = createEquality(createLiteral("e\u0301\u009b"), createActor("\u001b[2J"));

  expect(formatCase({ predicate, inputs: {}, before: emptyWorld, after: emptyWorld })).toBe(
    '"e\\u{301}\\u{9b}" == @"\\u001b[2J"',
  );
});
