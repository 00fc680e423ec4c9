/** Executes one run: replays the fixtures, searches, triages each failure into a fixture, and creates the record. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Coverage, mergeCoverage } from "../core/coverage.ts";
import { type Finding, VERSION } from "../fixtures/finding.ts";
import { FindingStore } from "../fixtures/finding-store.ts";
import { Campaign } from "./campaign.ts";
import { CaseSample } from "./case-sample.ts";
import { type Checkpoint, CheckpointFile } from "./checkpoint.ts";
import { CORPUS_CASES_MAX } from "./corpus/corpus.ts";
import { CorpusDirectory } from "./corpus/corpus-directory.ts";
import { measureCoverage } from "./coverage.ts";
import { runFixturePhase } from "./fixture-phase.ts";
import { ObservationsFile } from "./observations-file.ts";
import { listOperationProblems } from "./operation-coverage.ts";
import { computeTotals, createSuiteRecord, RUN_FORMAT, type RunRecord } from "./record.ts";
import { type BatchWorkers, runSearch, runSeedCorpora, type SearchOptions } from "./scheduler.ts";
import type { Shard } from "./shard.ts";
import { type Target, usesConditions } from "./target.ts";
import { TriageQueue } from "./triage/queue.ts";
import { FINDINGS_PER_SUBJECT_MAX } from "./triage/subject-triage.ts";
import { BatchCoalescer } from "./workers/batch-coalescer.ts";
import { WorkerPool } from "./workers/pool.ts";
import type { Counterexample, Worker } from "./workers/tasks.ts";

const CHECKPOINT_INTERVAL_MS = 2000;
const PROGRESS_INTERVAL_MS = 100;
/** After an interrupt, shrinking and then confirmation may each continue for this long. */
const INTERRUPT_GRACE_MS = 1500;

export interface Progress extends Pick<RunRecord, "cases" | "verdicts"> {
  readonly phase: "loading" | "replaying" | "searching" | "shrinking";
  readonly seconds: number;
  readonly findings: number;
  readonly pendingFailureCount: number;
}

export interface RunOptions {
  readonly seed: number;
  /** The case count per suite. If absent, the run is timed. */
  readonly runs?: number;
  readonly timeMs?: number;
  readonly workers: number;
  readonly shard?: Shard;
  readonly fixtures: string;
  readonly corpus?: string;
  /** The output directory for checkpoints. If absent, the run cannot be resumed. */
  readonly out?: string;
  readonly resume?: boolean;
  /** Adds coverage to the record, at the cost of loading a copy of each subject. */
  readonly measuresCoverage?: boolean;
  /** The directory for each suite's cases in the OpenPBTStats format. */
  readonly observations?: string;
  readonly signal?: AbortSignal;
  /** Starts a worker that can load the targets. */
  createWorker(): Worker;
  /** True if the workers run in this process, one task at a time. */
  readonly isInProcess?: boolean;
  /** Executes the batches instead of the local workers. */
  readonly remotePool?: BatchWorkers;
  onFinding?(finding: Finding): void;
  onProgress?(progress: Progress): void;
  /** Saves the record. If it throws, for example on a full disk, the run can still be resumed. */
  onRecord?(record: RunRecord): void;
}

export function runFuzz(targets: readonly Target[], options: RunOptions): Promise<RunRecord> {
  return new Run(targets, options).executeRun();
}

class Run {
  private readonly startedAt = new Date();
  private readonly options: RunOptions;
  private readonly checkpointFile: CheckpointFile | undefined;
  private readonly resumed: Checkpoint | undefined;
  private readonly corpora: readonly (CorpusDirectory | undefined)[];
  private readonly campaigns: readonly Campaign[];
  private readonly findingStore: FindingStore;
  private readonly triageQueue: TriageQueue;
  /** Aborted by an interrupt or by a fatal error. */
  private readonly abortController = new AbortController();
  private failure: { readonly error: unknown } | undefined;
  private phase: Progress["phase"] = "loading";
  private readonly notes: string[] = [];
  private readonly samples: ReadonlyMap<string, CaseSample>;
  private readonly observationsFiles: readonly ObservationsFile[];
  private readonly coverages: Coverage[] = [];
  private wasCorpusRun = false;
  private searchStartMs: number | undefined;
  private searchEndMs: number | undefined;

