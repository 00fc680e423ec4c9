/** Generates both the schema and the instance of each case. */
import { compileSchema } from "../../oracles/json-schema/compile.ts";
import { type Application, iterateChildApplications, listReachableNodes } from "../../oracles/json-schema/graph.ts";
import type { Draft, SchemaNode } from "../../oracles/json-schema/node.ts";
import { isValid } from "../../oracles/json-schema/validate.ts";
import type { ValidatorCase } from "../../src/contracts/validators.ts";
import { UsageError } from "../../src/core/errors.ts";
import type { BatchRequest, CaseGenerator, GeneratedCase, Mode } from "../../src/core/generator.ts";
import type { Json } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { createSchemaGenerator } from "../schema/generator.ts";
import { InstanceGenerator } from "./instances.ts";
import { KEYWORD_GENERATORS, type KeywordGenerator } from "./keywords.ts";
import { SchemaGenerator } from "./schemas.ts";
import { ValuePool } from "./value-pool.ts";

/**
 * Compiling a schema costs a library as much as hundreds of validations, but more instances than this would mostly be
 * duplicates.
 */
const INSTANCES_PER_SCHEMA = 12;
/** When cases are printed instead of executed, variety matters more than speed. */
const PRINTED_INSTANCES_PER_SCHEMA = 2;
/**
 * Limits the subschema applications per case. With references, a correct validator may need exponential time, which
 * must not be reported as a hang.
 */
const APPLICATIONS_MAX = 400;
/** Later drafts have a higher weight, because they have more keywords and more users. */
const WEIGHTED_DRAFTS: readonly Draft[] = [4, 6, 7, 7, 2019, 2019, 2020, 2020, 2020, 2020];

type CaseIterator = Generator<GeneratedCase<ValidatorCase>, never>;

interface SwarmConfig {
  readonly generators: readonly KeywordGenerator[];
  readonly drafts: readonly Draft[];
}

export const GENERATED_CASES: CaseGenerator<ValidatorCase> = {
  createBatch({ random, mode }) {
    const cases = mode === undefined ? generateSearchCases(random) : generateModeCases(random, mode);
    return () => cases.next().value;
  },
};

/** Returns a batch from `generator`, or undefined if the schema has no values for `request.mode`. */
export function tryCreateBatch(
  generator: CaseGenerator<Json>,
  request: BatchRequest,
): (() => GeneratedCase<Json>) | undefined {
  try {
    return generator.createBatch(request);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

function pickSwarmConfig(random: Random): SwarmConfig {
  if (random.nextBoolean(0.85)) return { generators: random.pickSubset(KEYWORD_GENERATORS), drafts: WEIGHTED_DRAFTS };
  // Dynamic references and annotations need several applicators together, which a uniform subset rarely contains.
  const generators = KEYWORD_GENERATORS.filter(
    ({ hasSubschemas, minDraft }) => hasSubschemas && (minDraft === 2019 || random.nextBoolean(0.6)),
  );
  return { generators, drafts: [2019, 2020] };
}

function generateSchema(
  random: Random,
  { generators, drafts }: SwarmConfig,
): { schema: Json; root: SchemaNode; valuePool: ValuePool } {
  const valuePool = new ValuePool(random);
  const schema = new SchemaGenerator(random, valuePool, random.pickItem(drafts), generators).generateSchema();
  return {
    schema,
    valuePool,
    root: compileSchema(schema, { defaultDraft: 2020, assertFormats: false, ignoresExtensions: true }),
  };
}

function isCheapCase(root: SchemaNode, instance: Json): boolean {
  const queue: Application[] = [[root, instance]];
  for (const [node, value] of queue)
    if (queue.push(...iterateChildApplications(node, value)) > APPLICATIONS_MAX) return false;
  return true;
}

function* generateSearchCases(random: Random): CaseIterator {
  const swarm = pickSwarmConfig(random);
  for (;;) {
    const { schema, root, valuePool } = generateSchema(random, swarm);
    const hasReferences = listReachableNodes(root).some((node) => node.refs);
    const instanceGenerator = new InstanceGenerator(random, valuePool, root);
    for (let count = 0; count < INSTANCES_PER_SCHEMA; count++) {
      const instance = instanceGenerator.generateInstance();
      if (hasReferences && !isCheapCase(root, instance)) continue;
      yield { case: { schema, instance }, valid: isValid(root, instance) };
    }
  }
}

function* generateModeCases(random: Random, mode: Mode): CaseIterator {
  for (;;) {
    const { schema, root } = generateSchema(random, pickSwarmConfig(random));
    const generateCase = tryCreateBatch(createSchemaGenerator(root), {
      random,
      firstIndex: random.nextIntBelow(2 ** 16),
      mode,
    });
    for (let count = 0; generateCase && count < PRINTED_INSTANCES_PER_SCHEMA; count++) {
      const { case: instance, valid, rule } = generateCase();
      yield { case: { schema, instance }, valid, rule };
    }
  }
}
