/**
 * Derives argument arrays that a schema generator rarely produces: examples, which pass the subject's input validation,
 * and arrays with two equal or nearly equal arguments, which are special cases for comparisons and merges.
 */
import type { CaseGenerator } from "../../src/core/generator.ts";
import { cloneJson, type Json, listNodes, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";

const EXAMPLE_PROBABILITY = 0.15;
const COPY_PROBABILITY = 0.15;

type Arguments = readonly Json[];

/** Returns `value` with one leaf replaced by an adjacent value of the same type. */
function editLeaf(value: Json, random: Random): Json {
  const leaves = listNodes(value).filter((node) => ["number", "string", "boolean"].includes(typeof node.value));
  if (leaves.length === 0) return value;
  const { path, value: leaf } = random.pickItem(leaves);
  if (typeof leaf === "number") return replaceValueAt(value, path, leaf + random.pickItem([1, -1]));
  if (typeof leaf === "boolean") return replaceValueAt(value, path, !leaf);
  const characters = [...(leaf as string)];
  const edits = [characters.slice(0, -1), [...characters, ...characters.slice(-2)], characters.toSpliced(-1, 1, "1")];
  return replaceValueAt(value, path, random.pickItem(edits).join(""));
}

/** Returns `args` with one argument replaced by a copy of another, which may be edited. */
function copyArgument(args: Arguments, random: Random): Arguments {
  const [sourceIndex, targetIndex] = random.shuffleItems([...args.keys()]);
  return args.with(targetIndex, random.nextBoolean(0.7) ? editLeaf(args[sourceIndex], random) : args[sourceIndex]);
}

/** Returns `example`, sometimes with one argument replaced by the corresponding one of `args`. */
function mixExample(example: Arguments, args: Arguments, random: Random): Arguments {
  const index = random.nextIntBelow(example.length + 1);
  return index < args.length ? example.toSpliced(index, 1, args[index]) : example;
}

/** `generator` generates argument arrays. A derived array that `isValid` rejects is discarded. */
export function addRelatedArguments(
  generator: CaseGenerator<Json>,
  providedExamples: readonly Json[],
  isValid: (args: Json) => boolean,
): CaseGenerator<Json> {
  const examples = providedExamples.filter(isValid) as Arguments[];
  return {
    examples,
    listBoundaries: (shouldInclude) => generator.listBoundaries?.(shouldInclude) ?? [],
    createBatch(request) {
      const { random, mode } = request;
      const nextCase = generator.createBatch(request);
      if (mode !== undefined) return nextCase;
      return () => {
        const generatedCase = nextCase();
        if (generatedCase.rule !== undefined) return generatedCase;
        let args = generatedCase.case as Arguments;
        if (examples.length > 0 && random.nextBoolean(EXAMPLE_PROBABILITY))
          args = mixExample(random.pickItem(examples), args, random);
        if (args.length > 1 && random.nextBoolean(COPY_PROBABILITY)) args = copyArgument(args, random);
        return args !== generatedCase.case && isValid(args) ? { case: cloneJson(args), valid: true } : generatedCase;
      };
    },
  };
}
