/** Parses V8 stack traces, and describes the subject's frames by name and source text instead of by position. */
import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { BoundedCache } from "./cache.ts";
import { isQuarrelFile } from "./script-path.ts";

const FRAME_PATTERN = /^\s+at (?:async )?(?:(.+?) \((.*)\)|(.*))$/;
const POSITION_PATTERN = /^(.*):(\d+):(\d+)$/;
const STATEMENT_LINES_MAX = 4;
/** A line longer than this is assumed to be minified, so its excerpt starts at the frame's column. */
const LINE_LENGTH_MAX = 200;
const SOURCE_TEXT_LENGTH_MAX = 120;

export interface SourceLocation {
  readonly file: string;
  /** Lines and columns start at 1. */
  readonly line: number;
  readonly column: number;
  /** The source of the entire file. */
  readonly source: string;
}

/** Returns the original location of a position in compiled code, or undefined if the loader did not compile `url`. */
export type SourceLocator = (url: string, line: number, column: number) => SourceLocation | undefined;

export interface StackFrame {
  /** `runtime` is a built-in function or a module of Node, and `generated` is code from `eval` or `new Function`. */
  readonly origin: "subject" | "runtime" | "generated" | "quarrel";
  /** The function's name without its receiver, which depends on how it was called. Empty if it is anonymous. */
  readonly name: string;
  /** A key that is equal for all frames of the same function. */
  readonly functionKey: string;
  /** The frame as V8 prints it, with the original position. */
  readonly description: string;
  /** The statement that was executing, with normalized white space. Empty if the source is unavailable. */
  readonly sourceText: string;
}

let locateSource: SourceLocator | undefined;
const frameCache = new BoundedCache<StackFrame>(10_000);
const fileCache = new BoundedCache<string>(100);

export function setSourceLocator(locator: SourceLocator): void {
  locateSource = locator;
}

function readSource(file: string): string {
  return fileCache.getOrCompute(file, () => {
    try {
      return readFileSync(file, "utf8");
    } catch {
      return "";
    }
  });
}

/** Returns the line of `location`, and the following lines while a parenthesis is open. */
function getSourceText({ source, line, column }: SourceLocation): string {
  const [firstLine = "", ...nextLines] = source.split("\n", line - 1 + STATEMENT_LINES_MAX).slice(line - 1);
  let text = firstLine.length > LINE_LENGTH_MAX ? firstLine.slice(column - 1) : firstLine;
  for (const nextLine of nextLines) if (/[(,+]\s*$/.test(text)) text += nextLine.trim();
  return text.trim().replace(/\s+/g, " ").slice(0, SOURCE_TEXT_LENGTH_MAX);
}

function parseFrame(frameLine: string): StackFrame {
  const [, callee = "", parenthesized, bare] = FRAME_PATTERN.exec(frameLine) as RegExpExecArray;
  const position = parenthesized ?? bare;
  const name = callee.replace(/ \[as .*|^new /g, "").replace(/^.*\.|<anonymous>/g, "");
  const frame = { name, functionKey: frameLine, description: frameLine.trim(), sourceText: "" };
  if (position.startsWith("eval at ")) return { ...frame, origin: "generated" };
  const [, url = "", line, column] = POSITION_PATTERN.exec(position) ?? [];
  const path = url.startsWith("file:///") ? fileURLToPath(url) : url;
  if (!isAbsolute(path)) return { ...frame, origin: "runtime" };
  if (isQuarrelFile(path)) return { ...frame, origin: "quarrel" };
  const location = (url !== path && locateSource?.(url, Number(line), Number(column))) || {
    file: path,
    line: Number(line),
    column: Number(column),
    source: readSource(path),
  };
  const originalPosition = `${location.file}:${location.line}:${location.column}`;
  return {
    origin: "subject",
    name,
    functionKey: name ? `${name} ${location.file}` : originalPosition,
    description: `at ${callee ? `${callee.replace(/^Object\.| \[as .*/g, "")} (${originalPosition})` : originalPosition}`,
    sourceText: getSourceText(location),
  };
}

/** Returns the frames of the lines of `trace`, innermost first, up to the call of the subject. */
export function parseFrames(trace: string): StackFrame[] {
  const frames: StackFrame[] = [];
  let isInQuarrel = false;
  for (const line of trace.split("\n")) {
    if (!FRAME_PATTERN.test(line)) continue;
    const frame = frameCache.getOrCompute(line, () => parseFrame(line));
    // The remaining frames belong to the engine, and to the program that started the run.
    if (frame.origin === "quarrel" && /^\s+at async /.test(line)) break;
    if (frame.origin !== "runtime") isInQuarrel = frame.origin === "quarrel";
    if (!isInQuarrel) frames.push(frame);
  }
  return frames;
}

/**
 * Returns `frames` without recursion, so that the result is independent of the recursion depth. For each function, it
 * retains the innermost frame and omits the frames from there to the outermost one.
 */
export function removeRecursion(frames: readonly StackFrame[]): StackFrame[] {
  const remainingFrames: StackFrame[] = [];
  for (let index = 0; index < frames.length; index++) {
    const frame = frames[index];
    remainingFrames.push(frame);
    index = frames.findLastIndex(({ functionKey }) => functionKey === frame.functionKey);
  }
  return remainingFrames;
}
