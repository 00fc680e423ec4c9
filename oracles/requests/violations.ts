/** The rules of a numerics request: its schema, and the host's shape and symmetry requirements. */
import { ASYMMETRY_MAX, type Matrix, type NumericsRequest } from "../../src/contracts/numerics.ts";
import { NUMERICS_REQUEST_SCHEMA } from "../../src/contracts/request.ts";
import { getValueAt, isArray, type Json } from "../../src/core/json.ts";
import { findSchemaViolations, type Violation } from "../acceptance/violations.ts";
import { compileSchema } from "../json-schema/compile.ts";

const SQUARE = "square matrix";
export const LENGTH = "vector length";
export const SYMMETRY = "symmetry";

const MATRIX_PATH = ["inputs", "matrix"];
const schema = compileSchema(NUMERICS_REQUEST_SCHEMA);

export function findRequestViolations(value: Json): Violation[] {
  // Ignore the schema's length bounds for rows and vectors, because the row count check below is stricter.
  const violations = findSchemaViolations(schema, value).filter(
    ({ title, rule }) => title !== "vector" || rule === "type",
  );
  const matrix = getValueAt(value, MATRIX_PATH);
  if (!isArray(matrix)) return violations;
  const hasOtherLength = (array: Json | undefined): boolean => isArray(array) && array.length !== matrix.length;
  if (matrix.some(hasOtherLength)) violations.push({ rule: SQUARE, path: MATRIX_PATH });
  for (const name of ["rhs", "expected"]) {
    if (hasOtherLength(getValueAt(value, ["inputs", name]))) violations.push({ rule: LENGTH, path: ["inputs", name] });
  }
  const mustBeSymmetric = violations.length === 0 && (value as NumericsRequest).operation === "SYMMETRIC_EIGENVALUES";
  return mustBeSymmetric ? findFirstAsymmetry(matrix as Matrix) : violations;
}

/** Computes the difference in double precision, as the host does. */
function findFirstAsymmetry(matrix: Matrix): Violation[] {
  for (let row = 0; row < matrix.length; row++) {
    for (let column = row + 1; column < matrix.length; column++) {
      const difference = matrix[row][column] - matrix[column][row];
      if (difference > ASYMMETRY_MAX || difference < -ASYMMETRY_MAX)
        return [{ rule: SYMMETRY, path: [...MATRIX_PATH, row, column] }];
    }
  }
  return [];
}
