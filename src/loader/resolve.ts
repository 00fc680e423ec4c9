/** Resolves the specifiers that TypeScript and bundlers accept and Node does not. */
import { createRequire } from "node:module";
import type { ResolverFactory, TsconfigCompilerOptions } from "oxc-resolver";
import { resolveScript } from "../core/script-path.ts";
import { createResolver } from "./oxc.ts";

/** Matches the directory of the installed package that contains a file. */
const PACKAGE_DIRECTORY = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const RESOLVER_OPTIONS = {
  tsconfig: "auto" as const,
  extensions: [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"],
  // As in TypeScript, a source file takes precedence over the output of a previous build.
  extensionAlias: {
    ".js": [".ts", ".tsx", ".js", ".jsx"],
    ".jsx": [".tsx", ".jsx"],
    ".mjs": [".mts", ".mjs"],
    ".cjs": [".cts", ".cjs"],
  },
};

export type ImportKind = "import" | "require";

export function findPackageDirectory(file: string): string | undefined {
  return PACKAGE_DIRECTORY.exec(file)?.[0];
}

/** Returns the file of the running Quarrel for `quarrel`, its subpaths and the helpers that transformed code imports. */
export function resolveQuarrelSpecifier(specifier: string): string | undefined {
  // The script exports point into `dist`, which is absent or stale when Quarrel runs from source.
  if (specifier === "quarrel") return resolveScript("index");
  if (specifier === "quarrel/vitest") return resolveScript("vitest");
  const isProvided = specifier.startsWith("quarrel/") || specifier.startsWith("@oxc-project/runtime/");
  return isProvided ? createRequire(import.meta.url).resolve(specifier) : undefined;
}

/**
 * Resolves the specifiers of a project. It caches file system lookups, so create a new instance after the files change.
 */
export class ProjectResolver {
  private readonly resolvers = new Map<string, ResolverFactory>();

  getCompilerOptions(file: string): TsconfigCompilerOptions {
    if (findPackageDirectory(file)) return {};
    return this.getResolver([]).findTsconfigSync(file)?.tsconfig.compilerOptions ?? {};
  }

  resolveFile(specifier: string, importer: string, kind: ImportKind): string | undefined {
    const conditions = ["node", "module-sync", kind, ...(this.getCompilerOptions(importer).customConditions ?? [])];
    return this.getResolver(conditions).resolveFileSync(importer, specifier).path;
  }

  private getResolver(conditionNames: string[]): ResolverFactory {
    return this.resolvers.getOrInsertComputed(conditionNames.join(), () =>
      createResolver({ ...RESOLVER_OPTIONS, conditionNames }),
    );
  }
}
