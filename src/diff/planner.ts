/**
 * Selects the exports that a run tests, and their order. Reading the types of an export takes milliseconds, so a change
 * that affects many files is tested in two rounds. The first round includes only the nearest files.
 */
import { dirname, join, resolve } from "node:path";
import { TypeScriptProject } from "../../generators/sources/typescript-project.ts";
import { UsageError } from "../core/errors.ts";
import { findRepositoryRoot, listWorkingFiles, readRevision } from "../loader/git.ts";
import { createRevisionTree, isInsideDirectory } from "../loader/revision-tree.ts";
import { type ExportPlan, writePlan } from "../suites/typed/plan.ts";
import { BaseExports } from "./base-exports.ts";
import { Changes } from "./changes.ts";
import { ExampleIndex } from "./examples.ts";
import { ExportPlanner, type PlanRequest } from "./export-planner.ts";
import { type ExportSpec, formatExportName, REVISION_PREFIX } from "./export-spec.ts";
import { type Declaration, ModuleGraph } from "./module-graph.ts";
import {
  type Distances,
  type FileExport,
  hasPath,
  listFilesByDistance,
  resolveSpecs,
  selectAffectedExports,
  selectRequestedExports,
} from "./selection.ts";
import { SCRIPT_FILE, TEST_FILE } from "./syntax.ts";

/** The number of files in the first round. A run with at most twice this many affected files has only one round. */
const FIRST_ROUND_FILE_COUNT = 8;

export interface ExportSummary {
  readonly name: string;
  /** True if the user named the export. */
  readonly isRequested: boolean;
  /** The changed files that the export depends on. */
  readonly changedFiles: readonly string[];
  /** True if the export's declaration has changed. */
  readonly isModified: boolean;
  /** The reason that the export has no plan, if it has none. */
  readonly skipReason?: string;
  /** True if the reference has no such export. */
  readonly isNew?: boolean;
}

export interface RunPlan {
  readonly plans: readonly ExportPlan[];
  readonly exports: readonly ExportSummary[];
  /** The numbers of the changed lines, by file. */
  readonly changedLines: ReadonlyMap<string, readonly number[]>;
  readonly notes: readonly string[];
  /** Replaces the temporary paths of the revision in `message`. */
  restorePaths(message: string): string;
}

