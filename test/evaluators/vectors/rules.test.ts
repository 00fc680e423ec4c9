import { describe, expect, test } from "vitest";
import { I128_MAX, I128_MIN } from "../../../src/contracts/estamora/expressions.ts";
import { SEP41_PROFILE } from "../../../src/contracts/estamora/sep41.ts";
import { parsePointer, replaceValueAt, toPointer } from "../../../src/core/json.ts";
import { coerceValue } from "../../../src/evaluators/vectors/arguments.ts";
import { validateBundleVector } from "../../../src/evaluators/vectors/bundle-vector-rules.ts";
import { validateProfile } from "../../../src/evaluators/vectors/profile-rules.ts";
import { validateVector } from "../../../src/evaluators/vectors/vector-rules.ts";
import {
  createActor,
  createArithmetic,
  createEquality,
  createEventExpectation,
  createInput,
  createLiteral,
  createRead,
  createVector,
} from "../../support/estamora.ts";

const approve = createVector("approve", ["ann", "cat", "7", 70], {
  expectedBalances: { ann: "100" },
  expectedEvents: [createEventExpectation("approve", ["ann", "cat"], ["7", 70])],
});
const overdraft = createVector("burn", ["ann", "101"], { failure: "insufficient-balance" });
const formatError = (validationError) =>
  validationError && `${toPointer(validationError.path)}: ${validationError.reason}`;
const getVectorError = (pointer, value, vector = approve) =>
  formatError(validateVector(replaceValueAt(vector, parsePointer(pointer), value), SEP41_PROFILE));

