import { BoundedCache } from "../../../src/core/cache.ts";
import { cloneJson, countNodes, type Json, setOwnProperty } from "../../../src/core/json.ts";
import { Random } from "../../../src/core/random.ts";
import type { Conjunction } from "../conjunction.ts";
import { GenerationContext, type ValueGenerator } from "../context.ts";
import { satisfiesAllRules, satisfiesRule } from "../logic/evaluate.ts";
import { OBJECT, type RuleOfKind } from "../logic/rule.ts";
import type { Plan, Planner } from "../plan.ts";
import { MAX_COLLECTION_SIZE, MAX_COLLISIONS_PER_VALUE } from "./array.ts";
import { getKeyPlans, getPropertyNames } from "./keys.ts";

/** Probability that an object with declared properties also gets undeclared ones that the schema allows. */
const UNDECLARED_KEY_PROBABILITY = 0.08;
const MAX_UNDECLARED_KEYS = 2;
/**
 * If values are reused, the probability that a map is a copy of an earlier map, such as granted amounts that equal the
 * requested ones.
 */
const COPY_PROBABILITY = 0.2;
const MAX_COPIED_NODES = 12;
/** A key is several times as expensive to generate as an array item. */
const MAX_TYPICAL_KEY_COUNT = 8;
/** Number of optional properties sampled to estimate the nested ratio without planning every subschema. */
const FIELD_SAMPLE_SIZE = 200;
/**
 * Most map keys come from a small pool, so that different maps share keys. V8 also inserts a previously used key faster
 * than a new one.
 */
const KEY_POOL_SIZE = 24;
const KEY_POOL_PROBABILITIES = { plain: 0.8, boundary: 0.5, portable: 0.8, adversarial: 0.4 };

interface Field {
  readonly name: string;
  readonly isRequired: boolean;
  /** If a property such as `toString` is absent, some validators validate the inherited function instead. */
  readonly isInherited: boolean;
  plan?: Plan;
}

interface AdditionalField {
  readonly name: string;
  readonly plan: Plan;
}

interface Layout {
  readonly fields: readonly Field[];
  readonly names: ReadonlySet<string>;
  readonly optionalFields: readonly Field[];
  /** The fraction of optional fields, and the number of required fields, that are nested and need a size budget. */
  readonly nestedOptionalRatio: number;
  readonly nestedRequiredCount: number;
  readonly keyPlans: readonly Plan[];
  /** Probability of adding keys from `keyPlans`. */
  readonly additionalProbability: number;
}

type Members = Record<string, Json>;

/** Returns an empty plain object in V8's dictionary mode, which avoids a hidden class for each new key order. */
function createDictionaryObject(): Members {
  return Object.setPrototypeOf(Object.create(null), Object.prototype);
}

export class ObjectGenerator implements ValueGenerator {
  private readonly requiredNames: ReadonlySet<string>;
  private readonly memberRules: readonly RuleOfKind<"members">[];
  private readonly min: number;
  private readonly max: number;
  private readonly plansBySignature = new BoundedCache<Plan>();
  private readonly keyPool: (AdditionalField | undefined)[] = Array(KEY_POOL_SIZE).fill(undefined);
  private layout?: Layout;
  private readonly planner: Planner;
  private readonly conjunction: Conjunction;

  constructor(planner: Planner, conjunction: Conjunction) {
    this.planner = planner;
    this.conjunction = conjunction;
    this.requiredNames = conjunction.required;
    this.memberRules = conjunction.getAtoms("members");
    ({ min: this.min, max: this.max } = conjunction.getSizeRange(OBJECT));
  }

  getMinHeight(limit: number): number {
    if (Math.max(this.min, this.requiredNames.size) > Math.min(this.max, MAX_COLLECTION_SIZE)) return Infinity;
    if (this.min === 0 && this.requiredNames.size === 0) return 0;
    if (limit === 0) return 1;
    let height = 0;
    for (const name of this.requiredNames) {
      height = Math.max(height, this.getKeyValuePlan(name).getMinHeight(limit - 1));
      if (height === Infinity) return height;
    }
    return 1 + Math.max(height, this.getMinPropertiesHeight(limit - 1));
  }

