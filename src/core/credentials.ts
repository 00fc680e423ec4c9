import { UsageError } from "./errors.ts";

/**
 * Throws `UsageError` for a bare `%` in the user name or password. `URL` preserves it, and Node's HTTP client and
 * ioredis then throw when decoding it.
 */
export function validateCredentials({ username, password }: URL, displayUrl: string): void {
  try {
    decodeURIComponent(`${username}:${password}`);
  } catch {
    throw new UsageError(`${displayUrl}: write each % in the user name or the password as %25.`);
  }
}
