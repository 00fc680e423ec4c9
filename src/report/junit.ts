/**
 * JUnit XML report: one test per subject's search and one per fixture. It contains a failure if and only if the run
 * fails.
 */
import { createRequire } from "node:module";
import type { Builder, TestCase, TestSuite } from "junit-report-builder";
import { type FixtureNote, getInconclusiveMessage, type RunRecord, type SuiteRecord } from "../engine/record.ts";
import type { Finding } from "../fixtures/finding.ts";
import { hasUnacceptedFinding, listFindingDetails, VERDICTS } from "./summary.ts";
import { formatInteger, toSingleLine, truncateText } from "./text.ts";

const MAX_FIELD_LENGTH = 2000;

/** Escapes every `]]>` in `text`, because the XML builder escapes only the first one in a CDATA section. */
function escapeCdata(text: string): string {
  return text.replaceAll("]]>", "]]\\u003e");
}

function formatFindingDetails(finding: Finding): string {
  const { explanation, text, reason, replay } = finding;
  const details = listFindingDetails(finding).map(([label, value]): [string, string] => [label.toLowerCase(), value]);
  const accepted = reason === undefined ? {} : { accepted: reason };
  const fields = Object.entries({
    case: text.case,
    expected: text.expected,
    observed: text.observed,
    ...Object.fromEntries(details),
    ...accepted,
    replay,
  });
  const lines = fields.map(([label, value]) => `${label}: ${truncateText(value, MAX_FIELD_LENGTH)}`);
  return escapeCdata([toSingleLine(explanation), ...lines].join("\n"));
}

function addTest(testSuite: TestSuite, suite: string, subject: string, name: string): TestCase {
  return testSuite
    .testCase()
    .className(toSingleLine(suite))
    .name(`${toSingleLine(subject)}: ${toSingleLine(name)}`);
}

function addSearches(testSuite: TestSuite, record: RunRecord, suite: SuiteRecord): void {
  for (const [subject, { verdicts, ms }] of Object.entries(suite.subjects)) {
    const test = addTest(testSuite, suite.name, subject, "search")
      .time(Math.round(ms) / 1000)
      .standardOutput(VERDICTS.map((verdict) => `${formatInteger(verdicts[verdict])} ${verdict}`).join(", "));
    if (verdicts.pass + verdicts.excused + verdicts.fail === 0) test.skipped();
  }
  const errorMessage = record.interrupted ? "The run was interrupted." : getInconclusiveMessage({ suites: [suite] });
  if (errorMessage && !hasUnacceptedFinding(record))
    addTest(testSuite, suite.name, "all subjects", "search").error(toSingleLine(errorMessage), "inconclusive");
}

function addFixtures(testSuite: TestSuite, record: RunRecord, name: string): void {
  const belongsToSuite = ({ suite }: FixtureNote): boolean => suite === name;
  const addFixtureTest = ({ subject, id, fixture }: FixtureNote): TestCase =>
    addTest(testSuite, name, subject, id).file(toSingleLine(fixture));
  for (const finding of record.findings.filter(belongsToSuite)) {
    const test = addFixtureTest(finding);
    if (finding.accepted) test.skipped().standardOutput(formatFindingDetails(finding));
    else
      test
        .failure(toSingleLine(finding.explanation), toSingleLine(finding.kind))
        .stacktrace(formatFindingDetails(finding));
  }
  for (const note of [...record.fixed, ...record.passing].filter(belongsToSuite)) addFixtureTest(note);
  for (const note of record.notRun.filter(belongsToSuite)) addFixtureTest(note).skipped().standardOutput("not run");
}

export function renderJunitXml(record: RunRecord): string {
  // With `import`, Node would scan the library's source for exports, which takes four times as long as `require`.
  const builder = (createRequire(import.meta.url)("junit-report-builder") as Builder).newBuilder().name("quarrel");
  for (const suite of record.suites) {
    const testSuite = builder
      .testSuite()
      .name(toSingleLine(suite.name))
      .timestamp(record.startedAt.slice(0, 19))
      .time(Math.round(suite.ms) / 1000)
      .property("seed", String(record.seed));
    addSearches(testSuite, record, suite);
    addFixtures(testSuite, record, suite.name);
  }
  return `${builder.build()}\n`;
}
