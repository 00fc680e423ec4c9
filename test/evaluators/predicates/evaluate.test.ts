import { describe, expect, test } from "vitest";
import { COMPARISONS, I128_MAX, I128_MIN } from "../../../src/contracts/estamora/expressions.ts";
import { evaluateCase, explainCase } from "../../../src/evaluators/predicates/case.ts";
import { describeDecision, describeFault } from "../../../src/evaluators/predicates/messages.ts";
import { compareValues, fromLiteral, toInteger } from "../../../src/evaluators/predicates/values.ts";
import {
  createActor,
  createArithmetic,
  createEquality,
  createInfixComparison,
  createInput,
  createLiteral,
  createRead,
  createSum,
  readAllowance,
  readBalance,
} from "../../support/estamora.ts";

const [MAX, MIN] = [String(I128_MAX), String(I128_MIN)];
const allowances = [
  { from: "alice", spender: "bob", amount: "7", live_until_ledger: 100 },
  { from: "bob", spender: "alice", amount: "9", live_until_ledger: 99 },
  { from: "alice", spender: "carol", amount: "20" },
];
const views = {
  nothing: null,
  flag: { bool: true },
  name: { text: "Coin" },
  list: { sequence: [null] },
  info: { record: { admin: { address: "alice" }, cap: { integer: "3" }, none: null } },
};
const createWorld = (balances) => ({ balances, ledger_sequence: 100, allowances, views });
const createCase = (predicate, overrides = {}) => ({
  predicate,
  inputs: {},
  before: createWorld({ alice: "10", bob: "1" }),
  after: createWorld({ alice: "6", bob: "5" }),
  ...overrides,
});
const getOutcome = (predicate, overrides?) => evaluateCase(createCase(predicate, overrides));
const evaluateValue = (expression, overrides?) => {
  const result = explainCase(createCase(createEquality(expression, createLiteral(null)), overrides));
  return result.outcome === "error" ? `!${result.fault.code}` : result.observed[0];
};
const createField = (of, name) => ({ kind: "field", of, field: name });
const createAllowanceExpiry = (from, spender) => ({ kind: "allowance_expiry", from, spender });
const createNegation = (predicate) => ({ kind: "not", predicate });
const nestValue = (depth, innermost, wrapValue) =>
  Array.from({ length: depth }).reduce((inner) => wrapValue(inner), innermost);
const [HELD, VIOLATED, ERROR] = [
  createEquality(createLiteral(1), createLiteral(1)),
  createEquality(createLiteral(1), createLiteral(2)),
  createEquality(createInput("absent"), createLiteral(1)),
];

describe("values", () => {
  test.each(["-0", "+1", "01", "1.0", "1e3", "", " 1", "1\n", "x1", "١", `${I128_MAX + 1n}`, `${I128_MIN - 1n}`])(
    "the string %j does not coerce to an integer",
    (value) => expect(toInteger(value)).toBeUndefined(),
  );

  test.each(["0", "-1", MAX, MIN])("the string %s coerces to that integer", (value) => {
    expect(toInteger(value)).toBe(BigInt(value));
  });

  test.each([
    [4, 4n],
    [0, 0n],
    [-120, -120n],
    [3e25, 3n * 10n ** 25n],
    [2 ** 70, 1180591620717411300000n],
    [2n ** 53n + 1n, 2n ** 53n],
    [1e39, `1${"0".repeat(39)}`],
    [-0, "-0"],
    [0.25, "0.25"],
    [-12.5, "-12.5"],
    [1.5e-7, "0.00000015"],
    [2 ** 50 + 0.25, "1125899906842624.3"],
    [2 ** -44, "0.00000000000005684341886080802"],
  ])("the number literal %s evaluates to %s", (number, value) => expect(fromLiteral(number)).toBe(value));

  test.each([
    ["8", "11", "less"],
    ["11", "1x", "less"],
    ["1x", "8", "less"],
    [5n, "5", "equal"],
    [5n, "05", "incomparable"],
    [false, "true", "less"],
    [true, "false", "greater"],
    [true, "True", "incomparable"],
    [1n, true, "incomparable"],
    [{ address: "bob" }, "bob", "equal"],
    [{ address: "10" }, "9", "less"],
    [{ address: "true" }, true, "incomparable"],
    ["\uffff", "\u{10000}", "less"],
    ["\u{10001}", "\u{10000}", "greater"],
    ["a", "a\0", "less"],
    ["a\0", "a", "greater"],
    [null, null, "equal"],
    [null, "", "incomparable"],
    [0n, null, "incomparable"],
    [views.list, views.list, "incomparable"],
    [views.info, views.info, "incomparable"],
  ])("comparing %o with %o returns %s", (left, right, order) => expect(compareValues(left, right)).toBe(order));
});

