/**
 * Decides whether a minimal failure that satisfies no known condition is another form of a known bug. Each `FormTest`
 * is an experiment that an independent bug rarely passes. If no test matches, the failure is a new finding.
 */
import { type Clause, type Condition, satisfiesCondition } from "../../core/condition.ts";
import { countNodes, isArray, type Json, listNodes, replaceValueAt } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { includesSymptom, type Symptom } from "../../core/signature.ts";
import { isFailedResult } from "../harness.ts";
import { isCaseInDomain } from "../target.ts";
import type { DiagnosedFailure, TriageContext } from "./classifier.ts";
import type { Generalization } from "./generalize.ts";
import { isDuplicate, type KnownBug, listSymptoms } from "./known-bugs.ts";
import { shrinkFailure } from "./shrink.ts";
import type { Trial } from "./trial.ts";

const SAMPLE_SIZE = 256;
/** A condition is selective if at most this fraction of the sampled cases satisfies it. */
const SELECTIVE_SHARE_MAX = 0.25;
/**
 * A bug is rare if at most the fraction `rare` of the sampled cases triggers it, and universal if at least `universal`
 * does.
 */
const BUG_SHARE = { rare: 0.01, universal: 0.9 };
/** A symptom is a consequence of a bug only if at least this fraction of the bug's failures has it. */
const DOWNSTREAM_SHARE_MIN = 0.1;
/** A range is restrictive if less than this fraction of the sampled cases satisfies it. */
const RESTRICTIVE_SHARE_MAX = 0.8;
const VARIATIONS_MAX = 64;
const OPPOSITE_DIRECTIONS: Readonly<Record<string, string>> = {
  less: "greater",
  greater: "less",
  shorter: "longer",
  longer: "shorter",
};

export interface AnalyzedFailure extends Generalization {
  readonly minimal: DiagnosedFailure;
  readonly origin?: Json;
  /** The first symptom of `minimal` that no bug explains. */
  readonly symptom: Symptom;
}

type FormTest = (context: TriageContext, failure: AnalyzedFailure, bug: KnownBug) => boolean | Promise<boolean>;

/** Returns copies of `input` that each lack one array item, at most `VARIATIONS_MAX` of them. */
export function listItemRemovals(input: Json): Json[] {
  return listNodes(input)
    .values()
    .flatMap(({ path, value }) =>
      (isArray(value) ? value : [])
        .keys()
        .map((index) => replaceValueAt(input, path, (value as Json[]).toSpliced(index, 1))),
    )
    .take(VARIATIONS_MAX)
    .toArray();
}

export function hasSamePaths(first: Condition, second: Condition): boolean {
  const [firstPaths, secondPaths] = [first, second].map((condition) => new Set(condition.map(({ path }) => path)));
  return firstPaths.symmetricDifference(secondPaths).size === 0;
}

function matchesBug(bug: KnownBug, { input, signature }: Pick<Trial, "input" | "signature">): boolean {
  return (
    signature !== undefined &&
    listSymptoms(signature).some((symptom) => isDuplicate(bug, { input, signature }, symptom))
  );
}

function hasSymptom({ signature }: Pick<Trial, "signature">, symptom: Symptom): boolean {
  return includesSymptom(listSymptoms(signature), symptom);
}

async function triggersBugInAnyCase(
  { classifier, options }: TriageContext,
  bug: KnownBug,
  inputs: readonly Json[],
): Promise<boolean> {
  const admissible = inputs.slice(0, VARIATIONS_MAX).filter((input) => isCaseInDomain(classifier.harness.suite, input));
  return (await classifier.classifyCases(admissible, options)).some((failure) => matchesBug(bug, failure));
}

/** Returns the failures of the fixed sample that show `bug`, and their fraction of the sample. */
async function measureBug(
  { classifier, options }: TriageContext,
  bug: KnownBug,
): Promise<{ failures: DiagnosedFailure[]; share: number }> {
  const caseResults = await classifier.getSampleResults(options, SAMPLE_SIZE);
  const failures = (await classifier.classifyFailures(caseResults.filter(isFailedResult), options)).filter((failure) =>
    matchesBug(bug, failure),
  );
  return { failures, share: failures.length / caseResults.length };
}

/** Returns true if `clause` has no numeric bound: no `minimum`, `maximum` or `minItems`. */
export function isQualitativeClause({ minimum, maximum, minItems }: Clause): boolean {
  return (minimum ?? maximum ?? minItems) === undefined;
}

