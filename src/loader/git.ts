/** Reads a git revision with plumbing commands only, none of which writes to the working tree, the index or a ref. */
import { spawnSync } from "node:child_process";
import { lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";

export const SYMLINK_MODE = "120000";
const SUBMODULE_MODE = "160000";

export interface TreeEntry {
  readonly mode: string;
  readonly objectId: string;
}

/** A commit, compared with the working tree. Paths are relative to `root`. */
export interface Revision {
  /** The real path of the working tree. */
  readonly root: string;
  readonly commit: string;
  readonly entries: ReadonlyMap<string, TreeEntry>;
  /** The content at the commit of each file that is now modified or deleted. */
  readonly replacedFiles: ReadonlyMap<string, Buffer>;
  readonly changedSubmodules: readonly string[];
  /** The tracked and the untracked files of the working tree, without the ignored ones. */
  readonly workingFiles: readonly string[];
}

function runGit(directory: string, args: readonly string[], input?: string): Buffer {
  const { error, status, stdout, stderr } = spawnSync("git", args, { cwd: directory, input, maxBuffer: Infinity });
  if (error) throw new UsageError(`Cannot run git, which is required to read a revision: ${error.message}`);
  if (status !== 0) throw new UsageError(`git ${args[0]} failed in ${directory}: ${String(stderr).trim()}`);
  return stdout;
}

/** Returns the NUL-terminated fields of the output. */
function listFields(directory: string, [command, ...args]: readonly string[]): string[] {
  return String(runGit(directory, [command, "-z", ...args]))
    .split("\0")
    .slice(0, -1);
}

function resolveCommit(root: string, name: string): string {
  try {
    return String(runGit(root, ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`])).trim();
  } catch {
    const isShallow = String(runGit(root, ["rev-parse", "--is-shallow-repository"])).trim() === "true";
    const advice = isShallow
      ? "This clone is shallow: run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout."
      : name === "HEAD"
        ? "Commit the version to compare with."
        : "If it is a remote branch, fetch it and write origin/NAME.";
    throw new UsageError(`The repository has no commit "${name}". ${advice}`);
  }
}

function readBlobs(root: string, objectIds: readonly string[]): Buffer[] {
  const output = runGit(root, ["cat-file", "--batch"], objectIds.map((id) => `${id}\n`).join(""));
  let offset = 0;
  return objectIds.map((objectId) => {
    const start = output.indexOf("\n", offset) + 1;
    const size = Number(output.toString("latin1", offset, start).split(" ")[2]);
    if (Number.isNaN(size))
      throw new UsageError(`The repository lacks object ${objectId}. Run \`git fetch --refetch\`.`);
    offset = start + size + 1;
    return output.subarray(start, start + size);
  });
}

/** Returns true if `file` contains `content`, ignoring the line endings that `core.autocrlf` converts. */
function hasContent(file: string, content: Buffer): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return false;
  const current = stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  const normalizeLineEndings = (bytes: Buffer): string => bytes.toString("latin1").replaceAll("\r\n", "\n");
  return current.equals(content) || normalizeLineEndings(current) === normalizeLineEndings(content);
}

export function findRepositoryRoot(directory: string): string {
  return realpathSync(String(runGit(directory, ["rev-parse", "--show-toplevel"])).replace(/\n$/, ""));
}

export function listWorkingFiles(root: string): string[] {
  const paths = new Set(
    listFields(root, ["ls-files", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"]),
  );
  return [...paths].filter((path) => lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile());
}

/** Returns the git-ignored paths under `root`. An ignored directory is one entry with a trailing slash. */
export function listIgnoredPaths(root: string): string[] {
  return listFields(root, ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory"]);
}

/** Resolves `name` in the repository that contains `directory`. */
export function readRevision(directory: string, name: string): Revision {
  const root = findRepositoryRoot(directory);
  const commit = resolveCommit(root, name);
  const entries = new Map(
    listFields(root, ["ls-tree", "-r", commit]).map((line) => {
      const [mode, , objectId] = line.slice(0, line.indexOf("\t")).split(" ");
      return [line.slice(line.indexOf("\t") + 1), { mode, objectId }];
    }),
  );
  // Unlike `git diff`, `diff-index` does not refresh the index, so it also lists files whose timestamp alone changed.
  const candidates = listFields(root, ["diff-index", "--name-only", "--no-renames", commit]);
  const { submodules = [], files = [] } = Object.groupBy(
    [...new Set(candidates)].filter((path) => entries.has(path)),
    (path) => (entries.get(path)?.mode === SUBMODULE_MODE ? "submodules" : "files"),
  );
  const blobs = readBlobs(
    root,
    files.map((path) => (entries.get(path) as TreeEntry).objectId),
  );
  const replacedFiles = new Map(
    files.flatMap((path, index) => (hasContent(join(root, path), blobs[index]) ? [] : [[path, blobs[index]] as const])),
  );
  return { root, commit, entries, replacedFiles, changedSubmodules: submodules, workingFiles: listWorkingFiles(root) };
}
