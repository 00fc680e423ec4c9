/** The data that must be equal on two machines for a batch to produce the same result on both. */
import type { LoadedConfig } from "../config/config.ts";
import type { Selection } from "../config/targets.ts";
import { computeDigest } from "../core/digest.ts";
import { Random } from "../core/random.ts";
import type { Target } from "../engine/target.ts";
import { loadProfile } from "../files/estamora.ts";
import { VERSION } from "../fixtures/finding.ts";
import { parseModuleSpec } from "../loader/module.ts";
import { computeSourceDigest } from "./source-digest.ts";

/** The version of the batch payloads. */
const PROTOCOL_VERSION = 2;
const SAMPLED_CASES = 64;

export interface RunIdentity {
  readonly version: string;
  readonly config: string;
  readonly suites: readonly SuiteIdentity[];
}

interface SuiteIdentity {
  readonly name: string;
  readonly subjects: readonly string[];
  readonly code: string;
  readonly cases: string;
  readonly profile: string | null;
  readonly timeoutMs: number | null;
}

/** Returns the files of the module specs that the command line and the config provide for `suite`. */
function listModuleFiles(suite: string, selection: Selection, config: LoadedConfig): string[] {
  const definition = config.suites?.find(({ name }) => name === suite);
  const configuredSpecs = [
    ...Object.values(config.subjects?.[suite] ?? {}),
    ...Object.values(definition?.subjects ?? {}),
    definition?.reference,
  ];
  const toFiles = (specs: readonly unknown[], directory: string): string[] =>
    specs.flatMap((spec) => (typeof spec === "string" && parseModuleSpec(spec, directory)?.file) || []);
  return [
    ...toFiles([...selection.subjects, selection.oracle], process.cwd()),
    ...toFiles(configuredSpecs, config.directory),
  ];
}

function computeSuiteIdentity(
  { suite, subjects, timeoutMs }: Target,
  selection: Selection,
  config: LoadedConfig,
): SuiteIdentity {
  const nextCase = suite.generator.createBatch({ random: new Random(0), firstIndex: 0 });
  return {
    name: suite.name,
    subjects: subjects.map(({ name }) => name),
    code: computeSourceDigest(listModuleFiles(suite.name, selection, config)),
    cases: computeDigest(Array.from({ length: SAMPLED_CASES }, () => nextCase().case)),
    // The profile affects the verdicts but not the cases.
    profile: suite.name === "vectors" && selection.profile ? computeDigest(loadProfile(selection.profile)) : null,
    timeoutMs: timeoutMs ?? null,
  };
}

export function computeRunIdentity(
  targets: readonly Target[],
  selection: Selection,
  config: LoadedConfig,
): RunIdentity {
  const suites = targets.map((target) => computeSuiteIdentity(target, selection, config));
  return {
    version: `${VERSION} (protocol ${PROTOCOL_VERSION})`,
    config: computeSourceDigest(config.file === undefined ? [] : [config.file]),
    suites,
  };
}

/**
 * Returns the reason why a worker cannot join `run`, if any. If `local` has no suites, only the version and the config
 * are compared.
 */
export function findIdentityMismatch(run: RunIdentity, local: RunIdentity): string | undefined {
  if (run.version !== local.version) return `the run's version is ${run.version}, and the worker's is ${local.version}`;
  if (run.config !== local.config) return "the run's config, or a file that it imports, differs from the worker's";
  for (const [index, localSuite] of local.suites.entries()) {
    const { name, subjects, code, cases, profile, timeoutMs } = run.suites[index];
    if (subjects.join("\n") !== localSuite.subjects.join("\n")) {
      return `the run's subjects for ${name} are ${subjects.join(", ")}, and the worker's are ${localSuite.subjects.join(", ")}`;
    }
    if (code !== localSuite.code) return `the source of a subject or reference of ${name} differs`;
    if (cases !== localSuite.cases) return `the schema or the settings of ${name} differ`;
    if (profile !== localSuite.profile) return "the run's --profile differs from the worker's";
    if (timeoutMs !== localSuite.timeoutMs) return "the run's timeout differs from the worker's";
  }
  return undefined;
}
