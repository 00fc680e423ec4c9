/**
 * Serves runs as `quarrel worker` does on several machines. Each worker process is simulated: it waits for as long as the
 * real one needs for the batch, and returns a recorded result. Arguments: the Redis URL and the file of a `Simulation`.
 */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { deserialize } from "node:v8";
import { connectToRedis } from "../../src/distributed/redis.ts";
import { serveRemoteRuns } from "../../src/distributed/remote-worker.ts";
import { TaskQueue } from "../../src/engine/workers/in-process-worker.ts";
import type { BatchResult, BatchTask, Discovery, Task, Worker } from "../../src/engine/workers/tasks.ts";

export interface Simulation {
  readonly machineCount: number;
  readonly workersPerMachine: number;
  readonly subjects: readonly string[];
  readonly msPerCase: number;
  /** A result with no discoveries. */
  readonly result: BatchResult;
  /** Every worker returns these discoveries with its first batch, because it has not seen them before. */
  readonly discoveries: readonly Discovery[];
}

const [url, file] = process.argv.slice(2);
const simulation: Simulation = deserialize(readFileSync(file));

function createSimulatedWorker(): Worker {
  const queue = new TaskQueue();
  const pendingDiscoveries = [...simulation.discoveries];
  async function simulateBatch({ size, endsAt = Infinity }: BatchTask): Promise<BatchResult> {
    const { result, msPerCase } = simulation;
    const ms = Math.max(0, Math.min(size * msPerCase, endsAt - Date.now()));
    await sleep(ms);
    const stats = { ...result.stats, cases: Math.round(ms / msPerCase), ms };
    return { ...result, stats, cpuMs: ms, discoveries: pendingDiscoveries.splice(0) };
  }
  return {
    runTask: (task: Task) => queue.enqueueTask(async () => (task.type === "batch" ? simulateBatch(task) : []) as never),
    close: async () => undefined,
  };
}

for (let machine = 0; machine < simulation.machineCount; machine++)
  void serveRemoteRuns(await connectToRedis(url), {
    selection: { subjects: simulation.subjects },
    config: { directory: process.cwd() },
    workers: simulation.workersPerMachine,
    createWorkerFactory: () => createSimulatedWorker,
    onNote: () => undefined,
  });
console.log("ready");
