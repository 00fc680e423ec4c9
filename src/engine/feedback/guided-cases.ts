/** Creates the cases of a guided batch from its parents, the suite's examples and the generator. */
import type { GeneratedCase } from "../../core/generator.ts";
import { cloneJson, type Json } from "../../core/json.ts";
import type { Random } from "../../core/random.ts";
import type { Constant } from "../../core/tracer.ts";
import type { ExecutionOptions } from "../../executors/subject-executor.ts";
import { getSizeClass } from "../corpus/corpus.ts";
import { type Harness, TestCase } from "../harness.ts";
import { Mutator, tryMutateCase } from "../mutators/mutator.ts";
import { isCaseInDomain } from "../target.ts";
import type { Guidance, Parent } from "../workers/tasks.ts";
import type { CoverageProbe } from "./coverage-probe.ts";

/** The fraction of a guided batch that is mutated. Without coverage or examples, generated cases are more effective. */
const MUTATION_PROBABILITY = { informed: 0.95, blind: 0.3 };
const MUTATION_ATTEMPTS = 4;
/**
 * The probability of using one of the user's examples in each role. Examples are more typical than the corpus, which
 * contains only minimal cases. An example replaces a `focusedParent` only if it enters the same block.
 */
const EXAMPLE_PROBABILITY = { parent: 0.08, focusedParent: 0.35, donor: 0.3 };
/** The number of times that a parent is replaced by one of its mutants that enters the same block. */
const DRIFT_STEPS = [0, 0, 0, 1, 3];
/** Mutation does not read the schema, so these donors provide the optional properties that the corpus lacks. */
const GENERATED_DONOR_COUNT = 3;
const EXECUTED_STRINGS_MAX = 50_000;
const CASES_PER_HEARTBEAT = 16;

export interface GuidedCaseRequest {
  readonly guidance: Guidance;
  readonly size: number;
  readonly generateCase: () => GeneratedCase<Json>;
  readonly random: Random;
  readonly executionOptions: ExecutionOptions;
}

/** A parent case and its mutator, fixed for one batch. */
interface MutationSource {
  parent: Json;
  mutator: Mutator;
}

const derivedCases = new WeakSet<GeneratedCase<Json>>();

function toDerivedCase(input: Json): GeneratedCase<Json> {
  const derivedCase = { case: input, valid: true };
  derivedCases.add(derivedCase);
  return derivedCase;
}

/** Returns true for an example or a mutated case. */
export function isDerivedCase(generatedCase: GeneratedCase<Json>): boolean {
  return derivedCases.has(generatedCase);
}

export class GuidedCaseGenerator {
  private readonly harness: Harness;
  private readonly probes: readonly CoverageProbe[];
  private readonly dictionary: readonly Constant[];
  private readonly examples: readonly Json[];
  private readonly executedStrings = new Set<string>();

  constructor(harness: Harness, probes: readonly CoverageProbe[], dictionary: readonly Constant[]) {
    const { suite } = harness;
    this.harness = harness;
    this.probes = probes;
    this.dictionary = dictionary;
    this.examples = (suite.generator.examples ?? []).filter((example) => isCaseInDomain(suite, example));
  }

  async generateCases(request: GuidedCaseRequest): Promise<GeneratedCase<Json>[]> {
    const getNextCase = await this.createCaseSource(request);
    const cases = Array.from({ length: request.size }, (_, index) => {
      if (index % CASES_PER_HEARTBEAT === 0) this.harness.heartbeat?.sendHeartbeat();
      return getNextCase();
    });
    // Duplicates are removed after generation, so that a new worker that retries the batch generates the same cases.
    return request.guidance.isTimed ? cases.filter((generatedCase) => this.recordCase(generatedCase)) : cases;
  }

  /** Records `generatedCase`. Returns false if it is a mutated string that an earlier batch contained. */
  private recordCase(generatedCase: GeneratedCase<Json>): boolean {
    const { executedStrings } = this;
    if (typeof generatedCase.case !== "string" || !isDerivedCase(generatedCase)) return true;
    if (executedStrings.size >= EXECUTED_STRINGS_MAX) executedStrings.clear();
    return executedStrings.size < executedStrings.add(generatedCase.case).size;
  }

