/** Mutators that violate a validation rule of a vector, profile or transcript, or stay just within its boundary. */

import {
  createActor,
  createLiteral,
  createRead,
  createSum,
  createUnchangedPredicate,
} from "../../../src/contracts/estamora/builders.ts";
import { I128_MAX } from "../../../src/contracts/estamora/expressions.ts";
import { U32_MAX } from "../../../src/contracts/estamora/vector.ts";
import { isArray, isObject, type Json } from "../../../src/core/json.ts";
import type { Mutator, ProfileSection, RunnerCaseBuilder } from "./case-builder.ts";

const PROFILE_SECTIONS: readonly ProfileSection[] = [
  "methods",
  "authorization_rules",
  "events",
  "behaviors",
  "invariants",
  "failures",
];
/** The optional id arrays of an entry, which most SEP-41 entries omit. */
const ID_REFERENCES: readonly (readonly [ProfileSection, string, ProfileSection])[] = [
  ["methods", "authorization", "authorization_rules"],
  ["methods", "events", "events"],
  ["methods", "behaviors", "behaviors"],
  ["events", "correlations", "invariants"],
  ["behaviors", "expect_failures", "failures"],
  ["behaviors", "expect_events", "events"],
  ["behaviors", "forbid_events", "events"],
];

/** Follows a random path and returns an edit that inserts an undeclared name or duplicates an entry. */
function generateInvalidEdit(builder: RunnerCaseBuilder, value: Json, pointer: string): [string, Json] {
  const keys = isArray(value) || isObject(value) ? Object.keys(value) : [];
  if (keys.length === 0) return isArray(value) ? [`${pointer}/0`, "unknown"] : [pointer, "unknown"];
  const key = builder.random.pickItem(keys);
  const child = (value as Record<string, Json>)[key];
  if (!builder.random.nextBoolean(0.15)) return generateInvalidEdit(builder, child, `${pointer}/${key}`);
  return [`${pointer}/${isArray(value) ? 99 : "unknown"}`, child];
}

function corruptProfile(builder: RunnerCaseBuilder): void {
  const section = builder.random.pickItem(PROFILE_SECTIONS);
  builder.editProfile(...generateInvalidEdit(builder, builder.profile[section] as Json, `/${section}`));
}

function corruptVector(builder: RunnerCaseBuilder): void {
  const field = builder.pickItemFrom(
    "fixtures",
    "fixtures",
    "expected",
    "expected",
    "authorization",
    "inputs",
    "method",
    "profile",
  );
  builder.editVector(...generateInvalidEdit(builder, builder.vector[field], `/${field}`));
}

const pickAnyEntry = (builder: RunnerCaseBuilder, section: ProfileSection): string =>
  builder.pickEntryPointer(section, () => true);

export const INVALID_MUTATORS: readonly Mutator[] = [
  ...Array<Mutator>(10).fill(corruptProfile),
  ...Array<Mutator>(8).fill(corruptVector),
  ...ID_REFERENCES.map(
    ([section, field, referencedSection]): Mutator =>
      (builder) =>
        builder.editProfile(
          `${pickAnyEntry(builder, section)}/${field}`,
          builder.pickItemFrom([], ["unknown"], [builder.pickId(referencedSection)]),
        ),
  ),
  (builder) =>
    builder.editProfile(`${pickAnyEntry(builder, "authorization_rules")}/coverage`, {
      mode: builder.pickItemFrom("exact", "at_least"),
      arguments: [],
    }),
  (builder) =>
    builder.editProfile(`${pickAnyEntry(builder, "authorization_rules")}/actor`, {
      kind: "argument",
      argument: builder.pickItemFrom("to", "id"),
    }),
  (builder) =>
    builder.editProfile(`${pickAnyEntry(builder, "events")}/cardinality`, {
      min: builder.pickItemFrom(0, 1, 2),
      max: builder.pickItemFrom(0, 1),
    }),
  (builder) => builder.editProfile(`${pickAnyEntry(builder, "events")}/requirement`, "forbidden"),
  (builder) =>
    builder.editProfile(`${pickAnyEntry(builder, "events")}/ordering`, [
      { before: builder.pickItemFrom("unknown", builder.pickId("events")) },
    ]),
  (builder) =>
    builder.editProfile(
      `${pickAnyEntry(builder, "behaviors")}/preconditions/99`,
      createUnchangedPredicate(createRead("unknown")),
    ),
  (builder) => builder.editProfile("/invariants/1/predicate", createUnchangedPredicate(createRead("unknown"))),
  (builder) => builder.editProfile(`${pickAnyEntry(builder, "invariants")}/scope/methods/0`, "unknown"),
  (builder) =>
    builder.editProfile(
      `/authorization_rules/0/${builder.pickItemFrom("unauthorized", "wrong_actor")}/failure`,
      "unknown",
    ),
  (builder) => builder.editProfile(`${pickAnyEntry(builder, "events")}/topics/1/index`, 0),
  (builder) => builder.editVector("/fixtures/total_supply", String(I128_MAX + 1n)),
  (builder) => builder.editProfile("/methods/0/args/1/name", "from"),
  (builder) => builder.editProfile("/version", "2.0"),
  (builder) => {
    builder.editVector("/profile", "*");
    if (builder.random.nextBoolean(0.4)) builder.editProfile("/version", "2.0");
    if (builder.random.nextBoolean(0.4)) builder.editVector("/method", "mint");
  },
  (builder) => builder.editVector("/profile_version", "2.0"),
  (builder) => builder.editVector("/authorization/substituted_for", ["unknown"]),
  (builder) =>
    builder.editVector(
      "/expected/returns",
      builder.pickItemFrom(
        createRead("unknown"),
        createActor("unknown"),
        createLiteral("x"),
        createActor(builder.pickActor()),
      ),
    ),
  (builder) =>
    builder.editVector("/expected/events/forbidden/99", builder.pickItemFrom("unknown", builder.vector.method)),
  (builder) =>
    builder.editVector(
      `/fixtures/${builder.pickItemFrom("balances", "authorization")}/unknown`,
      builder.pickItemFrom("1", true),
    ),
  (builder) =>
    builder.editVector(
      `/inputs/${builder.pickArgumentName()}`,
      builder.pickItemFrom(
        undefined,
        createSum("balances"),
        createLiteral("unknown"),
        createLiteral(builder.pickActor()),
      ),
    ),
  (builder) => {
    const path = builder.pickItemFrom(`balances/${builder.pickActor()}`, "allowances/0/amount", "total_supply");
    builder.editVector(`/fixtures/${path}`, String(I128_MAX + builder.pickItemFrom(0n, 1n)));
  },
  (builder) =>
    builder.editVector(
      `/fixtures/${builder.pickItemFrom("ledger/sequence", "allowances/0/live_until_ledger")}`,
      U32_MAX + builder.pickItemFrom(0, 1),
    ),
  (builder) =>
    builder.editVector(
      "/fixtures/ledger/timestamp",
      builder.pickItemFrom("1969-12-31T23:59:59Z", "1970-01-01T00:00:00Z"),
    ),
  (builder) => builder.editTranscript(builder.pickItemFrom("/before/0", "/after/0", "/asked")),
  (builder) =>
    builder.editTranscript(
      "",
      builder.pickItemFrom({ skipped: "It cannot be seeded." }, { unsupported: "no clock" }, 5),
    ),
  (builder) => {
    builder.tokenThrows = true;
  },
];
