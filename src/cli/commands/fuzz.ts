import { getConfiguredSuiteNames, getSuiteNames, loadTarget } from "../../config/targets.ts";
import { preferStartedWorkers, startPreloadedWorker } from "../../config/worker-factory.ts";
import { UsageError } from "../../core/errors.ts";
import { isExportSpec } from "../../diff/export-spec.ts";
import { runFuzz } from "../../engine/run.ts";
import { compareWithLastRun, readLastRecord, toLastRun } from "../../report/last-run.ts";
import { writeBundle } from "../../report/shards/bundle.ts";
import { formatFinding } from "../../report/terminal.ts";
import { escapeUnsafeCharacters } from "../../report/text.ts";
import { assertReportsReplaceable } from "../../report/write.ts";
import type { ExportSearchOptions } from "../export-search.ts";
import { createProgressDisplay } from "../progress.ts";
import { getExitCode, publishRecord } from "../publish.ts";
import { resolveSearchBudget } from "../search-options.ts";
import { resolveSetup, type Setup, validateProfileOption } from "../setup.ts";
import { handleSignals } from "../signals.ts";

interface FuzzOptions extends ExportSearchOptions {
  readonly redis?: string;
}

function selectSuiteNames(requestedNames: readonly string[], { selection, config }: Setup): string[] {
  if (requestedNames.length > 0) return [...new Set(requestedNames)];
  if (selection.adHoc !== undefined) return [selection.adHoc];
  const configuredNames = getConfiguredSuiteNames(config);
  const availableNames = configuredNames.length > 0 ? configuredNames : getSuiteNames(config);
  if (selection.subjects.length > 0 && availableNames.length > 1) {
    throw new UsageError(`Specify the suite that --subject applies to: ${availableNames.join(", ")}.`);
  }
  validateProfileOption(selection, availableNames);
  return availableNames;
}

async function runCrashSearch(specs: readonly string[], options: FuzzOptions): Promise<number> {
  const unsupportedOption = (["subject", "oracle", "redis"] as const).find((name) => options[name] !== undefined);
  if (unsupportedOption)
    throw new UsageError(
      `--${unsupportedOption} does not apply to FILE#export. To compare an export, use "quarrel diff".`,
    );
  const { searchExports } = await import("../export-search.ts");
  return searchExports({ specs }, options, { savesFixtures: true, writesReports: true, selectionArguments: [] });
}

export default async function runFuzzCommand(suites: readonly string[], options: FuzzOptions): Promise<number> {
  if (suites.some(isExportSpec) && options.schema === undefined) return runCrashSearch(suites, options);
  const { shard, redis, json } = options;
  const budget = resolveSearchBudget(options);
  const abortController = new AbortController();
  handleSignals((exitCode) => abortController.abort(exitCode));
  const setup = await resolveSetup(options, suites);
  assertReportsReplaceable(setup.out);
  const names = selectSuiteNames(suites, setup);
  const preloadedWorkers = Array.from({ length: setup.workers }, () => startPreloadedWorker(setup.createWorker, names));
  const targets = await Promise.all(names.map((name) => loadTarget(name, setup.selection, setup.config)));
  // A shard's record is compared with the previous run by `merge`, not here.
  const previousRecord = shard ? undefined : readLastRecord(setup.out);
  const display = await createProgressDisplay();
  const onNote = (note: string): void => {
    display.clear();
    console.error(escapeUnsafeCharacters(note));
  };
  const remotePool =
    redis === undefined
      ? undefined
      : await (await import("../../distributed/remote-pool.ts")).openRemotePool(redis, targets, setup, onNote);
  const record = await runFuzz(targets, {
    ...setup,
    createWorker: preferStartedWorkers(preloadedWorkers, setup.createWorker),
    ...budget,
    remotePool,
    signal: abortController.signal,
    onProgress: display.update,
    onFinding(finding) {
      display.clear();
      if (!json) console.log(formatFinding(finding, previousRecord && toLastRun(previousRecord)));
    },
    onRecord(record) {
      display.clear();
      publishRecord(compareWithLastRun(record, previousRecord), setup.out, json);
      if (shard) writeBundle(record, shard, setup);
    },
  }).finally(() => {
    display.clear();
    return remotePool?.close();
  });
  return getExitCode(record, record.interrupted ? abortController.signal.reason : undefined);
}
