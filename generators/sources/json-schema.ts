/** Adapts a compiled JSON Schema to a source of cases. */
import { getSchemaWarnings, interpretSchema } from "../../oracles/json-schema/compile.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { breaches, isValid } from "../../oracles/json-schema/validate.ts";
import type { Json } from "../../src/core/json.ts";
import type { ValidationError } from "../../src/core/suite.ts";
import { decodeValue } from "../../src/core/value-codec.ts";
import type { CaseSource } from "../case-source.ts";
import { createSchemaGenerator } from "../schema/generator.ts";
import { createEnumRank, createMinimalValuesPass } from "../schema/shrink/index.ts";

export function getSchemaViolation(schema: SchemaNode, value: Json): ValidationError | undefined {
  if (isValid(schema, value)) return undefined;
  const [{ path, keyword, location }] = breaches(schema, value);
  return { path, reason: `violates the schema's "${keyword}" (${location})` };
}

/** `root` describes the encoded form of the values. */
export function fromSchemaNode(root: SchemaNode): CaseSource & { readonly schema: SchemaNode } {
  // A stored or user-provided case is valid if any tool accepts it, but a generated case must be valid for every tool.
  const [schema, lenientSchema] = [interpretSchema(root, "strict"), interpretSchema(root, "lenient")];
  return {
    schema,
    generator: createSchemaGenerator(schema),
    validateCase: (input) => getSchemaViolation(lenientSchema, input),
    canGenerate: schema === lenientSchema ? undefined : (input) => isValid(schema, input),
    notes: getSchemaWarnings(root),
    shrinking: { passes: [createMinimalValuesPass(schema)], rank: createEnumRank(schema) },
    toValue: decodeValue,
  };
}
