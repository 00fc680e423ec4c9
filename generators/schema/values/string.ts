import { BoundedCache } from "../../../src/core/cache.ts";
import { Random } from "../../../src/core/random.ts";
import { Automaton, type SampleOptions, UNBOUNDED } from "../../regex/automaton.ts";
import { combineLanguages, getRegex, type Regex } from "../../regex/regex.ts";
import type { Conjunction } from "../conjunction.ts";
import { type FieldState, GenerationContext, type ValueGenerator } from "../context.ts";
import { DateTimeGenerator } from "../formats/date-time.ts";
import { getFormatPatterns } from "../formats/patterns.ts";
import { satisfiesAllRules } from "../logic/evaluate.ts";
import { type Atom, type Rule, STRING } from "../logic/rule.ts";
import { shouldUseDistribution } from "../swarm.ts";
import { deriveString, stripPrefixSymbol } from "./derived.ts";
import { createStringSampler, getTypicalValues } from "./typical.ts";

/** A schema that requires a longer string is rejected. */
export const MAX_STRING_LENGTH = 2 ** 21;
const LONG_LENGTH = 300;
const MAX_UNIFORM_LENGTH = 4096;
/** A non-matching string can take a backtracking validator time exponential in its length. */
const NEAR_MISS_LENGTH = 8;
const MAX_ATTEMPTS = 200;
const DICTIONARY_PROBABILITIES = { portable: 0.04, adversarial: 0.15 };
const EXAMPLE_PROBABILITY = 0.1;
const POOL_PROBABILITY = 0.9;
/** Probability that a string not taken from the pool is derived from an earlier string. */
const POOL_DERIVATION_PROBABILITY = 0.5;
/** A pool is selected from this many of the first strings and this many of the latest strings of a case. */
const POOL_WINDOW_SIZE = 12;
const TEMPLATE_CANDIDATE_COUNT = 4;
const TEMPLATE_PREFIX_LENGTH = 4;
/** Probability that a derived string keeps a prefix of an earlier string and generates a new suffix. */
const SHARED_PREFIX_PROBABILITY = 0.3;

/** Strings that code commonly misinterprets. The empty string must be first. */
const DICTIONARY = [
  ...["", " ", "0", "-0", "1", "-1", "007", "1e3", "0x10", "1.0", "9007199254740993"],
  ...["NaN", "Infinity", "true", "false", "null", "undefined", "length", "{}", "[]"],
  ...["a", "A", " a ", "a\n", "\r\n", "\0", "a,b", "a.b", "a/b", "../a", "a b"],
  ...['"', "'", "\\", "%", "%s", "$&", "{{a}}", "<a>", "&amp;", "*"],
  ...["é", "e\u0301", "ß", "İ", "\ufeff", "😀", "👩\u200d💻"],
];
/** Adds strings that make some validators throw. */
const ADVERSARIAL_DICTIONARY = [...DICTIONARY, "__proto__", "constructor", "toString", "valueOf", "\ud800", "a\udc00"];

type PatternConstraint = Pick<Extract<Atom, { kind: "pattern" }>, "regex" | "matches">;

const automatonCache = new BoundedCache<Automaton>(1000);

export function getAutomaton(constraints: readonly PatternConstraint[]): Automaton {
  const key = JSON.stringify(
    constraints.map(({ regex, matches }) => [regex.source, regex.isUnicode, regex.stringLength, matches]),
  );
  const getLanguages = (): ReturnType<Regex["getLanguage"]>[] =>
    constraints.map(({ regex, matches }) => regex.getLanguage(matches));
  return automatonCache.getOrCompute(key, () => new Automaton(combineLanguages("and", getLanguages())));
}

/**
 * Returns the maximum safe string length. Only the native engine can reject a string for a pattern with backreferences,
 * and it may backtrack.
 */
function getMaxSafeLength({ regex, matches }: PatternConstraint): number {
  return regex.isExact || matches ? regex.maxExactLength : regex.maxNearMissLength;
}

interface Sampler {
  readonly automaton: Automaton;
  /** Rules that the automaton does not guarantee. */
  readonly checks: readonly Rule[];
}

export class StringGenerator implements ValueGenerator {
  private readonly atoms: readonly Atom[];
  private readonly min: number;
  private readonly max: number;
  private readonly isNearMiss: boolean;
  private readonly hasNoFormat: boolean;
  private readonly examples: readonly string[];
  private readonly sampleTypical?: (random: Random) => string | undefined;
  private readonly dictionaries: { portable?: string[]; adversarial?: string[] } = {};
  private readonly dateTimeGenerator: DateTimeGenerator | undefined;
  private readonly sampler?: Sampler;
  /**
   * Equal for fields with the same patterns and formats, which probably reference each other. Empty if there are none.
   */
  private readonly constraintKey: string;
  /** Fallback value for when every attempt fails the checks. */
  private readonly witness?: string;

