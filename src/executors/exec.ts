/** `exec:` subjects: one process per case, with the command line and limits of the numerics contract. */
import { mkdtempSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import { stringifyJson } from "../core/json-text.ts";
import type { ExternalSubject, TimeoutPolicy } from "../core/subject.ts";
import type { Execution, ExecutionFailure } from "../core/verdict.ts";
import { killOrphans, removeDirectory } from "../process/cleanup.ts";
import { type Command, type ExitResult, ManagedProcess } from "../process/managed-process.ts";
import { createTemporaryDirectory, releaseTemporaryDirectory } from "../process/registry.ts";
import { addMessageTemplate, createMalformedFailure, parseOutput, replaceMessage } from "./messages.ts";
import { createTimeoutFailure } from "./timeout-policy.ts";

const TIMEOUT_MS = 5000;
const MAX_RESPONSE_BYTES = 256 * 1024;
const MAX_MEMORY_BYTES = 512 * 2 ** 20;
/**
 * The interval at which memory usage is sampled. An address space limit would prevent Node, Java and threaded BLAS from
 * starting.
 */
const SAMPLE_INTERVAL_MS = 100;
/** A program that fails this many initial cases without reading any input file is considered unable to start. */
const MAX_UNREAD_CASES = 5;
/** The environment variables that a program needs to run. Some CPUs need the OpenBLAS variables for correct results. */
const INHERITED_ENV_NAMES = /^(?:PATH|HOME|LANG|LC_ALL|LD_LIBRARY_PATH|SYSTEMROOT|OPENBLAS_\w+)$/i;

const OVERSIZED_RESPONSE = createMalformedFailure(
  "too long",
  `wrote a response of more than ${MAX_RESPONSE_BYTES / 1024} KiB`,
);
const OUT_OF_MEMORY: ExecutionFailure = {
  status: "crash",
  error: { cause: "out of memory", message: `used more than ${MAX_MEMORY_BYTES / 2 ** 20} MiB of memory` },
};

const PATH_PLACEHOLDER = /\{(input|output)\}/g;
/** The limits that the numerics contract's host sets before it starts an engine. A failed start leaves no core file. */
const HOST_LIMITS_SCRIPT = `ulimit -c 0 && ulimit -n 64 && ulimit -v ${MAX_MEMORY_BYTES / 1024} && exec "$0" "$@"`;
const HOST_LIMITS_DESCRIPTION = `under the host's limit of ${MAX_MEMORY_BYTES / 2 ** 20} MiB of address space`;

const HOST_LIMITS_REASON =
  `does not work ${HOST_LIMITS_DESCRIPTION}, so the numerics contract's host cannot use it. ` +
  "If it is not meant for that host, set settings.numerics.hostLimits to false in the config";

/**
 * With `fallback`, the host's limits are removed once they are the only cause of a failure, so that the search can
 * continue.
 */
export type HostLimitsMode = "enforce" | "fallback";

/** Replaces the placeholders in `args`, or appends the contract's flags if there are none. */
function insertPaths(args: readonly string[], paths: Readonly<Record<"input" | "output", string>>): string[] {
  if (args.every((argument) => argument.search(PATH_PLACEHOLDER) === -1))
    return [...args, "--json-input", paths.input, "--json-output", paths.output];
  return args.map((argument) => argument.replace(PATH_PLACEHOLDER, (_, name: "input" | "output") => paths[name]));
}

export class ExecSubject implements ExternalSubject<unknown> {
  inconclusiveReason: string | undefined;
  private readonly rootDirectory = createTemporaryDirectory();
  private readonly command: Command;
  private hostLimits: HostLimitsMode | undefined;
  private runningProcess: ManagedProcess | undefined;
  private isClosed = false;
  private hasStarted = false;
  private unreadCaseCount = 0;

  constructor(command: Command, hostLimits?: HostLimitsMode) {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED_ENV_NAMES.test(name)));
    this.command = { ...command, env };
    this.hostLimits = hostLimits;
  }

  getTimeoutMs(): number {
    return TIMEOUT_MS;
  }

  async executeBatch(requests: readonly unknown[], timeoutPolicy: TimeoutPolicy): Promise<(Execution | undefined)[]> {
    const outcomes = new Array<Execution | undefined>(requests.length).fill(undefined);
    for (let index = 0; index < requests.length && !this.isClosed && !timeoutPolicy.shouldStop(); index++) {
      const startMs = timeoutPolicy.readClockMs();
      const outcome = await this.executeRequestWithFallback(requests[index], timeoutPolicy.getTimeoutMs(index));
      if (outcome?.status === "timeout") timeoutPolicy.onTimeout(index);
      else if (outcome) timeoutPolicy.onCompleted(index, timeoutPolicy.readClockMs() - startMs);
      outcomes[index] = outcome && addMessageTemplate(outcome, requests[index]);
    }
    killOrphans(this.rootDirectory);
    return outcomes;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.isClosed = true;
    await this.runningProcess?.waitForExit(0);
    releaseTemporaryDirectory(this.rootDirectory);
  }

  private async executeRequestWithFallback(request: unknown, timeoutMs: number): Promise<Execution | undefined> {
    const outcome = await this.executeRequest(request, timeoutMs, this.hostLimits !== undefined);
    if (this.hostLimits !== "fallback" || outcome === undefined || outcome.status === "returned") return outcome;
    const unlimited = await this.executeRequest(request, timeoutMs, false);
    if (unlimited?.status !== "returned") return unlimited;
    // The first failure may have been random, or a timeout shorter than the host's.
    const repeated = await this.executeRequest(request, TIMEOUT_MS, true);
    if (repeated === undefined || repeated.status === "returned") return outcome;
    this.hostLimits = undefined;
    this.inconclusiveReason = HOST_LIMITS_REASON;
    return unlimited;
  }

  private async executeRequest(
    request: unknown,
    timeoutMs: number,
    isLimited: boolean,
  ): Promise<Execution | undefined> {
    const directory = mkdtempSync(join(this.rootDirectory, "case-"));
    const [inputFile, outputFile] = [join(directory, "request.json"), join(directory, "response.json")];
    try {
      writeFileSync(inputFile, stringifyJson(request));
      utimesSync(inputFile, 0, new Date());
      const args = insertPaths(this.command.args, { input: inputFile, output: outputFile });
      const launch = isLimited
        ? { file: "/bin/sh", args: ["-c", HOST_LIMITS_SCRIPT, this.command.file, ...args] }
        : { args };
      this.runningProcess = new ManagedProcess({ ...this.command, ...launch }, directory);
      const outcome = await waitForOutcome(this.runningProcess, outputFile, timeoutMs);
      if (this.isClosed) return undefined;
      const mayFallBack = isLimited && this.hostLimits === "fallback" && outcome.status !== "returned";
      if (!this.hasStarted && !mayFallBack) this.checkStartup(outcome, inputFile);
      return outcome;
    } finally {
      this.runningProcess = undefined;
      removeDirectory(directory);
    }
  }

  /**
   * Detects a program that exits without ever reading `inputFile`. That is a startup failure, whereas the contract
   * treats any other non-zero exit as a rejection of the case.
   */
  private checkStartup(outcome: Execution, inputFile: string): void {
    if (outcome.status === "timeout") return;
    if (outcome.status === "returned" || isFilePossiblyRead(inputFile)) this.hasStarted = true;
    else if (++this.unreadCaseCount >= MAX_UNREAD_CASES) {
      const inputName = this.command.args.some((argument) => argument.includes("{input}")) ? "{input}" : "--json-input";
      const condition = this.hostLimits === "enforce" ? `${HOST_LIMITS_DESCRIPTION} and ` : "";
      throw new UsageError(
        `${this.command.name}: ${condition}without reading its ${inputName}, it ${outcome.error.message}`,
      );
    }
  }
}

