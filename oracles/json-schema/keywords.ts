/** Reads and validates the keywords of one subschema, and converts them to the names and semantics of draft 2020-12. */
import { getErrorMessage } from "../../src/core/errors.ts";
import { isArray, isObject, type Json, type JsonObject, type Path } from "../../src/core/json.ts";
import { getStandardDialect, shouldIgnoreRefSiblings } from "./dialect.ts";
import type { ExtensionContext } from "./extensions/context.ts";
import { isForeignPattern, translatePattern } from "./extensions/foreign-patterns.ts";
import { FORMATS, isRegex } from "./formats.ts";
import type { Keywords, Numeric, Pattern, SchemaNode, TypeName } from "./node.ts";
import { createSafeRegex } from "./patterns.ts";
import { createSchemaError, type SchemaLocation } from "./registry.ts";
import { hasType, isNumeric } from "./values.ts";

/** Resolves the subschemas that a schema contains or references. The returned nodes may not be populated yet. */
export interface NodeResolver {
  resolveChild(path: Path): SchemaNode;
  resolveReference(keyword: string, resolveReference: string): SchemaNode;
}

/** The maximum nesting depth of groups in a pattern, because the parsers are recursive. */
const GROUP_DEPTH_MAX = 200;
const TYPE_NAMES: readonly Json[] = ["null", "boolean", "integer", "number", "string", "array", "object"];

export class KeywordReader {
  private readonly activeKeywords = new Map<string, Json>();
  private readonly location: SchemaLocation;
  private readonly resolver: NodeResolver;
  private readonly extensions?: ExtensionContext;

  /** Without `extensions`, patterns are read as ECMA-262 only. */
  constructor(location: SchemaLocation, resolver: NodeResolver, extensions?: ExtensionContext) {
    this.extensions = extensions;
    this.location = location;
    this.resolver = resolver;
    const { value, dialect } = location;
    if (!isObject(value) && typeof value !== "boolean")
      throw createSchemaError(location, [], "a schema is an object or a boolean");
    for (const keyword of shouldIgnoreRefSiblings(value, dialect) ? ["$ref"] : Object.keys(value)) {
      const keywordValue = (value as JsonObject)[keyword];
      // A schema built in code may contain `undefined`, which JSON serialization would omit.
      if (dialect.keywords.has(keyword) && keywordValue !== undefined) this.activeKeywords.set(keyword, keywordValue);
    }
  }

  /** Assigns every field of `node`, so that all nodes share one hidden class and property access is fast. */
  populateNode(node: Keywords, assertFormats: boolean): void {
    node.never = this.location.value === false || undefined;
    node.type = this.readTypes();
    node.const = this.activeKeywords.get("const");
    node.enum = this.readKeyword("enum", isArray, "an array");
    this.readNumeric(node);
    this.readString(node, assertFormats);
    this.readArray(node);
    this.readObject(node);
    this.readInPlaceApplicators(node);
    node.predicates = undefined;
    node.preferred = undefined;
  }

  private readNumeric(node: Keywords): void {
    [node.minimum, node.exclusiveMinimum] = this.readBounds("minimum", "exclusiveMinimum");
    [node.maximum, node.exclusiveMaximum] = this.readBounds("maximum", "exclusiveMaximum");
    node.multipleOf = this.readKeyword("multipleOf", isPositiveNumber, "a number above 0");
  }

  private readString(node: Keywords, assertFormats: boolean): void {
    node.minLength = this.readCount("minLength");
    node.maxLength = this.readCount("maxLength");
    const source = this.readKeyword("pattern", isString, "a string");
    node.pattern = source === undefined ? undefined : this.compilePattern(source, ["pattern"]);
    node.format = this.readKeyword("format", isString, "a string");
    const isAsserted = assertFormats || this.location.dialect.assertsFormats;
    node.matchesFormat = isAsserted ? FORMATS.get(node.format as string) : undefined;
  }

  private readArray(node: Keywords): void {
    const { draft, isInferred } = this.location.dialect;
    const isTuple = isArray(this.activeKeywords.get("items")) && (draft < 2020 || isInferred);
    node.prefixItems = this.readSchemaArray(isTuple ? "items" : "prefixItems");
    node.items = this.readSchema(isTuple ? "additionalItems" : "items");
    node.contains = this.readSchema("contains");
    node.minContains = node.contains && this.readCount("minContains");
    node.maxContains = node.contains && this.readCount("maxContains");
    node.minItems = this.readCount("minItems");
    node.maxItems = this.readCount("maxItems");
    node.uniqueItems = this.readKeyword("uniqueItems", isBoolean, "true or false") || undefined;
    node.unevaluatedItems = this.readSchema("unevaluatedItems");
  }

