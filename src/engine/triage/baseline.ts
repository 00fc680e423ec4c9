/**
 * A baseline is the subject's results on a fixed set of cases at the time that a finding was saved. A changed result
 * indicates a new bug, regardless of its signature, so an accepted finding cannot hide a bug that is introduced later.
 */
import { computeDigest } from "../../core/digest.ts";
import { countNodes, type Json } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { createSnapshot } from "../../core/snapshot.ts";
import type { Failure } from "../../core/verdict.ts";
import { isExecutionFailure } from "../../core/verdict.ts";
import type { ExecutionOptions } from "../../executors/subject-executor.ts";
import type { Baseline } from "../../fixtures/fixture.ts";
import { type CaseResult, isFailedResult } from "../harness.ts";
import type { BaselineCheck, BaselineRecord } from "../workers/tasks.ts";
import type { FailureClassifier } from "./classifier.ts";
import { isCorrectResult } from "./diagnosis.ts";
import { getSampleCases } from "./sample.ts";
import { serializeExecution } from "./serialize.ts";

/**
 * The limits of the sample. It can be large, because a fixture stores only its digest. A slow subject executes fewer
 * cases.
 */
const SAMPLE = { size: 2048, nodesMax: 100_000, timeMs: 1000, wallTimeMs: 10_000, chunkSizeMax: 512 };
/**
 * The sample size per operation of an HTTP API. It is small, because each case sends several requests that modify the
 * service's data.
 */
const SAMPLE_SIZE_PER_OPERATION = 64;
/**
 * The limits of the cases that a fixture stores in full, which remain usable after the schema or the generator changes.
 */
const STORED = { failingCount: 4, passingCount: 8, nodesMax: 200 };
const VIOLATIONS_MAX = 16;

/** Each result is encoded as one character. A failure is encoded as a letter, which is a hash of the wrong output. */
const PASSED = ".";
const FAILED_VARIABLY = "!";
const UNKNOWN = "?";
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** Returns a digest of the incorrect output of `caseResult`, excluding the fields that the comparison ignores. */
export function digestFailure(caseResult: CaseResult<Failure>): string {
  const { failure, getDifferences } = caseResult.verdict;
  const differences = getDifferences?.().map(({ path, observed }) => [path, createSnapshot(observed)]);
  return computeDigest([failure, differences ?? serializeExecution(caseResult.execution)], 8);
}

function encodeResult(caseResult: CaseResult | undefined): string {
  if (!isFailedResult(caseResult)) return isCorrectResult(caseResult) ? PASSED : UNKNOWN;
  // Hangs and crashes are too slow to repeat in every run.
  if (isExecutionFailure(caseResult.execution)) return UNKNOWN;
  return LETTERS[Number.parseInt(digestFailure(caseResult), 16) % LETTERS.length];
}

/** Replaces each run of passes by its length. */
function compressResults(results: readonly string[]): string {
  return results.join("").replaceAll(/\.+/g, ({ length }) => String(length));
}

function expandResults(text: string): string {
  return text.replaceAll(/\d+/g, (digits) => PASSED.repeat(Math.min(Number(digits), SAMPLE.size)));
}

/** Returns the indexes of failing and passing cases of varied sizes, from the smaller half of the sample. */
function selectStoredCases(inputs: readonly Json[], results: readonly string[]): number[] {
  const sizes = inputs.map(countNodes);
  const indexes = [...results.keys()].filter((index) => results[index] !== UNKNOWN && sizes[index] <= STORED.nodesMax);
  const selectSpacedIndexes = (candidates: readonly number[], count: number): number[] =>
    candidates
      .toSorted((left, right) => sizes[left] - sizes[right])
      .filter((_, position) => position % Math.ceil(candidates.length / (2 * count)) === 0)
      .slice(0, count);
  const { passing = [], failing = [] } = Object.groupBy(indexes, (index) =>
    results[index] === PASSED ? "passing" : "failing",
  );
  return [
    ...selectSpacedIndexes(failing, STORED.failingCount),
    ...selectSpacedIndexes(passing, STORED.passingCount),
  ].filter((index) => stringifyJson(inputs[index]).length <= 10 * STORED.nodesMax);
}

/**
 * Executes `inputs`, smallest first, until the budget is spent. Returns the results by index. With `firstResults`, it
 * skips the cases whose result was unknown, and discards the results that follow an interrupted call.
 */
