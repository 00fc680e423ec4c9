/**
 * Generates small schemas that are valid for their draft: every reference resolves, and every cycle descends into the
 * instance.
 */
import { META_SCHEMA_URIS } from "../../oracles/json-schema/dialect.ts";
import type { Draft } from "../../oracles/json-schema/node.ts";
import { type Json, type JsonObject, toPointer } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import type { KeywordContext, KeywordGenerator, TargetType } from "./keywords.ts";
import { toReference } from "./normalize-schema.ts";
import type { ValuePool } from "./value-pool.ts";

/** A reserved domain, so that a validator that wrongly tries to download the schema reaches no host. */
const BASE_URI = "https://schemas.invalid/";
/** Nesting stops after this many subschemas. Small schemas expose the bugs, and compilation is the main cost. */
const NESTING_SUBSCHEMAS_MAX = 7;
const DYNAMIC_ANCHOR = "node";
const INSTANCE_TYPES: readonly TargetType[] = ["number", "string", "array", "array", "object", "object", "object"];

/** A schema with its own identifier and definitions. */
interface Resource {
  readonly definitions: Map<string, Json>;
  /** References to completed definitions, which can be reused without creating a cycle. */
  readonly references: string[];
  hasDynamicAnchor: boolean;
}

interface Position {
  readonly resource: Resource;
  readonly instanceType: TargetType;
  /** Number of nesting levels that remain. */
  readonly depth: number;
  /** True below a keyword that descends into the instance, where a reference to the root is safe. */
  readonly isGuarded: boolean;
}

export class SchemaGenerator {
  private readonly generators: readonly KeywordGenerator[];
  private subschemaCount = 0;
  private definitionCount = 0;
  private needsBaseUri = false;
  private readonly random: Random;
  private readonly valuePool: ValuePool;
  private readonly draft: Draft;

  constructor(random: Random, valuePool: ValuePool, draft: Draft, generators: readonly KeywordGenerator[]) {
    this.random = random;
    this.valuePool = valuePool;
    this.draft = draft;
    this.generators = generators.filter(({ minDraft = 4 }) => minDraft <= draft);
  }

  generateSchema(): Json {
    const body = this.generateResource(this.pickInstanceType(), this.random.pickItem([1, 1, 2, 2, 3]));
    const declaresDraft = this.draft !== 2020 || this.random.nextBoolean(0.8);
    return {
      ...(declaresDraft && { $schema: META_SCHEMA_URIS[this.draft] }),
      ...(this.needsBaseUri && this.createIdKeyword(`${BASE_URI}root`)),
      ...body,
    };
  }

  /** Prefers an instance type that has keyword generators in this batch. */
  private pickInstanceType(): TargetType {
    return (
      (this.generators.length > 0 && this.random.pickItem(this.generators).instanceType) ||
      this.random.pickItem(INSTANCE_TYPES)
    );
  }

  private createIdKeyword(id: string): JsonObject {
    return { [this.draft === 4 ? "id" : "$id"]: id };
  }

  private getDefinitionsKeyword(): string {
    return this.draft >= 2019 ? "$defs" : "definitions";
  }

  private generateResource(instanceType: TargetType, depth: number): JsonObject {
    const resource: Resource = { definitions: new Map(), references: [], hasDynamicAnchor: false };
    const position = { resource, instanceType, depth, isGuarded: false };
    const body = this.wrapLegacyRef(this.generateKeywords(position, this.random.pickItem([1, 1, 1, 2, 2, 3, 4])));
    const anchor = resource.hasDynamicAnchor ? this.generateDynamicAnchor(position) : {};
    const definitions = Object.fromEntries(resource.definitions);
    return {
      ...anchor,
      ...body,
      ...(resource.definitions.size > 0 && { [this.getDefinitionsKeyword()]: definitions }),
    };
  }

  /** Up to draft 7, `$ref` disables a sibling identifier or definitions, so it is wrapped in `allOf`. */
  private wrapLegacyRef(schema: JsonObject): JsonObject {
    return this.draft <= 7 && schema.$ref !== undefined ? { allOf: [schema] } : schema;
  }

  private generateKeywords(position: Position, count: number): JsonObject {
    const canNest = this.subschemaCount++ < NESTING_SUBSCHEMAS_MAX && position.depth > 0;
    const applicable = this.generators.filter(
      ({ instanceType = position.instanceType, hasSubschemas }) =>
        (canNest || !hasSubschemas) && (instanceType === position.instanceType || this.random.nextBoolean(0.05)),
    );
    const context = this.createKeywordContext(position);
    const selected = this.random.shuffleItems(applicable).slice(0, count);
    return Object.assign({}, ...selected.map((generator) => generator.generateKeywords(context)));
  }

