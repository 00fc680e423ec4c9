import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { RunRecord } from "../../src/engine/record.ts";
import { renderJunitXml } from "../../src/report/junit.ts";
import { compareWithLastRun } from "../../src/report/last-run.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderPage } from "../../src/report/page/page.ts";
import { readRecord } from "../../src/report/read.ts";
import { formatHeadline } from "../../src/report/summary.ts";
import { formatFinding, formatRunSummary } from "../../src/report/terminal.ts";
import { writeReports } from "../../src/report/write.ts";
import { createProject } from "../support/cli.ts";
import {
  createFinding,
  createRecord,
  createRecordWithText,
  INJECTION_STRING,
  UNSAFE_CHARACTER,
} from "../support/records.ts";

const renderTerminal = (runRecord: RunRecord) =>
  [...runRecord.findings.map((item) => formatFinding(item)), formatRunSummary(runRecord)].join("\n");
const RENDERERS = Object.entries({
  page: renderPage,
  markdown: renderMarkdown,
  junit: renderJunitXml,
  terminal: renderTerminal,
});

test.each(RENDERERS)("the %s report escapes control characters and lone surrogates", (_name, renderReport) => {
  const text = renderReport(createRecordWithText(INJECTION_STRING));

  expect(text).not.toMatch(UNSAFE_CHARACTER);
  expect(text).toContain(String.raw`\u001b[2J\u0000\u000d\u009b\ud800\u202e\uffff`);
});

test.each(RENDERERS)(
  "the %s report truncates a megabyte of text in any field, and marks the truncation",
  (_name, renderReport) => {
    for (const unit of [" ", "\n", "😀x"]) {
      const text = renderReport(createRecordWithText(unit.repeat(2 ** 20)));

      expect(text.length).toBeLessThan(250_000);
      expect(text).toMatch(/more characters/);
      expect(text.isWellFormed()).toBe(true);
    }
  },
);

test("user text in Markdown cannot create a tag, link, heading, cell or closing fence", () => {
  const prose = renderMarkdown(createRecordWithText(INJECTION_STRING)).replace(/^(`{3,})\w+\n[\s\S]*?\n\1`*$/gm, "");

  expect(prose.match(/<[^>]*>/g)).toEqual(["<details>", "<summary>", "</summary>", "</details>"]);
  expect(prose).not.toMatch(/(?<!\\)[`[]|^# h/m);
  expect(prose.match(/^\|.*/gm)?.map((row) => row.split(/(?<!\\)\|/).length)).toEqual([7, 7, 7, 7]);
});

test("the summary of 1,000 long findings stays under GitHub's limit", () => {
  const [long] = createRecordWithText("\u0001".repeat(5000)).findings;
  const findings = Array.from({ length: 1000 }, (_, index) => ({
    ...long,
    isNew: index % 3 === 0,
    accepted: index % 3 === 1,
  }));

  expect(Buffer.byteLength(renderMarkdown(createRecord({ findings })))).toBeLessThan(2 ** 20);
});

test("JUnit marks findings as failed, known and not-run fixtures as skipped, and the rest as passed", () => {
  const findings = [
    createFinding("new"),
    createFinding("old", { isNew: false }),
    createFinding("ok", { accepted: true, reason: "r" }),
  ];

  const xml = renderJunitXml(
    createRecord({ findings, fixed: [createFinding("fixed")], notRun: [createFinding("absent")] }),
  );

  expect(xml).toContain('<testsuites name="quarrel" tests="7" failures="2" errors="0" skipped="2">');
});

test("no report shows success for a run that evaluated no cases", () => {
  const empty = createRecord({ suites: [{ ...createRecord().suites[0], subjects: {} }] });

  expect(renderJunitXml(empty)).toContain('errors="1"');
  for (const renderReport of [renderPage, renderMarkdown, formatRunSummary])
    expect(renderReport(empty)).toContain("Inconclusive: too little was tested");
});

test("a record round-trips through its file", () => {
  const directory = createProject();
  const edgeValues = [-0, 2n ** 70n, INJECTION_STRING, JSON.parse('{"__proto__":1}')];
  const written = createRecord({ findings: [createFinding("odd", { case: edgeValues })] }, "__proto__");

  writeReports(written, directory);

  expect(readRecord(join(directory, "report.json"))).toEqual(written);
});

test("if a concurrent run replaces the record during a write, every report describes that run", () => {
  const directory = createProject();
  const concurrentRecord = createRecord({ seed: 777 });
  const racingRecord = {
    ...createRecord(),
    // `notes` is read once for the record, and again for the derived reports.
    get notes() {
      writeFileSync(join(directory, "report.json"), ++readCount > 1 ? JSON.stringify(concurrentRecord) : "");
      return [];
    },
  };
  let readCount = 0;

  writeReports(racingRecord, directory);

  const texts = ["report.html", "summary.md", "junit.xml"].map((name) => readFileSync(join(directory, name), "utf8"));
  expect(texts).toEqual([
    renderPage(concurrentRecord),
    renderMarkdown(concurrentRecord),
    renderJunitXml(concurrentRecord),
  ]);
});

test("only a non-flaky finding of the last run whose fixture passes is marked as fixed", () => {
  const [recurring, fixed, unseen, flaky] = ["again", "mended", "unseen"]
    .map((id) => createFinding(id))
    .concat(createFinding("flaky", { flaky: true }));
  const lastRecord = createRecord({
    startedAt: "2027-01-01T00:00:00.000Z",
    findings: [recurring, fixed, unseen, flaky],
  });

  const runRecord = compareWithLastRun(
    createRecord({ findings: [recurring, createFinding("fresh")], passing: [fixed, flaky] }),
    lastRecord,
  );

  expect(formatHeadline(runRecord)).toBe("1 new finding, 1 still failing, 1 fixed");
  expect([runRecord.fixed, runRecord.passing]).toEqual([[fixed], [flaky]]);
  expect(runRecord.notes).toEqual([expect.stringContaining("1 finding of the last run")]);
});

test("every report shows a finding's condition and stack, and what an acceptance covered", () => {
  const text = { case: "7", expected: "1", observed: "2", condition: "qty is at least 7" };
  const findings = [
    createFinding("open", { text, stack: "at computeTotal" }),
    createFinding("known", { accepted: true, reason: "upstream", covered: { failures: 1200, examples: [731, 954] } }),
  ];
  const renderTerminal = (record) =>
    [...record.findings.map((finding) => formatFinding(finding)), formatRunSummary(record)].join("\n");
  for (const renderReport of [renderPage, renderMarkdown, renderJunitXml, renderTerminal]) {
    const report = renderReport(createRecord({ findings }));
    for (const expectedText of ["qty is at least 7", "at computeTotal", "1,200 failures, such as 731; 954"])
      expect(report).toContain(expectedText);
  }
  expect(formatFinding(findings[1])).not.toContain("\n");
});
