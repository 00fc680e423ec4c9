/**
 * Benchmarks valid value generation against json-schema-faker and against fast-check arbitraries written for one
 * schema.
 */
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as fc from "fast-check";
import { createGeneratorSync, type JsonSchema } from "json-schema-faker";
import { createSchemaGenerator } from "../generators/schema/generator.ts";
import { fromSchema } from "../generators/schema/index.ts";
import { Random } from "../src/core/random.ts";
import { loadSchema, splitSource } from "../src/files/schema-file.ts";
import { CONTRACT_SOURCES, listSchemaStoreFiles } from "../test/support/schema-corpora.ts";
import { eventArbitrary } from "./event-arbitrary.ts";
import { type BenchmarkRow, getCpuMs, measureRates } from "./measure.ts";

const ROUND_MS = { contract: 200, store: 25 };
const SIZE_SAMPLE_COUNT = 300;
const VALUES_PER_CALL = 10;

type ValueSource = () => unknown;

function readJson(file: string): Record<string, object> {
  return JSON.parse(readFileSync(file, "utf8"));
}

function createQuarrelSource(source: string): ValueSource {
  const generateCase = createSchemaGenerator(loadSchema(source)).createBatch({
    random: new Random(1),
    firstIndex: 0,
    mode: "valid",
  });
  return () => generateCase().case;
}

/**
 * json-schema-faker reads one document, so definitions from other files are inlined. A call that throws counts as 0
 * bytes.
 */
function createFakerSource(source: string): ValueSource {
  const { file, pointer } = splitSource(source);
  const document = readJson(file);
  const $defs = { ...document.$defs };
  const inlineReferences = (schema: object): object =>
    JSON.parse(JSON.stringify(schema), (key, value) => {
      const [, referencedFile, name] = (key === "$ref" && /^([\w.]+\.json)#\/\$defs\/(\w+)$/.exec(value)) || [];
      if (referencedFile === undefined) return value;
      if (!(name in $defs))
        Object.assign($defs, inlineReferences(readJson(join(dirname(file), referencedFile)).$defs), { ...$defs });
      return `#/$defs/${name}`;
    });
  Object.assign($defs, inlineReferences($defs));
  const schema = { ...inlineReferences(pointer ? document[pointer.slice(1)] : document), $defs } as JsonSchema;
  const faker = createGeneratorSync({ seed: 1 });
  return () => {
    try {
      return faker.generate(schema);
    } catch {
      return undefined;
    }
  };
}

/** `fc.sample` is asynchronous and `measureRates` is not, so the source calls `generate` directly, without bias. */
async function createArbitrarySource(arbitrary: fc.Arbitrary<unknown>): Promise<ValueSource> {
  const random = await createFastCheckRandom();
  return () => arbitrary.generate(random, undefined).value;
}

/** Returns fast-check's default PRNG with a fixed seed. fast-check exposes it only as the argument of `generate`. */
async function createFastCheckRandom(): Promise<fc.Random> {
  class RandomArbitrary extends fc.Arbitrary<fc.Random> {
    generate(random: fc.Random): fc.Value<fc.Random> {
      return new fc.Value(random, undefined);
    }
    canShrinkWithoutContext(_value: unknown): _value is fc.Random {
      return false;
    }
    shrink(): IteratorObject<fc.Value<fc.Random>> {
      return [].values();
    }
  }
  const [random] = await fc.sample(new RandomArbitrary(), { numRuns: 1, seed: 1 });
  return random;
}

function measureMeanBytes(source: ValueSource): number {
  const serializedValues = Array.from({ length: SIZE_SAMPLE_COUNT }, () => JSON.stringify(source()) ?? "");
  return Buffer.byteLength(serializedValues.join("")) / SIZE_SAMPLE_COUNT;
}

/** Returns MB/s for each source. Sizes are measured separately, so that the timing excludes serialization. */
function measureThroughput(sources: readonly ValueSource[], roundMs: number): number[] {
  const sizes = sources.map(measureMeanBytes);
  const createWorkload = (source: ValueSource) => (): number => {
    for (let index = 0; index < VALUES_PER_CALL; index++) source();
    return VALUES_PER_CALL;
  };
  return measureRates(sources.map(createWorkload), roundMs).map((rate, index) => (rate * sizes[index]) / 1e6);
}

function computeGeometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

function createFakerRow(label: string, pairs: readonly number[][], target?: string): BenchmarkRow {
  const [quarrel, value] = [0, 1].map((side) => computeGeometricMean(pairs.map((pair) => pair[side])));
  return { label, unit: "MB/s", quarrel, peer: { name: "json-schema-faker", value }, target };
}

function measureFirstValueLatency(sources: readonly string[]): BenchmarkRow {
  const times = sources.map((source) => {
    const startMs = getCpuMs();
    createQuarrelSource(source)();
    return { source, ms: getCpuMs() - startMs };
  });
  const { source, ms } = times.reduce((slowest, timing) => (timing.ms > slowest.ms ? timing : slowest));
  return { label: `Slowest first value (${basename(source)})`, unit: "CPU ms", quarrel: ms, target: "under 1,000" };
}

export default async function* runBenchmark(): AsyncIterable<BenchmarkRow> {
  const storeFiles = listSchemaStoreFiles();
  yield measureFirstValueLatency([...Object.values(CONTRACT_SOURCES), ...storeFiles]);

  const compareThroughput = (source: string, roundMs: number): number[] =>
    measureThroughput([createQuarrelSource(source), createFakerSource(source)], roundMs);
  const contracts = Object.entries(CONTRACT_SOURCES).map(([name, source]) => ({
    name,
    pair: compareThroughput(source, ROUND_MS.contract),
  }));
  for (const { name, pair } of contracts) yield createFakerRow(`Valid values: ${name}`, [pair], "at least 10x");
  const pairs = storeFiles.map((file) => compareThroughput(file, ROUND_MS.store)).filter(([, faker]) => faker > 0);
  yield createFakerRow(`Valid values: ${pairs.length} SchemaStore schemas, geometric mean`, pairs, "at least 10x");

  const { event } = CONTRACT_SOURCES;
  const sources = [
    createQuarrelSource(event),
    await createArbitrarySource(fromSchema(readJson(event))),
    await createArbitrarySource(eventArbitrary),
  ];
  const [direct, asArbitrary, value] = measureThroughput(sources, ROUND_MS.contract);
  const peer = { name: "fast-check, written for it", value };
  yield { label: "Valid events", unit: "MB/s", quarrel: direct, peer, target: "at least 3x" };
  yield { label: "Valid events through fromSchema", unit: "MB/s", quarrel: asArbitrary, peer, target: "at least 3x" };
}
