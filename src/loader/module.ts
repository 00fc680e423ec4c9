/** Loads a user's module as a subject. */
import { existsSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import { isQuarrelFile } from "../core/script-path.ts";
import { setSourceLocator } from "../core/stack-frames.ts";
import type { FunctionSubject, SubjectEntry } from "../core/subject.ts";
import { type Exports, ModuleScope } from "./scope.ts";
import { findSourceLocation } from "./stack-trace.ts";
import { createVariantImporter } from "./variants.ts";

const SCRIPT_EXTENSION = /\.[cm]?[jt]sx?$/;

setSourceLocator(findSourceLocation);

let configScope: ModuleScope | undefined;

export type AdaptExport = (exported: unknown) => (request: never) => unknown;

export interface ModuleSpec {
  readonly file: string;
  readonly exportName: string | undefined;
  /** A normalized name, independent of how the path was written, and relative where possible. */
  readonly name: string;
}

/**
 * Parses `PATH` or `PATH#export`. The path must be a file URL, start with a dot or a slash, or have a script extension.
 */
export function parseModuleSpec(spec: string, directory: string): ModuleSpec | undefined {
  const [, pathOrUrl, exportName] = /^(.*?)(?:#([\w$]+))?$/s.exec(spec) as string[];
  const path = pathOrUrl.startsWith("file:///") ? fileURLToPath(pathOrUrl) : pathOrUrl;
  if (!/^\.{1,2}[\\/]/.test(path) && !SCRIPT_EXTENSION.test(path) && !isAbsolute(path)) return undefined;
  const file = resolve(directory, path);
  const relativePath = relative(process.cwd(), file);
  const displayName = !relativePath.startsWith("..") ? `./${relativePath}` : isAbsolute(path) ? file : relativePath;
  return { file, exportName, name: exportName ? `${displayName}#${exportName}` : displayName };
}

/** Imports JavaScript or TypeScript into `scope`, by default the one that all config files share. */
export async function importUserFile(file: string, scope?: ModuleScope): Promise<Exports> {
  if (!existsSync(file)) throw new UsageError(`${file}: no such file`);
  try {
    if (statSync(file).isDirectory()) throw new Error("it is a directory, not a file");
    if (!SCRIPT_EXTENSION.test(file))
      throw new Error("it is not JavaScript or TypeScript. Specify a program as exec:PROGRAM or lines:PROGRAM.");
    if (scope) return await scope.importFile(file);
    configScope ??= new ModuleScope({ isHostFile: isQuarrelFile });
    return await configScope.importFile(file);
  } catch (error) {
    const message = getErrorMessage(error).replace(/\?quarrel=\S*/g, "");
    throw new UsageError(`${file} does not load: ${message.replace(/\s*\n\s*/g, " ")}`);
  }
}

/** Returns the function in `exports` that `spec` selects. */
export function getExportedFunction(
  exports: Record<string, unknown>,
  spec: ModuleSpec,
  adaptExport?: AdaptExport,
): (request: never) => unknown {
  const key = spec.exportName ?? "default";
  // CommonJS exports are under "default".
  const commonJsExport = (Object(exports.default) as Record<string, unknown>)[key];
  const exported =
    key === "default" && typeof commonJsExport === "function" ? commonJsExport : (exports[key] ?? commonJsExport);
  if (exported === undefined) {
    const exportNames =
      Object.keys(exports)
        .filter((name) => exports[name] !== undefined)
        .join(", ") || "nothing";
    throw new UsageError(
      `${spec.name} has no ${key === "default" ? "default export" : `export "${key}"`}. It exports: ${exportNames}.`,
    );
  }
  if (adaptExport) return adaptExport(exported);
  if (typeof exported !== "function") throw new UsageError(`${spec.name}: the export "${key}" is not a function.`);
  return exported as (request: never) => unknown;
}

/**
 * Loads `file` in `scope`. With the default, it shares no module instance with another subject or the reference. The
 * subjects of one scope also share their instrumented copy.
 */
export async function loadModuleSubject(
  file: string,
  getRunFunction: (exports: Exports) => (request: never) => unknown,
  scope = new ModuleScope(),
): Promise<FunctionSubject<unknown>> {
  const run = getRunFunction(await importUserFile(file, scope));
  let importVariant: ReturnType<typeof createVariantImporter> | undefined;
  return {
    run,
    loadTracer: async () => (await import("../instrument/tracer.ts")).traceModule(file, getRunFunction, scope),
    coverageSource: {
      entryFile: file,
      loadCopy: async () => (await import("../instrument/coverage.ts")).loadCoverageCopy(file, getRunFunction, scope),
    },
    sources: {
      listFiles: () => scope.listSources(),
      async loadVariant(overrides) {
        importVariant ??= createVariantImporter(file);
        return getRunFunction(
          await importVariant((source, sourceFile) => overrides.get(sourceFile) ?? source, [...overrides.keys()]),
        );
      },
    },
  };
}

export function createModuleEntry(spec: ModuleSpec, adaptExport?: AdaptExport): SubjectEntry<unknown> {
  const loadSubject = () => loadModuleSubject(spec.file, (exports) => getExportedFunction(exports, spec, adaptExport));
  return { name: spec.name, summary: "a module", isDefault: true, module: spec, load: loadSubject };
}
