/** Runs the search of `diff` and of `fuzz FILE#export`. */
import { cpSync, existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { quote } from "shlex";
import { loadTarget } from "../config/targets.ts";
import { preferStartedWorkers } from "../config/worker-factory.ts";
import { UsageError } from "../core/errors.ts";
import type { PlanRequest } from "../diff/export-planner.ts";
import { type ExportRunRecord, mergeRecords, summarizeRun } from "../diff/summary.ts";
import type { RunRecord } from "../engine/record.ts";
import { runFuzz } from "../engine/run.ts";
import type { Target } from "../engine/target.ts";
import type { Worker } from "../engine/workers/tasks.ts";
import { type Finding, toDisplayPath } from "../fixtures/finding.ts";
import { getSuiteDirectory } from "../fixtures/fixture.ts";
import { formatExportSummary } from "../report/exports.ts";
import { writeBundle } from "../report/shards/bundle.ts";
import { formatFinding } from "../report/terminal.ts";
import { assertReportsReplaceable } from "../report/write.ts";
import { type ExportPlan, getSubjectName } from "../suites/typed/plan.ts";
import { createExportSetup, type ExportSetup } from "./export-setup.ts";
import { createProgressDisplay } from "./progress.ts";
import { getExitCode, publishRecord } from "./publish.ts";
import { resolveSearchBudget, type SearchOptions } from "./search-options.ts";
import { resolveSetup } from "./setup.ts";
import { handleSignals } from "./signals.ts";

export interface ExportSearchOptions extends SearchOptions {
  readonly allowSideEffects?: boolean;
}

interface OutputMode {
  readonly savesFixtures: boolean;
  readonly writesReports: boolean;
  /** The options that select the reference, for the command that reproduces an unsaved finding. */
  readonly selectionArguments: readonly string[];
}

/** Loads each export in a worker, so that a module that does not load excludes only its own exports. */
async function loadTargets(
  plans: readonly ExportPlan[],
  setup: ExportSetup,
  workers: readonly Worker[],
  loadErrors: Map<string, string>,
): Promise<Target[]> {
  const targets = await Promise.all(
    plans.map(async ({ name }, index) => {
      try {
        const [target] = await Promise.all([
          loadTarget(name, setup.selection, setup.config),
          workers[index % workers.length].runTask({ type: "load", suite: name, subjects: [getSubjectName(name)] }),
        ]);
        return [target];
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        loadErrors.set(name, error.message.replace(/\.$/, ""));
        return [];
      }
    }),
  );
  return targets.flat();
}

/** Copies the saved fixtures of `targets` to `directory`, so that accepted findings stay accepted. */
function copyFixtures(targets: readonly Target[], fixtures: string, directory: string): void {
  for (const { suite } of targets) {
    const source = getSuiteDirectory(fixtures, suite.name);
    if (existsSync(source)) cpSync(source, getSuiteDirectory(directory, suite.name), { recursive: true });
  }
}

export async function searchExports(
  request: Pick<PlanRequest, "specs" | "reference">,
  options: ExportSearchOptions,
  mode: OutputMode,
): Promise<number> {
  const { json, shard } = options;
  const budget = resolveSearchBudget(options);
  if ((shard || options.resume) && !mode.writesReports) throw new UsageError("--shard and --resume require --out.");
  const abortController = new AbortController();
  handleSignals((exitCode) => abortController.abort(exitCode));
  const setup = createExportSetup(await resolveSetup(options), options.allowSideEffects);
  const out = mode.writesReports ? setup.out : undefined;
  if (out !== undefined) assertReportsReplaceable(out);
  const fixtures = mode.savesFixtures ? setup.fixtures : join(setup.temporaryDirectory, "fixtures");

  /** Returns `item` with its temporary fixture path replaced by the path in the user's fixtures directory. */
  function restoreFixturePath<Item extends { fixture: string }>(item: Item): Item {
    return { ...item, fixture: toDisplayPath(join(setup.fixtures, relative(fixtures, resolve(item.fixture)))) };
  }
  function toReportedFinding(finding: Finding): Finding {
    if (mode.savesFixtures) return finding;
    const budgetArguments = budget.runs === undefined ? [] : ["--runs", String(budget.runs)];
    const replayArguments = [
      finding.suite,
      ...mode.selectionArguments,
      "--seed",
      String(setup.seed),
      ...budgetArguments,
    ];
    const replay = `npx quarrel diff ${replayArguments.map(quote).join(" ")}`;
    return { ...(finding.isNew ? { ...finding, fixture: "" } : restoreFixturePath(finding)), replay };
  }

  // The workers start while the planner reads the types. One extra worker is started to triage the first failure.
  const startWorkers = (): Worker[] => Array.from({ length: setup.workers + 1 }, setup.createWorker);
  const firstWorkers = startWorkers();
  const [planner, display] = await Promise.all([setup.createPlanner(request), createProgressDisplay()]);
  const loadErrors = new Map<string, string>();

  async function searchRound(plans: readonly ExportPlan[], workers: Worker[], timeMs?: number): Promise<RunRecord> {
    const targets = await loadTargets(plans, setup, workers.slice(1), loadErrors);
    if (!mode.savesFixtures) copyFixtures(targets, setup.fixtures, fixtures);
    return runFuzz(
      targets.map((target) => ({ ...target, hasTemporaryFixtures: !mode.savesFixtures })),
      {
        ...setup,
        ...budget,
        timeMs,
        fixtures,
        out,
        createWorker: preferStartedWorkers(workers, setup.createWorker),
        signal: abortController.signal,
        onProgress: display.update,
        onFinding(finding) {
          display.clear();
          if (!json) console.log(formatFinding(toReportedFinding(finding)));
        },
      },
    ).finally(display.clear);
  }

  // With an output directory, all exports run in one round, because a checkpoint can describe only one round.
  const firstPlans = planner.planRound(out === undefined);
  const timeMs = budget.timeMs && budget.timeMs / (planner.hasRemainingFiles ? 2 : 1);
  let searchRecord = await searchRound(firstPlans, firstWorkers, timeMs);
  planner.skipDependentFiles(searchRecord.findings.filter(({ accepted }) => !accepted).map(({ suite }) => suite));
  if (planner.hasRemainingFiles && !searchRecord.interrupted) {
    const workers = startWorkers();
    searchRecord = mergeRecords(searchRecord, await searchRound(planner.planRound(), workers, timeMs));
  }
  const plan = planner.getPlan();
  if (request.specs.length > 0 && plan.exports.length === 0)
    throw new UsageError(`${request.specs.join(", ")}: no function or class is exported.`);
  const record: ExportRunRecord = {
    ...summarizeRun(searchRecord, plan, loadErrors),
    findings: searchRecord.findings.map(toReportedFinding),
    fixed: searchRecord.fixed.map(restoreFixturePath),
    passing: searchRecord.passing.map(restoreFixturePath),
    notRun: searchRecord.notRun.map(restoreFixturePath),
  };
  publishRecord(record, out, json, () => formatExportSummary(record, mode.savesFixtures, out !== undefined));
  if (shard) writeBundle(record, shard, { ...setup, fixtures });
  return getExitCode(record, record.interrupted ? abortController.signal.reason : undefined);
}
