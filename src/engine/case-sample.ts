/** Retains some of the cases that a search has executed, for coverage measurement and for `--observations`. */
import type { GeneratedCase } from "../core/generator.ts";
import { countNodes, type Json } from "../core/json.ts";
import { isExecutionFailure, STORED_STATUS_NAMES } from "../core/verdict.ts";
import type { CaseResult } from "./harness.ts";
import type { Target } from "./target.ts";
import type { BatchResult, BatchTask, Feature, Observation, Outcome } from "./workers/tasks.ts";

/** Limits the transfer time and the memory of a batch's observations. */
const NODES_MAX = { perBatch: 20_000, perCase: 100 };
/** The number of observed batches: about 10,000 cases, or 1,000 if a timed run needs them only for coverage. */
const OBSERVED_BATCHES = { default: 80, timed: 32 };
const FAILURES_PER_SUBJECT_MAX = 256;
const PASS_OUTCOME: Outcome = { verdict: "pass", isRepeatable: true };

function toOutcome({ testCase, execution, verdict }: CaseResult): Outcome {
  const reason = verdict.kind === "fail" ? verdict.failure : verdict.reason;
  if (verdict.kind === "pass" && reason === undefined) return PASS_OUTCOME;
  const isRepeatable = ![execution, testCase.reference].some((other) => other && isExecutionFailure(other));
  return { verdict: verdict.kind, reason, isRepeatable };
}

/** Returns the first cases of a batch, up to `NODES_MAX`, with their outcomes. */
export function collectObservations(
  cases: readonly GeneratedCase<Json>[],
  resultsBySubject: readonly (readonly (CaseResult | undefined)[])[],
): Observation[] {
  const observations: Observation[] = [];
  let remainingNodes = NODES_MAX.perBatch + NODES_MAX.perCase * cases.length;
  for (const [index, { case: input, rule }] of cases.entries()) {
    remainingNodes -= countNodes(input);
    if (remainingNodes < 0) break;
    const outcomes = resultsBySubject.map((results) => (results[index] ? toOutcome(results[index]) : null));
    observations.push({ input, rule, outcomes });
  }
  return observations;
}

export interface ObservedBatch {
  readonly isGuided: boolean;
  readonly observations: readonly Observation[];
}

export class CaseSample {
  private readonly batches = new Map<number, ObservedBatch>();
  /** For each subject, the first case with each feature of its code or of the reference's code. */
  private readonly featureCases: Map<Feature["id"], { readonly batchIndex: number; readonly input: Json }>[];
  private readonly failingCases: Json[][];
  private readonly subjectNames: readonly string[];
  private readonly isExported: boolean;

  /** `isExported` is true if the cases are written to a file, and false if they are used only to measure coverage. */
  constructor({ subjects }: Target, isExported: boolean) {
    this.isExported = isExported;
    this.subjectNames = subjects.map(({ name }) => name);
    this.featureCases = subjects.map(() => new Map());
    this.failingCases = subjects.map(() => []);
  }

  /** A batch with a negative index replays the saved corpus, and is not part of the search. */
  getObserveMode({ index, endsAt }: BatchTask): BatchTask["observe"] {
    const batchCount = OBSERVED_BATCHES[endsAt === undefined || this.isExported ? "default" : "timed"];
    if (index < 0 || index >= batchCount) return undefined;
    return this.isExported ? "always" : "for coverage";
  }

  addResult({ index, guidance }: BatchTask, { observations, discoveries, counterexamples }: BatchResult): void {
    if (observations) this.batches.set(index, { isGuided: guidance !== undefined, observations });
    for (const { input, features } of discoveries)
      for (const { id, block, relevance } of features) {
        if (!block || relevance === "divergence") continue;
        // The reference is traced on the cases of the first subject.
        const cases = this.featureCases[Math.max(0, this.subjectNames.indexOf(block.side))];
        if (index < (cases.get(id)?.batchIndex ?? Infinity)) cases.set(id, { batchIndex: index, input });
      }
    for (const { subject, input, result } of counterexamples) {
      const cases = this.failingCases[this.subjectNames.indexOf(subject)];
      const isRepeatable = result.kind !== STORED_STATUS_NAMES.timeout && result.kind !== STORED_STATUS_NAMES.crash;
      if (isRepeatable && cases.length < FAILURES_PER_SUBJECT_MAX) cases.push(input);
    }
  }

  /** Returns the observed batches in the order of their indexes. */
  listBatches(): ObservedBatch[] {
    return [...this.batches].sort(([left], [right]) => left - right).map(([, batch]) => batch);
  }

  /** Returns the observed cases that the subject executed without a timeout or a crash. */
  listObservedCases(subjectIndex: number): Json[] {
    return this.listBatches()
      .flatMap(({ observations }) => observations)
      .filter(({ outcomes }) => outcomes[subjectIndex]?.isRepeatable)
      .map(({ input }) => input);
  }

  /** Returns the cases on which the subject failed or reached new code. */
  listNotableCases(subjectIndex: number): Json[] {
    const featureCases = [...this.featureCases[subjectIndex].values()];
    return [...this.failingCases[subjectIndex], ...featureCases.map(({ input }) => input)];
  }
}
