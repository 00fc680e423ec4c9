/**
 * Some failures are marginal, so an experiment can make them pass by coincidence. Shrinking preserves that spurious
 * cause and would report a duplicate finding. Review therefore interpolates from the shrunk case towards a baseline
 * problem while it still fails, and diagnoses the result. Each move starts with a step too small to trigger another
 * bug; if that step passes, the entry is relevant and stays unchanged.
 */
import { getMatrixMaxAbs, getVectorMaxAbs } from "../../../../generators/numerics/matrices.ts";
import {
  createIndexRange,
  mapMatrix,
  mapRhs,
  type Problem,
  replaceProblem,
  shouldPreserveSymmetry,
} from "../../../../generators/numerics/problem.ts";
import { ZERO_TOLERANCE } from "../../../../generators/numerics/vectors.ts";
import type { NumericsRequest } from "../../../contracts/numerics.ts";
import type { Failure } from "../../../core/verdict.ts";
import {
  DISTINCT_ERROR_FACTOR,
  DiagnosisContext,
  getErrorRatio,
  isArithmeticFailure,
  isFailure,
  type NumericsExperiment,
  SEVERE_ERROR_RATIO,
} from "./context.ts";
import { CONCLUSIVE_CAUSES, diagnoseFailure } from "./diagnose.ts";
import { getPivotRatio } from "./elimination.ts";
import { FORMULA_SIZE_MAX } from "./sizes.ts";
import { EXACT_STEPS, NO_FEATURE, PIVOT_RATIO_MIN, STEPS } from "./steps.ts";
import { createBaselineProblem, getSymmetricGenericValue, useGenericSolution } from "./transforms.ts";

/** Above this size, entries move only in the groups of `GROUP_SELECTORS`. */
const ENTRY_BY_ENTRY_SIZE_MAX = 6;
/** Successive fractions of the distance from an entry to its baseline value. */
const INTERPOLATION_FRACTIONS = [2 ** -40, 2 ** -10, 2 ** -3, 1];
const ROUND_COUNT = 2;
const REVIEW_REPEAT_COUNT = 60;
/** An entry below this fraction of the maximum is small; `amplifyError` multiplies it by the same factor. */
const SMALL_ENTRY_RATIO = 1 / 50;
/** Rounding varies the error by about this factor between similar cases. */
const RATIO_NOISE_FACTOR = 4;

type EntrySelector = (i: number, j: number) => boolean;

const GROUP_SELECTORS: readonly EntrySelector[] = [() => true, (i, j) => i === j, (i, j) => i !== j];

function createEntrySelectors(problem: Problem): readonly EntrySelector[] {
  const n = problem.matrix.length;
  const isPaired = shouldPreserveSymmetry(problem);
  if (n > ENTRY_BY_ENTRY_SIZE_MAX) return GROUP_SELECTORS;
  const cells = createIndexRange(n).flatMap((row) => createIndexRange(n).map((column) => [row, column]));
  const pairs = cells
    .filter(([row, column]) => isPaired && row <= column)
    .map(
      ([row, column]): EntrySelector =>
        (i, j) =>
          Math.min(i, j) === row && Math.max(i, j) === column,
    );
  const singles = cells.map(
    ([row, column]): EntrySelector =>
      (i, j) =>
        i === row && j === column,
  );
  return [...GROUP_SELECTORS, ...pairs, ...(problem.rhs ? singles : [])];
}

/**
 * Moves the selected entries by `fraction` towards generic values of the same sign and scale, with a larger diagonal
 * and no round, equal or small entries.
 */
function interpolateEntries(problem: Problem, isSelected: EntrySelector, fraction: number): Problem {
  const maxMagnitude = getMatrixMaxAbs(problem.matrix) || 1;
  return mapMatrix(problem, (entry, i, j) => {
    const magnitude = (maxMagnitude * getSymmetricGenericValue(i, j)) / (i === j ? 1 : 2);
    return isSelected(i, j) ? entry + fraction * ((entry < 0 ? -magnitude : magnitude) - entry) : entry;
  });
}

class LocalSearch {
  private readonly context: DiagnosisContext;
  private ratioMax: number;
  problem: Problem;
  failure: Failure;

  constructor(request: NumericsRequest, problem: Problem, failure: Failure) {
    this.problem = problem;
    this.failure = failure;
    this.context = new DiagnosisContext(request, failure);
    this.ratioMax = Math.min(getErrorRatio(failure), SEVERE_ERROR_RATIO);
  }

