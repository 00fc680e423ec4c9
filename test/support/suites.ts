/** Calls the generator or the oracle of a suite directly, without the engine. */
import { Random } from "../../src/core/random.ts";

const BATCH_SIZE = 256;

export function* generateCases(suite, count, seed = 1, mode = undefined) {
  for (let firstIndex = 0; firstIndex < count; firstIndex += BATCH_SIZE) {
    const generateCase = suite.generator.createBatch({ random: new Random(seed, firstIndex), firstIndex, mode });
    for (let index = firstIndex; index < Math.min(count, firstIndex + BATCH_SIZE); index++) yield generateCase();
  }
}

function callSubject(runSubject, request) {
  try {
    return { status: "returned", output: runSubject(request) };
  } catch (error) {
    return { status: "threw", error: { message: error.message, cause: error.name } };
  }
}

export function evaluateSubject(suite, runSubject, input) {
  return suite.oracle.evaluateExecution(
    input,
    callSubject(runSubject, suite.toRequest?.(input) ?? input),
    suite.oracle.computeExpected(input),
  );
}
