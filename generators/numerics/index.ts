/**
 * Generates valid numerics requests by combining a structure, a distribution, perturbations, a right-hand side and a
 * tolerance.
 */
import { type NumericsRequest, type Operation, REQUEST_SCHEMA, SIZE_MAX } from "../../src/contracts/numerics.ts";
import { UsageError } from "../../src/core/errors.ts";
import type { CaseGenerator, GeneratedCase } from "../../src/core/generator.ts";
import type { Random } from "../../src/core/random.ts";
import { applyBoundary, BOUNDARIES } from "./boundaries.ts";
import { COMMON_DISTRIBUTIONS, DISTRIBUTIONS, type Distribution } from "./distributions.ts";
import { getMatrixMaxAbs, getRangeScaleFactor, mirrorUpperTriangle } from "./matrices.ts";
import { addAsymmetry, PERTURBATIONS, type Perturbation, scaleMatrix } from "./perturbations.ts";
import type { Problem } from "./problem.ts";
import { COMMON_STRUCTURES, type MatrixContext, STRUCTURES, type Structure } from "./structures.ts";
import {
  COMMON_RIGHT_HAND_SIDES,
  generateExpectedVector,
  generateTolerance,
  type RhsGenerator,
  RIGHT_HAND_SIDES,
} from "./vectors.ts";

/** The generator features enabled for one batch (swarm testing). */
interface SwarmConfig {
  readonly structures: readonly Structure[];
  readonly distributions: readonly Distribution[];
  readonly perturbations: readonly Perturbation[];
  readonly rightHandSides: readonly RhsGenerator[];
  /** Probability of applying one more perturbation. */
  readonly perturbationProbability: number;
}

const COMMON_SWARM: SwarmConfig = {
  structures: COMMON_STRUCTURES,
  distributions: COMMON_DISTRIBUTIONS,
  perturbations: PERTURBATIONS,
  rightHandSides: COMMON_RIGHT_HAND_SIDES,
  perturbationProbability: 0,
};

const SMALL_SIZES = [1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 7, 8];
const SMALL_SIZE_MAX = 8;
const MEDIUM_SIZE_MAX = 17;
/** Cost is cubic in the size, so even at these rates the large cases take over half of the run time. */
const MEDIUM_PROBABILITY = 0.05;
const LARGE_PERIOD = 40;
/**
 * The step between consecutive large sizes. It is about a third of their range, so that a short run samples the whole
 * range.
 */
const LARGE_STRIDE = 16;
const PERTURBATIONS_MAX = 3;
const WEIGHTED_OPERATIONS: readonly Operation[] = [
  "MATRIX_SOLVE",
  "MATRIX_SOLVE",
  "VALIDATE_REFERENCE_VECTOR",
  "SYMMETRIC_EIGENVALUES",
  "SYMMETRIC_EIGENVALUES",
];

function generateSwarmConfig(random: Random): SwarmConfig {
  return {
    structures: random.pickSubset(STRUCTURES),
    distributions: random.pickSubset(DISTRIBUTIONS),
    perturbations: random.pickSubset(PERTURBATIONS),
    rightHandSides: random.pickSubset(RIGHT_HAND_SIDES),
    perturbationProbability: random.pickItem([0.1, 0.4, 0.7]),
  };
}

/**
 * Picks the size and operation of case `index`. Large cases are too rare to sample randomly, so their sizes and
 * operations rotate with coprime periods.
 */
function pickShape(index: number, random: Random): { n: number; operation: Operation } {
  if (index % LARGE_PERIOD === LARGE_PERIOD / 2) {
    const largeCaseIndex = Math.floor(index / LARGE_PERIOD);
    const n = MEDIUM_SIZE_MAX + 1 + ((largeCaseIndex * LARGE_STRIDE) % (SIZE_MAX - MEDIUM_SIZE_MAX));
    return { n, operation: WEIGHTED_OPERATIONS[largeCaseIndex % WEIGHTED_OPERATIONS.length] };
  }
  const isMedium = random.nextBoolean(MEDIUM_PROBABILITY);
  const n = isMedium ? random.nextIntBetween(SMALL_SIZE_MAX + 1, MEDIUM_SIZE_MAX) : random.pickItem(SMALL_SIZES);
  return { n, operation: random.pickItem(WEIGHTED_OPERATIONS) };
}

