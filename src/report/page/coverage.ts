/** Renders the coverage section of the HTML report: the branches of each file, and the source that was not reached. */
import {
  type Coverage,
  expandLineRanges,
  type FileCoverage,
  getUnreachedLines,
  listSourceLines,
  toLineRanges,
} from "../../core/coverage.ts";
import { countTakenBranches, formatCoverageHeadline, listMissedBranches } from "../coverage.ts";
import { formatCount, formatInteger, toSingleLine } from "../text.ts";
import { html, type Markup } from "./markup.ts";
import { renderBarRow, renderBarTable } from "./tables.ts";

const MAX_EXPANDED_FILES = 3;
/** The limits of the excerpts: for one run of consecutive lines, and for the whole page. */
const MAX_LINES = { perExcerpt: 40, total: 20_000 };
const MAX_BRANCHES_PER_LINE = 6;

function renderExcerpts(coverage: FileCoverage, maxLineCount: number): Markup[] {
  const unreached = getUnreachedLines(coverage);
  const missedByLine = Map.groupBy(listMissedBranches(coverage), ({ line }) => line);
  function renderLine(line: number): Markup {
    const notes = (missedByLine.get(line) ?? []).map(({ description }) => `never: ${toSingleLine(description)}`);
    const omittedCount = notes.splice(MAX_BRANCHES_PER_LINE).length;
    if (omittedCount > 0) notes.push(`… and ${formatInteger(omittedCount)} more`);
    const className = unreached.has(line) ? "unreached" : notes.length > 0 && "partial";
    return html`<div class="${className}"><span>${line}</span><code>${toSingleLine(coverage.source[line] ?? "")}</code>${notes.map((note) => html`<em>${note}</em>`)}</div>`;
  }
  const renderOmission = (count: number): Markup | false =>
    count > 0 && html`<div><span></span><small>… ${formatCount(count, "more line")}, in report.json</small></div>`;
  const lines = listSourceLines(coverage);
  const omission = renderOmission(lines.splice(maxLineCount).length);
  return toLineRanges(lines).map((range, index, { length }) => {
    const excerptLines = expandLineRanges([range]);
    // A long range of unreached lines is truncated, but a line with a missed branch is always shown.
    const shownLines = excerptLines.filter(
      (line, position) => position < MAX_LINES.perExcerpt || missedByLine.has(line),
    );
    return html`<div class="excerpt">${shownLines.map(renderLine)}${renderOmission(excerptLines.length - shownLines.length)}${index === length - 1 && omission}</div>`;
  });
}

export function renderCoverageSection(coverage: Coverage): Markup {
  const rows = coverage.files
    .filter(({ branches }) => branches.length > 0)
    .map(({ file, branches }) => {
      const takenCount = countTakenBranches(branches);
      const segments = Object.entries({ pass: takenCount, undecided: branches.length - takenCount });
      return renderBarRow(toSingleLine(file), segments, branches.length);
    });
  const columns = Object.entries({ pass: "taken", undecided: "not taken" });
  const filesWithGaps = coverage.files.filter(({ source }) => Object.keys(source).length > 0);
  const expandedFiles = new Set(
    filesWithGaps
      .filter((file) => filesWithGaps.length === 1 || listMissedBranches(file).length > 0)
      .slice(0, MAX_EXPANDED_FILES),
  );
  const sources = filesWithGaps.map(
    (file) =>
      html`<details ${expandedFiles.has(file) && "open"}><summary>Not reached in ${toSingleLine(file.file)}</summary>
${renderExcerpts(file, Math.ceil(MAX_LINES.total / filesWithGaps.length))}</details>`,
  );
  return html`<section class="suite" id="coverage"><h2>Coverage</h2><p class="hint">${formatCoverageHeadline(coverage)}</p>
${rows.length > 0 && renderBarTable("branches of", columns, rows)}${sources}</section>`;
}
