import { getContent, OpaqueValue } from "./content.ts";
import { getErrorMessage } from "./errors.ts";
import { type Json, mapStrings } from "./json.ts";
import { redactSecrets } from "./secrets.ts";
import { encodeTagged, escapeProperties } from "./value-codec.ts";

/** These limits keep a fixture readable when the output is very large or cyclic. */
const NODES_MAX = 20_000;
const DEPTH_MAX = 100;
const STRING_LENGTH_MAX = 100_000;
/** The string that replaces each value omitted from a snapshot. */
export const TRUNCATION_MARKER = "[…]";
const UNREADABLE_PREFIX = "[unreadable: ";

/**
 * Encodes any JavaScript value for reporting. Unlike `encodeValue`, it never throws: an instance becomes its content,
 * and a value with no encoding becomes a string such as "[function]".
 */
export function createSnapshot(root: unknown): Json {
  let nodeCount = 0;
  const ancestors: unknown[] = [];

  function convertContainer(container: object): Json {
    const tagged = encodeTagged(container, convertValue);
    if (tagged) return mapStrings(tagged, redactSecrets);
    const value = getContent(container);
    if (value instanceof OpaqueValue) return `[object ${value.className}]`;
    if (typeof value !== "object" || value === null) return convertValue(value);
    const copies: [string | number, Json][] = [];
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const isFull = nodeCount++ >= NODES_MAX;
      const copy = isFull ? TRUNCATION_MARKER : convertValue((value as Record<string, unknown>)[key]);
      copies.push([typeof key === "string" ? redactSecrets(key) : key, copy]);
      if (isFull) break;
    }
    return Array.isArray(value) ? copies.map(([, copy]) => copy) : escapeProperties(Object.fromEntries(copies));
  }

  function convertValue(value: unknown): Json {
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value as Json;
    if (typeof value === "string") {
      const redacted = redactSecrets(value);
      return redacted.length > STRING_LENGTH_MAX ? `${redacted.slice(0, STRING_LENGTH_MAX)}…` : redacted;
    }
    if (typeof value !== "object") return encodeTagged(value, convertValue) ?? `[${typeof value}]`;
    if (ancestors.includes(value)) return "[cycle]";
    if (ancestors.length > DEPTH_MAX) return TRUNCATION_MARKER;
    ancestors.push(value);
    const copy = convertContainer(value);
    ancestors.pop();
    return copy;
  }

  try {
    return convertValue(root);
  } catch (error) {
    return `${UNREADABLE_PREFIX}${getErrorMessage(error)}]`;
  }
}

/** Returns true if reading `value` throws, as a getter or a proxy may. */
export function isUnreadableValue(value: unknown): boolean {
  const copy = createSnapshot(value);
  return copy !== value && typeof copy === "string" && copy.startsWith(UNREADABLE_PREFIX);
}
