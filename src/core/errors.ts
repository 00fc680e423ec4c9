import { getSystemErrorMap } from "node:util";
import { redactSecrets } from "./secrets.ts";

/**
 * Invalid usage, config or input. The message names the file, the location and the cause; the CLI exits with status 2.
 */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** No suite or subject has the requested name, or a suite has no subject. A fixture that requires it is not run. */
export class NotFoundError extends UsageError {}

/** Returns the message of any thrown value, including one without a `message` property. Secrets are masked. */
export function getErrorMessage(thrown: unknown): string {
  try {
    const hasMessage = typeof thrown === "object" && thrown !== null && "message" in thrown;
    return redactSecrets(String(hasMessage ? thrown.message : thrown));
  } catch {
    return "a value that cannot be converted to a string";
  }
}

/**
 * Returns the description of a system error, such as "no space left on device", without Node's code, syscall and path.
 */
export function describeSystemError(thrown: unknown): string {
  return getSystemErrorMap().get(Object(thrown).errno)?.[1] ?? getErrorMessage(thrown);
}
