/**
 * The triage of one subject in one suite. Counterexamples are triaged strictly in batch order, each until a finding
 * explains it, so the findings do not depend on timing.
 */
import { formatSignature, LEAK_SIGNATURE } from "../../core/signature.ts";
import type { Baseline } from "../../fixtures/fixture.ts";
import { type Target, usesConditions } from "../target.ts";
import type { Counterexample, TimeoutStats } from "../workers/tasks.ts";
import { requestBaseline } from "./baseline-tasks.ts";
import { COUNTEREXAMPLES_PER_SIGNATURE } from "./failure-selector.ts";
import { findExplainingBug, type KnownBug } from "./known-bugs.ts";
import type { ConfirmedFailure, Triager } from "./triager.ts";

/**
 * The maximum findings per subject. A subject with more has case values in its signatures, or fails on nearly every
 * case.
 */
export const FINDINGS_PER_SUBJECT_MAX = 50;
/**
 * The maximum number of known bugs, including additional forms, so that triage terminates even if new forms keep
 * appearing.
 */
const KNOWN_BUGS_MAX = 300;
/**
 * The maximum triage attempts per failure. A case can trigger several bugs, so it is triaged again after each finding.
 */
const ATTEMPTS_PER_FAILURE = 8;
const FAILURES_PER_FILTER_TASK = 512;

/** A counterexample queued for triage. */
export interface PendingFailure {
  readonly suite: string;
  readonly counterexample: Counterexample;
  /** The elapsed search time at which the failure was found. */
  readonly seconds: number;
}

interface QueueEntry extends PendingFailure {
  /** The number of known bugs at the last check in which none explained the failure. */
  checkedBugCount: number;
  attemptCount: number;
}

export interface TriageCallbacks {
  getTimeoutStats(suite: string, subject: string): TimeoutStats;
  onFalseTimeout(suite: string, subject: string): void;
  /** Saves a finding, and returns its id. */
  onConfirmedFailure(target: Target, failure: ConfirmedFailure, seconds: number, baseline?: Baseline): string;
  /** Returns the `Date.now` timestamp by which a shrink that starts now must end. */
  getShrinkDeadline(): number;
}

export class SubjectTriage {
  readonly knownBugs: KnownBug[] = [];
  /** The ids of the findings to which queued failures were attributed. */
  readonly matchedIds = new Set<string>();
  entries: QueueEntry[] = [];
  findingCount = 0;
  /** True if failures were dropped at `FINDINGS_PER_SUBJECT_MAX`. */
  isAtLimit = false;
  isBusy = false;
  readonly target: Target;
  readonly subject: string;
  private readonly callbacks: TriageCallbacks;
  /** The numbers of queued counterexamples, and of those that did not reproduce, by signature. */
  private readonly queuedCounts = new Map<string, number>();
  private readonly discardCounts = new Map<string, number>();
  /** The signatures of failures that were found while shrinking another. */
  private readonly secondarySignatures = new Set<string>();
  /** The signatures of earlier shrinks, by the key of their minimal case. */
  private readonly signaturesByKey = new Map<string, string>();
  /**
   * The failures whose signature `reviewFailure` changed. A failure that was shrunk under the new signature takes
   * precedence.
   */
  private readonly deferredFailures = new Map<string, { failure: ConfirmedFailure; seconds: number }>();
  private readonly baselineViolations: Counterexample[] = [];
  private baseline: Promise<Baseline | undefined> | undefined;

  constructor(target: Target, subject: string, callbacks: TriageCallbacks) {
    this.target = target;
    this.subject = subject;
    this.callbacks = callbacks;
  }

  private get suite(): string {
    return this.target.suite.name;
  }

  /** True if triage has reached its limit. That requires at least one finding, so the limit cannot make a run pass. */
  private get isFull(): boolean {
    return this.findingCount >= (this.knownBugs.length < KNOWN_BUGS_MAX ? FINDINGS_PER_SUBJECT_MAX : 1);
  }

  /** True if `finishTriage` has work to do. */
  get hasDeferredWork(): boolean {
    return this.deferredFailures.size > 0 || this.baselineViolations.length > 0;
  }