  constructor(conjunction: Conjunction) {
    this.atoms = conjunction.atoms.filter(({ types }) => types & STRING);
    const { min, max } = conjunction.getSizeRange(STRING);
    const runs = conjunction.getAtoms("pattern").flatMap(({ regex, matches }) => (matches && regex.longRun) || []);
    this.min = Math.max(min, ...runs.map((run) => run.min));
    this.max = Math.min(
      max,
      MAX_STRING_LENGTH,
      ...runs.map((run) => run.max),
      ...conjunction.getAtoms("pattern").map(getMaxSafeLength),
    );
    this.isNearMiss = conjunction.getAtoms("pattern").some(({ matches }) => !matches);
    this.hasNoFormat = !this.atoms.some(({ kind }) => kind === "format");
    this.constraintKey = [
      ...conjunction.getAtoms("pattern").map(({ regex }) => regex.source),
      ...conjunction.getAtoms("format").map(({ name }) => name),
    ].join("\n");
    this.dateTimeGenerator = conjunction
      .getAtoms("format")
      .flatMap(({ name, matches }) => (matches && DateTimeGenerator.fromFormat(name)) || [])[0];
    const examples = conjunction.getAtoms("examples").flatMap(({ values }) => values as string[]);
    const inexactPatterns = conjunction.getAtoms("pattern").filter(({ regex }) => !regex.isExact);
    const maxExampleLength = Math.min(...inexactPatterns.map(({ regex }) => regex.maxNearMissLength));
    const validStrings = examples.filter(
      (value) => value.length <= maxExampleLength && satisfiesAllRules(this.atoms, value),
    );
    this.examples = this.hasNoFormat ? validStrings : [];
    const typical = this.hasNoFormat ? getTypicalValues(conjunction) : undefined;
    this.sampleTypical = typical && createStringSampler(typical);
    if (this.min > this.max) return;
    for (const sampler of generateSamplers(conjunction)) {
      this.sampler = sampler;
      this.witness = this.constructString(new GenerationContext(new Random(0), "plain"), 0);
      if (this.witness !== undefined) return;
    }
    this.witness = validStrings[0];
  }

  getMinHeight(): number {
    return this.witness === undefined ? Infinity : 0;
  }

  /** The result may violate the rules that the automaton does not guarantee. */
  findSimplestString(maxLength: number): string | undefined {
    return this.sampler?.automaton.findSimplestString(this.min, Math.min(this.max, maxLength));
  }

  generateValue(context: GenerationContext, sizeBudget: number, fieldState: FieldState): string | undefined {
    const value = this.chooseString(context, sizeBudget, fieldState);
    if (value !== undefined && context.config.reuseProbability > 0 && this.constraintKey)
      context.getStringsByKind(this.constraintKey).push(value);
    return value;
  }

  private chooseString(context: GenerationContext, sizeBudget: number, fieldState: FieldState): string | undefined {
    const { random, profile } = context;
    const { emptyProbability } = context.config;
    if (
      emptyProbability > 0 &&
      this.min === 0 &&
      random.nextBoolean(emptyProbability) &&
      this.getDictionary(context)[0] === ""
    )
      return "";
    const pool = context.config.poolSize > 0 ? this.getStringPool(context, fieldState) : undefined;
    if (pool && random.nextBoolean(POOL_PROBABILITY)) return random.pickItem(pool);
    const reuseProbability =
      context.config.poolSize > 0 && (fieldState.lastValue !== undefined || this.constraintKey)
        ? POOL_DERIVATION_PROBABILITY
        : context.config.reuseProbability;
    const derivedValue =
      context.strings.length > 0 && random.nextBoolean(reuseProbability)
        ? this.deriveRelatedString(context, fieldState)
        : undefined;
    const preferredValue =
      derivedValue ??
      this.filterValidString(this.sampleTypical?.(random)) ??
      (shouldUseDistribution(fieldState.distribution, random)
        ? this.sampleDistribution(context, sizeBudget, fieldState)
        : undefined);
    if (preferredValue !== undefined) return preferredValue;
    const useDictionary =
      (profile === "portable" || profile === "adversarial") && random.nextBoolean(DICTIONARY_PROBABILITIES[profile]);
    if (useDictionary && this.getDictionary(context).length > 0) return random.pickItem(this.getDictionary(context));
    if (this.examples.length > 0 && profile !== "boundary" && random.nextBoolean(EXAMPLE_PROBABILITY))
      return random.pickItem(this.examples);
    return this.constructString(context, sizeBudget) ?? this.witness;
  }

