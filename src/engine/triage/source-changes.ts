/** Finds the edits between the sources of a subject and of its reference, if they are two versions of one program. */
import { basename } from "node:path";
import { computeDigest } from "../../core/digest.ts";
import type { SourceChange } from "../../core/signature.ts";
import { findPackageDirectory } from "../../loader/resolve.ts";
import {
  countOpenBrackets,
  countTokens,
  type FileHunk,
  listFileHunks,
  listSegments,
  type Token,
  type TokenizedFile,
  type TokenRange,
  tokenizeFile,
} from "./token-diff.ts";

const MODULE_KEYWORD = /^(?:from|import|require)$/;
/** Two files are versions of each other if they share this fraction of their lines or statements. */
const SHARED_SEGMENTS_MIN = 0.5;
/**
 * The maximum token count of a local edit. A larger edit, or one that adds several branches, could contain several
 * bugs.
 */
const EDIT_TOKENS_MAX = 40;
/** The limit for the change of one function of an installed package, with the functions that it depends on. */
const PACKAGE_EDIT_TOKENS_MAX = 600;
const BRANCH_TOKENS = new Set(["if", "?", "case", "while", "||"]);
const CONTEXT_TOKENS = 4;
/** The keywords that, like a method name, are followed by parentheses and a block. */
const KEYWORDS = new Set(["if", "for", "while", "switch", "catch", "return"]);

type SourceFiles = ReadonlyMap<string, string>;

/** A range of a file of the subject, and the reference's source that reverts it. */
interface Patch {
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
  /** The sort key among the patches of one file, because several may insert text at the same offset. */
  readonly order: number;
}

/** The hunks that are reverted together. */
export interface SourceEdit extends SourceChange {
  readonly patches: readonly Patch[];
  /** False if the edit is large or switches to other code, so that reverting it could remove several bugs at once. */
  readonly isLocal: boolean;
}

/** Returns the members of `files` whose source does not occur in `otherFiles`. */
function listChangedFiles(files: SourceFiles, otherFiles: SourceFiles): TokenizedFile[] {
  const otherSources = new Set(otherFiles.values());
  return [...files].flatMap(([file, source]) => (otherSources.has(source) ? [] : tokenizeFile(file, source)));
}

/** Returns the hunks of each changed file of the subject that has a counterpart in the reference. */
function listHunksByFile(subjectFiles: SourceFiles, referenceFiles: SourceFiles): FileHunk[][] {
  const candidates = listChangedFiles(referenceFiles, subjectFiles);
  const candidateSegments = candidates.map(({ tokens }) => new Set(listSegments(tokens)));
  return listChangedFiles(subjectFiles, referenceFiles).map((subject) => {
    const segments = new Set(listSegments(subject.tokens));
    const scores = candidateSegments.map(
      (other) => (2 * segments.intersection(other).size) / (segments.size + other.size) || 0,
    );
    const bestScore = Math.max(...scores);
    if (bestScore < SHARED_SEGMENTS_MIN) return [];
    return listFileHunks(candidates[scores.indexOf(bestScore)], subject).filter((hunk) => !changesSpecifier(hunk));
  });
}

/**
 * Returns true if a hunk changes an import specifier. Reverting it would import the reference's files into the subject.
 */
