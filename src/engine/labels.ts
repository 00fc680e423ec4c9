/** Counts the cases of a search by the values of a suite's labels. */
import { UsageError } from "../core/errors.ts";
import type { GeneratedCase } from "../core/generator.ts";
import { cloneJson, type Json, setOwnProperty } from "../core/json.ts";
import type { AnySuite, LabelValue } from "../core/suite.ts";
import { type Counts, incrementCount, type SearchStats } from "./stats.ts";

/** The maximum number of distinct values per label, in case a label returns a different value for every case. */
const VALUES_PER_LABEL_MAX = 100;
/** A label with more numbers than this is counted by intervals. */
const EXACT_NUMBERS_MAX = 12;
const INTERVAL_KEY = /^[[(](-?\d[\d.e+-]*), \S+[)\]]$/;
export const OTHER_VALUES_KEY = "(other values)";

/** Returns the labels that apply to `input`. Each function receives a copy. */
export function evaluateLabels({ name, labels = {} }: AnySuite, input: Json): [label: string, value: LabelValue][] {
  return Object.entries(labels).flatMap(([label, getValue]) => {
    const value = getValue(cloneJson(input));
    if (value === undefined) return [];
    if (["string", "number", "boolean"].includes(typeof value)) return [[label, value]];
    throw new UsageError(`Suite ${name}: labels.${label} must return a string, a number, a boolean or undefined.`);
  });
}

export function countLabels(suite: AnySuite, cases: readonly GeneratedCase<Json>[]): Record<string, Counts> {
  const labels = Object.fromEntries(Object.keys(suite.labels ?? {}).map((label): [string, Counts] => [label, {}]));
  for (const { case: input } of cases)
    for (const [label, value] of evaluateLabels(suite, input)) incrementCount(labels[label], String(value));
  return labels;
}

/** Returns the number or the lower bound that `key` denotes, or NaN for any other value. */
export function parseNumericKey(key: string): number {
  return String(Number(key)) === key ? Number(key) : Number(INTERVAL_KEY.exec(key)?.[1]);
}

/** Returns the interval of the series 1, 2, 5, 10, 20, ... that contains the number `key`, or else `key`. */
function toIntervalKey(key: string): string {
  const value = Number(key);
  if (String(value) !== key || value === 0 || !Number.isFinite(value)) return key;
  const [mantissa, exponent] = Math.abs(value).toExponential().split("e");
  const digits = Number(mantissa) < 2 ? [1, 2] : Number(mantissa) < 5 ? [2, 5] : [5, 10];
  const [lower, upper] = digits.map((digit) => Number(`${digit}e${exponent}`));
  return value > 0 ? `[${lower}, ${upper})` : `(${-upper}, ${-lower}]`;
}

/** Groups the numbers of a label into intervals, and sums its least frequent values under `OTHER_VALUES_KEY`. */
export function limitLabelValues({ labels = {} }: SearchStats): void {
  for (const [label, counts] of Object.entries(labels)) {
    const numericKeys = Object.keys(counts).filter((key) => !Number.isNaN(parseNumericKey(key)));
    const usesIntervals = numericKeys.length > EXACT_NUMBERS_MAX || numericKeys.some((key) => INTERVAL_KEY.test(key));
    const grouped: Counts = {};
    for (const [key, count] of Object.entries(counts))
      incrementCount(grouped, usesIntervals ? toIntervalKey(key) : key, count);
    const limited: Counts = {};
    for (const [rank, [key, count]] of Object.entries(grouped)
      .sort(([, left], [, right]) => right - left)
      .entries())
      incrementCount(limited, rank < VALUES_PER_LABEL_MAX ? key : OTHER_VALUES_KEY, count);
    setOwnProperty(labels, label, limited);
  }
}
