import type { Task, TaskResults, Worker } from "../engine/workers/tasks.ts";
import type { TestMutantsResult } from "./tasks.ts";

/** A worker whose process is replaced when a task reports that module instances have filled its heap. */
export class RecycledWorker implements Worker {
  private worker: Worker;
  private queue: Promise<unknown> = Promise.resolve();
  private isClosed = false;
  private readonly createWorker: () => Worker;

  constructor(createWorker: () => Worker) {
    this.createWorker = createWorker;
    this.worker = createWorker();
  }

  runTask<TaskType extends Task>(task: TaskType): Promise<TaskResults[TaskType["type"]]> {
    const pendingResult = this.queue.then(() => this.worker.runTask(task));
    this.queue = pendingResult
      .then(async (result) => {
        if (!(result as Partial<TestMutantsResult>).needsRestart) return;
        await this.worker.close();
        if (!this.isClosed) this.worker = this.createWorker();
      })
      .catch(() => undefined);
    return pendingResult;
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.worker.close();
  }
}
