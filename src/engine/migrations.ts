/** Migrates data that earlier releases stored to the current formats. */
import type { Json } from "../core/json.ts";
import { getBatchRange, ROUND_SIZE } from "./batch-ranges.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { getShardBatchIndex, type Shard, SINGLE_SHARD } from "./shard.ts";
import type { SearchStats } from "./stats.ts";
import type { SerializedFailure } from "./workers/tasks.ts";

export const CHECKPOINT_FORMAT_V1 = "quarrel.checkpoint/v1";
const V1_LAST_STAGE = { index: 256, firstCase: 55_296 };
const V1_UNGUIDED_BATCH_COUNT = 256;

interface CheckpointV1 extends Pick<Checkpoint, "seed" | "runs" | "timeMs" | "searchSeconds"> {
  readonly suites: readonly { readonly merged: number; readonly tally: SearchStats }[];
  readonly leads: readonly {
    readonly suite: string;
    readonly seconds: number;
    readonly example: {
      readonly subject: string;
      readonly input: Json;
      readonly origin?: Json;
      readonly examination: Omit<SerializedFailure, "evidence"> & { readonly cause: string };
    };
  }[];
  readonly found: Checkpoint["discoverySeconds"];
}

/**
 * Converts a version 1 batch `position` to the last current position that skips no remaining case. Version 1 had no
 * batch larger than `ROUND_SIZE`.
 */
function migrateBatchPosition(position: number, shard: Shard): number {
  const getRange = (other: number) => getBatchRange(getShardBatchIndex(other, shard, V1_UNGUIDED_BATCH_COUNT));
  const { index, firstCase } = V1_LAST_STAGE;
  const nextCase = firstCase + (getShardBatchIndex(position, shard, V1_UNGUIDED_BATCH_COUNT) - index) * ROUND_SIZE;
  let migrated = position;
  while (getRange(migrated).size > ROUND_SIZE && getRange(migrated).firstCase > nextCase) migrated--;
  return migrated;
}

/** The evidence of a pending failure is approximate, which is harmless: triage executes its case again. */
export function migrateCheckpoint(value: Json, shard = SINGLE_SHARD): Checkpoint {
  const { suites, leads, found, ...limits } = value as unknown as CheckpointV1;
  return {
    ...limits,
    suites: suites.map(({ merged, tally }) => ({
      mergedCount: limits.runs === undefined ? merged : migrateBatchPosition(merged, shard),
      stats: tally,
      unguidedBatchCount: V1_UNGUIDED_BATCH_COUNT,
    })),
    pendingFailures: leads.map(({ suite, seconds, example: { subject, input, origin, examination } }) => {
      const { cause, ...result } = examination;
      const evidence = { operation: "", kind: result.kind, cause };
      return {
        suite,
        seconds,
        counterexample: { subject, input, origin, result: { ...result, evidence }, needsReproduction: true },
      };
    }),
    discoverySeconds: found,
  };
}
