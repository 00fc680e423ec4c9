import { UsageError } from "../core/errors.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { stringifyJson } from "../core/json-text.ts";
import { DEFAULT_CONVENTIONS, EVENT_LIMITS, type EventLimits } from "./event.ts";

/**
 * Returns the allowed range of each setting. The minimum fits the baseline event; the maximum keeps generation and
 * shrinking fast.
 */
function getRanges({ rootDepth, keysAreNodes }: JsonObject): Readonly<Record<string, readonly [number, number]>> {
  return {
    rootDepth: [0, 1],
    depth: [rootDepth === 1 ? 5 : 4, 100],
    nodes: [keysAreNodes ? 80 : 40, 20_000],
    bytes: [1024, 2 ** 20],
  };
}

/** Returns the limits configured by `settings.events`. Throws a `UsageError` if `setting` is invalid. */
export function parseEventLimits(setting: Json = {}): EventLimits {
  if (!isObject(setting)) throw new UsageError("settings.events must be an object, such as { depth: 12 }.");
  const ranges = getRanges(setting);
  const names = Object.keys({ ...EVENT_LIMITS, ...DEFAULT_CONVENTIONS });
  for (const [name, value] of Object.entries(setting)) {
    if (!names.includes(name))
      throw new UsageError(`settings.events has no key ${JSON.stringify(name)}. Use ${names.join(", ")}.`);
    const [min, max] = ranges[name] ?? [];
    const isValid =
      min === undefined
        ? typeof value === "boolean"
        : Number.isInteger(value) && Number(value) >= min && Number(value) <= max;
    const description = min === undefined ? "true or false" : `an integer from ${min} to ${max}`;
    if (!isValid) throw new UsageError(`settings.events.${name} must be ${description}, not ${stringifyJson(value)}.`);
  }
  return { ...EVENT_LIMITS, ...setting };
}
