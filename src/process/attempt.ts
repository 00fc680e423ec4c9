import type { ExecutionFailure } from "../core/verdict.ts";

/** A call that crashed its process. The repeated task skips the recorded calls. */
export interface CrashRecord {
  readonly callId: string;
  readonly executionFailure: ExecutionFailure;
}

export interface Attempt {
  /**
   * True if each call is reported before it starts. That is slow, so it is enabled only after a process has crashed.
   */
  readonly shouldTraceCalls: boolean;
  readonly crashRecords: readonly CrashRecord[];
  /** True if the previous process ran out of memory, which may be the result of a leak in its earlier tasks. */
  readonly followsMemoryExhaustion?: boolean;
}

export const FIRST_ATTEMPT: Attempt = { shouldTraceCalls: false, crashRecords: [] };
