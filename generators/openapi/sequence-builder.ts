/** Builds one request sequence. A call is preceded by the calls that produce its arguments. */
import {
  isReadOnlyMethod,
  normalizeTemplate,
  type Operation,
  type RequestArguments,
} from "../../oracles/openapi/operation.ts";
import { getValueAt, type Json, type JsonNode, type JsonObject, listNodes, type Path } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { createReference, listReferences } from "../calls/references.ts";
import { type ArgumentProfile, type ArgumentsGenerator, setArgument } from "./arguments.ts";
import { type Link, listTargetPaths } from "./links.ts";
import { type ApiModel, CALLS_MAX, type RequestCall } from "./sequence.ts";
import { ValuePool } from "./value-pool.ts";

const PRODUCER_DEPTH_MAX = 5;
const PRIMARY_LINK_PROBABILITY = 0.8;
/**
 * The probability that a reference targets a new resource although one exists. `laterItem` applies to array items after
 * the first.
 */
const NEW_RESOURCE_PROBABILITIES = { laterItem: 0.6, other: 0.05 };
const SPECULATIVE_LINKS_PROBABILITY = 0.7;

export interface SequenceContext {
  readonly model: ApiModel;
  /** Values by parameter or property name, used instead of generated ones. */
  readonly parameterValues: JsonObject;
  /** Returns undefined for an operation that has no valid request. */
  getGenerator(operation: Operation): ArgumentsGenerator | undefined;
}

export interface CallOptions {
  readonly profile: ArgumentProfile;
  /** Explicit arguments. If undefined, they are generated. */
  readonly args?: RequestArguments;
  /** An input of `args` that must keep its value. */
  readonly fixedPath?: Path;
  /** If false, no argument refers to another call. */
  readonly usesLinks?: boolean;
  /** The index of the call that references should target whenever possible. */
  readonly producerIndex?: number;
}

function listScalars(args: RequestArguments): JsonNode[] {
  return listNodes(args as Json).filter(({ path, value }) => path.length > 1 && typeof value !== "object");
}

function toReference({ producer, source }: Link, callIndex: number): Json {
  return createReference(callIndex, { $ResultOf: [producer.name, ...source] });
}

export class SequenceBuilder {
  readonly calls: RequestCall[] = [];
  private readonly indexesByOperation = new Map<Operation, number[]>();
  /**
   * Maps each route prefix to its path parameter value, so that the calls of a sequence share their parent resources.
   */
  private readonly pathValues = new Map<string, Json>();
  private readonly linkChoices = new Map<string, Operation>();
  private readonly pendingOperations = new Set<Operation>();
  private readonly valuePool: ValuePool;
  private readonly usesSpeculativeLinks: boolean;
  private readonly producerProfile: ArgumentProfile;
  private readonly context: SequenceContext;
  private readonly random: Random;

  constructor(context: SequenceContext, random: Random, producerProfile: ArgumentProfile) {
    this.context = context;
    this.random = random;
    this.producerProfile = producerProfile;
    this.valuePool = new ValuePool(random);
    this.usesSpeculativeLinks = random.nextBoolean(SPECULATIVE_LINKS_PROBABILITY);
  }

  /** Returns the index of the new call, or undefined if `operation` has no request that can be sent. */
  appendCall(
    operation: Operation,
    { profile, args: providedArgs, fixedPath, usesLinks = true, producerIndex }: CallOptions,
  ): number | undefined {
    const generator = this.context.getGenerator(operation);
    if (!generator) return undefined;
    const isFixedPath = (path: Path): boolean => fixedPath?.every((segment, index) => segment === path[index]) === true;
    let args = providedArgs ?? generator.generateValidArguments(this.random, profile);
    for (const scalar of usesLinks && this.calls.length + this.pendingOperations.size > 0 ? listScalars(args) : []) {
      const { path } = scalar;
      if (isFixedPath(path)) continue;
      const reused =
        path[0] === "path"
          ? this.pathValues.get(this.getRouteKey(operation, path[1]))
          : this.valuePool.pickValue(scalar, profile === "typical");
      if (reused !== undefined && generator.acceptsValue(args, path, reused)) args = setArgument(args, path, reused);
    }
    for (const [name, value] of Object.entries(this.context.parameterValues))
      for (const path of Object.keys(args).map((location) => [location, name]))
        if (!isFixedPath(path) && getValueAt(args as Json, path) !== undefined) args = setArgument(args, path, value);
    if (this.context.model.builder.findUnsendableInput(operation, args)) return undefined;
    this.recordValues(operation, args);
    this.pendingOperations.add(operation);
    const usableLinks = (usesLinks ? this.context.model.links.getLinks(operation) : []).filter(
      ({ target, isSpeculative }) =>
        (this.usesSpeculativeLinks || !isSpeculative) && !Object.hasOwn(this.context.parameterValues, target[1]),
    );
    const literalArgs = args;
    // Link the innermost resource first, because it determines its parents.
    for (const links of [...Map.groupBy(usableLinks, ({ target }) => target.join("\n")).values()].reverse()) {
      for (const [index, path] of listTargetPaths(literalArgs as Json, links[0].target).entries()) {
        // A boundary of the body targets one property, which is rarely the linked one, so usually link it anyway.
        const isKept = isFixedPath(path) && (path[0] !== "body" || this.random.nextBoolean(0.2));
        if (isKept || typeof getValueAt(args as Json, path) === "object") continue;
        const required = links.find(({ producer }) => producer.name === this.calls[producerIndex ?? -1]?.method);
        const reference = required
          ? toReference(required, producerIndex as number)
          : this.createLinkReference(links, args, index > 0);
        if (reference) args = setArgument(args, path, reference);
      }
    }
    this.pendingOperations.delete(operation);
    if (this.calls.length === CALLS_MAX) return undefined;
    this.indexesByOperation.getOrInsert(operation, []).push(this.calls.length);
    return this.calls.push({ method: operation.name, arguments: args }) - 1;
  }

