/** A digest of modules and of the project files that they import, computed without executing them. */
import { existsSync, readFileSync } from "node:fs";
import { computeDigest } from "../core/digest.ts";
import { findPackageDirectory, ProjectResolver } from "../loader/resolve.ts";
import { scanSpecifiers } from "../loader/specifiers.ts";

/** Line endings are normalized, so that checkouts on different platforms are equal. */
export function computeSourceDigest(entryFiles: readonly string[]): string {
  const resolver = new ProjectResolver();
  const files = new Set(entryFiles);
  const sources: string[] = [];
  for (const file of files) {
    const source = existsSync(file) ? readFileSync(file, "utf8").replaceAll("\r\n", "\n") : "";
    sources.push(source);
    for (const { specifier, kind } of scanSpecifiers(source)) {
      // Quarrel's own version is compared separately.
      const imported = /^quarrel(?:\/|$)/.test(specifier) ? undefined : resolver.resolveFile(specifier, file, kind);
      if (imported !== undefined && !findPackageDirectory(imported)) files.add(imported);
    }
  }
  return computeDigest(sources);
}
