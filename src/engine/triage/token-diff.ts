/** Compares two versions of a source file by tokens, so that comments and formatting make no difference. */
import { diffArrays } from "diff";

/** Matches a comment, a string, a word, an operator or any other character. It only sets the granularity of hunks. */
const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w$]+|[<>=!&|?+*-]+|\S/g;
const COMMENT = /^\/[/*]/;
/** A file with more tokens per line than this, on average, is treated as minified. */
const TOKENS_PER_LINE_MAX = 200;
/** Files that differ in more tokens than this were rewritten, and a diff of them would be slow. */
const EDIT_LENGTH_MAX = 2000;
/** Two hunks are merged if at most this many common tokens separate them. */
const GAP_TOKENS_MAX = 2;

export interface Token {
  readonly text: string;
  /** The value that the diff compares. It equals `text`, except that all minified names have the same key. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
  readonly startsLine: boolean;
}

export interface TokenizedFile {
  readonly path: string;
  readonly source: string;
  readonly tokens: readonly Token[];
  readonly isMinified: boolean;
}

/** The half-open range of token indexes from `start` to `end`. */
export interface TokenRange {
  readonly file: TokenizedFile;
  readonly start: number;
  readonly end: number;
  readonly tokens: readonly Token[];
}

export interface FileHunk {
  readonly subject: TokenRange;
  readonly reference: TokenRange;
}

/** Two corresponding half-open ranges of token indexes. */
interface Hunk {
  readonly subjectStart: number;
  readonly referenceStart: number;
  subjectEnd: number;
  referenceEnd: number;
}

export function isMinifiedName(text: string): boolean {
  return /^[A-Za-z_$][\w$]?$/.test(text);
}

export function tokenizeFile(path: string, source: string): TokenizedFile {
  const tokens: Token[] = [];
  for (const { 0: text, index: start } of source.matchAll(TOKEN)) {
    if (COMMENT.test(text)) continue;
    const startsLine = source.slice(tokens.at(-1)?.end, start).includes("\n");
    tokens.push({ text, key: text, start, end: start + text.length, startsLine });
  }
  const isMinified =
    tokens.length > TOKENS_PER_LINE_MAX * Math.max(1, tokens.filter((token) => token.startsLine).length);
  const maskName = (token: Token): Token => (isMinifiedName(token.text) ? { ...token, key: "_" } : token);
  return { path, source, tokens: isMinified ? tokens.map(maskName) : tokens, isMinified };
}

/**
 * Returns the ranges in which `reference` and `subject` differ. Ranges separated by at most `gapMax` items are merged.
 */
function diffSequences(reference: readonly string[], subject: readonly string[], gapMax: number): Hunk[] {
  const hunks: Hunk[] = [];
  let [referenceIndex, subjectIndex] = [0, 0];
  for (const { added, removed, count } of diffArrays([...reference], [...subject], {
    maxEditLength: EDIT_LENGTH_MAX,
  }) ?? []) {
    const starts = { subjectStart: subjectIndex, referenceStart: referenceIndex };
    if (!added) referenceIndex += count;
    if (!removed) subjectIndex += count;
    if (!added && !removed) continue;
    const ends = { subjectEnd: subjectIndex, referenceEnd: referenceIndex };
    const previous = hunks.at(-1);
    if (previous && starts.subjectStart - previous.subjectEnd <= gapMax) Object.assign(previous, ends);
    else hunks.push({ ...starts, ...ends });
  }
  return hunks;
}

function listTokenKeys(tokens: readonly Token[], start: number, end: number): string[] {
  return tokens.slice(start, end).map(({ key }) => key);
}

/** Returns the index of the first token of each line or statement, followed by the token count. */
function listSegmentStarts(tokens: readonly Token[]): number[] {
  return [
    ...[...tokens.keys()].filter((index) => index === 0 || tokens[index].startsLine || tokens[index - 1].text === ";"),
    tokens.length,
  ];
}

/** Returns each line or statement, without its formatting. */
export function listSegments(tokens: readonly Token[]): string[] {
  const starts = listSegmentStarts(tokens);
  return starts.slice(1).map((end, index) => listTokenKeys(tokens, starts[index], end).join(" "));
}

/** Returns the number of opening brackets minus the number of closing ones. */
export function countOpenBrackets(tokens: readonly Token[]): number {
  return tokens.reduce((count, { text }) => count + Number("([{".includes(text)) - Number(")]}".includes(text)), 0);
}

/** Splits the segments from `start` to `end` into token ranges whose brackets are balanced. */
function splitStatements(
  tokens: readonly Token[],
  starts: readonly number[],
  start: number,
  end: number,
): [number, number][] {
  const ranges: [number, number][] = [];
  let depth = 0;
  for (let index = start; index < end; index++) {
    if (depth === 0) ranges.push([starts[index], starts[index]]);
    depth += countOpenBrackets(tokens.slice(starts[index], starts[index + 1]));
    ranges[ranges.length - 1][1] = starts[index + 1];
  }
  return ranges;
}

/**
 * Returns the hunks between `reference` and `subject`. Statements are compared before tokens, so that adjacent edits,
 * which may be two bugs, remain separate.
 */
function listHunks(reference: readonly Token[], subject: readonly Token[]): Hunk[] {
  const [referenceStarts, subjectStarts] = [reference, subject].map(listSegmentStarts);
  const diffTokens = (referenceStart: number, referenceEnd: number, subjectStart: number, subjectEnd: number): Hunk[] =>
    diffSequences(
      listTokenKeys(reference, referenceStart, referenceEnd),
      listTokenKeys(subject, subjectStart, subjectEnd),
      GAP_TOKENS_MAX,
    ).map((hunk) => ({
      referenceStart: referenceStart + hunk.referenceStart,
      referenceEnd: referenceStart + hunk.referenceEnd,
      subjectStart: subjectStart + hunk.subjectStart,
      subjectEnd: subjectStart + hunk.subjectEnd,
    }));
  return diffSequences(listSegments(reference), listSegments(subject), 0).flatMap((block) => {
    const [referenceStart, referenceEnd] = [referenceStarts[block.referenceStart], referenceStarts[block.referenceEnd]];
    const [subjectStart, subjectEnd] = [subjectStarts[block.subjectStart], subjectStarts[block.subjectEnd]];
    const removed = splitStatements(reference, referenceStarts, block.referenceStart, block.referenceEnd);
    const added = splitStatements(subject, subjectStarts, block.subjectStart, block.subjectEnd);
    if (removed.length === added.length)
      return removed.flatMap((range, index) => diffTokens(...range, ...added[index]));
    if (removed.length === 0)
      return added.map(([start, end]) => ({ referenceStart, referenceEnd, subjectStart: start, subjectEnd: end }));
    if (added.length === 0)
      return removed.map(([start, end]) => ({ referenceStart: start, referenceEnd: end, subjectStart, subjectEnd }));
    return diffTokens(referenceStart, referenceEnd, subjectStart, subjectEnd);
  });
}

export function createTokenRange(file: TokenizedFile, start: number, end: number): TokenRange {
  return { file, start, end, tokens: file.tokens.slice(start, end) };
}

export function listFileHunks(reference: TokenizedFile, subject: TokenizedFile): FileHunk[] {
  return listHunks(reference.tokens, subject.tokens).map((hunk) => ({
    subject: createTokenRange(subject, hunk.subjectStart, hunk.subjectEnd),
    reference: createTokenRange(reference, hunk.referenceStart, hunk.referenceEnd),
  }));
}

/** Returns the number of tokens on both sides of `hunks`. */
export function countTokens(hunks: readonly FileHunk[]): number {
  return hunks.reduce((count, { subject, reference }) => count + subject.tokens.length + reference.tokens.length, 0);
}
