/** Converts a minimal failure to a known bug, by finding its source changes, its condition and any duplicate. */
import { type Condition, satisfiesCondition } from "../../core/condition.ts";
import type { Json } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import {
  hasSameCause,
  includesSymptom,
  type Signature,
  type SourceChange,
  type Symptom,
} from "../../core/signature.ts";
import { isExecutionFailure } from "../../core/verdict.ts";
import { type CaseResult, isFailedResult } from "../harness.ts";
import { isCaseInDomain } from "../target.ts";
import { type AnalyzedFailure, findOriginalBug, hasSamePaths, isQualitativeClause } from "./bug-forms.ts";
import type { DiagnosedFailure, TriageContext } from "./classifier.ts";
import { isCorrectResult } from "./diagnosis.ts";
import { generalizeFailure } from "./generalize.ts";
import { type KnownBug, listChanges, listSymptoms, listUnexplainedSymptoms } from "./known-bugs.ts";
import type { RunTrials, Trial } from "./trial.ts";

/** The time limit for each kind of experiment on one failure. Only a slow subject reaches it. */
const EXPERIMENTS_MS = 10_000;
/** The number of trials that may hang or crash. */
const EXECUTION_FAILURES_MAX = 48;
/** The maximum number of trials that may crash the worker. */
const CRASHES_MAX = 6;
/** A condition is widened once this many findings have the same evidence, with the same paths or with any paths. */
const SIMILAR_FINDINGS_MAX = { samePaths: 3, anyPaths: 8 };

/** Once a bug has this many forms, further forms omit numeric ranges, which evidently do not describe it. */
const NARROW_FORMS_MAX = 4;

export interface BugDescription {
  readonly signature: Signature;
  readonly condition: Condition;
  /** The id of the finding that this bug duplicates, if any. */
  readonly duplicateId?: string;
}

function createTrialRunner(
  { classifier, options, endsAt }: TriageContext,
  minimal: DiagnosedFailure,
  symptom: Symptom,
  knownChanges: readonly SourceChange[],
): RunTrials {
  const { harness, executor } = classifier;
  const { suite } = harness;
  // An arbitrary built with `map` cannot validate its values. A trial may then be outside the domain, because it never
  // becomes a finding.
  const isDomainOpaque = suite.canGenerate?.(minimal.input) === false;
  const isAdmissibleCase = (input: Json): boolean =>
    isDomainOpaque ? !suite.validateCase?.(input) : isCaseInDomain(suite, input);
  const trialOptions = classifier.limitCrashes(options, CRASHES_MAX);
  let executionFailureCount = 0;
  return async (candidates) => {
    if (Date.now() > endsAt || executionFailureCount >= EXECUTION_FAILURES_MAX) return [];
    const inputs = candidates.filter(isAdmissibleCase);
    const caseResults = await harness
      .evaluateCases(executor, inputs, trialOptions)
      .catch((error): (CaseResult | undefined)[] => {
        if (isDomainOpaque) return [];
        throw error;
      });
    const failures = await classifier.classifyFailures(caseResults.filter(isFailedResult), options);
    executionFailureCount += failures.filter(({ caseResult }) => isExecutionFailure(caseResult.execution)).length;
    const repairs = await classifier.testReversal(
      knownChanges,
      failures.map(({ caseResult }) => caseResult.testCase),
      options,
    );
    const failingTrials = failures.map(({ input, signature }, index): Trial => {
      const isSame = hasSameCause(signature, minimal.signature) && includesSymptom(listSymptoms(signature), symptom);
      return { input, signature, outcome: repairs[index] ? "pass" : isSame ? "same" : "other" };
    });
    return [
      ...failingTrials,
      ...inputs
        .filter((_, index) => isCorrectResult(caseResults[index]))
        .map((input): Trial => ({ input, outcome: "pass" })),
    ];
  };
}

/**
 * Returns only the clauses of `condition` that `similarBugs` share. This limits duplicate findings when no condition
 * matches all failures of one bug.
 */
function widenCondition(condition: Condition, similarBugs: readonly KnownBug[]): Condition {
  const samePathBugs = similarBugs.filter((bug) => hasSamePaths(bug.condition, condition));
  const selectSharedClauses = (bugs: readonly KnownBug[]): Condition =>
    condition.filter((clause) =>
      bugs.every((bug) => bug.condition.some((other) => stringifyJson(other) === stringifyJson(clause))),
    );
  if (similarBugs.length >= SIMILAR_FINDINGS_MAX.anyPaths) return selectSharedClauses(similarBugs);
  return samePathBugs.length >= SIMILAR_FINDINGS_MAX.samePaths ? selectSharedClauses(samePathBugs) : condition;
}

/** Describes the bug of `minimal`, which `bugs` do not explain. `isolatedChanges` are its source changes, if they are already known. */
export async function describeBug(
  context: TriageContext,
  minimal: DiagnosedFailure,
  bugs: readonly KnownBug[],
  {
    origin,
    isolatedChanges,
  }: Pick<AnalyzedFailure, "origin"> & { readonly isolatedChanges?: readonly SourceChange[] } = {},
): Promise<BugDescription> {
  if (minimal.caseResult.verdict.hasDistinctCause) return { signature: minimal.signature, condition: [] };
  const { classifier } = context;
  const limitTime = (): TriageContext => ({
    ...context,
    endsAt: Math.min(context.endsAt, Date.now() + EXPERIMENTS_MS),
  });
  const { byChange, byCondition } = await classifier.partitionBugs(bugs);
  const knownChanges = listChanges(byChange, minimal.signature.kind);
  const { testCase, execution } = minimal.caseResult;
  const symptoms = listUnexplainedSymptoms(isolatedChanges ? [] : byCondition, minimal);
  const [symptom] = symptoms;
  const generalization = await generalizeFailure(minimal.input, {
    profile: classifier.caseProfile,
    runTrials: createTrialRunner(limitTime(), minimal, symptom, knownChanges),
    isExpensive: isExecutionFailure(execution),
  });
  const { condition } = generalization;

  const changes = isolatedChanges ?? (await classifier.localizeChanges(testCase, knownChanges, limitTime()));
  const signature = { ...minimal.signature, differences: minimal.signature.differences && symptoms, changes };
  if (changes) return { signature, condition };

  // Compare only the first form of each finding, because transitive matches could link unrelated bugs.
  const findings = byCondition.filter((bug, index) => byCondition.findIndex(({ id }) => id === bug.id) === index);
  const relatedBugs = findings.filter(
    (bug) => !bug.isConditionEdited && bug.signature && hasSameCause(bug.signature, signature),
  );
  const original = await findOriginalBug(limitTime(), { ...generalization, minimal, origin, symptom }, relatedBugs);
  if (original) {
    // A different symptom is attributed to the original bug only for cases that satisfy that bug's condition.
    const trigger = original.condition.filter((clause) => satisfiesCondition([clause], minimal.input));
    const isRepetitive = byCondition.filter(({ id }) => id === original.id).length > NARROW_FORMS_MAX;
    const clauses = [...condition, ...trigger].filter(
      (clause) => !isRepetitive || isQualitativeClause(clause) || clause.minItems !== undefined,
    );
    return { signature, condition: clauses, duplicateId: original.id };
  }
  const similarBugs = relatedBugs.filter((bug) => includesSymptom(listSymptoms(bug.signature), symptom));
  return { signature, condition: widenCondition(condition, similarBugs) };
}
