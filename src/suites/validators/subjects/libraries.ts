/**
 * Configures each library for standard behavior, and lists the schemas that it rejects by design. No library may access
 * the network.
 */
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Json } from "../../../core/json.ts";

export type DraftName = "draft-04" | "draft-06" | "draft-07" | "2019-09" | "2020-12";
export type ValidateFunction = (instance: Json) => unknown;
export type CompileFunction = (
  schema: Json,
  draft: DraftName,
  assertFormats: boolean,
) => ValidateFunction | Promise<ValidateFunction>;

export interface Library {
  readonly name: string;
  readonly packageName: string;
  /** Earlier versions lack the API used here, or cannot be loaded with `require`. */
  readonly versionMin: string;
  /** The drafts that the library documents as supported. */
  readonly drafts: readonly DraftName[];
  /** Matches the errors with which the library intentionally rejects a schema that the specification allows. */
  readonly unsupportedSchemaError?: RegExp;
  /** The standard formats that the library, as it is set up here, does not implement. */
  readonly unsupportedFormats?: readonly string[];
  /** `require` resolves from the library's directory. */
  loadCompiler(require: NodeJS.Require, version: string): Promise<CompileFunction>;
}

export const DRAFT_NAMES: readonly DraftName[] = ["draft-04", "draft-06", "draft-07", "2019-09", "2020-12"];

export function isVersionAtLeast(version: string, minVersion: string): boolean {
  return version.localeCompare(minVersion, "en", { numeric: true }) >= 0;
}

function getMetaSchemaUri(draft: DraftName): string {
  return draft.startsWith("draft")
    ? `http://json-schema.org/${draft}/schema#`
    : `https://json-schema.org/draft/${draft}/schema`;
}

const AJV_MODULES: Readonly<Record<DraftName, string>> = {
  "draft-04": "ajv-draft-04",
  "draft-06": "ajv",
  "draft-07": "ajv",
  "2019-09": "ajv/dist/2019.js",
  "2020-12": "ajv/dist/2020.js",
};

const ajv: Library = {
  name: "ajv",
  packageName: "ajv",
  versionMin: "8",
  drafts: DRAFT_NAMES,
  unsupportedSchemaError: /only supports hash fragment reference|enum must have non-empty array/,
  unsupportedFormats: ["iri", "iri-reference"],
  loadCompiler: async (require) => (schema, draft, assertFormats) => {
    const { default: Ajv } = (draft === "draft-04" ? createRequire(import.meta.url) : require)(AJV_MODULES[draft]);
    // An instance retains everything it compiles, so each schema gets a new instance, without the expensive
    // meta-schemas.
    const instance = new Ajv({
      meta: false,
      validateSchema: false,
      logger: false,
      strict: false,
      validateFormats: assertFormats,
      ownProperties: true,
      ignoreKeywordsWithRef: draft.startsWith("draft"),
    });
    if (assertFormats) createRequire(import.meta.url)("ajv-formats")(instance, { keywords: false });
    return instance.compile(schema);
  },
};

const hyperjump: Library = {
  name: "hyperjump",
  packageName: "@hyperjump/json-schema",
  versionMin: "1.7",
  drafts: DRAFT_NAMES,
  async loadCompiler(require) {
    const importLibraryModule = (name: string) => import(pathToFileURL(require.resolve(name)).href);
    const { removeUriSchemePlugin } = await importLibraryModule("@hyperjump/browser");
    for (const scheme of ["http", "https", "file"]) removeUriSchemePlugin(scheme);
    for (const draft of DRAFT_NAMES)
      await importLibraryModule(`@hyperjump/json-schema/${draft.replace(/^2/, "draft-2")}`);
    const { registerSchema, unregisterSchema, validate, setShouldValidateFormat } = await importLibraryModule(
      "@hyperjump/json-schema/draft-2020-12",
    );
    const uri = "https://case.invalid/schema";
    return async (schema, draft, assertFormats) => {
      if (assertFormats) await importLibraryModule("@hyperjump/json-schema/formats");
      try {
        registerSchema(schema, uri, getMetaSchemaUri(draft));
        const validator = await validate(uri);
        return (instance) => {
          setShouldValidateFormat?.(assertFormats);
          return validator(instance).valid;
        };
      } finally {
        unregisterSchema(uri);
      }
    };
  },
};

const cfworker: Library = {
  name: "cfworker",
  packageName: "@cfworker/json-schema",
  versionMin: "4",
  drafts: ["draft-04", "draft-07", "2019-09", "2020-12"],
  unsupportedFormats: ["iri", "iri-reference"],
  async loadCompiler(require, version) {
    const { Validator } = require("@cfworker/json-schema");
    return (schema, draft) => {
      const defaultDraft = draft.replace("draft-0", "");
      const validator = new Validator(schema, isVersionAtLeast(version, "5") ? { defaultDraft } : defaultDraft);
      return (instance) => validator.validate(instance).valid;
    };
  },
};

const schemasafe: Library = {
  name: "schemasafe",
  packageName: "@exodus/schemasafe",
  versionMin: "1.0.1",
  drafts: DRAFT_NAMES,
  // The library is documented to throw on a schema that is probably erroneous, such as one with a rule that can never
  // apply.
  unsupportedSchemaError:
    /^(?:Unexpected rules in type|No valid types|One type allowed|Invalid maxItems|Unknown required|Unrecognized format)/,
  async loadCompiler(require) {
    const { validator } = require("@exodus/schemasafe");
    return (schema, draft, assertFormats) =>
      validator(schema, {
        mode: "spec",
        isJSON: true,
        formatAssertion: assertFormats,
        $schemaDefault: getMetaSchemaUri(draft),
      });
  },
};

const jsonSchemaLibrary: Library = {
  name: "json-schema-library",
  packageName: "json-schema-library",
  versionMin: "10.1",
  drafts: DRAFT_NAMES,
  unsupportedFormats: ["iri", "iri-reference"],
  async loadCompiler(require) {
    const { compileSchema, draft04, draft06, draft07, draft2019, draft2020 } = require("json-schema-library");
    return (schema, _draft, assertFormats) => {
      if (assertFormats)
        require("json-schema-library/formats").addFormats([draft04, draft06, draft07, draft2019, draft2020]);
      const node = compileSchema(schema, { formatAssertion: assertFormats });
      return (instance) => node.validate(instance).valid;
    };
  },
};

export const LIBRARIES: readonly Library[] = [ajv, hyperjump, cfworker, schemasafe, jsonSchemaLibrary];
