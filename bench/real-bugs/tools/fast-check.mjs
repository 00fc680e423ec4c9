import * as fc from "fast-check";
import { loadProperty } from "./property.mjs";

export default async function runSearch(options) {
  const { arbitrary, checkInput } = await loadProperty(options);
  await fc.assert(
    fc.property(arbitrary, (input) => checkInput(input)),
    { seed: options.seed, numRuns: Number.MAX_SAFE_INTEGER, noDefaultPlugins: true },
  );
}
