/** Refines the causes of failures with a subject's workarounds and a suite's experiments. */
import type { Json } from "../../core/json.ts";
import type { Experiment } from "../../core/suite.ts";
import type { Failure } from "../../core/verdict.ts";
import { isExecutionFailure } from "../../core/verdict.ts";
import type { ExecutionOptions, SubjectExecutor } from "../../executors/subject-executor.ts";
import type { CaseResult, Harness } from "../harness.ts";

export function isCorrectResult(caseResult: CaseResult | undefined): boolean {
  return caseResult?.verdict.kind === "pass" || caseResult?.verdict.kind === "excused";
}

/** Returns the cause of each failure that passes with one of the subject's workarounds. */
async function tryWorkarounds(
  harness: Harness,
  executor: SubjectExecutor,
  failures: readonly CaseResult<Failure>[],
  options: ExecutionOptions,
): Promise<(string | undefined)[]> {
  const causes: (string | undefined)[] = [];
  for (const { getCause, executor: workaroundExecutor } of executor.workarounds) {
    const indexes = [...failures.keys()].filter(
      (index) => !causes[index] && !isExecutionFailure(failures[index].execution),
    );
    workaroundExecutor.startTask();
    const testCases = indexes.map((index) => failures[index].testCase);
    const caseResults = await harness.evaluateTestCases(workaroundExecutor, testCases, options);
    for (const [position, index] of indexes.entries()) {
      if (isCorrectResult(caseResults[position])) causes[index] = getCause(failures[index].verdict);
    }
  }
  return causes;
}

/**
 * Returns the cause of each failure. `isFinal` selects the suite's most accurate experiment. The experiments advance in
 * lockstep, so that their calls are batched.
 */
export async function diagnoseFailures(
  harness: Harness,
  executor: SubjectExecutor,
  failures: readonly CaseResult<Failure>[],
  options: ExecutionOptions,
  isFinal: boolean,
): Promise<string[]> {
  const { suite } = harness;
  const untimedOptions = { ...options, stopMs: Infinity };
  const workaroundCauses = await tryWorkarounds(harness, executor, failures, untimedOptions);
  const causes = failures.map(({ verdict }, index) => workaroundCauses[index] ?? verdict.cause);
  const createExperiment = (isFinal && suite.reviewFailure) || suite.diagnoseFailure;
  if (!createExperiment) return causes;
  let experiments: { index: number; experiment: Experiment<Json> }[] = failures.flatMap(
    ({ testCase, verdict }, index) =>
      workaroundCauses[index] === undefined
        ? [{ index, experiment: createExperiment.call(suite, testCase.input, verdict) }]
        : [],
  );
  let caseResults: (CaseResult | undefined)[] = [];
  while (experiments.length > 0) {
    const inputs: Json[] = [];
    experiments = experiments.filter(({ index, experiment }, position) => {
      const iteration = experiment.next(caseResults[position]?.verdict);
      if (iteration.done) causes[index] = iteration.value;
      else inputs.push(iteration.value);
      return !iteration.done;
    });
    caseResults = inputs.length > 0 ? await harness.evaluateCases(executor, inputs, untimedOptions) : [];
  }
  return causes;
}
