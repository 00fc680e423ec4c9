/** Targets for valid and invalid shapes of matrices and vectors, and for their entries. */
import { type Operation, SIZE_MAX } from "../../src/contracts/numerics.ts";
import { ENTRY, INPUTS } from "../../src/contracts/request.ts";
import { getValueAt, type Json, type Path, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import {
  type BoundaryTarget,
  createInvalidTarget,
  createTargetPair,
  createValidTarget,
  toExtremeTarget,
  toVariationTarget,
} from "../acceptance/boundary-target.ts";
import { createRuleTargets, EXTREME_NUMBERS } from "../acceptance/fields.ts";
import { createMatrix } from "../numerics/matrices.ts";
import { createBaselineMatrix, replaceProblem, type ValidRequest } from "./baseline.ts";

export type RequestTarget = BoundaryTarget<ValidRequest>;

const MATRIX_PATH = ["inputs", "matrix"];
const LARGE_SIZE_PROBABILITY = 0.02;

/**
 * Returns a size of at least `minSize`, usually small. Large sizes catch checks that stop early or use another code
 * path.
 */
export function generateSize(minSize: number, random: Random): number {
  if (!random.nextBoolean(LARGE_SIZE_PROBABILITY)) return minSize + random.nextIntBelow(4);
  return random.nextBoolean(0.3) ? SIZE_MAX : random.nextIntBetween(minSize, SIZE_MAX);
}

/** Returns an index below `length`, biased to the first and last, where off-by-one errors occur. */
export function generateIndex(length: number, random: Random): number {
  return random.pickItem([0, length - 1, random.nextIntBelow(length)]);
}

function getVectorNames(operation: Operation): string[] {
  return (INPUTS[operation].required as string[]).filter((name) => name !== "matrix");
}

/**
 * Returns `base` if it has `operation` and at least `minSize` rows, because its entries are more varied; otherwise a
 * baseline request.
 */
function selectRequest(base: ValidRequest, operation: Operation, minSize: number, random: Random): ValidRequest {
  const isSuitable = base.operation === operation && base.inputs.matrix.length >= minSize;
  return isSuitable ? base : replaceProblem(base, operation, createBaselineMatrix(generateSize(minSize, random)));
}

function resizeArray(array: readonly Json[], lengthDelta: number): Json[] {
  return Array.from({ length: array.length + lengthDelta }, (_, index) => array[index] ?? 0);
}

/** Returns a non-array replacement for `array`, such as an iterable or a value with a `length`. */
function generateArrayLike(array: readonly Json[], random: Random): Json {
  const indexed = Object.fromEntries(array.entries());
  return random.pickItem([
    null,
    0,
    "1".repeat(array.length),
    indexed,
    { ...indexed, length: array.length },
    array.join(),
  ]);
}

export function createSizeTargets(operation: Operation): RequestTarget[] {
  const createSizeMutator = (size: number) => (base: ValidRequest) =>
    replaceProblem(base, operation, createBaselineMatrix(size));
  return [
    ...createTargetPair(`${operation} size minimum 1`, (excess) => createSizeMutator(1 - excess)),
    ...createTargetPair(`${operation} size maximum ${SIZE_MAX}`, (excess) => createSizeMutator(SIZE_MAX + excess)),
  ];
}

export function createShapeTargets(operation: Operation): RequestTarget[] {
  type ArrayEditor = (array: readonly Json[], random: Random) => Json;
  const createEditTarget = (
    rule: string,
    minSize: number,
    selectPath: (n: number, random: Random) => Path,
    editArray: ArrayEditor,
  ): RequestTarget =>
    createInvalidTarget(`${operation} ${rule}`, (base, random) => {
      const request = selectRequest(base, operation, minSize, random);
      const path = selectPath(request.inputs.matrix.length, random);
      return replaceValueAt(request, path, editArray(getValueAt(request, path) as Json[], random));
    });
  const createMatrixTarget = (rule: string, minSize: number, editArray: ArrayEditor): RequestTarget =>
    createEditTarget(rule, minSize, () => MATRIX_PATH, editArray);
  const rowSelectors: Readonly<Record<string, (n: number, random: Random) => Path>> = {
    "the first row": () => [...MATRIX_PATH, 0],
    "a middle row": (n, random) => [...MATRIX_PATH, random.nextIntBetween(1, n - 2)],
    "the last row": (n) => [...MATRIX_PATH, n - 1],
  };
  const offByOneTargets = Object.entries({ short: -1, long: 1 }).flatMap(([lengthLabel, lengthDelta]) => [
    ...Object.entries(rowSelectors).map(([name, selectPath]) =>
      createEditTarget(`ragged, ${name} one too ${lengthLabel}`, name === "a middle row" ? 3 : 2, selectPath, (row) =>
        resizeArray(row, lengthDelta),
      ),
    ),
    createMatrixTarget(`not square, every row one too ${lengthLabel}`, 1, (matrix) =>
      matrix.map((row) => resizeArray(row as Json[], lengthDelta)),
    ),
    ...getVectorNames(operation).map((name) =>
      createEditTarget(
        `${name} one too ${lengthLabel}`,
        1,
        () => ["inputs", name],
        (vector) => resizeArray(vector, lengthDelta),
      ),
    ),
  ]);
  const variations = [
    createMatrixTarget("ragged, with as many entries as a square", 3, (matrix) =>
      matrix.with(-2, resizeArray(matrix.at(-2) as Json[], -1)).with(-1, resizeArray(matrix.at(-1) as Json[], 1)),
    ),
    createMatrixTarget("matrix type array", 1, generateArrayLike),
    createEditTarget("row type array", 1, (n, random) => [...MATRIX_PATH, generateIndex(n, random)], generateArrayLike),
    ...getVectorNames(operation).map((name) =>
      createEditTarget(`${name} type array`, 1, () => ["inputs", name], generateArrayLike),
    ),
    createValidTarget<ValidRequest>(`${operation} singular matrix`, (base, random) => {
      const [n, entry] = [generateSize(2, random), random.nextIntBelow(2)];
      return replaceProblem(
        base,
        operation,
        createMatrix(n, () => entry),
      );
    }),
  ];
  return [...offByOneTargets, ...variations.map(toVariationTarget)];
}

export function createEntryTargets(operation: Operation): RequestTarget[] {
  return ["matrix", ...getVectorNames(operation)].flatMap((name) => {
    const insertEntry = (base: ValidRequest, entry: Json, random: Random): Json => {
      const request = selectRequest(base, operation, 1, random);
      const n = request.inputs.matrix.length;
      const row = generateIndex(n, random);
      const column = operation === "SYMMETRIC_EIGENVALUES" ? row : generateIndex(n, random);
      return replaceValueAt(request, name === "matrix" ? [...MATRIX_PATH, row, column] : ["inputs", name, row], entry);
    };
    const label = `${operation} ${name} entry`;
    const createEntrySetter = (entries: readonly Json[]) => (base: ValidRequest, random: Random) =>
      insertEntry(base, random.pickItem(entries), random);
    return [
      ...createRuleTargets(ENTRY, label, insertEntry),
      toVariationTarget(createInvalidTarget(`${label} type number, a boolean`, createEntrySetter([true, false]))),
      toExtremeTarget(createInvalidTarget(`${label} far out of range`, createEntrySetter(EXTREME_NUMBERS))),
      toVariationTarget(
        createValidTarget(`${label} at or next to zero`, createEntrySetter([0, -0, 5e-324, -5e-324, 1e-300])),
      ),
    ];
  });
}
