/** Generators for each keyword, in each draft that defines it. */
import type { Draft } from "../../oracles/json-schema/node.ts";
import { toCanonicalString } from "../../oracles/json-schema/values.ts";
import type { Json, JsonObject } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { PATTERNS, type ValuePool } from "./value-pool.ts";

/** The instance type that a keyword applies to. Keywords for the same type are combined, so that they interact. */
export type TargetType = "number" | "string" | "array" | "object";

/** The inputs available to a keyword generator at one schema location. */
export interface KeywordContext {
  readonly random: Random;
  readonly valuePool: ValuePool;
  readonly draft: Draft;
  readonly instanceType: TargetType;
  /** Returns a subschema that applies to the same value. */
  generateInPlaceSchema(): Json;
  /** Returns a subschema that applies to a child of the value. */
  generateChildSchema(instanceType?: TargetType): Json;
  generateReference(): JsonObject;
  generateDynamicReference(): JsonObject;
}

export interface KeywordGenerator {
  readonly instanceType?: TargetType;
  readonly minDraft?: Draft;
  /** True if the keyword contains subschemas. */
  readonly hasSubschemas?: boolean;
  generateKeywords(context: KeywordContext): JsonObject;
}

const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"];
const DIVISORS = [1, 2, 3, 10, 0.5, 0.25, 1.5, 0.1, 0.01, 0.0001];
const PATTERN_SOURCES = [...PATTERNS.keys()];

function generateArray<Item>(count: number, createItem: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => createItem(index));
}

function generateObject(names: readonly string[], generateValue: () => Json): JsonObject {
  return Object.fromEntries(names.map((name) => [name, generateValue()]));
}

function generateType({ random, instanceType }: KeywordContext): JsonObject {
  const first = random.nextBoolean(0.5) ? instanceType : random.pickItem(TYPES);
  return {
    type: random.nextBoolean(0.7) ? first : [...new Set([first, random.pickItem(TYPES), random.pickItem(TYPES)])],
  };
}

function generateEnum({ valuePool }: KeywordContext): JsonObject {
  const members = generateArray(valuePool.pickCount() + 1, (index) => (index < 4 ? valuePool.generateValue() : index));
  return { enum: [...new Map(members.map((member) => [toCanonicalString(member), member])).values()] };
}

function createBoundGenerator(inclusive: string, exclusive: string): KeywordGenerator {
  const generateKeywords = ({ random, valuePool, draft }: KeywordContext): JsonObject => {
    const pickLimit = (): number => random.pickItem(valuePool.numbers);
    if (random.nextBoolean(0.45)) return { [inclusive]: pickLimit() };
    if (draft === 4) return { [inclusive]: pickLimit(), [exclusive]: random.nextBoolean(0.7) };
    return { [exclusive]: pickLimit(), ...(random.nextBoolean(0.2) && { [inclusive]: pickLimit() }) };
  };
  return { instanceType: "number", generateKeywords };
}

function createCountGenerator(instanceType: TargetType, keyword: string): KeywordGenerator {
  return { instanceType, generateKeywords: ({ valuePool }) => ({ [keyword]: valuePool.pickCount() }) };
}

/** Returns a subschema for the children that other keywords do not cover. `false` is the most common choice. */
function generateRemainderSchema({ random, generateChildSchema }: KeywordContext): Json {
  return random.nextBoolean(0.55) ? false : generateChildSchema();
}

function generateTuple(context: KeywordContext): JsonObject {
  const [first, rest] = context.draft === 2020 ? ["prefixItems", "items"] : ["items", "additionalItems"];
  const items = generateArray(context.random.nextIntBetween(1, 3), () => context.generateChildSchema());
  return { [first]: items, ...(context.random.nextBoolean(0.5) && { [rest]: generateRemainderSchema(context) }) };
}

