/** Schema-independent edits of one JSON value. */
import { getValueAt, isArray, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Random } from "../../core/random.ts";
import type { SourceDictionary } from "../../core/tracer.ts";
import { samplePattern } from "./pattern-sampler.ts";
import { LENGTH_MAX } from "./replacement.ts";
import { editString, type StringContext } from "./string-edits.ts";

/** The probability that a new field is an array, as a condition such as `flags?.includes("beta")` requires. */
const ARRAY_FIELD_PROBABILITY = 0.2;
/**
 * The values near which catastrophic cancellation occurs: `log` and `acos` near 1, `sin` near pi, rounding near 0.5.
 */
const CANCELLATION_POINTS = [1, 1, -1, 0, 0.5, 2, Math.PI, Math.PI / 2];

/** The inputs available to an edit. */
export interface MutationContext extends StringContext {
  /** The value of another case at the same path. */
  readonly donorValue: Json | undefined;
  /** Returns a random node of the case itself or of another case, with the JSON type of `value` if there is one. */
  pickSimilarValue(value: Json): Json;
}

function pickLengthNear(constant: number, currentLength: number, random: Random): number {
  const isLength = Number.isInteger(constant) && constant >= 0 && constant <= LENGTH_MAX;
  return isLength ? constant + random.pickItem([0, 0, 1]) : currentLength + 1;
}

/** Returns a number at a distance from `center` of between one unit in the last place and one part in 16. */
function pickNumberNear(center: number, random: Random): number {
  const distance =
    (Math.abs(center) || 1) * 2 ** -random.nextIntBetween(4, 53) * random.pickItem([1, 1 + random.nextFloat()]);
  return center + random.pickItem([distance, -distance]);
}

function editNumber(value: number, { random, pickNumber }: MutationContext): number {
  const constant = pickNumber();
  if (random.nextBoolean(0.4)) return constant;
  const edited = random.nextBoolean(Number.isInteger(value) ? 0.05 : 0.3)
    ? pickNumberNear(random.pickItem([value, constant, random.pickItem(CANCELLATION_POINTS)]), random)
    : random.pickItem([
        -constant,
        constant + 1,
        constant - 1,
        value + constant,
        value - constant,
        value * constant,
        value + 1,
        value - 1,
        -value,
        value * random.pickItem([2, 10, 2 ** random.nextIntBetween(-60, 60)]),
        Math.trunc(value / 2),
        random.nextIntBetween(-4, 16),
      ]);
  return Number.isFinite(edited) ? edited : constant;
}

function editArray(
  items: readonly Json[],
  { random, pickNumber, pickString, donorValue }: MutationContext,
): readonly Json[] {
  const pool = [...items, ...(isArray(donorValue) ? donorValue : [])];
  function pickItem(): Json {
    const existingItem = pool.length > 0 ? random.pickItem(pool) : random.pickItem([0, ""]);
    if (pool.length > 0 && random.nextBoolean(0.5)) return existingItem;
    return typeof existingItem === "string"
      ? pickString()
      : typeof existingItem === "number"
        ? pickNumber()
        : existingItem;
  }
  const targetIndex = random.nextIntBelow(items.length + 1);
  const operation = random.nextIntBelow(12);
  if (operation < 2) return items.toSpliced(targetIndex, operation === 0 ? 1 : random.nextIntBelow(items.length + 1));
  if (operation < 5) return items.toSpliced(targetIndex, 0, pickItem());
  if (operation === 5) return random.shuffleItems([...items]);
  if (operation < 10) {
    // Consecutive items are copied together, because they often form a sequence, such as operations that fill a
    // container.
    const source = operation < 8 && isArray(donorValue) ? donorValue : items;
    const start = random.nextIntBelow(source.length);
    const run = source.slice(start, start + random.pickItem([1, 2, 3, 8, LENGTH_MAX]));
    const repeatedRun = Array.from({ length: random.pickItem([1, 1, 1, 2, 5]) }, () => run).flat();
    return items.toSpliced(targetIndex, 0, ...repeatedRun.slice(0, LENGTH_MAX));
  }
  const length = pickLengthNear(pickNumber(), items.length, random);
  return Array.from({ length }, (_, index) => (index < items.length ? items[index] : pickItem()));
}

