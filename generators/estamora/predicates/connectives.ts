/**
 * Wraps a predicate in connectives so that it still determines the outcome: its siblings are held under `all_of` and
 * violated under `any_of`.
 */

import {
  createComparison,
  createConjunction,
  createDisjunction,
  createLedgerSequence,
  createLiteral,
  createNegation,
} from "../../../src/contracts/estamora/builders.ts";
import type { Predicate } from "../../../src/contracts/estamora/expressions.ts";
import { generateArrayLength, generateAtom } from "./atoms.ts";
import type { PredicateCaseBuilder } from "./case-builder.ts";

interface EvaluatedPredicate {
  readonly predicate: Predicate;
  readonly outcome: string;
}

/**
 * Most siblings are trivially held or violated. Random ones may affect the wrapped predicate through a cache or a
 * world.
 */
const RANDOM_SIBLING_PROBABILITY = 0.25;

function negatePredicate({ predicate, outcome }: EvaluatedPredicate): EvaluatedPredicate {
  return { predicate: createNegation(predicate), outcome: { held: "violated", violated: "held" }[outcome] ?? outcome };
}

function generateSibling(builder: PredicateCaseBuilder, targetOutcome: string): Predicate {
  if (builder.random.nextBoolean(RANDOM_SIBLING_PROBABILITY)) {
    const predicate = generateAtom(builder);
    const outcome = builder.getOutcome(predicate);
    if (outcome !== "error") return outcome === targetOutcome ? predicate : createNegation(predicate);
  }
  return createComparison(
    targetOutcome === "held" ? "equal" : "not_equal",
    createLedgerSequence(),
    createLiteral(builder.after.ledger_sequence),
  );
}

function addConnective(builder: PredicateCaseBuilder, inner: EvaluatedPredicate): EvaluatedPredicate {
  const { random } = builder;
  if (random.nextBoolean(0.3)) return negatePredicate(inner);
  const [createConnective, neutralOutcome, decidingOutcome] = random.nextBoolean(0.5)
    ? [createConjunction, "held", "violated"]
    : [createDisjunction, "violated", "held"];
  const operands = [inner.predicate];
  for (let count = generateArrayLength(builder); count > 0; count--) {
    // If `inner` already determines the result, sometimes add a second deciding operand, which must not change the
    // result.
    operands.push(
      generateSibling(
        builder,
        inner.outcome !== neutralOutcome && random.nextBoolean(0.25) ? decidingOutcome : neutralOutcome,
      ),
    );
  }
  return { predicate: createConnective(...random.shuffleItems(operands)), outcome: inner.outcome };
}

/** Wraps `inner` in one or more connectives. */
export function addConnectives(builder: PredicateCaseBuilder, inner: Predicate): Predicate {
  let current: EvaluatedPredicate = { predicate: inner, outcome: builder.getOutcome(inner) };
  do current = addConnective(builder, current);
  while (builder.random.nextBoolean(0.25));
  return current.predicate;
}
