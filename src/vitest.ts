/** The vitest integration: fixtures as tests, and a short search as a test. Subjects run in the test process. */
import { cpSync, existsSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quote } from "shlex";
import { afterAll, beforeAll, type TestContext, test } from "vitest";
import { type AnyDefinition, findConfig, resolveFixturesDirectory } from "./config/config.ts";
import { NotFoundError } from "./core/errors.ts";
import { getInconclusiveMessage } from "./engine/record.ts";
import { runFuzz } from "./engine/run.ts";
import type { Target } from "./engine/target.ts";
import { WorkerPool } from "./engine/workers/pool.ts";
import { createFinding, type Finding, toDisplayPath } from "./fixtures/finding.ts";
import { getSuiteDirectory, readFixtures, type StoredFixture } from "./fixtures/fixture.ts";
import { checkFixtureBaselines, describeViolation, type ReplayResult, replayFixtures } from "./fixtures/replay.ts";
import { createInProcessWorkerFactory, prepareTarget, type SubjectOptions } from "./fuzz.ts";
import { formatFinding, formatLabels } from "./report/terminal.ts";
import { toSingleLine } from "./report/text.ts";

/** Quarrel enforces its own timeout per case, and confirming a hang takes longer than vitest's default timeout. */
const TEST_TIMEOUT_MS = 300_000;

export interface FixtureTestOptions extends SubjectOptions {
  /** Suites that are neither built in nor in the config. */
  readonly suites?: readonly AnyDefinition[];
}

export interface FuzzTestOptions extends SubjectOptions {
  /** The seed of the search. It has a fixed default, so that the test is deterministic. */
  readonly seed?: number;
  readonly runs?: number;
  readonly fixtures?: string;
  /** The directory for the suite's cases in the OpenPBTStats format. */
  readonly observations?: string;
}

interface SuiteContext {
  readonly target: Target;
  readonly pool: WorkerPool;
  /** True if the suite or a subject is defined in the test file, where the command line cannot load it. */
  readonly isInline: boolean;
}

/** The suites that this test file passes to `testFuzz`, so that `testFixtures` finds them too. */
const inlineSuites = new Map<string, AnyDefinition>();

/** Returns `finding` with the command that runs only the current test. `titleFragment` has no regex syntax. */
function attachTestCommand(finding: Finding, { task }: TestContext, titleFragment: string): Finding {
  return {
    ...finding,
    replay: `npx vitest run ${quote(toDisplayPath(task.file.filepath))} -t ${quote(titleFragment)}`,
  };
}

function getFailureMessage(
  { target, isInline }: SuiteContext,
  { file, fixture, subject, status, result }: ReplayResult,
  context: TestContext,
): string | undefined {
  if (status === "fixed")
    return toSingleLine(`${toDisplayPath(file)} passes now. Remove its "accepted", so that it guards the fix.`);
  if (status !== "failing" || result?.verdict !== "fail") return undefined;
  const currentFixture = { ...fixture, ...result, subject, accepted: undefined };
  const finding = createFinding(target, { file, fixture: currentFixture }, undefined, result.stack);
  return formatFinding(isInline ? attachTestCommand(finding, context, fixture.id) : finding);
}

/** Skips the test if the fixture is accepted. Otherwise the test fails, because the bug may still be present. */
function reportUnevaluatedFixture({ file, fixture }: StoredFixture, reason: string, context: TestContext): void {
  if (fixture.accepted) context.skip(toSingleLine(reason));
  throw new Error(toSingleLine(`${toDisplayPath(file)} was not evaluated: ${reason}, or delete the fixture.`));
}

/**
 * Defines one test per fixture under `directory`. An accepted fixture is an expected failure: its test passes while it
 * fails as recorded, and fails once it is fixed. Any other fixture fails if it cannot be evaluated.
 */
