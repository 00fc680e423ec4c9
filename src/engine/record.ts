/** The record of a run: the output of `--json`, the source of every report, and the input of `merge`. */

import type { Coverage } from "../core/coverage.ts";
import type { Boundary } from "../core/generator.ts";
import { DISCARDED_REASON, NO_OUTPUT_REASON, REJECTED_REASON } from "../core/verdict.ts";
import type { Finding } from "../fixtures/finding.ts";
import { describeUntestedOperations } from "./operation-coverage.ts";
import type { Shard } from "./shard.ts";
import {
  addCounts,
  createSubjectStats,
  createVerdictCounts,
  getBoundaryKey,
  type SearchStats,
  type SubjectStats,
  sumCounts,
  type VerdictCounts,
} from "./stats.ts";
import type { Target } from "./target.ts";

export const RUN_FORMAT = "quarrel.run/v1";
const ROUTE_VERDICTS_MIN = 20;

/** A fixture that is no longer a finding, or that could not be evaluated. */
export interface FixtureNote {
  readonly id: string;
  readonly suite: string;
  readonly subject: string;
  readonly fixture: string;
  readonly explanation: string;
}

export interface SuiteRecord extends SearchStats {
  readonly name: string;
  /** The targeted boundaries that the search did not cover, with the same keys as `boundaries`. */
  readonly missed: readonly string[];
  readonly axes?: { readonly x: string; readonly y: string };
  readonly corpus: { readonly cases: number; readonly features: number };
}

/** The previous run, whose reports this run replaced. */
export interface LastRun {
  readonly startedAt: string;
  /** The ids of its findings. */
  readonly findings: readonly string[];
}

export interface RunRecord {
  readonly format: typeof RUN_FORMAT;
  /** The Quarrel version. */
  readonly version: string;
  readonly seed: number;
  /** The requested case count per suite, across all shards. Absent in a timed run. */
  readonly runs?: number;
  readonly startedAt: string;
  readonly cases: number;
  /** The durations of the whole run and of the search phase. */
  readonly seconds: number;
  readonly searchSeconds: number;
  readonly verdicts: VerdictCounts;
  readonly findings: readonly Finding[];
  /** Fixtures that now pass, and were accepted or were findings of the previous run. */
  readonly fixed: readonly FixtureNote[];
  /** Passing fixtures, which serve as regression tests. */
  readonly passing: readonly FixtureNote[];
  /** Fixtures whose subject was absent, or whose verdict was undecided. */
  readonly notRun: readonly FixtureNote[];
  readonly suites: readonly SuiteRecord[];
  /** The union for all subjects whose source is available. */
  readonly coverage?: Coverage;
  /** Informational messages about the run. */
  readonly notes: readonly string[];
  /** The reason that the run is inconclusive, if its statistics do not show it. */
  readonly inconclusiveReason?: string;
  readonly interrupted: boolean;
  readonly shard?: Shard;
  readonly lastRun?: LastRun;
}

export function computeTotals(suites: readonly SearchStats[]): Pick<RunRecord, "cases" | "verdicts"> {
  const verdicts = suites.flatMap(({ subjects }) => Object.values(subjects)).map((subject) => subject.verdicts);
  return {
    cases: suites.reduce((sum, { cases }) => sum + cases, 0),
    verdicts: verdicts.reduce(addCounts, createVerdictCounts()),
  };
}