  constructor(targets: readonly Target[], providedOptions: RunOptions) {
    this.checkpointFile =
      providedOptions.out === undefined
        ? undefined
        : new CheckpointFile(providedOptions.out, targets, providedOptions.shard);
    this.resumed = providedOptions.resume ? this.checkpointFile?.claimLatestCheckpoint() : undefined;
    const { seed, runs, timeMs } = this.resumed ?? providedOptions;
    this.options = { ...providedOptions, seed, runs, timeMs };
    this.corpora = targets.map((target) =>
      providedOptions.corpus === undefined ? undefined : new CorpusDirectory(providedOptions.corpus, target),
    );
    this.campaigns = targets.map((target, index) => {
      return new Campaign(target, {
        seed,
        runs,
        shard: providedOptions.shard,
        seeds: this.corpora[index]?.readCases(),
        resumed: this.resumed?.suites[index],
      });
    });
    const { measuresCoverage, observations, shard } = providedOptions;
    const sampledTargets = measuresCoverage || observations !== undefined ? targets : [];
    this.samples = new Map(
      sampledTargets.map((target) => [target.suite.name, new CaseSample(target, observations !== undefined)]),
    );
    this.observationsFiles =
      observations === undefined ? [] : targets.map((target) => new ObservationsFile(observations, target, shard));
    this.findingStore = new FindingStore({
      seed,
      directory: providedOptions.fixtures,
      onFinding: providedOptions.onFinding,
    });
    this.triageQueue = new TriageQueue({
      createWorker: providedOptions.createWorker,
      getTimeoutStats: (suite, subject) => this.getCampaign(suite).getTimeoutStats(subject),
      onFalseTimeout: (suite, subject) => this.getCampaign(suite).recordFalseTimeout(subject),
      onConfirmedFailure: (...args) => this.findingStore.addConfirmedFailure(...args).id,
      onError: (error) => this.abortWithError(error),
    });
    if (providedOptions.signal?.aborted) this.abortController.abort();
  }

  async executeRun(): Promise<RunRecord> {
    const pool = new WorkerPool(this.options.createWorker, this.options.workers);
    const stopped = new Promise<void>((resolve) =>
      this.abortController.signal.addEventListener("abort", () => resolve()),
    );
    const onInterrupt = (): void => this.abortController.abort();
    this.options.signal?.addEventListener("abort", onInterrupt);
    const timers = [
      setInterval(() => this.options.onProgress?.(this.getProgress()), PROGRESS_INTERVAL_MS),
      setInterval(
        () =>
          this.phase !== "loading" && this.phase !== "replaying" && this.runActionOrAbort(() => this.saveCheckpoint()),
        CHECKPOINT_INTERVAL_MS,
      ),
    ];
    try {
      await Promise.race([
        this.replayAndSearch(pool).catch((error) => this.abortController.signal.aborted || this.abortWithError(error)),
        stopped,
      ]);
      this.searchEndMs ??= performance.now();
      this.phase = "shrinking";
      await pool.close();
      await Promise.race([this.triageQueue.drainQueue(this.options.workers), stopped]);
      if (this.failure) throw this.failure.error;
      if (this.abortController.signal.aborted) await this.finishInterruptedRun();
      else this.saveCorpora();
      const record = this.createRecord();
      this.options.onRecord?.(record);
      for (const [index, sample] of [...this.samples.values()].entries())
        this.observationsFiles[index]?.writeObservations(sample, record);
      if (!record.interrupted) this.checkpointFile?.removeFiles();
      return record;
    } finally {
      this.options.signal?.removeEventListener("abort", onInterrupt);
      for (const timer of timers) clearInterval(timer);
      await Promise.all([pool.close(), this.triageQueue.close()]);
    }
  }

