/** Merges the bundles of a run's shards into one record, one fixture directory and one corpus. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import { mergeCoverage } from "../../core/coverage.ts";
import { UsageError } from "../../core/errors.ts";
import { countNodes } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { limitLabelValues } from "../../engine/labels.ts";
import { computeTotals, type FixtureNote, type RunRecord, type SuiteRecord } from "../../engine/record.ts";
import { addCounts, createSearchStats } from "../../engine/stats.ts";
import { findExplainingBug } from "../../engine/triage/known-bugs.ts";
import { writeFileAtomically } from "../../files/write.ts";
import { type Finding, toDisplayPath } from "../../fixtures/finding.ts";
import { readFixture } from "../../fixtures/fixture.ts";
import { type Bundle, type FileContents, type OutputDirectories, readCorpusFiles } from "./bundle.ts";

const MAX_LISTED_MISSING_SHARDS = 10;

/** The parameters that determine a shard's batches and subjects. They must be equal across shards. */
const RUN_PARAMETERS: Readonly<Record<string, (bundle: Bundle) => string | number>> = {
  "the number of shards": ({ shard }) => shard.count,
  "Quarrel's version": ({ record }) => record.version,
  "--seed": ({ record }) => record.seed,
  "--runs": ({ record }) => record.runs ?? "none",
  "--corpus": ({ corpus }) => (corpus ? "one" : "none"),
  "suites and subjects": ({ record }) =>
    record.suites
      .map(({ name, subjects }) => `${name} (${Object.keys(subjects).join(", ")})`)
      .sort()
      .join(", "),
};

/** Returns `bundles` sorted by shard index. Throws unless they contain every shard of one run exactly once. */
function validateAndSortBundles(bundles: readonly Bundle[]): Bundle[] {
  const [first] = bundles;
  for (const [parameter, getValue] of Object.entries(RUN_PARAMETERS)) {
    const other = bundles.find((bundle) => getValue(bundle) !== getValue(first));
    if (!other) continue;
    const descriptions = [first, other].map((bundle) => `${bundle.file} has ${getValue(bundle)}`);
    throw new UsageError(
      `The shards differ in ${parameter}, so they are not of one run: ${descriptions.join(", but ")}.`,
    );
  }
  const { count } = first.shard;
  const byIndex = new Map<number, Bundle>();
  for (const bundle of bundles) {
    const { index } = bundle.shard;
    const duplicate = byIndex.get(index);
    if (duplicate)
      throw new UsageError(`Shard ${index}/${count} is duplicated: in ${duplicate.file} and in ${bundle.file}.`);
    byIndex.set(index, bundle);
  }
  const missing: string[] = [];
  for (let index = 1; index <= count && missing.length < MAX_LISTED_MISSING_SHARDS; index++) {
    if (!byIndex.has(index)) missing.push(`${index}/${count}`);
  }
  if (missing.length === 0) return bundles.toSorted((left, right) => left.shard.index - right.shard.index);
  const omittedCount = count - byIndex.size - missing.length;
  const names = `${missing.join(", ")}${omittedCount > 0 ? ` and ${omittedCount} more` : ""}`;
  throw new UsageError(missing.length > 1 ? `Shards ${names} are missing.` : `Shard ${names} is missing.`);
}

interface Occurrence {
  readonly finding: Finding;
  readonly files: FileContents;
}

/** Orders the occurrences of one bug: non-flaky first, then by case size. */
function compareOccurrences({ finding: left }: Occurrence, { finding: right }: Occurrence): number {
  return (
    Number(left.flaky) - Number(right.flaky) ||
    countNodes(left.case) - countNodes(right.case) ||
    stringifyJson(left.case).length - stringifyJson(right.case).length
  );
}

/** Returns true if `first` covers the case of `second`. Shards shrink independently, so their cases may differ. */
function coversFinding(first: Finding, second: Finding): boolean {
  if (!first.evidence || !second.evidence) return first.signature === second.signature;
  const [firstChanges, secondChanges] = [first, second].map(({ evidence }) =>
    evidence?.changes?.map(({ id }) => id).join(),
  );
  if (firstChanges || secondChanges) return firstChanges === secondChanges;
  const bug = { id: first.id, signature: first.evidence, condition: first.condition ?? [] };
  return findExplainingBug([bug], { input: second.case, signature: second.evidence }) !== undefined;
}

/** A regression gets an id derived from its case, so new findings are grouped by signature instead of id. */
function groupOccurrencesByBug(bundles: readonly Bundle[]): Occurrence[][] {
  const occurrences = bundles.flatMap(({ record, fixtures }) =>
    record.findings.map((finding) => ({ finding, files: fixtures[finding.id] })),
  );
  const newFindings = occurrences.map(({ finding }) => finding).filter(({ isNew }) => isNew);
  const findFirstDuplicate = (finding: Finding): Finding | undefined =>
    newFindings.find(
      (other) => other.suite === finding.suite && other.subject === finding.subject && coversFinding(other, finding),
    );
  const newKeys = new Map(newFindings.map((finding) => [finding.id, findFirstDuplicate(finding)?.id]));
  const bugs = new Map<string, Occurrence[]>();
  for (const occurrence of occurrences) {
    const key = newKeys.get(occurrence.finding.id) ?? occurrence.finding.id;
    bugs.set(key, [...(bugs.get(key) ?? []), occurrence]);
  }
  return [...bugs.values()].map((group) => group.sort(compareOccurrences));
}

