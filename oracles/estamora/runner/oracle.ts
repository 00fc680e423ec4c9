/** The oracle of the `runner` suite. It compares a runner's output with the reference models in this directory. */
import { isDeepStrictEqual } from "node:util";
import type { Profile } from "../../../src/contracts/estamora/profile.ts";
import {
  getCaseVectors,
  getEditedProfile,
  type RunnerCase,
  type RunnerOutput,
  type VectorResult,
} from "../../../src/contracts/estamora/runner-case.ts";
import {
  type Scenario,
  type Transcript,
  validateSkipped,
  validateTranscript,
  validateUnsupported,
} from "../../../src/contracts/estamora/token.ts";
import type { Vector } from "../../../src/contracts/estamora/vector.ts";
import { isArray, isObject, type Json, toPointer } from "../../../src/core/json.ts";
import { stringifyJson } from "../../../src/core/json-text.ts";
import type { Oracle, ValidationError } from "../../../src/core/suite.ts";
import { type CallResult, createFailure, type Failure, PASS, type Verdict } from "../../../src/core/verdict.ts";
import { CheckModel, type ModelCheck } from "./checks.ts";
import { getConformance } from "./conformance.ts";
import { findBundleViolations, findProfileViolations, findVectorViolations } from "./rules.ts";
import { ScenarioModel } from "./scenario.ts";

/** The JSON pointers of the profile's rule violations or, if it has none, of each vector's. */
export type RunnerExpectation =
  { readonly profile: readonly string[] } | { readonly vectors: readonly (readonly string[])[] };

/**
 * Selectors in order of precedence. The failed checks that match the first matching selector are the candidate root
 * causes.
 */
const FINDING_PRECEDENCE = [
  (check: ModelCheck) => check.finding.startsWith("wrong-interface") && !check.isDeclaration,
  (check: ModelCheck) => check.finding.startsWith("wrong-read") && check.id !== "returns",
  (check: ModelCheck) => check.dimension === "authorization" && /\/(?:principal|coverage)$/.test(check.id),
  ...[
    /^(?:refusal|wrong-acceptance|wrong-authorization) /,
    /^wrong-read /,
    /^(?:wrong-state|no-rollback) .*: balance$/,
    /^(?:wrong-state|no-rollback) /,
    /^wrong-event /,
    /^wrong-refusal /,
    /^wrong-assertion /,
    /^wrong-interface /,
  ].map((pattern) => (check: ModelCheck) => pattern.test(check.finding)),
];

/** Returns a failure unless `observed` equals one of `allowed`. */
function compareField(field: string, observed: unknown, ...allowed: unknown[]): Failure | undefined {
  if (allowed.some((expected) => isDeepStrictEqual(observed, expected))) return undefined;
  const formatFieldValue = (value: unknown): string => stringifyJson((value ?? null) as Json);
  return createFailure(
    "wrong-value",
    field,
    () => `The ${field} must be ${allowed.map(formatFieldValue).join(" or ")}, not ${formatFieldValue(observed)}.`,
  );
}

