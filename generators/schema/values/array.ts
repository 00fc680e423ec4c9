import { toCanonicalString } from "../../../oracles/json-schema/values.ts";
import { cloneJson, isObject, type Json } from "../../../src/core/json.ts";
import type { Conjunction } from "../conjunction.ts";
import { CONTAINER_RETRY_COST, type GenerationContext, type ValueGenerator } from "../context.ts";
import { satisfiesAllRules } from "../logic/evaluate.ts";
import { ARRAY, negateRule, type Rule, type RuleOfKind } from "../logic/rule.ts";
import type { Plan, Planner } from "../plan.ts";

/** A schema that requires a larger array or object is rejected. */
export const MAX_COLLECTION_SIZE = 100_000;
/** Attempts to find another distinct value, per existing value: the last of n values takes n attempts on average. */
export const MAX_COLLISIONS_PER_VALUE = 12;
const MAX_ATTEMPTS = 12;
/** Sorted input is the worst case for many algorithms, and uniform sampling almost never produces it. */
const SORTED_PROBABILITY = 0.15;
/**
 * Multiplies `reuseProbability`. It is low because partially equal items, which per-field state produces, find more
 * bugs.
 */
const DUPLICATE_PROBABILITY_FACTOR = 0.3;
const NESTED_COLLISION_COST = 4;
/** For a longer array of unique items, the retry cost is reduced in proportion to the length. */
const MAX_FULL_COST_LENGTH = 500;

/** For each index, the `contains` rules, possibly negated, that the item must satisfy. */
type ItemConstraints = Rule[][];

/** Returns a deep copy of `value`, with the key order reversed if it is an object. */
function cloneReorderedValue(value: Json): Json {
  return isObject(value) ? Object.fromEntries(Object.entries(cloneJson(value)).reverse()) : cloneJson(value);
}

/** Returns a key that is identical exactly for equal JSON values. Most scalars are their own key. */
function getEqualityKey(value: Json): Json {
  const canUseAsKey =
    typeof value === "string" ? !value.startsWith("=") : typeof value === "boolean" || Number.isSafeInteger(value);
  return canUseAsKey ? value : `=${toCanonicalString(value)}`;
}

function sortHomogeneousArray(array: Json[], direction: number): void {
  const type = typeof array[0];
  if (type === "object" || !array.every((item) => typeof item === type)) return;
  (array as number[]).sort((left, right) => direction * (Number(left > right) - Number(left < right)));
}

export class ArrayGenerator implements ValueGenerator {
  private readonly itemRules: readonly RuleOfKind<"items">[];
  private readonly containsRules: readonly RuleOfKind<"contains">[];
  private readonly isUnique: boolean;
  private readonly requiresDuplicates: boolean;
  private readonly min: number;
  private readonly max: number;
  /** All items from this index on have the same rules. */
  private readonly tailIndex: number;
  /** Sum of the minimum match counts of all `contains` rules. */
  private readonly requiredMatchCount: number;
  private readonly plans: Plan[] = [];
  private cachedMaxLength?: number;
  private readonly planner: Planner;
  private readonly conjunction: Conjunction;

  constructor(planner: Planner, conjunction: Conjunction) {
    this.planner = planner;
    this.conjunction = conjunction;
    this.itemRules = conjunction.getAtoms("items");
    this.containsRules = conjunction.getAtoms("contains");
    this.isUnique = conjunction.getAtoms("unique").some(({ isUnique }) => isUnique);
    this.requiresDuplicates = conjunction.getAtoms("unique").some(({ isUnique }) => !isUnique);
    const { min, max } = conjunction.getSizeRange(ARRAY);
    const minLengths = this.containsRules.map((count) => (count.min > 0 ? count.from + count.min : 0));
    this.min = Math.max(min, this.requiresDuplicates ? 2 : 0, ...minLengths);
    this.requiredMatchCount = this.containsRules.reduce((sum, count) => sum + count.min, 0);
    this.max = Math.min(max, MAX_COLLECTION_SIZE);
    const rangeEnds = [
      ...this.itemRules.map(({ from, to }) => (to < Infinity ? to : from)),
      ...this.containsRules.map(({ from }) => from),
    ];
    this.tailIndex = Math.max(0, ...rangeEnds);
  }