  private async replayAndSearch(pool: WorkerPool): Promise<void> {
    await Promise.all(this.campaigns.map(({ target }) => this.loadSubjects(target, pool)));
    this.phase = "replaying";
    const { findingStore, triageQueue, resumed } = this;
    const context = {
      directory: this.options.fixtures,
      pool,
      findingStore,
      triageQueue,
      discoverySeconds: resumed?.discoverySeconds,
    };
    for (const { target } of this.campaigns) this.notes.push(...(await runFixturePhase(target, context)));
    if (this.abortController.signal.aborted) return;
    for (const { suite, counterexample, seconds } of resumed?.pendingFailures ?? []) {
      this.enqueueFailure(this.getCampaign(suite), counterexample, seconds);
    }
    this.phase = "searching";
    this.searchStartMs = performance.now();
    this.saveCheckpoint();
    const { timeMs, remotePool: batchWorkers = pool } = this.options;
    const workers = this.connectTriage(batchWorkers);
    // Batches are coalesced only for suites with conditions. Other suites triage one failure per signature and batch.
    // An HTTP API is excluded, because its state must change little between a failure and its triage.
    const coalescesBatches =
      this.options.isInProcess &&
      timeMs === undefined &&
      this.campaigns.every(({ target }) => usesConditions(target.suite) && !target.suite.operations);
    const options: SearchOptions = {
      campaigns: this.campaigns,
      workers: coalescesBatches ? new BatchCoalescer(workers) : workers,
      endsAt: timeMs === undefined ? undefined : Date.now() + timeMs - this.getSearchSeconds() * 1000,
      signal: this.abortController.signal,
      getElapsedSeconds: () => this.getSearchSeconds(),
      onCounterexample: (campaign, counterexample) => this.enqueueFailure(campaign, counterexample),
    };
    if (this.options.corpus !== undefined) this.wasCorpusRun = await runSeedCorpora(options);
    await runSearch(options);
    this.searchEndMs = performance.now();
    for (const [suite, sample] of this.options.measuresCoverage ? this.samples : [])
      if (!this.abortController.signal.aborted)
        this.coverages.push(...(await measureCoverage(this.getCampaign(suite), sample, pool)));
  }

  private async loadSubjects({ suite, subjects }: Target, pool: WorkerPool): Promise<void> {
    const names = subjects.map(({ name }) => name);
    const [versions] = await pool.broadcastTask({ type: "load", suite: suite.name, subjects: names });
    for (const [index, name] of names.entries())
      this.findingStore.versions.set(`${suite.name} ${name}`, versions[index]);
  }

  /** Returns `workers` with the known bugs added to each batch, and with batches delayed while triage is far behind. */
  private connectTriage(workers: BatchWorkers): BatchWorkers {
    return {
      get capacity() {
        return workers.capacity;
      },
      get batchMsMin() {
        return workers.batchMsMin;
      },
      runTask: async (task) => {
        await this.triageQueue.waitForCapacity(task.endsAt);
        const { target } = this.getCampaign(task.suite);
        const knownBugs = target.subjects.map(({ name }) => [
          ...this.triageQueue.getSubjectTriage(target, name).knownBugs,
        ]);
        const sample = this.samples.get(task.suite);
        const result = await workers.runTask({ ...task, knownBugs, observe: sample?.getObserveMode(task) });
        sample?.addResult(task, result);
        for (const covered of result.covered ?? []) this.findingStore.addCoveredFailures(covered);
        return result;
      },
    };
  }

  private enqueueFailure(campaign: Campaign, counterexample: Counterexample, seconds = this.getSearchSeconds()): void {
    const { subject } = counterexample;
    const isNewSignature = this.triageQueue
      .getSubjectTriage(campaign.target, subject)
      .enqueueFailure(counterexample, seconds);
    if (isNewSignature) campaign.recordDiscovery(subject, seconds);
    this.triageQueue.dispatchWork();
  }

  private saveCorpora(): void {
    for (const [index, { corpus }] of this.campaigns.entries()) {
      this.corpora[index]?.saveCases(corpus.cases);
      // If the saved corpus did not run to completion, its cases are retained, because they are not known to be
      // redundant.
      this.corpora[index]?.pruneCases(corpus.cases, this.wasCorpusRun ? 0 : CORPUS_CASES_MAX);
    }
  }

