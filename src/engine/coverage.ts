/** Measures the code coverage of a search, by executing its retained cases again on a copy of each subject. */
import { type Coverage, mergeCoverage } from "../core/coverage.ts";
import { getErrorMessage } from "../core/errors.ts";
import type { CoverageSource } from "../core/subject.ts";
import { isExecutionFailure } from "../core/verdict.ts";
import type { SubjectExecutor } from "../executors/subject-executor.ts";
import { toDisplayPath } from "../fixtures/finding.ts";
import type { Attempt } from "../process/attempt.ts";
import { ENGINE_CODE_TIMEOUT_MS } from "../process/heartbeat.ts";
import type { Campaign } from "./campaign.ts";
import type { CaseSample } from "./case-sample.ts";
import { type Harness, TestCase } from "./harness.ts";
import { sumCounts } from "./stats.ts";
import type { CoverageTask, Worker } from "./workers/tasks.ts";

/** The time limit for one subject: a fraction of its time in the search, within these bounds. */
const TIME_LIMIT = { fraction: 0.25, minMs: 500, maxMs: 3000 };

export function getCoverageSource({ subject }: SubjectExecutor): CoverageSource | undefined {
  return "run" in subject ? subject.coverageSource : undefined;
}

async function measureCopy(
  harness: Harness,
  executor: SubjectExecutor,
  source: CoverageSource,
  { inputs, timeLimitMs }: CoverageTask,
  attempt: Attempt,
): Promise<Coverage> {
  const previousTimeoutMs = harness.heartbeat?.leaveCall(ENGINE_CODE_TIMEOUT_MS);
  const copy = await source.loadCopy();
  harness.heartbeat?.leaveCall(previousTimeoutMs);
  const executions = await executor.createVariant("coverage", copy.run).executeBatch(
    inputs.map((input) => new TestCase(harness.suite, input)),
    { attempt, timeout: "learnt", crashesMax: 1, stopMs: performance.now() + timeLimitMs },
  );
  const cases = executions.filter((execution) => execution && !isExecutionFailure(execution)).length;
  return { cases, isComplete: cases === inputs.length, files: copy.takeCoverage() };
}

/** A reference in the subject's own module is measured too, so that its code is not reported as unreached. */
export async function runCoverageTask(
  harness: Harness,
  executor: SubjectExecutor,
  task: CoverageTask,
  attempt: Attempt,
): Promise<Coverage | undefined> {
  const source = getCoverageSource(executor);
  if (!source) return undefined;
  const coverage = await measureCopy(harness, executor, source, task, attempt);
  const reference = harness.suite.reference && (await harness.getExecutor(harness.suite.reference));
  const referenceSource = reference && getCoverageSource(reference);
  if (!reference || referenceSource?.entryFile !== source.entryFile) return coverage;
  const referenceCoverage = await measureCopy(harness, reference, referenceSource, task, attempt);
  const subjectFiles = new Set(coverage.files.map(({ file }) => file));
  const files = referenceCoverage.files.filter(({ file }) => subjectFiles.has(file));
  return mergeCoverage([coverage, { ...referenceCoverage, cases: 0, files }]) ?? coverage;
}

/** Returns the coverage of each subject that has source. A copy that fails adds a note, and does not fail the run. */
export async function measureCoverage(
  { target, stats, notes }: Campaign,
  sample: CaseSample,
  worker: Worker,
): Promise<Coverage[]> {
  if (sample.listBatches().length === 0) return [];
  const coverages: Coverage[] = [];
  for (const [subjectIndex, { name: subject }] of target.subjects.entries()) {
    const { verdicts, ms } = stats.subjects[subject];
    const observedCases = sample.listObservedCases(subjectIndex);
    const inputs = [...new Set([...sample.listNotableCases(subjectIndex), ...observedCases])];
    const timeLimitMs = Math.min(TIME_LIMIT.maxMs, Math.max(TIME_LIMIT.minMs, TIME_LIMIT.fraction * ms));
    try {
      const coverage = await worker.runTask({
        type: "coverage",
        suite: target.suite.name,
        subject,
        inputs,
        timeLimitMs,
      });
      if (!coverage) continue;
      coverages.push({
        cases: coverage.cases,
        isComplete: coverage.isComplete && observedCases.length >= sumCounts(verdicts),
        files: coverage.files.map((fileCoverage) => ({ ...fileCoverage, file: toDisplayPath(fileCoverage.file) })),
      });
    } catch (error) {
      notes.add(`The coverage of ${subject} was not measured: ${getErrorMessage(error).split("\n")[0]}`);
    }
  }
  return coverages;
}
