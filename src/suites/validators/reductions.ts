/** Simpler cases that may reproduce the same bug. Used for both shrinking and diagnosis. */
import { normalizeSchema, selectDraft, toReference } from "../../../generators/validators/normalize-schema.ts";
import { getStandardDialect, listSubschemas, META_SCHEMA_URIS } from "../../../oracles/json-schema/dialect.ts";
import {
  type Application,
  iterateApplications,
  iterateChildApplications,
  listReachableNodes,
} from "../../../oracles/json-schema/graph.ts";
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { breaches, isValid } from "../../../oracles/json-schema/validate.ts";
import type { ValidatorCase } from "../../contracts/validators.ts";
import { omitKeys } from "../../core/collections.ts";
import {
  getValueAt,
  isArray,
  isObject,
  type Json,
  type JsonObject,
  parsePointer,
  replaceValueAt,
  toPointer,
} from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { pruneSchema } from "./prune.ts";
import { iterateSubschemas, shrinkCollection } from "./subschemas.ts";

/**
 * The number of hoist candidates tried first for each subschema. The remaining items of a long array are tried after it
 * has been shortened.
 */
const EARLY_HOISTS_MAX = 4;
const LARGE_SCHEMA_THRESHOLD = 8;

const COLLECTION_KEYWORD =
  /^(?:allOf|anyOf|oneOf|prefixItems|required|enum|properties|patternProperties|dependen\w+|\$defs|definitions)$/;

/**
 * Yields candidates, largest reduction first. `root` is the compiled `input.schema`. A candidate may be inadmissible.
 */
export function* generateReductions(input: ValidatorCase, root: SchemaNode): Generator<ValidatorCase> {
  const { schema, instance } = input;
  const reachable = listReachableNodes(root);
  if (reachable.length > LARGE_SCHEMA_THRESHOLD || hasReferences(schema)) {
    const applied = Array.from(iterateApplications(root, instance), ([node]) => node);
    // A compilation bug may be in a subschema that the instance does not reach.
    for (const retained of [applied, reachable]) yield { schema: pruneSchema(schema, root, retained), instance };
  }
  const [early, late] = listHoistCandidates(root, instance);
  yield* hoistSubschemas(early);
  for (const smaller of shrinkCollection(instance)) yield { schema, instance: smaller };
  for (const simpler of isObject(schema) ? simplifySchema(schema, root, instance) : [])
    yield { schema: simpler, instance };
  yield* hoistSubschemas(late);
  for (const smaller of shrinkChildren(instance)) yield { schema, instance: smaller };
  yield* reduceUnusedSubschemas(input, root);
}

/**
 * A subschema that never applies to the instance can still cause the failure: a library may apply it wrongly or fail to
 * compile it.
 */
function* reduceUnusedSubschemas({ schema, instance }: ValidatorCase, root: SchemaNode): Generator<ValidatorCase> {
  const appliedPointers = new Set(Array.from(iterateApplications(root, instance), ([node]) => node.pointer));
  for (const [path, subschema] of iterateSubschemas(schema, root.draft)) {
    if (appliedPointers.has(toPointer(path))) continue;
    yield { schema: { $schema: META_SCHEMA_URIS[root.draft], ...subschema }, instance };
    if (root.draft !== 4) yield { schema: replaceValueAt(schema, path, false), instance };
  }
}

/**
 * Returns the subschemas that might reproduce the bug in isolation, with their values: those to try first, then the
 * rest.
 */
function listHoistCandidates(root: SchemaNode, instance: Json): [Application[], Application[]] {
  // A rule that the instance violates is the most likely cause, at any depth.
  const errors = breaches(root, instance).filter(({ node }) => node !== root);
  const early = errors.slice(0, 1).map(({ node, path }): Application => [node, getValueAt(instance, path) as Json]);
  const late: Application[] = [];
  const useCounts = new Map<SchemaNode, number>();
  for (const [node, value] of iterateChildApplications(root, instance)) {
    const useCount = useCounts.get(node) ?? 0;
    useCounts.set(node, useCount + 1);
    (useCount < EARLY_HOISTS_MAX ? early : late).push([node, value]);
  }
  return [early, late];
}

function hasReferences(schema: Json): boolean {
  return /"\$(?:ref|dynamicRef|recursiveRef)":/.test(stringifyJson(schema));
}

/** Yields each subschema as a root schema: first unchanged, then bundled with the targets of its references. */
function* hoistSubschemas(applications: readonly Application[]): Generator<ValidatorCase> {
  for (const [node, instance] of applications) {
    if (!isObject(node.source)) continue;
    yield { schema: { $schema: META_SCHEMA_URIS[node.draft], ...node.source }, instance };
    if (hasReferences(node.source)) yield { schema: normalizeSchema(node, selectDraft(node)), instance };
  }
}

function* shrinkChildren(instance: Json): Generator<Json> {
  if (typeof instance !== "object" || instance === null) return;
  for (const [key, child] of Object.entries(instance)) {
    for (const smaller of shrinkCollection(child)) yield replaceValueAt(instance, [key], smaller);
    for (const smaller of shrinkChildren(child)) yield replaceValueAt(instance, [key], smaller);
  }
}

