/** Generates values from any JSON Schema: valid, at each limit, and the minimum step outside each limit. */

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Arbitrary } from "fast-check";
import { interpretSchema } from "../../oracles/json-schema/compile.ts";
import { isValid } from "../../oracles/json-schema/validate.ts";
import { UsageError } from "../../src/core/errors.ts";
import type { Mode } from "../../src/core/generator.ts";
import type { Json } from "../../src/core/json.ts";
import { toArbitrary } from "../arbitrary.ts";
import { createRefinedGenerator } from "../refinement/generator.ts";
import { compileUserSchema } from "../sources/resolve-source.ts";
import { fromLibrarySchema, isLibrarySchema } from "../sources/standard-schema.ts";
import { createSchemaGenerator } from "./generator.ts";
import { createSchemaShrinkOptions } from "./shrink/index.ts";

function fromLibrary(schema: object, mode: Mode): Arbitrary<unknown> {
  if (mode === "invalid") throw new UsageError('fromSchema has the mode "invalid" only for a JSON Schema.');
  const source = fromLibrarySchema(schema, "The schema", "schema", process.cwd());
  const { validateCase, canGenerate, shrinking, toValue } = source;
  const isMember = (input: Json): boolean => canGenerate?.(input) !== false && !validateCase(input);
  return toArbitrary(createRefinedGenerator(source, "The schema"), {
    mode,
    getShrinkOptions: (start) => (isMember(start) ? { ...shrinking, admits: isMember } : undefined),
  }).map(toValue);
}

/**
 * Returns a fast-check arbitrary of the values of a JSON Schema, or of the outputs of a library's schema. For a JSON
 * Schema, `Value` is an unchecked type assertion. Valid values shrink to valid values; an invalid value still violates
 * the same rule after shrinking.
 */
export function fromSchema<Value = Json>(
  schema: StandardSchemaV1<unknown, Value> | object | boolean,
  { mode = "valid" }: { readonly mode?: Mode } = {},
): Arbitrary<Value> {
  if (isLibrarySchema(schema)) return fromLibrary(schema, mode) as Arbitrary<Value>;
  const root = compileUserSchema(schema, { keyPath: "schema", directory: process.cwd() });
  const node = interpretSchema(root, mode === "invalid" ? "lenient" : "strict");
  return toArbitrary(createSchemaGenerator(node), {
    mode,
    getShrinkOptions: (initialValue) =>
      isValid(node, initialValue) === (mode !== "invalid") ? createSchemaShrinkOptions(node, initialValue) : undefined,
  }) as Arbitrary<unknown> as Arbitrary<Value>;
}
