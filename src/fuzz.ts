/** The programmatic equivalent of `quarrel fuzz`. */
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { type AnyDefinition, type LoadedConfig, loadConfig, resolveFixturesDirectory } from "./config/config.ts";
import { createTarget, loadTarget, type Selection, type SubjectFactory } from "./config/targets.ts";
import { validateFuzzOptions, validateSuite } from "./config/validation.ts";
import { createWorkerFactory } from "./config/worker-factory.ts";
import { parseDurationMs } from "./core/duration.ts";
import { UsageError } from "./core/errors.ts";
import type { Json } from "./core/json.ts";
import { getInconclusiveMessage, type RunRecord } from "./engine/record.ts";
import { runFuzz } from "./engine/run.ts";
import type { Target } from "./engine/target.ts";
import { InProcessWorker, TaskQueue } from "./engine/workers/in-process-worker.ts";
import type { Worker } from "./engine/workers/tasks.ts";
import { createNamedEntry } from "./executors/spec.ts";
import type { Finding } from "./fixtures/finding.ts";
import type { SubjectSpec } from "./suites/define.ts";

const RUNS_DEFAULT = 10_000;

/** Selects the subjects of a suite. */
export interface SubjectOptions {
  /** Specs in `--subject` syntax, or subjects by name. They replace the suite's subjects. */
  readonly subjects?: readonly string[] | Readonly<Record<string, SubjectSpec | object>>;
  /** The config file, for a suite that is specified by name. */
  readonly config?: string;
  readonly timeoutMs?: number;
}

export interface FuzzOptions extends SubjectOptions {
  readonly seed?: number;
  /** The number of cases. Defaults to 10,000 unless `time` is set. */
  readonly runs?: number;
  /** A duration in `--time` syntax, such as "90s". */
  readonly time?: string;
  /**
   * The number of child processes, if the suite and all subjects are specified by name. Functions run in this process.
   */
  readonly workers?: number;
  readonly fixtures?: string;
  readonly corpus?: string;
  /** Adds `coverage` to the record, for the subjects that are modules or are defined in the config. */
  readonly coverage?: boolean;
  /** The directory for the suite's cases in the OpenPBTStats format. */
  readonly observations?: string;
  readonly signal?: AbortSignal;
  onFinding?(finding: Finding): void;
}

export interface PreparedTarget {
  readonly target: Target;
  readonly config: LoadedConfig;
  /** Undefined if the target contains a function, which cannot be sent to another process. */
  readonly selection?: Selection;
}

export async function prepareTarget(suite: string | AnyDefinition, options: SubjectOptions): Promise<PreparedTarget> {
  const { subjects = [], timeoutMs } = options;
  const errorMessage = typeof suite === "string" ? undefined : validateSuite(suite, "suite");
  if (errorMessage) throw new UsageError(errorMessage);
  const config = await loadConfig(options.config === undefined ? undefined : resolve(options.config));
  const specs = Array.isArray(subjects) ? subjects : Object.keys(subjects);
  const selection: Selection = { config: config.file, subjects: specs, timeoutMs };
  const subjectsByName = Array.isArray(subjects) ? undefined : (subjects as Record<string, unknown>);
  const createSubjects: SubjectFactory | undefined =
    subjectsByName && ((context) => specs.map((name) => createNamedEntry(name, subjectsByName[name], context)));
  const target = await (typeof suite === "string"
    ? loadTarget(suite, selection, config, createSubjects)
    : createTarget(suite, selection, config, createSubjects));
  return { target, config, selection: typeof suite === "string" && !subjectsByName ? selection : undefined };
}

/**
 * Returns a factory of in-process workers. They intercept infinite loops and `process.exit`, but not a crash of the
 * process.
 */
export function createInProcessWorkerFactory(target: Target): () => Worker {
  const queue = new TaskQueue();
  return () => new InProcessWorker(() => target, undefined, queue);
}

/**
 * Replays the suite's fixtures, searches, and saves each new finding as a fixture. Rejects if the run is inconclusive.
 */
export async function fuzz(suite: string | AnyDefinition, options: FuzzOptions = {}): Promise<RunRecord> {
  const errorMessage = validateFuzzOptions(options, "options");
  if (errorMessage) throw new UsageError(errorMessage);
  const {
    time,
    runs = time === undefined ? RUNS_DEFAULT : undefined,
    seed = randomInt(2 ** 31),
    signal,
    onFinding,
  } = options;
  if (time !== undefined && runs !== undefined) throw new UsageError('Specify "runs" or "time", not both.');
  const { target, config, selection } = await prepareTarget(suite, options);
  const { decodeCase = (input) => input } = target.suite;
  const decodeFinding = (finding: Finding): Finding => ({ ...finding, case: decodeCase(finding.case) as Json });
  const record = await runFuzz([target], {
    seed,
    runs,
    timeMs: time === undefined ? undefined : parseDurationMs(String(time)),
    workers: selection ? (options.workers ?? availableParallelism()) : 1,
    createWorker: selection ? createWorkerFactory(selection, config) : createInProcessWorkerFactory(target),
    isInProcess: !selection,
    fixtures: resolveFixturesDirectory(options.fixtures, config),
    corpus: options.corpus,
    measuresCoverage: options.coverage,
    observations: options.observations,
    signal,
    onFinding: onFinding && ((finding) => onFinding(decodeFinding(finding))),
  });
  const inconclusiveMessage =
    record.findings.every(({ accepted }) => accepted) && !record.interrupted && getInconclusiveMessage(record);
  if (inconclusiveMessage) throw new UsageError(inconclusiveMessage);
  return { ...record, findings: record.findings.map(decodeFinding) };
}
