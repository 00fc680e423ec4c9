/** Generates the arguments of one operation: valid, at one limit, or outside one limit. */

import { listConjuncts } from "../../oracles/json-schema/graph.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { isValid } from "../../oracles/json-schema/validate.ts";
import type { ApiDocument } from "../../oracles/openapi/document.ts";
import { type Input, isJsonMediaType, type Operation, type RequestArguments } from "../../oracles/openapi/operation.ts";
import { omitKeys } from "../../src/core/collections.ts";
import { UsageError } from "../../src/core/errors.ts";
import {
  cloneJson,
  getValueAt,
  hasMatchingLeaf,
  isArray,
  isObject,
  type Json,
  type JsonObject,
  listNodes,
  type Path,
  replaceValueAt,
} from "../../src/core/json.ts";
import { Random } from "../../src/core/random.ts";
import { SchemaGenerator } from "../schema/generator.ts";
import { getSchemaCursor } from "../schema/shrink/cursor.ts";
import type { RequestBuilder } from "./request-builder.ts";

const VALUE_ATTEMPTS_MAX = 30;
const CONVENTIONAL_LEAVES_MAX = 20;
const NAME_KEY = /name|slug|title|email|key|id$/i;
const ROUTE_ATTEMPTS_MAX = 5;
const EXAMPLE_PROBABILITIES = { typical: 0.5, portable: 0.1, adversarial: 0.05 };
const OPTIONAL_PROBABILITIES = [0, 0.3, 0.3, 0.6, 1];
/** With more optional parameters than this, each is proportionally less likely, so that some requests succeed. */
const OPTIONAL_COUNT_TYPICAL = 8;

/** `typical` arguments are the most likely to be accepted: the document's examples, or else a few short values. */
export type ArgumentProfile = keyof typeof EXAMPLE_PROBABILITIES;

export interface GeneratedArguments {
  readonly args: RequestArguments;
  /** The input that is at or outside a limit, and the name of that limit. */
  readonly target?: { readonly input: Input; readonly rule: string };
}

interface InputSource {
  readonly input: Input;
  readonly node: SchemaNode;
  readonly generator: SchemaGenerator;
  readonly examples: readonly Json[];
  /** A valid value that can be sent in a request, used as a fallback. */
  readonly witness: Json;
}

/** The index of a boundary of one input. The index -1 omits a required input. */
type Goal = readonly [source: InputSource, index: number];

/** Returns `args` with `value` at `path`. Only the first two segments of `path` may be absent from `args`. */
export function setArgument(args: RequestArguments, path: Path, value: Json): RequestArguments {
  if (path.length > 2 || typeof path[1] === "number")
    return replaceValueAt(args as Json, path, value) as RequestArguments;
  const [location, name] = path;
  return {
    ...args,
    [location]: name === undefined ? value : { ...(getValueAt(args as Json, [location]) as JsonObject), [name]: value },
  };
}

/** Returns true if `value` contains null or an empty container, which URL and form serialization drops or changes. */
function isLossyValue(value: Json): boolean {
  if (typeof value !== "object") return false;
  return value === null || Object.keys(value).length === 0 || Object.values(value).some(isLossyValue);
}

function listSchemaExamples({ source }: SchemaNode): Json[] {
  return [["example"], ["examples", 0], ["default"]]
    .map((path) => getValueAt(source, path))
    .filter((value) => value !== undefined);
}

/**
 * Replaces strings and numbers by their examples, or else by words and small positive numbers, wherever `node` allows
 * it, because services often have rules that their schemas omit.
 */
function toConventionalValue(node: SchemaNode, value: Json, random: Random): Json {
  const leaves = listNodes(value).filter((leaf) => typeof leaf.value === "string" || typeof leaf.value === "number");
  return leaves.slice(0, CONVENTIONAL_LEAVES_MAX).reduce((result, leaf) => {
    const cursor = leaf.path.reduce((parent, segment) => parent.getChild(segment), getSchemaCursor([node]));
    const example = cursor.reachableNodes
      .flatMap(listSchemaExamples)
      .find((candidate) => typeof candidate === typeof leaf.value);
    const word = typeof leaf.value === "string" ? `q${random.nextUint32().toString(36)}` : random.nextIntBetween(1, 9);
    // The service may require names to be unique, so the example of a name is used less often.
    const replacement =
      example !== undefined && random.nextBoolean(NAME_KEY.test(String(leaf.path.at(-1))) ? 0.3 : 0.9) ? example : word;
    const candidate = replaceValueAt(result, leaf.path, replacement);
    return isValid(node, candidate) ? candidate : result;
  }, value);
}