/** Returns the paths of the ranges of `condition` that exclude a substantial part of the sampled values. */
function getRangePaths({ classifier }: TriageContext, condition: Condition): Set<string> {
  const cases = classifier.caseProfile.values;
  const isRestrictiveClause = (clause: Clause): boolean => {
    const applicable = cases.filter((input) => satisfiesCondition([{ path: clause.path }], input));
    return (
      applicable.filter((input) => satisfiesCondition([clause], input)).length <
      RESTRICTIVE_SHARE_MAX * applicable.length
    );
  };
  return new Set(
    condition
      .filter((clause) => (clause.minimum ?? clause.maximum) !== undefined && isRestrictiveClause(clause))
      .map(({ path }) => path),
  );
}

/**
 * Matches if the symptom is the same and the conditions differ only in numeric bounds. A single range is accurate, so
 * two disjoint ranges indicate two bugs. Multiple ranges approximate a relation, such as a sum above a limit.
 */
const differsInQuantities: FormTest = (context, { symptom, condition, failingTrials }, bug) => {
  if (!hasSymptom(bug, symptom)) return false;
  if (!hasCounterparts(condition, bug.condition) || !hasCounterparts(bug.condition, condition)) return false;
  if (
    hasSamePaths(condition, bug.condition) &&
    failingTrials.some(({ input }) => satisfiesCondition(bug.condition, input))
  )
    return true;
  const [paths, bugPaths] = [condition, bug.condition].map((clauses) => getRangePaths(context, clauses));
  return !(paths.size === 1 && bugPaths.size === 1) && (paths.isSubsetOf(bugPaths) || paths.isSupersetOf(bugPaths));
};

/** Returns true if `other` has a similar clause for each qualitative clause of `condition`. */
function hasCounterparts(condition: Condition, other: Condition): boolean {
  return condition
    .filter(isQualitativeClause)
    .every((clause) => other.some((candidate) => isSimilarClause(clause, candidate)));
}

/** Returns true if two clauses are equal, or if their sets of values mostly coincide. */
function isSimilarClause(first: Clause, second: Clause): boolean {
  if (!first.oneOf || !second.oneOf || first.path !== second.path)
    return stringifyJson(first) === stringifyJson(second);
  const [values, otherValues] = [new Set(first.oneOf), new Set(second.oneOf)];
  return 2 * values.intersection(otherValues).size >= values.union(otherValues).size;
}

/**
 * Matches a new symptom that occurs only under the selective condition of `bug`, and that either requires no further
 * condition or occurs together with the symptom of `bug`.
 */
const requiresBugCondition: FormTest = ({ classifier }, { symptom, condition, minimal, failingTrials }, bug) => {
  if (hasSymptom(bug, symptom) || !failingTrials.every(({ input }) => satisfiesCondition(bug.condition, input)))
    return false;
  if (!matchesBug(bug, minimal) && !hasCounterparts(condition, bug.condition)) return false;
  const cases = classifier.caseProfile.values;
  return cases.filter((input) => satisfiesCondition(bug.condition, input)).length <= SELECTIVE_SHARE_MAX * cases.length;
};

/**
 * Matches a symptom that occurs only with the symptom of `bug`, and often does, as a wrong total does with a wrong
 * subtotal.
 */
const isConsequenceOfBug: FormTest = async (context, { symptom, minimal, failingTrials }, bug) => {
  if (!matchesBug(bug, minimal) || !failingTrials.every((trial) => !trial.signature || matchesBug(bug, trial)))
    return false;
  const { failures, share } = await measureBug(context, bug);
  const accompanied = failures.filter((failure) => hasSymptom(failure, symptom));
  return share < BUG_SHARE.universal && accompanied.length >= Math.max(1, DOWNSTREAM_SHARE_MIN * failures.length);
};

/**
 * Matches a symptom in the opposite direction to that of `bug`, if negating a number or removing an item triggers
 * `bug`.
 */
