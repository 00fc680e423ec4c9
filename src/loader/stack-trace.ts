/** Maps the frames of user code in a stack trace to the files on disk. */
import { fileURLToPath } from "node:url";
import type { SourceLocation } from "../core/stack-frames.ts";
import { findScope } from "./hooks.ts";
import type { ModuleScope } from "./scope.ts";

const SCOPED_LOCATION = /(file:\/\/[^\s?]+\?quarrel=\d+[^\s:]*):(\d+):(\d+)/g;

/** Returns the original location for a frame's `url`, `line` and `column`, or undefined if it is not in user code. */
export function findSourceLocation(url: string, line: number, column: number): SourceLocation | undefined {
  const module = (findScope(url) as ModuleScope | undefined)?.modules.get(fileURLToPath(url));
  if (!module || url.includes("&facade=")) return undefined;
  return { file: module.file, source: module.source, ...module.getOriginalPosition(line, column) };
}

/** Replaces each location of user code in `stack` with its original path, line and column. */
export function toOriginalStack(stack: string): string {
  return stack.replace(SCOPED_LOCATION, (_, url, line, column) => {
    const location = findSourceLocation(url, Number(line), Number(column));
    return location ? `${location.file}:${location.line}:${location.column}` : fileURLToPath(url);
  });
}
