/** Executes the tasks of triage and replay in a worker. */

import { LEAK_SIGNATURE } from "../../core/signature.ts";
import { DEFAULT_EXECUTION_OPTIONS, type ExecutionOptions } from "../../executors/subject-executor.ts";
import type { Attempt } from "../../process/attempt.ts";
import { OUT_OF_MEMORY } from "../../process/memory.ts";
import { isFailedResult } from "../harness.ts";
import type { EvaluationTask, ShrinkResult, ShrinkTask, SubjectTask, TaskResults } from "../workers/tasks.ts";
import type { FailureClassifier } from "./classifier.ts";
import { serializeNonFailure } from "./serialize.ts";

/** A baseline task stops after this many worker crashes, because each crash repeats the task. */
const BASELINE_CRASHES_MAX = 3;

async function evaluateInputs(
  classifier: FailureClassifier,
  task: EvaluationTask,
  attempt: Attempt,
): Promise<TaskResults["evaluate"]> {
  const { harness, executor } = classifier;
  const caseResults = await harness.evaluateCases(executor, task.inputs, { ...DEFAULT_EXECUTION_OPTIONS, attempt });
  // An experiment on a hang would consume the timeout again.
  const failures = task.shouldDiagnose
    ? caseResults.filter(isFailedResult).filter(({ verdict }) => verdict.failure !== "hang")
    : [];
  const diagnosed = await classifier.classifyFailures(
    failures,
    { ...DEFAULT_EXECUTION_OPTIONS, attempt, timeout: "learnt" },
    true,
  );
  const signatures = new Map(diagnosed.map(({ caseResult, signature }) => [caseResult, signature]));
  return caseResults.map((caseResult) => {
    if (isFailedResult(caseResult)) {
      return classifier.serializeFailure({
        caseResult,
        signature: signatures.get(caseResult) ?? classifier.createSignature(caseResult),
      });
    }
    if (task.omitsPassDetails && caseResult?.verdict.kind === "pass") return { verdict: "pass" };
    return caseResult ? serializeNonFailure(caseResult) : null;
  });
}

async function analyzeFailureOrLeak(
  classifier: FailureClassifier,
  task: ShrinkTask,
  attempt: Attempt,
): Promise<ShrinkResult> {
  const { cause } = task.counterexample.result.evidence;
  if (cause !== LEAK_SIGNATURE.cause) {
    const result = await (await import("./analyze-failure.ts")).analyzeCounterexample(classifier, task, attempt);
    // A leak exhausts the memory during an arbitrary call, which passes in another process.
    const mayLeak =
      result.status === "not reproduced" && cause === OUT_OF_MEMORY && "run" in classifier.executor.subject;
    if (!mayLeak) return result;
  }
  return (await import("./memory-leak.ts")).triageLeak(classifier, task, attempt);
}

export async function runSubjectTask(
  classifier: FailureClassifier,
  task: SubjectTask,
  attempt: Attempt,
): Promise<TaskResults[SubjectTask["type"]]> {
  const options: ExecutionOptions = { ...DEFAULT_EXECUTION_OPTIONS, attempt, timeout: "learnt" };
  const baselineOptions = { ...options, crashesMax: BASELINE_CRASHES_MAX };
  switch (task.type) {
    case "evaluate":
      return evaluateInputs(classifier, task, attempt);
    case "filter":
      return (await classifier.findExplainingBugs(task.failures, task.knownBugs, options)).map((bug) => bug?.id);
    case "shrink":
      return analyzeFailureOrLeak(classifier, task, attempt);
    case "replay":
      return (await import("./replay-fixtures.ts")).replayRecordedFailures(classifier, task, attempt);
    case "record-baseline":
      return (await import("./baseline.ts")).recordBaseline(classifier, baselineOptions, task.firstAttempt);
    case "check-baselines":
      return (await import("./baseline.ts")).checkBaselines(classifier, task.baselines, baselineOptions);
  }
}
