/** Resolves the shared command-line options against the config. */
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { basename, resolve } from "node:path";
import { findConfig, type LoadedConfig, loadConfig, resolveFixturesDirectory } from "../config/config.ts";
import { getSuiteNames, type Selection } from "../config/targets.ts";
import { createWorkerFactory } from "../config/worker-factory.ts";
import { UsageError } from "../core/errors.ts";
import { toSlug } from "../core/slug.ts";
import { isExportSpec } from "../diff/export-spec.ts";
import type { Worker } from "../engine/workers/tasks.ts";
import { getSubjectName } from "../suites/typed/plan.ts";

export interface SharedOptions {
  readonly config?: string;
  readonly subject?: readonly string[];
  readonly schema?: string;
  readonly openapi?: string;
  readonly operation?: readonly string[];
  readonly rateLimit?: number;
  readonly oracle?: string;
  /** The fixture files whose expected outputs replace the oracle. `replay` sets it; it is not a command-line option. */
  readonly recorded?: readonly string[];
  readonly profile?: string;
  readonly assertFormats?: boolean;
  readonly header?: readonly string[];
  readonly timeout?: number;
  readonly workers?: number;
  readonly seed?: number;
  readonly fixtures?: string;
  readonly out?: string;
  readonly corpus?: string;
  readonly json?: boolean;
}

export interface Setup {
  readonly config: LoadedConfig;
  readonly selection: Selection;
  readonly seed: number;
  readonly workers: number;
  readonly fixtures: string;
  readonly out: string;
  readonly corpus?: string;
  createWorker(): Worker;
}

function parseHeader(line: string): [string, string] {
  const [, name, value] = /^\s*([\w-]+)\s*:\s*(.*)$/.exec(line) ?? [];
  // The error omits `line`, because it may contain a secret.
  if (name === undefined) throw new UsageError('Write each --header as "Name: value".');
  return [name, value];
}

/**
 * `--schema` or `--openapi` creates an ad hoc suite unless a known suite is requested. Its name is the requested name, or else the
 * file name.
 */
function getAdHocSuiteName(
  { schema: schemaFile, openapi, oracle }: SharedOptions,
  requestedNames: readonly string[],
  knownNames: readonly string[],
): string | undefined {
  const schema = schemaFile ?? openapi;
  if (openapi !== undefined && knownNames.includes(requestedNames[0]))
    throw new UsageError(
      `Suite ${requestedNames[0]} does not accept --openapi. Omit the suite name to create a suite from the document.`,
    );
  const isAdHoc = schema !== undefined && (requestedNames.length === 0 || !knownNames.includes(requestedNames[0]));
  if (oracle !== undefined && !isAdHoc)
    throw new UsageError(
      "--oracle requires --schema or --openapi, and cannot be used with a built-in or configured suite.",
    );
  if (schema !== undefined && !isAdHoc && !requestedNames.includes("validators")) {
    throw new UsageError(
      `Suite ${requestedNames[0]} does not accept --schema. Omit the suite name to create a suite from the schema.`,
    );
  }
  if (!isAdHoc) return undefined;
  // A name that looks like a path is rejected, because `check a.json b.json --schema ...` would otherwise skip a.json.
  if (requestedNames.length > 0 && (/[./\s]/.test(requestedNames[0]) || requestedNames[0] === "-")) {
    throw new UsageError(
      `"${requestedNames[0]}" is not a valid suite name. With --schema, pass any identifier before the files.`,
    );
  }
  const name = requestedNames[0] ?? toSlug(basename(schema.split("#")[0]).replace(/(?:\.schema)?\.\w+$/, ""));
  return knownNames.includes(name) ? `${name}-schema` : name;
}

/**
 * Rejects a `--profile` that no suite uses, since the run would appear to have checked it. An empty `suites` means all
 * suites.
 */
export function validateProfileOption({ profile }: Selection, suites: readonly string[]): void {
  if (profile !== undefined && suites.length > 0 && !suites.includes("vectors")) {
    throw new UsageError(`--profile is for the suite vectors, and does not apply to ${suites.join(" or ")}.`);
  }
}

/** Redirects stdout to stderr during `action`, so that output from loading a config does not corrupt `--json`. */
async function runWithRedirectedStdout<Result>(action: () => Promise<Result>): Promise<Result> {
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    return await action();
  } finally {
    process.stdout.write = write;
  }
}

/** Resolves `options` against the config. `suites` are the suite names from the command line. */
export async function resolveSetup(options: SharedOptions, suites: readonly string[] = []): Promise<Setup> {
  // The suite name may come from a fixture, so it selects an export only if `--subject` names the same export.
  const [name] = suites;
  if (name === undefined || !isExportSpec(name) || !options.subject?.includes(getSubjectName(name)))
    return resolveSuiteSetup(options, suites);
  const { createExportSetup } = await import("./export-setup.ts");
  const setup = createExportSetup(await resolveSuiteSetup({ ...options, oracle: undefined }, []));
  const planner = await setup.createPlanner({ specs: [name], reference: options.oracle });
  planner.planRound();
  const { exports } = planner.getPlan();
  if (exports[0].skipReason) throw new UsageError(`${name} cannot be tested: ${exports[0].skipReason}.`);
  return { ...setup, selection: { ...setup.selection, adHoc: name } };
}

async function resolveSuiteSetup(options: SharedOptions, suites: readonly string[]): Promise<Setup> {
  const toAbsolutePath = (path: string | undefined): string | undefined =>
    path === undefined ? undefined : resolve(path);
  const config = await runWithRedirectedStdout(() => loadConfig(toAbsolutePath(options.config) ?? findConfig()));
  const resolveDirectory = (key: "out" | "corpus"): string | undefined =>
    toAbsolutePath(options[key]) ?? (config[key] === undefined ? undefined : resolve(config.directory, config[key]));
  const apiOptions = {
    openapi: toAbsolutePath(options.openapi),
    operations: options.operation,
    rateLimit: options.rateLimit,
  };
  const hasApiSuite = options.openapi !== undefined || config.suites?.some((suite) => "openapi" in suite);
  if (!hasApiSuite && (options.operation ?? options.rateLimit) !== undefined)
    throw new UsageError("--operation and --rate-limit require --openapi, or a suite with that key.");
  const selection: Selection = {
    config: config.file,
    subjects: options.subject ?? [],
    schema: toAbsolutePath(options.schema),
    api: Object.fromEntries(Object.entries(apiOptions).filter(([, value]) => value !== undefined)),
    oracle: options.oracle,
    recorded: options.recorded,
    adHoc: getAdHocSuiteName(options, suites, getSuiteNames(config)),
    profile: toAbsolutePath(options.profile),
    assertFormats: options.assertFormats,
    timeoutMs: options.timeout,
    headers: Object.fromEntries((options.header ?? []).map(parseHeader)),
  };
  validateProfileOption(selection, selection.adHoc === undefined ? suites : [selection.adHoc]);
  return {
    config,
    selection,
    seed: options.seed ?? randomInt(2 ** 31),
    // With `--openapi`, the default is one worker: only one process at a time may use the service, so more would delay
    // triage.
    workers: options.workers ?? (options.openapi === undefined ? availableParallelism() : 1),
    fixtures: resolveFixturesDirectory(options.fixtures, config),
    out: resolveDirectory("out") ?? resolve(config.directory, "reports"),
    corpus: resolveDirectory("corpus"),
    createWorker: createWorkerFactory(selection, config),
  };
}
