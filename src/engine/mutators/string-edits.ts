/** Grammar-independent edits of one string. The inserted text comes from the corpus and from the subject's code. */
import type { Random } from "../../core/random.ts";
import { DELIMITER_PAIRS, getTokenKind } from "../../core/tokens.ts";
import { editDigits } from "./digits.ts";
import { applyReplacement, isCharacterCode, LENGTH_MAX, type Replacement, separateWords } from "./replacement.ts";
import { type Span, TokenizedText } from "./tokens.ts";

const SYMBOLS = [..."!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"];
const WHITE_SPACE = [
  " ",
  " ",
  "  ",
  "    ",
  "\t",
  "\t",
  "\n",
  "\n",
  "\n",
  "\n\n",
  "\r\n",
  "\r",
  "\n ",
  "\n  ",
  "\n\t",
  " \n",
];
const UNUSUAL_CHARACTERS = [..."\0\f\v\x1b\x7f\x85\u00a0\u200b\u2028\ufeffé\u0301ßİ中٣😀"];
/**
 * `next` is the probability of a further edit, and `adjacent` is the probability that it is next to the previous edit.
 */
const STACK_PROBABILITY = { next: 0.45, adjacent: 0.6 };

export interface StringContext {
  readonly random: Random;
  /** `pickNumber` and `pickString` return a constant from the subject's source or from its comparisons. */
  pickNumber(): number;
  pickString(): string;
  /** Returns a word that is special to the JavaScript runtime, such as `__proto__`. */
  pickReservedWord(): string;
  /** Returns a string of another case, usually at the same path. */
  pickDonorString(): string;
}

/** `near` is the offset of the previous edit, if this one should be adjacent to it. */
type StringEdit = (tokens: TokenizedText, context: StringContext, near: number | undefined) => Replacement | undefined;

function sliceSpan({ text }: TokenizedText, [start, end]: Span): string {
  return text.slice(start, end);
}

function pickDonorSpan({ pickDonorString, random }: StringContext): string {
  const donor = new TokenizedText(pickDonorString());
  return random.nextBoolean(0.15) ? donor.text : sliceSpan(donor, donor.pickSpan(random));
}

function pickCharacter(tokens: TokenizedText, { random, pickNumber }: StringContext): string {
  const choice = random.nextIntBelow(10);
  const constant = choice < 2 ? pickNumber() : 0;
  if (isCharacterCode(constant)) return String.fromCharCode(constant);
  if (choice < 5) return random.pickItem(SYMBOLS);
  if (choice < 7) return tokens.text[random.nextIntBelow(tokens.text.length)] ?? "a";
  return choice < 9 ? String.fromCharCode(random.nextIntBetween(48, 122)) : random.pickItem(UNUSUAL_CHARACTERS);
}

function pickFragment(tokens: TokenizedText, context: StringContext): string {
  const choice = context.random.nextIntBelow(10);
  if (choice < 4) return context.pickString();
  if (choice < 8) return pickDonorSpan(context);
  return sliceSpan(tokens, tokens.pickSpan(context.random));
}

/** Returns an empty span at a token boundary, or sometimes inside a token. */
function pickGap(tokens: TokenizedText, random: Random, near: number | undefined): Span {
  const isInToken = near === undefined && random.nextBoolean(0.2);
  const offset = isInToken ? random.nextIntBelow(tokens.text.length + 1) : tokens.pickBoundary(random, near);
  return [offset, offset];
}

function escapeCharacter(character: string, random: Random): string {
  const code = character.charCodeAt(0);
  const hex = code.toString(16).toUpperCase().padStart(2, "0");
  const escapes = [`%${hex}`, `\\x${hex}`, `\\u${hex.padStart(4, "0")}`, `&#${code};`, `\\${hex} `];
  return random.pickItem([
    `\\${character}`,
    `\\${character}`,
    character.repeat(2),
    `%${hex}`,
    random.pickItem(escapes),
  ]);
}

const insertCharacter: StringEdit = (tokens, context, near) => [
  pickGap(tokens, context.random, near),
  pickCharacter(tokens, context),
];

const insertFragment: StringEdit = (tokens, context, near) =>
  separateWords(tokens.text, pickGap(tokens, context.random, near), pickFragment(tokens, context), context.random);

