import { createAjvValidator } from "../contracts/ajv-validator.ts";
import { ASYMMETRY_MAX, type Matrix, type NumericsRequest } from "../contracts/numerics.ts";
import { NUMERICS_REQUEST_SCHEMA } from "../contracts/request.ts";

const matchesSchema = createAjvValidator<NumericsRequest>(NUMERICS_REQUEST_SCHEMA);

/**
 * Returns true if the host accepts `value` as a numerics request. The schema forbids additional properties, which
 * excludes the prohibited fields, and bounds every array, which keeps a request below the body size limit.
 */
export function validateRequest(value: unknown): boolean {
  if (!matchesSchema(value)) return false;
  const { matrix, ...vectors } = value.inputs;
  return (
    [...matrix, ...Object.values(vectors)].every((vector) => vector.length === matrix.length) &&
    (value.operation !== "SYMMETRIC_EIGENVALUES" || isSymmetricMatrix(matrix))
  );
}

function isSymmetricMatrix(matrix: Matrix): boolean {
  return matrix.every((row, i) => row.every((entry, j) => Math.abs(entry - matrix[j][i]) <= ASYMMETRY_MAX));
}
