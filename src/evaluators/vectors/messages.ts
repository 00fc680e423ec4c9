/** Formats checks as messages and reports. */
import type { Cardinality } from "../../contracts/estamora/profile.ts";
import { getFailureSignal, type InvocationResult, type Signature } from "../../contracts/estamora/token.ts";
import type { Dimension } from "../../contracts/estamora/vector.ts";
import { toPointer } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import {
  type Description,
  describeDecision,
  describeFault,
  formatValue,
  truncateString,
} from "../predicates/messages.ts";
import { fromTaggedValue } from "../predicates/values.ts";
import type { Check, CheckDetails, CheckStatus } from "./checks.ts";
import type { TranscriptEvaluation } from "./evaluate.ts";

// Stryker disable all: wording: this file only formats messages
/** The maximum number of additional failed checks that a message lists. */
const MAX_LISTED_CHECKS = 8;

export const VERDICT_REASONS = {
  excused: "the profile itself rejects a sound token when one actor is two arguments",
  excusedSignal: "the profile rejects an error code for an insufficient balance, which SEP-41 allows",
  error: "an expression could not be evaluated",
  skipped: "the token cannot be put in the opening state",
  unbound: "the profile has no method for this wildcard vector",
};

export function getExcuseReason({ name }: Check): string {
  return name.dimension === "failure" ? VERDICT_REASONS.excusedSignal : VERDICT_REASONS.excused;
}

export type CheckReport = {
  readonly dimension: Dimension;
  readonly id: string;
  readonly status: CheckStatus;
  readonly expected: string;
  readonly observed: string;
};

export type VectorReport = {
  readonly status: "passed" | "failed" | "error" | "skipped";
  readonly checks: readonly CheckReport[];
  /** The reason that `checks` is empty. */
  readonly why?: string;
};

function formatNames(names: readonly string[], fallback: string): string {
  return names.length === 0 ? fallback : truncateString(names.map((address) => formatValue({ address })).join(", "));
}

function formatResult(result: InvocationResult): string {
  if (result.kind === "returned") {
    return result.value === null ? "success" : `success with ${formatValue(fromTaggedValue(result.value))}`;
  }
  const { reason, error_code, message } = result;
  const quoted = [error_code, message]
    .filter((value) => value !== undefined)
    .map((value) => formatValue(String(value)));
  return `a refusal (${[getFailureSignal(result), ...(reason ? [reason] : []), ...quoted].join(", ")})`;
}

function formatSignature(signature: Signature | undefined): string {
  return signature
    ? `(${formatNames(signature.args, "")}) -> ${formatNames([signature.returns], "")}`
    : "no such method";
}

function formatCardinality({ min, max }: Cardinality): string {
  if (min === max) return String(min);
  return Number.isFinite(max) ? `${min} to ${max}` : `at least ${min}`;
}

function formatEventIndex(index: number): string {
  return index === -1 ? "not emitted" : `event ${index}`;
}

function createDescription(expected: string, observed: string): Description {
  return { expected, observed };
}

function describeDetails(details: CheckDetails): Description {
  switch (details.kind) {
    case "decision":
      return describeDecision(details.decision);
    case "fault":
      return createDescription("a value", describeFault(details.fault));
    case "value":
      return createDescription(
        formatValue(details.expected),
        details.observed === undefined ? "nothing" : formatValue(details.observed),
      );
    case "signature":
      return createDescription(formatSignature(details.expected), formatSignature(details.observed));
    case "type":
      return createDescription(`a value of the type ${details.type}`, formatResult(details.result));
    case "call":
      return createDescription(details.expected === "returned" ? "success" : "a refusal", formatResult(details.result));
    case "refusal":
      return createDescription(details.expected.join(" and "), formatResult(details.result));
    case "plan":
      return createDescription(`authorization ${details.expected}`, formatResult(details.result));
    case "principal": {
      const { expected } = details;
      const principal =
        typeof expected === "string" ? { none: "nobody", invoker: "somebody" }[expected] : formatValue(expected.signer);
      return createDescription(`${principal} asked to sign`, `${formatNames(details.authorizers, "nobody")} asked`);
    }
    case "coverage":
      return createDescription(
        `${details.mode} cover of ${formatNames(details.expected, "nothing")}`,
        formatNames(details.observed, "nothing"),
      );
    case "count":
      return createDescription(`${formatCardinality(details.expected)} emitted`, `${details.observed} emitted`);
    case "field":
      return createDescription("every field that is not optional", "a single value");
    case "order":
      return createDescription(
        "the first before the second",
        `${formatEventIndex(details.first)} and ${formatEventIndex(details.second)}`,
      );
  }
}

function toCheckReport({ name: { dimension, id }, status, details }: Check): CheckReport {
  return { dimension, id, status, ...describeDetails(details) };
}

export function toVectorReport(evaluation: TranscriptEvaluation): VectorReport {
  switch (evaluation.status) {
    case "skipped":
      return { status: "skipped", why: evaluation.why, checks: [] };
    case "malformed":
      return { status: "error", checks: [], why: formatMalformedTranscript(evaluation.validationError) };
    default:
      return { status: evaluation.status, checks: evaluation.checks.map(toCheckReport) };
  }
}

function formatCheckName({ name }: Check): string {
  return `${name.dimension} ${name.id}`;
}

/** Returns one sentence that describes `rootCheck` and lists the names of the other `failedChecks`. */
export function formatFailure(rootCheck: Check, failedChecks: readonly Check[]): string {
  const { expected, observed } = describeDetails(rootCheck.details);
  const otherNames = failedChecks.filter((check) => check !== rootCheck).map(formatCheckName);
  const overflowSuffix =
    otherNames.length > MAX_LISTED_CHECKS ? ` and ${otherNames.length - MAX_LISTED_CHECKS} more` : "";
  const otherFailuresSuffix =
    otherNames.length === 0
      ? ""
      : ` (also failed: ${otherNames.slice(0, MAX_LISTED_CHECKS).join(", ")}${overflowSuffix})`;
  return `The check ${formatCheckName(rootCheck)} expected ${expected} but observed ${observed}${otherFailuresSuffix}.`;
}

function formatValidationError({ path, reason }: ValidationError): string {
  return path.length > 0 ? `at ${truncateString(JSON.stringify(toPointer(path)))}: ${reason}` : reason;
}

export function formatMalformedTranscript(validationError: ValidationError): string {
  return `The token's transcript ${formatValidationError(validationError)}.`;
}

export function formatInvalidVector(validationError: ValidationError): string {
  return `The vector ${formatValidationError(validationError)}`;
}

export function formatTokenError(message: string): string {
  return `The token returned no transcript: ${message}`;
}
