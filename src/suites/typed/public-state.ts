/** Copies the public state of a value, so that a change of private state is not reported as a difference. */
import { types } from "node:util";
import { CLASS_KEY } from "../../../generators/sources/reserved-names.ts";
import { getExposedState } from "../../core/content.ts";
import { isPlainContainer, setOwnProperty } from "../../core/json.ts";
import type { ExportPlan } from "./plan.ts";

export const FUNCTION_PLACEHOLDER = "[function]";
/** The maximum number of items copied from an iterator, which may be infinite. */
export const ITERATED_ITEMS_MAX = 1000;
/** Nodes deeper than this are shared with the original, so that the stack cannot overflow. */
const DEPTH_MAX = 500;
/** The maximum depth at which getters are read, because a getter may return instances with getters indefinitely. */
const GETTER_DEPTH_MAX = 2;
/** Matches the names of methods that are assumed to have no side effects if they have no parameters. */
const OBSERVER_NAME = /^(?:(?:get|is|has|to)[A-Z].*|valueOf|size|length|value)$/;

type Members = Record<string, unknown>;

/** `consumesIterators` is false for an argument, because the call has not read it yet. */
export type PublicStateCopier = (value: unknown, consumesIterators: boolean) => unknown;

function listPrototypes(instance: object): object[] {
  const prototype = Object.getPrototypeOf(instance);
  return prototype === null || prototype === Object.prototype ? [] : [prototype, ...listPrototypes(prototype)];
}

const observerNamesByPrototype = new WeakMap<object, string[]>();

function listObserverNames(prototype: object): string[] {
  return observerNamesByPrototype.getOrInsertComputed(prototype, () =>
    Object.entries(Object.getOwnPropertyDescriptors(prototype)).flatMap(([key, { value }]) =>
      OBSERVER_NAME.test(key) && typeof value === "function" && value.length === 0 ? [key] : [],
    ),
  );
}

export function createPublicStateCopier(classMembers: ExportPlan["classMembers"]): PublicStateCopier {
  const classes = new Map(Object.entries(classMembers));

  /** Returns the public members of an instance of a user's class, as functions that read them. */
  function listReaders(instance: Members, readsGetters: boolean): [string, () => unknown][] {
    const state = getExposedState(instance);
    if (!state) return [];
    const prototypes = listPrototypes(instance);
    const hiddenMembers = prototypes.flatMap(({ constructor: owner }) => classes.get(owner?.name)?.hiddenMembers ?? []);
    const isPublicKey = (key: string): boolean => !key.startsWith("_") && !hiddenMembers.includes(key);
    const toReader = (key: string): [string, () => unknown] => [key, () => state.readProperty(key)];
    const fields = Object.keys(instance)
      .filter((key) => isPublicKey(key) && typeof instance[key] !== "function")
      .map(toReader);
    if (!readsGetters) return fields;
    const conversions = [...state.conversions].filter(([key]) => isPublicKey(key));
    const hasHiddenState = fields.length === 0 || fields.length < Object.keys(instance).length;
    const observers = (hasHiddenState ? prototypes.flatMap(listObserverNames) : [])
      .filter(isPublicKey)
      .map((key): [string, () => unknown] => [`${key}()`, () => callObserver(instance, key)]);
    return [...fields, ...state.getterKeys.filter(isPublicKey).map(toReader), ...conversions, ...observers];
  }

  return (root, consumesIterators) => {
    if (typeof root !== "object" || root === null) return root;
    const copies = new Map<object, unknown>();

    function copyValue(value: unknown, depth: number, getterDepth: number): unknown {
      if (typeof value === "function") return FUNCTION_PLACEHOLDER;
      if (typeof value !== "object" || value === null || depth > DEPTH_MAX) return value;
      if (copies.has(value)) return copies.get(value);
      const copyChild = (child: unknown): unknown => copyValue(child, depth + 1, getterDepth);
      const registerCopy = <Copy>(copy: Copy): Copy => {
        copies.set(value, copy);
        return copy;
      };
      if (Array.isArray(value)) {
        const items = registerCopy<unknown[]>([]);
        for (let index = 0; index < value.length; index++) items.push(copyChild(value[index]));
        return items;
      }
      const members = value as Members;
      if (Symbol.iterator in value && typeof members.next === "function") {
        if (!consumesIterators) return "[iterator]";
        return copyChild(
          Iterator.from(value as Iterable<unknown>)
            .take(ITERATED_ITEMS_MAX)
            .toArray(),
        );
      }
      if (isPlainContainer(value)) {
        const copy = registerCopy<Members>({});
        for (const key of Object.keys(value)) setOwnProperty(copy, key, copyChild(members[key]));
        if (Symbol.iterator in value && consumesIterators)
          copy.iterator = copyChild(Iterator.from(value as Iterable<unknown>));
        return copy;
      }
      if (types.isMap(value)) {
        const copy = registerCopy(new Map());
        for (const [key, member] of value) copy.set(copyChild(key), copyChild(member));
        return copy;
      }
      if (types.isSet(value)) {
        const copy = registerCopy(new Set());
        for (const member of value) copy.add(copyChild(member));
        return copy;
      }
      if (types.isDate(value)) return new Date(value);
      if (types.isTypedArray(value)) return Uint8Array.prototype.slice.call(value);
      if (types.isDataView(value))
        return { "[DataView]": new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice() };
      if (types.isArrayBuffer(value)) return value.slice();
      const readers = listReaders(members, getterDepth < GETTER_DEPTH_MAX);
      if (readers.length === 0) return getterDepth < GETTER_DEPTH_MAX || !getExposedState(value) ? value : "[instance]";
      const className = value.constructor?.name;
      const copy = registerCopy<Members>(classes.get(className)?.isShared ? { [CLASS_KEY]: className } : {});
      for (const [key, readMember] of readers)
        setOwnProperty(copy, key, copyValue(readMember(), depth + 1, getterDepth + Number(!Object.hasOwn(value, key))));
      return copy;
    }

    return copyValue(root, 0, 0);
  };
}

function callObserver(instance: Members, key: string): unknown {
  try {
    return (instance[key] as () => unknown)();
  } catch (thrown) {
    return `[throws ${Object(thrown).name}]`;
  }
}
