/**
 * Generates cases for the `predicates` suite. One predicate, either a boundary or a random one, determines the outcome
 * of each.
 */
import type { PredicateCase } from "../../../src/contracts/estamora/expressions.ts";
import { UsageError } from "../../../src/core/errors.ts";
import type { BatchRequest, CaseGenerator, GeneratedCase } from "../../../src/core/generator.ts";
import { distributeItems } from "../../interleave.ts";
import { AMOUNT_GENERATORS } from "../amounts.ts";
import { generateAtom } from "./atoms.ts";
import {
  BOUNDARY_GENERATORS,
  ERROR_BOUNDARY_GENERATORS,
  generateErrorPredicate,
  generateSchemaViolation,
  type PredicateGenerator,
} from "./boundaries.ts";
import { type BatchOptions, PredicateCaseBuilder, pickActors } from "./case-builder.ts";
import { addConnectives } from "./connectives.ts";

/** An error masks every other rule in its case, so only one case in seven is an error. */
const ERROR_INTERVAL = 7;
/** A predicate reads a small part of its worlds, so several cases can share the same initial worlds. */
const CASES_PER_WORLD = 16;
const BOUNDARY_NAMES = Object.keys(BOUNDARY_GENERATORS);
/** Each of these boundaries covers many distinct bugs, so it has a higher sampling weight. */
const FREQUENT_BOUNDARIES = [
  "text-order",
  "text-order",
  "non-canonical-integer",
  "boolean-reading",
  "delta-at-i128-limit",
];
const FREQUENT_ERROR_BOUNDARIES = [
  "error-behind-decided-operand",
  "error-behind-decided-operand",
  "error-in-one-world",
];
const WEIGHTED_BOUNDARY_NAMES = distributeItems([...BOUNDARY_NAMES, ...FREQUENT_BOUNDARIES]);
const ERROR_BOUNDARY_NAMES = Object.keys(ERROR_BOUNDARY_GENERATORS);
const WEIGHTED_ERROR_BOUNDARY_NAMES = distributeItems([...ERROR_BOUNDARY_NAMES, ...FREQUENT_ERROR_BOUNDARIES]);
/**
 * A search starts with several round-robin passes over all boundaries, so that none depends on being enabled in a
 * batch.
 */
const INITIAL_PHASE = { caseCount: 256, boundaryProbability: 0.85 };

interface GeneratorChoice {
  readonly generatePredicate: PredicateGenerator;
  readonly rule?: string;
}

function isErrorIndex(index: number): boolean {
  return index % ERROR_INTERVAL === ERROR_INTERVAL - 1;
}

function createGeneratorSelector(
  { random, mode }: BatchRequest,
  beyondSchema: boolean,
): (index: number) => GeneratorChoice {
  const selectBoundary = (rule: string): GeneratorChoice => ({
    generatePredicate: BOUNDARY_GENERATORS[rule] ?? ERROR_BOUNDARY_GENERATORS[rule],
    rule,
  });
  const selectRoundRobin = (
    index: number,
    boundaryNames: readonly string[],
    errorNames: readonly string[],
  ): GeneratorChoice => {
    const isError = isErrorIndex(index);
    const precedingErrorCount = Math.floor(index / ERROR_INTERVAL);
    const names = isError ? errorNames : boundaryNames;
    return selectBoundary(names[(isError ? precedingErrorCount : index - precedingErrorCount) % names.length]);
  };
  if (mode === "boundary") return (index) => selectRoundRobin(index, BOUNDARY_NAMES, ERROR_BOUNDARY_NAMES);
  const [enabledBoundaries, enabledErrorBoundaries] = [
    random.pickSubset(WEIGHTED_BOUNDARY_NAMES),
    random.pickSubset(ERROR_BOUNDARY_NAMES),
  ];
  return (index) => {
    const isError = isErrorIndex(index);
    const isInitialPhase = mode === undefined && index < INITIAL_PHASE.caseCount;
    if (random.nextBoolean(isInitialPhase ? INITIAL_PHASE.boundaryProbability : 0.55)) {
      return isInitialPhase
        ? selectRoundRobin(index, WEIGHTED_BOUNDARY_NAMES, WEIGHTED_ERROR_BOUNDARY_NAMES)
        : selectBoundary(random.pickItem(isError ? enabledErrorBoundaries : enabledBoundaries));
    }
    if (isError) return { generatePredicate: generateErrorPredicate };
    return {
      generatePredicate:
        mode === undefined && random.nextBoolean(0.03) && beyondSchema ? generateSchemaViolation : generateAtom,
    };
  };
}

function createBatch(request: BatchRequest, beyondSchema: boolean): () => GeneratedCase<PredicateCase> {
  const { random, mode } = request;
  if (mode === "invalid") throw new UsageError("Suite predicates has no invalid cases.");
  const options: BatchOptions = {
    random,
    // Small amounts are always enabled, because large ones alone would usually overflow.
    amountGenerators: [AMOUNT_GENERATORS[0], ...random.pickSubset(AMOUNT_GENERATORS)],
    actors: pickActors(random),
    indirectionProbability: random.pickItem([0, 0.05, 0.15, 0.3]),
  };
  const selectGenerator = createGeneratorSelector(request, beyondSchema);
  const connectiveProbability = random.pickItem([0.05, 0.2, 0.4]);
  let index = request.firstIndex;
  let base = new PredicateCaseBuilder(options);
  return () => {
    if (index % CASES_PER_WORLD === 0) base = new PredicateCaseBuilder(options);
    const { generatePredicate, rule } = selectGenerator(index++);
    const builder = new PredicateCaseBuilder(options, base);
    const predicate = generatePredicate(builder);
    return {
      case: builder.buildCase(
        random.nextBoolean(connectiveProbability) ? addConnectives(builder, predicate) : predicate,
      ),
      valid: true,
      rule,
    };
  };
}

/**
 * If `beyondSchema` is true, a search also generates predicates that the schema forbids but the upstream runner
 * accepts.
 */
export function createPredicateGenerator(beyondSchema: boolean): CaseGenerator<PredicateCase> {
  return {
    createBatch: (request) => createBatch(request, beyondSchema),
    listBoundaries: () => [...BOUNDARY_NAMES, ...ERROR_BOUNDARY_NAMES].map((rule) => ({ rule, valid: true })),
  };
}

export const predicateCases = createPredicateGenerator(false);
