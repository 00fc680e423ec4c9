/**
 * Combines the plan of a run with its statistics, to determine which exports were tested and whether the run passes.
 */
import { resolve } from "node:path";
import { getUnreachedLines, type LineRange, mergeCoverage, toLineRanges } from "../core/coverage.ts";
import { REJECTED_REASON } from "../core/verdict.ts";
import { computeTotals, getInconclusiveReason, type RunRecord, type SuiteRecord } from "../engine/record.ts";
import { sumCounts } from "../engine/stats.ts";
import { toDisplayPath } from "../fixtures/finding.ts";
import { DENIED_REASON_PREFIX } from "../suites/typed/plan.ts";
import type { ExportSummary, RunPlan } from "./planner.ts";

/** If an export accepts less than this fraction of its cases, only its input validation is considered tested. */
const ACCEPTED_SHARE_MIN = 0.01;
/** This many accepted cases are sufficient, regardless of `ACCEPTED_SHARE_MIN`. */
const ACCEPTED_COUNT_SUFFICIENT = 200;

export interface ExportResult {
  readonly name: string;
  readonly isTested: boolean;
  /** The reason that the export was not tested, or was only partly tested. */
  readonly reason?: string;
}

/** The record of `diff` and of `fuzz FILE#export`. */
export interface ExportRunRecord extends RunRecord {
  readonly exports: readonly ExportResult[];
  /** Maps each file to its changed lines that no case reached. */
  readonly unreachedLines: Readonly<Record<string, readonly LineRange[]>>;
}

/** Returns the record of two consecutive rounds, which have different exports. */
export function mergeRecords(first: RunRecord, second: RunRecord): RunRecord {
  const suites = [...first.suites, ...second.suites];
  return {
    ...second,
    ...computeTotals(suites),
    startedAt: first.startedAt,
    seconds: second.seconds + (Date.parse(second.startedAt) - Date.parse(first.startedAt)) / 1000,
    searchSeconds: first.searchSeconds + second.searchSeconds,
    findings: [...first.findings, ...second.findings],
    fixed: [...first.fixed, ...second.fixed],
    passing: [...first.passing, ...second.passing],
    notRun: [...first.notRun, ...second.notRun],
    notes: [...first.notes, ...second.notes],
    coverage: mergeCoverage([first, second].flatMap(({ coverage }) => coverage ?? [])),
    suites,
  };
}

/** Returns the changed lines of each file that the cases of no suite reached. */
function findUnreachedLines({ coverage, interrupted }: RunRecord, { changedLines }: RunPlan): Map<string, number[]> {
  const unreachedByFile = new Map(
    coverage?.files.map((fileCoverage) => [resolve(fileCoverage.file), getUnreachedLines(fileCoverage)]),
  );
  const isLineUnreached = (file: string, line: number): boolean => unreachedByFile.get(file)?.has(line) ?? true;
  // An interrupted run measures no coverage.
  const entries = interrupted ? [] : [...changedLines];
  return new Map(entries.map(([file, lines]) => [file, lines.filter((line) => isLineUnreached(file, line))]));
}

function findDeniedReason({ subjects }: SuiteRecord): string | undefined {
  const prefix = `undecided: ${DENIED_REASON_PREFIX}`;
  const key = Object.keys(Object.values(subjects)[0].reasons).find((reason) => reason.startsWith(prefix));
  return key && `it needs ${key.slice(prefix.length)}. --allow-side-effects permits that, with generated arguments`;
}

function getInsufficientReason(suite: SuiteRecord): string | undefined {
  const [stats] = Object.values(suite.subjects);
  const total = sumCounts(stats.verdicts);
  const rejectedCount = stats.reasons[`pass: ${REJECTED_REASON}`] ?? 0;
  const acceptedCount = total - rejectedCount - stats.verdicts.undecided;
  if (2 * rejectedCount > total && acceptedCount < Math.min(ACCEPTED_COUNT_SUFFICIENT, ACCEPTED_SHARE_MIN * total))
    return `it threw on ${rejectedCount} of ${total} cases. Describe its valid arguments with JSDoc tags, such as @pattern`;
  const reason = getInconclusiveReason(stats);
  return reason && `it ${reason}`;
}

