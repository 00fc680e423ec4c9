/** Computes Estamora's conformance verdict for a corpus from the status of each vector. */
import type { Profile } from "../../../src/contracts/estamora/profile.ts";
import type { Vector } from "../../../src/contracts/estamora/vector.ts";

export function getConformance(profile: Profile, vectors: readonly Vector[], statuses: readonly string[]): string {
  let [passedCount, failedCount, undecidedCount] = [0, 0, 0];
  for (const [index, vector] of vectors.entries()) {
    if (!profile.methods.some(({ id, requirement }) => id === vector.method && requirement === "required")) continue;
    if (statuses[index] === "passed") passedCount++;
    else if (statuses[index] === "failed") failedCount++;
    else undecidedCount++;
  }
  if (passedCount + failedCount === 0) return undecidedCount > 0 ? "EXECUTION_ERROR" : "INCONCLUSIVE";
  if (undecidedCount > 0) return "INCONCLUSIVE";
  if (failedCount === 0) return "CONFORMANT";
  return passedCount === 0 ? "NON_CONFORMANT" : "PARTIALLY_CONFORMANT";
}
