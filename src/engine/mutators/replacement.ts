/** Defines the result of a string edit, and applies it. */
import type { Random } from "../../core/random.ts";
import type { Span } from "./tokens.ts";

/** A constant larger than this is not treated as a length. */
export const LENGTH_MAX = 300;
/** An edit may not extend a string beyond this length. */
const STRING_LENGTH_MAX = 4096;

/** Replaces `span` with `text`. */
export type Replacement = readonly [span: Span, text: string];

/** Returns a replacement of `span` with `fragment`, usually with spaces that separate it from an adjacent word. */
export function separateWords(text: string, span: Span, fragment: string, random: Random): Replacement {
  if (fragment === "" || random.nextBoolean(0.3)) return [span, fragment];
  const isWord = (source: string, offset: number): boolean => /\w/.test(source[offset] ?? "");
  const prefix = isWord(text, span[0] - 1) && isWord(fragment, 0) ? " " : "";
  return [span, prefix + fragment + (isWord(text, span[1]) && isWord(fragment, fragment.length - 1) ? " " : "")];
}

export function applyReplacement(text: string, [[start, end], inserted]: Replacement): string {
  const edited = text.slice(0, start) + inserted + text.slice(end);
  // A lone surrogate cannot be written as UTF-8, so an edit must not introduce one.
  const isValid = edited.length <= Math.max(STRING_LENGTH_MAX, text.length) && edited.isWellFormed();
  return isValid ? edited : text;
}

export function isCharacterCode(value: number): boolean {
  return Number.isInteger(value) && value >= 9 && value < 0xd800;
}
