/** The distribution of a suite's cases by each of its labels, for all report formats. */
import { OTHER_VALUES_KEY, parseNumericKey } from "../engine/labels.ts";
import type { SuiteRecord } from "../engine/record.ts";
import { type Counts, sumCounts } from "../engine/stats.ts";
import { formatPercentage, toSingleLine, truncateBlock } from "./text.ts";

const MAX_VALUES = 16;
const MAX_VALUE_LENGTH = 40;

export interface LabelDistribution {
  readonly label: string;
  readonly values: readonly (readonly [value: string, count: number])[];
  /** The number of the suite's cases, including those to which the label does not apply. */
  readonly total: number;
}

/** Returns the most frequent values, in numeric order if they are numbers. A boolean always has both values. */
function listValues(counts: Counts): [string, number][] {
  const entries = Object.entries(counts).filter(([value]) => value !== OTHER_VALUES_KEY);
  if (entries.length > 0 && entries.every(([value]) => value === "true" || value === "false"))
    return ["true", "false"].map((value) => [value, counts[value] ?? 0]);
  const values = entries.sort(([, left], [, right]) => right - left).slice(0, MAX_VALUES);
  if (values.every(([value]) => !Number.isNaN(parseNumericKey(value))))
    values.sort(([left], [right]) => parseNumericKey(left) - parseNumericKey(right));
  const otherCount = values.reduce((remainder, [, count]) => remainder - count, sumCounts(counts));
  return otherCount > 0 ? [...values, [OTHER_VALUES_KEY, otherCount]] : values;
}

export function listLabelDistributions({ labels = {}, cases }: SuiteRecord): LabelDistribution[] {
  return Object.entries(labels).map(([label, counts]) => ({
    label: toSingleLine(label),
    values: listValues(counts).map(([value, count]) => [
      truncateBlock(toSingleLine(value || '""'), 1, MAX_VALUE_LENGTH),
      count,
    ]),
    total: Math.max(cases, sumCounts(counts), 1),
  }));
}

export function formatLabelDistribution({ label, values, total }: LabelDistribution): string {
  const shares = values.map(([value, count]) => `${value} (${formatPercentage(count, total)})`);
  return `Cases by ${label}: ${shares.join(", ") || "none"}`;
}
