/**
 * Resolves the command line and the config to the suites and subjects to run. Workers resolve the same data in the same
 * way.
 */
import { NotFoundError, UsageError } from "../core/errors.ts";
import { REFERENCE_NAME, type SubjectEntry } from "../core/subject.ts";
import type { AnySuite } from "../core/suite.ts";
import { isRevisionSpec } from "../diff/export-spec.ts";
import type { Target } from "../engine/target.ts";
import { createNamedEntry, resolveSubjectSpec, type SpecContext } from "../executors/spec.ts";
import { toDisplayPath } from "../fixtures/finding.ts";
import { wrapSuiteHooks } from "../suites/custom/hooks.ts";
import { hasCaseKey, type SuiteDefinition } from "../suites/define.ts";
import { BUILT_IN_SUITES } from "../suites/index.ts";
import { type AnyDefinition, type Config, findConfig, type LoadedConfig } from "./config.ts";
import { createRecordedReference } from "./recorded-reference.ts";

/** The suites and subjects that the command line selects. Paths are absolute. */
export interface Selection {
  readonly config?: string;
  readonly subjects: readonly string[];
  readonly schema?: string;
  /** The HTTP API options from the command line. If `openapi` is set, they define the suite named `adHoc`. */
  readonly api?: Pick<SuiteDefinition, "openapi" | "operations" | "rateLimit">;
  readonly oracle?: string;
  /** The name of the suite that `schema` and `oracle` define. */
  readonly adHoc?: string;
  /** Fixture files whose expected outputs replace the oracle when none is provided. */
  readonly recorded?: readonly string[];
  readonly profile?: string;
  /** Each entry overrides the entry with the same key in the config's `settings`. */
  readonly settings?: Config["settings"];
  readonly assertFormats?: boolean;
  /** The directory with the plans of the exports that the command line selects. */
  readonly planDirectory?: string;
  /** True if workers run with no file writes, child processes or network. */
  readonly isSandboxed?: boolean;
  readonly timeoutMs?: number;
  readonly headers?: Readonly<Record<string, string>>;
}

type Entries = readonly SubjectEntry<never>[];
/** Creates the subjects that a program passes directly, instead of the selection's specs. */
export type SubjectFactory = (context: SpecContext) => Entries;

export function getSuiteNames({ suites = [] }: LoadedConfig): string[] {
  return [...Object.keys(BUILT_IN_SUITES), ...suites.map(({ name }) => name)];
}

/** Returns the names of the suites that the config defines or configures. */
export function getConfiguredSuiteNames({ subjects = {}, suites = [] }: LoadedConfig): string[] {
  return [...Object.keys(subjects), ...suites.map(({ name }) => name)];
}

async function resolveDefinition(name: string, selection: Selection, config: LoadedConfig): Promise<AnyDefinition> {
  const { schema, profile, oracle, adHoc, recorded } = selection;
  const customSuite = config.suites?.find((suite) => suite.name === name);
  if (customSuite) return "openapi" in customSuite ? { ...customSuite, ...selection.api } : customSuite;
  if (name === adHoc && selection.api?.openapi) return { name, ...selection.api, reference: oracle };
  if (!Object.hasOwn(BUILT_IN_SUITES, name)) {
    const reference = oracle ?? (recorded && createRecordedReference(name, recorded));
    if (name === adHoc || (recorded && reference)) {
      return {
        name,
        summary: "cases from a schema",
        schema: name === adHoc ? schema : {},
        reference,
        referenceRefuses: oracle !== undefined,
      };
    }
    throw new NotFoundError(`Unknown suite "${name}". Available suites: ${getSuiteNames(config).join(", ")}.`);
  }
  const validators = selection.assertFormats ? { validators: { assertFormats: true } } : undefined;
  const settings = { ...config.settings, ...selection.settings, ...validators };
  return (await BUILT_IN_SUITES[name]()).default({ schema, profile, settings });
}

