/** The two search algorithms used by most passes: adaptive chunking and bisection. */
import type { Json } from "../../core/json.ts";
import type { CandidateSearch } from "../cursor.ts";

/** Up to this many items are cheap to try individually, and may be the fields of a tuple. */
export const SMALL_COUNT = 8;

/** `applyChangeInChunks` starts skipping items after this many consecutive rejections. */
const REJECTION_STREAK_MAX = 16;

/** Yields the candidate for `integer` and returns whether it was accepted. */
export type TryInteger = (integer: bigint) => CandidateSearch<boolean>;

export interface Range {
  /** Returns the current item count. It is called on every iteration, so `tryChange` may remove items. */
  getCount(): number;
  /**
   * Yields the candidate with the items in [`from`, `to`) changed. Returns undefined if the change would have no
   * effect.
   */
  tryChange(from: number, to: number): CandidateSearch<boolean> | undefined;
}

/**
 * Applies a change to as many items as possible. The chunk size starts at the item count, halves after a rejection and
 * doubles after an acceptance. The stride through required items grows, so the cost is about log n evaluations both
 * when few items are required and when all are. Returns whether any chunk was accepted.
 */
export function* applyChangeInChunks({ getCount, tryChange }: Range): CandidateSearch<boolean> {
  let chunkSize = getCount();
  let rejectionStreak = 0;
  let isAnyAccepted = false;
  /** Returns true if the change was accepted or had no effect. */
  function* tryChunk(from: number, to: number): CandidateSearch<boolean> {
    const attempt = tryChange(from, to);
    if (attempt && !(yield* attempt)) return false;
    isAnyAccepted ||= attempt !== undefined;
    return true;
  }
  for (let from = 0; from < getCount();) {
    const previousCount = getCount();
    chunkSize = Math.min(chunkSize, previousCount - from);
    if (yield* tryChunk(from, from + chunkSize)) {
      if (getCount() === previousCount) from += chunkSize;
      chunkSize *= 2;
      rejectionStreak = 0;
    } else if (chunkSize > 1) {
      chunkSize >>= 1;
    } else {
      const stride = rejectionStreak < REJECTION_STREAK_MAX ? 1 : rejectionStreak;
      // The rejected item may be the only required one, or the last of a long run of required items.
      const shouldTryRemainder = stride > 1 || (rejectionStreak === 0 && isAnyAccepted);
      from += stride;
      rejectionStreak += stride;
      if (shouldTryRemainder && previousCount - from > 2 && (yield* tryChunk(from, previousCount))) break;
    }
  }
  return isAnyAccepted;
}

/** Returns the minimum accepted integer in (`rejected`, `accepted`]. */
export function* bisectRange(rejected: bigint, accepted: bigint, tryInteger: TryInteger): CandidateSearch<bigint> {
  let [low, high] = [rejected, accepted];
  while (high - low > 1n) {
    const middle = (low + high) >> 1n;
    if (yield* tryInteger(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/**
 * Like `bisectRange`, but returns after one evaluation if `accepted` - 1 is rejected, as it is in every later round.
 */
export function* searchRangeDownward(
  rejected: bigint,
  accepted: bigint,
  tryInteger: TryInteger,
): CandidateSearch<bigint> {
  return accepted - 1n > rejected && (yield* tryInteger(accepted - 1n))
    ? yield* bisectRange(rejected, accepted - 1n, tryInteger)
    : accepted;
}

export function* tryCandidate(candidate: Json): CandidateSearch<boolean> {
  return yield candidate;
}