function editObject(object: JsonObject, { random, pickNumber, pickString, donorValue }: MutationContext): JsonObject {
  const donorEntries = isObject(donorValue)
    ? Object.entries(donorValue).filter(([key]) => !Object.hasOwn(object, key))
    : [];
  if (donorEntries.length > 0 && random.nextBoolean(0.5)) {
    // All of the donor's entries are sometimes added, because a bug may require a combination of options or keywords.
    const addedEntries = random.nextBoolean(0.4) ? donorEntries : [random.pickItem(donorEntries)];
    return Object.fromEntries([...Object.entries(object), ...addedEntries]);
  }
  const entries = Object.entries(object);
  if (random.nextBoolean(0.6)) {
    const entryIndex = random.nextIntBelow(entries.length);
    const value = entries.length > 0 && random.nextBoolean(0.5) ? entries[entryIndex][1] : undefined;
    // If `value` is that of an existing entry, the new entry renames or copies that entry.
    const entry: [string, Json] = [
      pickString(),
      value ?? random.pickItem([pickNumber(), pickString(), true, null, [], {}]),
    ];
    return Object.fromEntries(entries.toSpliced(entryIndex, value === undefined ? 0 : random.nextIntBelow(2), entry));
  }
  return Object.fromEntries(entries.toSpliced(random.nextIntBelow(entries.length), 1));
}

export function editValue(value: Json, context: MutationContext): Json {
  const { random, donorValue } = context;
  if (donorValue !== undefined && random.nextBoolean(0.15)) return donorValue;
  if (random.nextBoolean(0.12)) {
    // Make this value equal or close to another field's value.
    const similarValue = context.pickSimilarValue(value);
    return random.nextBoolean(0.5) ? similarValue : editValue(similarValue, context);
  }
  if (value === null || random.nextBoolean(0.03))
    return random.pickItem([
      context.pickNumber(),
      context.pickString(),
      context.pickSimilarValue(null),
      null,
      [value],
      [],
      {},
    ]);
  if (typeof value === "boolean") return !value;
  if (typeof value === "string") return editString(value, context);
  if (typeof value !== "object") return editNumber(Number(value), context);
  return isArray(value) ? editArray(value, context) : editObject(value, context);
}

function setFieldAtPath(container: Json | undefined, [key, ...rest]: readonly string[], value: Json): Json {
  if (key === undefined) return value;
  const object = isObject(container) ? container : {};
  return { ...object, [key]: setFieldAtPath(getValueAt(object, [key]), rest, value) };
}

function pickFieldValue(path: readonly string[], { constants }: SourceDictionary, context: MutationContext): Json {
  const { random, pickNumber, pickString } = context;
  const donorValue = getValueAt(context.donorValue ?? null, path);
  if (donorValue !== undefined && random.nextBoolean(0.5)) return editValue(donorValue, { ...context, donorValue });
  if (constants.length === 0 || random.nextBoolean(0.2)) return random.pickItem([true, pickNumber(), pickString()]);
  const constant = random.pickItem(constants);
  const value = typeof constant === "object" ? samplePattern(constant, random) : constant;
  return random.nextBoolean(ARRAY_FIELD_PROBABILITY) ? [value] : value;
}

/**
 * Returns a function that sets a field that the code reads. Leading path segments may be variable names, so a random
 * number of them are dropped.
 */
export function createFieldWriter(dictionary: SourceDictionary, context: MutationContext): (container: Json) => Json {
  const propertyPath = context.random.pickItem(dictionary.propertyPaths);
  const path = propertyPath.slice(context.random.nextIntBelow(propertyPath.length));
  const value = pickFieldValue(path, dictionary, context);
  return (container) => setFieldAtPath(container, path, value);
}

/**
 * Adjusts `value` so that an operand derived from it by addition or multiplication changes from `actualOperand` to
 * `targetOperand`.
 */
export function solveValueForOperand(
  value: number,
  actualOperand: number,
  targetOperand: number,
  random: Random,
): number {
  const delta = targetOperand - actualOperand + random.pickItem([0, 0, 0, 1, -1]);
  // Optionally targets the middle of the unit interval, in case the product is rounded down.
  const scaled = (value * (targetOperand + random.pickItem([0, 0.5]))) / actualOperand;
  const result = random.pickItem([value + delta, value + delta, value - delta, scaled]);
  if (!Number.isFinite(result)) return targetOperand;
  return Number.isInteger(value) && random.nextBoolean(0.7) ? Math.round(result) : result;
}
