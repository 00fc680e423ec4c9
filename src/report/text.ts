/** Formatting and escaping shared by all reports. */
import { toUnicodeEscape } from "../core/json.ts";

/** Control and invisible characters except tab, newline and space; lone surrogates and noncharacters. */
const INVISIBLE_CHARACTER = /(?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{DI}\p{NChar}\u2800]/u;
/** The first character of a command that a CI runner would execute: `::name` at the start of a line, or `##name[`. */
const WORKFLOW_COMMAND_START = /:(?=:)(?<=^[\t ]*:)|#(?=#\w{0,20}\[)/mu;
const UNSAFE_CHARACTERS = new RegExp(`${INVISIBLE_CHARACTER.source}|${WORKFLOW_COMMAND_START.source}`, "gmu");

/** The maximum length of a line. Only a line that quotes a large case exceeds it. */
const MAX_LINE_LENGTH = 2000;

/** Escapes the characters of `text` that are invisible, invalid in XML, or interpreted by a terminal or a CI runner. */
export function escapeUnsafeCharacters(text: string): string {
  return text.replace(UNSAFE_CHARACTERS, (character) => character.split("").map(toUnicodeEscape).join(""));
}

/** Truncates `text` to `maxLength` characters, plus a suffix with the number of omitted characters. */
export function truncateText(text: string, maxLength: number): string {
  const omittedCount = text.length - maxLength;
  return escapeUnsafeCharacters(
    omittedCount > 0 ? `${text.slice(0, maxLength)}… (${formatCount(omittedCount, "more character")})` : text,
  );
}

export function toSingleLine(text: string): string {
  return truncateText(text, MAX_LINE_LENGTH).replace(/\s+/g, (space) => (space.includes("\n") ? " " : space));
}

/** Truncates `text` to `maxLines` lines of `maxWidth` characters. The fixture has the full value. */
export function truncateBlock(text: string, maxLines: number, maxWidth: number): string {
  const lines = text.split("\n");
  const visibleLines = lines
    .slice(0, maxLines)
    .map((line) => (line.length > maxWidth ? `${line.slice(0, maxWidth)}…` : line));
  return escapeUnsafeCharacters(
    [...visibleLines, ...(lines.length > maxLines ? [`… ${lines.length - maxLines} more lines`] : [])].join("\n"),
  );
}

export function formatInteger(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(?:\d{3})+$)/g, ",");
}

export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatInteger(count)} ${count === 1 ? singular : plural}`;
}

/** Formats `count` as a percentage of `total`. The result is "0%" or "100%" only if that is exact. */
export function formatPercentage(count: number, total: number): string {
  const percentage = Math.round((100 * count) / total);
  if (percentage === 0 && count > 0) return "<1%";
  return percentage === 100 && count < total ? ">99%" : `${percentage}%`;
}