/**
 * Summarizes a run. An untested export makes the run inconclusive if the user named it, or if its changed code may not
 * have run. An export that needs side effects or has no generator is only listed, unless no export was tested.
 */
export function summarizeRun(
  record: RunRecord,
  plan: RunPlan,
  loadErrors: ReadonlyMap<string, string>,
): ExportRunRecord {
  const unreachedLines = findUnreachedLines(record, plan);
  const suites = new Map(record.suites.map((suite) => [suite.name, suite]));
  const remarks = new Map(plan.plans.map(({ name, remark }) => [name, remark]));
  const blockingResults: ExportResult[] = [];
  function getResult({ name, isRequested, changedFiles, isModified, skipReason }: ExportSummary): ExportResult {
    const suite = suites.get(name);
    const deniedReason = suite && findDeniedReason(suite);
    const loadError = loadErrors.get(name);
    const insufficientReason = loadError ? plan.restorePaths(loadError) : suite && getInsufficientReason(suite);
    const reason = skipReason ?? deniedReason ?? insufficientReason;
    if (reason === undefined || record.findings.some((finding) => finding.suite === name && !finding.accepted))
      return { name, isTested: true, reason: remarks.get(name) };
    const result = { name, isTested: false, reason };
    const hasUntestedChange = isModified || changedFiles.some((file) => unreachedLines.get(file)?.length);
    if (isRequested || (reason === insufficientReason && hasUntestedChange)) blockingResults.push(result);
    return result;
  }
  const exports = plan.exports.map(getResult);
  const testedSuites = exports.flatMap(({ name, isTested }) => (isTested && suites.get(name)) || []);
  const firstComparable = exports.find((_, index) => !plan.exports[index].isNew);
  const blocking = blockingResults[0] ?? (testedSuites.length === 0 ? firstComparable : undefined);
  const [unreachableFile] =
    [...unreachedLines].find(
      ([file, lines]) =>
        testedSuites.length === 0 &&
        lines.length > 0 &&
        !plan.exports.some(({ changedFiles }) => changedFiles.includes(file)),
    ) ?? [];
  const unreachedEntries = [...unreachedLines]
    .filter(([, lines]) => lines.length > 0)
    .map(([file, lines]) => [toDisplayPath(file), toLineRanges(lines)] as const);
  const notes = [
    ...record.notes,
    ...plan.notes,
    ...(plan.plans.some(({ usesLocalTime }) => usesLocalTime)
      ? [`The time zone was ${process.env.TZ}. Set TZ for another.`]
      : []),
    ...exports.flatMap(({ name, isTested, reason }) =>
      reason === undefined ? [] : `${isTested ? "Partly tested" : "Not tested"}: ${name}: ${reason}.`,
    ),
    ...unreachedEntries.map(
      ([file, ranges]) =>
        `Changed lines that no case reached: ${file}:${ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",")}`,
    ),
    ...(exports.length === 0 ? ["No change affects an exported function or class."] : []),
  ];
  const reportedSuites = [...testedSuites, ...blockingResults.flatMap(({ name }) => suites.get(name) ?? [])];
  return {
    ...record,
    ...computeTotals(reportedSuites),
    suites: reportedSuites,
    notes,
    exports,
    unreachedLines: Object.fromEntries(unreachedEntries),
    inconclusiveReason: blocking
      ? `${blocking.name} was not tested: ${blocking.reason}.`
      : unreachableFile &&
        `Nothing was tested: no exported function or class uses the changed code of ${toDisplayPath(unreachableFile)}.`,
  };
}
