/** A request validator written from the published contract, with bugs that can be enabled by name. */

const PROHIBITED = ["code", "expression", "function", "command", "path", "package", "url"];
const VECTORS = { MATRIX_SOLVE: ["rhs"], SYMMETRIC_EIGENVALUES: [], VALIDATE_REFERENCE_VECTOR: ["rhs", "expected"] };

/**
 * Maps each bug to its cause, and the maximum number of nodes that its shrunk case may add to the 11 of the minimal
 * request.
 */
export const INJECTED_BUGS = {
  "first-row-only": ["square matrix", 2],
  "last-row-skipped": ["square matrix", 1],
  "long-rows": ["square matrix", 1],
  rectangles: ["square matrix", 2],
  "size-65": ["wrongly-accepted: matrix maxItems", 4288],
  "size-63": ["wrongly-rejected: size", 4158],
  "empty-matrix": ["wrongly-accepted: matrix minItems", -2],
  "long-vectors": ["wrongly-accepted: vector length", 3],
  "expected-of-any-length": ["wrongly-accepted: expected length", 3],
  "exact-symmetry": ["symmetry", 4],
  "exclusive-symmetry": ["symmetry", 4],
  "relative-symmetry": ["symmetry", 4],
  "one-sided-symmetry": ["symmetry", 4],
  "symmetry-of-magnitudes": ["symmetry", 4],
  "symmetry-of-neighbours": ["symmetry", 10],
  "symmetry-to-size-8": ["symmetry", 88],
  "symmetry-for-solves": ["symmetry", 7],
  "boolean-entries": ["wrongly-accepted: entry type", 0],
  "no-lower-bound": ["wrongly-accepted: entry minimum", 0],
  "exclusive-bounds": ["wrongly-rejected: entry", 0],
  "expected-entries-unchecked": ["wrongly-accepted: entry unchecked", 4],
  "zero-tolerance": ["wrongly-rejected: tolerance bound", 0],
  "only-prohibited-extras": ["wrongly-accepted: additionalProperties", 1],
  "url-in-tolerance": ["wrongly-accepted: tolerance additionalProperties", 1],
  "rhs-for-eigenvalues": ["wrongly-accepted: inputs additionalProperties", 1],
  "id-of-65": ["wrongly-accepted: request_id pattern", 0],
  "id-with-slash": ["wrongly-accepted: request_id pattern", 0],
  "id-with-newline": ["wrongly-accepted: request_id pattern", 0],
};

export function createValidator(...bugs) {
  const hasBug = (bug) => bugs.includes(bug);
  const selectByBug = (bug, buggy, correct) => (hasBug(bug) ? buggy : correct);
  const id = new RegExp(
    `^[A-Za-z0-9][A-Za-z0-9._:${selectByBug("id-with-slash", "/", "")}-]{0,${selectByBug("id-of-65", 64, 63)}}${selectByBug("id-with-newline", "\\n?", "")}$`,
  );

  function hasFields(value, fields, optional) {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return false;
    const isAllowedKey = (key) =>
      fields.includes(key) || key === optional || (hasBug("only-prohibited-extras") && !PROHIBITED.includes(key));
    return fields.every((field) => Object.hasOwn(value, field)) && Object.keys(value).every(isAllowedKey);
  }

  function isEntry(value) {
    if (typeof value !== "number") return hasBug("boolean-entries") && typeof value === "boolean";
    const size = selectByBug("no-lower-bound", value, Math.abs(value));
    return selectByBug("exclusive-bounds", size < 1e12, size <= 1e12);
  }

  function isSquareMatrix(matrix) {
    const n = selectByBug("rectangles", Math.min(Math.max(matrix[0]?.length, 1), 64), matrix.length);
    const rows = selectByBug(
      "first-row-only",
      matrix.slice(0, 1),
      selectByBug("last-row-skipped", matrix.slice(0, -1), matrix),
    );
    return rows.every((row) => row.length === n || (hasBug("long-rows") && row.length > n));
  }

  function isSymmetricPair(a, b) {
    if (hasBug("exact-symmetry")) return a === b;
    const difference = selectByBug(
      "one-sided-symmetry",
      a - b,
      Math.abs(selectByBug("symmetry-of-magnitudes", Math.abs(a) - Math.abs(b), a - b)),
    );
    const limit = 1e-12 * selectByBug("relative-symmetry", Math.max(1, Math.abs(a)), 1);
    return !selectByBug("exclusive-symmetry", difference >= limit, difference > limit);
  }

  function isSymmetricMatrix(matrix) {
    const isSkippedEntry = (i, j) =>
      j >= i || (hasBug("symmetry-of-neighbours") && j < i - 1) || (hasBug("symmetry-to-size-8") && i >= 8);
    return matrix.every((row, i) =>
      row.every((entry, j) => isSkippedEntry(i, j) || isSymmetricPair(entry, matrix[j][i])),
    );
  }

  function isVector(name, vector, n) {
    if (!Array.isArray(vector)) return false;
    const hasExpectedFieldBug = (bug) => hasBug(bug) && name === "expected";
    const hasValidLength =
      vector.length === n ||
      (hasBug("long-vectors") && vector.length > n) ||
      hasExpectedFieldBug("expected-of-any-length");
    return hasValidLength && (hasExpectedFieldBug("expected-entries-unchecked") || vector.every(isEntry));
  }

  const isValidBound = (value) =>
    typeof value === "number" && selectByBug("zero-tolerance", value > 0, value >= 0) && value <= 1;

  return (request) => {
    if (!hasFields(request, ["schema", "request_id", "operation", "inputs", "tolerance"])) return false;
    const { operation, inputs, tolerance } = request;
    if (request.schema !== "szl.numerics.request/v1" || !Object.keys(VECTORS).includes(operation)) return false;
    if (typeof request.request_id !== "string" || !id.test(request.request_id)) return false;
    if (!hasFields(tolerance, ["absolute", "relative"], selectByBug("url-in-tolerance", "url"))) return false;
    if (!hasFields(inputs, ["matrix", ...VECTORS[operation]], selectByBug("rhs-for-eigenvalues", "rhs"))) return false;
    const { matrix } = inputs;
    return (
      isValidBound(tolerance.absolute) &&
      isValidBound(tolerance.relative) &&
      Array.isArray(matrix) &&
      matrix.length >= selectByBug("empty-matrix", 0, 1) &&
      matrix.length <= selectByBug("size-65", 65, selectByBug("size-63", 63, 64)) &&
      matrix.every((row) => Array.isArray(row) && row.every(isEntry)) &&
      isSquareMatrix(matrix) &&
      VECTORS[operation].every((name) => isVector(name, inputs[name], matrix.length)) &&
      ((operation !== "SYMMETRIC_EIGENVALUES" && !hasBug("symmetry-for-solves")) || isSymmetricMatrix(matrix))
    );
  };
}
