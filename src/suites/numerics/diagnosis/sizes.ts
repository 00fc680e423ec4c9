/** Experiments that vary the size of a problem. */
import type { Problem } from "../../../../generators/numerics/problem.ts";
import { SIZE_MAX } from "../../../contracts/numerics.ts";
import type { Failure } from "../../../core/verdict.ts";
import { type DiagnosisContext, isFailure, type NumericsExperiment } from "./context.ts";
import { createBaselineProblem, padPeriodicProblem, padProblem } from "./transforms.ts";

/** Engines use closed-form formulas up to this size. */
export const FORMULA_SIZE_MAX = 3;
/** Common loop unrolling factors and block sizes. */
const BLOCK_SIZES = [2, 3, 4, 8, 16];
const PADDING_MAX = 3;

function* failsAtSize(context: DiagnosisContext, problem: Problem, n: number): NumericsExperiment<boolean> {
  return (
    n >= 1 &&
    n <= SIZE_MAX &&
    Number.isInteger(n) &&
    (yield* context.isFailingProblem(createBaselineProblem(problem, n)))
  );
}

/**
 * Returns true if the baseline also fails at an adjacent size, or at two more sizes in a progression. A single other
 * size may be a different bug.
 */
export function* failsAtRelatedSizes(context: DiagnosisContext, problem: Problem): NumericsExperiment<boolean> {
  const n = problem.matrix.length;
  const progressions = [
    ...BLOCK_SIZES.map((blockSize) => (count: number) => n + count * blockSize),
    (count: number) => n * 2 ** count,
  ];
  for (const next of [n - 1, n + 1]) if (yield* failsAtSize(context, problem, next)) return true;
  for (const getSize of progressions) {
    const failsBelow = yield* failsAtSize(context, problem, getSize(-1));
    if (failsBelow && (yield* failsAtSize(context, problem, getSize(-2)))) return true;
    const failsAbove = yield* failsAtSize(context, problem, getSize(1));
    if (failsAbove && (failsBelow || (yield* failsAtSize(context, problem, getSize(2))))) return true;
  }
  return false;
}

/** Errors may grow with the size, so severity is measured near the minimum failing size. */
export function* findFailureAtSmallSize(
  context: DiagnosisContext,
  problem: Problem,
  failure: Failure,
): NumericsExperiment<Failure> {
  let lastFailure = failure;
  for (let n = problem.matrix.length >> 1; n >= 1; n >>= 1) {
    const result = yield* context.runProblem(createBaselineProblem(problem, n));
    if (isFailure(result)) lastFailure = result;
  }
  return lastFailure;
}

/** A small matrix matches many patterns at once. Each padding preserves a different subset of them. */
function* generatePaddedProblems(problem: Problem, size: number): Iterable<Problem> {
  const n = problem.matrix.length;
  for (const position of new Set([n, 0, n >> 1])) yield padProblem(problem, size, position);
  if (n === FORMULA_SIZE_MAX) yield padPeriodicProblem(problem, size);
}

/** Returns a slightly larger failing problem that contains `problem`, at a size where the baseline passes. */
export function* findLargerFailingProblem(
  context: DiagnosisContext,
  problem: Problem,
): NumericsExperiment<Problem | "passesAfterEdit" | "unknown"> {
  const n = problem.matrix.length;
  const sizeMin = Math.max(n + 1, FORMULA_SIZE_MAX);
  let outcome: "passesAfterEdit" | "unknown" = "unknown";
  for (let size = sizeMin; size < sizeMin + PADDING_MAX; size++) {
    if (yield* failsAtSize(context, problem, size)) continue;
    for (const larger of generatePaddedProblems(problem, size)) {
      const result = yield* context.runProblem(larger);
      if (isFailure(result)) return larger;
      if (result === "passesAfterEdit") outcome = result;
    }
  }
  return outcome;
}
