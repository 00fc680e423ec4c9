/**
 * Compares the `predicates` suite with an `fc.letrec` loop that uses the same evaluator and oracle, and measures each
 * stage of `vectors`.
 */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { evaluateModelCase } from "../oracles/estamora/predicates.ts";
import type { PredicateCase } from "../src/contracts/estamora/expressions.ts";
import { parseVectorSettings } from "../src/contracts/estamora/settings.ts";
import type { Vector } from "../src/contracts/estamora/vector.ts";
import { cloneJson, countNodes } from "../src/core/json.ts";
import { Random } from "../src/core/random.ts";
import type { AnySuite } from "../src/core/suite.ts";
import { evaluateCase } from "../src/evaluators/predicates/case.ts";
import { loadWasmToken } from "../src/executors/wasm/token.ts";
import createPredicatesSuite from "../src/suites/predicates/suite.ts";
import { SoundToken } from "../src/suites/vectors/subjects/reference-token.ts";
import { adoptToken } from "../src/suites/vectors/subjects/token.ts";
import createVectorsSuite from "../src/suites/vectors/suite.ts";
import * as faultyTokens from "../test/support/faulty-tokens.mjs";
import { createEvaluator, INJECTED_BUGS } from "../test/support/predicate-bugs.mjs";
import { createLetrecArbitrary } from "./estamora-peer.ts";
import { type BenchmarkRow, computeMedian, getCpuMs } from "./measure.ts";

type Evaluate = (input: PredicateCase) => string;
type RunBatch = () => boolean | Promise<boolean>;
type Workload = () => number | Promise<number>;

const PEER = "fc.letrec loop";
const BATCH_SIZE = 256;
/** The JIT needs this many cases to optimize the generator's many small functions, and far fewer for fast-check. */
const WARM_UP_CASES = 480_000;
const WARM_UP_VECTORS = 10_000;
const SAMPLE_SIZE = 40 * BATCH_SIZE;
/** Timeout for the peer's search for one bug. */
const SEARCH_MS_MAX = 500;
const TARGET_MS = 5000;
const ROUND_COUNT = 5;

let batchCount = 0;

function createNextBatch(suite: AnySuite): () => { case: never } {
  return suite.generator.createBatch({
    random: new Random(batchCount),
    firstIndex: BATCH_SIZE * batchCount++,
  }) as never;
}

/** Generates, runs and evaluates one batch. Returns true if a case failed. */
function runBatch(suite: AnySuite, run: (request: never) => unknown): boolean {
  const generateCase = createNextBatch(suite);
  for (let index = 0; index < BATCH_SIZE; index++) {
    const input = generateCase().case;
    const reply = { status: "returned", output: run((suite.toRequest?.(input) ?? input) as never) } as const;
    if (suite.oracle.evaluateExecution(input, reply, suite.oracle.computeExpected(input)).kind === "fail") return true;
  }
  return false;
}

/** Runs one batch with fast-check. Returns true if `evaluate` throws or disagrees with the model. */
async function runPeerBatch(cases: fc.Arbitrary<PredicateCase>, evaluate: Evaluate): Promise<boolean> {
  let hasMismatch = false;
  const property = fc.property(cases, (input) => {
    const expected = evaluateModelCase(input).type;
    // An evaluator that throws has a mismatch too.
    hasMismatch = true;
    hasMismatch = evaluate(input) !== expected;
    return !hasMismatch;
  });
  try {
    await fc.assert(property, { numRuns: BATCH_SIZE, seed: batchCount++, endOnFailure: true });
  } catch (error) {
    if (!hasMismatch) throw error;
  }
  return hasMismatch;
}

/** Returns a workload that runs one batch on a correct subject and throws if a case fails. */
function createPassingWorkload(hasFailure: RunBatch): Workload {
  return async () => {
    if (await hasFailure()) throw new Error("A correct subject failed a case.");
    return BATCH_SIZE;
  };
}

/** Warms up by case count rather than by time, so that machine load does not affect the JIT state. */
async function warmUpWorkload(runWorkload: Workload, caseCount: number): Promise<void> {
  for (let completedCount = 0; completedCount < caseCount;) completedCount += await runWorkload();
}

/** Like `measureRates` in measure.ts, but awaits each workload, because fast-check runs properties asynchronously. */
async function measureAsyncRates(workloads: readonly Workload[], roundMs: number): Promise<number[]> {
  const rates: number[][] = workloads.map(() => []);
  for (let round = 0; round <= ROUND_COUNT; round++) {
    for (const [index, runWorkload] of workloads.entries()) {
      const startCpuMs = getCpuMs();
      const endMs = performance.now() + roundMs;
      let caseCount = 0;
      do caseCount += await runWorkload();
      while (performance.now() < endMs);
      if (round > 0) rates[index].push((caseCount * 1000) / (getCpuMs() - startCpuMs));
    }
  }
  return rates.map(computeMedian);
}

