/**
 * Reads one numerics request file, writes one response file, and exits non-zero on error. It cannot be an engine of the
 * contract's host, because Node does not start under that host's limit on address space.
 */

import { writeFileSync } from "node:fs";
import { loadTarget } from "../../config/targets.ts";
import { describeSystemError, UsageError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import type { Execution } from "../../core/verdict.ts";
import { STORED_STATUS_NAMES } from "../../core/verdict.ts";
import type { Target } from "../../engine/target.ts";
import { DEFAULT_EXECUTION_OPTIONS, SubjectExecutor } from "../../executors/subject-executor.ts";
import { createDocumentError, readDocument } from "../../files/documents.ts";
import { escapeUnsafeCharacters } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";

interface ServeOptions extends SharedOptions {
  readonly jsonInput: string;
  readonly jsonOutput: string;
}

const SUITE = "numerics";
const ERROR_EXIT_CODE = 1;
/**
 * The maximum timeout that a contract host may allow. A route's timeout is tuned for fuzzing, and is too short for a
 * new process.
 */
const DEFAULT_TIMEOUT_MS = 8000;

/** Executes `input` on the first subject that supports it, so that a family handles every operation of its routes. */
async function executeRequest(
  { subjects, timeoutMs = DEFAULT_TIMEOUT_MS }: Target,
  input: Json,
): Promise<Execution | undefined> {
  for (const entry of subjects) {
    await using executor = new SubjectExecutor(entry.name, await entry.load(), timeoutMs, undefined);
    if (executor.subject.supportsCase?.(input) === false) continue;
    const [outcome] = await executor.executeBatch([{ input, request: input, region: "" }], DEFAULT_EXECUTION_OPTIONS);
    return outcome;
  }
  return undefined;
}

export default async function runServeCommand(subject: string, options: ServeOptions): Promise<number> {
  const { selection, config } = await resolveSetup({ ...options, subject: [subject] }, [SUITE]);
  const target = await loadTarget(SUITE, selection, config);
  const document = readDocument(options.jsonInput);
  const validationError = target.suite.validateCase?.(document.value);
  if (validationError)
    throw createDocumentError(document, validationError.path, `not a case of ${SUITE}: ${validationError.reason}`);
  const outcome = await executeRequest(target, document.value);
  if (outcome?.status !== "returned") {
    const reason = outcome
      ? `${STORED_STATUS_NAMES[outcome.status]}: ${outcome.error.message}`
      : "it does not support this request";
    console.error(escapeUnsafeCharacters(`${subject}: ${reason}`));
    return ERROR_EXIT_CODE;
  }
  try {
    // A non-atomic write is sufficient: the host chooses the path and reads the file only after this process exits.
    writeFileSync(options.jsonOutput, `${stringifyJson(outcome.output)}\n`);
  } catch (error) {
    throw new UsageError(`${options.jsonOutput}: cannot write it: ${describeSystemError(error)}`);
  }
  return EXIT_CODES.success;
}
