/** Loads copies of a module with modified sources. */
import { type Exports, ModuleScope } from "./scope.ts";

/**
 * Returns a function that imports a new instance of `file` and of the project files that it imports, each passed through
 * `rewriteSource`. The instances share one set of installed packages, which no other code uses,
 * except for the packages that contain one of `projectFiles`.
 */
export function createVariantImporter(
  file: string,
): (rewriteSource: (source: string, file: string) => string, projectFiles?: readonly string[]) => Promise<Exports> {
  const packageScope = new ModuleScope();
  let cacheScope: ModuleScope | undefined;
  return (rewriteSource, projectFiles) => {
    const scope = new ModuleScope({ rewriteSource, projectFiles, packageScope, cacheScope });
    cacheScope = scope;
    return scope.importFile(file);
  };
}