describe("a vector", () => {
  test.each([
    ["/profile", "sep-42", ': must be "sep-41"'],
    ["/profile_version", "1.0.0", ': must be "1.0"'],
    ["/profile_version", 1, ": must be a quoted version"],
    ["/method", "mint", ': "mint" is not a declared method'],
    ["/title", "\u{1f600}".repeat(4), ": must be a string of 5 to 160"],
    ["/tags", ["a", "b", "a"], "/2: repeats"],
    ["/extra", 1, ": is not a known field"],
    ["/__proto__", {}, ": is not a known field"],
    ["/fixtures/actors/2/name", "ann", ': "ann" is declared twice'],
    ["/fixtures/balances/dan", "1", ': "dan" is not a declared actor (declared: ann, ben, cat)'],
    ["/fixtures/balances/__proto__", "1", ": the name must be"],
    ["/fixtures/balances/ann", 100, ": must be an integer in quotes"],
    ["/fixtures/balances/ann", String(I128_MAX + 1n), ": must be an integer in quotes that fits i128"],
    ["/fixtures/total_supply", String(I128_MIN - 1n), ": must be an integer in quotes that fits i128"],
    ["/fixtures/allowances/0/amount", "9".repeat(40), ": must be an integer in quotes that fits i128"],
    ["/fixtures/allowances/0/from", "dan", ': "dan" is not'],
    ["/fixtures/allowances/0/spender", "dan", ': "dan" is not'],
    ["/fixtures/allowances/0/live_until_ledger", 2 ** 32, ": must fit u32"],
    ["/fixtures/ledger/sequence", 2n ** 64n + 1n, ": must fit u32"],
    ["/fixtures/ledger/timestamp", "1969-12-31T23:59:59Z", ": must not be before 1970"],
    ["/fixtures/ledger/timestamp", "2030-02-30T00:00:00Z", ": must be a date and time"],
    ["/fixtures/authorization/constructor", true, ': "constructor" is not'],
    ["/authorization/actors/0", "dan", ': "dan" is not'],
    ["/authorization/substituted_for", ["dan"], '/0: "dan" is not'],
    ["/inputs/extra", createLiteral(1), ': "extra" is not a declared argument'],
    ["/inputs", { from: createActor("ann") }, ": lacks the argument spender"],
    ["/inputs/from", createActor("dan"), '/ref: "dan" is not'],
    ["/inputs/from", createLiteral("dan"), ': "dan" is not'],
    ["/inputs/from", createLiteral(1), ": must give a value of the type address"],
    ["/inputs/amount", createArithmetic("+", createLiteral(1), createLiteral(1)), ": an argument must be a literal"],
    ["/inputs/amount", createInput("amount"), ": must give a value of the type i128"],
    ["/inputs/amount", createLiteral("01"), ": must give a value of the type i128"],
    ["/inputs/live_until_ledger", createLiteral(-1), ": must give a value of the type u32"],
    ["/expected/invariants", ["none"], '/0: "none" is not a declared invariant'],
    ["/expected/events/forbidden", ["none"], '/0: "none" is not a declared event'],
    ["/expected/events/required/0/event", "none", ': "none" is not a declared event'],
    ["/expected/events/required/0/topics/1", createActor("dan"), '/ref: "dan" is not'],
    ["/expected/state_assertions/0/predicate/left", createRead("supply"), '/method: "supply" is not a declared method'],
    ["/expected/state_assertions/0/predicate/left", { kind: "sums" }, "/kind: must be one of literal"],
    ["/expected/failure", "wrong-actor", ": is allowed only when the outcome is failure"],
  ])("is rejected if %s is %o", (pointer, value, expectedMessage) => {
    expect(getVectorError(pointer, value)?.slice(0, pointer.length + expectedMessage.length)).toBe(
      pointer + expectedMessage,
    );
  });

  test.each([
    ["/fixtures/balances", { ann: String(I128_MAX), ben: String(I128_MIN) }],
    ["/fixtures/ledger", { sequence: 2 ** 32 - 1, timestamp: "1970-01-01T00:00:00Z" }],
    ["/fixtures/allowances/0/live_until_ledger", 2 ** 32 - 1],
    ["/inputs/from", createLiteral("ann")],
    ["/title", "\u{1f600}".repeat(160)],
  ])("is accepted if %s is %j", (pointer, value) => expect(getVectorError(pointer, value)).toBeUndefined());

  test("has numeric array indexes in the validation error path", () => {
    const path = ["expected", "events", "required", 0, "topics", 1, "ref"];
    expect(validateVector(replaceValueAt(approve, path, "dan"), SEP41_PROFILE).path).toEqual(path);
  });

  test("cannot both require and forbid an event", () => {
    expect(getVectorError("/expected/events/forbidden", ["approve"])).toMatch(
      /^\/expected\/events\/required\/0\/event: .*both/,
    );
  });

  test("must reference a declared failure, or no failure if it is a wildcard", () => {
    expect(getVectorError("/expected/failure", "none", overdraft)).toMatch(
      /^\/expected\/failure: .*not a declared failure/,
    );
    expect(getVectorError("/profile", "*", overdraft)).toMatch(/^\/expected\/failure: .*failure_category/);
  });

  test("must have the format version instead of the profile version if it is a wildcard", () => {
    const profile = { ...SEP41_PROFILE, version: "2.0" };
    expect(validateVector({ ...approve, profile: "*" }, profile)).toBeUndefined();
    expect(validateVector(approve, profile).path).toEqual(["profile_version"]);
  });

  test("is rejected without a stack overflow if it is nested too deeply", () => {
    const predicate = Array.from({ length: 100_000 }).reduce(
      (inner) => ({ kind: "not", predicate: inner }),
      createEquality(createLiteral(1), createLiteral(1)),
    );
    expect(getVectorError("/expected/state_assertions/0/predicate", predicate)).toMatch(/nested deeper than 1000/);
  });
});

test.each([
  ["u32", [0n, 2n ** 32n - 1n], [-1n, 2n ** 32n, true]],
  ["i32", [-(2n ** 31n), 2n ** 31n - 1n], [-(2n ** 31n) - 1n, 2n ** 31n]],
  ["u64", [2n ** 64n - 1n], [2n ** 64n]],
  ["timepoint", [0n, 2n ** 64n - 1n], [-1n, 2n ** 64n]],
  ["duration", [0n, 2n ** 64n - 1n], [-1n, 2n ** 64n]],
  ["u256", [I128_MAX], [-1n]],
  ["bool", [false], [0n]],
  ["string", ["1"], [1n, { address: "ann" }]],
  ["symbol", ["1"], [1n]],
  ["bytes", [], ["00", 0n]],
])("coerces arguments to the type %s", (type, validValues, invalidValues) => {
  expect([...validValues, ...invalidValues].map((value) => coerceValue(value, type))).toEqual([
    ...validValues,
    ...invalidValues.map(() => undefined),
  ]);
});

