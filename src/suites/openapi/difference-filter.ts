/**
 * Filters out differences between two services that are caused by nondeterminism or by earlier cases. It repeats a
 * sequence to find the paths at which the reference's own responses vary.
 */
import type { ApiGenerator } from "../../../generators/openapi/generator.ts";
import { type Link, listTargetPaths } from "../../../generators/openapi/links.ts";
import {
  type ComparisonContext,
  getResponseValue,
  hasDistinctNumbers,
  isClockMismatch,
  type ResponseComparator,
} from "../../../oracles/openapi/comparison.ts";
import { isReadOnlyMethod, isSuccess } from "../../../oracles/openapi/operation.ts";
import { toPathPattern } from "../../../oracles/openapi/oracle.ts";
import type { Exchange, Step, StepDifference, Transcript } from "../../../oracles/openapi/transcript.ts";
import { getValueAt, isArray, type Json } from "../../core/json.ts";
import type { ResourceCleaner } from "./cleanup.ts";

/**
 * The number of times that a difference must recur while the reference's value is constant. A value with two random
 * outcomes recurs by chance with probability 1/4 per repetition.
 */
const RECURRENCES = { confirmed: 0, confirmedOnce: 2, unknown: 8, nondeterministic: 16 };
/**
 * A difference that fails to recur this many times is transient, such as a timestamp that crosses a second boundary.
 */
const MISSES_MAX = 2;
/**
 * If the reference's value at a path has varied this many times and was never constant, differences there cause no more
 * repetitions.
 */
const SELF_DISAGREEMENTS_MAX = 16;
const RANDOM_TOKEN = /^(?=.*\d)[\w+/.=-]{12,}$/;

interface PathHistory {
  selfDisagreementCount: number;
  confirmationCount: number;
}

interface Candidate {
  readonly difference: StepDifference;
  readonly history: PathHistory;
  recurrenceCount: number;
  missCount: number;
  outcome?: "real" | "nondeterministic";
}

function formatLocation({ path }: StepDifference): string {
  return path ? toPathPattern(path) || "the body" : "the status";
}

/** Returns a shallow summary of `value`, which ignores the members of an array or object. */
function summarizeNode(value: Json | undefined): unknown {
  return isArray(value) ? `${value.length} items` : typeof value === "object" && value !== null ? "object" : value;
}

/** A nondeterministic node is still compared by type, and a timestamp by its format and its zone. */
function hasSameType(difference: StepDifference): boolean {
  const { expected, observed } = difference;
  return !isClockMismatch(difference) && typeof expected === typeof observed && isArray(expected) === isArray(observed);
}

function readsSharedState({ operation, bindings }: Step): boolean {
  return isReadOnlyMethod(operation.method) && !bindings.some(({ isIdentifier }) => isIdentifier);
}

function isServiceOverloaded(status: number): boolean {
  return status === 429 || status >= 500;
}

export class DifferenceFilter {
  private readonly histories = new Map<string, PathHistory>();
  /** The resources whose state differs between the services, because of an irreversible earlier difference. */
  private readonly divergedResources = new Set<string>();
  private hasDistinctNumbering = false;
  private readonly comparator: ResponseComparator;
  private readonly generator: ApiGenerator;
  private readonly bases: ComparisonContext["bases"];
  private readonly cleaner: ResourceCleaner;

  constructor(
    comparator: ResponseComparator,
    generator: ApiGenerator,
    bases: ComparisonContext["bases"],
    cleaner: ResourceCleaner,
  ) {
    this.comparator = comparator;
    this.generator = generator;
    this.bases = bases;
    this.cleaner = cleaner;
  }

  /** `repeatSequence` sends the sequence of `steps` to both services again. */
  async compareSteps(steps: readonly Step[], repeatSequence: () => Promise<readonly Step[]>): Promise<Transcript> {
    const allDifferences = this.listDifferences(steps);
    if (allDifferences.length === 0) return { steps, differences: allDifferences };
    const firstIncomparable = allDifferences.find(({ step }) => this.dependsOnUnequalState(step))?.step;
    const comparable = allDifferences.filter(({ step }) => !firstIncomparable || step.index < firstIncomparable.index);
    const candidates = comparable.map((difference) => this.createCandidate(difference));
    while (candidates.some(({ outcome }) => !outcome)) {
      const repeatedSteps = await repeatSequence();
      const repeated = this.listDifferences(repeatedSteps);
      for (const candidate of candidates)
        candidate.outcome ??= this.evaluateRepetition(candidate, repeatedSteps, repeated);
    }
    const { real = [], nondeterministic = [] } = Object.groupBy(candidates, ({ outcome }) => outcome as string);
    for (const history of new Set(real.map((candidate) => candidate.history))) history.confirmationCount++;
    const differences = real.map(({ difference }) => difference);
    for (const difference of [...differences, ...allDifferences.filter(({ step }) => step === firstIncomparable)])
      this.recordDivergence(difference, steps);
    return {
      steps,
      differences,
      nondeterministicPaths: [...new Set(nondeterministic.map(({ difference }) => formatLocation(difference)))],
      undecidedReason: firstIncomparable && "the response depends on state that differs between the services",
    };
  }

