/** The engine's worker, extended with the tasks of a mutation test. */
import { loadConfig } from "../../config/config.ts";
import { loadTarget, type Selection } from "../../config/targets.ts";
import { UsageError } from "../../core/errors.ts";
import { TestCase } from "../../engine/harness.ts";
import { InProcessWorker } from "../../engine/workers/in-process-worker.ts";
import type { Task } from "../../engine/workers/tasks.ts";
import { importUserFile } from "../../loader/module.ts";
import { ModuleScope } from "../../loader/scope.ts";
import type { Attempt } from "../../process/attempt.ts";
import { ENGINE_CODE_TIMEOUT_MS, type Heartbeat } from "../../process/heartbeat.ts";
import type {
  ListSourcesTask,
  MutationTask,
  ShrinkKillTask,
  SourceInfo,
  TestMutantsResult,
  TestMutantsTask,
} from "../tasks.ts";
import { isPassingResult, MutantRunner } from "./mutant-runner.ts";
import { resolveSubjectSource, type SubjectSource } from "./source.ts";
import { testMutants } from "./test-mutants.ts";

export class MutationWorker extends InProcessWorker {
  private readonly runners = new Map<string, MutantRunner>();
  private readonly selection: Selection;

  constructor(selection: Selection, heartbeat: Heartbeat) {
    super(async (suite) => loadTarget(suite, selection, await loadConfig(selection.config)), heartbeat);
    this.selection = selection;
  }

  protected override async dispatchTask(task: Task | MutationTask, attempt: Attempt): Promise<never> {
    switch (task.type) {
      case "list-sources":
        return (await this.listSources(task)) as never;
      case "test-mutants":
        return (await this.testMutants(task, attempt)) as never;
      case "shrink-kill":
        return (await (
          await import("./shrink-kill.ts")
        ).shrinkKill(await this.getRunner(task, attempt), task.kill)) as never;
      default:
        return (await super.dispatchTask(task, attempt)) as never;
    }
  }

  private async getSource({ suite, tree }: MutationTask): Promise<SubjectSource> {
    const { harness } = await this.getSuiteContext(suite);
    return resolveSubjectSource(harness.target, await loadConfig(this.selection.config), tree);
  }

  private async listSources(task: ListSourcesTask): Promise<SourceInfo> {
    const { subject, file, isInConfig } = await this.getSource(task);
    if (isInConfig && task.shouldListFiles)
      throw new UsageError(`Subject ${subject} is a function in the config. Specify the files to mutate.`);
    (await this.getSuiteContext(task.suite)).harness.heartbeat?.leaveCall(ENGINE_CODE_TIMEOUT_MS);
    // Even if the files are not needed, this loads the compiler while the coordinator runs the instrumenter.
    const scope = new ModuleScope();
    await importUserFile(file, scope);
    return { subject, files: [...scope.listProjectSources().keys()] };
  }

  private async getRunner(task: TestMutantsTask | ShrinkKillTask, attempt: Attempt): Promise<MutantRunner> {
    // Loads the reference, and starts the task on its executor.
    await super.dispatchTask({ type: "load", suite: task.suite, subjects: [] }, attempt);
    const { harness } = await this.getSuiteContext(task.suite);
    const runner = this.runners.get(task.suite) ?? new MutantRunner(harness, await this.getSource(task), task.program);
    this.runners.set(task.suite, runner);
    runner.attempt = attempt;
    return runner;
  }

  private async testMutants(task: TestMutantsTask, attempt: Attempt): Promise<TestMutantsResult> {
    const { cases } = task;
    const runner = await this.getRunner(task, attempt);
    const { harness, batchRunner } = await this.getSuiteContext(task.suite);
    if (!("seed" in cases)) {
      const validationError = cases.map(({ input }) => harness.suite.validateCase?.(input)).find(Boolean);
      if (validationError)
        throw new UsageError(
          `A fixture of ${task.suite} contains an invalid case: ${validationError.reason}. "quarrel replay" identifies the fixture.`,
        );
      return testMutants(
        runner,
        cases.map(({ input, origin }) => new TestCase(harness.suite, input, origin)),
        task,
      );
    }
    const subjects = harness.target.subjects.map(({ name }) => name);
    await super.dispatchTask({ type: "load", suite: task.suite, subjects }, attempt);
    let testCases: TestCase[] = [];
    const batchResult = await batchRunner.runBatch(cases, await harness.loadExecutors(subjects), attempt, (results) => {
      testCases = results.filter(isPassingResult).map(({ testCase }) => testCase);
    });
    return { ...(await testMutants(runner, testCases, task)), batchResult };
  }
}