function getMeanSize(cases: readonly PredicateCase[]): number {
  return cases.reduce((total, input) => total + countNodes(input), 0) / cases.length;
}

/** Returns the peer's arbitrary, calibrated by bisection to a mean case size of `size`. */
async function calibratePeer(size: number): Promise<[fc.Arbitrary<PredicateCase>, size: number]> {
  const measureSize = async (depthSize: number): Promise<number> =>
    getMeanSize(await fc.sample(createLetrecArbitrary(depthSize), { numRuns: 2000, seed: 1 }));
  let [low, high] = [0.05, 8];
  for (let iteration = 0; iteration < 7; iteration++) {
    const middle = Math.sqrt(low * high);
    if ((await measureSize(middle)) > size) high = middle;
    else low = middle;
  }
  return [createLetrecArbitrary(low), await measureSize(low)];
}

async function measureTimeToFailure(runSearchBatch: RunBatch, timeoutMs: number): Promise<number> {
  const startMs = getCpuMs();
  while (!(await runSearchBatch())) if (getCpuMs() - startMs > timeoutMs) return Number.POSITIVE_INFINITY;
  return getCpuMs() - startMs;
}

async function* measureInjectedBugs(
  suite: AnySuite,
  peerCases: fc.Arbitrary<PredicateCase>,
): AsyncIterable<BenchmarkRow> {
  // Each implementation gets separate evaluators, so that they share no JIT-compiled code.
  const createEvaluators = (): Evaluate[] => Object.keys(INJECTED_BUGS).map((bug) => createEvaluator(bug));
  const quarrelTimes = await Array.fromAsync(createEvaluators(), (evaluate) =>
    measureTimeToFailure(() => runBatch(suite, evaluate), TARGET_MS),
  );
  const peerTimes = await Array.fromAsync(createEvaluators(), (evaluate) =>
    measureTimeToFailure(() => runPeerBatch(peerCases, evaluate), SEARCH_MS_MAX),
  );
  const createRow = (label: string, unit: string, computeStatistic: (times: number[]) => number): BenchmarkRow => ({
    label,
    unit,
    quarrel: computeStatistic(quarrelTimes),
    peer: { name: PEER, value: computeStatistic(peerTimes) },
  });
  yield createRow(
    `predicates: of ${quarrelTimes.length} planted bugs, found within ${SEARCH_MS_MAX} ms each`,
    "bugs",
    (times) => times.filter((ms) => ms <= SEARCH_MS_MAX).length,
  );
  yield createRow("predicates: median time to those that both find", "CPU ms", (times) =>
    computeMedian(times.filter((_, bug) => Number.isFinite(quarrelTimes[bug] + peerTimes[bug]))),
  );
  yield {
    label: "predicates: longest time to a planted bug",
    unit: "CPU ms",
    quarrel: Math.max(...quarrelTimes),
    target: "under 5,000",
  };
}

async function* measurePredicates(): AsyncIterable<BenchmarkRow> {
  const suite = createPredicatesSuite();
  const sample = Array.from({ length: SAMPLE_SIZE / BATCH_SIZE }, () =>
    Array.from({ length: BATCH_SIZE }, createNextBatch(suite)),
  ).flat();
  const size = getMeanSize(sample.map((labeledCase) => labeledCase.case));
  const [peerCases, peerSize] = await calibratePeer(size);

  const runPeerLoop = createPassingWorkload(() => runPeerBatch(peerCases, evaluateCase));
  const compareThroughput = async (evaluate: Evaluate, warmUpCases: number): Promise<number[]> => {
    const runLoop = createPassingWorkload(() => runBatch(suite, evaluate));
    await warmUpWorkload(runPeerLoop, warmUpCases / 8);
    await warmUpWorkload(runLoop, warmUpCases);
    return measureAsyncRates([runLoop, runPeerLoop], 250);
  };
  const [quarrel, peer] = await compareThroughput(evaluateCase, WARM_UP_CASES);
  const [copyingRate, secondPeerRate] = await compareThroughput(
    (input) => evaluateCase(cloneJson(input)),
    WARM_UP_CASES / 6,
  );
  yield {
    label: "predicates: mean case size",
    unit: "JSON values",
    quarrel: size,
    peer: { name: PEER, value: peerSize },
    target: "the same",
  };
  yield {
    label: "predicates: cases evaluated",
    unit: "per CPU second",
    quarrel,
    peer: { name: PEER, value: peer },
    target: "at least 3x",
  };
  yield {
    label: "predicates: cases evaluated, each on a copy as in the engine (the peer copies nothing)",
    unit: "per CPU second",
    quarrel: copyingRate,
    peer: { name: PEER, value: secondPeerRate },
  };
  yield* measureInjectedBugs(suite, peerCases);
}

