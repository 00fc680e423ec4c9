/** Converts the JSON cases of a custom suite to what its subjects and hooks receive: values, arguments or calls. */
import { createSequenceRunner } from "../../../generators/calls/execute.ts";
import { formatCall, formatSequence, getCalleeName } from "../../../generators/calls/format.ts";
import type { CallSequence } from "../../../generators/calls/references.ts";
import type { SequenceSource } from "../../../generators/calls/sequence.ts";
import type { CaseSource } from "../../../generators/case-source.ts";
import { splitCurriedArguments } from "../../../generators/sources/reserved-names.ts";
import { mapValues } from "../../core/collections.ts";
import { UsageError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import type { SubjectEntry } from "../../core/subject.ts";
import type { AnySuite } from "../../core/suite.ts";
import { decodeValue, encodeValue, formatValueAsCode, toPlainJson } from "../../core/value-codec.ts";
import { TIMEOUT_MS_DEFAULT } from "../../executors/subject-executor.ts";
import type { SuiteDefinition } from "../define.ts";
import { hasPlainCases } from "./cases.ts";

/** The timeout allowance for each call. Without it, a long sequence that performs I/O would be reported as a hang. */
const CALL_TIMEOUT_MS = 250;

type AnyFunction = (...args: unknown[]) => unknown;

export interface Binding extends Pick<AnySuite, "adaptExport" | "formatCase" | "decodeCase" | "getRegion"> {
  /** Like `adaptExport`, but does not check the invariant. */
  readonly adaptReference?: AnySuite["adaptExport"];
}

function callCurriedFunction(callee: AnyFunction, args: readonly unknown[]): unknown {
  return splitCurriedArguments(args).reduce<unknown>((result, items) => (result as AnyFunction)(...items), callee);
}

export function createBinding(definition: SuiteDefinition, source: CaseSource): Binding {
  if (hasPlainCases(definition)) return {};
  const { name, stateful, parameters } = definition;
  const { toValue } = source;
  const createAdapter =
    (adaptFunction: (callee: AnyFunction) => (input: Json) => unknown) =>
    (exported: unknown): ((input: Json) => unknown) => {
      if (typeof exported === "function") return adaptFunction(exported as AnyFunction);
      throw new UsageError(`Suite ${name}: a subject must be ${stateful ? "a class or a factory" : "a function"}.`);
    };
  if (stateful) {
    const { model } = source as SequenceSource;
    return {
      adaptExport: createAdapter((factory) => createSequenceRunner(model, factory, stateful.invariant)),
      adaptReference: createAdapter((factory) => createSequenceRunner(model, factory)),
      getRegion: ({ calls }: CallSequence) => `under ${2 ** (32 - Math.clz32(calls.length))} calls`,
      formatCase: (input: CallSequence, finding) =>
        formatSequence(model, input, getCalleeName(finding?.subject ?? ""), finding ?? {}),
      decodeCase: decodeValue,
    };
  }
  const isPositional = parameters !== undefined;
  const adaptExport = createAdapter((callee) =>
    isPositional
      ? (input) => callCurriedFunction(callee, toValue(input) as unknown[])
      : (input) => callee(toValue(input)),
  );
  return {
    adaptExport,
    adaptReference: adaptExport,
    formatCase: (input, finding) =>
      isPositional ? formatCall(getCalleeName(finding?.subject ?? ""), input) : formatValueAsCode(input),
    decodeCase: decodeValue,
  };
}

/** Returns `definition` with hooks that accept encoded cases. `createCaseMembers` adapts `admissible`. */
export function bindHooks(definition: SuiteDefinition, { toValue }: CaseSource): SuiteDefinition {
  if (hasPlainCases(definition)) return definition;
  const { property, signature, passes, stateful, reference, knownDifferences, labels } = definition;
  const bindHook = <Hook extends (input: Json, ...rest: never[]) => unknown>(hook: Hook): Hook =>
    ((input, ...rest) => hook(toValue(input) as Json, ...rest)) as Hook;
  return {
    ...definition,
    // An invariant is checked during the calls, so a suite with only an invariant gets a `property` that always passes.
    property: property ? bindHook(property) : stateful?.invariant && reference === undefined ? () => true : undefined,
    signature: signature && bindHook(signature),
    knownDifferences: knownDifferences && mapValues(knownDifferences, bindHook),
    labels: labels && mapValues(labels, bindHook),
    passes: passes?.map(
      (pass) =>
        function* (input) {
          for (const candidate of pass(decodeValue(input) as Json)) yield encodeValue(candidate);
        },
    ),
  };
}

function getSequenceTimeoutMs({ calls }: CallSequence): number {
  return Math.max(TIMEOUT_MS_DEFAULT, CALL_TIMEOUT_MS * calls.length);
}

/**
 * Wraps `entry` so that a program or a service receives plain JSON, and the timeout of a sequence scales with its call
 * count.
 */
export function bindSubjectEntry(entry: SubjectEntry<never>, definition: SuiteDefinition): SubjectEntry<never> {
  if (hasPlainCases(definition)) return entry;
  return {
    ...entry,
    async load() {
      const subject = await entry.load();
      if ("run" in subject) return definition.stateful ? { ...subject, getTimeoutMs: getSequenceTimeoutMs } : subject;
      if (definition.stateful) {
        await subject[Symbol.asyncDispose]();
        throw new UsageError(
          `Suite ${definition.name}: ${entry.name} must be a class or a factory, not a program or a URL.`,
        );
      }
      const executeBatch = subject.executeBatch.bind(subject);
      subject.executeBatch = (requests, ...rest) => executeBatch((requests as Json[]).map(toPlainJson), ...rest);
      return subject;
    },
  };
}