  /**
   * Accepts `problem` if its error ratio is near the maximum so far. Returns true if it fails with a comparable ratio.
   */
  *tryProblem(problem: Problem): NumericsExperiment<boolean> {
    const result = yield* this.context.runProblem(problem);
    if (!isFailure(result)) return false;
    const ratio = Math.min(getErrorRatio(result), SEVERE_ERROR_RATIO);
    if (ratio * RATIO_NOISE_FACTOR >= this.ratioMax) [this.problem, this.failure] = [problem, result];
    this.ratioMax = Math.max(this.ratioMax, ratio);
    return ratio * DISTINCT_ERROR_FACTOR >= this.ratioMax;
  }

  /** Reduces small entries further: if one of them causes the failure, this increases the error. */
  *amplifyError(isSelected: EntrySelector): NumericsExperiment<void> {
    for (let ratio = 0; this.ratioMax > ratio * RATIO_NOISE_FACTOR && this.ratioMax < SEVERE_ERROR_RATIO;) {
      ratio = this.ratioMax;
      const smallThreshold = getMatrixMaxAbs(this.problem.matrix) * SMALL_ENTRY_RATIO;
      const isSmallEntry = (entry: number, i: number, j: number): boolean =>
        isSelected(i, j) && Math.abs(entry) < smallThreshold;
      yield* this.tryProblem(
        mapMatrix(this.problem, (entry, i, j) => (isSmallEntry(entry, i, j) ? entry * SMALL_ENTRY_RATIO : entry)),
      );
    }
  }

  *moveRhs(): NumericsExperiment<void> {
    const start = this.problem;
    const genericRhs = useGenericSolution(start).rhs;
    if (!start.rhs || !genericRhs) return;
    const factor = getVectorMaxAbs(start.rhs) / getVectorMaxAbs(genericRhs) || 1;
    for (const fraction of INTERPOLATION_FRACTIONS) {
      if (
        !(yield* this.tryProblem(mapRhs(start, (entry, row) => entry + fraction * (factor * genericRhs[row] - entry))))
      )
        return;
    }
  }

  *moveEntries(isSelected: EntrySelector): NumericsExperiment<void> {
    const start = this.problem;
    for (const fraction of INTERPOLATION_FRACTIONS)
      if (!(yield* this.tryProblem(interpolateEntries(start, isSelected, fraction)))) return;
  }
}

/**
 * Returns true for a severe error on a well-conditioned matrix without small entries. Above `FORMULA_SIZE_MAX` only
 * wrong values qualify, because a zero pivot can be coincidental.
 */
function isConclusiveFailure(problem: Problem, failure: Failure): boolean {
  const smallThreshold = getMatrixMaxAbs(problem.matrix) * PIVOT_RATIO_MIN;
  const hasSmallEntry = problem.matrix.some((row) =>
    row.some((entry) => entry !== 0 && Math.abs(entry) < smallThreshold),
  );
  const isUnambiguous = failure.failure === "wrong-value" || problem.matrix.length <= FORMULA_SIZE_MAX;
  return (
    isUnambiguous &&
    getErrorRatio(failure) >= SEVERE_ERROR_RATIO &&
    !hasSmallEntry &&
    getPivotRatio(problem) > PIVOT_RATIO_MIN
  );
}

export function* reviewFailure(request: NumericsRequest, failure: Failure): NumericsExperiment<string> {
  const initialCause = yield* diagnoseFailure(request, failure, STEPS, REVIEW_REPEAT_COUNT);
  if (
    isConclusiveFailure(request.inputs, failure) ||
    !isArithmeticFailure(failure) ||
    CONCLUSIVE_CAUSES.includes(initialCause)
  )
    return initialCause;
  const failsOnBaseline =
    initialCause === `=${NO_FEATURE}` &&
    (yield* new DiagnosisContext(request, failure).isFailingProblem(
      createBaselineProblem(request.inputs, request.inputs.matrix.length),
    ));
  if (failsOnBaseline) return initialCause;
  const strictRequest = { ...request, tolerance: ZERO_TOLERANCE };
  const search = new LocalSearch(strictRequest, request.inputs, failure);
  for (let round = 0; round < ROUND_COUNT; round++) {
    yield* search.moveRhs();
    for (const isSelected of GROUP_SELECTORS) yield* search.amplifyError(isSelected);
    for (const isSelected of createEntrySelectors(search.problem)) yield* search.moveEntries(isSelected);
  }
  // A bug that depends only on a pattern also affects well-conditioned matrices, and the search would have reached one.
  const steps = getPivotRatio(search.problem) > PIVOT_RATIO_MIN ? STEPS : EXACT_STEPS;
  return yield* diagnoseFailure(
    replaceProblem(strictRequest, search.problem),
    search.failure,
    steps,
    REVIEW_REPEAT_COUNT,
  );
}
