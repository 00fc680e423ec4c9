/** Determines the module format of a file, and converts its source to JavaScript. */
import { existsSync, readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { basename, dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import { parseSource } from "./oxc.ts";
import type { ProjectResolver } from "./resolve.ts";
import { COMMONJS_VARIABLES, needsTransform, transformSource } from "./transform.ts";

/**
 * The identifier that replaces the `import` keyword of `import()` in CommonJS. It has the same length, so columns do
 * not change.
 */
const DYNAMIC_IMPORT_PARAMETER = "$mport";

export type ModuleFormat = "module" | "commonjs" | "json";

export interface CompiledModule {
  readonly file: string;
  readonly source: string;
  readonly code: string;
  readonly format: ModuleFormat;
  /** Maps a position in `code` to `source`. Lines and columns start at 1. */
  getOriginalPosition(line: number, column: number): { line: number; column: number };
}

const isModuleByDirectory = new Map<string, boolean>();

/** Decodes UTF-16 if `file` has that byte-order mark, and otherwise UTF-8. Like Node, it replaces invalid bytes. */
export function readSource(file: string): string {
  const bytes = readFileSync(file);
  return new TextDecoder({ fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)]).decode(bytes);
}

export function isInModulePackage(path: string): boolean {
  const directory = dirname(path);
  if (directory === path || basename(directory) === "node_modules") return false;
  return isModuleByDirectory.getOrInsertComputed(directory, () => {
    const manifestFile = join(directory, "package.json");
    return existsSync(manifestFile)
      ? JSON.parse(readSource(manifestFile)).type === "module"
      : isInModulePackage(directory);
  });
}

/** As in Node, a file of unspecified type is an ES module if it does not compile as CommonJS. */
function detectFormat(file: string, source: string): ModuleFormat {
  if (file.endsWith(".json")) return "json";
  if (file.endsWith(".cjs")) return "commonjs";
  if (file.endsWith(".mjs") || isInModulePackage(file)) return "module";
  if (!/\b(?:import|export|await)\b/.test(source)) return "commonjs";
  try {
    compileFunction(source, COMMONJS_VARIABLES);
    return "commonjs";
  } catch {
    return "module";
  }
}

export function compileModule(file: string, source: string, resolver: ProjectResolver): CompiledModule {
  if (!needsTransform(file)) {
    const format = detectFormat(file, source);
    return { file, source, code: source, format, getOriginalPosition: (line, column) => ({ line, column }) };
  }
  const { code, isModule, createSourceMap } = transformSource(file, source, resolver.getCompilerOptions(file));
  let sourceMap: SourceMap | undefined;
  function getOriginalPosition(line: number, column: number): { line: number; column: number } {
    sourceMap ??= new SourceMap(createSourceMap());
    const entry = sourceMap.findEntry(line - 1, column - 1);
    return "originalLine" in entry
      ? { line: entry.originalLine + 1, column: entry.originalColumn + 1 }
      : { line, column };
  }
  return { file, source, code, format: isModule ? "module" : "commonjs", getOriginalPosition };
}

/**
 * Returns a function of `COMMONJS_VARIABLES` and of a replacement for `import()`, which Node's `vm` supports only with
 * an experimental flag. `url` is its name in stack traces.
 */
export function compileCommonJs(code: string, url: string): (...args: unknown[]) => void {
  let body = code;
  // The lookbehind excludes most type imports in comments, which would load the parser needlessly.
  if (/(?<!\{|typeof )\bimport\s*\(/.test(code))
    for (const { start } of parseSource("input.cjs", code).module.dynamicImports)
      body = body.slice(0, start) + DYNAMIC_IMPORT_PARAMETER + body.slice(start + DYNAMIC_IMPORT_PARAMETER.length);
  return compileFunction(body, [...COMMONJS_VARIABLES, DYNAMIC_IMPORT_PARAMETER], { filename: url }) as () => void;
}
