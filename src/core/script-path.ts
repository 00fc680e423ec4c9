/** The location of Quarrel's own code: TypeScript in a checkout, and bundled JavaScript in a build. */
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";

export const PACKAGE_DIRECTORY = dirname(createRequire(import.meta.url).resolve("#package"));
const EXTENSION = extname(import.meta.filename);
const CODE_ROOT = EXTENSION === ".ts" ? PACKAGE_DIRECTORY : join(PACKAGE_DIRECTORY, "dist");
const CODE_DIRECTORIES = ["src", "generators", "oracles"].map((name) => `${CODE_ROOT}/${name}/`);

/** Returns the file of an entry point. `name` is relative to `src`, and has no extension. */
export function resolveScript(name: string): string {
  return join(CODE_ROOT, "src", name + EXTENSION);
}

export function isQuarrelFile(file: string): boolean {
  return CODE_DIRECTORIES.some((directory) => file.startsWith(directory));
}
