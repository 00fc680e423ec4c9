import type { TimeoutPolicy } from "../core/subject.ts";
import type { Execution } from "../core/verdict.ts";
import { addMessageTemplate, createUnexpectedIdFailure } from "./messages.ts";
import { createTimeoutFailure } from "./timeout-policy.ts";

/**
 * How long responses are still accepted after the timeout policy stops the call; a slow subject could take minutes to
 * drain its queue. A pending timeout is always awaited, because a hang longer than one search time slice would
 * otherwise never be detected.
 */
export const DRAIN_TIMEOUT_MS = 500;
/** Interval between timeout checks, and so the maximum delay in detecting a hang. */
const POLL_INTERVAL_MS = 20;

/** A failure that terminates a connection and is not yet attributed to a request. */
export type TransportError = Exclude<Execution, { status: "returned" }>;

export interface ConnectionListener {
  /**
   * Receives the outcomes that arrived together, by the id from `sendRequest`, and any error that immediately followed
   * them.
   */
  onOutcomes(outcomes: readonly (readonly [id: number, outcome: Execution])[], transportError?: TransportError): void;
  onError(transportError: TransportError): void;
}

/** One process or one socket pool. After a transport error it is closed and never reused. */
export interface Connection {
  /** Resolves once the subject has had time to start. Rejects with a `UsageError` if it cannot start. */
  readonly started: Promise<void>;
  /** Replaces the listener. An unreported transport error is delivered immediately. */
  setListener(listener: ConnectionListener | undefined): void;
  /** Returns a new id for `request`, which may be buffered until `flushRequests`. */
  sendRequest(request: unknown): number;
  flushRequests(): void;
  /** Appends diagnostics such as the tail of stderr to `message`. They are complete only after `close`. */
  annotateMessage(message: string): string;
  close(graceMs: number): Promise<void>;
}

export interface WindowOptions {
  readonly requests: readonly unknown[];
  /** The indexes of the requests to send, in order. */
  readonly indexes: readonly number[];
  readonly timeoutPolicy: TimeoutPolicy;
  /** Returns the current maximum number of requests in flight. */
  getWindowSize(): number;
  recordOutcome(index: number, outcome: Execution, elapsedMs: number): void;
  /** True if the subject is still starting, so the latency of its first response is not measured. */
  readonly isCold: boolean;
  /** If true, waits briefly after the last response to detect unexpected output or a duplicate response. */
  readonly waitsForTrailingOutput: boolean;
}

export interface WindowResult {
  readonly sentCount: number;
  readonly pendingIndexes: readonly number[];
  readonly lastCompletedIndex: number | undefined;
  readonly transportError: TransportError | undefined;
}

/**
 * Keeps requests in flight on one connection until all complete or an error occurs. The timeout is measured from the
 * latest response instead of from sending, so queueing time does not count against a request.
 */
export class RequestWindow implements ConnectionListener {
  readonly result: Promise<WindowResult>;
  private readonly inFlight = new Map<number, number>();
  private readonly pollTimer = setInterval(() => setImmediate(() => this.checkTimeout()), POLL_INTERVAL_MS);
  private resolve!: (windowResult: WindowResult) => void;
  private sentCount = 0;
  private lastCompletedIndex: number | undefined;
  /** Undefined until the subject has started. */
  private lastProgressMs: number | undefined;
  private drainStartMs: number | undefined;
  private isFinished = false;
  private readonly connection: Connection;
  private readonly options: WindowOptions;

  constructor(connection: Connection, options: WindowOptions) {
    this.connection = connection;
    this.options = options;
    this.result = new Promise<WindowResult>((resolve, reject) => {
      this.resolve = resolve;
      connection.started.then(() => (this.lastProgressMs ??= options.timeoutPolicy.readClockMs()), reject);
      this.fillWindow();
      connection.setListener(this);
    }).finally(() => clearInterval(this.pollTimer));
  }

  onOutcomes(outcomes: readonly (readonly [number, Execution])[], transportError?: TransportError): void {
    const nowMs = this.options.timeoutPolicy.readClockMs();
    const isTimed = !this.options.isCold || this.lastCompletedIndex !== undefined;
    const meanElapsedMs = (nowMs - (this.lastProgressMs ?? nowMs)) / outcomes.length;
    for (const [id, response] of outcomes) {
      const index = this.inFlight.get(id);
      if (index === undefined) {
        this.onError(createUnexpectedIdFailure(id));
        return;
      }
      const outcome = addMessageTemplate(response, this.options.requests[index]);
      this.inFlight.delete(id);
      this.lastCompletedIndex = index;
      if (isTimed) this.options.timeoutPolicy.onCompleted(index, meanElapsedMs, outcome);
      this.options.recordOutcome(index, outcome, isTimed ? meanElapsedMs : 0);
    }
    // Read the clock again, so that the time spent evaluating these outcomes does not count toward the timeout.
    this.lastProgressMs = this.options.timeoutPolicy.readClockMs();
    if (transportError) this.onError(transportError);
    else if (this.options.timeoutPolicy.shouldStop()) this.drainStartMs ??= nowMs;
    else this.fillWindow();
    const isDone =
      this.inFlight.size === 0
        ? !this.options.waitsForTrailingOutput
        : nowMs - (this.drainStartMs ?? nowMs) > DRAIN_TIMEOUT_MS;
    if (isDone) this.finishWindow(undefined);
  }

  onError(transportError: TransportError): void {
    // An exit after the last response is not an error.
    this.finishWindow(
      this.inFlight.size > 0 || transportError.status === "protocol-error" ? transportError : undefined,
    );
  }

  private fillWindow(): void {
    const { indexes, requests } = this.options;
    const windowSize = this.options.getWindowSize();
    while (this.inFlight.size < windowSize && this.sentCount < indexes.length) {
      const index = indexes[this.sentCount++];
      this.inFlight.set(this.connection.sendRequest(requests[index]), index);
    }
    this.connection.flushRequests();
  }

  /**
   * Checks for a timeout after pending input has been read, so that a blocked event loop is not mistaken for a slow
   * subject.
   */
  private checkTimeout(): void {
    if (this.isFinished || this.lastProgressMs === undefined) return;
    const idleMs = this.options.timeoutPolicy.readClockMs() - this.lastProgressMs;
    if (idleMs < POLL_INTERVAL_MS) return;
    if (this.inFlight.size === 0) {
      this.finishWindow(undefined);
    } else {
      const [oldestIndex] = this.inFlight.values();
      const timeoutMs = this.options.timeoutPolicy.getTimeoutMs(oldestIndex);
      if (idleMs > timeoutMs) this.finishWindow(createTimeoutFailure(timeoutMs));
    }
  }

  private finishWindow(transportError: TransportError | undefined): void {
    if (this.isFinished) return;
    this.isFinished = true;
    this.connection.setListener(undefined);
    this.resolve({
      sentCount: this.sentCount,
      pendingIndexes: [...this.inFlight.values()],
      lastCompletedIndex: this.lastCompletedIndex,
      transportError,
    });
  }
}
