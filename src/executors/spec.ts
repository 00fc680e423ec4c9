/** Resolves a user's subject spec to subject entries. */
import { NotFoundError, UsageError } from "../core/errors.ts";
import type { SubjectEntry } from "../core/subject.ts";
import type { SubjectBinding } from "../core/suite.ts";
import { type AdaptExport, createModuleEntry, parseModuleSpec } from "../loader/module.ts";
import { createExternalEntry } from "./external.ts";

export interface SpecContext {
  /** The base directory for relative paths. */
  readonly directory: string;
  /** The subjects that a bare name can refer to. */
  readonly knownSubjects: readonly SubjectEntry<never>[];
  readonly adaptExport?: AdaptExport;
  readonly resolveSpec?: SubjectBinding<never>["resolveSpec"];
  /**
   * The file that defines the subjects, and an accessor for them in its exports. Enables tracing of function subjects.
   */
  readonly source?: { readonly file: string; getSubjects(exports: never): Readonly<Record<string, unknown>> };
  readonly headers?: Readonly<Record<string, string>>;
}

/** Returns the entries that a spec selects: one subject, or all routes of a family. */
export function resolveSubjectSpec(
  spec: string,
  { directory, knownSubjects, adaptExport, resolveSpec, headers }: SpecContext,
): SubjectEntry<never>[] {
  const exactMatches = knownSubjects.filter(({ name }) => name === spec);
  if (exactMatches.length > 0) return exactMatches;
  const entry = resolveSpec?.(spec, directory) ?? createExternalEntry(spec, { cwd: directory, headers });
  if (entry) return [entry];
  if (spec.startsWith("wasm:")) throw new UsageError(`${spec}: only the suite vectors supports wasm: subjects.`);
  const module = parseModuleSpec(spec, directory);
  if (module) return [createModuleEntry(module, adaptExport)];
  const family = knownSubjects.filter(({ name }) => name.startsWith(`${spec}/`));
  if (family.length > 0) return family;
  throw new NotFoundError(
    `Unknown subject "${spec}". Specify a name from "quarrel list", ./module.js, exec:PROGRAM, lines:PROGRAM or a URL.`,
  );
}

/**
 * Creates the entry for a subject in a config or a suite. `spec` is a function, a spec string, or `{ url, headers }`.
 */
export function createNamedEntry(name: string, spec: unknown, context: SpecContext): SubjectEntry<never> {
  if (
    typeof spec === "function" ||
    (context.adaptExport && typeof spec === "object" && spec !== null && !("url" in spec))
  ) {
    const { adaptExport, source } = context;
    const toRunFunction = (exported: unknown) => adaptExport?.(exported) ?? (exported as (request: never) => unknown);
    const getRunFunction = (exports: object) => toRunFunction(source?.getSubjects(exports as never)[name]);
    const copyLoaders = source && {
      loadTracer: async () => (await import("../instrument/tracer.ts")).traceModule(source.file, getRunFunction),
      coverageSource: {
        entryFile: source.file,
        loadCopy: async () => (await import("../instrument/coverage.ts")).loadCoverageCopy(source.file, getRunFunction),
      },
    };
    const loadSubject = async () => ({ run: toRunFunction(spec), ...copyLoaders });
    return { name, summary: "a function", isDefault: true, load: loadSubject };
  }
  const { url, headers } = Object(spec) as { url?: unknown; headers?: Record<string, string> };
  const specString = url ?? spec;
  if (typeof specString !== "string")
    throw new UsageError(`Subject "${name}" must be a function, a spec or { url, headers }.`);
  const [entry, ...others] = resolveSubjectSpec(specString, {
    ...context,
    headers: { ...context.headers, ...headers },
  });
  if (others.length > 0)
    throw new UsageError(`Subject "${name}": "${specString}" is a family. Specify one of its routes.`);
  return { ...entry, name, isDefault: true };
}
