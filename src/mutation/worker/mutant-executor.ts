/** Calls instrumented code through the engine's executor, with a set of active mutants and a step limit for each call. */
import type { Execution } from "../../core/verdict.ts";
import {
  type Call,
  DEFAULT_EXECUTION_OPTIONS,
  type ExecutionOptions,
  SubjectExecutor,
} from "../../executors/subject-executor.ts";
import type { Heartbeat } from "../../process/heartbeat.ts";
import { type CallUsage, mutantRuntime } from "./mutant-runtime.ts";

const STEP_LIMIT_CAUSE = "steps";

export interface MutantCall extends Call {
  readonly mutants: readonly number[];
  readonly maxSteps: number;
}

export interface MutantExecution extends CallUsage {
  readonly execution: Execution;
}

export interface MutantExecutionOptions extends Pick<ExecutionOptions, "attempt" | "timeout"> {
  /** The multiplier for the adaptive timeout. */
  readonly timeoutFactor?: number;
}

type RunFunction = (request: never) => unknown;

/** Returns true if `execution` involved a timeout or a process restart. Exceeding the step limit is inexpensive. */
export function isExpensiveExecution(execution: Execution): boolean {
  if (execution.status === "timeout") return execution.error.cause !== STEP_LIMIT_CAUSE;
  return execution.status === "crash" && execution.error.cause !== "process.exit";
}

export class MutantExecutor {
  private readonly executor: SubjectExecutor;
  private runCall: (index: number, request: unknown) => unknown = () => undefined;

  constructor(name: string, timeoutMs: number | undefined, heartbeat: Heartbeat | undefined) {
    const runRequest = ([index, request]: [number, unknown]): unknown => this.runCall(index, request);
    this.executor = new SubjectExecutor(name, { run: runRequest }, timeoutMs, heartbeat);
  }

  /** Executes at least one of `calls`, and stops soon after the first that hangs or crashes. */
  async executeCalls(
    run: RunFunction,
    calls: readonly MutantCall[],
    { attempt, timeout, timeoutFactor = 1 }: MutantExecutionOptions,
  ): Promise<MutantExecution[]> {
    const { executor } = this;
    const usages: CallUsage[] = [];
    let hasExceededSteps = false;
    this.runCall = (index, request) => {
      hasExceededSteps ||= index > 0 && mutantRuntime.remainingSteps < 0;
      usages[index] = mutantRuntime.beginCall(calls[index].mutants, index, calls[index].maxSteps);
      return run(request as never);
    };
    // Check every batch for errors in timers and for modified prototypes, because a mutant may run in only one batch.
    executor.startTask(true);
    executor.adaptiveTimeout.timeoutFactor = timeoutFactor;
    const executions = await executor.executeBatch(
      // `input` includes `mutants`, because the engine identifies the call that crashed a process by its `input`.
      calls.map(({ input, request, region, mutants }, index) => ({
        input: [mutants, input],
        request: [index, request],
        region,
      })),
      {
        ...DEFAULT_EXECUTION_OPTIONS,
        attempt,
        timeout,
        crashesMax: 1,
        get stopMs() {
          return hasExceededSteps || executor.executionFailureCount > 0 ? 0 : Infinity;
        },
      },
    );
    mutantRuntime.endCall();
    return executions
      .filter((execution) => execution !== undefined)
      .map((execution, index): MutantExecution => {
        const usage = usages[index] ?? { stepCount: 0, hitMutants: [] };
        if (usage.stepCount <= calls[index].maxSteps) return { ...usage, execution };
        // The subject may have caught the step limit error, so its result is ignored.
        const error = { cause: STEP_LIMIT_CAUSE, message: `no output within ${calls[index].maxSteps} steps` };
        return { ...usage, execution: { status: "timeout", error } };
      });
  }
}