  private generateSubschema(position: Position): Json {
    const { random } = this;
    const schema = random.nextBoolean(0.15) ? {} : this.generateKeywords(position, random.pickItem([1, 1, 1, 2, 2, 3]));
    if (Object.keys(schema).length > 0) return schema;
    // A batch without assertion keywords still needs subschemas that distinguish values.
    const simpleSchemas: Json[] = [
      {},
      { type: position.instanceType },
      { type: "integer" },
      { enum: [this.valuePool.generateValue(0)] },
    ];
    return random.pickItem(this.draft === 4 ? simpleSchemas : [...simpleSchemas, true, false]);
  }

  private createKeywordContext(position: Position): KeywordContext {
    const { random, valuePool, draft } = this;
    const depth = position.depth - 1;
    return {
      ...{ random, valuePool, draft, instanceType: position.instanceType },
      generateInPlaceSchema: () =>
        this.generateSubschema({ ...position, depth: depth === 0 && random.nextBoolean(0.5) ? 1 : depth }),
      generateChildSchema: (instanceType = this.pickInstanceType()) =>
        this.generateSubschema({ ...position, depth, instanceType, isGuarded: true }),
      generateReference: () => ({ $ref: this.generateReference({ ...position, depth }) }),
      generateDynamicReference: () => this.generateDynamicReference({ ...position, depth }),
    };
  }

  private generateReference(position: Position): string {
    const { random } = this;
    const { references } = position.resource;
    if (position.isGuarded && random.nextBoolean(0.35)) return "#";
    if (references.length > 0 && random.nextBoolean(0.4)) return random.pickItem(references);
    const reference = random.nextBoolean(0.2) ? this.defineResource(position) : this.defineSubschema(position);
    references.push(reference);
    return reference;
  }

  private addDefinition({ definitions }: Resource, schema: Json): string {
    const preferredName = this.valuePool.pickName();
    const name = definitions.has(preferredName) ? `d${this.definitionCount++}` : preferredName;
    definitions.set(name, schema);
    return toReference(toPointer([this.getDefinitionsKeyword(), name]));
  }

  private defineSubschema(position: Position): string {
    const innerPosition = { ...position, isGuarded: false };
    if (this.random.nextBoolean(0.75))
      return this.addDefinition(position.resource, this.generateSubschema(innerPosition));
    const name = `n${this.definitionCount++}`;
    const anchor = this.draft >= 2019 ? { $anchor: name } : this.createIdKeyword(`#${name}`);
    this.addDefinition(position.resource, {
      ...anchor,
      ...this.wrapLegacyRef(this.generateKeywords(innerPosition, 1)),
    });
    return `#${name}`;
  }

  private defineResource({ resource, instanceType, depth }: Position): string {
    const name = `r${this.definitionCount++}`;
    const pickUriForm = (): string => (this.random.nextBoolean(0.7) ? name : BASE_URI + name);
    this.needsBaseUri = true;
    this.addDefinition(resource, {
      ...this.createIdKeyword(pickUriForm()),
      ...this.generateResource(instanceType, Math.max(depth, 1)),
    });
    return pickUriForm();
  }

  /** Either recurses through a child of the value, or extends another resource that may do so. */
  private generateDynamicReference(position: Position): JsonObject {
    position.resource.hasDynamicAnchor = true;
    const reference: JsonObject = this.draft === 2019 ? { $recursiveRef: "#" } : { $dynamicRef: `#${DYNAMIC_ANCHOR}` };
    if (position.isGuarded) return reference;
    if (this.definitionCount < 2 && this.random.nextBoolean(0.5)) return { $ref: this.defineResource(position) };
    return position.instanceType === "array" ? { items: reference } : { additionalProperties: reference };
  }

  private generateDynamicAnchor(position: Position): JsonObject {
    if (this.draft === 2019) return { $recursiveAnchor: this.random.nextBoolean(0.8) };
    const anchor = { [this.random.nextBoolean(0.85) ? "$dynamicAnchor" : "$anchor"]: DYNAMIC_ANCHOR };
    if (this.random.nextBoolean(0.6)) return anchor;
    this.addDefinition(position.resource, { ...anchor, ...this.generateKeywords({ ...position, depth: 0 }, 1) });
    return {};
  }
}
