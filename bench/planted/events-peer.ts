/** fast-check arbitrary for events: valid, near each aggregate limit, or with one mutated location. */
import * as fc from "fast-check";
import { ACTOR_KINDS, EVIDENCE, IDENTIFIER, SCENARIOS, SOURCE } from "./events-constants.ts";

type Container = Record<string, unknown>;

const character = fc.constantFrom("a", "é", "€", "😀");

function createStringArbitrary(minLength: number, maxLength: number): fc.Arbitrary<string> {
  const nearLimit = fc.tuple(character, fc.integer({ min: maxLength - 1, max: maxLength }));
  return fc.oneof(
    { weight: 12, arbitrary: fc.string({ minLength, maxLength: 12 }) },
    { weight: 6, arbitrary: fc.string({ minLength, maxLength: 12, unit: "binary" }) },
    { weight: 1, arbitrary: nearLimit.map(([unit, length]) => unit.repeat(length)) },
  );
}

function createPaddedArbitrary(min: number, max: number, width = 2): fc.Arbitrary<string> {
  return fc.integer({ min, max }).map((value) => String(value).padStart(width, "0"));
}

const identifier = fc.stringMatching(IDENTIFIER);
const count = fc.integer({ min: 0, max: 1e9 });
const name = createStringArbitrary(1, 64);

const anyDate = fc.tuple(createPaddedArbitrary(0, 9999, 4), createPaddedArbitrary(1, 12), createPaddedArbitrary(1, 31));
const endOfFebruary = fc.tuple(
  fc.constantFrom("1900", "2000", "2023", "2024", "2100"),
  fc.constant("02"),
  createPaddedArbitrary(28, 30),
);
const time = fc
  .tuple(
    fc.oneof({ weight: 9, arbitrary: anyDate }, { weight: 1, arbitrary: endOfFebruary }),
    fc.tuple(createPaddedArbitrary(0, 23), createPaddedArbitrary(0, 59), createPaddedArbitrary(0, 59)),
    fc.constantFrom("", ".5", ".25", ".125"),
  )
  .map(([date, clock, fraction]) => `${date.join("-")}T${clock.join(":")}${fraction}Z`);

const scalar = fc.oneof(
  fc.constant(null),
  fc.boolean(),
  fc.maxSafeInteger(),
  fc.double({ min: Number.MIN_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER, noNaN: true }),
  createStringArbitrary(0, 2048),
);

