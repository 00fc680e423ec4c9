/** Evaluates each call of a sequence as a vector, whose initial state is the model's state before that call. */
import { executeSequence, type TokenSequence } from "../../../../generators/estamora/sequences/sequence.ts";
import type { Execution } from "../../../../generators/estamora/vectors/scenario.ts";
import { createVector } from "../../../../generators/estamora/vectors/vector.ts";
import type { Profile } from "../../../contracts/estamora/profile.ts";
import type { SequenceScenario, SequenceTranscript } from "../../../contracts/estamora/token.ts";
import type { Ledger } from "../../../contracts/estamora/vector.ts";
import { isArray } from "../../../core/json.ts";
import { type CallResult, createFailure, type Failure, PASS, type Verdict } from "../../../core/verdict.ts";
import { evaluateSkip } from "../../../evaluators/vectors/evaluate.ts";
import { createPlan, type Plan, type UnboundPlan } from "../../../evaluators/vectors/plan.ts";
import { getTokenVerdict } from "../verdict.ts";

const LEDGER_DURATION_MS = 5000;
/** After these failures the token's state still equals the model's, so the later calls can be evaluated. */
const STATE_PRESERVING_FAILURES = ["wrong-interface", "wrong-event", "wrong-refusal"];

export interface SequencePlan {
  readonly steps: readonly (Plan | UnboundPlan)[];
  readonly scenario: SequenceScenario;
}

/** `sequence` must have passed `validateSequence`. */
export function createSequencePlan(sequence: TokenSequence, profile: Profile): SequencePlan {
  const steps = (executeSequence(sequence) as Execution[]).map((execution) =>
    createPlan(createVector(execution), profile),
  );
  const { seed, ledger } = steps[0].scenario;
  const firstSequence = sequence.constructorArguments[0].ledger;
  const createLedger = (ledgerSequence: number): Ledger => {
    const timeMs = Date.parse(ledger.timestamp) + (ledgerSequence - firstSequence) * LEDGER_DURATION_MS;
    return { sequence: ledgerSequence, timestamp: new Date(timeMs).toISOString().replace(".000", "") };
  };
  const stepScenarios = steps.map(({ scenario: { ledger, call, reads } }) => ({
    ledger: createLedger(ledger.sequence),
    call,
    reads,
  }));
  return { steps, scenario: { ledger: createLedger(firstSequence), seed, steps: stepScenarios } };
}

/** Returns the index of the call at which the failure occurred, or undefined if the token returned no transcript. */
export function getFailedCallIndex({ details }: Failure): number | undefined {
  return (details as { failedCall?: number } | undefined)?.failedCall;
}

function attachCallIndex({ failure, cause, getExplanation }: Failure, index: number): Failure {
  return {
    ...createFailure(failure, cause, () => `Call ${index + 1}: ${getExplanation()}`),
    details: { failedCall: index },
  };
}

/** A wrong state or outcome takes precedence over an earlier failure that preserves the state, which would mask it. */
export function getSequenceVerdict({ steps }: SequencePlan, callResult: CallResult): Verdict {
  if (callResult.status === "threw" || evaluateSkip(callResult.output)) return getTokenVerdict(steps[0], callResult);
  const transcripts = (Object(callResult.output) as SequenceTranscript).steps;
  if (!isArray(transcripts) || transcripts.length !== steps.length)
    return createFailure("malformed", "", () => `The output must be { steps }, with ${steps.length} transcripts.`);
  const verdicts: Verdict[] = [];
  for (const [index, plan] of steps.entries()) {
    const verdict = getTokenVerdict(plan, { status: "returned", output: transcripts[index] });
    if (verdict.kind === "fail" && !STATE_PRESERVING_FAILURES.includes(verdict.failure))
      return attachCallIndex(verdict, index);
    verdicts.push(verdict.kind === "fail" ? attachCallIndex(verdict, index) : verdict);
  }
  const findVerdict = (kind: Verdict["kind"]): Verdict | undefined => verdicts.find((verdict) => verdict.kind === kind);
  return findVerdict("fail") ?? findVerdict("undecided") ?? findVerdict("excused") ?? PASS;
}