/** Returns the location of the config's inline subject functions for `definition`. */
function getSubjectSource(definition: AnyDefinition, { file, suites = [] }: LoadedConfig): SpecContext["source"] {
  const index = suites.indexOf(definition);
  const isShortForm = !("generator" in definition);
  if (file === undefined || (isShortForm && index < 0)) return undefined;
  function getSubjects({ default: config }: { default: Config }): Record<string, unknown> {
    const { subjects, reference } = config.suites?.[index] ?? {};
    return isShortForm ? { ...subjects, [REFERENCE_NAME]: reference } : { ...config.subjects?.[definition.name] };
  }
  return { file, getSubjects };
}

/** Builds a suite with all of its subjects, including the config's, or with those that `selectSubjects` returns. */
async function buildSuite(
  definition: AnyDefinition,
  { headers, adHoc, timeoutMs }: Pick<Selection, "headers" | "adHoc" | "timeoutMs">,
  config: LoadedConfig,
  selectSubjects: (allEntries: Entries, hooks: Pick<SpecContext, "adaptExport" | "resolveSpec">) => Entries = (
    allEntries,
  ) => allEntries,
): Promise<AnySuite> {
  const directory = definition.name === adHoc ? process.cwd() : config.directory;
  const source = getSubjectSource(definition, config);
  if ("openapi" in definition) {
    const { createApiSuite } = await import("../suites/openapi/suite.ts");
    return createApiSuite(
      { ...definition, formats: { ...config.formats, ...definition.formats } },
      { directory, knownSubjects: [], headers, timeoutMs: timeoutMs ?? config.timeoutMs },
      selectSubjects,
    );
  }
  if (!("generator" in definition)) {
    const createSuite =
      hasCaseKey(definition) && !isRevisionSpec(definition.reference)
        ? (await import("../suites/custom/suite.ts")).createCustomSuite
        : (await import("./export-suites.ts")).createInferredSuite;
    return createSuite(
      { ...definition, formats: { ...config.formats, ...definition.formats } },
      { directory, source, knownSubjects: [], headers: definition.name === adHoc ? headers : undefined },
      (allEntries, adaptExport) => selectSubjects(allEntries, { adaptExport }),
    );
  }
  const suite = Object.hasOwn(BUILT_IN_SUITES, definition.name) ? definition : wrapSuiteHooks(definition);
  const { subjects: knownSubjects, adaptExport, resolveSpec } = suite;
  const namedSpecs = Object.entries(config.subjects?.[definition.name] ?? {});
  const configured = namedSpecs.map(([name, spec]) =>
    createNamedEntry(name, spec, { directory, source, knownSubjects, adaptExport, resolveSpec }),
  );
  const remainingEntries = knownSubjects.filter(({ name }) => !configured.some((entry) => entry.name === name));
  const allEntries = [
    ...configured,
    ...remainingEntries.map((entry) => (configured.length > 0 ? { ...entry, isDefault: false } : entry)),
  ];
  return {
    ...suite,
    subjects: selectSubjects(allEntries, { adaptExport, resolveSpec }).map((entry) => addInferredTraits(suite, entry)),
  };
}

function addInferredTraits({ getSubjectTraits }: AnySuite, entry: SubjectEntry<never>): SubjectEntry<never> {
  if (!getSubjectTraits) return entry;
  return { ...entry, load: () => entry.load().then((subject) => Object.assign(subject, getSubjectTraits(subject))) };
}

/** Loads a suite by name, for commands that run no subject. */
export async function loadSuite(name: string, selection: Selection, config: LoadedConfig): Promise<AnySuite> {
  return buildSuite(await resolveDefinition(name, selection, config), selection, config);
}

