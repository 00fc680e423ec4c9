/**
 * Decides whether two failures are the same bug. Search, triage, replay, merge and mutation testing all use this
 * module.
 */
import { type Condition, satisfiesCondition } from "../../core/condition.ts";
import type { Json } from "../../core/json.ts";
import {
  formatSignature,
  hasSameCause,
  includesSymptom,
  type Signature,
  type SourceChange,
  type Symptom,
} from "../../core/signature.ts";

/** The failures that one finding covers. A finding has several entries if triage has found several forms of its bug. */
export interface KnownBug {
  /** The id of the finding. */
  readonly id: string;
  /** Absent if only `recordedSignature` is known. */
  readonly signature?: Signature;
  /** The formatted signature of a fixture that predates structured signatures. */
  readonly recordedSignature?: string;
  /** A regular expression for further formatted signatures of the bug. */
  readonly signaturePattern?: string;
  readonly condition: Condition;
  /** True if a user edited `condition`. The bug then covers only the cases that satisfy it. */
  readonly isConditionEdited?: boolean;
  /** The minimal case. */
  readonly input?: Json;
  /**
   * True if the fixture is accepted. Accepted bugs are loaded before the search, so they are the same for every batch.
   */
  readonly isAccepted?: boolean;
}

/** A failing case with its evidence. */
export interface ClassifiedFailure {
  readonly input: Json;
  readonly signature: Signature;
}

/** The placeholder symptom of a signature that has no `differences`. */
const WHOLE_FAILURE: readonly Symptom[] = [{ path: "", direction: "" }];

export function listSymptoms(signature: Signature | undefined): readonly Symptom[] {
  return signature?.differences?.length ? signature.differences : WHOLE_FAILURE;
}

/** Returns true if `bug` accounts for `symptom`, which is one of the differences of `failure`. */
export function isDuplicate(bug: KnownBug, { input, signature }: ClassifiedFailure, symptom: Symptom): boolean {
  const hasSameEvidence =
    (bug.signature &&
      hasSameCause(bug.signature, signature) &&
      includesSymptom(listSymptoms(bug.signature), symptom)) ||
    (bug.recordedSignature !== undefined && bug.recordedSignature === formatSignature(signature)) ||
    (bug.signaturePattern !== undefined && new RegExp(bug.signaturePattern).test(formatSignature(signature)));
  return hasSameEvidence && satisfiesCondition(bug.condition, input);
}

/** Returns the symptoms of `failure` for which no bug accounts. A case can trigger several bugs at once. */
export function listUnexplainedSymptoms(bugs: readonly KnownBug[], failure: ClassifiedFailure): Symptom[] {
  return listSymptoms(failure.signature).filter((symptom) => !bugs.some((bug) => isDuplicate(bug, failure, symptom)));
}

/**
 * Returns a bug that explains a symptom of `failure`, provided that `bugs` together explain all of its symptoms. An
 * unaccepted bug is preferred.
 */
export function findExplainingBug(bugs: readonly KnownBug[], failure: ClassifiedFailure): KnownBug | undefined {
  let explainingBug: KnownBug | undefined;
  for (const symptom of listSymptoms(failure.signature)) {
    const bug = bugs.find((candidate) => isDuplicate(candidate, failure, symptom));
    if (!bug) return undefined;
    if (!explainingBug || explainingBug.isAccepted) explainingBug = bug;
  }
  return explainingBug;
}

/**
 * Returns the source changes of `bugs`. If `kind` is provided and no bug has that failure kind, returns an empty array.
 */
export function listChanges(bugs: readonly KnownBug[], kind?: string): SourceChange[] {
  const isRelevant = kind === undefined || bugs.some(({ signature }) => signature?.kind === kind);
  return isRelevant ? bugs.flatMap(({ signature }) => signature?.changes ?? []) : [];
}
