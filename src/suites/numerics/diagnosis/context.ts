/** Runs variants of a failing request on the same subject and reports whether the failure persists. */
import { type Problem, replaceProblem } from "../../../../generators/numerics/problem.ts";
import { validateNumericsRequest } from "../../../../oracles/numerics/index.ts";
import type { NumericsRequest } from "../../../contracts/numerics.ts";
import { isObject, type Json } from "../../../core/json.ts";
import type { Experiment } from "../../../core/suite.ts";
import type { Failure, Verdict } from "../../../core/verdict.ts";
import { getPivotRatio } from "./elimination.ts";
import { generateMultiples } from "./transforms.ts";

export type NumericsExperiment<Result> = Experiment<NumericsRequest, Result>;

/** Returns the cause if the step identifies it, otherwise the problem for the next step. */
export type DiagnosisStep = (context: DiagnosisContext, problem: Problem) => NumericsExperiment<Problem | string>;

/** `unknown` means inconclusive: the variant was invalid, was not applicable, or failed in a different way. */
export type ExperimentResult = Failure | "passesAfterEdit" | "unknown";

/** The error ratio of a correct engine rarely exceeds this value. */
const NEAR_MISS_RATIO = 1 / 5;

/** A relative error of about 1e-4. Smaller errors are precision loss; larger errors are a different result. */
export const SEVERE_ERROR_RATIO = 1e10;
/** Errors that differ by this factor are treated as distinct. */
export const DISTINCT_ERROR_FACTOR = 1e3;
/** The number of multiples of a problem that are tried during a search. `reviewFailure` tries more. */
export const DEFAULT_REPEAT_COUNT = 6;
/** The cause that the oracle reports for a wrong output on a singular system. */
export const SINGULAR = "singular matrix";

/** One arithmetic bug can produce any of these failures, depending on the input values. */
export function isArithmeticFailure({ failure, cause }: Failure): boolean {
  if (failure === "malformed") return cause === "non-finite" || cause === "out of range";
  return failure === "wrong-value" || failure === "refusal";
}

/**
 * Hangs and crashes produce no output, and pivot growth is a property of the algorithm rather than a bug in the
 * subject.
 */
export function isUndiagnosableFailure({ failure }: Failure): boolean {
  return failure === "hang" || failure === "crash" || failure === "pivot-growth";
}

function isMalformedOutput(failure: Failure): boolean {
  return !isArithmeticFailure(failure) && !isUndiagnosableFailure(failure);
}

export function isFailure(result: ExperimentResult): result is Failure {
  return typeof result !== "string";
}

/** Returns the error divided by the rounding error bound, or infinity if the verdict has no ratio. */
export function getErrorRatio({ details }: Verdict): number {
  return isObject(details) && typeof details.ratio === "number" ? details.ratio : Number.POSITIVE_INFINITY;
}

export class DiagnosisContext {
  /** Errors up to this ratio are attributed to another bug and count as a pass. */
  ignoredRatioMax = 0;
  /** True if the subject loses precision even on baseline problems. */
  hasPrecisionLoss = false;
  /** If true, a wrong output for a singular system counts as a failure and a rejection counts as a pass. */
  acceptsSingular = false;
  readonly request: NumericsRequest;
  readonly failure: Failure;
  /** Number of multiples of a problem that must also pass to confirm a pass. */
  readonly repeatCount: number;

  constructor(request: NumericsRequest, failure: Failure, repeatCount = DEFAULT_REPEAT_COUNT) {
    this.request = request;
    this.failure = failure;
    this.repeatCount = repeatCount;
  }

  /**
   * Returns the first failing item of `problems`, or else a failing multiple of a passing one, which shows that the
   * pass was coincidental.
   */
  *findFailingProblem(...problems: readonly Problem[]): NumericsExperiment<Problem | "passesAfterEdit" | "unknown"> {
    let passingProblem: Problem | undefined;
    for (const problem of problems) {
      const result = yield* this.runProblem(problem);
      if (isFailure(result)) {
        // This failure may be less severe than the original, and the pass threshold must stay well below it.
        if (!this.hasPrecisionLoss)
          this.ignoredRatioMax = Math.min(this.ignoredRatioMax, getErrorRatio(result) / DISTINCT_ERROR_FACTOR);
        return problem;
      }
      if (result === "passesAfterEdit") passingProblem ??= problem;
    }
    if (!passingProblem) return "unknown";
    for (const multiple of generateMultiples(passingProblem, this.repeatCount))
      if (yield* this.isFailingProblem(multiple)) return multiple;
    return "passesAfterEdit";
  }

  createChildContext(problem: Problem, failure: Failure): DiagnosisContext {
    return new DiagnosisContext(replaceProblem(this.request, problem), failure, this.repeatCount);
  }

  *runProblem(problem: Problem): NumericsExperiment<ExperimentResult> {
    return yield* this.runRequest(replaceProblem(this.request, problem));
  }

  *isFailingProblem(problem: Problem): NumericsExperiment<boolean> {
    return isFailure(yield* this.runProblem(problem));
  }

  /** Returns true if both the original request and `problem` are rejected. */
  *isRejectedProblem(problem: Problem): NumericsExperiment<boolean> {
    if (this.failure.failure !== "refusal") return false;
    const result = yield* this.runProblem(problem);
    return isFailure(result) && result.failure === "refusal";
  }

  *runRequest(request: NumericsRequest): NumericsExperiment<ExperimentResult> {
    const verdict = validateNumericsRequest(request as Json) ? undefined : yield request;
    if (!verdict || verdict.kind === "undecided") return "unknown";
    // An excused verdict without details applies to any result, for example because the matrix is singular.
    if (verdict.kind === "excused" && !verdict.details) return this.acceptsSingular ? "passesAfterEdit" : "unknown";
    if (verdict.kind !== "fail")
      return this.isNearMiss(verdict) ? { ...this.failure, cause: "", details: verdict.details } : "passesAfterEdit";
    if (verdict.cause === SINGULAR) return this.acceptsSingular ? verdict : "unknown";
    if (getErrorRatio(verdict) <= this.ignoredRatioMax) {
      // The error bound of an ill-conditioned system is so large that even a severe error has a low ratio.
      return getErrorRatio(verdict) < SEVERE_ERROR_RATIO * getPivotRatio(request.inputs)
        ? "passesAfterEdit"
        : "unknown";
    }
    if (this.failure.failure === "refusal" && isMalformedOutput(verdict)) return "passesAfterEdit";
    const isSameKind = isArithmeticFailure(this.failure)
      ? isArithmeticFailure(verdict)
      : verdict.failure === this.failure.failure;
    return isSameKind ? verdict : "unknown";
  }

  /** Returns true if the error only moved from just above the bound to just below it. */
  private isNearMiss(verdict: Verdict): boolean {
    const ratio = getErrorRatio(verdict);
    return ratio <= 1 && ratio > NEAR_MISS_RATIO && getErrorRatio(this.failure) < ratio / NEAR_MISS_RATIO ** 2;
  }
}
