import { expect, test } from "vitest";
import { GENERATED_CASES } from "../../../generators/validators/generated-cases.ts";
import { normalizeSchema, selectDraft } from "../../../generators/validators/normalize-schema.ts";
import { CaseOracle } from "../../../oracles/json-schema/case-oracle.ts";
import { META_SCHEMA_URIS } from "../../../oracles/json-schema/dialect.ts";
import { Random } from "../../../src/core/random.ts";
import { getMetaSchema, schemaOf } from "../../../src/files/schema-file.ts";

test("a normalized schema is valid and agrees with the original on generated instances", () => {
  const oracle = new CaseOracle(getMetaSchema);
  for (let batch = 0; batch < 40; batch++) {
    const generateCase = GENERATED_CASES.createBatch({ random: new Random(batch), firstIndex: 0 });
    const mismatches = Array.from({ length: 60 }, generateCase).filter(({ case: { schema, instance }, valid }) => {
      const root = oracle.getSchemaNode(schema);
      const normalized = normalizeSchema(root, selectDraft(root));
      return oracle.findAmbiguity(normalized) || oracle.computeExpected({ schema: normalized, instance }) !== valid;
    });
    expect(mismatches).toEqual([]);
  }
});

test("converts draft 4 keywords to draft 2020-12", () => {
  const draft4Keywords = {
    minimum: 0,
    exclusiveMinimum: true,
    items: [{}],
    additionalItems: false,
    dependencies: { a: ["b"] },
  };
  expect(normalizeSchema(schemaOf({ $schema: META_SCHEMA_URIS[4], title: "old", ...draft4Keywords }), 2020)).toEqual({
    $schema: META_SCHEMA_URIS[2020],
    exclusiveMinimum: 0,
    prefixItems: [{}],
    items: false,
    dependentRequired: { a: ["b"] },
  });
});
