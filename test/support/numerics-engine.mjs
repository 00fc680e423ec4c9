/** Helpers shared by the test engines: scaling by powers of two, the output range check and the response envelope. */

function getMaxExponent(rows) {
  let maxMagnitude = 0;
  for (const row of rows) for (const entry of row) maxMagnitude = Math.max(maxMagnitude, Math.abs(entry));
  return maxMagnitude === 0 ? 0 : Math.floor(Math.log2(maxMagnitude));
}

/** Scales in two steps because 2^`exponent` may not be representable. */
function scaleValues(values, exponent) {
  const half = exponent >> 1;
  const first = 2 ** half;
  const second = 2 ** (exponent - half);
  return values.map((value) => value * first * second);
}

export function createResponse(operation, values) {
  if (!values.every((value) => Math.abs(value) <= 1e12)) throw new RangeError("result is out of range");
  return {
    schema: "szl.numerics.engine-response/v1",
    state: "RESULT",
    operation,
    values,
    substrate_evidence: "UNKNOWN",
  };
}

/**
 * Creates an engine from `solveSystem` and `computeEigenvalues`. Both receive copies scaled to a maximum magnitude of about 1,
 * and may throw to reject the request.
 */
export function createEngine({ solve: solveSystem, eigenvalues: computeEigenvalues }) {
  return ({ operation, inputs: { matrix, rhs } }) => {
    const exponent = getMaxExponent(matrix);
    const a = matrix.map((row) => scaleValues(row, -exponent));
    const rhsExponent = rhs ? getMaxExponent([rhs]) : 0;
    const values = rhs
      ? scaleValues(solveSystem(a, scaleValues(rhs, -rhsExponent)), rhsExponent - exponent)
      : scaleValues(computeEigenvalues(a), exponent).sort((left, right) => left - right);
    return createResponse(operation, values);
  };
}

/** Solves the system defined by the upper triangle of `u`. */
export function backSubstitute(u, b) {
  const x = b.slice();
  for (let i = x.length - 1; i >= 0; i--) {
    if (u[i][i] === 0) throw new RangeError("singular matrix");
    for (let j = i + 1; j < x.length; j++) x[i] -= u[i][j] * x[j];
    x[i] /= u[i][i];
  }
  return x;
}
