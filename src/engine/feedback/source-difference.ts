/** Compares the code of two versions, so that the search can concentrate on what differs. */
import type { Block, Constant } from "../../core/tracer.ts";

/**
 * The distances of a block from changed code. Each call between its function and a changed function adds 1 to
 * `inChangedFunction`.
 */
export const DISTANCE = { changed: 0, inChangedFunction: 1, max: 4, unrelated: 255 } as const;
/** A name that is called by more functions than this is too common to identify a call path. */
const FUNCTIONS_PER_NAME_MAX = 12;
/** Two implementations that share less than this fraction of their blocks are unrelated, so no block is prioritized. */
const SHARED_FRACTION_MIN = 0.2;

export interface SourceDifference {
  /** A `DISTANCE` for each block. */
  readonly distances: Uint8Array;
  /**
   * The constants of the changed blocks. A constant that only this version contains is repeated, to increase its
   * weight.
   */
  readonly constants: readonly Constant[];
}

function toConstantKey(constant: Constant): number | string {
  return typeof constant === "object" ? constant.pattern : constant;
}

/** Returns the distance of each function near `changedFunctions`, in a call graph by name, as in AFLGo. */
function computeFunctionDistances(
  blocks: readonly Block[],
  changedFunctions: ReadonlySet<number>,
): Map<number, number> {
  const callersByName = new Map<string | undefined, Set<number>>();
  for (const { calledNames, functionIndex } of blocks)
    for (const name of calledNames) callersByName.getOrInsertComputed(name, () => new Set()).add(functionIndex);
  const distances = new Map(
    [...changedFunctions].map((index): [number, number] => [index, DISTANCE.inChangedFunction]),
  );
  // Iteration includes the entries that are added during it, so this is a breadth-first search.
  for (const [functionIndex, distance] of distances) {
    const callers = callersByName.get(blocks[functionIndex].functionName) ?? new Set();
    if (distance < DISTANCE.max && callers.size <= FUNCTIONS_PER_NAME_MAX)
      for (const caller of callers) distances.getOrInsert(caller, distance + 1);
  }
  return distances;
}

export function findSourceDifference(blocks: readonly Block[], otherBlocks: readonly Block[]): SourceDifference {
  const otherHashes = new Set(otherBlocks.map(({ codeHash }) => codeHash));
  const changedBlocks = blocks.filter(({ codeHash }) => !otherHashes.has(codeHash));
  if (blocks.length - changedBlocks.length <= SHARED_FRACTION_MIN * Math.min(blocks.length, otherBlocks.length))
    return { distances: new Uint8Array(0), constants: [] };
  const functionDistances = computeFunctionDistances(
    blocks,
    new Set(changedBlocks.map(({ functionIndex }) => functionIndex)),
  );
  const distances = Uint8Array.from(blocks, ({ codeHash, functionIndex }) =>
    otherHashes.has(codeHash) ? (functionDistances.get(functionIndex) ?? DISTANCE.unrelated) : DISTANCE.changed,
  );
  const otherKeys = new Set(otherBlocks.flatMap(({ constants }) => constants.map(toConstantKey)));
  const constants = changedBlocks.flatMap((block) => {
    const added = block.constants.filter((constant) => !otherKeys.has(toConstantKey(constant)));
    // A block with many constants, such as a module's top level, contributes only its added ones: the rest are mostly
    // unrelated.
    return [...added, ...added, ...(block.constants.length <= 16 ? block.constants : [])];
  });
  return { distances, constants };
}