export async function loadTarget(
  name: string,
  selection: Selection,
  config: LoadedConfig,
  createSubjects?: SubjectFactory,
): Promise<Target> {
  const { planDirectory, timeoutMs } = selection;
  if (planDirectory) return (await import("./export-suites.ts")).loadPlannedTarget(planDirectory, name, timeoutMs);
  return createTarget(await resolveDefinition(name, selection, config), selection, config, createSubjects);
}

export async function createTarget(
  definition: AnyDefinition,
  selection: Selection,
  config: LoadedConfig,
  createSubjects?: SubjectFactory,
): Promise<Target> {
  let selectedEntries: Entries = [];
  let declaredSubjects: string[] = [];
  const suite = await buildSuite(definition, selection, config, (knownSubjects, hooks) => {
    declaredSubjects = knownSubjects.map(({ name }) => name);
    const context = { directory: process.cwd(), knownSubjects, ...hooks, headers: selection.headers };
    const entries =
      createSubjects?.(context) ?? selection.subjects.flatMap((spec) => resolveSubjectSpec(spec, context));
    const requestedEntries = new Map(entries.map((entry) => [entry.name, entry]));
    for (const entry of requestedEntries.values()) {
      const unavailableReason = entry.getUnavailableReason?.();
      if (unavailableReason) throw new UsageError(`Subject ${entry.name} is unavailable: ${unavailableReason}`);
    }
    selectedEntries =
      requestedEntries.size > 0
        ? [...requestedEntries.values()]
        : knownSubjects.filter((entry) => entry.isDefault && !entry.getUnavailableReason?.());
    return selectedEntries;
  });
  if (suite.subjects.length === 0)
    throw new NotFoundError(`Suite ${suite.name} has no subject. Specify one with --subject.`);
  const timeoutMs = selection.timeoutMs ?? config.timeoutMs;
  const getReplayArguments = (subject: string): string[] => {
    const isPair = !selectedEntries.some(({ name }) => name === subject);
    const specs = selection.subjects.length === 0 ? [] : isPair ? selectedEntries.map(({ name }) => name) : [subject];
    return [...specs.flatMap((spec) => ["--subject", spec]), ...getReplayOptions(suite.name, selection, config)];
  };
  const isExact = suite.name === selection.adHoc && selection.oracle !== undefined && !suite.operations;
  const declaredSuites = Object.hasOwn(BUILT_IN_SUITES, suite.name) ? undefined : getSuiteNames(config);
  return { suite, subjects: suite.subjects, timeoutMs, getReplayArguments, isExact, declaredSubjects, declaredSuites };
}

/** Returns the command-line options that affect the verdicts of `suite`, and omits those for other suites. */
function getReplayOptions(suite: string, selection: Selection, config: LoadedConfig): string[] {
  const { adHoc, oracle, schema, profile, timeoutMs } = selection;
  const formatOptionalPath = (shouldInclude: boolean, path: string | undefined): string | undefined =>
    shouldInclude && path !== undefined ? toDisplayPath(path) : undefined;
  const options = {
    // The subject entry's `name` is used instead of `oracle`, because it contains no credentials.
    oracle:
      suite === adHoc && oracle
        ? isRevisionSpec(oracle)
          ? oracle
          : resolveSubjectSpec(oracle as string, { directory: process.cwd(), knownSubjects: [] })[0].name
        : undefined,
    schema: formatOptionalPath(suite === adHoc || suite === "validators", schema),
    openapi: formatOptionalPath(suite === adHoc, selection.api?.openapi),
    "rate-limit": selection.api?.rateLimit?.toString(),
    profile: formatOptionalPath(suite === "vectors", profile),
    config: formatOptionalPath(config.file !== findConfig(), config.file),
    timeout: timeoutMs === undefined ? undefined : `${timeoutMs}ms`,
  };
  const operations = (selection.api?.operations ?? []).map((pattern) => ["operation", pattern]);
  return [...Object.entries(options), ...operations].flatMap(([option, value]) =>
    value === undefined ? [] : [`--${option}`, value],
  );
}
