/** A set of module instances that no other scope shares. All user code is loaded in a scope. */
import { realpathSync } from "node:fs";
import { createRequire, isBuiltin, type ResolveHookSync } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type CommonJsHost, CommonJsLoader } from "./commonjs.ts";
import { type CompiledModule, compileModule, isInModulePackage, readSource } from "./compile.ts";
import { createScopedUrl, formatScopeReference, importUrl, registerScope, type ScopeHooks } from "./hooks.ts";
import { assertValidSyntax, parseSource } from "./oxc.ts";
import { findPackageDirectory, type ImportKind, ProjectResolver, resolveQuarrelSpecifier } from "./resolve.ts";
import { COMMONJS_VARIABLES_SPECIFIER, listImportedNames, needsTransform } from "./transform.ts";

/**
 * Matches the packages that are loaded once per process, because user code shares their objects with Quarrel or the
 * test runner.
 */
const HOST_PACKAGE = /[\\/]node_modules[\\/](?:fast-check|vitest|@oxc-project[\\/]runtime)[\\/]/;

export type Exports = Record<string, unknown>;

export interface ScopeOptions {
  /** Returns the text to load instead of `source`, for each script of the project. Files on disk are not modified. */
  readonly rewriteSource?: (source: string, file: string) => string;
  /**
   * Returns the JavaScript to evaluate instead of `module.code`. It is called for every script, including those of
   * packages.
   */
  readonly instrumentModule?: (module: CompiledModule) => string;
  /** The scope that loads the files of installed packages. By default, this scope loads them. */
  readonly packageScope?: ModuleScope;
  /** Files whose containing packages are treated as part of the project. */
  readonly projectFiles?: readonly string[];
  /** A scope of the same project, whose compiled modules are reused if their source is equal. */
  readonly cacheScope?: ModuleScope;
  /** Returns true for a file that Node's own loader should load, outside any scope. */
  readonly isHostFile?: (file: string) => boolean;
}

export class ModuleScope implements ScopeHooks, CommonJsHost {
  /** The modules that the scope has loaded, by real path. */
  readonly modules = new Map<string, CompiledModule>();
  /** The files that `importFile` has loaded. */
  readonly entryFiles = new Set<string>();
  readonly commonJs = new CommonJsLoader(this);
  private readonly id = registerScope(this);
  private readonly resolver: ProjectResolver;
  private readonly resolvedFiles: Map<string, string>;
  private readonly hostFiles: Set<string>;
  private readonly options: ScopeOptions;
  /** The installed packages that contain an imported entry file, and are therefore treated as part of the project. */
  private readonly projectPackages = new Set<string | undefined>([undefined]);

  constructor(options: ScopeOptions = {}) {
    this.options = options;
    for (const file of options.projectFiles ?? []) this.projectPackages.add(findPackageDirectory(file));
    this.resolver = options.cacheScope?.resolver ?? new ProjectResolver();
    this.resolvedFiles = options.cacheScope?.resolvedFiles ?? new Map();
    this.hostFiles = options.cacheScope?.hostFiles ?? new Set();
  }

  /** Returns the exports of `entryFile`. The default export of a CommonJS module is its `module.exports`. */
  async importFile(entryFile: string): Promise<Exports> {
    const file = realpathSync(entryFile);
    this.projectPackages.add(findPackageDirectory(file));
    try {
      const isModule = this.getModule(file).format === "module";
      const exports = isModule ? await importUrl(this.getUrl(file)) : this.commonJs.loadExports(file);
      this.entryFiles.add(file);
      return isModule ? (exports as Exports) : { ...Object(exports), default: exports };
    } catch (error) {
      // V8's message for a syntax error has no location.
      if (error instanceof SyntaxError)
        for (const { file, source, format } of [...this.modules.values()].toReversed())
          if (format !== "json" && !needsTransform(file))
            assertValidSyntax(parseSource(file, source, { lang: "js", sourceType: format }).errors, file, source);
      throw error;
    }
  }

  isProjectFile(file: string): boolean {
    return this.projectPackages.has(findPackageDirectory(file));
  }

  /** Returns the source of each script that the scope has loaded, by real path. */
  listSources(): Map<string, string> {
    const modules = this.modules.values().filter(({ format }) => format !== "json");
    return new Map(modules.map(({ file, source }) => [file, source]));
  }

  listProjectSources(): Map<string, string> {
    return new Map(
      this.listSources()
        .entries()
        .filter(([file]) => this.isProjectFile(file)),
    );
  }

  getModule(file: string): CompiledModule {
    return this.modules.getOrInsertComputed(file, () => {
      const { rewriteSource, cacheScope } = this.options;
      const cached = cacheScope?.modules.get(file);
      let source = readSource(file);
      if (rewriteSource && this.isProjectFile(file) && !file.endsWith(".json")) source = rewriteSource(source, file);
      return cached?.source === source ? cached : compileModule(file, source, this.resolver);
    });
  }

  getExecutableCode(file: string): string {
    const module = this.getModule(file);
    return this.options.instrumentModule?.(module) ?? module.code;
  }

  getUrl(file: string, parameters?: Record<string, string>): string {
    return createScopedUrl(file, this.id, parameters);
  }

  resolveRequire(specifier: string, importer: string): string {
    return this.resolveFile(specifier, importer, "require", () => createRequire(importer).resolve(specifier));
  }