  /**
   * Records the resources that may have diverged. Any write up to `step` may have caused the difference, and its effect
   * may persist after the sequence.
   */
  private recordDivergence({ step, path }: StepDifference, steps: readonly Step[]): void {
    const { cleaner, generator } = this;
    if (!path && steps.some(({ index, operation }) => index < step.index && operation.method === "DELETE"))
      this.divergedResources.add(generator.getResourceName(step.operation));
    for (const { index, operation, bindings } of readsSharedState(step) ? [] : steps) {
      const isUndone =
        cleaner.hasCleanup(operation) || bindings.some(({ producer }) => cleaner.hasCleanup(producer.operation));
      if (index <= step.index && !isReadOnlyMethod(operation.method) && !isUndone)
        this.divergedResources.add(generator.getResourceName(operation));
    }
  }

  private listDifferences(steps: readonly Step[]): StepDifference[] {
    this.hasDistinctNumbering ||= steps.some(hasDistinctNumbers);
    return this.comparator.listDifferences(steps, {
      bases: this.bases,
      hasDistinctNumbering: this.hasDistinctNumbering,
      nowMs: Date.now(),
    });
  }

  /** Returns true if the step may access resources from other sequences whose state differs between the services. */
  private dependsOnUnequalState(step: Step): boolean {
    const { operation, bindings, subject, reference } = step;
    const isGuessedIdentifier = ({ target }: Link): boolean =>
      listTargetPaths(subject.args as Json, target).some(
        (path) =>
          /^\d+$/.test(String(getValueAt(subject.args as Json, path))) &&
          !bindings.some((binding) => binding.path.join() === path.join()),
      );
    const hasFoundResource =
      isSuccess(subject.response.status) ||
      isSuccess((reference as Exchange).response.status) ||
      [subject, reference].some((exchange) => exchange?.response.status === 404);
    const hasGuessedNumber =
      hasFoundResource && this.generator.model.links.getLinks(operation).some(isGuessedIdentifier);
    const hasDiverged = this.divergedResources.has(this.generator.getResourceName(operation));
    return (hasGuessedNumber && (this.hasDistinctNumbering || hasDiverged)) || (hasDiverged && readsSharedState(step));
  }

  private createCandidate(difference: StepDifference): Candidate {
    const history = this.histories.getOrInsertComputed(
      `${difference.step.operation.name} ${formatLocation(difference)}`,
      () => ({ selfDisagreementCount: 0, confirmationCount: 0 }),
    );
    const candidate: Candidate = { difference, history, recurrenceCount: 0, missCount: 0 };
    const isCertain = difference.path
      ? this.getRequiredRecurrences(history) === 0
      : !isServiceOverloaded(difference.expected as number) && difference.observed !== 429;
    if (isCertain) candidate.outcome = "real";
    else if (
      history.selfDisagreementCount >= SELF_DISAGREEMENTS_MAX &&
      history.confirmationCount === 0 &&
      hasSameType(difference)
    )
      candidate.outcome = "nondeterministic";
    return candidate;
  }

  private getRequiredRecurrences({ selfDisagreementCount, confirmationCount }: PathHistory): number {
    if (selfDisagreementCount > 0) return RECURRENCES.nondeterministic;
    return confirmationCount === 0
      ? RECURRENCES.unknown
      : confirmationCount === 1
        ? RECURRENCES.confirmedOnce
        : RECURRENCES.confirmed;
  }

  /** Returns undefined if another repetition is needed. */
  private evaluateRepetition(
    candidate: Candidate,
    steps: readonly Step[],
    repeated: readonly StepDifference[],
  ): Candidate["outcome"] {
    const { difference, history } = candidate;
    const { step, path, expected, observed } = difference;
    const recurs = repeated.some(
      (other) => other.step.index === step.index && other.path?.join("\n") === path?.join("\n"),
    );
    if (!path) return recurs ? "real" : "nondeterministic";
    const reference = steps.find(({ index }) => index === step.index)?.reference;
    if (reference?.response.status !== step.subject.response.status) {
      // The request cannot be repeated, as when it creates a resource with a unique name.
      const isRandom =
        history.selfDisagreementCount > 0 || [expected, observed].every((value) => RANDOM_TOKEN.test(String(value)));
      return isRandom && hasSameType(difference) ? "nondeterministic" : "real";
    }
    const repeatedValue = getResponseValue(reference, path);
    const disagreesWithItself = hasSameType(difference)
      ? summarizeNode(repeatedValue) !== summarizeNode(expected)
      : typeof repeatedValue !== typeof expected;
    if (disagreesWithItself) history.selfDisagreementCount++;
    if (disagreesWithItself || (!recurs && ++candidate.missCount === MISSES_MAX)) return "nondeterministic";
    return recurs && ++candidate.recurrenceCount >= this.getRequiredRecurrences(history) ? "real" : undefined;
  }
}