  getMinHeight(limit: number): number {
    if (this.min > this.max || (this.isUnique && this.requiresDuplicates)) return Infinity;
    if (this.min === 0) return 0;
    if (limit === 0) return 1;
    const indexes = Array.from({ length: Math.min(this.max, this.tailIndex + 1) }, (_, index) => index);
    const heights = indexes.slice(0, this.min).map((index) => this.getPlanAtIndex(index).getMinHeight(limit - 1));
    for (const { from, rule, min } of this.containsRules) {
      const getMatchHeight = (index: number): number => this.getPlanAtIndex(index, [rule]).getMinHeight(limit - 1);
      if (min > 0) heights.push(Math.min(...indexes.slice(from).map(getMatchHeight)));
    }
    return 1 + Math.max(...heights);
  }

  generateValue(context: GenerationContext, sizeBudget: number): Json | undefined {
    const max = this.getMaxLength();
    const isExact = this.containsRules.length === 0 && !this.requiresDuplicates;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      // Odd-numbered attempts allocate one item per required match.
      const minLength = Math.min(
        max,
        Math.max(this.min + (isExact ? 0 : attempt >> 1), attempt % 2 === 1 ? this.requiredMatchCount : 0),
      );
      const length =
        sizeBudget < 1
          ? minLength
          : context.pickCollectionSize(
              minLength,
              max,
              Math.max(context.config.typicalItemCount, this.tailIndex + 1),
              sizeBudget,
            );
      const array = this.generateArray(context, context.divideBudget(sizeBudget, length), length);
      if (array && (isExact || satisfiesAllRules(this.conjunction.atoms, array))) return array;
      // Unique items with different rules can conflict, and another attempt may avoid the conflict.
      if ((isExact && !(this.isUnique && this.tailIndex > 0)) || !context.consumeRetry(CONTAINER_RETRY_COST)) break;
    }
    return undefined;
  }

  /** Returns the maximum length: `max`, or the first index whose rules are unsatisfiable. */
  private getMaxLength(): number {
    for (let index = 0; this.cachedMaxLength === undefined; index++) {
      if (index > this.tailIndex || index >= this.max) this.cachedMaxLength = this.max;
      else if (!this.getPlanAtIndex(index).isSatisfiable) this.cachedMaxLength = index;
    }
    return this.cachedMaxLength;
  }

  private generateArray(context: GenerationContext, sizeBudget: number, length: number): Json[] | undefined {
    const { random } = context;
    const itemConstraints = this.containsRules.length > 0 ? this.assignItemConstraints(context, length) : undefined;
    const array = this.isUnique
      ? this.generateUniqueItems(context, sizeBudget, length, itemConstraints)
      : this.generateItems(context, sizeBudget, length, itemConstraints);
    if (array.length < this.min) return undefined;
    if (context.profile === "adversarial" && this.tailIndex === 0 && random.nextBoolean(SORTED_PROBABILITY))
      sortHomogeneousArray(array, random.pickItem([1, -1]));
    if (this.requiresDuplicates) this.insertDuplicates(array, context, sizeBudget);
    return array;
  }

  /** Returns fewer than `length` items if an item cannot be generated. */
  private generateItems(
    context: GenerationContext,
    sizeBudget: number,
    length: number,
    itemConstraints?: ItemConstraints,
  ): Json[] {
    const { random } = context;
    const canRepeat = context.config.reuseProbability > 0 && !itemConstraints;
    const array: Json[] = [];
    for (let index = 0; index < length; index++) {
      const item =
        canRepeat &&
        index > this.tailIndex &&
        random.nextBoolean(context.config.reuseProbability * DUPLICATE_PROBABILITY_FACTOR)
          ? cloneReorderedValue(array[random.nextIntBetween(this.tailIndex, index - 1)])
          : this.getPlanAtIndex(index, itemConstraints?.[index]).generateValue(context, sizeBudget);
      if (item === undefined) break;
      array.push(item);
    }
    return array;
  }

  /** Generates the items in ascending order of domain size. */
  private generateUniqueItems(
    context: GenerationContext,
    sizeBudget: number,
    length: number,
    itemConstraints?: ItemConstraints,
  ): Json[] {
    const array: (Json | undefined)[] = [];
    while (array.length < length) array.push(undefined);
    const getItemPlan = (index: number): Plan => this.getPlanAtIndex(index, itemConstraints?.[index]);
    const compareDomainSizes = (left: number, right: number): number =>
      getItemPlan(left).maxValueCount - getItemPlan(right).maxValueCount || 0;
    const order = itemConstraints || this.tailIndex > 0 ? [...array.keys()].sort(compareDomainSizes) : undefined;
    const seen = new Set<Json>();
    for (let position = 0; position < length; position++) {
      const index = order?.[position] ?? position;
      array[index] = this.generateUniqueItem(getItemPlan(index), context, sizeBudget, seen);
      if (array[index] === undefined) return array.slice(0, array.indexOf(undefined)) as Json[];
    }
    return array as Json[];
  }

  private generateUniqueItem(
    plan: Plan,
    context: GenerationContext,
    sizeBudget: number,
    seen: Set<Json>,
  ): Json | undefined {
    const maxAttempts = seen.size < this.min ? MAX_COLLISIONS_PER_VALUE * (seen.size + 2) : 3;
    for (let attempt = 0; attempt < maxAttempts; attempt++) {
      // A larger budget gives a container more members and a number a wider range.
      const increasedBudget = plan.isNested ? Math.min(attempt, 8) : attempt * seen.size;
      const item = plan.generateValue(context, attempt < 2 ? sizeBudget : Math.max(sizeBudget, increasedBudget));
      if (item === undefined) return undefined;
      const key = getEqualityKey(item);
      if (!seen.has(key)) {
        seen.add(key);
        return item;
      }
      const cost = plan.isNested ? NESTED_COLLISION_COST : 1;
      if (!context.consumeRetry(cost / Math.max(1, this.min / MAX_FULL_COST_LENGTH))) break;
    }
    return undefined;
  }

  /**
   * Makes two items of `array` equal. They are the first and last if `min` exceeds 2, and usually otherwise, to expose
   * checks that compare only adjacent items.
   */
  private insertDuplicates(array: Json[], context: GenerationContext, sizeBudget: number): void {
    const { random } = context;
    const isDistant = this.min > 2 || random.nextBoolean(0.75);
    const second = isDistant ? array.length - 1 : random.nextIntBetween(1, array.length - 1);
    const first = isDistant ? 0 : random.nextIntBelow(second);
    const duplicate = satisfiesAllRules(this.getPlanAtIndex(second).rules, array[first])
      ? array[first]
      : this.getPlanAtIndex(first, this.getPlanAtIndex(second).rules).generateValue(context, sizeBudget);
    if (duplicate === undefined) return;
    array[first] = duplicate;
    array[second] = cloneReorderedValue(duplicate);
  }

  private assignItemConstraints({ random }: GenerationContext, length: number): ItemConstraints {
    const itemConstraints = Array.from({ length }, (): Rule[] => []);
    const canSatisfyRule = (index: number, rule: Rule): boolean =>
      this.getPlanAtIndex(index, [...itemConstraints[index], rule]).isSatisfiable;
    for (const { from, rule, min, max } of this.containsRules) {
      const indexes = random.shuffleItems([...itemConstraints.keys()].slice(from));
      // Items that match unconditionally are assigned first. Other items satisfy several rules only occasionally, or
      // when required.
      const isForcedMatch = (index: number): boolean => max < Infinity && !canSatisfyRule(index, negateRule(rule));
      const overlapSign = random.pickItem([1, 1, -1]);
      const getRank = (index: number): number =>
        isForcedMatch(index) ? -Infinity : overlapSign * itemConstraints[index].length;
      const canExceedMin = !this.isUnique && length > this.requiredMatchCount;
      let remainingMatches = canExceedMin ? random.nextIntBetween(min, Math.min(max, min + 1)) : min;
      for (const index of indexes.sort((left, right) => getRank(left) - getRank(right) || 0)) {
        const isMatch = remainingMatches > 0 && canSatisfyRule(index, rule);
        if (isMatch) remainingMatches--;
        if (isMatch || max < Infinity) itemConstraints[index].push(isMatch ? rule : negateRule(rule));
      }
    }
    return itemConstraints;
  }

  getPlanAtIndex(index: number, extraRules?: readonly Rule[]): Plan {
    const planIndex = Math.min(index, this.tailIndex);
    this.plans[planIndex] ??= this.planner.getPlan(
      this.itemRules.filter(({ from, to }) => from <= planIndex && planIndex < to).map(({ rule }) => rule),
    );
    return extraRules?.length
      ? this.planner.getPlan([...this.plans[planIndex].rules, ...extraRules])
      : this.plans[planIndex];
  }
}