const hasOppositeSymptom: FormTest = (context, { symptom, minimal: { input } }, bug) => {
  if (!hasSymptom(bug, { ...symptom, direction: OPPOSITE_DIRECTIONS[symptom.direction] })) return false;
  const negations = listNodes(input).flatMap(({ path, value }) =>
    typeof value === "number" && value !== 0 ? [replaceValueAt(input, path, -value)] : [],
  );
  const variations = [...listItemRemovals(input), ...negations];
  // Variations may be no larger than `bug.input`, because one removal from almost any large case triggers a frequent
  // bug.
  return triggersBugInAnyCase(
    context,
    bug,
    variations.filter((variation) => countNodes(variation) <= countNodes(bug.input ?? null)),
  );
};

/**
 * Matches if moving a string or an array to another field triggers `bug`, as when all fields use one escape function.
 */
const triggersBugInOtherField: FormTest = (context, { symptom, minimal: { input } }, bug) => {
  if (!listSymptoms(bug.signature).some(({ direction }) => direction === symptom.direction)) return false;
  const { caseProfile } = context.classifier;
  const nodes = listNodes(input)
    .filter(
      ({ path, value }) =>
        isArray(value) || (typeof value === "string" && !caseProfile.getDescendant(path).isCategorical),
    )
    .slice(0, VARIATIONS_MAX);
  const variations = nodes.flatMap((first, index) =>
    nodes
      .slice(index + 1)
      .filter(
        ({ path, value }) =>
          typeof value === typeof first.value &&
          value !== first.value &&
          !first.path.every((segment, depth) => segment === path[depth]),
      )
      .map((second) => replaceValueAt(replaceValueAt(input, first.path, second.value), second.path, first.value)),
  );
  return triggersBugInAnyCase(context, bug, variations);
};

/**
 * Matches if `bug` requires two equal values, and replacing a `$Result` reference with its literal value triggers
 * `bug`.
 */
const satisfiesEqualityByReference: FormTest = (context, { symptom, minimal: { input } }, bug) => {
  if (!hasSymptom(bug, symptom) || bug.condition.every(({ equals }) => equals === undefined)) return false;
  const variations = listNodes(input).flatMap(({ path, value }) =>
    path.at(-1) === "$Result" && isArray(value) ? [replaceValueAt(input, path.slice(0, -1), value[1])] : [],
  );
  return triggersBugInAnyCase(context, bug, variations);
};

/**
 * Matches a runtime error with the same stack as `bug`, which identifies one faulty statement regardless of the input.
 */
const hasSameStack: FormTest = (
  _,
  {
    minimal: {
      caseResult: { execution },
    },
  },
) => execution.status === "threw" && execution.error.isProgrammingError === true && Boolean(execution.error.stack);

const FORM_TESTS = [
  hasSameStack,
  differsInQuantities,
  requiresBugCondition,
  isConsequenceOfBug,
  hasOppositeSymptom,
  triggersBugInOtherField,
  satisfiesEqualityByReference,
];

/** Returns the bug of which `failure` is another form, if there is one. `bugs` have the cause of `failure`. */
export async function findOriginalBug(
  context: TriageContext,
  failure: AnalyzedFailure,
  bugs: readonly KnownBug[],
): Promise<KnownBug | undefined> {
  for (const isForm of FORM_TESTS) {
    for (const bug of bugs) if (await isForm(context, failure, bug)) return bug;
  }
  // Unrestricted shrinking often turns a failure into a frequent bug, but almost never into a rare one. A bug with an
  // equality condition is the exception: it is rare among random cases, but shrinking produces equal values.
  const { minimal, origin, symptom } = failure;
  const reachableBugs: KnownBug[] = [];
  // An error with the same class, message and stack is sufficient evidence, regardless of the bug's frequency.
  const isSameError = minimal.caseResult.execution.status === "threw" && minimal.signature.cause !== "";
  for (const bug of bugs.filter((candidate) => hasSymptom(candidate, symptom))) {
    const hasEquality = bug.condition.some(({ equals }) => equals !== undefined);
    if (isSameError || (!hasEquality && (await measureBug(context, bug)).share <= BUG_SHARE.rare))
      reachableBugs.push(bug);
  }
  if (reachableBugs.length === 0) return undefined;
  const findReachedBug = (candidate: DiagnosedFailure): KnownBug | undefined =>
    reachableBugs.find((bug) => isDuplicate(bug, candidate, symptom));
  const { smallest } = await shrinkFailure(context, minimal, origin, {
    isSameBug: (candidate) => hasSymptom(candidate, symptom),
    isFinalFailure: (candidate) => findReachedBug(candidate) !== undefined,
  });
  return findReachedBug(smallest);
}
