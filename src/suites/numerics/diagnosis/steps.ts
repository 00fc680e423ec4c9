/** Diagnosis steps: the features that a failure may depend on, in removal order. */

import { SMALLEST_NORMAL } from "../../../../generators/numerics/distributions.ts";
import { mapMatrix, type Problem } from "../../../../generators/numerics/problem.ts";
import {
  type DiagnosisContext,
  type DiagnosisStep,
  getErrorRatio,
  isFailure,
  type NumericsExperiment,
  SEVERE_ERROR_RATIO,
} from "./context.ts";
import { getPivotRatio, traceElimination } from "./elimination.ts";
import { checkDecimalDigits, checkScale } from "./scale-steps.ts";
import { FORMULA_SIZE_MAX, findLargerFailingProblem } from "./sizes.ts";
import {
  breakSymmetry,
  createBaselineProblem,
  createZeroFiller,
  dropNegativeZeros,
  exchangeRows,
  fillRhsZeros,
  makePivotsPositive,
  NON_INTEGER_TRANSFORMS,
  POSITIVE_SPECTRUM_TRANSFORMS,
  SYMMETRIZE_TRANSFORMS,
  TIE_BREAKING_TRANSFORMS,
  type Transform,
  useGenericSolution,
} from "./transforms.ts";

export const NO_FEATURE = "no special feature";
/** A matrix with a lower pivot ratio is ill-conditioned. */
export const PIVOT_RATIO_MIN = 1e-5;
/** A matrix with this pivot ratio is very ill-conditioned, but far from singular to working precision. */
const ILL_CONDITIONED_PIVOT_RATIO = 1e-12;
const ZEROS_BELOW = "zeros below the diagonal";
/**
 * The maximum number of elimination steps to test. Each costs one experiment, and a shrunk case has no more than this.
 */
const MIXED_STAGES_MAX = 3;

/**
 * The step returns `cause` only if every one of `transforms` passes, also with a generic solution; otherwise a pass may
 * be coincidental.
 */
function createRemovalStep(
  transforms: Transform | readonly Transform[],
  cause: string,
  isAtUnitScale = true,
): DiagnosisStep {
  return function* (context, problem) {
    const transformed = [transforms].flat().flatMap((applyTransform) => applyTransform(problem) ?? []);
    const genericVariants = isAtUnitScale && problem.rhs ? transformed.map(useGenericSolution) : [];
    const next = yield* context.findFailingProblem(...transformed, ...genericVariants);
    if (next === "unknown") return problem;
    return next === "passesAfterEdit" ? cause : next;
  };
}

/**
 * Returns a step that applies `applyTransform` only if the problem still fails. Use it for a transform that removes
 * several features, where a pass identifies no cause.
 */
function createSimplificationStep(applyTransform: Transform): DiagnosisStep {
  return function* (context, problem) {
    const transformed = applyTransform(problem);
    return transformed && (yield* context.isFailingProblem(transformed)) ? transformed : problem;
  };
}

const checkSmallSize: DiagnosisStep = function* (context, problem) {
  const n = problem.matrix.length;
  if (n > FORMULA_SIZE_MAX || n > context.request.inputs.matrix.length) return problem;
  const larger = yield* findLargerFailingProblem(context, problem);
  if (larger === "passesAfterEdit") return `size ${n}`;
  // Every matrix smaller than 3x3 is banded, even without zero entries.
  return larger !== "unknown" && n < FORMULA_SIZE_MAX ? larger : problem;
};

const checkIllConditioning: DiagnosisStep = function* (context, problem) {
  const pivotRatio = getPivotRatio(problem);
  for (const rowScale of pivotRatio < PIVOT_RATIO_MIN ? [pivotRatio / 8, ILL_CONDITIONED_PIVOT_RATIO] : []) {
    const graded = mapMatrix(createBaselineProblem(problem, 3), (entry, i) => (i === 2 ? entry * rowScale : entry));
    if (yield* context.isRejectedProblem(useGenericSolution(graded))) return "ill-conditioning";
  }
  return problem;
};

/** An engine that scales its matrix may flush a subnormal number to zero. */
function isNegligibleMultiplier(multiplier: number): boolean {
  return Math.abs(multiplier) < SMALLEST_NORMAL;
}

/**
 * A zero multiplier can result from a zero entry in any row, from equal entries or from underflow, each of which would
 * be reported as a separate cause. This step checks whether the pattern of zero multipliers alone makes a baseline
 * problem fail.
 */
