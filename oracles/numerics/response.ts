/** Validates a response against the contract. The subject's output may be any JavaScript value. */
import { MAGNITUDE_MAX, type NumericsRequest, RESPONSE_SCHEMA, type Vector } from "../../src/contracts/numerics.ts";
import { isObject, type JsonObject } from "../../src/core/json.ts";
import { createFailure, type Failure } from "../../src/core/verdict.ts";

const FIELDS = ["schema", "state", "operation", "values", "substrate_evidence"];

function createMalformedFailure(cause: string, explanation: string): Failure {
  return createFailure("malformed", cause, () => explanation);
}

function validateEnvelope(response: JsonObject, operation: string): string | undefined {
  if (response.schema !== RESPONSE_SCHEMA) return `The response's schema is not "${RESPONSE_SCHEMA}".`;
  if (response.state !== "RESULT") return `The response's state is not "RESULT".`;
  if (response.operation !== operation) return `The response does not echo the operation ${operation}.`;
  if (response.substrate_evidence !== "MEASURED" && response.substrate_evidence !== "UNKNOWN") {
    return `The response's substrate_evidence is neither "MEASURED" nor "UNKNOWN".`;
  }
  if (!Array.isArray(response.values)) return "The response's values are not an array.";
  for (const key in response) {
    if (!FIELDS.includes(key) && response[key] !== undefined) {
      return `The response has the field ${JSON.stringify(key)}, which the contract does not allow.`;
    }
  }
  return undefined;
}

function createEntryFailure(value: unknown, index: number): Failure {
  // `JSON.stringify` writes null for NaN and infinities, so external programs send them as null.
  if (value === null || (typeof value === "number" && !Number.isFinite(value))) {
    return createMalformedFailure("non-finite", `The value at index ${index} is ${value}, not a finite number.`);
  }
  if (typeof value === "number" || (typeof value === "bigint" && Math.abs(Number(value)) > MAGNITUDE_MAX)) {
    return createMalformedFailure(
      "out of range",
      `The value at index ${index} is ${value}, outside the contract's range of ±1e12.`,
    );
  }
  return createMalformedFailure(
    "not a number",
    `The value at index ${index} is of type ${typeof value}, not a number.`,
  );
}

function readValues(request: NumericsRequest, output: unknown): Vector | Failure {
  if (!isObject(output)) return createMalformedFailure("wrong envelope", "The response is not an object.");
  const violation = validateEnvelope(output, request.operation);
  if (violation) return createMalformedFailure("wrong envelope", violation);

  const rawValues = output.values as readonly unknown[];
  const n = request.inputs.matrix.length;
  if (rawValues.length !== n)
    return createMalformedFailure("wrong length", `The number of values is ${rawValues.length}, not ${n}.`);
  const values: number[] = [];
  for (let index = 0; index < n; index++) {
    const value = rawValues[index];
    if (typeof value !== "number" || !(Math.abs(value) <= MAGNITUDE_MAX)) return createEntryFailure(value, index);
    values.push(value);
  }
  if (request.operation !== "SYMMETRIC_EIGENVALUES") return values;
  const unorderedIndex = values.findIndex((value, index) => index > 0 && value < values[index - 1]);
  if (unorderedIndex === -1) return values;
  return createMalformedFailure(
    "unordered",
    `The eigenvalues are not in ascending order: ${values[unorderedIndex - 1]} comes before ${values[unorderedIndex]}.`,
  );
}

/** Returns a copy of `output.values`, or a failure if `output` violates the contract. */
export function parseResponse(request: NumericsRequest, output: unknown): Vector | Failure {
  try {
    return readValues(request, output);
  } catch {
    return createMalformedFailure("wrong envelope", "Reading the response throws an error.");
  }
}