  /** Saves the findings of an interrupted run, shrunk as far as `INTERRUPT_GRACE_MS` allows. */
  private async finishInterruptedRun(): Promise<void> {
    this.triageQueue.setShrinkDeadline(Date.now() + INTERRUPT_GRACE_MS);
    for (const campaign of this.campaigns)
      for (const counterexample of campaign.getUnmergedCounterexamples()) this.enqueueFailure(campaign, counterexample);
    await Promise.race([
      this.triageQueue.drainQueue(this.options.workers),
      sleep(2 * INTERRUPT_GRACE_MS, undefined, { ref: false }),
    ]);
    await this.triageQueue.close();
    if (this.searchStartMs !== undefined) this.saveCheckpoint();
    this.triageQueue.saveRemainingFailures();
  }

  private saveCheckpoint(): void {
    const { seed, runs, timeMs } = this.options;
    for (const [index, { corpus }] of this.campaigns.entries()) this.corpora[index]?.saveCases(corpus.cases);
    const suites = this.campaigns.map(({ mergedCount, stats, unguidedBatchCount }) => ({
      mergedCount,
      stats,
      unguidedBatchCount,
    }));
    const discoverySeconds = Object.fromEntries(
      this.findingStore.findings.flatMap(({ id, seconds }) => (seconds === undefined ? [] : [[id, seconds]])),
    );
    this.checkpointFile?.saveCheckpoint({
      seed,
      runs,
      timeMs,
      searchSeconds: this.getSearchSeconds(),
      suites,
      pendingFailures: this.triageQueue.pendingFailures,
      discoverySeconds,
    });
  }

  private runActionOrAbort(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.abortWithError(error);
    }
  }

  private abortWithError(error: unknown): void {
    this.failure ??= { error };
    this.abortController.abort();
  }

  private getCampaign(suite: string): Campaign {
    return this.campaigns.find(({ target }) => target.suite.name === suite) as Campaign;
  }

  private getSearchSeconds(): number {
    const nowMs = this.searchEndMs ?? performance.now();
    return (this.resumed?.searchSeconds ?? 0) + (nowMs - (this.searchStartMs ?? nowMs)) / 1000;
  }

  private getProgress(): Progress {
    const totals = computeTotals(this.campaigns.map(({ stats }) => stats));
    const counts = {
      findings: this.findingStore.findings.length,
      pendingFailureCount: this.triageQueue.pendingCount,
    };
    return { phase: this.phase, seconds: this.getSearchSeconds(), ...totals, ...counts };
  }

  private createRecord(): RunRecord {
    const { fixed, passing, notRun } = this.findingStore;
    const findings = this.findingStore.findings.toSorted((left, right) => (left.id < right.id ? -1 : 1));
    const suites = this.campaigns.map(({ target, stats, corpus }) =>
      createSuiteRecord(target, stats, { cases: corpus.cases.length, features: corpus.featureCount }, findings),
    );
    const notes = [
      ...this.notes,
      ...this.triageQueue.subjectsAtLimit.map(
        (subject) => `${subject}: stopped at ${FINDINGS_PER_SUBJECT_MAX} new findings. There are more.`,
      ),
    ];
    notes.push(...this.campaigns.flatMap(({ target, notes }) => [...(target.suite.notes ?? []), ...notes]));
    notes.push(...this.campaigns.flatMap(({ target, stats }) => listOperationProblems(target.suite, stats)));
    notes.push(...this.corpora.flatMap((corpus) => corpus?.notes ?? []));
    if (this.options.resume)
      notes.push(this.resumed ? "Resumed an unfinished run." : "There was no unfinished run to resume.");
    return {
      format: RUN_FORMAT,
      version: VERSION,
      seed: this.options.seed,
      runs: this.options.runs,
      startedAt: this.startedAt.toISOString(),
      ...computeTotals(suites),
      seconds: (this.resumed?.searchSeconds ?? 0) + (Date.now() - this.startedAt.getTime()) / 1000,
      searchSeconds: this.getSearchSeconds(),
      findings,
      fixed,
      passing,
      notRun,
      suites,
      coverage: this.abortController.signal.aborted ? undefined : mergeCoverage(this.coverages),
      notes,
      interrupted: this.abortController.signal.aborted,
      shard: this.options.shard,
    };
  }
}
