/**
 * Generates cases near a contract's boundaries: mutates a valid base value to meet or violate one rule, then validates
 * the result before labeling it.
 */
import type { Violation, ViolationFinder } from "../../oracles/acceptance/violations.ts";
import type { BatchRequest, Boundary, CaseGenerator, GeneratedCase } from "../../src/core/generator.ts";
import { type Json, toPointer } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { distributeItems, interleaveArrays } from "../interleave.ts";
import type { BoundaryTarget } from "./boundary-target.ts";

export interface TargetGroup<Base> {
  /**
   * Relative sampling weight after every target has been used once. Low for large cases, high for targets that cover
   * many values.
   */
  readonly weight: number;
  readonly targets: readonly BoundaryTarget<Base>[];
}

export interface GeneratorContract<Base extends Json> {
  readonly findViolations: ViolationFinder;
  /** Valid values on no boundary, one for each variant of the contract. */
  readonly baselines: readonly Base[];
  /**
   * Returns a generator of values that are almost always valid and use one subset of features. The values may share
   * subtrees.
   */
  createBaseGenerator(random: Random, isSearch: boolean): () => Base;
  createTargetGroups(): readonly TargetGroup<Base>[];
}

/** The targets for one mode, or for the valid or invalid cases of a search. */
interface BoundarySchedule<Base> {
  readonly orderedTargets: readonly BoundaryTarget<Base>[];
  /** Each group appears `weight` times. */
  readonly weightedGroups: readonly (readonly BoundaryTarget<Base>[])[];
}

const BASE_ATTEMPTS = 6;
const BASELINE_ATTEMPTS = 40;
/** One in this many search cases is valid, because there are more invalid targets than valid ones. */
const VALID_PERIOD = 3;
/** Probability that a valid search case has no target after the schedule is exhausted. */
const UNTARGETED_PROBABILITY = 0.25;
const SLOTS_PER_WEIGHT = 4;

/**
 * Returns true if there are violations and all have the same path. Rules at one path may imply each other, such as a
 * length and a pattern. Each aggregate limit counts separately.
 */
function isSingleViolation([first, ...remaining]: readonly Violation[]): boolean {
  const hasSamePath = ({ path }: Violation): boolean => toPointer(path) === toPointer(first.path);
  return (
    first !== undefined &&
    remaining.every((violation) => hasSamePath(violation) && (violation.title || violation.path.length > 0))
  );
}

function sortTargets<Base>(groups: readonly TargetGroup<Base>[]): BoundaryTarget<Base>[] {
  return groups
    .flatMap(({ targets }) => targets)
    .sort((left, right) => Number(!right.isVariation) - Number(!left.isVariation));
}

/**
 * Returns a group's primary targets and its variations, which are already ordered by kind. A group with few targets and
 * a high `weight` covers many values, so its targets are repeated.
 */
function createTargetQueues<Base>({ weight, targets }: TargetGroup<Base>): BoundaryTarget<Base>[][] {
  const repeatCount = Math.max(1, Math.floor((weight * SLOTS_PER_WEIGHT) / targets.length));
  const queues = [
    distributeItems(targets.filter((target) => !target.isVariation)),
    targets.filter((target) => target.isVariation),
  ];
  return queues.map((queue) => Array<BoundaryTarget<Base>[]>(repeatCount).fill(queue).flat());
}

export class AcceptanceGenerator<Base extends Json> implements CaseGenerator<Json> {
  private groups?: readonly TargetGroup<Base>[];
  private readonly schedules = new Map<string, BoundarySchedule<Base>>();
  private readonly contract: GeneratorContract<Base>;

  constructor(contract: GeneratorContract<Base>) {
    this.contract = contract;
  }

  createBatch({ random, firstIndex, mode }: BatchRequest): () => GeneratedCase<Json> {
    const generateBase = this.contract.createBaseGenerator(random, mode === undefined);
    let index = firstIndex;
    if (mode === "valid") return () => this.generateUntargetedCase(generateBase);
    if (mode !== undefined) {
      const schedule = this.getSchedule(mode === "boundary", false);
      return () => this.generateTargetedCase(schedule, index++, generateBase, random);
    }
    const [valid, invalid] = [true, false].map((isValid) => this.getSchedule(isValid, true));
    return () => {
      const isValid = index % VALID_PERIOD === 0;
      const previousValidCount = Math.ceil(index / VALID_PERIOD);
      const scheduleIndex = isValid ? previousValidCount : index - previousValidCount;
      index++;
      const isUntargeted =
        isValid && scheduleIndex >= valid.orderedTargets.length && random.nextBoolean(UNTARGETED_PROBABILITY);
      return isUntargeted
        ? this.generateUntargetedCase(generateBase)
        : this.generateTargetedCase(isValid ? valid : invalid, scheduleIndex, generateBase, random);
    };
  }

  listBoundaries(): readonly Boundary[] {
    return [true, false].flatMap((valid) => {
      const rules = new Set(this.getSchedule(valid, true).orderedTargets.map(({ rule }) => rule));
      return [...rules].map((rule) => ({ rule, valid }));
    });
  }

  private getSchedule(isValid: boolean, isSearch: boolean): BoundarySchedule<Base> {
    const key = `${isValid} ${isSearch}`;
    const cached = this.schedules.get(key);
    if (cached) return cached;
    this.groups ??= this.contract.createTargetGroups();
    const isIncludedTarget = ({ valid, isExtreme }: BoundaryTarget<Base>): boolean =>
      valid === isValid && (isSearch || !isExtreme);
    const groups = this.groups
      .map(({ weight, targets }) => ({ weight, targets: targets.filter(isIncludedTarget) }))
      .filter(({ targets }) => targets.length > 0);
    const schedule = {
      orderedTargets: isSearch ? interleaveArrays(groups.flatMap(createTargetQueues)) : sortTargets(groups),
      weightedGroups: groups.flatMap(({ weight, targets }) => Array.from({ length: weight }, () => targets)),
    };
    this.schedules.set(key, schedule);
    return schedule;
  }

  private applyTarget(target: BoundaryTarget<Base>, base: Base, random: Random): Json | undefined {
    const value = target.mutateBase(base, random);
    if (value === undefined) return undefined;
    const violations = this.contract.findViolations(value);
    return (target.valid ? violations.length === 0 : isSingleViolation(violations)) ? value : undefined;
  }

  private generateTargetedCase(
    { orderedTargets, weightedGroups }: BoundarySchedule<Base>,
    scheduleIndex: number,
    generateBase: () => Base,
    random: Random,
  ): GeneratedCase<Json> {
    const { baselines } = this.contract;
    // Low limits make some targets unreachable, so fall back to a random target. The run reports unreached boundaries
    // as missed.
    for (let target = orderedTargets[scheduleIndex]; ; target = random.pickItem(random.pickItem(weightedGroups))) {
      for (let attempt = 0; target && attempt < BASE_ATTEMPTS + BASELINE_ATTEMPTS; attempt++) {
        const value = this.applyTarget(
          target,
          attempt < BASE_ATTEMPTS ? generateBase() : random.pickItem(baselines),
          random,
        );
        if (value !== undefined) return { case: value, valid: target.valid, rule: target.rule };
      }
    }
  }

  private generateUntargetedCase(generateBase: () => Base): GeneratedCase<Json> {
    for (let attempt = 0; attempt < BASE_ATTEMPTS; attempt++) {
      const value = generateBase();
      if (this.contract.findViolations(value).length === 0) return { case: value, valid: true };
    }
    return { case: this.contract.baselines[0], valid: true };
  }
}
