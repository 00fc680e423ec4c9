/** The shrinking challenge compared with fast-check and Hypothesis, and the shrink time of large values. */
import { isDeepStrictEqual } from "node:util";
import { Random } from "../src/core/random.ts";
import { shrink } from "../src/shrink.ts";
import {
  createSignatureFunction,
  findCounterexample,
  PROBLEMS,
  type Problem,
} from "../test/support/shrinking-challenge.ts";
import { type BenchmarkRow, getCpuMs } from "./measure.ts";

const RUNS = 100;

async function* measureProblem(problem: Problem): AsyncIterable<BenchmarkRow> {
  const getSignature = createSignatureFunction(problem);
  const totals = { evaluations: 0, quarrel: 0, fastCheck: 0 };
  for (let seed = 1; seed <= RUNS; seed++) {
    const { smallest, evaluations } = await shrink(await findCounterexample(problem, seed), getSignature);
    totals.evaluations += evaluations;
    totals.quarrel += Number(isDeepStrictEqual(smallest, problem.minimum));
    totals.fastCheck += Number(isDeepStrictEqual(await findCounterexample(problem, seed, true), problem.minimum));
  }
  const { name, hypothesisEvaluations } = problem;
  yield {
    label: `${name}: minimum reached`,
    unit: `of ${RUNS} runs`,
    quarrel: totals.quarrel,
    peer: { name: "fast-check", value: totals.fastCheck },
    target: "every run",
  };
  yield {
    label: `${name}: mean cost`,
    unit: "evaluations",
    quarrel: totals.evaluations / RUNS,
    ...(hypothesisEvaluations && {
      peer: { name: "Hypothesis (published)", value: hypothesisEvaluations },
      target: "at most half",
    }),
  };
}

async function measureShrinkTime<Value>(
  label: string,
  start: Value,
  isFailing: (value: Value) => boolean,
): Promise<BenchmarkRow> {
  const startMs = getCpuMs();
  await shrink(start, (value) => (isFailing(value) ? "fails" : undefined));
  return { label, unit: "CPU ms", quarrel: getCpuMs() - startMs };
}

function createArray<Item>(length: number, createItem: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => createItem(index));
}

function getDepth(value: unknown): number {
  return Array.isArray(value) ? 1 + Math.max(0, ...value.map(getDepth)) : 0;
}

export default async function* benchmarkShrinking(): AsyncIterable<BenchmarkRow> {
  for (const problem of PROBLEMS) yield* measureProblem(problem);

  const random = new Random(1);
  const matrix = createArray(64, () => createArray(64, () => random.nextFloat()));
  const records = createArray(15_000, (id) => ({
    id,
    name: `user${random.nextIntBelow(1e9)}`,
    score: random.nextFloat(),
  }));
  const nested = createArray(500, (level) => level).reduce<unknown[]>((inner, level) => [level, inner], []);
  yield await measureShrinkTime(
    "64x64 matrix, every entry needed",
    matrix,
    (rows) => rows.flat().filter(Boolean).length === 4096,
  );
  yield await measureShrinkTime("1 MB of records, one needed", records, (items) => items.some(({ id }) => id === 7777));
  yield await measureShrinkTime(
    "1 MB of records, most needed",
    records,
    (items) => items.filter(({ name }) => name).length > 12_000,
  );
  yield await measureShrinkTime("nesting 500 deep, most needed", nested, (value) => getDepth(value) >= 450);
}
