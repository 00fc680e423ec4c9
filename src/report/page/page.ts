/** The HTML report: a self-contained file that is fully readable without JavaScript. */
import { createHash } from "node:crypto";
import type { FixtureNote, RunRecord } from "../../engine/record.ts";
import { readText } from "../../files/documents.ts";
import type { Finding } from "../../fixtures/finding.ts";
import { resolveAssetPath } from "../assets.ts";
import { formatCoverageHeadline } from "../coverage.ts";
import {
  formatHeadline,
  formatRunDates,
  formatRunStats,
  getWarnings,
  groupFindingsByStatus,
  HEADINGS,
  isSuccessfulRun,
  listFindingDetails,
} from "../summary.ts";
import { formatCount, formatInteger, toSingleLine, truncateText } from "../text.ts";
import { renderCoverageSection } from "./coverage.ts";
import { html, Markup } from "./markup.ts";
import { renderDiscoveryPlot } from "./plots.ts";
import { renderSuiteSection } from "./suite.ts";

const STYLES = ["report/page.css", "report/plots.css", "report/coverage.css"];

/**
 * Length limits for a case or an output: `max` and `min` per field, and `shared` across all findings. The fixture has
 * the full value.
 */
const FIELD_LENGTH = { max: 20_000, min: 1000, shared: 1_000_000 };
/** Matches text with aligned columns, such as a matrix, which scrolls instead of wrapping. */
const ALIGNED_COLUMNS = /\S {2,}\S/;
const MAX_INLINE_LENGTH = 200;
const MAX_EXPANDED_FINDINGS = 3;
const MIN_ENTRIES_FOR_FILTER = 8;

type Group = keyof typeof HEADINGS;

const GROUP_DESCRIPTIONS: Readonly<Record<Group, string>> = {
  new: "first seen in this run",
  failing: "seen before, not accepted",
  fixed: "failed before, passes now",
  known: "accepted with a reason",
};

function formatInlineText(text: string): string {
  return toSingleLine(truncateText(text, MAX_INLINE_LENGTH));
}

function renderCommand(label: string, text: string): Markup {
  return html`<div class="command"><h4>${label}</h4><code>${toSingleLine(text)}</code><button type="button">Copy</button></div>`;
}

function renderFindingCard(finding: Finding, isOpen: boolean, maxLength: number): Markup {
  const { id, suite, subject, kind, flaky, explanation, text, reason, replay } = finding;
  const renderField = (label: string, value: string, length = maxLength): Markup =>
    html`<div><h4>${label}</h4><pre class="${ALIGNED_COLUMNS.test(value.slice(0, length)) && "aligned"}">\n${truncateText(value, length)}</pre></div>`;
  return html`<details class="entry" id="${formatInlineText(id)}" ${isOpen && "open"}><summary><b>${formatInlineText(subject)}</b>
<span class="tag">${formatInlineText(kind)}</span> ${flaky && html`<span class="tag">flaky</span>`} <small>${formatInlineText(suite)}</small>
<code class="id">${formatInlineText(id)}</code><span class="why">${toSingleLine(explanation)}</span></summary>
<div class="evidence">${renderField("Smallest case", text.case)}${renderField("Expected", text.expected)}${renderField("Observed", text.observed)}</div>
${listFindingDetails(finding).map(([label, value]) => html`<div class="evidence detail">${renderField(label, value, FIELD_LENGTH.min)}</div>`)}
${reason !== undefined && html`<p><b>Accepted:</b> ${toSingleLine(reason)}</p>`}${renderCommand("Replay", replay)}</details>`;
}

function renderFixedCard({ id, suite, subject, fixture, explanation }: FixtureNote): Markup {
  return html`<div class="entry" id="${formatInlineText(id)}"><b>${formatInlineText(subject)}</b> <small>${formatInlineText(suite)}</small>
<span class="why">Was: ${toSingleLine(explanation)}</span><code>${toSingleLine(fixture)}</code></div>`;
}

function renderCardsByGroup(record: RunRecord): Record<Group, Markup[]> {
  const { new: newFindings, failing, known } = groupFindingsByStatus(record);
  const { max, min, shared } = FIELD_LENGTH;
  const maxLength = Math.max(min, Math.min(max, Math.floor(shared / record.findings.length)));
  const expandedFindings = new Set([...newFindings, ...failing].slice(0, MAX_EXPANDED_FINDINGS));
  const renderCards = (findings: readonly Finding[]): Markup[] =>
    findings.map((finding) => renderFindingCard(finding, expandedFindings.has(finding), maxLength));
  return {
    new: renderCards(newFindings),
    failing: renderCards(failing),
    fixed: record.fixed.map(renderFixedCard),
    known: renderCards(known),
  };
}

function renderBody(record: RunRecord): Markup {
  const groups = Object.entries(renderCardsByGroup(record)) as [Group, Markup[]][];
  const tiles = groups.map(
    ([group, { length }]) =>
      html`<a class="${group}" ${length > 0 && html`href="#${group}"`}><b>${formatInteger(length)}</b> ${HEADINGS[group]}
<small>${GROUP_DESCRIPTIONS[group]}</small></a>`,
  );
  const sections = groups.map(
    ([group, cards]) =>
      cards.length > 0 &&
      html`<section id="${group}" class="group ${group}"><h2>${HEADINGS[group]} <small>${formatInteger(cards.length)}</small></h2>${cards}</section>`,
  );
  const warnings = getWarnings(record).map((warning) => html`<p class="caution">${warning}</p>`);
  const hasFilter = record.findings.length + record.fixed.length >= MIN_ENTRIES_FOR_FILTER;
  const passingCount = record.passing.length;
  const discoveryChart = renderDiscoveryPlot(record);
  return html`<header><p class="brand">Quarrel</p><h1 class="${isSuccessfulRun(record) ? "fixed" : "new"}">${formatHeadline(record)}</h1>
<p class="hint">${formatRunStats(record)}. ${formatRunDates(record)}.
${record.coverage && html`<a href="#coverage">${formatCoverageHeadline(record.coverage)}</a>`}</p></header>
<main><div class="overview"><nav>${tiles}</nav>${discoveryChart}</div>${warnings}
${hasFilter && html`<input type="search" placeholder="Filter by subject, kind or any text" aria-label="Filter findings">`}
${sections}${record.suites.map(renderSuiteSection)}${record.coverage && renderCoverageSection(record.coverage)}</main>
<footer class="hint">${passingCount > 0 && `${formatCount(passingCount, "other fixture passes", "other fixtures pass")}.`}
To mark a finding as known: <code>npx quarrel accept ID --reason "..."</code>. Quarrel ${formatInlineText(record.version)}.</footer>`;
}

export function renderPage(record: RunRecord): string {
  // Browsers normalize line endings to LF before hashing a script, whereas a checkout may use CRLF.
  const script = readText(resolveAssetPath("report/page.js")).replaceAll("\r\n", "\n");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-${hash}'`;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}"><link rel="icon" href="data:,">
<title>Quarrel: ${formatHeadline(record)}</title><style>${STYLES.map((name) => new Markup(readText(resolveAssetPath(name))))}</style></head>
<body>${renderBody(record)}<script type="module">${new Markup(script)}</script></body></html>
`.source;
}
