/**
 * Compares the certified oracle with one uncertified ml-matrix call and with mathjs at 50 digits, on the same requests.
 */
import { all, create } from "mathjs";
import { EigenvalueDecomposition, Matrix, solve } from "ml-matrix";
import { getEnclosure, numericsOracle } from "../oracles/numerics/index.ts";
import { type NumericsRequest, REQUEST_SCHEMA, type Vector } from "../src/contracts/numerics.ts";
import { Random } from "../src/core/random.ts";
import { type BenchmarkRow, getCpuMs, measureRates } from "./measure.ts";

type Engine = (request: NumericsRequest) => unknown;

const SIZES = [4, 16, 64];
const SAMPLE_SIZE = 32;
/**
 * mathjs takes seconds per large eigenvalue problem, so it runs for a time budget instead of a fixed number of rounds.
 */
const BIG_NUMBER_CPU_MS = 500;

const math = create(all, { number: "BigNumber", precision: 50 });

/** Generates a dense request with full-precision entries from -1 to 1. */
function generateRequest(n: number, isSolve: boolean, random: Random): NumericsRequest {
  const generateVector = (): number[] => Array.from({ length: n }, () => 2 * random.nextFloat() - 1);
  const matrix = Array.from({ length: n }, generateVector);
  const header = { schema: REQUEST_SCHEMA, request_id: "bench", tolerance: { absolute: 0, relative: 0 } } as const;
  if (isSolve) return { ...header, operation: "MATRIX_SOLVE", inputs: { matrix, rhs: generateVector() } };
  for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) matrix[j][i] = matrix[i][j];
  return { ...header, operation: "SYMMETRIC_EIGENVALUES", inputs: { matrix } };
}

function runOracle(request: NumericsRequest): void {
  if (!getEnclosure(numericsOracle.computeExpected(request))) throw new Error("The oracle returned no enclosure.");
}

function runMlMatrix({ inputs: { matrix, rhs } }: NumericsRequest): unknown {
  const a = new Matrix(matrix as number[][]);
  if (rhs) return solve(a, Matrix.columnVector(rhs as number[])).to1DArray();
  return new EigenvalueDecomposition(a, { assumeSymmetric: true }).realEigenvalues;
}

function runBigNumber({ inputs: { matrix, rhs } }: NumericsRequest): unknown {
  const toBigNumbers = (vector: Vector) => vector.map((entry) => math.bignumber(entry));
  return rhs
    ? math.lusolve(matrix.map(toBigNumbers), toBigNumbers(rhs))
    : math.eigs(matrix.map(toBigNumbers), { eigenvectors: false });
}

function createWorkload(requests: readonly NumericsRequest[], runEngine: Engine): () => number {
  return () => {
    for (const request of requests) runEngine(request);
    return requests.length;
  };
}

function measureBigNumberRate(requests: readonly NumericsRequest[]): number {
  const startMs = getCpuMs();
  let callCount = 0;
  do runBigNumber(requests[callCount++ % SAMPLE_SIZE]);
  while (getCpuMs() - startMs < BIG_NUMBER_CPU_MS);
  return (callCount * 1000) / (getCpuMs() - startMs);
}

export default function* runBenchmark(): Iterable<BenchmarkRow> {
  const random = new Random(1);
  for (const isSolve of [true, false]) {
    // Warm up mathjs, which builds each function on its first call.
    measureBigNumberRate(Array.from({ length: SAMPLE_SIZE }, () => generateRequest(SIZES[0], isSolve, random)));
    for (const n of SIZES) {
      const requests = Array.from({ length: SAMPLE_SIZE }, () => generateRequest(n, isSolve, random));
      const [quarrel, value] = measureRates([
        createWorkload(requests, runOracle),
        createWorkload(requests, runMlMatrix),
      ]);
      const row = {
        label: `Certified ${isSolve ? "solve" : "eigenvalues"}, n = ${n}`,
        unit: "calls per CPU second",
        quarrel,
      };
      yield { ...row, peer: { name: "ml-matrix", value }, target: "at least 1x" };
      yield {
        ...row,
        peer: { name: "mathjs BigNumber", value: measureBigNumberRate(requests) },
        target: "at least 200x",
      };
    }
  }
}
