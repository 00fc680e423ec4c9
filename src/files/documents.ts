/** Parses user files into JSON values. */
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { describeSystemError, getErrorMessage, UsageError } from "../core/errors.ts";
import { type Json, type Path, toPointer } from "../core/json.ts";
import { measureJson } from "../core/json-text.ts";
import { removeJsonComments } from "./json-comments.ts";
import { createDepthLimitError, createSizeLimitError, MAX_FILE_BYTES, MAX_NESTING_DEPTH } from "./limits.ts";
import { parseStrictJson } from "./strict-json.ts";
import { findSourceRange, getLineNumber, parseYaml } from "./yaml.ts";

/** Errors in a JSON file larger than this omit the line number, because only the slow YAML parser tracks positions. */
const MAX_LOCATABLE_BYTES = 2 ** 20;
const MAX_WRAPPER_DEPTH = 10;

/** Matches the file names that are read from a directory. */
export const DOCUMENT_FILE = /\.(?:jsonc?|jsonl|ndjson|ya?ml)$/i;

export const JSON_LINES_FILE = /\.(?:jsonl|ndjson)$/i;
export const LINE_END = /\r\n?|\n/;

export interface Document {
  readonly value: Json;
  /** `file`, or `file:line` if the file contains several documents. */
  readonly source: string;
  /** True for a line of a JSON Lines file. */
  readonly isLine?: boolean;
  /** Returns `file:line` of the node at `path`, or of its nearest existing ancestor. */
  locatePath(path: Path): string;
}

/** Creates an error with the file, the line, the JSON pointer of `path` and `cause`. */
export function createDocumentError(document: Document, path: Path, cause: string): UsageError {
  return new UsageError(`${document.locatePath(path)}${path.length > 0 ? ` at ${toPointer(path)}` : ""}: ${cause}`);
}

/** Decodes UTF-8, or UTF-16 if `firstBytes` has that byte-order mark, as written by PowerShell's `>`. */
export function createDecoder(firstBytes: Buffer, name: string): (bytes: Uint8Array, hasMore: boolean) => string {
  // The package is loaded lazily, because many runs read no file.
  const { getBOMEncoding } = createRequire(import.meta.url)("@exodus/bytes/encoding-lite.js");
  const decoder = new TextDecoder(getBOMEncoding(firstBytes) ?? "utf-8", { fatal: true });
  return (bytes, stream) => {
    try {
      return decoder.decode(bytes, { stream });
    } catch {
      throw createEncodingError(name);
    }
  };
}

function createEncodingError(name: string): UsageError {
  return new UsageError(`${name}: not UTF-8 text. Save it as UTF-8.`);
}

export function readText(file: string, maxBytes = MAX_FILE_BYTES): string {
  let bytes: Buffer | undefined;
  try {
    if (statSync(file).size <= maxBytes) bytes = readFileSync(file);
  } catch (error) {
    const cause = { ENOENT: "no such file", EISDIR: "is a directory, not a file" }[Object(error).code as string];
    throw new UsageError(`${file}: ${cause ?? describeSystemError(error)}`);
  }
  if (bytes === undefined) throw createSizeLimitError(file, maxBytes);
  return createDecoder(bytes, file)(bytes, false);
}

/** Reads all documents of a JSON, JSON Lines or YAML file. */
export function readDocuments(file: string, maxBytes?: number): Document[] {
  return parseDocuments(readText(file, maxBytes), file);
}

/** Reads a file that must contain exactly one document. */
export function readDocument(file: string, maxBytes?: number): Document {
  return getOnlyDocument(readDocuments(file, maxBytes), file);
}

/** Like `readDocument`, but allows comments and trailing commas in any JSON file, as editors do in schemas. */
export function readCommentedDocument(file: string, maxBytes?: number): Document {
  const text = readText(file, maxBytes);
  try {
    return getOnlyDocument(parseDocuments(text, file), file);
  } catch (error) {
    if (!/(?:comments|commas) are not allowed/.test(getErrorMessage(error))) throw error;
    return parseJsonDocument(removeJsonComments(text), file);
  }
}

function getOnlyDocument(documents: readonly Document[], file: string): Document {
  if (documents.length === 1) return documents[0];
  throw new UsageError(
    `${file}: ${documents.length === 0 ? "is empty" : `contains ${documents.length} documents, not one`}`,
  );
}

