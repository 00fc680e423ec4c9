/** The fixed sample of a suite: the same cases in every process and every run, as long as the generator is unchanged. */
import { countNodes, type Json } from "../../core/json.ts";
import { Random } from "../../core/random.ts";
import type { AnySuite } from "../../core/suite.ts";

/** Each batch enables a different subset of the generator's features. */
const BATCH_SIZE = 16;
const SAMPLE_SEED = 0x5eed;

const samples = new WeakMap<AnySuite, Json[]>();

/** Returns the first `count` cases of the sample, or fewer if they have more than `nodesMax` nodes together. */
export function getSampleCases(suite: AnySuite, count: number, nodesMax = Infinity): Json[] {
  const cases = samples.getOrInsert(suite, []);
  let length = 0;
  for (let nodeCount = 0; length < count && nodeCount < nodesMax; nodeCount += countNodes(cases[length++])) {
    if (length < cases.length) continue;
    const generateCase = suite.generator.createBatch({ random: new Random(SAMPLE_SEED, length), firstIndex: length });
    for (let index = 0; index < BATCH_SIZE; index++) cases.push(generateCase().case);
  }
  return cases.slice(0, length);
}