async function evaluateCasesWithinBudget(
  { harness, executor }: FailureClassifier,
  inputs: readonly Json[],
  options: ExecutionOptions,
  firstResults: string | undefined,
): Promise<Map<number, CaseResult | undefined>> {
  const sizes = inputs.map(countNodes);
  const indexes = [...inputs.keys()]
    .filter((index) => firstResults?.[index] !== UNKNOWN)
    .sort((left, right) => sizes[left] - sizes[right]);
  // A function subject is measured in CPU time, so that system load does not reduce the size of its baseline.
  const readClockMs = "run" in executor.subject ? getCpuMs : () => performance.now();
  const endMs = readClockMs() + SAMPLE.timeMs;
  const wallEndMs = performance.now() + SAMPLE.wallTimeMs;
  const startInterruptedCount = harness.interruptedCallCount;
  const caseResults = new Map<number, CaseResult | undefined>();
  for (let start = 0; start < indexes.length && readClockMs() < endMs; start = caseResults.size) {
    const chunk = indexes.slice(start, start + Math.min(SAMPLE.chunkSizeMax, 8 + start));
    const evaluated = await harness.evaluateCases(
      executor,
      chunk.map((index) => inputs[index]),
      // `stopMs` is needed because a chunk of hanging cases would otherwise exceed the budget by a large factor.
      { ...options, stopMs: Math.min(wallEndMs, performance.now() + SAMPLE.timeMs) },
    );
    if (firstResults !== undefined && harness.interruptedCallCount > startInterruptedCount) break;
    for (const [position, index] of chunk.entries()) caseResults.set(index, evaluated[position]);
  }
  return caseResults;
}

function getCpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export async function recordBaseline(
  classifier: FailureClassifier,
  options: ExecutionOptions,
  firstAttempt?: Baseline,
): Promise<BaselineRecord> {
  const { harness, executor } = classifier;
  const size = Math.min(SAMPLE.size, SAMPLE_SIZE_PER_OPERATION * (harness.suite.operations?.names.length ?? Infinity));
  const inputs = getSampleCases(harness.suite, size, SAMPLE.nodesMax);
  const caseResults = await evaluateCasesWithinBudget(
    classifier,
    inputs,
    options,
    firstAttempt && expandResults(firstAttempt.sample.results),
  );
  const results = inputs.map((_, index) => encodeResult(caseResults.get(index)));

  const failingIndexes = [...results.keys()].filter((index) => LETTERS.includes(results[index]));
  const testCases = failingIndexes.map((index) => (caseResults.get(index) as CaseResult).testCase);
  for (const [position, repeated] of (await harness.evaluateTestCases(executor, testCases, options)).entries()) {
    const index = failingIndexes[position];
    if (encodeResult(repeated) !== results[index]) results[index] = FAILED_VARIABLY;
  }
  const storedIndexes = selectStoredCases(inputs, results);
  const baseline = {
    cases: storedIndexes.map((index) => inputs[index]),
    results: compressResults(storedIndexes.map((index) => results[index])),
    sample: { size: inputs.length, digest: computeDigest(inputs), results: compressResults(results) },
  };
  return { baseline, wasInterrupted: harness.interruptedCallCount > 0 };
}

/** Executes the cases of `baselines`, and returns the failures that none of them records. */
export async function checkBaselines(
  classifier: FailureClassifier,
  baselines: readonly Baseline[],
  options: ExecutionOptions,
): Promise<BaselineCheck> {
  const { harness, executor } = classifier;
  const recorded = new Map<string, { input: Json; results: string }>();
  const addResults = (inputs: readonly Json[], results: string): void => {
    for (const [index, input] of inputs.entries()) {
      recorded.getOrInsert(stringifyJson(input), { input, results: "" }).results += results[index] ?? UNKNOWN;
    }
  };
  let hasCurrentSample = false;
  for (const { cases, results, sample } of new Map(
    baselines.map((baseline) => [stringifyJson(baseline), baseline]),
  ).values()) {
    addResults(cases, expandResults(results));
    const inputs = getSampleCases(harness.suite, Math.min(sample.size, SAMPLE.size));
    if (computeDigest(inputs) !== sample.digest) continue;
    hasCurrentSample = true;
    addResults(inputs, expandResults(sample.results));
  }
  const entries = [...recorded.values()].filter(
    ({ input, results }) => !results.includes(UNKNOWN) && !harness.suite.validateCase?.(input),
  );
  const caseResults = await harness.evaluateCases(
    executor,
    entries.map(({ input }) => input),
    options,
  );
  const changed = caseResults.filter(
    (caseResult, index): caseResult is CaseResult<Failure> =>
      isFailedResult(caseResult) &&
      ![FAILED_VARIABLY, encodeResult(caseResult)].some((result) => entries[index].results.includes(result)),
  );
  changed.sort((left, right) => countNodes(left.testCase.input) - countNodes(right.testCase.input));
  const failures = await classifier.classifyFailures(changed.slice(0, VIOLATIONS_MAX), options);
  // Violations must be reproduced, because a result that differs only in this process does not indicate a change.
  const violations = failures.map((failure) => ({
    ...classifier.createCounterexample(failure),
    needsReproduction: true,
  }));
  return { violations, hasCurrentSample, wasInterrupted: harness.interruptedCallCount > 0 };
}
