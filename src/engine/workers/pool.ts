import type { EvaluationTask, SerializedResult, Task, TaskResults, Worker } from "./tasks.ts";

/** Each worker has one running and one queued task, so that it never waits for the coordinator. */
const TASKS_PER_WORKER = 2;
/** Cases are sent in chunks, which bounds both the message size and the work repeated after a crash. */
const CASES_PER_TASK = 256;

/** Distributes tasks among workers. Each worker starts lazily and executes its tasks in order. */
export class WorkerPool implements Worker {
  private readonly slots: { readonly worker: Worker; taskCount: number }[] = [];
  private readonly waitingTasks: (() => void)[] = [];
  private readonly temporaryWorkers = new Set<Worker>();
  private isClosed = false;
  private readonly createWorker: () => Worker;
  private readonly size: number;

  constructor(createWorker: () => Worker, size: number) {
    this.createWorker = createWorker;
    this.size = size;
  }

  /** The number of tasks that the pool can dispatch without queuing. */
  get capacity(): number {
    return this.size * TASKS_PER_WORKER;
  }

  /** Starts every worker, and runs `task` on each. */
  broadcastTask<TaskType extends Task>(task: TaskType): Promise<TaskResults[TaskType["type"]][]> {
    while (this.slots.length < this.size) this.slots.push({ worker: this.createWorker(), taskCount: 0 });
    return Promise.all(this.slots.map(({ worker }) => worker.runTask(task)));
  }

  runTask<TaskType extends Task>(task: TaskType): Promise<TaskResults[TaskType["type"]]> {
    return new Promise((resolve, reject) => {
      this.waitingTasks.push(() => {
        if (this.isClosed) return reject(new Error("The pool is closed."));
        if (this.slots.length < this.size && this.slots.every(({ taskCount }) => taskCount > 0)) {
          this.slots.push({ worker: this.createWorker(), taskCount: 0 });
        }
        const slot = this.slots.reduce((leastLoaded, candidate) =>
          candidate.taskCount < leastLoaded.taskCount ? candidate : leastLoaded,
        );
        slot.taskCount++;
        slot.worker
          .runTask(task)
          .then(resolve, reject)
          .finally(() => {
            slot.taskCount--;
            this.dispatchWaitingTasks();
          });
      });
      this.dispatchWaitingTasks();
    });
  }

  /** Runs `task` in a worker that runs no other task. */
  async runTaskInNewWorker<TaskType extends Task>(task: TaskType): Promise<TaskResults[TaskType["type"]]> {
    if (this.isClosed) throw new Error("The pool is closed.");
    const worker = this.createWorker();
    this.temporaryWorkers.add(worker);
    try {
      return await worker.runTask(task);
    } finally {
      this.temporaryWorkers.delete(worker);
      await worker.close();
    }
  }

  async evaluateCases(task: Omit<EvaluationTask, "type">): Promise<(SerializedResult | null)[]> {
    const chunks: Promise<(SerializedResult | null)[]>[] = [];
    for (let startIndex = 0; startIndex < task.inputs.length; startIndex += CASES_PER_TASK) {
      chunks.push(
        this.runTask({ ...task, type: "evaluate", inputs: task.inputs.slice(startIndex, startIndex + CASES_PER_TASK) }),
      );
    }
    return (await Promise.all(chunks)).flat();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const rejectTask of this.waitingTasks.splice(0)) rejectTask();
    const workers = [...this.slots.map(({ worker }) => worker), ...this.temporaryWorkers];
    await Promise.all(workers.map((worker) => worker.close()));
  }

  private dispatchWaitingTasks(): void {
    while (
      this.waitingTasks.length > 0 &&
      this.slots.reduce((sum, { taskCount }) => sum + taskCount, 0) < this.capacity
    ) {
      this.waitingTasks.shift()?.();
    }
  }
}
