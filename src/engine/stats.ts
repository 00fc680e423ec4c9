/** Search statistics. They consist only of nested counts, so batches, shards and resumed runs merge in the same way. */
import { isObject, setOwnProperty } from "../core/json.ts";
import type { VerdictKind } from "../core/verdict.ts";

export type Counts = Record<string, number>;
export type VerdictCounts = Record<VerdictKind, number>;

export interface SubjectStats {
  verdicts: VerdictCounts;
  /** Counts of the verdicts that have a reason, keyed like `excused: reason`. */
  reasons: Counts;
  /**
   * The time spent on the subject, including evaluation and diagnosis, and the number of cases offered in that time.
   */
  ms: number;
  offered: number;
  /** The total duration of the completed calls. */
  answerMs: number;
  /** The number of timeouts. Throttling avoids the regions with timeouts and crashes. */
  stalls: number;
  steered: number;
  callsByRegion: Counts;
  setbacksByRegion: Counts;
  /** Counts of sampled outputs by `x,y`, each a base-10 logarithm rounded to a multiple of 0.5. */
  plot: Counts;
  /** For an HTTP API: the counts of responses, by operation and then by status. */
  operations?: Record<string, Counts>;
  /** The reasons that the subject itself gave for an inconclusive run. Only the presence of a key is significant. */
  inconclusiveReasons?: Counts;
}

export interface ConflictStats {
  firstRight: number;
  secondRight: number;
  /**
   * The number of conflicts in which neither output is wrong, because the case is ill-conditioned or its tolerance is
   * too tight.
   */
  bothSound: number;
  bothWrong: number;
}

export interface SearchStats {
  cases: number;
  /** The number of cases derived from the corpus. */
  guided: number;
  /** The total duration of all batches. */
  ms: number;
  subjects: Record<string, SubjectStats>;
  /** Keyed by the first subject, then by the second. */
  conflicts: Record<string, Record<string, ConflictStats>>;
  /** The covered boundaries, keyed as `valid rule` or `invalid rule`. Only the presence of a key is significant. */
  boundaries: Counts;
  /** For each of the suite's labels, the number of executed cases by value. */
  labels?: Record<string, Counts>;
}

export function createVerdictCounts(): VerdictCounts {
  return { pass: 0, excused: 0, undecided: 0, fail: 0 };
}

export function createSubjectStats(): SubjectStats {
  const counts = { ms: 0, offered: 0, answerMs: 0, stalls: 0, steered: 0 };
  return { verdicts: createVerdictCounts(), reasons: {}, ...counts, callsByRegion: {}, setbacksByRegion: {}, plot: {} };
}

export function createSearchStats(subjects: readonly string[]): SearchStats {
  const bySubject = Object.fromEntries(subjects.map((name) => [name, createSubjectStats()]));
  return { cases: 0, guided: 0, ms: 0, subjects: bySubject, conflicts: {}, boundaries: {} };
}

export function getBoundaryKey(rule: string, valid: boolean): string {
  return `${valid ? "valid" : "invalid"} ${rule}`;
}

export function incrementCount(counts: Counts, key: string, amount = 1): void {
  setOwnProperty(counts, key, (Object.hasOwn(counts, key) ? counts[key] : 0) + amount);
}

export function sumCounts(counts: Readonly<Counts>): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

/**
 * Adds the nested counts of `addend` to `total`, in place. Other values, which a parsed record may contain, are
 * ignored.
 */
export function addCounts<Nested extends object>(total: Nested, addend: Nested): Nested {
  const target = total as Record<string, unknown>;
  for (const [key, value] of Object.entries(addend)) {
    if (typeof value === "number") incrementCount(target as Counts, key, value);
    else if (isObject(value))
      setOwnProperty(target, key, addCounts(Object.hasOwn(target, key) ? (target[key] as object) : {}, value));
  }
  return total;
}