  /** Returns the minimum height of the members that `minProperties` requires in addition to the required ones. */
  private getMinPropertiesHeight(limit: number): number {
    const missingCount = this.min - this.requiredNames.size;
    if (missingCount <= 0) return 0;
    const getValueHeight = (key: string): number => this.getKeyValuePlan(key).getMinHeight(limit);
    const names = getPropertyNames(this.conjunction);
    const declaredHeights = [...names].filter((name) => !this.requiredNames.has(name)).map(getValueHeight);
    const sampledKeys = getKeyPlans(this.planner, this.conjunction).flatMap(
      (keyPlan) => keyPlan.getSamples(8) as string[],
    );
    const declaredHeight = declaredHeights.sort((left, right) => left - right)[missingCount - 1] ?? Infinity;
    return Math.min(declaredHeight, ...sampledKeys.filter((key) => !names.has(key)).map(getValueHeight));
  }

  generateValue(context: GenerationContext, sizeBudget: number): Json | undefined {
    this.layout ??= this.createLayout();
    const { fields, optionalFields, nestedOptionalRatio, nestedRequiredCount, additionalProbability } = this.layout;
    const { random } = context;
    const isReusable = fields.length === 0 && context.config.reuseProbability > 0 && sizeBudget >= 1;
    const copy =
      isReusable && context.maps.length > 0 && random.nextBoolean(COPY_PROBABILITY)
        ? context.pickRecentValue(context.maps)
        : undefined;
    if (copy !== undefined && satisfiesAllRules(this.conjunction.atoms, copy)) return cloneJson(copy);
    const optionalProbability =
      sizeBudget < 1 ? 0 : Math.min(context.config.optionalProbability, sizeBudget / optionalFields.length);
    const hasAdditional = sizeBudget >= 1 && additionalProbability > 0 && random.nextBoolean(additionalProbability);
    const additionalCount = hasAdditional ? this.pickAdditionalCount(context, sizeBudget) : 0;
    const childBudget = context.divideBudget(
      sizeBudget,
      nestedRequiredCount + optionalProbability * optionalFields.length * nestedOptionalRatio + additionalCount,
    );
    const object: Members = fields.length === 0 && additionalCount > 1 ? createDictionaryObject() : {};
    let size = this.requiredNames.size;
    for (const field of fields) {
      if (!field.isRequired) {
        const isIncluded =
          (field.isInherited && context.profile !== "adversarial") ||
          (optionalProbability > 0 && random.nextBoolean(optionalProbability));
        if (!isIncluded || size >= this.max) continue;
      }
      const value = this.getFieldPlan(field).generateValue(context, childBudget);
      if (value === undefined) {
        if (field.isRequired) return undefined;
        continue;
      }
      setOwnProperty(object, field.name, value);
      if (!field.isRequired) size++;
    }
    if (size < this.min) size = this.addOptionalProperties(object, size, context, childBudget);
    const targetSize = Math.min(this.max, Math.max(this.min, size + additionalCount));
    if (size < targetSize)
      size = this.addAdditionalProperties(
        object,
        size,
        targetSize,
        context,
        Math.min(childBudget, context.divideBudget(sizeBudget, targetSize)),
      );
    if (isReusable && size > 0 && countNodes(object) <= MAX_COPIED_NODES) context.maps.push(object);
    return size < this.min ? undefined : object;
  }

  private pickAdditionalCount(context: GenerationContext, sizeBudget: number): number {
    const isMap = (this.layout as Layout).additionalProbability === 1;
    return context.pickCollectionSize(
      0,
      this.max,
      Math.min(context.config.typicalItemCount, MAX_TYPICAL_KEY_COUNT),
      isMap ? sizeBudget : Math.min(sizeBudget, MAX_UNDECLARED_KEYS),
    );
  }