function writeMissingFiles(directory: string, files: FileContents): void {
  for (const [path, text] of Object.entries(files)) {
    if (!existsSync(join(directory, path))) writeFileAtomically(join(directory, path), text);
  }
}

/** Saves one fixture for the bug. An existing fixture is preserved, and determines whether the finding is accepted. */
function mergeOccurrences(occurrences: readonly Occurrence[], directory: string): Finding {
  const getFixturePath = ({ files }: Occurrence): string => join(directory, Object.keys(files)[0]);
  const existing = occurrences.find((occurrence) => existsSync(getFixturePath(occurrence)));
  if (!existing) writeMissingFiles(directory, occurrences[0].files);
  const { file, fixture } = readFixture(getFixturePath(existing ?? occurrences[0]));
  const matching = occurrences.find(({ finding }) => stringifyJson(finding.case) === stringifyJson(fixture.case));
  const { finding } = matching ?? existing ?? occurrences[0];
  const times = occurrences.flatMap(({ finding: { seconds } }) => (seconds === undefined ? [] : [seconds]));
  const path = toDisplayPath(file);
  return {
    ...finding,
    accepted: fixture.accepted !== undefined,
    reason: fixture.accepted?.reason,
    isNew: times.length > 0,
    fixture: path,
    replay: finding.replay.replace(` ${quote(finding.fixture)}`, () => ` ${quote(path)}`),
    seconds: times.length > 0 ? Math.min(...times) : undefined,
  };
}

/** Shards store the same case under different file names, so cases are deduplicated by content. */
function mergeCorpora(bundles: readonly Bundle[], directory: string): void {
  const getEntryKey = ([path, text]: readonly [string, string]): string => `${dirname(path)}\n${text}`;
  const seenKeys = new Set(Object.entries(readCorpusFiles(directory, bundles[0].record)).map(getEntryKey));
  const entries = bundles.flatMap(({ corpus }) => Object.entries(corpus ?? {}));
  writeMissingFiles(
    directory,
    Object.fromEntries(
      entries.filter((entry) => !seenKeys.has(getEntryKey(entry)) && seenKeys.add(getEntryKey(entry))),
    ),
  );
}

function mergeSuiteRecords(shardRecords: readonly SuiteRecord[]): SuiteRecord {
  const stats = createSearchStats([]);
  for (const { cases, guided, ms, subjects, conflicts, boundaries, labels } of shardRecords)
    addCounts(stats, { cases, guided, ms, subjects, conflicts, boundaries, labels });
  limitLabelValues(stats);
  const { name, missed, axes } = shardRecords[0];
  const [{ corpus }] = shardRecords.toSorted((left, right) => right.corpus.features - left.corpus.features);
  return { name, ...stats, missed: missed.filter((key) => !Object.hasOwn(stats.boundaries, key)), axes, corpus };
}

export function mergeBundles(inputBundles: readonly Bundle[], directories: OutputDirectories): RunRecord {
  const bundles = validateAndSortBundles(inputBundles);
  const records = bundles.map(({ record }) => record);
  const findings = groupOccurrencesByBug(bundles)
    .map((occurrences) => mergeOccurrences(occurrences, directories.fixtures))
    .sort((left, right) => (left.id < right.id ? -1 : 1));
  if (directories.corpus !== undefined) mergeCorpora(bundles, directories.corpus);

  // A fixture that failed in any shard counts as failed.
  const seenIds = new Set(findings.map(({ id }) => id));
  const mergeNotes = (key: "fixed" | "passing" | "notRun"): FixtureNote[] =>
    records.flatMap((record) => record[key]).filter(({ id }) => !seenIds.has(id) && seenIds.add(id));
  const { format, version, seed, runs } = records[0];
  const allSuites = records.flatMap(({ suites }) => suites);
  const suites = records[0].suites.map(({ name }) =>
    mergeSuiteRecords(allSuites.filter((suite) => suite.name === name)),
  );
  const interruptedShards = bundles.filter(({ record }) => record.interrupted).map(({ shard }) => shard);
  const isCorpusDropped = bundles[0].corpus !== undefined && directories.corpus === undefined;
  return {
    ...{ format, version, seed, runs },
    startedAt: records.map(({ startedAt }) => startedAt).sort()[0],
    ...computeTotals(suites),
    seconds: Math.max(...records.map(({ seconds }) => seconds)),
    searchSeconds: Math.max(...records.map(({ searchSeconds }) => searchSeconds)),
    findings,
    fixed: mergeNotes("fixed"),
    passing: mergeNotes("passing"),
    notRun: mergeNotes("notRun"),
    suites,
    coverage: mergeCoverage(
      records.map(({ cases, coverage }) => coverage ?? { cases: 0, isComplete: cases === 0, files: [] }),
    ),
    notes: [
      ...new Set(records.flatMap(({ notes }) => notes)),
      ...interruptedShards.map(({ index, count }) => `Shard ${index}/${count} did not finish its search.`),
      ...(isCorpusDropped ? ["The shards' corpora were not merged. Pass --corpus to merge to keep them."] : []),
    ],
    interrupted: interruptedShards.length > 0,
  };
}
