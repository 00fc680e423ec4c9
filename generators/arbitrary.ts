/** Adapts a `CaseGenerator` to a fast-check arbitrary. */
import * as fc from "fast-check";
import { UsageError } from "../src/core/errors.ts";
import { type CaseGenerator, MODES, type Mode } from "../src/core/generator.ts";
import { cloneJson, type Json } from "../src/core/json.ts";
import { Random } from "../src/core/random.ts";
import { type RankedTree, type SearchOptions, ShrinkSearch } from "../src/shrink/search.ts";
import { getUnshrinkableReason } from "../src/shrink/validate.ts";

const INT32_MAX = 2 ** 31 - 1;

export interface ArbitraryOptions<Case> {
  readonly mode?: Mode;
  /**
   * Returns the options for shrinking from `start`, or undefined if the arbitrary cannot generate it. `start` may be
   * any JSON value.
   */
  getShrinkOptions?(start: Json): SearchOptions<Case> | undefined;
}

/** A shrink search in progress, suspended until the result of `pendingCandidate` is known. */
interface ShrinkState<Case> {
  readonly options: SearchOptions<Case>;
  readonly candidates: Generator<RankedTree, void, boolean>;
  pendingCandidate?: ShrinkContext<Case>;
}

/** The context of a generated value. The value is regenerated from `seed`, because the property may have mutated it. */
class SeedContext {
  readonly seed: readonly number[];

  constructor(seed: readonly number[]) {
    this.seed = seed;
  }
}

/** The context of a shrunk value. The property receives a copy of `value`, so it cannot corrupt the search. */
class ShrinkContext<Case> {
  readonly value: Case;
  readonly shrinkState?: ShrinkState<Case>;

  constructor(value: Case, shrinkState?: ShrinkState<Case>) {
    this.value = value;
    this.shrinkState = shrinkState;
  }

  toValue(): fc.Value<Case> {
    return new fc.Value(cloneJson(this.value), this);
  }
}

/**
 * Yields shrink candidates. fast-check signals that a candidate failed the property only by requesting that candidate's
 * shrinks.
 */
function* generateShrinks<Case>(
  shrinkContext: ShrinkContext<Case>,
  options: SearchOptions<Case>,
): Generator<fc.Value<Case>> {
  const shrinkState: ShrinkState<Case> =
    shrinkContext.shrinkState?.pendingCandidate === shrinkContext
      ? shrinkContext.shrinkState
      : { options, candidates: new ShrinkSearch(shrinkContext.value, options).generateCandidates() };
  shrinkState.pendingCandidate = undefined;
  for (
    let iteration = shrinkState.candidates.next(true);
    !iteration.done;
    iteration = shrinkState.candidates.next(false)
  ) {
    const pendingCandidate = new ShrinkContext(iteration.value.tree.value as Case, shrinkState);
    shrinkState.pendingCandidate = pendingCandidate;
    yield pendingCandidate.toValue();
    // The search has advanced past `pendingCandidate`, so a caller that resumes this iterator needs a new search.
    if (shrinkState.pendingCandidate !== pendingCandidate) return yield* generateShrinks(shrinkContext, options);
    shrinkState.pendingCandidate = undefined;
  }
}

class GeneratorArbitrary<Case> extends fc.Arbitrary<Case> {
  private readonly generator: CaseGenerator<Case>;
  private readonly options: ArbitraryOptions<Case>;

  constructor(generator: CaseGenerator<Case>, options: ArbitraryOptions<Case>) {
    super();
    this.generator = generator;
    this.options = options;
  }

  generate(source: fc.Random): fc.Value<Case> {
    const seed = [source.nextInt(0, INT32_MAX), source.nextInt(0, INT32_MAX)];
    // Few values are ever shrunk, so regenerating them from `seed` is cheaper than copying every value.
    return new fc.Value(this.generateCase(seed), new SeedContext(seed));
  }

  private generateCase(seed: readonly number[]): Case {
    const random = new Random(...seed);
    // Generate a one-case batch at a random index of the boundary schedule, so that the value depends only on `seed`.
    const nextCase = this.generator.createBatch({
      random,
      firstIndex: random.nextIntBelow(INT32_MAX),
      mode: this.options.mode,
    });
    return nextCase().case;
  }

  canShrinkWithoutContext(value: unknown): value is Case {
    return getUnshrinkableReason(value) === undefined && this.getSearchOptions(value as Case) !== undefined;
  }

  shrink(value: Case, context: unknown): IteratorObject<fc.Value<Case>> {
    const getStartValue = (): Case =>
      context instanceof SeedContext ? this.generateCase(context.seed) : cloneJson(value);
    const shrinkContext: ShrinkContext<Case> =
      context instanceof ShrinkContext ? context : new ShrinkContext(getStartValue());
    const options = shrinkContext.shrinkState?.options ?? this.getSearchOptions(shrinkContext.value);
    return options ? generateShrinks(shrinkContext, options) : [].values();
  }

  private getSearchOptions(start: Case): SearchOptions<Case> | undefined {
    return this.options.getShrinkOptions ? this.options.getShrinkOptions(start as Json) : {};
  }
}

/**
 * Returns a fast-check arbitrary for `generator`. It shrinks with the generic passes, including values that it did not
 * generate.
 */
export function toArbitrary<Case>(
  generator: CaseGenerator<Case>,
  options: ArbitraryOptions<Case> = {},
): fc.Arbitrary<Case> {
  const { mode } = options;
  if (mode !== undefined && !MODES.includes(mode)) throw new UsageError(`"mode" must be one of ${MODES.join(", ")}.`);
  // If the generator has no cases for `mode`, throw now instead of during a property run.
  generator.createBatch({ random: new Random(0), firstIndex: 0, mode });
  return new GeneratorArbitrary(generator, options);
}
