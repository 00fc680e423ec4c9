import { describe, expect, test } from "vitest";
import { shrink } from "../../src/shrink.ts";
import { createSignatureFunction, findCounterexample, PROBLEMS } from "../support/shrinking-challenge.ts";

const RUNS = 30;

describe.each(PROBLEMS)("$name", (problem) => {
  test.each([
    ["only the signature function checks the domain", {}],
    ["a schema defines the domain", { schema: problem.schema }],
  ])("reaches the known minimum from every start value when %s", async (_, options) => {
    const getSignature = createSignatureFunction(problem);
    let total = 0;
    for (let seed = 1; seed <= RUNS; seed++) {
      const { smallest, evaluations } = await shrink(await findCounterexample(problem, seed), getSignature, options);
      expect(smallest).toEqual(problem.minimum);
      total += evaluations;
    }
    if (problem.hypothesisEvaluations) expect(total / RUNS).toBeLessThanOrEqual(problem.hypothesisEvaluations / 2);
  });
});