export function testFixtures(directory = "test/regressions", options: FixtureTestOptions = {}): void {
  const suiteContexts = new Map<string, Promise<SuiteContext | undefined>>();

  async function loadSuiteContext(name: string): Promise<SuiteContext | undefined> {
    try {
      const suite = options.suites?.find((definition) => definition.name === name) ?? inlineSuites.get(name) ?? name;
      const { target, selection } = await prepareTarget(suite, { config: findConfig(), ...options });
      return { target, pool: new WorkerPool(createInProcessWorkerFactory(target), 1), isInline: !selection };
    } catch (error) {
      if (error instanceof NotFoundError) return undefined;
      throw error;
    }
  }

  async function replayFixture(stored: StoredFixture, context: TestContext): Promise<void> {
    const { suite, subject } = stored.fixture;
    const suiteContext = await suiteContexts.get(suite);
    if (!suiteContext) {
      const reason = `suite ${suite} or its subject ${subject} is not defined here. Pass it to testFixtures in "suites" or "subjects"`;
      return reportUnevaluatedFixture(stored, reason, context);
    }
    const { target, pool } = suiteContext;
    const fallbackSubjects = options.subjects ? target.subjects.map(({ name }) => name) : [];
    const results = await replayFixtures(target, [stored], pool, { fallbackSubjects });
    const failureMessages = results.flatMap((result) => getFailureMessage(suiteContext, result, context) ?? []);
    if (failureMessages.length > 0) throw new Error(failureMessages.join("\n"));
    if (results.some(({ status }) => status !== "undecided" && status !== "not run")) return;
    const [undecidedReason] = results.flatMap(({ result }) => (result?.verdict === "undecided" ? [result.reason] : []));
    const reason = undecidedReason
      ? `its verdict is undecided (${undecidedReason}). Fix the oracle`
      : `suite ${suite} has no subject ${subject} that supports the case. Pass one to testFixtures in "subjects"`;
    reportUnevaluatedFixture(stored, reason, context);
  }

  const fixtures = readFixtures(directory);

  async function checkBaselines(suite: string, suiteFixtures: readonly StoredFixture[]): Promise<void> {
    const suiteContext = await suiteContexts.get(suite);
    // A missing suite is reported by the tests of its fixtures.
    if (!suiteContext) return;
    const { target, pool } = suiteContext;
    const checks = await checkFixtureBaselines(target, await replayFixtures(target, suiteFixtures, pool), pool);
    const messages = checks.flatMap(({ violations }) => violations.slice(0, 1).map(describeViolation));
    if (messages.length > 0) throw new Error(toSingleLine(messages.join(" ")));
  }

  async function preloadSuite(name: string): Promise<void> {
    const contextPromise = loadSuiteContext(name);
    suiteContexts.set(name, contextPromise);
    const suiteContext = await contextPromise;
    if (!suiteContext) return;
    const subjects = suiteContext.target.subjects
      .map((subject) => subject.name)
      .filter((subject) => options.subjects || fixtures.some(({ fixture }) => fixture.subject === subject));
    await suiteContext.pool.runTask({ type: "load", suite: suiteContext.target.suite.name, subjects });
  }

  // Load the subjects before any test. Stryker attributes a module that loads in a test to that test only, and would
  // run no other test on its mutants.
  beforeAll(async () => {
    const suites = new Set(fixtures.map(({ fixture }) => fixture.suite));
    // Load errors are ignored here; the tests of the affected subject report them.
    await Promise.allSettled([...suites].map(preloadSuite));
  }, TEST_TIMEOUT_MS);
  for (const stored of fixtures) {
    const { suite, id, accepted } = stored.fixture;
    const title = `${suite} ${id}${accepted ? ` (expected to fail: ${accepted.reason})` : ""}`;
    test(title, (context) => replayFixture(stored, context), TEST_TIMEOUT_MS);
  }
  for (const [suite, suiteFixtures] of Map.groupBy(
    fixtures.filter(({ fixture }) => fixture.baseline),
    ({ fixture }) => fixture.suite,
  )) {
    if (!suiteFixtures.some(({ fixture }) => fixture.accepted)) continue;
    test(
      `${suite}: the results match the baselines of the accepted findings`,
      () => checkBaselines(suite, suiteFixtures),
      TEST_TIMEOUT_MS,
    );
  }
  afterAll(async () => {
    for (const settledContext of await Promise.allSettled(suiteContexts.values())) {
      if (settledContext.status === "fulfilled") await settledContext.value?.pool.close();
    }
  });
}

/**
 * Defines a test that replays the suite's fixtures and runs a short search. It fails on any unaccepted finding. In watch
 * mode it saves no fixture, because a half-finished edit is not a regression.
 */
export function testFuzz(suite: string | AnyDefinition, options: FuzzTestOptions = {}): void {
  const { seed = 1, runs = 1000 } = options;
  const name = typeof suite === "string" ? suite : suite.name;
  const title = `${name}: ${runs} cases from seed ${seed}`;
  if (typeof suite !== "string") inlineSuites.set(name, suite);

  async function runFuzzTest(context: TestContext): Promise<void> {
    const { target, config, selection } = await prepareTarget(suite, {
      config: typeof suite === "string" ? findConfig() : undefined,
      ...options,
    });
    const fixtures = resolveFixturesDirectory(options.fixtures, config);
    using scratch = process.env.VITEST_MODE === "WATCH" ? mkdtempDisposableSync(join(tmpdir(), "quarrel-")) : undefined;
    const suiteDirectory = getSuiteDirectory(fixtures, name);
    if (scratch && existsSync(suiteDirectory))
      cpSync(suiteDirectory, getSuiteDirectory(scratch.path, name), { recursive: true });
    const record = await runFuzz([target], {
      seed,
      runs,
      workers: 1,
      isInProcess: true,
      createWorker: createInProcessWorkerFactory(target),
      fixtures: scratch?.path ?? fixtures,
      observations: options.observations,
    });
    if (target.suite.labels) console.log(formatLabels(record.suites[0]).join("\n"));
    const failureMessage = record.findings
      .filter(({ accepted }) => !accepted)
      .map((finding) => formatFinding(selection && !scratch ? finding : attachTestCommand(finding, context, title)))
      .join("\n");
    if (failureMessage) throw new Error(`${failureMessage}${scratch ? "\nWatch mode saves no fixture." : ""}`);
    const inconclusiveMessage = getInconclusiveMessage(record);
    if (inconclusiveMessage) throw new Error(toSingleLine(inconclusiveMessage));
  }
  test(title, runFuzzTest, TEST_TIMEOUT_MS);
}
