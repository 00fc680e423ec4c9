/** Output and exit code of the commands that produce a run record. */
import { join, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { getInconclusiveMessage, type RunRecord } from "../engine/record.ts";
import { toDisplayPath } from "../fixtures/finding.ts";
import { hasUnacceptedFinding } from "../report/summary.ts";
import { formatRunSummary } from "../report/terminal.ts";
import { toSingleLine } from "../report/text.ts";
import { PAGE_FILE, writeReports } from "../report/write.ts";
import { EXIT_CODES } from "./exit-codes.ts";
import { printJson } from "./output.ts";

/** Prints `record` and then writes its reports, so that the result is not lost if `outputDirectory` is not writable. */
export function publishRecord(
  record: RunRecord,
  outputDirectory: string | undefined,
  isJson: boolean | undefined,
  formatSummary = formatRunSummary,
): void {
  if (isJson) printJson(record);
  else console.log(formatSummary(record));
  if (outputDirectory === undefined) return;
  writeReports(record, outputDirectory);
  if (!isJson) console.error(`Report: ${toSingleLine(toDisplayPath(resolve(join(outputDirectory, PAGE_FILE))))}`);
}

/**
 * Returns the exit code for `record`. `interruptExitCode` is the exit code of the signal that interrupted the run, if
 * any.
 */
export function getExitCode(record: RunRecord, interruptExitCode?: number): number {
  if (hasUnacceptedFinding(record)) return EXIT_CODES.finding;
  if (interruptExitCode !== undefined) return interruptExitCode;
  const errorMessage = record.interrupted
    ? "The run was interrupted, and is incomplete."
    : getInconclusiveMessage(record);
  if (errorMessage) throw new UsageError(errorMessage);
  return EXIT_CODES.success;
}
