/** This function contains a deliberate bug. After you fix it, the saved fixture serves as a regression test. */
export function median(values: number[]): number {
  const sorted = [...values].sort();
  return sorted[Math.floor((sorted.length - 1) / 2)];
}

/** Slow reference implementation: returns the minimum element that is greater than or equal to half of `values`. */
export function referenceMedian(values: number[]): number {
  const isAtLeastMedian = (value: number): boolean =>
    2 * values.filter((other) => other <= value).length >= values.length;
  return Math.min(...values.filter(isAtLeastMedian));
}
