import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeSystemError, UsageError } from "../core/errors.ts";

/**
 * Writes `text` to `file`, creating its directory if needed. A crash or a full disk leaves either the old or the new
 * content. The common atomic-write packages treat a partial write as complete, and install signal handlers in the
 * importing process.
 */
export function writeFileAtomically(file: string, text: string): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const temporaryFile = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    if (!existsSync(dirname(target))) mkdirSync(dirname(target), { recursive: true });
    writeFileSync(temporaryFile, text, { flush: true, mode: statSync(target, { throwIfNoEntry: false })?.mode });
    renameSync(temporaryFile, target);
  } catch (error) {
    if (existsSync(temporaryFile)) rmSync(temporaryFile);
    throw new UsageError(`${file}: cannot write it: ${describeSystemError(error)}`);
  }
}