describe("a bundle vector", () => {
  const getBundleVectorError = (vector) => formatError(validateBundleVector(vector, SEP41_PROFILE));
  const createTransferVector = (data) =>
    createVector("transfer", ["ann", "ben", "1"], {
      expectedEvents: [createEventExpectation("transfer", ["ann", "ben"], data)],
    });
  const createBalanceVector = (returns) => createVector("balance", ["ann"], { returns });

  test.each([
    approve,
    overdraft,
    createTransferVector([1]),
    createTransferVector([1, 2]),
    createBalanceVector(createLiteral(1)),
    createBalanceVector(createInput("id")),
    createVector("name", [], { returns: createLiteral("x") }),
  ])("is accepted: %#", (vector) => expect(getBundleVectorError(vector)).toBeUndefined());

  test.each([
    [{ ...approve, profile: "*" }, "/profile"],
    [replaceValueAt(overdraft, ["expected", "failure_category"], "custom"), "/expected/failure_category"],
    [replaceValueAt(approve, ["inputs", "from"], createLiteral("ann")), "/inputs/from"],
    [replaceValueAt(approve, ["expected", "returns"], createLiteral(null)), "/expected/returns"],
    [
      replaceValueAt(approve, ["expected", "events", "required", 0, "topics"], []),
      "/expected/events/required/0/topics",
    ],
    [
      replaceValueAt(approve, ["expected", "events", "required", 0, "data"], [createLiteral(7)]),
      "/expected/events/required/0/data",
    ],
    [createTransferVector([]), "/expected/events/required/0/data"],
    [createTransferVector([1, 2, 3]), "/expected/events/required/0/data"],
    [createBalanceVector(createActor("ann")), "/expected/returns"],
    [createBalanceVector(createLiteral("+1")), "/expected/returns"],
  ])("is rejected: %#", (vector, pointer) => expect(getBundleVectorError(vector)?.split(":")[0]).toBe(pointer));
});

describe("a profile", () => {
  const getProfileError = (pointer, value) =>
    formatError(validateProfile(replaceValueAt(SEP41_PROFILE, parsePointer(pointer), value)));

  test("is valid if it is the built-in profile", () => expect(validateProfile(SEP41_PROFILE)).toBeUndefined());

  test.each([
    ...["methods", "authorization_rules", "events", "behaviors", "invariants", "failures"].map((collection) => [
      `/${collection}/1/id`,
      SEP41_PROFILE[collection][0].id,
      "",
    ]),
    ["/methods/0/args/1/name", "from", ""],
    ...["authorization", "events", "failures", "behaviors"].map((collection) => [
      `/methods/0/${collection}`,
      ["none"],
      "/0",
    ]),
    ["/authorization_rules/0/methods", ["*"], "/0"],
    ["/authorization_rules/0/unauthorized/failure", "none", ""],
    ["/authorization_rules/0/wrong_actor/failure", "none", ""],
    ["/authorization_rules/0/coverage/arguments", [], ""],
    ["/authorization_rules/0/actor/argument", "spender", ""],
    ["/events/0/topics/1/index", 0, ""],
    ["/events/0/cardinality", { min: 2, max: 1 }, ""],
    ["/events/0", { ...SEP41_PROFILE.events[0], requirement: "forbidden" }, "/cardinality/min"],
    ["/events/0/ordering", [{ before: "none" }], "/0/before"],
    ["/events/0/ordering", [{ before: "burn" }, { before: "transfer" }], "/1/before"],
    ["/events/0/correlations", ["none"], "/0"],
    ["/behaviors/0/method", "none", ""],
    ...["expect_failures", "expect_events", "forbid_events", "invariants"].map((collection) => [
      `/behaviors/0/${collection}`,
      ["none"],
      "/0",
    ]),
    ["/behaviors/0/forbid_events", ["burn", "transfer"], ""],
    ["/behaviors/0/expect_failures", ["wrong-actor"], ""],
    ["/behaviors/1/expect_failures", [], ""],
    ["/behaviors/0/preconditions/0/left/method", "none", ""],
    ["/invariants/0/scope/methods", ["*", "none"], "/1"],
    ["/invariants/1/predicate/left", createRead("none"), "/method"],
    ["/failures/0/methods", ["none"], "/0"],
  ])("is rejected if %s is %j", (pointer, value, pointerSuffix) => {
    expect(getProfileError(pointer, value)?.split(":")[0]).toBe(pointer + pointerSuffix);
  });

  test("has the declared names listed in a reference error", () => {
    expect(getProfileError("/authorization_rules/0/actor/argument", "x")).toContain(
      "declared argument (declared: from, to, amount)",
    );
    expect(getProfileError("/invariants/0/scope/methods/0", "x")).toContain(
      "declared id of methods (declared: allowance, ",
    );
  });

  test("may forbid an event whose minimum count is 0", () => {
    expect(getProfileError("/events/3/requirement", "forbidden")).toBeUndefined();
  });
});
