/**
 * Diagnoses a failure by experiment. Features of the case are removed cumulatively, and the cause is the feature whose
 * removal makes the case pass. A case that triggers two bugs is therefore attributed to one of them, never to a third
 * cause. docs/numerics.md lists the causes.
 */

import { getMatrixMaxAbs, getVectorMaxAbs } from "../../../../generators/numerics/matrices.ts";
import { mapRhs, type Problem, replaceProblem, toSolveRequest } from "../../../../generators/numerics/problem.ts";
import { ZERO_TOLERANCE } from "../../../../generators/numerics/vectors.ts";
import { validateNumericsRequest } from "../../../../oracles/numerics/index.ts";
import { MAGNITUDE_MAX, type NumericsRequest } from "../../../contracts/numerics.ts";
import type { Json } from "../../../core/json.ts";
import type { Failure } from "../../../core/verdict.ts";
import {
  DEFAULT_REPEAT_COUNT,
  DISTINCT_ERROR_FACTOR,
  DiagnosisContext,
  type DiagnosisStep,
  getErrorRatio,
  isArithmeticFailure,
  isFailure,
  isUndiagnosableFailure,
  type NumericsExperiment,
  SEVERE_ERROR_RATIO,
  SINGULAR,
} from "./context.ts";
import { getPivotRatio } from "./elimination.ts";
import { getCertifiedSolution, isRejectionAllowed } from "./oracle-queries.ts";
import {
  DECIMAL_DIGITS,
  isValueSpecific,
  passesAtLargeScale,
  SMALL_SCALE,
  UNDERFLOW,
  UNDERFLOW_EXPONENT,
} from "./scale-steps.ts";
import { getProblemScale, rescaleClampedProblem, UNIT_SCALE } from "./scales.ts";
import { failsAtRelatedSizes, findFailureAtSmallSize, findLargerFailingProblem } from "./sizes.ts";
import { checkZeroMultipliers, findFirstCause, NO_FEATURE, PIVOT_STEPS, STEPS } from "./steps.ts";
import { createBaselineProblem, generateNonsingularNeighbors, generateSimpleSingularSystems } from "./transforms.ts";

/** An error that decreases by this factor counts as a pass, even if some error remains. */
const PASS_REDUCTION_FACTOR = 1e7;
/** A rejection that becomes an output with at most this error ratio also counts as a pass. */
const MINOR_ERROR_RATIO = 100;

const TOLERANCE_CAUSE = "the tolerance";
const EXPECTED_VECTOR_CAUSE = "the expected vector";
const PARTICULAR_VALUE = "a particular value";
const NO_SOLUTION = "no answer exists";
const MANY_SIZES = "many sizes";
/**
 * Causes, as returned by `diagnoseFailure`, that cannot result from a coincidental pass. Review does not change them.
 */
export const CONCLUSIVE_CAUSES = [
  TOLERANCE_CAUSE,
  EXPECTED_VECTOR_CAUSE,
  PARTICULAR_VALUE,
  NO_SOLUTION,
  MANY_SIZES,
  SINGULAR,
  DECIMAL_DIGITS,
].map((cause) => `=${cause}`);

/**
 * Returns the cause when `baseline` also fails, so the failure depends on no feature of the case other than its size.
 */
function* diagnoseBaselineFailure(
  context: DiagnosisContext,
  baseline: Problem,
  failure: Failure,
): NumericsExperiment<string> {
  if (yield* passesAtLargeScale(context, baseline, UNIT_SCALE)) return SMALL_SCALE;
  if (!(yield* failsAtRelatedSizes(context, baseline))) return `size ${baseline.matrix.length}`;
  return getErrorRatio(yield* findFailureAtSmallSize(context, baseline, failure)) > SEVERE_ERROR_RATIO
    ? MANY_SIZES
    : NO_FEATURE;
}

/**
 * Most bugs also affect singular systems, where experiments are uninformative because both a rejection and an output
 * are allowed.
 */
