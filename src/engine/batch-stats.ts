/** Aggregates the case results of a batch into statistics. */

import { setOwnProperty } from "../core/json.ts";
import type { AnySuite } from "../core/suite.ts";
import { isExecutionFailure } from "../core/verdict.ts";
import type { CaseResult } from "./harness.ts";
import { type ConflictStats, incrementCount, type SearchStats, type SubjectStats } from "./stats.ts";

/** The number of plotted outputs per batch. It is small, because each may require computing a condition number. */
const PLOTTED_PER_BATCH = 6;
const LOGARITHM_LIMIT = 40;

function toLogBin(value: number): number {
  return Math.round(2 * Math.max(-LOGARITHM_LIMIT, Math.min(LOGARITHM_LIMIT, Math.log10(value)))) / 2;
}

/** Returns the number of executed calls. Regions are counted only once the subject has had an execution failure. */
export function countCaseResults(
  suite: AnySuite,
  stats: SubjectStats,
  caseResults: readonly (CaseResult | undefined)[],
  isThrottled: boolean,
): number {
  const completedResults = caseResults.filter((caseResult) => caseResult !== undefined);
  let hasExecutionFailure = false;
  for (const { testCase, execution, verdict } of completedResults) {
    stats.verdicts[verdict.kind]++;
    if (suite.operations && execution.status === "returned") {
      stats.operations ??= {};
      for (const [name, status] of suite.operations.listResponses(execution.output)) {
        stats.operations[name] ??= {};
        incrementCount(stats.operations[name], String(status));
      }
    }
    if (verdict.kind !== "fail" && verdict.reason !== undefined) {
      incrementCount(stats.reasons, `${verdict.kind}: ${verdict.reason}`);
    } else if (isExecutionFailure(execution)) {
      if (execution.status === "timeout") stats.stalls++;
      incrementCount(stats.setbacksByRegion, testCase.region);
      hasExecutionFailure = true;
    }
  }
  if (isThrottled || hasExecutionFailure)
    for (const { testCase } of completedResults) incrementCount(stats.callsByRegion, testCase.region);
  for (const { testCase, execution } of suite.plot ? completedResults.slice(0, PLOTTED_PER_BATCH) : []) {
    const point =
      execution.status === "returned"
        ? suite.plot?.getPoint(testCase.input, execution.output, testCase.expected)
        : undefined;
    if (point?.every((value) => value >= 0)) incrementCount(stats.plot, point.map(toLogBin).join());
  }
  return completedResults.length;
}

function classifyConflict(first: CaseResult, second: CaseResult): keyof ConflictStats {
  if (first.verdict.kind === "fail") return second.verdict.kind === "fail" ? "bothWrong" : "secondRight";
  return second.verdict.kind === "fail" ? "firstRight" : "bothSound";
}

export function countConflicts(
  suite: AnySuite,
  stats: SearchStats,
  subjects: readonly { readonly name: string }[],
  resultsBySubject: readonly (readonly (CaseResult | undefined)[])[],
): void {
  if (!suite.hasConflict) return;
  for (const [firstIndex, { name }] of subjects.entries()) {
    const row: Record<string, ConflictStats> = {};
    for (let secondIndex = firstIndex + 1; secondIndex < subjects.length; secondIndex++) {
      const counts: ConflictStats = { firstRight: 0, secondRight: 0, bothSound: 0, bothWrong: 0 };
      for (let index = 0; index < resultsBySubject[firstIndex].length; index++) {
        const first = resultsBySubject[firstIndex][index];
        const second = resultsBySubject[secondIndex][index];
        if (first?.execution.status !== "returned" || second?.execution.status !== "returned") continue;
        if (!suite.hasConflict(first.testCase.input, first.execution.output, second.execution.output)) continue;
        counts[classifyConflict(first, second)]++;
        setOwnProperty(row, subjects[secondIndex].name, counts);
      }
    }
    setOwnProperty(stats.conflicts, name, row);
  }
}
