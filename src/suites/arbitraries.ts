/** fast-check arbitraries of the built-in contracts. Each has the generator and the shrink passes of its suite. */
import type { Arbitrary } from "fast-check";
import { toArbitrary } from "../../generators/arbitrary.ts";
import { predicateCases } from "../../generators/estamora/predicates/index.ts";
import { vectorCases } from "../../generators/estamora/vectors/index.ts";
import type { Scenario } from "../../generators/estamora/vectors/scenario.ts";
import { createEventGenerator } from "../../generators/events/index.ts";
import { numericsGenerator } from "../../generators/numerics/index.ts";
import { memoizeViolations } from "../../oracles/acceptance/violations.ts";
import { createEventViolationFinder } from "../../oracles/events/violations.ts";
import { validateNumericsRequest } from "../../oracles/numerics/request.ts";
import type { PredicateCase } from "../contracts/estamora/expressions.ts";
import { DEFAULT_MAX_ENTRY_TTL } from "../contracts/estamora/settings.ts";
import type { Vector } from "../contracts/estamora/vector.ts";
import { parseEventLimits } from "../contracts/event-settings.ts";
import type { NumericsRequest } from "../contracts/numerics.ts";
import type { CaseGenerator, Mode } from "../core/generator.ts";
import type { Json } from "../core/json.ts";
import type { Shrinking } from "../core/suite.ts";
import { createEventShrinking } from "./events/shrink.ts";
import { matrixShrinking } from "./numerics/shrink/index.ts";
import { PREDICATE_PASSES } from "./predicates/shrink/passes.ts";
import { countPortabilityIssues } from "./predicates/shrink/portability.ts";
import { rankCase } from "./predicates/shrink/rank.ts";
import { validatePredicateCase } from "./predicates/validate.ts";
import { buildVector, extractScenario } from "./vectors/shrink/codec.ts";
import { VECTOR_SHRINKING } from "./vectors/shrink/passes.ts";

interface ValidModeOptions {
  readonly mode?: "valid" | "boundary";
}

function createContractArbitrary<Case>(
  generator: CaseGenerator<Case>,
  mode: Mode,
  { passes, rank, createCandidateFilter }: Pick<Shrinking<Case>, "passes" | "rank" | "createCandidateFilter">,
  isMember: (value: Json) => boolean,
): Arbitrary<Case> {
  return toArbitrary(generator, {
    mode,
    getShrinkOptions(start) {
      if (!isMember(start)) return undefined;
      const acceptsCandidate = createCandidateFilter?.(start as Case);
      return { passes, rank, admits: (candidate) => acceptsCandidate?.(candidate) !== false && isMember(candidate) };
    },
  });
}

/** Valid requests of the numerics contract: linear solves and symmetric eigenvalue problems. */
export function numericsRequestArbitrary({ mode = "valid" }: ValidModeOptions = {}): Arbitrary<NumericsRequest> {
  return createContractArbitrary(numericsGenerator, mode, matrixShrinking, (value) => !validateNumericsRequest(value));
}

/** Operation events. `settings` has the keys of the config's `settings.events`. */
export function eventArbitrary({
  mode = "valid",
  settings,
}: {
  readonly mode?: Mode;
  readonly settings?: Json;
} = {}): Arbitrary<Json> {
  const limits = parseEventLimits(settings);
  const findViolations = memoizeViolations(createEventViolationFinder(limits));
  return createContractArbitrary(
    createEventGenerator(limits, findViolations),
    mode,
    createEventShrinking(limits, findViolations),
    (value) => findViolations(value).length > 0 === (mode === "invalid"),
  );
}

/** Estamora predicates, each with its inputs and the token states before and after a call. */
export function predicateCaseArbitrary({ mode = "valid" }: ValidModeOptions = {}): Arbitrary<PredicateCase> {
  return createContractArbitrary(
    predicateCases,
    mode,
    { passes: PREDICATE_PASSES, rank: rankCase },
    (value) => !validatePredicateCase(value) && countPortabilityIssues(value as PredicateCase) === 0,
  );
}

/** Estamora vectors for SEP-41. The scenario of a vector is shrunk, and its expectations are recomputed. */
export function vectorArbitrary({ mode = "valid" }: ValidModeOptions = {}): Arbitrary<Vector> {
  const scenarioGenerator: CaseGenerator<Scenario> = {
    createBatch(request) {
      const nextVector = vectorCases.createBatch(request);
      return () => ({ case: extractScenario(nextVector().case) as Scenario, valid: true });
    },
  };
  return createContractArbitrary(scenarioGenerator, mode, VECTOR_SHRINKING, (value) =>
    Boolean(buildVector(value, DEFAULT_MAX_ENTRY_TTL)),
  ).map(
    (scenario) => buildVector(scenario) as Vector,
    (vector) => extractScenario(vector as Vector) as Scenario,
  );
}
