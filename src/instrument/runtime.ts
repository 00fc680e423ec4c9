/** The functions that instrumented code calls, and the counters that it increments. */
import { redactSecrets } from "../core/secrets.ts";
import type { Comparison, Constant, RecordedComparisons } from "../core/tracer.ts";

/** The capacity of the counter arrays. It can be large, because the OS allocates only the pages that are used. */
export const BLOCKS_MAX = 2 ** 20;
/** Limits the distinct comparisons of one site in one call. Without it, a loop would dominate the records. */
const RECORDS_PER_SITE_MAX = 12;
const STRING_LENGTH_MAX = 256;
const KEYS_MAX = 64;
/** This many comparisons before and after the entry of the focus block count as near it. */
const NEAR_COUNT = { before: 3, after: 2, max: 64 };

/** An expression that tests a value: a comparison, a `switch`, a table lookup or a call such as `startsWith`. */
export interface ComparisonSite {
  /** The `Block.branchIndex` of the condition that contains the site, or -1. */
  readonly branchIndex: number;
  /** The literals that the operand is tested against. Absent if both operands are recorded. */
  readonly literals?: readonly Constant[];
}

interface Recording {
  readonly focusIndex: number | undefined;
  readonly focusBranchIndex: number | undefined;
  readonly leftOperands: Map<number, unknown>;
  readonly comparisonsBySite: Map<number, Comparison[]>;
  readonly recent: Comparison[];
  readonly near: Set<Comparison>;
  pendingNearCount: number;
}

function isScalar(value: unknown): value is number | string {
  return typeof value === "string" ? value.length <= STRING_LENGTH_MAX : Number.isFinite(value);
}

/**
 * Returns true if `constant` contains no secret. A subject may compare its input with a secret, which must not enter a
 * case.
 */
function isPublicConstant(constant: Constant): boolean {
  return typeof constant !== "string" || redactSecrets(constant) === constant;
}

/** Returns the values that a test against `operand` accepts, such as the keys of a table. */
function toConstants(operand: unknown): Constant[] {
  if (typeof operand !== "object" || operand === null) return isScalar(operand) ? [operand] : [];
  if (operand instanceof RegExp) return [{ pattern: operand.source, flags: operand.flags }];
  if (Array.isArray(operand)) return operand.slice(0, KEYS_MAX).filter(isScalar);
  if (operand instanceof Set || operand instanceof Map) return [...operand.keys().take(KEYS_MAX)].filter(isScalar);
  return ArrayBuffer.isView(operand) ? [] : Object.keys(operand).slice(0, KEYS_MAX);
}

/** The methods are arrow functions because instrumented code calls them as global functions. */
export class InstrumentationRuntime {
  readonly hitCounts = new Int32Array(BLOCKS_MAX);
  readonly sites: ComparisonSite[] = [];
  private readonly enteredIndexes = new Int32Array(BLOCKS_MAX);
  private enteredCount = 0;
  private recording: Recording | undefined;

  /** Called when the hit count of the block changes from 0 to 1. */
  readonly enterBlock = (blockIndex: number): void => {
    const { recording } = this;
    if (recording === undefined || blockIndex !== recording.focusIndex)
      this.enteredIndexes[this.enteredCount++] = blockIndex;
    else {
      // Reset the count to 0, so that `enterBlock` is called on every entry of the focus block.
      this.hitCounts[blockIndex] = 0;
      this.wasFocusEntered = true;
      if (recording.near.size >= NEAR_COUNT.max) return;
      for (const comparison of recording.recent) recording.near.add(comparison);
      recording.pendingNearCount = NEAR_COUNT.after;
    }
  };
  wasFocusEntered = false;

  /** Counts `outcome` in the block `firstIndex` if it is true, and otherwise in the next block. */
  readonly countOutcome = (firstIndex: number, outcome: boolean): boolean => {
    const blockIndex = outcome ? firstIndex : firstIndex + 1;
    if (this.hitCounts[blockIndex]++ === 0) this.enterBlock(blockIndex);
    return outcome;
  };

  readonly recordLeft = (siteIndex: number, operand: unknown): unknown => {
    if (this.recording !== undefined) this.recording.leftOperands.set(siteIndex, operand);
    return operand;
  };

  /** Records the right operand, or the only one of a site with literals. */
  readonly recordRight = (siteIndex: number, operand: unknown): unknown => {
    if (this.recording !== undefined) this.addComparison(this.recording, siteIndex, operand);
    return operand;
  };

  drainHits(onHits: (blockIndexes: Int32Array, hitCounts: Int32Array) => void): void {
    const { hitCounts } = this;
    const blockIndexes = this.enteredIndexes.subarray(0, this.enteredCount);
    onHits(blockIndexes, hitCounts);
    for (let index = 0; index < blockIndexes.length; index++) hitCounts[blockIndexes[index]] = 0;
    this.enteredCount = 0;
  }

  startRecording(focusIndex: number | undefined, focusBranchIndex: number | undefined): () => RecordedComparisons {
    const recording: Recording = {
      focusIndex,
      focusBranchIndex,
      leftOperands: new Map(),
      comparisonsBySite: new Map(),
      recent: [],
      near: new Set(),
      pendingNearCount: 0,
    };
    this.recording = recording;
    this.wasFocusEntered = false;
    return () => {
      this.recording = undefined;
      const all = [...recording.comparisonsBySite.values()].flat();
      return { all, near: [...recording.near], wasFocusEntered: this.wasFocusEntered };
    };
  }

  private addComparison(recording: Recording, siteIndex: number, right: unknown): void {
    const { literals, branchIndex } = this.sites[siteIndex];
    const siteComparisons = recording.comparisonsBySite.getOrInsertComputed(siteIndex, () => []);
    const left = literals ? undefined : recording.leftOperands.get(siteIndex);
    const isLeftActual = !literals && isScalar(left);
    const operand = isLeftActual ? left : right;
    const actual = isScalar(operand) && isPublicConstant(operand) ? operand : undefined;
    const other = isLeftActual ? right : left;
    let comparison = siteComparisons.find(
      (existing) => existing.actual === actual && (!isScalar(other) || existing.expected[0] === other),
    );
    if (!comparison) {
      if (siteComparisons.length >= RECORDS_PER_SITE_MAX) return;
      // If both operands are objects, only a regular expression provides an expected value.
      const hasObjects = actual === undefined && typeof right === "object";
      const expected =
        literals ?? toConstants(hasObjects ? right instanceof RegExp && right : other).filter(isPublicConstant);
      if (expected.length === 0) return;
      comparison = { actual, expected };
      siteComparisons.push(comparison);
    }
    if (branchIndex === recording.focusBranchIndex || recording.pendingNearCount-- > 0) recording.near.add(comparison);
    if (recording.recent.push(comparison) > NEAR_COUNT.before) recording.recent.shift();
  }
}
