/** The CI job summary, in GitHub Flavored Markdown. */

import type { Coverage } from "../core/coverage.ts";
import type { FixtureNote, RunRecord, SuiteRecord } from "../engine/record.ts";
import type { Finding } from "../fixtures/finding.ts";
import { formatCoverageHeadline, listCoverageGaps } from "./coverage.ts";
import { formatLabelDistribution, listLabelDistributions } from "./labels.ts";
import {
  formatCoveredFailures,
  formatHeadline,
  formatRunDates,
  formatRunStats,
  getSuiteNotes,
  getWarnings,
  groupFindingsByStatus,
  HEADINGS,
  listFindingDetails,
  listOperationRows,
  VERDICTS,
} from "./summary.ts";
import { formatCount, formatInteger, toSingleLine, truncateText } from "./text.ts";

/** GitHub discards a summary larger than 1 MiB. */
const MAX_BYTES = 1_000_000;
const MAX_DETAILED_FINDINGS = 10;
const MAX_LIST_ITEMS = 30;
const MAX_FIELD_LENGTH = 1200;
const MAX_INLINE_LENGTH = 400;
const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\\": "&#92;" };

/** Escapes user-supplied `text` so that it cannot form markup, a link or a table cell delimiter. */
function escapeMarkdown(text: string): string {
  return toSingleLine(truncateText(text, MAX_INLINE_LENGTH))
    .trim()
    .replace(/[&<>\\`*_~[\]|$#@]|:(?=\S)|(?<=www)\.|^[-+]|(?<=^\d+)[.)]/gi, (match) => ENTITIES[match] ?? `\\${match}`);
}

function renderCodeBlock(text: string, language = "text"): string {
  const truncated = truncateText(text, MAX_FIELD_LENGTH);
  const fence = "`".repeat(Math.max(2, ...(truncated.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${truncated}\n${fence}`;
}

function renderList<Item>(items: readonly Item[], formatItem: (item: Item) => string): string[] {
  const omittedCount = items.length - MAX_LIST_ITEMS;
  const lines = [
    ...items.slice(0, MAX_LIST_ITEMS).map(formatItem),
    ...(omittedCount > 0 ? [`… and ${formatInteger(omittedCount)} more`] : []),
  ];
  return lines.length > 0 ? [lines.map((line) => `- ${line}`).join("\n")] : [];
}

function formatNote({ subject, id, explanation }: FixtureNote): string {
  return `${escapeMarkdown(subject)} (${escapeMarkdown(id)}): ${escapeMarkdown(explanation)}`;
}

function renderFinding(finding: Finding): string[] {
  const { suite, subject, kind, flaky, explanation, text, replay } = finding;
  return [
    `#### ${escapeMarkdown(subject)}: ${escapeMarkdown(kind)} in ${escapeMarkdown(suite)}${flaky ? " (flaky)" : ""}`,
    escapeMarkdown(explanation),
    "<details><summary>Smallest case, expected and observed</summary>",
    ...[
      "Smallest case",
      renderCodeBlock(text.case),
      "Expected",
      renderCodeBlock(text.expected),
      "Observed",
      renderCodeBlock(text.observed),
    ],
    ...listFindingDetails(finding).flatMap(([label, value]) => [label, renderCodeBlock(value)]),
    "</details>",
    renderCodeBlock(replay, "sh"),
  ];
}

function renderSection(heading: string, count: number, blocks: readonly string[]): string[] {
  return count > 0 ? [`### ${heading} (${formatInteger(count)})`, ...blocks] : [];
}

function renderFailureSection(heading: string, findings: readonly Finding[]): string[] {
  const rest = renderList(findings.slice(MAX_DETAILED_FINDINGS), formatNote);
  return renderSection(heading, findings.length, [
    ...findings.slice(0, MAX_DETAILED_FINDINGS).flatMap(renderFinding),
    ...(rest.length > 0 ? ["#### More, shown in full in report.html", ...rest] : []),
  ]);
}

function renderSuite(suite: SuiteRecord): string[] {
  const rows = [
    ["subject", ...VERDICTS],
    [":--", ...VERDICTS.map(() => "--:")],
    ...Object.entries(suite.subjects).map(([name, { verdicts }]) => [
      escapeMarkdown(name),
      ...VERDICTS.map((verdict) => formatInteger(verdicts[verdict])),
    ]),
  ];
  const reachedCount = Object.keys(suite.boundaries).length;
  const targetCount = reachedCount + suite.missed.length;
  return [
    `### ${escapeMarkdown(suite.name)}: ${formatCount(suite.cases, "case")}`,
    rows.map((row) => `| ${row.join(" | ")} |`).join("\n"),
    ...renderList(getSuiteNotes(suite), escapeMarkdown),
    ...renderList(listLabelDistributions(suite).map(formatLabelDistribution), escapeMarkdown),
    ...renderList(listOperationRows(suite), (row) => escapeMarkdown(row.join(": "))),
    ...(targetCount > 0
      ? [`Boundaries reached: ${formatInteger(reachedCount)} of ${formatInteger(targetCount)}.`]
      : []),
    ...renderList(suite.missed, (key) => `Missed: ${escapeMarkdown(key)}`),
  ];
}

function renderCoverage(coverage: Coverage): string[] {
  const gaps = listCoverageGaps(coverage, MAX_LIST_ITEMS);
  return [
    "### Coverage",
    formatCoverageHeadline(coverage),
    ...renderList(gaps, (row) => escapeMarkdown(row.join(" "))),
  ];
}

export function renderMarkdown(record: RunRecord): string {
  const { new: newFindings, failing, known } = groupFindingsByStatus(record);
  const formatKnownFinding = (finding: Finding): string => {
    const coverage = formatCoveredFailures(finding);
    const suffix = coverage === undefined ? "" : ` Covered ${escapeMarkdown(coverage)}`;
    return `${formatNote(finding)} Accepted: ${escapeMarkdown(finding.reason ?? "")}${suffix}`;
  };
  const blocks = [
    `## Quarrel: ${formatHeadline(record)}`,
    `${formatRunStats(record)}. ${formatRunDates(record)}.`,
    ...renderList(getWarnings(record), escapeMarkdown),
    ...renderFailureSection(HEADINGS.new, newFindings),
    ...renderFailureSection(HEADINGS.failing, failing),
    ...renderSection(HEADINGS.fixed, record.fixed.length, renderList(record.fixed, formatNote)),
    ...renderSection(HEADINGS.known, known.length, renderList(known, formatKnownFinding)),
    ...record.suites.flatMap(renderSuite),
    ...(record.coverage ? renderCoverage(record.coverage) : []),
  ];
  let bytes = 0;
  const includedBlocks = blocks.filter((block) => {
    bytes += Buffer.byteLength(block) + 2;
    return bytes <= MAX_BYTES;
  });
  return `${[...includedBlocks, ...(bytes > MAX_BYTES ? ["… The rest is in report.html."] : [])].join("\n\n")}\n`;
}
