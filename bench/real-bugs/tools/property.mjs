import { isDeepStrictEqual } from "node:util";

/** Returns the entry's arbitrary, and a function that compares both versions on one input. */
export async function loadProperty({ entryUrl, enforceDeadline, reportFailure }) {
  const importDefault = async (name) => (await import(new URL(`${name}.mjs`, entryUrl).href)).default;
  const [arbitrary, buggy, fixed] = await Promise.all(["arbitrary", "buggy", "fixed"].map(importDefault));
  let callCount = 0;
  function checkInput(input) {
    if (++callCount % 16 === 0) enforceDeadline();
    if (!isDeepStrictEqual(buggy(input), fixed(input))) reportFailure(input);
  }
  return { arbitrary, checkInput };
}