  /** Returns true if the signature of `counterexample` is new to this run. */
  enqueueFailure(counterexample: Counterexample, seconds: number): boolean {
    const { signature } = counterexample.result;
    const queuedCount = this.queuedCounts.get(signature) ?? 0;
    if (!usesConditions(this.target.suite) && queuedCount >= COUNTEREXAMPLES_PER_SIGNATURE) return false;
    this.queuedCounts.set(signature, queuedCount + 1);
    if (this.isFull) this.isAtLimit = true;
    else this.entries.push(this.createEntry(counterexample, seconds));
    return queuedCount === 0;
  }

  /**
   * Queues `violations`, the failures that differ from the baselines. They are reported even if an accepted finding
   * covers them.
   */
  enqueueBaselineViolations(violations: readonly Counterexample[]): void {
    this.baselineViolations.push(...violations);
    for (const violation of violations) this.enqueueFailure(violation, 0);
  }

  /** Removes explained failures from the head of the queue, or triages the first unexplained one. */
  async triageNextFailure(triager: Triager): Promise<void> {
    const [entry] = this.entries;
    if (entry.checkedBugCount < this.knownBugs.length) return this.removeExplainedEntries(triager);
    if (this.isFull) {
      this.isAtLimit = true;
      this.entries = [];
      return;
    }
    const { suite, subject, callbacks, target } = this;
    const { counterexample, seconds } = entry;
    const { signature, kind } = counterexample.result;
    const isSettledSignature = (other: string): boolean =>
      this.findBugBySignature(other) !== undefined || (other !== signature && this.deferredFailures.has(other));
    const { confirmedFailure, duplicate, otherFailures, isDiscarded } = await triager.triageFailure({
      suite,
      counterexample,
      timeoutStats: callbacks.getTimeoutStats(suite, subject),
      knownBugs: this.knownBugs,
      duplicateKeys: [...this.signaturesByKey].flatMap(([key, other]) => (isSettledSignature(other) ? key : [])),
      isExistingFailure: (result, key) => {
        if (!usesConditions(target.suite)) this.signaturesByKey.set(key, result.signature);
        const existing = this.findBugBySignature(result.signature);
        if (existing) this.matchedIds.add(existing.id);
        return isSettledSignature(result.signature);
      },
      getDeadline: callbacks.getShrinkDeadline,
    });

    if (duplicate) this.knownBugs.push(duplicate);
    if (confirmedFailure && target.suite.reviewFailure && confirmedFailure.result.signature !== signature) {
      this.deferredFailures.set(confirmedFailure.result.signature, { failure: confirmedFailure, seconds });
    } else if (confirmedFailure) {
      // A leak gets no baseline, because executing the sample would exhaust the memory again.
      const isLeak = confirmedFailure.result.evidence.cause === LEAK_SIGNATURE.cause;
      this.addFinding(confirmedFailure, seconds, isLeak ? undefined : await this.getBaseline(triager));
    }
    const hasLearned = usesConditions(target.suite) && (duplicate ?? confirmedFailure) !== undefined;
    const retries = hasLearned && ++entry.attemptCount < ATTEMPTS_PER_FAILURE ? [entry] : [];
    const secondaryEntries = otherFailures
      .filter(
        ({ result }) =>
          result.signature !== signature &&
          !this.secondarySignatures.has(result.signature) &&
          this.secondarySignatures.add(result.signature),
      )
      .map((other) => this.createEntry(other, seconds));
    this.entries.splice(0, 1, ...retries, ...secondaryEntries);
    if (isDiscarded && kind === "hang") callbacks.onFalseTimeout(suite, subject);
    if (isDiscarded) this.discardSimilarEntries(signature);
  }

  /** Saves the deferred failures, and any baseline violation that no new finding explains. */
  async finishTriage(triager: Triager): Promise<void> {
    for (const [signature, { failure, seconds }] of this.deferredFailures) {
      this.addFinding(failure, seconds, await this.getBaseline(triager));
      this.deferredFailures.delete(signature);
    }
    const violations = this.baselineViolations.splice(0);
    const acceptedIds = new Set(this.knownBugs.flatMap(({ id, isAccepted }) => (isAccepted ? id : [])));
    const explained = await this.filterFailures(
      triager,
      violations,
      this.knownBugs.filter(({ id }) => !acceptedIds.has(id)),
    );
    for (const violation of violations
      .filter((_, index) => !explained[index])
      .slice(0, COUNTEREXAMPLES_PER_SIGNATURE)) {
      const { confirmedFailure } = await triager.confirmUnshrunkFailure(this.suite, violation);
      if (!confirmedFailure) continue;
      // The case is not shrunk, because it would shrink to the case of the accepted finding.
      const { input, result } = confirmedFailure;
      const explanation = `The result differs from the baseline of the accepted findings. ${result.explanation}`;
      const failure = {
        ...confirmedFailure,
        result: { ...result, explanation },
        condition: [{ path: "", oneOf: [input] }],
      };
      this.addFinding(failure, 0, await this.getBaseline(triager));
      return;
    }
  }

