/** Detects and reverts modifications of the built-in objects, which the subject, the reference and Quarrel share. */
import type { ExecutionFailure } from "../core/verdict.ts";

const BUILT_IN_CLASSES = [
  Object,
  Array,
  Function,
  String,
  Number,
  Boolean,
  BigInt,
  Symbol,
  RegExp,
  Date,
  Map,
  Set,
  Promise,
  Error,
];

interface Snapshot {
  readonly name: string;
  readonly target: Record<PropertyKey, unknown>;
  readonly descriptors: ReadonlyMap<PropertyKey, PropertyDescriptor>;
  /** The keys and values of the data properties as arrays, which are much faster to compare than descriptors. */
  readonly dataKeys: readonly PropertyKey[];
  readonly dataValues: readonly unknown[];
}

/**
 * The monitored built-in objects. `Object` is included because a deep merge can reach it through the key `constructor`.
 */
const MONITORED_OBJECTS: readonly (readonly [name: string, target: object])[] = [
  ...BUILT_IN_CLASSES.map(({ name, prototype }) => [`${name}.prototype`, prototype] as const),
  ["Object", Object],
];
const EMPTY_OBJECT = {};
const EMPTY_ARRAY: never[] = [];

let snapshots: readonly Snapshot[] = [];
let enumerableCount = 0;

/** Counts the keys that assignments have added to `Object.prototype` and `Array.prototype`. */
function countEnumerableKeys(): number {
  let count = 0;
  for (const _key in EMPTY_OBJECT) count++;
  for (const _key in EMPTY_ARRAY) count++;
  return count;
}

function isPropertyModified({ target }: Snapshot, key: PropertyKey, descriptor: PropertyDescriptor): boolean {
  return "value" in descriptor
    ? !Object.is(target[key], descriptor.value)
    : Reflect.getOwnPropertyDescriptor(target, key)?.get !== descriptor.get;
}

function isSnapshotModified({ target, descriptors, dataKeys, dataValues }: Snapshot): boolean {
  for (let index = 0; index < dataKeys.length; index++)
    if (!Object.is(target[dataKeys[index]], dataValues[index])) return true;
  return Reflect.ownKeys(target).length !== descriptors.size;
}

function createSnapshot(name: string, target: Snapshot["target"]): Snapshot {
  const keys = Reflect.ownKeys(target);
  // Descriptors get a null prototype, so that they cannot inherit a polluted `get` or `value`.
  const descriptors = new Map(
    keys.map((key) => [key, Object.setPrototypeOf(Reflect.getOwnPropertyDescriptor(target, key), null)]),
  );
  const dataKeys = keys.filter((key) => "value" in descriptors.get(key));
  return { name, target, descriptors, dataKeys, dataValues: dataKeys.map((key) => target[key]) };
}

/**
 * Returns true if a built-in object was modified. With `isFullCheck` it takes about 30 µs; otherwise it takes
 * nanoseconds and detects only added enumerable keys.
 */
export function arePrototypesModified(isFullCheck: boolean): boolean {
  return countEnumerableKeys() !== enumerableCount || (isFullCheck && snapshots.some(isSnapshotModified));
}

/** Records the current state as the baseline, including the polyfills that modules installed while loading. */
export function acceptPrototypes(isFullCheck: boolean): void {
  if (snapshots.length > 0 && !arePrototypesModified(isFullCheck)) return;
  enumerableCount = countEnumerableKeys();
  snapshots = MONITORED_OBJECTS.map(([name, target]) => createSnapshot(name, target as Snapshot["target"]));
}

/** Restores the configurable properties to the recorded state. Returns a failure that names the first modification. */
export function restorePrototypes(): ExecutionFailure | undefined {
  let modification: { readonly name: string; readonly key: PropertyKey } | undefined;
  for (const snapshot of snapshots) {
    const { name, target, descriptors } = snapshot;
    for (const key of Reflect.ownKeys(target)) {
      if (descriptors.has(key)) continue;
      modification ??= { name, key };
      Reflect.deleteProperty(target, key);
    }
    for (const [key, descriptor] of descriptors) {
      if (!isPropertyModified(snapshot, key, descriptor)) continue;
      modification ??= { name, key };
      Reflect.defineProperty(target, key, descriptor);
    }
  }
  acceptPrototypes(true);
  if (!modification) return undefined;
  const message = `it modified the property ${JSON.stringify(String(modification.key))} of ${modification.name}`;
  return { status: "crash", error: { cause: `modified ${modification.name}`, message } };
}
