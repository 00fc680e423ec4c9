/** The serializable messages between the coordinator of a mutation test and its workers. */

import type { Json } from "../core/json.ts";
import type { BatchResult, BatchTask } from "../engine/workers/tasks.ts";

/** Source files that contain all mutants. Mutants and coverage points are identified by index. */
export interface InstrumentedProgram {
  readonly code: Readonly<Record<string, string>>;
  /** The id of the coverage point that is hit when each mutant's code is reached. Several mutants may share one. */
  readonly coverageIdByMutant: readonly number[];
  readonly coverageIdCount: number;
}

export interface Case {
  readonly input: Json;
  readonly origin?: Json;
}

interface TaskBase {
  readonly suite: string;
  /** The source tree from which the built-in evaluators are loaded. */
  readonly tree: SourceTree;
}

export interface SourceTree {
  readonly directory: string;
  readonly extension: ".ts" | ".js";
}

/** Loads the suite and locates its subject's source. */
export interface ListSourcesTask extends TaskBase {
  readonly type: "list-sources";
  readonly shouldListFiles: boolean;
}

export interface SourceInfo {
  readonly subject: string;
  /** The subject's module and the project files that it imports. Empty unless `shouldListFiles` was set. */
  readonly files: readonly string[];
}

/** Runs the cases on the unmutated code, then runs each mutant on its covering cases until one kills it. */
export interface TestMutantsTask extends TaskBase {
  readonly type: "test-mutants";
  readonly program: InstrumentedProgram;
  readonly mutants: readonly number[];
  /** Explicit cases, or a batch that the engine first runs on the uninstrumented subject. */
  readonly cases: BatchTask | readonly Case[];
  /** A `Date.now` timestamp after which no further mutant is tested. */
  readonly deadline?: number;
}

export interface Kill extends Case {
  readonly mutant: number;
  /** The failure kind, such as `wrong-value` or `hang`. */
  readonly kind: string;
  readonly explanation: string;
  /** True if detecting the kill took a timeout or a process crash, so it should rarely be repeated. */
  readonly isExpensive: boolean;
}

export interface MutantCoverage {
  readonly mutant: number;
  readonly caseCount: number;
  /** True if the mutant's code runs only at module load or on first use. */
  readonly isStatic: boolean;
}

/** A case that the unmutated code fails. */
export interface BaselineFailure {
  readonly input: Json;
  readonly explanation: string;
}

export interface TestMutantsResult {
  /** Number of cases that the unmutated code passed. Only these are run on mutants. */
  readonly passedCount: number;
  readonly failures: readonly BaselineFailure[];
  /** The engine's result, if the cases are a batch. */
  readonly batchResult?: BatchResult;
  readonly kills: readonly Kill[];
  readonly coverage: readonly MutantCoverage[];
  /**
   * The mutants that the task did not test. A task stops after an expensive kill, so that a retry never repeats one.
   */
  readonly untestedMutants: readonly number[];
  /** True if the task stopped because module instances have filled the worker's heap. */
  readonly needsRestart: boolean;
  /** Time spent on mutants, excluding loading, generation and the baseline run. */
  readonly mutantMs: number;
  /** Files of the program that the subject has not imported. */
  readonly unloadedFiles: readonly string[];
}

export interface ShrinkKillTask extends TaskBase {
  readonly type: "shrink-kill";
  readonly program: InstrumentedProgram;
  readonly kill: Kill;
}

export interface KillingCase {
  readonly input: Json;
  readonly expected: Json;
}

export interface MutationResults {
  "list-sources": SourceInfo;
  "test-mutants": TestMutantsResult;
  "shrink-kill": KillingCase;
}

export type MutationTask = ListSourcesTask | TestMutantsTask | ShrinkKillTask;

export type RunTask = <Task extends MutationTask>(task: Task) => Promise<MutationResults[Task["type"]]>;
