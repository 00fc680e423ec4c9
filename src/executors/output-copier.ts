/**
 * Protects outputs from later modification. A function may return the same object from several calls, and outputs are
 * evaluated only after the batch. Each output is therefore copied when it is returned. The copy replaces the output
 * only if the output has changed, so an unchanged output retains its identity and private state.
 */
import { isDeepStrictEqual, types } from "node:util";
import { getContent, getExposedState, isInstance } from "../core/content.ts";
import { isPlainContainer, setOwnProperty } from "../core/json.ts";
import type { Execution } from "../core/verdict.ts";

/** Nodes deeper than this are shared with the output instead of copied, so that copying a cycle terminates. */
const DEPTH_MAX = 64;
/** Containers beyond this count, as in a cyclic graph, are shared with the output instead of copied. */
const CONTAINERS_MAX = 20_000;
const PREVIOUS_OUTPUTS_MAX = 4;

type Container = Record<string, unknown>;

let remainingContainerCount = 0;

function copyProperties(source: object, target: object, depth: number): object {
  for (const key of Object.keys(source))
    setOwnProperty(target as Container, key, copyValue((source as Container)[key], depth + 1));
  return target;
}

/**
 * Copies `instance`. Private fields cannot be copied, so the class's getters and conversions are replaced by their
 * results.
 */
function copyInstance(instance: object, depth: number): object {
  if (types.isDate(instance)) return new Date(instance);
  if (types.isTypedArray(instance)) return Buffer.isBuffer(instance) ? Buffer.from(instance) : instance.slice();
  if (types.isArrayBuffer(instance)) return instance.slice();
  if (types.isSet(instance)) return new Set(copyValue([...instance], depth) as unknown[]);
  if (types.isMap(instance)) return new Map(copyValue([...instance], depth) as [unknown, unknown][]);
  const state = getExposedState(instance);
  if (!state) return instance;
  const members: PropertyDescriptorMap = {};
  for (const key of state.getterKeys) members[key] = { value: state.readProperty(key), configurable: true };
  for (const [name, convert] of state.conversions) {
    const result = copyValue(convert(), depth + 1);
    if (name === "iterator") members[Symbol.iterator] = { value: () => Iterator.from(result as unknown[]) };
    else members[name] = { value: () => result, configurable: true };
  }
  // The prototype is set last, so that no setter of the class runs.
  const copy = copyProperties(instance, Object.defineProperties({}, members), depth);
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(instance));
}

function copyValue(value: unknown, depth: number): unknown {
  if (typeof value !== "object" || value === null || depth > DEPTH_MAX || --remainingContainerCount < 0) return value;
  if (Array.isArray(value)) {
    const items = value.slice();
    for (let index = 0; index < items.length; index++)
      if (typeof items[index] === "object") items[index] = copyValue(items[index], depth + 1);
    return items;
  }
  if (!isPlainContainer(value)) return copyInstance(value, depth);
  const copy: Container = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = copyValue(copy[key], depth + 1);
  return copy;
}

function hasEqualProperties(value: Container, copy: Container, depth: number): boolean {
  let keyCount = 0;
  for (const key in copy) {
    keyCount++;
    if (value[key] !== copy[key] && !isValueUnchanged(value[key], copy[key], depth + 1)) return false;
  }
  for (const _key in value) keyCount--;
  return keyCount === 0;
}

function isValueUnchanged(value: unknown, copy: unknown, depth: number): boolean {
  if (typeof value !== "object" || typeof copy !== "object" || value === null || copy === null || value === copy)
    return Object.is(value, copy);
  if (depth > DEPTH_MAX) return true;
  if (Array.isArray(value) && Array.isArray(copy)) {
    if (value.length !== copy.length) return false;
    for (let index = 0; index < copy.length; index++)
      if (value[index] !== copy[index] && !isValueUnchanged(value[index], copy[index], depth + 1)) return false;
    return true;
  }
  if (types.isTypedArray(value) && types.isTypedArray(copy)) return isDeepStrictEqual(value, copy);
  const content = isInstance(value) ? getContent(value) : value;
  return content === value
    ? hasEqualProperties(value as Container, copy as Container, depth)
    : isValueUnchanged(content, getContent(copy), depth + 1);
}

interface RetainedOutput {
  readonly execution: { output: unknown };
  readonly copy: unknown;
}

function hasOutputChanged({ execution, copy }: RetainedOutput): boolean {
  try {
    return !isValueUnchanged(execution.output, copy, 0);
  } catch {
    return true;
  }
}

/** Copies the outputs of one subject, and replaces a modified output in its execution object. */
export class OutputCopier {
  private reusesOutputs = false;
  private currentOutputs: RetainedOutput[] = [];
  /** The outputs of the previous batch, which may be in use while a few cases are executed again. */
  private previousOutputs: RetainedOutput[] = [];

  /** Copies the output of `execution`. It must be called before the next call to the subject. */
  retainOutput(execution: Execution): void {
    if (execution.status !== "returned" || typeof execution.output !== "object") return;
    remainingContainerCount = CONTAINERS_MAX;
    try {
      this.currentOutputs.push({ execution, copy: copyValue(execution.output, 0) });
    } catch {
      // An output whose getter or proxy throws is not copied here; the oracle reports it.
    }
  }

  /**
   * Replaces modified outputs with their copies, and must be called after each batch. Once any output has changed
   * within a batch, all outputs are replaced.
   */
  restoreOutputs(): void {
    const { currentOutputs, previousOutputs } = this;
    this.reusesOutputs ||= currentOutputs.slice(0, -1).some(hasOutputChanged);
    for (const { execution, copy } of previousOutputs
      .filter(hasOutputChanged)
      .concat(this.reusesOutputs ? currentOutputs : []))
      execution.output = copy;
    this.previousOutputs = currentOutputs.slice(-PREVIOUS_OUTPUTS_MAX);
    this.currentOutputs = [];
  }
}
