/** Validates a request against the request schema and the host's additional rules. */
import {
  ASYMMETRY_MAX,
  MAGNITUDE_MAX,
  type Matrix,
  OPERATIONS,
  type Operation,
  REQUEST_ID,
  REQUEST_SCHEMA,
  SIZE_MAX,
  TOLERANCE_MAX,
} from "../../src/contracts/numerics.ts";
import { isArray, isObject, type Json, type JsonObject, type Path } from "../../src/core/json.ts";
import type { ValidationError } from "../../src/core/suite.ts";

const REQUEST_FIELDS = ["schema", "request_id", "operation", "inputs", "tolerance"];
const TOLERANCE_FIELDS = ["absolute", "relative"];
const INPUT_FIELDS: Readonly<Record<Operation, readonly string[]>> = {
  MATRIX_SOLVE: ["matrix", "rhs"],
  SYMMETRIC_EIGENVALUES: ["matrix"],
  VALIDATE_REFERENCE_VECTOR: ["matrix", "rhs", "expected"],
};

/** Requires exactly `fields`, which also rejects every prohibited field. */
function validateFields(value: Json, fields: readonly string[], path: Path): ValidationError | undefined {
  if (!isObject(value)) return { path, reason: "must be an object" };
  for (const field of fields) if (value[field] === undefined) return { path, reason: `is missing the field ${field}` };
  for (const key in value) {
    if (!fields.includes(key) && value[key] !== undefined) {
      return { path: [...path, key], reason: `is not a known field; the fields are ${fields.join(", ")}` };
    }
  }
  return undefined;
}

/** The path of the returned error is relative to `vector`. */
function validateVector(vector: Json, n: number): ValidationError | undefined {
  if (!isArray(vector)) return { path: [], reason: "must be an array of numbers" };
  if (vector.length !== n) {
    return { path: [], reason: `must have as many entries as the matrix has rows (${n}), not ${vector.length}` };
  }
  for (let index = 0; index < n; index++) {
    const entry = vector[index];
    if (typeof entry !== "number" || !(Math.abs(entry) <= MAGNITUDE_MAX)) {
      return { path: [index], reason: "must be a number from -1e12 to 1e12" };
    }
  }
  return undefined;
}

function validateSymmetry(matrix: Matrix): ValidationError | undefined {
  for (let i = 1; i < matrix.length; i++) {
    for (let j = 0; j < i; j++) {
      if (Math.abs(matrix[i][j] - matrix[j][i]) > ASYMMETRY_MAX) {
        const reason = `must be within ${ASYMMETRY_MAX} of the transposed entry, ${matrix[j][i]}, in a symmetric matrix`;
        return { path: ["inputs", "matrix", i, j], reason };
      }
    }
  }
  return undefined;
}

function validateInputs(inputs: JsonObject, operation: Operation): ValidationError | undefined {
  const { matrix } = inputs;
  if (!isArray(matrix) || matrix.length < 1 || matrix.length > SIZE_MAX) {
    return { path: ["inputs", "matrix"], reason: `must be an array of 1 to ${SIZE_MAX} rows` };
  }
  for (let i = 0; i < matrix.length; i++) {
    const error = validateVector(matrix[i], matrix.length);
    if (error) return { path: ["inputs", "matrix", i, ...error.path], reason: error.reason };
  }
  for (const field of INPUT_FIELDS[operation]) {
    const error = field === "matrix" ? undefined : validateVector(inputs[field], matrix.length);
    if (error) return { path: ["inputs", field, ...error.path], reason: error.reason };
  }
  return operation === "SYMMETRIC_EIGENVALUES" ? validateSymmetry(matrix as Matrix) : undefined;
}

function validateTolerance(tolerance: JsonObject): ValidationError | undefined {
  for (const field of TOLERANCE_FIELDS) {
    const value = tolerance[field];
    if (typeof value !== "number" || !(value >= 0 && value <= TOLERANCE_MAX)) {
      return { path: ["tolerance", field], reason: `must be a number from 0 to ${TOLERANCE_MAX}` };
    }
  }
  return undefined;
}

function validateHeader({ schema, request_id: id, operation }: JsonObject): ValidationError | undefined {
  if (schema !== REQUEST_SCHEMA) return { path: ["schema"], reason: `must be "${REQUEST_SCHEMA}"` };
  if (typeof id !== "string" || !REQUEST_ID.test(id)) {
    return { path: ["request_id"], reason: `must be a string that matches ${REQUEST_ID.source}` };
  }
  if (OPERATIONS.includes(operation as Operation)) return undefined;
  return { path: ["operation"], reason: `must be one of ${OPERATIONS.join(", ")}` };
}

/**
 * Returns the first validation error of `value`, if any. The 128 KiB body limit needs no check: at most 66 * 64 numbers
 * of at most 26 bytes each, including commas, total under 108 KiB.
 */
export function validateNumericsRequest(value: Json): ValidationError | undefined {
  const request = value as JsonObject;
  return (
    validateFields(value, REQUEST_FIELDS, []) ??
    validateHeader(request) ??
    validateFields(request.inputs, INPUT_FIELDS[request.operation as Operation], ["inputs"]) ??
    validateInputs(request.inputs as JsonObject, request.operation as Operation) ??
    validateFields(request.tolerance, TOLERANCE_FIELDS, ["tolerance"]) ??
    validateTolerance(request.tolerance as JsonObject)
  );
}
