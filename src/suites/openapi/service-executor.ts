/** Executes request sequences on a service. */
import type { ApiGenerator } from "../../../generators/openapi/generator.ts";
import type { RequestSequence } from "../../../generators/openapi/sequence.ts";
import type { ComparisonRules } from "../../../oracles/differential/compare.ts";
import { ResponseComparator } from "../../../oracles/openapi/comparison.ts";
import { checkLifecycle } from "../../../oracles/openapi/lifecycle.ts";
import type { Transcript } from "../../../oracles/openapi/transcript.ts";
import { UsageError } from "../../core/errors.ts";
import type { ExternalSubject, TimeoutPolicy } from "../../core/subject.ts";
import type { Execution } from "../../core/verdict.ts";
import type { ServiceClient } from "../../executors/service-client.ts";
import { ServiceLease } from "../../executors/service-lease.ts";
import { DifferenceFilter } from "./difference-filter.ts";
import { SequenceOutput } from "./output.ts";
import { type SequenceRun, SequenceRunner } from "./sequence-runner.ts";

/**
 * The number of concurrent sequences without a reference. With a reference they are sequential, so that both services
 * receive requests in the same order.
 */
const CONCURRENCY = 16;
/** The time allowed for a write to become visible on an eventually consistent service. */
const CONSISTENCY_PAUSE_MS = 1000;
const OVERLOAD_STATUSES = new Set([502, 503, 504]);

export interface ServiceExecutorOptions {
  readonly generator: ApiGenerator;
  readonly subject: ServiceClient;
  readonly reference?: ServiceClient;
  readonly rules: ComparisonRules;
  readonly isRateLimited: boolean;
  formatCase(sequence: RequestSequence): string;
}

function listLifecycleKeys({ steps }: SequenceRun): string[] {
  return steps.flatMap((step) => checkLifecycle(step, steps)).map(({ kind, step }) => `${kind} ${step.operation.name}`);
}

export class ServiceExecutor implements ExternalSubject<RequestSequence> {
  private readonly clients: readonly ServiceClient[];
  private readonly runner: SequenceRunner;
  private readonly filter: DifferenceFilter | undefined;
  private readonly lease: ServiceLease;
  /** Maps each lifecycle failure to true if it persists after `CONSISTENCY_PAUSE_MS`. */
  private readonly lifecycleOutcomes = new Map<string, boolean>();
  private connection: Promise<unknown> | undefined;
  private isClosed = false;
  private readonly options: ServiceExecutorOptions;

  constructor(options: ServiceExecutorOptions) {
    const { generator, subject, reference, rules } = options;
    this.options = options;
    this.clients = reference ? [subject, reference] : [subject];
    this.runner = new SequenceRunner(generator, this.clients);
    this.filter =
      reference &&
      new DifferenceFilter(
        new ResponseComparator(rules),
        generator,
        [reference.base, subject.base],
        this.runner.cleaner,
      );
    this.lease = new ServiceLease((reference ?? subject).endpoint.url.origin);
  }

  async executeBatch(requests: readonly unknown[], timeoutPolicy: TimeoutPolicy): Promise<(Execution | undefined)[]> {
    const sequences = requests as readonly RequestSequence[];
    const executions = new Array<Execution | undefined>(sequences.length).fill(undefined);
    const shouldStop = (): boolean => this.isClosed || timeoutPolicy.shouldStop();
    const concurrency = Math.min(sequences.length, this.filter || this.options.isRateLimited ? 1 : CONCURRENCY);
    const finishRun = async (index: number, run: SequenceRun, startMs: number): Promise<void> => {
      const execution = await this.toExecution(sequences[index], run);
      executions[index] = execution;
      if (execution.status === "timeout") timeoutPolicy.onTimeout(index);
      else timeoutPolicy.onCompleted(index, (performance.now() - startMs) / concurrency, execution);
    };
    this.connection ??= this.checkConnections();
    await this.connection;
    let nextIndex = 0;
    try {
      while (nextIndex < sequences.length && !shouldStop() && (await this.lease.acquireLease(shouldStop))) {
        const suspects: [index: number, run: SequenceRun][] = [];
        const runSequences = async (): Promise<void> => {
          do {
            const [index, startMs] = [nextIndex++, performance.now()];
            const run = await this.runner.runSequence(sequences[index]);
            if (this.isConcurrencySensitiveRun(run)) suspects.push([index, run]);
            else await finishRun(index, run, startMs);
          } while (nextIndex < sequences.length && suspects.length === 0 && !this.lease.isExpired && !shouldStop());
        };
        const workerCount = Math.min(concurrency, sequences.length - nextIndex);
        await Promise.all(Array.from({ length: workerCount }, runSequences));
        for (const [index, run] of suspects)
          await finishRun(index, await this.confirmRun(sequences[index], run, workerCount === 1), performance.now());
      }
    } finally {
      if (!this.isClosed) this.lease.releaseLeaseWhenIdle();
    }
    return executions;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.isClosed = true;
    for (const resource of [...this.clients, this.lease]) resource[Symbol.dispose]();
  }

