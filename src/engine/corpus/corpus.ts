/**
 * The coordinator's corpus, which contains the smallest case with each feature. It is deterministic, because batches
 * are merged in order.
 */
import { isArray, type Json } from "../../core/json.ts";
import type { Random } from "../../core/random.ts";
import type { CoveredBlock, Discovery, Feature, Parent } from "../workers/tasks.ts";

export const CORPUS_CASES_MAX = 4096;
/** The maximum size of a corpus case. A larger case is slow to transfer and mutate, and rarely adds coverage. */
const CASE_SIZE_MAX = 20_000;
/** The number of random entries that are compared to select a parent. The lowest ratio of selections to weight wins. */
const TOURNAMENT_SIZE = 24;
/** The relative weight of an entry at a branch with an uncovered arm. */
const UNCOVERED_ARM_WEIGHT = 8;
/** An entry's weight is multiplied by this factor for each unit of its distance from changed code. */
const DISTANCE_WEIGHT = 1 / 6;
/**
 * The relative frequency with which each pool of entries provides a parent. `named` contains the features that are not
 * code blocks.
 */
const POOL_WEIGHTS = { blocks: 12, change: 10, context: 7, divergence: 6, named: 1 };

/**
 * The rank penalty of a rejected case, equal to a 16-fold size increase. Subject and reference rarely differ on a case
 * that both reject.
 */
const REJECTION_PENALTY = 16;

interface CorpusCase {
  readonly input: Json;
  /** The number of entries that refer to the case. */
  entryCount: number;
  selectionCount: number;
}

interface Entry {
  readonly block: Feature["block"];
  readonly weight: number;
  corpusCase: CorpusCase;
  rank: number;
  selectionCount: number;
}

function measureSize(value: Json): number {
  if (typeof value === "string") return 1 + value.length;
  if (typeof value !== "object" || value === null) return 3;
  let size = 2;
  for (const child of isArray(value) ? value : Object.values(value)) size += measureSize(child);
  return size;
}

/** Returns a number from 1 to 255 that grows by 4 when the size of `input` doubles. */
export function getSizeClass(input: Json): number {
  return 1 + Math.floor(4 * Math.log2(measureSize(input)));
}

/**
 * Returns the rank of a case. Of two cases with the same feature, the lower-ranked is retained and selected more often.
 */
export function getRank(sizeClass: number, isRejected = false): number {
  return sizeClass + (isRejected ? REJECTION_PENALTY : 0);
}

export class Corpus {
  private readonly corpusCases = new Set<CorpusCase>();
  /** Maps each feature to its entry, or to undefined if its case was not retained. */
  private readonly entriesByFeature = new Map<Feature["id"], Entry | undefined>();
  private readonly pools: Record<keyof typeof POOL_WEIGHTS, Entry[]> = {
    blocks: [],
    change: [],
    context: [],
    divergence: [],
    named: [],
  };
  private readonly coveredArmsByBranch = new Map<number, Set<number>>();
  /** `all` counts the covered blocks, and `derived` counts those that a mutated case or an example covered first. */
  private readonly blockCounts = { all: 0, derived: 0 };

  get cases(): Json[] {
    return Array.from(this.corpusCases, ({ input }) => input);
  }

  get featureCount(): number {
    return this.entriesByFeature.size;
  }

  /** The fraction of the covered blocks that mutation or an example covered first. */
  get derivedCoverageFraction(): number {
    return this.blockCounts.derived / Math.max(1, this.blockCounts.all);
  }

  get isTraced(): boolean {
    return this.blockCounts.all > 0;
  }

  get reachesChangedCode(): boolean {
    return this.pools.change.length > 0;
  }

