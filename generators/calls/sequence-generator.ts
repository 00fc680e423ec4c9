/**
 * Generates call sequences, each with its own configuration (swarm testing). Phases with different method weights fill
 * and drain a data structure, later calls reuse the arguments of earlier ones, and a final sweep reads every key.
 */
import { UsageError } from "../../src/core/errors.ts";
import type { CaseGenerator, GeneratedCase } from "../../src/core/generator.ts";
import { type Json, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { ArgumentPool, mapMembers, pickEarlierItem, type ReusePolicy } from "./argument-pool.ts";
import { type ArgumentsSource, acceptsArgument } from "./arguments.ts";
import { type Call, createReference, listReferences, parseResultSelector } from "./references.ts";

/**
 * Choices for the maximum length before the final sweep. Every prefix is tested, so few calls of a long sequence are
 * wasted.
 */
const LENGTH_LIMITS = [16, 32, 32, 64, 64, 128];
/** Limits the length of a sequence by its key count, because a sequence with few keys soon repeats its states. */
const CALLS_PER_KEY = 8;
/** The first sequences of a run are short, so that a bug that needs few calls is found quickly. */
const LENGTH_RAMP = { initial: 24, perCase: 4 };
/** The probability of a sequence of up to `maxCalls` calls, which finds bugs that need a large data structure. */
const LONGEST_PROBABILITY = 0.01;
const PHASE_COUNTS = [1, 1, 2, 2, 3, 5];
const METHOD_WEIGHTS = [1, 1, 2, 5];
/** Writer methods mostly receive new keys, and the other methods mostly reuse existing keys. */
const REUSE_PROBABILITIES = { writer: [0, 0.1, 0.3, 0.5], other: [0.7, 0.9, 1] };
/** The fraction of sequences that infer method roles from method names. The others assign roles at random. */
const NAMED_ROLES_PROBABILITY = 0.9;
const WRITER_NAME =
  /^(?:add|alloc|acquire|append|create|deposit|emit|enqueue|insert|new|offer|on|open|post|prepend|push|put|register|schedule|set|store|subscribe|unshift|upsert|write)(?![a-z])/;
const READER_NAME =
  /^(?:at|contains|count|entries|exists|find|get|has|includes|index|is|keys|length|list|lookup|peek|query|read|search|size|to|values|Symbol)(?![a-z])/;
/** The fraction of sequences in which the results of one method become arguments. */
const PRODUCER_PROBABILITY = { named: 0.8, other: 0.15 };
/** Matches the names of writer methods that usually return an identifier or a handle. */
const PRODUCER_NAME = /^(?:alloc|allocate|acquire|create|new|open|register|schedule|subscribe)(?![a-z])/;
const RESULT_PROBABILITIES = [0.5, 0.9];
/** The maximum length of a chain of calls that are inserted because the next call needs their results. */
const PRODUCER_DEPTH_MAX = 4;

export interface Method {
  readonly name: string;
  readonly source: ArgumentsSource;
  /** Generates only arguments that `source` validates. */
  readonly generator: CaseGenerator<Json>;
  /** True if a parameter is declared with `fromResult`. */
  readonly needsResult: boolean;
}

export interface SequenceModel {
  readonly constructorMethod: Method;
  readonly methods: ReadonlyMap<string, Method>;
  readonly maxCalls: number;
}

/**
 * Writers add entries, and readers have no side effects. Roles affect only sampling, so a misclassified method is
 * harmless.
 */
interface Roles {
  readonly methods: readonly Method[];
  readonly writers: readonly Method[];
  readonly readers: readonly Method[];
}

function hasParameters({ source }: Method): boolean {
  return source.slots.length > 0;
}

/** Generates the arguments of one method in one batch. */
class ArgumentStream {
  private readonly nextCase: () => GeneratedCase<Json>;
  private current: GeneratedCase<Json> | undefined;

  constructor(nextCase: () => GeneratedCase<Json>) {
    this.nextCase = nextCase;
  }

  /** Returns the same arguments until `consumeArguments` is called, because reused values often replace all of them. */
  peekArguments(): GeneratedCase<Json> {
    this.current ??= this.nextCase();
    return this.current;
  }

  consumeArguments(): void {
    this.current = undefined;
  }
}

class SequenceBuilder {
  private readonly calls: Call[] = [];
  private readonly origins: Json[] = [];
  private readonly producerIndexes: number[] = [];
  private readonly random: Random;
  private readonly model: SequenceModel;
  private readonly roles: Roles;
  private readonly getStream: (method: Method) => ArgumentStream;
  private readonly pool: ArgumentPool;
  private readonly producer: Method | undefined;
  private readonly resultProbability: number;
  private readonly writerPolicy: ReusePolicy;
  private readonly otherPolicy: ReusePolicy;
  private writeCount = 0;

  constructor(model: SequenceModel, namedRoles: Roles, random: Random, getStream: (method: Method) => ArgumentStream) {
    const { methods } = namedRoles;
    const pickRole = (named: readonly Method[]): readonly Method[] =>
      named.length > 0 && random.nextBoolean(NAMED_ROLES_PROBABILITY) ? named : random.pickSubset(methods);
    this.model = model;
    this.roles = { methods, writers: pickRole(namedRoles.writers), readers: pickRole(namedRoles.readers) };
    this.random = random;
    this.getStream = getStream;
    this.pool = new ArgumentPool(random);
    const writer = random.pickItem(this.roles.writers);
    const producerProbability = PRODUCER_PROBABILITY[PRODUCER_NAME.test(writer.name) ? "named" : "other"];
    this.producer = random.nextBoolean(producerProbability) ? writer : undefined;
    this.resultProbability = random.pickItem(RESULT_PROBABILITIES);
    this.writerPolicy = { reuseProbability: random.pickItem(REUSE_PROBABILITIES.writer), recordProbability: 1 };
    this.otherPolicy = { reuseProbability: random.pickItem(REUSE_PROBABILITIES.other), recordProbability: 0.2 };
  }

  buildSequence(caseIndex: number): GeneratedCase<Json> {
    const { random, calls, model } = this;
    const constructorStream = this.getStream(model.constructorMethod);
    const { case: constructorArguments, origin } = constructorStream.peekArguments();
    constructorStream.consumeArguments();
    for (const argument of constructorArguments as Json[]) this.pool.addValue(argument);
    const limit = Math.min(
      random.nextBoolean(LONGEST_PROBABILITY)
        ? Infinity
        : Math.min(random.pickItem(LENGTH_LIMITS), CALLS_PER_KEY * (this.pool.keyCountMax + 1)),
      LENGTH_RAMP.initial + LENGTH_RAMP.perCase * caseIndex,
      model.maxCalls,
    );
    const length = random.nextIntBetween(Math.ceil(limit / 2), limit);
    for (let phaseCount = random.pickItem(PHASE_COUNTS); phaseCount > 0; phaseCount--) {
      const methods = this.pickPhaseMethods();
      const end = calls.length + Math.ceil((length - calls.length) / phaseCount);
      while (calls.length < end) this.appendCall(random.pickItem(methods));
    }
    this.appendSweep();
    calls.length = Math.min(calls.length, model.maxCalls);
    const hasOrigin = origin !== undefined || this.origins.length > 0;
    return {
      case: { constructorArguments, calls },
      valid: true,
      origin: hasOrigin
        ? { constructorArguments: origin ?? null, calls: calls.map((_, index) => this.origins[index] ?? null) }
        : undefined,
    };
  }

  /** Returns the methods of one phase, each repeated according to its weight. */
  private pickPhaseMethods(): readonly Method[] {
    const { random } = this;
    const { methods, writers } = this.roles;
    const choice = random.nextIntBelow(4);
    if (choice === 0) return methods;
    // A structure must be filled before it can be drained.
    const isFilling = choice === 1 || (choice === 2 && this.writeCount === 0);
    const weighted = isFilling ? [...methods] : [];
    for (const method of isFilling ? writers : choice === 2 ? methods : random.pickSubset(methods)) {
      const weight = isFilling ? random.nextIntBetween(1, methods.length) : random.pickItem(METHOD_WEIGHTS);
      for (let count = 0; count < weight; count++) weighted.push(method);
    }
    return weighted;
  }

  /** Reads every key, and then repeats one other method, which may drain the structure. */
  private appendSweep(): void {
    const { methods, readers, writers } = this.roles;
    const { keyCount } = this.pool;
    const repeatCall = (method: Method, callCount: number): void => {
      for (let sweepIndex = 0; sweepIndex < callCount; sweepIndex++)
        this.appendCall(method, { reuseProbability: 1, recordProbability: 0, sweepIndex });
    };
    const lookups = readers.filter(hasParameters);
    for (const reader of readers) if (!hasParameters(reader)) repeatCall(reader, 1);
    if (lookups.length > 0) repeatCall(this.random.pickItem(lookups), Math.max(1, keyCount));
    const others = methods.filter((method) => !readers.includes(method) && !writers.includes(method));
    // Without a lookup method, as in a queue, the contents can be observed only by removing every item.
    const drains = lookups.length === 0 ? others.filter((method) => !hasParameters(method)) : [];
    if (drains.length === 0 && (others.length === 0 || this.random.nextBoolean(0.5))) return;
    const method = this.random.pickItem(drains.length > 0 ? drains : others);
    repeatCall(method, hasParameters(method) ? keyCount : this.writeCount);
  }

  private appendCall(method: Method, providedPolicy?: ReusePolicy, depth = 0): void {
    const isWriter = this.roles.writers.includes(method);
    const stream = this.getStream(method);
    const generated = stream.peekArguments();
    const policy = providedPolicy ?? (isWriter ? this.writerPolicy : this.otherPolicy);
    let args = generated.case as readonly Json[];
    let isConsumed = args.length === 0;
    for (let index = 0; index < args.length && !method.needsResult; index++) {
      const argument = this.pool.pickValue(args[index], index, policy);
      const editedArgs = argument === args[index] ? undefined : args.with(index, argument);
      if (editedArgs && acceptsArgument(method.source, editedArgs, index)) args = editedArgs;
      else isConsumed = true;
    }
    if (isConsumed || method.needsResult || this.random.nextBoolean(0.1)) stream.consumeArguments();
    if (method.needsResult) args = this.bindHandles(args, depth);
    else if (this.shouldAddResultReferences(method, args)) args = this.addResultReferences(args, 0) as readonly Json[];
    if (isWriter) this.writeCount++;
    if (method === this.producer) this.producerIndexes.push(this.calls.length);
    if (generated.origin !== undefined) this.origins[this.calls.length] = { arguments: generated.origin };
    this.calls.push({ method: method.name, arguments: args });
  }

  /** Binds each `fromResult` parameter to an earlier call, and first appends such a call if there is none. */
  private bindHandles(args: Json, depth: number): readonly Json[] {
    let boundArgs = args;
    for (const { path, fallback } of listReferences(args)) {
      const [name] = parseResultSelector(fallback) as [string];
      const listIndexes = (): number[] => [...this.calls.keys()].filter((index) => this.calls[index].method === name);
      if (depth < PRODUCER_DEPTH_MAX && listIndexes().length === 0)
        this.appendCall(this.model.methods.get(name) as Method, undefined, depth + 1);
      const callIndex = pickEarlierItem(listIndexes(), this.random);
      if (callIndex !== undefined) boundArgs = replaceValueAt(boundArgs, path, createReference(callIndex, fallback));
    }
    return boundArgs as readonly Json[];
  }

  /**
   * Returns false if the method's arbitrary does not recognize its own `args`, because it would reject any result too.
   */
  private shouldAddResultReferences({ source, name }: Method, args: Json): boolean {
    if (this.producerIndexes.length === 0 || (name === this.producer?.name && this.random.nextBoolean(0.8)))
      return false;
    return source.canGenerate?.(args) !== false;
  }

  /** Replaces only numbers and strings with references, because those are the types of returned identifiers. */
  private addResultReferences(value: Json, depth: number): Json {
    if (typeof value !== "number" && typeof value !== "string")
      return mapMembers(value, depth, (member, key) =>
        String(key).startsWith("$") ? member : this.addResultReferences(member, depth + 1),
      );
    const callIndex = this.random.nextBoolean(this.resultProbability / depth)
      ? pickEarlierItem(this.producerIndexes, this.random)
      : undefined;
    return callIndex === undefined ? value : createReference(callIndex, value);
  }
}

export function createSequenceGenerator(model: SequenceModel): CaseGenerator<Json> {
  const methods = [...model.methods.values()];
  const namedRoles: Roles = {
    methods,
    writers: methods.filter(({ name }) => WRITER_NAME.test(name)),
    readers: methods.filter(({ name }) => READER_NAME.test(name)),
  };
  const noArguments: GeneratedCase<Json> = { case: [], valid: true };
  return {
    createBatch(request) {
      if (request.mode === "invalid") throw new UsageError('Call sequences have no mode "invalid".');
      const streams = new Map<Method, ArgumentStream>();
      // Generate arguments in search mode instead of "boundary" mode, because some parameters have no limits.
      const argumentRequest = { ...request, mode: request.mode === "valid" ? request.mode : undefined };
      const createStream = ({ generator, source }: Method): ArgumentStream =>
        new ArgumentStream(source.slots.length === 0 ? () => noArguments : generator.createBatch(argumentRequest));
      const getStream = (method: Method): ArgumentStream => streams.getOrInsertComputed(method, createStream);
      let caseIndex = request.firstIndex;
      return () => new SequenceBuilder(model, namedRoles, request.random, getStream).buildSequence(caseIndex++);
    },
  };
}
