/**
 * Generates the cases of an API. Operations are selected round-robin, and each round has another `CaseKind`, so every
 * operation and each of its limits is reached early.
 */
import { isReadOnlyMethod, type Operation } from "../../oracles/openapi/operation.ts";
import { listRequestViolations } from "../../oracles/openapi/request-validity.ts";
import { UsageError } from "../../src/core/errors.ts";
import type { BatchRequest, CaseGenerator, GeneratedCase, Mode } from "../../src/core/generator.ts";
import type { JsonObject } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { type ArgumentProfile, ArgumentsGenerator } from "./arguments.ts";
import type { ApiModel, RequestSequence } from "./sequence.ts";
import { SequenceBuilder, type SequenceContext } from "./sequence-builder.ts";

/** The case kinds of successive rounds. The first round, which is not listed, is `typical`. */
const ROUND_KINDS = ["boundary", "invalid", "scenario", "adversarial"] as const;
/** The probability that a request uses generated identifiers instead of links. They usually match no resource. */
const UNLINKED_PROBABILITY = 0.12;
const SCENARIO_LENGTHS = [2, 3, 4, 6, 8, 12];
/** The probability that a scenario starts with many resources of one type, to fill a page or a quota. */
const BULK_PROBABILITY = 0.12;
const BULK_COUNTS = [3, 3, 6, 12, 26];
const READ_PROBABILITY = 0.5;
/**
 * The probability is below 1, so that a read or a deletion that always fails does not mask the failures of other calls.
 */
const STATE_CHECK_PROBABILITY = 0.9;
const REPEAT_PROBABILITY = 0.08;
const BOUNDARY_PROBABILITY = 0.1;
const SKIP_PROBABILITY = 0.8;
const ATTEMPTS_MAX = 8;

type CaseKind = (typeof ROUND_KINDS)[number] | ArgumentProfile;

/** Returns the first literal segment after the common prefix of the API, such as `items` in `/v1/items/{id}`. */
function getResourceName({ template }: Operation, prefixLength: number): string {
  return (
    template
      .split("/")
      .slice(prefixLength)
      .find((segment) => !segment.includes("{")) ?? ""
  );
}

export class ApiGenerator implements CaseGenerator<RequestSequence>, SequenceContext {
  readonly model: ApiModel;
  readonly parameterValues: JsonObject;
  private readonly operations: readonly Operation[];
  private readonly generators = new Map<Operation, ArgumentsGenerator | UsageError>();
  private readonly groups: Map<string, Operation[]>;
  private readonly relatedOperations = new Map<Operation, readonly Operation[]>();
  private readonly prefixLength: number;

  constructor(model: ApiModel, parameterValues: JsonObject = {}) {
    this.model = model;
    this.parameterValues = parameterValues;
    this.operations = [...model.operations.values()];
    const segments = this.operations.map(({ template }) => template.split("/"));
    this.prefixLength = segments[0].findIndex((segment, index) =>
      segments.some((other) => other[index] !== segment || other.length === index + 1),
    );
    this.groups = Map.groupBy(this.operations, (operation) => getResourceName(operation, this.prefixLength));
  }

  getGenerator(operation: Operation): ArgumentsGenerator | undefined {
    const generator = this.createGenerator(operation);
    return generator instanceof Error ? undefined : generator;
  }

  /** Returns the reason that no request can be generated for `operation`, or undefined if one can. */
  getProblem(operation: Operation): string | undefined {
    const generator = this.createGenerator(operation);
    return generator instanceof Error ? generator.message : undefined;
  }

  /** Returns the name of the resource that `operation` belongs to, such as `items`. */
  getResourceName(operation: Operation): string {
    return getResourceName(operation, this.prefixLength);
  }

  createBatch({ random, firstIndex, mode }: BatchRequest): () => GeneratedCase<RequestSequence> {
    let index = firstIndex;
    const { operations } = this;
    return () => {
      const round = Math.floor(index / operations.length);
      let first = index++ % operations.length;
      // An operation without inputs has few requests, so a random operation usually replaces it in later rounds.
      if (
        round > ROUND_KINDS.length &&
        this.getGenerator(operations[first])?.hasInputs === false &&
        random.nextBoolean(SKIP_PROBABILITY)
      )
        first = random.nextIntBelow(operations.length);
      const kind: CaseKind = mode
        ? mode === "valid"
          ? round === 0
            ? "typical"
            : "portable"
          : mode
        : round === 0
          ? "typical"
          : ROUND_KINDS[(round - 1) % ROUND_KINDS.length];
      const goalIndex = mode ? round : Math.floor((round - 1) / ROUND_KINDS.length);
      for (let attempt = 0; attempt < ATTEMPTS_MAX * operations.length; attempt++) {
        const operation = operations[(first + Math.floor(attempt / ATTEMPTS_MAX)) % operations.length];
        const generated = this.generateCase(
          operation,
          kind,
          attempt % ATTEMPTS_MAX === 0 ? goalIndex : Infinity,
          random,
          mode,
        );
        if (generated) return generated;
      }
      throw new UsageError(
        `No operation has ${mode ? `a ${mode}` : "a"} request: ${this.getProblem(operations[0]) ?? "the document defines no such limits"}`,
      );
    };
  }