function* simplifySchema(schema: JsonObject, root: SchemaNode, instance: Json): Generator<Json> {
  const subschemas = [...iterateSubschemas(schema, root.draft)];
  for (const [path, subschema] of subschemas) {
    for (const smaller of shrinkSubschema(subschema)) yield replaceValueAt(schema, path, smaller);
  }
  if (hasReferences(schema))
    yield* [normalizeSchema(root, selectDraft(root)), convertReferencesToPointers(schema, root)];
  yield* foldSubschemas(schema, root, instance);
  for (const [path, subschema] of subschemas) {
    for (const simplified of simplifyApplicators(subschema, schema, root))
      yield replaceValueAt(schema, path, simplified);
  }
  if (root.draft !== 2020) yield normalizeSchema(root, 2020);
}

/** Removes only identifiers and anchors, so it preserves the ignored keywords that `normalizeSchema` drops. */
function convertReferencesToPointers(schema: JsonObject, root: SchemaNode): Json {
  let edited: Json = schema;
  for (const { file, pointer, source, refs } of listReachableNodes(root)) {
    if (file !== root.file || !isObject(source)) continue;
    const path = parsePointer(pointer);
    const subschema = getValueAt(edited, path);
    if (!isObject(subschema)) continue;
    const stripped = omitKeys(
      subschema,
      "id",
      "$id",
      "$anchor",
      "$dynamicAnchor",
      "$dynamicRef",
      "$recursiveAnchor",
      "$recursiveRef",
    );
    edited = replaceValueAt(edited, path, refs ? { ...stripped, $ref: toReference(refs[0].pointer) } : stripped);
  }
  return edited;
}

function* shrinkSubschema(subschema: JsonObject): Generator<Json> {
  const keywords = Object.keys(subschema).filter((keyword) => keyword !== "$schema");
  for (const keyword of keywords) yield omitKeys(subschema, keyword);
  for (const keyword of keywords) {
    if (!COLLECTION_KEYWORD.test(keyword) && !(keyword === "items" && isArray(subschema.items))) continue;
    for (const smaller of shrinkCollection(subschema[keyword])) yield { ...subschema, [keyword]: smaller };
  }
}

/**
 * Replaces a subschema with its results for `instance`: `true`, `false`, or an `enum` of the values that it accepts.
 */
function* foldSubschemas(schema: JsonObject, root: SchemaNode, instance: Json): Generator<Json> {
  const accepted = new Map<SchemaNode, Json[]>();
  for (const [node, value] of iterateApplications(root, instance)) {
    if (node.pointer === "" || node.file !== root.file || !isObject(node.source)) continue;
    if (!accepted.has(node)) accepted.set(node, []);
    if (isValid(node, value)) accepted.get(node)?.push(value);
  }
  const [always, never]: Json[] = root.draft === 4 ? [{}, { not: {} }] : [true, false];
  for (const [node, values] of accepted) {
    const isFolded = Object.keys(node.source as JsonObject).every((keyword) => /^(?:enum|const|type)$/.test(keyword));
    const replacements = values.length === 0 ? [never] : [always, ...(isFolded ? [] : [{ enum: values }])];
    for (const replacement of replacements) yield replaceValueAt(schema, parsePointer(node.pointer), replacement);
  }
}

/** Moves an in-place subschema under `allOf`, the simplest applicator, or merges it into its parent. */
function* simplifyApplicators(subschema: JsonObject, schema: JsonObject, root: SchemaNode): Generator<Json> {
  const inPlace = listSubschemas(subschema, getStandardDialect(root.draft))
    .map(([[keyword], child]): [string, Json] => [String(keyword), child])
    .filter(([keyword]) => /^(?:allOf|anyOf|oneOf|if|then|else|dependentSchemas|dependencies)$/.test(keyword));
  if (typeof subschema.$ref === "string" && subschema.$ref.startsWith("#/")) {
    const target = getValueAt(schema, parsePointer(subschema.$ref.slice(1)));
    if (target !== undefined && !hasReferences(target)) inPlace.push(["$ref", target]);
  }
  for (const [keyword, child] of inPlace) {
    const rest = omitKeys(subschema, ...(/^(?:if|then|else)$/.test(keyword) ? ["if", "then", "else"] : [keyword]));
    if (isObject(child)) yield { ...rest, ...child };
    if (keyword !== "allOf") yield { ...rest, allOf: [...(isArray(rest.allOf) ? rest.allOf : []), child] };
  }
  if (subschema.anyOf === undefined) yield* rewriteApplicatorAsAnyOf(subschema);
  else if (subschema.allOf === undefined) yield { ...omitKeys(subschema, "anyOf"), allOf: subschema.anyOf };
}

/** Rewrites `oneOf`, `if` or `dependentSchemas` as `anyOf`. A bug that still reproduces is in their shared behavior. */
function* rewriteApplicatorAsAnyOf(subschema: JsonObject): Generator<Json> {
  if (subschema.oneOf !== undefined) yield { ...omitKeys(subschema, "oneOf"), anyOf: subschema.oneOf };
  if (subschema.if !== undefined) {
    const anyOf = [
      { allOf: [subschema.if, subschema.then ?? {}] },
      { allOf: [{ not: subschema.if }, subschema.else ?? {}] },
    ];
    yield { ...omitKeys(subschema, "if", "then", "else"), anyOf };
  }
  const [firstEntry, ...otherEntries] = Object.entries(subschema.dependentSchemas ?? {});
  if (firstEntry && otherEntries.length === 0) {
    const presenceSchema = { required: [firstEntry[0]] };
    yield {
      ...omitKeys(subschema, "dependentSchemas"),
      anyOf: [{ not: presenceSchema }, { allOf: [presenceSchema, firstEntry[1]] }],
    };
  }
}