const replaceSpan: StringEdit = (tokens, context, near) =>
  separateWords(tokens.text, tokens.pickSpan(context.random, near), pickFragment(tokens, context), context.random);

/** Replaces a token with another of its kind. */
const replaceToken: StringEdit = (tokens, context, near) => {
  const { random } = context;
  const span = tokens.pickToken(random, near);
  const kind = getTokenKind(tokens.text, span[0]);
  if (kind === "number") return [span, editDigits(sliceSpan(tokens, span), context)];
  if (kind === "space") return [span, random.pickItem(WHITE_SPACE)];
  if (kind === "symbol") return [span, pickCharacter(tokens, context)];
  const otherWord = random.nextBoolean(0.25) ? tokens.pickTokenOfKind(random, "word") : undefined;
  return [span, otherWord ? sliceSpan(tokens, otherWord) : context.pickString()];
};

const editNumberToken: StringEdit = (tokens, context, near) => {
  const span = tokens.pickTokenOfKind(context.random, "number");
  return span
    ? [span, editDigits(sliceSpan(tokens, span), context)]
    : [tokens.pickToken(context.random, near), editDigits("1", context)];
};

const deleteSpan: StringEdit = (tokens, { random }, near) => {
  if (random.nextBoolean(0.6)) return [tokens.pickSpan(random, near), ""];
  const [first, second] = [
    tokens.pickBoundary(random),
    random.pickItem([0, tokens.text.length, tokens.pickBoundary(random)]),
  ];
  return [[Math.min(first, second), Math.max(first, second)], ""];
};

const extractSpan: StringEdit = (tokens, { random }) => [
  [0, tokens.text.length],
  sliceSpan(tokens, tokens.pickSpan(random)),
];

const duplicateSpan: StringEdit = (tokens, context, near) => {
  const { random } = context;
  const span: Span = random.nextBoolean(0.25) ? [0, tokens.text.length] : tokens.pickSpan(random, near);
  const separator = random.pickItem(["", "", "", " ", "\n", ",", pickCharacter(tokens, context)]);
  const count = random.nextBoolean(0.85) ? 1 : random.pickItem([2, 2, 3, 4, 8, 32]);
  return [[span[1], span[1]], (separator + sliceSpan(tokens, span)).repeat(count)];
};

const swapSpans: StringEdit = (tokens, { random }) => {
  const [first, second] = [tokens.pickSpan(random), tokens.pickSpan(random)].sort((left, right) => left[0] - right[0]);
  if (first[1] > second[0]) return undefined;
  return [
    [first[0], second[1]],
    sliceSpan(tokens, second) + sliceSpan(tokens, [first[1], second[0]]) + sliceSpan(tokens, first),
  ];
};

/** Wraps a span in delimiters, or substitutes it for a span of a donor string. */
const nestSpan: StringEdit = (tokens, context, near) => {
  const { random } = context;
  const span: Span = random.nextBoolean(0.4) ? [0, tokens.text.length] : tokens.pickSpan(random, near);
  const inner = sliceSpan(tokens, span);
  if (random.nextBoolean(0.4)) {
    const pair = random.nextBoolean(0.7) ? random.pickItem(DELIMITER_PAIRS) : random.pickItem(SYMBOLS).repeat(2);
    return [span, pair[0] + inner + pair[1]];
  }
  const outer = new TokenizedText(random.nextBoolean(0.5) ? context.pickDonorString() : pickDonorSpan(context));
  const [start, end] = outer.pickSpan(random);
  return [span, outer.text.slice(0, start) + inner + outer.text.slice(end)];
};

/** Replaces the end of the string with the end of a donor string, starting at a common token if there is one. */
const spliceDonor: StringEdit = (tokens, { random, pickDonorString }) => {
  const donor = new TokenizedText(pickDonorString());
  const { length } = tokens.text;
  if (random.nextBoolean(0.3)) return [[length, length], random.pickItem(["", " ", "\n"]) + donor.text];
  const span = tokens.pickToken(random);
  const donorOffset = donor.pickBoundary(random);
  const sharedOffset = donor.text.indexOf(sliceSpan(tokens, span), donorOffset);
  return [[span[0], length], donor.text.slice(sharedOffset < 0 ? donorOffset : sharedOffset)];
};

