/** The candidate filter and the pass scheduler. */
import { hasMatchingLeaf, type Json } from "../core/json.ts";
import type { Pass } from "../core/suite.ts";
import type { CandidateSearch, GeneralPass, ShrinkState } from "./cursor.ts";
import { compareTrees } from "./order.ts";
import { DELETION_PASSES, REFINEMENT_PASSES, SIMPLIFICATION_PASSES } from "./passes/index.ts";
import { buildTree, getFingerprint, type Tree } from "./tree.ts";

export interface SearchOptions<Value> {
  /** Returns whether `candidate` may be evaluated. It may receive any JSON value and must not mutate it. */
  admits?(candidate: Json): boolean;
  /** Custom passes, which run before the general passes. They must not mutate their argument. */
  readonly passes?: readonly Pass<Value>[];
  /**
   * Returns the rank of `value`, which is compared before the general order; lower is simpler. `value` satisfies
   * `admits`.
   */
  rank?(value: Value): number;
  /** Called before each candidate. Returning true ends the search with the current best value. */
  isOver?(): boolean;
}

/**
 * Budgets are measured in work units, not time, so that results are deterministic. A candidate costs its node count,
 * plus an eighth of its character count, plus this constant.
 */
const WORK_PER_CANDIDATE = 500;
/**
 * A pass stops once it exceeds both `REJECTED_WORK_MAX` and `REJECTED_CANDIDATES_MIN` without an acceptance. Small
 * values never reach these limits.
 */
const REJECTED_WORK_MAX = 4e6;
const REJECTED_CANDIDATES_MIN = 64;
/** Ends a slowly converging search after about 150,000 small candidates, or 500 of one megabyte each. */
const WORK_MAX = 8e7;

/** A tree with its custom rank. */
export interface RankedTree {
  readonly tree: Tree;
  readonly rank: number;
}

export function isSimplerTree(left: RankedTree, right: RankedTree): boolean {
  return left.rank === right.rank ? compareTrees(left.tree, right.tree) < 0 : left.rank < right.rank;
}

/** Marks a pass that works node by node, so that it runs after the general deletion passes. */
export function deferPassUntilAfterDeletion<Value>(pass: Pass<Value>): Pass<Value> {
  return Object.assign((value: Value) => pass(value), { isDeferred: true });
}

const isDeferredPass = (pass: object): boolean => "isDeferred" in pass;
const isBigint = (leaf: Json): boolean => typeof leaf === "bigint";

export class ShrinkSearch<Value> implements ShrinkState {
  readonly start: Tree;
  readonly fixedLayouts = new Set<string>();
  readonly irreducibleStrings = new Set<string>();
  readonly periods = new Map<bigint, bigint>();
  private rankedBest: RankedTree;
  private readonly seenFingerprints = new Set<number>();
  /**
   * False if the start value has no bigint. Code that expects doubles would throw on one, which is a false positive.
   */
  private readonly allowsBigints: boolean;
  private work = 0;
  private hasEnded = false;
  private readonly options: SearchOptions<Value>;

  constructor(value: Value, options: SearchOptions<Value>) {
    this.options = options;
    this.start = buildTree(value as Json);
    this.allowsBigints = hasMatchingLeaf(value as Json, isBigint);
    this.rankedBest = { tree: this.start, rank: options.rank?.(value) ?? 0 };
  }

  get best(): Tree {
    return this.rankedBest.tree;
  }

  /** Yields each candidate to evaluate. The caller passes to `next` whether it reproduces the same failure. */
  *generateCandidates(): Generator<RankedTree, void, boolean> {
    const { passes = [] } = this.options;
    const immediatePasses = passes
      .filter((pass) => !isDeferredPass(pass))
      .map((pass) => () => this.runCustomPass(pass));
    const deferredPasses = passes.filter(isDeferredPass).map((pass) => () => this.runCustomPass(pass));
    // A stage runs only when all earlier stages make no progress.
    const stages: GeneralPass[][] = [
      [...immediatePasses, ...DELETION_PASSES, ...deferredPasses, ...SIMPLIFICATION_PASSES],
      ...REFINEMENT_PASSES.map((pass) => [pass]),
    ];
    for (let stage = 0; stage < stages.length && !this.hasEnded;) {
      const before = this.best;
      for (const pass of stages[stage]) if (!this.hasEnded) yield* this.runPass(pass(this));
      stage = this.best === before ? stage + 1 : 0;
    }
  }

  /** Restarts a suite's `pass` after each acceptance, and skips as many candidates as were already rejected. */
  private *runCustomPass(pass: Pass<Value>): CandidateSearch {
    let rejectedCount = 0;
    for (let isAccepted = true; isAccepted;) {
      isAccepted = false;
      let index = 0;
      for (const candidate of pass(this.best.value as Value)) {
        if (index++ < rejectedCount) continue;
        isAccepted = yield candidate as Json;
        if (isAccepted) break;
        rejectedCount++;
      }
    }
  }

  private *runPass(search: CandidateSearch): Generator<RankedTree, void, boolean> {
    let consecutiveRejections = 0;
    for (let iteration = search.next(); !iteration.done;) {
      const cost = WORK_PER_CANDIDATE + this.best.nodeCount + this.best.characterCount / 8;
      this.work += cost;
      this.hasEnded ||= this.work > WORK_MAX || (this.options.isOver?.() ?? false);
      if (this.hasEnded || consecutiveRejections > Math.max(REJECTED_CANDIDATES_MIN, REJECTED_WORK_MAX / cost)) return;
      const candidate = this.filterCandidate(iteration.value);
      const isAccepted = candidate !== undefined && (yield candidate);
      if (isAccepted) this.rankedBest = candidate;
      consecutiveRejections = isAccepted ? 0 : consecutiveRejections + 1;
      iteration = search.next(isAccepted);
    }
  }

  /** Returns the ranked candidate if `value` is new, admissible and strictly simpler than the best value. */
  private filterCandidate(value: Json): RankedTree | undefined {
    const { admits, rank } = this.options;
    const tree = buildTree(value, this.best);
    // The best value only gets simpler, so a rejected candidate remains rejected.
    const fingerprint = getFingerprint(tree);
    if (this.seenFingerprints.has(fingerprint)) return undefined;
    this.seenFingerprints.add(fingerprint);
    if (!rank && compareTrees(tree, this.best) >= 0) return undefined;
    if (!this.allowsBigints && hasMatchingLeaf(value, isBigint)) return undefined;
    if (admits && !admits(value)) return undefined;
    const candidate = { tree, rank: rank?.(value as Value) ?? 0 };
    return isSimplerTree(candidate, this.rankedBest) ? candidate : undefined;
  }
}
