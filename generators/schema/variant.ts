/**
 * Generates values for the atoms of a conjunction: selects a JSON type and delegates to the generator for that type.
 */
import { cloneJson, type Json } from "../../src/core/json.ts";
import type { Conjunction } from "./conjunction.ts";
import {
  CONTAINER_RETRY_COST,
  EMPTY_FIELD_STATE,
  type GenerationContext,
  MAX_HEIGHT,
  type ValueGenerator,
} from "./context.ts";
import { satisfiesAllRules } from "./logic/evaluate.ts";
import { ANY_TYPE, ARRAY, BOOLEAN, NULL, NUMBER, OBJECT, type Rule, STRING } from "./logic/rule.ts";
import type { Planner } from "./plan.ts";
import { ArrayGenerator } from "./values/array.ts";
import { NumberGenerator } from "./values/number.ts";
import { ObjectGenerator } from "./values/object.ts";
import { StringGenerator } from "./values/string.ts";

/** The JSON types, in ascending order of the cost of checking satisfiability. */
const TYPES = [NULL, BOOLEAN, NUMBER, STRING, ARRAY, OBJECT];
/** A schema with `properties` and no `type` allows any type, but is intended for objects. */
const CONSTRAINED_TYPE_WEIGHT = 40;
/** Maximum size budget for a value that the schema does not constrain. */
const UNCONSTRAINED_SIZE_BUDGET = 6;
const MAX_ATTEMPTS = 8;
const MAX_PREDICATE_ATTEMPTS = 48;
/** Retries for a predicate cycle through the size budgets below this value. */
const PREDICATE_BUDGET_PERIOD = 8;

function createEnumGenerator(values: readonly Json[]): ValueGenerator {
  return {
    getMinHeight: () => (values.length > 0 ? 0 : Infinity),
    generateValue: ({ random }) => cloneJson(values.length === 1 ? values[0] : random.pickItem(values)),
  };
}

/** Wraps a container generator with rejection sampling for `exclusions`, which it does not satisfy by construction. */
function applyExclusions(generator: ValueGenerator, exclusions: readonly Rule[]): ValueGenerator {
  if (exclusions.length === 0) return generator;
  return {
    getMinHeight: (limit) => generator.getMinHeight(limit),
    generateValue: (context, sizeBudget, fieldState) => {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        const value = generator.generateValue(
          context,
          attempt === 0 ? sizeBudget : Math.max(sizeBudget, attempt),
          fieldState,
        );
        if (value === undefined || satisfiesAllRules(exclusions, value)) return value;
        if (!context.consumeRetry(CONTAINER_RETRY_COST)) break;
      }
      return undefined;
    },
  };
}

interface GeneratorTable {
  /** Every satisfiable generator, repeated according to its weight. */
  readonly all: readonly ValueGenerator[];
  readonly smallest: readonly ValueGenerator[];
  /** Generators for the array and object types that the schema constrains. */
  readonly nested: readonly ValueGenerator[];
  readonly hasScalars: boolean;
  readonly height: number;
  /** The only allowed value, if it is a scalar. */
  readonly constant: Json | undefined;
  readonly maxSizeBudget: number;
}

export class Variant {
  private readonly generators = new Map<number, ValueGenerator>();
  private readonly predicates: readonly Rule[];
  private table?: GeneratorTable;
  private readonly planner: Planner;
  readonly conjunction: Conjunction;

  constructor(planner: Planner, conjunction: Conjunction) {
    this.planner = planner;
    this.conjunction = conjunction;
    this.predicates = conjunction.getAtoms("predicate");
  }

  get minHeight(): number {
    this.table ??= this.createTable();
    return this.table.height;
  }

  get hasChildren(): boolean {
    this.table ??= this.createTable();
    return this.table.nested.length > 0;
  }

  getMinHeight(limit: number): number {
    let minHeight = Infinity;
    for (const type of this.getTypes()) {
      minHeight = Math.min(minHeight, this.getGenerator(type).getMinHeight(limit));
      if (minHeight === 0) break;
    }
    return minHeight;
  }

  generateValue(context: GenerationContext, sizeBudget: number): Json | undefined {
    const { predicates } = this;
    if (predicates.length === 0) return this.generateCandidate(context, sizeBudget);
    for (let attempt = 0; attempt < MAX_PREDICATE_ATTEMPTS; attempt++) {
      // The distributions of `context` may exclude every solution, so each retry samples new ones.
      const attemptContext = attempt === 0 ? context : context.createRetryContext();
      const value = this.generateCandidate(
        attemptContext,
        attempt === 0 ? sizeBudget : attempt % PREDICATE_BUDGET_PERIOD,
      );
      if (value !== undefined && satisfiesAllRules(predicates, value)) return value;
      if (!context.consumeRetry(CONTAINER_RETRY_COST)) break;
    }
    return undefined;
  }

