/** Compares the library's `fuzz` with `fc.assert`, on 1,000 integer arrays for which two sort functions must agree. */
import { execaNode } from "execa";
import { type BenchmarkRow, computeMedian } from "./measure.ts";
import { createProject } from "./project.ts";

const PROCESS_COUNT = 5;
const CALL_COUNT = 9;

/** Prints the duration of each call in ms. The imports are not timed. */
const SCRIPT = `import { mkdtempSync } from "node:fs";
import * as fc from ${JSON.stringify(import.meta.resolve("fast-check"))};
import { fuzz } from ${JSON.stringify(import.meta.resolve("../dist/src/index.js"))};
const reference = (list) => list.toSorted((left, right) => left - right);
const subjects = { correct: (list) => [...list].sort((left, right) => left - right), faulty: (list) => [...list].sort() };
const schema = { type: "array", maxItems: 20, items: { type: "integer", minimum: -1000, maximum: 1000 } };
const runPeer = (seed) => fc.assert(
  fc.property(fc.array(fc.integer({ min: -1000, max: 1000 }), { maxLength: 20 }),
    (list) => JSON.stringify(subjects.correct(list)) === JSON.stringify(reference(list))),
  { numRuns: 1000, seed });
const kind = process.argv[2];
const durations = [];
for (let seed = 0; seed < ${CALL_COUNT}; seed++) {
  const fixtures = mkdtempSync("fixtures-");
  const startMs = performance.now();
  if (kind === "peer") await runPeer(seed);
  else {
    const suite = { name: "sort", schema, reference, subjects: { subject: subjects[kind] } };
    const { findings } = await fuzz(suite, { runs: 1000, seed, fixtures });
    if ((findings.length > 0) !== (kind === "faulty")) throw new Error("Unexpected findings");
  }
  durations.push(performance.now() - startMs);
}
console.log(JSON.stringify(durations));
`;

export default async function* benchmarkLibrary(): AsyncIterable<BenchmarkRow> {
  const cwd = createProject({ "measure.mjs": SCRIPT });
  const samples: Record<string, number[][]> = { peer: [], correct: [], faulty: [] };
  for (let round = 0; round < PROCESS_COUNT; round++) {
    for (const [kind, durations] of Object.entries(samples))
      durations.push(JSON.parse((await execaNode("measure.mjs", [kind], { cwd })).stdout));
  }
  const selections = {
    "first call of a process": (durations: number[]): number => durations[0],
    "later calls": (durations: number[]): number => computeMedian(durations.slice(1)),
  };
  for (const [label, selectDuration] of Object.entries(selections)) {
    const getMedianMs = (kind: string): number => computeMedian(samples[kind].map(selectDuration));
    const shared = { unit: "ms", peer: { name: "a passing fast-check run", value: getMedianMs("peer") } };
    yield {
      label: `1,000 passing cases, ${label}`,
      quarrel: getMedianMs("correct"),
      target: "at most 0.5x",
      ...shared,
    };
    yield { label: `A bug to its fixture, ${label}`, quarrel: getMedianMs("faulty"), target: "at most 5x", ...shared };
  }
}
