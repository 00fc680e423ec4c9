/** Lossless JSON values. A `bigint` represents only an integer that a double would round. */
export type Json = null | boolean | number | bigint | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json };

/** The keys and indexes from a root value to one of its nodes. */
export type Path = readonly (string | number)[];

export function isArray(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns true if `value` is an array or a plain object. */
export function isPlainContainer(value: object): boolean {
  if (Array.isArray(value)) return true;
  const prototype = Object.getPrototypeOf(value);
  // An object from another realm has a different `Object.prototype`, so it is identified by the length of its prototype
  // chain.
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Sets an own property. Assignment to `__proto__` would change the prototype instead. */
export function setOwnProperty<Value>(target: Record<string, Value>, key: string, value: Value): void {
  if (key === "__proto__") {
    Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    target[key] = value;
  }
}

/** Returns a deep copy. It is many times faster than `structuredClone` on small values. */
export function cloneJson<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.slice();
    for (let index = 0; index < items.length; index++) {
      if (typeof items[index] === "object") items[index] = cloneJson(items[index]);
    }
    return items as Value;
  }
  // The spread copies `__proto__` as an own property, so a later assignment to it does not change the prototype.
  const copy = { ...value } as Record<string, unknown>;
  for (const key in copy) {
    if (typeof copy[key] === "object") copy[key] = cloneJson(copy[key]);
  }
  return copy as Value;
}

export interface JsonNode {
  readonly path: Path;
  readonly value: Json;
}

/** Returns every node of `value` in preorder, starting with `value` itself. */
export function listNodes(value: Json, path: Path = [], nodes: JsonNode[] = []): JsonNode[] {
  nodes.push({ path, value });
  if (isArray(value)) for (const [index, item] of value.entries()) listNodes(item, [...path, index], nodes);
  else if (isObject(value)) for (const key of Object.keys(value)) listNodes(value[key], [...path, key], nodes);
  return nodes;
}

export function hasMatchingLeaf(value: Json, predicate: (leaf: Json) => boolean): boolean {
  if (typeof value !== "object" || value === null) return predicate(value);
  return (isArray(value) ? value : Object.values(value)).some((child) => hasMatchingLeaf(child, predicate));
}

/** Returns the number of nodes in `value`, including the root. */
export function countNodes(value: Json): number {
  if (typeof value !== "object" || value === null) return 1;
  let nodeCount = 1;
  for (const child of isArray(value) ? value : Object.values(value)) nodeCount += countNodes(child);
  return nodeCount;
}

export function getValueAt(root: Json, path: Path): Json | undefined {
  let value: Json = root;
  for (const segment of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, segment)) return undefined;
    value = (value as JsonObject)[segment];
  }
  return value;
}

/** Returns a copy of `root` with `replacement` at `path`. Unchanged nodes are shared. */
export function replaceValueAt(root: Json, path: Path, replacement: Json, depth = 0): Json {
  if (depth === path.length) return replacement;
  const segment = path[depth];
  const child = replaceValueAt((root as JsonObject)[segment], path, replacement, depth + 1);
  return isArray(root) ? root.with(Number(segment), child) : { ...(root as JsonObject), [segment]: child };
}

/** Applies `mapString` to every string and every key. */
export function mapStrings(value: Json, mapString: (text: string) => string): Json {
  if (typeof value === "string") return mapString(value);
  if (isArray(value)) return value.map((item) => mapStrings(item, mapString));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [mapString(key), mapStrings(child, mapString)]),
  );
}

export function sortKeysDeep(value: Json): Json {
  if (isArray(value)) return value.map(sortKeysDeep);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, sortKeysDeep(value[key])]),
  );
}

/** Returns the RFC 6901 pointer of `path`. */
export function toPointer(path: Path): string {
  return path.map((segment) => `/${String(segment).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** Returns the path of an RFC 6901 pointer. Indexes remain strings. */
export function parsePointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Returns one UTF-16 code unit as `\uXXXX`. */
export function toUnicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
