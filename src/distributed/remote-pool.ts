/**
 * Distributes the batches of a run to workers on other machines. Batches are deterministic, so a lost batch is resent.
 */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Queue, QueueEvents } from "bullmq";
import type { LoadedConfig } from "../config/config.ts";
import type { Selection } from "../config/targets.ts";
import { annotateBigints, restoreBigints } from "../core/bigints.ts";
import { UsageError } from "../core/errors.ts";
import { parseJson, stringifyJson } from "../core/json-text.ts";
import type { BatchWorkers } from "../engine/scheduler.ts";
import { createSearchStats } from "../engine/stats.ts";
import type { Target } from "../engine/target.ts";
import type { BatchResult, BatchTask } from "../engine/workers/tasks.ts";
import { computeRunIdentity, type RunIdentity } from "./identity.ts";
import * as keys from "./redis.ts";

const TICK_MS = 1000;
/**
 * The interval at which batches are resent. Adding a job that Redis still has is a no-op, so it affects only the
 * overhead.
 */
const RESEND_MS = 3000;
/** How long to wait for batches in flight after the deadline of a timed run. */
const GRACE_MS = 3000;
/** How long a run waits when there is no worker, or when every worker rejects it. */
const WORKER_WAIT_TIMEOUT_MS = { noWorker: 120_000, allRejected: 8000 };
const CAPACITY_MIN = 4;
/**
 * The minimum job duration per job in flight. A job costs the coordinator about 1 ms and each worker has two in flight,
 * so this limits the coordinator's load to 25%.
 */
const JOB_MS_PER_CAPACITY = 2;
/**
 * The maximum length of the event stream. Each job in flight adds about five events, one of which contains its result.
 */
const EVENT_STREAM_LENGTH_MAX = 10_000;
/** The error replies of a server that is restarting or busy. */
const TRANSIENT_REPLY_PATTERN = /^(?:LOADING|BUSY|TRYAGAIN|NOSCRIPT|MASTERDOWN)\b/;

interface InFlightBatch {
  readonly task: BatchTask;
  sentMs: number;
  resolve(result: BatchResult): void;
  reject(error: Error): void;
}

export async function openRemotePool(
  address: string,
  targets: readonly Target[],
  { selection, config }: { readonly selection: Selection; readonly config: LoadedConfig },
  onNote: (note: string) => void,
): Promise<RemotePool> {
  return new RemotePool(await keys.connectToRedis(address), computeRunIdentity(targets, selection, config), onNote);
}

export class RemotePool implements BatchWorkers {
  capacity = CAPACITY_MIN;
  private readonly runId = randomUUID();
  private readonly queue: Queue<string, string>;
  private readonly events: QueueEvents;
  private readonly inFlightBatches = new Map<string, InFlightBatch>();
  private readonly rejectionReasons = new Set<string>();
  private readonly timer = setInterval(() => this.pollWorkers(), TICK_MS);
  private lastWorkerSeenMs = performance.now();
  private hasSeenWorker = false;
  private sentCount = 0;
  private commandError: UsageError | undefined;
  private readonly redisConnection: keys.RedisConnection;
  private readonly identity: RunIdentity;
  private readonly onNote: (note: string) => void;

