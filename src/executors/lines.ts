/** `lines:` subjects: one long-lived program, with one request line and one response line per case. */
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { UsageError } from "../core/errors.ts";
import { toJsonLine } from "../core/json-text.ts";
import { killOrphans, removeDirectory } from "../process/cleanup.ts";
import { type Command, ManagedProcess } from "../process/managed-process.ts";
import { createTemporaryDirectory, releaseTemporaryDirectory } from "../process/registry.ts";
import { LineReader } from "./line-reader.ts";
import { createUnexpectedIdFailure } from "./messages.ts";
import { PipelinedSubject, type Transport } from "./pipeline.ts";
import type { Connection, ConnectionListener, TransportError } from "./request-window.ts";

/** The maximum number of pending requests. It is large enough that a fast program never waits for its next case. */
const MAX_IN_FLIGHT = 256;
/**
 * Requests are written in chunks of about this length, so the program runs while the remaining requests are encoded.
 */
const WRITE_CHUNK_LENGTH = 16_384;
/** Most programs respond within this time, in which case their startup time is never measured. */
const STARTUP_GRACE_MS = 1000;
const STARTUP_TIMEOUT_MS = 20_000;
/** Startup may take this many times longer than measured when the machine is under load. */
const STARTUP_TIME_FACTOR = 2;
const MIN_IDLE_MS = 300;

/** Encodes a request as one line, without the line terminator. */
export type RequestEncoder = (id: number, request: unknown) => string;

export const encodeJsonRequest: RequestEncoder = (id, request) => `{"id":${id},"case":${toJsonLine(request)}}`;

export function createLinesSubject(command: Command, encodeRequest = encodeJsonRequest): PipelinedSubject {
  return new PipelinedSubject(new LinesTransport(command, encodeRequest));
}

/** The protocol has no handshake, so startup is checked and measured by running the program with no requests. */
class LinesTransport implements Transport {
  readonly name: string;
  readonly maxInFlight = MAX_IN_FLIGHT;
  readonly isReliable = true;
  readonly timeoutHint = "it must flush its output after each line.";
  private readonly rootDirectory = createTemporaryDirectory();
  private startupMs: number | undefined;
  private isStartupVerified = false;
  private readonly command: Command;
  private readonly encodeRequest: RequestEncoder;

  constructor(command: Command, encodeRequest: RequestEncoder) {
    this.command = command;
    this.encodeRequest = encodeRequest;
    this.name = command.name;
  }

  openConnection(): Connection {
    const directory = mkdtempSync(join(this.rootDirectory, "run-"));
    const program = new ManagedProcess(this.command, directory);
    return new LinesConnection(program, directory, this.encodeRequest, (signal) => this.waitForStartup(signal));
  }

  async checkStartup(afterMs: number): Promise<void> {
    if (this.isStartupVerified) return;
    const program = new ManagedProcess(this.command, this.rootDirectory);
    const reader = new LineReader();
    let unexpectedOutput: string | undefined;
    program.stdout.on("data", (chunk: Buffer) => {
      const { outcomes, transportError } = reader.readChunk(chunk);
      unexpectedOutput ??= outcomes.length > 0 ? "printed a response" : transportError?.error.message;
      if (unexpectedOutput) program.kill();
    });
    const exitResult = await program.waitForExit(MIN_IDLE_MS + STARTUP_TIME_FACTOR * afterMs);
    const problem = unexpectedOutput
      ? program.annotateMessage(`${unexpectedOutput}. Logs belong on stderr`)
      : exitResult?.error.message;
    if (problem) throw new UsageError(`${this.name}: before it received a case, it ${problem}`);
    this.isStartupVerified = true;
  }

  async checkOutputBuffering(request: unknown, timeoutMs: number): Promise<void> {
    const program = new ManagedProcess(this.command, this.rootDirectory);
    const reader = new LineReader();
    let hasResponded = false;
    program.stdout.on("data", (chunk: Buffer) => {
      hasResponded ||= reader.readChunk(chunk).outcomes.length > 0;
    });
    program.stdin.end(`${this.encodeRequest(1, request)}\n`);
    await program.waitForExit(STARTUP_TIME_FACTOR * (this.startupMs ?? 0) + timeoutMs / 2);
    if (hasResponded) throw new UsageError(`${this.name}: ${this.timeoutHint} It responds only when its input ends.`);
  }

