/** Infers the range of a number within which a case fails. */
import type { Clause } from "../../core/condition.ts";
import { getValueAt, type Json, replaceValueAt } from "../../core/json.ts";
import type { Leaf, RunTrials, Trial } from "./trial.ts";

/**
 * Up to this many disjoint failing ranges may be separate bugs. More indicate one intermittent bug, such as a rounding
 * error.
 */
const RANGES_MAX = 3;
/**
 * An intermittent bug gets a bound only if the passes beyond the bound have less than this probability of being chance.
 */
const CHANCE_PROBABILITY_MAX = 0.001;
const BISECTION_STEPS_MAX = 24;

interface Point {
  readonly value: number;
  readonly trialCount: number;
  readonly failingInputs: readonly Json[];
}

function listPoints({ path }: Leaf, trials: readonly Trial[]): Point[] {
  const numericTrials = trials.filter(({ input }) => ["number", "bigint"].includes(typeof getValueAt(input, path)));
  return [...Map.groupBy(numericTrials, ({ input }) => Number(getValueAt(input, path)))]
    .map(([value, group]) => ({
      value,
      trialCount: group.length,
      failingInputs: group.flatMap(({ input, outcome }) => (outcome === "same" ? [input] : [])),
    }))
    .sort((left, right) => left.value - right.value);
}

/** Returns the last failing value between `failing` and `passing`, which are adjacent points. */
async function findBound(leaf: Leaf, failing: Point, passing: Point, runTrials: RunTrials): Promise<number> {
  const isInteger =
    Number.isInteger(failing.value) &&
    leaf.profile.scalars.every((value) => typeof value !== "number" || Number.isInteger(value));
  let [inside, outside] = [failing.value, passing.value];
  for (let step = 0; step < BISECTION_STEPS_MAX; step++) {
    const middle = isInteger ? Math.trunc(inside / 2 + outside / 2) : inside / 2 + outside / 2;
    if (middle === inside || middle === outside) break;
    const [trial] = await runTrials([replaceValueAt(failing.failingInputs[0], leaf.path, middle)]);
    if (trial?.outcome === "same") inside = middle;
    else outside = middle;
  }
  return inside;
}

function countTrials(points: readonly Point[]): number {
  return points.reduce((sum, { trialCount }) => sum + trialCount, 0);
}

/** Returns the bounds of `leaf` that `trials` support, or undefined if it has none. */
export async function inferNumberRange(
  leaf: Leaf,
  trials: readonly Trial[],
  runTrials: RunTrials,
): Promise<Pick<Clause, "minimum" | "maximum"> | undefined> {
  const points = listPoints(leaf, trials);
  const isFailingPoint = (point: Point | undefined): boolean => point !== undefined && point.failingInputs.length > 0;
  const isScattered =
    points.filter((point, index) => isFailingPoint(point) && !isFailingPoint(points[index - 1])).length > RANGES_MAX;
  const ownIndex = points.findIndex(({ value }) => value === Number(leaf.value));
  let [first, last] = isScattered
    ? [points.findIndex(isFailingPoint), points.findLastIndex(isFailingPoint)]
    : [ownIndex, ownIndex];
  while (isFailingPoint(points[first - 1])) first--;
  while (isFailingPoint(points[last + 1])) last++;

  const inside = points.slice(first, last + 1);
  const failureRate = inside.reduce((sum, point) => sum + point.failingInputs.length, 0) / countTrials(inside);
  const hasBound = (beyond: readonly Point[]): boolean =>
    beyond.length > 0 && (!isScattered || (1 - failureRate) ** countTrials(beyond) < CHANCE_PROBABILITY_MAX);
  const range: { minimum?: number; maximum?: number } = {};
  if (hasBound(points.slice(0, first)))
    range.minimum = await findBound(leaf, points[first], points[first - 1], runTrials);
  // An intermittent bug gets no maximum, because its largest failing value is random. Its minimum was found by
  // shrinking.
  if (!isScattered && hasBound(points.slice(last + 1)))
    range.maximum = await findBound(leaf, points[last], points[last + 1], runTrials);
  // A single failing value at the limit of its domain is reported as an equality, not as a range.
  if (first === last && (range.minimum ?? range.maximum) === points[first].value) {
    range.minimum ??= points[first].value;
    range.maximum ??= points[first].value;
  }
  return Object.keys(range).length > 0 ? range : undefined;
}
