/** Mutators with several edits, for checks that are reached only when three or four conditions coincide. */

import { createActor, createEquality, createLiteral, createRead } from "../../../src/contracts/estamora/builders.ts";
import type { Mutator, RunnerCaseBuilder } from "./case-builder.ts";

function matchesCall(builder: RunnerCaseBuilder, method: string, outcome = builder.vector.expected.outcome): boolean {
  return builder.vector.method === method && builder.vector.expected.outcome === outcome;
}

/** Picks the expected and the reported failure reason independently from `reasons`. Both may apply to the call. */
function randomizeFailureReasons(builder: RunnerCaseBuilder, reasons: readonly string[]): void {
  const { returns: _, failure: __, ...rest } = builder.vector.expected;
  const events = { required: [], forbidden: [] };
  const failure = builder.random.nextBoolean(0.2) ? { failure: builder.pickId("failures") } : {};
  builder.editVector("/expected", {
    ...rest,
    outcome: "failure",
    failure_category: builder.random.pickItem(reasons),
    events,
    ...failure,
  });
  builder.editTranscript("/call", { kind: "refused", reason: builder.random.pickItem(reasons) });
  if (builder.random.nextBoolean(0.5)) builder.editVector("/authorization", { actors: [], expected: "rejected" });
}

function setApprovalAtExpiry(builder: RunnerCaseBuilder): void {
  builder.editVector("/inputs/amount", createLiteral(builder.pickItemFrom("0", "1")));
  builder.editVector(
    "/inputs/live_until_ledger",
    createLiteral(builder.vector.fixtures.ledger.sequence - builder.pickItemFrom(0, 1, 1)),
  );
  randomizeFailureReasons(builder, ["invalid_argument", "expired", "unauthorized"]);
}

function setAllowanceAtBoundary(builder: RunnerCaseBuilder): void {
  const { from, spender } = builder.vector.inputs;
  if (from.kind !== "actor" || spender.kind !== "actor") return;
  builder.editVector("/inputs/amount", createLiteral("5"));
  builder.editVector("/fixtures/allowances", [
    { from: from.ref, spender: spender.ref, amount: builder.pickItemFrom("4", "5", "6") },
  ]);
  randomizeFailureReasons(builder, ["insufficient_allowance", "unauthorized"]);
}

/** Creates a self-transfer whose credit postcondition uses a different expression from its debit postcondition. */
function setAsymmetricSelfTransfer(builder: RunnerCaseBuilder): void {
  builder.editVector("/inputs/to", builder.vector.inputs.from);
  builder.editVector("/inputs/amount", createLiteral("1"));
  builder.editProfile("/behaviors/0/postconditions/1/by", createLiteral(builder.pickItemFrom(1, 2)));
}

/** Makes the spender the recipient, and requests authorization from the holder too. */
function addExtraSigners(builder: RunnerCaseBuilder): void {
  if (builder.random.nextBoolean(0.5)) builder.editProfile("/authorization_rules/1/coverage/mode", "at_least");
  builder.editVector("/inputs/to", builder.vector.inputs.spender);
  builder.editTranscript(
    "/asked",
    builder.vector.fixtures.actors.map(({ name }) => name),
  );
}

function addEventOrdering(builder: RunnerCaseBuilder): void {
  const event = builder.pickEntryPointer("events", ({ id }) => id === builder.vector.expected.events.required[0].event);
  builder.editProfile(`${event}/ordering`, [{ before: "mint", strict: builder.pickItemFrom(true, false) }]);
  if (builder.random.nextBoolean(0.15))
    builder.editProfile("/events/3/name", builder.vector.expected.events.required[0].event);
  if (builder.random.nextBoolean(0.3)) builder.editTranscript("/events/0");
  for (const name of builder.pickSubset(["mint", "mint", "clawback"])) {
    builder.editTranscript(`/events/${builder.pickItemFrom(0, 99)}`, { topics: [{ text: name }], data: null });
  }
}

function addUncommonArgumentType(builder: RunnerCaseBuilder): void {
  const [type, value] = builder.pickItemFrom(["bool", true], ["bool", "true"], ["bytes", 0]);
  builder.editProfile(`${builder.getMethodPointer("symbol")}/args`, [
    { name: "key", type: { kind: "prim", name: type } },
  ]);
  const predicate = createEquality(createRead("symbol", createLiteral(value)), createActor(builder.pickActor()));
  builder.editVector("/assertions/99", { id: "odd", category: "state", description: "An odd read.", predicate });
}

/** Removes `allowance` from the profile, although the vector's initial state still has allowances. */
function removeAllowanceMethod(builder: RunnerCaseBuilder): void {
  for (const section of ["behaviors", "authorization_rules"]) builder.editProfile(`/${section}`, []);
  builder.editProfile(builder.getMethodPointer("allowance"));
  builder.editVector("/expected/state_assertions", []);
}

function reverseBalanceOrder(builder: RunnerCaseBuilder): void {
  builder.editVector(
    "/fixtures/balances",
    Object.fromEntries(Object.entries(builder.vector.fixtures.balances).reverse()),
  );
}

/** Sets the token's SEP-41 version, and changes the declared type of one `transfer` parameter to `address` or `u32`. */
function declareOlderInterface(builder: RunnerCaseBuilder): void {
  builder.editTranscript("/sep41_version", builder.pickItemFrom("0.3", "0.3", "0.2.0", "0.4", "0.30", undefined));
  builder.editTranscript(
    `/interface/transfer/args/${builder.pickItemFrom(1, 1, 2)}`,
    builder.pickItemFrom("address", "address", "u32"),
  );
}

/** Changes the profile id, because some failures are excused only under the profile `sep-41`. */
function renameProfile(builder: RunnerCaseBuilder): void {
  builder.editProfile("/id", "other");
  builder.editVector("/profile", "other");
  if (builder.vector.expected.outcome === "failure") builder.editTranscript("/call/error_code", 1);
  else declareOlderInterface(builder);
}

/** Adds a read-only method whose id and exported name differ, and an assertion that reads it. */
function addSupplyMethod(builder: RunnerCaseBuilder): void {
  const method = {
    ...builder.profile.methods.find(({ id }) => id === "decimals"),
    id: "precision",
    name: "total_supply",
  };
  builder.editProfile("/methods/99", { ...method, requirement: "optional" });
  const predicate = createEquality(createRead(builder.pickItemFrom(method.id, method.name)), createLiteral(7));
  builder.editVector("/assertions/99", { id: "supply", category: "state", description: "A read by name.", predicate });
}

/** Returns the composite mutators that apply to `builder.vector`. */
export function getCompositeMutators(builder: RunnerCaseBuilder): Mutator[] {
  return [
    ...(matchesCall(builder, "approve") ? Array<Mutator>(4).fill(setApprovalAtExpiry) : []),
    ...(builder.vector.method.endsWith("-from") ? [setAllowanceAtBoundary, setAllowanceAtBoundary] : []),
    ...(matchesCall(builder, "transfer", "success") ? [setAsymmetricSelfTransfer, setAsymmetricSelfTransfer] : []),
    ...(matchesCall(builder, "transfer-from", "success") ? [addExtraSigners, addExtraSigners] : []),
    ...(builder.vector.expected.events.required.length > 0 ? Array<Mutator>(3).fill(addEventOrdering) : []),
    builder.pickItemFrom(declareOlderInterface, renameProfile, addSupplyMethod),
    builder.pickItemFrom(addUncommonArgumentType, addUncommonArgumentType, removeAllowanceMethod, reverseBalanceOrder),
  ];
}
