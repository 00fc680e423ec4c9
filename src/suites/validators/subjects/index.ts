/** JSON Schema libraries as subjects. The project's installed version of a library takes precedence over Quarrel's. */
import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { memoizeSchemaCompiler } from "../../../contracts/schema-cache.ts";
import { UNSUPPORTED_SCHEMA, type ValidatorCase } from "../../../contracts/validators.ts";
import { getErrorMessage, UsageError } from "../../../core/errors.ts";
import { hasMatchingLeaf, isObject, type Json } from "../../../core/json.ts";
import type { Subject, SubjectEntry } from "../../../core/subject.ts";
import { isStackOverflow } from "../../../core/thrown-error.ts";
import {
  type CompileFunction,
  DRAFT_NAMES,
  type DraftName,
  isVersionAtLeast,
  LIBRARIES,
  type Library,
  type ValidateFunction,
} from "./libraries.ts";

interface Installation {
  readonly require: NodeJS.Require;
  readonly version: string;
}

export const VALIDATOR_SUBJECTS: readonly SubjectEntry<ValidatorCase>[] = LIBRARIES.map((library) => ({
  name: library.name,
  summary: `${library.packageName}, on ${library.drafts.join(", ")}`,
  isDefault: true,
  getUnavailableReason: () => (findInstallation(library) ? undefined : getInstallCommand(library)),
  load: () => loadSubject(library),
}));

function getInstallCommand({ packageName }: Library): string {
  return `npm install --save-dev ${packageName}@latest`;
}

function findInstallation({ packageName, versionMin }: Library): Installation | undefined {
  // Search the resolution paths instead of calling `require.resolve`, because a package need not export its
  // package.json.
  return [join(process.cwd(), "package.json"), import.meta.url]
    .flatMap((origin) => createRequire(origin).resolve.paths(packageName) ?? [])
    .map((directory) => join(directory, packageName, "package.json"))
    .filter((manifest) => existsSync(manifest))
    .map((manifest) => {
      const require = createRequire(realpathSync(manifest));
      return { require, version: require(manifest).version };
    })
    .find(({ version }) => isVersionAtLeast(version, versionMin));
}

function getDraftName(schema: Json): DraftName {
  const uri = isObject(schema) ? String(schema.$schema) : "";
  return DRAFT_NAMES.find((name) => uri.includes(name)) ?? "2020-12";
}

function usesUnsupportedFormat({ unsupportedFormats = [] }: Library, schema: Json): boolean {
  return hasMatchingLeaf(schema, (leaf) => unsupportedFormats.includes(leaf as string));
}

/**
 * Throws a `UsageError` for a version with an incompatible API, which would otherwise report a false positive for every
 * schema.
 */
async function loadCompiler(library: Library, { require, version }: Installation): Promise<CompileFunction> {
  try {
    const compileSchema = await library.loadCompiler(require, version);
    (await compileSchema({ type: "null" }, "2020-12", false))(null);
    return compileSchema;
  } catch (error) {
    const [cause] = getErrorMessage(error).split("\n");
    throw new UsageError(
      `Quarrel cannot call ${library.packageName} ${version} (${cause}). Give --subject a module of your own that does.`,
    );
  }
}

async function loadSubject(library: Library): Promise<Subject<ValidatorCase>> {
  const installation = findInstallation(library);
  if (!installation)
    throw new UsageError(`${library.packageName} is not installed. Run: ${getInstallCommand(library)}`);
  const compileSchema = await loadCompiler(library, installation);
  const createValidatorCache = () =>
    [false, true].map((assertFormats) =>
      memoizeSchemaCompiler((schema) => compileValidator(library, compileSchema, schema, assertFormats)),
    );
  let caches = createValidatorCache();
  let wasInterrupted = false;
  return {
    versions: { [library.packageName]: installation.version },
    supportsCase: ({ schema, assertFormats }) =>
      library.drafts.includes(getDraftName(schema)) && !(assertFormats && usesUnsupportedFormat(library, schema)),
    run({ schema, instance, assertFormats }: ValidatorCase) {
      // A validator that compiles lazily retains everything that an infinite recursion compiled, up to hundreds of
      // megabytes.
      if (wasInterrupted) caches = createValidatorCache();
      // A timeout skips `catch`, so the flag remains set.
      wasInterrupted = true;
      try {
        const validateInstance = caches[assertFormats ? 1 : 0](schema);
        const output =
          validateInstance instanceof Promise
            ? validateInstance.then((validateResolved) => validateResolved(instance))
            : validateInstance(instance);
        wasInterrupted = false;
        return output;
      } catch (error) {
        wasInterrupted = isStackOverflow(getErrorMessage(error));
        throw error;
      }
    },
  };
}

/** If `schema` does not compile, returns a validator that throws the error, so that the failure is cached too. */
function compileValidator(
  library: Library,
  compileSchema: CompileFunction,
  schema: Json,
  assertFormats: boolean,
): ValidateFunction | Promise<ValidateFunction> {
  try {
    return compileSchema(schema, getDraftName(schema), assertFormats);
  } catch (error) {
    const isByDesign = library.unsupportedSchemaError?.test(getErrorMessage(error));
    const compileError = isByDesign ? new Error(`${UNSUPPORTED_SCHEMA}: ${getErrorMessage(error)}`) : error;
    return () => {
      throw compileError;
    };
  }
}
