/** Renders a suite's section of the HTML report: verdicts, operations, labels, plots, conflicts and boundaries. */
import type { SuiteRecord } from "../../engine/record.ts";
import { sumCounts } from "../../engine/stats.ts";
import { listLabelDistributions } from "../labels.ts";
import { type Conflict, getSuiteNotes, listConflicts, listOperationRows, VERDICTS } from "../summary.ts";
import { formatCount, formatInteger, formatPercentage, toSingleLine } from "../text.ts";
import { html, type Markup } from "./markup.ts";
import { renderScatterPlots } from "./plots.ts";
import { type BarSegment, renderBar, renderBarRow, renderBarTable } from "./tables.ts";

const MAX_EXPANDED_CONFLICTS = 10;
/** A list of missed boundaries up to this length is expanded by default. */
const MAX_EXPANDED_MISSED = 20;
const MAX_LIST_ITEMS = 2000;
const CONFLICT_CATEGORIES = [
  { key: "firstRight", label: "first right", className: "first" },
  { key: "secondRight", label: "second right", className: "second" },
  { key: "bothWrong", label: "both wrong", className: "fail" },
  { key: "bothSound", label: "both valid", className: "excused" },
] as const;

function renderList(lines: readonly string[]): Markup {
  const omittedCount = lines.length - MAX_LIST_ITEMS;
  const items = lines.slice(0, MAX_LIST_ITEMS).map((line) => html`<li>${toSingleLine(line)}</li>`);
  return html`<ul>${items}${omittedCount > 0 && html`<li>… and ${formatInteger(omittedCount)} more, in report.json</li>`}</ul>`;
}

function renderVerdictTable({ subjects }: SuiteRecord): Markup {
  const rows = Object.entries(subjects).map(([name, { verdicts }]) =>
    renderBarRow(
      toSingleLine(name),
      VERDICTS.map((verdict) => [verdict, verdicts[verdict]]),
      sumCounts(verdicts),
    ),
  );
  const columns = VERDICTS.map((verdict) => [verdict, verdict] as const);
  return renderBarTable("subject", columns, rows);
}

function renderExcusedReasons({ subjects }: SuiteRecord): Markup | false {
  const lines = Object.entries(subjects).flatMap(([name, { reasons }]) =>
    Object.entries(reasons)
      .filter(([reason]) => reason.startsWith("excused"))
      .map(([reason, count]) => `${name} has ${formatInteger(count)} ${reason}`),
  );
  return lines.length > 0 && html`<details><summary>Why cases were excused</summary>${renderList(lines)}</details>`;
}

function renderConflictPlot(suite: SuiteRecord): Markup | false {
  const conflicts = listConflicts(suite);
  const getTotalCount = (conflict: Conflict): number =>
    CONFLICT_CATEGORIES.reduce((sum, { key }) => sum + conflict[key], 0);
  const maxTotal = conflicts.reduce((max, conflict) => Math.max(max, getTotalCount(conflict)), 0);
  const rows = conflicts.map((conflict) =>
    renderBarRow(
      html`${toSingleLine(conflict.first)} <small>and</small> ${toSingleLine(conflict.second)}`,
      CONFLICT_CATEGORIES.map(({ key, className }) => [className, conflict[key]]),
      maxTotal,
    ),
  );
  const columns = CONFLICT_CATEGORIES.map(({ className, label }) => [className, label] as const);
  const rest = rows.slice(MAX_EXPANDED_CONFLICTS);
  return (
    rows.length > 0 &&
    html`<h3>Conflicts between subjects</h3>
<p class="hint">Cases on which two outputs conflict, by oracle verdict. A conflict alone is not a finding.</p>
${renderBarTable("pair", columns, rows.slice(0, MAX_EXPANDED_CONFLICTS))}
${rest.length > 0 && html`<details><summary>${formatCount(rest.length, "more pair")}</summary>${renderBarTable("pair", columns, rest)}</details>`}`
  );
}

function renderBoundaryPlot({ boundaries, missed }: SuiteRecord): Markup | false {
  const reached = Object.keys(boundaries).sort();
  const rows = Object.entries({ valid: "on the limit", invalid: "one step past it" }).flatMap(([side, label]) => {
    const [reachedCount, missedCount] = [reached, missed].map(
      (keys) => keys.filter((key) => key.startsWith(side)).length,
    );
    const segments: BarSegment[] = [
      ["pass", reachedCount],
      ["undecided", missedCount],
    ];
    return reachedCount + missedCount > 0 ? [renderBarRow(label, segments, reachedCount + missedCount)] : [];
  });
  const renderCollapsibleList = (label: string, keys: readonly string[], isOpen: boolean): Markup | false =>
    keys.length > 0 &&
    html`<details ${isOpen && "open"}><summary>${formatInteger(keys.length)} ${label}</summary>${renderList(keys)}</details>`;
  const columns = Object.entries({ pass: "reached", undecided: "missed" });
  return (
    rows.length > 0 &&
    html`<h3>Boundaries</h3>${renderBarTable("cases", columns, rows)}
${renderCollapsibleList("missed", missed, missed.length <= MAX_EXPANDED_MISSED)}${renderCollapsibleList("reached", reached, false)}`
  );
}

function renderLabelTables(suite: SuiteRecord): Markup | false {
  const tables = listLabelDistributions(suite).map(({ label, values, total }) => {
    const rows = values.map(
      ([value, count]) =>
        html`<tr><th scope="row">${value}</th><td>${formatInteger(count)}</td><td>${formatPercentage(count, total)}</td>${renderBar([["known", count]], total)}</tr>`,
    );
    return html`<table><thead><tr><th scope="col">${label}</th><th scope="col">cases</th><th scope="col">share</th><td class="bar"></td></tr></thead>
<tbody>${rows}</tbody></table>`;
  });
  return tables.length > 0 && html`<h3>Labels</h3><div class="labels">${tables}</div>`;
}

function renderOperationTable(suite: SuiteRecord): Markup | false {
  const rows = listOperationRows(suite).map(
    ([operation, statuses]) => html`<tr><th scope="row"><code>${operation}</code></th><td>${statuses}</td></tr>`,
  );
  return (
    rows.length > 0 &&
    html`<h3>Operations</h3><table class="operations"><thead><tr><th scope="col">operation</th><th scope="col">responses</th></tr></thead>
<tbody>${rows}</tbody></table>`
  );
}

export function renderSuiteSection(suite: SuiteRecord): Markup {
  const { name, cases, corpus } = suite;
  const remarks = getSuiteNotes(suite);
  const corpusSuffix = corpus.cases > 0 && `, ${formatInteger(corpus.cases)} in the corpus`;
  return html`<section class="suite"><h2>Suite ${toSingleLine(name)} <small>${formatCount(cases, "case")}${corpusSuffix}</small></h2>
${renderVerdictTable(suite)}${remarks.length > 0 && renderList(remarks)}${renderExcusedReasons(suite)}
${renderOperationTable(suite)}${renderLabelTables(suite)}${renderScatterPlots(suite)}${renderConflictPlot(suite)}${renderBoundaryPlot(suite)}</section>`;
}
