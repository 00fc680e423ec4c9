/** Evaluates a token's transcript against a vector. */
import {
  type Skipped,
  type Transcript,
  type UnsupportedScenario,
  validateSkipped,
  validateTranscript,
  validateUnsupported,
} from "../../contracts/estamora/token.ts";
import type { Json } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import type { Check } from "./checks.ts";
import { checkAuthorization } from "./dimensions/authorization.ts";
import { checkBehavior, getApplicableRules } from "./dimensions/behavior.ts";
import { checkEvents } from "./dimensions/event.ts";
import { checkFailure } from "./dimensions/failure.ts";
import { checkInterface } from "./dimensions/interface.ts";
import { checkInvariants } from "./dimensions/invariant.ts";
import { checkAssertions, checkState } from "./dimensions/state.ts";
import type { Plan } from "./plan.ts";
import { createRuleError } from "./rule-errors.ts";
import { VectorRun } from "./vector-run.ts";

/** Estamora's four vector statuses, plus `malformed` for an output that is not a valid transcript. */
export type TranscriptEvaluation =
  | { readonly status: "passed" | "failed" | "error"; readonly checks: readonly Check[] }
  | { readonly status: "skipped"; readonly why: string; readonly isUnsupported?: true }
  | { readonly status: "malformed"; readonly validationError: ValidationError };

function validateResultCount({ scenario }: Plan, transcript: Transcript): ValidationError | undefined {
  const { length } = scenario.reads;
  const phase = (["before", "after"] as const).find((item) => transcript[item].length !== length);
  // Stryker disable next-line ArrayDeclaration: wording: the path appears only in a message
  return phase && createRuleError([phase], "resultCount", length);
}

/** Returns the evaluation of an output that states why there is no transcript, or undefined for any other output. */
export function evaluateSkip(output: unknown): Extract<TranscriptEvaluation, { status: "skipped" }> | undefined {
  if (validateSkipped(output as Json) === undefined) return { status: "skipped", why: (output as Skipped).skipped };
  if (validateUnsupported(output as Json) !== undefined) return undefined;
  return { status: "skipped", why: (output as UnsupportedScenario).unsupported, isUnsupported: true };
}

/** `output` is untrusted and may be any value. All checks run, even after one fails. */
export function evaluateTranscript(plan: Plan, output: unknown): TranscriptEvaluation {
  const skip = evaluateSkip(output);
  if (skip) return skip;
  const validationError = validateTranscript(output as Json) ?? validateResultCount(plan, output as Transcript);
  if (validationError) return { status: "malformed", validationError };

  const vectorRun = new VectorRun(plan, output as Transcript);
  const { rules, errors } = getApplicableRules(vectorRun);
  const checks = checkInterface(vectorRun).concat(
    errors,
    checkBehavior(vectorRun, rules),
    checkAuthorization(vectorRun),
    checkEvents(vectorRun, rules),
    checkState(vectorRun),
    checkInvariants(vectorRun, rules),
    checkFailure(vectorRun),
    checkAssertions(vectorRun),
  );
  const status = (["error", "failed"] as const).find((candidateStatus) =>
    checks.some((check) => check.status === candidateStatus),
  );
  return { status: status ?? "passed", checks };
}
