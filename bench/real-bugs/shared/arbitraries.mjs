import * as fc from "fast-check";

/** Generates 1 to `maxLength` values of `item`, joined by `separator`. */
export function joinItems(item, separator, maxLength) {
  return fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
}

/** Generates the concatenation of `parts`, each of which is a literal string or an arbitrary. */
export function concatenateParts(...parts) {
  return fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((values) => values.join(""));
}

/** Generates a value of `part`, or the empty string. */
export function makeOptional(part) {
  return fc.oneof(fc.constant(""), part);
}

/** Generates up to 100 operations. `fieldsByName` maps each operation name to the arbitraries of its fields. */
export function createOperationList(fieldsByName) {
  const operations = Object.entries(fieldsByName).map(([name, fields]) =>
    fc.record({ op: fc.constant(name), ...fields }),
  );
  return fc.array(fc.oneof(...operations), { maxLength: 100, size: "max" });
}

/** Generates nested JSON objects whose keys come from `key` and whose scalar values come from `scalar`. */
export function createJsonObject(key, scalar) {
  return fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie("value"), { maxLength: 4 }), tie("object")),
    object: fc.dictionary(key, tie("value"), { maxKeys: 4 }),
  })).object;
}

export const jsonScalar = fc.oneof(fc.constant(null), fc.boolean(), fc.integer(), fc.string());
