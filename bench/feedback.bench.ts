/** The benefit of feedback on bugs behind nested conditions, and its overhead on bugs that do not need it. */
import { join, resolve } from "node:path";
import type { Json } from "../src/core/json.ts";
import { Campaign } from "../src/engine/campaign.ts";
import { runSearch, runSeedCorpora, type SearchOptions } from "../src/engine/scheduler.ts";
import type { Target } from "../src/engine/target.ts";
import { InProcessWorker } from "../src/engine/workers/in-process-worker.ts";
import type { BatchResult, BatchTask, Counterexample } from "../src/engine/workers/tasks.ts";
import { prepareTarget } from "../src/fuzz.ts";
import { FAULTY_TOTALS, getCorruptedFields, ORDER_SCHEMA, removeBugs } from "../test/support/guarded-bugs.ts";
import { createPricerSource, getFieldName, NESTED_BUGS, SHIPMENT_SCHEMA } from "../test/support/nested-bugs.ts";
import { type BenchmarkRow, getCpuMs } from "./measure.ts";
import { createProject } from "./project.ts";

const BASELINE_NAME = "no feedback";
const RUN_MS = 60_000;
const THROUGHPUT_MS = 5000;
const WARM_UP_MS = 2000;
/** The search is deterministic for a seed, so the fastest of several repeats has the least noise. */
const REPEATS = { min: 3, budgetMs: 150 };

/**
 * For each suite: the module of its planted bugs, the table of bug names, and the expression for the subject with bug
 * `name`.
 */
const PLANTED_SUITES = [
  ["numerics", "planted-numerics", "all.PLANTED", "all.createPlantedEngine(name)"],
  ["events", "buggy-event-validator", "all.INJECTED_BUGS", "all.createValidator(name)"],
  ["requests", "buggy-request-validator", "all.INJECTED_BUGS", "all.createValidator(name)"],
  ["predicates", "predicate-bugs", "all.INJECTED_BUGS", "all.createEvaluator(name)"],
  ["vectors", "faulty-tokens", "all", "adoptToken(all[name] ?? SoundToken)"],
];

interface RunOptions {
  readonly seed: number;
  readonly timeMs: number;
  /** Undefined for a run without feedback. */
  readonly corpus?: readonly Json[];
  isOver?(examples: readonly Counterexample[], campaign: Campaign): boolean;
}

interface RunResult {
  readonly campaign: Campaign;
  readonly examples: readonly Counterexample[];
  readonly ms: number;
}

/**
 * Runs a timed search in this process, as with `--corpus`. Without `corpus` the seed batches never run, so feedback
 * never starts.
 */
async function runTimedSearch(
  target: Target,
  worker: InProcessWorker,
  { seed, timeMs, corpus, isOver }: RunOptions,
): Promise<RunResult> {
  const campaign = new Campaign(target, { seed, seeds: corpus ?? [] });
  const examples: Counterexample[] = [];
  const [startMs, startCpuMs] = [Date.now(), getCpuMs()];
  await new Promise((resolveRun, rejectRun) => {
    const runTask = (task: BatchTask): Promise<BatchResult> =>
      isOver?.(examples, campaign) ? new Promise(() => resolveRun(undefined)) : worker.runTask(task);
    const options: SearchOptions = {
      campaigns: [campaign],
      workers: { capacity: 1, runTask },
      endsAt: startMs + timeMs,
      signal: new AbortController().signal,
      getElapsedSeconds: () => (Date.now() - startMs) / 1000,
      onCounterexample: (_, example) => examples.push(example),
    };
    Promise.resolve(corpus && runSeedCorpora(options))
      .then(() => runSearch(options))
      .then(resolveRun, rejectRun);
  });
  return { campaign, examples, ms: getCpuMs() - startCpuMs };
}

/** Each bug in `faultySource` corrupts one output field. */
async function* measureNestedBugs(
  style: string,
  schema: object,
  faultySource: string,
  referenceSource: string,
  bugs: readonly string[],
): AsyncIterable<BenchmarkRow> {
  const directory = createProject({ "faulty.mjs": faultySource, "reference.mjs": referenceSource });
  const [faulty, reference] = ["faulty.mjs", "reference.mjs"].map((name) => join(directory, name));
  const { target } = await prepareTarget({ name: "custom", schema, reference, subjects: { faulty } }, {});
  const searchTarget = (options: Omit<RunOptions, "timeMs">): Promise<RunResult> =>
    runTimedSearch(target, new InProcessWorker(() => target), { timeMs: RUN_MS, ...options });
  const countFoundBugs = (examples: readonly Counterexample[]): number =>
    bugs.filter((bug) => examples.some(({ result }) => result.signature.includes(bug))).length;

  let allFoundMs: number | undefined;
  const startCpuMs = getCpuMs();
  const first = await searchTarget({
    seed: 1,
    corpus: [],
    isOver: (examples) => {
      if (allFoundMs === undefined && countFoundBugs(examples) === bugs.length) allFoundMs = getCpuMs() - startCpuMs;
      return false;
    },
  });
  const baseline = await searchTarget({ seed: 1 });
  yield {
    label: `Of ${bugs.length} bugs behind ${style}, found in a minute`,
    unit: "bugs",
    quarrel: countFoundBugs(first.examples),
    peer: { name: BASELINE_NAME, value: countFoundBugs(baseline.examples) },
    target: "all, against at most 2",
  };
  yield { label: "The last of them", unit: "CPU ms", quarrel: allFoundMs ?? Infinity };

  const { cases, featureCount } = first.campaign.corpus;
  const second = await searchTarget({
    seed: 2,
    corpus: cases,
    isOver: (_, { corpus }) => corpus.featureCount >= featureCount,
  });
  yield {
    label: `A second run reaches the first run's ${featureCount} features`,
    unit: "CPU ms",
    quarrel: second.campaign.corpus.featureCount >= featureCount ? second.ms : Infinity,
    peer: { name: "the first run", value: first.ms },
    target: "at most 0.1x",
  };
}