export const checkZeroMultipliers: DiagnosisStep = function* (context, problem) {
  if (!problem.rhs) return problem;
  const n = problem.matrix.length;
  const patterns = traceElimination(problem).map(({ multipliers }) => multipliers.map(isNegligibleMultiplier));
  const mixed = patterns.filter((isZero) => isZero.includes(true) && isZero.includes(false));
  for (const isZero of mixed.slice(0, MIXED_STAGES_MAX)) {
    const firstRow = n - isZero.length;
    const patternProblem = mapMatrix(createBaselineProblem(problem, n), (entry, i, j) =>
      j === 0 && isZero[i - firstRow] ? 0 : entry,
    );
    const result = yield* context.runProblem(useGenericSolution(patternProblem));
    if (isFailure(result) && getErrorRatio(result) > SEVERE_ERROR_RATIO) return ZEROS_BELOW;
  }
  return problem;
};

const checkOffDiagonalZeros = createRemovalStep(
  createZeroFiller((i, j) => i !== j),
  "zeros",
);
const checkLowerZeros = createRemovalStep(
  createZeroFiller((i, j) => i > j),
  ZEROS_BELOW,
);
const checkUpperZeros = createRemovalStep(
  createZeroFiller((i, j) => i < j),
  "zeros above the diagonal",
);
const checkAdjacentZeros = createRemovalStep(
  createZeroFiller((i, j) => Math.abs(i - j) === 1),
  "zeros beside the diagonal",
);

/** Distinguishes the fast paths for upper triangular, lower triangular, diagonal and banded matrices. */
const checkZeroPattern: DiagnosisStep = function* (context, problem) {
  // Filling one triangle also breaks symmetry, so fill both first.
  const filled = yield* checkOffDiagonalZeros(context, problem);
  if (typeof filled !== "string") return filled;
  const lowerResult = yield* checkLowerZeros(context, problem);
  if (typeof lowerResult !== "string") return yield* checkUpperZeros(context, lowerResult);
  if (problem.rhs && typeof (yield* checkUpperZeros(context, problem)) !== "string") return lowerResult;
  const adjacentResult = yield* checkAdjacentZeros(context, problem);
  return typeof adjacentResult === "string" ? adjacentResult : "zeros far from the diagonal";
};

export const PIVOT_STEPS = [
  createRemovalStep(makePivotsPositive, "negative pivots"),
  createRemovalStep(exchangeRows, "row exchanges"),
];

/** A step must preserve the features that later steps check. For example, a row exchange would break symmetry. */
export const STEPS: readonly DiagnosisStep[] = [
  checkZeroMultipliers,
  checkDecimalDigits,
  createRemovalStep(dropNegativeZeros, "negative zero", false),
  createRemovalStep(SYMMETRIZE_TRANSFORMS, "slight asymmetry", false),
  createRemovalStep(NON_INTEGER_TRANSFORMS, "whole numbers", false),
  checkScale,
  checkSmallSize,
  checkIllConditioning,
  createRemovalStep(fillRhsZeros, "zeros in the right-hand side"),
  createSimplificationStep(exchangeRows),
  checkZeroPattern,
  createRemovalStep(breakSymmetry, "symmetry"),
  createSimplificationStep(POSITIVE_SPECTRUM_TRANSFORMS[0]),
  createRemovalStep(
    createZeroFiller((i, j) => i === j),
    "zeros on the diagonal",
  ),
  createRemovalStep(TIE_BREAKING_TRANSFORMS, "equal entries"),
  createRemovalStep(POSITIVE_SPECTRUM_TRANSFORMS, "negative eigenvalues"),
  ...PIVOT_STEPS,
];

/** Steps that cannot pass by coincidence, because they are exact and preserve the order of operations. */
export const EXACT_STEPS: readonly DiagnosisStep[] = [
  checkZeroMultipliers,
  checkDecimalDigits,
  checkScale,
  checkIllConditioning,
  ...PIVOT_STEPS,
];

export function* findFirstCause(
  context: DiagnosisContext,
  start: Problem,
  steps: readonly DiagnosisStep[],
): NumericsExperiment<string> {
  let problem = start;
  for (const runStep of steps) {
    const next = yield* runStep(context, problem);
    if (typeof next === "string") return next;
    problem = next;
  }
  // Fall back to the throw location to distinguish rejections, unless the matrix is ill-conditioned, where any error
  // can produce a zero pivot.
  const { failure, cause } = context.failure;
  return failure === "refusal" && getPivotRatio(start) > PIVOT_RATIO_MIN ? cause || failure : NO_FEATURE;
}