  private getDictionary({ profile }: GenerationContext): readonly string[] {
    const dictionaryName = profile === "adversarial" ? profile : "portable";
    this.dictionaries[dictionaryName] ??= (
      dictionaryName === "adversarial" ? ADVERSARIAL_DICTIONARY : DICTIONARY
    ).filter((word) => this.hasNoFormat && satisfiesAllRules(this.atoms, word));
    return this.dictionaries[dictionaryName];
  }

  private filterValidString(value: string | undefined): string | undefined {
    return value !== undefined && value.length <= 2 * this.max && satisfiesAllRules(this.atoms, value)
      ? value
      : undefined;
  }

  /**
   * Returns a pool of earlier strings that are valid here: those available on the field's first use, or else a full
   * pool collected later.
   */
  private getStringPool(context: GenerationContext, fieldState: FieldState): readonly string[] | undefined {
    if (fieldState.stringPool || context.strings.length === 0) return fieldState.stringPool;
    const size = context.config.poolSize;
    const strings = this.getPreviousStrings(context);
    const candidates =
      strings.length > 2 * POOL_WINDOW_SIZE
        ? strings.toSpliced(POOL_WINDOW_SIZE, strings.length - 2 * POOL_WINDOW_SIZE)
        : strings;
    const validStrings = [...new Set(candidates)].flatMap(
      (value) => this.filterValidString(value) ?? this.filterValidString(stripPrefixSymbol(value)) ?? [],
    );
    if (validStrings.length >= (fieldState.lastValue === undefined ? 2 : size))
      fieldState.stringPool = validStrings.slice(0, size);
    // A single valid string is not stored as a pool. It is returned once, because this may be the only field that can
    // reference it.
    return (
      fieldState.stringPool ??
      (fieldState.lastValue === undefined && validStrings.length > 0 && this.constraintKey ? validStrings : undefined)
    );
  }

  /** Returns the earlier strings with the same `constraintKey`, or all earlier strings if there are none. */
  private getPreviousStrings(context: GenerationContext): readonly string[] {
    const sameKindStrings = this.constraintKey ? context.getStringsByKind(this.constraintKey) : [];
    return sameKindStrings.length > 0 ? sameKindStrings : context.strings;
  }

  /** Samples a few earlier strings and returns the one with the longest prefix that this field accepts. */
  private pickTemplate(context: GenerationContext): string {
    if (!this.constraintKey) return context.pickRecentValue(context.strings) as string;
    const { automaton } = this.sampler as Sampler;
    const recentStrings = Array.from(
      { length: TEMPLATE_CANDIDATE_COUNT },
      () => context.pickRecentValue(context.strings) as string,
    );
    const candidates = [...recentStrings, stripPrefixSymbol(recentStrings[0]) ?? ""];
    const prefixLengths = candidates.map((value) =>
      automaton.getViablePrefixLength(value.slice(0, TEMPLATE_PREFIX_LENGTH)),
    );
    return candidates[prefixLengths.indexOf(Math.max(...prefixLengths))];
  }

  private deriveRelatedString(context: GenerationContext, { lastValue }: FieldState): string | undefined {
    const { random, profile } = context;
    const value = typeof lastValue === "string" && random.nextBoolean(0.6) ? lastValue : this.pickTemplate(context);
    if (this.dateTimeGenerator) {
      const candidates = [value, ...random.shuffleItems(context.strings.slice(-POOL_WINDOW_SIZE))];
      return this.filterValidString(
        this.dateTimeGenerator.deriveDateTime(candidates, context.pickRecentValue(context.numbers), random),
      );
    }
    // Format patterns avoid values on which validators disagree; a mutated string or one from another field may not.
    const isSafe = this.hasNoFormat || profile === "adversarial";
    const derivedValue =
      isSafe && !random.nextBoolean(SHARED_PREFIX_PROBABILITY)
        ? this.filterValidString(deriveString(value, random))
        : undefined;
    if (derivedValue !== undefined || value.length > LONG_LENGTH) return derivedValue;
    const prefix = random.nextBoolean(0.4)
      ? value
      : value.slice(0, value.length - random.nextIntBelow(1 + random.nextIntBelow(value.length + 1)));
    return this.constructString(context, 0, {
      prefix,
      targetLength: Math.max(prefix.length, value.length + random.nextIntBetween(-6, 4)),
    });
  }

