/** Selects the tokens and the likely syntactic units of a string. */
import type { Random } from "../../core/random.ts";
import { findClosingDelimiter, findTokenBoundaries, getTokenKind, type TokenKind } from "../../core/tokens.ts";

/** Offsets in UTF-16 code units. `end` is exclusive. */
export type Span = readonly [start: number, end: number];

const OPENER = /[([{<"'`]/;
/** The maximum number of attempts to find a token of a given kind. */
const PICK_ATTEMPTS = 8;

export class TokenizedText {
  readonly text: string;
  /** The offset of each token, followed by the length of `text`. */
  private readonly boundaries: readonly number[];

  constructor(text: string) {
    this.text = text;
    this.boundaries = findTokenBoundaries(text);
  }

  /** Returns the index of a random boundary below `bound`, within two tokens of the offset `near` if that is set. */
  private pickIndex(random: Random, bound: number, near: number | undefined): number {
    if (near === undefined) return random.nextIntBelow(bound);
    const index = this.boundaries.findLastIndex((offset) => offset <= near) + random.nextIntBetween(-2, 2);
    return Math.max(0, Math.min(bound - 1, index));
  }

  pickBoundary(random: Random, near?: number): number {
    return this.boundaries[this.pickIndex(random, this.boundaries.length, near)];
  }

  /** Returns the span of a random token, or an empty span if the text is empty. */
  pickToken(random: Random, near?: number): Span {
    const index = this.pickIndex(random, this.boundaries.length - 1, near);
    return [this.boundaries[index], this.boundaries[index + 1] ?? 0];
  }

  pickTokenOfKind(random: Random, kind: TokenKind): Span | undefined {
    for (let attempt = 0; attempt < PICK_ATTEMPTS; attempt++) {
      const span = this.pickToken(random);
      if (span[1] > 0 && getTokenKind(this.text, span[0]) === kind) return span;
    }
    return undefined;
  }

  /** Returns a span that is likely to be a syntactic unit. */
  pickSpan(random: Random, near?: number): Span {
    const { boundaries } = this;
    const choice = random.nextIntBelow(8);
    const index = this.pickIndex(random, boundaries.length - 1, near);
    const span =
      choice < 2
        ? this.findGroup(boundaries[index], choice === 0)
        : choice < 5
          ? this.findItem(boundaries[index], random)
          : undefined;
    const tokenCount = choice === 5 ? 1 : random.nextIntBetween(1, 5);
    return span ?? [boundaries[index], boundaries[Math.min(index + tokenCount, boundaries.length - 1)]];
  }

  /** Returns the first bracketed or quoted group that starts at or after `offset`, or else in the text. */
  private findGroup(offset: number, includesDelimiters: boolean): Span | undefined {
    const { text } = this;
    const start = OPENER.test(text.slice(offset)) ? offset + text.slice(offset).search(OPENER) : text.search(OPENER);
    const end = findClosingDelimiter(text, start);
    if (end === undefined) return undefined;
    return includesDelimiters ? [start, end + 1] : [start + 1, end];
  }

  /**
   * Splits the text at a random symbol, and returns the span of the item that contains `offset`, optionally with one
   * separator.
   */
  private findItem(offset: number, random: Random): Span | undefined {
    const { text } = this;
    const symbol = this.pickTokenOfKind(random, random.nextBoolean(0.7) ? "symbol" : "space");
    const separator = text.includes("\n") && random.nextBoolean(0.4) ? "\n" : symbol && text[symbol[0]];
    if (separator === undefined) return undefined;
    const start = offset === 0 ? 0 : text.lastIndexOf(separator, offset - 1) + 1;
    const next = text.indexOf(separator, offset);
    const end = next < 0 ? text.length : next;
    if (random.nextBoolean(0.4)) return [start, end];
    return next < 0 ? [Math.max(0, start - 1), end] : [start, end + 1];
  }
}
