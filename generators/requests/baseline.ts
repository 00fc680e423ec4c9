import { type Matrix, OPERATIONS, type Operation, REQUEST_SCHEMA } from "../../src/contracts/numerics.ts";
import type { Json, JsonObject } from "../../src/core/json.ts";
import { createMatrix, createVector } from "../numerics/matrices.ts";

export type ValidRequest = JsonObject & {
  readonly operation: Operation;
  readonly inputs: JsonObject & { readonly matrix: Matrix };
};

/** Returns a symmetric positive definite integer matrix, so that only its shape can cause a rejection. */
export function createBaselineMatrix(n: number): number[][] {
  return createMatrix(n, (row, column) => (row === column ? 2 : 1));
}

/** Returns a copy of `request` with `operation`, `matrix` and the vectors that they require. */
export function replaceProblem(request: JsonObject, operation: Operation, matrix: Matrix | Json[]): ValidRequest {
  const createBaselineVector = (): number[] => createVector(matrix.length, () => 3);
  const inputs = {
    matrix,
    ...(operation !== "SYMMETRIC_EIGENVALUES" && { rhs: createBaselineVector() }),
    ...(operation === "VALIDATE_REFERENCE_VECTOR" && { expected: createBaselineVector() }),
  };
  return { ...request, operation, inputs } as ValidRequest;
}

const ENVELOPE = {
  schema: REQUEST_SCHEMA,
  request_id: "request1",
  operation: null,
  inputs: null,
  tolerance: { absolute: 0.25, relative: 0.5 },
};

/** One valid request per operation, on no boundary. */
export const BASELINE_REQUESTS = OPERATIONS.map((operation) =>
  replaceProblem(ENVELOPE, operation, createBaselineMatrix(2)),
);
