import { expect, test } from "vitest";
import { validateNumericsRequest } from "../../../oracles/numerics/index.ts";

const VALID_REQUEST = {
  schema: "szl.numerics.request/v1",
  request_id: "a",
  operation: "MATRIX_SOLVE",
  inputs: {
    matrix: [
      [1, 0],
      [0, 1],
    ],
    rhs: [1, 2],
  },
  tolerance: { absolute: 0, relative: 1 },
};

const overrideInputs = (inputs) => ({ ...VALID_REQUEST, inputs: { ...VALID_REQUEST.inputs, ...inputs } });
const createValidationRequest = (inputs) => ({ ...overrideInputs(inputs), operation: "VALIDATE_REFERENCE_VECTOR" });
const createAsymmetricRequest = (asymmetry) => ({
  ...VALID_REQUEST,
  operation: "SYMMETRIC_EIGENVALUES",
  inputs: {
    matrix: [
      [1, 0],
      [asymmetry, 1],
    ],
  },
});
const createRequestWithSize = (n) =>
  overrideInputs({ matrix: Array(n).fill(Array(n).fill(-1e12)), rhs: Array(n).fill(1e12) });

test.each([
  ["a solve", VALID_REQUEST],
  ["a reference vector", createValidationRequest({ expected: [-0, 5e-324] })],
  ["the maximum size and magnitudes", createRequestWithSize(64)],
  ["the maximum asymmetry", createAsymmetricRequest(1e-12)],
  ["a field set to undefined", { ...VALID_REQUEST, url: undefined }],
  ["an asymmetric matrix to solve", overrideInputs({ matrix: createAsymmetricRequest(5).inputs.matrix })],
  ["a symmetric matrix", { ...createAsymmetricRequest(0), inputs: { matrix: createRequestWithSize(3).inputs.matrix } }],
  ["a single equation", createRequestWithSize(1)],
  ["an id of maximum length", { ...VALID_REQUEST, request_id: `a${":._-".repeat(15)}xyz` }],
])("accepts %s", (_, request) => {
  expect(validateNumericsRequest(request)).toBeUndefined();
});

test.each([
  ["null", null, "", "must be an object"],
  ["an array", [VALID_REQUEST], "", "must be an object"],
  ["an empty object", {}, "", "is missing the field schema"],
  ["another schema", { ...VALID_REQUEST, schema: "v2" }, "schema", "szl.numerics.request/v1"],
  ["a number as id", { ...VALID_REQUEST, request_id: 1 }, "request_id", "must be a string"],
  [
    "a string tolerance",
    { ...VALID_REQUEST, tolerance: { absolute: "0", relative: 0 } },
    "tolerance/absolute",
    "0 to 1",
  ],
  ["a string matrix", overrideInputs({ matrix: "ab" }), "inputs/matrix", "1 to 64 rows"],
  ["a long id", { ...VALID_REQUEST, request_id: "a".repeat(65) }, "request_id", "matches"],
  ["an id that ends in a newline", { ...VALID_REQUEST, request_id: "a\n" }, "request_id", "matches"],
  [
    "an inherited name as operation",
    { ...VALID_REQUEST, operation: "constructor" },
    "operation",
    "one of MATRIX_SOLVE, SYMMETRIC_",
  ],
  ["a prohibited field", overrideInputs({ code: 1 }), "inputs/code", "the fields are matrix, rhs"],
  ["a __proto__ key", { ...VALID_REQUEST, ...JSON.parse('{"__proto__":1}') }, "__proto__", "not a known field"],
  ["a solve with an expected vector", overrideInputs({ expected: [1, 2] }), "inputs/expected", "not a known field"],
  ["a missing expected vector", createValidationRequest({}), "inputs", "is missing the field expected"],
  ["a short expected vector", createValidationRequest({ expected: [1] }), "inputs/expected", "(2), not 1"],
  ["an empty matrix", createRequestWithSize(0), "inputs/matrix", "1 to 64 rows"],
  ["an oversized matrix", createRequestWithSize(65), "inputs/matrix", "1 to 64 rows"],
  ["a ragged matrix", overrideInputs({ matrix: [[1, 0], [0]] }), "inputs/matrix/1", "(2), not 1"],
  ["a wide matrix", overrideInputs({ matrix: [[1, 0]] }), "inputs/matrix/0", "(1), not 2"],
  ["a flat matrix", overrideInputs({ matrix: [1, 0] }), "inputs/matrix/0", "array of numbers"],
  [
    "a string entry",
    overrideInputs({
      matrix: [
        [1, "0"],
        [0, 1],
      ],
    }),
    "inputs/matrix/0/1",
    "must be a number",
  ],
  ["a number out of range", overrideInputs({ rhs: [1, 1e12 + 2 ** -13] }), "inputs/rhs/1", "-1e12 to 1e12"],
  ["NaN", overrideInputs({ rhs: [Number.NaN, 1] }), "inputs/rhs/0", "must be a number"],
  ["a long right-hand side", overrideInputs({ rhs: [1, 2, 3] }), "inputs/rhs", "(2), not 3"],
  ["too much asymmetry", createAsymmetricRequest(1.0000001e-12), "inputs/matrix/1/0", "transposed entry"],
  [
    "a negative tolerance",
    { ...VALID_REQUEST, tolerance: { absolute: -5e-324, relative: 0 } },
    "tolerance/absolute",
    "0 to 1",
  ],
  [
    "a tolerance above 1",
    { ...VALID_REQUEST, tolerance: { absolute: 0, relative: 1.5 } },
    "tolerance/relative",
    "0 to 1",
  ],
  [
    "a tolerance without relative",
    { ...VALID_REQUEST, tolerance: { absolute: 0 } },
    "tolerance",
    "is missing the field relative",
  ],
])("rejects %s with a path and a reason", (_, request, path, reason) => {
  const error = validateNumericsRequest(request);
  expect(error.path.join("/")).toBe(path);
  expect(error.reason).toContain(reason);
});
