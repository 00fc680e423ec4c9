/** Runs the engine in this process on a function with a planted bug. */
import { runFuzz } from "../../src/engine/run.ts";
import { InProcessWorker } from "../../src/engine/workers/in-process-worker.ts";
import { Heartbeat } from "../../src/process/heartbeat.ts";
import { createProject } from "./cli.ts";

/** The minimum number of failures that is needed to show that one bug does not produce two findings. */
const FAILURE_COUNT_MIN = 8;

/** Returns `suite` with cached cases and expected results, so that the runs of one test file compute each once. */
export function memoizeSuite(suite) {
  const { generator, oracle } = suite;
  const batches = new Map();
  const expectedResults = new WeakMap();
  function createBatch(request) {
    const batch = batches.getOrInsertComputed(JSON.stringify(request), () => ({
      generateCase: generator.createBatch(request),
      cases: [],
    }));
    let index = 0;
    return () => (batch.cases[index++] ??= batch.generateCase());
  }
  const computeExpected = (input) =>
    Object(input) === input
      ? expectedResults.getOrInsertComputed(input, () => oracle.computeExpected(input))
      : oracle.computeExpected(input);
  return { ...suite, generator: { createBatch }, oracle: { ...oracle, computeExpected } };
}

/** Skips baselines, which only accepted fixtures need and which take longer than finding most planted bugs. */
class WorkerWithoutBaselines extends InProcessWorker {
  override async runTask(task) {
    return task.type === "record-baseline" ? { wasInterrupted: false } : super.runTask(task);
  }
}

/**
 * A heartbeat that writes nothing. A worker with a heartbeat starts no timer for a single call, which is safe because
 * no planted bug hangs.
 */
class SilentHeartbeat extends Heartbeat {
  override writeMessage() {}
}

/** `supportsCase` restricts the cases that `run` receives. */
export function fuzzFunction(suite, run, runs, { supportsCase = undefined, fixtures = createProject() } = {}) {
  const subjects = [{ name: "planted", isDefault: true, load: () => ({ run, supportsCase }) }];
  const target = { suite: { ...suite, subjects }, subjects, getReplayArguments: () => [] };
  const createWorker = () => new WorkerWithoutBaselines(() => target, new SilentHeartbeat());
  return runFuzz([target], { seed: 1, runs, fixtures, workers: 1, createWorker });
}

/**
 * Returns the findings of the first run that has enough failures, for each case count in `budgets`. A run longer than
 * `rareAfter` cases needs only one failure.
 */
export async function findBugs(suite, run, budgets, { rareAfter = 1000, supportsCase = undefined } = {}) {
  const fixtures = createProject();
  for (const runs of budgets) {
    const { findings, verdicts } = await fuzzFunction(suite, run, runs, { supportsCase, fixtures });
    if (verdicts.fail >= (runs > rareAfter ? 1 : FAILURE_COUNT_MIN) || runs === budgets.at(-1)) return findings;
  }
}

/** Returns the findings that result from triaging `input`. */
export async function triageCase(suite, run, input) {
  const generator = { createBatch: () => () => ({ case: input, valid: true }) };
  return (await fuzzFunction({ ...suite, generator }, run, 1)).findings;
}
