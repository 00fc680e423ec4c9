/** Shrinks a string by its tokens. In source text, few ranges of characters can be deleted without a syntax error. */
import { findClosingDelimiter, findTokenBoundaries, getTokenKind } from "../../core/tokens.ts";
import type { CandidateSearch } from "../cursor.ts";
import type { StringShrinker } from "./strings.ts";

/**
 * A string with more tokens than this is shrunk only by chunk deletion, because the number of token ranges is
 * quadratic.
 */
const TOKEN_COUNT_MAX = 48;

function* listCandidates(text: string): Iterable<string> {
  const boundaries = findTokenBoundaries(text);
  const tokenCount = boundaries.length - 1;
  if (tokenCount < 3 || tokenCount > TOKEN_COUNT_MAX) return;
  const replaceRange = (start: number, end: number, replacement: string): string =>
    text.slice(0, start) + replacement + text.slice(end);
  for (const start of boundaries) {
    const end = findClosingDelimiter(text, start);
    if (end === undefined) continue;
    const content = text.slice(start + 1, end);
    yield* [
      content,
      text.slice(start, end + 1),
      replaceRange(start, end + 1, content),
      replaceRange(start, end + 1, "a"),
    ];
  }
  for (let runLength = tokenCount - 1; runLength > 0; runLength--)
    for (let index = 0; index + runLength <= tokenCount; index++)
      yield replaceRange(boundaries[index], boundaries[index + runLength], "");
  // Replace all occurrences of each word with "a" or "b". This also turns a keyword into an identifier.
  const tokens = boundaries.slice(1).map((end, index) => text.slice(boundaries[index], end));
  for (const word of new Set(tokens.filter((token) => getTokenKind(token, 0) === "word")))
    for (const name of ["a", "b"]) yield tokens.map((token) => (token === word ? name : token)).join("");
}

/** Unwraps bracketed groups, deletes runs of tokens, and renames words. */
export function* shrinkTokens(shrinker: StringShrinker): CandidateSearch {
  let text: string;
  do {
    text = shrinker.value;
    for (const candidate of listCandidates(text))
      if (candidate.length < text.length && (yield* shrinker.tryValue(candidate))) break;
  } while (shrinker.value !== text);
}
