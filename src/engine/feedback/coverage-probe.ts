/** Executes the instrumented copy of a subject, with the same isolation as the subject, and extracts its features. */
import type { Constant, RecordedComparisons, Tracer } from "../../core/tracer.ts";
import { type Call, type ExecutionOptions, SubjectExecutor } from "../../executors/subject-executor.ts";
import type { Heartbeat } from "../../process/heartbeat.ts";
import { getRank } from "../corpus/corpus.ts";
import type { MutationFocus } from "../mutators/mutator.ts";
import type { Feature } from "../workers/tasks.ts";
import { DISTANCE, findSourceDifference } from "./source-difference.ts";

/** The bucket of each hit count up to 128, as in AFL: 1, 2, 3, 4-7, 8-15, 16-31, 32-127, and more. */
const BUCKETS = Uint8Array.from({ length: 129 }, (_, hitCount) =>
  [1, 2, 3, 4, 8, 16, 32, 128].findLastIndex((minCount) => hitCount >= minCount),
);
/**
 * The feature slot of a block that is entered in a call that reaches no `throw`. It favors valid inputs, as in Zest.
 */
const ACCEPTED_SLOT = 8;
/**
 * The feature slot of a block in a call that reaches no `throw` and enters changed code, whose effect may depend on
 * that block.
 */
const CONTEXT_SLOT = 9;
const SLOTS_PER_BLOCK = 10;
/** The paths through the changed functions are divided into this many classes, each of which is a feature. */
const PATH_CLASS_COUNT = 256;
const DIVERGENCES_MAX = 16;
/** A case that enters one block more often than this is not retained, because most of its mutants would be slow too. */
const HIT_COUNT_MAX = 2 ** 15;

export interface SizedCall {
  readonly call: Call;
  readonly sizeClass: number;
}

/** A call that has the lowest rank so far in each of `slots`. */
interface TracedDiscovery {
  readonly callIndex: number;
  readonly slots: readonly number[];
  /** True if no earlier call had one of `slots`. */
  readonly hasNewSlot: boolean;
  readonly isRejected: boolean;
  blockIndexes: Int32Array;
}

export class CoverageProbe {
  readonly tracer: Tracer;
  /** The name of the subject or reference. */
  readonly side: string;
  changedConstants: readonly Constant[] = [];
  private distances: Uint8Array = new Uint8Array(0);
  /** For each feature, the lowest rank of a case that had it, or 0. Path classes come first. */
  private ranks = new Uint8Array(0);
  private throwFlags = new Uint8Array(0);
  private readonly blockIndexesById = new Map<number, number>();
  private readonly executor: SubjectExecutor;

  constructor(name: string, tracer: Tracer, timeoutMs: number | undefined, heartbeat: Heartbeat | undefined) {
    this.tracer = tracer;
    this.side = name;
    this.executor = new SubjectExecutor(`${name} traced`, { run: tracer.run }, timeoutMs, heartbeat);
    this.indexNewBlocks();
  }

  compareSources(others: readonly CoverageProbe[]): void {
    const otherBlocks = others.flatMap(({ tracer }) => tracer.blocks);
    const { distances, constants } = findSourceDifference(this.tracer.blocks, otherBlocks);
    this.distances = distances;
    this.changedConstants = constants;
  }

  resetFeatures(): void {
    this.ranks.fill(0);
  }

  private hasBlock(blockId: number): boolean {
    return this.blockIndexesById.has(blockId);
  }