function generateMatrix(context: MatrixContext, swarm: SwarmConfig, isForEigenvalues: boolean): number[][] {
  const { random, isSymmetric } = context;
  let matrix = random.pickItem(swarm.structures)(context);
  if (isSymmetric) mirrorUpperTriangle(matrix);
  for (let count = 0; count < PERTURBATIONS_MAX && random.nextBoolean(swarm.perturbationProbability); count++) {
    matrix = random.pickItem(swarm.perturbations)(matrix, context);
  }
  // An eigenvalue can be `n` times the largest entry, and an engine may reject a result that is out of range.
  const headroom = isForEigenvalues && random.nextBoolean(0.7) ? context.n : 1;
  scaleMatrix(matrix, getRangeScaleFactor(getMatrixMaxAbs(matrix) * headroom));
  if (isSymmetric && random.nextBoolean(swarm.perturbationProbability / 3))
    addAsymmetry(matrix, random, isForEigenvalues);
  return matrix;
}

function generateRequest(
  id: string,
  operation: Operation,
  n: number,
  swarm: SwarmConfig,
  random: Random,
): NumericsRequest {
  const isForEigenvalues = operation === "SYMMETRIC_EIGENVALUES";
  const sampleEntry = random.pickItem(swarm.distributions)(random);
  const context = { n, random, sampleEntry, isSymmetric: isForEigenvalues || random.nextBoolean(0.3) };
  const matrix = generateMatrix(context, swarm, isForEigenvalues);
  const tolerance = generateTolerance(random);
  if (isForEigenvalues) return { schema: REQUEST_SCHEMA, request_id: id, operation, inputs: { matrix }, tolerance };
  const { rhs, solution } = random.pickItem(swarm.rightHandSides)(matrix, context);
  if (operation === "MATRIX_SOLVE") {
    return { schema: REQUEST_SCHEMA, request_id: id, operation, inputs: { matrix, rhs }, tolerance };
  }
  const expected = generateExpectedVector(solution ?? rhs, tolerance, random);
  return { schema: REQUEST_SCHEMA, request_id: id, operation, inputs: { matrix, rhs, expected }, tolerance };
}

/** Generates a problem of size `n` from a new swarm configuration. */
export function generateProblem(n: number, operation: Operation, random: Random): Problem {
  return generateRequest("q", operation, n, generateSwarmConfig(random), random).inputs;
}

/** Returns a batch function whose cases all have size `n` and the same `operation`. */
export function createFixedShapeBatch(n: number, operation: Operation): CaseGenerator<NumericsRequest>["createBatch"] {
  return ({ random }) => {
    const swarm = generateSwarmConfig(random);
    return () => ({ case: generateRequest("q", operation, n, swarm, random), valid: true });
  };
}

function generateRandomCase(index: number, swarm: SwarmConfig, random: Random): GeneratedCase<NumericsRequest> {
  const { n, operation } = pickShape(index, random);
  const features = n > SMALL_SIZE_MAX && random.nextBoolean(0.5) ? COMMON_SWARM : swarm;
  return { case: generateRequest(`q${index}`, operation, n, features, random), valid: true };
}

function generateBoundaryCase(index: number, swarm: SwarmConfig, random: Random): GeneratedCase<NumericsRequest> {
  const boundary = BOUNDARIES[index % BOUNDARIES.length];
  const n = boundary.n ?? random.pickItem(SMALL_SIZES);
  const request = generateRequest(`q${index}`, random.pickItem(boundary.operations), n, swarm, random);
  return { case: applyBoundary(request, boundary, random), valid: true, rule: boundary.rule };
}

/** One in this many search cases is a boundary case. Three boundaries have the maximum size and are expensive. */
const BOUNDARY_PERIOD = 200;
/** Shorter period for the first pass over `BOUNDARIES`, so that a short run covers all of them. */
const FIRST_BOUNDARY_PERIOD = 10;

export const numericsGenerator: CaseGenerator<NumericsRequest> = {
  createBatch({ random, firstIndex, mode }) {
    if (mode === "invalid") {
      throw new UsageError("Suite numerics has no invalid cases. For those: quarrel generate requests --mode invalid");
    }
    const swarm = generateSwarmConfig(random);
    let nextIndex = firstIndex;
    return () => {
      const index = nextIndex++;
      if (mode === "boundary") return generateBoundaryCase(index, swarm, random);
      const period = index < FIRST_BOUNDARY_PERIOD * BOUNDARIES.length ? FIRST_BOUNDARY_PERIOD : BOUNDARY_PERIOD;
      const isBoundaryCase = mode === undefined && index % period === period - 1;
      return isBoundaryCase
        ? generateBoundaryCase(Math.floor(index / period), swarm, random)
        : generateRandomCase(index, swarm, random);
    };
  },
  listBoundaries: () => BOUNDARIES.map(({ rule }) => ({ rule, valid: true })),
};
