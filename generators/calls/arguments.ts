/** Generates the positional arguments of one function, as an array. */
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import type { CaseGenerator } from "../../src/core/generator.ts";
import { isArray, type Json } from "../../src/core/json.ts";
import type { ValidationError } from "../../src/core/suite.ts";
import type { CaseSource } from "../case-source.ts";
import { composeSchema } from "../schema/compose.ts";
import { createSchemaGenerator } from "../schema/generator.ts";
import { resolveSource, type SourceContext } from "../sources/resolve-source.ts";
import { addRelatedArguments } from "./related-arguments.ts";
import { canGenerateSlot, createSlotShrinking, type Slot, wrapChoices } from "./slots.ts";

/**
 * A source of argument arrays. If an arbitrary generated part of a case, the case's origin has the encoding of
 * `slots.ts`.
 */
export interface ArgumentsSource extends CaseSource {
  readonly schema: SchemaNode;
  /** Slot paths are relative to the argument array. */
  readonly slots: readonly Slot[];
  toValue(input: Json): unknown[];
}

function composeTupleSchema(name: string, sources: readonly CaseSource[], arbitrarySchema: Json): SchemaNode {
  return composeSchema(name, (embedNode) => ({
    type: "array",
    ...(sources.length > 0 && {
      prefixItems: sources.map(({ schema }) => (schema ? embedNode(schema) : arbitrarySchema)),
    }),
    minItems: sources.length,
    items: false,
  }));
}

/** Uses one generator for all parameters that have a schema, so that their values can be equal or adjacent. */
function createTupleGenerator(schema: SchemaNode, sources: readonly CaseSource[], name: string): CaseGenerator<Json> {
  if (sources.every((source) => source.schema)) return createSchemaGenerator(schema);
  const generator = createSchemaGenerator(composeTupleSchema(name, sources, { const: null }));
  return {
    createBatch(request) {
      const nextTuple = generator.createBatch(request);
      const nextValues = sources.map((source) => (source.schema ? undefined : source.generator.createBatch(request)));
      return () => {
        const items = nextTuple().case as readonly Json[];
        const values = nextValues.map((nextValue) => nextValue?.());
        return {
          case: items.map((item, index) => (values[index] ? values[index].case : item)),
          valid: true,
          origin: values.map((value) => (value ? wrapChoices(value.origin as Json) : null)),
        };
      };
    },
  };
}

function fromTuple(sources: readonly CaseSource[], name: string): ArgumentsSource {
  const schema = composeTupleSchema(name, sources, true);
  const slots = sources.map((source, index) => ({ path: [index], source }));
  const isTuple = (value: Json): value is readonly Json[] => isArray(value) && value.length === sources.length;
  const hasCodec = sources.some(({ shrinking }) => shrinking.codec);
  return {
    schema,
    slots,
    generator: createTupleGenerator(schema, sources, name),
    notes: sources.flatMap(({ notes = [] }) => notes),
    refinements: sources.some(({ refinements }) => refinements)
      ? sources.flatMap(({ refinements = [] }) => refinements)
      : undefined,
    validateCase(input): ValidationError | undefined {
      if (!isTuple(input)) return { path: [], reason: `must be an array of ${sources.length} arguments` };
      for (let index = 0; index < sources.length; index++) {
        const error = sources[index].validateCase(input[index]);
        if (error) return { ...error, path: [index, ...error.path] };
      }
      return undefined;
    },
    canGenerate: sources.some(({ canGenerate }) => canGenerate)
      ? (input) => isTuple(input) && slots.every((slot) => canGenerateSlot(slot, input))
      : undefined,
    shrinking: createSlotShrinking(schema, [], hasCodec ? (value) => (isTuple(value) ? slots : []) : undefined),
    toValue: (input) => sources.map((source, index) => source.toValue((input as readonly Json[])[index])),
  };
}

/** `source` describes the whole array, which may have optional and rest items. */
function fromArraySource(source: CaseSource, name: string): ArgumentsSource {
  const schema = composeSchema(name, (embedNode) => ({
    type: "array",
    ...(source.schema && { allOf: [embedNode(source.schema)] }),
  }));
  const slots = [{ path: [], source }];
  const isGeneratableCase = (args: Json): boolean =>
    isArray(args) && !source.validateCase(args) && source.canGenerate?.(args) !== false;
  const arbitraryGenerator: CaseGenerator<Json> = {
    createBatch(request) {
      const nextCase = source.generator.createBatch(request);
      return () => {
        const generatedCase = nextCase();
        return { ...generatedCase, origin: wrapChoices(generatedCase.origin as Json) };
      };
    },
  };
  return {
    ...source,
    schema,
    slots,
    generator: source.schema
      ? addRelatedArguments(createSchemaGenerator(schema), source.generator.examples ?? [], isGeneratableCase)
      : arbitraryGenerator,
    refinements: source.schema ? source.refinements : [],
    validateCase: (input) =>
      isArray(input) ? source.validateCase(input) : { path: [], reason: "must be an array of arguments" },
    shrinking: createSlotShrinking(schema, [], source.shrinking.codec && (() => slots)),
    toValue: source.toValue as ArgumentsSource["toValue"],
  };
}

/**
 * `parameters` is either an array with one schema or arbitrary per parameter, or one schema or arbitrary for the whole
 * argument array.
 */
export function createArgumentsSource(parameters: unknown, context: SourceContext): ArgumentsSource {
  const { keyPath } = context;
  if (!Array.isArray(parameters)) return fromArraySource(resolveSource(parameters, context), keyPath);
  const sources = parameters.map((spec, index) => resolveSource(spec, { ...context, keyPath: `${keyPath}[${index}]` }));
  return fromTuple(sources, keyPath);
}

/** Returns true if `args`, which differs from a generated array only at `index`, is in the domain of `source`. */
export function acceptsArgument({ slots, validateCase }: ArgumentsSource, args: Json, index: number): boolean {
  const isWholeArray = slots[0].path.length === 0;
  const { source } = slots[isWholeArray ? 0 : index];
  const value = isWholeArray ? args : (args as readonly Json[])[index];
  return !(isWholeArray ? validateCase : source.validateCase)(value) && source.canGenerate?.(value) !== false;
}
