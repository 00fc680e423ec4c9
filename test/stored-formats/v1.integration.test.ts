/**
 * `v1/` is a project with one sample of each kind of file that Quarrel 0.1.0 stores. The samples must never be
 * regenerated or edited. The process id in the checkpoint's file name was replaced by one that cannot exist.
 */
import { cpSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, runQuarrel, runQuarrelJson } from "../support/cli.ts";

const SAMPLES = join(import.meta.dirname, "v1");
const THROWS = "buggy-refusal-635e8b56";
const WRONG_TOTAL = "buggy-wrong-value-b3db5510";
const ACCEPTS_NULL = "validator-wrongly-accepted-d73999ac";
const REJECTS_SIZE_1 = "validator-wrongly-rejected-d2bbaecf";

function copySamples(files = {}) {
  const directory = createProject(files);
  cpSync(SAMPLES, directory, { recursive: true, force: false });
  return directory;
}

function readFiles(directory, pattern) {
  const names = globSync(pattern, { cwd: directory }).sort();
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(directory, name), "utf8")]));
}

function parseFiles(directory, pattern) {
  return Object.values(readFiles(directory, pattern)).map((text) => JSON.parse(text));
}

function createSubjectSource(statement) {
  return `import { appendFileSync } from "node:fs";
    import computeTotal from "./correct.mjs";
    export default (items) => { const { total } = computeTotal(items); ${statement}; return { total }; };`;
}

test("fixtures keep their ids and acceptances, cover their own bugs, and are not rewritten", async () => {
  const directory = copySamples();

  const record = await runQuarrelJson(
    directory,
    "fuzz totals requests --fixtures fixtures --runs 300 --seed 2 --workers 1",
  );

  expect(record).toMatchObject({
    exitCode: 1,
    findings: [
      { id: THROWS, kind: "refusal", accepted: false, isNew: false },
      { id: WRONG_TOTAL, kind: "wrong-value", accepted: true, isNew: false, case: [{ price: 1, quantity: 100 }] },
      { id: ACCEPTS_NULL, kind: "wrongly-accepted", accepted: false, isNew: false, case: null },
      { id: REJECTS_SIZE_1, kind: "wrongly-rejected", accepted: true, isNew: false },
    ],
  });
  expect(readFiles(directory, "fixtures/**/*.json")).toEqual(readFiles(SAMPLES, "fixtures/**/*.json"));
});

test("fixtures fail a replay until they are accepted", async () => {
  const directory = copySamples();
  const replayFixtures = async () => {
    const { exitCode, results } = await runQuarrelJson(directory, "replay --fixtures fixtures --workers 1");
    return [exitCode, results.map(({ verdict }) => verdict)];
  };

  expect(await replayFixtures()).toEqual([1, Array(4).fill("fail")]);
  await runQuarrel(directory, `accept ${THROWS} ${ACCEPTS_NULL} --reason known --fixtures fixtures`);
  expect(await replayFixtures()).toEqual([0, Array(4).fill("fail")]);
});

test("a saved set passes on the unmutated subject and kills every mutant", async () => {
  const summary = await runQuarrelJson(
    copySamples(),
    "mutate --suite correct --fixtures saved-sets --runs 0 --workers 1",
  );

  expect(summary).toMatchObject({ exitCode: 0, mutants: 4, killedByFixtures: 4 });
});

test("a run record is rendered with its counts and findings", async () => {
  const directory = copySamples();
  const [{ cases, verdicts, seed, findings }] = parseFiles(SAMPLES, "record/report.json");

  const record = await runQuarrelJson(directory, "report record/report.json --out copy");

  expect(record).toMatchObject({ exitCode: 0, cases, verdicts, seed, findings });
  const reports = Object.values(readFiles(directory, "copy/{report.html,summary.md,junit.xml}"));
  expect(reports).toEqual(Array(3).fill(expect.stringContaining(THROWS)));
});

test("a run record identifies the findings that the next run has fixed", async () => {
  const directory = copySamples({ "buggy.mjs": createSubjectSource("") });

  const record = await runQuarrelJson(directory, "fuzz totals --fixtures fixtures --out record --runs 8 --workers 1");

  expect(record).toMatchObject({
    exitCode: 0,
    lastRun: { findings: [THROWS, WRONG_TOTAL] },
    fixed: expect.arrayContaining([THROWS, WRONG_TOTAL].map((id) => expect.objectContaining({ id }))),
  });
});

test("every case of a corpus is executed", async () => {
  const directory = copySamples({
    "buggy.mjs": createSubjectSource('appendFileSync("calls.jsonl", JSON.stringify(items) + "\\n")'),
  });

  const { exitCode } = await runQuarrel(directory, "fuzz totals --corpus corpus --runs 8 --seed 2 --workers 1");

  const calls = readFileSync(join(directory, "calls.jsonl"), "utf8").trim().split("\n");
  const corpus = parseFiles(SAMPLES, "corpus/totals/*");
  expect([exitCode, corpus.length]).toEqual([0, 10]);
  expect(calls).toEqual(expect.arrayContaining(corpus.map((input) => JSON.stringify(input))));
});

test("shard bundles merge into one record, one fixture for each bug and one corpus", async () => {
  const directory = copySamples();

  const record = await runQuarrelJson(directory, "merge shards --fixtures merged --corpus merged-corpus");

  expect(record).toMatchObject({
    exitCode: 1,
    cases: 400,
    verdicts: { pass: 305, excused: 0, undecided: 0, fail: 95 },
    findings: [{ id: THROWS }, { id: WRONG_TOTAL }],
  });
  expect(parseFiles(directory, "merged/totals/*.json")).toMatchObject(
    parseFiles(SAMPLES, "fixtures/totals/*.json").map(({ accepted, format, ...fixture }) => fixture),
  );
  expect(parseFiles(directory, "merged-corpus/totals/*")).toHaveLength(12);
});

test("a checkpoint resumes with its seed, its counts and its pending failures", async () => {
  const directory = copySamples();
  // Of the 400 cases, only one pending failure of the checkpoint has this total.
  writeFileSync(join(directory, "buggy.mjs"), createSubjectSource("if (total === 28946) return { total: 28943 }"));

  const record = await runQuarrelJson(
    directory,
    "fuzz totals --resume --out checkpoint --fixtures checkpoint/fixtures --workers 1",
  );

  expect(record).toMatchObject({
    exitCode: 1,
    seed: 1,
    cases: 400,
    verdicts: { fail: 8 },
    findings: [{ kind: "wrong-value", expected: { total: 28946 } }],
    passing: [{ id: THROWS }],
  });
  expect(globSync("checkpoint/unfinished/*", { cwd: directory })).toEqual([]);
});
