/** The built-in evaluators as mutation targets. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { PACKAGE_DIRECTORY } from "../core/script-path.ts";
import type { SourceTree } from "./tasks.ts";

export interface Evaluator {
  readonly suite: string;
  readonly subject: string;
  /** The evaluator's module. All paths are relative to the source tree and have no extension. */
  readonly module: string;
  readonly exportName: string;
  /** The files and directories to mutate. */
  readonly paths: readonly string[];
}

export const EVALUATORS: readonly Evaluator[] = [
  {
    suite: "predicates",
    subject: "quarrel/predicates",
    module: "evaluators/predicates/case",
    exportName: "evaluateCase",
    paths: ["evaluators/predicates"],
  },
  {
    suite: "runner",
    subject: "quarrel/runner",
    module: "suites/runner/execute",
    exportName: "executeRunnerCase",
    paths: ["evaluators/vectors"],
  },
  {
    suite: "events",
    subject: "quarrel/events",
    module: "evaluators/events",
    exportName: "validateEvent",
    paths: ["evaluators/events"],
  },
  {
    suite: "requests",
    subject: "quarrel/requests",
    module: "evaluators/requests",
    exportName: "validateRequest",
    paths: ["evaluators/requests"],
  },
];

const SOURCE_TREES: readonly SourceTree[] = [
  { directory: join(PACKAGE_DIRECTORY, "src"), extension: ".ts" },
  { directory: join(PACKAGE_DIRECTORY, "dist", "src"), extension: ".js" },
];
/** Directory of the built-in evaluators' saved fixture sets, in both a checkout and the published package. */
export const BUILTIN_FIXTURES_DIRECTORY = join(PACKAGE_DIRECTORY, "test", "regressions");
const SCRIPT_FILE = /(?<!\.d|\.test|\.spec)\.[cm]?[jt]sx?$/;

export function findSourceTree(file: string): SourceTree | undefined {
  return SOURCE_TREES.find(({ directory }) => file.startsWith(directory + sep));
}

/** Returns the TypeScript tree in a checkout, or the JavaScript tree in an installed package. */
export function getBuiltinSourceTree(): SourceTree {
  return existsSync(SOURCE_TREES[0].directory) ? SOURCE_TREES[0] : SOURCE_TREES[1];
}

/** Returns `path` if it is a file, otherwise the scripts under it, excluding tests and `node_modules`. */
export function listScripts(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => (entry.isDirectory() ? !/^\.|^node_modules$/.test(entry.name) : SCRIPT_FILE.test(entry.name)))
    .flatMap(({ name }) => listScripts(join(path, name)))
    .sort();
}

export function listEvaluatorFiles({ paths }: Evaluator, { directory, extension }: SourceTree): string[] {
  return paths
    .flatMap((path) => [join(directory, path + extension), join(directory, path)])
    .filter((path) => existsSync(path))
    .flatMap(listScripts);
}
