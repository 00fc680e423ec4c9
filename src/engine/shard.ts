/** One of `count` partitions of a run. Every batch is assigned to exactly one shard. */

export interface Shard {
  /** The shard's number, from 1 to `count`. */
  readonly index: number;
  readonly count: number;
}

export const SINGLE_SHARD: Shard = { index: 1, count: 1 };
export const GUIDED_BATCH_INTERVAL = 3;

/**
 * Returns the index of the shard's batch at `position`. Batches are assigned round-robin up to `firstGuidedIndex`.
 * After that, each guided batch depends on the previous guided ones, so the first shard runs all of those and the other
 * shards divide the rest.
 */
export function getShardBatchIndex(position: number, { index, count }: Shard, firstGuidedIndex: number): number {
  const start = Math.ceil(firstGuidedIndex / GUIDED_BATCH_INTERVAL) * GUIDED_BATCH_INTERVAL;
  const roundRobinIndex = position * count + index - 1;
  if (roundRobinIndex < start || count === 1) return roundRobinIndex;
  const guidedPhaseOffset = position - Math.ceil((start - index + 1) / count);
  if (index === 1) return start + guidedPhaseOffset * GUIDED_BATCH_INTERVAL;
  const unguidedOffset = guidedPhaseOffset * (count - 1) + index - 2;
  return start + unguidedOffset + 1 + Math.floor(unguidedOffset / (GUIDED_BATCH_INTERVAL - 1));
}
