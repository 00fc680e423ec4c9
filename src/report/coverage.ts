/** Summarizes the code coverage of a run, for all report formats. */
import { type BranchCoverage, type Coverage, type FileCoverage, getUnreachedLines } from "../core/coverage.ts";
import { formatCount, formatInteger, formatPercentage } from "./text.ts";

export function countTakenBranches(branches: readonly BranchCoverage[]): number {
  return branches.filter(({ isTaken }) => isTaken).length;
}

export function formatCoverageHeadline({ cases, isComplete, files }: Coverage): string {
  const branches = files.flatMap(({ branches }) => branches);
  const takenCount = countTakenBranches(branches);
  const figure =
    branches.length === 0
      ? "the code has no branches"
      : `${formatInteger(takenCount)} of ${formatInteger(branches.length)} (${formatPercentage(takenCount, branches.length)})`;
  const hasGaps = takenCount < branches.length || files.some(({ unreachedLines }) => unreachedLines.length > 0);
  const sampling = `, measured on a sample of ${formatCount(cases, "case")}: the first ones, failures and those that added coverage`;
  return `Branch coverage: ${figure}${hasGaps && !isComplete ? sampling : ""}.`;
}

/** Returns the branches that were not taken although code on their line was executed. */
export function listMissedBranches(coverage: FileCoverage): BranchCoverage[] {
  const unreached = getUnreachedLines(coverage);
  return coverage.branches.filter(({ isTaken, line }) => !isTaken && !unreached.has(line));
}

/**
 * Returns at most `maxCount` rows for the missed branches and the unreached lines. Missed branches take precedence,
 * because unreached lines include the functions that the subject does not use.
 */
export function listCoverageGaps({ files }: Coverage, maxCount: number): [location: string, description: string][] {
  const branchGaps = files.flatMap((coverage, fileIndex) =>
    listMissedBranches(coverage).map(({ line, description }) => ({
      fileIndex,
      line,
      location: `${coverage.file}:${line}`,
      description: `never: ${description}`,
    })),
  );
  const lineGaps = files.flatMap(({ file, unreachedLines, source }, fileIndex) =>
    unreachedLines.map(([first, last]) => ({
      fileIndex,
      line: first,
      location: `${file}:${first}${last > first ? `-${last}` : ""}`,
      description: `not reached: ${source[first]?.trim() ?? ""}${last > first ? " …" : ""}`,
    })),
  );
  const gaps = [...branchGaps, ...lineGaps];
  const omittedCount = gaps.splice(gaps.length > maxCount ? maxCount - 1 : maxCount).length;
  const rows = gaps
    .sort((left, right) => left.fileIndex - right.fileIndex || left.line - right.line)
    .map(({ location, description }): [string, string] => [location, description]);
  return omittedCount > 0 ? [...rows, ["…", `and ${formatInteger(omittedCount)} more`]] : rows;
}
