/** Shares triage workers among the subjects that have failures waiting. */
import type { Target } from "../target.ts";
import type { Worker } from "../workers/tasks.ts";
import { type PendingFailure, SubjectTriage, type TriageCallbacks } from "./subject-triage.ts";
import { SHRINK_BUDGET_MS, Triager } from "./triager.ts";

/** With more failures waiting than this, the search waits for triage. No failure is dropped. */
const BACKLOG_MAX = 4000;

export interface TriageQueueOptions extends Omit<TriageCallbacks, "getShrinkDeadline"> {
  createWorker(): Worker;
  onError(error: unknown): void;
}

export class TriageQueue {
  private readonly subjects = new Map<string, SubjectTriage>();
  private readonly triagers: Triager[] = [];
  private readonly idleTriagers: Triager[] = [];
  /** The maximum number of concurrent triagers. It is 1 during the search, and increases afterwards. */
  private triagersMax = 1;
  private shrinkDeadline = Infinity;
  private isDraining = false;
  private isClosed = false;
  private progress = Promise.withResolvers<void>();
  private readonly options: TriageQueueOptions;

  constructor(options: TriageQueueOptions) {
    this.options = options;
  }

  /** The failures that are waiting or being triaged. */
  get pendingFailures(): PendingFailure[] {
    return [...this.subjects.values()].flatMap(({ entries }) =>
      entries.map(({ suite, counterexample, seconds }) => ({ suite, counterexample, seconds })),
    );
  }

  get pendingCount(): number {
    return this.subjects.values().reduce((sum, { entries }) => sum + entries.length, 0);
  }

  /** The subjects that reached the limit on findings, as `suite subject`. */
  get subjectsAtLimit(): string[] {
    return [...this.subjects].flatMap(([key, { isAtLimit }]) => (isAtLimit ? key : []));
  }

  getSubjectTriage(target: Target, subject: string): SubjectTriage {
    const getShrinkDeadline = (): number => Math.min(this.shrinkDeadline, Date.now() + SHRINK_BUDGET_MS);
    return this.subjects.getOrInsertComputed(
      `${target.suite.name} ${subject}`,
      () => new SubjectTriage(target, subject, { ...this.options, getShrinkDeadline }),
    );
  }

  /** Starts triage for the subjects that have failures waiting. Call it after queueing failures. */
  dispatchWork(): void {
    const hasWork = (triage: SubjectTriage): boolean =>
      triage.entries.length > 0 || (this.isDraining && triage.hasDeferredWork);
    const ready = [...this.subjects.values()].filter((triage) => !triage.isBusy && hasWork(triage));
    // Subjects with fewer findings are triaged first, so that a subject with many does not delay the others.
    for (const triage of ready.sort((left, right) => left.findingCount - right.findingCount)) {
      if (this.isClosed || (this.idleTriagers.length === 0 && this.triagers.length >= this.triagersMax)) break;
      this.runStep(triage).catch((error) => this.isClosed || this.options.onError(error));
    }
  }

  /** Resolves when the backlog is small enough for the search to continue, or at the `Date.now` timestamp `endsAt`. */
  async waitForCapacity(endsAt = Infinity): Promise<void> {
    while (this.pendingCount > BACKLOG_MAX && !this.isClosed && Date.now() < endsAt) await this.progress.promise;
  }

  /** Resolves when every failure has been triaged, with up to `triagerCount` triagers. */
  async drainQueue(triagerCount: number): Promise<void> {
    this.triagersMax = triagerCount;
    this.isDraining = true;
    this.dispatchWork();
    while (this.subjects.values().some(({ isBusy }) => isBusy) && !this.isClosed) await this.progress.promise;
  }

  /** Sets the deadline of all later shrinks to `endsAt`, a `Date.now` timestamp. */
  setShrinkDeadline(endsAt: number): void {
    this.shrinkDeadline = endsAt;
  }

  saveRemainingFailures(): void {
    for (const triage of this.subjects.values()) triage.saveRemainingFailures();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.progress.resolve();
    await Promise.all(this.triagers.map((triager) => triager.close()));
  }

  private async runStep(triage: SubjectTriage): Promise<void> {
    const triager = this.idleTriagers.pop() ?? new Triager(this.options.createWorker);
    if (!this.triagers.includes(triager)) this.triagers.push(triager);
    triage.isBusy = true;
    await (triage.entries.length > 0 ? triage.triageNextFailure(triager) : triage.finishTriage(triager));
    triage.isBusy = false;
    this.idleTriagers.push(triager);
    this.dispatchWork();
    this.progress.resolve();
    this.progress = Promise.withResolvers();
  }
}
