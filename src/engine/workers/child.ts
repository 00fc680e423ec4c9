/** The main loop of a worker process. */
import { rmSync } from "node:fs";
import { getErrorMessage, UsageError } from "../../core/errors.ts";
import { redactSecrets } from "../../core/secrets.ts";
import type { Attempt } from "../../process/attempt.ts";
import { HEARTBEAT_INTERVAL_MS, Heartbeat } from "../../process/heartbeat.ts";
import { exitOutOfMemory, isMemoryExhausted, setMemoryLimit } from "../../process/memory.ts";
import type { Target } from "../target.ts";
import { InProcessWorker } from "./in-process-worker.ts";
import type { Task } from "./tasks.ts";

export type ParentMessage =
  | { readonly type: "start"; readonly initData: unknown; readonly tempDirectory: string; readonly memoryMb: number }
  | { readonly type: "task"; readonly task: Task; readonly attempt: Attempt }
  | { readonly type: "close" };

/** The `quarrel` key identifies the engine's messages, because a subject can send messages too. */
export type ChildMessage =
  | { readonly quarrel: "result"; readonly result: unknown }
  | { readonly quarrel: "usage" | "fault"; readonly message: string };

/** `loadTarget` rebuilds a target from the initialization data that the coordinator sends. */
export function serveAsWorker<InitData>(loadTarget: (initData: InitData, suite: string) => Promise<Target>): void {
  serveTasks<InitData>((initData, heartbeat) => new InProcessWorker((suite) => loadTarget(initData, suite), heartbeat));
}

/** Executes the tasks that a worker process receives, and completes them in order. */
export interface TaskHandler {
  runTask(task: never, attempt: Attempt): Promise<unknown>;
  close(): Promise<void>;
}

export function serveTasks<InitData>(
  createTaskHandler: (initData: InitData, heartbeat: Heartbeat) => TaskHandler,
): void {
  // These functions are saved at load time, because a subject can overwrite both, and the executor replaces
  // `process.exit`.
  const exitProcess = process.exit.bind(process);
  const sendMessage = process.send?.bind(process) as (message: ChildMessage, onSent?: () => void) => void;
  const heartbeat = new Heartbeat();
  let taskHandler: TaskHandler;

  setInterval(() => heartbeat.sendHeartbeat(), HEARTBEAT_INTERVAL_MS);
  process.on("SIGTERM", () => exitProcess(0));
  process.on("disconnect", () => exitProcess(0));
  process.on("message", (message: ParentMessage) => {
    if (message.type === "start") {
      setMemoryLimit(message.memoryMb);
      taskHandler = createTaskHandler(message.initData as InitData, heartbeat);
      // The coordinator also removes the directory, unless the coordinator itself was killed.
      process.on("exit", () => rmSync(message.tempDirectory, { recursive: true, force: true }));
    } else if (message.type === "close") {
      taskHandler.close().finally(() => exitProcess(0));
    } else {
      taskHandler.runTask(message.task as never, message.attempt).then(
        (result) => sendMessage({ quarrel: "result", result }, () => isMemoryExhausted() && exitOutOfMemory()),
        (error) =>
          sendMessage(
            error instanceof UsageError
              ? { quarrel: "usage", message: getErrorMessage(error) }
              : { quarrel: "fault", message: redactSecrets(error?.stack ?? getErrorMessage(error)) },
          ),
      );
    }
  });
}
