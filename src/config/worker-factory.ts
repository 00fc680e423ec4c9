import { resolveScript } from "../core/script-path.ts";
import { SupervisedWorker } from "../engine/workers/supervised-worker.ts";
import type { Worker } from "../engine/workers/tasks.ts";
import { MEMORY_MB_DEFAULT } from "../process/memory.ts";
import type { Config } from "./config.ts";
import type { Selection } from "./targets.ts";

/** Returns a factory of child-process workers, each of which loads `selection` independently. */
export function createWorkerFactory(
  selection: Selection,
  { memoryMb = MEMORY_MB_DEFAULT }: Config,
  script = resolveScript("config/worker-main"),
): () => Worker {
  return () =>
    new SupervisedWorker({
      script,
      initData: selection,
      memoryMb: Math.ceil(memoryMb),
      isSandboxed: selection.isSandboxed,
    });
}

/** Starts a worker and preloads `suiteNames`, concurrently with the loading in this process. */
export function startPreloadedWorker(createWorker: () => Worker, suiteNames: readonly string[]): Worker {
  const worker = createWorker();
  // Load errors are ignored here; the worker's first task reports them.
  for (const suite of suiteNames) worker.runTask({ type: "load", suite, subjects: [] }).catch(() => undefined);
  return worker;
}

export function preferStartedWorkers(startedWorkers: Worker[], createWorker: () => Worker): () => Worker {
  return () => startedWorkers.pop() ?? createWorker();
}
