/** Edits a string so that a comparison that the subject made on it has another outcome. */
import type { Random } from "../../core/random.ts";
import type { Comparison } from "../../core/tracer.ts";
import { formatPaddedNumber } from "./digits.ts";
import { samplePattern } from "./pattern-sampler.ts";
import { applyReplacement, isCharacterCode, LENGTH_MAX, type Replacement, separateWords } from "./replacement.ts";
import type { Span } from "./tokens.ts";

const OPERAND_PROBABILITY = 0.4;

function findOccurrence(text: string, search: string, random: Random): Span | undefined {
  if (search === "") return undefined;
  const starts: number[] = [];
  for (let start = text.indexOf(search); start >= 0; start = text.indexOf(search, start + 1)) starts.push(start);
  const start = random.pickItem(starts);
  return start === undefined ? undefined : [start, start + search.length];
}

/**
 * Returns an insertion of `inserted` at `offset`. It sometimes appends the preceding word as an operand, because
 * `inserted` may be a separator or an operator.
 */
function createInsertion(text: string, offset: number, inserted: string, random: Random): Replacement {
  const operand = random.nextBoolean(OPERAND_PROBABILITY) ? /\w{1,32}$/.exec(text.slice(0, offset))?.[0] : undefined;
  return [[offset, offset], inserted + (operand ?? "")];
}

/** Interprets two numbers as values of a number in `text`, as character codes, or as lengths. */
function solveNumericComparison(
  text: string,
  actual: number | undefined,
  expected: number,
  random: Random,
): Replacement | undefined {
  const target = expected + random.pickItem([0, 0, 0, 0, 1, -1]);
  const characterSpan: Span | undefined =
    actual === undefined
      ? [text.length, text.length]
      : isCharacterCode(actual)
        ? findOccurrence(text, String.fromCharCode(actual), random)
        : undefined;
  if (characterSpan && isCharacterCode(target) && random.nextBoolean(0.9))
    return random.nextBoolean(0.5)
      ? [characterSpan, String.fromCharCode(target)]
      : createInsertion(text, characterSpan[0], String.fromCharCode(target), random);
  if (actual === undefined) return undefined;
  // The code may have subtracted 1 from the number, as for a month or a line.
  const matches = [...text.matchAll(/\d+/g)].filter(([digits]) => [0, 1].includes(Number(digits) - actual));
  const match = random.pickItem(matches);
  if (match && random.nextBoolean(0.8))
    return [
      [match.index, match.index + match[0].length],
      formatPaddedNumber(Number(match[0]) - actual + target, match[0], random),
    ];
  const delta = target - actual;
  if (!Number.isInteger(delta) || Math.abs(delta) > LENGTH_MAX) return undefined;
  const offset = random.nextIntBelow(text.length + 1);
  return [
    [offset, Math.min(text.length, offset + Math.max(0, -delta))],
    (text[offset - 1] ?? "a").repeat(Math.max(0, delta)),
  ];
}

/**
 * Finds the tested value of `comparison` in `text`, and replaces it with an expected value or inserts one next to it,
 * as Redqueen does. Returns undefined if `text` does not contain the tested value.
 */
export function solveStringComparison(text: string, comparison: Comparison, random: Random): string | undefined {
  let { actual } = comparison;
  let expected = random.pickItem(comparison.expected);
  if (typeof expected === "number") {
    if (typeof actual === "string") expected = String(expected);
    else {
      const replacement = solveNumericComparison(text, actual, expected, random);
      return replacement && applyReplacement(text, replacement);
    }
  }
  if (typeof expected === "object") expected = samplePattern(expected, random);
  // Either operand may come from the input, so they are swapped. In `"+-".includes(sign)`, the receiver is a set of
  // characters.
  else if (typeof actual === "string" && !text.includes(actual))
    [actual, expected] = [
      expected,
      actual.length > 1 && expected.length === 1 && random.nextBoolean(0.5) ? random.pickItem([...actual]) : actual,
    ];
  const span =
    actual === undefined || actual === ""
      ? ([text.length, text.length] as const)
      : findOccurrence(text, String(actual), random);
  if (!span) return undefined;
  const [start, end] = span;
  const offset = random.pickItem([start, end, random.nextIntBetween(start, end)]);
  const replacement: Replacement = random.nextBoolean(0.55)
    ? [span, expected]
    : createInsertion(text, offset, expected, random);
  return applyReplacement(text, text.includes(" ") ? separateWords(text, ...replacement, random) : replacement);
}
