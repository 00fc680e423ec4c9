import type { CaseGenerator } from "./generator.ts";
import type { Json, Path } from "./json.ts";
import type { Subject, SubjectEntry, SubjectTraits } from "./subject.ts";
import type { CallResult, Difference, Execution, Failure, Verdict } from "./verdict.ts";

/** The location and the reason for which a value is not a valid case of a suite. */
export interface ValidationError {
  readonly path: Path;
  readonly reason: string;
  /** The number of violated rules, if it is known. */
  readonly issueCount?: number;
}

/**
 * Computes expected results and evaluates executions against them. Pure: no clock, no randomness, no I/O. It never
 * mutates a case.
 */
export interface Oracle<Case, Expected> {
  /** Called once per case, regardless of the number of subjects. `reference` is set if the suite has a reference. */
  computeExpected(input: Case, reference?: Execution): Expected;
  evaluateExecution(input: Case, callResult: CallResult, expected: Expected): Verdict;
  /** Returns `expected` in the form that `quarrel oracle` prints and a fixture stores. */
  serializeExpected(expected: Expected): Json;
  /**
   * Returns all differences between `expected` and `observed`. If defined, the engine uses it to detect a
   * nondeterministic reference.
   */
  findDifferences?(expected: unknown, observed: unknown): readonly Difference[];
}

/**
 * Yields candidates that may be simpler, most aggressive first. The shrinker tests each, and restarts the pass after
 * accepting one.
 */
export type Pass<Value> = (value: Value) => Iterable<Value>;

export interface Shrinking<Case, Encoded = Case> {
  /**
   * Custom passes, which run before the generic passes. A pass receives only admissible values, but may yield any
   * value.
   */
  readonly passes?: readonly Pass<Encoded>[];
  /** Passes for a case that `codec` cannot encode and that is shrunk directly. */
  readonly casePasses?: readonly Pass<Case>[];
  /** Returns a filter for candidates derived from `start`, for constraints beyond admissibility. */
  createCandidateFilter?(start: Encoded): (candidate: Json) => boolean;
  /** Returns the rank of `value`, which is compared before the generic order. A lower rank is simpler. */
  rank?(value: Encoded): number;
  /**
   * Converts between a case and its reduced representation. The shrinker shrinks the encoded value and decodes each
   * candidate.
   */
  readonly codec?: {
    /**
     * Encodes `input`, or returns undefined if it cannot be rebuilt. Such a case is shrunk only if `canGenerate`
     * accepts it.
     */
    encode(input: Case, origin?: Json): Encoded | undefined;
    /** Returns the case for `encoded`, or undefined to reject it. `encoded` may be any JSON value. */
    decode(encoded: Json): Case | undefined;
  };
}

/**
 * Yields cases to execute on the same subject, receives each verdict (undefined if the case is unsupported), and
 * returns a cause.
 */
export type Experiment<Case, Result = string> = Generator<Case, Result, Verdict | undefined>;

/** The data from which a suite exports a finding in its contract's format. */
export interface ExportRequest<Case, Expected> {
  readonly id: string;
  readonly subject: string;
  readonly input: Case;
  readonly expected: Expected;
  readonly failure: string;
  readonly explanation: string;
}

export interface ExportedFile {
  /** A base name derived from the id. */
  readonly name: string;
  readonly text: string;
}

/** A scatter plot of outputs, on logarithmic axes. */
export interface Plot<Case, Expected> {
  readonly x: string;
  readonly y: string;
  getPoint(input: Case, output: unknown, expected: Expected): readonly [x: number, y: number] | undefined;
}

/** Defines which JSON values are cases of a suite. */
export interface CaseDomain {
  /** Returns an error if `value` is not an admissible case. All other members receive only admissible cases. */
  validateCase?(value: Json): ValidationError | undefined;
  /**
   * Returns true if the generator can produce `value`. Define it if the generator's domain is narrower than that of
   * `validateCase`; every mutated or shrunk case must then satisfy it.
   */
  canGenerate?(value: Json): boolean;
  /** Repairs a mutated case, such as a matrix that must stay symmetric. `mutated` may be any JSON value. */
  repairCase?(mutated: Json): Json;
  /**
   * Set if any JSON value is a case but only objects are intended. A file with an array of objects then contains one
   * case per item.
   */
  readonly expectsObjects?: boolean;
}

/** Detects a subject that implements only a subset of a suite's cases. */
export interface SupportProbe<Case> {
  /** The probe cases. Each is executed once on each subject, and its failures are never reported. */
  readonly cases: readonly Case[];
  /** Returns true if a subject that fails one of `cases` still supports `input`. */
  supportsCase(input: Case): boolean;
}

/** The implementations under test, and how they are called. */
export interface SubjectBinding<Case> {
  readonly subjects: readonly SubjectEntry<Case>[];
  /** An implementation whose execution is passed to the oracle. It is isolated like a subject, and has no findings. */
  readonly reference?: SubjectEntry<Case>;
  readonly supportProbe?: SupportProbe<Case>;
  /** Returns the request sent to the subject, if it differs from the case. */
  toRequest?(input: Case): unknown;
  /** Converts the export of a user's module to a function of the request, for suites that accept other exports. */
  adaptExport?(exported: unknown): (request: never) => unknown;
  /** Returns the entry for a subject spec that only this suite supports, or undefined for any other spec. */
  resolveSpec?(spec: string, directory: string): SubjectEntry<NoInfer<Case>> | undefined;
  /** Returns the traits that the suite infers for any loaded subject, such as the cases that it supports. */
  getSubjectTraits?(subject: Subject<Case>): SubjectTraits<Case>;
}

