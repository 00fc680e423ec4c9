/**
 * Generates instances at and just past the boundaries of a small schema. It does not plan or guarantee validity,
 * because the oracle labels each instance. This keeps it cheap enough for a schema that is used for only a few dozen
 * cases.
 */
import { getInPlaceChildren, getItemSchemas, getPropertySchemas } from "../../oracles/json-schema/graph.ts";
import type { Numeric, SchemaNode, TypeName } from "../../oracles/json-schema/node.ts";
import { isValid } from "../../oracles/json-schema/validate.ts";
import { type Json, setOwnProperty } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { LETTERS, PATTERNS, type ValuePool } from "./value-pool.ts";

const DEPTH_MAX = 4;
/** Maximum number of candidate values per instance. Nested long arrays would otherwise consume the whole run. */
const ATTEMPTS_MAX = 600;
/** After this many attempts, all remaining values are small. */
const LARGE_VALUE_ATTEMPTS_MAX = 40;
/** Number of times a child is regenerated to make it valid, so that an instance rarely violates many rules. */
const RETRIES_MAX = 3;

/** The subschemas that apply to one value, and the types and constants that they suggest. */
interface Hints {
  readonly nodes: readonly SchemaNode[];
  readonly types: readonly TypeName[];
  readonly constants: readonly Json[];
}

function filterDefinedItems<Item>(items: readonly (Item | undefined)[]): Item[] {
  return items.filter((item) => item !== undefined);
}

function getHintedTypes(node: SchemaNode): TypeName[] {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = node;
  const { prefixItems, items, contains, minItems, maxItems, uniqueItems, unevaluatedItems } = node;
  const { properties, patternProperties, additionalProperties, propertyNames, unevaluatedProperties } = node;
  const { required, dependentRequired, dependentSchemas, minProperties, maxProperties } = node;
  const hints: [TypeName, unknown[]][] = [
    ["number", [minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf]],
    ["string", [node.minLength, node.maxLength, node.pattern]],
    ["array", [prefixItems, items, contains, minItems, maxItems, uniqueItems, unevaluatedItems]],
    ["object", [properties, patternProperties, additionalProperties, propertyNames, unevaluatedProperties]],
    ["object", [required, dependentRequired, dependentSchemas, minProperties, maxProperties]],
  ];
  return [...(node.type ?? []), ...hints.flatMap(([type, keywords]) => filterDefinedItems(keywords).map(() => type))];
}

export class InstanceGenerator {
  private readonly hints = new Map<SchemaNode, Hints>();
  private attemptCount = 0;
  private readonly random: Random;
  private readonly valuePool: ValuePool;
  private readonly root: SchemaNode;

  constructor(random: Random, valuePool: ValuePool, root: SchemaNode) {
    this.random = random;
    this.valuePool = valuePool;
    this.root = root;
  }

  generateInstance(): Json {
    this.attemptCount = 0;
    return this.random.nextBoolean(0.3)
      ? this.generateLikelyValidValue([this.root], 0)
      : this.generateBoundaryValue(this.root, 0);
  }

  private getHints(startNode: SchemaNode): Hints {
    let hints = this.hints.get(startNode);
    if (hints) return hints;
    const reachable = new Set([startNode]);
    for (const node of reachable) for (const child of getInPlaceChildren(node)) reachable.add(child);
    const nodes = [...reachable];
    const constants = nodes.flatMap((node) => filterDefinedItems([node.const, ...(node.enum ?? [])]));
    hints = { nodes, constants, types: nodes.flatMap(getHintedTypes) };
    this.hints.set(startNode, hints);
    return hints;
  }

  /** Returns a value that probably satisfies one of `nodes`. */
  private generateLikelyValidValue(nodes: readonly SchemaNode[], depth: number): Json {
    if (nodes.length === 0) return this.valuePool.generateValue(1);
    const node = this.random.pickItem(nodes);
    let value = this.generateBoundaryValue(node, depth);
    for (let retry = 0; retry < RETRIES_MAX && !isValid(node, value); retry++)
      value = this.generateBoundaryValue(node, depth);
    return value;
  }

  /** Generates one of `count` children. About one of them is generated without validation. */
  private generateChild(nodes: readonly SchemaNode[], count: number, depth: number): Json {
    const skipsValidation = nodes.length > 0 && this.random.nextBoolean(0.6 / count);
    return skipsValidation
      ? this.generateBoundaryValue(this.random.pickItem(nodes), depth + 1)
      : this.generateLikelyValidValue(nodes, depth + 1);
  }

  private generateBoundaryValue(node: SchemaNode, depth: number): Json {
    const { random, valuePool } = this;
    if (depth > DEPTH_MAX || ++this.attemptCount > ATTEMPTS_MAX) return valuePool.generateValue(0);
    const { nodes, types, constants } = this.getHints(node);
    if (constants.length > 0 && random.nextBoolean(types.length > 0 ? 0.4 : 0.9)) {
      const constant = random.pickItem(constants);
      return random.nextBoolean(0.5) ? constant : valuePool.generateSimilarValue(constant);
    }
    if (types.length === 0 || random.nextBoolean(0.12)) return valuePool.generateValue();
    const value = this.generateTypedValue(random.pickItem(types), nodes, depth);
    return random.nextBoolean(0.06) ? valuePool.generateSimilarValue(value) : value;
  }

