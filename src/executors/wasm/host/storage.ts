/** The contract's storage entries, with their time to live (TTL) and a log for rolling back an invocation. */
import type { Value } from "./values.ts";

/** The values of the host's `StorageType`. */
export const STORAGE_TYPES = { temporary: 0, persistent: 1, instance: 2 } as const;

/**
 * The interval at which empty slots are pruned. Lookups create them, and they accumulate if keys contain amounts or
 * ledger numbers.
 */
const PRUNE_INTERVAL = 1024;

export interface StorageKey {
  readonly storageType: number;
  readonly key: Value;
}

export interface StorageEntry {
  readonly value: Value;
  /**
   * The last ledger on which a temporary entry exists. It is infinite for other entries, because a transaction
   * restores them when they are archived.
   */
  readonly liveUntil: number;
}

/** A trie of the leaves of storage keys. A lookup builds no string, which is several times faster than serializing. */
class Slot {
  entry: StorageEntry | undefined;
  private children: Map<unknown, Slot> | undefined;

  getChild(segment: unknown): Slot {
    this.children ??= new Map();
    return this.children.getOrInsertComputed(segment, createSlot);
  }

  /** Removes the subtrees that contain no entry. Returns true if this slot's subtree contains none. */
  pruneSlots(): boolean {
    for (const [segment, child] of this.children ?? []) if (child.pruneSlots()) this.children?.delete(segment);
    return this.entry === undefined && !this.children?.size;
  }
}

function createSlot(): Slot {
  return new Slot();
}

function findSlot(parent: Slot, { type, content }: Value): Slot {
  let slot = parent.getChild(type);
  if (type !== "vec" && type !== "map") return slot.getChild(content);
  slot = slot.getChild(content.length);
  if (type === "vec") for (const item of content) slot = findSlot(slot, item);
  else for (const [key, item] of content) slot = findSlot(findSlot(slot, key), item);
  return slot;
}

export interface StorageRead {
  readonly storageKey: StorageKey;
  readonly slot: Slot;
  readonly entry: StorageEntry | undefined;
}

/** Returns true if the entry of `read` has not changed since. `resetToSavepoint` invalidates every earlier `read`. */
export function isReadCurrent(read: StorageRead): boolean {
  return read.slot.entry === read.entry;
}

export class Storage {
  private readLog: StorageRead[] | undefined;
  private resetCount = 0;
  private readonly root = new Slot();
  private readonly undoLog: { slot: Slot; entry: StorageEntry | undefined }[] = [];

  /** Returns undefined for an entry that is absent, or that expired before `ledgerSequence`. */
  getEntry(storageKey: StorageKey, ledgerSequence: number): StorageEntry | undefined {
    const slot = this.getSlot(storageKey);
    const { entry } = slot;
    this.readLog?.push({ storageKey, slot, entry });
    return entry !== undefined && entry.liveUntil >= ledgerSequence ? entry : undefined;
  }

  /** Sets the entry of `storageKey`, or deletes it if `entry` is undefined. */
  setEntry(storageKey: StorageKey, entry: StorageEntry | undefined): void {
    const slot = this.getSlot(storageKey);
    this.undoLog.push({ slot, entry: slot.entry });
    slot.entry = entry;
  }

  /** Returns the result of `action`, and the reads that it made. */
  traceReads<Result>(action: () => Result): { result: Result; reads: StorageRead[] } {
    const reads: StorageRead[] = [];
    this.readLog = reads;
    try {
      return { result: action(), reads };
    } finally {
      this.readLog = undefined;
    }
  }

  createSavepoint(): number {
    return this.undoLog.length;
  }

  /**
   * Rolls back to `savepoint`. Each log record is removed only after it is applied, so an interrupted rollback can be
   * repeated.
   */
  rollBackWrites(savepoint: number): void {
    while (this.undoLog.length > savepoint) {
      const { slot, entry } = this.undoLog[this.undoLog.length - 1];
      slot.entry = entry;
      this.undoLog.pop();
    }
  }

  /** Rolls back to `savepoint`. No earlier savepoint may be used afterwards. */
  resetToSavepoint(savepoint: number): void {
    this.rollBackWrites(savepoint);
    if (++this.resetCount % PRUNE_INTERVAL === 0) this.root.pruneSlots();
  }

  private getSlot({ storageType, key }: StorageKey): Slot {
    return findSlot(this.root.getChild(storageType), key);
  }
}
