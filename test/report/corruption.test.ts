import { mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { hasMatchingLeaf } from "../../src/core/json.ts";
import { parseJson, stringifyJson } from "../../src/core/json-text.ts";
import type { RunRecord } from "../../src/engine/record.ts";
import { readDocument } from "../../src/files/documents.ts";
import { fromSchema } from "../../src/index.ts";
import { resolveAssetPath } from "../../src/report/assets.ts";
import { renderJunitXml } from "../../src/report/junit.ts";
import { compareWithLastRun } from "../../src/report/last-run.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderPage } from "../../src/report/page/page.ts";
import { parseRecord } from "../../src/report/read.ts";
import { readBundles } from "../../src/report/shards/bundle.ts";
import { mergeBundles } from "../../src/report/shards/merge.ts";
import { formatFinding, formatRunSummary } from "../../src/report/terminal.ts";
import { createProject } from "../support/cli.ts";
import { createCorruptionArbitrary, expectParsedOrRejected } from "../support/corruption.ts";
import { createFinding, createRecord } from "../support/records.ts";

const schema = readDocument(resolveAssetPath("report.schema.json")).value;

function renderAllReports(runRecord: RunRecord) {
  for (const renderReport of [formatRunSummary, renderPage, renderMarkdown, renderJunitXml]) renderReport(runRecord);
  for (const item of runRecord.findings) formatFinding(item, runRecord.lastRun);
}

test("renders and merges every schema-valid record, and rejects records that violate one rule", async () => {
  const validRecords = fc.oneof(fromSchema(schema), fromSchema(schema, { mode: "boundary" }));
  const directory = createProject();
  const property = fc.property(validRecords, (value) => {
    const text = stringifyJson(value);
    fc.pre(!hasMatchingLeaf(parseJson(text), (leaf) => typeof leaf === "bigint"));
    const parsedRecord = parseRecord(text, "r.json");
    renderAllReports(parsedRecord);
    renderAllReports(compareWithLastRun(createRecord(), parsedRecord));
    const bundle = {
      file: "r.json",
      shard: { index: 1, count: 1 },
      record: { ...parsedRecord, findings: [] },
      fixtures: {},
    };
    renderAllReports(mergeBundles([bundle], { out: directory, fixtures: directory }));
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
  await expectParsedOrRejected(fromSchema(schema, { mode: "invalid" }), 30, /^r\.json/, (value) => {
    expect(parseRecord(stringifyJson(value), "r.json")).toBeUndefined();
  });
});

test("a corrupt bundle is rejected before any write, or merges into a valid record", async () => {
  const directory = createProject();
  const createBundle = (index: number) => {
    const sampleFinding = createFinding(`bug${index}`);
    const fixture = JSON.stringify({ format: "quarrel.fixture/v1", ...sampleFinding, accepted: undefined });
    const files = {
      fixtures: { [sampleFinding.id]: { [`sums/${sampleFinding.id}.json`]: fixture } },
      corpus: { "sums/a.json": "1" },
    };
    return { ...createRecord({ shard: { index, count: 2 }, findings: [sampleFinding] }), files };
  };
  writeFileSync(join(directory, "shard-1-of-2.json"), stringifyJson(createBundle(1)));
  const { files } = createBundle(2);
  const bundles = fc.oneof(
    createCorruptionArbitrary(createBundle(2)),
    createCorruptionArbitrary(files).map((corruptFiles) => ({ ...createBundle(2), files: corruptFiles })),
  );
  const root = createProject();
  await expectParsedOrRejected(bundles, 60, /shard-2-of-2\.json/, (value) => {
    writeFileSync(join(directory, "shard-2-of-2.json"), stringifyJson(value));
    const outputDirectory = mkdtempSync(join(root, "out"));
    let merged: RunRecord;
    try {
      merged = mergeBundles(readBundles(directory), {
        out: outputDirectory,
        fixtures: join(outputDirectory, "f"),
        corpus: join(outputDirectory, "c"),
      });
    } catch (error) {
      expect(readdirSync(outputDirectory)).toEqual([]);
      throw error;
    }
    renderAllReports(parseRecord(stringifyJson(merged), "merged.json"));
  });
});

test("ignores unknown fields, and rejects a number that a double cannot represent", () => {
  const text = { case: "1", expected: "2", observed: "3", later: 0 };
  expect(renderJunitXml(createRecord({ findings: [createFinding("a", { text })] }))).not.toContain("later");
  const largeBigint = 10n ** 30n + 1n;
  const parseWithFinding = (overrides) =>
    parseRecord(stringifyJson(createRecord({ findings: [createFinding("a", overrides)] })), "r.json");
  expect(parseWithFinding({ case: largeBigint }).findings[0].case).toBe(largeBigint);
  expect(() => parseWithFinding({ seconds: largeBigint })).toThrow(
    "r.json at /findings/0/seconds: the number is too large",
  );
});
