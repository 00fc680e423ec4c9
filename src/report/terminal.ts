/** Formats findings and summaries for the terminal. */
import { styleText } from "node:util";
import type { Coverage } from "../core/coverage.ts";
import type { LastRun, RunRecord, SuiteRecord } from "../engine/record.ts";
import type { Finding } from "../fixtures/finding.ts";
import { formatCoverageHeadline, listCoverageGaps } from "./coverage.ts";
import { formatLabelDistribution, listLabelDistributions } from "./labels.ts";
import {
  formatCoveredFailures,
  formatHeadline,
  formatRunStats,
  getFindingStatus,
  getSuiteNotes,
  getWarnings,
  isSuccessfulRun,
  listConflicts,
  listOperationRows,
  VERDICTS,
} from "./summary.ts";
import { formatCount, formatInteger, toSingleLine, truncateBlock } from "./text.ts";

const MAX_LINES = 24;
const MAX_OPERATIONS = 60;
const MAX_WIDTH = 200;
const MAX_REASON_LENGTH = 80;
/** Longer lists are truncated; the JSON report has every item. */
const MAX_LIST_ITEMS = 8;

/** Left-aligns the first `textColumnCount` columns, and right-aligns the remaining numeric columns. */
export function formatTable(rows: readonly (readonly string[])[], textColumnCount = 1): string[] {
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  const padCell = (cell: string, column: number): string =>
    column < textColumnCount ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => `  ${row.map(padCell).join("  ")}`.trimEnd());
}

export function formatField(label: string, text: string): string {
  return `  ${styleText("dim", label.padEnd(9))}${truncateBlock(text, MAX_LINES, MAX_WIDTH).replaceAll("\n", `\n${" ".repeat(11)}`)}`;
}

function formatAcceptedFinding({ suite, subject, kind, id, reason = "" }: Finding): string {
  const description = truncateBlock(toSingleLine(reason), 1, MAX_REASON_LENGTH);
  return `${styleText(["bold", "yellow"], "KNOWN")} ${toSingleLine(`${subject}: ${kind}`)} ${styleText("dim", toSingleLine(`[${suite} ${id}]`))} ${description}`;
}

/** Formats `finding` for the terminal. An accepted finding is formatted as a single line. */
export function formatFinding(finding: Finding, lastRun?: LastRun): string {
  if (finding.accepted) return formatAcceptedFinding(finding);
  const { flaky, suite, subject, kind, id, text } = finding;
  const status = getFindingStatus(finding, lastRun);
  const label = styleText("red", status.toUpperCase());
  return [
    `${styleText("bold", label)} ${styleText("bold", toSingleLine(subject))}: ${toSingleLine(kind)}${flaky ? " (flaky)" : ""} ${styleText("dim", toSingleLine(`[${suite} ${id}]`))}`,
    `  ${truncateBlock(finding.explanation, MAX_LIST_ITEMS, 2 * MAX_WIDTH).replaceAll("\n", "\n  ")}`,
    formatField("case", text.case),
    ...(text.condition === undefined ? [] : [formatField("when", text.condition)]),
    ...(text.changes === undefined ? [] : [formatField("change", text.changes)]),
    formatField("expected", text.expected),
    formatField("observed", text.observed),
    ...(finding.stack ? [formatField("stack", finding.stack)] : []),
    `  ${styleText("dim", "replay".padEnd(9))}${toSingleLine(finding.replay)}`,
    "",
  ].join("\n");
}

function truncateLines(lines: readonly string[], headerLineCount = 0): string[] {
  const omittedCount = lines.length - headerLineCount - MAX_LIST_ITEMS;
  return omittedCount > 1
    ? [
        ...lines.slice(0, headerLineCount + MAX_LIST_ITEMS),
        `  … and ${formatInteger(omittedCount)} more, in the report`,
      ]
    : [...lines];
}

function formatConflicts(suite: SuiteRecord): string[] {
  const pairs = listConflicts(suite);
  if (pairs.length === 0) return [];
  const rows = pairs.map(({ first, second, firstRight, secondRight, bothWrong, bothSound }) => [
    toSingleLine(first),
    toSingleLine(second),
    ...[firstRight, secondRight, bothWrong, bothSound].map(formatInteger),
  ]);
  return [
    "",
    ...truncateLines(
      formatTable(
        [["conflicts between", "and", "first right", "second right", "both wrong", "both valid"], ...rows],
        2,
      ),
      1,
    ),
  ];
}

function formatOperations(suite: SuiteRecord): string[] {
  const rows = listOperationRows(suite);
  if (rows.length === 0) return [];
  const omitted =
    rows.length > MAX_OPERATIONS ? [`  … and ${formatInteger(rows.length - MAX_OPERATIONS)} more, in the report`] : [];
  return ["", ...formatTable([["operation", "responses"], ...rows.slice(0, MAX_OPERATIONS)], 2), ...omitted];
}

export function formatLabels(suite: SuiteRecord): string[] {
  return listLabelDistributions(suite).map((distribution) => `  ${formatLabelDistribution(distribution)}`);
}

export function formatCoverageSummary(coverage: Coverage): string[] {
  const rows = listCoverageGaps(coverage, MAX_LIST_ITEMS).map((row) =>
    row.map((cell) => truncateBlock(toSingleLine(cell), 1, MAX_WIDTH / 2)),
  );
  return [formatCoverageHeadline(coverage), ...(rows.length > 0 ? formatTable(rows, 2) : []), ""];
}

function formatSuite(suite: SuiteRecord): string[] {
  const rows = Object.entries(suite.subjects).map(([name, { verdicts }]) => [
    toSingleLine(name),
    ...VERDICTS.map((verdict) => formatInteger(verdicts[verdict])),
  ]);
  const reached = Object.keys(suite.boundaries);
  const validCount = reached.filter((key) => key.startsWith("valid")).length;
  const boundaries = `  Boundaries reached: ${formatInteger(validCount)} on the limit, ${formatInteger(reached.length - validCount)} past it${suite.missed.length > 0 ? `. The report lists ${formatInteger(suite.missed.length)} not reached.` : ""}`;
  return [
    styleText("bold", `${toSingleLine(suite.name)}: ${formatCount(suite.cases, "case")}`),
    ...formatTable([["subject", ...VERDICTS], ...rows]),
    ...getSuiteNotes(suite).map((remark) => `  ${remark}`),
    ...(reached.length + suite.missed.length > 0 ? [boundaries] : []),
    ...formatLabels(suite),
    ...formatOperations(suite),
    ...formatConflicts(suite),
    "",
  ];
}

export function formatRunSummary(record: RunRecord): string {
  const { findings, fixed } = record;
  const areAllAccepted = findings.every(({ accepted }) => accepted);
  return [
    ...(findings.some(({ accepted }) => accepted) ? [""] : []),
    ...record.suites.flatMap(formatSuite),
    ...(record.coverage ? formatCoverageSummary(record.coverage) : []),
    ...truncateLines(fixed.map(({ fixture }) => `${styleText("green", "FIXED")} ${toSingleLine(fixture)} passes now`)),
    ...truncateLines(
      findings.flatMap((finding) => {
        const coverage = formatCoveredFailures(finding);
        return coverage === undefined ? [] : toSingleLine(`Accepting ${finding.id} covered ${coverage}`);
      }),
    ),
    ...getWarnings(record),
    formatRunStats(record),
    styleText("bold", styleText(isSuccessfulRun(record) ? "green" : "red", formatHeadline(record))),
    ...(areAllAccepted ? [] : ['Fix each one, or mark it as known: npx quarrel accept ID --reason "..."']),
  ].join("\n");
}
