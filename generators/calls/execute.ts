/** Runs a call sequence on a new instance of a class, or on the result of a factory. */

import { copyOutput } from "../../oracles/differential/copy.ts";
import type { Json, Path } from "../../src/core/json.ts";
import { isThenable } from "../../src/core/thenable.ts";
import { fromThrown } from "../../src/core/thrown-error.ts";
import { type Call, type CallSequence, getMember, hasReference, resolveReferences, SELF_RESULT } from "./references.ts";
import type { Method, SequenceModel } from "./sequence-generator.ts";

/** The maximum number of items compared from a returned iterator, which may be infinite. */
const ITERATED_ITEMS_MAX = 1000;
const ACCESSOR_NAME = /^([gs]et) (.+)$/;

type Instance = Record<string | symbol, unknown>;
export type Invariant = (instance: never) => unknown;

/**
 * The record of one call: `{ [method]: result }`. `result` is `{ $Threw: className }` if the call threw, and `{
 * $Skipped: true }` if it references a result that does not exist.
 */
export type CallRecord = Readonly<Record<string, unknown>>;

/** Outcomes of a sequence other than call results. If any is set, `{ $Status: status }` follows the call records. */
export interface SequenceStatus {
  isAsync?: true;
  /** Set if the invariant failed after the last recorded call. */
  violation?: { readonly message?: string; readonly cause: string };
  /** Set if the instance does not have the method of the next call. */
  missingMethod?: string;
}

export function splitStatus(output: unknown): { records: readonly CallRecord[]; status?: SequenceStatus } {
  const status = Array.isArray(output) ? output.at(-1)?.$Status : undefined;
  return { records: status ? (output as CallRecord[]).slice(0, -1) : (output as CallRecord[]), status };
}

/** Parses a method name such as "get size" or "set size", which denotes a property access. */
export function parseAccessor(method: string): { readonly kind: string; readonly key: string } | undefined {
  const [, kind, key] = ACCESSOR_NAME.exec(method) ?? [];
  return kind === undefined ? undefined : { kind, key };
}

/** Returns undefined if `instance` has no such method or property. */
function bindMethod(instance: Instance, method: string): ((...args: unknown[]) => unknown) | undefined {
  const member = instance[method === "Symbol.iterator" ? Symbol.iterator : method];
  if (typeof member === "function") return member as () => unknown;
  const accessor = parseAccessor(method);
  if (!accessor || !(accessor.key in instance)) return undefined;
  if (accessor.kind === "get") return () => instance[accessor.key];
  return (value) => {
    instance[accessor.key] = value;
  };
}

/** Copies `result`, because a later call may modify an object that the instance still refers to. */
function copyResult(result: unknown, instance: Instance): unknown {
  if (typeof result !== "object" || result === null) return result;
  if (result === instance) return SELF_RESULT;
  const isIterator = Symbol.iterator in result && typeof (result as Instance).next === "function";
  const content = isIterator
    ? Iterator.from(result as Iterable<unknown>)
        .take(ITERATED_ITEMS_MAX)
        .toArray()
    : result;
  return copyOutput(content, "content");
}

function setMember(root: unknown, path: Path, value: unknown): void {
  (getMember(root, path.slice(0, -1)) as Instance)[path.at(-1) as string] = value;
}

/** Assigns the key, which is several times faster than a computed key in an object literal. */
function createRecord(method: string, result: unknown): CallRecord {
  const record: Record<string, unknown> = {};
  record[method] = result;
  return record;
}

/** Runs one sequence. It stays synchronous until the instance or the invariant returns a promise. */
class SequenceRun {
  private readonly records: CallRecord[] = [];
  private readonly results: unknown[] = [];
  private readonly resultCopies: unknown[] = [];
  private status: SequenceStatus | undefined;
  private instance: Instance = {};
  private readonly model: SequenceModel;
  private readonly calls: readonly Call[];
  private readonly invariant: Invariant | undefined;

  constructor(model: SequenceModel, calls: readonly Call[], invariant: Invariant | undefined) {
    this.model = model;
    this.calls = calls;
    this.invariant = invariant;
  }

  startCalls(created: unknown): unknown {
    if (isThenable(created)) return this.toPromise(created).then((instance) => this.startCalls(instance));
    this.instance = Object(created);
    return this.continueCalls(this.checkInvariant());
  }

