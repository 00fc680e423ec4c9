/** A remote worker. It executes the batches of each announced run whose identity matches its own config and options. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { LoadedConfig } from "../config/config.ts";
import { loadSuite, loadTarget, type Selection } from "../config/targets.ts";
import { annotateBigints, restoreBigints } from "../core/bigints.ts";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import { parseJson, stringifyJson } from "../core/json-text.ts";
import { WorkerPool } from "../engine/workers/pool.ts";
import type { Worker } from "../engine/workers/tasks.ts";
import { computeRunIdentity, findIdentityMismatch, type RunIdentity } from "./identity.ts";
import * as keys from "./redis.ts";

const POLL_MS = 250;
/**
 * The batches of a killed worker are reassigned after a few seconds. Batches run in child processes, so lock renewal is
 * never blocked.
 */
const LOCK_OPTIONS = { lockDuration: 3000, stalledInterval: 1500, maxStalledCount: 100 };

export interface RemoteWorkerOptions {
  readonly selection: Selection;
  readonly config: LoadedConfig;
  readonly workers: number;
  createWorkerFactory(selection: Selection, config: LoadedConfig): () => Worker;
  onNote(note: string): void;
}

interface RunSession {
  readonly status: keys.WorkerStatus;
  closeSession?(): Promise<void>;
}

/** A run may select only built-in subjects or those in this machine's config, and only by exact name. */
async function resolveSelection(run: RunIdentity, { selection, config }: RemoteWorkerOptions): Promise<Selection> {
  if (selection.subjects.length > 0 || selection.adHoc !== undefined || run.suites.length !== 1) return selection;
  const [{ name, subjects }] = run.suites;
  const availableNames = (await loadSuite(name, selection, config)).subjects.map((entry) => entry.name);
  return subjects.every((subject) => availableNames.includes(subject)) ? { ...selection, subjects } : selection;
}

async function processJob(pool: WorkerPool, text: string, isEnded: () => boolean): Promise<string> {
  const { task, remainingMs } = restoreBigints(parseJson(text)) as unknown as keys.Job;
  const endsAt = remainingMs === undefined ? undefined : Date.now() + remainingMs;
  const jobResult: keys.JobResult = await pool.runTask({ ...task, type: "batch", endsAt }).then(
    (result) => ({ result }),
    (error) => ({ error: getErrorMessage(error) }),
  );
  if (isEnded()) throw new Error("The worker has left the run.");
  return stringifyJson(annotateBigints(jobResult));
}

async function startSession(
  id: string,
  run: RunIdentity,
  redisConnection: keys.RedisConnection,
  options: RemoteWorkerOptions,
): Promise<RunSession> {
  const { config, workers } = options;
  const throwIfIdentityMismatch = (mismatch: string | undefined): void => {
    if (mismatch) throw new UsageError(mismatch);
  };
  throwIfIdentityMismatch(findIdentityMismatch(run, computeRunIdentity([], options.selection, config)));
  const selection = await resolveSelection(run, options);
  const targets = await Promise.all(run.suites.map(({ name }) => loadTarget(name, selection, config)));
  throwIfIdentityMismatch(findIdentityMismatch(run, computeRunIdentity(targets, selection, config)));

  const pool = new WorkerPool(options.createWorkerFactory(selection, config), workers);
  try {
    for (const { name, subjects } of run.suites) await pool.broadcastTask({ type: "load", suite: name, subjects });
  } catch (error) {
    await pool.close();
    throw error;
  }
  const name = keys.getQueueName(id);
  const { capacity } = pool;
  const connection = redisConnection.redis;
  let isEnded = false;
  const queueWorker = new redisConnection.bullmq.Worker<string, string>(
    name,
    ({ data }) => processJob(pool, data, () => isEnded),
    {
      connection,
      concurrency: capacity,
      ...LOCK_OPTIONS,
    },
  );
  // The connection or a lock was lost; the coordinator resends the batch.
  queueWorker.on("error", () => undefined);
  const closeSession = async (): Promise<void> => {
    isEnded = true;
    await queueWorker.close(true);
    await pool.close();
  };
  return { status: { capacity }, closeSession };
}

/** Polls Redis for runs and executes their batches. The returned promise never resolves. */
export async function serveRemoteRuns(
  redisConnection: keys.RedisConnection,
  options: RemoteWorkerOptions,
): Promise<never> {
  const { redis } = redisConnection;
  const workerId = randomUUID();
  const sessions = new Map<string, RunSession>();

  async function joinRun(id: string, announcement: string): Promise<RunSession> {
    try {
      const session = await startSession(id, JSON.parse(announcement), redisConnection, options);
      options.onNote(`Joined run ${id}.`);
      return session;
    } catch (error) {
      const rejectionReason = getErrorMessage(error).replace(/\.$/, "");
      options.onNote(`Rejected run ${id}: ${rejectionReason}.`);
      return { status: { rejectionReason } };
    }
  }

  async function pollRun(id: string): Promise<void> {
    const announcement = await redis.get(keys.getAnnouncementKey(id));
    if (announcement === null) {
      await sessions.get(id)?.closeSession?.();
      if (sessions.delete(id)) options.onNote(`Run ${id} is over.`);
      if ((await redis.srem(keys.RUNS_KEY, id)) === 0) return;
      // Removes the queue of a killed coordinator. A coordinator that is still alive resends its batches.
      const queue = new redisConnection.bullmq.Queue(keys.getQueueName(id), { connection: redis }).on(
        "error",
        () => undefined,
      );
      await queue.obliterate({ force: true }).finally(() => queue.close());
      return;
    }
    const session = sessions.get(id) ?? (await joinRun(id, announcement));
    sessions.set(id, session);
    const registryKey = keys.getWorkerRegistryKey(id);
    await redis
      .multi()
      .hset(registryKey, workerId, JSON.stringify(session.status))
      .expire(registryKey, keys.LEASE_SECONDS)
      .exec();
  }

  for (; ; await sleep(POLL_MS)) {
    try {
      for (const id of new Set([...sessions.keys(), ...(await redis.smembers(keys.RUNS_KEY))])) await pollRun(id);
    } catch (error) {
      options.onNote(`Redis at ${redisConnection.displayUrl}: ${getErrorMessage(error)}`);
    }
  }
}
