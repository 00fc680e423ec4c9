import { expect, test } from "vitest";
import { createProject } from "../support/cli.ts";
import { fuzzDefinition } from "../support/custom-suite.ts";

test("the cases of a corpus run on each of several subjects", async () => {
  const corpus = createProject({ "seeded/case.json": "271828" });
  const runSubject = (input) => input === 271_828;
  const subjects = { first: runSubject, second: runSubject, third: runSubject };
  const definition = { name: "seeded", schema: { type: "integer" }, subjects, reference: () => false };

  const { findings } = await fuzzDefinition(definition, { runs: 8, corpus });

  expect(findings.map((finding) => [finding.subject, finding.case])).toEqual(
    Object.keys(subjects).map((name) => [name, 271_828]),
  );
});
