/** Case generation, validation and shrinking for a custom suite. */
import { createArgumentsSource } from "../../../generators/calls/arguments.ts";
import { createSequenceSource } from "../../../generators/calls/sequence.ts";
import type { CaseSource } from "../../../generators/case-source.ts";
import { createRefinedGenerator } from "../../../generators/refinement/generator.ts";
import { fromSchemaNode, getSchemaViolation } from "../../../generators/sources/json-schema.ts";
import {
  compileUserSchema,
  formatSourceLabel,
  resolveSource,
  type SourceContext,
} from "../../../generators/sources/resolve-source.ts";
import { createSchemaParser, isLibrarySchema } from "../../../generators/sources/standard-schema.ts";
import { getSchemaWarnings, interpretSchema } from "../../../oracles/json-schema/compile.ts";
import { getErrorMessage } from "../../core/errors.ts";
import type { CaseGenerator } from "../../core/generator.ts";
import { cloneJson, type Json, listNodes } from "../../core/json.ts";
import { generateFixedSample } from "../../core/sample.ts";
import type { AnySuite, Pass, Shrinking } from "../../core/suite.ts";
import { getTag, toPlainJson } from "../../core/value-codec.ts";
import type { SuiteDefinition } from "../define.ts";

const SAMPLE_SIZE = 64;

type CaseMembers = Pick<
  AnySuite,
  "generator" | "hasGenericGenerator" | "validateCase" | "canGenerate" | "shrinking" | "notes"
>;

/** Returns true if the cases are the JSON values of a JSON Schema, in which a key such as `$Date` has no meaning. */
export function hasPlainCases({ schema, arbitrary }: SuiteDefinition): boolean {
  return schema !== undefined && arbitrary === undefined && !isLibrarySchema(schema);
}

function hasTypedValue(input: Json): boolean {
  return listNodes(input).some(({ value }) => ![undefined, "$Undefined"].includes(getTag(value)));
}

/** `schema` replaces the arbitrary's own domain, so that a case is shrunk and mutated as a value. */
function constrainArbitrary(source: CaseSource, schema: unknown, context: SourceContext): CaseSource {
  const { generator, toValue } = source;
  if (isLibrarySchema(schema))
    return { generator, shrinking: {}, ...createSchemaParser(schema, formatSourceLabel(context), context.directory) };
  const root = compileUserSchema(schema, context);
  const node = interpretSchema(root, "lenient");
  const constraint: Pick<CaseSource, "refinements" | "validateCase" | "notes"> = {
    notes: getSchemaWarnings(root),
    refinements: [],
    validateCase: (input) => getSchemaViolation(node, toPlainJson(input)),
  };
  // A JSON Schema cannot distinguish a date from a string, or a bigint from a number. Only the arbitrary preserves such
  // types.
  if (generateFixedSample(generator, SAMPLE_SIZE).some(hasTypedValue)) return { ...source, ...constraint };
  return { generator, toValue, shrinking: fromSchemaNode(node).shrinking, ...constraint };
}

export function createCaseSource(definition: SuiteDefinition, directory: string): CaseSource {
  const { name, schema, arbitrary, parameters, stateful, formats } = definition;
  const getContext = (keyPath: string): SourceContext => ({ suite: name, keyPath, directory, formats });
  if (stateful) return createSequenceSource(stateful, getContext("stateful"));
  if (parameters !== undefined) return createArgumentsSource(parameters, getContext("parameters"));
  if (hasPlainCases(definition))
    return { ...fromSchemaNode(compileUserSchema(schema, getContext("schema"))), toValue: cloneJson };
  if (!arbitrary) return resolveSource(schema, getContext("schema"));
  const source = resolveSource(arbitrary, getContext("arbitrary"));
  return schema === undefined ? source : constrainArbitrary(source, schema, getContext("schema"));
}

function applyAdmissibleFilter(source: CaseSource, { name, admissible }: SuiteDefinition): CaseSource {
  if (!admissible) return source;
  const inadmissibleError = { path: [], reason: `suite ${name} does not admit it` };
  // The solver instruments `admissible` by replacing `refinement.predicate`.
  const refinement = { predicate: admissible };
  return {
    ...source,
    refinements: [...(source.refinements ?? []), refinement],
    validateCase(input) {
      const error = source.validateCase(input);
      if (error) return error;
      try {
        return refinement.predicate(source.toValue(input) as Json) ? undefined : inadmissibleError;
      } catch (thrown) {
        // Shrinking may pass a value of any structure to `admissible`, so an exception only marks the case as invalid.
        return { path: [], reason: `"admissible" threw: ${getErrorMessage(thrown).split("\n")[0]}` };
      }
    },
  };
}

/**
 * Adds the user's `passes` to `shrinking`. They edit cases, so they run on an encoded value only if it equals its
 * decoded case.
 */
function addPasses(shrinking: Shrinking<Json, Json>, passes: readonly Pass<Json>[]): Shrinking<Json, Json> {
  const { codec } = shrinking;
  const encodedPasses = passes.map<Pass<Json>>(
    (pass) => (value) => (!codec || codec.decode(value) === value ? pass(value) : []),
  );
  return { ...shrinking, passes: [...encodedPasses, ...(shrinking.passes ?? [])], casePasses: passes };
}

/** The `passes` of `definition` receive and yield encoded cases. */
export function createCaseMembers(definition: SuiteDefinition, providedSource: CaseSource): CaseMembers {
  const source = applyAdmissibleFilter(providedSource, definition);
  const refinedGenerator = createRefinedGenerator(source, `Suite ${definition.name}`);
  const generator: CaseGenerator<Json> = {
    examples: source.generator.examples,
    createBatch: (request) => refinedGenerator.createBatch(request),
    listBoundaries: (shouldInclude) =>
      refinedGenerator.listBoundaries?.((boundary) => boundary.valid && shouldInclude?.(boundary) !== false) ?? [],
  };
  return {
    generator,
    hasGenericGenerator: true,
    validateCase: source.validateCase,
    canGenerate: source.canGenerate,
    notes: source.notes,
    shrinking: addPasses(source.shrinking, definition.passes ?? []),
  };
}
