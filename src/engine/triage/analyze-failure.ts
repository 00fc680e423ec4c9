/** Analyzes one counterexample in a worker: shrinks it without turning it into a known bug, and describes its bug. */
import { computeDigest } from "../../core/digest.ts";
import { listNodes, replaceValueAt, sortKeysDeep } from "../../core/json.ts";
import { includesSymptom, type SourceChange } from "../../core/signature.ts";
import { isExecutionFailure } from "../../core/verdict.ts";
import { DEFAULT_EXECUTION_OPTIONS, type ExecutionOptions } from "../../executors/subject-executor.ts";
import type { Attempt } from "../../process/attempt.ts";
import { isFailedResult } from "../harness.ts";
import { isCaseInDomain, usesConditions } from "../target.ts";
import type { ShrinkResult, ShrinkTask } from "../workers/tasks.ts";
import { listItemRemovals } from "./bug-forms.ts";
import type { DiagnosedFailure, FailureClassifier, TriageContext } from "./classifier.ts";
import { type BugDescription, describeBug } from "./describe-bug.ts";
import { type KnownBug, listChanges, listSymptoms, listUnexplainedSymptoms } from "./known-bugs.ts";
import { formatCause, type ShrinkRules, shrinkFailure } from "./shrink.ts";

/** The experiments may exceed the deadline of the shrink by this long. */
const DESCRIPTION_GRACE_MS = 1000;
/** The maximum time for finding the source change that causes a failure. It counts toward the shrink's deadline. */
const ISOLATION_MS = 10_000;
/** While a hang is shrunk, the timeout is `factor` times the subject's mean call duration, and at least `floorMs`. */
const HANG_TIMEOUT = { factor: 100, floorMs: 40 };

function createExecutionOptions(
  { executor }: FailureClassifier,
  { counterexample, timeoutStats }: ShrinkTask,
  attempt: Attempt,
): ExecutionOptions {
  executor.adaptiveTimeout.hasTimedOut ||= timeoutStats.hasTimedOut;
  executor.adaptiveTimeout.timeoutFactor = timeoutStats.timeoutFactor;
  const hangTimeoutMs =
    timeoutStats.timeoutFactor * Math.max(HANG_TIMEOUT.floorMs, HANG_TIMEOUT.factor * timeoutStats.meanCallMs);
  return {
    ...DEFAULT_EXECUTION_OPTIONS,
    attempt,
    timeout: counterexample.result.kind === "hang" ? hangTimeoutMs : "learnt",
  };
}

/** Returns true if a new instance of the subject fails in the same way, which saves starting a worker. */
async function reproducesFailureInCopy(
  { harness, executor }: FailureClassifier,
  { caseResult }: DiagnosedFailure,
  options: ExecutionOptions,
): Promise<boolean> {
  if (isExecutionFailure(caseResult.execution) || harness.interruptedCallCount > 0) return false;
  await using copy = await harness.loadExecutorCopy(executor);
  const [repeated] = copy ? await harness.evaluateCases(copy, [caseResult.testCase.input], options) : [];
  return isFailedResult(repeated) && repeated.verdict.failure === caseResult.verdict.failure;
}

/**
 * Returns a simpler form of `failure` that fails at the same output paths in another direction, or else `failure`. The
 * direction often depends on the sign of a number or on the length of an array, and shrinking preserves it.
 */
async function shrinkAcrossDirections(
  context: TriageContext,
  failure: DiagnosedFailure,
  bugs: readonly KnownBug[],
): Promise<DiagnosedFailure> {
  const { classifier, options } = context;
  if (!failure.signature.differences) return failure;
  const unsignedInput = listNodes(failure.input)
    .filter(({ value }) => typeof value === "number" && value < 0)
    .reduce((result, { path, value }) => replaceValueAt(result, path, -(value as number)), failure.input);
  const inputs = [unsignedInput, ...listItemRemovals(failure.input)].filter(
    (input) => input !== failure.input && isCaseInDomain(classifier.harness.suite, input),
  );
  const formatPaths = ({ signature }: DiagnosedFailure): string =>
    `${signature.kind} ${signature.differences?.map(({ path }) => path)}`;
  const candidates = (await classifier.classifyCases(inputs, options)).filter(
    (candidate) => formatPaths(candidate) === formatPaths(failure),
  );
  const explainingBugs = await classifier.findExplainingBugs(candidates, bugs, options);
  const mirrored = candidates.find((_, index) => !explainingBugs[index]);
  if (!mirrored) return failure;
  const isSameBug = await createSymptomRule(context, mirrored, bugs);
  return (await shrinkFailure(context, mirrored, undefined, { isSameBug })).smallest;
}

