/** The two kinds of case in the `vectors` suite: an Estamora vector, and a sequence of calls. */
import { createSequenceBatch } from "../../../generators/estamora/sequences/index.ts";
import type { TokenSequence } from "../../../generators/estamora/sequences/sequence.ts";
import type { Vector } from "../../contracts/estamora/vector.ts";
import type { CaseGenerator } from "../../core/generator.ts";

export type TokenCase = Vector | TokenSequence;

/** A sequence costs as much as 15 vectors, so this interval gives sequences just under half of the time. */
const SEQUENCE_INTERVAL = 20;

/**
 * Adds sequences to the search mode of `generator`. The other modes generate only vectors, which other runners can
 * load.
 */
export function addSequences(generator: CaseGenerator<Vector>, maxEntryTtl: number): CaseGenerator<TokenCase> {
  return {
    ...generator,
    createBatch(request) {
      const generateVector = generator.createBatch(request);
      if (request.mode !== undefined) return generateVector;
      const generateSequence = createSequenceBatch(request, maxEntryTtl);
      let index = request.firstIndex;
      return () => (++index % SEQUENCE_INTERVAL === 0 ? { case: generateSequence(), valid: true } : generateVector());
    },
  };
}
