/** Compares the declarations of the working tree with those of a revision, and finds the files that they can affect. */
import { existsSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { diffArrays } from "diff";
import { parse as parseJsonc } from "jsonc-parser";
import { readSource } from "../loader/compile.ts";
import type { Revision } from "../loader/git.ts";
import { scanSpecifiers } from "../loader/specifiers.ts";
import { type Declaration, EFFECTS_KEY, getPackageName, ModuleGraph, NAMESPACE_KEY } from "./module-graph.ts";
import { SCRIPT_FILE, TEST_FILE } from "./syntax.ts";

/** Matches the names of the files that affect module resolution. */
const RESOLUTION_CONFIG = /^(?:package|[tj]sconfig.*)\.json$/;
const TOOL_CONFIG = /(?:^|\/)(?:\.[^/]*\/|[^/]*\.config\.\w+$)/;
const DEPENDENCY_KEYS = ["devDependencies", "peerDependencies", "optionalDependencies", "dependencies"];

/** Returns true for the relative path of a script that is not a test or the config of a tool. */
export function isSourcePath(path: string): boolean {
  return SCRIPT_FILE.test(path) && !TEST_FILE.test(path) && !TOOL_CONFIG.test(path);
}

function readDependencies(manifestText: string): Record<string, string> {
  const manifest = Object(parseJsonc(manifestText));
  return Object.assign({}, ...DEPENDENCY_KEYS.map((key) => manifest[key]));
}

export class Changes {
  readonly revision: Revision;
  readonly graph: ModuleGraph;
  readonly baseGraph: ModuleGraph;
  /** The modified and the new files of the working tree, as absolute paths. */
  readonly changedFiles: ReadonlySet<string>;
  /** Maps the name of each changed dependency to its version ranges at the revision and in the working tree. */
  readonly changedDependencies = new Map<string, readonly [string, string]>();
  private readonly hasConfigChange: boolean;
  private readonly changeFlags = new Map<Declaration, boolean>();

  /** `baseRoot` contains the files of `revision`. */
  constructor(revision: Revision, baseRoot: string) {
    const { root, entries, replacedFiles, workingFiles } = revision;
    this.revision = revision;
    this.graph = new ModuleGraph(root);
    this.baseGraph = new ModuleGraph(baseRoot);
    const changedPaths = workingFiles.filter((path) => replacedFiles.has(path) || !entries.has(path));
    this.changedFiles = new Set(changedPaths.map((path) => join(root, path)));
    this.hasConfigChange = [...changedPaths, ...replacedFiles.keys()].some(
      (path) => RESOLUTION_CONFIG.test(basename(path)) || !existsSync(join(root, path)),
    );
    for (const path of changedPaths.filter((candidate) => basename(candidate) === "package.json")) {
      const current = readDependencies(readFileSync(join(root, path), "utf8"));
      for (const [name, range] of Object.entries(readDependencies(String(replacedFiles.get(path) ?? ""))))
        if (current[name] !== undefined && current[name] !== range)
          this.changedDependencies.set(name, [range, current[name]]);
    }
  }

  /** Returns the path that `file` has in the tree of the revision, or undefined if it did not exist. */
  getBaseFile(file: string): string | undefined {
    const baseFile = join(this.baseGraph.root, relative(this.graph.root, file));
    return existsSync(baseFile) ? baseFile : undefined;
  }

  isDeclarationChanged(declaration: Declaration): boolean {
    return this.changeFlags.getOrInsertComputed(declaration, () => {
      const { file, key, links } = declaration;
      const isFileChanged = this.changedFiles.has(file);
      if (!isFileChanged && !(this.hasConfigChange && links.some(({ specifier }) => specifier))) return false;
      if (!SCRIPT_FILE.test(file)) return key === EFFECTS_KEY;
      const baseFile = this.getBaseFile(file);
      const baseDeclaration = baseFile && this.baseGraph.findDeclaration(baseFile, key);
      return (
        !baseDeclaration || this.baseGraph.getFingerprint(baseDeclaration) !== this.graph.getFingerprint(declaration)
      );
    });
  }

  /** Returns the source files that are changed or that import a changed file or package, directly or indirectly. */
  listAffectedFiles(): string[] {
    const { root, workingFiles } = this.revision;
    const scripts = workingFiles.filter((path) => SCRIPT_FILE.test(path)).map((path) => join(root, path));
    const affectedFiles = new Set(this.changedFiles);
    const importers = new Map<string, string[]>();
    for (const file of this.changedFiles.size > 0 || this.hasConfigChange ? scripts : []) {
      for (const { specifier } of scanSpecifiers(readFileSync(file, "utf8"))) {
        const importedFile = this.graph.resolveProjectFile(specifier, file);
        if (importedFile) importers.getOrInsert(importedFile, []).push(file);
        const isPackageChanged = this.changedDependencies.has(getPackageName(specifier));
        if (isPackageChanged || this.hasResolutionChanged(specifier, file, importedFile)) affectedFiles.add(file);
      }
    }
    for (const file of affectedFiles) for (const importer of importers.get(file) ?? []) affectedFiles.add(importer);
    return [...affectedFiles].filter((file) => isSourcePath(relative(root, file)));
  }

  /**
   * Returns the distance of each affected declaration of `files` from the nearest change. A changed declaration that no
   * export uses affects its whole module, because it may have a side effect at load time. The declarations in
   * `ignoredChanges` are treated as unchanged.
   */
  computeDistances(
    files: readonly string[],
    ignoredChanges: ReadonlySet<Declaration> = new Set(),
  ): Map<Declaration, number> {
    const { graph } = this;
    const reached = graph.listReachableDeclarations(
      files.map((file) => graph.findDeclaration(file, NAMESPACE_KEY) as Declaration),
    );
    const dependents = new Map<Declaration, Declaration[]>();
    for (const declaration of reached)
      for (const dependency of graph.getDependencies(declaration).declarations)
        dependents.getOrInsert(dependency, []).push(declaration);
    const hasUnusedChange = ({ file, key }: Declaration): boolean =>
      key === EFFECTS_KEY &&
      this.changedFiles.has(file) &&
      graph
        .getModule(file)
        .declarations.values()
        .some(
          (declaration) =>
            declaration.nodes.some(({ type }) => type === "VariableDeclarator") &&
            !dependents.has(declaration) &&
            this.isDeclarationChanged(declaration),
        );
    const seeds = reached.filter(
      (declaration) =>
        (this.isDeclarationChanged(declaration) && !ignoredChanges.has(declaration)) ||
        hasUnusedChange(declaration) ||
        graph.getDependencies(declaration).packages.some((name) => this.changedDependencies.has(name)),
    );
    const distances = new Map(seeds.map((declaration) => [declaration, 0]));
    for (const [declaration, distance] of distances)
      for (const dependent of dependents.get(declaration) ?? []) distances.getOrInsert(dependent, distance + 1);
    return distances;
  }

  /** Returns the numbers of the added and modified lines of `file` that are inside a changed declaration. */
  listChangedLines(file: string): number[] {
    const { source, declarations } = this.graph.getModule(file);
    const baseFile = this.getBaseFile(file);
    const splitLines = (text: string): string[] => text.split("\n").map((line) => line.trim());
    const lines = splitLines(source);
    const lineEnds = [...`${source}\n`.matchAll(/\n/g)].map(({ index }) => index);
    const nodes = [...declarations.values()]
      .filter((declaration) => this.isDeclarationChanged(declaration))
      .flatMap((declaration) => declaration.nodes);
    const changedLines: number[] = [];
    let index = 0;
    for (const { added, removed, count } of diffArrays(baseFile ? splitLines(readSource(baseFile)) : [], lines)) {
      for (const end = removed ? index : index + count; index < end; index++) {
        const isCode = added && /[\w$]/.test(lines[index]) && !/^\/?[/*]/.test(lines[index]);
        if (isCode && nodes.some((node) => node.start < lineEnds[index] && node.end > (lineEnds[index - 1] ?? 0)))
          changedLines.push(index + 1);
      }
    }
    return changedLines;
  }

  private hasResolutionChanged(specifier: string, file: string, importedFile: string | undefined): boolean {
    const baseFile = this.hasConfigChange ? this.getBaseFile(file) : undefined;
    if (baseFile === undefined) return false;
    const baseImport = this.baseGraph.resolveProjectFile(specifier, baseFile);
    return (
      (baseImport && relative(this.baseGraph.root, baseImport)) !==
      (importedFile && relative(this.graph.root, importedFile))
    );
  }
}
