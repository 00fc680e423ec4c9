/**
 * The shrink order of characters, simplest first: letters, digits, punctuation, control characters, then all others by
 * code point.
 */

const ASCII_END = 0x80;
const CHARACTER_CLASSES = [/[a-z]/, /[A-Z]/, /\d/, /[ -~]/, /./s];

const ascii = Array.from({ length: ASCII_END }, (_, code) => String.fromCharCode(code));
export const ASCII_IN_ORDER = [
  ...new Set(CHARACTER_CLASSES.flatMap((pattern) => ascii.filter((character) => pattern.test(character)))),
];
const ASCII_RANKS = ascii.map((character) => ASCII_IN_ORDER.indexOf(character));

const PUNCTUATION = ASCII_IN_ORDER.filter((character) => /[ -/:-@[-`{-~]/.test(character));

export function getCharacterRank(codePoint: number): number {
  return codePoint < ASCII_END ? ASCII_RANKS[codePoint] : codePoint;
}

export function getCharacterByRank(rank: number): string {
  return rank < ASCII_END ? ASCII_IN_ORDER[rank] : String.fromCodePoint(rank);
}

/** Returns the punctuation characters that rank below `character`, or an empty array if it is not punctuation. */
export function getSimplerPunctuation(character: string): string[] {
  return PUNCTUATION.slice(0, Math.max(0, PUNCTUATION.indexOf(character)));
}
