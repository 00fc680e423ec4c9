/** Executes tasks in the current process. */
import { setImmediate as nextTurn } from "node:timers/promises";
import type { SubjectExecutor } from "../../executors/subject-executor.ts";
import { type Attempt, FIRST_ATTEMPT } from "../../process/attempt.ts";
import { ENGINE_CODE_TIMEOUT_MS, type Heartbeat } from "../../process/heartbeat.ts";
import { isMemoryExhausted } from "../../process/memory.ts";
import { BatchRunner } from "../batch-runner.ts";
import { runCoverageTask } from "../coverage.ts";
import { Harness } from "../harness.ts";
import type { Target } from "../target.ts";
import { getClassifier } from "../triage/classifier.ts";
import { runSubjectTask } from "../triage/run-task.ts";
import type { BatchResult, Task, TaskResults, Worker } from "./tasks.ts";

/**
 * Runs tasks one at a time. Workers that call the same functions share a queue, so that their calls do not interleave.
 */
export class TaskQueue {
  private lastTask: Promise<unknown> = Promise.resolve();

  enqueueTask<Result>(runTask: () => Promise<Result>): Promise<Result> {
    const result = this.lastTask.then(runTask);
    this.lastTask = result.catch(() => undefined);
    return result;
  }
}

export class InProcessWorker implements Worker {
  private readonly suites = new Map<string, { harness: Harness; batchRunner: BatchRunner }>();
  private readonly queue: TaskQueue;
  private readonly loadTarget: (suite: string) => Target | Promise<Target>;
  private readonly heartbeat?: Heartbeat;

  constructor(loadTarget: (suite: string) => Target | Promise<Target>, heartbeat?: Heartbeat, queue = new TaskQueue()) {
    this.queue = queue;
    this.loadTarget = loadTarget;
    this.heartbeat = heartbeat;
  }

  runTask<TaskType extends Task>(task: TaskType, attempt = FIRST_ATTEMPT): Promise<TaskResults[TaskType["type"]]> {
    // One event loop iteration delivers pending signals, and attributes a subject's asynchronous error to this task.
    const result = this.queue.enqueueTask(() => this.dispatchTask(task, attempt).finally(nextTurn));
    return result as Promise<TaskResults[TaskType["type"]]>;
  }

  async close(): Promise<void> {
    await Promise.all([...this.suites.values()].map(({ harness }) => harness.close()));
  }

  protected async dispatchTask(task: Task, attempt: Attempt): Promise<TaskResults[Task["type"]]> {
    const { harness, batchRunner } = await this.getSuiteContext(task.suite);
    const names = getTaskSubjects(task, harness.target);
    if (!harness.hasLoadedSubjects(names)) this.heartbeat?.leaveCall(ENGINE_CODE_TIMEOUT_MS);
    const executors = await harness.loadExecutors(names);
    this.heartbeat?.leaveCall(attempt.shouldTraceCalls ? ENGINE_CODE_TIMEOUT_MS : 0);
    harness.startTask();
    switch (task.type) {
      case "load":
        return executors.map(({ subject }) => subject.versions ?? {});
      case "batch":
        return this.addLeakSuspects(await batchRunner.runBatch(task, executors, attempt), harness, executors, attempt);
      case "coverage":
        return runCoverageTask(harness, executors[0], task, attempt);
      default:
        return runSubjectTask(getClassifier(harness, executors[0]), task, attempt);
    }
  }

  private async addLeakSuspects(
    result: BatchResult,
    harness: Harness,
    executors: readonly SubjectExecutor[],
    attempt: Attempt,
  ): Promise<BatchResult> {
    if (!attempt.followsMemoryExhaustion && !(this.heartbeat && isMemoryExhausted())) return result;
    const { createLeakSuspect } = await import("../triage/memory-leak.ts");
    const suspects = executors
      .filter(({ subject }) => "run" in subject)
      .map((executor) => createLeakSuspect(getClassifier(harness, executor)));
    return { ...result, counterexamples: [...result.counterexamples, ...suspects] };
  }

  protected async getSuiteContext(suite: string): Promise<{ harness: Harness; batchRunner: BatchRunner }> {
    const cachedContext = this.suites.get(suite);
    if (cachedContext) return cachedContext;
    this.heartbeat?.leaveCall(ENGINE_CODE_TIMEOUT_MS);
    const harness = new Harness(await this.loadTarget(suite), this.heartbeat);
    const suiteContext = { harness, batchRunner: new BatchRunner(harness) };
    this.suites.set(suite, suiteContext);
    return suiteContext;
  }
}

function getTaskSubjects(task: Task, target: Target): readonly string[] {
  if (task.type === "batch") return target.subjects.map(({ name }) => name);
  if (task.type === "load") return task.subjects;
  return [task.type === "shrink" ? task.counterexample.subject : task.subject];
}
