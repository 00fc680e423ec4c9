/** The structure of a suite's cases or outputs, inferred from a sample. It needs no schema. */
import { ANY_DEPTH, ANY_SEGMENT } from "../../core/condition.ts";
import { isArray, isObject, type Json, type Path, toPointer } from "../../core/json.ts";

/**
 * A key is a field name if its object has at most `keysMax` distinct keys, or if the fraction `shareMin` of the objects
 * have it.
 */
const FIELD = { keysMax: 24, shareMin: 0.15 };
const TUPLE_LENGTH_MAX = 8;
/**
 * Values form a closed set if each occurs `repeatsMin` times on average, and there are at most `valuesMax`. More strings
 * form one if at most `singletonShareMax` of the sample occurs only once, which estimates the share of unseen values.
 */
const CATEGORY = { valuesMax: 16, repeatsMin: 4, singletonShareMax: 0.01 };
/** Containers nested deeper than this indicate a recursive type. */
const RECURSION_DEPTH = 9;

export function isContainer(value: Json): value is readonly Json[] | Readonly<Record<string, Json>> {
  return typeof value === "object" && value !== null;
}

function getItemType(value: Json): string {
  return isArray(value) ? "array" : typeof value;
}

function isTupleSample(arrays: readonly (readonly Json[])[]): boolean {
  if (arrays.length < 2 || arrays.some(({ length }) => length === 0 || length > TUPLE_LENGTH_MAX)) return false;
  if (arrays.every(({ length }) => length === arrays[0].length)) return true;
  // Optional parameters make the length vary, but the type at each index is still fixed.
  const types = arrays.reduce((longest, array) => (array.length > longest.length ? array : longest)).map(getItemType);
  return (
    new Set(types).size > 1 && arrays.every((array) => array.every((item, index) => getItemType(item) === types[index]))
  );
}

function isClosedSet(values: readonly Json[], scalarCount: number): boolean {
  if (scalarCount === 0 || values.length < CATEGORY.repeatsMin * scalarCount) return false;
  if (scalarCount <= CATEGORY.valuesMax) return true;
  if (values.some((value) => typeof value !== "string")) return false;
  const groups = Map.groupBy(values, (value) => value).values();
  return groups.filter(({ length }) => length === 1).toArray().length <= CATEGORY.singletonShareMax * values.length;
}

/** All values that the sample has at one path pattern. */
export class ValueProfile {
  readonly values: readonly Json[];
  /** The distinct scalars among `values`. */
  readonly scalars: readonly Json[];
  readonly isTuple: boolean;
  private readonly fieldValues = new Map<string, Json[]>();
  /** The items of lists, and the values of keys that are data. */
  private readonly otherValues: Json[] = [];
  private readonly hasDataKeys: boolean;
  private readonly children = new Map<string, ValueProfile>();
  private cachedIsCategorical: boolean | undefined;
  private cachedIsRecursive: boolean | undefined;

  constructor(values: readonly Json[]) {
    this.values = values;
    this.scalars = [...new Set(values.filter((value) => !isContainer(value)))];
    const arrays = values.filter(isArray);
    const objects = values.filter(isObject);
    this.isTuple = isTupleSample(arrays);
    for (const container of this.isTuple ? [...arrays, ...objects] : objects) {
      for (const [key, child] of Object.entries(container)) this.fieldValues.getOrInsert(key, []).push(child);
    }
    for (const array of this.isTuple ? [] : arrays) for (const item of array) this.otherValues.push(item);
    this.hasDataKeys = this.fieldValues.size > FIELD.keysMax;
    for (const [key, children] of this.hasDataKeys ? this.fieldValues : []) {
      if (children.length >= Math.max(2, FIELD.shareMin * objects.length)) continue;
      this.fieldValues.delete(key);
      for (const child of children) this.otherValues.push(child);
    }
  }

  get isCategorical(): boolean {
    this.cachedIsCategorical ??= isClosedSet(this.values, this.scalars.length);
    return this.cachedIsCategorical;
  }

  /**
   * Returns `segment` if it is a field name or a tuple index, and the wildcard if it is an array index or a map key.
   */
  generalizeSegment(segment: string | number): string {
    if (typeof segment === "number") return this.isTuple ? String(segment) : ANY_SEGMENT;
    return this.hasDataKeys && !this.fieldValues.has(segment) ? ANY_SEGMENT : segment;
  }

  getChild(segment: string | number): ValueProfile {
    return this.children.getOrInsertComputed(
      this.generalizeSegment(segment),
      (key) => new ValueProfile(this.fieldValues.get(key) ?? this.otherValues),
    );
  }

  getDescendant(path: Path): ValueProfile {
    return path.reduce<ValueProfile>((profile, segment) => profile.getChild(segment), this);
  }

  /**
   * Returns the pointer pattern that matches `path` and the corresponding paths in other values. In a recursive type,
   * depth is irrelevant, so the pattern starts at the last field of `path`.
   */
  getPattern(path: Path): string {
    let profile: ValueProfile = this;
    const segments = path.map((segment) => {
      const generalized = profile.generalizeSegment(segment);
      profile = profile.getChild(segment);
      return generalized;
    });
    this.cachedIsRecursive ??= this.values.some((value) => isRecursiveValue(value, []));
    if (!this.cachedIsRecursive || path.length === 0) return toPointer(segments);
    const fieldIndex = segments.findLastIndex((segment) => segment !== ANY_SEGMENT);
    return toPointer([
      ANY_DEPTH,
      ...segments.slice(fieldIndex, fieldIndex + 2),
      ...(fieldIndex < 0 ? [ANY_SEGMENT] : []),
    ]);
  }
}

/** Returns true if `value` is very deep, or repeats a key three times on one path. */
function isRecursiveValue(value: Json, keys: readonly string[]): boolean {
  if (!isContainer(value)) return false;
  if (keys.length >= RECURSION_DEPTH) return true;
  if (isArray(value)) return value.some((item) => isContainer(item) && isRecursiveValue(item, [...keys, ""]));
  return Object.entries(value).some(
    ([key, child]) =>
      isContainer(child) &&
      (keys.filter((other) => other === key).length >= 2 || isRecursiveValue(child, [...keys, key])),
  );
}