const { parameter } = fc.letrec<{ parameter: unknown }>((tie) => ({
  parameter: fc.oneof(
    { maxDepth: 4, depthSize: "small" },
    scalar,
    fc.array(tie("parameter"), { maxLength: 4 }),
    fc.dictionary(name, tie("parameter"), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

const deep = fc
  .tuple(scalar, fc.array(fc.boolean(), { minLength: 6, maxLength: 11 }))
  .map(([leaf, levels]) => levels.reduce<unknown>((inner, isArray) => (isArray ? [inner] : { a: inner }), leaf));
const wide = fc.tuple(scalar, fc.integer({ min: 63, max: 65 })).map(([leaf, length]) => Array(length).fill(leaf));
const manyNodes = fc
  .tuple(fc.constantFrom(null, 0, true, ""), fc.integer({ min: 400, max: 480 }))
  .map(([leaf, total]) => Array.from({ length: 8 }, (_, i) => Array(Math.floor((total + i) / 8)).fill(leaf)));
const manyBytes = fc.tuple(character, fc.integer({ min: 14_500, max: 16_400 })).map(([unit, bytes]) => {
  const length = Math.floor(bytes / Buffer.byteLength(unit));
  return Array.from({ length: 9 }, (_, i) => unit.repeat(Math.floor((length + i) / 9)));
});

const parameters = fc.oneof(
  { weight: 4, arbitrary: fc.dictionary(name, parameter, { maxKeys: 5, noNullPrototype: true }) },
  {
    weight: 1,
    arbitrary: fc.tuple(name, fc.oneof(deep, wide, manyNodes, manyBytes)).map(([key, value]) => ({ [key]: value })),
  },
);

function createRecordArbitrary(fields: Record<string, fc.Arbitrary<unknown>>): fc.Arbitrary<Container> {
  return fc.record(fields, { noNullPrototype: true });
}

const event = createRecordArbitrary({
  specversion: fc.constant("1.0"),
  id: fc.uuid({ version: [1, 2, 3, 4, 5, 6, 7, 8] }),
  source: fc.stringMatching(SOURCE),
  type: fc.constant("ai.zeroexternal.operation.requested.v1"),
  subject: identifier,
  time,
  datacontenttype: fc.constant("application/json"),
  data: createRecordArbitrary({
    profile: fc.constant("zeroexternal.operation.v1"),
    operation_id: fc.uuid({ version: 4 }),
    scenario_id: fc.constantFrom(...SCENARIOS),
    actor: createRecordArbitrary({ id: identifier, kind: fc.constantFrom(...ACTOR_KINDS), owner_id: identifier }),
    intent: createRecordArbitrary({ action: identifier, target: identifier, expected_revision: count, parameters }),
    capability_ref: identifier,
    budget: createRecordArbitrary({ unit: identifier, maximum: count }),
    idempotency_key: identifier,
    evidence_required: fc.shuffledSubarray(EVIDENCE, { minLength: 1 }),
    acceptance: createRecordArbitrary({
      reviewer_id: identifier,
      criteria: fc.uniqueArray(createStringArbitrary(1, 256), { minLength: 1, maxLength: 8 }),
    }),
    settlement: createRecordArbitrary({
      mode: fc.constantFrom("none", "separate_acceptance"),
      automatic: fc.constant(false),
    }),
  }),
});

const invalidValue = fc.oneof(
  fc.constantFrom(null, true, "", -1, 0.5, 1e9 + 1, 2 ** 53, [], {}),
  fc.constantFrom(129, 257, 2049).map((length) => "a".repeat(length)),
  fc.jsonValue({ maxDepth: 1 }),
);
const invalidName = fc.oneof(
  fc.constantFrom("__proto__", "prototype", "constructor", "", "a".repeat(65), "\ud800"),
  fc.string(),
);
const invalidCharacter = fc.oneof(
  fc.string({ minLength: 1, maxLength: 1 }),
  fc.constantFrom("\n", "é", "\ud800", "\udc00"),
);

function listLocations(value: unknown): [Container, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => [[value as Container, key], ...listLocations(member)]);
}

const mutatedEvent = fc
  .record({
    event,
    place: fc.noBias(fc.nat()),
    offset: fc.nat(),
    change: fc.constantFrom("remove", "replace", "add", "edit"),
    oddValue: invalidValue,
    oddName: invalidName,
    oddCharacter: invalidCharacter,
  })
  .map((sample) => {
    const copy = structuredClone(sample.event);
    const locations = listLocations(copy);
    const [parent, key] = locations[sample.place % locations.length];
    const original = parent[key];
    if (sample.change === "remove") {
      if (Array.isArray(parent)) parent.splice(Number(key), 1);
      else delete parent[key];
    } else if (sample.change === "add") {
      if (Array.isArray(parent)) parent.push(original);
      else
        Object.defineProperty(parent, sample.oddName, {
          value: original,
          enumerable: true,
          writable: true,
          configurable: true,
        });
    } else if (sample.change === "edit" && typeof original === "string") {
      const index = sample.offset % (original.length + 1);
      parent[key] = original.slice(0, index) + sample.oddCharacter + original.slice(index + 1);
    } else parent[key] = sample.oddValue;
    return copy;
  });

export const eventsPeer: fc.Arbitrary<unknown> = fc.oneof(event, mutatedEvent);
