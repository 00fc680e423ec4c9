/**
 * Detects memory leaks, which make no single call fail. When a worker runs out of memory, triage calls each of its
 * subjects in isolation in another process, and reports those that exhaust the memory there too.
 */
import { setImmediate as nextTurn } from "node:timers/promises";
import { computeDigest } from "../../core/digest.ts";
import { countNodes, type Json } from "../../core/json.ts";
import { Random } from "../../core/random.ts";
import { LEAK_SIGNATURE } from "../../core/signature.ts";
import { createFailure } from "../../core/verdict.ts";
import { DEFAULT_EXECUTION_OPTIONS } from "../../executors/subject-executor.ts";
import type { Attempt } from "../../process/attempt.ts";
import { ENGINE_CODE_TIMEOUT_MS } from "../../process/heartbeat.ts";
import {
  exitOutOfMemory,
  getAllocatedBytes,
  getMemoryLimitBytes,
  isMemoryExhausted,
  measureRetainedBytes,
  OUT_OF_MEMORY,
} from "../../process/memory.ts";
import { TestCase } from "../harness.ts";
import type { Counterexample, ReplayedFixture, SerializedFailure, ShrinkResult, ShrinkTask } from "../workers/tasks.ts";
import type { FailureClassifier } from "./classifier.ts";
import { getSampleCases } from "./sample.ts";

const SAMPLE = { caseCount: 256, nodesMax: 20_000 };
const CHUNK_SIZE_MAX = 256;
/** One measurement lasts `ms`, or until it has retained `limitFraction` of the memory limit. */
const MEASUREMENT = { ms: 100, limitFraction: 1 / 32 };
/** Growth below this threshold in one measurement may be compiled code or engine statistics. */
const GROWTH_BYTES_MIN = 512 * 1024;
/**
 * The maximum number of measurements without growth. A leak on rare cases may appear only in a later, longer
 * measurement.
 */
const FLAT_MEASUREMENTS_MAX = 3;
/** A subject whose memory is still growing after this long is reported as leaking, even if it is below the limit. */
const GROWTH_MS_MAX = 15_000;

function createCycle(inputs: readonly Json[]): () => Json {
  let index = 0;
  return () => inputs[index++ % inputs.length];
}

class LeakExperiment {
  private readonly classifier: FailureClassifier;

  constructor(classifier: FailureClassifier) {
    this.classifier = classifier;
  }

  /** Returns the index of the first of `inputs` that retains memory when it is repeated, if there is one. */
  async findLeakingIndex(inputs: readonly Json[], onCandidate: (index: number) => void): Promise<number | undefined> {
    const isLeakingRange = async (start: number, end: number): Promise<boolean> =>
      (await this.measureGrowth(createCycle(inputs.slice(start, end)), MEASUREMENT.ms)) > GROWTH_BYTES_MIN;
    if (!(await isLeakingRange(0, inputs.length))) return undefined;
    let [start, end] = [0, inputs.length];
    while (end - start > 1) {
      const middle = (start + end) >> 1;
      [start, end] = (await isLeakingRange(start, middle)) ? [start, middle] : [middle, end];
      onCandidate(start);
    }
    return start;
  }

  /** Returns true if the cases from `getInput` exhaust the memory, and false once the retained memory stops growing. */
  async exhaustsMemory(getInput: () => Json, baselineBytes: number): Promise<boolean> {
    const endMs = performance.now() + GROWTH_MS_MAX;
    for (let flatCount = 0, growthCount = 0; flatCount < FLAT_MEASUREMENTS_MAX;) {
      // Measurements get longer while the memory grows, because each ends with a slow garbage collection.
      const scale = 2 ** Math.min(3, flatCount + growthCount);
      const hasGrown =
        (await this.measureGrowth(getInput, MEASUREMENT.ms * scale, Math.min(scale, 2))) > GROWTH_BYTES_MIN;
      if (hasGrown && (isMemoryExhausted(baselineBytes) || performance.now() > endMs)) return true;
      [flatCount, growthCount] = hasGrown ? [0, growthCount + 1] : [flatCount + 1, growthCount];
    }
    return false;
  }

  private async measureGrowth(getInput: () => Json, durationMs: number, sizeFactor = 1): Promise<number> {
    const { harness, executor } = this.classifier;
    const startBytes = measureRetainedBytes();
    const endBytes = startBytes + sizeFactor * MEASUREMENT.limitFraction * getMemoryLimitBytes();
    const endMs = performance.now() + durationMs;
    const options = { ...DEFAULT_EXECUTION_OPTIONS, timeout: "learnt", stopMs: endMs, crashesMax: 1 } as const;
    let allocatedBytesMax = endBytes;
    for (let size = 1; performance.now() < endMs; size = Math.min(2 * size, CHUNK_SIZE_MAX)) {
      const inputs = Array.from({ length: size }, getInput).filter(
        (input) => executor.subject.supportsCase?.(input) ?? true,
      );
      await executor.executeBatch(
        inputs.map((input) => new TestCase(harness.suite, input)),
        options,
      );
      // Let the subject's pending callbacks run, because they would otherwise retain memory.
      await nextTurn();
      if (getAllocatedBytes() <= allocatedBytesMax) continue;
      if (measureRetainedBytes() > endBytes) break;
      // The allocation was mostly garbage, so the next collection is postponed.
      allocatedBytesMax += allocatedBytesMax - startBytes;
    }
    return measureRetainedBytes() - startBytes;
  }
}

