/** Mutators that keep a case valid, grouped by the check dimension that they target. */

import {
  createActor,
  createDelta,
  createEquality,
  createInput,
  createLiteral,
  createRead,
  createResourceMember,
  createSum,
} from "../../../src/contracts/estamora/builders.ts";
import { DIRECTIONS } from "../../../src/contracts/estamora/expressions.ts";
import { getExportedName } from "../../../src/contracts/estamora/profile.ts";
import { FAILURE_CATEGORIES } from "../../../src/contracts/estamora/vector.ts";
import type { Json } from "../../../src/core/json.ts";
import type { Mutator, RunnerCaseBuilder } from "./case-builder.ts";

const INTEGER_TYPES = ["u32", "i32", "u64", "i64", "u128", "i128", "u256", "i256", "timepoint", "duration"];
const OTHER_TYPES = ["address", "muxed_address", "string", "symbol", "bool", "bytes", "val", "void"];
const READ_METHODS = ["balance", "allowance", "balance", "allowance", "decimals", "name"];

const pickTypeName = (builder: RunnerCaseBuilder): string =>
  builder.random.pickItem(builder.pickItemFrom(INTEGER_TYPES, OTHER_TYPES));
const generatePrimitiveType = (builder: RunnerCaseBuilder): Json => ({ kind: "prim", name: pickTypeName(builder) });
const getInterfacePointer = (builder: RunnerCaseBuilder): string =>
  `/interface/${getExportedName(builder.vector.method)}`;
const generateReturnedResult = (builder: RunnerCaseBuilder): Json => ({
  kind: "returned",
  value: builder.generateTaggedValue(),
});
const pickEventId = (builder: RunnerCaseBuilder): string =>
  (builder.random.nextBoolean(0.7) && builder.vector.expected.events.required[0]?.event) || builder.pickId("events");
const pickEventPointer = (builder: RunnerCaseBuilder, id = pickEventId(builder)): string =>
  builder.pickEntryPointer("events", (item) => item.id === id);
const pickAuthorizationRulePointer = (builder: RunnerCaseBuilder): string =>
  builder.pickEntryPointer("authorization_rules", ({ methods }) => methods.includes(builder.vector.method));
const pickFailurePointer = (builder: RunnerCaseBuilder): string =>
  builder.pickEntryPointer("failures", ({ id }) => id === builder.vector.expected.failure);
const pickBehaviorPointer = (builder: RunnerCaseBuilder): string =>
  builder.pickEntryPointer(
    "behaviors",
    ({ method, kind }) => method === builder.vector.method && kind === builder.vector.expected.outcome,
  );

function generateRejectedResult(builder: RunnerCaseBuilder): object {
  const commonReasons = [
    "unauthorized",
    "expired",
    "insufficient_balance",
    "insufficient_allowance",
    "invalid_argument",
  ];
  const reason = builder.random.pickItem(builder.pickItemFrom(FAILURE_CATEGORIES, commonReasons));
  return {
    kind: "refused",
    ...(builder.random.nextBoolean(0.8) && { reason }),
    ...builder.pickItemFrom({}, { error_code: builder.pickItemFrom("E1", "E2", 1) }),
  };
}

function expectFailure(builder: RunnerCaseBuilder): void {
  const { failure: _, failure_category: __, ...rest } = builder.vector.expected;
  const cause = builder.pickItemFrom(
    { failure: builder.pickId("failures") },
    { failure_category: builder.random.pickItem(FAILURE_CATEGORIES) },
  );
  builder.editVector("/expected", { ...rest, outcome: "failure", ...cause });
  builder.editVector("/expected/events/required", []);
}

function expectSuccess(builder: RunnerCaseBuilder): void {
  const { failure: _, failure_category: __, ...rest } = builder.vector.expected;
  builder.editVector("/expected", { ...rest, outcome: "success" });
}

/** Uses one actor for two arguments, which makes the profile's rules contradictory. */
function duplicateParty(builder: RunnerCaseBuilder): void {
  const { inputs } = builder.vector;
  const parties = Object.keys(inputs).filter((name) => inputs[name].kind === "actor");
  if (parties.length > 1)
    builder.editVector(`/inputs/${parties.at(-1)}`, inputs[builder.random.pickItem(parties.slice(0, -1))]);
}

