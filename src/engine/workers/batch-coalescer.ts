/**
 * Coalesces small batches for an in-process worker. The first batches of a run are small so that several workers can
 * share a short run. An in-process worker runs alone, and the timeout guards and side-effect checks of a small batch
 * take longer than its cases.
 */
import { setImmediate as nextTurn } from "node:timers/promises";
import type { BatchWorkers } from "../scheduler.ts";
import { createSearchStats } from "../stats.ts";
import type { BatchResult, BatchTask } from "./tasks.ts";

const CASES_PER_TASK_MAX = 512;
const WAITING_BATCHES_MAX = 16;

interface WaitingBatch extends PromiseWithResolvers<BatchResult> {
  readonly task: BatchTask;
}

/**
 * Returns false for a timed or guided batch, which is sized by its cost, and a throttled one, which needs current
 * timeout counts.
 */
function canCoalesceBatch({ endsAt, guidance, subjects }: BatchTask): boolean {
  return endsAt === undefined && !guidance && subjects.every(({ throttling }) => !throttling);
}

/** Executes consecutive batches of one suite as one task. The combined result is returned for the first batch. */
export class BatchCoalescer implements BatchWorkers {
  readonly capacity = WAITING_BATCHES_MAX;
  private readonly waiting: WaitingBatch[] = [];
  private isRunning = false;
  private readonly workers: BatchWorkers;

  constructor(workers: BatchWorkers) {
    this.workers = workers;
  }

  runTask(task: BatchTask): Promise<BatchResult> {
    const batch = { task, ...Promise.withResolvers<BatchResult>() };
    this.waiting.push(batch);
    if (!this.isRunning) void this.runWaitingBatches();
    return batch.promise;
  }

  private async runWaitingBatches(): Promise<void> {
    this.isRunning = true;
    // The scheduler plans further batches when it receives a result.
    for (await nextTurn(); this.waiting.length > 0; await nextTurn()) {
      const [first, ...following] = this.takeBatches();
      const result = this.workers.runTask({ ...first.task, followingBatches: following.map(({ task }) => task) });
      first.resolve(result);
      await result.catch(() => undefined);
      for (const { resolve } of following)
        resolve({ stats: createSearchStats([]), counterexamples: [], discoveries: [] });
    }
    this.isRunning = false;
  }

  private takeBatches(): WaitingBatch[] {
    let caseCount = 0;
    const endIndex = this.waiting.findIndex(({ task }) => {
      caseCount += task.size;
      return caseCount > CASES_PER_TASK_MAX || !canCoalesceBatch(task) || task.suite !== this.waiting[0].task.suite;
    });
    return this.waiting.splice(0, endIndex < 0 ? this.waiting.length : Math.max(1, endIndex));
  }
}
