import { isPlainContainer, toPointer } from "../core/json.ts";
import { DEPTH_MAX } from "./tree.ts";

/** Returns the reason why `value` cannot be shrunk, or undefined. NaN, the infinities and undefined are allowed. */
export function getUnshrinkableReason(value: unknown, path: string[] = []): string | undefined {
  const isObject = typeof value === "object" && value !== null;
  if (isObject ? !isPlainContainer(value) : typeof value === "function" || typeof value === "symbol") {
    const description = isObject ? `an instance of ${value.constructor?.name}` : `a ${typeof value}`;
    return `it has ${description} at ${toPointer(path) || "its root"}, and only JSON values can be shrunk`;
  }
  if (!isObject) return undefined;
  if (path.length > DEPTH_MAX) return `it is nested more than ${DEPTH_MAX} deep, or contains itself`;
  for (const [key, child] of Object.entries(value)) {
    path.push(key);
    const reason = getUnshrinkableReason(child, path);
    if (reason) return reason;
    path.pop();
  }
  return undefined;
}
