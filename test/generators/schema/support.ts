import { createSchemaGenerator } from "../../../generators/schema/generator.ts";
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import type { GeneratedCase, Mode } from "../../../src/core/generator.ts";
import type { Json } from "../../../src/core/json.ts";
import { Random } from "../../../src/core/random.ts";
import { schemaOf } from "../../../src/files/schema-file.ts";

export function generateNodeCases(node: SchemaNode, mode: Mode | undefined, count: number): GeneratedCase<Json>[] {
  return Array.from(
    { length: count },
    createSchemaGenerator(node).createBatch({ random: new Random(1), firstIndex: 0, mode }),
  );
}

export function generateCases(schema: Json, mode: Mode | undefined, count = 100): GeneratedCase<Json>[] {
  return generateNodeCases(schemaOf(schema), mode, count);
}

export function generateValues(schema: Json, mode: Mode | undefined, count = 100): Json[] {
  return generateCases(schema, mode, count).map((testCase) => testCase.case);
}
