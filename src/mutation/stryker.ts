/** Integration with Stryker, an optional peer dependency that provides the mutants and the report viewer. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Instrumenter, InstrumentResult } from "@stryker-mutator/instrumenter";
import { computeDigest } from "../core/digest.ts";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import { PACKAGE_DIRECTORY } from "../core/script-path.ts";
import { readText } from "../files/documents.ts";
import { writeFileAtomically } from "../files/write.ts";
import { toDisplayPath, VERSION } from "../fixtures/finding.ts";
import type { InstrumentedProgram } from "./tasks.ts";
import { RUNTIME_GLOBAL_NAME } from "./worker/mutant-runtime.ts";

const INSTALL_COMMAND = "npm install --save-dev @stryker-mutator/core@10";

/** The two runtime calls that the instrumenter inserts. Each is replaced by a much cheaper call. */
const ACTIVE_CALL = /\bstryMutAct_\w+\("(\d+)"\)/g;
const COVER_CALL = /\bstryCov_\w+\(((?:"\d+",?\s*)+)\)/g;

/** `line` and `column` are zero-based. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

export interface Mutant {
  readonly file: string;
  readonly mutator: string;
  readonly replacement: string;
  readonly location: { readonly start: Position; readonly end: Position };
  /** The reason from the comment that disables this mutant. */
  readonly ignored?: string;
}

export interface Instrumented {
  readonly program: InstrumentedProgram;
  readonly mutants: readonly Mutant[];
  readonly sources: ReadonlyMap<string, string>;
}

function resolveModule(directories: string[], specifier: string): string | undefined {
  try {
    return createRequire(import.meta.url).resolve(specifier, { paths: directories });
  } catch {
    return undefined;
  }
}

/**
 * Resolves `specifier` in Stryker's dependencies, whether Stryker is installed next to Quarrel or in the user's
 * project.
 */
export function resolveStrykerFile(specifier: string): string | undefined {
  const directories = [PACKAGE_DIRECTORY, process.cwd()];
  const core = resolveModule(directories, "@stryker-mutator/core/package.json");
  return resolveModule(core ? [dirname(core), ...directories] : directories, specifier);
}

/** Returns the entry file of Stryker's instrumenter. */
function resolveInstrumenter(): string {
  const file = resolveStrykerFile("@stryker-mutator/instrumenter");
  if (!file) throw new UsageError(`"mutate" requires Stryker, which is not installed. Run: ${INSTALL_COMMAND}`);
  return file;
}

async function loadInstrumenter(file: string): Promise<Instrumenter> {
  const library: typeof import("@stryker-mutator/instrumenter") = await import(pathToFileURL(file).href);
  const returnFalse = (): boolean => false;
  const logger = { debug: returnFalse, info: returnFalse, isDebugEnabled: returnFalse, warn: console.error };
  return new library.Instrumenter(logger as never);
}

function throwUnsupportedFormat(): never {
  throw new UsageError(`This version of Stryker uses an unsupported instrumentation format. Run: ${INSTALL_COMMAND}`);
}

/** Loading Stryker takes most of a short run, so its result for each file list is cached next to its installation. */
async function runInstrumenter(sources: ReadonlyMap<string, string>): Promise<InstrumentResult> {
  const file = resolveInstrumenter();
  const files = [...sources.keys()];
  const manifest = resolveStrykerFile("@stryker-mutator/instrumenter/package.json") as string;
  const cacheFile = join(manifest, "../../../.cache/quarrel", `mutants-${computeDigest(files)}.json`);
  const key = computeDigest([VERSION, readText(manifest), [...sources]], 32);
  try {
    const cached = JSON.parse(readFileSync(cacheFile, "utf8"));
    if (cached.key === key) return cached.result;
  } catch {
    // The cache entry is missing or corrupt.
  }
  const instrumenter = await loadInstrumenter(file);
  const inputFiles = [...sources].map(([name, content]) => ({ name, content, mutate: true }));
  const options = { plugins: null, excludedMutations: [], ignorers: [], legacyDecorators: false, noHeader: true };
  const result = await instrumenter.instrument(inputFiles, options).catch((error) => {
    const [cause] = getErrorMessage(error).split("\n");
    throw new UsageError(
      `Cannot mutate ${files.reduce((text, file) => text.replace(file, toDisplayPath(file)), cause)}`,
    );
  });
  try {
    writeFileAtomically(cacheFile, JSON.stringify({ key, result }));
  } catch {
    // Caching is skipped if the installation directory is read-only.
  }
  return result;
}

export async function instrumentFiles(files: readonly string[]): Promise<Instrumented> {
  const sources = new Map(files.map((file) => [file, readText(file)]));
  const result = await runInstrumenter(sources);
  // Stryker's ids have gaps, so mutants are identified by their index in `result.mutants` instead.
  const indexById = new Map(result.mutants.map(({ id }, index) => [id, index]));
  const getMutantIndex = (id: string): number => indexById.get(id) ?? throwUnsupportedFormat();
  const coverageIdByMutant: number[] = [];
  let coverageIdCount = 0;
  const replaceRuntimeCalls = (code: string): string =>
    code
      .replace(ACTIVE_CALL, (_, id: string) => `${RUNTIME_GLOBAL_NAME}.isActive(${getMutantIndex(id)})`)
      .replace(COVER_CALL, (_, ids: string) => {
        for (const id of ids.match(/\d+/g) ?? []) coverageIdByMutant[getMutantIndex(id)] = coverageIdCount;
        return `${RUNTIME_GLOBAL_NAME}.recordHit(${coverageIdCount++})`;
      });
  const code = Object.fromEntries(result.files.map(({ name, content }) => [name, replaceRuntimeCalls(content)]));
  const mutants = result.mutants.map(({ fileName, mutatorName, replacement, location, status, statusReason }) => ({
    file: fileName,
    mutator: mutatorName,
    replacement,
    location,
    ignored: status === "Ignored" ? statusReason : undefined,
  }));
  if (mutants.some(({ ignored }, index) => ignored === undefined && coverageIdByMutant[index] === undefined))
    throwUnsupportedFormat();
  return { program: { code, coverageIdByMutant, coverageIdCount }, mutants, sources };
}
