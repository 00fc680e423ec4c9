/** Generates cases that satisfy constraints defined in code: schema refinements and `admissible`. */
import { UsageError } from "../../src/core/errors.ts";
import type { CaseGenerator } from "../../src/core/generator.ts";
import type { Json } from "../../src/core/json.ts";
import type { ValidationError } from "../../src/core/suite.ts";
import type { CaseSource } from "../case-source.ts";
import { createSolver, type Solver } from "./solver.ts";

/** After this many consecutive rejected cases, the source is assumed to have no valid case. */
const DISCARDS_MAX = 10_000;
/**
 * Rejected cases are repaired even if many others are valid. Otherwise a rule on the items of an array, or on an optional
 * property, would leave only the cases that lack them.
 */
const REPAIR_PROBABILITY = 0.5;
/**
 * Failed repairs are expensive, so each consecutive one multiplies the repair probability by `factor`, down to
 * `minProbability`.
 */
const REPAIR_BACKOFF = { factor: 0.8, minProbability: 0.01 };

/** Returns a generator whose valid cases pass `source.validateCase`. `label` names the source in error messages. */
export function createRefinedGenerator(source: CaseSource, label: string): CaseGenerator<Json> {
  const { generator, validateCase, refinements } = source;
  if (!refinements) return generator;
  let solver: { readonly repairCase: Solver | undefined } | undefined;
  return {
    listBoundaries: (shouldInclude) => generator.listBoundaries?.(shouldInclude) ?? [],
    createBatch(request) {
      const { random, mode } = request;
      const nextCase = generator.createBatch(request);
      let repairProbability = REPAIR_PROBABILITY;

      function tryRepairCase(input: Json): Json | undefined {
        // Boundary cases are not repaired, because a repair would move them off their boundary.
        if (mode === "boundary" || !random.nextBoolean(repairProbability)) return undefined;
        solver ??= { repairCase: createSolver(source) };
        const repaired = solver.repairCase?.(input, nextCase().case, random);
        const { factor, minProbability } = REPAIR_BACKOFF;
        repairProbability =
          repaired === undefined ? Math.max(minProbability, repairProbability * factor) : REPAIR_PROBABILITY;
        return repaired;
      }

      return () => {
        let lastError: ValidationError | undefined;
        for (let discardCount = 0; discardCount < DISCARDS_MAX; discardCount++) {
          const generatedCase = nextCase();
          lastError = generatedCase.valid ? validateCase(generatedCase.case) : undefined;
          if (!lastError) return generatedCase;
          const repaired = tryRepairCase(generatedCase.case);
          if (repaired !== undefined) return { case: repaired, valid: true };
        }
        throw new UsageError(
          `${label}: ${DISCARDS_MAX} consecutive cases were not admissible (the last: ${lastError?.reason}). State the rule in the schema, or use an arbitrary that satisfies it.`,
        );
      };
    },
  };
}
