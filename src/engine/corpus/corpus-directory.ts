/** A corpus on disk: one directory per suite, one file per case. User-supplied files are only read. */

import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isSmallBigint } from "../../core/bigints.ts";
import { computeDigest } from "../../core/digest.ts";
import { UsageError } from "../../core/errors.ts";
import { hasMatchingLeaf, type Json } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { DOCUMENT_FILE, readDocuments } from "../../files/documents.ts";
import { writeFileAtomically } from "../../files/write.ts";
import { toDisplayPath } from "../../fixtures/finding.ts";
import { getSuiteDirectory } from "../../fixtures/fixture.ts";
import { extractCases } from "../case-documents.ts";
import type { Target } from "../target.ts";

/** Captures the digest of the subject names, the discovery sequence number and the digest of the case. */
const MANAGED_FILE_PATTERN = /^([0-9a-f]{6})-(\d{6})-([0-9a-f]{16})\.json$/;

export class CorpusDirectory {
  /** Describes each saved file that `readCases` could not parse. */
  readonly notes: string[] = [];
  private readonly directory: string;
  /**
   * The digest of the subject names. Coverage depends on the subjects, so a run prunes only the files with this digest.
   */
  private readonly subjectsDigest: string;
  /** The files of this set of subjects, by case digest. */
  private readonly files = new Map<string, string>();
  private nextNumber = 0;
  private savedCases = new Set<Json>();
  private readonly target: Target;

  constructor(root: string, target: Target) {
    this.target = target;
    this.directory = getSuiteDirectory(root, target.suite.name);
    this.subjectsDigest = computeDigest(
      target.subjects.map(({ name }) => name),
      6,
    );
  }

  /**
   * Reads all cases. A corrupt or inadmissible case is skipped if Quarrel saved it, and throws if the user supplied it.
   */
  readCases(): Json[] {
    const names = existsSync(this.directory)
      ? readdirSync(this.directory).filter((name) => DOCUMENT_FILE.test(name) && !name.startsWith("."))
      : [];
    return names.sort().flatMap((name) => {
      const [, subjectsDigest, number, digest] = MANAGED_FILE_PATTERN.exec(name) ?? [];
      const file = join(this.directory, name);
      if (subjectsDigest === this.subjectsDigest) {
        this.files.set(digest, file);
        this.nextNumber = Number(number) + 1;
      }
      // A concurrent run in the same directory may have pruned the file.
      if (subjectsDigest && !existsSync(file)) return [];
      const { suite } = this.target;
      const documents = subjectsDigest ? this.readManagedFile(file, digest) : readDocuments(file);
      const cases = subjectsDigest
        ? documents.filter(({ value }) => !suite.validateCase?.(value))
        : documents.flatMap((document) => extractCases(document, suite));
      return cases.map(({ value }) => value);
    });
  }

  private readManagedFile(file: string, digest: string): ReturnType<typeof readDocuments> {
    try {
      return readDocuments(file);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.notes.push(`Skipped a damaged corpus file: ${error.message.replace(file, toDisplayPath(file))}`);
      // Key the file by its path instead of its digest, so that it is pruned and its case can be saved again.
      if (this.files.get(digest) === file) this.files.delete(digest);
      this.files.set(file, file);
      return [];
    }
  }

  /** Writes the cases added since the previous call. */
  saveCases(cases: readonly Json[]): void {
    const newCases = cases.filter((input) => !this.savedCases.has(input));
    this.savedCases = new Set(cases);
    for (const input of newCases) {
      const digest = computeDigest(input);
      // A case with a small bigint is not saved, because a corpus file cannot record which integers are bigints.
      if (this.files.has(digest) || hasMatchingLeaf(input, isSmallBigint)) continue;
      const file = join(
        this.directory,
        `${this.subjectsDigest}-${String(this.nextNumber++ % 1e6).padStart(6, "0")}-${digest}.json`,
      );
      writeFileAtomically(file, `${stringifyJson(input)}\n`);
      this.files.set(digest, file);
    }
  }

  /** Removes the managed files whose cases are not in `cases`, except the first `retainCount` of them. */
  pruneCases(cases: readonly Json[], retainCount: number): void {
    const retainedDigests = new Set(cases.map((input) => computeDigest(input)));
    const staleFiles = [...this.files].filter(([digest]) => !retainedDigests.has(digest));
    for (const [, file] of staleFiles.slice(retainCount)) rmSync(file, { force: true });
  }
}
