import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, runQuarrel, runQuarrelJson } from "../support/cli.ts";
import { createPricerSource, getFieldName, SHIPMENT_SCHEMA } from "../support/nested-bugs.ts";
import { createSumProject, SUM_SUITE_ARGS } from "../support/sums.ts";

const FUZZ = "fuzz --schema shipment.json --oracle ./sound.mjs --subject ./faulty.mjs --workers 1";

test("feedback finds bugs behind nested conditions, and the next run continues from the saved corpus", async () => {
  const bugs = ["equalities", "letter by letter"];
  const files = { "shipment.json": JSON.stringify(SHIPMENT_SCHEMA), "sound.mjs": createPricerSource([]) };
  const directory = createProject({ ...files, "faulty.mjs": createPricerSource(bugs) });
  const runWithCorpus = (extraArgs: string) => runQuarrelJson(directory, `${FUZZ} --corpus corpus ${extraArgs}`);
  const first = await runWithCorpus("--seed 1 --runs 60000 --fixtures first");
  expect(first.findings.map(({ evidence }) => evidence.differences[0].path).sort()).toEqual(
    bugs.map((bug) => `/${getFieldName(bug)}`),
  );

  const second = await runWithCorpus("--seed 2 --runs 192 --fixtures second");
  expect(second.findings).toHaveLength(2);
  const getFeatureCount = ({ suites }) => suites[0].corpus.features;
  expect(getFeatureCount(second)).toBeGreaterThan(0.3 * getFeatureCount(first));
  expect(readdirSync(join(directory, "corpus/shipment")).length).toBeLessThanOrEqual(first.suites[0].corpus.cases + 64);
});

test("a user-supplied case seeds the corpus and is never pruned, and an invalid one is reported", async () => {
  const directory = createSumProject("if (list.join() === [123, -456, 789].map(Number).join()) return 0;");
  mkdirSync(join(directory, "corpus/list"), { recursive: true });
  writeFileSync(join(directory, "corpus/list/mine.yaml"), "[123, -456, 789]");
  const args = `fuzz ${SUM_SUITE_ARGS} --runs 10 --workers 1 --corpus corpus`;
  expect((await runQuarrelJson(directory, args)).findings).toMatchObject([{ case: [123, -456, 789] }]);
  expect(readdirSync(join(directory, "corpus/list"))).toContain("mine.yaml");
  writeFileSync(join(directory, "corpus/list/mine.yaml"), "- 1\n- text\n");
  expect(await runQuarrel(directory, args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("mine.yaml:2 at /1"),
  });
});
