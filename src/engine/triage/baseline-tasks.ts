/**
 * Runs the baseline tasks. A call that is interrupted at its timeout can leave a library's state inconsistent, which
 * changes later results, so a task whose worker had such a call is repeated in a new worker.
 */
import type { Baseline } from "../../fixtures/fixture.ts";
import type { BaselineCheck, SubjectScope, Worker } from "../workers/tasks.ts";

export interface BaselineTaskRunner {
  readonly runTask: Worker["runTask"];
  readonly runTaskInNewWorker: Worker["runTask"];
}

export async function requestBaseline(runner: BaselineTaskRunner, scope: SubjectScope): Promise<Baseline> {
  const task = { type: "record-baseline", ...scope } as const;
  const { baseline, wasInterrupted } = await runner.runTask(task);
  return wasInterrupted ? (await runner.runTaskInNewWorker({ ...task, firstAttempt: baseline })).baseline : baseline;
}

export async function requestBaselineCheck(
  runner: BaselineTaskRunner,
  scope: SubjectScope,
  baselines: readonly Baseline[],
): Promise<BaselineCheck> {
  const task = { type: "check-baselines", ...scope, baselines } as const;
  const check = await runner.runTask(task);
  return check.wasInterrupted && check.violations.length > 0 ? runner.runTaskInNewWorker(task) : check;
}
