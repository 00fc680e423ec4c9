/** Grouping and formatting of a run record, shared by all report formats. */

import { stringifyJson } from "../core/json-text.ts";
import { describeOperation } from "../engine/operation-coverage.ts";
import { getInconclusiveMessage, type LastRun, type RunRecord, type SuiteRecord } from "../engine/record.ts";
import { type ConflictStats, sumCounts } from "../engine/stats.ts";
import type { Finding } from "../fixtures/finding.ts";
import { formatCount, formatInteger, toSingleLine, truncateBlock } from "./text.ts";

const MAX_EXAMPLE_LENGTH = 60;

export const VERDICTS = ["pass", "excused", "undecided", "fail"] as const;

/** The status of a finding. `failing` means that it was reported before and is not accepted. */
export type FindingStatus = "new" | "failing" | "known";

export const HEADINGS = { new: "New", failing: "Still failing", fixed: "Fixed", known: "Known" } as const;

export function getFindingStatus({ id, accepted, isNew }: Finding, lastRun: LastRun | undefined): FindingStatus {
  if (accepted) return "known";
  return isNew && !lastRun?.findings.includes(id) ? "new" : "failing";
}

export function groupFindingsByStatus({ findings, lastRun }: RunRecord): Record<FindingStatus, Finding[]> {
  const groups: Record<FindingStatus, Finding[]> = { new: [], failing: [], known: [] };
  for (const finding of findings) groups[getFindingStatus(finding, lastRun)].push(finding);
  return groups;
}

export function hasUnacceptedFinding({ findings }: RunRecord): boolean {
  return findings.some(({ accepted }) => !accepted);
}

export function isSuccessfulRun(record: RunRecord): boolean {
  return !hasUnacceptedFinding(record) && !record.interrupted && getInconclusiveMessage(record) === undefined;
}

function formatFindingCounts(record: RunRecord): string {
  const { new: newFindings, failing, known } = groupFindingsByStatus(record);
  const others = Object.entries({ "still failing": failing, known, fixed: record.fixed });
  return [
    formatCount(newFindings.length, "new finding"),
    ...others.filter(([, { length }]) => length > 0).map(([label, { length }]) => `${formatInteger(length)} ${label}`),
  ].join(", ");
}

/**
 * Returns the headline of a report: the finding counts, unless they would make an inconclusive run appear successful.
 */
export function formatHeadline(record: RunRecord): string {
  const isInconclusive = !hasUnacceptedFinding(record) && getInconclusiveMessage(record) !== undefined;
  return isInconclusive ? "Inconclusive: too little was tested" : formatFindingCounts(record);
}

export function formatRunStats({ cases, seconds, searchSeconds, seed, shard }: RunRecord): string {
  const rate = searchSeconds > 0 ? ` (${formatInteger(cases / searchSeconds)} per second of search)` : "";
  const shardSuffix = shard ? `, shard ${shard.index}/${shard.count}` : "";
  return `${formatCount(cases, "case")} in ${seconds.toFixed(1)} s${rate}, seed ${seed}${shardSuffix}`;
}

export function formatRunDates({ startedAt, lastRun }: RunRecord): string {
  const formatTimestamp = (time: string): string => `${toSingleLine(time).slice(0, 16).replace("T", " ")} UTC`;
  return `Started ${formatTimestamp(startedAt)}${lastRun ? `, compared with the run of ${formatTimestamp(lastRun.startedAt)}` : ""}`;
}

/** Returns the warnings that affect the reliability of the run's result. */
export function getWarnings(record: RunRecord, isResumable = true): string[] {
  const { notRun, notes, interrupted } = record;
  const skippedSubjects = [...new Set(notRun.map(({ subject }) => subject))].join(", ");
  return [
    !hasUnacceptedFinding(record) && !interrupted && getInconclusiveMessage(record),
    notRun.length > 0 && `${formatCount(notRun.length, "fixture")} not run, of: ${skippedSubjects}`,
    ...notes,
    interrupted &&
      (isResumable ? "Interrupted. The findings so far are saved; continue with --resume." : "Interrupted."),
  ].flatMap((warning) => (warning ? [toSingleLine(warning)] : []));
}

/** Describes what was not tested or only partly compared in a suite, and why. */
export function getSuiteNotes({ subjects }: SuiteRecord): string[] {
  return Object.entries(subjects).flatMap(([name, { steered: throttledCount, reasons, verdicts }]) =>
    [
      ...(sumCounts(verdicts) === 0 ? ["received no cases"] : []),
      ...(throttledCount > 0
        ? [`skipped ${formatCount(throttledCount, "case")} similar to those on which it hangs or crashes`]
        : []),
      ...Object.entries(reasons)
        .filter(([reason]) => /^(?:undecided|pass|excused: known difference)/.test(reason))
        .map(([reason, count]) => `has ${formatInteger(count)} ${reason.replace(/^pass/, "passed")}`),
    ].map((remark) => toSingleLine(`${name} ${remark}`)),
  );
}

/** Describes the failures of the search that an acceptance covered, if there were any. */
export function formatCoveredFailures({ covered }: Finding): string | undefined {
  if (!covered?.failures) return undefined;
  const examples = covered.examples.map((example) => truncateBlock(stringifyJson(example), 1, MAX_EXAMPLE_LENGTH));
  return `${formatCount(covered.failures, "failure")}${examples.length > 0 ? `, such as ${examples.join("; ")}` : ""}`;
}

/** Returns the optional fields of `finding` that are set, as pairs of label and text. */
export function listFindingDetails(finding: Finding): [label: string, text: string][] {
  const { text, stack } = finding;
  const details = { When: text.condition, Change: text.changes, Stack: stack, Covered: formatCoveredFailures(finding) };
  return Object.entries(details).flatMap(([label, value]) => (value ? [[label, value] as [string, string]] : []));
}

/** Returns a row for each operation of an HTTP API, with its statuses. Those that never succeeded come first. */
export function listOperationRows({ subjects }: SuiteRecord): [operation: string, statuses: string][] {
  const rows = Object.entries(subjects).flatMap(([subject, { operations = {} }], _, { length }) =>
    Object.entries(operations).map(([name, statuses]) => {
      const { remark, isTested = true } = describeOperation(statuses) ?? {};
      const counts = Object.entries(statuses).map(([status, count]) => `${status} × ${formatInteger(count)}`);
      const row: [string, string] = [
        toSingleLine(length > 1 ? `${subject} ${name}` : name),
        toSingleLine([...counts, ...(remark ? [remark] : [])].join(", ")),
      ];
      return { row, rank: Number(isTested) + Number(!remark) };
    }),
  );
  return rows.sort((left, right) => left.rank - right.rank).map(({ row }) => row);
}

export interface Conflict extends ConflictStats {
  readonly first: string;
  readonly second: string;
}

/**
 * Returns the conflicts, in descending order of the number of cases in which exactly one subject of the pair was
 * correct.
 */
export function listConflicts({ conflicts }: SuiteRecord): Conflict[] {
  return Object.entries(conflicts)
    .flatMap(([first, row]) => Object.entries(row).map(([second, counts]) => ({ ...counts, first, second })))
    .sort((left, right) => right.firstRight + right.secondRight - left.firstRight - left.secondRight);
}