function generateContainsCounts({ random, draft }: KeywordContext): JsonObject {
  const keywords = ["minContains", "maxContains"].filter(() => draft >= 2019 && random.nextBoolean(0.5));
  return generateObject(keywords, () => random.pickItem([0, 0, 1, 2, 2, 3]));
}

function generateDependencies(keyword: string, context: KeywordContext, generateValue: () => Json): JsonObject {
  return {
    [context.draft >= 2019 ? keyword : "dependencies"]: generateObject(
      context.valuePool.pickNames().slice(0, 2),
      generateValue,
    ),
  };
}

function createCompositionGenerator(keyword: string): KeywordGenerator {
  return {
    hasSubschemas: true,
    generateKeywords: ({ random, generateInPlaceSchema }) => ({
      [keyword]: generateArray(random.pickItem([1, 2, 2, 2, 3, 4]), generateInPlaceSchema),
    }),
  };
}

function generateConditional({ random, generateInPlaceSchema }: KeywordContext): JsonObject {
  const keywords = ["if", "then", "else"].filter((keyword) => random.nextBoolean(keyword === "if" ? 0.93 : 0.65));
  return generateObject(keywords, generateInPlaceSchema);
}

/**
 * Generates an `unevaluated` keyword next to an applicator whose subschemas each evaluate a few children and usually
 * pass.
 */
function createUnevaluatedGenerator(instanceType: "array" | "object"): KeywordGenerator {
  const generateKeywords = (context: KeywordContext): JsonObject => {
    const { random, valuePool, generateChildSchema } = context;
    const lenientContext: KeywordContext = {
      ...context,
      generateChildSchema: () => (random.nextBoolean(0.6) ? true : generateChildSchema()),
    };
    const generateEvaluatingSchema = (): JsonObject => {
      if (random.nextBoolean(0.25)) return generateApplicator();
      return instanceType === "array"
        ? generateTuple(lenientContext)
        : { properties: generateObject([valuePool.pickName()], lenientContext.generateChildSchema) };
    };
    let depth = 0;
    const generateApplicator = (): JsonObject => {
      const generators = instanceType === "array" ? COMPOSITIONS : [...COMPOSITIONS, DEPENDENT_SCHEMAS];
      return depth++ < 2
        ? random.pickItem(generators).generateKeywords({ ...context, generateInPlaceSchema: generateEvaluatingSchema })
        : {};
    };
    const keyword = instanceType === "array" ? "unevaluatedItems" : "unevaluatedProperties";
    return {
      ...(random.nextBoolean(0.3) && generateEvaluatingSchema()),
      ...generateApplicator(),
      [keyword]: generateRemainderSchema(context),
    };
  };
  return { instanceType, hasSubschemas: true, minDraft: 2019, generateKeywords };
}

function generatePropertyNames(context: KeywordContext): JsonObject {
  const { random, valuePool } = context;
  const simpleSchemas: JsonObject[] = [
    { pattern: random.pickItem(PATTERN_SOURCES) },
    { enum: valuePool.pickNames() },
    { maxLength: 1 },
  ];
  return {
    propertyNames: random.nextBoolean(0.5) ? random.pickItem(simpleSchemas) : context.generateChildSchema("string"),
  };
}

/** Generates keywords that must not affect validation. */
function generateAnnotations({ random, valuePool, draft }: KeywordContext): JsonObject {
  return random.pickItem<JsonObject>([
    { default: valuePool.generateValue() },
    { title: valuePool.pickName(), description: valuePool.pickName() },
    { "x-note": valuePool.generateValue() },
    { format: random.pickItem(["email", "date-time", "ipv4", "uri"]) },
    draft >= 7 ? { readOnly: true, examples: [valuePool.generateValue()], $comment: valuePool.pickName() } : {},
    draft < 2020 ? { additionalItems: false } : { maxContains: 0 },
  ]);
}

const DEPENDENT_SCHEMAS: KeywordGenerator = {
  instanceType: "object",
  hasSubschemas: true,
  generateKeywords: (context) => generateDependencies("dependentSchemas", context, context.generateInPlaceSchema),
};

