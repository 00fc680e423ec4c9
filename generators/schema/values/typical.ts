/**
 * Realistic numbers and strings for schemas that were compiled from types. A type such as `number` allows far more
 * values than callers pass, and sampling it uniformly covers little code.
 */
import { BoundedCache } from "../../../src/core/cache.ts";
import type { Random } from "../../../src/core/random.ts";
import { Automaton } from "../../regex/automaton.ts";
import { getRegex } from "../../regex/regex.ts";
import type { Conjunction } from "../conjunction.ts";

/** The annotation keyword that enables typical values. The annotations of all applicable subschemas are merged. */
export const TYPICAL_KEYWORD = "x-typical";

export interface TypicalValues {
  /** The name of the parameter or property. */
  readonly name?: string;
  readonly numbers?: readonly number[];
  /** Substrings that the code tests for. */
  readonly tokens?: readonly string[];
  /** Complete string arguments from existing call sites. */
  readonly examples?: readonly string[];
  readonly patterns?: readonly string[];
  /** Typical keys, if the value is a record key. */
  readonly keys?: readonly string[];
}

type Sampler<Value> = (random: Random) => Value;

/** Matches the names of values that determine a running time or an allocation size. */
const COUNT_NAME =
  /(?:^| )(?:n|count|length|len|size|times|depth|width|height|limit|index|precision|digits|decimals|retries|attempts|start|end|stop|step|rows|columns|capacity|delay|ms|timeout|wait)$/;
const COUNT_MAX = 1000;
const LARGE_NUMBERS = [65_536, 1e6, 86_400_000, 2 ** 31 - 1, 2 ** 31, 2 ** 32, 1.7e12, 2 ** 53 - 1, 1e21];
const SPECIAL_FRACTIONS = [0.1, 0.2, 0.5, -0.5, 1.5, 2.5, -1.5, 1.005, 0.999, 1e-7];

const WORDS = ["a", "b", "c", "x", "id", "foo", "bar", "Foo", "Bar", "BAZ", "hello", "World", "café", "1", "2", "10"];
/** Keys that every plain object inherits from `Object.prototype`. */
const INHERITED_KEYS = ["toString", "constructor", "__proto__", "valueOf"];
const SEPARATORS = [..." -_./,:=", " ", " ", "  ", "\n", "\t"];
const PUNCTUATION = [..."!\"#$%&'()*+;<>?@[\\]^`{|}~"];
/** Common formats, each with the names that suggest it. */
const FORMATS: readonly (readonly [RegExp, readonly string[]])[] = [
  [
    /\b(?:ur[li]|href|link|origin|base)/,
    ["https://a.test/b/c?d=1&e=f#g", "http://u:p@a.test:8080/", "//a.test", "/a/b?c"],
  ],
  [/\b(?:path|file|dir|glob|base)/, ["/a/b.txt", "./a/../b", "a/b/", "../a.tar.gz", "C:\\a\\b", ".a", "**/*.js", "/"]],
  [/\b(?:path|key|prop|field)/, ["a", "b", "a.b", "a.b.c", "a[0]", "a.0.b"]],
  [/\b(?:query|search|param|cookie|header)/, ["a=1&b=2", "?a=1&a=2&b", "a=%20b+c", "a=1; b=2"]],
  [/\be?mail/, ["a@b.test", "First.Last+tag@a.b.test"]],
  [/\b(?:date|time|iso|day)/, ["2024-02-29", "1999-12-31T23:59:59Z", "2023-01-05T08:30:00.250+02:00", "09:05"]],
  [/\b(?:version|range|semver)/, ["1.2.3", "0.10.0", "v2.0.0-beta.1", "^1.2"]],
  [/\b(?:colou?r|hex)/, ["#fff", "#1A2b3C", "rgb(0, 128, 255)", "00ff"]],
  [/\b(?:ip|host|address|domain)/, ["192.0.2.1", "2001:db8::1", "a.b.test", "a.test:80"]],
  [/\b(?:json|source|code|html)/, ['{"a":[1,"b",null]}', "[1, 2]", '"a"', '<a href="b">c &amp; d</a>']],
  [/\b(?:amount|price|number|num|size|duration)/, ["42", "-3.5", "1,234.50", "10px", "5 ms", "1e3"]],
  [/\b(?:name|title|text|word|str|label)/, ["Hello, world!", "fooBarBaz", "foo_bar", "foo-bar", "XMLHttp2Request"]],
];
const ALL_FORMAT_EXAMPLES = FORMATS.flatMap(([, examples]) => examples);
const MATCH_LENGTH_MAX = 60;

const automatonCache = new BoundedCache<Automaton | null>(500);

export function getTypicalValues(conjunction: Conjunction): TypicalValues | undefined {
  const annotations = conjunction.getAtoms("examples").flatMap(({ typical }) => typical ?? []);
  return annotations.length > 0 ? Object.assign({}, ...annotations) : undefined;
}

/** Converts an identifier to lower-case words that are separated by spaces. */
function splitName(name = ""): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
}

function combineSamplers<Value>(weightedSamplers: readonly (readonly [number, Sampler<Value>])[]): Sampler<Value> {
  const slots = weightedSamplers.flatMap(([weight, sampler]) => Array<Sampler<Value>>(weight).fill(sampler));
  return (random) => random.pickItem(slots)(random);
}