  private readObject(node: Keywords): void {
    node.properties = toNonEmptyMap(
      this.readMembers("properties").map(([key, , path]) => [key, this.resolver.resolveChild(path)]),
    );
    node.patternProperties = toNonEmptyArray(
      this.readMembers("patternProperties").map(([key, , path]) => [
        this.compilePattern(key, path),
        this.resolver.resolveChild(path),
      ]),
    );
    node.additionalProperties = this.readSchema("additionalProperties");
    node.propertyNames = this.readSchema("propertyNames");
    const required = this.activeKeywords.get("required");
    // `required` is a boolean in a Swagger parameter, and often, incorrectly, in a property schema.
    const isFlag = isBoolean(required) && this.location.dialect.isOpenApi;
    node.required = required === undefined || isFlag ? undefined : this.readPropertyNames(required, ["required"]);
    const dependencies = this.readMembers("dependencies");
    const requiredEntries = [
      ...dependencies.filter(([, value]) => isArray(value)),
      ...this.readMembers("dependentRequired"),
    ];
    const schemas = [...dependencies.filter(([, value]) => !isArray(value)), ...this.readMembers("dependentSchemas")];
    node.dependentRequired = toNonEmptyMap(
      requiredEntries.map(([key, value, path]) => [key, this.readPropertyNames(value, path)]),
    );
    node.dependentSchemas = toNonEmptyMap(schemas.map(([key, , path]) => [key, this.resolver.resolveChild(path)]));
    node.minProperties = this.readCount("minProperties");
    node.maxProperties = this.readCount("maxProperties");
    node.unevaluatedProperties = this.readSchema("unevaluatedProperties");
  }

  private readInPlaceApplicators(node: Keywords): void {
    node.refs = toNonEmptyArray(
      ["$ref", "$dynamicRef", "$recursiveRef"].flatMap((keyword) => {
        const reference = this.readKeyword(keyword, isString, "a string");
        return reference === undefined ? [] : [this.resolver.resolveReference(keyword, reference)];
      }),
    );
    node.allOf = this.readSchemaArray("allOf");
    node.anyOf = this.readSchemaArray("anyOf");
    node.oneOf = this.readSchemaArray("oneOf");
    node.not = this.readSchema("not");
    node.if = this.readSchema("if");
    node.then = node.if && this.readSchema("then");
    node.else = node.if && this.readSchema("else");
  }

  private readKeyword<Value extends Json>(
    keyword: string,
    isExpectedType: (value: Json) => value is Value,
    expected: string,
  ): Value | undefined {
    const value = this.activeKeywords.get(keyword);
    if (value === undefined || isExpectedType(value)) return value;
    throw createSchemaError(this.location, [keyword], `must be ${expected}`);
  }

  private readCount(keyword: string): number | undefined {
    const count = this.readKeyword(keyword, isCount, "a non-negative integer");
    return count === undefined ? undefined : Number(count);
  }

  private readTypes(): TypeName[] | undefined {
    if (this.activeKeywords.get("type") === "file" && this.location.dialect.isOpenApi) return ["string"];
    const type = this.readKeyword("type", isTypeKeywordValue, `one of ${TYPE_NAMES.join(", ")}, or an array of them`);
    if (type === undefined) return undefined;
    return typeof type === "string" ? [type] : [...new Set(type)];
  }

  /** In draft 4, the `exclusive` keyword is a boolean that modifies the `inclusive` keyword. */
  private readBounds(inclusive: string, exclusive: string): [Numeric | undefined, Numeric | undefined] {
    const bound = this.readKeyword(inclusive, isNumeric, "a number");
    const flag = this.activeKeywords.get(exclusive);
    if (isBoolean(flag) && (this.location.dialect.draft === 4 || this.location.dialect.isInferred)) {
      return flag ? [undefined, bound] : [bound, undefined];
    }
    return [bound, this.readKeyword(exclusive, isNumeric, "a number")];
  }

