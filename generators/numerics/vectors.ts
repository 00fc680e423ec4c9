/** Generators for right-hand sides, tolerances and expected vectors. */
import type { Matrix, Tolerance } from "../../src/contracts/numerics.ts";
import type { Random } from "../../src/core/random.ts";
import {
  COMMON_DISTRIBUTIONS,
  DECIMAL_EXPONENT_MAX,
  DECIMAL_EXPONENT_MIN,
  DISTRIBUTIONS,
  generateDouble,
  generateSign,
  getPowerOfTen,
} from "./distributions.ts";
import {
  clampValueToRange,
  computeDotProduct,
  createVector,
  getMatrixMaxAbs,
  getRangeScaleFactor,
  getVectorMaxAbs,
} from "./matrices.ts";
import type { MatrixContext } from "./structures.ts";

export interface GeneratedRhs {
  readonly rhs: number[];
  /** The solution from which `rhs` was computed, if any. */
  readonly solution?: number[];
}

export type RhsGenerator = (matrix: Matrix, context: MatrixContext) => GeneratedRhs;

function scaleVector(vector: number[], factor: number): number[] {
  return factor === 1 ? vector : vector.map((entry) => entry * factor);
}

/**
 * Computes `rhs` from a generated solution. That solution is in range for any condition number, so an out-of-range
 * result cannot excuse an error.
 */
function fromSolution(generateSolution: (context: MatrixContext) => number[]): RhsGenerator {
  return (matrix, context) => {
    const solution = generateSolution(context);
    const rhs = createVector(context.n, (row) => computeDotProduct(matrix[row], solution));
    const factor = getRangeScaleFactor(Math.max(getVectorMaxAbs(rhs), getVectorMaxAbs(solution)));
    return { rhs: scaleVector(rhs, factor), solution: scaleVector(solution, factor) };
  };
}

/** Scales `rhs` down for a matrix of tiny entries; otherwise nearly every solution would be out of range. */
function fromRhs(generateRhs: (context: MatrixContext) => number[]): RhsGenerator {
  return (matrix, context) => {
    const maxMagnitude = getMatrixMaxAbs(matrix);
    return { rhs: scaleVector(generateRhs(context), maxMagnitude > 0 && maxMagnitude < 1e-6 ? maxMagnitude : 1) };
  };
}

function generateCommonVector({ n, random }: MatrixContext): number[] {
  return createVector(n, random.pickItem(COMMON_DISTRIBUTIONS)(random));
}

function generateScaledVector(context: MatrixContext): number[] {
  const { n, random } = context;
  const factor = getPowerOfTen(
    random.nextIntBetween(random.pickItem([-20, -20, DECIMAL_EXPONENT_MIN]), DECIMAL_EXPONENT_MAX),
  );
  return createVector(n, () => factor * generateDouble(random));
}

function generateUnitVector({ n, random }: MatrixContext): number[] {
  const position = random.nextIntBelow(n);
  return createVector(n, (index) => Number(index === position));
}

function generateOnesVector({ n }: MatrixContext): number[] {
  return createVector(n, () => 1);
}

function generateSparseVector({ n, random, sampleEntry }: MatrixContext): number[] {
  return createVector(n, () => (random.nextBoolean(0.3) ? sampleEntry() : 0));
}

function generateArbitraryVector({ n, random }: MatrixContext): number[] {
  return createVector(n, random.pickItem(DISTRIBUTIONS)(random));
}

export const COMMON_RIGHT_HAND_SIDES: readonly RhsGenerator[] = [
  fromSolution(generateCommonVector),
  fromRhs(generateCommonVector),
];

export const RIGHT_HAND_SIDES: readonly RhsGenerator[] = [
  ...COMMON_RIGHT_HAND_SIDES,
  ...COMMON_RIGHT_HAND_SIDES,
  ...[generateOnesVector, generateUnitVector, generateScaledVector, generateArbitraryVector].flatMap(
    (generateVector) => [fromSolution(generateVector), fromRhs(generateVector)],
  ),
  fromRhs(generateSparseVector),
  fromRhs(({ n, sampleEntry }) => createVector(n, sampleEntry)),
];

export const ZERO_TOLERANCE: Tolerance = { absolute: 0, relative: 0 };
const HOST_TOLERANCE: Tolerance = { absolute: 1e-10, relative: 1e-8 };

function generateToleranceValue(random: Random): number {
  return random.pickItem([
    0,
    1,
    getPowerOfTen(-random.nextIntBetween(1, 17)),
    getPowerOfTen(-random.nextIntBetween(1, 17)),
    random.nextFloat(),
  ]);
}

/** Usually returns zero, because a tolerance can only hide errors. */
export function generateTolerance(random: Random): Tolerance {
  if (random.nextBoolean(0.65)) return ZERO_TOLERANCE;
  return random.nextBoolean(0.4)
    ? HOST_TOLERANCE
    : { absolute: generateToleranceValue(random), relative: generateToleranceValue(random) };
}

/**
 * Distances between an expected entry and the solution, as multiples of the tolerance: zero, just inside, just outside,
 * far outside.
 */
const DEVIATIONS = [0, 1 - 2 ** -10, 1 + 2 ** -10, 1e3];

/** Returns `solution` with one entry or all entries offset by one of `DEVIATIONS`. */
export function generateExpectedVector(
  solution: readonly number[],
  { absolute, relative }: Tolerance,
  random: Random,
): number[] {
  const deviation = random.pickItem(DEVIATIONS);
  const perturbedIndex = random.nextBoolean(0.5) ? random.nextIntBelow(solution.length) : undefined;
  // With zero tolerance, an engine may apply an internal threshold at any digit.
  const relativeOffset = deviation > 0 ? getPowerOfTen(-random.nextIntBetween(5, 16)) : 0;
  return solution.map((value, index) => {
    if (perturbedIndex !== undefined && index !== perturbedIndex) return value;
    // Offset towards zero, so that the solution has the larger magnitude and determines the relative tolerance.
    const step = (Math.sign(value) || generateSign(random)) * (absolute + relative * Math.abs(value));
    return clampValueToRange(value - deviation * (step || value * relativeOffset));
  });
}
