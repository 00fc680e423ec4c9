import type { Json } from "../core/json.ts";
import { stringifyJson } from "../core/json-text.ts";

/** The cache capacity, which fits the schemas of one batch and the diagnosis of its failures. */
const SCHEMAS_MAX = 512;
/**
 * Limits the total serialized length of the cached schemas. A compiled schema uses about 100 times that much memory.
 */
const TOTAL_KEY_LENGTH_MAX = 2 ** 20;

/**
 * Wraps `compileSchema` in an LRU cache keyed by the serialized schema, because compiling costs far more than
 * validating.
 */
export function memoizeSchemaCompiler<Compiled>(compileSchema: (schema: Json) => Compiled): (schema: Json) => Compiled {
  const cache = new Map<string, Compiled>();
  let totalKeyLength = 0;
  let lastKey: string | undefined;

  function evictEntries(): void {
    for (const oldestKey of cache.keys()) {
      if (cache.size < SCHEMAS_MAX && totalKeyLength <= TOTAL_KEY_LENGTH_MAX) return;
      cache.delete(oldestKey);
      totalKeyLength -= oldestKey.length;
    }
  }

  return (schema) => {
    const key = stringifyJson(schema);
    const compiled = cache.has(key) ? (cache.get(key) as Compiled) : compileSchema(schema);
    if (key === lastKey) return compiled;
    lastKey = key;
    // A Map preserves insertion order, so reinserting a key marks it as most recently used.
    if (!cache.delete(key)) {
      evictEntries();
      totalKeyLength += key.length;
    }
    cache.set(key, compiled);
    return compiled;
  };
}
