/** Executes fixtures in a worker, and decides whether each still fails as it was recorded. */
import { getValueAt, type Json } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { formatSignature, includesSymptom, LEAK_SIGNATURE } from "../../core/signature.ts";
import { createSnapshot } from "../../core/snapshot.ts";
import type { Failure } from "../../core/verdict.ts";
import { isExecutionFailure } from "../../core/verdict.ts";
import { DEFAULT_EXECUTION_OPTIONS, type ExecutionOptions } from "../../executors/subject-executor.ts";
import type { Attempt } from "../../process/attempt.ts";
import { type CaseResult, isFailedResult } from "../harness.ts";
import { usesConditions } from "../target.ts";
import type { RecordedFailure, ReplayedFixture, ReplayTask } from "../workers/tasks.ts";
import { digestFailure } from "./baseline.ts";
import type { DiagnosedFailure, FailureClassifier } from "./classifier.ts";
import type { KnownBug } from "./known-bugs.ts";
import { serializeExecution, serializeNonFailure } from "./serialize.ts";

function isEqualJson(first: Json | undefined, second: Json | undefined): boolean {
  return stringifyJson(first ?? null) === stringifyJson(second ?? null);
}

/**
 * Returns true if a fixture fails as recorded. An identical result suffices, because an edit or an upgrade can change
 * the signature.
 */
async function matchesRecordedFailure(
  classifier: FailureClassifier,
  { caseResult, signature }: DiagnosedFailure,
  recorded: RecordedFailure,
  options: ExecutionOptions,
): Promise<boolean> {
  const { harness, executor } = classifier;
  const { verdict, execution, testCase } = caseResult;
  if (verdict.failure !== recorded.kind) return false;
  if (verdict.failure === "hang" || isEqualJson(serializeExecution(execution), recorded.observed)) return true;
  const differences = usesConditions(harness.suite) ? verdict.getDifferences?.() : undefined;
  if (!differences) return formatSignature(signature) === recorded.signature;

  const isRecorded = differences.every(({ path, observed }) => {
    const recordedValue = getValueAt(recorded.observed, ["answer", ...path]);
    return observed === undefined ? recordedValue === undefined : isEqualJson(createSnapshot(observed), recordedValue);
  });
  if (isRecorded) return true;
  // A wrong value that varies from call to call cannot equal the recorded one.
  const [repeated] = await harness.evaluateTestCases(executor, [testCase], options);
  const isVariable = isFailedResult(repeated) && digestFailure(repeated) !== digestFailure(caseResult);
  return (
    isVariable &&
    (recorded.evidence?.differences ?? []).every((symptom) => includesSymptom(signature.differences ?? [], symptom))
  );
}

/** Returns the known bug of a reproduced fixture. If the fixture has no condition, one is inferred by experiment. */
async function toKnownBug(
  classifier: FailureClassifier,
  failure: DiagnosedFailure,
  {
    id,
    input,
    evidence,
    condition,
    isConditionEdited,
    signaturePattern,
    signature: recordedSignature,
  }: RecordedFailure,
  options: ExecutionOptions,
): Promise<KnownBug> {
  if (!usesConditions(classifier.harness.suite)) {
    const signature = failure.caseResult.verdict.failure === "hang" ? evidence : failure.signature;
    return { id, signature, recordedSignature, signaturePattern, condition: condition ?? [] };
  }
  if (!evidence && condition) return { id, signature: failure.signature, condition, isConditionEdited, input };
  if (evidence && condition) {
    // Symptom paths depend on the suite's sample, so the current symptoms are used if the recorded ones no longer
    // occur.
    const isCurrent = evidence.differences?.every((symptom) =>
      includesSymptom(failure.signature.differences ?? [], symptom),
    );
    const signature = { ...failure.signature, changes: isConditionEdited ? undefined : evidence.changes };
    return {
      id,
      signature: isCurrent ? { ...signature, differences: evidence.differences } : signature,
      condition,
      isConditionEdited,
      input,
    };
  }
  const { describeBug } = await import("./describe-bug.ts");
  const described = await describeBug({ classifier, options, endsAt: Infinity }, failure, []);
  return { id, signature: described.signature, condition: described.condition, input };
}

export async function replayRecordedFailures(
  classifier: FailureClassifier,
  { fixtures, needsKnownBugs }: ReplayTask,
  attempt: Attempt,
): Promise<(ReplayedFixture | null)[]> {
  const { harness, executor } = classifier;
  const caseResults = await harness.evaluateCases(
    executor,
    fixtures.map(({ input }) => input),
    { ...DEFAULT_EXECUTION_OPTIONS, attempt },
  );
  const options: ExecutionOptions = { ...DEFAULT_EXECUTION_OPTIONS, attempt, timeout: "learnt" };
  // An experiment on a hang would consume the timeout again.
  const diagnosable = caseResults.filter(
    (result): result is CaseResult<Failure> => isFailedResult(result) && result.verdict.failure !== "hang",
  );
  const diagnosed = new Map(
    (await classifier.classifyFailures(diagnosable, options, true)).map((failure) => [failure.caseResult, failure]),
  );

  const replayed: (ReplayedFixture | null)[] = [];
  for (const [index, caseResult] of caseResults.entries()) {
    const isLeak = caseResult && fixtures[index].evidence?.cause === LEAK_SIGNATURE.cause;
    const leak = isLeak && (await (await import("./memory-leak.ts")).replayLeak(classifier, fixtures[index], attempt));
    if (leak) {
      replayed.push(leak);
      continue;
    }
    if (!isFailedResult(caseResult)) {
      replayed.push(caseResult ? { result: serializeNonFailure(caseResult), isAsRecorded: false } : null);
      continue;
    }
    const failure = diagnosed.get(caseResult) ?? {
      input: fixtures[index].input,
      signature: classifier.createSignature(caseResult),
      caseResult,
    };
    const isAsRecorded = await matchesRecordedFailure(classifier, failure, fixtures[index], options);
    if (isExecutionFailure(caseResult.execution)) executor.adaptiveTimeout.hasTimedOut = true;
    const bug =
      isAsRecorded && needsKnownBugs ? await toKnownBug(classifier, failure, fixtures[index], options) : undefined;
    replayed.push({ result: classifier.serializeFailure(failure), isAsRecorded, bug });
  }
  return replayed;
}
