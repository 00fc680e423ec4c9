import type { CoverageCopy } from "./coverage.ts";
import type { Tracer } from "./tracer.ts";
import type { Execution, Failure } from "./verdict.ts";

/** The properties of a subject that are independent of its transport. */
export interface SubjectTraits<Case> {
  /** Returns false for a case that the subject does not support, such as a Cholesky solve of an indefinite matrix. */
  supportsCase?(input: Case): boolean;
  /**
   * Returns the fraction, from 0 to 1, of cases like `input` that a search executes, so that a slow subject does not
   * dominate the run.
   */
  getSamplingRate?(input: Case): number;
  /** Returns the timeout for `input`, if the subject has a better value than the default. */
  getTimeoutMs?(input: Case): number;
  /** The versions of the subject's packages or programs, which fixtures record. */
  readonly versions?: Readonly<Record<string, string>>;
  /**
   * The reason that a run of the subject is inconclusive, as a clause that follows its name. It may be set while cases
   * are executed.
   */
  readonly inconclusiveReason?: string;
}

/** The name of a reference that a suite defines. */
export const REFERENCE_NAME = "the reference";

/** An in-process subject. The engine passes it a copy of each case, enforces timeouts and isolates its failures. */
export interface FunctionSubject<Case> extends SubjectTraits<Case> {
  /** Returns the output or a promise of it, or throws to reject the request. */
  run(request: never): unknown;
  /** Loads a second, instrumented copy for coverage feedback, if the subject's source is available. */
  loadTracer?(): Promise<Tracer>;
  readonly coverageSource?: CoverageSource;
  /** Set for a subject that is loaded from a module. */
  readonly sources?: SubjectSources;
  /**
   * Workarounds that are tried in order on a failing case, before the suite's experiments. The first one that makes the
   * case pass determines the failure's cause.
   */
  readonly workarounds?: readonly Workaround[];
}

/** The module or config from which a copy of a subject can be loaded to measure its coverage. */
export interface CoverageSource {
  readonly entryFile: string;
  loadCopy(): Promise<CoverageCopy>;
}

/** The scripts of a subject, including those of installed packages. */
export interface SubjectSources {
  /** Returns the source of each file that the subject has loaded, by real path. */
  listFiles(): ReadonlyMap<string, string>;
  /** Loads a new, uninstrumented copy of the subject, in which `overrides` replaces the source of files. */
  loadVariant(overrides: ReadonlyMap<string, string>): Promise<(request: never) => unknown>;
}

/**
 * A variant of a subject with one defect worked around. It only distinguishes bugs: its outputs produce no reported
 * verdicts.
 */
export interface Workaround {
  getCause(failure: Failure): string;
  run(request: never): unknown;
}

/** The timeout of each request of one `executeBatch` call, by index. It adapts to the reported durations. */
export interface TimeoutPolicy {
  /** Returns the time on the monotonic clock that measures durations. */
  readClockMs(): number;
  getTimeoutMs(index: number): number;
  /**
   * Records that request `index` took `elapsedMs`. An external subject also passes `execution`, so that it can be
   * evaluated while the subject runs the next request.
   */
  onCompleted(index: number, elapsedMs: number, execution?: Execution): void;
  onTimeout(index: number): void;
  /** Returns true once no further request should be started. */
  shouldStop(): boolean;
}

/** Executes requests, enforces their timeouts, and attributes each execution failure to its request. */
export interface Executor extends AsyncDisposable {
  /**
   * Returns one execution per request, in order; undefined for requests not started before `timeoutPolicy` stopped the
   * batch.
   */
  executeBatch(requests: readonly unknown[], timeoutPolicy: TimeoutPolicy): Promise<(Execution | undefined)[]>;
}

/** A subject in another process or on a server. Disposal terminates its processes and removes its files. */
export interface ExternalSubject<Case> extends SubjectTraits<Case>, Executor {}

export type Subject<Case> = FunctionSubject<Case> | ExternalSubject<Case>;

/** A named subject. Expensive loading is deferred to `load`, which throws `UsageError` if the subject cannot start. */
export interface SubjectEntry<Case> {
  /**
   * With a name of the form `family/route`, `--subject family` selects all routes, unless a subject has exactly that
   * name.
   */
  readonly name: string;
  readonly summary: string;
  /** False for a subject that runs only when it is selected explicitly. */
  readonly isDefault: boolean;
  /** Set for a subject that is the export of a module. */
  readonly module?: { readonly file: string; readonly exportName: string | undefined; readonly name: string };
  /** Set for an HTTP service. `name` is its URL without credentials. */
  readonly service?: { readonly name: string; readonly url: URL; readonly headers: Readonly<Record<string, string>> };
  /** Returns installation instructions if the subject is not installed. */
  getUnavailableReason?(): string | undefined;
  load(): Promise<Subject<Case>>;
}
