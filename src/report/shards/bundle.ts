/** A shard's bundle: its record, fixtures and corpus in a single file, which is the input of `merge`. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { stringifyJson } from "../../core/json-text.ts";
import type { RunRecord } from "../../engine/record.ts";
import type { Shard } from "../../engine/shard.ts";
import { DOCUMENT_FILE, parseDocuments, parseJsonDocument, readText } from "../../files/documents.ts";
import { writeFileAtomically } from "../../files/write.ts";
import type { Finding } from "../../fixtures/finding.ts";
import { EXPORTS_DIRECTORY, getSuiteDirectory, parseFixture } from "../../fixtures/fixture.ts";
import { readRecord } from "../read.ts";

const BUNDLE_FILE = /^shard-\d+-of-\d+\.json$/;
/** An export's file name may omit part of the finding id, but always contains the id's trailing digest. */
const ID_DIGEST_LENGTH = 8;
/** Matches a path segment that is neither hidden nor a parent reference on any platform. */
const SAFE_PATH_SEGMENT = /^[^.\\\p{Cc}][^\\\p{Cc}]*$/u;

/** File contents, keyed by `/`-separated relative path. */
export type FileContents = Readonly<Record<string, string>>;

export interface OutputDirectories {
  readonly out: string;
  readonly fixtures: string;
  readonly corpus?: string;
}

export interface Bundle {
  readonly file: string;
  readonly shard: Shard;
  readonly record: RunRecord;
  /** Keyed by finding id: the fixture first, then its exports. */
  readonly fixtures: Readonly<Record<string, FileContents>>;
  readonly corpus?: FileContents;
}

function getBundleName({ index, count }: Shard): string {
  return `shard-${index}-of-${count}.json`;
}

function listDocumentFiles(directory: string): string[] {
  const names = existsSync(directory) ? readdirSync(directory).sort() : [];
  return names.filter((name) => DOCUMENT_FILE.test(name) && !name.startsWith(".")).map((name) => join(directory, name));
}

/** Skips files that a concurrent run deleted after they were listed. */
function readFiles(root: string, files: readonly string[]): FileContents {
  return Object.fromEntries(
    files.flatMap((file) => (existsSync(file) ? [[relative(root, file).replaceAll(sep, "/"), readText(file)]] : [])),
  );
}

export function readCorpusFiles(root: string, { suites }: RunRecord): FileContents {
  const files = suites.flatMap(({ name }) => listDocumentFiles(getSuiteDirectory(root, name)));
  return readFiles(root, files);
}

function readFixtureFiles(root: string, { id, fixture }: Finding): FileContents {
  const exported = listDocumentFiles(join(dirname(fixture), EXPORTS_DIRECTORY));
  return readFiles(root, [fixture, ...exported.filter((file) => basename(file).includes(id.slice(-ID_DIGEST_LENGTH)))]);
}

export function writeBundle(
  record: RunRecord,
  shard: Shard,
  { out: outputDirectory, fixtures, corpus }: OutputDirectories,
): void {
  const files = {
    fixtures: Object.fromEntries(record.findings.map((finding) => [finding.id, readFixtureFiles(fixtures, finding)])),
    corpus: corpus === undefined ? undefined : readCorpusFiles(corpus, record),
  };
  writeFileAtomically(join(outputDirectory, getBundleName(shard)), `${stringifyJson({ ...record, files })}\n`);
}

/** If `file` is a shard's report.json, reads the bundle in the same directory. */
function readBundle(file: string): Bundle {
  const { files, ...record } = readRecord(file) as RunRecord & { files?: Pick<Bundle, "fixtures" | "corpus"> };
  const { shard, findings } = record;
  if (!shard) throw new UsageError(`${file}: not the record of a shard. Only runs with --shard can be merged.`);
  if (shard.index > shard.count) throw new UsageError(`${file}: there is no shard ${shard.index}/${shard.count}`);
  if (!files) {
    const siblingBundle = join(dirname(file), getBundleName(shard));
    if (existsSync(siblingBundle) && resolve(siblingBundle) !== resolve(file)) return readBundle(siblingBundle);
    throw new UsageError(
      `${file}: lacks the shard's fixtures. Pass the ${getBundleName(shard)} that it wrote to --out.`,
    );
  }
  const paths = [...Object.values(files.fixtures), files.corpus ?? {}].flatMap((contents) => Object.keys(contents));
  const invalidPath = paths.find(
    (path) => !DOCUMENT_FILE.test(path) || !path.split("/").every((segment) => SAFE_PATH_SEGMENT.test(segment)),
  );
  if (invalidPath !== undefined)
    throw new UsageError(`${file} at /files: "${invalidPath}" is not a JSON or YAML file inside its directory`);
  const findingWithoutFixture = findings.find(
    ({ id }) => !Object.hasOwn(files.fixtures, id) || !Object.keys(files.fixtures[id])[0],
  );
  if (findingWithoutFixture)
    throw new UsageError(`${file} at /files/fixtures: the fixture of ${findingWithoutFixture.id} is missing`);
  // Validate before anything is written, because one corrupt file in a directory makes every later run fail.
  for (const { id } of findings) {
    const [path, text] = Object.entries(files.fixtures[id])[0];
    parseFixture(path, parseJsonDocument(text, `${file}, in ${path}`));
  }
  for (const [path, text] of Object.entries(files.corpus ?? {})) parseDocuments(text, `${file}, in ${path}`);
  return { file, shard, record, fixtures: files.fixtures, corpus: files.corpus };
}

function findBundleFiles(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    if (entry.isDirectory()) return entry.name === "node_modules" || entry.name === ".git" ? [] : findBundleFiles(path);
    return BUNDLE_FILE.test(entry.name) ? [path] : [];
  });
}

/** Reads the bundle in the file `path`, or recursively all bundles under the directory `path`. */
export function readBundles(path: string): Bundle[] {
  if (!existsSync(path)) throw new UsageError(`${path}: no such file or directory`);
  const files = statSync(path).isDirectory() ? findBundleFiles(path).sort() : [path];
  if (files.length > 0) return files.map(readBundle);
  throw new UsageError(`${path}: contains no shard-I-of-N.json, which "quarrel fuzz --shard" writes to --out`);
}
