/** Runs a mutation test: each job is instrumented in this process and executed in isolated workers. */

import { type Config, loadConfig } from "../config/config.ts";
import { loadTarget } from "../config/targets.ts";
import { createWorkerFactory } from "../config/worker-factory.ts";
import { UsageError } from "../core/errors.ts";
import { resolveScript } from "../core/script-path.ts";
import { WorkerPool } from "../engine/workers/pool.ts";
import { toDisplayPath } from "../fixtures/finding.ts";
import { getSuiteDirectory, readFixturesIfPresent } from "../fixtures/fixture.ts";
import type { JobPlan } from "./jobs.ts";
import { MutationRun } from "./mutation-run.ts";
import { RecycledWorker } from "./recycled-worker.ts";
import { type SavedFixtureSet, saveKillingCases } from "./save-fixtures.ts";
import type { Budget } from "./search.ts";
import { instrumentFiles } from "./stryker.ts";
import type { RunTask } from "./tasks.ts";

export interface MutationOptions {
  readonly budget: Budget;
  readonly workers: number;
  /** Fixture directories to read. A saved set is written to the first. */
  readonly fixtures: readonly string[];
  readonly shouldSave: boolean;
  onProgress(mutationRun: MutationRun, phase: "fuzzing" | "shrinking"): void;
}

export interface CompletedRun {
  readonly mutationRun: MutationRun;
  readonly saved?: SavedFixtureSet;
}

function assertSubjectRan({ target: { subject, sources }, passedCount, unloadedFiles }: MutationRun): void {
  if (passedCount === 0)
    throw new UsageError(`No cases were evaluated: ${subject} passed no case in the unmutated baseline.`);
  if (unloadedFiles.length === sources.size)
    throw new UsageError(`${subject} does not import ${unloadedFiles.map(toDisplayPath).join(", ")}.`);
}

export async function runMutation(
  { jobs, selection, tree }: JobPlan,
  config: Config,
  options: MutationOptions,
): Promise<CompletedRun[]> {
  const script = resolveScript("mutation/worker/main");
  const pool = new WorkerPool(
    () => new RecycledWorker(createWorkerFactory(selection, config, script)),
    options.workers,
  );
  // The cast is safe: the pool and its workers read only the `suite` field of a task.
  const runTask = pool.runTask.bind(pool) as unknown as RunTask;
  const completedRuns: CompletedRun[] = [];
  try {
    for (const { suite, files } of jobs) {
      const pendingSourceInfo = runTask({ type: "list-sources", suite, tree, shouldListFiles: files === undefined });
      const pendingInstrumentation = files
        ? instrumentFiles(files)
        : pendingSourceInfo.then((info) => instrumentFiles(info.files));
      const [instrumented, { subject }] = await Promise.all([pendingInstrumentation, pendingSourceInfo]);
      const fixtures = options.fixtures
        .flatMap((directory) => readFixturesIfPresent(getSuiteDirectory(directory, suite)))
        .filter(({ fixture }) => fixture.suite === suite && fixture.subject === subject);
      const mutationRun = new MutationRun({ ...instrumented, suite, subject, tree, fixtures }, runTask);
      if (mutationRun.mutantResults.size === 0)
        throw new UsageError(`Nothing to mutate in ${[...instrumented.sources.keys()].map(toDisplayPath).join(", ")}.`);
      await mutationRun.testFixtures();
      if (options.budget.runs !== 0) {
        const { MutantSearch } = await import("./search.ts");
        const target = await loadTarget(suite, selection, await loadConfig(selection.config));
        await new MutantSearch(mutationRun, target, {
          budget: options.budget,
          pool,
          createWorker: createWorkerFactory(selection, config),
          onProgress: () => options.onProgress(mutationRun, "fuzzing"),
        }).searchForKills();
      }
      assertSubjectRan(mutationRun);
      const reportShrinkProgress = (): void => options.onProgress(mutationRun, "shrinking");
      const saved = options.shouldSave
        ? await saveKillingCases(mutationRun, options.fixtures[0], options.budget.seed, reportShrinkProgress)
        : undefined;
      completedRuns.push({ mutationRun, saved });
    }
  } finally {
    await pool.close();
  }
  return completedRuns;
}
