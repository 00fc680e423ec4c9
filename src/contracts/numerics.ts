/** The numerics contract: message types, limits and the host's comparison rule. */

export const REQUEST_SCHEMA = "szl.numerics.request/v1";
export const RESPONSE_SCHEMA = "szl.numerics.engine-response/v1";
export const OPERATIONS = ["MATRIX_SOLVE", "SYMMETRIC_EIGENVALUES", "VALIDATE_REFERENCE_VECTOR"] as const;
export const PROHIBITED_FIELDS = ["code", "expression", "function", "command", "path", "package", "url"] as const;
export const REQUEST_ID = /^[A-Za-z0-9][A-Za-z0-9._:-]{0,63}$/;

/** Maximum row count of a matrix and maximum length of a vector. */
export const SIZE_MAX = 64;
/** Maximum magnitude of any number in a request or response. */
export const MAGNITUDE_MAX = 1e12;
/** Maximum difference between entries (i, j) and (j, i) of a symmetric matrix. */
export const ASYMMETRY_MAX = 1e-12;
export const TOLERANCE_MAX = 1;

export type Operation = (typeof OPERATIONS)[number];
export type Vector = readonly number[];
export type Matrix = readonly Vector[];
export type Tolerance = { readonly absolute: number; readonly relative: number };

type OperationRequest<Name extends Operation, Inputs> = {
  readonly schema: typeof REQUEST_SCHEMA;
  readonly request_id: string;
  readonly operation: Name;
  readonly inputs: { readonly matrix: Matrix } & Inputs;
  readonly tolerance: Tolerance;
};

export type NumericsRequest =
  | OperationRequest<"MATRIX_SOLVE", { readonly rhs: Vector; readonly expected?: never }>
  | OperationRequest<"SYMMETRIC_EIGENVALUES", { readonly rhs?: never; readonly expected?: never }>
  | OperationRequest<"VALIDATE_REFERENCE_VECTOR", { readonly rhs: Vector; readonly expected: Vector }>;

export type NumericsResponse = {
  readonly schema: typeof RESPONSE_SCHEMA;
  readonly state: "RESULT";
  readonly operation: Operation;
  readonly values: Vector;
  readonly substrate_evidence: "MEASURED" | "UNKNOWN";
};

/** Returns a response to `request` that contains `values`. Does not validate `values`. */
export function respond(request: NumericsRequest, values: Vector): NumericsResponse {
  return {
    schema: RESPONSE_SCHEMA,
    state: "RESULT",
    operation: request.operation,
    values,
    substrate_evidence: "UNKNOWN",
  };
}

/** Compares `first` and `second` elementwise, using the host's rule. */
export function areWithinTolerance(first: Vector, second: Vector, { absolute, relative }: Tolerance): boolean {
  return (
    first.length === second.length &&
    first.every((a, index) => {
      const b = second[index];
      return Math.abs(a - b) <= absolute + relative * Math.max(Math.abs(a), Math.abs(b));
    })
  );
}
