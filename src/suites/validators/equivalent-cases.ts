/**
 * Some keywords usually share an implementation. If a validator also fails the equivalent case with the simpler
 * keyword, both failures are one bug.
 */
import { countCodePoints } from "../../../oracles/json-schema/values.ts";
import type { ValidatorCase } from "../../contracts/validators.ts";
import { isArray, isObject, type Json, type JsonObject } from "../../core/json.ts";

const PROPERTY_LOOKUP_RULE = /^(?:required|properties|dependencies|patternProperties|additionalProperties)$/;
const EQUALITY_RULE = /^(?:const|enum|uniqueItems)$/;

type EquivalentCase = readonly [keyword: string, input: ValidatorCase];

function createEquivalentCase(keyword: string, value: Json, instance: Json): EquivalentCase {
  return [keyword, { schema: { [keyword]: value }, instance }];
}

/** Yields cases that test the same behavior as `rule` with a simpler keyword. */
export function* generateEquivalentCases(
  rule: string,
  { schema, instance }: ValidatorCase,
  inheritedName: string | undefined,
  hasThrown: boolean,
): Generator<EquivalentCase> {
  if (!isObject(schema)) return;
  if (inheritedName && !EQUALITY_RULE.test(rule)) {
    const rejectingProperties: JsonObject = { [inheritedName]: false };
    yield createEquivalentCase("required", [inheritedName], {});
    yield* [
      createEquivalentCase("properties", rejectingProperties, {}),
      createEquivalentCase("properties", rejectingProperties, rejectingProperties),
    ];
    if (hasThrown) yield createEquivalentCase("properties", {}, rejectingProperties);
  }
  if (PROPERTY_LOOKUP_RULE.test(rule) && isObject(instance))
    yield createEquivalentCase("required", Object.keys(instance), instance);
  if (rule.startsWith("unevaluatedItems")) {
    yield [
      rule.replace("Items", "Properties"),
      { schema: toObjectSchema(schema), instance: convertArraysToObjects(instance) },
    ];
  }
  if (rule === "enum" && isArray(schema.enum) && schema.enum.length > 0)
    yield createEquivalentCase("const", schema.enum[0], instance);
  if (rule === "uniqueItems" && isArray(instance) && instance.length === 2) {
    yield* [
      createEquivalentCase("const", instance[0], instance[1]),
      createEquivalentCase("const", instance[1], instance[0]),
    ];
  }
  if (rule === "minLength" && typeof instance === "string") {
    const length = countCodePoints(instance);
    yield* [
      createEquivalentCase("maxLength", length, instance),
      createEquivalentCase("maxLength", Math.max(length - 1, 0), instance),
    ];
  }
  if (rule === "dependencies") {
    const requiredArrays = Object.values(schema.dependentRequired ?? schema.dependencies ?? {}).filter(isArray);
    yield* requiredArrays.map((names) => createEquivalentCase("required", names, instance));
  }
  if (rule === "patternProperties" && isObject(instance)) {
    const [[pattern], [key]] = [Object.keys(schema.patternProperties ?? {}), Object.keys(instance)];
    if (pattern !== undefined && key !== undefined) yield createEquivalentCase("pattern", pattern, key);
  }
}

function convertArraysToObjects(value: Json): Json {
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, convertArraysToObjects(child)]));
}

/** Converts a schema for array items into a schema for the properties "0", "1" and so on. */
function toObjectSchema(schema: Json): Json {
  if (!isObject(schema)) return isArray(schema) ? schema.map(toObjectSchema) : schema;
  const entries = Object.entries(schema).map(([keyword, keywordValue]) => {
    if (keyword === "const") return [keyword, convertArraysToObjects(keywordValue)];
    if (keyword === "enum" && isArray(keywordValue)) return [keyword, keywordValue.map(convertArraysToObjects)];
    const value = toObjectSchema(keywordValue);
    if (keyword === "unevaluatedItems") return ["unevaluatedProperties", value];
    if (!/^(?:prefixItems|items|additionalItems)$/.test(keyword)) return [keyword, value];
    return isArray(value) ? ["properties", { ...value }] : ["additionalProperties", value];
  });
  return Object.fromEntries(entries);
}