describe("expressions", () => {
  test.each([
    [readBalance("alice"), 6n],
    [readBalance("constructor"), 0n],
    [readAllowance("alice", "bob"), 7n],
    [readAllowance("bob", "alice"), 0n],
    [readAllowance("alice", "carol"), 20n],
    [readAllowance("bob", "carol"), 0n],
    [createRead("balance", createLiteral("alice")), "!failed-read"],
    [createRead("balance"), "!failed-read"],
    [createRead("balance", createActor("alice"), createLiteral(null)), "!failed-read"],
    [createRead("allowance", createActor("alice")), "!failed-read"],
    [createRead("name", createActor("alice")), "!failed-read"],
    [createRead("constructor"), "!failed-read"],
    [createRead("name"), "Coin"],
    [createRead("flag"), true],
    [createRead("nothing"), null],
    [createSum("balances"), 11n],
    [createSum("allowances"), 27n],
    [createSum("supply"), "!failed-set"],
    [createField(createRead("info"), "cap"), 3n],
    [createField(createRead("info"), "none"), null],
    [createField(createRead("info"), "__proto__"), "!missing-field"],
    [createField(createLiteral(null), "cap"), "!missing-field"],
    [createRead("balance", createField(createRead("info"), "admin")), 6n],
    [{ kind: "ledger_sequence" }, 100n],
    [createAllowanceExpiry(createActor("bob"), createActor("alice")), 99n],
    [createAllowanceExpiry(createActor("alice"), createActor("carol")), null],
    [createAllowanceExpiry(createActor("bob"), createActor("bob")), null],
    [createAllowanceExpiry(createActor("alice"), createLiteral("bob")), "!not-an-address"],
    [{ kind: "resource_member" }, "!no-member"],
    [createInput("__proto__"), "!unknown-input"],
    [createArithmetic("-", createLiteral(10), createLiteral("3"), createLiteral(2)), 5n],
    [createArithmetic("*", createLiteral(-4), createLiteral(0)), 0n],
    [createArithmetic("/", createLiteral(-7), createLiteral(2)), -3n],
    [createArithmetic("/", createLiteral(1), createLiteral(0)), "!zero-divisor"],
    [createArithmetic("/", createLiteral(MIN), createLiteral(-1)), "!overflow"],
    [createArithmetic("+", createLiteral(MAX), createLiteral(1), createLiteral(-1)), "!overflow"],
    [createArithmetic("+", createLiteral(MAX), createLiteral(1), createLiteral("x")), "!not-an-integer"],
    [createArithmetic("+", createLiteral("x"), createInput("absent")), "!unknown-input"],
    [createArithmetic("+"), "!no-operands"],
  ])("%j evaluates to %s", (expression, value) => expect(evaluateValue(expression)).toBe(value));

  test("a sum fails if an intermediate total overflows", () => {
    expect(evaluateValue(createSum("balances"), { after: createWorld({ a: MAX, b: "1", c: "-1" }) })).toBe("!overflow");
    expect(evaluateValue(createSum("balances"), { after: createWorld({ a: MAX, c: "-1", b: "1" }) })).toBe(I128_MAX);
  });

  test("resource_member may be Absent", () =>
    expect(evaluateValue({ kind: "resource_member" }, { member: null })).toBeNull());
});

