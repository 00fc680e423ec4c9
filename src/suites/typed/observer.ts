/** Calls an export, and returns its result together with its side effects on its arguments. */

import { isDeepStrictEqual, types } from "node:util";
import { ADVANCE_CLOCK_METHOD, INVOKE_METHOD } from "../../../generators/sources/reserved-names.ts";
import { voidCallbackArities } from "../../core/callbacks.ts";
import { isPlainContainer } from "../../core/json.ts";
import { isThenable } from "../../core/thenable.ts";
import { fromThrown } from "../../core/thrown-error.ts";
import { InstanceDescriptor } from "../../core/value-codec.ts";
import { getEnvironment } from "./environment.ts";
import type { ExportPlan } from "./plan.ts";
import {
  createPublicStateCopier,
  FUNCTION_PLACEHOLDER,
  ITERATED_ITEMS_MAX,
  type PublicStateCopier,
} from "./public-state.ts";

export type AnyFunction = (...args: unknown[]) => unknown;
export type Classes = Readonly<Record<string, new (...args: unknown[]) => unknown>>;
type Members = Record<string | symbol, unknown>;

async function collectItems(iterable: AsyncIterable<unknown>): Promise<unknown[]> {
  const items: unknown[] = [];
  for await (const item of iterable) if (items.push(item) >= ITERATED_ITEMS_MAX) break;
  return items;
}

/** Observes the calls of one case. */
class CallObserver {
  /** The calls of void callbacks since the previous observation. */
  private callbackCalls: unknown[] = [];
  private callbackCount = 0;
  private readonly options: ObserverOptions;

  constructor(options: ObserverOptions) {
    this.options = options;
  }

  /** Replaces, in place, instance descriptors with instances and callbacks with wrappers that record their calls. */
  prepareValue(value: unknown): unknown {
    const { classes, copyState, hasPlaceholders } = this.options;
    if (!hasPlaceholders) return value;
    if (value instanceof InstanceDescriptor)
      return new classes[value.className](...(this.prepareValue(value.args) as unknown[]));
    const arity = typeof value === "function" ? voidCallbackArities.get(value) : undefined;
    if (arity !== undefined) {
      const callback = ++this.callbackCount;
      return (...args: unknown[]): void => {
        this.callbackCalls.push({ callback, arguments: copyState(args.slice(0, arity), false) });
      };
    }
    if (types.isMap(value)) return new Map(this.prepareValue([...value]) as [unknown, unknown][]);
    if (types.isSet(value)) return new Set(this.prepareValue([...value]) as unknown[]);
    if (typeof value === "object" && value !== null && isPlainContainer(value))
      for (const [key, member] of Object.entries(value)) (value as Members)[key] = this.prepareValue(member);
    return value;
  }

  /** Returns the result itself if the call has no other effect, and otherwise an object that includes the effects. */
  observeCall(callee: AnyFunction, receiver: unknown, providedArgs: unknown[], selfResult?: unknown): unknown {
    const { copyState, comparesEffects } = this.options;
    const args = this.prepareValue(providedArgs) as unknown[];
    const hasObjects = comparesEffects && args.some((argument) => typeof argument === "object" && argument !== null);
    const argsBefore = hasObjects ? copyState(args, false) : undefined;
    const getEffects = (): object | undefined => {
      const argsAfter = hasObjects ? copyState(args, false) : undefined;
      const isMutated = hasObjects && !isDeepStrictEqual(argsBefore, argsAfter);
      const callbackCalls = comparesEffects && this.callbackCalls.length > 0 ? this.callbackCalls.splice(0) : undefined;
      if (!isMutated && !callbackCalls) return undefined;
      return { ...(isMutated && { mutatedArguments: argsAfter }), ...(callbackCalls && { callbackCalls }) };
    };
    const handleError = (thrown: unknown): unknown => {
      const effects = getEffects();
      // In a comparison, a crash of one method must not end the sequence, or it would hide the later calls.
      if (!effects && !(comparesEffects && selfResult !== undefined)) throw thrown;
      return { $Threw: fromThrown(thrown).error.className ?? typeof thrown, ...effects };
    };
    // Only a curried call invokes a returned function. In a sequence, the function is replaced by a placeholder.
    const observeFunction = (result: AnyFunction): unknown =>
      selfResult === undefined
        ? (...nextArgs: unknown[]) => this.observeCall(result, undefined, nextArgs)
        : FUNCTION_PLACEHOLDER;
    const handleResult = (result: unknown): unknown => {
      if (selfResult !== undefined && result === receiver) {
        const effects = getEffects();
        return effects ? { returned: "[this]", ...effects } : selfResult;
      }
      let returned: unknown;
      try {
        // Copying consumes a returned generator, so its body runs, and may throw, here.
        returned = typeof result === "function" ? observeFunction(result as AnyFunction) : copyState(result, true);
        if (selfResult === undefined) getEnvironment()?.runRemainingTimers();
      } catch (thrown) {
        return handleError(thrown);
      }
      const effects = getEffects();
      return effects ? { returned, ...effects } : returned;
    };
    let result: unknown;
    try {
      result = callee.apply(receiver, args);
      if (typeof result === "object" && result !== null && result !== receiver && Symbol.asyncIterator in result)
        result = collectItems(result as AsyncIterable<unknown>);
    } catch (thrown) {
      return handleError(thrown);
    }
    if (!isThenable(result)) return handleResult(result);
    return (getEnvironment()?.awaitPromiseWithTimers(result) ?? Promise.resolve(result)).then(
      handleResult,
      handleError,
    );
  }
}

interface ObserverOptions {
  readonly classes: Classes;
  readonly copyState: PublicStateCopier;
  /** True if arguments can contain callbacks or instances. */
  readonly hasPlaceholders: boolean;
  readonly comparesEffects: boolean;
}

/** Returns an object with the methods and properties that a sequence uses, each of which observes `instance`. */
function createFacade(instance: Members, observer: CallObserver, { operation }: ExportPlan): object {
  const facade: Members = {};
  const observeMember = (callee: AnyFunction, args: unknown[]): unknown =>
    observer.observeCall(callee, instance, args, facade);
  for (const name of Object.keys(operation.methods ?? {})) {
    const key = name === "Symbol.iterator" ? Symbol.iterator : name;
    facade[key] = (...args: unknown[]) =>
      observeMember((name === INVOKE_METHOD ? instance : instance[key]) as AnyFunction, args);
  }
  for (const name of operation.properties)
    Object.defineProperty(facade, name, { get: () => observeMember(() => instance[name], []) });
  facade[ADVANCE_CLOCK_METHOD] = (durationMs: number) =>
    observeMember(() => getEnvironment()?.advanceClock(durationMs), []);
  return facade;
}

/**
 * Returns a function or a factory that takes the same arguments as `callee` and returns the observations of each call.
 */
export function createObservedExport(
  plan: ExportPlan,
  { callee, receiver, classes }: { callee: AnyFunction; receiver: unknown; classes: Classes },
): AnyFunction {
  const { operation, reference, classMembers } = plan;
  const options: ObserverOptions = {
    classes,
    copyState: createPublicStateCopier(classMembers),
    hasPlaceholders: operation.hasPlaceholders,
    comparesEffects: reference !== undefined,
  };
  if (!operation.methods) return (...args) => new CallObserver(options).observeCall(callee, receiver, args);
  return (...providedArgs) => {
    const observer = new CallObserver(options);
    const args = observer.prepareValue(providedArgs) as unknown[];
    const instance = operation.isClass ? Reflect.construct(callee, args) : callee.apply(receiver, args);
    return createFacade(instance, observer, plan);
  };
}
