import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toArbitrary } from "../../generators/arbitrary.ts";

const generator = {
  createBatch:
    ({ random }) =>
    () => ({
      case: Array.from({ length: random.nextIntBelow(20) }, () => random.nextIntBetween(0, 1000)),
      valid: true,
    }),
};
const isNaturalArray = (value) => Array.isArray(value) && value.every((item) => Number.isInteger(item) && item >= 0);
const arrays = toArbitrary<number[]>(generator, {
  getShrinkOptions: (start) => (isNaturalArray(start) ? { admits: isNaturalArray } : undefined),
});
const isSumBelowThreshold = (list) => list.every((item) => item < 900);

/** Runs `property` and returns its run details. A property failure does not reject. */
async function getRunDetails<Args>(property: fc.Property<Args>, parameters: fc.Parameters<Args>) {
  let runDetails: fc.RunDetails<Args> | undefined;
  const onAllRunsComplete = (details: fc.RunDetails<Args>) => {
    runDetails = details;
  };
  await fc.assert(property, { ...parameters, plugins: [() => ({ onAllRunsComplete })] }).catch((error) => {
    if (!runDetails?.counterexample) throw error;
  });
  return runDetails;
}

test("a seed determines the values, regardless of earlier samples", async () => {
  const first = await fc.sample(arrays, { seed: 1, numRuns: 50 });
  const second = await fc.sample(arrays, { seed: 2, numRuns: 50 });

  expect(await fc.sample(arrays, { seed: 1, numRuns: 50 })).toEqual(first);
  expect(second).not.toEqual(first);
});

test("shrinks to the minimum even if the property empties its argument", async () => {
  const failingInputs = [];
  await getRunDetails(
    fc.property(arrays, (list) => {
      if (!isSumBelowThreshold(list)) failingInputs.push([...list]);
      return isSumBelowThreshold(list.splice(0));
    }),
    { seed: 1 },
  );
  expect(failingInputs.at(-1)).toEqual([900]);
});

test("shrinks to the minimum alongside other arbitraries, and the reported path replays it", async () => {
  const property = fc.property(
    arrays,
    arrays,
    fc.nat(),
    (left, right, count) => isSumBelowThreshold(left) || isSumBelowThreshold(right) || count < 5,
  );

  const { counterexample, counterexamplePath } = await getRunDetails(property, { seed: 3 });
  const replayed = await getRunDetails(property, { seed: 3, path: counterexamplePath, endOnFailure: true });

  expect(counterexample).toEqual([[900], [900], 5]);
  expect(replayed).toMatchObject({ counterexample, numRuns: 1 });
});

test("shrinks a user-supplied example only if it is in the generator's domain", async () => {
  const { counterexample } = await getRunDetails(fc.property(arrays, isSumBelowThreshold), {
    examples: [[[5, 123456, 7]]],
    numRuns: 1,
  });

  expect(counterexample).toEqual([[900]]);
  expect(arrays.canShrinkWithoutContext([-1])).toBe(false);
  expect(toArbitrary(generator).canShrinkWithoutContext([new Date(0)])).toBe(false);
});

test("a shrink iterator continues after one of its values was itself shrunk", () => {
  const allShrinks = [...arrays.shrink([5, 6, 7], undefined)].map(({ value }) => String(value));
  const shrinks = arrays.shrink([5, 6, 7], undefined);
  shrinks.next();
  const second = shrinks.next().value;
  arrays.shrink(second.value, second.context).next();

  expect([...shrinks].map(({ value }) => String(value))).toEqual(allShrinks);
});
