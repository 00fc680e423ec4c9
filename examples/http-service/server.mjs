// A validation service for a numerics engine: POST a request, and it responds whether the request is valid. It has one
// bug: see README.md.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const INPUT_KEYS = new Map([
  ["MATRIX_SOLVE", ["matrix", "rhs"]],
  ["SYMMETRIC_EIGENVALUES", ["matrix"]],
  ["VALIDATE_REFERENCE_VECTOR", ["matrix", "rhs", "expected"]],
]);

const isValidId = (id) => /^[A-Za-z0-9][A-Za-z0-9._:-]{0,63}$/.test(id);
const isInRange = (value, min, max) => typeof value === "number" && value >= min && value <= max;
const isVector = (vector, length) =>
  Array.isArray(vector) && vector.length === length && vector.every((entry) => isInRange(entry, -1e12, 1e12));
const isSymmetric = (matrix) =>
  matrix.every((row, i) => row.every((entry, j) => Math.abs(entry - matrix[j][i]) <= 1e-12));

function hasExactKeys(value, keys) {
  if (typeof value !== "object" || value === null) return false;
  return Object.keys(value).length === keys.length && keys.every((key) => Object.hasOwn(value, key));
}

function areValidInputs(operation, inputs) {
  if (!INPUT_KEYS.has(operation) || !hasExactKeys(inputs, INPUT_KEYS.get(operation))) return false;
  const { matrix, ...vectors } = inputs;
  if (!Array.isArray(matrix) || !isInRange(matrix.length, 1, 64)) return false;
  if (![...matrix, ...Object.values(vectors)].every((vector) => isVector(vector, matrix.length))) return false;
  return operation !== "SYMMETRIC_EIGENVALUES" || isSymmetric(matrix);
}

function isValidRequest(request) {
  return (
    hasExactKeys(request, ["schema", "request_id", "operation", "inputs", "tolerance"]) &&
    request.schema === "szl.numerics.request/v1" &&
    isValidId(request.request_id) &&
    areValidInputs(request.operation, request.inputs) &&
    hasExactKeys(request.tolerance, ["absolute", "relative"]) &&
    Object.values(request.tolerance).every((tolerance) => isInRange(tolerance, 0, 1))
  );
}

const server = createServer(async (request, response) => {
  try {
    response.end(JSON.stringify(isValidRequest(await json(request))));
  } catch (error) {
    response.writeHead(400).end(error.message);
  }
});

server.listen(Number(process.env.PORT ?? 8377), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}/admit`);
});
