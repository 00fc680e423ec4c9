/** The operation event contract written with fast-check's built-in arbitraries, as a benchmark baseline. */
import * as fc from "fast-check";

const FORBIDDEN_KEYS = ["__proto__", "prototype", "constructor"];
const EVIDENCE_KINDS = [
  "artifact_digest",
  "test_report",
  "review_record",
  "execution_trace",
  "measurement",
  "source_reference",
];
const SCENARIOS = ["science", "agents", "people", "robotics", "payments", "healthcare", "creative", "custom"];

const nameArbitrary = fc.stringMatching(/^[A-Za-z0-9][A-Za-z0-9._:/-]{0,127}$/);
const amountArbitrary = fc.integer({ min: 0, max: 1e9 });
const keyArbitrary = fc
  .string({ minLength: 1, maxLength: 64 })
  .filter((candidate) => !FORBIDDEN_KEYS.includes(candidate));
const dictionaryOptions = { maxKeys: 64, noNullPrototype: true };

const { parameters } = fc.letrec((tie) => ({
  parameter: fc.oneof(
    { maxDepth: 3 },
    fc.constant(null),
    fc.boolean(),
    fc.double({ min: Number.MIN_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER, noNaN: true }),
    fc.string({ maxLength: 2048 }),
    fc.array(tie("parameter"), { maxLength: 64, size: "xsmall" }),
    fc.dictionary(keyArbitrary, tie("parameter"), { ...dictionaryOptions, size: "xsmall" }),
  ),
  parameters: fc.dictionary(keyArbitrary, tie("parameter"), dictionaryOptions),
}));

export const eventArbitrary: fc.Arbitrary<unknown> = fc.record({
  specversion: fc.constant("1.0"),
  id: fc.uuid(),
  source: fc.stringMatching(
    /^(urn:[A-Za-z0-9]{1,32}:[A-Za-z0-9][A-Za-z0-9._~:/-]{0,200}|https:\/\/[a-z0-9]{1,20}\.[a-z]{2,6})$/,
  ),
  type: fc.constant("ai.zeroexternal.operation.requested.v1"),
  subject: nameArbitrary,
  time: fc
    .date({ min: new Date(0), max: new Date("9999-12-31"), noInvalidDate: true })
    .map((date) => date.toISOString()),
  datacontenttype: fc.constant("application/json"),
  data: fc.record({
    profile: fc.constant("zeroexternal.operation.v1"),
    operation_id: fc.uuid(),
    scenario_id: fc.constantFrom(...SCENARIOS),
    actor: fc.record({
      id: nameArbitrary,
      kind: fc.constantFrom("agent", "person", "robot", "service"),
      owner_id: nameArbitrary,
    }),
    intent: fc.record({ action: nameArbitrary, target: nameArbitrary, expected_revision: amountArbitrary, parameters }),
    capability_ref: nameArbitrary,
    budget: fc.record({ unit: nameArbitrary, maximum: amountArbitrary }),
    idempotency_key: nameArbitrary,
    evidence_required: fc.shuffledSubarray(EVIDENCE_KINDS, { minLength: 1 }),
    acceptance: fc.record({
      reviewer_id: nameArbitrary,
      criteria: fc.uniqueArray(fc.string({ minLength: 1, maxLength: 256 }), { minLength: 1, maxLength: 8 }),
    }),
    settlement: fc.record({ mode: fc.constantFrom("none", "separate_acceptance"), automatic: fc.constant(false) }),
  }),
});