export function createSuiteRecord(
  { suite }: Target,
  stats: SearchStats,
  corpus: SuiteRecord["corpus"],
  findings: readonly Finding[],
): SuiteRecord {
  const finalStats = structuredClone(stats);
  for (const [name, subject] of Object.entries(finalStats.subjects)) {
    if (suite.operations)
      subject.operations = Object.fromEntries(
        suite.operations.names.map((operation) => [operation, subject.operations?.[operation] ?? {}]),
      );
    const hasHangFinding = findings.some(
      (finding) => finding.suite === suite.name && finding.subject === name && finding.kind === "hang",
    );
    if (hasHangFinding || subject.stalls === 0) continue;
    // No soft timeout of this subject was confirmed as a hang.
    addCounts(subject.verdicts, { ...createVerdictCounts(), fail: -subject.stalls, undecided: subject.stalls });
    subject.reasons["undecided: cut short as too slow"] = subject.stalls;
    subject.stalls = 0;
  }
  const getKey = ({ rule, valid }: Boundary): string => getBoundaryKey(rule, valid);
  const isBoundaryMissed = (boundary: Boundary): boolean => !Object.hasOwn(stats.boundaries, getKey(boundary));
  const missed = suite.generator.listBoundaries?.(isBoundaryMissed).filter(isBoundaryMissed).map(getKey) ?? [];
  return { name: suite.name, ...finalStats, missed, axes: suite.plot && { x: suite.plot.x, y: suite.plot.y }, corpus };
}

/** Returns the reason that a subject's verdicts are insufficient for a successful run, or undefined if they suffice. */
export function getInconclusiveReason(stats: SubjectStats): string | undefined {
  const { verdicts, reasons, operations, inconclusiveReasons } = stats;
  if (inconclusiveReasons) return Object.keys(inconclusiveReasons)[0];
  const getCount = (key: string): number => reasons[key] ?? 0;
  const total = sumCounts(verdicts);
  if (total === 0) return "evaluated no cases";
  const untestedReason = operations && describeUntestedOperations(operations);
  if (untestedReason) return untestedReason;
  const discardedCount = getCount(`undecided: ${DISCARDED_REASON}`);
  const undecidedCount = verdicts.undecided - discardedCount;
  const [[mainReason] = []] = Object.entries(reasons)
    .filter(([key]) => key.startsWith("undecided: "))
    .sort(([, left], [, right]) => right - left);
  if (verdicts.undecided === total) return `evaluated no cases (${mainReason})`;
  if (2 * undecidedCount > total - discardedCount)
    return `has no verdict on ${undecidedCount} of ${total - discardedCount} cases (${mainReason})`;
  if (verdicts.pass + verdicts.excused === 0) return `passed none of ${total} cases`;
  const uncheckedReasons = [REJECTED_REASON, NO_OUTPUT_REASON].filter((reason) => getCount(`pass: ${reason}`) > 0);
  const uncheckedCount = uncheckedReasons.reduce((sum, reason) => sum + getCount(`pass: ${reason}`), 0);
  return uncheckedCount === verdicts.pass + verdicts.excused
    ? `returned no output to check (${uncheckedReasons.join(", or ")})`
    : undefined;
}

/**
 * Returns the statistics by which `subject` is evaluated. A subject named `family/route` may execute few cases; if it
 * has too few verdicts, the totals of its family are used.
 */
function getEvidenceStats(subject: string, subjects: SuiteRecord["subjects"]): SubjectStats {
  const [family] = /^[\w-]+\//.exec(subject) ?? [];
  if (family === undefined || sumCounts(subjects[subject].verdicts) >= ROUTE_VERDICTS_MIN) return subjects[subject];
  return Object.entries(subjects)
    .filter(([name]) => name.startsWith(family))
    .reduce((total, [, stats]) => addCounts(total, stats), createSubjectStats());
}

/** Returns an error message if too little was tested on some subject. Such a run fails even with no finding. */
export function getInconclusiveMessage({
  suites,
  inconclusiveReason,
}: Pick<RunRecord, "suites" | "inconclusiveReason">): string | undefined {
  if (inconclusiveReason !== undefined) return inconclusiveReason;
  for (const { name, subjects } of suites) {
    if (Object.keys(subjects).length === 0) return `Suite ${name} is inconclusive: it has no subject.`;
    for (const subject of Object.keys(subjects)) {
      const reason = getInconclusiveReason(getEvidenceStats(subject, subjects));
      if (reason) return `Suite ${name} is inconclusive: ${subject} ${reason}.`;
    }
  }
  return undefined;
}