describe("predicates", () => {
  test.each([
    [1, ["not_equal", "less_than", "less_or_equal"]],
    [2, ["equal", "less_or_equal", "greater_or_equal"]],
    [3, ["not_equal", "greater_than", "greater_or_equal"]],
    [null, ["not_equal"]],
  ])("comparing %s with 2 satisfies exactly %j", (left, expectedComparisons) => {
    expect(
      COMPARISONS.filter(
        (kind) => getOutcome(createInfixComparison(createLiteral(left), kind, createLiteral(2))) === "held",
      ),
    ).toEqual(expectedComparisons);
  });

  const createInRange = (value, min, max) => ({
    kind: "in_range",
    value: createLiteral(value),
    min: createLiteral(min),
    max: createLiteral(max),
  });
  const createDelta = (target, direction, by?) => ({ kind: "delta", target, direction, by });
  test.each([
    [createInRange(1, 1, 1), "held"],
    [createInRange(0, 1, 2), "violated"],
    [createInRange(3, 1, 2), "violated"],
    [createInRange(3, 1, null), "held"],
    [createInRange(1, null, 2), "violated"],
    [{ kind: "one_of", value: createLiteral(2), allowed: [createLiteral(1), createLiteral("2")] }, "held"],
    [{ kind: "one_of", value: createLiteral(2), allowed: [createLiteral(null)] }, "violated"],
    [{ kind: "one_of", value: createLiteral(2), allowed: [createLiteral(2), createInput("absent")] }, "error"],
    [{ kind: "unchanged", target: createSum("balances") }, "held"],
    [{ kind: "unchanged", target: readBalance("bob") }, "violated"],
    [{ kind: "unchanged", target: createRead("info") }, "violated"],
    [createDelta(readBalance("bob"), "increase"), "held"],
    [createDelta(readBalance("bob"), "decrease"), "violated"],
    [createDelta(readBalance("bob"), "unchanged"), "violated"],
    [createDelta(readBalance("alice"), "decrease"), "held"],
    [createDelta(createLiteral(1), "increase"), "violated"],
    [createDelta(createLiteral(1), "decrease"), "violated"],
    [createDelta(createLiteral(1), "unchanged"), "held"],
    [createDelta(createLiteral("x"), "unchanged"), "error"],
    [createDelta(createLiteral(1), "increase", createLiteral(0)), "held"],
    [createDelta(createLiteral(1), "increase", createLiteral(1)), "violated"],
    [createDelta(createLiteral(1), "decrease", createLiteral(1)), "violated"],
    [createDelta(createLiteral(1), "increase", createLiteral(true)), "error"],
    [createDelta(readBalance("bob"), "decrease", createLiteral(-4)), "held"],
    [createDelta(readBalance("bob"), "increase", createArithmetic("-", readBalance("bob"), createLiteral(1))), "held"],
    [createDelta(createLiteral(1), "unchanged", createLiteral(0)), "held"],
    [createDelta(createLiteral(1), "unchanged", createLiteral(1)), "violated"],
    [createDelta(readBalance("bob"), "unchanged", createLiteral(0)), "violated"],
    [{ kind: "all_of", predicates: [] }, "held"],
    [{ kind: "all_of", predicates: [HELD, VIOLATED] }, "violated"],
    [{ kind: "all_of", predicates: [VIOLATED, ERROR] }, "error"],
    [{ kind: "any_of", predicates: [] }, "violated"],
    [{ kind: "any_of", predicates: [VIOLATED, HELD] }, "held"],
    [{ kind: "any_of", predicates: [HELD, ERROR] }, "error"],
    [createNegation(VIOLATED), "held"],
    [createNegation(HELD), "violated"],
    [createNegation(ERROR), "error"],
  ])("%j is %s", (predicate, expected) => expect(getOutcome(predicate)).toBe(expected));

  test("a change outside the i128 range violates a delta, even if the amount matches", () => {
    const worlds = { before: createWorld({ a: "-1" }), after: createWorld({ a: MAX }) };
    expect(getOutcome(createDelta(readBalance("a"), "decrease", createLiteral(MIN)), worlds)).toBe("violated");
  });

  test("an input is evaluated in each world", () => {
    expect(
      getOutcome(createDelta(createInput("held"), "increase", createLiteral(4)), {
        inputs: { held: readBalance("bob") },
      }),
    ).toBe("held");
  });

  test.each([
    [createInfixComparison(readBalance("bob"), "less_than", createLiteral("x")), 'less than "x"', "5"],
    [createInRange(3, 1, null), "from 1 to absent", "3"],
    [
      { kind: "one_of", value: createActor("bob"), allowed: [createLiteral(true), createRead("list")] },
      "one of true, a sequence of 1",
      "bob",
    ],
    [{ kind: "unchanged", target: readBalance("bob") }, "still 1", "5"],
    [createDelta(readBalance("alice"), "decrease", createLiteral(3)), "a decrease by 3", "10, then 6"],
    [{ kind: "all_of", predicates: [HELD, VIOLATED, createNegation(HELD)] }, "all of (2; not (1))", "1; 1"],
  ])("describes the expected and observed values of %j", (predicate, expected, observed) => {
    expect(describeDecision(explainCase(createCase(predicate)))).toEqual({ expected, observed });
  });

  test("reports the first error with its class", () => {
    const getErrorMessage = (predicate) => describeFault(explainCase(createCase(predicate)).fault);
    expect(getErrorMessage(createEquality(createInput("x"), createSum("y")))).toBe(
      'VECTOR_ERROR: there is no input named "x"',
    );
    expect(
      getErrorMessage(createEquality(createArithmetic("/", createLiteral(1), createLiteral(0)), createInput("x"))),
    ).toBe("EXECUTION_ERROR: division by zero");
  });
});

