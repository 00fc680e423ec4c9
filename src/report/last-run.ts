/** Compares a run with the previous run, whose reports it replaces. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { FixtureNote, LastRun, RunRecord } from "../engine/record.ts";
import { readRecord } from "./read.ts";
import { formatCount } from "./text.ts";
import { RECORD_FILE } from "./write.ts";

/**
 * Returns undefined for a shard's record, which is not a complete run, and for an unreadable record, which is about to
 * be replaced.
 */
export function readLastRecord(directory: string): RunRecord | undefined {
  const file = join(directory, RECORD_FILE);
  try {
    const record = existsSync(file) ? readRecord(file) : undefined;
    return record?.shard ? undefined : record;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

export function toLastRun({ startedAt, findings }: RunRecord): LastRun {
  return { startedAt, findings: findings.map(({ id }) => id) };
}

/**
 * Compares `record` with `lastRecord`. A finding is marked as fixed only if its fixture passes, because a search may
 * miss it.
 */
export function compareWithLastRun(record: RunRecord, lastRecord: RunRecord | undefined): RunRecord {
  if (!lastRecord) return record;
  // When the same shards are merged twice, the first merge is not the previous run.
  if (lastRecord.startedAt === record.startedAt) {
    const failedIds = new Set(lastRecord.fixed.map(({ id }) => id));
    return { ...markFixedFindings(record, failedIds), lastRun: lastRecord.lastRun };
  }
  const failedIds = new Set(lastRecord.findings.filter(({ flaky }) => !flaky).map(({ id }) => id));
  const seenIds = new Set([record.findings, record.fixed, record.passing, record.notRun].flat().map(({ id }) => id));
  const wasSubjectRun = ({ suite, subject }: FixtureNote): boolean =>
    record.suites.some(({ name, subjects }) => name === suite && Object.hasOwn(subjects, subject));
  const missingFindings = lastRecord.findings.filter((finding) => wasSubjectRun(finding) && !seenIds.has(finding.id));
  const note = `Not reproduced, and no fixture exists to verify a fix: ${formatCount(missingFindings.length, "finding")} of the last run.`;
  const notes = missingFindings.length > 0 ? [...record.notes, note] : record.notes;
  return { ...markFixedFindings(record, failedIds), notes, lastRun: toLastRun(lastRecord) };
}

function markFixedFindings(record: RunRecord, failedIds: ReadonlySet<string>): RunRecord {
  return {
    ...record,
    fixed: [...record.fixed, ...record.passing.filter(({ id }) => failedIds.has(id))],
    passing: record.passing.filter(({ id }) => !failedIds.has(id)),
  };
}
