import { BUILTIN_FIXTURES_DIRECTORY } from "../../mutation/evaluators.ts";
import { planJobs } from "../../mutation/jobs.ts";
import { writeMutationReports } from "../../mutation/report.ts";
import { runMutation } from "../../mutation/run.ts";
import { createMutationSummary, formatMutationSummary } from "../../mutation/summary.ts";
import { formatCount, formatInteger } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { printJson } from "../output.ts";
import { createLineDisplay } from "../progress.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";
import { handleSignals } from "../signals.ts";

/** Time budget per subject when neither `--runs` nor `--time` is set. */
const DEFAULT_TIME_MS = 15_000;

interface MutateOptions extends SharedOptions {
  readonly suite?: string;
  readonly runs?: number;
  readonly time?: number;
  readonly save?: boolean;
  readonly threshold?: number;
}

export default async function runMutateCommand(paths: readonly string[], options: MutateOptions): Promise<number> {
  handleSignals();
  const { suite, runs, time, threshold = 0 } = options;
  const {
    config,
    selection,
    seed,
    workers,
    fixtures,
    out: outputDirectory,
  } = await resolveSetup(options, suite === undefined ? [] : [suite]);
  const stopsOnPlateau = runs === undefined && time === undefined;
  const display = await createLineDisplay();
  const jobs = planJobs(paths, suite, selection, config);
  const builtinFixtureDirectories =
    jobs.isBuiltin && options.fixtures === undefined ? [BUILTIN_FIXTURES_DIRECTORY] : [];
  const completedRuns = await runMutation(jobs, config, {
    budget: { seed, runs, timeMs: stopsOnPlateau ? DEFAULT_TIME_MS : time, stopsOnPlateau },
    workers,
    fixtures: [...new Set([fixtures, ...builtinFixtureDirectories])],
    shouldSave: options.save === true,
    onProgress: (mutationRun, phase) =>
      display.update(
        `${phase} ${mutationRun.target.suite}: ${formatCount(mutationRun.caseCount, "case")}, ${formatInteger(mutationRun.listSurvivors().length)} of ${formatCount(mutationRun.mutantResults.size, "mutant")} alive`,
      ),
  }).finally(display.clear);
  const reports = writeMutationReports(completedRuns, outputDirectory);
  const summary = createMutationSummary(completedRuns, {
    seconds: Math.round(performance.now()) / 1000,
    seed,
    reports,
  });
  if (options.json) printJson(summary);
  else console.log(formatMutationSummary(summary));
  const isBelowThreshold = 100 * summary.killed < threshold * summary.mutants;
  if (isBelowThreshold)
    console.error(`quarrel: the score of ${summary.score}% is below the threshold of ${threshold}%.`);
  return isBelowThreshold || summary.failures.length > 0 ? EXIT_CODES.finding : EXIT_CODES.success;
}