  /** `firstPending` is the promise of the step in progress, if that step is asynchronous. */
  private continueCalls(firstPending?: Promise<void>): unknown {
    const { records, calls } = this;
    let pending = firstPending;
    while (!pending && records.length < calls.length && !this.status?.violation && !this.status?.missingMethod)
      pending = this.executeCall(records.length)?.then(() => this.checkInvariant()) ?? this.checkInvariant();
    if (pending) return pending.then(() => this.continueCalls());
    return this.status ? [...records, { $Status: this.status }] : records;
  }

  private toPromise(thenable: PromiseLike<unknown>): Promise<unknown> {
    this.status = { ...this.status, isAsync: true };
    return Promise.resolve(thenable);
  }

  private checkInvariant(): Promise<void> | undefined {
    if (!this.invariant || this.status?.missingMethod) return undefined;
    const onResult = (result: unknown): void => {
      if (result !== undefined && !result) this.status = { ...this.status, violation: { cause: "" } };
    };
    const onError = (thrown: unknown): void => {
      const { message, cause } = fromThrown(thrown, this.calls).error;
      this.status = { ...this.status, violation: { message, cause } };
    };
    try {
      const result = this.invariant(this.instance as never);
      if (isThenable(result)) return this.toPromise(result).then(onResult, onError);
      onResult(result);
    } catch (thrown) {
      onError(thrown);
    }
    return undefined;
  }

  /** Returns undefined if a result that the call needs does not exist. */
  private getArguments(index: number): unknown[] | undefined {
    const { calls, results } = this;
    const { source } = this.model.methods.get(calls[index].method) as Method;
    if (!hasReference(calls[index].arguments)) return source.toValue(calls[index].arguments);
    const resolved = resolveReferences(source, calls, index, this.resultCopies);
    if (!resolved) return undefined;
    const args = source.toValue(resolved.args);
    for (const { path, callIndex, resultPath, isHandle } of resolved.bindings)
      if (isHandle) setMember(args, path, getMember(results[callIndex], resultPath));
    return args;
  }

  private executeCall(index: number): Promise<void> | undefined {
    const { method } = this.calls[index];
    const callMethod = bindMethod(this.instance, method);
    const args = callMethod && this.getArguments(index);
    if (!callMethod) this.status = { ...this.status, missingMethod: method };
    else if (!args) this.records.push(createRecord(method, { $Skipped: true }));
    else {
      try {
        const result = callMethod.apply(this.instance, args);
        if (isThenable(result)) return this.awaitResult(index, result);
        this.recordResult(index, result);
      } catch (thrown) {
        this.recordError(index, thrown);
      }
    }
    return undefined;
  }

  private async awaitResult(index: number, result: PromiseLike<unknown>): Promise<void> {
    try {
      this.recordResult(index, await this.toPromise(result));
    } catch (thrown) {
      this.recordError(index, thrown);
    }
  }

  private recordResult(index: number, result: unknown): void {
    this.results[index] = result;
    this.resultCopies[index] = copyResult(result, this.instance);
    this.records.push(createRecord(this.calls[index].method, this.resultCopies[index]));
  }

  /** Records an intentional error as the call's result. A crash ends the sequence, and is reported with its stack. */
  private recordError(index: number, thrown: unknown): void {
    const { error } = fromThrown(thrown);
    if (error.isProgrammingError) throw thrown;
    this.records.push(createRecord(this.calls[index].method, { $Threw: error.className ?? typeof thrown }));
  }
}

/** Returns the function that runs a sequence on `factory`. Its result is a promise only if a call returned one. */
export function createSequenceRunner(
  model: SequenceModel,
  factory: (...args: unknown[]) => unknown,
  invariant?: Invariant,
): (sequence: Json) => unknown {
  return (sequence) => {
    const { constructorArguments, calls } = sequence as CallSequence;
    const args = model.constructorMethod.source.toValue(constructorArguments);
    // `new` also returns the result of a factory that is declared with `function`.
    const created = factory.prototype ? Reflect.construct(factory, args) : factory(...args);
    return new SequenceRun(model, calls, invariant).startCalls(created);
  };
}
