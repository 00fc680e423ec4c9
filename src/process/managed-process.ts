import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { UsageError } from "../core/errors.ts";
import { parseReportedError, stripControlCharacters } from "../core/reported-error.ts";
import { redactSecrets } from "../core/secrets.ts";
import type { ErrorInfo } from "../core/verdict.ts";
import { getGroupPeakMemoryBytes, killOrphans, killProcessGroup } from "./cleanup.ts";
import { registerProcessGroup, terminateProcessGroup } from "./registry.ts";

const MAX_STDERR_LENGTH = 2000;
/** The number of stderr lines that are shown, which is enough for an error message and its stack trace. */
const MAX_STDERR_LINES = 20;
/** More of stderr is retained than is shown, so that a secret is masked before the text is truncated. */
const RETAINED_STDERR_LENGTH = 16_000;
/**
 * A program's pipes close when it exits. If they are still open after this delay, a descendant process has inherited
 * them.
 */
const PIPE_CLOSE_TIMEOUT_MS = 250;

const RESOURCE_LIMIT_REASON = "the system's process or open file limit was reached. Reduce --workers.";

export interface Command {
  /** The subject's name, for error messages. */
  readonly name: string;
  readonly file: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The complete environment except TMPDIR. Defaults to `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
}

export interface ExitResult {
  /** The exit status, or undefined if a signal terminated the process. */
  readonly status: number | undefined;
  readonly error: ErrorInfo;
}

/**
 * A child process spawned without a shell, as the leader of a process group. Its descendants are terminated with it.
 */
export class ManagedProcess {
  readonly child: ChildProcess;
  /** Resolves once all output has been read. Rejects with a `UsageError` if the process could not be spawned. */
  readonly exited: Promise<ExitResult>;
  private readonly pid: number | undefined;
  private stderr = "";

  /** `directory` must be a registered temporary directory, or inside one. */
  constructor(command: Command, directory: string, channels: Pick<SpawnOptions, "stdio" | "serialization"> = {}) {
    const env = { ...(command.env ?? process.env), TMPDIR: directory };
    try {
      this.child = spawn(command.file, command.args, { ...channels, cwd: command.cwd, env, detached: true });
    } catch (error) {
      throw createSpawnError(command, error as Error);
    }
    const { child } = this;
    this.pid = child.pid;
    if (this.pid !== undefined) registerProcessGroup(this.pid);
    // After EMFILE there are no pipes. Other spawn errors reject `exited`.
    if (!child.stdio) {
      child.on("error", () => undefined);
      throw createSpawnError(command, Object.assign(new Error(), { code: "EMFILE" }));
    }
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-RETAINED_STDERR_LENGTH);
    });
    // A write to a process that has exited fails, and the exit is reported separately.
    child.stdin?.on("error", () => undefined);
    let pipesTimer: NodeJS.Timeout | undefined;
    child.once("exit", () => {
      this.kill();
      pipesTimer = setTimeout(() => {
        killOrphans(directory);
        // Allow one more event loop iteration for reading, in case this process was blocked.
        setImmediate(() => child.stdio.map((pipe) => pipe?.destroy()));
      }, PIPE_CLOSE_TIMEOUT_MS);
    });
    this.exited = new Promise((resolve, reject) => {
      child.on("error", (error) => this.pid === undefined && reject(createSpawnError(command, error)));
      child.once("close", (status, signal) => {
        clearTimeout(pipesTimer);
        resolve(this.createExitResult(status, signal));
      });
    });
  }

  get stdin(): Writable {
    return this.child.stdin as Writable;
  }

  get stdout(): Readable {
    return this.child.stdout as Readable;
  }

  /** Returns the end of stderr, with secrets masked. */
  getStderr(): string {
    return redactSecrets(this.stderr);
  }

  /** Sends SIGTERM to the process group. */
  requestExit(): void {
    const isRunning = this.child.exitCode === null && this.child.signalCode === null;
    if (this.pid !== undefined && isRunning) killProcessGroup(this.pid, "SIGTERM");
  }

  /** Appends the tail of stderr to `message`. */
  annotateMessage(message: string): string {
    const lines = this.getStderr()
      .slice(-MAX_STDERR_LENGTH)
      .split("\n")
      .filter((line) => line.trim() !== "");
    const tail = lines.slice(-MAX_STDERR_LINES).map((line) => stripControlCharacters(line).trimEnd());
    if (tail.length === 0) return message;
    return `${message}; its stderr ends:${tail.length === 1 ? " " : "\n  "}${tail.join("\n  ")}`;
  }

  getPeakMemoryBytes(): number {
    return this.pid === undefined ? 0 : getGroupPeakMemoryBytes(this.pid);
  }

  kill(): void {
    if (this.pid !== undefined) terminateProcessGroup(this.pid);
  }

  /** Waits up to `graceMs` for the process to exit, then kills it. Resolves to undefined if it had to be killed. */
  async waitForExit(graceMs: number): Promise<ExitResult | undefined> {
    let wasKilled = false;
    const timer = setTimeout(() => {
      wasKilled = true;
      this.kill();
    }, graceMs);
    const exitResult = await this.exited.finally(() => clearTimeout(timer));
    return wasKilled && exitResult.status === undefined ? undefined : exitResult;
  }

  private createExitResult(status: number | null, signal: string | null): ExitResult {
    const description = status === null ? `was terminated by ${signal}` : `exited with status ${status}`;
    const { className, reportedText } = parseReportedError(this.getStderr());
    const cause = [signal ?? `status ${status}`, className].filter(Boolean).join(", ");
    // After a signal or a successful exit, the last line of stderr is usually an unrelated log message.
    const error = { message: this.annotateMessage(description), cause, className };
    return { status: status ?? undefined, error: status || className ? { ...error, reportedText } : error };
  }
}

function createSpawnError({ name, file }: Command, { code, message }: NodeJS.ErrnoException): UsageError {
  const reasons: Record<string, string> = {
    ENOENT: "there is no such program, or no interpreter for it",
    EAGAIN: RESOURCE_LIMIT_REASON,
    EMFILE: RESOURCE_LIMIT_REASON,
    EACCES: "it is not an executable file",
  };
  return new UsageError(`${name}: cannot start ${file}: ${reasons[code ?? ""] ?? message}`);
}
