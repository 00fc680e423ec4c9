/** Shrink passes for requests that preserve the kind of a shape violation. */

import { BASELINE_REQUESTS, replaceProblem } from "../../../generators/requests/baseline.ts";
import { REQUEST_LOCATIONS } from "../../../generators/requests/index.ts";
import { getValueAt, isArray, isObject, type Json, type JsonObject, replaceValueAt } from "../../core/json.ts";
import type { Pass } from "../../core/suite.ts";
import { createResetPass } from "../acceptance/shrink-reset.ts";

const SINGLE_ENTRY_CANDIDATES_MAX = 8;
const MINIMAL_ENVELOPE = { ...BASELINE_REQUESTS[0], request_id: "a", tolerance: { absolute: 0, relative: 0 } };
export const MINIMAL_REQUEST = replaceProblem(MINIMAL_ENVELOPE, "SYMMETRIC_EIGENVALUES", [[0]]);

function getInputs(request: Json): JsonObject {
  const inputs = getValueAt(request, ["inputs"]);
  return isObject(inputs) ? inputs : {};
}

/** Removes the same indexes from the rows, the columns and the vectors. */
function* removeUnknowns(request: Json): Generator<Json> {
  const inputs = getInputs(request);
  const n = isArray(inputs.matrix) ? inputs.matrix.length : 0;
  for (let count = n >> 1; count > 0; count >>= 1) {
    for (let startIndex = 0; startIndex < n; startIndex += count) {
      const removeIndexes = (value: Json): Json =>
        isArray(value) ? value.toSpliced(startIndex, count).map(removeIndexes) : value;
      yield replaceValueAt(
        request,
        ["inputs"],
        Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, removeIndexes(value)])),
      );
    }
  }
}

function* removeVectors(request: Json): Generator<Json> {
  const { expected, ...solveInputs } = getInputs(request);
  const { rhs, ...eigenvalueInputs } = solveInputs;
  const createRequest = (operation: string, inputs: Json): Json => ({ ...(request as JsonObject), operation, inputs });
  if (rhs !== undefined) yield createRequest("SYMMETRIC_EIGENVALUES", eigenvalueInputs);
  if (expected === undefined) return;
  yield createRequest("MATRIX_SOLVE", solveInputs);
  yield createRequest("MATRIX_SOLVE", { ...solveInputs, rhs: expected });
}

/** Replaces all entries of one matrix or vector with zeros. */
function* zeroEntries(request: Json): Generator<Json> {
  const toZeros = (value: Json): Json => (isArray(value) ? value.map(toZeros) : 0);
  for (const [name, value] of Object.entries(getInputs(request)))
    yield replaceValueAt(request, ["inputs", name], toZeros(value));
}

/** Yields 1x1 problems whose entry is 0 or an entry of `request`. */
function* generateSingleEntryRequests(request: Json): Generator<Json> {
  if (!isObject(request) || !("operation" in request && "inputs" in request)) return;
  const entries = new Set<Json>([0, ...((Object.values(getInputs(request)) as unknown[]).flat(2) as Json[])]);
  for (const entry of [...entries].slice(0, SINGLE_ENTRY_CANDIDATES_MAX))
    yield replaceProblem(request, MINIMAL_REQUEST.operation, [[entry]]);
}

export const REQUEST_PASSES: readonly Pass<Json>[] = [
  createResetPass(
    MINIMAL_REQUEST,
    REQUEST_LOCATIONS.map(({ path }) => path),
  ),
  generateSingleEntryRequests,
  removeUnknowns,
  removeVectors,
  zeroEntries,
];
