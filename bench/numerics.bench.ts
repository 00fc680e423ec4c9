/**
 * Compares a full run on ml-matrix (generator, engine, oracle, diagnosis) with fast-check arrays checked by mathjs at
 * 50 digits. Each uses one core and one size at a time. Only solves are compared, because mathjs may not terminate on
 * the eigenvalues of a BigNumber matrix.
 */
import * as fc from "fast-check";
import { all, create } from "mathjs";
import { Matrix, solve } from "ml-matrix";
import { areWithinTolerance } from "../src/contracts/numerics.ts";
import { sumCounts } from "../src/engine/stats.ts";
import { type BenchmarkRow, getCpuMs } from "./measure.ts";
import { createProject, runFuzzCommand } from "./project.ts";

const PEER_CPU_MS = 1000;
const HOST_TOLERANCE = { absolute: 1e-10, relative: 1e-8 };

const math = create(all, { number: "BigNumber", precision: 50 });
const toBigNumbers = (vector: number[]) => vector.map((entry) => math.bignumber(entry));
const toDoubles = (values: { valueOf(): unknown }): number[] => (values.valueOf() as unknown[]).flat().map(Number);

function compareSolutions(matrix: number[][], rhs: number[]): boolean {
  const actual = solve(new Matrix(matrix), Matrix.columnVector(rhs)).to1DArray();
  return areWithinTolerance(
    actual,
    toDoubles(math.lusolve(matrix.map(toBigNumbers), toBigNumbers(rhs))),
    HOST_TOLERANCE,
  );
}

/** The peer ignores mismatches and exceptions and does not shrink, which favors it. */
async function measurePeerRate(n: number): Promise<number> {
  const size = { minLength: n, maxLength: n };
  const entry = fc.integer({ min: -1e9, max: 1e9 }).map((integer) => integer / 1e6);
  const property = fc.property(fc.array(fc.array(entry, size), size), fc.array(entry, size), (matrix, rhs) => {
    try {
      compareSolutions(matrix, rhs);
    } catch {
      // mathjs throws if the matrix is singular.
    }
  });
  const startMs = getCpuMs();
  let caseCount = 0;
  for (let numRuns = 1; getCpuMs() - startMs < PEER_CPU_MS; numRuns = Math.ceil(numRuns * 1.5)) {
    await fc.assert(property, { numRuns, seed: caseCount });
    caseCount += numRuns;
  }
  return (caseCount * 1000) / (getCpuMs() - startMs);
}

const getModuleUrlLiteral = (path: string): string => JSON.stringify(new URL(`../${path}`, import.meta.url).href);

/** Measures one worker in wall-clock time. Mutation is disabled so that every case has size `n`. */
async function measureQuarrelRate(n: number): Promise<number> {
  const config = `import { createFixedShapeBatch } from ${getModuleUrlLiteral("generators/numerics/index.ts")};
    import createNumericsSuite from ${getModuleUrlLiteral("src/suites/numerics/suite.ts")};
    const generator = { createBatch: createFixedShapeBatch(${n}, "MATRIX_SOLVE") };
    export default { suites: [{ ...createNumericsSuite({}), name: "sized", generator, extractFeatures: undefined, repairCase: () => null }] };`;
  const args = "sized --subject ml-matrix/lu --time 8s --seed 1 --workers 1";
  const { verdicts, searchSeconds } = await runFuzzCommand(createProject({ "quarrel.config.mjs": config }), args);
  return sumCounts(verdicts) / searchSeconds;
}

export default async function* runBenchmark(): AsyncIterable<BenchmarkRow> {
  await measurePeerRate(4);
  for (const n of [4, 16, 64] as const) {
    yield {
      label: `A whole run of solves on ml-matrix, n = ${n}`,
      unit: "cases per second",
      quarrel: await measureQuarrelRate(n),
      peer: { name: "fast-check with mathjs BigNumber", value: await measurePeerRate(n) },
      target: "at least 50x",
    };
  }
}
