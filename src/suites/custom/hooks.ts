/** Reports errors in a custom suite's functions as usage errors, not as internal errors. */
import { isGeneratorObject } from "node:util/types";
import { mapValues } from "../../core/collections.ts";
import { getErrorMessage, UsageError } from "../../core/errors.ts";
import type { AnySuite, Pass } from "../../core/suite.ts";
import type { Verdict } from "../../core/verdict.ts";
import type { SuiteDefinition } from "../define.ts";

type Hook = (...args: never[]) => unknown;

/** The keys under which a suite has nested functions. Subjects are isolated by their executors instead. */
const HOOK_CONTAINER_KEYS = ["generator", "oracle", "shrinking", "codec", "passes", "casePasses", "plot", "labels"];

function createHookError(suite: string, keyPath: string, thrown: unknown): UsageError {
  if (thrown instanceof UsageError) return thrown;
  return new UsageError(`Suite ${suite}: ${keyPath} threw: ${getErrorMessage(thrown).split("\n")[0]}`);
}

/**
 * Wraps the lazy functions of `verdict`, because a failure's explanation is computed after the oracle's wrapper has
 * returned.
 */
function wrapVerdictHooks(suite: string, verdict: Verdict): Verdict {
  if (verdict.kind !== "fail") return verdict;
  const getExplanation = wrapHook(suite, "a verdict's getExplanation", () => String(verdict.getExplanation()));
  return { ...verdict, getExplanation };
}

/** Wraps `hook` so that its errors name `keyPath`. A function or a generator that it returns is wrapped too. */
function wrapHook<HookType extends Hook>(suite: string, keyPath: string, hook: HookType): HookType {
  function* wrapGenerator(generator: Generator): Generator {
    try {
      return yield* generator;
    } catch (thrown) {
      throw createHookError(suite, keyPath, thrown);
    }
  }
  return ((...args) => {
    try {
      const result = hook(...args);
      if (typeof result === "function") return wrapHook(suite, keyPath, result as Hook);
      if (keyPath === "oracle.evaluateExecution") return wrapVerdictHooks(suite, result as Verdict);
      return isGeneratorObject(result) ? wrapGenerator(result) : result;
    } catch (thrown) {
      throw createHookError(suite, keyPath, thrown);
    }
  }) as HookType;
}

/** Returns `definition` with `signature`, `labels` and `passes` wrapped by `wrapHook`. */
export function wrapDefinitionHooks(definition: SuiteDefinition): SuiteDefinition {
  const { name, signature, labels, passes } = definition;
  return {
    ...definition,
    signature: signature && wrapHook(name, '"signature"', (...args) => String(signature(...args))),
    labels: labels && mapValues(labels, (hook, label) => wrapHook(name, `labels.${label}`, hook)),
    passes: passes?.map((pass, index) => wrapHook(name, `passes[${index}]`, (value) => iteratePass(pass, value))),
  };
}

/** Iterates `pass` inside the wrapper, so that a non-iterable result is attributed to that pass. */
function* iteratePass<Value>(pass: Pass<Value>, value: Value): Generator<Value> {
  yield* pass(value);
}

/** Returns the own and inherited keys of `value`. Spreading an instance would lose its class's methods. */
function getAllKeys(value: object | null): string[] {
  if (value === null || value === Object.prototype) return [];
  const ownKeys = Object.getOwnPropertyNames(value).filter((key) => key !== "constructor");
  return [...ownKeys, ...getAllKeys(Object.getPrototypeOf(value))];
}

/** Returns a full-form suite as a plain object whose functions are wrapped by `wrapHook`. */
export function wrapSuiteHooks(suite: AnySuite): AnySuite {
  function wrapMember(value: unknown, keyPath: string, owner?: object): unknown {
    if (typeof value === "function") return wrapHook(suite.name, keyPath, value.bind(owner));
    if (Array.isArray(value)) return value.map((item, index) => wrapMember(item, `${keyPath}[${index}]`));
    if (typeof value !== "object" || value === null) return value;
    const members = getAllKeys(value).map((key) => {
      const member = Reflect.get(value, key);
      const hasHooks = typeof member === "function" || HOOK_CONTAINER_KEYS.includes(key);
      return [key, hasHooks ? wrapMember(member, keyPath ? `${keyPath}.${key}` : key, value) : member];
    });
    return Object.fromEntries(members);
  }
  // `adaptExport` returns a subject, whose exceptions are results and must not be wrapped.
  return { ...(wrapMember(suite, "") as AnySuite), adaptExport: suite.adaptExport?.bind(suite) };
}