const insertWhiteSpace: StringEdit = (tokens, { random }, near) => {
  const lineStart = tokens.text.indexOf("\n", tokens.pickBoundary(random)) + 1;
  if (lineStart > 0 && random.nextBoolean(0.3))
    return [[lineStart, lineStart], random.pickItem([" ", "  ", "    ", "\t"])];
  return [pickGap(tokens, random, near), random.pickItem(WHITE_SPACE)];
};

const insertEscape: StringEdit = (tokens, context, near) => {
  const { random } = context;
  const [offset] = tokens.pickToken(random, near);
  if (offset < tokens.text.length && random.nextBoolean(0.5))
    return [[offset, offset + 1], escapeCharacter(tokens.text[offset], random)];
  const character = random.nextBoolean(0.3) ? random.pickItem([..."\n\n\r\t nrt0\\"]) : pickCharacter(tokens, context);
  return [pickGap(tokens, random, near), escapeCharacter(character, random)];
};

const insertReservedWord: StringEdit = (tokens, { random, pickReservedWord }, near) => [
  tokens.pickTokenOfKind(random, "word") ?? tokens.pickToken(random, near),
  pickReservedWord(),
];

const changeCase: StringEdit = (tokens, { random }) => {
  const span = tokens.pickTokenOfKind(random, "word");
  if (!span) return undefined;
  const word = sliceSpan(tokens, span);
  return [span, random.pickItem([word.toUpperCase(), word.toLowerCase(), word[0].toUpperCase() + word.slice(1)])];
};

/** Treats the string as one value, such as an identifier: replaces it, or changes its prefix, suffix or length. */
const editWholeString: StringEdit = ({ text }, { random, pickString, pickNumber }) => {
  const { length } = text;
  const choice = random.nextIntBelow(8);
  if (choice < 3) return [[0, length], pickString()];
  const number = pickNumber();
  const offset =
    Number.isInteger(number) && number >= 0 && number <= LENGTH_MAX ? number + random.pickItem([0, 0, 1]) : length + 1;
  if (choice === 3) return [[0, length], text.slice(0, offset).padEnd(offset, text.at(-1) ?? "a")];
  const constant = pickString();
  const overlap = random.nextBoolean(0.5) ? Math.min(length, constant.length) : 0;
  const start = choice < 6 ? 0 : choice === 6 ? length - overlap : Math.min(offset, length);
  return [[start, Math.min(length, start + overlap)], constant];
};

const WEIGHTED_EDITS: readonly (readonly [StringEdit, number])[] = [
  [insertCharacter, 10],
  [insertFragment, 12],
  [replaceSpan, 10],
  [replaceToken, 14],
  [editNumberToken, 7],
  [deleteSpan, 9],
  [extractSpan, 2],
  [duplicateSpan, 7],
  [swapSpans, 2],
  [nestSpan, 5],
  [spliceDonor, 4],
  [insertWhiteSpace, 7],
  [insertEscape, 5],
  [changeCase, 1],
  [insertReservedWord, 2],
  [editWholeString, 5],
];
const EDITS = WEIGHTED_EDITS.flatMap(([edit, weight]) => Array<StringEdit>(weight).fill(edit));

/** Applies one or more random edits to `original`. */
export function editString(original: string, context: StringContext): string {
  const { random } = context;
  let text = original;
  let near: number | undefined;
  // A short string without delimiters is probably an identifier, so it is often edited as a whole.
  if (/^[\w-]{0,24}$/.test(text) && random.nextBoolean(0.4))
    return applyReplacement(text, editWholeString(new TokenizedText(text), context, near) as Replacement);
  do {
    const replacement = random.pickItem(EDITS)(new TokenizedText(text), context, near);
    if (!replacement) continue;
    text = applyReplacement(text, replacement);
    const [[start], inserted] = replacement;
    near = random.nextBoolean(STACK_PROBABILITY.adjacent)
      ? start + random.nextIntBelow(inserted.length + 1)
      : undefined;
  } while (random.nextBoolean(STACK_PROBABILITY.next));
  return text;
}
