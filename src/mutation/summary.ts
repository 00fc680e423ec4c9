/** The result of a mutation test, for `--json` and for the terminal. */
import { styleText } from "node:util";
import type { Json } from "../core/json.ts";
import { stringifyJson } from "../core/json-text.ts";
import { incrementCount } from "../engine/stats.ts";
import { toDisplayPath } from "../fixtures/finding.ts";
import { formatTable } from "../report/terminal.ts";
import { formatCount, formatInteger, toSingleLine, truncateBlock } from "../report/text.ts";
import { isKilledByFixture, type MutantResult } from "./mutation-run.ts";
import type { CompletedRun } from "./run.ts";
import type { SavedFixtureSet } from "./save-fixtures.ts";
import type { Mutant } from "./stryker.ts";

const MAX_DIFF_LINES = 8;
const MAX_DIFF_WIDTH = 200;

/** `mutants` is `killed` plus `survived`. Mutants disabled by a comment are counted only in `ignored`. */
export interface MutationCounts {
  readonly mutants: number;
  readonly killed: number;
  readonly survived: number;
  readonly killedByFixtures: number;
  readonly killedByFuzzing: number;
  /** The number of killed mutants that timed out. */
  readonly timedOut: number;
  /** The number of surviving mutants whose code no case reached. */
  readonly notReached: number;
  readonly ignored: number;
  /** The percentage of mutants that were killed. */
  readonly score: number;
  readonly fixtureScore: number;
  readonly cases: number;
  /** Worker time spent on mutants, excluding setup. */
  readonly mutantSeconds: number;
}

export interface Survivor {
  readonly suite: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly mutator: string;
  readonly replacement: string;
  readonly reached: boolean;
  readonly cases: number;
  readonly diff: string;
}

export interface MutationSummary extends MutationCounts {
  readonly seconds: number;
  readonly seed: number;
  readonly suites: readonly (MutationCounts & { readonly suite: string; readonly subject: string })[];
  readonly survivors: readonly Survivor[];
  /**
   * The number of ignored mutants by category. The category is the text before the colon in the reason, such as
   * `equivalent`.
   */
  readonly ignoredAs: Readonly<Record<string, number>>;
  /** Requested files that the subject never imported. */
  readonly notImported: readonly string[];
  /** The first failing case of each subject that failed without mutation. */
  readonly failures: readonly { readonly subject: string; readonly case: Json; readonly explanation: string }[];
  readonly saved: readonly SavedFixtureSet[];
  readonly reports: readonly string[];
}

function computeCounts(completedRuns: readonly CompletedRun[]): MutationCounts {
  const mutantResults = completedRuns.flatMap(({ mutationRun }) => [...mutationRun.mutantResults.values()]);
  const countMutants = (predicate: (mutantResult: MutantResult) => unknown): number =>
    mutantResults.filter(predicate).length;
  const killed = countMutants(({ kill }) => kill);
  const killedByFixtures = countMutants(isKilledByFixture);
  // The percentage is rounded down, so that 100 means that every mutant was killed.
  const toPercentage = (count: number): number => Math.floor((10_000 * count) / mutantResults.length) / 100;
  return {
    mutants: mutantResults.length,
    killed,
    survived: mutantResults.length - killed,
    killedByFixtures,
    killedByFuzzing: killed - killedByFixtures,
    timedOut: countMutants(({ kill }) => kill?.kind === "hang"),
    notReached: countMutants(({ kill, coveringCaseCount }) => !kill && coveringCaseCount === 0),
    ignored:
      completedRuns.reduce((sum, { mutationRun }) => sum + mutationRun.target.mutants.length, 0) - mutantResults.length,
    score: toPercentage(killed),
    fixtureScore: toPercentage(killedByFixtures),
    cases: completedRuns.reduce((sum, { mutationRun }) => sum + mutationRun.caseCount, 0),
    mutantSeconds: Math.round(completedRuns.reduce((sum, { mutationRun }) => sum + mutationRun.mutantMs, 0)) / 1000,
  };
}

function formatDiff({ location: { start, end }, replacement }: Mutant, source: string): string {
  const before = source.split(/\r\n|[\n\r\u2028\u2029]/).slice(start.line, end.line + 1);
  const after = before[0].slice(0, start.column) + replacement + before[before.length - 1].slice(end.column);
  return [...before.map((line) => `- ${line}`), ...after.split("\n").map((line) => `+ ${line}`)].join("\n");
}

