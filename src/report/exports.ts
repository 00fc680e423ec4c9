/** Formats the summary of `diff` and of `fuzz FILE#export`, with one line for each export. */
import { styleText } from "node:util";
import { REJECTED_REASON } from "../core/verdict.ts";
import type { ExportRunRecord } from "../diff/summary.ts";
import { formatHeadline, formatRunStats, getWarnings, hasUnacceptedFinding, isSuccessfulRun } from "./summary.ts";
import { formatCoverageSummary, formatTable } from "./terminal.ts";
import { formatInteger, toSingleLine } from "./text.ts";

export function formatExportSummary(record: ExportRunRecord, hasSavedFixtures: boolean, isResumable: boolean): string {
  const rows = record.suites.map(({ name, cases, subjects }) => {
    const [{ verdicts, reasons }] = Object.values(subjects);
    const counts = [cases, reasons[`pass: ${REJECTED_REASON}`] ?? 0, verdicts.undecided, verdicts.fail];
    return [toSingleLine(name), ...counts.map(formatInteger)];
  });
  const testedCount = record.exports.filter(({ isTested }) => isTested).length;
  const advice = hasSavedFixtures
    ? 'Fix each one, or mark it as known: npx quarrel accept ID --reason "..."'
    : "If a difference is intended, run again with --save, and mark it as known with `quarrel accept`.";
  return [
    ...(rows.length > 0 ? [...formatTable([["export", "cases", "rejected", "undecided", "fail"], ...rows]), ""] : []),
    ...(record.coverage ? formatCoverageSummary(record.coverage) : []),
    ...record.fixed.map(({ fixture }) => `${styleText("green", "FIXED")} ${toSingleLine(fixture)} passes now`),
    ...getWarnings(record, isResumable),
    `Tested ${formatInteger(testedCount)} of ${formatInteger(record.exports.length)} exports. ${formatRunStats(record)}`,
    styleText(["bold", isSuccessfulRun(record) ? "green" : "red"], formatHeadline(record)),
    ...(hasUnacceptedFinding(record) ? [advice] : []),
  ].join("\n");
}
