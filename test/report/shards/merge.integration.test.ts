import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { RunRecord } from "../../../src/engine/record.ts";
import type { Finding } from "../../../src/fixtures/finding.ts";
import { compareWithLastRun } from "../../../src/report/last-run.ts";
import { readBundles } from "../../../src/report/shards/bundle.ts";
import { mergeBundles } from "../../../src/report/shards/merge.ts";
import { createProject, runQuarrel, runQuarrelJson } from "../../support/cli.ts";
import { createFinding, createRecord } from "../../support/records.ts";
import { createSumProject, SUM_SUITE_ARGS, THREE_BUGS } from "../../support/sums.ts";

const readFileContents = (directory: string) =>
  readdirSync(directory)
    .map((name) => readFileSync(join(directory, name), "utf8"))
    .sort();

test("merging only the shards' output directories gives the same result as an unsharded run", async () => {
  const directory = createSumProject(THREE_BUGS);
  const runFuzz = (name: string, extraArgs = "") =>
    runQuarrelJson(
      directory,
      `fuzz ${SUM_SUITE_ARGS} --seed 3 --runs 3000 --workers 1 --out ${name}/out --fixtures ${name}/f --corpus ${name}/c${extraArgs}`,
    );
  const [unshardedRun] = await Promise.all([
    runFuzz("whole"),
    runFuzz("1", " --shard 1/2"),
    runFuzz("2", " --shard 2/2"),
  ]);
  for (const name of ["1", "2"]) {
    cpSync(join(directory, name, "out"), join(directory, "downloads", name), { recursive: true });
    rmSync(join(directory, name), { recursive: true });
  }

  const merged = await runQuarrelJson(directory, "merge downloads --corpus corpus");

  const pickComparableFields = ({ exitCode, cases, verdicts, findings, coverage, suites: [{ guided, missed }] }) => {
    return {
      exitCode,
      cases,
      verdicts,
      guided,
      missed,
      coverage: coverage.files,
      findings: findings.map(({ id, isNew }) => [id, isNew]),
    };
  };
  expect(pickComparableFields(merged)).toEqual(pickComparableFields(unshardedRun));
  expect(merged).toMatchObject({ exitCode: 1, cases: 3000, findings: { length: 3 } });
  expect(readFileContents(join(directory, "corpus/list"))).toEqual(readFileContents(join(directory, "whole/c/list")));
  expect(readdirSync(join(directory, "test/regressions/list"))).toEqual(
    unshardedRun.findings.map(({ id }) => `${id}.json`),
  );
  const replayed = await runQuarrel(directory, merged.findings[0].replay.split(" ").slice(2));
  expect(replayed.exitCode).toBe(1);
});

function serializeFixture({ id, suite, subject, kind, signature, explanation, case: input }: Finding, overrides = {}) {
  const format = "quarrel.fixture/v1";
  return JSON.stringify({ format, id, suite, subject, kind, signature, explanation, case: input, ...overrides });
}

function createBundle(index: number, overrides: Partial<RunRecord> = {}, files = {}) {
  const fixtures = Object.fromEntries(
    (overrides.findings ?? []).map((item) => [
      item.id,
      { [`sums/${item.id}.json`]: serializeFixture(item), [`sums/exports/${item.id}.yaml`]: `shard: ${index}` },
    ]),
  );
  return JSON.stringify({
    ...createRecord({ shard: { index, count: 2 }, ...overrides }),
    files: { fixtures, ...files },
  });
}

function mergeDirectory(directory: string) {
  const directories = { out: join(directory, "out"), fixtures: join(directory, "f"), corpus: join(directory, "c") };
  return mergeBundles(readBundles(directory), directories);
}

const createShardProject = (first: string, second: string, files = {}) =>
  createProject({ "shard-1-of-2.json": first, "more/shard-2-of-2.json": second, ...files });

