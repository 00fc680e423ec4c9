import type { Json } from "./json.ts";
import type { Random } from "./random.ts";

/**
 * The generation modes. A `valid` case satisfies every rule, a `boundary` case is valid and exactly on a limit, and an
 * `invalid` case violates one rule by the minimum amount.
 */
export const MODES = ["valid", "boundary", "invalid"] as const;
export type Mode = (typeof MODES)[number];

/** The valid or the invalid side of one rule. */
export interface Boundary {
  readonly rule: string;
  readonly valid: boolean;
}

export interface GeneratedCase<Case> {
  readonly case: Case;
  readonly valid: boolean;
  /** The rule whose boundary the case targets or violates, if it was generated for one. */
  readonly rule?: string;
  /** The data from which the generator can regenerate this case. It is passed to `Shrinking.codec.encode`. */
  readonly origin?: Json;
}

export interface BatchRequest {
  readonly random: Random;
  /** The number of cases before this batch, so that a boundary schedule can continue from the previous batch. */
  readonly firstIndex: number;
  /**
   * Undefined during a search. The generator then uses the distribution of admissible cases that finds the most bugs.
   */
  readonly mode?: Mode;
}

/** Generates cases. The cases of a batch depend only on its request, never on earlier batches. */
export interface CaseGenerator<Case> {
  /** Typical cases that a search uses as its initial corpus. Inadmissible cases are ignored. */
  readonly examples?: readonly Case[];
  /**
   * Starts a batch of a few hundred cases, with its own subset of features. Throws `UsageError` for an unsupported
   * mode.
   */
  createBatch(request: BatchRequest): () => GeneratedCase<Case>;
  /**
   * Returns every targeted boundary, so that a run can report the uncovered ones. It may omit those that
   * `shouldInclude` rejects.
   */
  listBoundaries?(shouldInclude?: (boundary: Boundary) => boolean): readonly Boundary[];
}
