/** The messages between the coordinator and a worker. All are serializable data. */
import type { Condition } from "../../core/condition.ts";
import type { Coverage } from "../../core/coverage.ts";
import type { Json } from "../../core/json.ts";
import type { Signature } from "../../core/signature.ts";
import type { VerdictKind } from "../../core/verdict.ts";
import type { Baseline } from "../../fixtures/fixture.ts";
import type { SearchStats } from "../stats.ts";
import type { ClassifiedFailure, KnownBug } from "../triage/known-bugs.ts";

/** The coordinator's timing statistics for a subject. They affect the duration of a task, not its result. */
export interface TimeoutStats {
  readonly hasTimedOut: boolean;
  readonly timeoutFactor: number;
  readonly meanCallMs: number;
}

export interface SubjectPlan {
  readonly timeoutStats: TimeoutStats;
  /** The fraction of the batch that the subject executes in a timed run. */
  readonly samplingRate: number;
  /** The reduced sampling rates of regions in which the subject hangs or crashes. Absent until it has done so. */
  readonly throttling?: Readonly<Record<string, number>>;
}

/** A corpus case, and the block of code for which it was selected. */
export interface Parent {
  readonly input: Json;
  readonly block?: Pick<CoveredBlock, "id" | "side">;
}

export interface Guidance {
  /** The corpus cases to mutate or, with `isVerbatim`, to execute unchanged. */
  readonly parents: readonly Parent[];
  /** Additional corpus cases from which mutation copies values, for a batch with few parents. */
  readonly donors?: readonly Json[];
  readonly isVerbatim?: boolean;
  /** Set in the first guided batch, which consists of the suite's examples and of generated cases. */
  readonly isFirst?: boolean;
  /** True if the reference is traced instead of the subject. It applies only if both have source. */
  readonly tracesReference?: boolean;
  /** Each generated case is the smallest of this many candidates, which limits the time that a slow subject takes. */
  readonly candidateCount?: number;
  /**
   * True in a timed run. The result may then depend on the worker's earlier batches, so calls are not repeated to
   * prevent that.
   */
  readonly isTimed?: boolean;
}

export interface BatchRange {
  readonly index: number;
  readonly firstCase: number;
  readonly size: number;
}

export interface BatchTask extends BatchRange {
  readonly type: "batch";
  readonly suite: string;
  readonly seed: number;
  /** Further unguided batches, whose cases are executed together with this one's. */
  readonly followingBatches?: readonly BatchRange[];
  /** The plan of each subject, in the order of `Target.subjects`. */
  readonly subjects: readonly SubjectPlan[];
  /** The deadline of a timed run, as a `Date.now` timestamp. */
  readonly endsAt?: number;
  /** The parents and options of a guided batch. Undefined for an unguided batch. */
  readonly guidance?: Guidance;
  /** The bugs of each subject that were known when the batch was sent, in the order of `subjects`. */
  readonly knownBugs?: readonly (readonly KnownBug[])[];
  /** Requests `BatchResult.observations`: always, or only if the coverage of some subject can be measured. */
  readonly observe?: "always" | "for coverage";
}

/** A failing case before shrinking. Checkpoints store it. */
export interface Counterexample {
  readonly subject: string;
  readonly input: Json;
  readonly origin?: Json;
  readonly result: SerializedFailure;
  /** True if the failure must be reproduced before it is reported, as after an interrupted call or in a resumed run. */
  readonly needsReproduction: boolean;
}

/** The failures of one batch that an accepted finding covers. */
export interface CoveredFailures {
  readonly id: string;
  readonly count: number;
  readonly example: Json;
}

export interface CoveredBlock {
  readonly id: number;
  /** The name of the subject or reference that entered the block. */
  readonly side: string;
  /**
   * `branchId` is the id of the first block of this block's branch, and `armCount` is that branch's number of blocks.
   */
  readonly branchId: number;
  readonly armCount: number;
}

/** A property of an execution, such as a block of code with a range of hit counts. */
export interface Feature {
  readonly id: number | string;
  readonly block?: CoveredBlock;
  /**
   * `change`: in or near code that differs between subject and reference. `context`: in a call that reaches such code.
   * `divergence`: a block that both have and only one entered.
   */
  readonly relevance?: "change" | "context" | "divergence";
  /**
   * For `change` relevance: 0 for a changed block, 1 for another block of its function, plus 1 per call on the path to
   * it.
   */
  readonly distance?: number;
  /** True if the feature may not recur when the case is repeated. The case then never replaces another corpus case. */
  readonly isUnstable?: boolean;
  /** True if the call entered a block with a `throw`. */
  readonly isRejected?: boolean;
}

/** A case with features that no earlier case of the same or a smaller size class had in its worker. */
export interface Discovery {
  readonly input: Json;
  readonly features: readonly Feature[];
  /** False for an example or a mutated case. */
  readonly isGenerated: boolean;
}

export interface Outcome {
  readonly verdict: VerdictKind;
  /** The reason of the verdict, or the kind of the failure. */
  readonly reason?: string;
  /** False if the subject or the reference timed out or crashed. */
  readonly isRepeatable: boolean;
}

export interface Observation {
  readonly input: Json;
  /** The rule whose boundary the case targets. */
  readonly rule?: string;
  /** In the order of `Target.subjects`. Null for a subject that did not execute the case. */
  readonly outcomes: readonly (Outcome | null)[];
}

export interface BatchResult {
  readonly stats: SearchStats;
  readonly counterexamples: readonly Counterexample[];
  readonly discoveries: readonly Discovery[];
  readonly covered?: readonly CoveredFailures[];
  readonly observations?: readonly Observation[];
  /** The CPU time of the batch's thread. Unlike `stats.ms`, it does not grow with the load of the machine. */
  readonly cpuMs?: number;
  /** Messages about the code that could not be instrumented. */
  readonly notes?: readonly string[];
}

