import { statSync } from "node:fs";
import { resolve } from "node:path";
import { isSelfContainedFixture } from "../../config/recorded-reference.ts";
import { getSuiteNames, loadTarget } from "../../config/targets.ts";
import { NotFoundError, UsageError } from "../../core/errors.ts";
import { WorkerPool } from "../../engine/workers/pool.ts";
import { toDisplayPath } from "../../fixtures/finding.ts";
import { readFixtures, type StoredFixture } from "../../fixtures/fixture.ts";
import { checkFixtureBaselines, describeViolation, replayFixtures } from "../../fixtures/replay.ts";
import { updateFixtures } from "../../fixtures/update.ts";
import { toSingleLine } from "../../report/text.ts";
import { type CommandResult, reportResults } from "../results.ts";
import { resolveSetup, type Setup, type SharedOptions } from "../setup.ts";
import { handleSignals } from "../signals.ts";

interface ReplayMode {
  readonly shouldUpdate: boolean;
  /**
   * True if a directory is replayed. Baselines are checked only then, because the check needs all of a subject's
   * fixtures.
   */
  readonly isWholeDirectory: boolean;
}

function createNotRunResult({ file, fixture }: StoredFixture): CommandResult {
  return { source: toDisplayPath(file), subject: fixture.subject, replayStatus: "not run" };
}

async function replaySuite(
  suite: string,
  fixtures: readonly StoredFixture[],
  setup: Setup,
  pool: WorkerPool,
  mode: ReplayMode,
): Promise<CommandResult[]> {
  const { selection, config } = setup;
  const isKnownSuite = suite === selection.adHoc || getSuiteNames(config).includes(suite);
  const isRecorded = selection.recorded && fixtures.some(({ fixture }) => isSelfContainedFixture(fixture));
  if (!isKnownSuite && !isRecorded) return fixtures.map(createNotRunResult);
  const target = await loadTarget(suite, selection, config);
  if (
    selection.planDirectory &&
    !target.suite.reference &&
    fixtures.some(({ fixture }) => fixture.expected !== "no crash")
  )
    throw new UsageError(`The fixtures of ${suite} record a comparison. Pass its reference, as in --oracle git:REV.`);
  const expected = target.suite.operations && target.suite.oracle.serializeExpected(null);
  if (expected && fixtures.some(({ fixture }) => fixture.expected !== expected))
    throw new UsageError(
      `Some fixtures of ${suite} do not expect ${expected}. Replay them ${selection.oracle ? "without" : "with"} --oracle.`,
    );
  const substituteSubjects = selection.subjects.length > 0 ? target.subjects.map(({ name }) => name) : [];
  const replayed = await replayFixtures(target, fixtures, pool, {
    fallbackSubjects: substituteSubjects,
    needsKnownBugs: mode.shouldUpdate,
  });
  const results = replayed.map(
    ({ file, subject, status: replayStatus, result: serializedResult }): CommandResult => ({
      source: toDisplayPath(file),
      subject,
      replayStatus,
      target,
      serializedResult,
    }),
  );
  // Baselines are not checked against recorded outputs, which exist only for the fixtures' own cases.
  if (!isKnownSuite || (selection.recorded && suite === selection.adHoc)) return results;
  const checks = mode.isWholeDirectory ? await checkFixtureBaselines(target, replayed, pool) : [];
  const changed = checks.filter(({ violations }) => violations.length > 0);
  if (mode.shouldUpdate) {
    const unchanged = replayed.filter(({ subject }) => !changed.some((check) => check.subject === subject));
    for (const file of await updateFixtures(target, unchanged, pool))
      console.error(`Updated ${toSingleLine(toDisplayPath(file))}`);
  }
  return [
    ...results,
    ...changed.map(
      ({ subject, fixtures: [{ file }], violations: [violation] }): CommandResult => ({
        source: `the baseline of ${toDisplayPath(file)}`,
        subject,
        replayStatus: "failing",
        target,
        serializedResult: { ...violation.result, explanation: describeViolation(violation) },
      }),
    ),
  ];
}

export default async function runReplayCommand(
  paths: readonly string[],
  options: SharedOptions & { readonly update?: boolean },
): Promise<number> {
  handleSignals();
  const { fixtures: directory } = await resolveSetup({ config: options.config, fixtures: options.fixtures });
  const fixtures = (paths.length > 0 ? paths : [toDisplayPath(directory)]).flatMap(readFixtures);
  const suites = [...new Set(fixtures.map(({ fixture }) => fixture.suite))];
  // Recorded outputs serve only as the oracle. The subject to execute must still come from the command line.
  const files = [...new Set(fixtures.map(({ file }) => resolve(file)))];
  const recorded = options.subject?.length && options.oracle === undefined ? files : undefined;
  const setup = await resolveSetup({ ...options, recorded }, suites.length === 1 ? suites : []);
  const mode = {
    shouldUpdate: options.update === true,
    isWholeDirectory: paths.every((path) => statSync(path).isDirectory()),
  };
  const pool = new WorkerPool(setup.createWorker, setup.workers);
  const settled = await Promise.allSettled(
    suites.map((suite) =>
      replaySuite(
        suite,
        fixtures.filter(({ fixture }) => fixture.suite === suite),
        setup,
        pool,
        mode,
      ),
    ),
  ).finally(() => pool.close());
  const results = settled.flatMap((outcome, index) => {
    if (outcome.status === "fulfilled") return outcome.value;
    // A subject specified for one suite is unknown to the other suites, and a suite may have no subjects.
    const isAbsent = outcome.reason instanceof NotFoundError && settled.some(({ status }) => status === "fulfilled");
    if (!isAbsent) throw outcome.reason;
    return fixtures.filter(({ fixture }) => fixture.suite === suites[index]).map(createNotRunResult);
  });
  const emptyReason =
    fixtures.length === 0
      ? "there are no fixtures"
      : options.subject?.length
        ? `no fixture ran on this subject. If ${suites.join(" or ")} is a custom suite, pass its --config, or its --schema and --oracle`
        : "a fixture cannot start its own subject, so pass it with --subject";
  return reportResults(results, options.json, emptyReason);
}
