/** The suite of an export whose cases come from its TypeScript types. */
import { realpathSync } from "node:fs";
import { ADVANCE_CLOCK_METHOD, INVOKE_METHOD } from "../../../generators/sources/reserved-names.ts";
import { UsageError } from "../../core/errors.ts";
import { isObject, type Json, listNodes } from "../../core/json.ts";
import type { FunctionSubject, SubjectEntry } from "../../core/subject.ts";
import type { AnySuite } from "../../core/suite.ts";
import { isThenable } from "../../core/thenable.ts";
import type { Execution } from "../../core/verdict.ts";
import type { SpecContext } from "../../executors/spec.ts";
import { type AdaptExport, loadModuleSubject } from "../../loader/module.ts";
import { type Exports, ModuleScope } from "../../loader/scope.ts";
import { createCustomSuite } from "../custom/suite.ts";
import type { SuiteDefinition } from "../define.ts";
import { Environment, installEnvironmentHooks, runCallInEnvironment } from "./environment.ts";
import { type AnyFunction, type Classes, createObservedExport } from "./observer.ts";
import { DENIED_REASON_PREFIX, type ExportLocation, type ExportPlan } from "./plan.ts";

/**
 * The reference's timeout is a fifth of the default, so that a case that is slow in both versions is undecided instead
 * of a hang.
 */
const REFERENCE_TIMEOUT_MS = 1000;
const CALL_COUNT_MAX = 300;
const DURATION_SCHEMA = {
  anyOf: [{ enum: [1, 10, 100, 1000, 60_000] }, { type: "integer", minimum: 0, maximum: 2000 }],
};

/** The module scopes that all exports of one run share, so that each file loads once for each side. */
export interface SharedScopes {
  readonly subject: ModuleScope;
  readonly reference: ModuleScope;
}

export function createSharedScopes(): SharedScopes {
  return { subject: new ModuleScope(), reference: new ModuleScope() };
}

/** Returns the function at `path` and its receiver. CommonJS exports are under "default". */
function findCallee(exports: Exports, path: readonly string[]): { callee: AnyFunction; receiver: unknown } | undefined {
  for (const root of [exports.default, exports].filter((candidate) => Object(candidate) === candidate).toReversed()) {
    const receiver = path.slice(0, -1).reduce((owner, key) => Object(owner)[key], root);
    const callee = Object(receiver)[path.at(-1) as string];
    if (typeof callee === "function") return { callee, receiver };
  }
  return undefined;
}

/**
 * Wraps `run` so that each case has a new environment. If a call was denied a capability, its result is replaced, even
 * if the call caught the error.
 */
function bindEnvironment(run: (input: never) => unknown): (input: Json) => unknown {
  /**
   * A capability that was denied after a call had returned. It cannot be attributed to one case, so it applies to the
   * whole export.
   */
  let lateCapability: string | undefined;
  const recordLateDenial = (capability: string): void => {
    lateCapability ??= capability;
  };
  return (input) => {
    if (lateCapability !== undefined) return { $Denied: lateCapability };
    const environment = new Environment(input);
    const handleResult = (result: unknown): unknown => {
      if (environment.deniedCapability !== undefined) return { $Denied: environment.deniedCapability };
      environment.onDenial = recordLateDenial;
      return result;
    };
    const handleError = (thrown: unknown): unknown => {
      if (environment.deniedCapability === undefined) throw thrown;
      return handleResult(undefined);
    };
    try {
      const result = runCallInEnvironment(environment, () => run(input as never));
      return isThenable(result) ? result.then(handleResult, handleError) : handleResult(result);
    } catch (thrown) {
      return handleError(thrown);
    }
  };
}

/** Runs `load` in an environment, because a module may read the clock or generate a random number while it loads. */
function loadModuleInEnvironment<Result>(load: () => Promise<Result>): Promise<Result> {
  const environment = new Environment(null, false);
  return runCallInEnvironment(environment, load).finally(() => {
    environment.isActive = false;
  });
}