/**
 * The extension of `name` selects the syntax. With an unknown extension, text that starts like JSON is parsed as JSON,
 * and anything else as YAML.
 */
export function parseDocuments(text: string, name: string): Document[] {
  if (text.includes("\0")) throw createEncodingError(name);
  if (/\.ya?ml$/i.test(name)) return parseYaml(text, name);
  if (/\.jsonc$/i.test(name)) return parseJsonText(removeJsonComments(text), name);
  if (DOCUMENT_FILE.test(name) || /^\s*(?:[[{"\d/]|-\d|true|false|null)/.test(text)) return parseJsonText(text, name);
  const documents = parseYaml(text, name);
  // A scalar document is rejected: any sentence is valid YAML, so an error message would otherwise be read as a case.
  const scalarDocument = documents.find(({ value }) => typeof value !== "object");
  if (scalarDocument)
    throw new UsageError(`${scalarDocument.locatePath([])}: not valid JSON, and not a YAML object or array`);
  return documents;
}

function parseJsonText(text: string, name: string): Document[] {
  const trimmed = text.trim();
  if (trimmed === "") return [];
  const isOneLine = !LINE_END.test(trimmed);
  if (isOneLine || !startsWithJsonLine(trimmed)) {
    const isLine = isOneLine && JSON_LINES_FILE.test(name);
    return [{ ...parseJsonDocument(text, name), isLine }];
  }
  // `trim` also removes the byte-order marks of concatenated files.
  return text.split(LINE_END).flatMap((line, index) => {
    return line.trim() === "" ? [] : [parseJsonDocument(line.trim(), name, index + 1)];
  });
}

export function startsWithJsonLine(text: string): boolean {
  const line = text.trimStart().split(LINE_END, 1)[0].trimEnd();
  try {
    // A line that exceeds the depth limit is rejected later, when it is parsed.
    if (measureJson(line).depth > MAX_NESTING_DEPTH) return true;
    JSON.parse(line);
    return true;
  } catch {
    return false;
  }
}

/** Describes common syntax errors at `position` that the parser's message does not identify. */
function getSyntaxHint(text: string, position: number): string | undefined {
  const rest = text.slice(position, position + 9);
  if (/^\/[/*]/.test(rest)) return "comments are not allowed";
  if (/^(?:<{7}|={7})/.test(rest)) return "it contains a merge conflict marker";
  if (rest.startsWith("```")) return "it contains a Markdown code fence";
  if (/^['“‘]/.test(rest)) return "a string must be in straight double quotes";
  if (/^(?:NaN|Infinity)/.test(rest)) return "NaN and Infinity are not allowed";
  return /^[\]}]/.test(rest) && text.slice(0, position).trimEnd().endsWith(",")
    ? "trailing commas are not allowed"
    : undefined;
}

/**
 * Returns the depth limit for `text`. It is higher for a fixture, record or checkpoint, which may contain a case that
 * is at the limit.
 */
function getMaxDepth(text: string): number {
  return MAX_NESTING_DEPTH + (/^\s*\{\s*"format":\s*"quarrel\./.test(text) ? MAX_WRAPPER_DEPTH : 0);
}

/** Parses one JSON document: a whole file, or line number `line` of it. */
export function parseJsonDocument(text: string, name: string, line?: number, parseValue = parseStrictJson): Document {
  const source = line === undefined ? name : `${name}:${line}`;
  // Check the depth before parsing, because a long run of opening brackets exhausts the parser's memory. Short text
  // cannot exceed the limit.
  if (text.length > 2 * MAX_NESTING_DEPTH && measureJson(text).depth > getMaxDepth(text))
    throw createDepthLimitError(source);
  let value: Json;
  try {
    value = parseValue(text);
  } catch (error) {
    const [, cause, position] = /^(.*?)(?: at position (\d+).*)?$/s.exec(getErrorMessage(error)) ?? [];
    const location =
      line === undefined && position !== undefined ? `${name}:${getLineNumber(text, Number(position))}` : source;
    throw new UsageError(`${location}: not valid JSON: ${getSyntaxHint(text, Number(position)) ?? cause}`);
  }
  const isLine = line !== undefined;
  const locatePath = (path: Path): string =>
    isLine || text.length > MAX_LOCATABLE_BYTES
      ? source
      : `${name}:${getLineNumber(text, findSourceRange(text, path)?.[0] ?? 0)}`;
  return { value, source, isLine, locatePath };
}
