import { expect, test } from "vitest";
import { SEP41_PROFILE } from "../../../src/contracts/estamora/sep41.ts";
import { VECTOR_KINDS } from "../../../src/contracts/estamora/vector.ts";
import { validateBundleVector } from "../../../src/evaluators/vectors/bundle-vector-rules.ts";
import { SoundToken } from "../../../src/suites/vectors/subjects/reference-token.ts";
import createVectorsSuite from "../../../src/suites/vectors/suite.ts";
import { evaluateSubject, generateCases } from "../../support/suites.ts";

const suite = createVectorsSuite({ settings: { vectors: { sequences: false } } });
const cases = [...generateCases(suite, 3072)].map((labeledCase) => labeledCase.case);
const READ_METHODS = ["allowance", "balance", "decimals", "name", "symbol"];

test("every vector is valid and has a unique id", () => {
  expect(cases.filter((vector) => suite.validateCase(vector) ?? validateBundleVector(vector, SEP41_PROFILE))).toEqual(
    [],
  );
  expect(new Set(cases.map(({ id }) => id)).size).toBe(cases.length);
});

test("the reference token passes, except that it is excused on exactly the vectors that are marked", () => {
  const runToken = suite.adaptExport(SoundToken);
  const isMarkedVector = (vector) => vector.tags.includes("upstream-false-alarm");

  expect(cases.map((vector) => evaluateSubject(suite, runToken, vector).kind)).toEqual(
    cases.map((vector) => (isMarkedVector(vector) ? "excused" : "pass")),
  );
  expect(cases.filter(isMarkedVector).length).toBeLessThan(cases.length / 10);
  expect(cases.filter((vector) => vector.rationale.includes("two arguments"))).toEqual(cases.filter(isMarkedVector));
});

test.each([16, 1000, 6_312_000])(
  "every ledger and expiry is within a maximum TTL of %i, and reaches it",
  (maxEntryTtl) => {
    const vectors = [...generateCases(createVectorsSuite({ settings: { vectors: { maxEntryTtl } } }), 512, 1, "valid")];
    const ledgers = vectors.map(({ case: { fixtures } }) => fixtures.ledger.sequence);
    const lifetimes = vectors.flatMap(({ case: { fixtures, inputs } }) =>
      [inputs.live_until_ledger?.value ?? 0, ...fixtures.allowances.map((entry) => entry.live_until_ledger)].map(
        (expiry) => expiry - fixtures.ledger.sequence + 1,
      ),
    );

    expect(Math.max(...lifetimes)).toBe(maxEntryTtl);
    expect(Math.max(...ledgers) + maxEntryTtl - 1).toBe(2 ** 32 - 1);
  },
);

test("generates every applicable vector kind for each method", () => {
  const generatedPairs = new Set(cases.map(({ method, kind }) => `${method} ${kind}`));
  const missingPairs = SEP41_PROFILE.methods
    .flatMap(({ id }) => VECTOR_KINDS.map((kind) => `${id} ${kind}`))
    .filter((pair) => !generatedPairs.has(pair));

  // A read cannot fail, and a read without arguments has no boundary.
  expect(missingPairs.sort()).toEqual(
    [...READ_METHODS.map((id) => `${id} negative`), ...READ_METHODS.slice(2).map((id) => `${id} boundary`)].sort(),
  );
});

test("positive vectors expect success, and negative vectors expect failure", () => {
  const getOutcomes = (kind) =>
    new Set(cases.filter((vector) => vector.kind === kind).map(({ expected }) => expected.outcome));

  expect([getOutcomes("positive"), getOutcomes("negative")]).toEqual([new Set(["success"]), new Set(["failure"])]);
});

test("mode boundary covers exactly the named boundaries", () => {
  const coveredRules = new Set([...generateCases(suite, 1024, 1, "boundary")].map(({ rule }) => rule));

  expect(coveredRules).toEqual(new Set(suite.generator.listBoundaries().map(({ rule }) => rule)));
});
