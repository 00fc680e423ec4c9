/**
 * A plan generates values for a conjunction of rules. A backtracking search resolves the choices (`anyOf`, `if`,
 * negations) once, into variants that need no further search. Cached state depends only on the rules, never on earlier
 * cases, so a seed always produces the same cases.
 */

import { BoundedCache } from "../../src/core/cache.ts";
import type { Json } from "../../src/core/json.ts";
import { Random } from "../../src/core/random.ts";
import { Conjunction } from "./conjunction.ts";
import { GenerationContext, MAX_HEIGHT } from "./context.ts";
import { ALWAYS, ARRAY, OBJECT, type Rule } from "./logic/rule.ts";
import { BacktrackingSearch, SearchNode } from "./search.ts";
import type { Variant } from "./variant.ts";

/** The maximum nesting depth. Retries increase the size budget, so the budget alone does not guarantee termination. */
const MAX_DEPTH = MAX_HEIGHT + 30;
/** Backtrack limit per search: for the first variant, and for each alternative variant. */
const MAX_BACKTRACKS = { initial: 1500, alternative: 100 };
/** Number of cached search results that a plan samples from. It is lower if each search has many choices. */
const SLOT_LIMITS = { max: 256, min: 16, totalChoices: 4096 };
/**
 * Cost limit for one search or case, in merged atoms. Aborts a hard search, or a value with millions of nodes, within
 * seconds.
 */
const MAX_COST = 2e7;
const VALUE_COST = 10;
const MAX_SMALL_VARIANT_ATTEMPTS = 4;
const MAX_DEEP_VARIANT_ATTEMPTS = 2;
const MAX_VARIANT_ATTEMPTS = 6;
const MAX_SAMPLE_FAILURES = 8;

class CostLimitError extends Error {}

/** Caches the plans of one schema by their set of rules. */
export class Planner {
  private readonly plans = new BoundedCache<Plan>();
  private cost = 0;

  getPlan(rules: readonly Rule[]): Plan {
    const distinctRules = [...new Set(rules)].filter((rule) => rule !== ALWAYS);
    return this.plans.getOrCompute(distinctRules.map(({ id }) => id).join(), () => new Plan(this, distinctRules));
  }

  /** Calls `runSearch`, and returns undefined if it exceeds `MAX_COST`. Nested calls have separate budgets. */
  runBoundedSearch<Result>(runSearch: () => Result): Result | undefined {
    const outerCost = this.cost;
    this.cost = 0;
    try {
      return runSearch();
    } catch (error) {
      // Deep values and long choice chains can overflow the stack in combination, even if each is within its limit.
      if (error instanceof CostLimitError || (error instanceof RangeError && /call stack/.test(error.message)))
        return undefined;
      throw error;
    } finally {
      this.cost = outerCost;
    }
  }

  addCost(cost: number): void {
    this.cost += cost;
    if (this.cost > MAX_COST) throw new CostLimitError();
  }
}

/** Returns a slot count that is a whole number of rounds; each round selects every branch of the first choices once. */
function getSlotCount({ nextChoices }: SearchNode, choiceCount: number): number {
  if (nextChoices.length === 0) return 0;
  const roundSize = nextChoices.length * ("of" in nextChoices[0] ? nextChoices[0].of.length : 2);
  const targetCount = Math.max(SLOT_LIMITS.min, Math.min(SLOT_LIMITS.max, SLOT_LIMITS.totalChoices / choiceCount));
  return nextChoices.length > SLOT_LIMITS.max ? SLOT_LIMITS.min : roundSize * Math.ceil(targetCount / roundSize);
}

export class Plan {
  /** True if a search reached its backtrack limit, so unsatisfiability is not proven. */
  isInconclusive = false;
  /** True if values can be arrays or objects, which need a size budget. */
  readonly isNested: boolean;
  /** Upper bound on the number of distinct values. `Infinity` unless they are enumerated. */
  readonly maxValueCount: number;
  private readonly root: SearchNode;
  private readonly slots: (Variant | undefined)[];
  private smallestVariant?: Variant;
  /** The context of the deep case for which this plan is currently generating a value. */
  private deepContext?: GenerationContext;
  /** The height of `smallestVariant`, or a lower bound until that is found. */
  private minHeight = 0;
  private readonly planner: Planner;
  readonly rules: readonly Rule[];

  constructor(planner: Planner, rules: readonly Rule[]) {
    this.planner = planner;
    this.rules = rules;
    const conjunction = new Conjunction(rules).simplifyChoices();
    this.isNested = (conjunction.types & (ARRAY | OBJECT)) !== 0 && conjunction.values === undefined;
    this.maxValueCount = conjunction.values?.length ?? Infinity;
    this.root = new SearchNode(planner, conjunction);
    this.slots = Array(getSlotCount(this.root, conjunction.choices.length)).fill(undefined);
  }

