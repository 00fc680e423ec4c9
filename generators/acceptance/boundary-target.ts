import type { Boundary } from "../../src/core/generator.ts";
import type { Json } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";

/**
 * Returns a modified copy of the valid value `base`. The result need not be on the target boundary, because the
 * generator validates every result.
 */
export type Mutator<Base = Json> = (base: Base, random: Random) => Json | undefined;

/** The valid or the invalid side of one rule's boundary. */
export interface BoundaryTarget<Base = Json> extends Boundary {
  readonly mutateBase: Mutator<Base>;
  /** In the `boundary` and `invalid` modes, variations are scheduled after all primary targets. */
  readonly isVariation?: boolean;
  /** True if the target exceeds its limit by more than the minimum increment. Only a search uses such targets. */
  readonly isExtreme?: boolean;
}

export function createValidTarget<Base = Json>(rule: string, mutateBase: Mutator<Base>): BoundaryTarget<Base> {
  return { rule, valid: true, mutateBase };
}

export function createInvalidTarget<Base = Json>(rule: string, mutateBase: Mutator<Base>): BoundaryTarget<Base> {
  return { rule, valid: false, mutateBase };
}

export function toVariationTarget<Base>(target: BoundaryTarget<Base>): BoundaryTarget<Base> {
  return { ...target, isVariation: true };
}

export function toExtremeTarget<Base>(target: BoundaryTarget<Base>): BoundaryTarget<Base> {
  return { ...toVariationTarget(target), isExtreme: true };
}

/**
 * Returns a valid and an invalid target for `rule`. `excess` is 0 for a value at the limit and 1 for a value just past
 * it.
 */
export function createTargetPair<Base = Json>(
  rule: string,
  createMutator: (excess: number) => Mutator<Base>,
): BoundaryTarget<Base>[] {
  return [createValidTarget(rule, createMutator(0)), createInvalidTarget(rule, createMutator(1))];
}
