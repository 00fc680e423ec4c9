/** Resolves command-line arguments to the suites and files to mutate. */
import { existsSync, realpathSync } from "node:fs";
import type { LoadedConfig } from "../config/config.ts";
import { getConfiguredSuiteNames, type Selection } from "../config/targets.ts";
import { UsageError } from "../core/errors.ts";
import { toDisplayPath } from "../fixtures/finding.ts";
import { EVALUATORS, findSourceTree, getBuiltinSourceTree, listEvaluatorFiles, listScripts } from "./evaluators.ts";
import type { SourceTree } from "./tasks.ts";

export interface Job {
  readonly suite: string;
  /** If undefined, the subject's module and all project files that it imports are mutated. */
  readonly files?: readonly string[];
}

export interface JobPlan {
  readonly jobs: readonly Job[];
  readonly selection: Selection;
  readonly tree: SourceTree;
  /** True if the jobs target the built-in evaluators. */
  readonly isBuiltin?: boolean;
}

function resolveScripts(path: string): string[] {
  if (!existsSync(path)) throw new UsageError(`${path}: no such file or directory`);
  const scripts = listScripts(realpathSync(path));
  if (scripts.length === 0 || scripts.some((file) => !/\.[cm]?[jt]sx?$/.test(file)))
    throw new UsageError(`${path}: only JavaScript and TypeScript can be mutated`);
  return scripts;
}

function createBuiltinJobs(files: readonly string[], suite: string | undefined, tree: SourceTree): Job[] {
  // The subject of `vectors` is a token, so the built-in code to mutate for that suite is the vector runner.
  const evaluators = EVALUATORS.filter(
    (evaluator) => suite === undefined || evaluator.suite === (suite === "vectors" ? "runner" : suite),
  );
  if (files.length === 0)
    return evaluators.map((evaluator) => ({ suite: evaluator.suite, files: listEvaluatorFiles(evaluator, tree) }));
  if (suite !== undefined) return evaluators.map((evaluator) => ({ suite: evaluator.suite, files }));
  const unmatchedFile = files.find(
    (file) => !evaluators.some((evaluator) => listEvaluatorFiles(evaluator, tree).includes(file)),
  );
  if (unmatchedFile)
    throw new UsageError(`${toDisplayPath(unmatchedFile)} belongs to no evaluator. Specify its suite with --suite.`);
  return evaluators
    .map((evaluator) => ({
      suite: evaluator.suite,
      files: listEvaluatorFiles(evaluator, tree).filter((file) => files.includes(file)),
    }))
    .filter((job) => job.files.length > 0);
}

export function planJobs(
  paths: readonly string[],
  suiteOption: string | undefined,
  baseSelection: Selection,
  config: LoadedConfig,
): JobPlan {
  const files = [...new Set(paths.flatMap(resolveScripts))];
  const tree = (files.length > 0 && findSourceTree(files[0])) || getBuiltinSourceTree();
  const configuredNames = getConfiguredSuiteNames(config);
  const evaluator = EVALUATORS.find(
    ({ subject }) => baseSelection.subjects.length === 1 && subject === baseSelection.subjects[0],
  );
  const requestedSuite = suiteOption ?? baseSelection.adHoc ?? evaluator?.suite;
  const isBuiltin =
    files.every(findSourceTree) &&
    (evaluator || (baseSelection.subjects.length === 0 && !configuredNames.includes(requestedSuite ?? "")));
  const builtinJobs = isBuiltin ? createBuiltinJobs(files, requestedSuite, tree) : [];
  if (builtinJobs.length > 0) {
    // Ignore the config, whose subjects would replace the built-in ones.
    // The built-in evaluator follows upstream's runner even on predicates that the schema forbids.
    const settings = { predicates: { beyondSchema: true } };
    const selection = { ...baseSelection, subjects: [], config: undefined, settings };
    return { jobs: builtinJobs, selection, tree, isBuiltin: true };
  }

  const suite = requestedSuite ?? (configuredNames.length === 1 ? configuredNames[0] : undefined);
  if (suite === undefined) throw new UsageError("Specify the subject's suite with --suite.");
  const hasSubject =
    baseSelection.subjects.length > 0 ||
    (config.suites?.find(({ name }) => name === suite)?.subjects ?? config.subjects?.[suite]) !== undefined;
  const subjects = hasSubject ? baseSelection.subjects : files.slice(0, 1);
  return {
    jobs: [{ suite, files: files.length > 0 ? files : undefined }],
    selection: { ...baseSelection, subjects },
    tree,
  };
}