  private async createCaseSource(request: GuidedCaseRequest): Promise<() => GeneratedCase<Json>> {
    const { examples } = this;
    const { guidance, random } = request;
    const generateCase = (): GeneratedCase<Json> =>
      Array.from({ length: guidance.candidateCount ?? 1 }, () => request.generateCase()).reduce(
        (smallest, candidate) => (getSizeClass(candidate.case) < getSizeClass(smallest.case) ? candidate : smallest),
      );
    // The first batch measures what the generator covers by itself.
    if (guidance.isFirst) {
      const pendingExamples = examples.toReversed();
      return () => (pendingExamples.length > 0 ? toDerivedCase(pendingExamples.pop() as Json) : generateCase());
    }
    // Parents are cloned because mutation depends on object identity, which IPC preserves and a Redis job's JSON does
    // not.
    const parents = guidance.parents.map((parent) => ({ ...parent, input: cloneJson(parent.input) }));
    if (parents.length === 0 && examples.length === 0) return generateCase;
    const donors = [...parents.map(({ input }) => input), ...(guidance.donors ?? []).map((donor) => cloneJson(donor))];
    if (typeof (donors[0] ?? "") === "object")
      donors.push(...Array.from({ length: GENERATED_DONOR_COUNT }, () => request.generateCase().case));
    const pickDonor = (): Json =>
      random.pickItem(donors.length === 0 || this.shouldUseExample("donor", random) ? examples : donors);
    const selectedParents = (parents.length > 0 ? parents : examples.map((input) => ({ input }))).map((parent) =>
      this.shouldUseExample("parent", random) ? { input: random.pickItem(examples) } : parent,
    );
    const sources = await this.createMutationSources(selectedParents, pickDonor, request);
    const probability = MUTATION_PROBABILITY[this.probes.length + examples.length > 0 ? "informed" : "blind"];
    // Skip duplicate inputs, which are common for small parents. The set compares only strings and numbers by value.
    const previousInputs = new Set<Json>(donors);
    return () => {
      const attemptCount = random.nextBoolean(probability) ? MUTATION_ATTEMPTS : 0;
      for (let attempt = 0; attempt < attemptCount; attempt++) {
        const { mutator, parent } = random.pickItem(sources);
        const input = tryMutateCase(this.harness.suite, mutator, parent, pickDonor());
        if (input === undefined || previousInputs.has(input)) continue;
        previousInputs.add(input);
        return toDerivedCase(input);
      }
      const generatedCase = generateCase();
      if (typeof generatedCase.case !== "string") donors.push(generatedCase.case);
      return generatedCase;
    };
  }

  private shouldUseExample(role: keyof typeof EXAMPLE_PROBABILITY, random: Random): boolean {
    return this.examples.length > 0 && random.nextBoolean(EXAMPLE_PROBABILITY[role]);
  }

  /**
   * Records the comparisons of each parent. A parent may lack what the next condition requires, so it is sometimes
   * replaced by an example or a mutated case that enters the same block.
   */
  private async createMutationSources(
    parents: readonly Parent[],
    pickDonor: () => Json,
    { random, executionOptions }: GuidedCaseRequest,
  ): Promise<MutationSource[]> {
    const { suite } = this.harness;
    const blindMutator = new Mutator(this.dictionary, undefined, random);
    const plans = parents.map(({ input, block }) => {
      const source: MutationSource = { parent: input, mutator: blindMutator };
      const probe = random.pickItem(this.probes.filter(({ side }) => block === undefined || side === block.side));
      // Each step returns the next candidate for `source.parent`.
      const steps: (() => Json | undefined)[] = [() => input];
      if (block && this.shouldUseExample("focusedParent", random)) steps.push(() => random.pickItem(this.examples));
      else if (block && typeof input !== "string")
        for (let count = random.pickItem(DRIFT_STEPS); count > 0; count--)
          steps.push(() => tryMutateCase(suite, source.mutator, source.parent, pickDonor()));
      return { source, probe, blockId: block?.id, steps };
    });
    for (let step = 0; plans.some(({ steps }) => step < steps.length); step++) {
      for (const probe of this.probes) {
        const candidates = plans.flatMap((plan) => {
          const input = plan.probe === probe ? plan.steps[step]?.() : undefined;
          return input === undefined ? [] : { ...plan, call: new TestCase(suite, input) };
        });
        if (candidates.length === 0) continue;
        const focuses = await probe.getFocuses(
          candidates.map(({ call }) => call),
          candidates.map(({ blockId }) => blockId),
          executionOptions,
        );
        for (const [index, focus] of focuses.entries()) {
          if (!focus) continue;
          const { source, call } = candidates[index];
          source.parent = call.input;
          source.mutator = new Mutator(this.dictionary, focus, random);
        }
      }
    }
    return plans.map(({ source }) => source);
  }
}
