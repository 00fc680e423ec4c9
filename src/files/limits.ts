import { UsageError } from "../core/errors.ts";

export const MAX_FILE_BYTES = 64 * 2 ** 20;
/** The maximum size of a schema file. The largest public API documents have about 80 MB of JSON. */
export const MAX_SCHEMA_BYTES = 256 * 2 ** 20;
/**
 * The maximum nesting depth. Real documents are far shallower, and recursion to this depth does not overflow the stack.
 */
export const MAX_NESTING_DEPTH = 500;

export function createSizeLimitError(name: string, maxBytes = MAX_FILE_BYTES): UsageError {
  return new UsageError(`${name}: larger than the limit of ${maxBytes / 2 ** 20} MiB`);
}

export function createDepthLimitError(source: string): UsageError {
  return new UsageError(`${source}: nested deeper than the limit of ${MAX_NESTING_DEPTH} levels`);
}
