/** The code coverage of a run, in positions of the original source. */

export type LineRange = readonly [first: number, last: number];

/** One outcome of an `if`, `?:` or `switch`, one operand of `&&`, `||` or `??`, or one default value. */
export interface BranchCoverage {
  readonly line: number;
  /** An id that the branches of one construct share. It is unique within the file. */
  readonly group: number;
  /** The condition under which the branch is taken, such as "`size > 8` is false". */
  readonly description: string;
  readonly isTaken: boolean;
}

export interface FileCoverage {
  readonly file: string;
  /** The lines on which a statement or the code of a branch starts. */
  readonly executableLines: readonly number[];
  /** The ascending ranges of lines in which no code was executed. */
  readonly unreachedLines: readonly LineRange[];
  readonly branches: readonly BranchCoverage[];
  /**
   * Maps line numbers to source text, for each line that is unreached or has an untaken branch, and the line before it.
   */
  readonly source: Readonly<Record<string, string>>;
}

export interface Coverage {
  /** The number of cases that were measured, summed over the subjects. */
  readonly cases: number;
  /** False if some cases of the search were not measured, in which case the true coverage may be higher. */
  readonly isComplete: boolean;
  /** The files of the project, without installed packages. */
  readonly files: readonly FileCoverage[];
}

/** A copy of a subject that records which code it executes. Its outputs are never evaluated. */
export interface CoverageCopy {
  run(request: never): unknown;
  /** Returns the coverage of each file whose coverage has grown since the previous call. */
  takeCoverage(): FileCoverage[];
}

export function expandLineRanges(ranges: readonly LineRange[]): number[] {
  return ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, offset) => first + offset));
}

/** Returns the line numbers of `source` in ascending order, which is the order of integer keys. */
export function listSourceLines({ source }: FileCoverage): number[] {
  return Object.keys(source).map(Number).filter(Number.isSafeInteger);
}

/** Selects from `source`, because the ranges of a damaged record could span millions of lines that it does not have. */
export function getUnreachedLines(coverage: FileCoverage): Set<number> {
  const ranges = coverage.unreachedLines;
  let rangeIndex = 0;
  return new Set(
    listSourceLines(coverage).filter((line) => {
      while (rangeIndex < ranges.length && ranges[rangeIndex][1] < line) rangeIndex++;
      return rangeIndex < ranges.length && ranges[rangeIndex][0] <= line;
    }),
  );
}

/** Merges consecutive numbers of `lines`, which must be in ascending order, into ranges. */
export function toLineRanges(lines: readonly number[]): LineRange[] {
  const ranges: [number, number][] = [];
  for (const line of lines) {
    const range = ranges.at(-1);
    if (range?.[1] === line - 1) range[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}

/** Returns the ascending numbers of the lines that `FileCoverage.source` contains. */
export function listExcerptLines({ unreachedLines, branches }: Omit<FileCoverage, "source">): number[] {
  const lines = [
    ...expandLineRanges(unreachedLines),
    ...branches.flatMap(({ line, isTaken }) => (isTaken ? [] : line)),
  ];
  const excerptLines = new Set(lines.flatMap((line) => (line > 1 ? [line - 1, line] : line)));
  return [...excerptLines].sort((left, right) => left - right);
}

/** Returns the union of `first` and `second`, or only `first` if the file was edited between the two measurements. */
function mergeFileCoverage(first: FileCoverage, second: FileCoverage): FileCoverage {
  if (first.branches.length !== second.branches.length || `${first.executableLines}` !== `${second.executableLines}`)
    return first;
  const secondUnreached = getUnreachedLines(second);
  const merged = {
    ...first,
    unreachedLines: toLineRanges([...getUnreachedLines(first)].filter((line) => secondUnreached.has(line))),
    branches: first.branches.map((branch, index) => (branch.isTaken ? branch : second.branches[index])),
  };
  return { ...merged, source: Object.fromEntries(listExcerptLines(merged).map((line) => [line, first.source[line]])) };
}

/** Returns the union of the coverage of several subjects, suites or shards, or undefined if none has a file. */
export function mergeCoverage(coverages: readonly Coverage[]): Coverage | undefined {
  const filesByPath = Map.groupBy(
    coverages.flatMap(({ files }) => files),
    ({ file }) => file,
  );
  if (filesByPath.size === 0) return undefined;
  return {
    cases: coverages.reduce((sum, { cases }) => sum + cases, 0),
    isComplete: coverages.every(({ isComplete }) => isComplete),
    files: Array.from(filesByPath.values(), (files) => files.reduce(mergeFileCoverage)).sort((left, right) =>
      left.file < right.file ? -1 : 1,
    ),
  };
}
