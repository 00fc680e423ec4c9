/** Orders a boundary schedule. Adjacent entries are similar, so they usually expose the same bugs. */

/** The fractional parts of the multiples of this number are distributed more evenly than those of any other. */
const GOLDEN_RATIO_CONJUGATE = (Math.sqrt(5) - 1) / 2;

/** Reorders `items` so that every prefix samples the whole array evenly. The first item stays first. */
export function distributeItems<Item>(items: readonly Item[]): Item[] {
  const getSortKey = (index: number): number => (index * GOLDEN_RATIO_CONJUGATE) % 1;
  const sortedIndexes = [...items.keys()].sort((left, right) => getSortKey(left) - getSortKey(right));
  const result = [...items];
  for (const [rank, targetIndex] of sortedIndexes.entries()) result[targetIndex] = items[rank];
  return result;
}

/** Merges `arrays` in round-robin order until all are exhausted. */
export function interleaveArrays<Item>(arrays: readonly (readonly Item[])[]): Item[] {
  const roundCount = Math.max(0, ...arrays.map(({ length }) => length));
  return Array.from({ length: roundCount }, (_, round) =>
    arrays.flatMap((array) => array.slice(round, round + 1)),
  ).flat();
}
