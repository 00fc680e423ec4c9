import { executeSequence, type TokenSequence } from "../../../generators/estamora/sequences/sequence.ts";
import { createVector } from "../../../generators/estamora/vectors/vector.ts";
import type { Profile } from "../../contracts/estamora/profile.ts";
import type { Vector } from "../../contracts/estamora/vector.ts";
import { UsageError } from "../../core/errors.ts";
import type { CaseGenerator } from "../../core/generator.ts";
import { toPointer } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import { validateVector } from "../../evaluators/vectors/vector-rules.ts";

/**
 * Returns the generator for a custom `profile`. It supports only SEP-41, so a vector that is invalid for `profile`
 * throws a `UsageError` instead of failing the token.
 */
export function createProfileGenerator(
  generator: CaseGenerator<Vector>,
  profile: Profile,
  directory: string,
): CaseGenerator<Vector> {
  return {
    ...generator,
    createBatch(request) {
      const generateCase = generator.createBatch(request);
      return () => {
        const labeledCase = generateCase();
        const error = validateVector(labeledCase.case, profile);
        if (!error) return labeledCase;
        throw new UsageError(
          `${directory}: vectors are generated for sep-41 1.0 only, and do not fit this profile: ${toPointer(error.path)} ${error.reason}.\n` +
            "Vectors of your own can be run with: quarrel check vectors FILE... --profile DIR",
        );
      };
    },
  };
}

/** Returns an error if a call of `sequence`, which must be valid, cannot be evaluated as a vector of `profile`. */
export function validateSequenceSteps(sequence: TokenSequence, profile: Profile): ValidationError | undefined {
  for (const [index, execution] of (executeSequence(sequence) ?? []).entries()) {
    const error = validateVector(createVector(execution), profile);
    if (error)
      return { path: ["calls", index], reason: `does not fit the profile: ${toPointer(error.path)} ${error.reason}` };
  }
  return undefined;
}
