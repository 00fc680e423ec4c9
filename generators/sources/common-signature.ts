/** Restricts the cases of an export to those that match the signatures of both versions. */
import { UsageError } from "../../src/core/errors.ts";
import { isArray, isObject, type Json, type JsonObject } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { Random } from "../../src/core/random.ts";
import { schemaOf } from "../../src/files/schema-file.ts";
import { createSchemaGenerator } from "../schema/generator.ts";
import { TYPICAL_KEYWORD } from "../schema/values/typical.ts";
import { COMMON_DEFINITION_NAMES, createReference, getReferenceName } from "./common-schemas.ts";
import type { Operation } from "./operations.ts";

/** Applies `transform` to each object in `schema`, innermost first. */
function mapObjects(schema: Json, transform: (node: JsonObject) => JsonObject): Json {
  if (isArray(schema)) return schema.map((item) => mapObjects(item, transform));
  if (!isObject(schema)) return schema;
  return transform(
    Object.fromEntries(Object.entries(schema).map(([key, child]) => [key, mapObjects(child, transform)])),
  );
}

function removeAnnotations(schema: Json): Json {
  return mapObjects(schema, ({ [TYPICAL_KEYWORD]: _annotation, ...keywords }) => keywords);
}

/** Allows undeclared properties, as TypeScript does, except in tagged values. */
function openObjects(schema: JsonObject): JsonObject {
  return mapObjects(schema, (node) => {
    const { additionalProperties, ...keywords } = node;
    const isTagged = isArray(node.required) && String(node.required[0]).startsWith("$");
    return additionalProperties === false && !isTagged ? keywords : node;
  }) as JsonObject;
}

function createIntersection({ $defs, ...current }: JsonObject, baseSchema: JsonObject): JsonObject {
  const getBaseName = (name: string): string => (COMMON_DEFINITION_NAMES.includes(name) ? name : `base-${name}`);
  const { $defs: baseDefinitions, ...base } = mapObjects(baseSchema, (node) => {
    const name = getReferenceName(node);
    return name === undefined ? node : { ...node, ...createReference(getBaseName(name)) };
  }) as JsonObject;
  const renamedDefinitions = Object.entries(baseDefinitions as JsonObject).map(([name, schema]) => [
    getBaseName(name),
    schema,
  ]);
  return { allOf: [base, current], $defs: { ...Object.fromEntries(renamedDefinitions), ...($defs as JsonObject) } };
}

function isSatisfiableSchema(schema: JsonObject): boolean {
  try {
    createSchemaGenerator(schemaOf(schema)).createBatch({ random: new Random(0), firstIndex: 0, mode: "valid" });
    return true;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

/**
 * A property that only one version declares is omitted if it is optional, and otherwise passed to both. Returns
 * undefined if no argument array is valid for both.
 */
function intersectSchemas(current: JsonObject, base: JsonObject): JsonObject | undefined {
  if (stringifyJson(removeAnnotations(current)) === stringifyJson(removeAnnotations(base))) return current;
  return [
    createIntersection(current, base),
    createIntersection(current, openObjects(base)),
    createIntersection(openObjects(current), base),
  ].find(isSatisfiableSchema);
}

/** Returns undefined if no call is valid for both versions. */
export function intersectOperations(current: Operation, base: Operation): Operation | undefined {
  const parameters = current.isClass === base.isClass && intersectSchemas(current.parameters, base.parameters);
  if (!parameters) return undefined;
  const { methods: baseMethods } = base;
  if (!current.methods || !baseMethods) return { ...current, parameters, methods: undefined };
  const skippedMethods = { ...current.skippedMethods };
  const methods = Object.entries(current.methods).flatMap(([name, schema]) => {
    const isNew = !Object.hasOwn(baseMethods, name) && !Object.hasOwn(base.skippedMethods, name);
    const commonSchema = isNew ? undefined : intersectSchemas(schema, baseMethods[name] ?? schema);
    if (!commonSchema) skippedMethods[name] = isNew ? "it is new" : "no call is valid for both of its signatures";
    return commonSchema ? [[name, commonSchema]] : [];
  });
  for (const name of Object.keys(baseMethods))
    if (!Object.hasOwn(current.methods, name)) skippedMethods[name] ??= "it was removed";
  const properties = current.properties.filter((name) => base.properties.includes(name));
  return { ...current, parameters, methods: Object.fromEntries(methods), properties, skippedMethods };
}
