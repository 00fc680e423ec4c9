/** Runs a case through every entry point of the vector runner. */
import type { Profile } from "../../contracts/estamora/profile.ts";
import {
  applyEdits,
  getCaseVectors,
  getEditedProfile,
  type RunnerInput,
  type RunnerOutput,
  type VectorResult,
} from "../../contracts/estamora/runner-case.ts";
import type { Scenario } from "../../contracts/estamora/token.ts";
import type { Vector } from "../../contracts/estamora/vector.ts";
import { getErrorMessage } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import type { CallResult } from "../../core/verdict.ts";
import { validateBundleVector } from "../../evaluators/vectors/bundle-vector-rules.ts";
import { createPlan } from "../../evaluators/vectors/plan.ts";
import { validateProfile } from "../../evaluators/vectors/profile-rules.ts";
import { runCorpus } from "../../evaluators/vectors/run.ts";
import { validateVector } from "../../evaluators/vectors/vector-rules.ts";
import { getVerdict } from "../../evaluators/vectors/verdict.ts";
import { SoundToken } from "../vectors/subjects/reference-token.ts";
import { adoptToken } from "../vectors/subjects/token.ts";

const runReferenceToken = adoptToken(SoundToken);
const TOKEN_ERROR: CallResult = { status: "threw", error: { message: "token error", cause: "Error" } };

function runEditedToken(scenario: Scenario, { transcript }: RunnerInput): Json {
  return applyEdits(runReferenceToken(scenario), transcript);
}

function evaluateVector(vector: Vector, profile: Profile, runnerInput: RunnerInput): VectorResult {
  const validationError = validateVector(vector, profile);
  if (validationError) return { validationError };
  const plan = createPlan(vector, profile);
  const transcript = runEditedToken(plan.scenario, runnerInput);
  const verdict = getVerdict(plan, runnerInput.tokenThrows ? TOKEN_ERROR : { status: "returned", output: transcript });
  return {
    bundleError: plan.method && validateBundleVector(vector, profile),
    scenario: plan.scenario,
    transcript,
    verdict: verdict.kind === "fail" ? `fail ${verdict.failure} ${verdict.cause}`.trimEnd() : verdict.kind,
    explanation:
      verdict.kind === "fail" ? verdict.getExplanation() : verdict.kind === "pass" ? undefined : verdict.reason,
    report: verdict.details as VectorResult["report"],
  };
}

export function executeRunnerCase(runnerInput: RunnerInput): RunnerOutput | Promise<RunnerOutput> {
  const [profile, vectors] = [getEditedProfile(runnerInput), getCaseVectors(runnerInput)];
  const profileError = runnerInput.profile && validateProfile(profile);
  if (profileError) return { profileError, results: [] };
  const results = vectors.map((vector) => evaluateVector(vector, profile, runnerInput));
  if (results.length === 1 || runnerInput.tokenThrows) return { results };
  return runCorpus({ profile, vectors }, (scenario) => runEditedToken(scenario, runnerInput))
    .catch(getErrorMessage)
    .then((corpus) => ({ results, corpus }));
}