/** Returns the test files of the repository that contains `directory`, or none outside a repository. */
function listTestFiles(directory: string, changes: Changes | undefined): string[] {
  try {
    const root = changes?.revision.root ?? findRepositoryRoot(directory);
    const paths = changes?.revision.workingFiles ?? listWorkingFiles(root);
    return paths.filter((path) => SCRIPT_FILE.test(path) && TEST_FILE.test(path)).map((path) => join(root, path));
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}

export class RunPlanner {
  private readonly isDiscovery: boolean;
  private readonly temporaryDirectory: string;
  private readonly specs: readonly ExportSpec[];
  private readonly changes: Changes | undefined;
  private readonly graph: ModuleGraph;
  private readonly exportPlanner: ExportPlanner;
  /** The named files, or those that a change may affect. */
  private readonly files: readonly string[];
  private readonly distances: Distances;
  /** The affected files that no round has tested yet, nearest first. */
  private remainingFiles: readonly string[];
  private readonly plans: ExportPlan[] = [];
  private readonly exports: ExportSummary[] = [];
  private readonly notes: string[] = [];
  private readonly declarationKeys = new Set<string>();
  /** Maps each export name to the changed declarations that the export depends on. */
  private readonly changedDeclarations = new Map<string, readonly Declaration[]>();
  /** The names of exports of the revision. */
  private readonly baseNames = { missing: new Set<string>(), matched: new Set<string>() };

  constructor(request: PlanRequest) {
    const { reference, directory, temporaryDirectory } = request;
    this.isDiscovery = request.specs.length === 0;
    this.temporaryDirectory = temporaryDirectory;
    this.specs = resolveSpecs(request.specs, directory);
    const projectDirectory = this.specs.length > 0 ? dirname(this.specs[0].file) : directory;
    if (reference?.startsWith(REVISION_PREFIX)) {
      const revision = readRevision(projectDirectory, reference.slice(REVISION_PREFIX.length));
      const outsideSpec = this.specs.find(({ file }) => !isInsideDirectory(revision.root, file));
      if (outsideSpec) throw new UsageError(`${outsideSpec.file} is not in the repository ${revision.root}.`);
      this.changes = new Changes(revision, createRevisionTree(revision, temporaryDirectory));
    }
    this.graph = this.changes?.graph ?? new ModuleGraph(resolve("/"));
    const { changes, graph, isDiscovery } = this;
    const exampleIndex = new ExampleIndex(listTestFiles(projectDirectory, changes));
    this.exportPlanner = new ExportPlanner(request, graph, changes, exampleIndex);
    this.files = isDiscovery ? (changes?.listAffectedFiles() ?? []) : this.specs.map(({ file }) => file);
    const syntaxError = this.files
      .filter((file) => !isDiscovery || changes?.changedFiles.has(file))
      .map((file) => graph.getModule(file).syntaxError)
      .find(Boolean);
    if (syntaxError) throw new UsageError(syntaxError);
    this.distances = (isDiscovery && changes?.computeDistances(this.files)) || new Map();
    const sourceFiles = new Set(this.files);
    this.remainingFiles = [...listFilesByDistance(this.distances)].filter((file) => sourceFiles.has(file));
  }

  get hasRemainingFiles(): boolean {
    return this.remainingFiles.length > 0;
  }

  /**
   * Returns the plans of all remaining exports. If `mayDefer` is true and many remain, returns only those of the
   * nearest files.
   */
  planRound(mayDefer = false): ExportPlan[] {
    const { changes, remainingFiles } = this;
    const fileCount =
      mayDefer && remainingFiles.length > 2 * FIRST_ROUND_FILE_COUNT ? FIRST_ROUND_FILE_COUNT : Infinity;
    this.remainingFiles = remainingFiles.slice(fileCount);
    using project = new TypeScriptProject();
    const selectedExports = this.isDiscovery
      ? selectAffectedExports(project, remainingFiles.slice(0, fileCount), this.graph, this.distances).filter(
          ({ declarationKey }) => !this.declarationKeys.has(declarationKey),
        )
      : selectRequestedExports(project, this.specs);
    const baseExports = changes && new BaseExports(project, changes, selectedExports);
    for (const name of baseExports?.listMissingNames() ?? []) this.baseNames.missing.add(name);
    const firstIndex = this.plans.length;
    for (const current of selectedExports) this.exports.push(this.addExport(current, baseExports));
    return this.plans.slice(firstIndex);
  }

  /**
   * Skips the unchanged files whose only changed dependencies are also dependencies of the exports in `failedNames`.
   * Testing them would repeat those findings.
   */
  skipDependentFiles(failedNames: readonly string[]): void {
    const { changes, remainingFiles } = this;
    if (!changes || failedNames.length === 0 || remainingFiles.length === 0) return;
    const reportedChanges = new Set(failedNames.flatMap((name) => this.changedDeclarations.get(name) ?? []));
    const affectedFiles = listFilesByDistance(changes.computeDistances(this.files, reportedChanges));
    this.remainingFiles = remainingFiles.filter((file) => affectedFiles.has(file) || changes.changedFiles.has(file));
    const skippedCount = remainingFiles.length - this.remainingFiles.length;
    if (skippedCount > 0)
      this.notes.push(
        `Not tested: ${skippedCount} more files that depend only on changed code with a finding. Name a file to test it.`,
      );
  }

  /** Returns the plan of all rounds so far. */
  getPlan(): RunPlan {
    const { changes, plans, exports, isDiscovery } = this;
    const notes = [...this.notes];
    const removedNames = [...this.baseNames.missing.difference(this.baseNames.matched)];
    if (isDiscovery && removedNames.length > 0)
      notes.push(`Removed or renamed, and so not compared: ${removedNames.join(", ")}.`);
    for (const path of changes?.revision.changedSubmodules ?? [])
      notes.push(`The submodule ${path} has changed. Both versions ran with its current files.`);
    const changedFiles = isDiscovery ? this.files : exports.flatMap((summary) => summary.changedFiles);
    const changedLines = new Map<string, number[]>();
    for (const file of changedFiles)
      if (changes?.changedFiles.has(file) && SCRIPT_FILE.test(file))
        changedLines.getOrInsertComputed(file, () => changes.listChangedLines(file));
    const restorePaths = (message: string): string =>
      changes ? message.replaceAll(`${changes.baseGraph.root}/`, `${changes.revision.commit.slice(0, 12)}:`) : message;
    return { plans, exports, changedLines, notes, restorePaths };
  }

  private addExport(current: FileExport, baseExports: BaseExports | undefined): ExportSummary {
    const { changes, graph } = this;
    const name = formatExportName(current.file, current.path);
    const isRequested = this.specs.some(({ file, path }) => file === current.file && path && hasPath(current, path));
    const isDeclarationChanged = (declaration: Declaration): boolean =>
      changes?.isDeclarationChanged(declaration) === true;
    const declarations = graph.listReachableDeclarations([graph.getExport(current.file, current.path[0])]);
    const changedDeclarations = declarations.filter(isDeclarationChanged);
    const changedFiles = [...new Set(changedDeclarations.map(({ file }) => file))];
    const isModified = graph.listForwardedDeclarations(declarations[0]).some(isDeclarationChanged);
    const summary = { name, isRequested, changedFiles, isModified };
    this.declarationKeys.add(current.declarationKey);
    this.changedDeclarations.set(name, changedDeclarations);
    const base = baseExports?.findCounterpart(current);
    if (baseExports) {
      if (!base) return { ...summary, isNew: true, skipReason: "it is new, so there is no version to compare with" };
      this.baseNames.matched.add(baseExports.getName(base));
    }
    const plan =
      this.findDependencyChange(declarations, changedFiles, name) ??
      this.exportPlanner.planExport(name, current, declarations, base);
    if (typeof plan === "string") return { ...summary, skipReason: plan };
    writePlan(this.temporaryDirectory, plan);
    this.plans.push(plan);
    return summary;
  }

  /**
   * Returns a skip reason if the export's only changed dependency is a package, because both versions would load the
   * installed version of it.
   */
  private findDependencyChange(
    declarations: readonly Declaration[],
    changedFiles: readonly string[],
    name: string,
  ): string | undefined {
    const packages = new Set(declarations.flatMap((declaration) => this.graph.getDependencies(declaration).packages));
    const descriptions = [...(this.changes?.changedDependencies ?? [])]
      .filter(([packageName]) => packages.has(packageName))
      .map(([packageName, [before, after]]) => `${packageName} changed from ${before} to ${after}`);
    if (descriptions.length === 0) return undefined;
    const reason = `${descriptions.join(", ")}, and only the installed version can run`;
    if (changedFiles.length === 0) return `${reason}. Compare with a second checkout, using --against`;
    this.notes.push(`${name}: ${reason}, on both sides.`);
    return undefined;
  }
}