  private addOptionalProperties(
    object: Members,
    initialSize: number,
    context: GenerationContext,
    sizeBudget: number,
  ): number {
    const absentFields = context.random.shuffleItems(
      (this.layout as Layout).optionalFields.filter(({ name }) => !Object.hasOwn(object, name)),
    );
    // With no budget left, add the shallowest fields first; otherwise a recursive property could be selected
    // indefinitely.
    if (sizeBudget < 1)
      absentFields.sort(
        (left, right) => this.getFieldPlan(left).getMinHeight(4) - this.getFieldPlan(right).getMinHeight(4) || 0,
      );
    let size = initialSize;
    for (const field of absentFields) {
      const value = size < this.min ? this.getFieldPlan(field).generateValue(context, sizeBudget) : undefined;
      if (value === undefined) continue;
      setOwnProperty(object, field.name, value);
      size++;
    }
    return size;
  }

  private addAdditionalProperties(
    object: Members,
    initialSize: number,
    targetSize: number,
    context: GenerationContext,
    sizeBudget: number,
  ): number {
    let size = initialSize;
    for (let failureCount = 0; size < targetSize;) {
      const field = this.pickAdditionalField(context, failureCount);
      const value =
        field && !Object.hasOwn(object, field.name) ? field.plan.generateValue(context, sizeBudget) : undefined;
      if (field && value !== undefined) {
        setOwnProperty(object, field.name, value);
        size++;
        failureCount = 0;
      } else if (
        ++failureCount > (size < this.min ? MAX_COLLISIONS_PER_VALUE * (size + 2) : 1) ||
        !context.consumeRetry()
      )
        break;
    }
    return size;
  }

  private pickAdditionalField(context: GenerationContext, failureCount: number): AdditionalField | undefined {
    const { random } = context;
    const { keyPlans } = this.layout as Layout;
    if (keyPlans.length === 0) return undefined;
    // A newly generated key may reuse an earlier value, which models a reference that precedes its target.
    const { reuseProbability, poolSize } = context.config;
    if (
      failureCount > 0 ||
      poolSize > 0 ||
      !random.nextBoolean(KEY_POOL_PROBABILITIES[context.profile] * (1 - reuseProbability))
    ) {
      return this.createAdditionalField(random.pickItem(keyPlans).generateValue(context, failureCount));
    }
    const slot = random.nextIntBelow(KEY_POOL_SIZE);
    this.keyPool[slot] ??= this.createAdditionalField(
      keyPlans[slot % keyPlans.length].generateValue(new GenerationContext(new Random(slot), "plain"), 0),
    );
    const pooledField = this.keyPool[slot];
    if (pooledField && reuseProbability > 0) context.strings.push(pooledField.name);
    return pooledField;
  }

  private createAdditionalField(name: Json | undefined): AdditionalField | undefined {
    if (typeof name !== "string" || (this.layout as Layout).names.has(name)) return undefined;
    let signature = "";
    for (const { keys } of this.memberRules) signature += satisfiesRule(keys, name) ? "1" : "0";
    return { name, plan: this.plansBySignature.getOrCompute(signature, () => this.getKeyValuePlan(name)) };
  }

  getKeyValuePlan(key: string): Plan {
    return this.planner.getPlan(this.conjunction.getRulesForKey(key));
  }

  private getFieldPlan(field: Field): Plan {
    field.plan ??= this.getKeyValuePlan(field.name);
    return field.plan;
  }

  private createLayout(): Layout {
    const names = getPropertyNames(this.conjunction);
    const fields = Array.from(names, (name) => ({
      name,
      isRequired: this.requiredNames.has(name),
      isInherited: name in Object.prototype,
      plan: undefined,
    }));
    const optionalFields = fields.filter(({ isRequired }) => !isRequired);
    const countNestedFields = (candidates: readonly Field[]): number =>
      candidates.filter((field) => this.getFieldPlan(field).isNested).length;
    const sample = optionalFields.slice(0, FIELD_SAMPLE_SIZE);
    const keyPlans = getKeyPlans(this.planner, this.conjunction);
    const isMap = keyPlans.length > 1 || names.size === 0;
    return {
      fields,
      names,
      optionalFields,
      nestedOptionalRatio: countNestedFields(sample) / Math.max(1, sample.length),
      nestedRequiredCount: countNestedFields(fields.filter(({ isRequired }) => isRequired)),
      keyPlans,
      additionalProbability: keyPlans.length === 0 ? 0 : isMap ? 1 : UNDECLARED_KEY_PROBABILITY,
    };
  }
}
