import { getEventListeners } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CheckpointFile } from "../../src/engine/checkpoint.ts";
import { runFuzz } from "../../src/engine/run.ts";
import { createSearchStats } from "../../src/engine/stats.ts";
import { readFixtures } from "../../src/fixtures/fixture.ts";
import { createInProcessWorkerFactory, fuzz, prepareTarget } from "../../src/fuzz.ts";
import { createProject } from "../support/cli.ts";

const returnInput = (value) => value;
const createSuite = (subject) => ({
  name: "own",
  schema: { enum: [1, 2] },
  reference: returnInput,
  subjects: { subject },
});

test.each([
  ["is dropped if its bug has been fixed", returnInput, []],
  ["is a finding if it still fails", () => 0, [{ kind: "wrong-value", flaky: false }]],
])("a pending failure in the checkpoint of a killed run %s", async (_, subject, expected) => {
  const out = createProject();
  const { target } = await prepareTarget(createSuite(subject), {});
  const serializedResult = { verdict: "fail", kind: "wrong-value", signature: "wrong-value", explanation: "Wrong." };
  const counterexample = {
    subject: "subject",
    input: 1,
    needsReproduction: false,
    result: {
      ...serializedResult,
      evidence: { operation: "", kind: "wrong-value", cause: "" },
      expected: 1,
      observed: { answer: 0 },
    },
  };
  new CheckpointFile(out, [target], undefined).saveCheckpoint({
    seed: 1,
    runs: 0,
    searchSeconds: 1,
    suites: [{ mergedCount: 0, stats: createSearchStats(["subject"]) }],
    pendingFailures: [{ suite: "own", counterexample, seconds: 1 }],
    discoverySeconds: {},
  });
  const options = {
    seed: 2,
    workers: 1,
    fixtures: join(out, "fixtures"),
    out,
    resume: true,
    createWorker: createInProcessWorkerFactory(target),
  };
  expect(await runFuzz([target], options)).toMatchObject({ seed: 1, findings: expected });
});

test("the fixtures of a suite named exports are read with the others", async () => {
  const fixtures = createProject();
  await fuzz({ ...createSuite(() => 0), name: "exports" }, { seed: 1, runs: 4, fixtures });
  expect(readFixtures(fixtures)).toMatchObject([{ fixture: { suite: "exports" } }]);
});

test("a run removes its listener from a shared abort signal", async () => {
  const { signal } = new AbortController();
  await fuzz(createSuite(returnInput), { seed: 1, runs: 4, fixtures: createProject(), signal });
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("fixtures in a symlinked directory are read once, even with a symlink cycle", async () => {
  const [shared, fixtures] = [createProject(), createProject()];
  await fuzz(
    createSuite(() => 0),
    { seed: 1, runs: 4, fixtures: shared },
  );
  symlinkSync(shared, join(fixtures, "shared"));
  symlinkSync(fixtures, join(shared, "back"));
  expect(readFixtures(fixtures)).toMatchObject([{ fixture: { suite: "own" } }]);
});
