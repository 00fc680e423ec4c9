/** The sizes of the batches of a search, and their positions in its sequence of cases. */
import { GUIDED_BATCH_INTERVAL } from "./shard.ts";

/** A worker executes a larger batch in rounds of this many cases. */
export const ROUND_SIZE = 512;
/**
 * Batches start small, so that a short run samples many feature subsets, and grow to amortize the messaging overhead.
 * After two million cases they grow again, so that one coordinator can supply hundreds of workers.
 */
const STAGES = [
  { from: 0, size: 8 },
  { from: 8, size: 16 },
  { from: 20, size: 64 },
  { from: 48, size: 256 },
  { from: 256, size: ROUND_SIZE },
  ...[1, 2, 3, 4, 5, 6].map((doublings) => ({ from: 3072 + 1024 * doublings, size: ROUND_SIZE * 2 ** doublings })),
];

export function getBatchRange(index: number): { firstCase: number; size: number } {
  let firstCase = 0;
  for (const [stage, { from, size }] of STAGES.entries()) {
    const end = STAGES[stage + 1]?.from ?? Infinity;
    if (index < end) return { firstCase: firstCase + (index - from) * size, size };
    firstCase += (end - from) * size;
  }
  throw new RangeError(`No batch ${index}`);
}

/**
 * Returns the number of guided cases in the batches before `index`. They do not advance the boundary schedule, because
 * few of them are generated.
 */
export function countGuidedCasesBefore(index: number, firstGuidedIndex: number): number {
  return STAGES.reduce((cases, { from, size }, stage) => {
    const [first, end] = [Math.max(from, firstGuidedIndex), Math.min(STAGES[stage + 1]?.from ?? Infinity, index)];
    return (
      cases + size * Math.max(0, Math.ceil(end / GUIDED_BATCH_INTERVAL) - Math.ceil(first / GUIDED_BATCH_INTERVAL))
    );
  }, 0);
}