describe("adversarial documents", () => {
  const addZero = (inner) => createArithmetic("+", inner, createLiteral(0));
  const createInputChain = (length, referenceCount) =>
    Object.fromEntries(
      Array.from({ length: length + 1 }, (_, index) => [
        `i${index}`,
        index === length
          ? createLiteral(1)
          : createArithmetic("+", ...Array(referenceCount).fill(createInput(`i${index + 1}`))),
      ]),
    );

  test.each([
    ["an operand", addZero, 1n],
    ["an argument", (inner) => createRead("balance", inner), "!failed-read"],
    ["a record", (inner) => createField(inner, "x"), "!missing-field"],
    ["a holder", (inner) => createAllowanceExpiry(inner, createActor("bob")), "!not-an-address"],
  ])("%s is valid at depth 20 and an error at depth 21", (_, wrapValue, expectedAtLimit) => {
    expect(evaluateValue(nestValue(20, createLiteral(1), wrapValue))).toBe(expectedAtLimit);
    expect(evaluateValue(nestValue(21, createLiteral(1), wrapValue))).toBe("!too-deep");
  });

  test("an input cached at a low depth still exceeds the limit at a higher depth", () => {
    const inputs = { deep: nestValue(18, createLiteral(1), addZero) };
    expect(getOutcome(createEquality(createInput("deep"), addZero(createInput("deep"))), { inputs })).toBe("held");
    expect(
      getOutcome(createEquality(createInput("deep"), nestValue(2, createInput("deep"), addZero)), { inputs }),
    ).toBe("error");
  });

  test("memoizes inputs that would otherwise take 1000^9 steps", () => {
    expect(evaluateValue(createInput("i0"), { inputs: createInputChain(9, 1000) })).toBe(1000n ** 9n);
  });

  test("an input cycle with high fan-out is an error", () => {
    expect(
      evaluateValue(createInput("a"), { inputs: { a: createArithmetic("+", ...Array(100).fill(createInput("a"))) } }),
    ).toBe("!too-deep");
  });

  test("computes a repeated sum over many balances once", () => {
    const after = createWorld(Object.fromEntries(Array.from({ length: 30_000 }, (_, index) => [`a${index}`, "1"])));
    expect(
      evaluateValue({ ...createArithmetic("+"), operands: Array(30_000).fill(createSum("balances")) }, { after }),
    ).toBe(900_000_000n);
  });

  test("predicates nest to depth 1000, and deeper nesting is an error instead of a crash", () => {
    expect(getOutcome(nestValue(1000, HELD, createNegation))).toBe("held");
    expect(explainCase(createCase(nestValue(1001, HELD, createNegation))).fault.code).toBe("too-nested");
    const loop = { kind: "all_of", predicates: [] };
    loop.predicates.push(loop, loop);
    expect(getOutcome(loop)).toBe("error");
  });

  test("__proto__ is a valid name", () => {
    const createProtoEntry = (value) => Object.fromEntries([["__proto__", value]]);
    expect(
      evaluateValue(createInput("__proto__"), {
        inputs: createProtoEntry(readBalance("__proto__")),
        after: createWorld(createProtoEntry("8")),
      }),
    ).toBe(8n);
  });
});
