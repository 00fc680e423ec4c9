import { expect, test } from "vitest";
import { SEP41_PROFILE } from "../../../src/contracts/estamora/sep41.ts";
import { replaceValueAt } from "../../../src/core/json.ts";
import { runCorpus, runVector } from "../../../src/evaluators/vectors/run.ts";
import { SoundToken } from "../../../src/suites/vectors/subjects/reference-token.ts";
import { adoptToken } from "../../../src/suites/vectors/subjects/token.ts";
import { createLiteral, createSum, createVector } from "../../support/estamora.ts";

const runScenario = adoptToken(SoundToken);
const [passed, failed, error] = [createLiteral(7), createLiteral(8), createSum("none")].map((returns) =>
  createVector("decimals", [], { returns }),
);
const unbound = { ...passed, profile: "*", method: "mint" };
const optional = createVector("symbol", [], { returns: createLiteral("") });
const profile = replaceValueAt(SEP41_PROFILE, ["methods", 9, "requirement"], "optional");

test.each([
  [[passed, optional, unbound], "CONFORMANT"],
  [[passed, failed], "PARTIALLY_CONFORMANT"],
  [[failed], "NON_CONFORMANT"],
  [[failed, error], "INCONCLUSIVE"],
  [[optional], "INCONCLUSIVE"],
  [[error], "EXECUTION_ERROR"],
])("corpus %# has the expected conformance verdict", async (vectors, conformance) => {
  expect((await runCorpus({ profile, vectors }, runScenario)).conformance).toBe(conformance);
});

test("a corpus has a report for each vector, including those excluded from the verdict", async () => {
  const { reports } = await runCorpus({ profile, vectors: [passed, optional, unbound, error] }, runScenario);
  expect(reports.map(({ status }) => status)).toEqual(["passed", "failed", "skipped", "error"]);
  expect(reports[1].checks).toContainEqual({
    dimension: "behavior",
    id: "returns",
    status: "failed",
    expected: '""',
    observed: '"SOUND"',
  });
});

test("an output that is not a transcript is an error with a reason", async () => {
  expect(await runVector(passed, profile, async () => 5)).toEqual({
    status: "error",
    checks: [],
    why: "The token's transcript must be an object.",
  });
});

test("an invalid vector is rejected without running", async () => {
  await expect(runVector({ ...passed, method: "mint" }, profile, runScenario)).rejects.toThrow(
    /"\/method": "mint" is not a declared method/,
  );
});
