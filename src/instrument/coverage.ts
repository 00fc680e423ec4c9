/** Loads a copy of a user's module that records its coverage, and converts the flags to lines and branches. */

import { realpathSync } from "node:fs";
import { type CoverageCopy, type FileCoverage, type LineRange, listExcerptLines } from "../core/coverage.ts";
import { redactSecrets } from "../core/secrets.ts";
import { type Exports, ModuleScope } from "../loader/scope.ts";
import { type InstrumentedSource, instrumentSourceForCoverage } from "./coverage-instrumenter.ts";
import { SOURCE_LENGTH_MAX } from "./syntax.ts";

const EXCERPT_LINE_LENGTH_MAX = 200;
const FLAGS_GLOBAL = "$qCoverage";
const STATES = { declaration: 0, reached: 1, unreached: 2, comment: 3 };

interface InstrumentedFile extends InstrumentedSource {
  readonly source: string;
  readonly flags: Uint8Array;
  /** The number of flags that were set when the file's coverage was last returned. */
  reportedCount?: number;
}

interface CoverageScope {
  readonly scope: ModuleScope;
  readonly files: Map<string, InstrumentedFile>;
}

/** The flag arrays are stored in a global, so that all instances of this module in the process share them. */
const flagArrays: Uint8Array[] = Reflect.get(globalThis, FLAGS_GLOBAL) ?? [];
Object.defineProperty(globalThis, FLAGS_GLOBAL, { value: flagArrays });
const scopesByOriginal = new WeakMap<ModuleScope, CoverageScope>();

function countFlags({ flags }: InstrumentedFile): number {
  return flags.reduce((sum, flag) => sum + flag, 0);
}

/** Returns the ranges of lines with unreached code and no reached code. Blank lines and comments do not end a range. */
function findUnreachedLines({ source, regions, declarations, comments, flags }: InstrumentedFile): LineRange[] {
  const spans = [
    ...regions.map(({ start, end }, index) => ({
      start,
      end,
      state: flags[index] ? STATES.reached : STATES.unreached,
    })),
    ...declarations.map(({ start, end }) => ({ start, end, state: STATES.declaration })),
    ...comments.map(({ start, end }) => ({ start, end, state: STATES.comment })),
  ];
  const states = new Uint8Array(source.length);
  // An inner span overrides the spans that contain it.
  for (const { start, end, state } of spans.sort((left, right) => left.start - right.start || right.end - left.end))
    states.fill(state, start, end);
  const ranges: [number, number][] = [];
  let range: [number, number] | undefined;
  let lineOffset = 0;
  for (const [lineIndex, text] of source.split("\n").entries()) {
    const lineStates = new Set(
      text.matchAll(/[\p{ID_Continue}$]+|["'`]/gu).map(({ index }) => states[lineOffset + index]),
    );
    lineOffset += text.length + 1;
    if (lineStates.has(STATES.unreached) && !lineStates.has(STATES.reached)) {
      range ??= ranges[ranges.push([lineIndex + 1, lineIndex + 1]) - 1];
      range[1] = lineIndex + 1;
    } else if (lineStates.has(STATES.reached) || lineStates.has(STATES.declaration)) range = undefined;
  }
  return ranges;
}

function computeFileCoverage(file: string, instrumented: InstrumentedFile): FileCoverage {
  const { source, regions, flags } = instrumented;
  const lines = source.split("\n");
  const lineNumbers = new Int32Array(source.length + 1);
  let lineOffset = 0;
  for (const [lineIndex, { length }] of lines.entries()) {
    lineNumbers.fill(lineIndex + 1, lineOffset, lineOffset + length + 1);
    lineOffset += length + 1;
  }
  const startLines = new Set(regions.flatMap(({ start, end }) => (start < end ? lineNumbers[start] : [])));
  const coverage = {
    file,
    executableLines: [...startLines].sort((left, right) => left - right),
    unreachedLines: findUnreachedLines(instrumented),
    branches: regions.flatMap(({ branch }, index) => {
      if (!branch) return [];
      const { offset, group, description } = branch;
      return { line: lineNumbers[offset], group, description: redactSecrets(description), isTaken: flags[index] !== 0 };
    }),
  };
  const excerpts = listExcerptLines(coverage).map((line) => {
    const text = redactSecrets(lines[line - 1].trimEnd());
    return [line, text.length > EXCERPT_LINE_LENGTH_MAX ? `${text.slice(0, EXCERPT_LINE_LENGTH_MAX)}…` : text];
  });
  return { ...coverage, source: Object.fromEntries(excerpts) };
}

function createCoverageScope(cacheScope?: ModuleScope, excludedFile?: string): CoverageScope {
  const files = new Map<string, InstrumentedFile>();
  function rewriteSource(source: string, file: string): string {
    if (file === excludedFile || source.length > SOURCE_LENGTH_MAX) return source;
    const instrumented = instrumentSourceForCoverage(file, source, `${FLAGS_GLOBAL}[${flagArrays.length}]`);
    const flags = new Uint8Array(instrumented.regions.length);
    flagArrays.push(flags);
    files.set(file, { ...instrumented, source, flags });
    return instrumented.code;
  }
  return { scope: new ModuleScope({ rewriteSource, cacheScope }), files };
}

/**
 * Loads a copy of `entryFile` that records coverage. Subjects that were loaded in the same scope, `original`, share one
 * copy. If `original` is undefined, `entryFile` is a config that also imports other subjects, so only the files that a
 * call executes are reported, excluding the config.
 */
export async function loadCoverageCopy(
  entryFile: string,
  getRunFunction: (exports: Exports) => (request: never) => unknown,
  original?: ModuleScope,
): Promise<CoverageCopy> {
  const { scope, files } = original
    ? scopesByOriginal.getOrInsertComputed(original, createCoverageScope)
    : createCoverageScope(undefined, realpathSync(entryFile));
  const run = getRunFunction(await scope.importFile(entryFile));
  if (!original) for (const instrumented of files.values()) instrumented.reportedCount = countFlags(instrumented);
  const takeCoverage = (): FileCoverage[] =>
    [...files].flatMap(([file, instrumented]) => {
      const previousCount = instrumented.reportedCount;
      instrumented.reportedCount = countFlags(instrumented);
      return instrumented.reportedCount === previousCount ? [] : computeFileCoverage(file, instrumented);
    });
  return { run, takeCoverage };
}
