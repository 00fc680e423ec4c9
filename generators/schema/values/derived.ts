/** Derives values from earlier values of the same case, to expose bugs in code that compares, sums or merges them. */
import type { Random } from "../../../src/core/random.ts";

/** Probability that a derived value is identical to the original. */
const IDENTICAL_PROBABILITY = 0.5;

export function deriveNumber(value: number, operand: number, step: number, random: Random): number {
  if (random.nextBoolean(IDENTICAL_PROBABILITY)) return value;
  const sum = value + operand;
  return (
    random.pickItem([value + step, value + step, value - step, -value, sum, sum, value - operand, value * operand]) + 0
  );
}

/** Replaces one number in `input` with an adjacent number, a multiple of 10 or 1000, or 0, 9 or 10. */
function mutateEmbeddedNumber(input: string, random: Random): string {
  const match = random.pickItem([...input.matchAll(/\d{1,15}/g)]);
  if (!match) return input;
  const value = Number(match[0]);
  const changed = random.pickItem([value + 1, value + 1, Math.abs(value - 1), value * 10, value * 1000, 0, 9, 10]);
  return input.slice(0, match.index) + changed + input.slice(match.index + match[0].length);
}

/**
 * Returns `input` without its operator or reference prefix, as in "^1.2.0" and "#intro", or undefined if it has none.
 */
export function stripPrefixSymbol(input: string): string | undefined {
  return /^[#$@^~<>=]{1,2}(.+)/s.exec(input)?.[1];
}

const STRING_MUTATIONS: readonly ((input: string, random: Random) => string)[] = [
  (input) => input.toUpperCase(),
  (input) => input.toLowerCase(),
  (input, random) => (random.nextBoolean(0.5) ? `${input} ` : ` ${input}`),
  (input) => [...input].slice(0, -1).join(""),
  (input, random) => input + random.pickItem(["0", "1", "-1", "_", "/", ".", "s"]),
  (input) => input.normalize(input === input.normalize("NFD") ? "NFC" : "NFD"),
  // Increments the last number, preserving its width if possible.
  (input) => input.replace(/\d{1,15}(?=\D*$)/, (digits) => String(Number(digits) + 1).padStart(digits.length, "0")),
  (input) => stripPrefixSymbol(input) ?? input,
];

/** Returns `input` or a mutation of it. The result may violate the rules of the target field. */
export function deriveString(input: string, random: Random): string {
  if (random.nextBoolean(IDENTICAL_PROBABILITY)) return input;
  return /\d/.test(input) && random.nextBoolean(0.5)
    ? mutateEmbeddedNumber(input, random)
    : random.pickItem(STRING_MUTATIONS)(input, random);
}