  private sampleDistribution(
    context: GenerationContext,
    sizeBudget: number,
    { distribution }: FieldState,
  ): string | undefined {
    const { random } = context;
    if (distribution === "uniform") {
      const upperBound = Math.min(this.max, (this.sampler as Sampler).automaton.maxLength, LONG_LENGTH);
      const isLong = sizeBudget >= 1 && !this.isNearMiss && random.nextBoolean(0.5);
      return isLong
        ? this.constructString(context, sizeBudget, { targetLength: random.nextIntBelow(upperBound + 1) })
        : undefined;
    }
    if (this.dateTimeGenerator) return this.filterValidString(this.dateTimeGenerator.generateCalendarBoundary(random));
    if (distribution === "small")
      return this.constructString(context, sizeBudget, { preferredChars: context.preferredChars });
    if (distribution === "adjacent") return this.constructString(context, 0, { targetLength: random.nextIntBelow(3) });
    const dictionary = this.getDictionary(context);
    if (dictionary.length === 0) return undefined;
    let value = random.pickItem(dictionary);
    while (random.nextBoolean(0.6)) value += random.pickItem(dictionary);
    return this.filterValidString(value);
  }

  private constructString(
    context: GenerationContext,
    sizeBudget: number,
    options?: Pick<Partial<SampleOptions>, "targetLength" | "prefix" | "preferredChars">,
  ): string | undefined {
    const { automaton, checks } = this.sampler as Sampler;
    const { max } = this;
    const min = Math.max(this.min, automaton.minLength);
    if (min > max || min === UNBOUNDED) return undefined;
    const upperBound = Math.max(min, Math.min(max, automaton.maxLength));
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      // Short strings are more likely to pass uniqueness and backreference checks, so odd-numbered attempts are short.
      const typicalRange =
        attempt % 2 === 1
          ? 3
          : Math.min(context.config.typicalCharCount, this.isNearMiss ? NEAR_MISS_LENGTH : Infinity);
      const canBeLong = sizeBudget >= 1 && !this.isNearMiss;
      const targetLength =
        options?.targetLength !== undefined
          ? Math.max(min, Math.min(max, options.targetLength))
          : canBeLong &&
              attempt === 0 &&
              upperBound <= MAX_UNIFORM_LENGTH &&
              context.config.uniformProbability > 0 &&
              context.random.nextBoolean(context.config.uniformProbability)
            ? context.random.nextIntBetween(min, upperBound)
            : context.pickSize(min, max, typicalRange, canBeLong ? LONG_LENGTH : 0);
      // A backreference in a negative lookahead usually forbids repeated characters.
      const usedChars = attempt % 3 === 2 ? new Set<number>() : undefined;
      const { prefix, preferredChars } = options ?? {};
      const value = automaton.sampleString(context.random, {
        min,
        max,
        targetLength,
        specialCharWeight: context.config.specialCharWeight,
        usedChars,
        prefix,
        preferredChars,
      });
      if (value === undefined || satisfiesAllRules(checks, value)) return value;
      if (options || !context.consumeRetry()) break;
    }
    return undefined;
  }
}

/**
 * Yields samplers in order of preference, starting with the formats' patterns. If the schema's patterns exclude those,
 * the formats are checked after sampling.
 */
function* generateSamplers(conjunction: Conjunction): Generator<Sampler> {
  const patterns = conjunction.getAtoms("pattern").map((constraint): PatternConstraint => {
    const run = constraint.matches && constraint.regex.longRun;
    return run ? { regex: getRegex(run.unboundedSource), matches: true } : constraint;
  });
  const formats = conjunction.getAtoms("format").filter(({ types }) => types === STRING);
  const checks = [
    ...conjunction.getAtoms("enum"),
    ...conjunction.getAtoms("pattern").filter(({ regex }) => !regex.isExact),
  ];
  const knownFormats = formats.flatMap(({ name, matches }) => (matches && getFormatPatterns(name)) || []);
  if (knownFormats.length > 0) {
    const constraints = knownFormats.map(({ valid }) => ({ regex: getRegex(valid), matches: true }));
    yield {
      automaton: getAutomaton([...patterns, ...constraints]),
      checks: [...checks, ...formats.filter(({ matches }) => !matches)],
    };
  }
  const allChecks = [...checks, ...formats];
  if (knownFormats.some(({ valid, permissive }) => permissive !== valid)) {
    const constraints = knownFormats.map(({ permissive }) => ({ regex: getRegex(permissive), matches: true }));
    yield { automaton: getAutomaton([...patterns, ...constraints]), checks: allChecks };
  }
  yield { automaton: getAutomaton(patterns), checks: allChecks };
  const { min } = conjunction.getSizeRange(STRING);
  if (min > 0 && patterns.some(({ regex }) => !regex.isExact)) {
    const lengthAdjusted = patterns.map(({ regex, matches }) => ({
      regex: getRegex(regex.source, regex.isUnicode, min),
      matches,
    }));
    yield { automaton: getAutomaton(lengthAdjusted), checks: allChecks };
  }
}