  private createGenerator(operation: Operation): ArgumentsGenerator | UsageError {
    return this.generators.getOrInsertComputed(operation, () => {
      try {
        return new ArgumentsGenerator(this.model.document, this.model.builder, operation);
      } catch (error) {
        if (error instanceof UsageError) return error;
        throw error;
      }
    });
  }

  /** If `mode` is set, the case is a single request that is guaranteed to match that mode. */
  private generateCase(
    operation: Operation,
    kind: CaseKind,
    goalIndex: number,
    random: Random,
    mode: Mode | undefined,
  ): GeneratedCase<RequestSequence> | undefined {
    const generator = this.getGenerator(operation);
    if (!generator) return undefined;
    const builder = new SequenceBuilder(
      this,
      random,
      kind === "typical" || random.nextBoolean(0.5) ? "typical" : "portable",
    );
    const checksState = random.nextBoolean(STATE_CHECK_PROBABILITY);
    const sequence = { calls: builder.calls };
    if (mode === undefined && (kind === "scenario" || (!generator.hasInputs && kind !== "typical"))) {
      this.appendScenario(builder, operation, random);
      if (checksState) builder.appendStateChecks();
      return builder.calls.length > 0 ? { case: sequence, valid: true } : undefined;
    }
    const isBoundary = kind === "boundary" || kind === "invalid";
    const generated = isBoundary ? generator.generateBoundary(random, kind === "boundary", goalIndex) : undefined;
    if (mode && isBoundary && !generated) return undefined;
    if (mode === "invalid" && listRequestViolations(this.model.document, operation, generated?.args ?? {}).length === 0)
      return undefined;
    const usesLinks = mode === undefined && (kind === "typical" || !random.nextBoolean(UNLINKED_PROBABILITY));
    const profile = isBoundary ? "portable" : (kind as ArgumentProfile);
    const { input, rule } = generated?.target ?? {};
    if (
      builder.appendCall(operation, { profile, args: generated?.args, fixedPath: input?.path, usesLinks }) === undefined
    )
      return undefined;
    if (checksState) builder.appendStateChecks();
    if (!input) return { case: sequence, valid: true };
    return { case: sequence, valid: kind === "boundary", rule: `${operation.name} ${input.path.join(" ")} ${rule}` };
  }

  /** Returns the operations on the resources that `focus` uses or creates, and on their parents. */
  private getRelatedOperations(focus: Operation): readonly Operation[] {
    return this.relatedOperations.getOrInsertComputed(focus, () => {
      const getProducers = (operation: Operation): Operation[] =>
        this.model.links.getLinks(operation).map(({ producer }) => producer);
      const producers = new Set([focus, ...getProducers(focus)]);
      for (const producer of producers) for (const parent of getProducers(producer)) producers.add(parent);
      const lastSegments = [...producers].map(({ template }) => template.split("/").at(-1) as string);
      const names = new Set([...[...producers].map((producer) => this.getResourceName(producer)), ...lastSegments]);
      const candidates = [...names].flatMap((name) => this.groups.get(name) ?? []);
      const templates = new Set([...producers].map(({ template }) => template));
      return [...new Set([...producers, ...candidates])].filter(
        (operation) =>
          templates.has(operation.template) ||
          producers.has(getProducers(operation).at(-1) as Operation) ||
          getProducers(operation).some((producer) => producer === focus) ||
          (producers.size === 1 && !isReadOnlyMethod(focus.method) && isReadOnlyMethod(operation.method)),
      );
    });
  }

  private appendScenario(builder: SequenceBuilder, focus: Operation, random: Random): void {
    const related = this.getRelatedOperations(focus);
    const reads = related.filter(({ method }) => method === "GET");
    const profile = random.pickItem(["typical", "portable", "portable", "portable"] as const);
    const appendCall = (operation: Operation): void => {
      const generated = random.nextBoolean(BOUNDARY_PROBABILITY)
        ? this.getGenerator(operation)?.generateBoundary(random, true, Infinity)
        : undefined;
      const isUsable = generated?.target?.input.location !== "path";
      builder.appendCall(operation, {
        profile,
        ...(isUsable && { args: generated?.args, fixedPath: generated?.target?.input.path }),
      });
    };
    const creators = related.filter(({ method }) => method === "POST");
    if (creators.length > 0 && random.nextBoolean(BULK_PROBABILITY)) {
      const creator = creators.find(({ template }) => template === focus.template) ?? random.pickItem(creators);
      for (let count = random.pickItem(BULK_COUNTS); count > 0; count--) appendCall(creator);
    }
    const selected = [focus, ...random.pickSubset(related)];
    for (let count = random.pickItem(SCENARIO_LENGTHS); count > 0; count--) {
      const operation = random.pickItem(selected);
      // Make deletions rare, because most later requests would target a resource that no longer exists.
      if (operation.method === "DELETE" && count > 3 && random.nextBoolean(0.7)) continue;
      appendCall(operation);
      if (random.nextBoolean(REPEAT_PROBABILITY)) builder.repeatLastCall();
      if (!isReadOnlyMethod(operation.method) && reads.length > 0 && random.nextBoolean(READ_PROBABILITY))
        appendCall(
          reads.find(({ template }) => template === operation.template && random.nextBoolean(0.5)) ??
            random.pickItem(reads),
        );
    }
    appendCall(focus);
  }
}
