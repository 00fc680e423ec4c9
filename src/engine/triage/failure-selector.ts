/** Selects the failures of a batch that need triage, and counts those that accepted findings cover. */
import { compileConstraints, satisfiesCondition } from "../../core/condition.ts";
import { countNodes, type Json, listNodes, replaceValueAt } from "../../core/json.ts";
import { formatSignature } from "../../core/signature.ts";
import type { Failure } from "../../core/verdict.ts";
import { isExecutionFailure } from "../../core/verdict.ts";
import type { ExecutionOptions } from "../../executors/subject-executor.ts";
import type { CaseResult } from "../harness.ts";
import { isCaseInDomain, usesConditions } from "../target.ts";
import type { Counterexample, CoveredFailures } from "../workers/tasks.ts";
import type { DiagnosedFailure, FailureClassifier } from "./classifier.ts";
import type { KnownBug } from "./known-bugs.ts";

/**
 * Counterexamples of one diagnosed signature are taken from this many batches, because the first may be an artifact of
 * diagnosis or timing.
 */
export const COUNTEREXAMPLES_PER_SIGNATURE = 3;
/**
 * Of the failures with equal signatures before diagnosis, `min` are always diagnosed, and up to `max` if time remains.
 */
const DIAGNOSED = { min: 2, max: 16 };
/**
 * The number of covered failures per batch that are executed again after being edited to violate their finding's
 * condition.
 */
const TRIGGER_REMOVALS_PER_BATCH = 4;
/** A case with more nodes than this is not rewritten, because listing its nodes is too slow. */
const REWRITTEN_NODES_MAX = 2000;

export interface FailureSelection {
  readonly counterexamples: Counterexample[];
  readonly covered: CoveredFailures[];
}

function sortCasesBySize<Item extends { readonly input: Json }>(items: readonly Item[]): Item[] {
  const sizes = new Map(items.map((item) => [item, countNodes(item.input)]));
  return items.toSorted((left, right) => (sizes.get(left) as number) - (sizes.get(right) as number));
}

export class FailureSelector {
  private readonly reportedCounts = new Map<string, number>();
  private readonly classifier: FailureClassifier;

  constructor(classifier: FailureClassifier) {
    this.classifier = classifier;
  }

  /**
   * Returns the failures that need triage. `bugs` may be out of date, but triage filters the counterexamples again and
   * known bugs are never removed, so the findings are unaffected.
   */
  async selectFailures(
    failures: readonly CaseResult<Failure>[],
    bugs: readonly KnownBug[],
    options: ExecutionOptions,
  ): Promise<FailureSelection> {
    const { classifier } = this;
    const diagnosed: DiagnosedFailure[] = [];
    for (const group of this.sampleFailures(failures, options))
      diagnosed.push(...(await classifier.classifyFailures(group, options)));
    const acceptedBugs = bugs.filter(({ isAccepted }) => isAccepted);
    const coveringBugs = await classifier.findExplainingBugs(diagnosed, acceptedBugs, options);
    const coveredGroups = Map.groupBy(diagnosed, (_, index) => coveringBugs[index]);
    let uncovered = [...(coveredGroups.get(undefined) ?? [])];
    coveredGroups.delete(undefined);
    const covered = [...coveredGroups].map(([bug, group]) => ({
      id: (bug as KnownBug).id,
      count: group.length,
      example: group[0].input,
    }));

    if (usesConditions(classifier.harness.suite)) {
      uncovered.push(...(await this.removeTriggers(diagnosed, coveringBugs, options)));
    }
    if (uncovered.length > 0 && bugs.length > 0) {
      const explainingBugs = await classifier.findExplainingBugs(uncovered, bugs, options);
      uncovered = uncovered.filter((_, index) => !explainingBugs[index]);
    }
    const selected = usesConditions(classifier.harness.suite)
      ? sortCasesBySize(uncovered)
      : this.selectFailurePerSignature(uncovered);
    return { counterexamples: selected.map((failure) => classifier.createCounterexample(failure)), covered };
  }

  private *sampleFailures(
    failures: readonly CaseResult<Failure>[],
    options: ExecutionOptions,
  ): Generator<readonly CaseResult<Failure>[]> {
    if (!this.classifier.harness.suite.diagnoseFailure) return yield failures;
    const groups = [
      ...Map.groupBy(failures, (failure) => formatSignature(this.classifier.createSignature(failure))).values(),
    ]
      // An experiment derived from a hang is likely to hang too.
      .map((group) => (isExecutionFailure(group[0].execution) ? group.slice(0, 1) : group));
    yield groups.flatMap((group) => group.slice(0, DIAGNOSED.min));
    if (performance.now() < options.stopMs) yield groups.flatMap((group) => group.slice(DIAGNOSED.min, DIAGNOSED.max));
  }

  /**
   * Returns the smallest failure of each signature that was reported fewer than `COUNTEREXAMPLES_PER_SIGNATURE` times.
   */
  private selectFailurePerSignature(failures: readonly DiagnosedFailure[]): DiagnosedFailure[] {
    return [...Map.groupBy(failures, ({ signature }) => formatSignature(signature))].flatMap(([signature, group]) => {
      const reportedCount = this.reportedCounts.get(signature) ?? 0;
      this.reportedCounts.set(signature, reportedCount + 1);
      return reportedCount < COUNTEREXAMPLES_PER_SIGNATURE ? sortCasesBySize(group)[0] : [];
    });
  }

  /** Edits a few covered failures to violate their bug's condition, and returns those that still fail. */
  private async removeTriggers(
    failures: readonly DiagnosedFailure[],
    coveringBugs: readonly (KnownBug | undefined)[],
    options: ExecutionOptions,
  ): Promise<DiagnosedFailure[]> {
    const { classifier } = this;
    const inputs = failures
      .values()
      .flatMap(({ input }, index) =>
        coveringBugs[index] && !coveringBugs[index].signature?.changes ? [{ input, bug: coveringBugs[index] }] : [],
      )
      .take(TRIGGER_REMOVALS_PER_BATCH)
      .flatMap(({ input, bug }) => this.removeTrigger(input, bug))
      .toArray();
    return inputs.length === 0 ? [] : classifier.classifyCases(inputs, options);
  }

  /** Returns `input` edited to violate one clause of `condition`, or an empty array if no such case is admissible. */
  private removeTrigger(input: Json, { condition }: KnownBug): Json[] {
    const { caseProfile, harness } = this.classifier;
    if (condition.length === 0 || countNodes(input) > REWRITTEN_NODES_MAX) return [];
    const nodes = Map.groupBy(listNodes(input), ({ path }) => caseProfile.getPattern(path));
    for (const clause of condition) {
      const meetsConstraints = compileConstraints(clause);
      const edited = (nodes.get(clause.path) ?? []).reduceRight((result, { path, value }) => {
        const replacement = caseProfile.getDescendant(path).scalars.find((other) => !meetsConstraints(other));
        return meetsConstraints(value) && replacement !== undefined
          ? replaceValueAt(result, path, replacement)
          : result;
      }, input);
      if (!satisfiesCondition(condition, edited) && isCaseInDomain(harness.suite, edited)) return [edited];
    }
    return [];
  }
}
