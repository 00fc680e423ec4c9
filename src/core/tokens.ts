/** The kinds of tokens that most text formats have in common. Brackets and quotes are symbols. */

export type TokenKind = "word" | "number" | "space" | "symbol";

export const DELIMITER_PAIRS = ["()", "[]", "{}", "<>", '""', "''", "``"];
const CLOSERS = new Map(DELIMITER_PAIRS.map(([opener, closer]) => [opener, closer]));

export function getTokenKind(text: string, offset: number): TokenKind {
  const code = text.charCodeAt(offset);
  if (code >= 48 && code <= 57) return "number";
  if (code === 32 || code === 9) return "space";
  return code > 127 || code === 95 || ((code | 32) >= 97 && (code | 32) <= 122) ? "word" : "symbol";
}

/**
 * Returns the offset of each token, followed by the length of `text`. A token is a run of letters, digits or spaces, or
 * one other character.
 */
export function findTokenBoundaries(text: string): number[] {
  const boundaries: number[] = [];
  for (let offset = 0, previousKind = "symbol"; offset < text.length; offset++) {
    const kind = getTokenKind(text, offset);
    if (kind === "symbol" || kind !== previousKind) boundaries.push(offset);
    previousKind = kind;
  }
  boundaries.push(text.length);
  return boundaries;
}

/** Returns the offset of the bracket or quote that closes the one at `offset`, or undefined if there is none. */
export function findClosingDelimiter(text: string, offset: number): number | undefined {
  const closer = CLOSERS.get(text[offset]);
  for (let end = offset + 1, depth = 1; closer !== undefined && end < text.length; end++) {
    if (text[end] === closer) depth--;
    else if (text[end] === text[offset]) depth++;
    if (depth === 0) return end;
  }
  return undefined;
}
