import { loadTarget } from "../../config/targets.ts";
import { UsageError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { type FixturePhaseContext, loadKnownBugs } from "../../engine/fixture-phase.ts";
import { createVerdictCounts, type VerdictCounts } from "../../engine/stats.ts";
import type { Target } from "../../engine/target.ts";
import { TriageQueue } from "../../engine/triage/queue.ts";
import { WorkerPool } from "../../engine/workers/pool.ts";
import { FindingStore } from "../../fixtures/finding-store.ts";
import { formatFinding } from "../../report/terminal.ts";
import { readCases } from "../cases.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { printJson } from "../output.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";
import { handleSignals } from "../signals.ts";

/** Shrinking is deterministic and uses no seed. */
const NO_SEED = 0;

/** Evaluates `inputs` on every subject, and queues the failures for triage. */
async function enqueueFailures(
  target: Target,
  inputs: readonly Json[],
  { pool, findingStore, triageQueue }: FixturePhaseContext,
): Promise<VerdictCounts> {
  const suite = target.suite.name;
  const verdicts = createVerdictCounts();
  for (const { name: subject } of target.subjects) {
    const [versions] = await pool.runTask({ type: "load", suite, subjects: [subject] });
    findingStore.versions.set(`${suite} ${subject}`, versions);
    for (const [index, result] of (
      await pool.evaluateCases({ suite, subject, inputs, shouldDiagnose: true })
    ).entries()) {
      if (result) verdicts[result.verdict]++;
      if (result?.verdict !== "fail") continue;
      triageQueue
        .getSubjectTriage(target, subject)
        .enqueueFailure({ subject, input: inputs[index], result, needsReproduction: false }, 0);
    }
  }
  return verdicts;
}

export default async function runShrinkCommand(suite: string, path: string, options: SharedOptions): Promise<number> {
  handleSignals();
  const startMs = performance.now();
  const { selection, config, createWorker, fixtures: directory } = await resolveSetup(options, [suite]);
  const target = await loadTarget(suite, selection, config);
  const inputs = (await readCases([path], target.suite)).map(({ value }) => value);
  const findingStore = new FindingStore({ seed: NO_SEED, directory });
  const pool = new WorkerPool(createWorker, 1);
  const triageError = Promise.withResolvers<never>();
  const triageQueue = new TriageQueue({
    createWorker,
    getTimeoutStats: () => ({ hasTimedOut: false, timeoutFactor: 1, meanCallMs: 0 }),
    onFalseTimeout: () => undefined,
    onConfirmedFailure: (...args) => findingStore.addConfirmedFailure(...args).id,
    onError: triageError.reject,
  });
  try {
    const context = { directory, pool, findingStore, triageQueue };
    await loadKnownBugs(target, context);
    const verdicts = await enqueueFailures(target, inputs, context);
    await Promise.race([triageQueue.drainQueue(1), triageError.promise]);
    const findings = findingStore.findings.filter(({ id, subject }) =>
      triageQueue.getSubjectTriage(target, subject).matchedIds.has(id),
    );
    const seconds = (performance.now() - startMs) / 1000;
    if (options.json) printJson({ seed: NO_SEED, cases: inputs.length, seconds, verdicts, findings });
    if (verdicts.pass + verdicts.excused + verdicts.fail === 0)
      throw new UsageError("No cases were evaluated: no subject applies, or every verdict is undecided.");
    const reason = verdicts.fail > 0 ? "the failure did not reproduce in a new process" : "no subject fails on it";
    const formattedFindings = findings.map((finding) => formatFinding(finding));
    if (!options.json) console.log(formattedFindings.join("\n") || `Nothing to shrink: ${reason}.`);
    return findings.some(({ accepted }) => !accepted) ? EXIT_CODES.finding : EXIT_CODES.success;
  } finally {
    await Promise.all([pool.close(), triageQueue.close()]);
  }
}
