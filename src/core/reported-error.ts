/** Extracts an error from the text that a program or a service wrote. */
import { stripVTControlCharacters } from "node:util";
import { type Json, listNodes } from "./json.ts";

/** Matches an error class name at the start of a line, as most languages print it, and the message after it. */
const ERROR_LINE = /^(?:Uncaught |Exception in thread ".*" )?(?:\w+\.)*(\w*(?:Error|Exception))\b(.*)/gm;
/** Go prints the message of a panic on the same line, and Rust on the next. */
const PANIC_LINE = /^(?:panic: |thread .* panicked at .*\n)(.*)/m;
const ERROR_FIELD = /^(?:error|errors|message|msg|detail|title|code|reason|type|name)$|(?:_m|M)essage$/;

/** Returns the strings of a JSON error document that describe the error, without its ids, paths and timestamps. */
export function getErrorFields(document: Json): string {
  const fields = listNodes(document).filter(
    ({ path, value }) =>
      typeof value === "string" && ERROR_FIELD.test(String(path.findLast((key) => typeof key === "string") ?? "error")),
  );
  return [...new Set(fields.map(({ value }) => value))].join(" ");
}

/**
 * Returns the error description in the response `body`: its error fields if it is JSON, or else its text without
 * markup.
 */
export function getErrorText(body: string): string {
  try {
    return getErrorFields(JSON.parse(body));
  } catch {
    return body.replace(/<(style|script)\b.*?<\/\1>|<[^<>]*>/gs, " ").replace(/\s+/g, " ");
  }
}

export function stripControlCharacters(text: string): string {
  return stripVTControlCharacters(text).replace(/\p{Cc}/gu, " ");
}

/** Parses the last error line of `text`. If `text` has no error line, its last line is used. */
export function parseReportedError(text: string): { className?: string; reportedText: string } {
  const plainText = stripVTControlCharacters(text);
  const [, className, message] = [...plainText.matchAll(ERROR_LINE)].at(-1) ?? [];
  const lastLine = plainText.trim().split("\n").at(-1) as string;
  return { className, reportedText: message ?? PANIC_LINE.exec(plainText)?.[1] ?? lastLine };
}