describe("mergeBundles", () => {
  test("keeps the smaller fixture of a bug that two shards found, even under two ids", () => {
    const large = createFinding("large", { signature: "same", case: [1, 2, 3], seconds: 1 });
    const small = createFinding("small", { signature: "same", case: [1], seconds: 9 });
    const directory = createShardProject(
      createBundle(1, { findings: [large] }),
      createBundle(2, { findings: [small] }),
    );

    expect(mergeDirectory(directory).findings).toMatchObject([{ id: "small", seconds: 1 }]);
    expect(readdirSync(join(directory, "f"), { recursive: true }).sort()).toEqual(
      ["sums", "sums/exports", "sums/exports/small.yaml", "sums/small.json"].map((path) => join(path)),
    );
  });

  test("preserves an existing fixture and its acceptance", () => {
    const accepted = serializeFixture(createFinding("a"), { accepted: { reason: "Upstream" } });
    const directory = createShardProject(createBundle(1, { findings: [createFinding("a")] }), createBundle(2), {
      "f/sums/a.json": accepted,
    });

    expect(mergeDirectory(directory).findings).toMatchObject([{ accepted: true, reason: "Upstream" }]);
    expect(readFileSync(join(directory, "f/sums/a.json"), "utf8")).toBe(accepted);
  });

  test("lists a fixture once, as failing if it failed in any shard", () => {
    const [a, b] = [createFinding("a", { isNew: false, seconds: undefined }), createFinding("b")];
    const directory = createShardProject(
      createBundle(1, { passing: [a, b] }),
      createBundle(2, { findings: [a], passing: [b], interrupted: true }),
    );

    expect(mergeDirectory(directory)).toMatchObject({
      ...{ findings: [{ id: "a", isNew: false }], passing: [{ id: "b" }] },
      ...{ interrupted: true, notes: ["Shard 2/2 did not finish its search."] },
    });
  });

  test("deduplicates corpus cases, and is idempotent", () => {
    const directory = createShardProject(
      createBundle(1, { findings: [createFinding("a")] }, { corpus: { "sums/1.json": "[1]", "sums/2.json": "[2]" } }),
      createBundle(2, {}, { corpus: { "sums/3.json": "[2]", "sums/4.json": "[4]" } }),
    );

    const first = mergeDirectory(directory);

    expect(compareWithLastRun(mergeDirectory(directory), first)).toEqual(first);
    expect(readFileContents(join(directory, "c/sums"))).toEqual(["[1]", "[2]", "[4]"]);
  });

  test.each([
    [createBundle(1), /Shard 1\/2 is duplicated: in .*shard-2-of-2.json and in .*shard-1-of-2.json/],
    [createBundle(2, { seed: 2 }), /differ in --seed.* has 2, but .* has 1/],
    [createBundle(2, { runs: 5 }), /differ in --runs/],
    [createBundle(2, { version: "9.0.0" }), /differ in Quarrel's version/],
    [createBundle(2, {}, { corpus: {} }), /differ in --corpus/],
    [createBundle(2, { shard: { index: 2, count: 3 } }), /differ in the number of shards/],
    [createBundle(2, { suites: createRecord({}, "other").suites }), /differ in suites and subjects/],
    [createBundle(3), /there is no shard 3\/2/],
    [createBundle(2, { shard: undefined }), /not the record of a shard/],
    [createBundle(2, { cases: -1 }), /at \/cases: a record requires minimum 0/],
    [createBundle(2, { findings: [createFinding("a")] }, { fixtures: {} }), /the fixture of a is missing/],
    [createBundle(2, {}, { corpus: { "sums/../../x.json": "1" } }), /not a JSON or YAML file inside its directory/],
    [createBundle(2).slice(0, 200), /not valid JSON/],
  ])("rejects a mismatched or corrupt shard, and writes nothing (%#)", (second, message) => {
    const directory = createShardProject(createBundle(1, { findings: [createFinding("a")] }), second);

    expect(() => mergeDirectory(directory)).toThrow(message);
    expect(readdirSync(directory).sort()).toEqual(["more", "shard-1-of-2.json"]);
  });

  test("exits with 2 if a shard is missing, and with 0 if all shards are present and have no findings", async () => {
    const directory = createProject({ "shard-1-of-2.json": createBundle(1) });

    expect(await runQuarrel(directory, "merge .")).toMatchObject({
      exitCode: 2,
      stderr: "quarrel: Shard 2/2 is missing.",
    });
    writeFileSync(join(directory, "shard-2-of-2.json"), createBundle(2));
    expect(await runQuarrelJson(directory, "merge .")).toMatchObject({ exitCode: 0, cases: 200 });
  });
});