/** Evaluates `inputs` with the full timeout. */
export interface EvaluationTask {
  readonly type: "evaluate";
  readonly suite: string;
  readonly subject: string;
  readonly inputs: readonly Json[];
  /** True if failures need their final signature, which requires experiments. */
  readonly shouldDiagnose: boolean;
  /** Omits the details of a pass, which can cost more to format and transfer than the evaluation. */
  readonly omitsPassDetails?: boolean;
}

export interface SerializedNonFailure {
  readonly verdict: Exclude<VerdictKind, "fail">;
  readonly reason?: string;
  readonly details?: Json;
}

export interface SerializedFailure {
  readonly verdict: "fail";
  readonly kind: string;
  /** The formatted form of `evidence`. */
  readonly signature: string;
  readonly evidence: Signature;
  readonly explanation: string;
  readonly expected: Json;
  readonly observed: Json;
  /** The stack frames of an error that the subject threw. */
  readonly stack?: string;
  readonly details?: Json;
}

export type SerializedResult = SerializedNonFailure | SerializedFailure;

export interface ShrinkTask {
  readonly type: "shrink";
  readonly suite: string;
  readonly counterexample: Counterexample;
  readonly timeoutStats: TimeoutStats;
  readonly endsAt: number;
  readonly knownBugs: readonly KnownBug[];
  /** The `key` of each minimal case of an existing finding. A shrink stops when it reaches one. */
  readonly duplicateKeys: readonly string[];
}

export interface ShrunkFailure {
  readonly status: "shrunk";
  readonly input: Json;
  /** A key that is equal for two failures if their cases and their causes are equal. */
  readonly key: string;
  /** The failure, classified with the suite's most accurate diagnosis. */
  readonly result: SerializedFailure;
  readonly condition?: Condition;
  /** The id of a finding of which this failure is another form. */
  readonly duplicateId?: string;
  /** True if a new instance of the subject has reproduced the failure. */
  readonly isConfirmed: boolean;
}

export type ShrinkResult = (ShrunkFailure | { readonly status: "known" } | { readonly status: "not reproduced" }) & {
  readonly alsoFound: readonly Counterexample[];
};

export interface SubjectScope {
  readonly suite: string;
  readonly subject: string;
}

/** Decides which of `failures` the known bugs explain. */
export interface FilterTask extends SubjectScope {
  readonly type: "filter";
  readonly failures: readonly ClassifiedFailure[];
  readonly knownBugs: readonly KnownBug[];
}

/** The members of a fixture that a replay needs. */
export interface RecordedFailure {
  readonly id: string;
  readonly input: Json;
  readonly kind: string;
  readonly signature: string;
  readonly observed: Json;
  readonly evidence?: Signature;
  readonly condition?: Condition;
  readonly isConditionEdited: boolean;
  readonly signaturePattern?: string;
}

export interface ReplayTask extends SubjectScope {
  readonly type: "replay";
  readonly fixtures: readonly RecordedFailure[];
  /** True if a fixture that fails as recorded needs its `KnownBug`, which may require experiments. */
  readonly needsKnownBugs: boolean;
}

export interface ReplayedFixture {
  readonly result: SerializedResult;
  readonly isAsRecorded: boolean;
  readonly bug?: KnownBug;
}

export interface RecordBaselineTask extends SubjectScope {
  readonly type: "record-baseline";
  /** The baseline from a worker with an interrupted call. The cases that have no result in it are not executed. */
  readonly firstAttempt?: Baseline;
}

export interface BaselineRecord {
  readonly baseline: Baseline;
  /** True if a call of any subject of the suite has been interrupted in this worker. */
  readonly wasInterrupted: boolean;
}

export interface CheckBaselinesTask extends SubjectScope {
  readonly type: "check-baselines";
  readonly baselines: readonly Baseline[];
}

export interface BaselineCheck {
  /** The smallest cases whose failure no baseline records. */
  readonly violations: readonly Counterexample[];
  /** False if the generator no longer reproduces the sample of any baseline. */
  readonly hasCurrentSample: boolean;
  /** True if a call of any subject of the suite has been interrupted in this worker. */
  readonly wasInterrupted: boolean;
}

/** Loads a suite's subjects, so that a startup error is reported before any case runs. */
export interface LoadTask {
  readonly type: "load";
  readonly suite: string;
  readonly subjects: readonly string[];
}

/** Executes `inputs` on a copy of the subject that records its coverage. */
export interface CoverageTask extends SubjectScope {
  readonly type: "coverage";
  readonly inputs: readonly Json[];
  readonly timeLimitMs: number;
}

export interface TaskResults {
  /** Undefined for a subject without source. */
  coverage: Coverage | undefined;
  batch: BatchResult;
  /** Null for a case that the subject does not support. */
  evaluate: (SerializedResult | null)[];
  shrink: ShrinkResult;
  /** The id of a finding that explains each failure. */
  filter: (string | undefined)[];
  /** Null for a case that the subject does not support. */
  replay: (ReplayedFixture | null)[];
  "record-baseline": BaselineRecord;
  "check-baselines": BaselineCheck;
  /** The dependency versions of each subject. */
  load: Readonly<Record<string, string>>[];
}

/** A task that involves one subject. */
export type SubjectTask =
  EvaluationTask | ShrinkTask | FilterTask | ReplayTask | RecordBaselineTask | CheckBaselinesTask;

export type Task = BatchTask | CoverageTask | LoadTask | SubjectTask;

/** A worker, which executes tasks sequentially. */
export interface Worker {
  runTask<TaskType extends Task>(task: TaskType): Promise<TaskResults[TaskType["type"]]>;
  close(): Promise<void>;
}
