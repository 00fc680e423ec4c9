/**
 * Pipelines requests, and attributes each transport error to the request that caused it.
 * An error with several requests in flight cannot be attributed directly. The connection is therefore replaced, warmed
 * up with a request that previously succeeded, and sent the candidate requests one at a time until one fails in
 * isolation.
 */
import { UsageError } from "../core/errors.ts";
import { stringifyJson } from "../core/json-text.ts";
import type { ExternalSubject, TimeoutPolicy } from "../core/subject.ts";
import type { Execution } from "../core/verdict.ts";
import { addMessageTemplate, formatExcerpt, replaceMessage } from "./messages.ts";
import {
  type Connection,
  DRAIN_TIMEOUT_MS,
  RequestWindow,
  type TransportError,
  type WindowOptions,
  type WindowResult,
} from "./request-window.ts";
import { createFixedTimeoutPolicy } from "./timeout-policy.ts";

/** The timeout of a warm-up request. It is long, because exceeding it aborts the run. */
const WARM_UP_TIMEOUT_MS = 5000;
/** Time for a program to exit on its own after its stdin is closed. */
const CLOSE_GRACE_MS = 250;
/**
 * Target duration of the work in flight. A queue that cannot be drained when the timeout policy stops the call forces a
 * restart.
 */
const TARGET_QUEUE_MS = DRAIN_TIMEOUT_MS / 4;
/** High latency may come from the network, in which case several concurrent requests take no longer than one. */
const MIN_ADAPTIVE_WINDOW_SIZE = 8;
/** `meanLatencyMs` is a moving average over about this many responses. */
const LATENCY_AVERAGE_SPAN = 128;

/** The behavior that differs between a program and a server. */
export interface Transport {
  readonly name: string;
  readonly maxInFlight: number;
  /**
   * If true, an error that no case reproduces in isolation is still attributed to the subject. False for a network,
   * which can fail by itself.
   */
  readonly isReliable: boolean;
  /** Advice to show when the subject times out on a request that it previously completed. */
  readonly timeoutHint: string;
  openConnection(): Connection;
  /**
   * Throws a `UsageError` if the subject also fails without any request. The original error occurred `afterMs` after
   * connecting.
   */
  checkStartup?(afterMs: number): Promise<void>;
  /** Throws a `UsageError` if the subject, which has never responded, is only buffering its response to `request`. */
  checkOutputBuffering?(request: unknown, timeoutMs: number): Promise<void>;
  close?(): void;
}

interface BatchCall {
  readonly requests: readonly unknown[];
  readonly timeoutPolicy: TimeoutPolicy;
  readonly outcomes: (Execution | undefined)[];
}