  /** Returns true if the case has a feature that is new in this run. */
  addDiscovery({ input, features, isGenerated }: Discovery): boolean {
    const corpusCase = { input, entryCount: 0, selectionCount: 0 };
    const sizeClass = getSizeClass(input);
    const isTooLarge = measureSize(input) > CASE_SIZE_MAX;
    const previousFeatureCount = this.featureCount;
    for (const feature of features) {
      const { id, block, relevance, isUnstable, isRejected } = feature;
      const rank = getRank(sizeClass, isRejected);
      // A divergence counts only for a case that is already retained, because which other cases a worker reports
      // depends on the worker count.
      if (relevance === "divergence" && corpusCase.entryCount === 0) continue;
      const entry = this.entriesByFeature.get(id);
      if (entry) {
        if (!isUnstable && rank < entry.rank) this.replaceCase(entry, corpusCase, rank);
        continue;
      }
      if (this.entriesByFeature.has(id) && isUnstable) continue;
      const isNewBlock = block !== undefined && this.coverBlock(block, isGenerated);
      // The last part of the corpus capacity is reserved for cases that cover a new block.
      const capacity = isNewBlock ? Infinity : block ? CORPUS_CASES_MAX : CORPUS_CASES_MAX / 2;
      const isRetained = !isTooLarge && (corpusCase.entryCount > 0 || this.corpusCases.size < capacity);
      this.entriesByFeature.set(id, isRetained ? this.createEntry(feature, corpusCase, rank) : undefined);
    }
    return this.featureCount > previousFeatureCount;
  }

  selectParents(count: number, random: Random): Parent[] {
    const pools = Object.entries(POOL_WEIGHTS).flatMap(([name, weight]) => {
      const pool = this.pools[name as keyof typeof POOL_WEIGHTS];
      return Array<Entry[]>(pool.length > 0 ? weight : 0).fill(pool);
    });
    return Array.from({ length: pools.length > 0 ? count : 0 }, () => {
      const entry = this.selectEntry(random.pickItem(pools), random);
      entry.selectionCount++;
      entry.corpusCase.selectionCount++;
      return { input: entry.corpusCase.input, block: entry.block && { id: entry.block.id, side: entry.block.side } };
    });
  }

  /** Returns up to `count` random cases, which do not count as selected. */
  pickCases(count: number, random: Random): Json[] {
    const cases = count > 0 ? this.cases : [];
    return Array.from({ length: Math.min(count, cases.length) }, () => random.pickItem(cases));
  }

  /** Marks a block as covered. Returns true if it was not covered before. */
  private coverBlock({ id, branchId }: CoveredBlock, isGenerated: boolean): boolean {
    const coveredArms = this.coveredArmsByBranch.getOrInsertComputed(branchId, () => new Set());
    if (coveredArms.has(id)) return false;
    coveredArms.add(id);
    this.blockCounts.all++;
    if (!isGenerated) this.blockCounts.derived++;
    return true;
  }

  private createEntry({ block, relevance, distance = 1 }: Feature, corpusCase: CorpusCase, rank: number): Entry {
    const entry = {
      block,
      weight: relevance === "change" ? DISTANCE_WEIGHT ** distance : 1,
      corpusCase,
      rank,
      selectionCount: 0,
    };
    corpusCase.entryCount++;
    this.corpusCases.add(corpusCase);
    this.pools[relevance ?? (block ? "blocks" : "named")].push(entry);
    return entry;
  }

  private replaceCase(entry: Entry, corpusCase: CorpusCase, rank: number): void {
    if (--entry.corpusCase.entryCount === 0) this.corpusCases.delete(entry.corpusCase);
    entry.corpusCase = corpusCase;
    entry.rank = rank;
    corpusCase.entryCount++;
    this.corpusCases.add(corpusCase);
  }

  /**
   * Selects an entry of `pool` by tournament. Selecting a case lowers the priority of all of its entries, because a
   * trivial case has every common feature. This favors rare features, as in AFLFast and Entropic.
   */
  private selectEntry(pool: readonly Entry[], random: Random): Entry {
    let [best, bestUsage] = [pool[0], Infinity];
    for (let round = 0; round < TOURNAMENT_SIZE; round++) {
      const entry = random.pickItem(pool);
      const { block, corpusCase } = entry;
      const hasUncoveredArm = block && (this.coveredArmsByBranch.get(block.branchId)?.size ?? 0) < block.armCount;
      const weight = (entry.weight * (hasUncoveredArm ? UNCOVERED_ARM_WEIGHT : 1)) / 2 ** (entry.rank / 8);
      const usage = (1 + entry.selectionCount + corpusCase.selectionCount / 2) / weight;
      if (usage < bestUsage) [best, bestUsage] = [entry, usage];
    }
    return best;
  }
}
