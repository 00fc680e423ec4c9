/** The Redis keys and payloads of a coordinator and its workers. All are plain data, and are rewritten if lost. */
import { isIP } from "node:net";
import type { Redis } from "ioredis";
import { validateCredentials } from "../core/credentials.ts";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import type { BatchResult, BatchTask } from "../engine/workers/tasks.ts";

/** A set of run ids. A run has ended when its announcement key no longer exists. */
export const RUNS_KEY = "quarrel:runs";
export const getAnnouncementKey = (runId: string): string => `quarrel:${runId}:announcement`;
/** The key of a Redis hash from worker id to `WorkerStatus`. The coordinator clears the hash on each read. */
export const getWorkerRegistryKey = (runId: string): string => `quarrel:${runId}:workers`;
export const getQueueName = (runId: string): string => `quarrel-${runId}`;
/** The time to live of a run whose coordinator was killed. */
export const LEASE_SECONDS = 30;

export type WorkerStatus = { readonly capacity: number } | { readonly rejectionReason: string };

/** Clocks differ between machines, so a job contains the remaining time instead of the deadline. */
export interface Job {
  readonly task: BatchTask;
  readonly remainingMs?: number;
}

export type JobResult = { readonly result: BatchResult } | { readonly error: string };

export interface RedisConnection {
  readonly bullmq: typeof import("bullmq");
  readonly redis: Redis;
  /** The URL without credentials. */
  readonly displayUrl: string;
}

export async function connectToRedis(address: string): Promise<RedisConnection> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^rediss?:$/.test(url.protocol) || !/^\/?\d*$/.test(url.pathname)) {
    throw new UsageError("--redis takes a URL such as redis://host:6379, or redis://host:6379/2 for database 2.");
  }
  const displayUrl = `${url.protocol}//${url.host}${url.pathname}`;
  validateCredentials(url, displayUrl);
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch((error) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new UsageError("--redis needs two more packages: npm install --save-dev bullmq ioredis");
  });
  // Hosted Redis services route by SNI, which is sent only if `servername` is set. SNI does not allow an IP address.
  const hasServerName = url.protocol === "rediss:" && !isIP(url.hostname.replace(/^\[|\]$/g, ""));
  const tlsOptions = hasServerName ? { tls: { servername: url.hostname } } : {};
  // BullMQ requires commands to wait for reconnection. ioredis enables TLS only for a lowercase "rediss".
  const redis = new Redis(url.href, { lazyConnect: true, maxRetriesPerRequest: null, ...tlsOptions });
  let cause: unknown;
  redis.on("error", (error) => {
    cause = error;
  });
  await redis.connect().catch((error) => {
    cause ??= error;
  });
  // For a nonexistent database, ioredis only emits an error and continues in database 0.
  if (cause) {
    redis.disconnect();
    throw new UsageError(`Cannot reach Redis at ${displayUrl}: ${getErrorMessage(cause)}`);
  }
  return { bullmq, redis, displayUrl };
}
