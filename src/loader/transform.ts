/** Compiles TypeScript and JSX to JavaScript, with the options of the file's tsconfig. */
import type { SourceMapPayload } from "node:module";
import type { TsconfigCompilerOptions } from "oxc-resolver";
import type { TransformOptions } from "oxc-transform";
import { assertValidSyntax, loadTransformer, parseSource } from "./oxc.ts";

/** The specifier of a module that exports the CommonJS variables of its importer. */
export const COMMONJS_VARIABLES_SPECIFIER = "quarrel:commonjs";
export const COMMONJS_VARIABLES = ["exports", "require", "module", "__filename", "__dirname"];

export interface TransformedSource {
  readonly code: string;
  readonly isModule: boolean;
  createSourceMap(): SourceMapPayload;
}

export function needsTransform(file: string): boolean {
  return /\.(?:[cm]?ts|[jt]sx)$/.test(file);
}

function toTransformOptions(options: TsconfigCompilerOptions): TransformOptions {
  const assignsFields = !(
    options.useDefineForClassFields ?? !/^es(?:[356]|201\d|202[01])$/i.test(options.target ?? "")
  );
  const isAutomatic = options.jsx?.startsWith("react-jsx") || (options.jsx !== "react" && options.jsxImportSource);
  return {
    sourceType: "unambiguous",
    assumptions: { setPublicClassFields: assignsFields },
    typescript: {
      onlyRemoveTypeImports: options.verbatimModuleSyntax,
      removeClassFieldsWithoutInitializer: assignsFields,
      jsxPragma: options.jsxFactory,
      jsxPragmaFrag: options.jsxFragmentFactory,
    },
    decorator: {
      lower: true,
      legacy: options.experimentalDecorators,
      emitDecoratorMetadata: options.emitDecoratorMetadata,
      strictNullChecks: options.strictNullChecks ?? options.strict,
    },
    jsx: isAutomatic
      ? { runtime: "automatic", importSource: options.jsxImportSource }
      : { runtime: "classic", pragma: options.jsxFactory, pragmaFrag: options.jsxFragmentFactory },
  };
}

function listExportNames(file: string, source: string): Set<string> {
  const entries = parseSource(file, source).module.staticExports.flatMap(({ entries }) => entries);
  return new Set(entries.flatMap(({ exportName }) => exportName.name ?? []));
}

/** Returns the exports that a whole-program compiler would provide, and that a single-file transform omits. */
function createMissingExports(file: string, source: string, code: string): string {
  // The source is an ES module that uses `export =`, and may also have imports.
  if (/^module\.exports = /m.test(code) && !/^export (?!\{\};)/m.test(code))
    return 'const __exports = module.exports; export { __exports as default, __exports as "module.exports" };';
  if (!/\b(?:type|interface|declare)\s/.test(source)) return "";
  // `export { Type } from "./types"` cannot be recognized as type-only, so each type is exported as `undefined`.
  const typeNames = listExportNames(file, source).difference(listExportNames("output.mjs", code));
  return typeNames.size > 0 ? `var __type; export { ${[...typeNames].map((name) => `__type as ${name}`)} };` : "";
}

export function transformSource(
  file: string,
  source: string,
  compilerOptions: TsconfigCompilerOptions,
): TransformedSource {
  const { transformSync } = loadTransformer();
  let options = toTransformOptions(compilerOptions);
  let { code, errors } = transformSync(file, source, options);
  if (errors.length > 0) {
    // The transformer's offsets are in bytes, and the parser's in UTF-16 code units.
    assertValidSyntax(parseSource(file, source).errors, file, source);
    assertValidSyntax(errors, file, source);
  }
  const isModule = file.endsWith(".mts") || parseSource("output.js", code).module.hasModuleSyntax;
  // TypeScript that is normally compiled to CommonJS may mix `import` with `require` or `__dirname`.
  if (isModule && /\b(?:require|module|exports|__filename|__dirname)\b/.test(code)) {
    const inject = Object.fromEntries(
      COMMONJS_VARIABLES.map((name): [string, [string, string]] => [name, [COMMONJS_VARIABLES_SPECIFIER, name]]),
    );
    options = { ...options, inject };
    code = transformSync(file, source, options).code;
  }
  return {
    code: isModule ? code + createMissingExports(file, source, code) : code,
    isModule,
    createSourceMap: () => transformSync(file, source, { ...options, sourcemap: true }).map as SourceMapPayload,
  };
}

/** Returns the names that `code`, an ES module, imports from `specifier`, or reads from its namespace object. */
export function listImportedNames(code: string, specifier: string): string[] {
  const { staticImports, staticExports } = parseSource("output.mjs", code).module;
  const importedNames = staticImports
    .filter(({ moduleRequest }) => moduleRequest.value === specifier)
    .flatMap(({ entries }) => entries)
    .flatMap(({ importName, localName }) =>
      importName.kind === "NamespaceObject"
        ? (code.match(new RegExp(`(?<=(?<![\\w$])${RegExp.escape(localName.value)}\\.)[\\w$]+`, "g")) ?? [])
        : (importName.name ?? []),
    );
  const reexportedNames = staticExports
    .flatMap(({ entries }) => entries)
    .flatMap(({ moduleRequest, importName }) => (moduleRequest?.value === specifier ? (importName.name ?? []) : []));
  return [...new Set([...importedNames, ...reexportedNames])];
}