function listSurvivors({ mutationRun }: CompletedRun): Survivor[] {
  const { suite, mutants, sources } = mutationRun.target;
  return mutationRun.listSurvivors().map((id) => {
    const mutant = mutants[id];
    const { file, location, mutator, replacement } = mutant;
    const cases = mutationRun.mutantResults.get(id)?.coveringCaseCount ?? 0;
    const displayLocation = {
      file: toDisplayPath(file),
      line: location.start.line + 1,
      column: location.start.column + 1,
    };
    const diff = formatDiff(mutant, sources.get(file) as string);
    return { suite, ...displayLocation, mutator, replacement, reached: cases > 0, cases, diff };
  });
}

export function createMutationSummary(
  completedRuns: readonly CompletedRun[],
  run: Pick<MutationSummary, "seconds" | "seed" | "reports">,
): MutationSummary {
  const ignoredAs: Record<string, number> = {};
  for (const { ignored } of completedRuns.flatMap(({ mutationRun }) => mutationRun.target.mutants)) {
    if (ignored !== undefined) incrementCount(ignoredAs, /^([\w ]+):/.exec(ignored)?.[1] ?? "other");
  }
  return {
    ...computeCounts(completedRuns),
    ...run,
    suites: completedRuns.map((completedRun) => ({
      suite: completedRun.mutationRun.target.suite,
      subject: completedRun.mutationRun.target.subject,
      ...computeCounts([completedRun]),
    })),
    survivors: completedRuns.flatMap(listSurvivors),
    ignoredAs,
    notImported: completedRuns.flatMap(({ mutationRun }) =>
      mutationRun.unloadedFiles
        .filter((file) => mutationRun.listSurvivors().some((id) => mutationRun.target.mutants[id].file === file))
        .map(toDisplayPath),
    ),
    failures: completedRuns.flatMap(({ mutationRun: { baselineFailure: failure, target } }) =>
      failure ? { subject: target.subject, case: failure.input, explanation: failure.explanation } : [],
    ),
    saved: completedRuns.flatMap(({ saved }) => saved ?? []),
  };
}

function formatSurvivor({ file, line, column, mutator, cases, diff }: Survivor): string[] {
  const formatDiffSide = (sign: string, color: "red" | "green"): string[] => {
    const lines = diff.split("\n").filter((diffLine) => diffLine.startsWith(sign));
    return truncateBlock(lines.join("\n"), MAX_DIFF_LINES, MAX_DIFF_WIDTH)
      .split("\n")
      .map((diffLine) => `  ${styleText(color, diffLine)}`);
  };
  const coverageLabel = cases === 0 ? "not reached" : `reached by ${formatCount(cases, "case")}`;
  const heading = `${styleText("yellow", "survived")} ${toSingleLine(file)}:${line}:${column}  ${mutator}, ${coverageLabel}`;
  return [heading, ...formatDiffSide("-", "red"), ...formatDiffSide("+", "green"), ""];
}

export function formatMutationSummary(summary: MutationSummary): string {
  const { mutants, killed, survived, score, fixtureScore, seconds, seed, ignored, ignoredAs } = summary;
  const rows = summary.suites.map((suiteCounts) => [
    toSingleLine(suiteCounts.suite),
    toSingleLine(suiteCounts.subject),
    ...[
      suiteCounts.mutants,
      suiteCounts.killedByFixtures,
      suiteCounts.killedByFuzzing,
      suiteCounts.survived,
      suiteCounts.ignored,
      suiteCounts.cases,
    ].map(formatInteger),
  ]);
  const reasons = Object.entries(ignoredAs).map(([reason, count]) => `${formatInteger(count)} ${toSingleLine(reason)}`);
  return [
    ...summary.survivors.flatMap(formatSurvivor),
    ...formatTable(
      [["suite", "subject", "mutants", "by fixtures", "by fuzzing", "survived", "ignored", "cases"], ...rows],
      2,
    ),
    "",
    ...(ignored > 0 ? [`Excluded by comments: ${reasons.join(", ")}.`] : []),
    ...summary.notImported.map((file) => `The subject does not import ${toSingleLine(file)}.`),
    ...summary.failures.map(
      (failure) =>
        `${styleText("red", "fail")} ${toSingleLine(`${failure.subject}, unmutated: ${failure.explanation}`)}\n` +
        `  ${truncateBlock(stringifyJson(failure.case), 1, 400)}\n  Failing cases were excluded. "quarrel fuzz" shrinks and saves them.`,
    ),
    ...summary.saved.map(({ file, fixtures }) => `Saved ${formatCount(fixtures, "fixture")} in ${toSingleLine(file)}`),
    `Reports: ${summary.reports.map(toSingleLine).join(", ")}`,
    styleText(
      "bold",
      `${formatCount(mutants, "mutant")}: ${formatInteger(killed)} killed, ${formatInteger(survived)} survived. ` +
        `Fixtures kill ${fixtureScore}%, with fuzzing ${score}%. ${seconds.toFixed(1)} s, seed ${seed}.`,
    ),
  ].join("\n");
}