/** Measures the full loop on the reference token, and each stage in isolation. */
async function* measureVectors(): AsyncIterable<BenchmarkRow> {
  const suite = createVectorsSuite({ settings: { vectors: { sequences: false } } });
  const runToken = adoptToken(SoundToken);
  const cases: Vector[] = Array.from({ length: 4 }, () => Array.from({ length: BATCH_SIZE }, createNextBatch(suite)))
    .flat()
    .map((labeledCase) => labeledCase.case);
  const plans = cases.map((vector) => suite.oracle.computeExpected(vector));
  const outputs = plans.map(({ scenario }) => runToken(scenario));
  const createStageWorkload = (runWorkload: (index: number) => unknown) => (): number => {
    for (let index = 0; index < cases.length; index++) runWorkload(index);
    return cases.length;
  };
  const stages: Record<string, () => number> = {
    generating: () => Array.from({ length: BATCH_SIZE }, createNextBatch(suite)).length,
    "planning the scenario": createStageWorkload((index) => suite.oracle.computeExpected(cases[index])),
    "the token": createStageWorkload((index) => runToken(plans[index].scenario)),
    "evaluating the transcript": createStageWorkload((index) =>
      suite.oracle.evaluateExecution(cases[index], { status: "returned", output: outputs[index] }, plans[index]),
    ),
  };
  const runFullLoop = createPassingWorkload(() => runBatch(suite, runToken));
  await warmUpWorkload(runFullLoop, WARM_UP_VECTORS);
  const [quarrel, ...rates] = await measureAsyncRates([runFullLoop, ...Object.values(stages)], 100);
  yield { label: "vectors: cases evaluated on the reference token", unit: "per CPU second", quarrel };
  for (const [index, stage] of Object.keys(stages).entries()) {
    yield { label: `vectors: ${stage}`, unit: "CPU µs per case", quarrel: 1e6 / rates[index] };
  }
  const times = await Array.fromAsync(Object.values(faultyTokens).map(adoptToken), (run) =>
    measureTimeToFailure(() => runBatch(suite, run), TARGET_MS),
  );
  yield {
    label: `vectors: longest time to one of ${times.length} faulty tokens`,
    unit: "CPU ms",
    quarrel: Math.max(...times),
    target: "under 5,000",
  };
}

/** Measures the full loop on a compiled token beside the reference token, and the time to each bug that needs several calls. */
async function* measureCompiledTokens(): AsyncIterable<BenchmarkRow> {
  const { SEQUENCE_BUGS, writeToken } = await import("../test/support/soroban/compile.ts");
  using directory = mkdtempDisposableSync(join(tmpdir(), "quarrel-bench-"));
  const loadToken = (variant: string) =>
    adoptToken(loadWasmToken(writeToken(directory.path, variant), parseVectorSettings()));
  const vectorSuite = createVectorsSuite({ settings: { vectors: { sequences: false } } });
  const workloads = [loadToken("Correct"), adoptToken(SoundToken)].map((run) =>
    createPassingWorkload(() => runBatch(vectorSuite, run)),
  );
  for (const workload of workloads) await warmUpWorkload(workload, WARM_UP_VECTORS);
  const [quarrel, value] = await measureAsyncRates(workloads, 100);
  const peer = { name: "the reference token", value };
  yield {
    label: "vectors: cases evaluated on a compiled token",
    unit: "per CPU second",
    quarrel,
    peer,
    target: "at least 0.5x",
  };
  const suite = createVectorsSuite({});
  const times = await Array.fromAsync(Object.keys(SEQUENCE_BUGS).map(loadToken), (run) =>
    measureTimeToFailure(() => runBatch(suite, run), TARGET_MS),
  );
  const label = `vectors: longest time to one of ${times.length} compiled tokens whose bug needs a sequence`;
  yield { label, unit: "CPU ms", quarrel: Math.max(...times), target: "under 5,000" };
}

export default async function* runEstamoraBenchmark(): AsyncIterable<BenchmarkRow> {
  yield* measurePredicates();
  yield* measureVectors();
  yield* measureCompiledTokens();
}
