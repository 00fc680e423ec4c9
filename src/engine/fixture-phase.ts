/** The first phase of a run: replays a target's fixtures, and passes their known bugs and new failures to triage. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { toDisplayPath } from "../fixtures/finding.ts";
import type { FindingStore } from "../fixtures/finding-store.ts";
import {
  getSuiteDirectory,
  isFixtureSet,
  readFixtures,
  readFixturesIfPresent,
  type StoredFixture,
} from "../fixtures/fixture.ts";
import { checkFixtureBaselines, type ReplayResult, replayFixtures } from "../fixtures/replay.ts";
import { isCaseInDomain, type Target } from "./target.ts";
import type { TriageQueue } from "./triage/queue.ts";
import type { WorkerPool } from "./workers/pool.ts";

export interface FixturePhaseContext {
  readonly directory: string;
  readonly pool: WorkerPool;
  readonly findingStore: FindingStore;
  readonly triageQueue: TriageQueue;
  /** The discovery times of the findings of a resumed run, by id. */
  readonly discoverySeconds?: Readonly<Record<string, number>>;
}

/**
 * Returns the fixtures of suites that neither Quarrel nor the config defines. `target` may be such a suite under a new
 * name.
 */
function readUndeclaredSuiteFixtures(target: Target, directory: string): StoredFixture[] {
  if (!target.declaredSuites || !existsSync(directory)) return [];
  const declared = new Set(
    [target.suite.name, ...target.declaredSuites].map((suite) => getSuiteDirectory(directory, suite)),
  );
  return readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith("."))
    .map(({ name }) => join(directory, name))
    .filter((path) => !declared.has(path))
    .flatMap(readFixtures)
    .filter(({ fixture }) => isCaseInDomain(target.suite, fixture.case));
}

/** Executes the cases of fixtures whose subject or suite no longer exists on the current subjects. */
async function runOrphanedFixtures(
  target: Target,
  suiteFixtures: readonly StoredFixture[],
  context: FixturePhaseContext,
): Promise<void> {
  const { suite, subjects, declaredSubjects = [] } = target;
  const names = [...subjects.map(({ name }) => name), ...declaredSubjects];
  const inputs = [
    ...suiteFixtures.filter(({ fixture }) => !names.includes(fixture.subject) && !suite.validateCase?.(fixture.case)),
    ...readUndeclaredSuiteFixtures(target, context.directory),
  ].flatMap(({ file, fixture }) => (isFixtureSet(file) ? [] : [fixture.case]));
  for (const { name: subject } of inputs.length > 0 ? subjects : []) {
    const results = await context.pool.evaluateCases({ suite: suite.name, subject, inputs, shouldDiagnose: true });
    for (const [index, result] of results.entries()) {
      if (result?.verdict !== "fail") continue;
      context.triageQueue
        .getSubjectTriage(target, subject)
        .enqueueFailure({ subject, input: inputs[index], result, needsReproduction: false }, 0);
    }
  }
}

/** Replays the fixtures of `target`, and registers those that fail as recorded as known bugs. */
export async function loadKnownBugs(target: Target, context: FixturePhaseContext): Promise<ReplayResult[]> {
  const { directory, pool, findingStore, triageQueue } = context;
  const { name } = target.suite;
  const fixtures = readFixturesIfPresent(getSuiteDirectory(directory, name)).filter(
    ({ fixture }) => fixture.suite === name,
  );
  const results = await replayFixtures(target, fixtures, pool, { needsKnownBugs: true });
  for (const replayed of results) {
    findingStore.addReplayResult(target, replayed, context.discoverySeconds?.[replayed.fixture.id]);
    if (replayed.bug) triageQueue.getSubjectTriage(target, replayed.subject).knownBugs.push(replayed.bug);
  }
  return results;
}

/** Returns notes for the run's record. */
export async function runFixturePhase(target: Target, context: FixturePhaseContext): Promise<string[]> {
  const { pool, triageQueue } = context;
  const results = await loadKnownBugs(target, context);
  // A fixture that fails differently exposes another bug, which needs its own fixture and acceptance.
  for (const { subject, fixture, result, isAsRecorded } of results) {
    if (result?.verdict !== "fail" || isAsRecorded) continue;
    const counterexample = { subject, input: fixture.case, result, needsReproduction: false };
    triageQueue.getSubjectTriage(target, subject).enqueueFailure(counterexample, 0);
  }
  const checks = await checkFixtureBaselines(target, results, pool);
  for (const { subject, violations } of checks)
    triageQueue.getSubjectTriage(target, subject).enqueueBaselineViolations(violations);
  await runOrphanedFixtures(target, results, context);
  triageQueue.dispatchWork();
  return checks.flatMap(({ subject, hasCurrentSample, fixtures }) =>
    hasCurrentSample
      ? []
      : `${target.suite.name} ${subject}: the generated cases have changed since ${toDisplayPath(fixtures[0].file)} was saved, so only the cases stored in its baseline were compared. Run "quarrel replay --update" to record it again.`,
  );
}
