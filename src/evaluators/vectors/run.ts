/** The library API of the vector runner: runs one vector, or a corpus with Estamora's conformance verdict. */
import type { Profile } from "../../contracts/estamora/profile.ts";
import type { Scenario } from "../../contracts/estamora/token.ts";
import type { Vector } from "../../contracts/estamora/vector.ts";
import { UsageError } from "../../core/errors.ts";
import { evaluateTranscript } from "./evaluate.ts";
import { formatInvalidVector, toVectorReport, VERDICT_REASONS, type VectorReport } from "./messages.ts";
import { createPlan } from "./plan.ts";
import { findMethod, validateVector } from "./vector-rules.ts";

/** Returns a transcript or a promise of one. `adoptToken` creates such a function from a token. */
export type ScenarioRunner = (scenario: Scenario) => unknown;

export type Conformance = "CONFORMANT" | "PARTIALLY_CONFORMANT" | "NON_CONFORMANT" | "INCONCLUSIVE" | "EXECUTION_ERROR";

export interface Corpus {
  readonly profile: Profile;
  readonly vectors: readonly Vector[];
}

/** Throws a `UsageError` if `vector` violates the schema or a cross-reference rule. */
export async function runVector(vector: Vector, profile: Profile, runScenario: ScenarioRunner): Promise<VectorReport> {
  const validationError = validateVector(vector, profile);
  if (validationError) throw new UsageError(formatInvalidVector(validationError));
  const plan = createPlan(vector, profile);
  if (plan.method === undefined) return toVectorReport({ status: "skipped", why: VERDICT_REASONS.unbound });
  return toVectorReport(evaluateTranscript(plan, await runScenario(plan.scenario)));
}

export async function runCorpus(
  corpus: Corpus,
  runScenario: ScenarioRunner,
): Promise<{ conformance: Conformance; reports: VectorReport[] }> {
  const reports: VectorReport[] = [];
  for (const vector of corpus.vectors) reports.push(await runVector(vector, corpus.profile, runScenario));
  return {
    conformance: getConformance(
      corpus,
      reports.map(({ status }) => status),
    ),
    reports,
  };
}

/** `allStatuses` has the status of each vector. Only vectors of required methods count toward the verdict. */
export function getConformance(
  { profile, vectors }: Corpus,
  allStatuses: readonly VectorReport["status"][],
): Conformance {
  const statuses = allStatuses.filter((_, index) => findMethod(vectors[index], profile)?.requirement === "required");
  const decidedStatuses = statuses.filter((status) => status === "passed" || status === "failed");
  if (decidedStatuses.length < statuses.length)
    return decidedStatuses.length === 0 ? "EXECUTION_ERROR" : "INCONCLUSIVE";
  if (decidedStatuses.includes("failed"))
    return decidedStatuses.includes("passed") ? "PARTIALLY_CONFORMANT" : "NON_CONFORMANT";
  return decidedStatuses.length === 0 ? "INCONCLUSIVE" : "CONFORMANT";
}
