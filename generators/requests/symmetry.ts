/** Matrices just inside and just outside the symmetry tolerance. */
import { ASYMMETRY_MAX, OPERATIONS, type Operation } from "../../src/contracts/numerics.ts";
import type { Random } from "../../src/core/random.ts";
import { createTargetPair, createValidTarget } from "../acceptance/boundary-target.ts";
import { createBaselineMatrix, replaceProblem, type ValidRequest } from "./baseline.ts";
import { generateIndex, generateSize, type RequestTarget } from "./shapes.ts";

const EIGENVALUES = "SYMMETRIC_EIGENVALUES";

function getUlp(value: number): number {
  return 2 ** (Math.floor(Math.log2(value)) - 52);
}

/**
 * Returns `entry` and the largest double within `ASYMMETRY_MAX` of it, or the next double if `excess` is 1. Their
 * difference is exact.
 */
function createBoundaryPair(entry: number, excess: number): [number, number] {
  const ulp = getUlp(entry + ASYMMETRY_MAX);
  return [entry, entry + (Math.floor(ASYMMETRY_MAX / ulp) + excess) * ulp];
}

/** A relative tolerance or a comparison of magnitudes disagrees with the rule on some of these pairs. */
const PAIR_GENERATORS: Readonly<Record<string, (excess: number, random: Random) => number[]>> = {
  "beside zero": (excess) => createBoundaryPair(0, excess),
  "beside a small entry": (excess, random) => createBoundaryPair(random.pickItem([0.5, 1, 3, 100]), excess),
  "beside a large entry": (excess, random) => createBoundaryPair(random.pickItem([1e4, 1e6, 1e11]), excess),
  "of opposite signs": (excess) => [-1, 1].map((sign) => (sign * createBoundaryPair(0, excess)[1]) / 2),
};

const POSITION_SELECTORS: Readonly<Record<string, (n: number, random: Random) => [row: number, column: number]>> = {
  "the first pair": () => [0, 1],
  "the last pair": (n) => [n - 2, n - 1],
  "the corners": (n) => [0, n - 1],
  "any pair": (n, random) => {
    const column = 1 + generateIndex(n - 1, random);
    return [random.nextIntBelow(column), column];
  },
};

export function createSymmetryTargets(): RequestTarget[] {
  const limitTargets = Object.entries(PAIR_GENERATORS).flatMap(([pairLabel, generatePair]) =>
    Object.entries(POSITION_SELECTORS).flatMap(([positionLabel, selectPosition]) =>
      createTargetPair<ValidRequest>(
        `asymmetry ${ASYMMETRY_MAX}, ${pairLabel}, in ${positionLabel}`,
        (excess) => (base, random) => {
          const matrix = createBaselineMatrix(generateSize(2, random));
          const [row, column] = selectPosition(matrix.length, random);
          const sign = random.pickItem([1, -1]);
          [matrix[row][column], matrix[column][row]] = random.shuffleItems(
            generatePair(excess, random).map((entry) => sign * entry),
          );
          return replaceProblem(base, EIGENVALUES, matrix);
        },
      ),
    ),
  );
  const createTriangularMutator = (operation: Operation, upper: number) => (base: ValidRequest, random: Random) => {
    const matrix = createBaselineMatrix(generateSize(2, random)).map((row, index) =>
      row.fill(0, 0, index).fill(upper, index + 1),
    );
    return replaceProblem(base, operation, matrix);
  };
  return [
    ...limitTargets,
    createValidTarget(`asymmetry ${ASYMMETRY_MAX}, in every pair`, createTriangularMutator(EIGENVALUES, ASYMMETRY_MAX)),
    ...OPERATIONS.filter((operation) => operation !== EIGENVALUES).map((operation) =>
      createValidTarget(`${operation} asymmetric matrix`, createTriangularMutator(operation, 1)),
    ),
  ];
}
