import { describe, expect, test } from "vitest";
import { evaluateVector, generateMutatedVectors, getCheckNames } from "../../support/estamora.ts";
import { SAMPLE_VECTORS } from "../../support/sample-vectors.ts";

describe.each(Object.entries(SAMPLE_VECTORS))("%s", (_, vector) => {
  test("passes on the reference token", () => {
    const verdict = evaluateVector(vector);
    expect(getCheckNames(verdict)).toEqual([]);
    expect(verdict).toMatchObject({ kind: "pass", details: { status: "passed" } });
  });

  test("fails only the corresponding check when one expectation is mutated", () => {
    for (const { vector: mutatedVector, expectedCheck, label } of generateMutatedVectors(vector)) {
      const verdict = evaluateVector(mutatedVector);
      expect(verdict.kind, label).toBe("fail");
      if (expectedCheck) expect(getCheckNames(verdict), label).toEqual([expectedCheck]);
    }
  });
});