  private compilePattern(source: string, path: Path): Pattern {
    if (getGroupDepth(source) > GROUP_DEPTH_MAX) {
      throw createSchemaError(
        this.location,
        path,
        `its groups are nested deeper than the limit of ${GROUP_DEPTH_MAX} levels`,
      );
    }
    if (this.extensions && isForeignPattern(source)) return this.compileForeignPattern(source, path, this.extensions);
    try {
      // Real schemas contain patterns, such as `\_`, that compile only without the `u` flag.
      return { source, regex: createSafeRegex(new RegExp(source, isRegex(source) ? "u" : "")) };
    } catch (error) {
      throw createSchemaError(this.location, path, getErrorMessage(error));
    }
  }

  private compileForeignPattern(source: string, path: Path, extensions: ExtensionContext): Pattern {
    try {
      const [narrow, wide] = [false, true].map((isWide) => translatePattern(source, isWide));
      const [narrowRegex, wideRegex] = [narrow, wide].map((pattern) => createSafeRegex(new RegExp(pattern, "u")));
      if (narrow !== wide && extensions.isInterpretation("lenient")) {
        const test = (value: string): boolean => narrowRegex.test(value) || wideRegex.test(value);
        return { source: wide, regex: Object.assign(new RegExp(wideRegex), { test }) };
      }
      // Under a negation `wide` matches fewer strings, so both must match. Combining them would renumber
      // backreferences.
      const needsBoth = narrow !== wide && /\[\^[^\]]*\\p|\\P|\(\?<?!/.test(wide) && !/\\[1-9k]|\(\?<\w/.test(wide);
      if (!needsBoth || !extensions.isInterpretation("strict")) return { source: narrow, regex: narrowRegex };
      const both = `^(?=[^]*(?:${wide}))[^]*(?:${narrow})`;
      return { source: both, regex: createSafeRegex(new RegExp(both, "u")) };
    } catch (error) {
      throw createSchemaError(this.location, path, `Invalid regular expression /${source}/: ${getErrorMessage(error)}`);
    }
  }

  private readPropertyNames(value: Json, path: Path): string[] {
    if (isArray(value) && value.every(isString)) return [...new Set(value)];
    throw createSchemaError(this.location, path, "must be an array of property names");
  }

  private readMembers(keyword: string): [key: string, value: Json, path: Path][] {
    const members = this.readKeyword(keyword, isObject, "an object");
    return members ? Object.keys(members).map((key) => [key, members[key], [keyword, key]]) : [];
  }

  private readSchema(keyword: string): SchemaNode | undefined {
    return this.activeKeywords.has(keyword) ? this.resolver.resolveChild([keyword]) : undefined;
  }

  private readSchemaArray(keyword: string): SchemaNode[] | undefined {
    return this.readKeyword(keyword, isArray, "an array of schemas")?.map((_, index) =>
      this.resolver.resolveChild([keyword, index]),
    );
  }
}

/** Sets every keyword to undefined, in the order that `populateNode` assigns them. */
export const EMPTY_KEYWORDS: Keywords = {};
new KeywordReader(
  { value: true, dialect: getStandardDialect(2020) } as SchemaLocation,
  {} as NodeResolver,
).populateNode(EMPTY_KEYWORDS, false);

function getGroupDepth(pattern: string): number {
  let [depth, maxDepth] = [0, 0];
  for (const char of pattern.replace(/\\./gs, "").replace(/\[[^\]]*\]?/g, "")) {
    depth += Number(char === "(") - Number(char === ")");
    maxDepth = Math.max(maxDepth, depth);
  }
  return maxDepth;
}

function isString(value: Json): value is string {
  return typeof value === "string";
}

function isBoolean(value: unknown): value is boolean {
  return typeof value === "boolean";
}

function isPositiveNumber(value: Json): value is Numeric {
  return isNumeric(value) && value > 0;
}

function isCount(value: Json): value is Numeric {
  return hasType(value, "integer") && (value as Numeric) >= 0;
}

function isTypeKeywordValue(value: Json): value is TypeName | TypeName[] {
  return (isArray(value) ? value : [value]).every((name) => TYPE_NAMES.includes(name));
}

function toNonEmptyArray<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

function toNonEmptyMap<Value>(entries: [string, Value][]): Map<string, Value> | undefined {
  return toNonEmptyArray(entries) && new Map(entries);
}