export class PipelinedSubject implements ExternalSubject<unknown> {
  private connection: Connection | undefined;
  /** A request that the subject has responded to. */
  private knownGood: { readonly request: unknown } | undefined;
  /**
   * The maximum number of requests in flight. It resets to 1 after an error and grows with each response, so that a
   * subject that often fails causes few extra restarts.
   */
  private windowSize: number;
  private meanLatencyMs = 0;
  private isClosed = false;
  private latestCall: Promise<unknown> = Promise.resolve();
  private readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
    this.windowSize = transport.maxInFlight;
  }

  executeBatch(requests: readonly unknown[], timeoutPolicy: TimeoutPolicy): Promise<(Execution | undefined)[]> {
    const call: BatchCall = { requests, timeoutPolicy, outcomes: new Array(requests.length).fill(undefined) };
    const result = this.latestCall.then(() => this.executeCall(call));
    this.latestCall = result.catch(() => this.closeConnection(0));
    return result;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.isClosed = true;
    await this.closeConnection(CLOSE_GRACE_MS);
    this.transport.close?.();
  }

  private async executeCall(call: BatchCall): Promise<(Execution | undefined)[]> {
    let remainingIndexes = [...call.requests.keys()];
    while (remainingIndexes.length > 0 && this.shouldContinueCall(call)) {
      const windowResult = await this.sendRequests(call, remainingIndexes, false);
      const retryIndexes = windowResult.transportError
        ? await this.isolateFailure(call, windowResult, windowResult.transportError)
        : [];
      remainingIndexes = retryIndexes.concat(remainingIndexes.slice(windowResult.sentCount));
    }
    return call.outcomes;
  }

  private shouldContinueCall(call: BatchCall): boolean {
    return !this.isClosed && !call.timeoutPolicy.shouldStop();
  }

  /** Attributes `transportError` to one request, and returns the indexes of the requests that must be resent. */
  private async isolateFailure(
    call: BatchCall,
    { sentCount, pendingIndexes, lastCompletedIndex }: WindowResult,
    transportError: TransportError,
  ): Promise<number[]> {
    // Unexpected output or a duplicate response may belong to the last completed request.
    const mayFollowResponse = transportError.status === "protocol-error" && lastCompletedIndex !== undefined;
    const candidateIndexes = mayFollowResponse ? [lastCompletedIndex, ...pendingIndexes] : [...pendingIndexes];
    if (sentCount === 1) {
      attributeFailure(call, candidateIndexes[0], transportError);
      return [];
    }
    for (const [position, index] of candidateIndexes.entries()) {
      // An observed error is isolated even after the deadline, but a timeout nearly always belongs to the oldest
      // request.
      if (this.isClosed || (transportError.status === "timeout" && position > 0 && call.timeoutPolicy.shouldStop()))
        return [];
      const isolatedResult = await this.sendRequests(call, [index], true).catch((error) => {
        throw addFailureContext(error, transportError, call.requests[index]);
      });
      if (isolatedResult.transportError?.status === "timeout" && !this.knownGood) {
        await this.transport.checkOutputBuffering?.(call.requests[index], call.timeoutPolicy.getTimeoutMs(index));
      }
      if (isolatedResult.transportError) {
        attributeFailure(call, index, isolatedResult.transportError);
        return candidateIndexes.slice(position + 1);
      }
    }
    // A timeout that does not reproduce is caused by system load. A crash or unexpected output did occur, whatever its
    // cause.
    if (this.transport.isReliable && transportError.status !== "timeout") {
      const message = `with several cases in flight, though with none of them alone, it ${transportError.error.message}`;
      attributeFailure(call, pendingIndexes[0] ?? candidateIndexes[0], replaceMessage(transportError, message));
    }
    return [];
  }

  private async sendRequests(call: BatchCall, indexes: readonly number[], isIsolated: boolean): Promise<WindowResult> {
    if (!this.connection && this.knownGood)
      await this.warmUpConnection(this.knownGood.request, call.timeoutPolicy.getTimeoutMs(indexes[0]));
    const isCold = !this.connection;
    return this.runWindow({
      ...call,
      indexes,
      isCold,
      waitsForTrailingOutput: isIsolated || (isCold && indexes.length === 1),
      getWindowSize: () =>
        Math.min(this.windowSize, Math.max(MIN_ADAPTIVE_WINDOW_SIZE, TARGET_QUEUE_MS / this.meanLatencyMs)),
      recordOutcome: (index, outcome, elapsedMs) => {
        this.meanLatencyMs += (elapsedMs - this.meanLatencyMs) / LATENCY_AVERAGE_SPAN;
        call.outcomes[index] = outcome;
        if (outcome.status === "returned" || (outcome.status === "threw" && outcome.retryAfterMs === undefined))
          this.knownGood ??= { request: call.requests[index] };
        this.windowSize = Math.min(this.windowSize + 1, this.transport.maxInFlight);
      },
    });
  }

  private async warmUpConnection(request: unknown, timeoutMs: number): Promise<void> {
    const timeoutPolicy = createFixedTimeoutPolicy(Math.max(timeoutMs, WARM_UP_TIMEOUT_MS));
    const options = { requests: [request], indexes: [0], timeoutPolicy, isCold: true, waitsForTrailingOutput: false };
    const { transportError } = await this.runWindow({ ...options, getWindowSize: () => 1, recordOutcome() {} });
    if (transportError) this.knownGood = undefined;
    if (transportError?.status === "timeout") {
      const { name, timeoutHint } = this.transport;
      throw new UsageError(
        `${name}: ${timeoutHint} Sent a case that it had completed before, it ${transportError.error.message}`,
      );
    }
  }

  private async runWindow(options: WindowOptions): Promise<WindowResult> {
    const abortedResult = {
      sentCount: options.indexes.length,
      pendingIndexes: [],
      lastCompletedIndex: undefined,
      transportError: undefined,
    };
    if (this.isClosed) return abortedResult;
    const startMs = performance.now();
    this.connection ??= this.transport.openConnection();
    const connection = this.connection;
    const windowResult = await new RequestWindow(connection, options).result;
    const { transportError, pendingIndexes, lastCompletedIndex } = windowResult;
    if (this.isClosed) return abortedResult;
    if (transportError || pendingIndexes.length > 0) await this.closeConnection(0);
    if (!transportError) return windowResult;
    this.windowSize = 1;
    if (options.isCold && lastCompletedIndex === undefined && transportError.status !== "timeout") {
      await this.transport.checkStartup?.(performance.now() - startMs);
    }
    return {
      ...windowResult,
      transportError: replaceMessage(transportError, connection.annotateMessage(transportError.error.message)),
    };
  }

  private async closeConnection(graceMs: number): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    await connection?.close(graceMs);
  }
}

function attributeFailure(call: BatchCall, index: number, transportError: TransportError): void {
  call.outcomes[index] = addMessageTemplate(transportError, call.requests[index]);
  if (transportError.status === "timeout") call.timeoutPolicy.onTimeout(index);
}

/**
 * Adds `request` to `error`. A server that a case crashed cannot be queried again, so the error is the only record of
 * that case.
 */
function addFailureContext(error: unknown, transportError: TransportError, request: unknown): unknown {
  if (!(error instanceof UsageError)) return error;
  const requestExcerpt = formatExcerpt(stringifyJson(request));
  return new UsageError(
    `${error.message}\nBefore that it ${transportError.error.message}\nThe first pending case: ${requestExcerpt}`,
  );
}
