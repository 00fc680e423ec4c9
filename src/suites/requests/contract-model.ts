/** The contract model of a request, used for diagnosis. */

import { isSymmetric, mirrorUpperTriangle } from "../../../generators/numerics/matrices.ts";
import {
  BASELINE_REQUESTS,
  createBaselineMatrix,
  replaceProblem,
  type ValidRequest,
} from "../../../generators/requests/baseline.ts";
import { REQUEST_FIELDS, REQUEST_LOCATIONS } from "../../../generators/requests/index.ts";
import type { Violation, ViolationFinder } from "../../../oracles/acceptance/violations.ts";
import { LENGTH, SYMMETRY } from "../../../oracles/requests/violations.ts";
import type { Matrix } from "../../contracts/numerics.ts";
import { ENTRY, INPUTS } from "../../contracts/request.ts";
import { type Json, replaceValueAt } from "../../core/json.ts";
import {
  type ContractModel,
  type IsolatedFeature,
  isProbeMisclassified,
  type ProbeExperiment,
  toSymmetricCause,
} from "../acceptance/probe.ts";

const BASELINE = replaceProblem(BASELINE_REQUESTS[0], "VALIDATE_REFERENCE_VECTOR", createBaselineMatrix(2));
const ENTRY_LOCATIONS = [
  ["matrix", 0, 0],
  ["rhs", 0],
  ["expected", 0],
].map((path) => ({ path: ["inputs", ...path], schema: ENTRY }));

/** Returns the `entries` most likely to fail a faulty range or type check. */
function selectEdgeEntries(entries: readonly number[]): number[] {
  const byMagnitude = entries.toSorted((left, right) => Math.abs(left) - Math.abs(right));
  const selected = [
    byMagnitude[0],
    byMagnitude.find((entry) => entry !== 0),
    byMagnitude.find((entry) => Object.is(entry, -0)),
    byMagnitude.find((entry) => !Number.isInteger(entry)),
    byMagnitude.findLast((entry) => entry > 0),
    byMagnitude.findLast((entry) => entry < 0),
  ];
  return selected.filter((entry) => entry !== undefined);
}

function* isolateFeatures(input: Json): Generator<IsolatedFeature> {
  const { operation, inputs } = input as ValidRequest;
  const baseline = replaceProblem(BASELINE, operation, createBaselineMatrix(2));
  yield ["operation", baseline];
  yield ["size", replaceProblem(BASELINE, operation, createBaselineMatrix(inputs.matrix.length))];
  for (const [name, array] of Object.entries(inputs)) {
    const path = name === "matrix" ? ["inputs", name, 0, 0] : ["inputs", name, 0];
    for (const entry of selectEdgeEntries((array as Matrix).flat()))
      yield ["entry", replaceValueAt(baseline, path, entry)];
  }
  const mirrored = mirrorUpperTriangle(inputs.matrix.map((row) => [...row]));
  yield ["matrix", replaceProblem(BASELINE, operation, mirrored)];
  yield [isSymmetric(inputs.matrix) ? "" : toSymmetricCause(SYMMETRY), input];
}

/** Determines whether both vectors share the faulty length check, or only one is affected. */
function* diagnoseAcceptance(
  findViolations: ViolationFinder,
  { rule, path }: Violation,
): ProbeExperiment<string | undefined> {
  if (rule !== LENGTH) return undefined;
  const otherPath = ["inputs", path[1] === "rhs" ? "expected" : "rhs"];
  for (const vector of [[1], [1, 1, 1]]) {
    if (yield* isProbeMisclassified(findViolations, replaceValueAt(BASELINE, otherPath, vector), false)) return LENGTH;
  }
  return `${path[1]} length`;
}

export function createRequestModel(findViolations: ViolationFinder): ContractModel {
  return {
    findViolations,
    baseline: BASELINE,
    locations: [...REQUEST_LOCATIONS, { path: ["inputs"], schema: INPUTS[BASELINE.operation] }, ...ENTRY_LOCATIONS],
    fields: REQUEST_FIELDS,
    isolateFeatures,
    diagnoseAcceptance: (_input, violation) => diagnoseAcceptance(findViolations, violation),
  };
}
