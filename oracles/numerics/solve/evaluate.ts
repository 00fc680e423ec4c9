import { MAGNITUDE_MAX, type Tolerance, type Vector } from "../../../src/contracts/numerics.ts";
import { PASS, type Verdict } from "../../../src/core/verdict.ts";
import { getMaxAbs } from "../doubles.ts";
import { type Enclosure, isWithinTolerance, measureError } from "../enclosure.ts";
import {
  createErrorBoundFailure,
  createExcusedVerdict,
  createRejectionFailure,
  OUT_OF_RANGE,
  type Rejection,
} from "../verdicts.ts";
import { detectPivotGrowth, getResidualRatio } from "./stability.ts";
import type { LinearSystem } from "./system.ts";

const NEARLY_SINGULAR = "singular to working precision";

/** Returns the bound on the forward error caused by rounding. */
export function getSolutionErrorBound({ conditioning }: LinearSystem, solution: Enclosure): number {
  return conditioning.relativeError * getMaxAbs(solution.values) + conditioning.absoluteError;
}

/** Skips an expensive exact solve, because the result only distinguishes `pass` from `excused`. */
function isWithinToleranceOfCheapSolution(output: Vector, system: LinearSystem, tolerance: Tolerance): boolean {
  const solution = system.isExactCheap ? system.exact : undefined;
  return solution !== undefined && isWithinTolerance(output, solution, tolerance) === true;
}

function createAccuracyFailure(output: Vector, system: LinearSystem, ratio: number, messagePrefix: string): Verdict {
  const growth = detectPivotGrowth(system.matrix, system.rhs, output);
  if (growth !== undefined) {
    const reason = `partial pivoting lets entries grow ${growth.toPrecision(3)} times`;
    return createErrorBoundFailure(
      "pivot-growth",
      "",
      ratio,
      (ratioDescription) => `${messagePrefix} ${ratioDescription}, because ${reason}.`,
    );
  }
  return createErrorBoundFailure(
    "wrong-value",
    system.isSingular ? "singular matrix" : "",
    ratio,
    (ratioDescription) => `${messagePrefix} ${ratioDescription}.`,
  );
}

/**
 * Evaluates an `output` whose residual is too large. Solving by an inverse or an SVD guarantees only a small forward
 * error.
 */
function evaluateForwardError(
  output: Vector,
  system: LinearSystem,
  tolerance: Tolerance,
  backwardErrorRatio: number,
): Verdict {
  if (!system.isSingular && system.conditioning.isNearlySingular) return { kind: "excused", reason: NEARLY_SINGULAR };
  const initialEnclosure = system.isSingular ? undefined : (system.verified ?? system.exact);
  if (!initialEnclosure)
    return createAccuracyFailure(
      output,
      system,
      backwardErrorRatio,
      "The matrix is singular, and the output's residual is",
    );

  const errorBound = getSolutionErrorBound(system, initialEnclosure);
  const initialError = measureError(output, initialEnclosure);
  if (initialError.estimate <= errorBound && Number.isFinite(errorBound)) {
    return createExcusedVerdict(
      "within the error that the condition number explains",
      initialError.estimate / errorBound,
    );
  }
  const isConclusive =
    initialError.lowerBound > errorBound && isWithinTolerance(output, initialEnclosure, tolerance) === false;
  const solution = isConclusive ? initialEnclosure : (system.exact ?? initialEnclosure);
  const isTolerated = isWithinTolerance(output, solution, tolerance);
  if (isTolerated) return PASS;
  const { estimate, lowerBound } = measureError(output, solution);
  // If the solution overflows, the ratio is NaN (infinity over infinity) and every output fails.
  if (isTolerated === undefined || lowerBound / errorBound <= 1) {
    return { kind: "undecided", reason: "too close to the limit to tell" };
  }
  const ratio =
    estimate < Number.POSITIVE_INFINITY ? Math.min(backwardErrorRatio, estimate / errorBound) : backwardErrorRatio;
  return createAccuracyFailure(output, system, ratio, "The error of the solution is");
}

export function evaluateSolution(output: Vector, system: LinearSystem, tolerance: Tolerance): Verdict {
  const isTolerated = system.verified && isWithinTolerance(output, system.verified, tolerance);
  if (isTolerated ?? isWithinToleranceOfCheapSolution(output, system, tolerance)) return PASS;
  const backwardErrorRatio = getResidualRatio(system.matrix, system.rhs, output);
  if (backwardErrorRatio <= 1) return createExcusedVerdict("within rounding error", backwardErrorRatio);
  return evaluateForwardError(output, system, tolerance, backwardErrorRatio);
}

export function evaluateSolveRejection(rejection: Rejection, system: LinearSystem): Verdict {
  const { verified } = system;
  if (verified && getMaxAbs(verified.values) > MAGNITUDE_MAX) return OUT_OF_RANGE;
  const solution = system.conditioning.isNearlySingular ? undefined : (verified ?? system.exact);
  if (!solution) return { kind: "excused", reason: NEARLY_SINGULAR };
  // The maximum allowed residual permits twice the forward error bound, because it includes |b| as well as |A| |x|.
  if (getMaxAbs(solution.values) + 2 * getSolutionErrorBound(system, solution) > MAGNITUDE_MAX) return OUT_OF_RANGE;
  const { condition } = system.conditioning;
  return createRejectionFailure(
    rejection,
    () => `the condition number is only ${condition.toPrecision(3)} and the solution is within range`,
  );
}
