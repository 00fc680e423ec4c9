/** Copies outputs, because a user's function may modify its arguments. */
import { types } from "node:util";
import { getContent, isInstance } from "../../src/core/content.ts";
import { setOwnProperty } from "../../src/core/json.ts";

/** Nodes deeper than this are shared with the original, so that the stack cannot overflow. */
const DEPTH_MAX = 1000;

/**
 * Returns a deep copy of `output`. Private fields cannot be copied, so an instance of a user's class is either shared
 * with the original or replaced by a copy of its content.
 */
export function copyOutput(output: unknown, instanceMode: "share" | "content"): unknown {
  if (typeof output !== "object" || output === null) return output;
  const copies = new Map<object, unknown>();

  function copyValue(value: unknown, depth: number): unknown {
    if (typeof value !== "object" || value === null || depth > DEPTH_MAX) return value;
    if (!copies.has(value)) {
      // Register `value` first, so that a cyclic reference to an instance resolves to the original.
      copies.set(value, value);
      copies.set(value, isInstance(value) ? copyInstance(value, depth + 1) : copyMembers(value, depth + 1));
    }
    return copies.get(value);
  }

  function copyMembers(value: object, depth: number): object {
    const copy = (Array.isArray(value) ? new Array(value.length) : {}) as Record<string, unknown>;
    copies.set(value, copy);
    if (Array.isArray(value))
      for (let index = 0; index < value.length; index++) copy[index] = copyValue(value[index], depth);
    else for (const [key, member] of Object.entries(value)) setOwnProperty(copy, key, copyValue(member, depth));
    return copy;
  }

  function copyInstance(instance: object, depth: number): unknown {
    if (types.isDate(instance)) return new Date(instance);
    if (types.isTypedArray(instance)) return Buffer.isBuffer(instance) ? Buffer.from(instance) : instance.slice();
    if (types.isMap(instance)) return new Map([...instance].map(([key, value]) => [key, copyValue(value, depth)]));
    if (types.isSet(instance)) return new Set([...instance].map((member) => copyValue(member, depth)));
    if (instanceMode === "share") return instance;
    const content = getContent(instance);
    if (content === instance) return copyMembers(instance, depth);
    return isInstance(content) ? instance : copyValue(content, depth);
  }

  return copyValue(output, 0);
}