function mutateAuthorizationPlan(builder: RunnerCaseBuilder): void {
  const names = builder.vector.fixtures.actors.map(({ name }) => name);
  const expected = builder.pickItemFrom("accepted", "rejected", "rejected", "not_required");
  const actors = expected === "not_required" ? [] : builder.pickSubset(names);
  builder.editVector("/authorization", {
    actors,
    expected,
    ...builder.pickItemFrom({}, { substituted_for: builder.pickSubset(names) }),
  });
}

function generatePostcondition(builder: RunnerCaseBuilder): Json {
  const target = builder.pickItemFrom(
    createRead("balance", createInput(builder.pickItemFrom("from", "from", "to"))),
    createRead("balance", createInput("from")),
    createSum("balances"),
  );
  const by = builder.pickItemFrom(
    createInput("amount"),
    createInput("amount"),
    createInput("amount"),
    createLiteral(1),
    createSum("balances"),
    undefined,
  );
  return builder.random.nextBoolean(0.85)
    ? createDelta(target, builder.random.pickItem(DIRECTIONS), by)
    : builder.generatePredicate();
}

function generateInvariant(builder: RunnerCaseBuilder): Json {
  const resource = builder.pickItemFrom("balances", "allowances", "balances", "supply");
  const scope = {
    methods: builder.pickItemFrom(["*"], [builder.vector.method], ["name"], ["name", "*"]),
    outcomes: builder.pickItemFrom(["success"], ["failure"], ["success", "failure"]),
  };
  const kind = builder.pickItemFrom(
    { kind: "conservation", resource },
    { kind: "monotonic", resource, direction: builder.pickItemFrom("non_increasing", "non_decreasing") },
    { kind: "bounds", resource, predicate: createEquality(createResourceMember(), builder.generateExpression()) },
    { kind: "predicate", predicate: builder.generatePredicate() },
    { kind: builder.pickItemFrom("state_unchanged", "authorization_blocks_mutation") },
  );
  return { id: "added", severity: builder.pickItemFrom("error", "warning"), scope, ...kind };
}

/** Adds a parameter of a random type to `symbol`, and an assertion that reads it. */
function addTypedRead(builder: RunnerCaseBuilder): void {
  builder.editProfile(`${builder.getMethodPointer("symbol")}/args`, [
    { name: "key", type: generatePrimitiveType(builder) },
  ]);
  const key = builder.pickItemFrom(
    createLiteral(builder.pickItemFrom("x", true, "true", 7, -1, "7", "4294967296")),
    createActor(builder.pickActor()),
  );
  addAssertion(builder, createEquality(createRead("symbol", key), createLiteral("x")));
}

function addAssertion(builder: RunnerCaseBuilder, predicate: Json = builder.generatePredicate()): void {
  const id = `added-${builder.vector.assertions.length}`;
  const category = builder.pickItemFrom("behavior", "state", "event");
  builder.editVector("/assertions/99", { id, category, description: "An added assertion.", predicate });
}

const replaceCallResult: Mutator = (builder) =>
  builder.editTranscript(
    "/call",
    builder.pickItemFrom(generateRejectedResult, generateRejectedResult, generateReturnedResult)(builder),
  );
const replaceReadResult: Mutator = (builder) =>
  builder.editTranscript(
    builder.pickReadPointer(),
    builder.pickItemFrom(generateRejectedResult, generateReturnedResult, generateReturnedResult)(builder),
  );
const replaceReadValue: Mutator = (builder) =>
  builder.editTranscript(`${builder.pickReadPointer()}/value`, { integer: builder.pickItemFrom("0", "1", "7", "-1") });
const addEvent: Mutator = (builder) =>
  builder.editTranscript(`/events/${builder.pickItemFrom(0, 1, 99, 99)}`, {
    topics: builder.pickItemFrom(
      [{ text: pickEventId(builder) }],
      [{ text: pickEventId(builder) }],
      [{ text: builder.pickId("events") }],
      [],
    ),
    data: builder.generateTaggedValue(),
  });

