/** The coordinator's handle to one worker process: its messages and its heartbeat. */
import type { Readable } from "node:stream";
import { HEARTBEAT_FD, type HeartbeatMessage, parseHeartbeat } from "../../process/heartbeat.ts";
import { ManagedProcess } from "../../process/managed-process.ts";
import { createTemporaryDirectory, releaseTemporaryDirectory } from "../../process/registry.ts";
import type { ChildMessage, ParentMessage } from "./child.ts";

/** The allowance for machine load, added to the heartbeat timeout that a worker announced. */
const GRACE_MS = 1500;
const STARTUP_TIMEOUT_MS = 60_000;
const WATCH_INTERVAL_MS = 250;
/** The time that a worker has to exit. An idle worker first closes its subjects; a busy one only handles SIGTERM. */
const SHUTDOWN_TIMEOUT_MS = { idle: 3000, busy: 250 };
/**
 * The delay before the reaper starts. A short command needs none, because a responsive worker exits when its
 * coordinator does.
 */
const REAPER_DELAY_MS = 500;
/** The Node flags of a sandboxed worker. `--allow-addons` is required by the loader's native addons. */
const SANDBOX_FLAGS = ["--permission", "--allow-fs-read=*", "--allow-addons", "--disable-warning=SecurityWarning"];

export interface LaunchOptions {
  /** A script that calls `serveAsWorker`. */
  readonly script: string;
  readonly initData: unknown;
  /** The memory limit, in megabytes, above which a subject is reported as out of memory. */
  readonly memoryMb: number;
  /** Denies child processes, the network, and file writes outside the worker's temporary directory. */
  readonly isSandboxed?: boolean;
}

export interface ExitInfo {
  /** The last heartbeat, which identifies the call if calls are traced. */
  readonly lastHeartbeat: HeartbeatMessage;
  /** True if the process was killed after a heartbeat timeout. */
  readonly wasUnresponsive: boolean;
  readonly exitStatus: string;
  readonly stderr: string;
}

export class WorkerProcess {
  /** Rejects with a `UsageError` if the process could not be spawned. */
  readonly exited: Promise<ExitInfo>;
  private readonly process: ManagedProcess;
  private readonly tempDirectory = createTemporaryDirectory(REAPER_DELAY_MS);
  private lastHeartbeat: HeartbeatMessage = { timeoutMs: STARTUP_TIMEOUT_MS, callId: "" };
  /**
   * The time is counted in timer ticks, so that a pause of the coordinator does not count toward the worker's timeout.
   */
  private ticksSinceHeartbeat = 0;

  constructor({ script, initData, memoryMb, isSandboxed }: LaunchOptions, onMessage: (message: ChildMessage) => void) {
    // The young generation is large, because all cases of a batch remain reachable until the batch is evaluated.
    const execArgv = [`--max-old-space-size=${memoryMb}`, "--max-semi-space-size=32"];
    if (isSandboxed) execArgv.push(...SANDBOX_FLAGS, `--allow-fs-write=${this.tempDirectory}`);
    this.process = new ManagedProcess(
      { name: "A worker", file: process.execPath, args: [...execArgv, script], cwd: process.cwd() },
      this.tempDirectory,
      { stdio: ["ignore", "ignore", "pipe", "ipc", "pipe"], serialization: "advanced" },
    );
    this.process.child.on("message", (message: ChildMessage | null) => {
      if (message?.quarrel) onMessage(message);
    });
    this.readHeartbeats();
    this.exited = this.monitorProcess();
    this.sendMessage({ type: "start", initData, tempDirectory: this.tempDirectory, memoryMb });
  }

  sendMessage(message: ParentMessage): void {
    this.process.child.send(message);
  }

  /** Terminates the process. If `isIdle`, its subjects are closed first. */
  async stopProcess(isIdle: boolean): Promise<void> {
    if (isIdle) this.sendMessage({ type: "close" });
    else this.process.requestExit();
    await Promise.allSettled([this.process.waitForExit(SHUTDOWN_TIMEOUT_MS[isIdle ? "idle" : "busy"]), this.exited]);
  }

  private readHeartbeats(): void {
    let partialLine = "";
    (this.process.child.stdio[HEARTBEAT_FD] as Readable).setEncoding("utf8").on("data", (text: string) => {
      const lines = (partialLine + text).split("\n");
      partialLine = lines.pop() as string;
      if (lines.length > 0) this.lastHeartbeat = parseHeartbeat(lines[lines.length - 1]);
      this.ticksSinceHeartbeat = 0;
    });
  }

  private async monitorProcess(): Promise<ExitInfo> {
    let wasUnresponsive = false;
    const monitorTimer = setInterval(() => {
      if (++this.ticksSinceHeartbeat * WATCH_INTERVAL_MS <= this.lastHeartbeat.timeoutMs + GRACE_MS) return;
      wasUnresponsive = true;
      this.process.kill();
    }, WATCH_INTERVAL_MS);
    try {
      const { status } = await this.process.exited;
      const exitStatus = this.process.child.signalCode ?? `exit status ${status}`;
      return { lastHeartbeat: this.lastHeartbeat, wasUnresponsive, exitStatus, stderr: this.process.getStderr() };
    } finally {
      clearInterval(monitorTimer);
      releaseTemporaryDirectory(this.tempDirectory);
    }
  }
}
