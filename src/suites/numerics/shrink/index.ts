/** Shrinks numerics requests: minimizes the size first, then the number of digits. */
import { type Problem, replaceProblem, toSolveRequest } from "../../../../generators/numerics/problem.ts";
import { ZERO_TOLERANCE } from "../../../../generators/numerics/vectors.ts";
import type { NumericsRequest } from "../../../contracts/numerics.ts";
import type { Pass, Shrinking } from "../../../core/suite.ts";
import { toDecimal } from "../../../shrink/decimal.ts";
import {
  dropRowAndOtherColumn,
  dropRowsWithColumns,
  eliminateUnknown,
  generateSimpleProblems,
  regenerateProblems,
  selectCornerBlocks,
} from "./sizes.ts";
import {
  clearBlocks,
  editSymmetricPairs,
  rescaleProblem,
  rescaleRowsAndColumns,
  roundEntries,
  simplifyExpectedVector,
  simplifyVectors,
  symmetrizeMatrix,
} from "./values.ts";

/** The rank of one row, which exceeds the total weight of all numbers in the largest request. */
const ROW_WEIGHT = 1e6;
/** The weight of a zero on the diagonal or in `rhs`: slightly more than the weight of the number 1. */
const DEGENERATE_ZERO_WEIGHT = 1.25;
const SHORT_INTEGER_MAX = 1000;

function* simplifyEnvelope(request: NumericsRequest): Iterable<NumericsRequest> {
  const simplified = { ...request, request_id: "a", tolerance: ZERO_TOLERANCE };
  yield* [
    toSolveRequest(simplified),
    simplified,
    toSolveRequest(request),
    { ...request, request_id: simplified.request_id },
  ];
}

function toRequestPass(pass: Pass<Problem>): Pass<NumericsRequest> {
  return function* (request) {
    for (const problem of pass(request.inputs)) yield replaceProblem(request, problem);
  };
}

/**
 * Counts significant digits, plus one for a decimal point or exponent. Unlike the generic order, this ranks 2e8 before
 * 134217729.
 */
function getNumberWeight(value: number): number {
  if (Object.is(value, 0)) return 0;
  const isShortInteger = Number.isInteger(value) && Math.abs(value) < SHORT_INTEGER_MAX;
  return isShortInteger ? String(Math.abs(value)).length : 1 + toDecimal(value).digitCount;
}

function rankRequest(request: NumericsRequest): number {
  const { matrix, rhs = [], expected = [] } = request.inputs;
  let weight = matrix.length * ROW_WEIGHT;
  for (const row of [...matrix, rhs, expected]) for (const entry of row) weight += getNumberWeight(entry);
  if (rhs.length === 0) return weight;
  // Prefer a nonzero diagonal and right-hand side: an all-zero system is shorter but is a less useful counterexample.
  const nonzeroCount =
    matrix.filter((row, index) => row[index] !== 0).length + Number(rhs.some((entry) => entry !== 0));
  return weight - nonzeroCount * DEGENERATE_ZERO_WEIGHT;
}

/** Deletion passes run first because they make all later passes cheaper. */
const PASSES: readonly Pass<Problem>[] = [
  selectCornerBlocks,
  dropRowsWithColumns,
  dropRowAndOtherColumn,
  eliminateUnknown,
  generateSimpleProblems,
  symmetrizeMatrix,
  roundEntries,
  simplifyVectors,
  simplifyExpectedVector,
  clearBlocks,
  rescaleProblem,
  rescaleRowsAndColumns,
  editSymmetricPairs,
  regenerateProblems,
];

export const matrixShrinking: Shrinking<NumericsRequest> = {
  passes: [simplifyEnvelope, ...PASSES.map(toRequestPass)],
  rank: rankRequest,
};