  private checkConnections(): Promise<unknown> {
    return Promise.all(this.clients.map((client) => client.checkConnection()));
  }

  /** Returns true if concurrent sequences, or the load that they cause, may explain the failure of `run`. */
  private isConcurrencySensitiveRun(run: SequenceRun): boolean {
    if (run.interruption) return true;
    if (this.filter) return false;
    return (
      run.steps.some(({ subject }) => OVERLOAD_STATUSES.has(subject.response.status)) ||
      (run.steps.length > 1 && listLifecycleKeys(run).length > 0)
    );
  }

  /** Returns the result of running `sequence` in isolation. If `wasIsolated` is true, `run` already is that result. */
  private async confirmRun(sequence: RequestSequence, run: SequenceRun, wasIsolated: boolean): Promise<SequenceRun> {
    if (this.isClosed) return run;
    const { interruption } = run;
    if (interruption) {
      await this.checkConnections().catch((error: Error) => {
        // A service that a case has crashed cannot be queried again, so this error is the only record of that case.
        throw new UsageError(
          `${error.message}\nBefore that it ${interruption.failure.error.message} during:\n${this.options.formatCase(sequence)}`,
        );
      });
    }
    const isolated = wasIsolated ? run : await this.runner.runSequence(sequence);
    const unknownKeys = this.filter
      ? []
      : listLifecycleKeys(isolated).filter((key) => !this.lifecycleOutcomes.has(key));
    if (unknownKeys.length === 0) return isolated;
    const lastingKeys = listLifecycleKeys(
      await this.runner.runSequence(this.trimSequence(sequence, isolated), CONSISTENCY_PAUSE_MS),
    );
    for (const key of unknownKeys) this.lifecycleOutcomes.set(key, lastingKeys.includes(key));
    return isolated;
  }

  /** Removes the calls after the last lifecycle failure, because each might add a pause. */
  private trimSequence({ calls }: RequestSequence, { steps }: SequenceRun): RequestSequence {
    return {
      calls: calls.slice(0, (steps.findLast((step) => checkLifecycle(step, steps).length > 0)?.index ?? 0) + 1),
    };
  }

  private async toExecution(sequence: RequestSequence, run: SequenceRun): Promise<Execution> {
    const { steps, interruption } = run;
    if (interruption?.isSubjectOnly) {
      const { status, error } = interruption.failure;
      const { name } = interruption.operation;
      return { status, error: { cause: `${name} ${error.cause}`.trim(), message: `${name} ${error.message}` } };
    }
    const transcript: Transcript = this.filter
      ? await this.filter.compareSteps(steps, async () => (await this.runner.runSequence(sequence)).steps)
      : {
          steps,
          isEventuallyConsistent:
            steps.length > 1 && listLifecycleKeys(run).some((key) => !this.lifecycleOutcomes.get(key)),
        };
    const isLimited = steps.some(({ subject }) => subject.response.status === 429);
    const undecidedReason = interruption
      ? "the reference sent no response"
      : isLimited
        ? "the service's rate limit declined a request"
        : transcript.undecidedReason;
    return {
      status: "returned",
      output: new SequenceOutput(
        { ...transcript, undecidedReason },
        this.options.generator.model.document,
        this.clients,
      ),
    };
  }
}
