import type { JsonObject } from "../core/json.ts";

/**
 * A subschema with a `title`. Locations with the same title have the same rules, and findings refer to them by title.
 */
export type TitledSchema = JsonObject & { readonly title: string };

/** Returns a schema for an object that has exactly `properties`. */
export function createClosedObjectSchema(
  title: string,
  properties: Readonly<Record<string, JsonObject>>,
): TitledSchema {
  return { title, type: "object", required: Object.keys(properties), additionalProperties: false, properties };
}
