/** Matches the exports of the working tree with those of a revision, also across moved files. */
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { TypeScriptProject } from "../../generators/sources/typescript-project.ts";
import { type Changes, isSourcePath } from "./changes.ts";
import { formatExportName } from "./export-spec.ts";
import { type FileExport, listExports } from "./selection.ts";

function countSharedLines(left: string, right: string): number {
  return new Set(left.split("\n")).intersection(new Set(right.split("\n"))).size;
}

export class BaseExports {
  private readonly changes: Changes;
  private readonly exportsByPath: ReadonlyMap<string, readonly FileExport[]>;

  /** Reads the base version of the files of `currentExports`, and every file from which one may have moved. */
  constructor(project: TypeScriptProject, changes: Changes, currentExports: readonly FileExport[]) {
    const replacedFiles = new Set(
      [...changes.revision.replacedFiles.keys()].filter(isSourcePath).map((path) => join(changes.baseGraph.root, path)),
    );
    const sameFiles = new Set(currentExports.flatMap(({ file }) => changes.getBaseFile(file) ?? []));
    const names = new Set(currentExports.map(({ path }) => path[0]));
    const exports = listExports(
      project,
      [...sameFiles.union(replacedFiles)],
      (file, name) => names.has(name) || replacedFiles.has(file),
    );
    this.changes = changes;
    this.exportsByPath = Map.groupBy(exports, ({ path }) => path.join("."));
  }

  findCounterpart(current: FileExport): FileExport | undefined {
    const { graph, baseGraph } = this.changes;
    const candidates = this.exportsByPath.get(current.path.join(".")) ?? [];
    const { source } = graph.getModule(current.file);
    const getSimilarity = ({ file }: FileExport): number => countSharedLines(source, baseGraph.getModule(file).source);
    return (
      candidates.find(({ file }) => this.toCurrentFile(file) === current.file) ??
      candidates
        // The name "default" does not identify an export, so a moved default export must also share half of its lines.
        .filter(
          (base) =>
            this.hasExportMoved(base) &&
            (base.path[0] !== "default" || 2 * getSimilarity(base) > countSharedLines(source, source)),
        )
        .sort((left, right) => getSimilarity(right) - getSimilarity(left))[0]
    );
  }

  /** Returns the names of the exports that their files no longer provide. */
  listMissingNames(): string[] {
    const { graph } = this.changes;
    return [...this.exportsByPath.values()]
      .flat()
      .filter((base) => base.path.length === 1 && this.hasExportMoved(base))
      .filter(
        ({ file, path }) =>
          !existsSync(this.toCurrentFile(file)) || !graph.mayProvideExport(this.toCurrentFile(file), path[0]),
      )
      .map((base) => this.getName(base));
  }

  /** Returns the name that `base` would have in the working tree. */
  getName({ file, path }: FileExport): string {
    return formatExportName(this.toCurrentFile(file), path);
  }

  private toCurrentFile(baseFile: string): string {
    return join(this.changes.graph.root, relative(this.changes.baseGraph.root, baseFile));
  }

  /** Returns true if `file` no longer declares the export at `path`. */
  private hasExportMoved({ file, declarationFile, path }: FileExport): boolean {
    const currentFile = this.toCurrentFile(file);
    return (
      file === declarationFile && (!existsSync(currentFile) || !this.changes.graph.declaresExport(currentFile, path[0]))
    );
  }
}
