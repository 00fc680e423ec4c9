/** The experiments from which a condition is inferred. */
import type { Json, JsonNode } from "../../core/json.ts";
import type { Signature } from "../../core/signature.ts";
import type { ValueProfile } from "./value-profile.ts";

/** A variation of a minimal case, and whether it passes, fails in the same way, or fails in another way. */
export interface Trial {
  readonly input: Json;
  readonly outcome: "pass" | "same" | "other";
  readonly signature?: Signature;
}

/** Executes `inputs`. The result omits inadmissible cases, undecided cases, and cases beyond the budget. */
export type RunTrials = (inputs: readonly Json[]) => Promise<Trial[]>;

/** A scalar of a minimal case. */
export interface Leaf extends JsonNode {
  /** The path of the clauses on this leaf. */
  readonly pattern: string;
  /** The values that other cases have at `pattern`. */
  readonly profile: ValueProfile;
}

export interface GeneralizationOptions {
  /** The profile of the suite's cases. */
  readonly profile: ValueProfile;
  readonly runTrials: RunTrials;
  /** True if the failure is a hang or a crash, which reduces the number of trials. */
  readonly isExpensive: boolean;
}