function* diagnoseSingularSystem(
  context: DiagnosisContext,
  steps: readonly DiagnosisStep[],
): NumericsExperiment<string> {
  const { inputs } = context.request;
  const baseline = createBaselineProblem(inputs, inputs.matrix.length);
  const rhs = inputs.rhs?.map((entry) => Math.sign(entry) * Math.max(Math.abs(entry), 2 ** UNDERFLOW_EXPONENT));
  for (const problem of [...generateNonsingularNeighbors(inputs), { ...baseline, rhs }, baseline]) {
    const result = yield* context.runProblem(problem);
    // Ignore near misses: solving by an inverse produces one on any ill-conditioned system.
    if (!isFailure(result) || getErrorRatio(result) <= 1) continue;
    const isLessSevere =
      getErrorRatio(result) * DISTINCT_ERROR_FACTOR <
      Math.min(getErrorRatio(context.failure), SEVERE_ERROR_RATIO * getPivotRatio(problem));
    if (!isLessSevere) return yield* diagnoseArithmeticFailure(context.createChildContext(problem, result), steps);
  }
  const zeroMultiplierResult = yield* checkZeroMultipliers(context, inputs);
  if (typeof zeroMultiplierResult === "string") return zeroMultiplierResult;
  context.acceptsSingular = true;
  const failsOnSimpleSingular =
    (yield* context.findFailingProblem(...generateSimpleSingularSystems())) !== "passesAfterEdit";
  return failsOnSimpleSingular ? SINGULAR : yield* findFirstCause(context, inputs, PIVOT_STEPS);
}

function* diagnoseArithmeticFailure(
  context: DiagnosisContext,
  steps: readonly DiagnosisStep[],
): NumericsExperiment<string> {
  if (context.failure.cause === SINGULAR) return yield* diagnoseSingularSystem(context, steps);
  const problem = context.request.inputs;
  const baseline = createBaselineProblem(problem, problem.matrix.length);
  const baselineResult = yield* context.runProblem(baseline);
  const ratio = getErrorRatio(context.failure);
  if (!isFailure(baselineResult)) {
    context.ignoredRatioMax = Number.isFinite(ratio)
      ? Math.min(ratio / PASS_REDUCTION_FACTOR, PASS_REDUCTION_FACTOR)
      : MINOR_ERROR_RATIO;
    return yield* findFirstCause(context, problem, steps);
  }
  // A failure that persists at a size where the baseline passes is not caused by the size.
  const larger = yield* findLargerFailingProblem(context, problem);
  if (typeof larger !== "string") return yield* findFirstCause(context, larger, steps);
  // Precision loss at every size is uniform, so a much larger error is a different bug. This does not apply to early
  // termination of an iteration.
  const isWorse =
    getErrorRatio(baselineResult) < SEVERE_ERROR_RATIO && ratio > DISTINCT_ERROR_FACTOR * getErrorRatio(baselineResult);
  if (isWorse && (yield* context.isFailingProblem(createBaselineProblem(problem, 2)))) {
    context.hasPrecisionLoss = true;
    context.ignoredRatioMax = DISTINCT_ERROR_FACTOR * getErrorRatio(baselineResult);
    const cause = yield* findFirstCause(context, problem, steps);
    if (cause !== NO_FEATURE && cause !== UNDERFLOW) return cause;
    context.ignoredRatioMax = 0;
  }
  return yield* diagnoseBaselineFailure(context, baseline, baselineResult);
}

/**
 * The verdict already describes an output with the wrong shape or order, so this checks only for dependence on the
 * size.
 */
function* diagnoseMalformedOutput(context: DiagnosisContext): NumericsExperiment<string> {
  const problem = context.request.inputs;
  const n = problem.matrix.length;
  const isSizeSpecific =
    (yield* context.isFailingProblem(createBaselineProblem(problem, n))) &&
    !(yield* failsAtRelatedSizes(context, problem));
  return isSizeSpecific ? `=size ${n}` : context.failure.cause;
}