async function loadExport(
  plan: ExportPlan,
  { file, path, fallbackPath, entryFile }: ExportLocation,
  scope: ModuleScope,
  adaptExport: AdaptExport,
): Promise<FunctionSubject<unknown>> {
  function getRunFunction(entryExports: Exports): (input: never) => unknown {
    const exports = (entryFile ? entryExports.target : entryExports) as Exports;
    const found = findCallee(exports, path) ?? (fallbackPath && findCallee(exports, fallbackPath));
    if (!found) throw new UsageError(`${file} does not export a function "${path.join(".")}".`);
    const classes = (entryFile ? entryExports.classes : {}) as Classes;
    return bindEnvironment(adaptExport(createObservedExport(plan, { ...found, classes })));
  }
  const subject = await loadModuleInEnvironment(() => loadModuleSubject(entryFile ?? file, getRunFunction, scope));
  const { sources, loadTracer, coverageSource } = subject;
  return {
    ...subject,
    loadTracer: loadTracer && (() => loadModuleInEnvironment(loadTracer)),
    coverageSource: coverageSource && {
      entryFile: file,
      async loadCopy() {
        const { run, takeCoverage } = await loadModuleInEnvironment(coverageSource.loadCopy);
        const generatedFile = entryFile && realpathSync(entryFile);
        return { run, takeCoverage: () => takeCoverage().filter((coverage) => coverage.file !== generatedFile) };
      },
    },
    sources: sources && {
      ...sources,
      loadVariant: (overrides) => loadModuleInEnvironment(() => sources.loadVariant(overrides)),
    },
  };
}

function getDeniedCapability(execution: Execution | undefined): Json | undefined {
  return execution?.status === "returned" && isObject(execution.output) ? execution.output.$Denied : undefined;
}

/** Cases with large numbers cause most timeouts, so they form a separate region. */
function getMagnitudeRegion(input: Json): string {
  const magnitude = listNodes(input).reduce(
    (largest, { path, value }) =>
      typeof value === "number" && path.at(-1) !== "$Date" ? Math.max(largest, Math.abs(value)) : largest,
    1,
  );
  return `magnitude ${Math.min(3, Math.floor(Math.log10(magnitude) / 2))}`;
}

export function getCaseKeys({ operation, usesClock }: ExportPlan): Pick<SuiteDefinition, "parameters" | "stateful"> {
  const { parameters, methods, properties } = operation;
  if (!methods) return { parameters };
  const clockMethods = usesClock && { [ADVANCE_CLOCK_METHOD]: [DURATION_SCHEMA] };
  const getters = Object.fromEntries(properties.map((name) => [`get ${name}`, []]));
  return { stateful: { parameters, methods: { ...methods, ...getters, ...clockMethods }, maxCalls: CALL_COUNT_MAX } };
}

export interface TypedSuiteOptions {
  readonly subjectName: string;
  readonly context: SpecContext;
  /** True if a crash of the reference is compared like any other result, instead of being a usage error. */
  readonly isRevision: boolean;
  readonly scopes?: SharedScopes;
}

/** `definition` provides the name and the options of the comparison. */
export function createTypedSuite(definition: SuiteDefinition, plan: ExportPlan, options: TypedSuiteOptions): AnySuite {
  installEnvironmentHooks();
  const { subjectName, context, isRevision, scopes = createSharedScopes() } = options;
  const { subject, reference } = plan;
  const bindEntry =
    (name: string, location: ExportLocation, scope: ModuleScope) =>
    (adaptExport: AdaptExport | undefined): SubjectEntry<never> => ({
      name,
      summary: "a module",
      isDefault: true,
      load: async () => ({
        ...(await loadExport(plan, location, scope, adaptExport as AdaptExport)),
        getTimeoutMs: location === reference ? () => REFERENCE_TIMEOUT_MS : undefined,
      }),
    });
  const suite = createCustomSuite(
    { summary: plan.operation.signature, ...definition, subjects: undefined, ...getCaseKeys(plan) },
    context,
    (_entries, adaptExport) => [bindEntry(subjectName, subject, scopes.subject)(adaptExport)],
    reference && { isRevision, createEntry: bindEntry("the reference", reference, scopes.reference) },
  );
  const { oracle, formatCase } = suite;
  return {
    ...suite,
    // Listing the missed boundaries solves each of them, which takes longer than a short search of many exports.
    generator: { ...suite.generator, listBoundaries: undefined },
    getRegion: getMagnitudeRegion,
    formatCase: (input, finding) =>
      (formatCase?.(input, finding && { ...finding, subject: plan.calleeName }) ?? "")
        .replaceAll(`instance.${INVOKE_METHOD}(`, "instance(")
        .replaceAll(`instance.${ADVANCE_CLOCK_METHOD}(`, "mock.timers.tick("),
    oracle: {
      ...oracle,
      evaluateExecution(input, actual, expected) {
        const capability = getDeniedCapability(actual) ?? getDeniedCapability(expected);
        return capability === undefined
          ? oracle.evaluateExecution(input, actual, expected)
          : { kind: "undecided", reason: `${DENIED_REASON_PREFIX}${capability}` };
      },
    },
  };
}