  /** Calls `onHits` after each call that starts. */
  async traceCalls(
    calls: readonly Call[],
    executionOptions: ExecutionOptions,
    onHits: (callIndex: number, blockIndexes: Int32Array, hitCounts: Int32Array) => void = () => undefined,
  ): Promise<void> {
    if (calls.length === 0) return;
    this.executor.startTask();
    // Capturing stack traces would dominate the cost of a parser that rejects most inputs.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      await this.executor.executeBatch(calls, executionOptions, (callIndex) => {
        this.indexNewBlocks();
        this.tracer.drainHits((blockIndexes, hitCounts) => onHits(callIndex, blockIndexes, hitCounts));
      });
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  }

  /**
   * Returns, for each call, the features that no earlier call of the same or a lower rank had. A call with such
   * features is also traced on `other`, the opposite side, to find where the two paths diverge. Lazy initialization and
   * caches make some features depend on the worker's earlier calls; unless `isTimed` is true, the calls are repeated to
   * detect those.
   */
  async collectFeatures(
    calls: readonly SizedCall[],
    other: CoverageProbe | undefined,
    isTimed: boolean,
    executionOptions: ExecutionOptions,
  ): Promise<Map<number, Feature[]>> {
    const discoveries = await this.traceDiscoveries(calls, executionOptions);
    const repeatOptions = { ...executionOptions, stopMs: Infinity };
    const unstableSlots = new Map<TracedDiscovery, Set<number>>();
    const repeatedCalls = isTimed ? [] : discoveries.map(({ callIndex }) => calls[callIndex].call);
    await this.traceCalls(repeatedCalls, repeatOptions, (position, blockIndexes, hitCounts) => {
      const slots = new Set(discoveries[position].slots);
      this.forEachSlot(blockIndexes, hitCounts, (slot) => slots.delete(slot));
      unstableSlots.set(discoveries[position], slots);
      discoveries[position].blockIndexes = blockIndexes.slice();
    });
    const featuresByCall = new Map(
      discoveries.map((discovery) => [
        discovery.callIndex,
        discovery.slots.map((slot) =>
          this.toFeature(slot, discovery.isRejected, unstableSlots.get(discovery)?.has(slot) ?? false),
        ),
      ]),
    );
    const compared = discoveries.filter(
      ({ blockIndexes, hasNewSlot }) =>
        (hasNewSlot || !isTimed) &&
        blockIndexes.some((blockIndex) => this.distances[blockIndex] <= DISTANCE.inChangedFunction),
    );
    const otherCalls = compared.map(({ callIndex }) => calls[callIndex].call);
    if (!isTimed) await other?.traceCalls(otherCalls, repeatOptions);
    await other?.traceCalls(otherCalls, repeatOptions, (position, otherIndexes) => {
      const { callIndex, blockIndexes, isRejected } = compared[position];
      const divergences = [
        ...this.findDivergences(blockIndexes, other, otherIndexes),
        ...other.findDivergences(otherIndexes, this, blockIndexes),
      ];
      for (const feature of divergences) featuresByCall.get(callIndex)?.push({ ...feature, isRejected });
    });
    return featuresByCall;
  }

  private async traceDiscoveries(
    calls: readonly SizedCall[],
    executionOptions: ExecutionOptions,
  ): Promise<TracedDiscovery[]> {
    const discoveries: TracedDiscovery[] = [];
    await this.traceCalls(
      calls.map(({ call }) => call),
      executionOptions,
      (callIndex, blockIndexes, hitCounts) => {
        if (blockIndexes.some((blockIndex) => hitCounts[blockIndex] > HIT_COUNT_MAX)) return;
        const { ranks } = this;
        const isRejected = this.hasThrow(blockIndexes);
        const rank = getRank(calls[callIndex].sizeClass, isRejected);
        const slots: number[] = [];
        let hasNewSlot = false;
        this.forEachSlot(blockIndexes, hitCounts, (slot) => {
          if (ranks[slot] !== 0 && ranks[slot] <= rank) return;
          hasNewSlot ||= ranks[slot] === 0;
          ranks[slot] = rank;
          slots.push(slot);
        });
        if (slots.length > 0)
          discoveries.push({ callIndex, slots, hasNewSlot, isRejected, blockIndexes: blockIndexes.slice() });
      },
    );
    return discoveries;
  }

  /**
   * Returns, for each call, its comparisons and the condition that selects its block. A result is undefined if the call
   * does not enter that block.
   */
  async getFocuses(
    calls: readonly Call[],
    blockIds: readonly (number | undefined)[],
    executionOptions: ExecutionOptions,
  ): Promise<(MutationFocus | undefined)[]> {
    const { tracer } = this;
    const blockIndexes = blockIds.map((id) => (id === undefined ? undefined : this.blockIndexesById.get(id)));
    const recordings: RecordedComparisons[] = [];
    let stopRecording = tracer.recordComparisons(blockIndexes[0]);
    await this.traceCalls(calls, executionOptions, (callIndex) => {
      recordings[callIndex] = stopRecording();
      stopRecording = tracer.recordComparisons(blockIndexes[callIndex + 1]);
    });
    stopRecording();
    return recordings.map(({ all, near, wasFocusEntered }, callIndex) => {
      const blockIndex = blockIndexes[callIndex];
      const comparisons = { comparisons: all, nearComparisons: near };
      if (blockIndex === undefined) return { constants: [], names: new Set(), propertyPaths: [], ...comparisons };
      return wasFocusEntered ? { ...tracer.getConditionDictionary(blockIndex), ...comparisons } : undefined;
    });
  }

  /**
   * Returns a feature for each of the first `DIVERGENCES_MAX` blocks that exist on both sides but that only this side
   * entered. Such a divergence often precedes a difference in output, as in NEZHA.
   */
  private findDivergences(blockIndexes: Int32Array, other: CoverageProbe, otherIndexes: Int32Array): Feature[] {
    const otherIds = new Set<number>();
    for (const index of otherIndexes) otherIds.add(other.tracer.blocks[index].id);
    const { blocks } = this.tracer;
    const divergentIndexes = blockIndexes.filter(
      (index) => !otherIds.has(blocks[index].id) && other.hasBlock(blocks[index].id),
    );
    return Array.from(divergentIndexes.subarray(0, DIVERGENCES_MAX), (index) => ({
      id: `divergence ${this.side} ${blocks[index].id}`,
      block: this.describeBlock(index),
      relevance: "divergence",
    }));
  }

  private describeBlock(blockIndex: number): Feature["block"] {
    const { blocks } = this.tracer;
    const { id, branchIndex } = blocks[blockIndex];
    return { id, side: this.side, branchId: blocks[branchIndex].id, armCount: blocks[branchIndex].armCount };
  }

  private indexNewBlocks(): void {
    const { blocks } = this.tracer;
    const indexedCount = this.throwFlags.length;
    if (blocks.length === indexedCount) return;
    for (let index = indexedCount; index < blocks.length; index++) this.blockIndexesById.set(blocks[index].id, index);
    this.throwFlags = Uint8Array.from(blocks, ({ hasThrow }) => Number(hasThrow));
    const ranks = new Uint8Array(PATH_CLASS_COUNT + blocks.length * SLOTS_PER_BLOCK);
    ranks.set(this.ranks);
    this.ranks = ranks;
  }

  private hasThrow(blockIndexes: Int32Array): boolean {
    const { throwFlags } = this;
    for (let position = 0; position < blockIndexes.length; position++)
      if (throwFlags[blockIndexes[position]] === 1) return true;
    return false;
  }

  /** Calls `onSlot` with the index in `ranks` of each feature of one call. */
  private forEachSlot(blockIndexes: Int32Array, hitCounts: Int32Array, onSlot: (slot: number) => void): void {
    const { distances } = this;
    const isAccepted = !this.hasThrow(blockIndexes);
    let reachesChange = false;
    let pathHash = 0;
    for (let position = 0; position < blockIndexes.length; position++) {
      const blockIndex = blockIndexes[position];
      const bucket = BUCKETS[Math.min(hitCounts[blockIndex] >>> 0, 128)];
      const firstSlot = PATH_CLASS_COUNT + blockIndex * SLOTS_PER_BLOCK;
      onSlot(firstSlot + bucket);
      if (isAccepted) onSlot(firstSlot + ACCEPTED_SLOT);
      if (blockIndex >= distances.length || distances[blockIndex] > DISTANCE.inChangedFunction) continue;
      reachesChange ||= distances[blockIndex] === DISTANCE.changed;
      const product = Math.imul(this.tracer.blocks[blockIndex].id + Math.min(bucket, 2), 0x9e3779b1);
      pathHash = (pathHash + Math.imul(product ^ (product >>> 16), 0x85ebca6b)) | 0;
    }
    if (!reachesChange || !isAccepted) return;
    onSlot((pathHash >>> 16) % PATH_CLASS_COUNT);
    for (let position = 0; position < blockIndexes.length; position++)
      onSlot(PATH_CLASS_COUNT + blockIndexes[position] * SLOTS_PER_BLOCK + CONTEXT_SLOT);
  }

  private toFeature(slot: number, isRejected: boolean, isUnstable: boolean): Feature {
    if (slot < PATH_CLASS_COUNT) return { id: `path ${this.side} ${slot}`, relevance: "change", isUnstable };
    const blockIndex = Math.floor((slot - PATH_CLASS_COUNT) / SLOTS_PER_BLOCK);
    const blockSlot = (slot - PATH_CLASS_COUNT) % SLOTS_PER_BLOCK;
    const distance = this.distances[blockIndex] ?? DISTANCE.unrelated;
    return {
      id: this.tracer.blocks[blockIndex].id * SLOTS_PER_BLOCK + blockSlot,
      block: this.describeBlock(blockIndex),
      relevance: blockSlot === CONTEXT_SLOT ? "context" : distance <= DISTANCE.max ? "change" : undefined,
      distance,
      isUnstable,
      isRejected,
    };
  }
}
