import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { loadTarget } from "../../src/config/targets.ts";
import { formatJson, stringifyJson } from "../../src/core/json-text.ts";
import { extractCases } from "../../src/engine/case-documents.ts";
import { CheckpointFile } from "../../src/engine/checkpoint.ts";
import { CorpusDirectory } from "../../src/engine/corpus/corpus-directory.ts";
import { runFuzz } from "../../src/engine/run.ts";
import { createSearchStats } from "../../src/engine/stats.ts";
import { WorkerPool } from "../../src/engine/workers/pool.ts";
import { parseDocuments } from "../../src/files/documents.ts";
import { createFinding } from "../../src/fixtures/finding.ts";
import { acceptFixture, readFixture } from "../../src/fixtures/fixture.ts";
import { replayFixtures } from "../../src/fixtures/replay.ts";
import { createInProcessWorkerFactory, prepareTarget } from "../../src/fuzz.ts";
import { formatFinding } from "../../src/report/terminal.ts";
import { createProject } from "../support/cli.ts";
import { createCorruptionArbitrary, expectParsedOrRejected } from "../support/corruption.ts";

const { target } = await prepareTarget(
  {
    name: "counts",
    schema: { type: "object", required: ["n"], properties: { n: { type: "integer" } } },
    subjects: { zero: () => 0 },
    reference: ({ n }) => n,
  },
  {},
);
const FIXTURE = {
  ...{ format: "quarrel.fixture/v1", id: "a", suite: "counts", subject: "zero", kind: "wrong-value", signature: "s" },
  ...{ explanation: "Wrong.", case: { n: 1 }, expected: 1, comparison: "exact", observed: { answer: 0 } },
  ...{ accepted: { reason: "old" }, found: { seed: 1, versions: { quarrel: "0.1.0" } } },
};

test("a corrupted fixture is rejected, or can be replayed, displayed and accepted", async () => {
  const file = join(createProject(), "a.json");
  const pool = new WorkerPool(createInProcessWorkerFactory(target), 1);
  await expectParsedOrRejected(createCorruptionArbitrary(FIXTURE), 50, /a\.json/, async (value) => {
    writeFileSync(file, formatJson(value));
    const stored = readFixture(file);
    await replayFixtures(target, [stored], pool);
    formatFinding(createFinding(target, stored));
    acceptFixture(stored, "new");
    expect(readFixture(file).fixture).toEqual({
      ...stored.fixture,
      accepted: { ...stored.fixture.accepted, reason: "new" },
    });
  });
  await pool.close();
});

test("accepting a user-edited fixture changes only the reason", () => {
  const { accepted: _, ...unacceptedFixture } = FIXTURE;
  const start = `${JSON.stringify(unacceptedFixture, null, "\t").slice(0, -2)},\n\t"notes": { "b": 1.50, "2": 0.10000000000000000001 }`;
  const createFixtureText = (rest: string) => `${start}${rest}\n}\n\n`.replaceAll("\n", "\r\n");
  const file = join(createProject({ "a.json": createFixtureText("") }), "a.json");

  acceptFixture(readFixture(file), 'a "$&" one');
  expect(readFileSync(file, "utf8")).toBe(createFixtureText(',\n\t"accepted": { "reason": "a \\"$&\\" one" }'));

  writeFileSync(file, createFixtureText(',\n\t"accepted": { "ticket": 7, "reason": "old" }'));
  acceptFixture(readFixture(file), "new");
  expect(readFileSync(file, "utf8")).toBe(createFixtureText(',\n\t"accepted": { "ticket": 7, "reason": "new" }'));
});

test("a checkpoint is restored completely or rejected, except for failures that are no longer valid cases", async () => {
  const directory = createProject();
  const createPendingFailure = (input, needsReproduction) => ({
    suite: "counts",
    seconds: 1,
    counterexample: { subject: "zero", input, needsReproduction },
  });
  const suites = [{ mergedCount: 2, stats: createSearchStats(["zero"]) }];
  const expectedCheckpoint = {
    seed: 1,
    runs: 100,
    searchSeconds: 1,
    suites,
    pendingFailures: [createPendingFailure({ n: -0 }, true)],
    discoverySeconds: { a: 1 },
  };
  new CheckpointFile(directory, [target], undefined).saveCheckpoint({
    ...expectedCheckpoint,
    pendingFailures: [createPendingFailure({ n: -0 }, false), createPendingFailure("no case", false)],
  });
  const file = join(directory, "unfinished", readdirSync(join(directory, "unfinished"))[0]);
  const claimCheckpoint = () => new CheckpointFile(directory, [target], undefined).claimLatestCheckpoint();
  expect(claimCheckpoint()).toEqual(expectedCheckpoint);

  await expectParsedOrRejected(
    createCorruptionArbitrary(JSON.parse(readFileSync(file, "utf8"))),
    100,
    /\.json: damaged/,
    (value) => {
      writeFileSync(file, stringifyJson(value));
      expect(claimCheckpoint()).toEqual(expectedCheckpoint);
    },
  );
});

test("a run whose record could not be saved can be resumed", async () => {
  const out = createProject();
  const options = {
    seed: 5,
    runs: 20,
    workers: 1,
    createWorker: createInProcessWorkerFactory(target),
    fixtures: join(out, "f"),
    out,
  };
  const onRecord = () => {
    throw new Error("full");
  };
  await expect(runFuzz([target], { ...options, onRecord })).rejects.toThrow("full");
  expect(await runFuzz([target], { ...options, seed: 6, resume: true })).toMatchObject({ seed: 5, cases: 20 });
  expect(readdirSync(join(out, "unfinished"))).toEqual([]);
});

test("corpus seeds are parsed like the cases of `check`", async () => {
  const directory = createProject({ "counts/seeds.json": formatJson([{ n: 2 }, FIXTURE]) });
  const readSeedCases = () => new CorpusDirectory(directory, target).readCases();
  expect(readSeedCases()).toEqual([{ n: 2 }, { n: 1 }]);

  await expectParsedOrRejected(
    fc.oneof(createCorruptionArbitrary([{ n: 2 }, FIXTURE]), createCorruptionArbitrary({ n: 2 })),
    100,
    /seeds\.json/,
    (value) => {
      writeFileSync(join(directory, "counts/seeds.json"), formatJson(value));
      for (const { n } of readSeedCases()) expect(Number.isInteger(Number(n))).toBe(true);
    },
  );
});

test.each([
  ["a.json", '[{"a": 1}, {"b": 2}]', [{ a: 1 }, { b: 2 }]],
  ["a.yaml", "- a: 1\n- b: 2", [{ a: 1 }, { b: 2 }]],
  ["a.json", "[]", [[]]],
  ["a.json", "[{}, 1]", [[{}, 1]]],
  ["a.jsonl", "[{}, {}]", [[{}, {}]]],
  ["stdin", "[{}]\n[{}]", [[{}], [{}]]],
  ["a.json", JSON.stringify({ ...FIXTURE, case: [{}] }), [[{}]]],
])("in a suite that accepts any JSON, %s with %s contains %j", async (name, text, cases) => {
  for (const suiteName of ["events", "requests"]) {
    const { suite } = await loadTarget(suiteName, { subjects: [] }, { directory: "." });
    const documents = parseDocuments(text, name).flatMap((document) => extractCases(document, suite));
    expect(documents.map(({ value }) => value)).toEqual(cases);
  }
});
