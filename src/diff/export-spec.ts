/** The syntax of `FILE#export` and `git:REV`. */
import { relative } from "node:path";

export const REVISION_PREFIX = "git:";

export interface ExportSpec {
  readonly file: string;
  /** The export name, followed by a member name for a static method. */
  readonly path?: readonly string[];
}

export function isRevisionSpec(spec: unknown): spec is `git:${string}` {
  return typeof spec === "string" && spec.startsWith(REVISION_PREFIX);
}

export function parseExportSpec(text: string): ExportSpec {
  const [, file, name] = /^(.*?)(?:#([\p{ID_Continue}$]+(?:\.[\p{ID_Continue}$]+)?))?$/su.exec(text) as string[];
  return { file, path: name?.split(".") };
}

/** Returns true if `text` has the form `FILE` or `FILE#export`, for a JavaScript or TypeScript file. */
export function isExportSpec(text: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(parseExportSpec(text).file);
}

export function formatExportName(file: string, path: readonly string[]): string {
  return `${relative(process.cwd(), file)}#${path.join(".")}`;
}
