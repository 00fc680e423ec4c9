/** Selects the exports that the user names, or that a change affects. */
import { existsSync, globSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type CallableExport, listCallableExports } from "../../generators/sources/operations.ts";
import type { TypeScriptProject } from "../../generators/sources/typescript-project.ts";
import { UsageError } from "../core/errors.ts";
import { isSourcePath } from "./changes.ts";
import { type ExportSpec, parseExportSpec } from "./export-spec.ts";
import { type Declaration, type ModuleGraph, NAMESPACE_KEY } from "./module-graph.ts";
import { SCRIPT_FILE } from "./syntax.ts";

export interface FileExport extends CallableExport {
  readonly file: string;
}

/** The distance of each affected declaration from the nearest change, in ascending order. */
export type Distances = ReadonlyMap<Declaration, number>;

function listScripts(directory: string): string[] {
  const paths = globSync("**/*", {
    cwd: directory,
    exclude: (name) => ["node_modules", "dist"].includes(basename(name)),
  });
  return paths
    .filter(isSourcePath)
    .sort()
    .map((path) => join(directory, path));
}

/** `specs` are relative to `directory`. */
export function resolveSpecs(specs: readonly string[], directory: string): ExportSpec[] {
  return specs.flatMap((text) => {
    const { file, path } = parseExportSpec(text);
    if (!existsSync(resolve(directory, file))) throw new UsageError(`${file}: no such file`);
    const realPath = realpathSync(resolve(directory, file));
    if (statSync(realPath).isDirectory() && !path) return listScripts(realPath).map((script) => ({ file: script }));
    if (!SCRIPT_FILE.test(realPath)) throw new UsageError(`${file} is not a JavaScript or TypeScript source file.`);
    return { file: realPath, path };
  });
}

export function hasPath(candidate: FileExport, path: readonly string[]): boolean {
  return candidate.path.join(".") === path.join(".");
}

/**
 * Returns the exports of `files` that satisfy `shouldInclude`, which is called before the type of an export is read.
 */
export function listExports(
  project: TypeScriptProject,
  files: readonly string[],
  shouldInclude: (file: string, name: string) => boolean = () => true,
): FileExport[] {
  return [...project.openFiles(files)].flatMap(([file, program]) =>
    listCallableExports(program, file, (name) => shouldInclude(file, name)).map((callable) => ({ ...callable, file })),
  );
}

/**
 * Returns one export per declaration, preferring the export of the declaring file. Re-exports of packages are omitted.
 */
function removeDuplicates(exports: readonly FileExport[]): FileExport[] {
  const projectExports = exports.filter(({ declarationFile }) => !declarationFile.includes("/node_modules/"));
  const getRank = ({ file, declarationFile, path }: FileExport): number =>
    2 * path.length + Number(file !== declarationFile);
  return [...Map.groupBy(projectExports, ({ declarationKey }) => declarationKey).values()].map(
    (duplicates) => duplicates.toSorted((left, right) => getRank(left) - getRank(right))[0],
  );
}

export function selectRequestedExports(project: TypeScriptProject, specs: readonly ExportSpec[]): FileExport[] {
  const exports = listExports(project, [...new Set(specs.map(({ file }) => file))]);
  const namedExports = specs.flatMap(({ file, path }) => {
    const fileExports = exports.filter((candidate) => candidate.file === file);
    const exactMatches = fileExports.filter((candidate) => path && hasPath(candidate, path));
    const matches =
      exactMatches.length > 0
        ? exactMatches
        : fileExports.filter((candidate) => path?.length === 1 && candidate.path[0] === path[0]);
    if (!path || matches.length > 0) return matches;
    const names = fileExports.map((candidate) => candidate.path.join(".")).join(", ") || "none";
    throw new UsageError(`${file} exports no function or class "${path.join(".")}". It exports: ${names}.`);
  });
  const wholeFiles = new Set(specs.filter(({ path }) => !path).map(({ file }) => file));
  return [...new Set([...namedExports, ...removeDuplicates(exports.filter(({ file }) => wholeFiles.has(file)))])];
}

/** Returns the files with a declaration in `distances`, nearest first. */
export function listFilesByDistance(distances: Distances): Set<string> {
  return new Set([...distances.keys()].filter(({ key }) => key !== NAMESPACE_KEY).map(({ file }) => file));
}

/** Returns the affected exports of `files`, nearest first. */
export function selectAffectedExports(
  project: TypeScriptProject,
  files: readonly string[],
  graph: ModuleGraph,
  distances: Distances,
): FileExport[] {
  const affectedFiles = listFilesByDistance(distances);
  // `distances` has no entry for an export that its module does not declare, as in CommonJS.
  const getDistance = (file: string, name: string): number =>
    Math.min(
      ...graph
        .listForwardedDeclarations(graph.getExport(file, name))
        .map((source) => distances.get(source) ?? Infinity),
    );
  // An object that aggregates a library's exports is affected by every change, so its members are filtered
  // individually.
  const exports = listExports(project, files, (file, name) => getDistance(file, name) < Infinity).filter(
    ({ path, declarationFile }) => path.length === 1 || affectedFiles.has(declarationFile),
  );
  return removeDuplicates(exports).sort(
    (left, right) => getDistance(left.file, left.path[0]) - getDistance(right.file, right.path[0]),
  );
}