async function isRepairedByChanges(
  { classifier, options }: TriageContext,
  changes: readonly SourceChange[],
  { caseResult }: DiagnosedFailure,
): Promise<boolean> {
  return (await classifier.testReversal(changes, [caseResult.testCase], options))[0];
}

/**
 * Returns the source changes that make `failure` pass when only they are reverted. Its case then triggers no other bug.
 */
async function isolateChanges(context: TriageContext, failure: DiagnosedFailure): Promise<SourceChange[] | undefined> {
  const endsAt = Math.min(context.endsAt, Date.now() + ISOLATION_MS);
  const changes = await context.classifier.localizeChanges(failure.caseResult.testCase, [], { ...context, endsAt });
  return changes && (await isRepairedByChanges(context, changes, failure)) ? changes : undefined;
}

/**
 * Returns a predicate that accepts a candidate if it has a symptom of `original` that `bugs` do not explain, and has no
 * new symptom that they do explain.
 */
async function createSymptomRule(
  context: TriageContext,
  original: DiagnosedFailure,
  bugs: readonly KnownBug[],
): Promise<ShrinkRules["isSameBug"]> {
  const { byChange, byCondition } = await context.classifier.partitionBugs(bugs);
  const changes = listChanges(byChange, original.signature.kind);
  const symptoms = listUnexplainedSymptoms(byCondition, original);
  const matchesKnownBug = (failure: DiagnosedFailure): boolean =>
    listUnexplainedSymptoms(byCondition, failure).length < listSymptoms(failure.signature).length;
  return async (failure, previous = original) => {
    return (
      listUnexplainedSymptoms(byCondition, failure).some((symptom) => includesSymptom(symptoms, symptom)) &&
      (!matchesKnownBug(failure) || matchesKnownBug(previous)) &&
      !(await isRepairedByChanges(context, changes, failure))
    );
  };
}

export async function analyzeCounterexample(
  classifier: FailureClassifier,
  task: ShrinkTask,
  attempt: Attempt,
): Promise<ShrinkResult> {
  const { counterexample, endsAt, duplicateKeys, knownBugs } = task;
  const { suite } = classifier.harness;
  const options = createExecutionOptions(classifier, task, attempt);
  const [original] = await classifier.classifyCases([counterexample.input], options);
  if (!original) return { status: "not reproduced", alsoFound: [] };

  const context = { classifier, options, endsAt };
  // In a suite without inferred conditions, only bugs with a user-written condition apply: a failure that violates that
  // condition must still violate it after shrinking.
  const bugs = usesConditions(suite) ? knownBugs : knownBugs.filter(({ condition }) => condition.length > 0);
  if ((await classifier.findExplainingBugs([original], bugs, options))[0]) return { status: "known", alsoFound: [] };
  const isolatedChanges = usesConditions(suite) ? await isolateChanges(context, original) : undefined;
  // Several changes may be several bugs, so the minimal case is localized again, and must not match a known bug.
  const isSingleChange = isolatedChanges?.length === 1;
  const isSameBug: ShrinkRules["isSameBug"] = isolatedChanges
    ? async (failure) =>
        (await isRepairedByChanges(context, isolatedChanges, failure)) &&
        (isSingleChange || !(await classifier.findExplainingBugs([failure], bugs, options))[0])
    : await createSymptomRule(context, original, bugs);

  const computeKey = ({ input }: DiagnosedFailure): string =>
    computeDigest([formatCause(original), sortKeysDeep(input)]);
  const isFinalFailure = (failure: DiagnosedFailure): boolean =>
    duplicateKeys.length > 0 && duplicateKeys.includes(computeKey(failure));
  const {
    smallest: shrunk,
    origin,
    alsoFound,
  } = await shrinkFailure(context, original, counterexample.origin, {
    isSameBug,
    isFinalFailure,
  });
  if (isFinalFailure(shrunk)) return { status: "known", alsoFound };
  const smallest = isolatedChanges ? shrunk : await shrinkAcrossDirections(context, shrunk, bugs);

  const [reviewed] = suite.reviewFailure
    ? await classifier.classifyFailures([smallest.caseResult], options, true)
    : [smallest];
  const {
    signature = reviewed.signature,
    condition,
    duplicateId,
  }: Partial<BugDescription> = usesConditions(suite)
    ? await describeBug({ classifier, options, endsAt: endsAt + DESCRIPTION_GRACE_MS }, smallest, knownBugs, {
        origin,
        isolatedChanges: isSingleChange ? isolatedChanges : undefined,
      })
    : {};
  const result = classifier.serializeFailure({ ...smallest, signature });
  const isConfirmed = duplicateId === undefined && (await reproducesFailureInCopy(classifier, smallest, options));
  return {
    status: "shrunk",
    input: smallest.input,
    key: computeKey(smallest),
    result,
    condition,
    duplicateId,
    isConfirmed,
    alsoFound,
  };
}
