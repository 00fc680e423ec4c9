/**
 * Grants one process at a time exclusive access to a stateful service. The requests of the search and of triage would
 * otherwise interleave, and affect each other's responses.
 */
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as delay } from "node:timers/promises";
import { computeDigest } from "../core/digest.ts";

const LEASE_MS = 300;
/** The lease is retained for this long after a batch, because triage sends one case per batch. */
const IDLE_MS = 30;
const POLL_MS = 2;
const SQLITE_BUSY = 5;

export class ServiceLease implements Disposable {
  /** An empty SQLite database that is used only for its file lock, which the OS releases if the process exits. */
  private readonly database: DatabaseSync;
  private expiresAtMs = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(origin: string) {
    this.database = new DatabaseSync(join(tmpdir(), `quarrel-${computeDigest([userInfo().uid, origin], 16)}.lock`));
    this.database.exec("PRAGMA busy_timeout = 0");
  }

  get isExpired(): boolean {
    return performance.now() > this.expiresAtMs;
  }

  /**
   * Acquires the lease, or returns false once `shouldStop` returns true. An expired lease is first released to other
   * processes.
   */
  async acquireLease(shouldStop: () => boolean): Promise<boolean> {
    clearTimeout(this.idleTimer);
    if (this.database.isTransaction) {
      if (!this.isExpired) return true;
      this.releaseLease();
      await delay(2 * POLL_MS);
    }
    while (!this.tryAcquireLock()) {
      if (shouldStop()) return false;
      await delay(POLL_MS);
    }
    this.expiresAtMs = performance.now() + LEASE_MS;
    return true;
  }

  releaseLeaseWhenIdle(): void {
    this.idleTimer = setTimeout(() => this.releaseLease(), IDLE_MS).unref();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.idleTimer);
    this.database[Symbol.dispose]();
  }

  private releaseLease(): void {
    if (this.database.isTransaction) this.database.exec("ROLLBACK");
  }

  private tryAcquireLock(): boolean {
    try {
      this.database.exec("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      if (Object(error).errcode === SQLITE_BUSY) return false;
      throw error;
    }
  }
}
