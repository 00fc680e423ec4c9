import { createHash } from "node:crypto";
import { stringifyJson } from "./json-text.ts";

/**
 * Returns the first `length` hexadecimal digits of the SHA-256 of `value` as JSON. The result is machine-independent.
 */
export function computeDigest(value: unknown, length = 16): string {
  return createHash("sha256").update(stringifyJson(value)).digest("hex").slice(0, length);
}