  private generateTypedValue(type: TypeName, nodes: readonly SchemaNode[], depth: number): Json {
    if (type === "null") return null;
    if (type === "boolean") return this.random.nextBoolean(0.5);
    if (type === "string") return this.generateString(nodes);
    if (type === "array") return this.generateArray(nodes, depth);
    return type === "object" ? this.generateObject(nodes, depth) : this.generateNumber(nodes);
  }

  /** Returns a size within 1 of one of `limits`, or else a small random count. */
  private generateSize(limits: readonly (number | undefined)[]): number {
    const definedLimits = filterDefinedItems(limits);
    if (this.attemptCount > LARGE_VALUE_ATTEMPTS_MAX) return this.random.nextIntBelow(3);
    if (definedLimits.length === 0 || this.random.nextBoolean(0.2)) return this.valuePool.pickCount();
    return Math.max(0, this.random.pickItem(definedLimits) + this.random.nextIntBetween(-1, 1));
  }

  private generateNumber(nodes: readonly SchemaNode[]): number {
    const { random } = this;
    const collectNumbers = (readKeywords: (node: SchemaNode) => (Numeric | undefined)[]): number[] =>
      filterDefinedItems(nodes.flatMap(readKeywords)).map(Number);
    const limits = collectNumbers((node) => [node.minimum, node.maximum, node.exclusiveMinimum, node.exclusiveMaximum]);
    const divisors = collectNumbers((node) => [node.multipleOf]);
    let base = random.pickItem(limits.length > 0 ? limits : this.valuePool.numbers);
    if (divisors.length > 0 && random.nextBoolean(0.7)) {
      const factor = random.nextIntBetween(-3, random.pickItem([3, 30, 3000, 2 ** 33]));
      base = Number((random.pickItem(divisors) * factor).toPrecision(15));
    }
    if (random.nextBoolean(0.45)) return base;
    const minDelta = Math.max(Math.abs(base) * Number.EPSILON, Number.MIN_VALUE);
    const delta = random.pickItem([1, 1, 0.5, 1e-8, minDelta]);
    const shifted = base + random.pickItem([delta, -delta]);
    return delta === minDelta ? shifted : Number(shifted.toPrecision(15));
  }

  private generateString(nodes: readonly SchemaNode[]): string {
    const { random } = this;
    const samples = nodes.flatMap((node) => (node.pattern && PATTERNS.get(node.pattern.source)) ?? []);
    if (samples.length > 0 && random.nextBoolean(0.7)) return this.generateVariant(random.pickItem(samples));
    const length = this.generateSize(nodes.flatMap((node) => [node.minLength, node.maxLength]));
    if (length < 2 && random.nextBoolean(0.3)) return this.valuePool.pickName();
    const letters = ["a", random.nextBoolean(0.3) ? "😀" : random.pickItem(LETTERS)];
    return Array.from({ length }, () => random.pickItem(letters)).join("");
  }

  private generateVariant(sample: string): string {
    if (this.random.nextBoolean(0.6)) return sample;
    return this.random.pickItem([`${sample}\n`, `\n${sample}`, sample.toUpperCase(), `${sample} `, `-${sample}`]);
  }

  private generateArray(nodes: readonly SchemaNode[], depth: number): Json[] {
    const { random } = this;
    const limits = nodes.flatMap((node) => [node.minItems, node.maxItems, node.prefixItems?.length]);
    const counts = nodes.flatMap((node) => [node.minContains, node.maxContains]);
    const isUnique = nodes.some((node) => node.uniqueItems);
    const isLong = depth === 0 && random.nextBoolean(isUnique ? 0.2 : 0.03);
    const length = isLong ? this.valuePool.pickLargeCount() : this.generateSize([...limits, ...counts]);
    const items: Json[] = [];
    for (let index = 0; index < length; index++) {
      const children = nodes.flatMap((node) => getItemSchemas(node, index));
      // A long array of random items would almost always contain a duplicate.
      if (isUnique && length > 4 && children.length === 0) items.push(index);
      else items.push(this.generateChild(children, length, depth));
    }
    if (isUnique && length > 0 && random.nextBoolean(0.6)) {
      const original = random.pickItem([items[0], random.pickItem(items)]);
      const insertIndex = random.pickItem([length, random.nextIntBelow(length)]);
      items.splice(insertIndex, 0, random.nextBoolean(0.5) ? original : this.valuePool.generateSimilarValue(original));
    }
    return items;
  }

  private generateObject(nodes: readonly SchemaNode[], depth: number): Json {
    const { random, valuePool } = this;
    const keys = new Set(valuePool.names.filter(() => random.nextBoolean(0.45)));
    for (const node of nodes) {
      for (const key of node.required ?? []) if (random.nextBoolean(0.7)) keys.add(key);
      for (const [{ source }] of node.patternProperties ?? []) {
        if (random.nextBoolean(0.6))
          keys.add(this.generateVariant(random.pickItem(PATTERNS.get(source) ?? valuePool.names)));
      }
      if (node.propertyNames && random.nextBoolean(0.7))
        keys.add(this.generateString(this.getHints(node.propertyNames).nodes));
    }
    const limits = filterDefinedItems(nodes.flatMap((node) => [node.minProperties, node.maxProperties]));
    const count = limits.length > 0 || random.nextBoolean(0.1) ? this.generateSize(limits) : keys.size;
    while (keys.size < count) keys.add(`k${keys.size}`);
    const object: Record<string, Json> = {};
    for (const key of random.shuffleItems([...keys]).slice(0, count)) {
      setOwnProperty(
        object,
        key,
        this.generateChild(
          nodes.flatMap((node) => getPropertySchemas(node, key)),
          count,
          depth,
        ),
      );
    }
    return object;
  }
}
