import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { loadTarget } from "../../config/targets.ts";
import { preferStartedWorkers, startPreloadedWorker } from "../../config/worker-factory.ts";
import { UsageError } from "../../core/errors.ts";
import { WorkerPool } from "../../engine/workers/pool.ts";
import { readCases } from "../cases.ts";
import { type CommandResult, reportResults } from "../results.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";
import { handleSignals } from "../signals.ts";

/** Minimum number of cases that amortizes the startup of another worker. */
const CASES_PER_WORKER = 200;

/**
 * Returns the member of `paths` that is an Estamora profile bundle, if any. A bundle provides the profile and the
 * vectors.
 */
function findBundlePath(paths: readonly string[], { profile }: SharedOptions): string | undefined {
  const path = paths.find((item) => existsSync(join(item, "profile.yaml")));
  if (path !== undefined && (paths.length > 1 || resolve(profile ?? path) !== resolve(path)))
    throw new UsageError(`${path} is a profile bundle. Check it with no other path and without --profile.`);
  return path;
}

export default async function runCheckCommand(
  suite: string,
  paths: readonly string[],
  options: SharedOptions,
): Promise<number> {
  handleSignals();
  const bundlePath = suite === "vectors" ? findBundlePath(paths, options) : undefined;
  const bundle = bundlePath === undefined ? undefined : (await import("../bundle.ts")).loadBundle(bundlePath);
  const { selection, config, createWorker, workers } = await resolveSetup(
    { ...options, profile: bundlePath ?? options.profile },
    [suite],
  );
  const firstWorker = startPreloadedWorker(createWorker, [suite]);
  const target = await loadTarget(suite, selection, config);
  const subjects = target.subjects.map(({ name }) => name);
  const [cases] = await Promise.all([
    bundle?.documents ?? readCases(paths, target.suite),
    firstWorker.runTask({ type: "load", suite, subjects }),
  ]);
  const inputs = cases.map(({ value }) => value);
  const pool = new WorkerPool(
    preferStartedWorkers([firstWorker], createWorker),
    Math.min(workers, Math.ceil(inputs.length / CASES_PER_WORKER)),
  );
  const resultsBySubject = await Promise.all(
    subjects.map((subject) =>
      pool.evaluateCases({ suite, subject, inputs, shouldDiagnose: false, omitsPassDetails: !options.json }),
    ),
  ).finally(() => pool.close());
  const results = cases.flatMap(({ source }, index) =>
    subjects.flatMap((subject, subjectIndex): CommandResult[] => {
      const serializedResult = resultsBySubject[subjectIndex][index];
      return serializedResult ? [{ source, subject, target, serializedResult }] : [];
    }),
  );
  return reportResults(results, options.json, "no subject applies to these cases", bundle?.summarizeResults(results));
}
