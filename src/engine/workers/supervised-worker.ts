/**
 * A worker in a child process that is restarted whenever it exits. Tasks are deterministic, so the interrupted task is
 * repeated with call tracing. The crash is attributed to the call in progress, which is skipped from then on.
 */
import { UsageError } from "../../core/errors.ts";
import type { ExecutionFailure } from "../../core/verdict.ts";
import { createTimeoutFailure } from "../../executors/timeout-policy.ts";
import type { CrashRecord } from "../../process/attempt.ts";
import { OUT_OF_MEMORY } from "../../process/memory.ts";
import type { ChildMessage } from "./child.ts";
import type { Task, TaskResults, Worker } from "./tasks.ts";
import { type ExitInfo, type LaunchOptions, WorkerProcess } from "./worker-process.ts";

/** A task is rejected after this many process exits that cannot be attributed to a call. */
const UNATTRIBUTED_EXITS_MAX = 3;
const ERROR_LINE = /^\s*(?:Uncaught )?(\w*Error)\b.*$/m;

interface PendingTask {
  readonly task: Task;
  readonly crashRecords: CrashRecord[];
  unattributedExitCount: number;
  /** True if a process ran out of memory before it completed the task. */
  followsMemoryExhaustion?: boolean;
  resolve(result: never): void;
  reject(error: Error): void;
}

function toExecutionFailure({ lastHeartbeat, wasUnresponsive, exitStatus, stderr }: ExitInfo): ExecutionFailure {
  if (wasUnresponsive) return createTimeoutFailure(lastHeartbeat.timeoutMs);
  if (/out of memory|invalid (?:array|table) (?:size|length)|invalid size error/i.test(stderr)) {
    return { status: "crash", error: { cause: OUT_OF_MEMORY, message: "it ran out of memory" } };
  }
  const [line, errorClass] = ERROR_LINE.exec(stderr) ?? [];
  if (line) return { status: "crash", error: { cause: `uncaught ${errorClass}`, message: `uncaught ${line.trim()}` } };
  return { status: "crash", error: { cause: exitStatus, message: `its process ended with ${exitStatus}` } };
}

export class SupervisedWorker implements Worker {
  private readonly pending: PendingTask[] = [];
  /** Suites in which a process has crashed. Their tasks trace calls from the first attempt. */
  private readonly crashedSuites = new Set<string>();
  private process: WorkerProcess | undefined;
  private spawnError: Error | undefined;
  private readonly launchOptions: LaunchOptions;

  constructor(launchOptions: LaunchOptions) {
    this.launchOptions = launchOptions;
    this.process = this.startProcess();
  }

  runTask<TaskType extends Task>(task: TaskType): Promise<TaskResults[TaskType["type"]]> {
    return new Promise((resolve, reject) => {
      if (this.spawnError) throw this.spawnError;
      if (!this.process) throw new Error("The worker is closed.");
      const pending = { task, crashRecords: [], unattributedExitCount: 0, resolve, reject };
      this.pending.push(pending);
      this.sendTask(pending);
    });
  }

  async close(): Promise<void> {
    const { process } = this;
    const cancelledTasks = this.pending.splice(0);
    this.process = undefined;
    for (const { reject } of cancelledTasks) reject(new Error("The worker was closed."));
    await process?.stopProcess(cancelledTasks.length === 0);
  }

  private startProcess(): WorkerProcess {
    const process = new WorkerProcess(this.launchOptions, (message) => this.handleMessage(message));
    process.exited
      .then((exitInfo) => this.process === process && this.restartProcess(exitInfo))
      .catch((error) => {
        this.spawnError = error;
        for (const { reject } of this.pending.splice(0)) reject(error);
      });
    return process;
  }

  private sendTask({ task, crashRecords, unattributedExitCount, followsMemoryExhaustion }: PendingTask): void {
    const shouldTraceCalls = unattributedExitCount > 0 || crashRecords.length > 0 || this.crashedSuites.has(task.suite);
    this.process?.sendMessage({
      type: "task",
      task,
      attempt: { shouldTraceCalls, crashRecords, followsMemoryExhaustion },
    });
  }

  private handleMessage(message: ChildMessage): void {
    const pending = this.pending.shift();
    if (message.quarrel === "result") pending?.resolve(message.result as never);
    else pending?.reject(message.quarrel === "usage" ? new UsageError(message.message) : new Error(message.message));
  }

  private restartProcess(exitInfo: ExitInfo): void {
    const [current] = this.pending;
    const executionFailure = toExecutionFailure(exitInfo);
    const isOutOfMemory = executionFailure.error.cause === OUT_OF_MEMORY;
    if (current && isOutOfMemory) current.followsMemoryExhaustion = true;
    // Without call tracing, an unresponsive or out-of-memory exit may be due to system load or a leak, so it does not
    // enable tracing for later tasks.
    if (current && (exitInfo.lastHeartbeat.callId !== "" || !(exitInfo.wasUnresponsive || isOutOfMemory)))
      this.crashedSuites.add(current.task.suite);
    if (current && exitInfo.lastHeartbeat.callId !== "") {
      current.crashRecords.push({ callId: exitInfo.lastHeartbeat.callId, executionFailure });
    } else if (current && (current.task.type === "load" || ++current.unattributedExitCount >= UNATTRIBUTED_EXITS_MAX)) {
      const action =
        current.task.type === "load" ? `load ${current.task.subjects.join(", ")}` : `run ${current.task.suite}`;
      this.pending
        .shift()
        ?.reject(new UsageError(`Cannot ${action}: outside any case, ${executionFailure.error.message}.`));
    }
    this.process = this.startProcess();
    for (const pending of this.pending) this.sendTask(pending);
  }
}