  /** Appends a copy of the last call, unless it is read-only. */
  repeatLastCall(): void {
    const call = this.calls.at(-1);
    if (call && this.calls.length < CALLS_MAX && !isReadOnlyMethod(this.context.model.getOperation(call).method))
      this.calls.push(call);
  }

  /**
   * Appends a read and then a deletion of each resource that a write refers to. An incorrect side effect then fails the
   * sequence that caused it, instead of a later one that could not reproduce it.
   */
  appendStateChecks(): void {
    const { model } = this.context;
    const writes = this.calls.filter((call) => !isReadOnlyMethod(model.getOperation(call).method));
    const references = writes.flatMap((call) => listReferences(call.arguments as Json));
    const indexes = [...new Set(references.map(({ callIndex }) => callIndex as number))].sort(
      (left, right) => right - left,
    );
    for (const method of ["GET", "DELETE"] as const) {
      for (const producerIndex of indexes) {
        const creator = model.getOperation(this.calls[producerIndex]);
        const item = model.links.findItemOperation(creator, method);
        if (item && creator.method === "POST") this.appendCall(item.operation, { profile: "typical", producerIndex });
      }
    }
  }

  private getRouteKey({ template }: Operation, name: string | number): string {
    return normalizeTemplate(template.slice(0, template.indexOf(`{${name}}`)));
  }

  private recordValues(operation: Operation, args: RequestArguments): void {
    for (const scalar of listScalars(args)) {
      const [location, name] = scalar.path;
      if (location === "path") this.pathValues.getOrInsert(this.getRouteKey(operation, name), scalar.value);
      else this.valuePool.addValue(scalar);
    }
  }

  /**
   * Returns a reference for one of `links`, which all have the same target. `args` contains the references chosen so
   * far.
   */
  private createLinkReference(links: readonly Link[], args: RequestArguments, isLaterItem: boolean): Json | undefined {
    const { random, calls } = this;
    const usableLinks = links.filter(({ producer }) => !this.pendingOperations.has(producer));
    if (usableLinks.length === 0) return undefined;
    const producer = this.linkChoices.getOrInsertComputed(usableLinks.map((link) => link.producer.name).join(), () =>
      (this.producerProfile === "typical" && random.nextBoolean(0.5)) || random.nextBoolean(PRIMARY_LINK_PROBABILITY)
        ? usableLinks[0].producer
        : random.pickItem(usableLinks).producer,
    );
    const link = usableLinks.find((candidate) => candidate.producer === producer) as Link;
    const [parentIndex] = listReferences(args as Json)
      .flatMap(({ callIndex }) => listReferences(calls[callIndex as number].arguments as Json))
      .flatMap(({ callIndex }) => (calls[callIndex as number].method === producer.name ? (callIndex as number) : []));
    const indexes = this.indexesByOperation.get(producer);
    const canAppend = this.pendingOperations.size <= PRODUCER_DEPTH_MAX;
    const index =
      parentIndex ??
      (indexes && !(canAppend && random.nextBoolean(NEW_RESOURCE_PROBABILITIES[isLaterItem ? "laterItem" : "other"]))
        ? random.nextBoolean(0.7)
          ? indexes.at(-1)
          : random.pickItem(indexes)
        : canAppend
          ? this.appendCall(producer, { profile: this.producerProfile })
          : undefined);
    return index === undefined ? undefined : toReference(link, index);
  }
}
