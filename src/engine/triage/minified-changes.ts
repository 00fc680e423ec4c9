/**
 * Groups the hunks of a minified file by function. A minifier may assign different names in each version, so a function
 * is reverted as a whole, and its outer variables are renamed to the subject's names.
 */
import type { Node } from "oxc-parser";
import { forEachChild } from "../../instrument/syntax.ts";
import { parseSource } from "../../loader/oxc.ts";
import { getFunctionName } from "./declaration-groups.ts";
import { createTokenRange, type FileHunk, isMinifiedName, type TokenizedFile } from "./token-diff.ts";

export interface MinifiedChange {
  readonly hunks: readonly FileHunk[];
  /** The code that contains `hunks`. */
  readonly extent: FileHunk;
  /** Returns the reference's source between two offsets, with the subject's names. */
  sliceReference(start: number, end: number): string;
}

type NamePair = readonly [referenceName: string, subjectName: string];

interface FileIndex {
  /** One flag per source offset, which is 1 inside the parameters or the body of a named function. */
  readonly functionFlags: Uint8Array;
  /** The minified variables and private members, by offset. */
  readonly names: Map<number, string>;
}

function indexFile({ path, source }: TokenizedFile): FileIndex {
  const functionFlags = new Uint8Array(source.length);
  const names = new Map<number, string>();
  function visitNode(node: Node): void {
    if (node.type === "Identifier" && isMinifiedName(node.name)) names.set(node.start, node.name);
    if (node.type === "PrivateIdentifier" && isMinifiedName(node.name)) names.set(node.start + 1, `#${node.name}`);
    const key = node.type === "MemberExpression" ? node.property : "key" in node ? node.key : undefined;
    const property = "computed" in node && !node.computed ? key : undefined;
    const isNamedFunction = getFunctionName(node) !== undefined;
    let nameEnd: number | undefined;
    forEachChild(node, (child) => {
      nameEnd ??= child.end;
      if (child !== property || child.type !== "Identifier") visitNode(child);
    });
    if (isNamedFunction) functionFlags.fill(1, nameEnd, node.end);
  }
  visitNode(parseSource(path, source, { sourceType: "unambiguous" }).program);
  return { functionFlags, names };
}

/** Returns the indexes of the tokens that both files share, as pairs, each with the hunks just before it. */
function* listSharedTokens(hunks: readonly FileHunk[]): Generator<[subject: number, reference: number, FileHunk[]]> {
  let [subjectIndex, referenceIndex, hunkIndex] = [0, 0, 0];
  while (subjectIndex <= hunks[0].subject.file.tokens.length) {
    const previousHunks: FileHunk[] = [];
    for (; hunks[hunkIndex]?.subject.start === subjectIndex; hunkIndex++) {
      previousHunks.push(hunks[hunkIndex]);
      [subjectIndex, referenceIndex] = [hunks[hunkIndex].subject.end, hunks[hunkIndex].reference.end];
    }
    yield [subjectIndex++, referenceIndex++, previousHunks];
  }
}

/** Returns a one-to-one map from the reference's names to the subject's, preferring the most frequent of `namePairs`. */
function matchNames(namePairs: readonly NamePair[]): Map<string, string> {
  const subjectNames = new Map<string, string>();
  const matchedNames = new Set<string>();
  const groups = [...Map.groupBy(namePairs, String).values()].sort((left, right) => right.length - left.length);
  for (const [[referenceName, subjectName]] of groups) {
    if (subjectNames.has(referenceName) || matchedNames.has(subjectName)) continue;
    subjectNames.set(referenceName, subjectName);
    matchedNames.add(subjectName);
  }
  return subjectNames;
}

/** Groups `hunks`, which must be all hunks of one file in source order, into one change per function. */
export function listMinifiedChanges(hunks: readonly FileHunk[]): MinifiedChange[] {
  const [subjectFile, referenceFile] = [hunks[0].subject.file, hunks[0].reference.file];
  const [subject, reference] = [subjectFile, referenceFile].map(indexFile);
  const namePairs: NamePair[] = [];
  const changes: Omit<MinifiedChange, "sliceReference">[] = [];
  let pending = { subjectStart: 0, referenceStart: 0, hunks: [] as FileHunk[] };
  for (const [subjectIndex, referenceIndex, previousHunks] of listSharedTokens(hunks)) {
    pending.hunks.push(...previousHunks);
    const subjectOffset = subjectFile.tokens[subjectIndex]?.start;
    const referenceOffset = referenceFile.tokens[referenceIndex]?.start;
    const isInFunction = subject.functionFlags[subjectOffset] === 1 || reference.functionFlags[referenceOffset] === 1;
    const [subjectName, referenceName] = [subject.names.get(subjectOffset), reference.names.get(referenceOffset)];
    if (subjectName && referenceName && (!isInFunction || referenceName.startsWith("#")))
      namePairs.push([referenceName, subjectName]);
    if (isInFunction) continue;
    if (pending.hunks.length > 0) {
      const extent = {
        subject: createTokenRange(subjectFile, pending.subjectStart, subjectIndex),
        reference: createTokenRange(referenceFile, pending.referenceStart, referenceIndex),
      };
      changes.push({ hunks: pending.hunks, extent });
    }
    pending = { subjectStart: subjectIndex + 1, referenceStart: referenceIndex + 1, hunks: [] };
  }
  const subjectNames = matchNames(namePairs);
  function sliceReference(start: number, end: number): string {
    return referenceFile.source.slice(start, end).replaceAll(/[\w$]+/g, (word, offset) => {
      const name = reference.names.get(start + offset);
      // Renaming all occurrences of a name preserves their scopes, so a local variable only needs an unused name.
      return name === undefined ? word : (subjectNames.get(name)?.replace("#", "") ?? `${word}$reference`);
    });
  }
  return changes.map((change) => ({ ...change, sliceReference }));
}