const generators = new WeakMap<SchemaNode, SchemaGenerator>();

export class ArgumentsGenerator {
  private readonly parameters: readonly InputSource[];
  private readonly bodies: readonly InputSource[];
  private readonly goals = new Map<boolean, readonly Goal[]>();
  private readonly operation: Operation;
  private readonly builder: RequestBuilder;

  /** Throws `UsageError` if the body or a required parameter has no value that can be sent. */
  constructor(document: ApiDocument, builder: RequestBuilder, operation: Operation) {
    this.operation = operation;
    this.builder = builder;
    const { parameters, bodies } = operation.getDetails();
    const [parameterSources, bodySources] = [parameters, bodies].map((inputs) =>
      inputs.map((input) => this.createSource(document, input)),
    );
    const isSource = (source: InputSource | UsageError): source is InputSource => !(source instanceof Error);
    this.parameters = parameterSources.filter(isSource);
    this.bodies = bodySources.filter(isSource);
    for (const [index, source] of parameterSources.entries())
      if (!isSource(source) && parameters[index].isRequired) throw source;
    // Even an optional body is most of the input, so a request without one does not test the operation.
    if (this.bodies.length === 0 && bodies.length > 0) throw bodySources[0];
  }

  get hasInputs(): boolean {
    return this.parameters.length + this.bodies.length > 0;
  }

  /** Returns true if `args` remain valid with `value` at `path`, which is in one input. */
  acceptsValue(args: RequestArguments, path: Path, value: Json): boolean {
    const source =
      path[0] === "body"
        ? this.getBodySource(args)
        : this.parameters.find(({ input }) => input.location === path[0] && input.name === path[1]);
    const inputValue = source && (getValueAt(setArgument(args, path, value) as Json, source.input.path) as Json);
    return (
      source !== undefined &&
      isValid(source.node, inputValue as Json) &&
      this.builder.canSendValue(this.operation, source.input, inputValue as Json) &&
      this.isRoundTripValue(source.input, inputValue as Json)
    );
  }

  generateValidArguments(random: Random, profile: ArgumentProfile, body = this.pickBody(random)): RequestArguments {
    let args: RequestArguments = {};
    const optionalProbability =
      profile === "typical"
        ? 0
        : random.pickItem(OPTIONAL_PROBABILITIES) * Math.min(1, OPTIONAL_COUNT_TYPICAL / this.parameters.length);
    for (
      let attempt = 0;
      attempt === 0 ||
      (attempt < ROUTE_ATTEMPTS_MAX && this.builder.findUnsendableInput(this.operation, { path: args.path }));
      attempt++
    ) {
      for (const source of this.parameters) {
        if (source.input.isRequired || random.nextBoolean(optionalProbability))
          args = setArgument(
            args,
            source.input.path,
            this.generateValue(source, random, attempt === 0 ? profile : "portable"),
          );
      }
    }
    // Usually send an optional body too: it is often optional only because that is OpenAPI's default.
    if (!body || (!body.input.isRequired && profile !== "typical" && random.nextBoolean(0.1))) return args;
    return this.setBody(args, body, this.generateValue(body, random, profile));
  }

  /** Returns arguments for the valid or invalid boundary at `index`, or undefined if they cannot be sent. */
  generateBoundary(random: Random, isValidSide: boolean, index: number): GeneratedArguments | undefined {
    const goals = this.goals.getOrInsertComputed(isValidSide, () => this.listGoals(isValidSide));
    if (goals.length === 0) return undefined;
    const [source, goalIndex] = index < goals.length ? goals[index] : random.pickItem(goals);
    const { input, generator } = source;
    const args = this.generateValidArguments(
      random,
      random.nextBoolean(0.7) ? "typical" : "portable",
      input.location === "body" ? source : undefined,
    );
    if (goalIndex === -1) {
      const remaining =
        input.location === "body"
          ? omitKeys(args as JsonObject, "body", "mediaType")
          : { ...args, [input.location]: omitKeys(args[input.location] ?? {}, input.name) };
      return { args: remaining, target: { input, rule: "required" } };
    }
    const generated = generator.generateBoundaryCase(random, isValidSide, goalIndex);
    if (!generated || !this.builder.canSendValue(this.operation, input, generated.case)) return undefined;
    if (isValidSide && !this.isRoundTripValue(input, generated.case)) return undefined;
    return {
      args:
        input.location === "body"
          ? this.setBody(args, source, generated.case)
          : setArgument(args, input.path, generated.case),
      target: { input, rule: generated.rule as string },
    };
  }

