/**
 * Measures how many of 256 simulated workers one coordinator saturates, on the cheapest suite. Requires `redis-server`.
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serialize } from "node:v8";
import { execa } from "execa";
import { loadTarget } from "../src/config/targets.ts";
import { openRemotePool } from "../src/distributed/remote-pool.ts";
import { type RunOptions, runFuzz } from "../src/engine/run.ts";
import type { Target } from "../src/engine/target.ts";
import type { BatchResult } from "../src/engine/workers/tasks.ts";
import { createInProcessWorkerFactory } from "../src/fuzz.ts";
import { waitForOutput } from "../test/support/cli.ts";
import { startRedis } from "../test/support/redis.ts";
import type { Simulation } from "./distributed/simulated-workers.ts";
import { type BenchmarkRow, getCpuMs } from "./measure.ts";
import { createProject } from "./project.ts";

const CLUSTER = { machineCount: 16, workersPerMachine: 16 };
const CALIBRATION_RUNS = 150_000;
const MEASURED_MS = 5000;
const DRAIN_MS = 2000;
const BUDGETS = [
  { label: "--time", warmupMs: 5000, budget: { timeMs: 3_600_000 } },
  { label: "--runs", warmupMs: 14_000, budget: { runs: 1e12 } },
];

/** Runs the suite on a real worker, and returns its speed and results, which the simulated workers replay. */
async function calibrateWorker(target: Target, options: RunOptions): Promise<Simulation> {
  const worker = options.createWorker();
  const results: BatchResult[] = [];
  const runTask = async (task: Parameters<typeof worker.runTask>[0]): Promise<BatchResult> => {
    results.push((await worker.runTask(task)) as BatchResult);
    return structuredClone(results.at(-1) as BatchResult);
  };
  await runFuzz([target], { ...options, runs: CALIBRATION_RUNS, remotePool: { capacity: 1, runTask } });
  const warmResults = results.slice(results.length / 2);
  const sumResults = (getValue: (result: BatchResult) => number): number =>
    warmResults.reduce((sum, result) => sum + getValue(result), 0);
  return {
    ...CLUSTER,
    subjects: [],
    msPerCase: sumResults(({ cpuMs = 0 }) => cpuMs) / sumResults(({ stats }) => stats.cases),
    result: { ...warmResults[0], discoveries: [] },
    discoveries: results.flatMap(({ discoveries }) => discoveries),
  };
}

export default async function* benchmarkDistributed(): AsyncIterable<BenchmarkRow> {
  const directory = createProject();
  const setup = { selection: { subjects: [] }, config: { directory } };
  const target = await loadTarget("predicates", setup.selection, setup.config);
  const options = { seed: 1, workers: 1, fixtures: directory, createWorker: createInProcessWorkerFactory(target) };
  const simulation = await calibrateWorker(target, options);
  yield { label: "a real worker", unit: "CPU µs per case", quarrel: 1000 * simulation.msPerCase };
  const simulationFile = join(directory, "simulation");
  writeFileSync(simulationFile, serialize(simulation));
  const redis = await startRedis();
  const script = join(import.meta.dirname, "distributed/simulated-workers.ts");
  const workers = execa("node", [script, redis.url, simulationFile], {
    cwd: directory,
    reject: false,
    stderr: "inherit",
  });
  try {
    await waitForOutput(workers.stdout, "ready");
    for (const { label, warmupMs, budget } of BUDGETS) {
      const remotePool = await openRemotePool(redis.url, [target], setup, console.error);
      const abortController = new AbortController();
      const intervals: (readonly [startMs: number, endMs: number])[] = [];
      const runTask = remotePool.runTask.bind(remotePool);
      remotePool.runTask = async (task) => {
        const result = await runTask(task);
        intervals.push([performance.now() - result.stats.ms, performance.now()]);
        return result;
      };
      const run = runFuzz([target], { ...options, ...budget, remotePool, signal: abortController.signal });
      await sleep(warmupMs);
      const [startMs, startCpuMs] = [performance.now(), getCpuMs()];
      await sleep(MEASURED_MS);
      const [endMs, endCpuMs] = [performance.now(), getCpuMs()];
      // The jobs that overlap the end of the measurement must finish.
      await sleep(DRAIN_MS);
      abortController.abort();
      await run;
      await remotePool.close();
      const busyMs = intervals.reduce(
        (sum, [from, to]) => sum + Math.max(0, Math.min(to, endMs) - Math.max(from, startMs)),
        0,
      );
      const busyWorkerCount = busyMs / (endMs - startMs);
      const cpuPercent = (100 * (endCpuMs - startCpuMs)) / (endMs - startMs);
      yield { label: `${label}: busy workers, of 256`, unit: "workers", quarrel: busyWorkerCount, target: "256" };
      yield { label: `${label}: the coordinator`, unit: "% of a core", quarrel: cpuPercent };
    }
  } finally {
    workers.kill();
    await Promise.all([workers, redis.killServer()]);
  }
}