/** Each experiment may cost a full timeout, so this runs at most one, and only if the matrix has tiny entries. */
function* isHangCausedByUnderflow(request: NumericsRequest, failure: Failure): NumericsExperiment<boolean> {
  const { inputs } = request;
  const tinyThreshold = Math.max(1, getMatrixMaxAbs(inputs.matrix)) * 2 ** UNDERFLOW_EXPONENT;
  if (!inputs.matrix.some((row) => row.some((entry) => entry !== 0 && Math.abs(entry) < tinyThreshold))) return false;
  const scale = getProblemScale(inputs, () => undefined);
  const targetScale = { matrix: Math.max(scale.matrix, UNDERFLOW_EXPONENT), output: 0 };
  const scaled = rescaleClampedProblem(inputs, scale, targetScale, UNDERFLOW_EXPONENT);
  const next = replaceProblem(request, scaled);
  const verdict = validateNumericsRequest(next as Json) ? failure : yield next;
  return verdict?.kind !== "fail" || verdict.failure !== "hang";
}

/**
 * Halves a solution near the range limit, where a small error causes a rejection. Returns undefined for other requests.
 */
function halveLargeSolution(request: NumericsRequest): NumericsRequest | undefined {
  if (!request.inputs.rhs || getVectorMaxAbs(getCertifiedSolution(request) ?? []) < MAGNITUDE_MAX / 2) return undefined;
  return replaceProblem(
    request,
    mapRhs(request.inputs, (entry) => entry / 2),
  );
}

/** For a singular system, a rejection counts as a pass. */
function* passesWithoutExpectedVector({
  request,
  failure,
  repeatCount,
}: DiagnosisContext): NumericsExperiment<boolean> {
  const context = new DiagnosisContext(request, failure, repeatCount);
  context.acceptsSingular = failure.cause === SINGULAR;
  return (yield* context.runRequest(request)) === "passesAfterEdit";
}

/**
 * Returns the cause of `failure`. The prefix "=" merges all failure kinds with that cause: wrong value, NaN or
 * rejection.
 */
export function* diagnoseFailure(
  request: NumericsRequest,
  failure: Failure,
  steps = STEPS,
  repeatCount = DEFAULT_REPEAT_COUNT,
): NumericsExperiment<string> {
  if (failure.failure === "hang") return (yield* isHangCausedByUnderflow(request, failure)) ? UNDERFLOW : failure.cause;
  if (isUndiagnosableFailure(failure)) return failure.cause;
  const strictRequest = { ...request, tolerance: ZERO_TOLERANCE };
  if (isArithmeticFailure(failure) && failure.failure !== "wrong-value") {
    if (isRejectionAllowed(request)) return `=${NO_SOLUTION}`;
    const halved = halveLargeSolution(strictRequest);
    const verdict = halved && (yield halved);
    if (halved && verdict?.kind === "fail" && verdict.failure === "wrong-value") {
      return yield* diagnoseFailure(halved, verdict, steps, repeatCount);
    }
  }
  const context = new DiagnosisContext(toSolveRequest(strictRequest), failure, repeatCount);
  const hasTolerance = request.tolerance.absolute > 0 || request.tolerance.relative > 0;
  if (hasTolerance && (yield* context.runRequest(strictRequest)) === "passesAfterEdit") return `=${TOLERANCE_CAUSE}`;
  if (context.request !== strictRequest && (yield* passesWithoutExpectedVector(context)))
    return `=${EXPECTED_VECTOR_CAUSE}`;
  if (!isArithmeticFailure(failure)) return yield* diagnoseMalformedOutput(context);
  if (getErrorRatio(failure) > SEVERE_ERROR_RATIO && (yield* isValueSpecific(context))) return `=${PARTICULAR_VALUE}`;
  return `=${yield* diagnoseArithmeticFailure(context, steps)}`;
}
