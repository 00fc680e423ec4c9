/** Search feedback features, and repair of mutated requests. */

import {
  clampValueToRange,
  createMatrix,
  createVector,
  getMatrixMaxAbs,
  isSymmetric,
  mirrorUpperTriangle,
} from "../../../generators/numerics/matrices.ts";
import { type NumericsExpected, numericsOracle } from "../../../oracles/numerics/index.ts";
import type { NumericsRequest } from "../../contracts/numerics.ts";
import { isArray, isObject, type Json } from "../../core/json.ts";
import type { CallResult } from "../../core/verdict.ts";
import { STORED_STATUS_NAMES } from "../../core/verdict.ts";
import { getErrorRatio } from "./diagnosis/context.ts";

/** The inclusive upper bound of each matrix size class. */
const SIZE_CLASSES = [1, 2, 3, 4, 8, 16, 32, 64];
const SCALE_CLASSES = [0, 1e-290, 1e-100, 1e-10, 1e6, Number.POSITIVE_INFINITY];
/** Only small cases are added to the corpus, because their mutations are cheap to run. */
const FEATURE_SIZE_MAX = 4;
/** Every engine produces errors below this ratio. */
const FEATURE_RATIO_MIN = 1 / 32;

/** Maps both solve operations to "solve": they run the same computation and would report each bug twice. */
export function getOperation({ operation }: NumericsRequest): "eigenvalues" | "solve" {
  return operation === "SYMMETRIC_EIGENVALUES" ? "eigenvalues" : "solve";
}

function createRegionNames(operation: string): string[][] {
  return SIZE_CLASSES.map((n) => SCALE_CLASSES.map((scale) => `${operation}, n <= ${n}, entries <= ${scale}`));
}

/** Precomputed so that `getRegion` allocates no string. */
const REGIONS = { solve: createRegionNames("solve"), eigenvalues: createRegionNames("eigenvalues") };

export function getRegion(request: NumericsRequest): string {
  const { matrix } = request.inputs;
  const maxMagnitude = getMatrixMaxAbs(matrix);
  const sizeClass = SIZE_CLASSES.findIndex((n) => matrix.length <= n);
  return REGIONS[getOperation(request)][sizeClass][SCALE_CLASSES.findIndex((scale) => maxMagnitude <= scale)];
}

/**
 * Records two features: the combination of region, symmetry and result kind; and the log2 error ratio, which guides
 * mutation from large errors towards failing ones.
 */
export function recordFeatures(
  request: NumericsRequest,
  result: CallResult,
  expected: NumericsExpected,
  recordFeature: (feature: string) => void,
): void {
  const { matrix } = request.inputs;
  if (matrix.length > FEATURE_SIZE_MAX) return;
  recordFeature(
    `${getRegion(request)}, ${isSymmetric(matrix) ? "symmetric" : "general"}, ${STORED_STATUS_NAMES[result.status]}`,
  );
  const ratio = getErrorRatio(numericsOracle.evaluateExecution(request, result, expected));
  if (ratio > FEATURE_RATIO_MIN && ratio <= 1) {
    recordFeature(`${getOperation(request)}, n = ${matrix.length}, error ratio 2^${Math.ceil(Math.log2(ratio))}`);
  }
}

function getClampedNumber(array: Json | undefined, index: number): number {
  const value = isArray(array) ? array[index] : 0;
  return typeof value === "number" ? clampValueToRange(value) : 0;
}

/**
 * Makes the matrix square, resizes the vectors, clamps the numbers, and symmetrizes the matrix of an eigenvalue
 * request.
 */
export function repairRequest(mutated: Json): Json {
  if (!isObject(mutated) || !isObject(mutated.inputs) || !isArray(mutated.inputs.matrix)) return mutated;
  const { matrix: rows, rhs, expected } = mutated.inputs;
  const matrix = createMatrix(rows.length, (i, j) => getClampedNumber(rows[i], j));
  if (mutated.operation === "SYMMETRIC_EIGENVALUES")
    return { ...mutated, inputs: { matrix: mirrorUpperTriangle(matrix) } };
  const repairVector = (vector: Json): number[] =>
    createVector(rows.length, (index) => getClampedNumber(vector, index));
  const inputs = { matrix, rhs: repairVector(rhs) };
  const isSolve = mutated.operation === "MATRIX_SOLVE";
  return { ...mutated, inputs: isSolve ? inputs : { ...inputs, expected: repairVector(expected) } };
}
