/** Generates cases for the vector runner by mutating a generated vector, the profile and the transcript together. */

import { createLiteral, createSum } from "../../../src/contracts/estamora/builders.ts";
import {
  DEFAULT_METADATA,
  type RunnerInput,
  validateRunnerInput,
} from "../../../src/contracts/estamora/runner-case.ts";
import { omitKeys } from "../../../src/core/collections.ts";
import type { Json } from "../../../src/core/json.ts";
import type { Random } from "../../../src/core/random.ts";
import { vectorCases } from "../vectors/index.ts";
import { RunnerCaseBuilder } from "./case-builder.ts";
import { getCompositeMutators } from "./composite-mutators.ts";
import { INVALID_MUTATORS } from "./invalid-mutators.ts";
import { MUTATORS_BY_DIMENSION } from "./valid-mutators.ts";

const MUTATOR_GROUPS = Object.values(MUTATORS_BY_DIMENSION);
const PROBABILITY = { invalid: 0.3, composite: 0.25, additionalGroup: 0.2, corpus: 0.05 };
/** The mean number of mutators applied from one group. */
const MUTATORS_PER_GROUP = 2.5;

function applyMutators(builder: RunnerCaseBuilder): void {
  const { random } = builder;
  if (random.nextBoolean(PROBABILITY.invalid)) {
    random.pickItem(INVALID_MUTATORS)(builder);
    return;
  }
  if (random.nextBoolean(PROBABILITY.composite)) {
    random.pickItem(getCompositeMutators(builder))(builder);
    return;
  }
  do {
    const group = random.pickItem(MUTATOR_GROUPS);
    for (const mutator of group) if (random.nextBoolean(MUTATORS_PER_GROUP / group.length)) mutator(builder);
  } while (random.nextBoolean(PROBABILITY.additionalGroup));
}

function omitProseFields({ vector }: RunnerCaseBuilder): Json {
  return omitKeys<Json>(vector, ...Object.keys(DEFAULT_METADATA));
}

export function createRunnerInputGenerator(random: Random, firstIndex: number): () => RunnerInput {
  const generateVector = vectorCases.createBatch({ random, firstIndex });

  /** Generates a vector that passes, fails, cannot be evaluated, or calls a method that is not in the profile. */
  function generateAdditionalVector(): Json {
    const builder = new RunnerCaseBuilder(random, generateVector().case);
    builder.editVector(
      "/expected/state_assertions/0/predicate/right",
      builder.pickItemFrom(createLiteral("x"), createSum("supply")),
    );
    if (random.nextBoolean(0.3)) builder.vector = { ...builder.vector, profile: "*", method: "mint" };
    return omitProseFields(random.nextBoolean(0.3) ? new RunnerCaseBuilder(random, generateVector().case) : builder);
  }

  return () => {
    for (;;) {
      const builder = new RunnerCaseBuilder(random, generateVector().case);
      applyMutators(builder);
      const { profileEdits, transcriptEdits, tokenThrows } = builder;
      const runnerInput = {
        vectors: [
          omitProseFields(builder),
          ...(random.nextBoolean(PROBABILITY.corpus) ? [generateAdditionalVector()] : []),
        ],
        ...(profileEdits.length > 0 && { profile: profileEdits }),
        ...(transcriptEdits.length > 0 && { transcript: transcriptEdits }),
        ...(tokenThrows && { tokenThrows }),
      };
      if (!validateRunnerInput(runnerInput)) return runnerInput;
    }
  };
}