  private generateCandidate(context: GenerationContext, sizeBudget: number): Json | undefined {
    this.table ??= this.createTable();
    const { random } = context;
    if (this.table.constant !== undefined) return this.table.constant;
    const fieldState = this.table.hasScalars ? context.getFieldState<Json>(this) : EMPTY_FIELD_STATE;
    if (
      fieldState.lastValue !== undefined &&
      fieldState.repeatProbability > 0 &&
      random.nextBoolean(fieldState.repeatProbability)
    )
      return fieldState.lastValue;
    const { smallest, nested, all } = this.table;
    const generators = sizeBudget < 1 ? smallest : context.isDeep && nested.length > 0 ? nested : all;
    const cappedBudget = Math.min(sizeBudget, this.table.maxSizeBudget);
    let value = (generators.length === 1 ? generators[0] : random.pickItem(generators)).generateValue(
      context,
      cappedBudget,
      fieldState,
    );
    for (
      let attempt = 0;
      value === undefined && generators.length > 1 && attempt < MAX_ATTEMPTS && context.consumeRetry();
      attempt++
    ) {
      value = random.pickItem(generators).generateValue(context, cappedBudget, fieldState);
    }
    if (context.config.reuseProbability === 0 || typeof value === "object" || fieldState === EMPTY_FIELD_STATE)
      return value;
    fieldState.lastValue = value;
    if (typeof value === "string") context.strings.push(value);
    else if (typeof value === "number") context.numbers.push(value);
    return value;
  }

  getTypes(): number[] {
    return this.conjunction.values ? [ANY_TYPE] : TYPES.filter((type) => type & this.conjunction.types);
  }

  getGenerator(type: number): ValueGenerator {
    if (!this.generators.has(type)) this.generators.set(type, this.createGenerator(type));
    return this.generators.get(type) as ValueGenerator;
  }

  private createGenerator(type: number): ValueGenerator {
    const { planner, conjunction } = this;
    if (conjunction.values) return createEnumGenerator(conjunction.values);
    if (type === NUMBER) return new NumberGenerator(conjunction);
    if (type === STRING) return new StringGenerator(conjunction);
    const exclusions = conjunction.getAtoms("enum");
    if (type === ARRAY) return applyExclusions(new ArrayGenerator(planner, conjunction), exclusions);
    if (type === OBJECT) return applyExclusions(new ObjectGenerator(planner, conjunction), exclusions);
    return createEnumGenerator(
      (type === NULL ? [null] : [false, true]).filter((value) => satisfiesAllRules(exclusions, value)),
    );
  }

  private createTable(): GeneratorTable {
    const constrainedTypes = this.conjunction.atoms.reduce(
      (types, atom) => (atom.types === ANY_TYPE ? types : types | atom.types),
      0,
    );
    const entries = this.getTypes()
      .map((type) => ({
        type,
        generator: this.getGenerator(type),
        height: this.getGenerator(type).getMinHeight(MAX_HEIGHT),
      }))
      .filter(({ height }) => height <= MAX_HEIGHT);
    const height = Math.min(...entries.map((entry) => entry.height));
    const { values } = this.conjunction;
    const allowsAnyType = (this.conjunction.types | NUMBER) === ANY_TYPE;
    const applyWeights = (selectedEntries: typeof entries): ValueGenerator[] =>
      selectedEntries.flatMap(({ type, generator }) =>
        Array(
          allowsAnyType && type & constrainedTypes && selectedEntries.length > 1 ? CONSTRAINED_TYPE_WEIGHT : 1,
        ).fill(generator),
      );
    return {
      all: applyWeights(entries),
      smallest: applyWeights(entries.filter((entry) => entry.height === height)),
      nested: values ? [] : applyWeights(entries.filter(({ type }) => type & constrainedTypes & (ARRAY | OBJECT))),
      hasScalars: entries.some(({ type }) => type !== ARRAY && type !== OBJECT),
      height,
      constant: values?.length === 1 && typeof values[0] !== "object" ? values[0] : undefined,
      maxSizeBudget: constrainedTypes & (ARRAY | OBJECT) || !allowsAnyType ? Infinity : UNCONSTRAINED_SIZE_BUDGET,
    };
  }
}
