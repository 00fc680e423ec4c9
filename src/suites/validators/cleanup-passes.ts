/** Shrink passes that do not help diagnosis, but make a small case suitable for a bug report. */
import { toReference } from "../../../generators/validators/normalize-schema.ts";
import { isJsonEqual } from "../../../oracles/json-schema/values.ts";
import type { ValidatorCase } from "../../contracts/validators.ts";
import { omitKeys } from "../../core/collections.ts";
import { isArray, isObject, type Json, type JsonObject, toPointer } from "../../core/json.ts";
import { parseJson, stringifyJson } from "../../core/json-text.ts";
import type { Pass } from "../../core/suite.ts";
import { shrinkCollection } from "./subschemas.ts";

const MULTIPLES_MAX = 60;
const COUNT_KEYWORD = /^(?:min|max)(?:Length|Items|Contains|Properties)$/;

/** Rounding errors are not monotonic, so decreasing a large multiple does not lead to a small one. */
function* trySmallMultiples({ schema }: ValidatorCase): Generator<ValidatorCase> {
  if (!isObject(schema) || typeof schema.multipleOf !== "number") return;
  for (const multipleOf of new Set([0.1, 0.01, schema.multipleOf])) {
    for (let count = 1; count <= MULTIPLES_MAX; count++) {
      const multiple = Number((count * multipleOf).toPrecision(15));
      for (const instance of [multiple, -multiple]) yield { schema: { ...schema, multipleOf }, instance };
    }
  }
}

/** An instance at a size limit can shrink only together with the limit. */
function* decrementLimits({ schema, instance }: ValidatorCase): Generator<ValidatorCase> {
  if (!isObject(schema)) return;
  const shorter =
    typeof instance === "string"
      ? [[...instance].slice(1).join(""), [...instance].slice(0, -1).join("")]
      : [...shrinkCollection(instance)];
  for (const [keyword, limit] of Object.entries(schema)) {
    if (!COUNT_KEYWORD.test(keyword) || typeof limit !== "number") continue;
    for (const smaller of shorter) yield { schema: { ...schema, [keyword]: limit - 1 }, instance: smaller };
  }
}

/** Removes brackets in pairs, because otherwise the pattern does not compile. */
function* removePatternBrackets({ schema, instance }: ValidatorCase): Generator<ValidatorCase> {
  if (!isObject(schema) || typeof schema.pattern !== "string") return;
  yield { schema: { ...schema, pattern: schema.pattern.replace(/[[(]([^[\]()]*)[\])]/, "$1") }, instance };
}

function* iterateContainers(value: Json): Generator<Json> {
  if (typeof value !== "object" || value === null) return;
  yield value;
  for (const child of Object.values(value)) yield* iterateContainers(child);
}

/** A comparison bug requires both operands to change together, regardless of key order. */
function* shrinkEqualNodes({ schema, instance }: ValidatorCase): Generator<ValidatorCase> {
  for (const container of iterateContainers(instance)) {
    const keys = isObject(container) ? Object.keys(container) : [];
    for (const shrinkNode of [() => 0, ...keys.map((key) => (node: Json) => omitKeys(node as JsonObject, key))]) {
      const editValue = (value: Json): Json => {
        if (isJsonEqual(value, container)) return shrinkNode(value);
        if (!isObject(value)) return isArray(value) ? value.map(editValue) : value;
        return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, editValue(child)]));
      };
      yield { schema: editValue(schema), instance: editValue(instance) };
    }
  }
}

/** A schema whose `$schema` was removed is draft 2020-12, and should use that draft's conventions. */
function* normalizeKeywords({ schema, instance }: ValidatorCase): Generator<ValidatorCase> {
  const text = stringifyJson(schema);
  const variants = [text.replaceAll('"$ref":""', '"$ref":"#"')];
  if (!text.includes("/draft-0")) variants.push(text.replace(/(?<=["/])definitions(?=["/])/g, "$$defs"));
  for (const variant of variants) if (variant !== text) yield { schema: parseJson(variant), instance };
}

/** Renames a definition together with the references to it. */
function* shortenDefinitionNames({ schema, instance }: ValidatorCase): Generator<ValidatorCase> {
  const objects = [...iterateContainers(schema)].filter(isObject);
  const names = new Set(objects.flatMap(({ $defs, definitions }) => Object.keys($defs ?? definitions ?? {})));
  const unusedName = [..."abcdefgh"].find((letter) => !names.has(letter));
  if (!unusedName) return;
  for (const name of names) {
    const suffix = toReference(toPointer([name])).slice(1);
    const convertValue = (value: Json, parentKey?: string): Json => {
      if (parentKey === "$ref" && typeof value === "string" && value.endsWith(suffix)) {
        return `${value.slice(0, -suffix.length)}/${unusedName}`;
      }
      if (!isObject(value)) return isArray(value) ? value.map((item) => convertValue(item)) : value;
      const renameKey = (key: string): string =>
        key === name && (parentKey === "$defs" || parentKey === "definitions") ? unusedName : key;
      return Object.fromEntries(
        Object.entries(value).map(([key, child]) => [renameKey(key), convertValue(child, key)]),
      );
    };
    yield { schema: convertValue(schema), instance };
  }
}

export const CLEANUP_PASSES: readonly Pass<ValidatorCase>[] = [
  normalizeKeywords,
  shortenDefinitionNames,
  shrinkEqualNodes,
  trySmallMultiples,
  decrementLimits,
  removePatternBrackets,
];

/** An empty reference is valid and shorter than "#", but looks like an error in a bug report. */
export function countEmptyReferences({ schema }: ValidatorCase): number {
  return stringifyJson(schema).split('"$ref":""').length - 1;
}