/**
 * Returns one module for all bugs of a suite, so that it is instrumented once. `globalThis.plantedBug` selects the
 * active bug.
 */
function createSwitchableModule(file: string, table: string, subject: string): string {
  const formatImportSource = (path: string): string => `from ${JSON.stringify(resolve(path))};`;
  return `import * as all ${formatImportSource(`test/support/${file}.mjs`)}
import { SoundToken } ${formatImportSource("src/suites/vectors/subjects/reference-token.ts")}
import { adoptToken } ${formatImportSource("src/suites/vectors/subjects/token.ts")}
export const bugs = Object.keys(${table});
const subjects = new Map();
export default (request) => {
  const name = globalThis.plantedBug;
  if (!subjects.has(name)) subjects.set(name, ${subject.replace("(name)", "(...(name ? [name] : []))")});
  return subjects.get(name)(request);
};`;
}

async function* measureOverhead(suite: string, module: string): AsyncIterable<BenchmarkRow> {
  const file = join(createProject({ "planted.mjs": module }), "planted.mjs");
  const { target } = await prepareTarget(suite, { subjects: [file] });
  const worker = new InProcessWorker(() => target);
  const { bugs }: { bugs: string[] } = await import(file);
  const ratios: number[] = [];
  await runTimedSearch(target, worker, { seed: 0, timeMs: WARM_UP_MS });
  for (const [seed, bug] of bugs.entries()) {
    Reflect.set(globalThis, "plantedBug", bug);
    const minMs = [Infinity, Infinity];
    const endMs = getCpuMs() + REPEATS.budgetMs;
    for (let repeat = 0; repeat < REPEATS.min || getCpuMs() < endMs; repeat++) {
      for (const [variantIndex, corpus] of [[], undefined].entries()) {
        const options = {
          seed,
          timeMs: RUN_MS,
          corpus,
          isOver: (examples: readonly Counterexample[]) => examples.length > 0,
        };
        const { examples, ms } = await runTimedSearch(target, worker, options);
        if (examples.length > 0) minMs[variantIndex] = Math.min(minMs[variantIndex], ms);
      }
    }
    ratios.push(minMs[0] / minMs[1]);
  }
  yield {
    label: `${suite}: time with feedback over time without, worst of ${bugs.length} planted bugs`,
    unit: "times",
    quarrel: Math.max(...ratios),
    target: "at most 2",
  };

  Reflect.set(globalThis, "plantedBug", undefined);
  const measureThroughput = async (corpus?: Json[]): Promise<number> => {
    const { campaign, ms } = await runTimedSearch(target, worker, { seed: 0, timeMs: THROUGHPUT_MS, corpus });
    return ((campaign.stats.cases - campaign.stats.guided) * 1000) / ms;
  };
  // The first search loads the instrumenter, which is a one-time cost per run.
  await measureThroughput([]);
  yield {
    label: `${suite}: the generator's own cases, once feedback is on`,
    unit: "per CPU second",
    quarrel: await measureThroughput([]),
    peer: { name: BASELINE_NAME, value: await measureThroughput() },
    target: "at least 0.5x",
  };
}

export default async function* benchmarkFeedback(): AsyncIterable<BenchmarkRow> {
  const nested = Object.keys(NESTED_BUGS);
  yield* measureNestedBugs(
    "nested ifs",
    SHIPMENT_SCHEMA,
    createPricerSource(nested),
    createPricerSource([]),
    nested.map(getFieldName),
  );
  yield* measureNestedBugs(
    "chains, helpers and guards",
    ORDER_SCHEMA,
    FAULTY_TOTALS,
    removeBugs(FAULTY_TOTALS),
    getCorruptedFields(FAULTY_TOTALS),
  );
  for (const [suite, file, table, subject] of PLANTED_SUITES)
    yield* measureOverhead(suite, createSwitchableModule(file, table, subject));
}
