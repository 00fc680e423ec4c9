/** Code point sets, and the pools of characters sampled from them. */
import type { AST } from "@eslint-community/regexpp";
import type { Random } from "../../src/core/random.ts";

/** An inversion list: the ascending code points at which membership toggles. `[48, 58]` is the ASCII digits. */
export type CharSet = readonly number[];

const CODE_POINT_COUNT = 0x110000;
export const ALL_CHARS: CharSet = [0, CODE_POINT_COUNT];
/** Excludes surrogates, because two adjacent ones could form an unintended code point. */
export const UNICODE_SCALARS: CharSet = [0, 0xd800, 0xe000, CODE_POINT_COUNT];
export const WORD_CHARS: CharSet = [48, 58, 65, 91, 95, 96, 97, 123];
const DIGITS: CharSet = [48, 58];
const LINE_TERMINATORS: CharSet = [10, 11, 13, 14, 0x2028, 0x202a];

export function hasCodePoint(set: CharSet, codePoint: number): boolean {
  let low = 0;
  let high = set.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (set[middle] <= codePoint) low = middle + 1;
    else high = middle;
  }
  return low % 2 === 1;
}

function combineSets(
  left: CharSet,
  right: CharSet,
  shouldInclude: (inLeft: boolean, inRight: boolean) => boolean,
): CharSet {
  const bounds: number[] = [];
  for (let leftIndex = 0, rightIndex = 0; leftIndex < left.length || rightIndex < right.length;) {
    const codePoint = Math.min(left[leftIndex] ?? Infinity, right[rightIndex] ?? Infinity);
    if (left[leftIndex] === codePoint) leftIndex++;
    if (right[rightIndex] === codePoint) rightIndex++;
    if (shouldInclude(leftIndex % 2 === 1, rightIndex % 2 === 1) !== (bounds.length % 2 === 1)) bounds.push(codePoint);
  }
  return bounds;
}

export function unionSets(left: CharSet, right: CharSet): CharSet {
  return combineSets(left, right, (inLeft, inRight) => inLeft || inRight);
}

export function intersectSets(left: CharSet, right: CharSet): CharSet {
  return combineSets(left, right, (inLeft, inRight) => inLeft && inRight);
}

export function subtractSets(left: CharSet, right: CharSet): CharSet {
  return combineSets(left, right, (inLeft, inRight) => inLeft && !inRight);
}

const escapeSetCache = new Map<string, CharSet>();
let planes: string[] | undefined;

function createRangeString(from: number, to: number): string {
  const codeUnits: number[] = [];
  for (let codePoint = from; codePoint < to; codePoint++) {
    if (codePoint > 0xffff) codeUnits.push(0xd7c0 + (codePoint >> 10), 0xdc00 + (codePoint & 0x3ff));
    else codeUnits.push(codePoint);
  }
  return Buffer.from(Uint16Array.from(codeUnits).buffer).toString("utf16le");
}

/**
 * Evaluates the escape `source` with the native engine, so that `\p{...}` matches the same characters as in the
 * validators.
 */
function getEscapeSet(source: string, isAstral: boolean): CharSet {
  const cached = escapeSetCache.get(source);
  if (cached) return cached;
  planes ??= [createRangeString(0, 0xd800), createRangeString(0xe000, 0x10000)];
  if (isAstral) planes[2] ??= createRangeString(0x10000, CODE_POINT_COUNT);
  let set: CharSet = [];
  for (const plane of planes) {
    // The quantifier is bounded because a match of a million characters overflows the engine's stack.
    const runs = [...plane.matchAll(new RegExp(`${source}{1,4096}`, "gu"))].map(([run]) => {
      const first = run.codePointAt(0) as number;
      return [first, first + run.length / (first > 0xffff ? 2 : 1)];
    });
    set = runs.reduce(unionSets, set);
  }
  escapeSetCache.set(source, set);
  return set;
}

export type SetNode = AST.Character | AST.CharacterSet | AST.CharacterClass | AST.CharacterClassRange;

/** Returns true if a group around `node`, such as `(?i:...)`, turns on `flag`. */
function hasModifier(node: AST.Node | null, flag: "ignoreCase" | "dotAll"): boolean {
  if (node === null) return false;
  const modifiers = node.type === "Group" ? node.modifiers : null;
  return modifiers?.add[flag] || (!modifiers?.remove?.[flag] && hasModifier(node.parent, flag));
}

export function toCharSet(node: SetNode): CharSet {
  const isAny = node.type === "CharacterSet" && node.kind === "any";
  if (isAny && hasModifier(node, "dotAll")) return ALL_CHARS;
  const set = toCaseSensitiveSet(node);
  if (isAny || !hasModifier(node, "ignoreCase")) return set;
  const isNegated = "negate" in node && node.negate;
  const variants = getCaseVariants(isNegated ? subtractSets(ALL_CHARS, set) : set);
  return isNegated ? subtractSets(set, variants) : unionSets(set, variants);
}

