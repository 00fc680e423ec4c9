/**
 * Loads the CommonJS modules of one scope. Node's loader caches by file name, so it allows only one instance per file.
 */
import { createRequire, isBuiltin, Module } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { type CompiledModule, compileCommonJs } from "./compile.ts";
import { importUrl, requireUrl } from "./hooks.ts";

type Exports = Record<string, unknown>;

/** The methods of a scope that its CommonJS modules use. */
export interface CommonJsHost {
  getModule(file: string): CompiledModule;
  getExecutableCode(file: string): string;
  getUrl(file: string, parameters?: Record<string, string>): string;
  resolveRequire(specifier: string, importer: string): string;
  /** Returns the exports of `file` from the scope that owns it. */
  requireFile(file: string): unknown;
}

/** Returns what Node's `require` returns for an ES module. */
function toCommonJsExports(namespace: Exports): unknown {
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace)) return namespace;
  const getters = Object.keys(namespace).map((name) => [name, { enumerable: true, get: () => namespace[name] }]);
  return Object.defineProperties({}, { __esModule: { value: true }, ...Object.fromEntries(getters) });
}

export class CommonJsLoader {
  private readonly cache: Record<string, Module> = Object.create(null);
  private readonly host: CommonJsHost;

  constructor(host: CommonJsHost) {
    this.host = host;
  }

  loadExports(file: string): unknown {
    if (file in this.cache) return this.cache[file].exports;
    const { format, code } = this.host.getModule(file);
    const module = this.createModule(file);
    this.cache[file] = module;
    try {
      if (format === "json") module.exports = JSON.parse(code);
      else if (format === "module") module.exports = toCommonJsExports(requireUrl(this.host.getUrl(file)));
      else {
        const evaluateModule = compileCommonJs(this.host.getExecutableCode(file), this.host.getUrl(file));
        const importModule = async (specifier: unknown): Promise<unknown> =>
          ((await importUrl(this.host.getUrl(file, { facade: "importer" }))).default as typeof importModule)(specifier);
        evaluateModule.call(module.exports, module.exports, module.require, module, file, dirname(file), importModule);
      }
    } catch (error) {
      delete this.cache[file];
      throw error;
    }
    module.loaded = true;
    return module.exports;
  }

  createModule(file: string): Module {
    const module = new Module(file);
    // `module.parent` is set because some old packages run their CLI if it is unset.
    Object.defineProperty(module, "parent", { value: new Module(""), writable: true });
    return Object.assign(module, { filename: file, require: this.createRequire(file) });
  }

  createRequire(importer: string | URL): NodeJS.Require {
    const file = String(importer).startsWith("file:") ? fileURLToPath(importer) : String(importer);
    const nativeRequire = createRequire(file);
    const resolvedFiles = new Map<string, string>();
    const resolveFile = (specifier: string): string =>
      resolvedFiles.getOrInsertComputed(specifier, () => this.host.resolveRequire(specifier, file));
    const requireModule = (specifier: string): unknown => {
      if (!isBuiltin(specifier)) return this.host.requireFile(resolveFile(specifier));
      return nativeRequire(specifier);
    };
    const resolve = (specifier: string, options?: NodeJS.RequireResolveOptions): string =>
      options || isBuiltin(specifier) ? nativeRequire.resolve(specifier, options) : resolveFile(specifier);
    return Object.assign(requireModule, nativeRequire, {
      cache: this.cache,
      resolve: Object.assign(resolve, { paths: nativeRequire.resolve.paths }),
    });
  }

  /** Returns the names that an ES module can import from `file`, by Node's static analysis. */
  listExportNames(file: string, visitedFiles = new Set<string>()): string[] {
    if (visitedFiles.has(file) || file.endsWith(".node")) return [];
    visitedFiles.add(file);
    try {
      const { format, code } = this.host.getModule(file);
      if (format === "json") return Object.keys(Object(JSON.parse(code)));
      const lexer: typeof import("cjs-module-lexer") = createRequire(import.meta.url)("cjs-module-lexer");
      const { exports, reexports } = lexer.parse(code);
      return exports.concat(reexports.flatMap((specifier) => this.listReexportedNames(specifier, file, visitedFiles)));
    } catch {
      // If `file` cannot be parsed, the error is reported later, when the module is evaluated.
      return [];
    }
  }

  private listReexportedNames(specifier: string, importer: string, visitedFiles: Set<string>): string[] {
    try {
      return this.listExportNames(this.host.resolveRequire(specifier, importer), visitedFiles);
    } catch {
      // An unresolvable module is not an error here, because the `require` call may be conditional.
      return [];
    }
  }
}
