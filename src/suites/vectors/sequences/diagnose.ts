/**
 * Diagnoses a failing sequence. If the failing call also fails in isolation, the cause is that of its vector. Otherwise
 * the cause is the ledger advance or the simplest earlier call that the failure requires.
 */
import { executeSequence, type TokenSequence } from "../../../../generators/estamora/sequences/sequence.ts";
import type { Scenario } from "../../../../generators/estamora/vectors/scenario.ts";
import type { Experiment } from "../../../core/suite.ts";
import type { Failure } from "../../../core/verdict.ts";
import type { TokenCase } from "../cases.ts";
import { diagnoseVector, SIMPLER_METHODS } from "../diagnose.ts";
import { buildVector } from "../shrink/codec.ts";
import { rankMethod, replaceMethod } from "../shrink/passes.ts";
import { getFailedCallIndex } from "./oracle.ts";
import { addFunds, createSequence, isAllowedSequence, listSteps } from "./shrink.ts";

/**
 * Returns the outcome of each step, joined. If replacing one call changes the outcome of another, that other call may
 * cause the failure.
 */
function listOutcomes(steps: readonly Scenario[]): string | undefined {
  return executeSequence(createSequence(steps))
    ?.map(({ effect }) => effect.kind)
    .join();
}

/** Returns undefined unless the vector of `scenario` has a failure of the same kind and cause as `failure`. */
function* diagnoseStepAsVector(
  scenario: Scenario,
  { failure, cause }: Failure,
): Experiment<TokenCase, string | undefined> {
  const vector = buildVector(scenario);
  const verdict = vector && (yield vector);
  const isSameFailure = vector && verdict?.kind === "fail" && verdict.failure === failure && verdict.cause === cause;
  return isSameFailure ? yield* diagnoseVector(vector, verdict) : undefined;
}

export function* diagnoseSequence(
  sequence: TokenSequence,
  failure: Failure,
  maxEntryTtl: number,
): Experiment<TokenCase> {
  const failedIndex = getFailedCallIndex(failure);
  if (failedIndex === undefined) return failure.cause;
  const steps = listSteps(sequence).slice(0, failedIndex + 1);
  const lastStep = steps[failedIndex];
  const vectorCause = yield* diagnoseStepAsVector(lastStep, failure);
  if (vectorCause !== undefined) return vectorCause;

  let { cause } = failure;
  function* reproduceFailure(
    candidateSteps: readonly Scenario[],
    ledger?: number,
    expectedCause = cause,
  ): Experiment<TokenCase, boolean> {
    const candidate = createSequence(candidateSteps, ledger);
    const verdict = isAllowedSequence(candidate, maxEntryTtl) ? yield candidate : undefined;
    return verdict?.kind === "fail" && verdict.failure === failure.failure && verdict.cause === expectedCause;
  }

  const ledgers = [sequence.constructorArguments[0], ...steps].map(({ ledger }) => ledger);
  let start = failedIndex;
  for (const ledger of new Set(ledgers.filter((item) => item < lastStep.ledger))) {
    if (yield* reproduceFailure([lastStep], ledger)) return `=${failure.failure}: ${cause}, on a later ledger`;
  }
  while (start > 0 && !(yield* reproduceFailure(steps.slice(start), ledgers[start]))) start--;

  // The last call may fail in isolation on an earlier state that the intervening calls only preserved.
  const { balances, allowances } = steps[start];
  const earlierCause = yield* diagnoseStepAsVector({ ...lastStep, balances, allowances }, failure);
  if (earlierCause !== undefined) return earlierCause;

  let neededSteps = steps.slice(start);
  for (let index = neededSteps.length - 2; index > 0; index--) {
    const candidateSteps = neededSteps.toSpliced(index, 1);
    if (yield* reproduceFailure(candidateSteps, ledgers[start])) neededSteps = candidateSteps;
  }

  // An incorrect balance can cause a rejection. With more funds it is reported as a wrong balance, usually in fewer
  // calls.
  const funded = failure.failure === "refusal" && addFunds(createSequence(neededSteps, ledgers[start]), lastStep);
  const verdict = funded && isAllowedSequence(funded, maxEntryTtl) ? yield funded : undefined;
  if (funded && verdict?.kind === "fail" && verdict.failure === "wrong-state")
    return yield* diagnoseSequence(funded, verdict, maxEntryTtl);

  // Substitute simpler methods, so that methods that share faulty code produce one finding.
  for (const index of neededSteps.keys()) {
    const { method } = neededSteps[index];
    for (const simplerMethod of failure.failure === "wrong-authorization" ? [] : (SIMPLER_METHODS[method] ?? [])) {
      const candidateSteps = neededSteps.with(index, replaceMethod(neededSteps[index], simplerMethod));
      if (listOutcomes(candidateSteps) !== listOutcomes(neededSteps)) continue;
      const expectedCause = index === neededSteps.length - 1 ? cause.replace(method, simplerMethod) : cause;
      if (!(yield* reproduceFailure(candidateSteps, ledgers[start], expectedCause))) continue;
      [neededSteps, cause] = [candidateSteps, expectedCause];
      break;
    }
  }
  // Select the simplest method, so that the cause does not depend on the order of the earlier calls.
  const [simplest] = neededSteps.slice(0, -1).sort((left, right) => rankMethod(left) - rankMethod(right));
  return `=${failure.failure}: ${cause}${simplest ? `, after ${simplest.method}` : ""}`;
}