const COMPOSITIONS: readonly KeywordGenerator[] = [
  createCompositionGenerator("allOf"),
  createCompositionGenerator("anyOf"),
  createCompositionGenerator("oneOf"),
  { hasSubschemas: true, generateKeywords: ({ generateInPlaceSchema }) => ({ not: generateInPlaceSchema() }) },
  { hasSubschemas: true, minDraft: 7, generateKeywords: generateConditional },
];

export const KEYWORD_GENERATORS: readonly KeywordGenerator[] = [
  { generateKeywords: generateType },
  { generateKeywords: generateEnum },
  { minDraft: 6, generateKeywords: ({ valuePool }) => ({ const: valuePool.generateValue() }) },
  { generateKeywords: generateAnnotations },

  createBoundGenerator("minimum", "exclusiveMinimum"),
  createBoundGenerator("maximum", "exclusiveMaximum"),
  { instanceType: "number", generateKeywords: ({ random }) => ({ multipleOf: random.pickItem(DIVISORS) }) },

  createCountGenerator("string", "minLength"),
  createCountGenerator("string", "maxLength"),
  { instanceType: "string", generateKeywords: ({ random }) => ({ pattern: random.pickItem(PATTERN_SOURCES) }) },

  createCountGenerator("array", "minItems"),
  createCountGenerator("array", "maxItems"),
  { instanceType: "array", generateKeywords: ({ random }) => ({ uniqueItems: random.nextBoolean(0.9) }) },
  {
    instanceType: "array",
    hasSubschemas: true,
    generateKeywords: ({ generateChildSchema }) => ({ items: generateChildSchema() }),
  },
  { instanceType: "array", hasSubschemas: true, generateKeywords: generateTuple },
  {
    instanceType: "array",
    hasSubschemas: true,
    minDraft: 6,
    generateKeywords: (context) => ({ contains: context.generateChildSchema(), ...generateContainsCounts(context) }),
  },
  {
    instanceType: "array",
    hasSubschemas: true,
    minDraft: 2019,
    generateKeywords: (context) => ({ unevaluatedItems: generateRemainderSchema(context) }),
  },

  createCountGenerator("object", "minProperties"),
  createCountGenerator("object", "maxProperties"),
  { instanceType: "object", generateKeywords: ({ valuePool }) => ({ required: valuePool.pickNames() }) },
  {
    instanceType: "object",
    generateKeywords: (context) =>
      generateDependencies("dependentRequired", context, () => context.valuePool.pickNames()),
  },
  DEPENDENT_SCHEMAS,
  {
    instanceType: "object",
    hasSubschemas: true,
    generateKeywords: ({ valuePool, generateChildSchema }) => ({
      properties: generateObject(valuePool.pickNames(), generateChildSchema),
    }),
  },
  {
    instanceType: "object",
    hasSubschemas: true,
    generateKeywords: ({ random, generateChildSchema }) => ({
      patternProperties: generateObject(
        generateArray(random.nextIntBetween(1, 2), () => random.pickItem(PATTERN_SOURCES)),
        generateChildSchema,
      ),
    }),
  },
  {
    instanceType: "object",
    hasSubschemas: true,
    generateKeywords: (context) => ({ additionalProperties: generateRemainderSchema(context) }),
  },
  { instanceType: "object", hasSubschemas: true, minDraft: 6, generateKeywords: generatePropertyNames },
  {
    instanceType: "object",
    hasSubschemas: true,
    minDraft: 2019,
    generateKeywords: (context) => ({ unevaluatedProperties: generateRemainderSchema(context) }),
  },

  ...COMPOSITIONS,
  createUnevaluatedGenerator("array"),
  createUnevaluatedGenerator("object"),
  { hasSubschemas: true, generateKeywords: ({ generateReference }) => generateReference() },
  {
    hasSubschemas: true,
    minDraft: 2019,
    generateKeywords: ({ generateDynamicReference }) => generateDynamicReference(),
  },
];