/** The hooks that attribute failures to bugs. */
export interface FaultLocalizer<Case> {
  /** Returns the contract operation that `input` exercises. Bugs in different operations are different findings. */
  getOperation?(input: Case): string;
  /** Refines the cause of `failure` by experiment. It runs during the search and at each shrink step. */
  diagnoseFailure?(input: Case, failure: Failure): Experiment<Case>;
  /**
   * A slower, more accurate `diagnoseFailure`, run once on a shrunk case. If it returns a different cause, the failure
   * is recorded under that cause.
   */
  reviewFailure?(input: Case, failure: Failure): Experiment<Case>;
  /**
   * True if a verdict's `cause` identifies its bug. If neither this nor `diagnoseFailure` is set, triage infers a
   * condition for each finding by experiment.
   */
  readonly hasDistinctCauses?: boolean;
}

/** The hooks that give the search feedback about a case, in addition to its verdict. */
export interface SearchFeedback<Case, Expected> {
  /** Set if the generator knows only the shape of the cases, so that feedback should start early. */
  readonly hasGenericGenerator?: boolean;
  /** Reports the features of an evaluated case, from a bounded set. A case with a new feature enters the corpus. */
  extractFeatures?(input: Case, callResult: CallResult, expected: Expected, onFeature: (feature: string) => void): void;
  /**
   * Returns the region of `input`: one of at most a few hundred classes of cases with similar cost and risk. Timeouts
   * and throttling are per region. It must be fast.
   */
  getRegion?(input: Case): string;
}

export type LabelValue = string | number | boolean;

/** Named functions that classify a case. Reports count the cases by returned value, and skip a result of undefined. */
export type Labels<Case> = Readonly<Record<string, (input: Case) => LabelValue | undefined>>;

/** The hooks that format cases and findings for reports. None of them affects a verdict. */
export interface Presentation<Case, Expected> {
  /** Notes for the summary of every run, such as a schema keyword that the generator ignores. */
  readonly notes?: readonly string[];
  readonly labels?: Labels<Case>;
  /** Formats a case for the terminal, if JSON is hard to read. `finding` has the snapshots of its outputs. */
  formatCase?(input: Case, finding?: { subject: string; expected?: Json; observed?: Json }): string;
  /** Returns the value that the library's `fuzz` reports as the case of a finding, if the cases are encoded. */
  decodeCase?(input: Case): unknown;
  /** Returns a sentence to append to the explanation of a finding whose diagnosis returned `cause`. */
  explainCause?(cause: string): string | undefined;
  /** Returns the subset of `output` to display next to the expected result. `output` may be malformed. */
  summarizeOutput?(output: Json): Json;
  /** Returns true if two subjects' outputs conflict under the contract's rule. */
  hasConflict?(input: Case, first: unknown, second: unknown): boolean;
  readonly plot?: Plot<Case, Expected>;
  /** Returns the finding in the contract's vector format, if there is one. */
  exportFinding?(finding: ExportRequest<Case, Expected>): ExportedFile | readonly ExportedFile[] | undefined;
}

/** The operations of an HTTP API. A run is inconclusive unless it exercises each of them. */
export interface OperationCatalog {
  readonly names: readonly string[];
  /** Returns the operation and the status of each response in a subject's output. */
  listResponses(output: unknown): readonly (readonly [operation: string, status: number])[];
  /** Returns the reason that no request of an operation can be generated, if there is one. */
  getProblem(name: string): string | undefined;
}

/** Combines a generator, an oracle and shrinking options. Cases are JSON values. */
export interface Suite<Case = unknown, Expected = unknown, Encoded = Case>
  extends CaseDomain,
    SubjectBinding<Case>,
    FaultLocalizer<Case>,
    SearchFeedback<Case, Expected>,
    Presentation<Case, Expected> {
  readonly name: string;
  readonly summary: string;
  readonly generator: CaseGenerator<Case>;
  readonly oracle: Oracle<Case, Expected>;
  readonly operations?: OperationCatalog;
  readonly shrinking?: Shrinking<Case, Encoded>;
}

/** The settings that the command line or the config passes to a built-in suite. Paths are absolute. */
export interface SuiteSettings {
  /** `--schema FILE[#/pointer]` */
  readonly schema?: string;
  /** `--profile DIR` */
  readonly profile?: string;
  /**
   * The config's `settings`, by topic: `settings.events`, `settings.programs`. Each consumer validates its own topic.
   */
  readonly settings?: Readonly<Record<string, Json>>;
}

/** A suite with erased type parameters, as the engine uses it. Its types are checked at its definition. */
// biome-ignore lint/suspicious/noExplicitAny: TypeScript has no existential types
export type AnySuite = Suite<any, any, any>;
