/** Opens source files in TypeScript's checker, with the options of the tsconfig that contains each. */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { API, type Checker, ModuleKind, ModuleResolutionKind, type Program, ScriptTarget } from "typescript/sync";

type ParsedConfig = ReturnType<API["parseConfigFile"]>;

const CONFIG_NAMES = ["tsconfig.json", "jsconfig.json"];
const DECLARATION_FILE = /\.d\.[cm]?ts$/;

/**
 * These options override the project's. `strictNullChecks` preserves `null` and `undefined` in unions, and bundler
 * resolution accepts every specifier that the other modes do.
 */
const FORCED_OPTIONS = {
  allowJs: true,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  noEmit: true,
  strictNullChecks: true,
  target: ScriptTarget.ESNext,
  module: ModuleKind.Preserve,
  moduleResolution: ModuleResolutionKind.Bundler,
};

/** TypeScript 7 ignores `baseUrl`, so it is rewritten as `paths`. */
function getPathOptions(options: ParsedConfig["options"]): { paths?: Record<string, string[]> } {
  const { baseUrl, paths } = options as { baseUrl?: string; paths?: Record<string, string[]> };
  if (baseUrl === undefined) return {};
  const entries = Object.entries({ "*": ["*"], ...paths });
  return {
    paths: Object.fromEntries(entries.map(([key, targets]) => [key, targets.map((path) => resolve(baseUrl, path))])),
  };
}

/** The checker is a child process, which runs until this object is disposed. */
export class TypeScriptProject implements Disposable {
  private readonly api = new API();
  private readonly configs = new Map<string, ParsedConfig>();

  /** Returns the program of each of `files`. Files with the same tsconfig share one. */
  openFiles(files: readonly string[]): Map<string, Program> {
    const programs = new Map<string, Program>();
    for (const [config, rootFiles] of Map.groupBy(files, (file) => this.findConfig(file))) {
      const globalDeclarations = config?.fileNames.filter((file) => DECLARATION_FILE.test(file)) ?? [];
      // Include Node's types by default, because projects written before TypeScript 6 did not have to list them.
      const options = {
        types: ["node"],
        ...config?.options,
        ...(config && getPathOptions(config.options)),
        ...FORCED_OPTIONS,
      };
      const program = this.api.createProgram([...new Set([...rootFiles, ...globalDeclarations])], options as never);
      memoizeQueries(program.getProject().checker);
      for (const file of rootFiles) programs.set(file, program);
    }
    return programs;
  }

  [Symbol.dispose](): void {
    this.api.close();
  }

  private readConfig(path: string): ParsedConfig {
    return this.configs.getOrInsertComputed(path, () => this.api.parseConfigFile(path));
  }

  /** Returns the nearest config or, if that one only references others, the referenced config that lists `file`. */
  private findConfig(file: string, directory = dirname(file)): ParsedConfig | undefined {
    const path = CONFIG_NAMES.map((name) => join(directory, name)).find(existsSync);
    if (path === undefined)
      return dirname(directory) === directory ? undefined : this.findConfig(file, dirname(directory));
    const config = this.readConfig(path);
    const referencedConfigs = (config.projectReferences ?? [])
      .map((reference) => (reference.path.endsWith(".json") ? reference.path : join(reference.path, CONFIG_NAMES[0])))
      .filter(existsSync)
      .map((referencedPath) => this.readConfig(referencedPath));
    return [config, ...referencedConfigs].find(({ fileNames }) => fileNames.includes(file as never)) ?? config;
  }
}

/**
 * The checker queries that the type compiler repeats for each instantiation and export. Each is a round trip to the
 * checker process.
 */
const MEMOIZED_QUERIES = [
  "getTypeOfSymbol",
  "getTypeArguments",
  "getBaseConstraintOfType",
  "getSymbolAtLocation",
  "getAliasedSymbol",
  "isOptionalParameter",
  "isArrayType",
] as const;

/** The API returns one object for each type, symbol and node, so identity is a valid key. */
function memoizeQueries(checker: Checker): void {
  for (const name of MEMOIZED_QUERIES) {
    const query = checker[name] as (argument: object) => unknown;
    const results = new Map<object, unknown>();
    Object.defineProperty(checker, name, { value: (argument: object) => results.getOrInsertComputed(argument, query) });
  }
}
