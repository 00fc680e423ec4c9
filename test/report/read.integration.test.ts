import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { parseRecord } from "../../src/report/read.ts";
import { ROOT, runQuarrel, runQuarrelJson } from "../support/cli.ts";
import { createFinding, createRecord } from "../support/records.ts";
import { createSumProject, createSumSource, SUM_SUITE_ARGS, THREE_BUGS } from "../support/sums.ts";

/** The published schema with `additionalProperties: false`, so that an undocumented field fails validation. */
const schema = JSON.parse(readFileSync(join(ROOT, "assets/report.schema.json"), "utf8"), (_key, value) =>
  value?.properties ? { ...value, additionalProperties: false } : value,
);
const validateRecord = new Ajv2020({ validateFormats: false }).compile(schema);
const getValidationErrors = (file: string) =>
  validateRecord(JSON.parse(readFileSync(file, "utf8"))) ? [] : validateRecord.errors;

test("a second run classifies findings as new, still failing, fixed or known, and both records match the schema", async () => {
  const directory = createSumProject(THREE_BUGS, { "reports/report.json": '{ "format": "quarrel.run/v1", "ver' });
  const runFuzz = () => runQuarrelJson(directory, `fuzz ${SUM_SUITE_ARGS} --seed 1 --runs 1000 --workers 1`);
  const first = await runFuzz();
  expect(getValidationErrors(join(directory, "reports/report.json"))).toEqual([]);
  const getFindingId = (length: number) => first.findings.find((item) => item.case.length === length).id;
  await runQuarrel(directory, `accept ${getFindingId(3)} --reason upstream`);
  const edited = THREE_BUGS.replace("list.length === 1 && list[0] < -10", "list.length === 2 && list[0] > 10");
  writeFileSync(join(directory, "subject.mjs"), createSumSource(edited));

  const second = await runFuzz();

  const readProjectFile = (path: string) => readFileSync(join(directory, path), "utf8");
  expect(readProjectFile("reports/summary.md")).toMatch(
    /^## Quarrel: 1 new finding, 1 still failing, 1 known, 1 fixed\n/,
  );
  expect(second).toMatchObject({ fixed: [{ id: getFindingId(1) }], lastRun: { startedAt: first.startedAt } });
  expect(getValidationErrors(join(directory, "reports/report.json"))).toEqual([]);

  expect((await runQuarrel(directory, "report --out again")).exitCode).toBe(0);
  const names = readdirSync(join(directory, "again"));
  expect(names).toEqual(["junit.xml", "report.html", "report.json", "report.lcov", "summary.md"]);
  for (const name of names) expect(readProjectFile(`again/${name}`)).toBe(readProjectFile(`reports/${name}`));
});

test("the bundle of a numerics shard, including its plots, matches the schema", async () => {
  const directory = createSumProject("");

  await runQuarrel(
    directory,
    "fuzz numerics --subject ml-matrix/lu --subject ml-matrix/qr --seed 1 --runs 64 --workers 1 --shard 1/1 --corpus c",
  );

  const file = join(directory, "reports/shard-1-of-1.json");
  expect(getValidationErrors(file)).toEqual([]);
  expect(readFileSync(file, "utf8")).toMatch(/"plot":\{"[-\d]/);
});

test.each([
  [[], 'r.json: not a run record: it lacks "format": "quarrel.run/v1"'],
  [{ format: "quarrel.run/v2" }, "r.json: this Quarrel reads quarrel.run/v1, not quarrel.run/v2. Upgrade it."],
  [{ ...createRecord(), seed: "1" }, 'r.json at /seed: a record requires type "integer" here'],
  [createRecord({ findings: [createFinding("a", { text: undefined })] }), 'r.json at /findings/0: "text" is missing'],
])("rejects an invalid record with the pointer and the cause (%#)", (value, message) => {
  expect(() => parseRecord(JSON.stringify(value), "r.json")).toThrow(message);
});
