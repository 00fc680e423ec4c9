/** Experiments that scale a problem by powers of two. They are exact, so they cannot pass by coincidence. */
import { mapMatrix, mapRhs, type Problem, replaceProblem } from "../../../../generators/numerics/problem.ts";
import {
  DEFAULT_REPEAT_COUNT,
  DISTINCT_ERROR_FACTOR,
  type DiagnosisContext,
  type DiagnosisStep,
  getErrorRatio,
  isFailure,
  type NumericsExperiment,
} from "./context.ts";
import { getPivotRatio } from "./elimination.ts";
import { getCertifiedSolution } from "./oracle-queries.ts";
import { getProblemScale, rescaleClampedProblem, rescaleProblem, type Scale, UNIT_SCALE } from "./scales.ts";
import { createBaselineProblem, useGenericSolution } from "./transforms.ts";

export const DECIMAL_DIGITS = "decimal digits";
export const UNDERFLOW = "underflow";
export const SMALL_SCALE = "small scale";
/** Hard-coded thresholds are above 2^`UNDERFLOW_EXPONENT`; products of a few entries underflow only below it. */
export const UNDERFLOW_EXPONENT = -200;
/** Replaces `UNDERFLOW_EXPONENT` for a subject that always loses precision and may be using single precision. */
const SINGLE_UNDERFLOW_EXPONENT = -56;
/** This exponent is far enough above the subnormal range that no pivot is subnormal and no reciprocal overflows. */
const NORMAL_EXPONENT = -900;
/** Binary exponent of the maximum magnitude in the contract. */
const EXPONENT_MAX = 39;
/** Scales near the range limit, at which every significant value exceeds any absolute threshold. */
const LARGE_SCALES: readonly Scale[] = [
  { matrix: 32, output: 0 },
  { matrix: 4, output: 28 },
  { matrix: 16, output: 16 },
];
/** The second scale keeps the right-hand side above a threshold while the pivots are below it. */
const SMALL_PIVOT_SCALES: readonly Scale[] = [
  { matrix: UNDERFLOW_EXPONENT, output: 0 },
  { matrix: -60, output: 32 },
];
/** Values are binary exponents. */
const EXPONENT_SWEEP = { from: -90, to: 36, stride: 9 };
const NEARLY_SINGULAR_PIVOT_RATIO = 1e-10;
/** Each threshold causes one transition between passing and failing; this allows two thresholds. */
const TRANSITIONS_MAX = 2;
const TINY_ENTRY_MAX = 2 ** -80;
const TINY_ENTRY = 2 ** -400;
/** The first two factors exclude coincidence; the last two exclude a narrow interval between two thresholds. */
const OUTPUT_FACTORS = [1 / 32, 32, 1 - 2 ** -20, 1 + 2 ** -20];

function measureScale({ request }: DiagnosisContext, problem: Problem): Scale {
  return getProblemScale(problem, (unitProblem) => getCertifiedSolution(replaceProblem(request, unitProblem)));
}

function getUnderflowExponent({ hasPrecisionLoss }: DiagnosisContext): number {
  return hasPrecisionLoss ? SINGLE_UNDERFLOW_EXPONENT : UNDERFLOW_EXPONENT;
}

function isSameProblem(left: Problem, right: Problem): boolean {
  const isSameRow = (row: readonly number[], otherRow: readonly number[] = []) =>
    row.every((entry, j) => entry === otherRow[j]);
  return left.matrix.every((row, i) => isSameRow(row, right.matrix[i])) && isSameRow(left.rhs ?? [], right.rhs);
}

/** Returns true if a baseline problem fails at a scale that is tiny but too large to underflow. */
function hasThreshold(context: DiagnosisContext, problem: Problem): NumericsExperiment<boolean> {
  const tiny = { matrix: getUnderflowExponent(context), output: getUnderflowExponent(context) };
  return context.isFailingProblem(
    rescaleProblem(createBaselineProblem(problem, problem.matrix.length), UNIT_SCALE, tiny),
  );
}

/** Returns true if every rescaling of the output passes, as when one specific number is serialized incorrectly. */
export function* isValueSpecific(context: DiagnosisContext): NumericsExperiment<boolean> {
  const problem = context.request.inputs;
  for (const factor of OUTPUT_FACTORS) {
    const changed = (problem.rhs ? mapRhs : mapMatrix)(problem, (entry) => entry * factor);
    if ((yield* context.runProblem(changed)) !== "passesAfterEdit") return false;
  }
  return true;
}

/**
 * Replaces tiny entries with `TINY_ENTRY`. An entry such as 1e-64 has the same decimal digits as its neighbors at every
 * scale; `TINY_ENTRY` does not.
 */
function normalizeTinyEntries(unitProblem: Problem): Problem {
  return mapMatrix(unitProblem, (entry) => (Math.abs(entry) < TINY_ENTRY_MAX ? Math.sign(entry) * TINY_ENTRY : entry));
}