  close(): void {
    releaseTemporaryDirectory(this.rootDirectory);
  }

  /** Resolves when a newly spawned program should be ready, or when `signal` aborts. */
  private async waitForStartup(signal: AbortSignal): Promise<void> {
    await waitForDelayOrAbort(
      this.startupMs === undefined ? STARTUP_GRACE_MS : STARTUP_TIME_FACTOR * this.startupMs,
      signal,
    );
    if (this.startupMs !== undefined || signal.aborted) return;
    // With empty input, a program exits as soon as it has started.
    const startMs = performance.now();
    const program = new ManagedProcess(this.command, this.rootDirectory);
    program.stdin.end();
    program.stdout.resume();
    signal.addEventListener("abort", () => program.kill());
    const exitResult = await program.waitForExit(STARTUP_TIMEOUT_MS);
    if (signal.aborted) return;
    if (!exitResult) {
      const problem = `in ${STARTUP_TIMEOUT_MS / 1000} s it neither responded to a case nor exited at the end of its input`;
      throw new UsageError(`${this.name}: ${program.annotateMessage(problem)}`);
    }
    this.startupMs = performance.now() - startMs;
  }
}

function waitForDelayOrAbort(durationMs: number, signal: AbortSignal): Promise<unknown> {
  return delay(durationMs, undefined, { signal }).catch(() => undefined);
}

class LinesConnection implements Connection {
  readonly started: Promise<void>;
  private readonly reader = new LineReader();
  private readonly startupController = new AbortController();
  private listener: ConnectionListener | undefined;
  private transportError: TransportError | undefined;
  private hasExited = false;
  private hasResponded = false;
  private writeBuffer = "";
  private nextId = 1;
  private readonly program: ManagedProcess;
  private readonly directory: string;
  private readonly encodeRequest: RequestEncoder;

  constructor(
    program: ManagedProcess,
    directory: string,
    encodeRequest: RequestEncoder,
    waitForStartup: (signal: AbortSignal) => Promise<void>,
  ) {
    this.program = program;
    this.directory = directory;
    this.encodeRequest = encodeRequest;
    program.stdout.on("data", (chunk: Buffer) => this.handleChunk(chunk));
    const exited = program.exited.then(({ error }) => {
      this.hasExited = this.transportError === undefined;
      this.handleError({ status: "crash", error });
    });
    this.started = Promise.race([exited, waitForStartup(this.startupController.signal)]);
  }

  setListener(listener: ConnectionListener | undefined): void {
    this.listener = listener;
    if (this.transportError) listener?.onError(this.transportError);
  }

  sendRequest(request: unknown): number {
    this.writeBuffer += `${this.encodeRequest(this.nextId, request)}\n`;
    if (this.writeBuffer.length >= WRITE_CHUNK_LENGTH) this.flushRequests();
    return this.nextId++;
  }

  flushRequests(): void {
    if (this.writeBuffer !== "") this.program.stdin.write(this.writeBuffer);
    this.writeBuffer = "";
  }

  annotateMessage(message: string): string {
    if (this.hasExited) return message;
    const isSilent = !this.hasResponded && this.transportError?.status !== "protocol-error";
    return this.program.annotateMessage(isSilent ? `${message} (does it flush its output after each line?)` : message);
  }

  async close(graceMs: number): Promise<void> {
    this.startupController.abort();
    this.transportError ??= { status: "crash", error: { message: "was closed", cause: "" } };
    this.program.stdin.end();
    // A spawn failure has already been reported through `started`.
    await Promise.allSettled([this.program.waitForExit(graceMs), this.started]);
    killOrphans(this.directory);
    removeDirectory(this.directory);
  }

  private handleChunk(chunk: Buffer): void {
    if (this.transportError) return;
    const { outcomes, transportError } = this.reader.readChunk(chunk);
    if (outcomes.length > 0) {
      if (!this.hasResponded) this.startupController.abort();
      this.hasResponded = true;
      if (this.listener) this.listener.onOutcomes(outcomes, transportError);
      else this.handleError(createUnexpectedIdFailure(outcomes[0][0]));
    }
    if (transportError) this.handleError(transportError);
  }

  private handleError(transportError: TransportError): void {
    this.transportError ??= transportError;
    this.program.kill();
    this.listener?.onError(this.transportError);
  }
}
