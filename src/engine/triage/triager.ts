/** Triages a failing case: shrinks it in one process, then confirms it in a new process with the full timeout. */
import type { Condition } from "../../core/condition.ts";
import { getValueAt, type Json } from "../../core/json.ts";
import { isStackOverflow } from "../../core/thrown-error.ts";
import type { Counterexample, SerializedFailure, Task, TaskResults, TimeoutStats, Worker } from "../workers/tasks.ts";
import type { KnownBug } from "./known-bugs.ts";

/** The time budget of one shrink. Nearly all finish much earlier, when no pass makes progress. */
export const SHRINK_BUDGET_MS = 30_000;
/** The timeout multiplier for shrinking a hang again, if the first shrink produced a case that is only slow. */
const RETRY_TIMEOUT_FACTOR = 8;

/** A failure that is ready to be saved. */
export interface ConfirmedFailure {
  readonly subject: string;
  readonly input: Json;
  readonly result: Omit<SerializedFailure, "verdict">;
  /** Absent if the signature alone identifies the bug, or if the case was not shrunk. */
  readonly condition?: Condition;
  readonly isFlaky?: boolean;
}

export interface TriageRequest {
  readonly suite: string;
  readonly counterexample: Counterexample;
  readonly timeoutStats: TimeoutStats;
  readonly knownBugs: readonly KnownBug[];
  /** The keys of the minimal cases of existing findings. A shrink stops when it reaches one. */
  readonly duplicateKeys: readonly string[];
  /** Returns true if a shrunk failure with `result` needs no finding. `key` identifies its case. */
  isExistingFailure(result: SerializedFailure, key: string): boolean;
  /** Returns a `Date.now` timestamp. Called before each shrink, because an interrupt moves the deadline earlier. */
  getDeadline(): number;
}

export interface TriageResult {
  readonly confirmedFailure?: ConfirmedFailure;
  /** Set if the failure is another form of a known bug. */
  readonly duplicate?: KnownBug;
  /** Other failures found during triage. */
  readonly otherFailures: readonly Counterexample[];
  /** True if the counterexample did not fail again, and is not reported. */
  readonly isDiscarded?: boolean;
}

function isStackOverflowResult(result: SerializedFailure | undefined): result is SerializedFailure {
  return result !== undefined && isStackOverflow(String(getValueAt(result.observed, ["refusal"])));
}

export class Triager {
  private worker: Worker | undefined;
  private confirmationWorker: Worker | undefined;
  private isClosed = false;
  private readonly createWorker: () => Worker;

  constructor(createWorker: () => Worker) {
    this.createWorker = createWorker;
  }

  runTask<TaskType extends Task>(task: TaskType): Promise<TaskResults[TaskType["type"]]> {
    this.worker ??= this.startWorker();
    return this.worker.runTask(task);
  }

  /** Replaces the shrinking worker, and runs `task` in the new one. */
  async runTaskInNewWorker<TaskType extends Task>(task: TaskType): Promise<TaskResults[TaskType["type"]]> {
    await this.worker?.close();
    this.worker = undefined;
    return this.runTask(task);
  }

  async triageFailure(request: TriageRequest): Promise<TriageResult> {
    const { suite, counterexample, timeoutStats, knownBugs, duplicateKeys } = request;
    const { subject } = counterexample;
    const otherFailures: Counterexample[] = [];
    for (const timeoutFactor of [timeoutStats.timeoutFactor, timeoutStats.timeoutFactor * RETRY_TIMEOUT_FACTOR]) {
      const shrunk = await this.runTask({
        type: "shrink",
        suite,
        counterexample,
        timeoutStats: { ...timeoutStats, timeoutFactor },
        endsAt: request.getDeadline(),
        knownBugs,
        duplicateKeys,
      });
      otherFailures.push(...shrunk.alsoFound);
      if (shrunk.status === "not reproduced") break;
      if (shrunk.status === "known" || request.isExistingFailure(shrunk.result, shrunk.key)) return { otherFailures };
      const { input, result, condition, duplicateId } = shrunk;
      if (duplicateId !== undefined) {
        return {
          otherFailures,
          duplicate: { id: duplicateId, signature: result.evidence, condition: condition ?? [], input },
        };
      }
      const confirmed = shrunk.isConfirmed ? result : await this.confirmFailure(suite, subject, input, result.kind);
      if (confirmed?.kind === result.kind) {
        const { signature, evidence } = result;
        return {
          otherFailures,
          confirmedFailure: { subject, input, result: { ...confirmed, signature, evidence }, condition },
        };
      }
      // Infinite recursion may exceed the time or memory limit before it overflows the stack. Both are the same bug.
      if (result.kind === "hang" && isStackOverflowResult(confirmed)) {
        const diagnosed = await this.confirmFailure(suite, subject, input, result.kind, true);
        if (isStackOverflowResult(diagnosed))
          return { otherFailures, confirmedFailure: { subject, input, result: diagnosed, condition } };
      }
    }
    const unshrunk = await this.confirmUnshrunkFailure(suite, counterexample);
    return { ...unshrunk, otherFailures: [...otherFailures, ...unshrunk.otherFailures] };
  }

  /** Executes `counterexample`, without shrinking it, in a new process. A failure that does not reproduce is flaky. */
  async confirmUnshrunkFailure(suite: string, counterexample: Counterexample): Promise<TriageResult> {
    const { subject, input, result, needsReproduction } = counterexample;
    const reproduced = await this.confirmFailure(suite, subject, input, result.kind);
    if (reproduced?.kind === result.kind) {
      const { signature, evidence } = result;
      return {
        otherFailures: [],
        confirmedFailure: { subject, input, result: { ...reproduced, signature, evidence } },
      };
    }
    if (reproduced) return { otherFailures: [{ ...counterexample, result: reproduced }] };
    if (needsReproduction || result.kind === "hang") return { otherFailures: [], isDiscarded: true };
    return { otherFailures: [], confirmedFailure: { subject, input, result, isFlaky: true } };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.worker?.close(), this.confirmationWorker?.close()]);
  }

  private startWorker(): Worker {
    if (this.isClosed) throw new Error("The triager is closed.");
    return this.createWorker();
  }

  /**
   * Executes `input` in a new process. The shrinking worker is reused, unless the failure may have corrupted it or
   * occurs only there.
   */
  private async confirmFailure(
    suite: string,
    subject: string,
    input: Json,
    kind: string,
    shouldDiagnose = false,
  ): Promise<SerializedFailure | undefined> {
    const confirmationWorker = this.startWorker();
    this.confirmationWorker = confirmationWorker;
    const [result] = await confirmationWorker.runTask({
      type: "evaluate",
      suite,
      subject,
      inputs: [input],
      shouldDiagnose,
    });
    const failure = result?.verdict === "fail" ? result : undefined;
    const shouldReplaceWorker = failure?.kind !== kind || kind === "hang" || kind === "crash";
    if (shouldReplaceWorker) [this.worker, this.confirmationWorker] = [confirmationWorker, this.worker];
    await this.confirmationWorker?.close();
    return failure;
  }
}