  constructor(redisConnection: keys.RedisConnection, identity: RunIdentity, onNote: (note: string) => void) {
    this.redisConnection = redisConnection;
    this.identity = identity;
    this.onNote = onNote;
    const name = keys.getQueueName(this.runId);
    const connection = redisConnection.redis;
    this.queue = new redisConnection.bullmq.Queue(name, {
      connection,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: EVENT_STREAM_LENGTH_MAX } },
    });
    this.events = new redisConnection.bullmq.QueueEvents(name, { connection, lastEventId: "0" });
    for (const emitter of [this.queue, this.events] as NodeJS.EventEmitter[])
      emitter.on("error", (error) => this.handleRedisError(error));
    this.events.on("completed", ({ jobId, returnvalue }) => this.handleJobResult(jobId, returnvalue));
    this.pollWorkers();
  }

  get batchMsMin(): number {
    return this.capacity * JOB_MS_PER_CAPACITY;
  }

  runTask(task: BatchTask): Promise<BatchResult> {
    if (this.commandError) return Promise.reject(this.commandError);
    return new Promise((resolve, reject) => {
      const id = `batch-${this.sentCount++}`;
      const batch = { task, sentMs: 0, resolve, reject };
      this.inFlightBatches.set(id, batch);
      this.sendBatch(id, batch);
    });
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    const { runId, redisConnection } = this;
    const removeRunKeys = async (): Promise<void> => {
      await redisConnection.redis
        .multi()
        .del(keys.getAnnouncementKey(runId), keys.getWorkerRegistryKey(runId))
        .srem(keys.RUNS_KEY, runId)
        .exec();
      await Promise.all([this.events.close(), this.queue.obliterate({ force: true })]);
    };
    await Promise.race([removeRunKeys().catch(() => undefined), sleep(TICK_MS, undefined, { ref: false })]);
    redisConnection.redis.disconnect();
  }

  private sendBatch(jobId: string, batch: InFlightBatch): void {
    const { endsAt, ...task } = batch.task;
    const job: keys.Job = { task, remainingMs: endsAt === undefined ? undefined : endsAt - Date.now() };
    batch.sentMs = performance.now();
    this.queue
      .add("batch", stringifyJson(annotateBigints(job)), { jobId })
      .catch((error) => this.handleRedisError(error));
  }

  /**
   * Fails the run if the server rejects a command, as when it is full or read-only. Other errors indicate a lost
   * connection, which `pollWorkers` recovers from or reports.
   */
  private handleRedisError(error: Error & { previousErrors?: Error[] }): void {
    // An aborted transaction has the errors of its commands in `previousErrors`.
    const { name, message } = error.previousErrors?.[0] ?? error;
    if (name !== "ReplyError" || TRANSIENT_REPLY_PATTERN.test(message)) return;
    this.commandError ??= new UsageError(`Redis at ${this.redisConnection.displayUrl} rejected a command: ${message}`);
    for (const batch of this.inFlightBatches.values()) batch.reject(this.commandError);
    this.inFlightBatches.clear();
  }

  private handleJobResult(id: string, text: string): void {
    const batch = this.inFlightBatches.get(id);
    this.inFlightBatches.delete(id);
    const jobResult = restoreBigints(parseJson(text)) as unknown as keys.JobResult;
    if ("result" in jobResult) batch?.resolve(jobResult.result);
    else batch?.reject(new UsageError(`A worker failed: ${jobResult.error}`));
  }

  private pollWorkers(): void {
    const nowMs = performance.now();
    const isConnected = this.redisConnection.redis.status === "ready";
    if (isConnected) this.refreshWorkerRegistry().catch((error) => this.handleRedisError(error));
    if (this.inFlightBatches.size === 0) this.lastWorkerSeenMs = nowMs;
    const timeoutMessage = this.getTimeoutMessage(nowMs - this.lastWorkerSeenMs);
    for (const [id, batch] of this.inFlightBatches) {
      const isLate = Date.now() > (batch.task.endsAt ?? Infinity) + GRACE_MS;
      if (!isLate && !timeoutMessage) {
        if (isConnected && nowMs - batch.sentMs > RESEND_MS) this.sendBatch(id, batch);
        continue;
      }
      this.inFlightBatches.delete(id);
      const errorMessage = timeoutMessage ?? (this.hasSeenWorker ? undefined : this.getTimeoutMessage(Infinity));
      if (errorMessage) batch.reject(new UsageError(errorMessage));
      else batch.resolve({ stats: createSearchStats([]), counterexamples: [], discoveries: [] });
    }
  }

  private getTimeoutMessage(waitedMs: number): string | undefined {
    const [rejectionReason] = this.rejectionReasons;
    if (rejectionReason && !this.hasSeenWorker && waitedMs > WORKER_WAIT_TIMEOUT_MS.allRejected)
      return `Every worker rejected the run: ${rejectionReason}.`;
    if (waitedMs <= WORKER_WAIT_TIMEOUT_MS.noWorker) return undefined;
    if (this.redisConnection.redis.status !== "ready")
      return `Lost Redis at ${this.redisConnection.displayUrl}. Use --resume to continue.`;
    return `No worker is taking batches. Start one with: quarrel worker --redis ${this.redisConnection.displayUrl}`;
  }

  private async refreshWorkerRegistry(): Promise<void> {
    const { runId } = this;
    const replies = await this.redisConnection.redis
      .multi()
      .hvals(keys.getWorkerRegistryKey(runId))
      .del(keys.getWorkerRegistryKey(runId))
      .set(keys.getAnnouncementKey(runId), stringifyJson(this.identity), "EX", keys.LEASE_SECONDS)
      .sadd(keys.RUNS_KEY, runId)
      .exec();
    for (const [error] of replies ?? []) if (error) throw error;
    let capacity = 0;
    for (const text of (replies?.[0][1] ?? []) as string[]) {
      const status: keys.WorkerStatus = JSON.parse(text);
      if ("capacity" in status) capacity += status.capacity;
      else if (!this.rejectionReasons.has(status.rejectionReason)) {
        this.rejectionReasons.add(status.rejectionReason);
        this.onNote(`A worker rejected this run: ${status.rejectionReason}.`);
      }
    }
    if (capacity === 0) return;
    this.capacity = Math.max(CAPACITY_MIN, capacity);
    this.lastWorkerSeenMs = performance.now();
    this.hasSeenWorker = true;
  }
}
