/** Cases for a user-supplied schema. Each case contains the whole schema, so that it is self-contained. */
import type { CaseOracle } from "../../oracles/json-schema/case-oracle.ts";
import { interpretSchema } from "../../oracles/json-schema/compile.ts";
import { META_SCHEMA_URIS } from "../../oracles/json-schema/dialect.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { isJsonEqual } from "../../oracles/json-schema/values.ts";
import type { ValidatorCase } from "../../src/contracts/validators.ts";
import type { BatchRequest, CaseGenerator, GeneratedCase } from "../../src/core/generator.ts";
import { isObject, type Json } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { createSchemaGenerator } from "../schema/generator.ts";
import { tryCreateBatch } from "./generated-cases.ts";
import { normalizeSchema, selectDraft } from "./normalize-schema.ts";

/** `assertFormats` is the option with which `compiled` was compiled. */
export function createUserSchemaGenerator(
  compiled: SchemaNode,
  oracle: CaseOracle,
  assertFormats = false,
): CaseGenerator<ValidatorCase> & { readonly schema: Json } {
  const root = interpretSchema(compiled, "strict");
  const normalized = normalizeSchema(root, selectDraft(root));
  const exactVariant = createSchemaVariant(
    getStandaloneSource(root, normalized, oracle) ?? normalizeSchema(root, selectDraft(root), assertFormats),
    root,
  );
  // A format, an extension keyword or a bigint can excuse any wrong output, so half of the search batches use a schema
  // without them.
  const rounded = JSON.parse(stringifyJson(normalized));
  const variants = [exactVariant, createSchemaVariant(rounded, oracle.getSchemaNode(rounded))];
  return {
    schema: exactVariant.schema,
    createBatch(request) {
      const { schema, generator } = request.mode === undefined ? request.random.pickItem(variants) : exactVariant;
      const options = assertFormats && schema === exactVariant.schema ? { assertFormats } : {};
      const generateCase =
        request.mode === undefined ? createAlternatingBatch(generator, request) : generator.createBatch(request);
      return () => {
        const { case: instance, rule } = generateCase();
        const input = { schema, instance, ...options };
        return { case: input, valid: oracle.computeExpected(input), rule };
      };
    },
  };
}

function createSchemaVariant(schema: Json, node: SchemaNode): { schema: Json; generator: CaseGenerator<Json> } {
  return { schema, generator: createSchemaGenerator(node) };
}

/**
 * Returns the source schema if it is equivalent to `normalized` when compiled outside its file; otherwise undefined.
 */
function getStandaloneSource({ source, draft }: SchemaNode, normalized: Json, oracle: CaseOracle): Json | undefined {
  const schema = isObject(source) ? { ...source, $schema: META_SCHEMA_URIS[draft] } : source;
  if (oracle.validateCase({ schema, instance: null }) || oracle.findAmbiguity(schema)) return undefined;
  const standaloneRoot = oracle.getSchemaNode(schema);
  return isJsonEqual(normalizeSchema(standaloneRoot, selectDraft(standaloneRoot)), normalized) ? schema : undefined;
}

/** Alternates valid and invalid instances, if the schema has both. */
function createAlternatingBatch(
  generator: CaseGenerator<Json>,
  { random, firstIndex }: BatchRequest,
): () => GeneratedCase<Json> {
  const request = { random, firstIndex: Math.floor(firstIndex / 2) };
  const generateInvalidInstance = tryCreateBatch(generator, { ...request, mode: "invalid" });
  const generateValidInstance = generateInvalidInstance
    ? (tryCreateBatch(generator, request) ?? generateInvalidInstance)
    : generator.createBatch(request);
  let callCount = 0;
  return () => (callCount++ % 2 === 0 ? generateValidInstance : (generateInvalidInstance ?? generateValidInstance))();
}