export const MUTATORS_BY_DIMENSION: Readonly<Record<string, readonly Mutator[]>> = {
  interface: [
    (builder) => builder.editTranscript(getInterfacePointer(builder)),
    (builder) =>
      builder.editTranscript(
        `${getInterfacePointer(builder)}/args/${builder.random.nextIntBelow(4)}`,
        builder.pickItemFrom(pickTypeName(builder), "val", undefined),
      ),
    (builder) =>
      builder.editTranscript(
        `${getInterfacePointer(builder)}/returns`,
        builder.pickItemFrom(pickTypeName(builder), "val"),
      ),
    (builder) =>
      builder.editProfile(`${builder.getMethodPointer()}/requirement`, builder.pickItemFrom("optional", "forbidden")),
    replaceCallResult,
  ],
  types: [
    (builder) =>
      builder.editProfile(
        `${builder.getMethodPointer()}/args/${builder.random.nextIntBelow(4)}/type`,
        generatePrimitiveType(builder),
      ),
    (builder) =>
      builder.editProfile(
        `${builder.getMethodPointer(builder.pickItemFrom(builder.vector.method, ...READ_METHODS))}/returns/type`,
        generatePrimitiveType(builder),
      ),
    (builder) =>
      builder.editVector(
        `/inputs/${builder.pickArgumentName()}`,
        builder.pickItemFrom(
          createLiteral(builder.pickItemFrom(true, "x", 7, -1, builder.pickActor())),
          createInput(builder.pickArgumentName()),
        ),
      ),
    (builder) => builder.editVector("/expected/returns", builder.generateExpression()),
    addTypedRead,
    replaceReadResult,
  ],
  reads: [
    (builder) =>
      builder.editProfile(`${builder.getMethodPointer(builder.random.pickItem(READ_METHODS))}/requirement`, "optional"),
    (builder) =>
      builder.editProfile(
        `${builder.getMethodPointer(builder.random.pickItem(READ_METHODS))}/failures`,
        builder.pickItemFrom([], ["invalid-amount"]),
      ),
    (builder) =>
      builder.editProfile(`${builder.getMethodPointer(builder.random.pickItem(READ_METHODS))}/mutability`, "mutating"),
    (builder) =>
      builder.editVector(
        "/fixtures/allowances/0/live_until_ledger",
        builder.pickItemFrom(undefined, builder.vector.fixtures.ledger.sequence),
      ),
    (builder) => addAssertion(builder),
    (builder) => builder.editVector("/expected/state_assertions/0/predicate", builder.generatePredicate()),
    replaceReadResult,
    replaceReadValue,
  ],
  authorization: [
    (builder) =>
      builder.editTranscript(
        "/asked",
        builder.generateArray(3, () => builder.pickActor()),
      ),
    (builder) =>
      builder.editProfile(`${pickAuthorizationRulePointer(builder)}/actor`, {
        kind: builder.pickItemFrom("none", "invoker"),
      }),
    (builder) => {
      const mode = builder.pickItemFrom("exact", "at_least", "at_most");
      builder.editProfile(`${pickAuthorizationRulePointer(builder)}/coverage`, {
        mode,
        arguments: builder.pickSubset([...Object.keys(builder.vector.inputs), "other"]),
      });
    },
    (builder) =>
      builder.editProfile(
        `${pickAuthorizationRulePointer(builder)}/${builder.pickItemFrom("unauthorized", "wrong_actor")}`,
        { kind: "succeed" },
      ),
    (builder) =>
      builder.editProfile(
        `${pickAuthorizationRulePointer(builder)}/methods/${builder.pickItemFrom(0, 99)}`,
        builder.pickItemFrom("transfer-from", "burn-from", "approve"),
      ),
    mutateAuthorizationPlan,
    duplicateParty,
    replaceCallResult,
  ],
  behavior: [
    (builder) =>
      builder.editProfile(
        `${pickBehaviorPointer(builder)}/postconditions`,
        builder.generateArray(3, () => generatePostcondition(builder)),
      ),
    (builder) =>
      builder.editProfile(
        `${pickBehaviorPointer(builder)}/postconditions/${builder.pickItemFrom(0, 1, 99)}`,
        generatePostcondition(builder),
      ),
    (builder) => builder.editProfile(`${pickBehaviorPointer(builder)}/preconditions/99`, builder.generatePredicate()),
    (builder) => builder.editVector("/expected/returns", builder.generateExpression()),
    (builder) => builder.editVector("/expected/state_assertions", []),
    duplicateParty,
    duplicateParty,
    replaceReadValue,
    (builder) => builder.pickItemFrom(replaceCallResult, expectFailure, expectSuccess)(builder),
  ],
  events: [
    addEvent,
    (builder) => builder.editTranscript("/events/0/data", builder.generateTaggedValue()),
    (builder) => builder.editTranscript(builder.pickItemFrom("/events/0", "/events/0/topics/1", "/events/0/topics/2")),
    (builder) =>
      builder.editProfile(`${pickEventPointer(builder)}/ordering`, [
        { before: builder.pickItemFrom("mint", "burn"), strict: builder.pickItemFrom(true, false) },
      ]),
    (builder) =>
      builder.editTranscript("/events/99", { topics: [{ text: builder.pickItemFrom("mint", "burn") }], data: null }),
    (builder) =>
      builder.editProfile(`${pickEventPointer(builder)}/cardinality`, { min: builder.pickItemFrom(0, 1, 2), max: 2 }),
    (builder) =>
      builder.editProfile(`${pickEventPointer(builder)}/data/fields/${builder.pickItemFrom(0, 1, 99)}`, {
        name: "extra",
        ...builder.pickItemFrom({}, { optional: true }),
      }),
    (builder) =>
      builder.editVector(
        `/expected/events/required/0/${builder.pickItemFrom("data", "topics")}/${builder.pickItemFrom(0, 1, 99)}`,
        builder.pickItemFrom(undefined, builder.generateExpression()),
      ),
    (builder) =>
      builder.editVector("/expected/events/required/99", {
        event: builder.pickItemFrom(pickEventId(builder), "mint"),
        topics: [],
        data: [],
      }),
  ],
  failure: [
    (builder) => builder.editTranscript("/call", generateRejectedResult(builder)),
    (builder) => builder.editTranscript("/call", generateRejectedResult(builder)),
    expectFailure,
    mutateAuthorizationPlan,
    (builder) => builder.editVector("/inputs/amount/value", builder.pickItemFrom("0", "-1", "1", "1000")),
    (builder) =>
      builder.editVector(
        "/inputs/live_until_ledger/value",
        builder.vector.fixtures.ledger.sequence - builder.pickItemFrom(0, 1),
      ),
    (builder) =>
      builder.editVector(
        "/fixtures/allowances/0/live_until_ledger",
        builder.vector.fixtures.ledger.sequence - builder.pickItemFrom(0, 1),
      ),
    (builder) =>
      builder.editProfile(
        `${builder.pickEntryPointer("failures", () => true)}/methods/${builder.pickItemFrom(0, 99)}`,
        builder.pickItemFrom(builder.vector.method, "name"),
      ),
  ],
  effects: [
    (builder) =>
      builder.editProfile(
        `${pickFailurePointer(builder)}/expected/signal`,
        builder.pickItemFrom("trap", "panic", "either"),
      ),
    (builder) =>
      builder.editProfile(
        `${pickFailurePointer(builder)}/expected/${builder.pickItemFrom("state_effect", "events_emitted")}`,
        "unspecified",
      ),
    (builder) =>
      builder.editProfile(`${pickFailurePointer(builder)}/error_codes`, {
        policy: builder.pickItemFrom("exact_required", "tolerated"),
        allowed: [builder.pickItemFrom("E1", "1")],
      }),
    (builder) => builder.editTranscript("/call/error_code", builder.pickItemFrom("E1", "E2", 1)),
    addEvent,
    replaceReadValue,
    replaceCallResult,
  ],
  invariants: [
    (builder) => builder.editProfile(`/invariants/${builder.profile.invariants.length}`, generateInvariant(builder)),
    (builder) => builder.editProfile(`/invariants/${builder.profile.invariants.length}`, generateInvariant(builder)),
    (builder) =>
      builder.editVector("/expected/invariants", builder.pickSubset(builder.profile.invariants.map(({ id }) => id))),
    (builder) => builder.editVector("/expected/state_assertions", []),
    replaceReadValue,
    replaceReadResult,
  ],
};