  /**
   * See `ValueGenerator.getMinHeight`. Uses iterative deepening with a lower limit for nested plans, so recursion
   * terminates.
   */
  getMinHeight(limit: number): number {
    while (this.smallestVariant === undefined && this.minHeight <= limit) {
      const level = this.minHeight;
      const search = new BacktrackingSearch(new Random(level), level, MAX_BACKTRACKS.initial + this.slots.length);
      this.smallestVariant = search.findVariant(this.root);
      this.isInconclusive = search.remainingBacktracks < 0;
      if (this.smallestVariant === undefined)
        this.minHeight = search.minPrunedHeight === Infinity ? Infinity : level + 1;
    }
    return this.minHeight <= limit || this.minHeight === Infinity ? this.minHeight : limit + 1;
  }

  get isSatisfiable(): boolean {
    return this.smallestVariant !== undefined || this.getMinHeight(MAX_HEIGHT) <= MAX_HEIGHT;
  }

  generateValue(context: GenerationContext, sizeBudget: number): Json | undefined {
    if (!this.isSatisfiable || context.depth > MAX_DEPTH) return undefined;
    this.planner.addCost(VALUE_COST);
    context.valueCount++;
    context.depth++;
    const value =
      context.isDeep && context.config.nesting === "deep" && this.isNested
        ? this.generateDeepValue(context, sizeBudget)
        : this.generateVariantValue(context, sizeBudget);
    context.depth--;
    if (typeof value === "string") this.planner.addCost(value.length);
    return value;
  }

  /**
   * Generates a value that prefers nesting. A recursive call reaches no new subschema, so it disables that preference.
   */
  private generateDeepValue(context: GenerationContext, sizeBudget: number): Json | undefined {
    const outerContext = this.deepContext;
    this.deepContext = context;
    context.isDeep = outerContext !== context;
    const value = this.generateVariantValue(context, context.isDeep ? sizeBudget : sizeBudget / 2);
    context.isDeep = true;
    this.deepContext = outerContext;
    return value;
  }

  private generateVariantValue(context: GenerationContext, sizeBudget: number): Json | undefined {
    if (this.slots.length === 0) return this.root.variant.generateValue(context, sizeBudget);
    for (let attempt = 0; attempt < MAX_VARIANT_ATTEMPTS; attempt++) {
      const value = (
        sizeBudget < 1 ? this.pickSmallVariant(context.random) : this.pickBudgetedVariant(context)
      ).generateValue(context, sizeBudget);
      if (value !== undefined || !context.consumeRetry()) return value;
    }
    return undefined;
  }

  /** Returns up to `count` values, deterministically. */
  getSamples(count: number): Json[] {
    const random = new Random(count);
    const values: Json[] = [];
    for (let failureCount = 0; values.length < count && failureCount < MAX_SAMPLE_FAILURES && this.isSatisfiable;) {
      const value = this.generateValue(new GenerationContext(random, "plain"), 4);
      if (value === undefined) failureCount++;
      else values.push(value);
    }
    return values;
  }

  /** Returns the variant of minimum height and up to `count` others, or none if the rules are unsatisfiable. */
  listVariants(count: number): Variant[] {
    if (!this.isSatisfiable) return [];
    const others = this.slots.slice(0, count).map((_, slot) => this.getVariant(slot));
    return [...new Set([this.smallestVariant as Variant, ...others])];
  }

  private pickVariant(random: Random): Variant {
    return this.getVariant(random.nextIntBelow(this.slots.length));
  }

  private getVariant(slot: number): Variant {
    this.slots[slot] ??= this.searchSlot(slot) ?? this.smallestVariant;
    return this.slots[slot] as Variant;
  }

  private searchSlot(slot: number): Variant | undefined {
    const search = new BacktrackingSearch(new Random(slot), MAX_HEIGHT, MAX_BACKTRACKS.alternative + this.slots.length);
    return this.planner.runBoundedSearch(() => search.findVariant(this.root, slot));
  }

  private pickBudgetedVariant(context: GenerationContext): Variant {
    const { random, isDeep } = context;
    const fieldState = context.getFieldState<Variant>(this, true);
    if (fieldState.lastValue && random.nextBoolean(fieldState.repeatProbability)) return fieldState.lastValue;
    let variant = this.pickVariant(random);
    for (
      let attempt = 0;
      isDeep && this.isNested && !variant.hasChildren && attempt < MAX_DEEP_VARIANT_ATTEMPTS;
      attempt++
    ) {
      variant = this.pickVariant(random);
    }
    if (fieldState.repeatProbability > 0) fieldState.lastValue = variant;
    return variant;
  }

  private pickSmallVariant(random: Random): Variant {
    for (let attempt = 0; attempt < MAX_SMALL_VARIANT_ATTEMPTS; attempt++) {
      const variant = this.pickVariant(random);
      if (variant.minHeight <= this.minHeight) return variant;
    }
    return this.smallestVariant as Variant;
  }
}