/** Returns the characters that match a member of `set` if case is ignored. */
function getCaseVariants(set: CharSet): CharSet {
  const casedBounds = intersectSets(set, getEscapeSet("\\p{Changes_When_Casemapped}", true));
  const toEscape = (codePoint: number, index: number): string =>
    `${index % 2 === 1 ? "-" : ""}\\u{${(codePoint - (index % 2)).toString(16)}}`;
  return casedBounds.length === 0 ? [] : getEscapeSet(`(?i:[${casedBounds.map(toEscape).join("")}])`, false);
}

function toCaseSensitiveSet(node: SetNode): CharSet {
  if (node.type === "Character") return [node.value, node.value + 1];
  if (node.type === "CharacterClassRange") return [node.min.value, node.max.value + 1];
  if (node.type === "CharacterSet" && node.kind === "any") return subtractSets(ALL_CHARS, LINE_TERMINATORS);
  const set = toPositiveCharSet(node);
  return node.negate ? subtractSets(ALL_CHARS, set) : set;
}

function toPositiveCharSet(node: AST.CharacterClass | Exclude<AST.CharacterSet, AST.AnyCharacterSet>): CharSet {
  if (node.type === "CharacterClass") return (node.elements as SetNode[]).map(toCaseSensitiveSet).reduce(unionSets, []);
  if (node.kind === "property") return getEscapeSet(`\\p${node.raw.slice(2)}`, true);
  if (node.kind === "space") return getEscapeSet("\\s", false);
  return node.kind === "digit" ? DIGITS : WORD_CHARS;
}

function toCodePoints(input: string): number[] {
  return Array.from(input, (char) => char.codePointAt(0) as number);
}

const ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const COMMON_CHARS = toCodePoints(`${ALPHANUMERIC.repeat(3)}  !"#$%&'()*+,-./:;<=>?@[\\]^_\`{|}~`);
/**
 * Control characters, quotes, every UTF-8 width, letters whose length changes with case, combining marks, invisible and
 * astral characters.
 */
const SPECIAL_CHARS = toCodePoints(
  "\0\t\n\r \"'\\/<&%$.\x7f\x80\xa0éßİıΣλжא٣中€\u0301\u200b\u200d\u2028\u202e\ufb01\ufeff\ufffd\uffff😀𝒳𠮷",
);
const PUNCTUATION = COMMON_CHARS.filter((codePoint) => /[^\p{L}\d ]/u.test(String.fromCodePoint(codePoint)));
/** Punctuation has a higher weight because it is syntax in the formats that strings are embedded in. */
const CHAR_CATEGORIES = [
  PUNCTUATION,
  PUNCTUATION,
  PUNCTUATION,
  SPECIAL_CHARS,
  ...[" \t\n\r", "😀𝒳é", "aAb", "019"].map(toCodePoints),
];

/** Returns two or three code points. Strings over this alphabet contain runs, pairs and repeated separators. */
export function pickPreferredChars(random: Random): number[] {
  return Array.from({ length: random.nextIntBetween(2, 3) }, () => random.pickItem(random.pickItem(CHAR_CATEGORIES)));
}

/**
 * Only the first ranges of a set are sampled, because the later ranges of a Unicode class vary between Unicode
 * versions.
 */
const MAX_SAMPLED_RANGES = 8;
const CHARS_PER_RANGE = 24;

export interface CharPool {
  /** The printable ASCII characters of the set, if it has any. */
  readonly commonChars: readonly number[];
  /** The bounds of the set's ranges, and its members that are in `SPECIAL_CHARS`. */
  readonly specialChars: readonly number[];
}

export function createCharPool(set: CharSet): CharPool {
  const rangeBounds = set.slice(0, 2 * MAX_SAMPLED_RANGES).map((codePoint, index) => codePoint - (index % 2));
  const commonChars = COMMON_CHARS.filter((codePoint) => hasCodePoint(set, codePoint));
  if (commonChars.length === 0) {
    for (let index = 0; index < rangeBounds.length; index += 2) {
      const last = Math.min(rangeBounds[index + 1], rangeBounds[index] + CHARS_PER_RANGE);
      for (let codePoint = rangeBounds[index]; codePoint <= last; codePoint++) commonChars.push(codePoint);
    }
  }
  return {
    commonChars,
    specialChars: [...rangeBounds, ...SPECIAL_CHARS.filter((codePoint) => hasCodePoint(set, codePoint))],
  };
}
