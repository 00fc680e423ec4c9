/**
 * Adapts the schema of a validation library to a source of cases. A case is an input of the schema; the user's code
 * receives the schema's output.
 */
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { isValid } from "../../oracles/json-schema/validate.ts";
import { getErrorMessage, UsageError } from "../../src/core/errors.ts";
import type { Json } from "../../src/core/json.ts";
import { decodeValue } from "../../src/core/value-codec.ts";
import { schemaOf } from "../../src/files/schema-file.ts";
import type { CaseSource } from "../case-source.ts";
import { fromSchemaNode } from "./json-schema.ts";
import { convertArkType } from "./libraries/arktype.ts";
import { adaptEffectSchema, isEffectSchema } from "./libraries/effect.ts";
import { JSON_SCHEMA_TARGET, type LibrarySchema } from "./libraries/library.ts";
import { adaptTypeBoxType, isExtendedTypeBoxType } from "./libraries/typebox.ts";
import { convertValibotSchema } from "./libraries/valibot.ts";
import { convertZodSchema } from "./libraries/zod.ts";

/** The schema that each result of `toInputSchema` wraps. */
const WRAPPED_SCHEMA = Symbol.for("quarrel.toInputSchema");

type Result = StandardSchemaV1.Result<unknown>;

/** The members of a `CaseSource` that need no JSON Schema. */
export type SchemaParser = Pick<CaseSource, "validateCase" | "toValue" | "refinements">;

/** Returns a schema that accepts the inputs of `schema`, and passes them to the subjects without transforming them. */
export function toInputSchema<Input>(schema: StandardSchemaV1<Input, unknown>): StandardSchemaV1<Input> {
  return { "~standard": schema["~standard"], [WRAPPED_SCHEMA]: schema } as StandardSchemaV1<Input>;
}

export function isLibrarySchema(schema: unknown): schema is object {
  const object = Object(schema);
  return "~standard" in object || isEffectSchema(object) || isExtendedTypeBoxType(object);
}

function convertStandardSchema(schema: StandardSchemaV1 & StandardJSONSchemaV1, directory: string): Json {
  const { vendor, jsonSchema } = schema["~standard"];
  if (vendor === "zod") return convertZodSchema(schema, directory);
  if (vendor === "arktype") return convertArkType(schema);
  if (vendor === "valibot" && "kind" in schema) return convertValibotSchema(schema);
  if (!jsonSchema) throw new Error(`${vendor} has no conversion to JSON Schema`);
  return jsonSchema.input({ target: JSON_SCHEMA_TARGET }) as Json;
}

function adaptSchema(schema: object, directory: string): LibrarySchema {
  const unwrapped = Reflect.get(schema, WRAPPED_SCHEMA) ?? schema;
  if (isEffectSchema(unwrapped)) return adaptEffectSchema(unwrapped, directory);
  if (!("~standard" in unwrapped)) return adaptTypeBoxType(unwrapped, directory);
  return {
    validate: (value) => unwrapped["~standard"].validate(value),
    toJsonSchema: () => convertStandardSchema(unwrapped, directory),
  };
}

/** `label` names the schema in error messages. Packages are resolved from `directory`. */
export function createSchemaParser(schema: object, label: string, directory: string): SchemaParser {
  const { validate } = adaptSchema(schema, directory);
  let isAsync = false;

  function parseCase(input: Json): Result {
    if (isAsync)
      throw new UsageError(`${label} validates asynchronously. Remove its async refinements and transforms.`);
    try {
      const result = validate(decodeValue(input));
      if (!(result instanceof Promise)) return result;
      // Zod also returns a promise if a refinement throws, but that promise is rejected.
      result.then(
        () => {
          isAsync = true;
        },
        () => undefined,
      );
      return { issues: [{ message: "its validation is async, or threw" }] };
    } catch (thrown) {
      return { issues: [{ message: `its validation threw: ${getErrorMessage(thrown)}` }] };
    }
  }

  return {
    refinements: [schema],
    validateCase(input) {
      const { issues } = parseCase(input);
      if (!issues) return undefined;
      const [{ message, path = [] } = { message: "invalid" }] = issues;
      const keys = Array.from(path, (segment) => (typeof segment === "object" ? segment.key : segment));
      return {
        path: keys.map((key) => (typeof key === "number" ? key : String(key))),
        issueCount: issues.length,
        reason: `violates the schema: ${message.split("\n")[0]}`,
      };
    },
    toValue(input) {
      const result = WRAPPED_SCHEMA in schema ? undefined : parseCase(input);
      return result && !result.issues ? result.value : decodeValue(input);
    },
  };
}

export function fromLibrarySchema(schema: object, label: string, name: string, directory: string): CaseSource {
  let jsonSchema: Json;
  try {
    jsonSchema = adaptSchema(schema, directory).toJsonSchema();
  } catch (error) {
    throw new UsageError(`${label} yields no cases: ${getErrorMessage(error)}. Use a fast-check arbitrary for it.`);
  }
  const source = fromSchemaNode(schemaOf(jsonSchema, { name }));
  return {
    ...source,
    ...createSchemaParser(schema, label, directory),
    // A schema that coerces accepts nearly any value, but mutated and shrunk cases must keep the declared types.
    canGenerate: (input) => isValid(source.schema, input),
  };
}