/** Counts transitions between passing and failing as the matrix scale increases. */
function* countTransitions(
  context: DiagnosisContext,
  unitProblem: Problem,
  stride: number,
): NumericsExperiment<number> {
  let transitionCount = 0;
  let wasFailing: boolean | undefined;
  for (
    let matrix = EXPONENT_SWEEP.from;
    matrix <= EXPONENT_SWEEP.to && transitionCount <= TRANSITIONS_MAX;
    matrix += stride
  ) {
    const result = yield* context.runProblem(rescaleProblem(unitProblem, UNIT_SCALE, { matrix, output: 0 }));
    const isFailingProblem = isFailure(result);
    if (isFailingProblem ? getErrorRatio(result) < DISTINCT_ERROR_FACTOR : result === "unknown") continue;
    if (wasFailing === !isFailingProblem) transitionCount++;
    wasFailing = isFailingProblem;
  }
  return transitionCount;
}

/**
 * Doubling a system changes no mantissa, so only a threshold can cause a transition. A failure with many transitions
 * depends on decimal digits, and a later step would make it pass by coincidence.
 */
export const checkDecimalDigits: DiagnosisStep = function* (context, problem) {
  if (!problem.rhs || (yield* hasThreshold(context, problem))) return problem;
  const unitProblem = normalizeTinyEntries(
    rescaleClampedProblem(problem, measureScale(context, problem), UNIT_SCALE, UNDERFLOW_EXPONENT),
  );
  let transitionCount = yield* countTransitions(context, unitProblem, EXPONENT_SWEEP.stride);
  if (transitionCount <= TRANSITIONS_MAX && (transitionCount > 0 || context.repeatCount > DEFAULT_REPEAT_COUNT))
    transitionCount = yield* countTransitions(context, unitProblem, 1);
  return transitionCount > TRANSITIONS_MAX ? DECIMAL_DIGITS : problem;
};

/**
 * Distinguishes a singularity check, which also rejects baseline problems, from a threshold that corrupts the output.
 */
function* diagnoseSmallScale(context: DiagnosisContext, problem: Problem): NumericsExperiment<string> {
  for (const to of SMALL_PIVOT_SCALES) {
    if (yield* context.isRejectedProblem(rescaleProblem(createBaselineProblem(problem, 3), UNIT_SCALE, to)))
      return "small pivots";
  }
  return SMALL_SCALE;
}

function* diagnoseUnderflow(context: DiagnosisContext, problem: Problem, from: Scale): NumericsExperiment<string> {
  // Scaling up a matrix also scales its right-hand side, which may then exceed a threshold.
  if (yield* hasThreshold(context, problem)) return yield* diagnoseSmallScale(context, problem);
  const normal = rescaleProblem(problem, from, { matrix: NORMAL_EXPONENT, output: 0 });
  const isSubnormal =
    from.matrix < NORMAL_EXPONENT && problem.rhs && (yield* context.findFailingProblem(normal)) === "passesAfterEdit";
  return isSubnormal ? "subnormal numbers" : UNDERFLOW;
}

export function* passesAtLargeScale(
  context: DiagnosisContext,
  problem: Problem,
  from: Scale,
): NumericsExperiment<boolean> {
  for (const to of problem.rhs ? LARGE_SCALES : LARGE_SCALES.slice(0, 1)) {
    if ((yield* context.findFailingProblem(rescaleProblem(problem, from, to))) === "passesAfterEdit") return true;
  }
  return false;
}

/** Scales the problem to unit scale in stages, and then to the top of the range. */
export const checkScale: DiagnosisStep = function* (context, start) {
  let problem = start;
  let from = measureScale(context, problem);
  const minExponent = getUnderflowExponent(context);
  const stages = [
    [UNDERFLOW, (exponent: number) => Math.min(Math.max(exponent, minExponent), EXPONENT_MAX)],
    ["large scale", (exponent: number) => Math.min(exponent, 0)],
    [SMALL_SCALE, () => 0],
  ] as const;
  for (const [cause, mapExponent] of stages) {
    const to = { matrix: mapExponent(from.matrix), output: mapExponent(from.output) };
    const scaled = rescaleClampedProblem(problem, from, to, minExponent);
    if (isSameProblem(scaled, problem)) continue;
    const genericVariants = scaled.rhs ? [rescaleProblem(useGenericSolution(scaled), { ...to, output: 0 }, to)] : [];
    const next = yield* context.findFailingProblem(scaled, ...genericVariants);
    if (next === "unknown") continue;
    if (next === "passesAfterEdit") {
      if (cause === UNDERFLOW) return yield* diagnoseUnderflow(context, problem, from);
      const smallScaleCause = yield* diagnoseSmallScale(context, problem);
      // Scaling down a nearly singular system can trigger a small-pivot rejection that is excused and so looks like a
      // pass.
      const isHidden = smallScaleCause !== SMALL_SCALE && getPivotRatio(problem) < NEARLY_SINGULAR_PIVOT_RATIO;
      return cause === SMALL_SCALE || isHidden ? smallScaleCause : cause;
    }
    [problem, from] = [next, to];
  }
  return (yield* passesAtLargeScale(context, problem, from)) ? yield* diagnoseSmallScale(context, problem) : problem;
};