  requireFile(file: string): unknown {
    const owner = this.findOwner(file);
    return owner ? owner.commonJs.loadExports(file) : createRequire(import.meta.url)(file);
  }

  readonly resolveImport: ResolveHookSync = (specifier, context, nextResolve) => {
    const parentUrl = new URL(context.parentURL as string);
    const importer = fileURLToPath(parentUrl);
    const toResult = (url: string) => ({ url, format: "module", importAttributes: {}, shortCircuit: true });
    if (specifier === COMMONJS_VARIABLES_SPECIFIER) return toResult(this.getUrl(importer, { facade: "variables" }));
    if (/^(?:node:)?module$/.test(specifier) && parentUrl.searchParams.get("facade") !== "node:module")
      return toResult(this.getUrl(importer, { facade: "node:module" }));
    if (isBuiltin(specifier) || /^(?!file:)[a-z][a-z\d+.-]+:/.test(specifier)) return nextResolve(specifier, context);
    const file = this.resolveFile(specifier, importer, "import", () =>
      fileURLToPath(nextResolve(specifier, context).url),
    );
    const owner = this.findOwner(file);
    if (!owner) {
      if (file.endsWith(".json")) return toResult(this.getUrl(file, { facade: "commonjs" }));
      return { ...nextResolve(pathToFileURL(file).href, context), shortCircuit: true };
    }
    if (owner.getModule(file).format === "module") {
      // As in Node, a specifier with a different query string loads a separate module instance.
      const query = /\?.*/s.exec(specifier)?.[0];
      return toResult(owner.getUrl(file, query ? { query } : {}));
    }
    return toResult(owner.getUrl(file, { facade: "commonjs", ...this.getInteropParameters(specifier, importer) }));
  };

  loadImport(url: URL): string {
    const file = fileURLToPath(url);
    const scope = formatScopeReference(this.id);
    switch (url.searchParams.get("facade")) {
      case "commonjs":
        return this.createCommonJsFacade(file, url.searchParams);
      case "importer":
        return "export default (specifier) => import(specifier);";
      case "node:module":
        return `export * from "node:module"; export { default } from "node:module";
          export const createRequire = (file) => ${scope}.commonJs.createRequire(file);`;
      case "variables":
        return `export const __filename = ${JSON.stringify(file)}, __dirname = ${JSON.stringify(dirname(file))},
          module = ${scope}.commonJs.createModule(__filename), { exports, require } = module;`;
      default:
        return this.getExecutableCode(file);
    }
  }

  /** Returns the scope that loads `file`, or undefined if Node's own loader does. */
  private findOwner(file: string): ModuleScope | undefined {
    if (this.hostFiles.has(file) || /\.(?:node|wasm)$/.test(file) || this.options.isHostFile?.(file)) return undefined;
    if (this.isProjectFile(file)) return this;
    return HOST_PACKAGE.test(file) ? undefined : (this.options.packageScope ?? this);
  }

  /**
   * Resolves `specifier`. TypeScript's rules take precedence if `importer` is a TypeScript project file, and Node's
   * otherwise.
   */
  private resolveFile(specifier: string, importer: string, kind: ImportKind, resolveNatively: () => string): string {
    return this.resolvedFiles.getOrInsertComputed(
      `${kind}\n${dirname(importer)}\n${needsTransform(importer)}\n${specifier}`,
      () => {
        const quarrelFile = resolveQuarrelSpecifier(specifier);
        if (quarrelFile) {
          this.hostFiles.add(quarrelFile);
          return quarrelFile;
        }
        const resolveProjectFile = () => this.resolver.resolveFile(specifier.replace(/\?.*/s, ""), importer, kind);
        const projectFile = needsTransform(importer) ? resolveProjectFile() : undefined;
        if (projectFile && this.isProjectFile(projectFile)) return projectFile;
        try {
          return resolveNatively();
        } catch (error) {
          // In a package, only a relative specifier is retried, because a bare one may be an optional dependency that
          // is absent.
          const file = this.isProjectFile(importer) || specifier.startsWith(".") ? resolveProjectFile() : undefined;
          if (file === undefined) throw error;
          return file;
        }
      },
    );
  }

  /**
   * TypeScript that is compiled to CommonJS or bundled can import any property of a CommonJS module, and gets
   * `exports.default` as the default export of one with `__esModule`.
   */
  private getInteropParameters(specifier: string, importer: string): Record<string, string> {
    if (!needsTransform(importer)) return {};
    const names = JSON.stringify(listImportedNames(this.getModule(importer).code, specifier));
    const followsNode =
      /^node/i.test(this.resolver.getCompilerOptions(importer).module ?? "") &&
      (importer.endsWith(".mts") || isInModulePackage(importer));
    return followsNode ? { names } : { names, interop: "" };
  }

  private createCommonJsFacade(file: string, parameters: URLSearchParams): string {
    const names = new Set([...this.commonJs.listExportNames(file), ...JSON.parse(parameters.get("names") ?? "[]")]);
    const bindings = [...names]
      .filter((name) => name !== "default" && name !== "module.exports" && name.isWellFormed())
      .map((name) => JSON.stringify(name))
      .map((name, index) => `var e${index}; try { e${index} = m[${name}]; } catch {} export { e${index} as ${name} };`);
    return `const m = ${formatScopeReference(this.id)}.requireFile(${JSON.stringify(file)});
      export default ${parameters.has("interop") ? 'm?.__esModule && "default" in m ? m.default : m' : "m"};
      ${bindings.join("\n")}`;
  }
}
