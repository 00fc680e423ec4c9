/** The constraints of a numerics request that JSON Schema can express. */
import { createClosedObjectSchema, type TitledSchema } from "./closed-object.ts";
import {
  MAGNITUDE_MAX,
  OPERATIONS,
  type Operation,
  REQUEST_ID,
  REQUEST_SCHEMA,
  SIZE_MAX,
  TOLERANCE_MAX,
} from "./numerics.ts";

export const ENTRY = { title: "entry", type: "number", minimum: -MAGNITUDE_MAX, maximum: MAGNITUDE_MAX };

const BOUNDED_ARRAY = { type: "array", minItems: 1, maxItems: SIZE_MAX };
const vector = { title: "vector", ...BOUNDED_ARRAY, items: ENTRY };
const matrix = { title: "matrix", ...BOUNDED_ARRAY, items: vector };
const BOUND = { title: "tolerance bound", type: "number", minimum: 0, maximum: TOLERANCE_MAX };

export const INPUTS: Readonly<Record<Operation, TitledSchema>> = {
  MATRIX_SOLVE: createClosedObjectSchema("inputs", { matrix, rhs: vector }),
  SYMMETRIC_EIGENVALUES: createClosedObjectSchema("inputs", { matrix }),
  VALIDATE_REFERENCE_VECTOR: createClosedObjectSchema("inputs", { matrix, rhs: vector, expected: vector }),
};

/** The request schema, in draft 2020-12. */
export const NUMERICS_REQUEST_SCHEMA: TitledSchema = {
  ...createClosedObjectSchema("request", {
    schema: { title: "schema", const: REQUEST_SCHEMA },
    request_id: { title: "request_id", type: "string", pattern: REQUEST_ID.source },
    operation: { title: "operation", enum: OPERATIONS },
    inputs: { title: "inputs" },
    tolerance: createClosedObjectSchema("tolerance", { absolute: BOUND, relative: BOUND }),
  }),
  allOf: OPERATIONS.map((operation) => ({
    if: { required: ["operation"], properties: { operation: { const: operation } } },
    then: { properties: { inputs: INPUTS[operation] } },
  })),
};
