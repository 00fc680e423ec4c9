/** Traverses and edits the subschemas in the source of a case's schema. */
import { getStandardDialect, listSubschemas } from "../../../oracles/json-schema/dialect.ts";
import type { Draft } from "../../../oracles/json-schema/node.ts";
import type { ValidatorCase } from "../../contracts/validators.ts";
import { isArray, isObject, type Json, type JsonObject, type Path } from "../../core/json.ts";

/** Yields every object subschema with its path, in breadth-first order. */
export function* iterateSubschemas(schema: Json, draft: Draft): Generator<[Path, JsonObject]> {
  const queue: [Path, Json][] = [[[], schema]];
  for (const [path, subschema] of queue) {
    if (isObject(subschema)) yield [path, subschema];
    for (const [segments, child] of listSubschemas(subschema, getStandardDialect(draft)))
      queue.push([[...path, ...segments], child]);
  }
}

/** Yields `collection` without each half and, if it is short, without each member. */
export function* shrinkCollection(collection: Json): Generator<Json> {
  if (typeof collection !== "object" || collection === null) return;
  const entries = Object.entries(collection);
  const half = entries.length >> 1;
  const subsets = entries.length > 3 ? [entries.slice(0, half), entries.slice(half)] : [];
  if (entries.length <= 8) subsets.push(...entries.map((_, index) => entries.toSpliced(index, 1)));
  for (const subset of subsets) yield isArray(collection) ? subset.map(([, item]) => item) : Object.fromEntries(subset);
}

/** Applies `mapName` to the keys and strings of `input` that are data, and leaves keywords unchanged. */
export function renameDataNames(input: ValidatorCase, draft: Draft, mapName: (name: string) => string): ValidatorCase {
  const subschemas = new Set<Json>(Array.from(iterateSubschemas(input.schema, draft), ([, subschema]) => subschema));
  const convertValue = (value: Json): Json => {
    if (typeof value === "string")
      return value.startsWith("#/") ? value.split("/").map(mapName).join("/") : mapName(value);
    if (!isObject(value)) return isArray(value) ? value.map(convertValue) : value;
    const entries = Object.entries(value).map(([key, child]) => [
      subschemas.has(value) ? key : mapName(key),
      convertValue(child),
    ]);
    return Object.fromEntries(entries);
  };
  return { schema: convertValue(input.schema), instance: convertValue(input.instance) };
}