/**
 * Returns a case that leaks when it is repeated, preferring the first of `inputs`. If only distinct cases leak, as in an
 * unbounded cache, returns the first of `inputs`. Returns undefined if the subject does not exhaust the memory.
 */
async function findLeak(
  classifier: FailureClassifier,
  inputs: readonly Json[],
  attempt: Attempt,
): Promise<Json | undefined> {
  const { harness, executor } = classifier;
  const { heartbeat, suite } = harness;
  // A leak terminates the worker, and the task is repeated with a crash record whose call id contains the best case's
  // index.
  const callPrefix = `leak:${computeDigest([executor.name, inputs[0]])}:`;
  const crashRecord = attempt.crashRecords.find(({ callId }) => callId.startsWith(callPrefix));
  if (crashRecord) {
    const index = Number(crashRecord.callId.slice(callPrefix.length));
    return crashRecord.executionFailure.error.cause === OUT_OF_MEMORY ? inputs[index] : undefined;
  }
  const announceCandidate = (index: number): void => heartbeat?.enterCall(callPrefix + index, ENGINE_CODE_TIMEOUT_MS);
  const experiment = new LeakExperiment(classifier);
  // In the user's process, which has no `heartbeat`, the memory that is already retained is not counted.
  const baselineBytes = heartbeat ? 0 : measureRetainedBytes();
  const previousTimeoutMs = heartbeat?.leaveCall(ENGINE_CODE_TIMEOUT_MS);
  try {
    announceCandidate(0);
    const index = await experiment.findLeakingIndex(inputs, announceCandidate);
    const isRepeatable = index !== undefined && (await experiment.exhaustsMemory(() => inputs[index], baselineBytes));
    if (!isRepeatable) {
      announceCandidate(0);
      const generateCase = suite.generator.createBatch({ random: new Random(0), firstIndex: 0 });
      if (!(await experiment.exhaustsMemory(() => generateCase().case, baselineBytes))) return undefined;
    }
    return heartbeat ? exitOutOfMemory() : inputs[isRepeatable ? index : 0];
  } finally {
    heartbeat?.leaveCall(previousTimeoutMs);
  }
}

function serializeLeak(classifier: FailureClassifier, input: Json): SerializedFailure {
  const message = `it retains memory from call to call, up to the limit of ${getMemoryLimitBytes() / 2 ** 20} MB`;
  const testCase = new TestCase(classifier.harness.suite, input);
  const execution = { status: "crash", error: { cause: LEAK_SIGNATURE.cause, message } } as const;
  const verdict = createFailure("crash", LEAK_SIGNATURE.cause, () => `The subject leaks: ${message}.`);
  return classifier.serializeFailure({ caseResult: { testCase, execution, verdict }, signature: LEAK_SIGNATURE });
}

/** Returns the sample of the suite, smallest case first. */
function getSortedSample({ harness }: FailureClassifier): Json[] {
  return getSampleCases(harness.suite, SAMPLE.caseCount, SAMPLE.nodesMax).toSorted(
    (left, right) => countNodes(left) - countNodes(right),
  );
}

/** Returns a counterexample that counts only if `triageLeak` confirms it. */
export function createLeakSuspect(classifier: FailureClassifier): Counterexample {
  const [input] = getSortedSample(classifier);
  return {
    subject: classifier.executor.name,
    input,
    result: serializeLeak(classifier, input),
    needsReproduction: true,
  };
}

export async function triageLeak(
  classifier: FailureClassifier,
  { knownBugs }: ShrinkTask,
  attempt: Attempt,
): Promise<ShrinkResult> {
  if (knownBugs.some(({ signature }) => signature?.cause === LEAK_SIGNATURE.cause))
    return { status: "known", alsoFound: [] };
  const input = await findLeak(classifier, getSortedSample(classifier), attempt);
  if (input === undefined) return { status: "not reproduced", alsoFound: [] };
  const result = serializeLeak(classifier, input);
  return { status: "shrunk", input, key: result.signature, result, isConfirmed: true, alsoFound: [] };
}

/** Replays the fixture of a memory leak. Returns undefined if the subject no longer leaks. */
export async function replayLeak(
  classifier: FailureClassifier,
  { id, input }: { readonly id: string; readonly input: Json },
  attempt: Attempt,
): Promise<ReplayedFixture | undefined> {
  if ((await findLeak(classifier, [input], attempt)) === undefined) return undefined;
  const bug = { id, signature: LEAK_SIGNATURE, condition: [] };
  return { result: serializeLeak(classifier, input), isAsRecorded: true, bug };
}
