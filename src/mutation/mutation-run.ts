/** The state of one subject's mutation test, and the tasks that test its mutants. */
import { UsageError } from "../core/errors.ts";
import { stringifyJson } from "../core/json-text.ts";
import type { BatchTask } from "../engine/workers/tasks.ts";
import type { StoredFixture } from "../fixtures/fixture.ts";
import { truncateBlock } from "../report/text.ts";
import type { Instrumented } from "./stryker.ts";
import type { BaselineFailure, Case, Kill, RunTask, SourceTree, TestMutantsResult } from "./tasks.ts";

/** The maximum number of mutants per task. Each task's worker must first compile the code and run the baseline. */
const MUTANTS_PER_TASK = 600;
/** The batch index that is recorded for mutants killed by fixtures, which run before the first batch of the search. */
export const FIXTURES_INDEX = -1;

/** The status of one mutant. */
export interface MutantResult {
  /** Number of cases that covered the mutant. */
  coveringCaseCount: number;
  isStatic: boolean;
  kill?: Kill;
  /** The index of the batch that killed the mutant. */
  killIndex?: number;
}

export interface MutationTarget extends Instrumented {
  readonly suite: string;
  readonly subject: string;
  readonly tree: SourceTree;
  readonly fixtures: readonly StoredFixture[];
}

export function isKilledByFixture({ killIndex }: MutantResult): boolean {
  return killIndex === FIXTURES_INDEX;
}

export function createBaselineError(
  { suite, subject }: MutationTarget,
  failure: BaselineFailure,
  caseDescription: string,
): UsageError {
  return new UsageError(
    `${subject} fails ${caseDescription} before it is mutated: ${failure.explanation}\n` +
      `The case: ${truncateBlock(stringifyJson(failure.input), 1, 400)}\n` +
      `Run "quarrel fuzz ${suite}" on it, and fix or accept its findings.`,
  );
}

/** Merges two results for the same cases and different mutants. */
function mergeTestResults(first: TestMutantsResult, second: TestMutantsResult): TestMutantsResult {
  return { ...first, kills: [...first.kills, ...second.kills], coverage: [...first.coverage, ...second.coverage] };
}

export class MutationRun {
  /** Keyed by mutant id. Mutants disabled by a comment have no entry. */
  readonly mutantResults = new Map<number, MutantResult>();
  /** The first generated case that the unmutated code failed after the initial baseline check. */
  baselineFailure: BaselineFailure | undefined;
  caseCount = 0;
  /** The number of cases that the unmutated code passed. */
  passedCount = 0;
  mutantMs = 0;
  /** The mutated files that the subject has not imported. */
  unloadedFiles: readonly string[];
  readonly target: MutationTarget;
  readonly runTask: RunTask;

  constructor(target: MutationTarget, runTask: RunTask) {
    this.target = target;
    this.runTask = runTask;
    this.unloadedFiles = [...target.sources.keys()];
    for (const [mutant, { ignored }] of target.mutants.entries()) {
      if (ignored === undefined) this.mutantResults.set(mutant, { coveringCaseCount: 0, isStatic: false });
    }
  }

  /** Returns the mutants that no batch up to `batchIndex` has killed. */
  listSurvivors(batchIndex = Number.MAX_SAFE_INTEGER): number[] {
    return [...this.mutantResults].flatMap(([mutant, { killIndex = Infinity }]) =>
      killIndex > batchIndex ? mutant : [],
    );
  }

  /** Tests every mutant with the fixtures that are not accepted. */
  async testFixtures(): Promise<void> {
    const cases = this.target.fixtures.flatMap(({ fixture }) => (fixture.accepted ? [] : [{ input: fixture.case }]));
    if (cases.length === 0) return;
    const result = await this.testMutants(cases, this.listSurvivors());
    if (result.failures.length > 0) throw createBaselineError(this.target, result.failures[0], "a fixture");
    this.recordResult(result, FIXTURES_INDEX);
  }

  async testMutants(
    cases: BatchTask | readonly Case[],
    mutants: readonly number[],
    deadline?: number,
  ): Promise<TestMutantsResult> {
    if (mutants.length > MUTANTS_PER_TASK) {
      const halves = [mutants.slice(0, mutants.length >> 1), mutants.slice(mutants.length >> 1)];
      const [first, second] = await Promise.all(halves.map((half) => this.testMutants(cases, half, deadline)));
      return mergeTestResults(first, second);
    }
    const { suite, tree, program } = this.target;
    const result = await this.runTask({ type: "test-mutants", suite, tree, program, mutants, cases, deadline });
    this.mutantMs += result.mutantMs;
    return result.untestedMutants.length > 0 && Date.now() < (deadline ?? Infinity)
      ? mergeTestResults(result, await this.testMutants(cases, result.untestedMutants, deadline))
      : result;
  }

  /** Returns the number of new kills. */
  recordResult({ passedCount, kills, coverage, unloadedFiles }: TestMutantsResult, batchIndex: number): number {
    const getResult = (mutant: number): MutantResult => this.mutantResults.get(mutant) as MutantResult;
    this.passedCount += passedCount;
    this.unloadedFiles = this.unloadedFiles.filter((file) => unloadedFiles.includes(file));
    for (const { mutant, caseCount, isStatic } of coverage) {
      const mutantResult = getResult(mutant);
      if (mutantResult.kill) continue;
      mutantResult.coveringCaseCount += caseCount;
      mutantResult.isStatic ||= isStatic;
    }
    const newKills = kills.filter(({ mutant }) => !getResult(mutant).kill);
    for (const kill of newKills) Object.assign(getResult(kill.mutant), { kill, killIndex: batchIndex });
    return newKills.length;
  }
}
