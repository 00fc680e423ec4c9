import { createRequire } from "node:module";
import { join } from "node:path";

/** Resolves a path in the directory of published contracts and corpora, which is a sibling of the checkout. */
export function resolveSharedPath(relativePath: string): string {
  // Resolve from the package root, because a benchmark runs a compiled copy of this file from another directory.
  return join(createRequire(import.meta.url).resolve("#package"), "../../shared", relativePath);
}