/** Returns a sampler of the subject's numeric constants and their neighbors, or undefined if `numbers` is empty. */
export function createConstantSampler({ name, numbers = [] }: TypicalValues): Sampler<number> | undefined {
  const isCount = COUNT_NAME.test(splitName(name));
  const constants = numbers.filter((value) => !isCount || (Number.isInteger(value) && Math.abs(value) <= COUNT_MAX));
  return constants.length > 0 ? (random) => random.pickItem(constants) + random.pickItem([0, 0, 0, 1, -1]) : undefined;
}

export function createNumberSampler(typical: TypicalValues): Sampler<number> {
  const isCount = COUNT_NAME.test(splitName(typical.name));
  const sampleConstant = createConstantSampler(typical);
  const sampleSign: Sampler<number> = (random) => (random.nextBoolean(0.2) ? -1 : 1);
  const sampleMagnitude: Sampler<number> = (random) => Math.floor(10 ** (random.nextFloat() * (isCount ? 3 : 5)));
  return combineSamplers<number>([
    [isCount ? 100 : 50, (random) => random.nextIntBelow(6)],
    [40, (random) => random.nextIntBelow(21)],
    [16, (random) => -random.nextIntBetween(1, 10)],
    [16, (random) => random.nextIntBelow(101)],
    [16, (random) => sampleSign(random) * sampleMagnitude(random)],
    [8, (random) => random.pickItem([1, 1, 2, 5]) * 10 ** random.nextIntBetween(1, isCount ? 2 : 4)],
    [sampleConstant ? 36 : 0, sampleConstant as Sampler<number>],
    [isCount ? 0 : 20, (random) => (sampleSign(random) * sampleMagnitude(random)) / random.pickItem([10, 100, 1000])],
    [isCount ? 1 : 8, (random) => random.pickItem(SPECIAL_FRACTIONS)],
    [isCount ? 0 : 2, (random) => sampleSign(random) * random.pickItem(LARGE_NUMBERS)],
  ]);
}

/** Returns null for a pattern that the automaton cannot represent. */
function compileAutomaton(pattern: string): Automaton | null {
  try {
    return new Automaton(getRegex(`^(?:${pattern})$`, false).getLanguage(true));
  } catch {
    return null;
  }
}

function sampleMatch(pattern: string, random: Random): string {
  const automaton = automatonCache.getOrCompute(pattern, () => compileAutomaton(pattern));
  if (!automaton || automaton.minLength > MATCH_LENGTH_MAX) return "";
  const targetLength = automaton.minLength + random.nextIntBelow(random.pickItem([1, 4, 16]));
  return automaton.sampleString(random, { min: 0, max: MATCH_LENGTH_MAX, targetLength, specialCharWeight: 0 }) ?? "";
}

/** The sampler returns undefined when the generic string generator should produce the value. */
export function createStringSampler(typical: TypicalValues): Sampler<string | undefined> {
  const { tokens = [], examples = [], patterns = [], keys } = typical;
  const createPicker = (items: readonly string[], weight: number): [number, Sampler<string>] => [
    items.length > 0 ? weight : 0,
    (random) => random.pickItem(items),
  ];
  if (keys)
    return combineSamplers([
      createPicker(keys.slice(0, 3), 12),
      createPicker(keys, 4),
      createPicker(WORDS, 2),
      [2, () => undefined],
    ]);
  const name = splitName(typical.name);
  const formatExamples = FORMATS.flatMap(([namePattern, values]) => (namePattern.test(name) ? values : []));
  const matchSampler: [number, Sampler<string>] = [
    patterns.length > 0 ? 3 : 0,
    (random) => sampleMatch(random.pickItem(patterns), random),
  ];
  const sampleToken = combineSamplers([
    createPicker(WORDS, 18),
    createPicker(SEPARATORS, 9),
    createPicker(PUNCTUATION, 3),
    createPicker(INHERITED_KEYS, 1),
    createPicker(tokens, 18),
    [3 * matchSampler[0], matchSampler[1]],
  ]);
  const sampleWhole = combineSamplers([
    createPicker(examples, 8),
    createPicker(formatExamples, 4),
    createPicker(ALL_FORMAT_EXAMPLES, 2),
    matchSampler,
  ]);
  const sampleConcatenation: Sampler<string> = (random) => {
    // Sample from a small set of tokens, so that they repeat.
    const alphabet = Array.from({ length: random.nextIntBetween(2, 6) }, () => sampleToken(random));
    return Array.from({ length: random.nextIntBetween(2, 7) }, () => random.pickItem(alphabet)).join("");
  };
  const sampleEditedString: Sampler<string> = (random) => {
    const characters = [...sampleWhole(random)];
    for (let editCount = random.nextIntBetween(1, 3); editCount > 0; editCount--) {
      const index = random.pickItem([0, characters.length, random.nextIntBelow(characters.length + 1)]);
      const insertion = random.pickItem([sampleToken, sampleToken, sampleWhole, () => ""])(random);
      characters.splice(index, random.pickItem([0, 0, 1, 3, Infinity]), ...insertion);
    }
    return characters.join("");
  };
  return combineSamplers([
    [3, sampleToken],
    [3, sampleWhole],
    [5, sampleConcatenation],
    [5, sampleEditedString],
    [4, () => undefined],
  ]);
}