  /** Returns the goals of all inputs in round-robin order. */
  private listGoals(isValidSide: boolean): Goal[] {
    const goals = [...this.bodies, ...this.parameters].flatMap((source) => {
      const canOmit = !isValidSide && source.input.isRequired && source.input.location !== "path";
      const indexes = [...(canOmit ? [-1] : []), ...Array(source.generator.countBoundaries(isValidSide)).keys()];
      return indexes.map((index): Goal => [source, index]);
    });
    return goals.sort(([, left], [, right]) => left - right);
  }

  private pickBody(random: Random): InputSource | undefined {
    return this.bodies.length > 1 && random.nextBoolean(0.4) ? random.pickItem(this.bodies) : this.bodies[0];
  }

  private getBodySource(args: RequestArguments): InputSource | undefined {
    const mediaType = args.mediaType ?? this.operation.getDetails().bodies[0]?.mediaType;
    return this.bodies.find(({ input }) => input.mediaType === mediaType);
  }

  private setBody(args: RequestArguments, { input }: InputSource, body: Json): RequestArguments {
    return input === this.operation.getDetails().bodies[0]
      ? { ...args, body }
      : { ...args, mediaType: input.mediaType, body };
  }

  /** Returns true if the server would parse the serialized `value` to an equal value. */
  private isRoundTripValue(input: Input, value: Json): boolean {
    if (isJsonMediaType(input.mediaType ?? "")) return true;
    // Many form parsers read brackets in a name as nesting.
    if (input.location === "body")
      return (
        !isObject(value) || (!isLossyValue(value) && !Object.keys(value).some((key) => /^$|\[(?!\w*\])/.test(key)))
      );
    // OpenAPI forbids an empty query value by default.
    if (input.location === "query" && value === "") return false;
    const hasDelimiter = (leaf: Json): boolean => typeof leaf === "string" && /^$|[,|\s]/.test(leaf);
    const isJoined = !input.explode || input.location === "path" || input.location === "header";
    return (
      !isLossyValue(value) && !((isArray(value) || isObject(value)) && isJoined && hasMatchingLeaf(value, hasDelimiter))
    );
  }

  private sampleValue(
    { input, node, generator }: Pick<InputSource, "input" | "node" | "generator">,
    random: Random,
    profile: ArgumentProfile,
  ): Json | undefined {
    let fallback: Json | undefined;
    for (let attempt = 0; attempt < VALUE_ATTEMPTS_MAX; attempt++) {
      const generated =
        profile === "typical" && attempt < 2
          ? generator.generateSmallValue(random)
          : generator.generateValidCase(random, attempt < 4 && profile !== "typical" ? profile : "plain").case;
      const value = profile === "typical" ? toConventionalValue(node, generated, random) : generated;
      if (!this.builder.canSendValue(this.operation, input, value)) continue;
      if (profile === "adversarial" || this.isRoundTripValue(input, value)) return value;
      fallback ??= value;
    }
    return fallback;
  }

  private generateValue(source: InputSource, random: Random, profile: ArgumentProfile): Json {
    if (source.examples.length > 0 && random.nextBoolean(EXAMPLE_PROBABILITIES[profile]))
      return cloneJson(random.pickItem(source.examples));
    return this.sampleValue(source, random, profile) ?? cloneJson(source.witness);
  }

  private createSource(document: ApiDocument, input: Input): InputSource | UsageError {
    const node = document.compileSchema(input.schema, "generation");
    if (node instanceof Error) return node;
    const generator = generators.getOrInsertComputed(node, () => new SchemaGenerator(node));
    const schemaExamples = listConjuncts(node).flatMap(listSchemaExamples);
    const examples = [...input.examples, ...schemaExamples].filter(
      (value): value is Json =>
        value !== undefined &&
        isValid(node, value) &&
        this.builder.canSendValue(this.operation, input, value) &&
        this.isRoundTripValue(input, value),
    );
    try {
      generator.assertSatisfiable();
    } catch (error) {
      if (error instanceof UsageError) return error;
      throw error;
    }
    const witness = examples[0] ?? this.sampleValue({ input, node, generator }, new Random(0), "typical");
    if (witness !== undefined) return { input, node, generator, examples, witness };
    return new UsageError(
      input.location === "body"
        ? `cannot serialize its body as ${input.mediaType}`
        : `no value of the ${input.location} parameter ${input.name} can be sent`,
    );
  }
}
