/** Requests whose values are exactly on a boundary of the contract. */
import {
  ASYMMETRY_MAX,
  MAGNITUDE_MAX,
  type NumericsRequest,
  OPERATIONS,
  type Operation,
  SIZE_MAX,
  TOLERANCE_MAX,
} from "../../src/contracts/numerics.ts";
import { type Json, type Path, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";

export interface Boundary {
  readonly rule: string;
  readonly operations: readonly Operation[];
  /** Required matrix size. If undefined, any small size is used. */
  readonly n?: number;
  /** Returns the paths and values to set in a request of size `n`. */
  createEdits(n: number, random: Random): readonly (readonly [Path, Json])[];
}

const ID_LENGTH_MAX = 64;
const ENTRY_BOUNDS = { minimum: -MAGNITUDE_MAX, maximum: MAGNITUDE_MAX };
const OPERATIONS_BY_VECTOR: Readonly<Record<string, readonly Operation[]>> = {
  rhs: ["MATRIX_SOLVE", "VALIDATE_REFERENCE_VECTOR"],
  expected: ["VALIDATE_REFERENCE_VECTOR"],
};

function createValueBoundary(rule: string, path: Path, value: Json): Boundary {
  return { rule, operations: OPERATIONS, createEdits: () => [[path, value]] };
}

function createSizeBoundary(bound: string, n: number, operation: Operation): Boundary {
  return { rule: `size ${bound} for ${operation}`, operations: [operation], n, createEdits: () => [] };
}

function createSymmetricEdits(row: number, column: number, upper: number, lower: number): [Path, Json][] {
  return [
    [["inputs", "matrix", row, column], upper],
    [["inputs", "matrix", column, row], lower],
  ];
}

export const BOUNDARIES: readonly Boundary[] = [
  ...OPERATIONS.map((operation) => createSizeBoundary("minimum", 1, operation)),
  ...Object.entries(ENTRY_BOUNDS).flatMap(([bound, value]): Boundary[] => [
    {
      rule: `matrix entry ${bound}`,
      operations: OPERATIONS,
      createEdits: (n, random) => createSymmetricEdits(random.nextIntBelow(n), random.nextIntBelow(n), value, value),
    },
    ...Object.entries(OPERATIONS_BY_VECTOR).map(
      ([vector, operations]): Boundary => ({
        rule: `${vector} entry ${bound}`,
        operations,
        createEdits: (n, random) => [[["inputs", vector, random.nextIntBelow(n)], value]],
      }),
    ),
  ]),
  ...["absolute", "relative"].flatMap((field) => [
    createValueBoundary(`${field} tolerance minimum`, ["tolerance", field], 0),
    createValueBoundary(`${field} tolerance maximum`, ["tolerance", field], TOLERANCE_MAX),
  ]),
  createValueBoundary("request_id length minimum", ["request_id"], "a"),
  createValueBoundary("request_id length maximum", ["request_id"], "Z9._:-".padEnd(ID_LENGTH_MAX, "z")),
  {
    rule: "asymmetry maximum",
    operations: ["SYMMETRIC_EIGENVALUES"],
    n: 3,
    createEdits: (n, random) => createSymmetricEdits(0, random.nextIntBetween(1, n - 1), ASYMMETRY_MAX, 0),
  },
  // The maximum sizes are last, because each such case costs as much as hundreds of small ones.
  ...OPERATIONS.map((operation) => createSizeBoundary("maximum", SIZE_MAX, operation)),
];

export function applyBoundary(request: NumericsRequest, boundary: Boundary, random: Random): NumericsRequest {
  const edits = boundary.createEdits(request.inputs.matrix.length, random);
  return edits.reduce(
    (edited, [path, value]) => replaceValueAt(edited, path, value),
    request as Json,
  ) as NumericsRequest;
}
