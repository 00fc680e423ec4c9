/** Rule violations, named by the contract's subschema titles instead of instance paths. */
import type { Json, JsonObject, Path } from "../../src/core/json.ts";
import type { SchemaNode } from "../json-schema/node.ts";
import { type Breach, breaches } from "../json-schema/validate.ts";

export interface Violation {
  /** The title of the violated subschema. Undefined for a rule outside the schema. */
  readonly title?: string;
  /** A keyword, or the name of a rule outside the schema. */
  readonly rule: string;
  readonly path: Path;
  /** The property that is missing, not allowed or has an invalid name. */
  readonly key?: string;
}

/** Returns every rule that `value` violates, or an empty array if it is valid. */
export type ViolationFinder = (value: Json) => readonly Violation[];

/**
 * Caches results by object identity. A case is validated on generation and again on evaluation, and is not mutated in
 * between.
 */
export function memoizeViolations(findViolations: ViolationFinder): ViolationFinder {
  const cache = new WeakMap<object, readonly Violation[]>();
  return (value) => {
    if (typeof value !== "object" || value === null) return findViolations(value);
    const violations = cache.get(value) ?? findViolations(value);
    cache.set(value, violations);
    return violations;
  };
}

export function getRuleName({ title, rule }: Pick<Violation, "title" | "rule">): string {
  return title === undefined ? rule : `${title} ${rule}`;
}

export function findSchemaViolations(schema: SchemaNode, value: Json): Violation[] {
  return breaches(schema, value).flatMap(toViolations);
}

/** An additional or invalid key is reported at the path of its object. */
function toViolations({ keyword, node, path, missing }: Breach): Violation[] {
  const objectViolation = { title: (node.source as JsonObject).title as string, rule: keyword, path, key: missing };
  if (keyword !== "propertyNames" && keyword !== "additionalProperties") return [objectViolation];
  const key = path[path.length - 1] as string;
  const violations =
    keyword === "propertyNames" ? findSchemaViolations(node.propertyNames as SchemaNode, key) : [objectViolation];
  return violations.map((violation) => ({ ...violation, path: path.slice(0, -1), key }));
}