  /** Saves the untriaged failures of an interrupted run: one per signature, among those that need no confirmation. */
  saveRemainingFailures(): void {
    for (const { failure, seconds } of this.deferredFailures.values()) this.addFinding(failure, seconds);
    const savedCauses = new Set<string>();
    for (const { counterexample, seconds } of this.entries.splice(0)) {
      const { input, result, needsReproduction } = counterexample;
      const cause = formatSignature({ ...result.evidence, differences: [] });
      const isExplained = findExplainingBug(this.knownBugs, { input, signature: result.evidence });
      if (needsReproduction || result.kind === "hang" || isExplained || savedCauses.has(cause)) continue;
      savedCauses.add(cause);
      this.addFinding(counterexample, seconds);
    }
  }

  private createEntry(counterexample: Counterexample, seconds: number): QueueEntry {
    return { suite: this.suite, counterexample, seconds, checkedBugCount: 0, attemptCount: 0 };
  }

  /** Returns the bug that has `signature`, in a suite whose signatures alone identify bugs. */
  private findBugBySignature(signature: string): KnownBug | undefined {
    const isMatchingBug = (bug: KnownBug): boolean =>
      bug.condition.length === 0 &&
      (bug.recordedSignature === signature || (!!bug.signature && formatSignature(bug.signature) === signature));
    return usesConditions(this.target.suite) ? undefined : this.knownBugs.find(isMatchingBug);
  }

  private addFinding(failure: ConfirmedFailure, seconds: number, baseline?: Baseline): void {
    const { input, result, condition } = failure;
    const isExplained =
      !usesConditions(this.target.suite) && findExplainingBug(this.knownBugs, { input, signature: result.evidence });
    if (!condition && isExplained) return;
    const id = this.callbacks.onConfirmedFailure(this.target, failure, seconds, baseline);
    this.knownBugs.push({ id, signature: result.evidence, condition: condition ?? [], input });
    this.matchedIds.add(id);
    this.findingCount++;
  }

  private getBaseline(triager: Triager): Promise<Baseline | undefined> {
    if (this.target.hasTemporaryFixtures) return Promise.resolve(undefined);
    this.baseline ??= requestBaseline(triager, { suite: this.suite, subject: this.subject });
    return this.baseline;
  }

  /** Returns, for each of `counterexamples`, the id of a finding that explains it. */
  private async filterFailures(
    triager: Triager,
    counterexamples: readonly Counterexample[],
    knownBugs: readonly KnownBug[],
  ): Promise<(string | undefined)[]> {
    const failures = counterexamples.map(({ input, result }) => ({ input, signature: result.evidence }));
    // The subject is called only if a known bug is attributed to source changes.
    return failures.length > 0 && knownBugs.some(({ signature }) => signature?.changes)
      ? triager.runTask({ type: "filter", suite: this.suite, subject: this.subject, failures, knownBugs })
      : failures.map((failure) => findExplainingBug(knownBugs, failure)?.id);
  }

  private async removeExplainedEntries(triager: Triager): Promise<void> {
    const entries = this.entries.slice(0, FAILURES_PER_FILTER_TASK);
    const explained = await this.filterFailures(
      triager,
      entries.map(({ counterexample }) => counterexample),
      this.knownBugs,
    );
    for (const id of explained) if (id !== undefined) this.matchedIds.add(id);
    for (const entry of entries) entry.checkedBugCount = this.knownBugs.length;
    this.entries.splice(0, entries.length, ...entries.filter((_, index) => !explained[index]));
  }

  /**
   * Discards the queued failures with `signature`, which repeatedly failed to reproduce. Each confirmation starts a
   * process.
   */
  private discardSimilarEntries(signature: string): void {
    const discardCount = (this.discardCounts.get(signature) ?? 0) + 1;
    this.discardCounts.set(signature, discardCount);
    if (discardCount < COUNTEREXAMPLES_PER_SIGNATURE) return;
    this.entries = this.entries.filter(
      ({ counterexample: { result, needsReproduction } }) =>
        result.signature !== signature || !(needsReproduction || result.kind === "hang"),
    );
  }
}
