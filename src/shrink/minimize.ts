import { UsageError } from "../core/errors.ts";
import { isSimplerTree, type RankedTree, type SearchOptions, ShrinkSearch } from "./search.ts";

/** Returns the signature of the failure that `value` triggers, or undefined if it does not fail. */
export type SignatureFunction<Value> = (value: Value) => string | undefined | Promise<string | undefined>;

export interface MinimizeOptions<Value> extends SearchOptions<Value> {
  /** The maximum number of `getSignature` calls, including the call on the start value. */
  readonly evaluationsMax?: number;
  /** Called with each new best value. */
  onSmaller?(value: Value): void;
}

export interface ShrinkResult<Value> {
  readonly smallest: Value;
  /** The number of `getSignature` calls, including the call on the start value. */
  readonly evaluations: number;
  /** The simplest input seen for each other signature. */
  readonly alsoFound: { signature: string; input: Value }[];
}

/**
 * Returns the simplest value found that has the same signature as `value`. Candidates share nodes with `value` and with
 * each other, so `getSignature` must not mutate them; the public `shrink` passes copies.
 */
export async function minimizeValue<Value>(
  value: Value,
  getSignature: SignatureFunction<Value>,
  options: MinimizeOptions<Value> = {},
): Promise<ShrinkResult<Value>> {
  const { evaluationsMax = Number.POSITIVE_INFINITY } = options;
  const search = new ShrinkSearch(value, options);
  const targetSignature = await getSignature(value);
  if (targetSignature === undefined) throw new UsageError("Nothing to shrink: the start value does not fail.");
  const otherFailures = new Map<string, RankedTree>();
  const candidates = search.generateCandidates();
  let evaluations = 1;
  for (let iteration = candidates.next(); !iteration.done && evaluations < evaluationsMax; evaluations++) {
    const input = iteration.value.tree.value as Value;
    const signature = await getSignature(input);
    if (signature === targetSignature) {
      options.onSmaller?.(input);
    } else if (signature !== undefined) {
      const existing = otherFailures.get(signature);
      if (!existing || isSimplerTree(iteration.value, existing)) otherFailures.set(signature, iteration.value);
    }
    iteration = candidates.next(signature === targetSignature);
  }
  const alsoFound = [...otherFailures].map(([signature, { tree }]) => ({ signature, input: tree.value as Value }));
  return { smallest: search.best.value as Value, evaluations, alsoFound };
}
