/** Recreates the files of a git revision in a temporary directory, from which they load like any other project. */
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { listIgnoredPaths, type Revision, SYMLINK_MODE } from "./git.ts";

/**
 * Matches the files that are copied, because their real path affects module resolution. Other unchanged files are
 * linked.
 */
const COPIED_FILE = /\.(?:[cm]?[jt]sx?|json)$/;

export function isInsideDirectory(directory: string, path: string): boolean {
  return path === directory || path.startsWith(directory.endsWith(sep) ? directory : directory + sep);
}

/** Returns the directories in the relative path `path`, outermost first. */
function listAncestors(path: string): string[] {
  return dirname(path) === "." ? [] : [...listAncestors(dirname(path)), dirname(path)];
}

function hasDirectoryEntry(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Copies or links `source` to `target`. Does nothing if `source` does not exist, as in a sparse checkout. */
function mirrorFile(source: string, target: string): void {
  const stats = lstatSync(source, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
  else if (stats?.isFile() && COPIED_FILE.test(source)) copyFileSync(source, target, constants.COPYFILE_FICLONE);
  else if (stats) symlinkSync(source, target);
}

/**
 * Links the installed packages in `source`. A workspace package is linked to its directory in `treeRoot`, because the
 * revision would otherwise import the working tree's version of it.
 */
function linkPackages(source: string, target: string, root: string, treeRoot: string): void {
  mkdirSync(target, { recursive: true });
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    const [path, link] = [join(source, entry.name), join(target, entry.name)];
    if (!existsSync(path)) continue;
    if (entry.name.startsWith("@")) {
      linkPackages(path, link, root, treeRoot);
    } else if (!hasDirectoryEntry(link)) {
      const realPath = entry.isSymbolicLink() ? realpathSync(path) : path;
      const isWorkspace =
        isInsideDirectory(root, realPath) && !relative(root, realPath).split(sep).includes("node_modules");
      symlinkSync(isWorkspace ? join(treeRoot, relative(root, realPath)) : path, link);
    }
  }
}

/**
 * Writes `revision` under `temporaryDirectory`, and returns its root. Ignored files, such as generated code and
 * installed packages, are those of the working tree.
 */
export function createRevisionTree(revision: Revision, temporaryDirectory: string): string {
  const { root, entries, replacedFiles } = revision;
  // The tree includes the full path of the repository, so that each ancestor can have its node_modules and
  // package.json.
  const prefix = realpathSync(temporaryDirectory);
  const treeRoot = join(prefix, root);
  const createdDirectories = new Set<string>();
  function prepareTarget(path: string): string {
    const target = join(treeRoot, path);
    if (!createdDirectories.has(dirname(target))) mkdirSync(dirname(target), { recursive: true });
    createdDirectories.add(dirname(target));
    return target;
  }

  mkdirSync(treeRoot, { recursive: true });
  const realDirectories = new Set(
    entries
      .keys()
      .filter((path) => COPIED_FILE.test(path) || replacedFiles.has(path))
      .flatMap(listAncestors),
  );
  const linkedPaths = new Set<string>();
  for (const [path, { mode }] of entries) {
    const content = replacedFiles.get(path);
    // A directory with no script and no changed file is mirrored by a single symbolic link.
    const mirroredPath = listAncestors(path).find((directory) => !realDirectories.has(directory)) ?? path;
    if (linkedPaths.has(mirroredPath)) continue;
    linkedPaths.add(mirroredPath);
    if (!content) mirrorFile(join(root, mirroredPath), prepareTarget(mirroredPath));
    else if (mode === SYMLINK_MODE) symlinkSync(content, prepareTarget(path));
    else writeFileSync(prepareTarget(path), content);
  }
  const ignoredPaths = listIgnoredPaths(root).map((path) => path.replace(/\/$/, ""));
  const installations = new Set(
    ["package.json", ...entries.keys()]
      .filter((path) => basename(path) === "package.json")
      .map((path) => join(dirname(path), "node_modules")),
  );
  for (const path of ignoredPaths) {
    if (basename(path) === "node_modules") installations.add(path);
    // Git lists a directory and also its content, if no rule ignores the directory itself.
    else if (!hasDirectoryEntry(join(treeRoot, path)) && existsSync(dirname(join(treeRoot, path))))
      mirrorFile(join(root, path), join(treeRoot, path));
  }
  for (const path of installations) {
    const parent = dirname(join(treeRoot, path));
    // A symlinked `parent` resolves into the working tree, which must not be modified.
    if (
      existsSync(join(root, path)) &&
      existsSync(parent) &&
      isInsideDirectory(treeRoot, realpathSync(parent)) &&
      !lstatSync(join(treeRoot, path), { throwIfNoEntry: false })?.isSymbolicLink()
    )
      linkPackages(join(root, path), join(treeRoot, path), root, treeRoot);
  }
  for (let child = root; dirname(child) !== child; child = dirname(child)) {
    for (const path of ["node_modules", "package.json"].map((name) => join(dirname(child), name)))
      if (existsSync(path) && !hasDirectoryEntry(join(prefix, path))) symlinkSync(path, join(prefix, path));
  }
  return treeRoot;
}
