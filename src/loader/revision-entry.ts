/** Loads the version of a subject's module at a git revision. */
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { SubjectEntry } from "../core/subject.ts";
import { createTemporaryDirectory } from "../process/registry.ts";
import { readRevision } from "./git.ts";
import { type AdaptExport, createModuleEntry, type ModuleSpec } from "./module.ts";
import { createRevisionTree } from "./revision-tree.ts";

function getStem(path: string): string {
  return basename(path).replace(/\..*/, "");
}

/**
 * Returns the version of `providedFile` at revision `spec`. If the revision has no such path, the file is assumed to
 * have been moved, and the only deleted file with the same name is used.
 */
function findBaseFile(spec: string, providedFile: string): string {
  const file = realpathSync(providedFile);
  const revision = readRevision(dirname(file), spec.slice(spec.indexOf(":") + 1));
  const path = relative(revision.root, file);
  const candidates = revision.entries.has(path)
    ? [path]
    : [...revision.replacedFiles.keys()].filter(
        (other) => getStem(other) === getStem(path) && !existsSync(join(revision.root, other)),
      );
  if (candidates.length !== 1)
    throw new UsageError(`${file} does not exist at ${spec}, so it has no version to compare with.`);
  return join(createRevisionTree(revision, createTemporaryDirectory()), candidates[0]);
}

/** Returns the entry for the revision in `spec`, which has the form `git:REV`. Git runs only when the entry loads. */
export function bindRevisionEntry(
  spec: string,
  module: ModuleSpec,
): (adaptExport: AdaptExport | undefined) => SubjectEntry<never> {
  return (adaptExport) => ({
    name: "the reference",
    summary: "a git revision",
    isDefault: true,
    load: async () =>
      createModuleEntry(
        { ...module, file: findBaseFile(spec, module.file), name: `${module.name} at ${spec}` },
        adaptExport,
      ).load(),
  });
}