function changesSpecifier({ subject: { file, start, tokens } }: FileHunk): boolean {
  const followsKeyword = file.tokens.slice(Math.max(0, start - 2), start).some(({ text }) => MODULE_KEYWORD.test(text));
  return followsKeyword && /^["']/.test(tokens[0]?.text ?? "");
}

/**
 * Groups each hunk that has an unmatched bracket with the next such hunk, because neither can be reverted separately.
 */
function groupHunksByBrackets(hunks: readonly FileHunk[]): FileHunk[][] {
  const groups: FileHunk[][] = [];
  let openGroup: FileHunk[] = [];
  let depth = 0;
  for (const hunk of hunks) {
    const depthChange = countOpenBrackets(hunk.reference.tokens) - countOpenBrackets(hunk.subject.tokens);
    if (depthChange !== 0 && depth !== 0) openGroup.push(hunk);
    else groups.push([hunk]);
    if (depthChange !== 0 && depth === 0) openGroup = groups[groups.length - 1];
    depth += depthChange;
  }
  return groups;
}

/** Returns the source range of `tokens`, with the white space before them. The ranges of adjacent hunks do not overlap. */
function getSourceRange({ file: { tokens }, start, end }: TokenRange): [number, number] {
  return [tokens[start - 1]?.end ?? 0, tokens[end - 1]?.end ?? 0];
}

function createPatch(
  { subject, reference }: FileHunk,
  sliceReference = (start: number, end: number) => reference.file.source.slice(start, end),
): Patch {
  const [start, end] = getSourceRange(subject);
  const [referenceStart, referenceEnd] = getSourceRange(reference);
  const nextToken = reference.file.tokens[reference.end];
  // Inside a regular expression or a template, added white space would change the meaning.
  const separator = nextToken?.start === referenceEnd ? "" : nextToken?.startsLine ? "\n" : " ";
  const replacement = sliceReference(referenceStart, referenceEnd) + separator;
  return { file: subject.file.path, start, end, replacement, order: subject.start + reference.start };
}

function formatRanges(ranges: readonly TokenRange[]): string {
  return ranges
    .filter(({ tokens }) => tokens.length > 0)
    .map(({ file, tokens }) => file.source.slice(tokens[0].start, tokens.at(-1)?.end).replaceAll(/\s+/g, " "))
    .join(" … ");
}

/** Returns true if `source` imports `name`, or declares it as a function or a class. */
function declaresCode(source: string, name: string): boolean {
  const word = `(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`;
  const definition = `${word}\\s*(?:[:=]\\s*(?:async|function|require|(?:\\([^()]*\\)|\\w+)[^=;\\n]*=>)|\\([^()]*\\)[^;\\n(]*\\{)`;
  return new RegExp(`(?:function\\*?|class)\\s+${word}|import\\s[^;"']*${word}|${definition}`).test(source);
}

function isLocalProjectEdit(hunks: readonly FileHunk[]): boolean {
  const added = hunks.flatMap(({ subject }) => subject.tokens);
  const removed = hunks.flatMap(({ reference }) => reference.tokens);
  const callsOtherCode = ({ text }: Token): boolean =>
    /^[A-Za-z_$]/.test(text) &&
    !KEYWORDS.has(text) &&
    !removed.some((token) => token.text === text) &&
    declaresCode(hunks[0].subject.file.source, text);
  const branchCount = added.filter(({ text }) => BRANCH_TOKENS.has(text)).length;
  return countTokens(hunks) <= EDIT_TOKENS_MAX && branchCount <= 1 && !added.some(callsOtherCode);
}

function isPackageFile({ path }: TokenizedFile): boolean {
  return findPackageDirectory(path) !== undefined;
}

/** Creates the edit for `hunks`. Its id is not yet unique: the caller appends an occurrence number. */
function createEdit(hunks: readonly FileHunk[], patches = hunks.map((hunk) => createPatch(hunk))): SourceEdit {
  const { file, start } = hunks.reduce((largest, hunk) =>
    countTokens([hunk]) > countTokens([largest]) ? hunk : largest,
  ).subject;
  const tokenLists = hunks.flatMap(({ subject, reference }) => [
    reference.file.tokens.slice(Math.max(0, reference.start - CONTEXT_TOKENS), reference.end + CONTEXT_TOKENS),
    reference.tokens,
    subject.tokens,
  ]);
  return {
    id: computeDigest(
      tokenLists.map((tokens) => tokens.map(({ key }) => key)),
      12,
    ),
    location: `${basename(file.path)}:${file.source.slice(0, file.tokens[start]?.start).split("\n").length}`,
    reference: formatRanges(hunks.map(({ reference }) => reference)),
    subject: formatRanges(hunks.map(({ subject }) => subject)),
    patches,
    isLocal: isPackageFile(file) ? countTokens(hunks) <= PACKAGE_EDIT_TOKENS_MAX : isLocalProjectEdit(hunks),
  };
}

/** Returns the edits that turn `referenceFiles` into `subjectFiles`. Files without a counterpart are ignored. */
export async function listSourceEdits(subjectFiles: SourceFiles, referenceFiles: SourceFiles): Promise<SourceEdit[]> {
  const edits: SourceEdit[] = [];
  const packageHunks: FileHunk[] = [];
  for (const hunks of listHunksByFile(subjectFiles, referenceFiles)) {
    if (hunks.length === 0) continue;
    const { file } = hunks[0].subject;
    if (file.isMinified) {
      const { listMinifiedChanges } = await import("./minified-changes.ts");
      for (const change of listMinifiedChanges(hunks))
        edits.push(createEdit(change.hunks, [createPatch(change.extent, change.sliceReference)]));
    } else if (isPackageFile(file)) packageHunks.push(...hunks);
    else for (const group of groupHunksByBrackets(hunks)) edits.push(createEdit(group));
  }
  if (packageHunks.length > 0) {
    const { groupHunksByDeclaration } = await import("./declaration-groups.ts");
    for (const group of groupHunksByDeclaration(packageHunks, PACKAGE_EDIT_TOKENS_MAX)) edits.push(createEdit(group));
  }
  const occurrenceCounts = new Map<string, number>();
  return edits.map((edit) => {
    occurrenceCounts.set(edit.id, (occurrenceCounts.get(edit.id) ?? 0) + 1);
    return { ...edit, id: `${edit.id}-${occurrenceCounts.get(edit.id)}` };
  });
}

/** Returns the sources of the files that `edits` modify, with those edits reverted. */
export function revertEdits(files: SourceFiles, edits: readonly SourceEdit[]): Map<string, string> {
  const sources = new Map<string, string>();
  const patches = edits.flatMap((edit) => edit.patches).sort((left, right) => left.order - right.order);
  for (const { file, start, end, replacement } of patches.toReversed()) {
    const source = sources.get(file) ?? (files.get(file) as string);
    sources.set(file, source.slice(0, start) + replacement + source.slice(end));
  }
  return sources;
}
