/** Loads each oxc package on first use. Module hooks are synchronous, and plain JavaScript needs none of them. */
import { createRequire } from "node:module";
import type { OxcError, ParseResult, ParserOptions } from "oxc-parser";
import type { ResolverFactory } from "oxc-resolver";

const require = createRequire(import.meta.url);

let parser: typeof import("oxc-parser") | undefined;

export function loadParser(): typeof import("oxc-parser") {
  parser ??= require("oxc-parser") as typeof import("oxc-parser");
  return parser;
}

export function parseSource(file: string, source: string, options?: ParserOptions): ParseResult {
  return loadParser().parseSync(file, source, options);
}

export function loadTransformer(): typeof import("oxc-transform") {
  return require("oxc-transform");
}

export function createResolver(options: ConstructorParameters<typeof ResolverFactory>[0]): ResolverFactory {
  return new (require("oxc-resolver") as typeof import("oxc-resolver")).ResolverFactory(options);
}

/** Throws the first error of `errors`, if any, with its line and column in `source`. */
export function assertValidSyntax(
  errors: readonly (Pick<OxcError, "message" | "labels"> & { severity: string })[],
  file: string,
  source: string,
): void {
  const error = errors.find(({ severity }) => severity === "Error");
  if (!error) return;
  const lines = source.slice(0, error.labels[0]?.start ?? 0).split("\n");
  throw new SyntaxError(`${file}:${lines.length}:${(lines.at(-1) as string).length + 1}: ${error.message}`);
}
