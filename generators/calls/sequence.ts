/** The source of call sequences: `{ constructorArguments, calls: [{ method, arguments }] }`. */
import { listReachableNodes } from "../../oracles/json-schema/graph.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { UsageError } from "../../src/core/errors.ts";
import { isArray, isObject, type Json, type Path } from "../../src/core/json.ts";
import type { ValidationError } from "../../src/core/suite.ts";
import { decodeValue } from "../../src/core/value-codec.ts";
import type { CaseSource } from "../case-source.ts";
import { createRefinedGenerator } from "../refinement/generator.ts";
import { composeSchema } from "../schema/compose.ts";
import { formatSourceLabel, type SourceContext } from "../sources/resolve-source.ts";
import { createArgumentsSource } from "./arguments.ts";
import { applyFallbacks, type Call, listReferences, parseResultSelector } from "./references.ts";
import { createSequenceGenerator, type Method, type SequenceModel } from "./sequence-generator.ts";
import { SEQUENCE_PASSES } from "./sequence-passes.ts";
import { canGenerateSlot, createSlotShrinking, type Slot } from "./slots.ts";

const CALLS_MAX_DEFAULT = 1000;

/** Each parameter list has one of the forms that `createArgumentsSource` accepts. */
export interface SequenceDefinition {
  readonly parameters?: unknown;
  readonly methods: Readonly<Record<string, unknown>>;
  readonly maxCalls?: number;
}

export interface SequenceSource extends CaseSource {
  readonly model: SequenceModel;
}

function createMethod(name: string, parameters: unknown, producers: readonly string[], context: SourceContext): Method {
  const source = createArgumentsSource(parameters, context);
  const label = formatSourceLabel(context);
  const neededNames = listReachableNodes(source.schema).flatMap((node) => parseResultSelector(node.const)?.[0] ?? []);
  const unknownName = neededNames.find((neededName) => !producers.includes(neededName));
  if (unknownName !== undefined)
    throw new UsageError(`${label} takes a result of "${unknownName}", which is not a method that can precede it.`);
  return { name, source, generator: createRefinedGenerator(source, label), needsResult: neededNames.length > 0 };
}

function composeSequenceSchema({ constructorMethod, methods }: SequenceModel, name: string): SchemaNode {
  const createObjectSchema = (properties: Record<string, Json>): Json => ({
    type: "object",
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  });
  return composeSchema(name, (embedNode) => {
    const callSchemas = [...methods.values()].map((method) =>
      createObjectSchema({ method: { const: method.name }, arguments: embedNode(method.source.schema) }),
    );
    return createObjectSchema({
      constructorArguments: embedNode(constructorMethod.source.schema),
      calls: { type: "array", items: { anyOf: callSchemas } },
    });
  });
}

function hasTwoKeys(value: Json): value is Record<string, Json> {
  return isObject(value) && Object.keys(value).length === 2;
}

function validateCall({ methods }: SequenceModel, call: Json, index: number): ValidationError | undefined {
  if (!hasTwoKeys(call) || !isArray(call.arguments)) return { path: [], reason: "must be { method, arguments }" };
  const method = methods.get(call.method as string);
  if (!method) return { path: ["method"], reason: `must be one of ${[...methods.keys()].join(", ")}` };
  const references = listReferences(call.arguments);
  const invalidReference = references.find(
    ({ callIndex }) => callIndex !== undefined && !(Number.isInteger(callIndex) && callIndex >= 0 && callIndex < index),
  );
  const error = invalidReference
    ? { path: invalidReference.path, reason: "must refer to an earlier call" }
    : method.source.validateCase(applyFallbacks(call.arguments, references));
  return error && { ...error, path: ["arguments", ...error.path] };
}

function validateSequence(model: SequenceModel, input: Json): ValidationError | undefined {
  if (!hasTwoKeys(input) || !isArray(input.constructorArguments) || !isArray(input.calls))
    return { path: [], reason: "must be { constructorArguments, calls }" };
  const constructorError = model.constructorMethod.source.validateCase(input.constructorArguments);
  if (constructorError) return { ...constructorError, path: ["constructorArguments", ...constructorError.path] };
  if (input.calls.length > model.maxCalls) return { path: ["calls"], reason: `has more than ${model.maxCalls} calls` };
  for (const [index, call] of input.calls.entries()) {
    const error = validateCall(model, call, index);
    if (error) return { ...error, path: ["calls", index, ...error.path] };
  }
  return undefined;
}

/**
 * For an argument that is a reference, the slot is its fallback value. An argument that contains a nested reference has
 * no slot.
 */
function listArgumentSlots(method: Method | undefined, args: Json | undefined, prefix: Path): Slot[] {
  if (!method || args === undefined) return [];
  const references = listReferences(args);
  return method.source.slots.flatMap(({ source, path }) => {
    const [index] = path;
    if (index !== undefined && !(isArray(args) && (index as number) < args.length)) return [];
    const reference = references.find((candidate) => index === undefined || candidate.path[0] === index);
    if (!reference) return [{ source, path: [...prefix, ...path] }];
    const isWholeSlot = reference.path.length === path.length && reference.callIndex !== undefined;
    return isWholeSlot ? [{ source, path: [...prefix, ...path, "$Result", 1] }] : [];
  });
}

function listSequenceSlots({ constructorMethod, methods }: SequenceModel, value: Json): Slot[] {
  if (!isObject(value) || !isArray(value.calls)) return [];
  return [
    ...listArgumentSlots(constructorMethod, value.constructorArguments, ["constructorArguments"]),
    ...value.calls.flatMap((call, index) => {
      const { method, arguments: args } = Object(call) as Call;
      return listArgumentSlots(methods.get(method), args, ["calls", index, "arguments"]);
    }),
  ];
}

export function createSequenceSource(definition: SequenceDefinition, context: SourceContext): SequenceSource {
  const { parameters = [], maxCalls = CALLS_MAX_DEFAULT } = definition;
  const names = Object.keys(definition.methods);
  const getContext = (key: string): SourceContext => ({ ...context, keyPath: `${context.keyPath}.${key}` });
  const model: SequenceModel = {
    constructorMethod: createMethod("constructor", parameters, [], getContext("parameters")),
    methods: new Map(
      names.map((name) => [name, createMethod(name, definition.methods[name], names, getContext(`methods.${name}`))]),
    ),
    maxCalls,
  };
  const sources = [model.constructorMethod, ...model.methods.values()].map(({ source }) => source);
  const schema = composeSequenceSchema(model, context.keyPath);
  const listSlots = (value: Json): Slot[] => listSequenceSlots(model, value);
  return {
    model,
    schema,
    notes: sources.flatMap(({ notes = [] }) => notes),
    generator: createSequenceGenerator(model),
    validateCase: (input) => validateSequence(model, input),
    canGenerate: sources.some(({ canGenerate }) => canGenerate)
      ? (input) => listSlots(input).every((slot) => canGenerateSlot(slot, input))
      : undefined,
    shrinking: createSlotShrinking(
      schema,
      SEQUENCE_PASSES,
      sources.some(({ shrinking }) => shrinking.codec) ? listSlots : undefined,
    ),
    toValue: decodeValue,
  };
}
