import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { SEP41_PROFILE } from "../../../src/contracts/estamora/sep41.ts";
import { validateBundleVector } from "../../../src/evaluators/vectors/bundle-vector-rules.ts";
import { loadProfile, loadVectors } from "../../../src/files/estamora.ts";
import { evaluateVector, generateMutatedVectors, getCheckNames } from "../../support/estamora.ts";
import * as faulty from "../../support/faulty-tokens.mjs";
import { SAMPLE_VECTORS } from "../../support/sample-vectors.ts";
import { resolveSharedPath } from "../../support/shared.ts";

const root = resolveSharedPath("corpora/estamora");
const published = loadProfile(`${root}/profiles/sep-41/1.0`);
const files = readdirSync(root, { recursive: true }).filter((name) => /vectors\/.*\.yaml$/.test(name));
const vectors = files.flatMap((name) => loadVectors(`${root}/${name}`, published));

test("loads all 14 published vectors, and the bundle's vectors satisfy the bundle rules", () => {
  expect(vectors).toHaveLength(14);
  const bundleVectors = vectors.filter((_, index) => files[index].startsWith("profiles"));
  expect(bundleVectors.map((vector) => validateBundleVector(vector, published))).toEqual(Array(8).fill(undefined));
});

test("the built-in profile matches the published profile", () => {
  // The runner only tests whether a method's `failures` array is empty.
  const normalizeMethods = (profile) =>
    profile.methods.map((item) => ({ ...item, failures: item.failures.length > 0 }));
  expect({ ...published, methods: normalizeMethods(published) }).toMatchObject({
    ...SEP41_PROFILE,
    methods: normalizeMethods(SEP41_PROFILE),
  });
});

describe.each([
  ["the published profile", published],
  ["the built-in profile", SEP41_PROFILE],
])("under %s", (_, profile) => {
  test.each(vectors)("$id passes, and fails when any one expectation is mutated", (vector) => {
    expect(evaluateVector(vector, { profile }).kind).toBe("pass");
    for (const { vector: mutatedVector, expectedCheck, label } of generateMutatedVectors(vector, profile)) {
      const verdict = evaluateVector(mutatedVector, { profile });
      expect(verdict.kind, label).toBe("fail");
      if (expectedCheck) expect(getCheckNames(verdict), label).toEqual([expectedCheck]);
    }
  });
});

test.each(Object.entries(faulty))("both profiles produce identical checks for %s", (_, token) => {
  for (const vector of [...vectors, ...Object.values(SAMPLE_VECTORS)]) {
    const [publishedVerdict, builtinVerdict] = [published, SEP41_PROFILE].map((profile) =>
      evaluateVector(vector, { profile, token }),
    );
    expect(JSON.stringify(builtinVerdict)).toBe(JSON.stringify(publishedVerdict));
  }
});
