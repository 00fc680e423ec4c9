/**
 * Heartbeats from a worker to its coordinator. Each contains the timeout for the next heartbeat and, with call tracing,
 * the id of the next call. Writes are synchronous, so the last heartbeat is readable even if the process then aborts.
 */
import { writeSync } from "node:fs";

/** The index of the heartbeat pipe in the worker's `stdio`. */
export const HEARTBEAT_FD = 4;
export const HEARTBEAT_INTERVAL_MS = 200;
/** The heartbeat timeout during loading and, with call tracing, in a generator or an oracle. */
export const ENGINE_CODE_TIMEOUT_MS = 120_000;

export interface HeartbeatMessage {
  readonly timeoutMs: number;
  /** The id of the current call, or "" if no subject code is running. */
  readonly callId: string;
}

export function parseHeartbeat(line: string): HeartbeatMessage {
  const [timeoutMs, callId] = line.split(" ");
  return { timeoutMs: Number(timeoutMs), callId };
}

export class Heartbeat {
  private callId = "";
  private timeoutMs = 0;
  private lastWriteMs = 0;
  /** The heartbeat timeout outside subject code. */
  private idleTimeoutMs = 0;

  /**
   * Writes a heartbeat only if the last one is old or had a timeout below `timeoutMs`, so it is fast enough for every
   * call.
   */
  sendHeartbeat(timeoutMs = 0): void {
    if (timeoutMs > this.timeoutMs || performance.now() - this.lastWriteMs > HEARTBEAT_INTERVAL_MS)
      this.writeMessage(timeoutMs);
  }

  enterCall(callId: string, timeoutMs: number): void {
    this.callId = callId;
    this.writeMessage(timeoutMs);
  }

  /** Clears the current call and sets `idleTimeoutMs`. Returns its previous value. */
  leaveCall(idleTimeoutMs = this.idleTimeoutMs): number {
    const previousTimeoutMs = this.idleTimeoutMs;
    if (this.callId === "" && idleTimeoutMs === previousTimeoutMs) return previousTimeoutMs;
    this.callId = "";
    this.idleTimeoutMs = idleTimeoutMs;
    this.writeMessage(0);
    return previousTimeoutMs;
  }

  private writeMessage(timeoutMs: number): void {
    this.timeoutMs = this.callId === "" ? Math.max(timeoutMs, this.idleTimeoutMs) : timeoutMs;
    this.lastWriteMs = performance.now();
    writeSync(HEARTBEAT_FD, `${Math.ceil(this.timeoutMs)} ${this.callId}\n`);
  }
}
