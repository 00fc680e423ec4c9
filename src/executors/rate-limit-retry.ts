/** Retries the requests that a service declines because of its load, which is not a bug of the service. */
import { setTimeout as delay } from "node:timers/promises";
import { UsageError } from "../core/errors.ts";
import type { Executor, TimeoutPolicy } from "../core/subject.ts";
import type { Execution } from "../core/verdict.ts";
import { createFixedTimeoutPolicy } from "./timeout-policy.ts";

/** The run is aborted if a service accepts no request for this long, because its quota is presumably exhausted. */
const WAIT_MS_MAX = 120_000;
/** The first delay without `Retry-After`. It doubles after each attempt that makes no progress. */
const BACKOFF_MS = 50;
const STOP_POLL_MS = 50;
/**
 * A request is considered declined for its content after it is declined this many times directly before an accepted
 * request.
 */
const CONTROL_ROUNDS = 3;
/** The maximum attempts for one request, if no accepted request is available as a control. */
const UNCONTROLLED_ATTEMPTS_MAX = 6;

function getRetryAfterMs(execution: Execution | undefined): number | undefined {
  return execution?.status === "threw" ? execution.retryAfterMs : undefined;
}

export class RateLimitRetry implements Executor {
  /** A `performance.now` timestamp before which no request is sent. */
  private resumeAtMs = 0;
  /** The number of requests that are sent together. It is 1 after a declined request, and then doubles. */
  private chunkSize = Infinity;
  /** The number of consecutive chunks in which every request was declined, and the sum of their delays. */
  private declined = { count: 0, waitMs: 0 };
  private control: { readonly request: unknown } | undefined;
  private readonly executor: Executor;
  private readonly name: string;

  constructor(executor: Executor, name: string) {
    this.executor = executor;
    this.name = name;
  }

  async executeBatch(requests: readonly unknown[], timeoutPolicy: TimeoutPolicy): Promise<(Execution | undefined)[]> {
    const executions = new Array<Execution | undefined>(requests.length).fill(undefined);
    let pendingIndexes = [...requests.keys()];
    while (pendingIndexes.length > 0 && (await this.waitForResumption(timeoutPolicy))) {
      const indexes = pendingIndexes.slice(0, this.chunkSize);
      const chunk = await this.sendChunk(requests, indexes, timeoutPolicy);
      const retryAfterMs = chunk.map(getRetryAfterMs).reduce((max: number, ms) => Math.max(max, ms ?? -1), -1);
      const isFinal =
        retryAfterMs >= 0 &&
        indexes.length === 1 &&
        (await this.isRequestDeclinedForContent(requests, indexes[0], timeoutPolicy));
      const unfinishedIndexes = indexes.filter((index, position) => {
        const execution = chunk[position];
        if (!execution || (getRetryAfterMs(execution) !== undefined && !isFinal)) return true;
        executions[index] = execution;
        if (execution.status === "returned") this.control = { request: requests[index] };
        return false;
      });
      const hasProgressed = unfinishedIndexes.length < indexes.length;
      if (hasProgressed) this.declined = { count: 0, waitMs: 0 };
      if (retryAfterMs >= 0 && !isFinal) this.scheduleRetry(retryAfterMs, hasProgressed);
      else if (unfinishedIndexes.length > 0) break;
      else this.chunkSize *= 2;
      const unsentIndexes = pendingIndexes.slice(indexes.length);
      // Without a control, the next attempt uses another request, which may be accepted.
      pendingIndexes = this.control ? unfinishedIndexes.concat(unsentIndexes) : unsentIndexes.concat(unfinishedIndexes);
    }
    return executions;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.executor[Symbol.asyncDispose]();
  }

  /** Waits until `resumeAtMs`. Returns false if `timeoutPolicy` stops the batch first. */
  private async waitForResumption(timeoutPolicy: TimeoutPolicy): Promise<boolean> {
    while (!timeoutPolicy.shouldStop()) {
      const remainingMs = this.resumeAtMs - performance.now();
      if (remainingMs <= 0) return true;
      await delay(Math.min(remainingMs, STOP_POLL_MS));
    }
    return false;
  }

  /** Sends a chunk of requests, and stops after the first that is declined. */
  private sendChunk(
    requests: readonly unknown[],
    indexes: readonly number[],
    timeoutPolicy: TimeoutPolicy,
  ): Promise<(Execution | undefined)[]> {
    let wasDeclined = false;
    return this.executor.executeBatch(
      indexes.map((index) => requests[index]),
      {
        readClockMs: () => timeoutPolicy.readClockMs(),
        getTimeoutMs: (position) => timeoutPolicy.getTimeoutMs(indexes[position]),
        onCompleted(position, elapsedMs, execution) {
          if (getRetryAfterMs(execution) === undefined)
            timeoutPolicy.onCompleted(indexes[position], elapsedMs, execution);
          else wasDeclined = true;
        },
        onTimeout: (position) => timeoutPolicy.onTimeout(indexes[position]),
        shouldStop: () => wasDeclined || timeoutPolicy.shouldStop(),
      },
    );
  }

  /** Returns true if the service declines `requests[index]` regardless of its load. Call it after a declined attempt. */
  private async isRequestDeclinedForContent(
    requests: readonly unknown[],
    index: number,
    timeoutPolicy: TimeoutPolicy,
  ): Promise<boolean> {
    const { control, declined } = this;
    if (!control) return requests.length === 1 && declined.count + 1 >= UNCONTROLLED_ATTEMPTS_MAX;
    // The first declined attempt is always followed by its delay.
    if (declined.count === 0) return false;
    const timeoutMs = timeoutPolicy.getTimeoutMs(index);
    const isRequestDeclined = async (request: unknown): Promise<boolean> => {
      const [execution] = await this.executor.executeBatch([request], createFixedTimeoutPolicy(timeoutMs));
      return getRetryAfterMs(execution) !== undefined;
    };
    for (let round = 0; round < CONTROL_ROUNDS; round++)
      if ((await isRequestDeclined(control.request)) || !(await isRequestDeclined(requests[index]))) return false;
    return true;
  }

  private scheduleRetry(retryAfterMs: number, hasProgressed: boolean): void {
    const waitMs = retryAfterMs || (hasProgressed ? 0 : BACKOFF_MS * 2 ** this.declined.count);
    this.declined = { count: this.declined.count + (hasProgressed ? 0 : 1), waitMs: this.declined.waitMs + waitMs };
    if (this.declined.waitMs > WAIT_MS_MAX) {
      throw new UsageError(
        `${this.name}: its rate limit admits no request for over ${WAIT_MS_MAX / 1000} s. Raise the limit, or run again later.`,
      );
    }
    this.resumeAtMs = performance.now() + waitMs;
    this.chunkSize = 1;
  }
}
