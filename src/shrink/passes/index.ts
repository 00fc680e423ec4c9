import type { GeneralPass } from "../cursor.ts";
import { resetLeaves, roundNumbers, scaleNumbers } from "./bulk.ts";
import {
  deleteAcrossContainers,
  deleteAndAdjustIndexes,
  deleteChunks,
  deleteFromLargeContainers,
  deleteSingleItems,
  deleteWindows,
} from "./delete.ts";
import {
  refineEachLeaf,
  refineEqualLeaves,
  renameKeys,
  replaceLargeIntegers,
  shrinkDistinctLeaves,
  shrinkEqualLeaves,
  shrinkOppositeNumbers,
} from "./leaves.ts";
import { foldIntegers, redistributePairs, redistributeUnboundedPairs, sumAdjacentNumbers } from "./pairs.ts";
import { shiftDates, unifyEquivalentStrings } from "./related-strings.ts";
import { flattenArrays, joinSiblings, shiftItems, sortSiblings, swapSiblings } from "./siblings.ts";
import { copySimplestSibling, hoistChildren, pruneTrees, retagNodes, zeroEmptyContainers } from "./subtrees.ts";

/** Coarse passes that remove nodes. */
export const DELETION_PASSES: readonly GeneralPass[] = [
  deleteFromLargeContainers,
  pruneTrees,
  foldIntegers,
  deleteAcrossContainers,
  deleteChunks,
  joinSiblings,
];

/** Coarse passes that simplify the remaining nodes. */
export const SIMPLIFICATION_PASSES: readonly GeneralPass[] = [
  resetLeaves,
  copySimplestSibling,
  roundNumbers,
  shiftDates,
  unifyEquivalentStrings,
  shrinkEqualLeaves,
  replaceLargeIntegers,
  sortSiblings,
  redistributePairs,
  shrinkDistinctLeaves,
];

/** Passes that rarely succeed after the coarse ones, but make the result independent of the start value. */
export const REFINEMENT_PASSES: readonly GeneralPass[] = [
  deleteSingleItems,
  hoistChildren,
  flattenArrays,
  retagNodes,
  deleteWindows,
  deleteAndAdjustIndexes,
  zeroEmptyContainers,
  shiftItems,
  sumAdjacentNumbers,
  scaleNumbers,
  shrinkOppositeNumbers,
  refineEqualLeaves,
  refineEachLeaf,
  redistributeUnboundedPairs,
  swapSiblings,
  renameKeys,
];
