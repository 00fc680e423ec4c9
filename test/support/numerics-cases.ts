import { numericsGenerator } from "../../generators/numerics/index.ts";
import type { Problem } from "../../generators/numerics/problem.ts";
import { ZERO_TOLERANCE } from "../../generators/numerics/vectors.ts";
import { type NumericsRequest, REQUEST_SCHEMA } from "../../src/contracts/numerics.ts";
import type { GeneratedCase, Mode } from "../../src/core/generator.ts";
import { Random } from "../../src/core/random.ts";

const BATCH_SIZE = 200;

export function* generateLabelledCases(
  seed: number,
  count: number,
  mode?: Mode,
): Iterable<GeneratedCase<NumericsRequest>> {
  for (let firstIndex = 0; firstIndex < count; firstIndex += BATCH_SIZE) {
    const generateCase = numericsGenerator.createBatch({ random: new Random(seed, firstIndex), firstIndex, mode });
    for (let index = firstIndex; index < Math.min(count, firstIndex + BATCH_SIZE); index++) yield generateCase();
  }
}

export function* generateNumericsCases(seed: number, count: number): Iterable<NumericsRequest> {
  for (const labelled of generateLabelledCases(seed, count)) yield labelled.case;
}

/** Infers the operation from the vectors present in `inputs`. */
export function createRequest(inputs: Problem): NumericsRequest {
  const solveOperation = inputs.expected ? "VALIDATE_REFERENCE_VECTOR" : "MATRIX_SOLVE";
  const operation = inputs.rhs ? solveOperation : "SYMMETRIC_EIGENVALUES";
  return { schema: REQUEST_SCHEMA, request_id: "a", operation, inputs, tolerance: ZERO_TOLERANCE } as NumericsRequest;
}
