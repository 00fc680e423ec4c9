/**
 * Connects Node's ES module loader to module scopes. A module of a scope has the scope's id in the query of its URL, so
 * each scope has its own instances. Other modules are unaffected.
 */
import { createRequire, type LoadHookSync, type ResolveHookSync, registerHooks } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";

export interface ScopeHooks {
  readonly resolveImport: ResolveHookSync;
  /** Returns the ES module source for a URL from `createScopedUrl`. */
  loadImport(url: URL): string;
}

type Exports = Record<string, unknown>;

/** The registry is global because generated modules use it, and because vitest loads a second instance of this file. */
const REGISTRY_KEY = "quarrel.scopes";
const SCOPE_QUERY = /\?quarrel=(\d+)/;
/** The specifier and file name prefix of a CommonJS or ES module that `requireGeneratedModule` provides. */
const GENERATED_PREFIX = fileURLToPath(new URL("./generated-", import.meta.url));

const generatedModules = new Map<string, { format: string; source: string }>();
let registry: ScopeHooks[] | undefined;
let importNatively: ((url: string) => Promise<Exports>) | undefined;

export function findScope(url: string | undefined): ScopeHooks | undefined {
  const id = url?.startsWith("file:") ? SCOPE_QUERY.exec(url)?.[1] : undefined;
  return id === undefined ? undefined : registry?.[Number(id)];
}

const resolveHook: ResolveHookSync = (specifier, context, nextResolve) => {
  if (generatedModules.has(specifier)) return { url: pathToFileURL(specifier).href, shortCircuit: true };
  if (findScope(specifier)) return { url: specifier, format: "module", shortCircuit: true };
  return (
    findScope(context.parentURL)?.resolveImport(specifier, context, nextResolve) ?? nextResolve(specifier, context)
  );
};

const loadHook: LoadHookSync = (url, context, nextLoad) => {
  const scope = findScope(url);
  if (scope) return { format: "module", source: scope.loadImport(new URL(url)), shortCircuit: true };
  const generated = generatedModules.size > 0 && url.startsWith("file:") && generatedModules.get(fileURLToPath(url));
  return generated ? { ...generated, shortCircuit: true } : nextLoad(url, context);
};

/** Returns the id of `scope`. A scope is never released, because Node cannot unload an ES module. */
export function registerScope(scope: ScopeHooks): number {
  if (!registry) {
    const key = Symbol.for(REGISTRY_KEY);
    if (!(key in globalThis)) Object.defineProperty(globalThis, key, { value: [] });
    registry = Reflect.get(globalThis, key) as ScopeHooks[];
    registerHooks({ resolve: resolveHook, load: loadHook });
  }
  return registry.push(scope) - 1;
}

/** Returns an expression that evaluates to the scope `id`. */
export function formatScopeReference(id: number): string {
  return `globalThis[Symbol.for("${REGISTRY_KEY}")][${id}]`;
}

export function createScopedUrl(file: string, id: number, parameters: Record<string, string> = {}): string {
  return `${pathToFileURL(file).href}?${new URLSearchParams({ quarrel: String(id), ...parameters })}`;
}

function requireGeneratedModule(format: "commonjs" | "module", source: string): unknown {
  const file = `${GENERATED_PREFIX}${crypto.randomUUID()}.${format === "module" ? "mjs" : "cjs"}`;
  generatedModules.set(file, { format, source });
  try {
    return createRequire(import.meta.url)(file);
  } finally {
    generatedModules.delete(file);
  }
}

/** Imports `url` with Node's loader. A test runner would redirect an `import()` in this file to its own loader. */
export function importUrl(url: string): Promise<Exports> {
  importNatively ??= requireGeneratedModule("commonjs", "module.exports = (url) => import(url);") as typeof importUrl;
  return importNatively(url);
}

/** Evaluates the ES module `url` synchronously. `require` itself caches by file name, which ignores the scope. */
export function requireUrl(url: string): Exports {
  const source = `export * as namespace from ${JSON.stringify(url)};`;
  return (requireGeneratedModule("module", source) as { namespace: Exports }).namespace;
}