function compareMessages(field: string, ...messages: unknown[]): Failure | undefined {
  const isCompleteMessage = (message: unknown): boolean =>
    typeof message === "string" && !/^$| {2}|undefined|\[object/.test(message);
  return messages.every(isCompleteMessage)
    ? undefined
    : createFailure("malformed", field, () => `The ${field} is missing or incomplete.`);
}

function compareViolation(
  field: string,
  error: ValidationError | undefined,
  pointers: readonly string[],
): Failure | undefined {
  const failure = compareField(
    field,
    error && toPointer(error.path),
    ...(pointers.length > 0 ? pointers : [undefined]),
  );
  return failure ?? (error && compareMessages(`reason of the ${field}`, error.reason));
}

function compareScenario(observed: Scenario, expected: Scenario): Failure | undefined {
  const sortReads = (scenario: Scenario): unknown => ({
    ...scenario,
    reads: scenario.reads.map((read) => JSON.stringify(read)).sort(),
  });
  return compareField("scenario", sortReads(observed), sortReads(expected));
}

function compareChecks({ verdict, report }: VectorResult, checks: readonly ModelCheck[]): Failure | undefined {
  const hasStatus = (status: string): boolean => checks.some((check) => check.status === status);
  const listChecks = (items: readonly Omit<ModelCheck, "finding">[] = []): string[] =>
    items.map(({ dimension, id, status }) => `${dimension} ${id} ${status}`).sort();
  const [observed, expected] = [listChecks(report?.checks), listChecks(checks)];
  const failedChecks = checks.filter(({ status }) => status === "failed");
  const rootChecks = FINDING_PRECEDENCE.map((isSelected) => failedChecks.filter(isSelected)).find(
    ({ length }) => length > 0,
  );
  const kind = hasStatus("error") ? "undecided" : hasStatus("excused") ? "excused" : "pass";
  return (
    compareField(
      "set of checks",
      observed.filter((item) => !expected.includes(item)),
      expected.filter((item) => !observed.includes(item)),
    ) ??
    compareField("number of checks", observed.length, expected.length) ??
    compareField("status", report?.status, hasStatus("error") ? "error" : hasStatus("failed") ? "failed" : "passed") ??
    compareField("verdict", verdict, ...(rootChecks?.map(({ finding }) => `fail ${finding}`) ?? [kind])) ??
    compareMessages(
      "description of a check",
      ...(report?.checks ?? []).flatMap((check) => [check.expected, check.observed]),
    )
  );
}

function compareEvaluation(result: VectorResult, model: ScenarioModel): Failure | undefined {
  const { transcript = null, verdict, report } = result;
  const { reads } = result.scenario as Scenario;
  if (!validateSkipped(transcript) || !validateUnsupported(transcript)) {
    const expectedReport = { status: "skipped", why: Object.values(transcript as object)[0], checks: [] };
    const reasonFailure = validateUnsupported(transcript)
      ? undefined
      : compareField("reason", result.explanation, expectedReport.why);
    return (
      compareField("verdict", verdict, "undecided") ?? reasonFailure ?? compareField("report", report, expectedReport)
    );
  }
  const { before, after } = Object(transcript) as Transcript;
  if (validateTranscript(transcript) || before.length !== reads.length || after.length !== reads.length)
    return compareField("verdict", verdict, "fail malformed");
  const modelReads = model.toScenario().reads;
  const labels = reads.map(
    (read) => model.reads[modelReads.findIndex((other) => isDeepStrictEqual(read, other))].label,
  );
  return compareChecks(result, new CheckModel(model, transcript as Transcript, labels).checks);
}

/** Compares `result` with the reference model's result for `vector`, which must be valid. */
function compareResult(input: RunnerCase, vector: Vector, profile: Profile, result: VectorResult): Failure | undefined {
  if (!isArray(result.scenario?.reads)) return createFailure("malformed", "scenario", () => "The scenario is missing.");
  const messageFailure = result.verdict === "pass" ? undefined : compareMessages("explanation", result.explanation);
  const method = profile.methods.find(({ id }) => id === vector.method);
  if (!method) {
    const { call, reads } = result.scenario;
    const scenarioFailure = compareField("scenario", [call.method, call.args, reads], [vector.method, [], []]);
    return scenarioFailure ?? compareField("verdict", result.verdict, "undecided") ?? messageFailure;
  }
  const model = new ScenarioModel(vector, profile, method);
  return (
    compareViolation("violated bundle rule", result.bundleError, findBundleViolations(vector, profile, method)) ??
    compareScenario(result.scenario, model.toScenario()) ??
    (input.tokenThrows
      ? compareField("verdict", result.verdict?.split(" ", 2), ["fail", "crash"])
      : compareEvaluation(result, model)) ??
    messageFailure
  );
}

/** Checks that `corpus` has the same report for each vector as `results`, which must already be verified. */
function compareCorpus(input: RunnerCase, { results, corpus }: RunnerOutput): Failure | undefined {
  const reason = results.find(({ validationError }) => validationError)?.validationError?.reason;
  if (reason !== undefined)
    return compareField("error of the corpus", String(corpus).endsWith(reason) ? reason : corpus, reason);
  const { reports = [], conformance } = Object(corpus) as Partial<Exclude<RunnerOutput["corpus"], string | undefined>>;
  const statuses = results.map(
    ({ report, verdict }) => report?.status ?? (verdict === "undecided" ? "skipped" : "error"),
  );
  return (
    compareField(
      "status of each vector in the corpus",
      reports.map((report) => report?.status),
      statuses,
    ) ??
    compareField(
      "checks in the corpus",
      reports.map(({ checks }) => checks),
      results.map(({ report }) => report?.checks ?? []),
    ) ??
    compareField("conformance", conformance, getConformance(getEditedProfile(input), getCaseVectors(input), statuses))
  );
}

function evaluateOutput(input: RunnerCase, callResult: CallResult, expected: RunnerExpectation): Verdict {
  if (callResult.status === "threw")
    return createFailure("crash", callResult.error.cause, () => `The runner threw: ${callResult.error.message}`);
  const output = Object(callResult.output) as RunnerOutput;
  const profileFailure = compareViolation(
    "violated profile rule",
    output.profileError,
    "profile" in expected ? expected.profile : [],
  );
  if (profileFailure || "profile" in expected) return profileFailure ?? PASS;
  const [vectors, profile] = [getCaseVectors(input), getEditedProfile(input)];
  if (output.results?.length !== vectors.length || output.results.some((result) => !isObject(result)))
    return createFailure("malformed", "results", () => "The output must have one object in results for each vector.");
  for (const [index, result] of output.results.entries()) {
    const failure =
      compareViolation("violated vector rule", result.validationError, expected.vectors[index]) ??
      (result.validationError ? undefined : compareResult(input, vectors[index], profile, result));
    if (failure) return failure;
  }
  return (vectors.length > 1 && !input.tokenThrows && compareCorpus(input, output)) || PASS;
}

export const runnerOracle: Oracle<RunnerCase, RunnerExpectation> = {
  computeExpected(input) {
    const profile = getEditedProfile(input);
    const profileViolations = input.profile ? findProfileViolations(profile) : [];
    if (profileViolations.length > 0) return { profile: profileViolations };
    return { vectors: getCaseVectors(input).map((vector) => findVectorViolations(vector, profile)) };
  },
  evaluateExecution: evaluateOutput,
  serializeExpected: (violations) => ({ violations }),
};
