/** Runs the command line, and converts its errors to messages and exit statuses. */
import { writeFileSync } from "node:fs";
import { sep } from "node:path";
import { CommanderError } from "commander";
import { describeSystemError, UsageError } from "../core/errors.ts";
import { escapeUnsafeCharacters, truncateText } from "../report/text.ts";
import { EXIT_CODES } from "./exit-codes.ts";
import { isStdoutFile } from "./file-stats.ts";
import { createProgram } from "./program.ts";

/** The maximum length of an error message. Only a message that quotes a large input exceeds it. */
const MAX_MESSAGE_LENGTH = 4000;

/** Returns true if `error` is EPIPE, which is not a failure: a consumer such as `head` may close the pipe early. */
function isClosedPipe(error: unknown): boolean {
  return Object(error).code === "EPIPE";
}

/**
 * Returns the message of an error that the user can fix (invalid input or a system call failure), otherwise undefined.
 */
function getUserErrorMessage(error: unknown): string | undefined {
  if (error instanceof UsageError) return error.message;
  const { syscall, path } = Object(error) as NodeJS.ErrnoException;
  return (
    syscall &&
    `${path ?? (syscall === "write" ? "cannot write the output" : `cannot ${syscall}`)}: ${describeSystemError(error)}`
  );
}

/** Converts the absolute paths in `message` to paths relative to the working directory. */
function relativizePaths(message: string): string {
  return ` ${message}`.replaceAll(` ${process.cwd()}${sep}`, " ").slice(1);
}

function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT_CODES.success : EXIT_CODES.usageError;
  if (isClosedPipe(error)) return EXIT_CODES.success;
  const message = getUserErrorMessage(error);
  if (message !== undefined) {
    console.error(`quarrel: ${truncateText(relativizePaths(message), MAX_MESSAGE_LENGTH)}`);
    return EXIT_CODES.usageError;
  }
  console.error(
    `quarrel: internal error. Please report it.\n${escapeUnsafeCharacters(String((error as Error)?.stack ?? error))}`,
  );
  return EXIT_CODES.internalError;
}

// Node's file stream treats a partial write as complete, and reports a failed write too late.
if (isStdoutFile()) {
  process.stdout._write = (chunk, _encoding, callback) => {
    try {
      writeFileSync(process.stdout.fd, chunk);
    } catch (error) {
      process.exit(reportError(error));
    }
    callback();
  };
}
// The run continues after EPIPE, so that its fixtures, reports and exit code are unaffected.
process.stdout.on("error", (error) => isClosedPipe(error) || process.exit(reportError(error)));
process.stderr.on("error", () => undefined);
process.on("uncaughtException", (error) => process.exit(reportError(error) || EXIT_CODES.usageError));

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = reportError(error);
}
// Exit explicitly, because a user's config may have left a timer or a socket open.
setImmediate(() => process.stdout.write("", () => process.stderr.write("", () => process.exit())));