/**
 * Returns true if `file`, whose access time was set to zero, may have been read. A test read detects a file system that
 * does not update access times.
 */
function isFilePossiblyRead(file: string): boolean {
  const hasZeroAccessTime = (): boolean => statSync(file, { throwIfNoEntry: false })?.atimeMs === 0;
  if (!hasZeroAccessTime()) return true;
  readFileSync(file);
  return hasZeroAccessTime();
}

async function waitForOutcome(program: ManagedProcess, outputFile: string, timeoutMs: number): Promise<Execution> {
  program.stdin.end();
  program.stdout.resume();
  let limitFailure: ExecutionFailure | undefined;
  const sampler = setInterval(() => {
    if (isOversizedFile(outputFile)) limitFailure ??= OVERSIZED_RESPONSE;
    if (program.getPeakMemoryBytes() > MAX_MEMORY_BYTES) limitFailure ??= OUT_OF_MEMORY;
    if (limitFailure) program.kill();
  }, SAMPLE_INTERVAL_MS);
  const exitResult = await program.waitForExit(timeoutMs).finally(() => clearInterval(sampler));
  if (!limitFailure && exitResult && exitResult.status !== 0) return toFailureOutcome(exitResult);
  const outcome = limitFailure ?? (exitResult ? readResponse(outputFile) : createTimeoutFailure(timeoutMs));
  return outcome.status === "returned"
    ? outcome
    : replaceMessage(outcome, program.annotateMessage(outcome.error.message));
}

function toFailureOutcome({ status, error }: ExitResult): Execution {
  return { status: status === undefined ? "crash" : "threw", error };
}

function isOversizedFile(file: string): boolean {
  return (statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_RESPONSE_BYTES;
}

function readResponse(file: string): Execution {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats)
    return { status: "threw", error: { cause: "no response", message: "exited without writing its --json-output" } };
  // Reading a named pipe would block forever.
  if (!stats.isFile())
    return createMalformedFailure("not a file", "left something other than a regular file as its --json-output");
  return isOversizedFile(file) ? OVERSIZED_RESPONSE : parseOutput(readFileSync(file));
}
