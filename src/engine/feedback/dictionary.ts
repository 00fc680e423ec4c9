/** Selects the constants for mutation. The weight of a constant is its number of occurrences in the dictionary. */
import type { Block, Constant } from "../../core/tracer.ts";

/** A function with more constants than this contains a data table, which would otherwise dominate the dictionary. */
const CONSTANTS_PER_FUNCTION_MAX = 300;
/** The constants of changed code are repeated up to this fraction of the dictionary. */
const CHANGED_FRACTION = 0.25;
const CHANGED_FRACTION_PER_CONSTANT_MAX = 0.04;
/** Matches a sentence, such as an error message. */
const MESSAGE = /[a-z]{2} [a-z]{2,} |^[A-Z][a-z]+ [a-z]/;

export function createDictionary(blocks: readonly Block[], changedConstants: readonly Constant[]): Constant[] {
  const isUsefulConstant = (constant: Constant): boolean => typeof constant !== "string" || !MESSAGE.test(constant);
  const functions = Map.groupBy(blocks, ({ functionIndex }) => functionIndex).values();
  const dictionary = [
    ...new Set(
      functions.flatMap((functionBlocks) => {
        const constants = [...new Set(functionBlocks.flatMap((block) => block.constants))].filter(isUsefulConstant);
        const stride = Math.ceil(constants.length / CONSTANTS_PER_FUNCTION_MAX);
        return constants.filter((_, index) => index % stride === 0);
      }),
    ),
  ];
  const changed = changedConstants.filter(isUsefulConstant);
  const fraction = Math.min(CHANGED_FRACTION, CHANGED_FRACTION_PER_CONSTANT_MAX * changed.length);
  const repeats = Array.from({ length: fraction * dictionary.length }, (_, index) => changed[index % changed.length]);
  return dictionary.concat(repeats);
}
