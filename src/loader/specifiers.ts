import type { ImportKind } from "./resolve.ts";

const SPECIFIER_PATTERN = /\b(from|import|require)[\s(]*["'`]([^"'`\n]+)["'`]/g;

/**
 * Returns every literal specifier of `import`, `export from` and `require` in `source`, much faster than a parser. A
 * match in a comment or a string is returned too.
 */
export function scanSpecifiers(source: string): { readonly specifier: string; readonly kind: ImportKind }[] {
  return Array.from(source.matchAll(SPECIFIER_PATTERN), ([, keyword, specifier]) => ({
    specifier,
    kind: keyword === "require" ? "require" : "import",
  }));
}
