/** Repairs a case that a predicate rejects, by a local search guided by the predicate's comparisons. */
import { isValid } from "../../oracles/json-schema/validate.ts";
import { getValueAt, type Json, listNodes } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import type { CaseSource } from "../case-source.ts";
import { type EditContext, editComparedValue, editStructure, toComparable } from "./edits.ts";
import { createObserver, type Observation } from "./predicates.ts";

/** A search ends when it exceeds either the limit on edits without progress or the limit on total edits. */
const STALLED_EDITS_MAX = 40;
const EDITS_MAX = 400;
/**
 * The probability of targeting the last comparison. A predicate usually returns immediately after the comparison that
 * fails.
 */
const LAST_COMPARISON_PROBABILITY = 0.6;
const STRUCTURE_EDIT_PROBABILITY = 0.2;
/** The probability of accepting an edit that makes no measurable progress, because a predicate may need two edits. */
const NEUTRAL_EDIT_PROBABILITY = 0.3;

/** Returns a valid case that is similar to `input`, or undefined. `donor` is another generated case. */
export type Solver = (input: Json, donor: Json, random: Random) => Json | undefined;

/** The distance between the operands of the last comparison, if they are numbers. */
function getDistance({ comparisons }: Observation): number {
  const [left, right] = comparisons.at(-1)?.map(toComparable) ?? [];
  return typeof left === "number" && typeof right === "number" ? Math.abs(left - right) : Number.NaN;
}

function editCase(state: Omit<EditContext, "nodes">, { error, comparisons }: Observation): Json | undefined {
  const { root, random } = state;
  // Sometimes edit the parent of `error.path`, because a refinement of an object may report its error on a property.
  const path = error?.path.slice(0, random.nextBoolean(0.7) ? undefined : -1) ?? [];
  const subtree = getValueAt(root, path);
  const context = { ...state, nodes: subtree === undefined ? listNodes(root) : listNodes(subtree, path) };
  if (comparisons.length === 0 || random.nextBoolean(STRUCTURE_EDIT_PROBABILITY)) return editStructure(context);
  const isLast = random.nextBoolean(LAST_COMPARISON_PROBABILITY);
  return editComparedValue(context, isLast ? comparisons[comparisons.length - 1] : random.pickItem(comparisons));
}

/** Returns undefined if the refinements of `source` have no predicate. */
export function createSolver({ refinements = [], schema, validateCase, canGenerate }: CaseSource): Solver | undefined {
  const observeCase = createObserver(refinements, validateCase);
  if (!observeCase) return undefined;
  const isWellFormedCase = (input: Json): boolean =>
    (!schema || isValid(schema, input)) && canGenerate?.(input) !== false;
  return (input, donor, random) => {
    if (!isWellFormedCase(input)) return undefined;
    let [current, observation] = [input, observeCase(input)];
    for (let editCount = 0, stalledCount = 0; editCount < EDITS_MAX && stalledCount < STALLED_EDITS_MAX; editCount++) {
      stalledCount++;
      const candidate = editCase({ root: current, donor, stalledCount, random }, observation);
      if (candidate === undefined || !isWellFormedCase(candidate)) continue;
      const next = observeCase(candidate);
      // Confirm with `validateCase`, because the instrumented copies may differ from the original predicates.
      if (!next.error) return validateCase(candidate) ? undefined : candidate;
      if (next.score > observation.score) stalledCount = 0;
      const isCloser = next.score === observation.score && getDistance(next) < getDistance(observation);
      const isNeutral = next.score === observation.score && !(getDistance(next) > getDistance(observation));
      if (stalledCount === 0 || isCloser || (isNeutral && random.nextBoolean(NEUTRAL_EDIT_PROBABILITY)))
        [current, observation] = [candidate, next];
    }
    return undefined;
  };
}
