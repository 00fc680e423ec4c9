/** Locates a subject's source, and extracts the subject from a new instance of its module. */
import { join } from "node:path";
import type { Config, LoadedConfig } from "../../config/config.ts";
import { UsageError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import type { FunctionSubject, SubjectEntry } from "../../core/subject.ts";
import type { Target } from "../../engine/target.ts";
import { createExternalEntry } from "../../executors/external.ts";
import { createNamedEntry } from "../../executors/spec.ts";
import { getExportedFunction, type ModuleSpec, parseModuleSpec } from "../../loader/module.ts";
import { EVALUATORS } from "../evaluators.ts";
import type { SourceTree } from "../tasks.ts";

export interface SubjectSource {
  readonly subject: string;
  readonly file: string;
  /** True if the subject is a function of the config, and `file` is the config. */
  readonly isInConfig?: boolean;
  extractSubject(exports: Record<string, unknown>): Promise<FunctionSubject<Json>>;
}

/** Returns the config's value for subject `name`: a spec, a function, or the entry of a full-form suite. */
function findConfiguredSubject(
  config: Config,
  suite: string,
  name: string,
): { spec: unknown } | SubjectEntry<Json> | undefined {
  const subjects =
    config.suites?.find((definition) => definition.name === suite)?.subjects ?? config.subjects?.[suite] ?? {};
  if (Array.isArray(subjects)) return subjects.find((entry) => entry.name === name);
  const match = Object.entries(subjects).find(([key]) => key === name);
  return match && { spec: match[1] };
}

/**
 * Parses `spec` as a module. External specs are excluded first, because a command line may end with a script extension.
 */
function resolveModuleSpec(spec: string, directory: string): ModuleSpec | undefined {
  return createExternalEntry(spec, { cwd: directory }) ? undefined : parseModuleSpec(spec, directory);
}

export function resolveSubjectSource(
  { suite, subjects }: Target,
  config: LoadedConfig,
  tree: SourceTree,
): SubjectSource {
  const names = subjects.map((entry) => entry.name);
  if (names.length > 1) {
    throw new UsageError(
      `"mutate" takes one subject, in JavaScript or TypeScript. Suite ${suite.name} has ${names.join(", ")}. Select one with --subject.`,
    );
  }
  const [subject] = names;
  // Without an oracle, the subject's name includes the name of the subject that it is compared with.
  const peerPrefix = `${suite.reference?.name} vs `;
  const name = subject.startsWith(peerPrefix) ? subject.slice(peerPrefix.length) : subject;
  const throwNoSourceError = (): never => {
    throw new UsageError(`Subject ${name} has no source to mutate. Specify a module, as in --subject ./evaluator.ts.`);
  };
  const fromModuleSpec = (spec: ModuleSpec | undefined): SubjectSource => ({
    subject,
    file: spec?.file ?? throwNoSourceError(),
    extractSubject: async (exports) => ({ run: getExportedFunction(exports, spec as ModuleSpec, suite.adaptExport) }),
  });

  const configured = findConfiguredSubject(config, suite.name, name);
  if (!configured) {
    const builtin = EVALUATORS.find((evaluator) => evaluator.subject === name);
    if (builtin)
      return fromModuleSpec({
        name,
        file: join(tree.directory, builtin.module + tree.extension),
        exportName: builtin.exportName,
      });
    return fromModuleSpec(resolveModuleSpec(name, process.cwd()));
  }
  if ("spec" in configured && typeof configured.spec === "string")
    return fromModuleSpec(resolveModuleSpec(configured.spec, config.directory));

  async function extractSubject(exports: Record<string, unknown>): Promise<FunctionSubject<Json>> {
    const copy = findConfiguredSubject(exports.default as Config, suite.name, name) ?? throwNoSourceError();
    const context = { directory: config.directory, knownSubjects: [], adaptExport: suite.adaptExport };
    const loaded = await ("spec" in copy ? createNamedEntry(name, copy.spec, context) : copy).load();
    return "run" in loaded ? (loaded as FunctionSubject<Json>) : throwNoSourceError();
  }
  return { subject, file: config.file as string, isInConfig: true, extractSubject };
}
