import { getCharacterByRank, getCharacterRank, getSimplerPunctuation } from "../alphabet.ts";
import type { CandidateSearch, LeafReplacer } from "../cursor.ts";
import { WINDOW_SIZES } from "./delete.ts";
import { applyChangeInChunks, SMALL_COUNT, searchRangeDownward } from "./ranges.ts";
import { shrinkTokens } from "./tokens.ts";

/** The rank of the first character of each class that code commonly distinguishes, simplest first. */
const CLASS_START_RANKS = [..."abA0 \0\t\n\x80\u0100\u0800", "\ud800", "\udc00", "\u{10000}"].map((character) =>
  getCharacterRank(character.codePointAt(0) as number),
);
const BMP_MAX = 0xffff;
const SHORT_LENGTH_MAX = 256;

export class StringShrinker {
  value: string;
  private readonly replaceLeaf: LeafReplacer;

  constructor(value: string, replaceLeaf: LeafReplacer) {
    this.value = value;
    this.replaceLeaf = replaceLeaf;
  }

  *tryValue(value: string): CandidateSearch<boolean> {
    const isAccepted = value !== this.value && (yield this.replaceLeaf(value));
    if (isAccepted) this.value = value;
    return isAccepted;
  }

  /**
   * Returns the string with the UTF-16 code units in [`from`, `to`) replaced by `fill`. An index inside a surrogate
   * pair moves past the pair.
   */
  replaceRange(from: number, to: number, fill = ""): string {
    const [start, end] = [from, to].map((index) => index + Number((this.value.codePointAt(index - 1) ?? 0) > BMP_MAX));
    return this.value.slice(0, start) + fill.repeat(end - start) + this.value.slice(end);
  }
}

function* spliceChunks(shrinker: StringShrinker, fill: string): CandidateSearch {
  yield* applyChangeInChunks({
    getCount: () => shrinker.value.length,
    tryChange(from, to) {
      const changed = shrinker.replaceRange(from, to, fill);
      return changed === shrinker.value && fill ? undefined : shrinker.tryValue(changed);
    },
  });
}

function* shrinkCharacter(
  character: string,
  tryCharacter: (replacement: string) => CandidateSearch<boolean>,
): CandidateSearch {
  let rank = getCharacterRank(character.codePointAt(0) as number);
  let rejectedRank = -1;
  for (const classStart of CLASS_START_RANKS) {
    if (classStart >= rank) break;
    if (yield* tryCharacter(getCharacterByRank(classStart))) rank = classStart;
    else rejectedRank = classStart;
  }
  yield* searchRangeDownward(BigInt(rejectedRank), BigInt(rank), (candidateRank) =>
    tryCharacter(getCharacterByRank(Number(candidateRank))),
  );
}

/** Deletes chunks, fills chunks with "a", then shrinks all occurrences of each character. */
export function* shrinkString(shrinker: StringShrinker): CandidateSearch {
  // Long strings are filled first, because the rejected deletions of a fixed-length string would exhaust the pass's
  // budget.
  for (const fill of shrinker.value.length > SHORT_LENGTH_MAX ? ["a", ""] : ["", "a"])
    yield* spliceChunks(shrinker, fill);
  for (const character of new Set(shrinker.value)) {
    // With the u flag, a lone surrogate does not match half of a surrogate pair.
    const segments = shrinker.value.split(new RegExp(`\\u{${character.codePointAt(0)?.toString(16)}}`, "u"));
    yield* shrinkCharacter(character, (replacement) => shrinker.tryValue(segments.join(replacement)));
  }
}

/** Runs the strategies that cost at least one evaluation per character. */
export function* refineString(shrinker: StringShrinker): CandidateSearch {
  yield* shrinkTokens(shrinker);
  for (const size of [1, ...WINDOW_SIZES]) {
    for (let from = 0; from + size <= shrinker.value.length;) {
      if (!(yield* shrinker.tryValue(shrinker.replaceRange(from, from + size)))) from++;
    }
  }
  const characters = [...shrinker.value];
  const compareCharacterRanks = (left: string, right: string): number =>
    getCharacterRank(left.codePointAt(0) as number) - getCharacterRank(right.codePointAt(0) as number);
  if (yield* shrinker.tryValue(characters.toSorted(compareCharacterRanks).join(""))) return;
  for (let index = 0; index < characters.length; index++) {
    function* tryCharacter(replacement: string): CandidateSearch<boolean> {
      const isAccepted = yield* shrinker.tryValue(characters.with(index, replacement).join(""));
      if (isAccepted) characters[index] = replacement;
      return isAccepted;
    }
    yield* shrinkCharacter(characters[index], tryCharacter);
    if (characters.length > SMALL_COUNT) continue;
    // The punctuation that triggers a bug, such as the characters that HTML escapes, is rarely contiguous in rank.
    for (const punctuation of getSimplerPunctuation(characters[index])) if (yield* tryCharacter(punctuation)) break;
  }
}
