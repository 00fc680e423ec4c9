import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { fuzz } from "../../src/index.ts";
import { createProject } from "../support/cli.ts";

function compareFunctions(subject, reference, options = {}) {
  const schema = { type: "integer", minimum: 0, maximum: 50 };
  const suite = { name: "varying", schema, subjects: { subject }, reference, ...options };
  return fuzz(suite, { seed: 1, runs: 600, fixtures: createProject() });
}

test.each([
  ["a UUID", () => randomUUID(), "/extra"],
  ["a time in milliseconds", () => Date.now(), "/extra"],
  ["a Date", () => new Date(), "/extra"],
  ["a random boolean", () => Math.random() < 0.5, "/extra"],
  ["a value of random type", () => (Math.random() < 0.5 ? null : "set"), "/extra"],
  ["random keys", () => ({ [randomUUID()]: 1 }), "/extra"],
  ["over a hundred ids", () => Array.from({ length: 120 }, () => Math.random()), "/extra/*"],
])("%s in the output neither produces nor hides a finding", async (_, createExtra, pattern) => {
  const reference = (value) => ({ extra: createExtra(), value });
  const { findings, verdicts, suites } = await compareFunctions(reference, reference);
  expect([findings, verdicts.pass]).toEqual([[], 600]);
  for (const reason of Object.keys(suites[0].subjects.subject.reasons)) expect(reason).toContain(`at ${pattern},`);

  const wrong = await compareFunctions((value) => reference(value === 37 ? 0 : value), reference);
  expect(wrong.findings.map((finding) => finding.case)).toEqual([37]);
});

test("a low-resolution clock that advances between the subject and the reference produces no finding", async () => {
  let [time, subjectCallCount] = [0, 0];
  const subject = (value) => {
    const output = { value, time };
    if (++subjectCallCount === 10) time++;
    return output;
  };
  const { findings, suites } = await compareFunctions(subject, (value) => ({ value, time }));
  expect(findings).toEqual([]);
  expect(Object.keys(suites[0].subjects.subject.reasons)).toEqual([expect.stringContaining("at /time")]);
});

test("a path that is random for some cases is compared exactly for the others", async () => {
  const reference = (value) => ({ id: value === 37 ? "fixed" : randomUUID() });
  const { findings } = await compareFunctions(() => ({ id: randomUUID() }), reference);
  expect(findings.map((finding) => finding.case)).toEqual([37]);
});

test("a varying path must have the reference's type", async () => {
  const { findings } = await compareFunctions(
    (value) => ({ id: value === 37 ? null : randomUUID() }),
    () => ({ id: randomUUID() }),
  );
  expect(findings.map((finding) => finding.case)).toEqual([37]);
});

test("randomness in the subject alone is a finding", async () => {
  const { findings } = await compareFunctions(
    () => ({ id: randomUUID() }),
    () => ({ id: "fixed" }),
  );
  expect(findings).not.toEqual([]);
});

test("a wholly random output is inconclusive", async () => {
  await expect(compareFunctions(Math.random, Math.random)).rejects.toThrow("whole output of the reference");
});

test("a transient error of the reference is undecided", async () => {
  let callCount = 0;
  const reference = (value) => {
    if (++callCount === 20) throw new Error("unavailable");
    return value;
  };
  const { findings, verdicts } = await compareFunctions((value) => value, reference);
  expect([findings, verdicts.undecided]).toEqual([[], 1]);
});
